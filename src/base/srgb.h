/* The sRGB transfer function (IEC 61966-2-1): a table to decode, and a polynomial to encode. */
#ifndef EW_BASE_SRGB_H
#define EW_BASE_SRGB_H

#include "base/vec.h"

/* Linear light. What the renderer gives is premultiplied by its alpha. */
typedef struct {
    float r, g, b, a;
} ew_linear_rgba;

/* The linear light of each of the 256 levels. */
const float *ew_srgb_table(void);

/* Levels from 0 to 255, for floats or vectors of them. The curve is a minimax fit in the fourth
 * root of the light, and is right to a hundredth of a level. */
#define EW_SRGB_KNEE 0.0031308f
#define EW_SRGB_BELOW_KNEE(light) ((light) * (12.92f * 255))
#define EW_SRGB_ABOVE_KNEE(root)                                                                   \
    ((((20.739144f * (root)-85.552896f) * (root) + 286.28381f) * (root) + 50.014646f) *            \
     (root)-16.475942f)

/* Clamps first; NaN becomes 0. */
static inline uint8_t ew_srgb_encode(float light)
{
    light = ew_min(ew_max(light, 0), 1);
    float root = sqrtf(sqrtf(light));
    return (uint8_t)((light < EW_SRGB_KNEE ? EW_SRGB_BELOW_KNEE(light) : EW_SRGB_ABOVE_KNEE(root)) +
                     0.5f);
}

/* The alpha stays straight. */
static inline ew_linear_rgba ew_srgb_decode(const float *table, ew_rgba color)
{
    return (ew_linear_rgba){table[color.r], table[color.g], table[color.b], color.a / 255.0f};
}

static inline ew_linear_rgba ew_premultiplied(ew_linear_rgba color)
{
    return (ew_linear_rgba){color.r * color.a, color.g * color.a, color.b * color.a, color.a};
}

#endif
