/* Ray queries. Eight rays are traced as a packet, and one bounding ray, widened to hold them all,
 * is tested against eight boxes or triangles at a time.
 *
 * The top of a BVH is walked nearest box first. Within a treelet, mispredicted branches would cost
 * more than that order saves, so it is searched breadth first, by stream compaction. */
#ifndef EW_ACCEL_RAY_H
#define EW_ACCEL_RAY_H

#include "accel/accel.h"

typedef struct {
    ew_vec3 origin, direction; /* of unit length */
    float near, far;           /* hits lie between these distances, which are not negative */
} ew_ray;

typedef struct {
    const ew_ray_triangle *triangle; /* NULL for a miss */
    uint32_t object;
    float distance;
    bool is_back;
} ew_hit;

typedef struct {
    bool any_hit; /* any will do, as for a shadow; else the closest */
    bool (*accepts)(void *context, size_t ray, const ew_hit *hit); /* may be NULL */
    void *context;
} ew_ray_query;

/* Finds a hit for each ray. It is fastest if neighbours in the array run close together. */
ew_status ew_accel_trace(ew_hit *hits, ew_accel *accel, const ew_ray *rays, size_t count,
                         ew_ray_query query);

/* ---- What that is made of, for kernels that have work to do at each object ---- */

#define EW_RAY_ROUNDING 1e-6f /* of a point on a ray, for each unit of its distance */

/* Along each axis, a packet's rays at a distance t are within width + t spread of its bounding ray.
 */
typedef struct {
    ew_vec3x8 origin, direction;
    ew_f32x4 start, along, inverse; /* of the bounding ray; the last is 1 / along */
    ew_f32x4 width, spread;
    float stretch;  /* no ray takes a greater distance to go one unit */
    bool is_single; /* all lanes hold the same ray */
} ew_ray_packet;

/* Halfway between the first and the last. */
EW_SIMD_INLINE ew_f32x4 ew_middle_of(const ew_vec3x8 *points)
{
    return 0.5f * ((ew_f32x4){points->x[0], points->y[0], points->z[0]} +
                   (ew_f32x4){points->x[7], points->y[7], points->z[7]});
}

EW_SIMD_INLINE ew_f32x4 ew_deviation_of(const ew_vec3x8 *points, ew_f32x4 middle)
{
    return (ew_f32x4){ew_f32x8_reduce_max(EW_F32X8_ABS(points->x - middle[0])),
                      ew_f32x8_reduce_max(EW_F32X8_ABS(points->y - middle[1])),
                      ew_f32x8_reduce_max(EW_F32X8_ABS(points->z - middle[2]))};
}

/* Directions have unit length. Spare lanes repeat a ray. */
EW_SIMD_INLINE void ew_ray_packet_set(ew_ray_packet *rays, ew_vec3x8 origin, ew_vec3x8 direction,
                                      bool is_single)
{
    const ew_f32x4 least = {1e-20f, 1e-20f, 1e-20f, 1e-20f};
    ew_f32x4 start = ew_middle_of(&origin), along = ew_middle_of(&direction);
    rays->origin = origin;
    rays->direction = direction;
    rays->start = start;
    rays->along = along;
    rays->inverse = 1 / ew_f32x4_select(ew_f32x4_abs(along) < least, least, along);
    rays->width = is_single ? (ew_f32x4){0} : ew_deviation_of(&origin, start);
    rays->spread = is_single ? (ew_f32x4){0} : ew_deviation_of(&direction, along);
    rays->stretch = 1;
    rays->is_single = is_single;
}

/* A walk over the leaves or treelets that a packet may hit, the nearest first. */
typedef struct {
    float from; /* boxes that end before this distance are skipped */
    size_t depth;
    struct ew_ray_branch {
        uint32_t branch;
        float distance;
    } stack[EW_BVH_MAX_DEPTH * EW_LANES];
} ew_ray_walk;

EW_SIMD_INLINE void ew_ray_walk_start(ew_ray_walk *walk, const ew_bvh *bvh, float from)
{
    walk->from = from;
    walk->stack[0] = (struct ew_ray_branch){0, -FLT_MAX};
    walk->depth = bvh->nodes != NULL;
}

