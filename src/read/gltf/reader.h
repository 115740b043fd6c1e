/* The reader of glTF 2.0. gltf.c opens the container, and document.c gives typed access to its
 * JSON. buffers.c and accessors.c find its data, with meshopt.c and draco.c. nodes.c makes a scene
 * graph, whose shapes primitives.c reads, with vertices.c, materials.c and edges.c. */
#ifndef EW_READ_GLTF_READER_H
#define EW_READ_GLTF_READER_H

#include "base/token.h"
#include "read/formats/scene_graph.h"

#include <jansson.h>

/* The lists at the top of the JSON. */
typedef enum {
    GLTF_SCENES,
    GLTF_NODES,
    GLTF_MESHES,
    GLTF_SKINS,
    GLTF_MATERIALS,
    GLTF_TEXTURES,
    GLTF_IMAGES,
    GLTF_SAMPLERS,
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_BUFFERS,
    GLTF_LIST_COUNT
} gltf_list;

/* glTF takes these from OpenGL. */
typedef enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_INT,
    GLTF_UNSIGNED_INT,
    GLTF_FLOAT
} gltf_component;

typedef enum {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN
} gltf_mode;

/* An array whose elements all lie within its data. They need not be aligned. */
typedef struct {
    const char *data;
    size_t stride;
    uint32_t count, width;
    gltf_component component;
    bool is_normalized;
} gltf_accessor;

/* A mesh in one pose. */
typedef struct {
    const json_t *mesh;
    const json_t *weights; /* of its morph targets, or NULL */
    const ew_pose *joints; /* from the mesh to the world; NULL without a skin */
    size_t joint_count;
    ew_pose from_world; /* to the node of a skinned mesh */
    bool has_lines;     /* some primitive is of them */
} gltf_shape;

/* A side of a triangle whose line depends on the face beyond it. */
typedef struct {
    uint32_t point[2], opposite;
    uint32_t visibility, material;
} gltf_side;

typedef struct {
    ew_source *source;
    ew_importer importer;
    ew_arena *scratch;  /* the source's */
    ew_arena temporary; /* lasts while one primitive is read */

    json_t *root;
    const json_t *lists[GLTF_LIST_COUNT]; /* of objects */
    ew_bytes binary_chunk;
    EW_LIST(ew_bytes) data_uris; /* that were lifted out of the JSON */
    bool is_own;                 /* Edgewise wrote it */
    bool is_from_ldraw;          /* and did so from an LDraw model */

    /* Sticky: the first fault of the document outlasts any that it causes. */
    ew_status status;
    ew_error fault;

    /* For each item of a list. Their data is NULL until they are first used. */
    ew_bytes *buffers, *views, *images;
    gltf_accessor *accessors;
    ew_map materials, draco_meshes;

    EW_LIST(gltf_shape) shapes;
    EW_LIST(gltf_side) sides;         /* of the shape at hand */
    EW_LIST(uint32_t) vertex_numbers; /* for renumbering; all EW_NONE between primitives */
    uint64_t spare_bytes;             /* that what is compressed or implied may still fill */
    uint64_t work_done;               /* in elements of accessors */
    bool has_points;
} gltf_reader;

/* ---- document.c. A member that is missing or empty, or whose owner is NULL, has its default. So
 * has one of the wrong type, which also sets the reader's status. ---- */

/* Notes a fault of a JSON value, whose path starts the message. */
void ew_gltf_describe(gltf_reader *reader, const json_t *value, const char *format, ...)
    EW_PRINTF(3);
#define EW_GLTF_REJECT(reader, value, ...)                                                         \
    (ew_gltf_describe(reader, value, __VA_ARGS__), EW_BAD_INPUT)

const json_t *ew_gltf_object(gltf_reader *reader, const json_t *owner, const char *key);
const json_t *ew_gltf_array(gltf_reader *reader, const json_t *owner, const char *key);
const json_t *ew_gltf_extension(gltf_reader *reader, const json_t *owner, const char *name);
const char *ew_gltf_string(gltf_reader *reader, const json_t *owner, const char *key);
bool ew_gltf_flag(gltf_reader *reader, const json_t *owner, const char *key, bool otherwise);
double ew_gltf_number(gltf_reader *reader, const json_t *owner, const char *key, double otherwise);
uint32_t ew_gltf_size(gltf_reader *reader, const json_t *owner, const char *key,
                      uint32_t otherwise);

