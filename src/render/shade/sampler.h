/* Texture filtering in linear light: trilinear, with a few taps along a slanted footprint. */
#ifndef EW_RENDER_SHADE_SAMPLER_H
#define EW_RENDER_SHADE_SAMPLER_H

#include "render/shade/mipmap.h"
#include "render/shade/rgbaxn.h"

typedef struct {
    ew_f32xn u, v;
} ew_uvxn;

/* Pixels in a texture: their middles, and the steps to their neighbours. Any values are safe. */
typedef struct {
    ew_uvxn middle, across, down;
} ew_footprints;

/* Straight. Lanes that are not given come out clear. */
void EW_WIDE(ew_mipmap_sample)(ew_rgbaxn *out, const ew_mipmap *mipmap,
                               const ew_footprints *footprints, unsigned lanes);

#endif
