/* The shadow on a ground that is not drawn itself: a plane under the model's lowest point. */
#ifndef EW_RENDER_SHADOW_GROUND_H
#define EW_RENDER_SHADOW_GROUND_H

#include "render/shadow/exposure.h"

/* The shares of each light that are stopped. */
typedef struct {
    ew_vec3 sky, key;
} ew_ground_texel;

/* What the first tier gives, on a grid. Its x and y run along the stage's upright x and z. */
typedef struct {
    const ew_lights *lights;
    ew_ground_texel *texels; /* NULL if the ground is not seen */
    int32_t columns, rows;
    float texel;
    ew_box model; /* upright */
    float reach;  /* how far from the model's box the shadow ends */
} ew_ground;

ew_status ew_ground_make(ew_ground *ground, const ew_lights *lights, ew_arena *arena);

#define EW_GROUND_BATCH 16

/* The shares of the background's light that are left at pixels of the picture. */
void ew_ground_shade(ew_vec3 left[EW_GROUND_BATCH], const ew_ground *ground, const ew_uv *pixels,
                     size_t count);

/* What gives that shadow when it is put over the background. Premultiplied. */
ew_linear_rgba ew_ground_color(ew_vec3 left, ew_rgba background);

#endif
