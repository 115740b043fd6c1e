/* A BVH over points, and a separating-axis test for walking it along a line segment. Baking and
 * dicing use it to find the short edges that run along a long one. */
#ifndef EW_MESH_POINT_BVH_H
#define EW_MESH_POINT_BVH_H

#include "base/bvh.h"

/* `items` picks some of the points, or is NULL for the first `count`. */
static inline ew_status ew_point_bvh_build(ew_bvh *bvh, const ew_vec3 *points,
                                           const uint32_t *items, size_t count, ew_arena *arena)
{
    ew_arena scratch = {0};
    ew_bvh_input input = {items, count, ew_bvh_point_box, points, .leaf_size = EW_LANES};
    ew_status status = ew_bvh_build(bvh, &input, arena, &scratch);
    ew_arena_free(&scratch);
    return status;
}

/* With the points in its order, so that a leaf is tested at once. */
typedef struct {
    ew_bvh bvh;
    float *axes[3];
} ew_packed_point_bvh;

static inline ew_status ew_packed_point_bvh_build(ew_packed_point_bvh *tree, const ew_vec3 *points,
                                                  size_t count, ew_arena *arena)
{
    EW_TRY(ew_point_bvh_build(&tree->bvh, points, NULL, count, arena));
    for (int axis = 0; axis < 3; axis++)
        EW_NEW_ZEROED(tree->axes[axis], arena, count + EW_LANES);
    for (size_t i = 0; i < count; i++) {
        ew_vec3 point = points[tree->bvh.items[i]];
        tree->axes[0][i] = point.x;
        tree->axes[1][i] = point.y;
        tree->axes[2][i] = point.z;
    }
    return EW_OK;
}

/* Relative to an origin. The lanes past the leaf's count hold other points. */
EW_SIMD_INLINE ew_vec3x8 ew_leaf_points(const ew_packed_point_bvh *tree, ew_range leaf,
                                        ew_vec3 origin)
{
    return (ew_vec3x8){*(const ew_f32x8 *)(tree->axes[0] + leaf.first) - origin.x,
                       *(const ew_f32x8 *)(tree->axes[1] + leaf.first) - origin.y,
                       *(const ew_f32x8 *)(tree->axes[2] + leaf.first) - origin.z};
}

/* The segment from centre - half to centre + half, swept by a cube. */
typedef struct {
    ew_vec3 centre, half;
    float radius;
} ew_segment_query;

/* The radius is widened by several times the rounding of the test, so no point is missed. */
EW_SIMD_INLINE ew_segment_query ew_segment_query_of(const ew_bvh *bvh, ew_vec3 a, ew_vec3 b,
                                                    float radius)
{
    float magnitude = ew_box_magnitude(ew_box_add(ew_box_add(bvh->bounds, a), b));
    return (ew_segment_query){ew_lerp(a, b, 0.5f), ew_scale(ew_sub(b, a), 0.5f),
                              radius + 2e-6f * magnitude};
}

/* An ew_bvh_node_test, on the three axes and on their cross products with the segment. */
EW_SIMD_INLINE unsigned ew_bvh_overlaps_segment(const ew_bvh_node *node, const void *query)
{
    const ew_segment_query *segment = query;
    const float centre[] = {segment->centre.x, segment->centre.y, segment->centre.z};
    const float half[] = {segment->half.x, segment->half.y, segment->half.z};
    ew_i32x8 apart = {0};
#pragma GCC unroll 3
    for (int u = 0; u < 3; u++) {
        int v = (u + 1) % 3;
        ew_f32x8 du = node->centre[u] - centre[u], hu = node->half[u] + segment->radius;
        ew_f32x8 dv = node->centre[v] - centre[v], hv = node->half[v] + segment->radius;
        apart |= (ew_i32x8)(hu + fabsf(half[u]) - EW_F32X8_ABS(du)) |
                 (ew_i32x8)(hu * fabsf(half[v]) + hv * fabsf(half[u]) -
                            EW_F32X8_ABS(du * half[v] - dv * half[u]));
    }
    return EW_F32X8_SIGNS(~apart);
}

#endif
