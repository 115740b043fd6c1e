#include "cache/pack.h"

#include <string.h>

#define ZSTD_LEVEL 3

ew_status ew_record_pack(ew_record **record, ZSTD_CCtx *compressor, ew_arena *arena)
{
    const ew_record *plain = *record;
    size_t room = ZSTD_compressBound(plain->size);
    char *frame;
    EW_NEW(frame, arena, room);
    size_t size = ZSTD_compressCCtx(compressor, frame, room, plain, plain->size, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        return EW_NO_MEMORY;
    size_t least = plain->size / EW_MAX_PACK_RATIO;
    if (size < least) {
        memset(frame + size, 0, least - size);
        size = least;
    }
    ew_record *packed;
    EW_TRY(ew_record_build(&packed, arena,
                           &(ew_record_content){&ew_pack_schema, &(ew_array){frame, size}}));
    if (packed->size < plain->size)
        *record = packed;
    return EW_OK;
}

ew_status ew_record_unpack(const ew_record **record, ZSTD_DCtx *decompressor, ew_arena *arena,
                           ew_arena *scratch)
{
    (void)scratch;
    ew_section frame;
    if (!ew_record_split(&frame, *record, &ew_pack_schema))
        return EW_BAD_INPUT;
    size_t frame_size = ZSTD_findFrameCompressedSize(frame.items, frame.count);
    unsigned long long size = ZSTD_getFrameContentSize(frame.items, frame.count);
    if (ZSTD_isError(frame_size) || size > EW_MAX_PACK_RATIO * (*record)->size)
        return EW_BAD_INPUT;
    ew_record *plain;
    EW_ALLOCATED(plain, ew_arena_alloc(arena, size, 1));
    if (ZSTD_decompressDCtx(decompressor, plain, size, frame.items, frame_size) != size ||
        !ew_record_fits(plain, size))
        return EW_BAD_INPUT;
    *record = plain;
    return EW_OK;
}
