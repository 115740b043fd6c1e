/* How light a colour is, in sRGB levels, by the luma of Rec. 601. */
#ifndef EW_BASE_LUMA_H
#define EW_BASE_LUMA_H

#include "base/vec.h"

static inline float ew_luma(ew_rgba color)
{
    return 0.3f * color.r + 0.59f * color.g + 0.11f * color.b;
}

static inline float ew_brightest_level(ew_rgba color)
{
    return ew_max(ew_max(color.r, color.g), color.b);
}

/* Whether a black line would hardly show on it in the shade. */
static inline bool ew_is_dark(ew_rgba color)
{
    return ew_luma(color) + ew_brightest_level(color) / 2 < 96 && ew_brightest_level(color) < 104;
}

/* Whether a background needs light lines. */
static inline bool ew_is_dark_paper(ew_rgba background)
{
    return background.a > 127 && ew_is_dark(background);
}

#endif
