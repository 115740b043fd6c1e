/* What glass does to light. Light and colours are linear here. */
#ifndef EW_RENDER_REFRACT_OPTICS_H
#define EW_RENDER_REFRACT_OPTICS_H

#include "base/srgb.h"
#include "render/refract/rays.h"

/* A part of the spectrum, which is traced by itself. */
typedef struct {
    float spread; /* what it adds to an index n, for each unit of dispersion times n - 1 */
    ew_vec3 tint; /* the bands' tints add up to white */
} ew_band;

ew_band ew_band_of(uint32_t index, uint32_t count);

/* 1 where the material does not refract. */
float ew_ior_of(const ew_optics *optics, const ew_material *material);
float ew_dispersion_of(const ew_optics *optics, const ew_material *material);

/* For ew_absorb, in a solid of that straight colour and mean chord. */
ew_vec3 ew_density_of(const ew_optics *optics, ew_linear_rgba transmitted, float mean_chord);

/* Fresnel's reflectance, for light that is not polarised. */
EW_SIMD_INLINE ew_f32x8 ew_reflectance(ew_f32x8 cos_in, ew_f32x8 cos_out, float ratio)
{
    ew_f32x8 across = (ratio * cos_in - cos_out) / (ratio * cos_in + cos_out + FLT_MIN);
    ew_f32x8 along = (cos_in - ratio * cos_out) / (cos_in + ratio * cos_out + FLT_MIN);
    return 0.5f * (across * across + along * along);
}

/* Splits rays by Snell's law, and returns the lanes that escape total internal reflection. The
 * packet becomes their reflections; `transmitted` is set only if there are some. */
EW_SIMD_INLINE unsigned ew_refract_packet(ew_light_packet *transmitted, ew_light_packet *packet,
                                          const ew_vec3x8 *normal, float ratio, bool no_fresnel)
{
    ew_f32x8 cos_in = EW_F32X8_ABS(ew_vec3x8_dot(&packet->direction, normal));
    ew_f32x8 squared = 1 - ratio * ratio * (1 - cos_in * cos_in);
    unsigned passing = EW_F32X8_SIGNS(squared > 0);
    if (passing) {
        ew_f32x8 cos_out = ew_f32x8_sqrt(ew_f32x8_max(squared, ew_f32x8_splat(0)));
        ew_f32x8 reflected =
            no_fresnel ? ew_f32x8_splat(0) : ew_reflectance(cos_in, cos_out, ratio);
        reflected = ew_f32x8_select(squared > 0, reflected, ew_f32x8_splat(1));
        ew_vec3x8 slowed = ew_vec3x8_scale(&packet->direction, ew_f32x8_splat(ratio));
        *transmitted = (ew_light_packet){
            packet->origin, ew_vec3x8_add_scaled(&slowed, normal, ratio * cos_in - cos_out),
            ew_vec3x8_scale(&packet->light, 1 - reflected), packet->sample};
        packet->light = ew_vec3x8_scale(&packet->light, reflected);
    }
    packet->direction = ew_vec3x8_add_scaled(&packet->direction, normal, 2 * cos_in);
    return passing;
}

typedef struct {
    ew_vec3 normal; /* against the rays */
    float ratio;    /* of the index before it to that beyond */
    bool no_fresnel;
} ew_interface;

/* The same for rays that start on one facet, and come in `reflected`. `transmitted` is empty and
 * has room. Gives the brightest light of what is transmitted and of what is reflected. */
void ew_refract(float brightest[2], ew_rays *transmitted, const ew_rays *reflected,
                const ew_interface *at);

static inline ew_vec3 ew_tinted(ew_vec3 light, ew_vec3 tint)
{
    return (ew_vec3){light.x * tint.x, light.y * tint.y, light.z * tint.z};
}

#endif
