/* T-junctions: where short edges run along a long edge or line, the long one is made of the short
 * ones, so that they cannot part under a warp. A BVH of the boundary's points finds them. */
#include "base/map.h"
#include "dice/base_mesh.h"
#include "mesh/point_bvh.h"

#define RADIUS_PER_DIAGONAL 2e-4f
#define MAX_SLOPE 0.01f /* of a short edge against the long one */
#define MAX_EDGE_GROWTH 4

/* The point on an edge that is nearest its middle, or EW_NONE. Of two as near, the lower wins, so
 * that the result does not depend on the order of traversal. */
EW_SIMD_KERNEL static uint32_t find_junction(const ew_base_edge *edge, const ew_bvh *bvh,
                                             const ew_vec3 *points, float radius)
{
    ew_vec3 start = points[edge->point[0]], along = ew_sub(points[edge->point[1]], start);
    float length = ew_length(along);
    uint32_t best = EW_NONE;
    float best_offset = 0.5f - radius / length; /* from the middle, as a fraction of the length */
    if (!(best_offset > 0))
        return EW_NONE;
    ew_segment_query query = ew_segment_query_of(bvh, start, points[edge->point[1]], radius);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_segment, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t point = bvh->items[i];
            ew_vec3 offset = ew_sub(points[point], start);
            float t = ew_dot(offset, along) / ew_dot(along, along);
            float from_middle = fabsf(t - 0.5f);
            if (!(from_middle < best_offset ||
                  (from_middle == best_offset && best != EW_NONE && point < best)))
                continue;
            float distance = ew_length(ew_sub(offset, ew_scale(along, t)));
            bool is_own_corner = edge->face_count && point == edge->opposite[0];
            if (distance <= ew_min(radius, MAX_SLOPE * ((0.5f - from_middle) * length)) &&
                !is_own_corner) {
                best = point;
                best_offset = from_middle;
                query.half = ew_scale(along, best_offset);
            }
        }
    return best;
}

/* Over the points that could be junctions. */
static ew_status build_bvh(ew_bvh *bvh, const ew_base_mesh *base, const ew_vec3 *points)
{
    uint32_t *items, count = 0;
    bool *is_candidate;
    EW_NEW_ZEROED(is_candidate, base->arena, base->point_count);
    EW_NEW(items, base->arena, base->point_count);
    /* The short edges under a long line may have two faces each. */
    bool has_free_lines = false;
    const ew_base_edge *edges = base->edges.items;
    for (size_t i = 0; i < base->edges.count; i++)
        has_free_lines |= !edges[i].face_count;
    for (size_t i = 0; i < base->edges.count; i++)
        if (edges[i].face_count == 1 || (edges[i].face_count && has_free_lines))
            is_candidate[edges[i].point[0]] = is_candidate[edges[i].point[1]] = true;
    for (uint32_t p = 0; p < base->point_count; p++)
        if (is_candidate[p])
            items[count++] = p;
    return ew_point_bvh_build(bvh, points, items, count, base->arena);
}

/* Finds an edge in the mesh or among those that were added, or else adds it. */
static ew_status edge_between(uint32_t *index, ew_base_mesh *base, const ew_adjacency *adjacency,
                              ew_map *added, uint32_t a, uint32_t b)
{
    *index = ew_adjacency_find(adjacency, a, b);
    if (*index != EW_NONE)
        return EW_OK;
    ew_base_edge edge = {.point = {a < b ? a : b, a < b ? b : a}, .junction = EW_NONE};
    EW_TRY(ew_map_intern(index, added, base->arena, ew_digest_of(edge.point, sizeof edge.point),
                         base->edges.count));
    if (*index == base->edges.count)
        EW_PUSH(base->edges, base->arena, edge);
    return EW_OK;
}

ew_status ew_find_t_junctions(ew_base_mesh *base, const ew_adjacency *adjacency)
{
    ew_vec3 *points;
    EW_NEW(points, base->arena, base->point_count);
    for (uint32_t p = 0; p < base->point_count; p++)
        points[p] = ew_point_position(base, p);
    ew_bvh bvh;
    EW_TRY(build_bvh(&bvh, base, points));
    float radius = RADIUS_PER_DIAGONAL * ew_box_diagonal(base->mesh->totals.bounds);

    /* New halves join the list, and are searched in their turn. */
    ew_map added = {0};
    size_t most = MAX_EDGE_GROWTH * base->edges.count;
    for (size_t i = 0; i < base->edges.count && base->edges.count < most; i++) {
        ew_base_edge split = base->edges.items[i];
        split.junction =
            split.face_count < 2 ? find_junction(&split, &bvh, points, radius) : EW_NONE;
        if (split.junction == EW_NONE)
            continue;
        for (int h = 0; h < 2; h++)
            EW_TRY(edge_between(&split.half[h], base, adjacency, &added, split.point[h],
                                split.junction));
        base->edges.items[i] = split;
    }
    return EW_OK;
}
