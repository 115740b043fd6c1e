/* The samples of one pixel of a tile. */
#ifndef EW_RENDER_SHADOW_PIXEL_SAMPLES_H
#define EW_RENDER_SHADOW_PIXEL_SAMPLES_H

#include <stdint.h>

typedef struct {
    int32_t left, top;
    int32_t factor;
} ew_pixel_samples;

#define EW_FOR_EACH_SAMPLE_OF(x, y, pixel)                                                         \
    for (int32_t y = (pixel).top; y < (pixel).top + (pixel).factor; y++)                           \
        for (int32_t x = (pixel).left; x < (pixel).left + (pixel).factor; x++)

#endif
