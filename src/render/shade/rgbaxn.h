/* A vector of colours in linear light, and the sRGB curve both ways by polynomials. */
#ifndef EW_RENDER_SHADE_RGBAXN_H
#define EW_RENDER_SHADE_RGBAXN_H

#include "base/f32xn.h"
#include "base/srgb.h"

typedef struct {
    ew_vec3xn rgb;
    ew_f32xn alpha;
} ew_rgbaxn;

EW_SIMD_INLINE ew_rgbaxn ew_rgbaxn_splat(ew_linear_rgba color)
{
    return (ew_rgbaxn){ew_vec3xn_splat((ew_vec3){color.r, color.g, color.b}),
                       ew_f32xn_splat(color.a)};
}

EW_SIMD_INLINE void ew_add_weighted(ew_rgbaxn *sum, ew_rgbaxn color, ew_f32xn weight)
{
    sum->rgb = ew_vec3xn_add(sum->rgb, ew_vec3xn_scale(color.rgb, weight));
    sum->alpha += color.alpha * weight;
}

EW_SIMD_INLINE ew_f32xn ew_brightest(ew_vec3xn color)
{
    return ew_f32xn_max(ew_f32xn_max(color.x, color.y), color.z);
}

EW_SIMD_INLINE ew_f32xn ew_dimmest(ew_vec3xn color)
{
    return ew_f32xn_min(ew_f32xn_min(color.x, color.y), color.z);
}

EW_SIMD_INLINE ew_vec3xn ew_saturate(ew_vec3xn color)
{
    return (ew_vec3xn){ew_f32xn_clamp(color.x, 0, 1), ew_f32xn_clamp(color.y, 0, 1),
                       ew_f32xn_clamp(color.z, 0, 1)};
}

EW_SIMD_INLINE ew_vec3xn ew_color_select(ew_i32xn mask, ew_vec3xn yes, ew_vec3xn no)
{
    return (ew_vec3xn){ew_f32xn_select(mask, yes.x, no.x), ew_f32xn_select(mask, yes.y, no.y),
                       ew_f32xn_select(mask, yes.z, no.z)};
}

EW_SIMD_INLINE ew_rgbaxn ew_rgbaxn_select(ew_i32xn mask, ew_rgbaxn yes, ew_rgbaxn no)
{
    return (ew_rgbaxn){ew_color_select(mask, yes.rgb, no.rgb),
                       ew_f32xn_select(mask, yes.alpha, no.alpha)};
}

/* From premultiplied alpha. What is clear becomes black. */
EW_SIMD_INLINE ew_rgbaxn ew_rgbaxn_straight(ew_rgbaxn color)
{
    return (ew_rgbaxn){ew_vec3xn_scale(color.rgb, 1 / (color.alpha + FLT_MIN)), color.alpha};
}

EW_SIMD_INLINE ew_vec3xn ew_squared(ew_vec3xn root)
{
    return ew_vec3xn_multiply(root, root);
}

/* Averages lines with the rest of each pixel, in the square root of the light. `rest` is a weighted
 * sum of light, and `ink` of roots. The result is a straight root, whose alpha is all the weights.
 */
EW_SIMD_INLINE ew_rgbaxn ew_root_with_ink(ew_rgbaxn rest, ew_rgbaxn ink)
{
    ew_vec3xn root = ew_vec3xn_sqrt(ew_saturate(ew_rgbaxn_straight(rest).rgb));
    ew_add_weighted(&ink, (ew_rgbaxn){root, ew_f32xn_splat(1)}, rest.alpha);
    return ew_rgbaxn_straight(ink);
}

/* Takes values from 0 to 1. It is a minimax fit, right to 0.06 of a level. */
EW_SIMD_INLINE ew_f32xn ew_srgb_to_light(ew_f32xn value)
{
    ew_f32xn curve =
        (((-0.10986516f * value + 0.51576577f) * value + 0.56539877f) * value + 0.027621235f) *
            value +
        0.0010793946f;
    return ew_f32xn_select(value < 0.04045f, value * (1 / 12.92f), curve);
}

/* Each lane is an ew_rgba. Without `is_srgb`, its levels are linear. */
EW_SIMD_INLINE ew_rgbaxn ew_rgbaxn_decode(ew_i32xn words, bool is_srgb)
{
    ew_f32xn values[4];
    EW_UNROLLED
    for (int c = 0; c < 4; c++) {
        values[c] = EW_FLOATS(words >> 8 * c & 255) * (1.0f / 255);
        if (is_srgb && c < 3)
            values[c] = ew_srgb_to_light(values[c]);
    }
    return (ew_rgbaxn){{values[0], values[1], values[2]}, values[3]};
}

/* Takes levels from 0 to 255. */
EW_SIMD_INLINE ew_i32xn ew_pack_levels(ew_vec3xn rgb, ew_f32xn alpha)
{
    return (ew_i32xn)((ew_u32xn)(EW_INTS(rgb.x + 0.5f) | EW_INTS(rgb.y + 0.5f) << 8 |
                                 EW_INTS(rgb.z + 0.5f) << 16) |
                      (ew_u32xn)EW_INTS(alpha + 0.5f) << 24);
}

EW_SIMD_INLINE ew_f32xn ew_srgb_level_of_root(ew_f32xn root)
{
    ew_f32xn light = root * root, fourth_root = ew_f32xn_sqrt(root);
    return ew_f32xn_select(light < EW_SRGB_KNEE, EW_SRGB_BELOW_KNEE(light),
                           EW_SRGB_ABOVE_KNEE(fourth_root));
}

/* To ew_rgba in sRGB, from the square root of the light. It clamps first, and NaN becomes 0. */
EW_SIMD_INLINE ew_i32xn ew_rgbaxn_encode_root(ew_rgbaxn color)
{
    ew_vec3xn root = ew_saturate(color.rgb);
    return ew_pack_levels((ew_vec3xn){ew_srgb_level_of_root(root.x), ew_srgb_level_of_root(root.y),
                                      ew_srgb_level_of_root(root.z)},
                          255 * ew_f32xn_clamp(color.alpha, 0, 1));
}

/* The inverse of ew_rgbaxn_decode. It clamps likewise. */
EW_SIMD_INLINE ew_i32xn ew_rgbaxn_encode(ew_rgbaxn color, bool is_srgb)
{
    ew_vec3xn light = ew_saturate(color.rgb);
    if (is_srgb)
        return ew_rgbaxn_encode_root((ew_rgbaxn){ew_vec3xn_sqrt(light), color.alpha});
    return ew_pack_levels(ew_vec3xn_scale(light, ew_f32xn_splat(255)),
                          255 * ew_f32xn_clamp(color.alpha, 0, 1));
}

#endif