/* An array of just so many numbers. Without one, they stay as they are and the result is false. */
bool ew_gltf_numbers(double *numbers, size_t count, gltf_reader *reader, const json_t *owner,
                     const char *key);

/* The same for a colour, which may have alpha or not, whatever the format says. */
void ew_gltf_color(double color[4], gltf_reader *reader, const json_t *owner, const char *key);

/* The place of a string among choices such as "a|b|c". The first is the default. */
int ew_gltf_choice(gltf_reader *reader, const json_t *owner, const char *key, const char *choices);

/* The number of an item of a list, or EW_NONE: a value, and a member that may be missing. */
uint32_t ew_gltf_as_index(gltf_reader *reader, const json_t *value, gltf_list list);
uint32_t ew_gltf_index(gltf_reader *reader, const json_t *owner, const char *key, gltf_list list);

/* The same for a member that must be there. */
ew_status ew_gltf_required_index(uint32_t *index, gltf_reader *reader, const json_t *owner,
                                 const char *key, gltf_list list);

/* NULL for EW_NONE. */
static inline const json_t *ew_gltf_item(const gltf_reader *reader, gltf_list list, uint32_t index)
{
    return json_array_get(reader->lists[list], index);
}

/* The item that a member gives the number of, or NULL. */
static inline const json_t *ew_gltf_follow(gltf_reader *reader, const json_t *owner,
                                           const char *key, gltf_list list)
{
    return ew_gltf_item(reader, list, ew_gltf_index(reader, owner, key, list));
}

ew_status ew_gltf_find_lists(gltf_reader *reader);

/* ---- extensions.c ---- */

/* Refuses a required extension that we lack. */
ew_status ew_gltf_check_extensions(gltf_reader *reader);

/* The name of some extension of an object that we lack, or NULL. */
const char *ew_gltf_lacking_extension(gltf_reader *reader, const json_t *owner);

/* ---- buffers.c ---- */

/* Takes the data: URIs out of a JSON text, and says whether it may have any other URI. */
ew_status ew_gltf_lift_data_uris(ew_bytes *text, bool *names_files, gltf_reader *reader);

static inline bool ew_gltf_is_data_uri(const char *uri)
{
    return ew_starts_with_nocase(uri, ew_token_of("data:"));
}

/* Gives NULL data for one that is damaged. */
ew_status ew_gltf_decode_data_uri(ew_bytes *bytes, gltf_reader *reader, const char *uri);

/* Reads the buffers that are files. One that is missing is a fault only if it is used. */
ew_status ew_gltf_read_buffers(gltf_reader *reader);

/* The bytes that "buffer", "byteOffset" and "byteLength" give. */
ew_status ew_gltf_buffer_range(ew_bytes *bytes, gltf_reader *reader, const json_t *owner);

/* The bytes of the "bufferView" of some object, decompressed. */
ew_status ew_gltf_view_of(ew_bytes *bytes, gltf_reader *reader, const json_t *owner);

/* Counts bytes that the file does not hold as such against the limit on them. */
ew_status ew_gltf_expand(gltf_reader *reader, uint64_t size);

/* ---- meshopt.c ---- */

/* Decodes the extension of a buffer view. */
ew_status ew_gltf_decode_meshopt(ew_bytes *bytes, gltf_reader *reader, const json_t *compression);

/* ---- accessors.c ---- */

static inline size_t ew_gltf_component_size(gltf_component component)
{
    return component >= GLTF_INT ? 4 : component >= GLTF_SHORT ? 2 : 1;
}

/* The index that ends a strip: the highest of its type. */
static inline uint32_t ew_gltf_restart_index(const gltf_accessor *indices)
{
    return UINT32_MAX >> (32 - 8 * ew_gltf_component_size(indices->component));
}

/* Counts work against its limit. Anything may be used many times, so size does not bound it. */
ew_status ew_gltf_count_work(gltf_reader *reader, uint64_t elements);

/* The accessor that a member gives the number of, with its sparse elements in place. Its elements
 * must have a width in that range. Its data is NULL if there is no such member. */
ew_status ew_gltf_accessor(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner,
                           const char *key, uint32_t least_width, uint32_t most_width);

