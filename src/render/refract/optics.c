/* Snell's law, Fresnel's equations, Cauchy's dispersion and the Beer-Lambert law. */
#include "render/refract/optics.h"

/* In nanometres. Three bands then lie near the primaries' own wavelengths. */
#define REDDEST 640.0f
#define BLUEST 435.0f

/* Glass of a pure colour lets this much of the others through, along its mean chord. */
#define DEEPEST_TINT 0.004f

const ew_substance *ew_substances(void)
{
    static const ew_substance substances[] = {
        {"water", 1.333f, 0.36f},
        {"acrylic", 1.49f, 0.35f},
        {"glass", 1.52f, 0.31f},
        {"quartz", 1.544f, 0.29f},
        {"polycarbonate", 1.585f, 0.67f},
        {"sapphire", 1.77f, 0.28f},
        {"ruby", 1.77f, 0.28f},
        {"zirconia", 2.16f, 0.59f},
        {"diamond", 2.417f, 0.36f},
        {"moissanite", 2.65f, 0.72f},
        {0},
    };
    return substances;
}

/* Red, green and blue each peak in the middle of a third of the spectrum. */
static ew_vec3 tint_at(float place)
{
    float red = ew_min(ew_max(1.5f - 3 * place, 0), 1);
    float blue = ew_min(ew_max(3 * place - 1.5f, 0), 1);
    return (ew_vec3){red, 1 - red - blue, blue};
}

ew_band ew_band_of(uint32_t index, uint32_t count)
{
    if (count == 1)
        return (ew_band){0, {1, 1, 1}};
    ew_vec3 sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = ew_add(sum, tint_at((i + 0.5f) / count));
    float place = (index + 0.5f) / count, wavelength = REDDEST + place * (BLUEST - REDDEST);
    /* Cauchy's equation, scaled to rise by 1 from the C line to the F line and to be 0 at d. */
    float rise = 523655 / (wavelength * wavelength) - 1.5168f;
    return (ew_band){rise / 20,
                     ew_tinted(tint_at(place), (ew_vec3){1 / sum.x, 1 / sum.y, 1 / sum.z})};
}

float ew_ior_of(const ew_optics *optics, const ew_material *material)
{
    return ew_min(ew_max(optics->ior ? optics->ior : material->ior, 1), EW_MAX_IOR);
}

float ew_dispersion_of(const ew_optics *optics, const ew_material *material)
{
    float given = optics->dispersion >= 0 ? optics->dispersion : material->dispersion;
    return ew_min(ew_max(given, 0), EW_MAX_DISPERSION);
}

ew_vec3 ew_density_of(const ew_optics *optics, ew_linear_rgba transmitted, float mean_chord)
{
    float scale = -optics->absorption * transmitted.a / mean_chord;
    return (ew_vec3){scale * logf(ew_max(transmitted.r, DEEPEST_TINT)),
                     scale * logf(ew_max(transmitted.g, DEEPEST_TINT)),
                     scale * logf(ew_max(transmitted.b, DEEPEST_TINT))};
}

EW_SIMD_KERNEL void ew_refract(float brightest[2], ew_rays *transmitted, const ew_rays *reflected,
                               const ew_interface *at)
{
    ew_rays rays = *reflected, through = *transmitted;
    ew_vec3x8 normal = ew_vec3x8_splat(at->normal);
    ew_f32x8 most_transmitted = {0}, most_reflected = {0};
    for (uint32_t i = 0; i < rays.count; i += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(&rays, i), onward;
        unsigned passing = ew_refract_packet(&onward, &packet, &normal, at->ratio, at->no_fresnel);
        if (passing) {
            ew_rays_append(&through, &onward, passing & ew_rays_live_lanes(&rays, i));
            most_transmitted = ew_f32x8_max(most_transmitted, ew_brightest(&onward.light));
            ew_rays_store(&rays, EW_RAY_LIGHT, i, packet.light);
        }
        most_reflected = ew_f32x8_max(most_reflected, ew_brightest(&packet.light));
        ew_rays_store(&rays, EW_RAY_DIRECTION, i, packet.direction);
    }
    ew_rays_pad(&through);
    *transmitted = through;
    brightest[0] = ew_f32x8_reduce_max(most_transmitted);
    brightest[1] = ew_f32x8_reduce_max(most_reflected);
}
