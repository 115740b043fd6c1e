/* The shadow on a ground that is not drawn itself: a plane under the model's lowest point. */
#ifndef EW_RENDER_SHADOW_GROUND_H
#define EW_RENDER_SHADOW_GROUND_H

#include "render/shadow/exposure.h"

/* Shares of red, green and blue that are stopped. Columns run along the upright x, and rows along
 * z. */
typedef struct {
    ew_f32x4 *texels;
    int32_t columns, rows;
    ew_uv start; /* the middle of the first texel */
    float texel;
} ew_ground_grid;

typedef struct {
    const ew_stage *stage;
    ew_ground_grid cast, contact; /* they have no texels if the ground is seen from below */
    ew_box model;                 /* upright */
    float reach;                  /* how far from that box the shadow ends */
} ew_ground;

/* Rises from 0 to 1 as the share does, and is level at both ends. */
static inline float ew_smooth_step(float share)
{
    share = ew_min(ew_max(share, 0), 1);
    return share * share * (3 - 2 * share);
}

ew_status ew_ground_make(ew_ground *ground, const ew_lights *lights, ew_arena *arena);

/* The shares of the light that are stopped at a point of the ground. A contact may pass 1. */
ew_f32x4 ew_ground_shadow(const ew_ground *ground, ew_uv place);

#endif
