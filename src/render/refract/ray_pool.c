/* A beam that has narrowed to a few rays costs more to clip than its rays do to trace. Within a
 * hull that is the whole model, such rays are pooled and traced as incoherent packets. */
#include "render/refract/tracer.h"

/* A pooled ray keeps its depth with its sample, as a multiple of this. */
#define DEPTH_STEP ((float)EW_BLOCK_SAMPLES)

EW_SIMD_KERNEL static void append_beam(ew_rays *pool, const ew_rays *rays, uint32_t depth)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(rays, i);
        packet.sample += depth * DEPTH_STEP;
        ew_rays_append(pool, &packet, ew_rays_live_lanes(rays, i));
    }
}

void ew_ray_pool_add(ew_tracer *tracer, const ew_beam *beam)
{
    append_beam(&tracer->pool.rays, &beam->rays, beam->depth);
    tracer->pool.ior = beam->ior;
    tracer->pool.density = beam->density.even;
}

/* Moves each ray to the plane that it leaves by, and gives that plane's inward normal. */
EW_SIMD_INLINE ew_vec3x8 cross_hull(ew_light_packet *packet, const ew_hull *hull, ew_vec3 density)
{
    /* The nearest plane is the one that is approached fastest for its height. Such speeds compare
     * as integers, and can spare their last bits for the plane's number. */
    ew_f32x8 fastest = {0};
    for (uint32_t f = 0; f < hull->count; f++) {
        ew_plane plane = hull->planes[f];
        ew_f32x8 height =
            EW_F32X8_ABS(plane.offset - ew_vec3x8_dot_vec3(&packet->origin, plane.normal));
        ew_f32x8 speed = ew_vec3x8_dot_vec3(&packet->direction, plane.normal) / (height + 1e-30f);
        fastest =
            ew_f32x8_max(fastest, (ew_f32x8)(((ew_i32x8)speed & -EW_HULL_FACETS) | (int32_t)f));
    }
    ew_vec3x8 normal;
    for (int lane = 0; lane < EW_LANES; lane++)
        ew_vec3x8_set(&normal, lane,
                      hull->planes[((ew_i32x8)fastest)[lane] & (EW_HULL_FACETS - 1)].normal);
    ew_f32x8 distance = 1 / ew_f32x8_max(fastest, ew_f32x8_splat(1e-15f));
    packet->origin = ew_vec3x8_add_scaled(&packet->origin, &packet->direction, distance);
    ew_absorb(&packet->light, density, distance);
    return ew_vec3x8_scale(&normal, ew_f32x8_splat(-1));
}

/* One more facet for every pooled ray. Each is reflected on, or is spent. */
EW_SIMD_KERNEL static void advance(ew_rays *transmitted, ew_rays *spent, ew_tracer *tracer,
                                   const ew_hull *hull)
{
    ew_ray_pool *pool = &tracer->pool;
    ew_rays all = pool->rays, kept = {all.values, all.stride};
    ew_f32x8 deepest = {0};
    ew_rays_pad(&all);
    for (uint32_t i = 0; i < all.count; i += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(&all, i), through;
        ew_vec3x8 normal = cross_hull(&packet, hull, pool->density);
        unsigned live = ew_rays_live_lanes(&all, i);
        unsigned at_limit =
            EW_F32X8_SIGNS(packet.sample >= tracer->optics->bounces * DEPTH_STEP) & live;
        ew_rays_append(spent, &packet, at_limit);
        live &= ~at_limit;
        deepest = ew_f32x8_max(deepest, packet.sample);
        packet.sample += DEPTH_STEP;
        unsigned passing =
            ew_refract_packet(&through, &packet, &normal, pool->ior, tracer->optics->no_fresnel);
        if (passing)
            ew_rays_append(transmitted, &through, passing & live);
        unsigned dim =
            EW_F32X8_SIGNS(ew_brightest(&packet.light) < EW_MIN_THROUGHPUT * tracer->full_light);
        ew_rays_append(spent, &packet, dim & live);
        ew_rays_append(&kept, &packet, ~dim & live);
    }
    ew_rays_pad(transmitted);
    pool->rays = kept;
    tracer->counts.deepest =
        (uint32_t)ew_max(tracer->counts.deepest, ew_f32x8_reduce_max(deepest) / DEPTH_STEP);
}

ew_status ew_ray_pool_drain(ew_tracer *tracer)
{
    ew_rays *pool = &tracer->pool.rays, transmitted, spent;
    if (!pool->count)
        return EW_OK;
    EW_TRY(ew_rays_new(&transmitted, &tracer->arena, pool->count));
    EW_TRY(ew_rays_new(&spent, &tracer->arena, pool->count));
    while (pool->count) {
        transmitted.count = 0;
        advance(&transmitted, &spent, tracer, tracer->scene->objects->hull);
        ew_add_environment(tracer, &transmitted);
    }
    ew_add_light(tracer, &spent, tracer->mean_light);
    return EW_OK;
}
