/* The viewport transform: from a camera and a style to the supersampled grid and its depth range.
 *
 * Samples count from the top left. Depth is reversed Z: it lies between 0 and 1, is greater for
 * what is nearer, and is linear across a face on the screen. */
#ifndef EW_RENDER_VIEWPORT_H
#define EW_RENDER_VIEWPORT_H

#include "base/status.h"
#include "base/vec.h"

#define EW_SUBSAMPLES 256 /* positions are in fixed point, with eight bits below a sample */
#define EW_TILE_SIDE 256  /* samples: the planes of a tile fit in an L2 cache */

typedef struct {
    int32_t left, top, right, bottom; /* the right and the bottom are excluded */
} ew_rect;

typedef struct {
    ew_camera camera;
    int32_t factor;        /* samples along a side of a pixel */
    int32_t width, height; /* samples */
    float focal;           /* samples */

    /* Reversed Z is gain / depth + offset, or gain * depth + offset in an orthographic view. */
    float gain, offset;
    /* Values of z that differ by less than absolute + relative * z may swap by rounding. */
    float absolute_error, relative_error;

    uint32_t slice_count;
    float seams[EW_MAX_DEPTH_SLICES + 1]; /* in reversed Z: slice i is from seam i to seam i + 1 */
} ew_viewport;

/* Checks its look, and the room that it has left. */
ew_status ew_check_style(const ew_render_style *style, ew_error *error);

ew_status ew_viewport_make(ew_viewport *viewport, const ew_camera *camera,
                           const ew_render_style *style, ew_error *error);

static inline float ew_reversed_z(const ew_viewport *viewport, float depth)
{
    return (viewport->camera.ortho ? viewport->gain * depth : viewport->gain / depth) +
           viewport->offset;
}

/* Moves a point along its ray to the eye: its reversed Z becomes gain * z + offset. */
typedef struct {
    float gain, offset;
} ew_depth_bias;

/* The bias that moves a point by the distance that so many samples span there. */
ew_depth_bias ew_viewport_depth_bias(const ew_viewport *viewport, float samples);

/* Rounds a position down, and holds it between 0 and the grid's width or height. */
static inline int32_t ew_clamp_to_grid(float position, int32_t side)
{
    return (int32_t)ew_min(ew_max(position, 0), (float)side);
}

static inline int32_t ew_rect_width(ew_rect rect)
{
    return rect.right - rect.left;
}

static inline int32_t ew_rect_height(ew_rect rect)
{
    return rect.bottom - rect.top;
}

/* Neither side may be negative. */
static inline size_t ew_rect_area(ew_rect rect)
{
    return (size_t)ew_rect_width(rect) * (size_t)ew_rect_height(rect);
}

static inline bool ew_rect_is_empty(ew_rect rect)
{
    return rect.left >= rect.right || rect.top >= rect.bottom;
}

static inline int32_t ew_min_int(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t ew_max_int(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline ew_rect ew_rect_intersect(ew_rect a, ew_rect b)
{
    return (ew_rect){ew_max_int(a.left, b.left), ew_max_int(a.top, b.top),
                     ew_min_int(a.right, b.right), ew_min_int(a.bottom, b.bottom)};
}

static inline ew_rect ew_rect_join(ew_rect a, ew_rect b)
{
    if (ew_rect_is_empty(a) || ew_rect_is_empty(b))
        return ew_rect_is_empty(a) ? b : a;
    return (ew_rect){ew_min_int(a.left, b.left), ew_min_int(a.top, b.top),
                     ew_max_int(a.right, b.right), ew_max_int(a.bottom, b.bottom)};
}

/* The cells of that side that a rectangle meets. None of its coordinates is negative. */
static inline ew_rect ew_rect_cells(ew_rect rect, uint32_t side)
{
    return (ew_rect){(int32_t)((uint32_t)rect.left / side), (int32_t)((uint32_t)rect.top / side),
                     (int32_t)((rect.right + side - 1) / side),
                     (int32_t)((rect.bottom + side - 1) / side)};
}

static inline ew_rect ew_rect_scale(ew_rect rect, int32_t factor)
{
    return (ew_rect){rect.left * factor, rect.top * factor, rect.right * factor,
                     rect.bottom * factor};
}

static inline ew_rect ew_rect_move(ew_rect rect, int32_t x, int32_t y)
{
    return (ew_rect){rect.left + x, rect.top + y, rect.right + x, rect.bottom + y};
}

/* A rectangle as seen from the top left corner of another. */
static inline ew_rect ew_rect_relative(ew_rect rect, ew_rect frame)
{
    return ew_rect_move(rect, -frame.left, -frame.top);
}

#endif
