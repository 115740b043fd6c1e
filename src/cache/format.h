/* The bytes of a cache, as edgewise-cache(5) specifies them. */
#ifndef EW_CACHE_FORMAT_H
#define EW_CACHE_FORMAT_H

#include "edgewise.h"

#define EW_CACHE_MAGIC "\211EWC\r\n\032\n"
#define EW_CACHE_END_MAGIC "\211EWC.END"
#define EW_CACHE_VERSION 2
#define EW_CACHE_ALIGNMENT 16

/* A packed record unpacks to at most this many times its size. */
#define EW_MAX_PACK_RATIO 256

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t reserved[5];
} ew_file_header;

typedef struct {
    ew_digest checksum; /* of the file's header, then the rest of this */
    uint64_t index_offset;
    char magic[8];
} ew_file_trailer;

typedef struct {
    char tag[4];
    uint32_t item_size;
    uint64_t offset; /* from the start of the record */
    uint64_t count;
} ew_section_entry;

typedef struct {
    ew_digest id; /* of the rest of the record */
    char type[4];
    uint32_t section_count;
    uint64_t size;
    ew_section_entry sections[];
} ew_record;

typedef struct {
    ew_digest id;
    uint64_t offset;
} ew_record_entry;

typedef struct {
    ew_digest id;
    uint64_t name; /* offset in the index's text */
} ew_model_entry;

typedef struct {
    ew_totals totals;
    uint32_t drawn_vertex_count;
    uint32_t reserved;
} ew_mesh_head;

typedef struct {
    ew_digest id;
    uint32_t flags;
    uint32_t reserved;
} ew_texture_entry;

typedef struct {
    ew_totals totals;
    ew_digest fingerprint;
    ew_digest palette;
    uint32_t up;
    float metres_per_unit;
    float crease_degrees;
    uint32_t flags;
} ew_model_head;

typedef struct {
    const char *tag;
    uint32_t item_size;
    /* Of a section that is just an array of an ew_mesh or an ew_model: where that struct has its
     * pointer and its count. Otherwise both are 0. */
    size_t items_offset, count_offset;
} ew_known_section;

/* The sections that a type of record is known to have. Any others are its extras. */
typedef struct {
    const char *type;
    const ew_known_section *sections;
    size_t count;
} ew_schema;

enum {
    EW_MESH_HEAD,
    EW_MESH_POSITIONS,
    EW_MESH_NORMALS,
    EW_MESH_UVS,
    EW_MESH_TRIANGLES,
    EW_MESH_EDGES,
    EW_MESH_CREASES,
    EW_MESH_PAIRS,
    EW_MESH_RUNS,
    EW_MESH_TEXTURES,
    EW_MESH_SECTIONS
};

enum {
    EW_MODEL_HEAD,
    EW_MODEL_NAME,
    EW_MODEL_TITLE,
    EW_MODEL_CATEGORY,
    EW_MODEL_TEXT,
    EW_MODEL_MESHES,
    EW_MODEL_GROUPS,
    EW_MODEL_PLACEMENTS,
    EW_MODEL_STEPS,
    EW_MODEL_COLORS,
    EW_MODEL_NOTES,
    EW_MODEL_TRANSIENTS,
    EW_MODEL_ORIGIN,
    EW_MODEL_SECTIONS
};

enum {
    EW_INDEX_MODELS,
    EW_INDEX_TEXT,
    EW_INDEX_RECORDS,
    EW_INDEX_SECTIONS
};

extern const ew_schema ew_mesh_schema, ew_model_schema, ew_index_schema;

/* These have one section each. */
extern const ew_schema ew_palette_schema, ew_texture_schema, ew_pack_schema;

/* The place of a tag in the schema, or the schema's count. */
size_t ew_schema_find(const ew_schema *schema, const char tag[4]);

ew_digest ew_trailer_checksum(const ew_file_header *header, const ew_file_trailer *trailer);

/* The order of an index's records, for qsort and bsearch. */
int ew_record_entry_compare(const void *a, const void *b);

/* Whether a model may have that name: a relative path with no empty, "." or ".." component. */
bool ew_is_model_name(const char *name);

static inline size_t ew_cache_align(size_t size)
{
    return (size + EW_CACHE_ALIGNMENT - 1) & ~(size_t)(EW_CACHE_ALIGNMENT - 1);
}

#endif
