/* The colours of lines, and how the parts of earlier steps fade. All are sRGB levels. */
#ifndef EW_RENDER_SHADE_INK_H
#define EW_RENDER_SHADE_INK_H

#include "render/visibility.h"

/* A draw of lines with no instance has one of these for its run. */
typedef enum {
    EW_INK_OUTLINE,
    EW_INK_FADED_OUTLINE,
    EW_INK_HIGHLIGHT,
    EW_INK_COUNT
} ew_outline_ink;

/* Opaque, but for the rims of stickers and of glass. */
ew_rgba ew_line_color(const ew_visible_set *visible, ew_draw_record draw);

/* How much of the fading a colour takes, by its brightest channel; to be held between the least and
 * 1. Black takes little, or it would pass for grey. */
#define EW_FADING_SHARE(level) (((level)-50) * (1.0f / 45))
#define EW_LEAST_FADING 0.1f

/* The lightest that a faded colour may be, so that new white parts stand out. */
static inline float ew_palest(float fade)
{
    return 244 - 32 * sqrtf(fade);
}

ew_rgba ew_faded(ew_rgba color, float fade);

#endif
