/* The one studio: analytic lamps that light plain faces, and that metal and glass reflect. It moves
 * with the camera. In the eye's space, x is right, y up, and z behind the eye. */
#ifndef EW_RENDER_SHADE_STUDIO_H
#define EW_RENDER_SHADE_STUDIO_H

#include "base/f32xn.h"
#include "base/status.h"

typedef struct {
    ew_vec3 direction;
    float rim, hardness; /* the cosine at which it starts, and how fast it then rises */
    ew_vec3 light;
} ew_lamp;

/* Broad lamps make a gem bright, and small ones give it fire. The dark between them is its
 * contrast. The first two are the key light and the fill. */
static const ew_lamp ew_lamps[] = {
    {{-0.48f, 0.64f, 0.6f}, 0.85f, 9, {1.2f, 1.16f, 1.1f}},
    {{0.7f, 0.3f, 0.648f}, 0.88f, 11, {0.72f, 0.82f, 1.0f}},
    {{0.1f, 0.93f, -0.354f}, 0.86f, 9, {0.85f, 0.9f, 1.0f}},
    {{0.5f, -0.75f, 0.433f}, 0.88f, 9, {0.4f, 0.45f, 0.55f}},
    {{-0.36f, -0.4f, 0.843f}, 0.92f, 16, {0.8f, 0.82f, 0.9f}},
    {{0.16f, 0.26f, 0.952f}, 0.985f, 200, {1.5f, 1.5f, 1.5f}},
    {{0.2f, 0.72f, 0.665f}, 0.994f, 900, {4, 4, 4}},
    {{-0.9f, 0.1f, 0.424f}, 0.992f, 900, {4, 4, 4}},
    {{-0.36f, 0.08f, 0.93f}, 0.997f, 900, {4, 4, 4}},
    {{0.36f, -0.26f, 0.896f}, 0.995f, 900, {4, 4, 4}},
    {{0.7f, 0.7f, -0.141f}, 0.992f, 900, {4, 4, 4}},
};

#define EW_MAIN_LAMPS 4
#define EW_KEY_LIGHT (ew_lamps[0].direction)
#define EW_FILL_LIGHT (ew_lamps[1].direction)

/* The normal that mirrors the key light best. It is a little further left than their half vector,
 * so that in the default view a cylinder along x or z meets its highlight or the fill's. */
#define EW_SHINING_NORMAL ((ew_vec3){-0.37f, 0.35f, 0.8606f})

/* The light from those directions. `blur` is NULL for a sharp image; else it spreads each lamp by
 * that much in cosine, and dims it to match. A blurred image has only the main lamps, since the
 * others would mottle it. */
EW_SIMD_INLINE ew_vec3xn ew_studio_radiance(ew_vec3xn toward, const ew_f32xn *blur)
{
    ew_f32xn height = 0.5f + 0.5f * toward.y;
    ew_f32xn walls = 0.025f + 0.3f * height * height * height;
    ew_vec3xn light = {walls * 0.84f, walls * 0.98f, walls * 1.25f};
    const ew_lamp *end = ew_lamps + (blur ? EW_MAIN_LAMPS : EW_COUNT(ew_lamps));
    for (const ew_lamp *lamp = ew_lamps; lamp < end; lamp++) {
        ew_f32xn within = ew_vec3xn_dot_vec3(toward, lamp->direction) - lamp->rim;
        if (blur)
            within += *blur;
        if (!ew_mask_lanes(within > 0))
            continue;
        ew_f32xn share = ew_f32xn_clamp(within * lamp->hardness, 0, 1);
        if (blur) {
            ew_f32xn ramp = 1 / lamp->hardness + 2 * *blur, size = ew_f32xn_splat(1 - lamp->rim);
            share = ew_f32xn_min(ew_f32xn_max(within, (ew_f32xn){0}), ramp) * size /
                    (ramp * (size + 0.3f * *blur));
        }
        light = ew_vec3xn_add(light, ew_vec3xn_scale(ew_vec3xn_splat(lamp->light), share));
    }
    return light;
}

/* A pale floor, which fades toward the horizon of the default view. The sides of metal parts need
 * it, but it would wash out a gem. */
EW_SIMD_INLINE ew_f32xn ew_studio_floor(ew_vec3xn toward)
{
    ew_f32xn below = ew_f32xn_clamp(-0.87f * toward.y - 0.5f * toward.z - 0.1f, 0, 1);
    return 1.9f * below * below;
}

/* The part of ew_studio_irradiance that comes from the key light. */
EW_SIMD_INLINE ew_f32xn ew_studio_key_irradiance(ew_vec3xn normal)
{
    return 0.69f * ew_f32xn_clamp(ew_vec3xn_dot_vec3(normal, EW_KEY_LIGHT), 0, 1);
}

/* The light that falls on a face, from the key, the fill, a light at the eye and
 * the room's. It is without colour, so that parts keep theirs. A face toward the eye gets about 1,
 * as does the top of a brick in the default view, whose sides get 0.76 and 0.5. */
EW_SIMD_INLINE ew_f32xn ew_studio_irradiance(ew_vec3xn normal)
{
    return 0.25f + ew_studio_key_irradiance(normal) +
           0.08f * ew_f32xn_clamp(ew_vec3xn_dot_vec3(normal, EW_FILL_LIGHT), 0, 1) +
           0.3f * ew_f32xn_clamp(normal.z, 0, 1);
}

#endif