EW_SIMD_INLINE ew_f32x8 ew_extent_along(const ew_vec3x8 *axis, const ew_f32x8 vector[3])
{
    return EW_F32X8_ABS(axis->x * vector[0] + axis->y * vector[1] + axis->z * vector[2]);
}

/* A separating-axis test across the ray, which is that thick, and each OBB's length. */
EW_SIMD_INLINE unsigned ew_obbs_on_ray(const ew_obb_node *node, const ew_ray_packet *rays,
                                       const ew_f32x8 thickness[3], ew_f32x8 margin)
{
    ew_f32x4 along = rays->along;
    const ew_f32x8 *length = node->halves[0];
    ew_vec3x8 across = {length[1] * along[2] - length[2] * along[1],
                        length[2] * along[0] - length[0] * along[2],
                        length[0] * along[1] - length[1] * along[0]};
    const ew_f32x8 to_centre[] = {node->centre[0] - rays->start[0],
                                  node->centre[1] - rays->start[1],
                                  node->centre[2] - rays->start[2]};
    ew_f32x8 most = ew_extent_along(&across, node->halves[1]) +
                    ew_extent_along(&across, node->halves[2]) +
                    EW_F32X8_ABS(across.x) * (thickness[0] + margin) +
                    EW_F32X8_ABS(across.y) * (thickness[1] + margin) +
                    EW_F32X8_ABS(across.z) * (thickness[2] + margin);
    return ~EW_F32X8_SIGNS(most - ew_extent_along(&across, to_centre));
}

/* The slab test: which branches of a node the bounding ray is in between two distances, and where
 * it enters each. `blas` holds the BVH, or is NULL. */
EW_SIMD_INLINE unsigned ew_boxes_on_ray(ew_f32x8 *entry, const ew_bvh *bvh, const ew_blas *blas,
                                        uint32_t index, const ew_ray_packet *rays, float from,
                                        float limit)
{
    const ew_bvh_node *node = &bvh->nodes[index];
    const ew_f32x8 to_centre[] = {node->centre[0] - rays->start[0],
                                  node->centre[1] - rays->start[1],
                                  node->centre[2] - rays->start[2]};
    ew_f32x8 half[] = {node->half[0], node->half[1], node->half[2]};
    ew_f32x8 nearest = ew_f32x8_splat(from), farthest = ew_f32x8_splat(limit);
    unsigned lanes = EW_ALL_LANES;
    if (!rays->is_single || (blas && blas->obbs)) {
        ew_f32x8 reach = ew_f32x8_splat(rays->width[0] + rays->width[1] + rays->width[2]),
                 thickness[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++)
            reach += EW_F32X8_ABS(to_centre[axis]) + half[axis];
        reach = ew_f32x8_min(reach * rays->stretch, farthest);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            thickness[axis] = rays->width[axis] + rays->spread[axis] * reach;
            half[axis] += thickness[axis];
        }
        if (blas && blas->obbs)
            lanes = ew_obbs_on_ray(&blas->obbs[index], rays, thickness,
                                   blas->margin + EW_RAY_ROUNDING * reach);
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ew_f32x8 middle = to_centre[axis] * rays->inverse[axis];
        half[axis] *= fabsf(rays->inverse[axis]);
        nearest = ew_f32x8_max(nearest, middle - half[axis]);
        farthest = ew_f32x8_min(farthest, middle + half[axis]);
    }
    *entry = nearest;
    return lanes & EW_F32X8_SIGNS(nearest <= farthest);
}

/* Gives the next leaf, or treelet of a BLAS, that begins before the limit. */
EW_SIMD_INLINE bool ew_ray_walk_next(uint32_t *branch, ew_ray_walk *walk, const ew_bvh *bvh,
                                     const ew_blas *blas, const ew_ray_packet *rays, float limit)
{
    while (walk->depth) {
        struct ew_ray_branch next = walk->stack[--walk->depth];
        if (next.distance > limit || next.branch == EW_BVH_LEAF)
            continue;
        *branch = next.branch;
        if (next.branch & EW_BVH_LEAF || (blas && blas->is_treelet[next.branch]))
            return true;
        ew_f32x8 entry;
        size_t bottom = walk->depth;
        for (unsigned lanes =
                 ew_boxes_on_ray(&entry, bvh, blas, next.branch, rays, walk->from, limit);
             lanes;) {
            unsigned lane = ew_lanes_take(&lanes);
            size_t place = walk->depth++;
            for (; place > bottom && walk->stack[place - 1].distance < entry[lane]; place--)
                walk->stack[place] = walk->stack[place - 1];
            walk->stack[place] =
                (struct ew_ray_branch){bvh->nodes[next.branch].branches[lane], entry[lane]};
        }
    }
    return false;
}

