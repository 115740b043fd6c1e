/* Closest-hit and any-hit traversal of the TLAS and its BLASes, a packet at a time. */
#include "accel/ray.h"

#include <assert.h>

/* The rays of one packet, and the object that they have come to. */
typedef struct {
    ew_hit *hits;
    const ew_ray *rays;
    size_t first, count;
    ew_ray_query query;
    uint32_t object;
} tracing;

/* Records the hits that count. After an any-hit, the lane is traced no further. */
static void take_hits(ew_crossings *found, const void *context)
{
    const tracing *work = context;
    for (size_t lane = 0, r = work->first; lane < work->count; lane++, r++) {
        ew_hit hit = {found->triangle, work->object, found->distance[lane], found->is_back[lane]};
        if (!found->mask[lane] || (work->query.any_hit && work->hits[r].triangle) ||
            !(hit.distance > work->rays[r].near && hit.distance < work->hits[r].distance) ||
            (work->query.accepts && !work->query.accepts(work->query.context, r, &hit))) {
            found->mask[lane] = 0;
            continue;
        }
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
    ew_ray_packet rays = ew_ray_packet_of(origin, direction);
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, &accel->tlas, from);
    for (ew_range leaf; ew_ray_walk_next(&leaf, &walk, &accel->tlas, NULL, &rays,
                                         ew_f32x8_reduce_max(best.distance));) {
        if (!leaf.count)
            continue;
        work->object = accel->tlas.items[leaf.first];
        const ew_object *object = &accel->objects[work->object];
        EW_TRY(ew_accel_ray_blas(accel, object->geometry));
        ew_ray_packet local = ew_ray_packet_within(&rays, object);
        ew_blas_trace(&best, &object->geometry->rays, &local, from, 0, take_hits, work);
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
