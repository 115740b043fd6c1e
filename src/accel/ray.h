/* Ray queries. Eight rays are traced as a packet, nearest box first: one bounding ray, widened to
 * hold them all, takes the slab test against eight boxes at a time. */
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

typedef struct {
    ew_vec3x8 origin, direction;
    ew_f32x4 start, inverse; /* of the first ray and its direction */
    ew_f32x4 width, spread;  /* how far the others' origins and directions are from its */
} ew_ray_packet;

EW_SIMD_INLINE ew_f32x4 ew_first_point(const ew_vec3x8 *points)
{
    return (ew_f32x4){points->x[0], points->y[0], points->z[0]};
}

/* How far the others are from that, along each axis. */
EW_SIMD_INLINE ew_f32x4 ew_deviation_of(const ew_vec3x8 *points)
{
    return (ew_f32x4){ew_f32x8_reduce_max(EW_F32X8_ABS(points->x - points->x[0])),
                      ew_f32x8_reduce_max(EW_F32X8_ABS(points->y - points->y[0])),
                      ew_f32x8_reduce_max(EW_F32X8_ABS(points->z - points->z[0]))};
}

/* Directions have unit length. Spare lanes repeat a ray. */
EW_SIMD_INLINE ew_ray_packet ew_ray_packet_of(ew_vec3x8 origin, ew_vec3x8 direction)
{
    const ew_f32x4 least = {1e-20f, 1e-20f, 1e-20f, 1e-20f};
    ew_f32x4 along = ew_first_point(&direction);
    ew_f32x4 inverse = 1 / ew_f32x4_select(ew_f32x4_abs(along) < least, least, along);
    ew_f32x4 width = ew_deviation_of(&origin), spread = ew_deviation_of(&direction);
    return (ew_ray_packet){origin, direction, ew_first_point(&origin), inverse, width, spread};
}

/* Directions are not normalised, so distances stay those of the model. A walk measures the way to a
 * box in the object's own units, in which the rays may spread faster. */
EW_SIMD_INLINE ew_ray_packet ew_ray_packet_within(const ew_ray_packet *rays,
                                                  const ew_object *object)
{
    ew_ray_packet local =
        ew_ray_packet_of(ew_vec3x8_transform(&rays->origin, &object->inverse),
                         ew_vec3x8_transform_vector(&rays->direction, &object->inverse));
    local.spread *= object->stretch;
    return local;
}

/* A walk over the leaves that a packet may hit, the nearest first. */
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

/* A separating-axis test across the ray and each OBB's length, up to the distance `reach`. */
EW_SIMD_INLINE unsigned ew_obbs_on_ray(const ew_obb_node *node, const ew_ray_packet *rays,
                                       const ew_f32x8 *reach, float margin)
{
    ew_f32x4 along = ew_first_point(&rays->direction);
    const ew_f32x8 *length = node->halves[0];
    ew_vec3x8 across = {length[1] * along[2] - length[2] * along[1],
                        length[2] * along[0] - length[0] * along[2],
                        length[0] * along[1] - length[1] * along[0]};
    ew_f32x8 to_centre[3], thickness[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        to_centre[axis] = node->centre[axis] - rays->start[axis];
        thickness[axis] =
            rays->width[axis] + margin + (rays->spread[axis] + EW_RAY_ROUNDING) * *reach;
    }
    ew_f32x8 most = ew_extent_along(&across, node->halves[1]) +
                    ew_extent_along(&across, node->halves[2]) +
                    EW_F32X8_ABS(across.x) * thickness[0] + EW_F32X8_ABS(across.y) * thickness[1] +
                    EW_F32X8_ABS(across.z) * thickness[2];
    return ~EW_F32X8_SIGNS(most - ew_extent_along(&across, to_centre));
}