/* The same for one of whole numbers, which are taken as unsigned. */
ew_status ew_gltf_index_accessor(gltf_accessor *accessor, gltf_reader *reader, const json_t *owner,
                                 const char *key);

/* Converts some elements to floats, or the first if `chosen` is NULL. */
void ew_gltf_convert(float *floats, const gltf_accessor *accessor, const uint32_t *chosen,
                     size_t count);

/* The same, into the temporary arena. */
ew_status ew_gltf_floats(float **floats, gltf_reader *reader, const gltf_accessor *accessor,
                         const uint32_t *chosen, size_t count);

/* Converts all of an index accessor in the same way. */
ew_status ew_gltf_indices(uint32_t **indices, gltf_reader *reader, const gltf_accessor *accessor);

/* ---- draco.c ---- */

typedef struct gltf_draco_mesh gltf_draco_mesh;

/* A primitive, while it is added to the importer. */
typedef struct {
    const json_t *json, *attributes;
    const gltf_shape *shape;
    gltf_mode mode;
    const gltf_draco_mesh *draco; /* or NULL */

    uint32_t vertex_count; /* of its accessors */
    uint32_t *used;        /* those of them that are drawn, in order of first use */
    uint32_t used_count;
    uint32_t first_point; /* in the importer, of those; its other lists hold only this primitive */
    bool is_deformed;

    uint32_t *corners; /* two or three places in `used` for each line or triangle, or EW_NONE */
    size_t corner_count;
} gltf_primitive;

/* Sets its `draco` and gives its indices, if it is compressed, and its fallback is not needed. */
ew_status ew_gltf_decode_draco(gltf_accessor *indices, gltf_reader *reader,
                               gltf_primitive *primitive);

/* Gives NULL data for an attribute that is not compressed. */
ew_status ew_gltf_draco_attribute(gltf_accessor *accessor, gltf_reader *reader,
                                  const gltf_primitive *primitive, const char *name);

/* ---- vertices.c ---- */

/* As ew_gltf_accessor, for an attribute that may be compressed. */
ew_status ew_gltf_attribute(gltf_accessor *accessor, gltf_reader *reader,
                            const gltf_primitive *primitive, const char *name, uint32_t least_width,
                            uint32_t most_width);

/* Adds the used vertices to the importer, morphed and skinned. The set of texture coordinates may
 * be EW_NONE. */
ew_status ew_gltf_add_vertices(gltf_reader *reader, gltf_primitive *primitive, uint32_t uv_set);

/* ---- materials.c ---- */

typedef struct {
    uint32_t number; /* in the importer's table */
    uint32_t uv_set; /* of its textures, or EW_NONE */
} gltf_material;

/* Loads the textures of the shapes' faces. Base colours come first, since the limit on pixels
 * leaves out the last. */
ew_status ew_gltf_load_materials(gltf_reader *reader);

/* The material of a primitive's triangles. */
ew_status ew_gltf_face_material(gltf_material *material, gltf_reader *reader,
                                const json_t *primitive);

/* What lines take of a material, which may be NULL. */
ew_linear_rgba ew_gltf_line_color(gltf_reader *reader, const json_t *material);

/* ---- edges.c ---- */

#define EW_GLTF_EDGE_VISIBILITY "EXT_mesh_primitive_edge_visibility"

/* Takes the edges that a primitive's extensions mark on its triangles. The reader's
 * `vertex_numbers` give the place of each vertex in `used`. */
ew_status ew_gltf_mark_edges(gltf_reader *reader, const gltf_primitive *primitive);

/* Adds the lines of the sides, once the shape has all its faces. */
ew_status ew_gltf_add_edges(gltf_reader *reader, const gltf_shape *shape);

/* ---- primitives.c ---- */

gltf_mode ew_gltf_mode(gltf_reader *reader, const json_t *primitive);

/* Sets `has_lines`, and returns how many faces and lines the shape's mesh says that it has. */
uint64_t ew_gltf_survey_shape(gltf_shape *shape, gltf_reader *reader);

ew_shape_reader ew_gltf_read_shape;

/* ---- nodes.c ---- */

/* Makes the graph of the default scene, and the reader's shapes. For a fingerprint, no accessor is
 * read: the graph then lacks its instances, and the shapes their skins. */
ew_status ew_gltf_make_graph(ew_scene_graph *graph, gltf_reader *reader);

#endif
