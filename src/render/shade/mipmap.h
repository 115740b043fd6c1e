/* Texture filtering in linear light: trilinear mipmaps, with a few taps along a slanted footprint.
 */
#ifndef EW_RENDER_SHADE_MIPMAP_H
#define EW_RENDER_SHADE_MIPMAP_H

#include "base/arena.h"
#include "base/srgb.h"

#define EW_MAX_MIP_LEVELS 16

typedef enum {
    EW_TEXELS_DECAL,  /* sRGB with alpha, and clear outside 0..1 unless it repeats */
    EW_TEXELS_ALPHA,  /* sRGB with alpha */
    EW_TEXELS_OPAQUE, /* sRGB; the alpha is ignored */
    EW_TEXELS_DATA,   /* linear; the alpha is ignored */
} ew_texel_kind;

typedef struct {
    ew_image levels[EW_MAX_MIP_LEVELS];
    uint32_t level_count;
    uint32_t flags; /* of the ew_texture */
    ew_texel_kind kind;
    float light[256]; /* of each level of a channel */
} ew_mipmap;

/* It refers to the bitmap. */
ew_status ew_mipmap_build(ew_mipmap *mipmap, ew_image bitmap, uint32_t flags, ew_texel_kind kind,
                          ew_arena *arena);

/* A pixel in a texture: its middle, and the steps to its neighbours. Any values are safe. */
typedef struct {
    ew_uv middle, across, down;
} ew_footprint;

/* Premultiplied. */
ew_linear_rgba ew_mipmap_sample(const ew_mipmap *mipmap, const ew_footprint *footprint);

#endif
