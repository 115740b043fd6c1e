/* Per-vertex Blinn-Phong lighting, sphere maps for metals, and the colours of lines. The lights
 * move with the camera. */
#ifndef EW_RENDER_SHADE_SHADING_H
#define EW_RENDER_SHADE_SHADING_H

#include "base/f32x8.h"

#define EW_FINISH_COUNT (EW_FINISH_FABRIC + 1)
#define EW_REFLECTION_SIDE 128
#define EW_PALE 240 /* the grey that fading leads to */
#define EW_KEY_LIGHT ((ew_vec3){-0.45f, 0.6f, 0.661f})

/* The colour at a normal is base * light + white * gloss. */
typedef struct {
    float base[3]; /* from 0 to 255, premultiplied */
    float alpha;   /* from 0 to 255 */
    float ambient, diffuse, highlight, sheen;
    uint32_t reflection; /* the finish whose reflection map takes the place of lights, or EW_NONE */
} ew_shaded_surface;

ew_shaded_surface ew_surface_of(ew_color color, ew_shading shading, float fade);

/* The colour of a line that has the colour `line` and lies on faces of the colour `face`. */
ew_rgba ew_line_color(ew_rgba line, const ew_rgba *face, ew_shading shading, float fade);

/* A sphere map of that finish, EW_REFLECTION_SIDE square, with half the light as its red
 * and the gloss as its green. */
void ew_reflection_map(ew_rgba *pixels, ew_finish finish);

static inline ew_rgba ew_premultiply(ew_rgba c)
{
    return (ew_rgba){(uint8_t)((c.r * c.a + 127) / 255), (uint8_t)((c.g * c.a + 127) / 255),
                     (uint8_t)((c.b * c.a + 127) / 255), c.a};
}

/* Takes unit normals in the eye's space, and gives premultiplied colours as ew_rgba. */
EW_SIMD_INLINE ew_i32x8 ew_shade(ew_f32x8 *light, const ew_shaded_surface *surface,
                                 const ew_vec3x8 *normal)
{
    /* A key light high on the left and a weak fill on the right give the three sides of a brick
     * three tones. The highlight is halfway between the key light and the eye. */
    ew_f32x8 key = ew_f32x8_clamp(ew_vec3x8_dot_vec3(normal, EW_KEY_LIGHT), 0, 1);
    ew_f32x8 fill =
        ew_f32x8_clamp(ew_vec3x8_dot_vec3(normal, (ew_vec3){0.45f, -0.2f, 0.87f}), 0, 1);
    ew_f32x8 spot =
        ew_f32x8_clamp(ew_vec3x8_dot_vec3(normal, (ew_vec3){-0.34f, 0.17f, 0.925f}), 0, 1);
    for (int squarings = 0; squarings < 4; squarings++)
        spot *= spot;
    *light = surface->ambient + surface->diffuse * (key + 0.3f * fill);
    ew_f32x8 gloss = surface->alpha * (surface->highlight * spot + surface->sheen * key * key);

    ew_i32x8 packed = (ew_i32x8){0} + (int32_t)((uint32_t)surface->alpha << 24);
    for (int c = 0; c < 3; c++) {
        ew_f32x8 lit = surface->base[c] * *light;
        lit += gloss * (1 - lit * (1.0f / 300));
        packed |= EW_TO_INTS(ew_f32x8_min(lit, ew_f32x8_splat(surface->alpha)) + 0.5f) << 8 * c;
    }
    return packed;
}

#endif
