/* LDraw's colour model: codes, palettes, direct colours, and inheritance by codes 16 and 24. */
#ifndef EW_SCENE_COLOR_H
#define EW_SCENE_COLOR_H

#include "base/srgb.h"

#define EW_CODE_MAIN 16
#define EW_CODE_EDGE 24
#define EW_CODE_DIRECT 0x2000000u

#define EW_INHERITED ((ew_color){.code = EW_CODE_MAIN, .source = EW_COLOR_INHERITED})
#define EW_INHERITED_EDGE ((ew_color){.code = EW_CODE_EDGE, .source = EW_COLOR_INHERITED_EDGE})

static inline ew_rgba ew_rgba_opaque(uint32_t rgb)
{
    return (ew_rgba){(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255};
}

#define EW_WHITE ((ew_rgba){255, 255, 255, 255})

static inline bool ew_rgba_equal(ew_rgba a, ew_rgba b)
{
    return (a.r == b.r) & (a.g == b.g) & (a.b == b.b) & (a.a == b.a);
}

/* From linear light with straight alpha, which is clamped. */
static inline ew_rgba ew_rgba_of_light(ew_linear_rgba light)
{
    return (ew_rgba){ew_srgb_encode(light.r), ew_srgb_encode(light.g), ew_srgb_encode(light.b),
                     (uint8_t)lroundf(ew_min(ew_max(light.a, 0), 1) * 255)};
}

/* A plain colour with the usual dark edge. */
ew_color ew_color_direct(ew_rgba face);

/* The colour of the side of a contrast stud: near black, or if it is transparent a deeper tint. Its
 * edge stays. */
ew_color ew_color_in_shade(ew_color color);

/* What a colour becomes under a placement that has the colour `above`. */
static inline ew_color ew_color_resolve(ew_color color, ew_color above)
{
    if (color.source == EW_COLOR_INHERITED)
        return color.in_shade == 1 ? ew_color_in_shade(above) : above;
    if (color.source == EW_COLOR_FIXED || above.source != EW_COLOR_FIXED)
        return color;
    return (ew_color){.face = above.edge, .edge = above.edge, .code = EW_CODE_EDGE};
}

ew_palette ew_palette_builtin(void);
const ew_named_color *ew_palette_find(ew_palette palette, uint32_t code);

/* Looks a code up, and failing that reads it as a direct or a blended colour. */
bool ew_color_from_code(ew_color *color, ew_palette palette, uint32_t code);

#endif
