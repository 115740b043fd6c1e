/* The support point of a group: its furthest vertex along a direction, by branch and bound. */
#ifndef EW_SCENE_EXTREME_H
#define EW_SCENE_EXTREME_H

#include "base/bvh.h"

typedef struct {
    const ew_model *model;
    ew_vec3 direction;
    ew_vec3 point;
    float reach;         /* of the point along the direction; a vertex has to pass this */
    const ew_bvh *trees; /* of the vertices of the larger meshes, or NULL */
} ew_extreme_search;

void ew_search_extreme(ew_extreme_search *search, uint32_t group, uint32_t step);

/* The point 0, 0, 0 if the group has no vertex. */
ew_vec3 ew_group_extreme(const ew_model *model, uint32_t group, uint32_t step, ew_vec3 direction);

#endif