/* Stacks the branches that the bounding ray enters before the limit, the nearest on top. */
EW_SIMD_INLINE void ew_ray_walk_open(ew_ray_walk *walk, const ew_bvh *bvh, const ew_blas *blas,
                                     uint32_t index, const ew_ray_packet *rays, float limit)
{
    const ew_bvh_node *node = &bvh->nodes[index];
    ew_f32x8 to_centre[3], reach = ew_f32x8_splat(rays->width[0] + rays->width[1] + rays->width[2]);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        to_centre[axis] = node->centre[axis] - rays->start[axis];
        reach += EW_F32X8_ABS(to_centre[axis]) + node->half[axis];
    }
    ew_f32x8 nearest = ew_f32x8_splat(walk->from), farthest = ew_f32x8_splat(limit);
    reach = ew_f32x8_min(reach, farthest);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ew_f32x8 middle = to_centre[axis] * rays->inverse[axis];
        ew_f32x8 half = node->half[axis] + rays->width[axis] + rays->spread[axis] * reach;
        half *= fabsf(rays->inverse[axis]);
        nearest = ew_f32x8_max(nearest, middle - half);
        farthest = ew_f32x8_min(farthest, middle + half);
    }
    size_t bottom = walk->depth;
    unsigned lanes = EW_F32X8_SIGNS(nearest <= farthest);
    if (blas && blas->obbs && lanes)
        lanes &= ew_obbs_on_ray(&blas->obbs[index], rays, &reach, blas->margin);
    while (lanes) {
        unsigned lane = ew_lanes_take(&lanes);
        size_t place = walk->depth++;
        for (; place > bottom && walk->stack[place - 1].distance < nearest[lane]; place--)
            walk->stack[place] = walk->stack[place - 1];
        walk->stack[place] = (struct ew_ray_branch){node->branches[lane], nearest[lane]};
    }
}

/* Gives the next leaf that begins before the limit. `blas` holds the BVH, or is NULL. */
EW_SIMD_INLINE bool ew_ray_walk_next(ew_range *leaf, ew_ray_walk *walk, const ew_bvh *bvh,
                                     const ew_blas *blas, const ew_ray_packet *rays, float limit)
{
    while (walk->depth) {
        struct ew_ray_branch next = walk->stack[--walk->depth];
        if (next.distance > limit)
            continue;
        if (next.branch & EW_BVH_LEAF) {
            *leaf = ew_bvh_leaf_items(next.branch);
            return true;
        }
        ew_ray_walk_open(walk, bvh, blas, next.branch, rays, limit);
    }
    return false;
}

/* Where the lines of a packet's rays cross one triangle. */
typedef struct {
    const ew_ray_triangle *triangle;
    ew_i32x8 mask;     /* the lanes that do */
    ew_f32x8 distance; /* may be negative */
    ew_i32x8 is_back;
} ew_crossings;

/* Clears the lanes that are no hits. It may change distances, to break ties. */
typedef void ew_crossing_filter(ew_crossings *crossings, const void *context);

#define EW_HIT_BACK (1 << 30)

typedef struct {
    ew_f32x8 distance; /* -FLT_MAX in a lane that is not traced */
    ew_i32x8 triangle; /* in the BLAS, perhaps with EW_HIT_BACK; or -1 */
} ew_packet_hits;

/* Replaces hits by closer ones, for rays in the coordinates of the BLAS. The filter passes nothing
 * before `from`, and takes at most `lead` off a distance. */
EW_SIMD_INLINE void ew_blas_trace(ew_packet_hits *best, const ew_blas *blas,
                                  const ew_ray_packet *rays, float from, float lead,
                                  ew_crossing_filter *filter, const void *context)
{
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, &blas->bvh, from);
    for (ew_range leaf; ew_ray_walk_next(&leaf, &walk, &blas->bvh, blas, rays,
                                         ew_f32x8_reduce_max(best->distance) + lead);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            const ew_ray_triangle *at = &blas->triangles[i];
            ew_vec3x8 offset = {rays->origin.x - at->corner.x, rays->origin.y - at->corner.y,
                                rays->origin.z - at->corner.z};
            ew_f32x8 cosine = ew_vec3x8_dot_vec3(&rays->direction, at->normal);
            ew_f32x8 distance = -ew_vec3x8_dot_vec3(&offset, at->normal) / cosine;
            ew_vec3x8 point = ew_vec3x8_add_scaled(&offset, &rays->direction, distance);
            ew_f32x8 u = ew_vec3x8_dot_vec3(&point, at->u), v = ew_vec3x8_dot_vec3(&point, at->v);
            ew_i32x8 inside = (u >= -at->slack) & (v >= -at->slack) & (u + v <= 1 + at->slack);
            if (!ew_i32x8_any(inside))
                continue;
            ew_crossings found = {at, inside, distance, cosine > 0};
            filter(&found, context);
            ew_i32x8 closer = found.mask & (found.distance < best->distance);
            best->distance = ew_f32x8_select(closer, found.distance, best->distance);
            best->triangle =
                ew_i32x8_select(closer, (int32_t)i | (found.is_back & EW_HIT_BACK), best->triangle);
        }
}

#endif
