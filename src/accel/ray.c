/* Closest-hit and any-hit traversal of the TLAS and its BLASes, a packet at a time. */
#include "accel/ray.h"

#include <assert.h>

/* ---- Treelets ---- */

/* Returns the number of leaves that the bounding ray enters. */
EW_SIMD_INLINE uint32_t find_leaves(uint32_t *leaves, const ew_blas *blas, uint32_t root,
                                    const ew_ray_packet *rays, float from, float limit)
{
    uint32_t queue[EW_TREELET_SIZE + EW_LANES];
    queue[0] = leaves[0] = root;
    uint32_t count = (root & EW_BVH_LEAF) != 0;
    for (uint32_t next = 0, end = !count; next < end; next++) {
        ew_f32x8 entry;
        uint32_t node = queue[next];
        unsigned lanes = ew_boxes_on_ray(&entry, &blas->bvh, blas, node, rays, from, limit);
        ew_i32x8 branches = *(const ew_i32x8 *)blas->bvh.nodes[node].branches;
        unsigned are_leaves = EW_F32X8_SIGNS(branches);
        end += ew_i32x8_compress(queue + end, branches, lanes & ~are_leaves);
        count += ew_i32x8_compress(leaves + count, branches, lanes & are_leaves);
    }
    return count;
}

/* Eight of ew_ray_triangle, or one eight times. */
typedef struct {
    ew_vec3x8 corner, normal, u, v;
    ew_f32x8 slack;
} triangle_lanes;

EW_SIMD_INLINE ew_vec3x8 load_rows(const float *rows, size_t first, size_t length)
{
    return (ew_vec3x8){*(const ew_f32x8 *)&rows[first * length],
                       *(const ew_f32x8 *)&rows[(first + 1) * length],
                       *(const ew_f32x8 *)&rows[(first + 2) * length]};
}

EW_SIMD_INLINE triangle_lanes load_leaf(const ew_blas *blas, ew_range leaf)
{
    const float *rows = blas->rows + EW_RAY_ROWS * (size_t)leaf.first;
    return (triangle_lanes){load_rows(rows, 0, leaf.count), load_rows(rows, 3, leaf.count),
                            load_rows(rows, 6, leaf.count), load_rows(rows, 9, leaf.count),
                            *(const ew_f32x8 *)&rows[(EW_RAY_ROWS - 1) * (size_t)leaf.count]};
}

/* Where lines cross the planes of triangles. */
typedef struct {
    ew_f32x8 distance, cosine;
    ew_f32x8 u, v, w; /* barycentric coordinates */
} plane_crossings;

EW_SIMD_INLINE plane_crossings cross_planes(const ew_vec3x8 *origin, const ew_vec3x8 *direction,
                                            const triangle_lanes *at)
{
    ew_vec3x8 offset = {origin->x - at->corner.x, origin->y - at->corner.y,
                        origin->z - at->corner.z};
    ew_f32x8 cosine = ew_vec3x8_dot(direction, &at->normal);
    ew_f32x8 distance = -ew_vec3x8_dot(&offset, &at->normal) / cosine;
    ew_vec3x8 point = ew_vec3x8_add_scaled(&offset, direction, distance);
    ew_f32x8 u = ew_vec3x8_dot(&point, &at->u), v = ew_vec3x8_dot(&point, &at->v);
    return (plane_crossings){distance, cosine, u, v, 1 - (u + v)};
}

/* Whether they are within their triangles and between two distances. */
EW_SIMD_INLINE ew_i32x8 are_inside(const plane_crossings *on, const triangle_lanes *at,
                                   ew_f32x8 from, ew_f32x8 limit)
{
    return (ew_f32x8_min(ew_f32x8_min(on->u, on->v), on->w) >= -at->slack) &
           (on->distance >= from) & (on->distance <= limit);
}

