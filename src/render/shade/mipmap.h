/* A texture and its mipmaps, which are averaged in linear light. */
#ifndef EW_RENDER_SHADE_MIPMAP_H
#define EW_RENDER_SHADE_MIPMAP_H

#include "base/arena.h"
#include "base/isa.h"

#define EW_MAX_MIP_LEVELS 16

typedef enum {
    EW_TEXELS_DECAL,  /* sRGB with alpha, and clear outside 0..1 unless it repeats */
    EW_TEXELS_ALPHA,  /* sRGB with alpha */
    EW_TEXELS_OPAQUE, /* sRGB; the alpha is ignored */
    EW_TEXELS_DATA,   /* linear; the alpha is ignored */
} ew_texel_kind;

typedef struct {
    ew_image levels[EW_MAX_MIP_LEVELS]; /* each half the last, rounded up */
    uint32_t level_count;
    uint32_t flags; /* of the ew_texture */
    ew_texel_kind kind;
} ew_mipmap;

/* It refers to the bitmap. */
ew_status ew_mipmap_build(ew_mipmap *mipmap, ew_image bitmap, uint32_t flags, ew_texel_kind kind,
                          int threads, ew_arena *arena);

/* Fills some rows of a mipmap's last level from the one before. */
EW_DECLARE_WIDE(ew_status, ew_mipmap_reduce, void *mipmap, size_t first, size_t end);

#endif
