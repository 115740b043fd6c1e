/* The support point of a group: its furthest vertex along a direction. Branch and bound over the
 * AABBs of the scene graph, and over a BVH of the vertices where a mesh has one. */
#ifndef EW_SCENE_SUPPORT_H
#define EW_SCENE_SUPPORT_H

#include "base/bvh.h"

typedef struct {
    ew_vec3 direction;
    float height;       /* the point's dot product with the direction; start it at -INFINITY */
    ew_vec3 point;      /* left as it is unless some vertex is higher */
    const ew_bvh *bvhs; /* from ew_build_vertex_bvhs, or NULL */
} ew_support_query;

void ew_find_support(ew_support_query *query, const ew_model *model, uint32_t group, uint32_t step);

/* One for each mesh, but empty for the small ones. They repay only many queries. */
ew_status ew_build_vertex_bvhs(const ew_bvh **result, const ew_model *model, ew_arena *arena,
                               ew_arena *scratch);

#endif
