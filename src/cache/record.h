/* Records: serialising sections into one, and finding them in it again. */
#ifndef EW_CACHE_RECORD_H
#define EW_CACHE_RECORD_H

#include "base/arena.h"
#include "cache/format.h"

#include <zstd.h>

/* The items of a known section, as they are in memory. */
typedef struct {
    const void *items;
    size_t count;
} ew_array;

typedef struct {
    const ew_schema *schema;
    const ew_array *known; /* in the schema's order, but for those that the owner gives */
    const ew_section *extras;
    size_t extra_count;
    const void *owner; /* the mesh or the model, if it is one */
} ew_record_content;

/* Lays a record out, all but its id. */
ew_status ew_record_build(ew_record **record, ew_arena *arena, const ew_record_content *content);

/* What the record's id should be. */
ew_digest ew_record_digest(const ew_record *record);

/* Whether the record lies within `room` bytes, and its sections lie in order within it. */
bool ew_record_fits(const ew_record *record, size_t room);

/* Finds the known sections of a record that fits; those that are absent have no items. False if
 * the record's type, the size of some item or a count over 32 bits is against the schema. */
bool ew_record_split(ew_section *known, const ew_record *record, const ew_schema *schema);

/* Points the arrays of a mesh or a model at those sections, and sets their counts. */
void ew_record_bind(void *owner, const ew_section *known, const ew_schema *schema);

ew_status ew_record_extras(const ew_section **extras, uint32_t *count, ew_arena *arena,
                           const ew_record *record, const ew_schema *schema);

/* ---- Compressed records. Each stands alone, so it is read without its neighbours. ---- */

/* Replaces a record by its packed form, if that is smaller. Neither has its id yet. */
ew_status ew_record_pack(ew_record **record, ZSTD_CCtx *compressor, ew_arena *arena);

/* Replaces a packed record by a plain one that fits, in `arena`. Fails with EW_BAD_INPUT, and no
 * message, if there is none. */
ew_status ew_record_unpack(const ew_record **record, ZSTD_DCtx *decompressor, ew_arena *arena,
                           ew_arena *scratch);

#endif
