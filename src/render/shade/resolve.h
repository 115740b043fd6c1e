/* The supersampling resolve: a box filter from premultiplied samples to pixels with straight alpha,
 * over the background. */
#ifndef EW_RENDER_SHADE_RESOLVE_H
#define EW_RENDER_SHADE_RESOLVE_H

#include "render/raster/viewport.h"

/* Rectangles are in the pixels of the image. */
void ew_fill_pixels(const ew_image *image, ew_rect rect, ew_rgba color);

/* The samples are those of the rectangle alone, row by row. */
void ew_resolve(const ew_image *image, ew_rect rect, const uint32_t *samples, size_t factor,
                ew_rgba background);

#endif
