/* A closed convex solid. A beam within it needs no BVH: its rays leave by the nearest plane ahead,
 * and a facet is bounded by the planes of its neighbours. */
#ifndef EW_RENDER_REFRACT_HULL_H
#define EW_RENDER_REFRACT_HULL_H

#include "render/refract/shape.h"

typedef struct {
    ew_vec3x8 normal;
    ew_f32x8 offset;
} ew_plane_block;

/* Its facets are the shape's, placed in the model and facing outwards. */
typedef struct {
    const ew_plane *planes;
    const ew_plane_block *blocks; /* the same again; the spare lanes are zero */
    const ew_plane *borders;      /* each facet's neighbours, moved out by the rounding */
    const uint32_t *first_border; /* for each facet, and one more */
    uint32_t count;
} ew_hull;

/* Gives NULL unless the object is closed, convex, small and all of one clear colour. */
ew_status ew_hull_build(const ew_hull **hull, const ew_object *object, const ew_model *model,
                        ew_arena *arena);

/* Finds the facet by which the first of the rays leaves, and returns it. All the rays that leave
 * by it are moved onto it, attenuated, and handed from `rest` to `seen`, which is empty and has
 * room. */
uint32_t ew_hull_clip(ew_rays *seen, ew_rays *rest, const ew_hull *hull, ew_vec3 density);

#endif
