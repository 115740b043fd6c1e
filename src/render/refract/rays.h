/* The rays of a beam, one for each sample that it covers, in Morton order. */
#ifndef EW_RENDER_REFRACT_RAYS_H
#define EW_RENDER_REFRACT_RAYS_H

#include "accel/ray.h"

/* Pictures are refracted in square blocks of samples, whose rays stay in the CPU's cache. */
#define EW_BLOCK_SIDE 64
#define EW_BLOCK_SAMPLES (EW_BLOCK_SIDE * EW_BLOCK_SIDE)

typedef struct {
    ew_vec3 normal; /* of unit length */
    float offset;   /* normal . p, for each of its points */
} ew_plane;

static inline ew_plane ew_plane_flip(ew_plane plane)
{
    return (ew_plane){ew_scale(plane.normal, -1), -plane.offset};
}

enum {
    EW_RAY_ORIGIN = 0,
    EW_RAY_DIRECTION = 3,
    EW_RAY_LIGHT = 6,
    EW_RAY_SAMPLE = 9,
    EW_RAY_FIELDS
};

typedef struct {
    ew_vec3x8 origin;
    ew_vec3x8 direction; /* of unit length, away from the eye */
    ew_vec3x8 light;     /* throughput: the share of red, green and blue that gets to the eye */
    ew_f32x8 sample;     /* its place in the block */
} ew_light_packet;

/* A structure of arrays. After ew_rays_pad, the lanes of a packet after the last ray repeat it.
 * There is room for whole vectors of any width. */
typedef struct {
    float *values;
    uint32_t stride, count;
} ew_rays;

static inline ew_status ew_rays_new(ew_rays *rays, ew_arena *arena, uint32_t most)
{
    *rays = (ew_rays){.stride = (most / EW_LANES + 2) * EW_LANES};
    EW_NEW(rays->values, arena, (size_t)rays->stride * EW_RAY_FIELDS);
    return EW_OK;
}

EW_SIMD_INLINE float *ew_ray_field(const ew_rays *rays, int field, uint32_t ray)
{
    return rays->values + (size_t)field * rays->stride + ray;
}

EW_SIMD_INLINE ew_vec3 ew_ray_vector(const ew_rays *rays, int field, uint32_t ray)
{
    const float *x = ew_ray_field(rays, field, ray);
    return (ew_vec3){x[0], x[rays->stride], x[2 * (size_t)rays->stride]};
}

EW_SIMD_INLINE uint32_t ew_ray_sample(const ew_rays *rays, uint32_t ray)
{
    return (uint32_t)(int32_t)*ew_ray_field(rays, EW_RAY_SAMPLE, ray) % EW_BLOCK_SAMPLES;
}

EW_SIMD_INLINE ew_vec3x8 ew_rays_load(const ew_rays *rays, int field, uint32_t first)
{
    return (ew_vec3x8){*(ew_f32x8 *)ew_ray_field(rays, field, first),
                       *(ew_f32x8 *)ew_ray_field(rays, field + 1, first),
                       *(ew_f32x8 *)ew_ray_field(rays, field + 2, first)};
}

EW_SIMD_INLINE void ew_rays_store(const ew_rays *rays, int field, uint32_t first, ew_vec3x8 points)
{
    *(ew_f32x8 *)ew_ray_field(rays, field, first) = points.x;
    *(ew_f32x8 *)ew_ray_field(rays, field + 1, first) = points.y;
    *(ew_f32x8 *)ew_ray_field(rays, field + 2, first) = points.z;
}

EW_SIMD_INLINE ew_light_packet ew_rays_packet(const ew_rays *rays, uint32_t first)
{
    return (ew_light_packet){ew_rays_load(rays, EW_RAY_ORIGIN, first),
                             ew_rays_load(rays, EW_RAY_DIRECTION, first),
                             ew_rays_load(rays, EW_RAY_LIGHT, first),
                             *(ew_f32x8 *)ew_ray_field(rays, EW_RAY_SAMPLE, first)};
}

/* How many lanes of the packet that starts at `first` hold rays. */
EW_SIMD_INLINE uint32_t ew_rays_lane_count(const ew_rays *rays, uint32_t first)
{
    return rays->count - first < EW_LANES ? rays->count - first : EW_LANES;
}

EW_SIMD_INLINE unsigned ew_rays_live_lanes(const ew_rays *rays, uint32_t first)
{
    return ew_lanes_first(rays->count - first);
}

/* Adds some lanes of a packet. It overwrites as many places as a whole packet would. */
EW_SIMD_INLINE void ew_rays_append(ew_rays *rays, const ew_light_packet *packet, unsigned lanes)
{
    if (!lanes)
        return;
    ew_rays to = *rays;
    ew_i32x8 order = ew_lanes_order(lanes);
    ew_rays_store(&to, EW_RAY_ORIGIN, to.count, ew_vec3x8_permute(&packet->origin, order));
    ew_rays_store(&to, EW_RAY_DIRECTION, to.count, ew_vec3x8_permute(&packet->direction, order));
    ew_rays_store(&to, EW_RAY_LIGHT, to.count, ew_vec3x8_permute(&packet->light, order));
    *(ew_f32x8 *)ew_ray_field(&to, EW_RAY_SAMPLE, to.count) =
        ew_f32x8_permute(packet->sample, order);
    rays->count = to.count + (uint32_t)__builtin_popcount(lanes);
}

EW_SIMD_INLINE void ew_rays_pad(const ew_rays *rays)
{
    ew_rays all = *rays;
    for (int field = 0; all.count % EW_LANES && field < EW_RAY_FIELDS; field++)
        *(ew_f32x8 *)ew_ray_field(&all, field, all.count) =
            ew_f32x8_splat(*ew_ray_field(&all, field, all.count - 1));
}

static inline float ew_brightest_ray(const ew_rays *rays)
{
    float most = 0;
    for (uint32_t r = 0; r < rays->count; r++) {
        ew_vec3 light = ew_ray_vector(rays, EW_RAY_LIGHT, r);
        most = ew_max(most, ew_max(ew_max(light.x, light.y), light.z));
    }
    return most;
}

/* ---- Arithmetic on eight rays ---- */

EW_SIMD_INLINE ew_f32x8 ew_brightest(const ew_vec3x8 *light)
{
    return ew_f32x8_max(ew_f32x8_max(light->x, light->y), light->z);
}

EW_SIMD_INLINE ew_f32x8 ew_distance_to(const ew_light_packet *packet, ew_plane plane)
{
    return (plane.offset - ew_vec3x8_dot_vec3(&packet->origin, plane.normal)) /
           ew_vec3x8_dot_vec3(&packet->direction, plane.normal);
}

/* exp(-x) for an optical depth x >= 0, to 1e-3: a series for a 32nd of it, squared five times. */
EW_SIMD_INLINE ew_f32x8 ew_transmittance(ew_f32x8 x)
{
    ew_f32x8 small = ew_f32x8_clamp(x, 0, 16) * (1.0f / 32);
    ew_f32x8 share = 1 - small * (1 - small * (0.5f - small * (1.0f / 6)));
    for (int squarings = 0; squarings < 5; squarings++)
        share *= share;
    return share;
}

/* The Beer-Lambert law. `density` is the absorption coefficient, for each unit of length. */
EW_SIMD_INLINE void ew_absorb(ew_vec3x8 *light, ew_vec3 density, ew_f32x8 distance)
{
    if (density.x + density.y + density.z == 0)
        return;
    light->x *= ew_transmittance(distance * density.x);
    light->y *= ew_transmittance(distance * density.y);
    light->z *= ew_transmittance(distance * density.z);
}

#endif
