/* The renderer from the inside, for what draws more than it does: passes and refraction. */
#ifndef EW_RENDER_RENDERER_H
#define EW_RENDER_RENDERER_H

#include "render/gl/pipeline.h"
#include "render/raster/rasterise.h"

/* More would only queue for the context. */
#define EW_MAX_RENDER_THREADS 8

/* A tile while it is being drawn. The context is current and as ew_gl_pipeline_reset leaves it, and
 * must be left so. Tiles come in any order and on any thread, but one at a time. */
typedef struct {
    ew_gl_pipeline *pipeline;
    const ew_visible_set *visible; /* of the picture's own view */
    ew_rect rect;                  /* in the samples of the picture */
    const ew_rasteriser *own;      /* what that view shows in this tile */
    ew_rasteriser *spare;          /* for other views */
} ew_tile;

/* A tile after it has been drawn and read back. Threads post-process their tiles side by side. */
typedef struct {
    ew_renderer *renderer;
    const ew_visible_set *visible;
    ew_rect rect;     /* what was drawn on, in the samples of the picture */
    ew_rgba *samples; /* of that rectangle, premultiplied */
    ew_rasteriser *spare;
    uint32_t thread; /* below EW_MAX_RENDER_THREADS */
} ew_drawn_tile;

typedef struct {
    const bool *left_out; /* NULL, or for each instance: whether the hook draws it instead */
    /* Called after the opaque faces and lines, and before the transparent faces. */
    ew_status (*draw)(void *context, const ew_tile *tile, ew_error *error);
    void *context;
    /* With this, glass is drawn as holes for it to fill. Either function may be NULL. */
    ew_status (*post_process)(void *context, const ew_drawn_tile *tile, ew_error *error);
} ew_render_hook;

/* Waits for the context, resets it and calls `draw`. The framebuffer's content is undefined. */
ew_status ew_tile_with_context(const ew_drawn_tile *tile,
                               ew_status (*draw)(void *context, const ew_tile *tile,
                                                 ew_error *error),
                               void *context, ew_error *error);

/* Selects what will be drawn, so that a hook can be made from the scene's instances. */
ew_status ew_renderer_select(const ew_raster_scene **raster_scene, ew_renderer *renderer,
                             const ew_selection *selection, ew_error *error);

/* Renders the tiles, without passes or refraction but for what the hook adds. It may be NULL. With
 * one that draws, there is one depth slice. */
ew_status ew_render_hooked(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                           const ew_selection *selection, const ew_render_style *style,
                           const ew_render_hook *hook, ew_error *error);

/* What ew_render keeps until the model changes. The renderer knows only how to free it. */
typedef struct {
    ew_refractor *refractor;
    void (*free)(ew_refractor *refractor);
} ew_kept_refractor;

ew_kept_refractor *ew_renderer_refractor(ew_renderer *renderer);

/* Waits for OpenGL to start, and makes its context current until ew_gl_release. */
ew_status ew_renderer_bind(ew_gl_pipeline **pipeline, ew_renderer *renderer, ew_error *error);

#endif
