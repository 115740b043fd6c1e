/* A mesh is filtered before zstd sees it, which halves its packed size. Coordinates are split into
 * one array for each axis, since they repeat far more often than whole points do. Indices, which
 * rise slowly, are split into byte planes and delta-coded. */
#include "cache/record.h"

#include <string.h>

/* Higher levels gain a few percent for twice the time. */
#define ZSTD_LEVEL 3

static void copy_strided(uint32_t *to, size_t to_stride, const uint32_t *from, size_t from_stride,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i * to_stride] = from[i * from_stride];
}

static void delta_encode(uint8_t *to, const uint8_t *from, size_t count, size_t item_size)
{
    for (size_t byte = 0; byte < item_size; byte++) {
        uint8_t last = 0;
        for (size_t i = 0; i < count; i++) {
            uint8_t value = from[i * item_size + byte];
            *to++ = (uint8_t)(value - last);
            last = value;
        }
    }
}

static void delta_decode(uint8_t *to, const uint8_t *from, size_t count, size_t item_size)
{
    for (size_t byte = 0; byte < item_size; byte++) {
        uint8_t sum = 0;
        for (size_t i = 0; i < count; i++)
            to[i * item_size + byte] = sum += *from++;
    }
}

/* Copies a record that fits, and filters the copy if it is a mesh. */
static ew_status filter_record(ew_record **copy, const ew_record *record, bool packs,
                               ew_arena *arena)
{
    EW_ALLOCATED(*copy, ew_arena_copy(arena, record, record->size, 1));
    ew_section known[EW_MESH_SECTIONS];
    if (!ew_record_split(known, record, &ew_mesh_schema))
        return EW_OK;
    for (size_t k = 0; k < EW_MESH_SECTIONS; k++) {
        const ew_section *from = &known[k];
        const uint32_t *words = from->items;
        uint32_t *to = (uint32_t *)*copy + (words - (const uint32_t *)record);
        size_t axes = k == EW_MESH_POSITIONS ? 3 : k == EW_MESH_UVS ? 2 : 0, count = from->count;
        for (size_t axis = 0; axis < axes && count; axis++)
            if (packs)
                copy_strided(to + axis * count, 1, words + axis, axes, count);
            else
                copy_strided(to + axis, axes, words + axis * count, 1, count);
        if (k >= EW_MESH_TRIANGLES && k <= EW_MESH_PAIRS)
            (packs ? delta_encode : delta_decode)((uint8_t *)to, from->items, count,
                                                  from->item_size);
    }
    return EW_OK;
}

ew_status ew_record_pack(ew_record **record, ZSTD_CCtx *compressor, ew_arena *arena)
{
    ew_record *filtered;
    EW_TRY(filter_record(&filtered, *record, true, arena));
    size_t room = ZSTD_compressBound(filtered->size);
    char *frame;
    EW_NEW(frame, arena, room);
    size_t size = ZSTD_compressCCtx(compressor, frame, room, filtered, filtered->size, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        return EW_NO_MEMORY;
    /* Padding keeps the record within the ratio that readers allow. */
    size_t min_size = filtered->size / EW_MAX_PACK_RATIO;
    if (size < min_size) {
        memset(frame + size, 0, min_size - size);
        size = min_size;
    }
    ew_record *packed;
    EW_TRY(ew_record_build(&packed, arena,
                           &(ew_record_content){&ew_pack_schema, &(ew_array){frame, size}}));
    if (packed->size < filtered->size)
        *record = packed;
    return EW_OK;
}

ew_status ew_record_unpack(const ew_record **record, ZSTD_DCtx *decompressor, ew_arena *arena,
                           ew_arena *scratch)
{
    ew_section frame;
    if (!ew_record_split(&frame, *record, &ew_pack_schema))
        return EW_BAD_INPUT;
    size_t frame_size = ZSTD_findFrameCompressedSize(frame.items, frame.count);
    unsigned long long size = ZSTD_getFrameContentSize(frame.items, frame.count);
    if (ZSTD_isError(frame_size) || size > EW_MAX_PACK_RATIO * (*record)->size)
        return EW_BAD_INPUT;
    ew_mark mark = ew_arena_mark(scratch);
    ew_record *filtered, *plain;
    EW_ALLOCATED(filtered, ew_arena_alloc(scratch, size, 1));
    if (ZSTD_decompressDCtx(decompressor, filtered, size, frame.items, frame_size) != size ||
        !ew_record_fits(filtered, size))
        return EW_BAD_INPUT;
    EW_TRY(filter_record(&plain, filtered, false, arena));
    ew_arena_rewind(scratch, mark);
    *record = plain;
    return EW_OK;
}