/* The same on the TLAS, which gives objects. */
EW_SIMD_INLINE bool ew_ray_walk_next_object(uint32_t *object, ew_ray_walk *walk, const ew_bvh *tlas,
                                            const ew_ray_packet *rays, float limit)
{
    uint32_t leaf;
    if (!ew_ray_walk_next(&leaf, walk, tlas, NULL, rays, limit))
        return false;
    *object = tlas->items[ew_bvh_leaf_items(leaf).first];
    return true;
}

#define EW_HIT_BACK (1 << 30)

/* Where the rays of a packet cross one triangle. */
typedef struct {
    ew_f32x8 distance; /* infinite in the lanes that miss it; may be negative */
    ew_i32x8 hit;      /* its index in the BLAS, perhaps with EW_HIT_BACK */
} ew_crossings;

/* A packet in the coordinates of one object, where its directions are not normalised, so that
 * distances stay those of the model. If the BLAS is a single treelet, the crossings are kept from
 * one trace to the next. It is large, and needs no clearing. */
typedef struct {
    ew_ray_packet rays;
    const ew_blas *blas;
    float from, limit; /* between these distances there are no other crossings */
    uint32_t count;
    ew_crossings crossings[EW_TREELET_SIZE];
} ew_blas_query;

/* The object must have its BLAS. */
EW_SIMD_INLINE void ew_blas_query_start(ew_blas_query *query, const ew_ray_packet *rays,
                                        const ew_object *object)
{
    ew_ray_packet_set(&query->rays, ew_vec3x8_transform(&rays->origin, &object->inverse),
                      ew_vec3x8_transform_vector(&rays->direction, &object->inverse),
                      rays->is_single);
    query->rays.stretch = object->stretch;
    query->blas = &object->geometry->rays;
    query->from = INFINITY;
}

/* Lists the crossings in one leaf or treelet. */
void ew_blas_query_gather(ew_blas_query *query, uint32_t branch, float from, float limit);

/* Gives the lanes that are hits. It may change their distances, to break ties, and set bits of its
 * own from 1 << 24 to 1 << 29. */
typedef void ew_crossing_filter(ew_i32x8 *hits, ew_crossings *crossings,
                                const ew_ray_triangle *triangle, const void *context);

typedef struct {
    ew_f32x8 distance; /* -FLT_MAX in a lane that is not traced */
    ew_i32x8 triangle; /* as in ew_crossings; or -1 */
} ew_packet_hits;

/* Replaces hits by closer ones. The filter passes nothing before `from`, and takes at most `lead`
 * off a distance. */
EW_SIMD_INLINE void ew_blas_trace(ew_packet_hits *best, ew_blas_query *query, float from,
                                  float lead, ew_crossing_filter *filter, const void *context)
{
    const ew_blas *blas = query->blas;
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, &blas->bvh, from);
    while (walk.depth) {
        float limit = ew_f32x8_reduce_max(best->distance) + lead;
        uint32_t branch;
        if (!ew_ray_walk_next(&branch, &walk, &blas->bvh, blas, &query->rays, limit))
            return;
        if (from < query->from || limit > query->limit)
            ew_blas_query_gather(query, branch, from, limit);
        for (uint32_t i = 0; i < query->count; i++) {
            ew_crossings found = query->crossings[i];
            ew_i32x8 closer;
            filter(&closer, &found, &blas->triangles[found.hit[0] & ~EW_HIT_BACK], context);
            closer &= found.distance < best->distance;
            best->distance = ew_f32x8_select(closer, found.distance, best->distance);
            best->triangle = ew_i32x8_select(closer, found.hit, best->triangle);
        }
    }
}

#endif
