/* The plan of a picture's shadows: what casts them, where the ground and the key light are, and how
 * fine each tier of maps must be. */
#ifndef EW_RENDER_SHADOW_STAGE_H
#define EW_RENDER_SHADOW_STAGE_H

#include "render/shadow/depth_map.h"

#define EW_WHOLE_TIERS 2 /* cover the whole model; any others are for a close-up */
#define EW_MAX_TIERS 4
#define EW_TIER_RATIO 3.0f /* of the texels of one tier to those of the next */

typedef struct {
    ew_map_region region;
    float texel;
    float strength; /* up to 1; a close-up's tier fades in as the eye comes near */
} ew_tier_plan;

typedef struct {
    ew_casters casters;
    ew_selection selection;
    ew_camera camera;
    ew_affine upright; /* a rotation, after which y is up */
    float ground;      /* the y of the lowest point */
    ew_vec3 key;       /* toward the key light */
    ew_tier_plan tiers[EW_MAX_TIERS];
    uint32_t tier_count; /* 0 if there is nothing to cast a shadow */
} ew_stage;

/* Of the scene's selection. The camera must make sense. */
ew_status ew_stage_plan(ew_stage *stage, const ew_raster_scene *scene, const ew_camera *camera,
                        ew_arena *arena);

/* Whether two stages of one model have the same maps of the whole sky. */
bool ew_same_set(const ew_stage *a, const ew_stage *b);

#endif
