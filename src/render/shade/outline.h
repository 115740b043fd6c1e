/* Outlines in screen space: the heavy one of the instructions look, and the highlight round the
 * parts that a step adds. */
#ifndef EW_RENDER_SHADE_OUTLINE_H
#define EW_RENDER_SHADE_OUTLINE_H

#include "render/visibility.h"

/* Adds those that the style asks for to the lines of a buffer that has just been filled, if it is
 * an opaque layer of a picture's tile. */
ew_status ew_draw_outlines(ew_visibility_buffer *buffer, ew_rasteriser *rasteriser,
                           ew_error *error);

#endif
