/* The lights that cast shadows, each as a cascade of tiers of depth maps. A far blocker needs many
 * directions but few texels, and a near one the opposite. So the first tier has many coarse maps,
 * and takes what is well above a surface; each further one has finer maps, and takes what the last
 * one left. All directions are fixed in the model's space, so nothing flickers as a camera moves.
 */
#ifndef EW_RENDER_SHADOW_LIGHTS_H
#define EW_RENDER_SHADOW_LIGHTS_H

#include "render/shadow/stage.h"
#include "render/shadow/surfels.h"

/* The sky is all round. Its radiance is 1, plus this times the sine of the elevation. */
#define EW_SKY_GRADIENT 0.7

/* The key light is a disc. Its radiance falls to 0 at the rim, in step with the cosine. */
#define EW_KEY_RIM 0.955f

typedef struct {
    ew_depth_map *maps;
    size_t count;
} ew_tier;

typedef struct {
    ew_tier tiers[EW_MAX_TIERS];
} ew_light;

/* Zeroed, it is empty. The sky's first two tiers are kept until the stage's set changes. */
typedef struct {
    ew_stage stage;
    ew_light sky, key;
    ew_surfels opaque, glass;
    bool has_sky;
    ew_arena kept, arena;
    ew_map_canvas *canvases[EW_MAX_THREADS];
    ew_arena canvas_arena;
} ew_lights;

/* The stage must have something on it. */
ew_status ew_lights_cast(ew_lights *lights, const ew_stage *stage);

void ew_lights_free(ew_lights *lights);

#endif
