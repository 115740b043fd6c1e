/* Small helpers for the pixels of an ew_image. */
#ifndef EW_BASE_PIXELS_H
#define EW_BASE_PIXELS_H

#include "base/status.h"

#include <string.h>

/* For comparing and hashing. */
static inline uint32_t ew_pixel_bits(ew_rgba pixel)
{
    uint32_t bits;
    memcpy(&bits, &pixel, sizeof bits);
    return bits;
}

static inline size_t ew_pixel_count(const ew_image *image)
{
    return (size_t)image->width * image->height;
}

static inline ew_rgba *ew_image_row(const ew_image *image, size_t y)
{
    return image->pixels + y * image->width;
}

/* Laid over a grey, by its levels, as browsers do it. */
static inline ew_rgba ew_pixel_over(ew_rgba pixel, unsigned grey)
{
    unsigned behind = grey * (255U - pixel.a) + 127;
    return (ew_rgba){(pixel.r * pixel.a + behind) / 255, (pixel.g * pixel.a + behind) / 255,
                     (pixel.b * pixel.a + behind) / 255, 255};
}

#endif