/* The greatest dot product of `gradient` with a vector whose parts are no greater than these. */
EW_SIMD_INLINE ew_f32x8 most_change(const ew_vec3x8 *gradient, const ew_vec3x8 *most)
{
    return EW_F32X8_ABS(gradient->x) * most->x + EW_F32X8_ABS(gradient->y) * most->y +
           EW_F32X8_ABS(gradient->z) * most->z;
}

/* Interval arithmetic: gives each barycentric coordinate the most that it can be for any ray of a
 * packet, and returns how far their distances can be from the bounding ray's. That is negative
 * where some ray may be parallel to the plane. */
EW_SIMD_INLINE ew_f32x8 widen(plane_crossings *on, const triangle_lanes *at, const ew_vec3x8 *along,
                              const ew_vec3x8 *width, const ew_vec3x8 *spread)
{
    ew_f32x8 turn = most_change(&at->normal, spread), distance = EW_F32X8_ABS(on->distance);
    ew_f32x8 leeway =
        -(most_change(&at->normal, width) + turn * distance) / (turn - EW_F32X8_ABS(on->cosine));
    ew_vec3x8 thickness = ew_vec3x8_add_scaled(width, spread, distance + leeway);
    ew_f32x8 slant = -1 / on->cosine;
    ew_vec3x8 u = ew_vec3x8_add_scaled(&at->u, &at->normal, ew_vec3x8_dot(&at->u, along) * slant);
    ew_vec3x8 v = ew_vec3x8_add_scaled(&at->v, &at->normal, ew_vec3x8_dot(&at->v, along) * slant);
    on->u += most_change(&u, &thickness);
    on->v += most_change(&v, &thickness);
    on->w += most_change(&(ew_vec3x8){u.x + v.x, u.y + v.y, u.z + v.z}, &thickness);
    return leeway;
}

EW_SIMD_INLINE ew_vec3x8 splat_quad(ew_f32x4 quad)
{
    return ew_vec3x8_splat((ew_vec3){quad[0], quad[1], quad[2]});
}

/* Returns the number of triangles in those leaves that some ray may hit. */
EW_SIMD_INLINE uint32_t find_triangles(uint32_t *found, const uint32_t *leaves, uint32_t leaf_count,
                                       const ew_blas *blas, const ew_ray_packet *rays, float from,
                                       float limit)
{
    ew_vec3x8 start = splat_quad(rays->start), along = splat_quad(rays->along);
    ew_vec3x8 width = splat_quad(rays->width + blas->margin),
              spread = splat_quad(rays->spread + EW_RAY_ROUNDING);
    uint32_t count = 0;
    for (uint32_t i = 0; i < leaf_count; i++) {
        ew_range leaf = ew_bvh_leaf_items(leaves[i]);
        triangle_lanes at = load_leaf(blas, leaf);
        plane_crossings on = cross_planes(&start, &along, &at);
        ew_f32x8 leeway =
            rays->is_single ? (ew_f32x8){0} : widen(&on, &at, &along, &width, &spread);
        ew_i32x8 may_hit = are_inside(&on, &at, from - leeway, limit + leeway) | ~(leeway >= 0);
        count += ew_i32x8_compress(found + count, EW_LANE_NUMBERS + (int32_t)leaf.first,
                                   EW_F32X8_SIGNS(may_hit) & ((1u << leaf.count) - 1));
    }
    return count;
}

