/* The renderer from the inside, for methods that draw more than it does. */
#ifndef EW_RENDER_RENDERER_H
#define EW_RENDER_RENDERER_H

#include "render/gl/painter.h"
#include "render/raster/rasterise.h"

/* More would only queue for the context. */
#define EW_MAX_RENDER_THREADS 8

/* A tile while it is being drawn. The context is current and as ew_painter_reset leaves it, and
 * must be left so. Tiles come in any order and on any thread, but one at a time. */
typedef struct {
    ew_painter *painter;
    const ew_visible_set
        *visible;             /* of the picture's own sight: it has the stage, lens and style */
    ew_rect rect;             /* in the samples of the picture */
    const ew_rasteriser *own; /* what that sight has found in this tile */
    ew_rasteriser *spare;     /* for ew_tile_draw */
} ew_tile;

/* A tile after it has been drawn and read back. Threads retouch their tiles side by side. */
typedef struct {
    ew_renderer *renderer;
    const ew_visible_set *visible;
    ew_rect rect;     /* what was drawn on, in the samples of the picture */
    ew_rgba *samples; /* of that rectangle, premultiplied */
    ew_rasteriser *spare;
    uint32_t thread; /* below EW_MAX_RENDER_THREADS */
} ew_drawn_tile;

typedef struct {
    const bool
        *left_out; /* of the picture's own sight: NULL, or for each of the stage's instances */
    /* Called after the opaque faces and lines, and before the transparent faces. */
    ew_status (*draw)(void *context, const ew_tile *tile, ew_error *error);
    void *context;
    /* With this, glass is drawn as holes for it to fill. Either function may be NULL. */
    ew_status (*retouch)(void *context, const ew_drawn_tile *tile, ew_error *error);
} ew_render_hook;

/* For retouching: waits for the context, resets it and calls `draw`. The target's content is void.
 */
ew_status ew_tile_turn(const ew_drawn_tile *tile,
                       ew_status (*draw)(void *context, const ew_tile *tile, ew_error *error),
                       void *context, ew_error *error);

/* Selects what will be drawn, so that a hook can be made from the stage's instances. */
ew_status ew_renderer_stage(const ew_stage **stage, ew_renderer *renderer,
                            const ew_selection *selection, ew_error *error);

/* Like ew_render. With a hook that draws there is one depth slice. */
ew_status ew_render_hooked(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                           const ew_selection *selection, const ew_render_style *style,
                           const ew_render_hook *hook, ew_error *error);

/* Draws the opaque faces and lines of another survey, under the stencil, scissor and depth test
 * that are set. What lies outside the window, in the picture's samples, may be left out. */
ew_status ew_tile_draw(const ew_tile *tile, const ew_visible_set *visible, ew_rect window,
                       ew_error *error);

/* Waits for OpenGL to start, and makes its context current until ew_gl_release. */
ew_status ew_renderer_bind(ew_painter **painter, ew_renderer *renderer, ew_error *error);

#endif
