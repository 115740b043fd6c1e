/* What glass does to light. Light is linear here, and colours from the model are sRGB. */
#ifndef EW_REFRACT_OPTICS_H
#define EW_REFRACT_OPTICS_H

#include "refract/rays.h"

/* A part of the spectrum, which is traced by itself. */
typedef struct {
    float spread; /* what it adds to an index n, for each unit of dispersion times n - 1 */
    ew_vec3 tint; /* the bands' tints add up to white */
} ew_band;

ew_band ew_band_of(uint32_t index, uint32_t count);

/* 1 where the material does not refract. */
float ew_index_of(const ew_optics *optics, const ew_material *material);
float ew_dispersion_of(const ew_optics *optics, const ew_material *material);

/* For ew_absorb, in a solid of that colour and mean chord. */
ew_vec3 ew_density_of(const ew_optics *optics, ew_rgba color, float mean_chord);

typedef struct {
    ew_vec3 normal; /* against the rays */
    float ratio;    /* of the index before it to that beyond */
    bool no_fresnel;
} ew_interface;

/* Parts rays that stand on a facet, by Snell's law and Fresnel's equations. Those that get through
 * go to `passed`, which is empty and has room, and `rays` become their reflections. Gives the
 * brightest light of each. */
void ew_refract(float brightest[2], ew_rays *passed, const ew_rays *rays, const ew_interface *at);

#define EW_LINEAR_STEPS 4096

typedef struct {
    float linear[256];
    uint8_t encoded[EW_LINEAR_STEPS + 1];
} ew_srgb;

const ew_srgb *ew_srgb_tables(void);

static inline ew_vec3 ew_decode(const ew_srgb *tables, ew_rgba color)
{
    return (ew_vec3){tables->linear[color.r], tables->linear[color.g], tables->linear[color.b]};
}

static inline ew_vec3 ew_decode_premultiplied(const ew_srgb *tables, ew_rgba color)
{
    if (color.a == 255 || !color.a)
        return ew_decode(tables, color);
    float gain = 255.0f / color.a;
    ew_rgba straight = {(uint8_t)ew_min(color.r * gain, 255), (uint8_t)ew_min(color.g * gain, 255),
                        (uint8_t)ew_min(color.b * gain, 255)};
    return ew_scale(ew_decode(tables, straight), 1 / gain);
}

static inline ew_vec3 ew_tinted(ew_vec3 light, ew_vec3 tint)
{
    return (ew_vec3){light.x * tint.x, light.y * tint.y, light.z * tint.z};
}

#endif