EW_SIMD_KERNEL void ew_blas_query_gather(ew_blas_query *query, uint32_t branch, float from,
                                         float limit)
{
    const ew_blas *blas = query->blas;
    const ew_ray_packet *rays = &query->rays;
    uint32_t leaves[EW_TREELET_SIZE + EW_LANES], triangles[EW_TREELET_SIZE + EW_LANES];
    uint32_t leaf_count = find_leaves(leaves, blas, branch, rays, from, limit);
    uint32_t candidates = find_triangles(triangles, leaves, leaf_count, blas, rays, from, limit),
             count = 0;
    for (uint32_t i = 0; i < candidates; i++) {
        const ew_ray_triangle *one = &blas->triangles[triangles[i]];
        triangle_lanes at = {ew_vec3x8_splat(one->corner), ew_vec3x8_splat(one->normal),
                             ew_vec3x8_splat(one->u), ew_vec3x8_splat(one->v),
                             ew_f32x8_splat(one->slack)};
        plane_crossings on = cross_planes(&rays->origin, &rays->direction, &at);
        ew_i32x8 inside = are_inside(&on, &at, ew_f32x8_splat(from), ew_f32x8_splat(limit));
        query->crossings[count].distance =
            ew_f32x8_select(inside, on.distance, ew_f32x8_splat(INFINITY));
        query->crossings[count].hit = (int32_t)triangles[i] | ((on.cosine > 0) & EW_HIT_BACK);
        count += ew_i32x8_any(inside);
    }
    query->count = count;
    query->from = branch ? INFINITY : from;
    query->limit = limit;
}

/* ---- Queries ---- */

/* The rays of one packet, and the object that they have come to. */
typedef struct {
    ew_hit *hits;
    const ew_ray *rays;
    size_t first, count;
    ew_ray_query query;
    uint32_t object;
} tracing;

/* Records the hits that count. After an any-hit, the lane is traced no further. */
static void take_hits(ew_i32x8 *hits, ew_crossings *found, const ew_ray_triangle *triangle,
                      const void *context)
{
    const tracing *work = context;
    *hits = (ew_i32x8){0};
    for (size_t lane = 0, r = work->first; lane < work->count; lane++, r++) {
        ew_hit hit = {triangle, work->object, found->distance[lane],
                      found->hit[lane] & EW_HIT_BACK};
        if ((work->query.any_hit && work->hits[r].triangle) ||
            !(hit.distance > work->rays[r].near && hit.distance < work->hits[r].distance) ||
            (work->query.accepts && !work->query.accepts(work->query.context, r, &hit)))
            continue;
        (*hits)[lane] = -1;
        work->hits[r] = hit;
        found->distance[lane] = work->query.any_hit ? -FLT_MAX : hit.distance;
    }
}

EW_SIMD_KERNEL static ew_status trace_packet(ew_accel *accel, tracing *work)
{
    ew_vec3x8 origin, direction;
    ew_packet_hits best = {0};
    float from = FLT_MAX;
    for (size_t lane = 0; lane < EW_LANES; lane++) {
        const ew_ray *ray = &work->rays[work->first + (lane < work->count ? lane : 0)];
        assert(ray->near >= 0);
        ew_vec3x8_set(&origin, lane, ray->origin);
        ew_vec3x8_set(&direction, lane, ray->direction);
        best.distance[lane] = lane < work->count ? ray->far : -FLT_MAX;
        from = ew_min(from, ray->near);
    }
    ew_ray_packet rays;
    ew_ray_packet_set(&rays, origin, direction, work->count == 1);
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, &accel->tlas, from);
    while (ew_ray_walk_next_object(&work->object, &walk, &accel->tlas, &rays,
                                   ew_f32x8_reduce_max(best.distance))) {
        const ew_object *object = &accel->objects[work->object];
        EW_TRY(ew_accel_ray_blas(accel, object->geometry));
        ew_blas_query query;
        ew_blas_query_start(&query, &rays, object);
        ew_blas_trace(&best, &query, from, 0, take_hits, work);
    }
    return EW_OK;
}

ew_status ew_accel_trace(ew_hit *hits, ew_accel *accel, const ew_ray *rays, size_t count,
                         ew_ray_query query)
{
    assert(accel->objects);
    for (size_t r = 0; r < count; r++)
        hits[r] = (ew_hit){NULL, EW_NONE, rays[r].far};
    for (size_t first = 0; first < count; first += EW_LANES) {
        size_t lanes = count - first < EW_LANES ? count - first : EW_LANES;
        EW_TRY(trace_packet(accel, &(tracing){hits, rays, first, lanes, query}));
    }
    return EW_OK;
}
