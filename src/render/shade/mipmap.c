#include "render/shade/mipmap.h"

#include "base/parallel.h"

#define TEXELS_PER_TASK 32768

ew_status ew_mipmap_build(ew_mipmap *mipmap, ew_image bitmap, uint32_t flags, ew_texel_kind kind,
                          int threads, ew_arena *arena)
{
    *mipmap = (ew_mipmap){{bitmap}, 1, flags, kind};
    while (bitmap.width > 1 || bitmap.height > 1) {
        bitmap = (ew_image){NULL, (bitmap.width + 1) / 2, (bitmap.height + 1) / 2};
        EW_NEW(bitmap.pixels, arena, (size_t)bitmap.width * bitmap.height);
        mipmap->levels[mipmap->level_count++] = bitmap;
        EW_TRY(ew_run_stretches(EW_DISPATCH(ew_mipmap_reduce), mipmap, bitmap.height,
                                TEXELS_PER_TASK / bitmap.width, threads));
    }
    return EW_OK;
}
