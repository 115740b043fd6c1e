/* The renderer from the inside, for what draws more than it does: passes, refraction and AOVs. */
#ifndef EW_RENDER_RENDERER_H
#define EW_RENDER_RENDERER_H

#include "base/parallel.h"
#include "render/shade/composite.h"
#include "render/shadow/shadows.h"

/* A tile, and the working memory of the thread that has it. Tiles come in any order. */
typedef struct {
    ew_rasteriser *rasteriser;
    const ew_visible_set *visible; /* of the picture's own view */
    ew_rect rect;                  /* in the samples of the picture */
    ew_layer *opaque;
    ew_layer *spare[2];
    ew_accumulator *sums;
    uint32_t thread;           /* below EW_MAX_THREADS */
    const ew_shadows *shadows; /* NULL but in the studio look */
} ew_tile;

/* The job that fills a tile's whole opaque layer, at all depths. */
static inline ew_fill_job ew_tile_opaque_job(const ew_tile *tile)
{
    ew_rect whole = {0, 0, ew_rect_width(tile->rect), ew_rect_height(tile->rect)};
    return (ew_fill_job){tile->visible, tile->rect, whole, EW_LAYER_OPAQUE, .slice = EW_NONE};
}

typedef ew_status ew_tile_task(void *context, const ew_tile *tile, ew_error *error);

/* Runs a task for each tile of a view, on all threads. No layer has been filled for it. */
ew_status ew_render_tiles(ew_renderer *renderer, const ew_camera *camera,
                          const ew_selection *selection, const ew_render_style *style,
                          const ew_raster_view *view, ew_tile_task *task, void *context,
                          ew_error *error);

typedef struct {
    ew_raster_view view;
    /* Called for each depth slice once the opaque layer is filled, and before the transparent ones.
     * It may change that layer, which may be empty: see ew_layer_add_colors. */
    ew_tile_task *paint;
    void *context;
} ew_render_hook;

/* Renders a picture, without passes or refraction but for what the hook adds. It may be NULL. */
ew_status ew_render_hooked(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                           const ew_selection *selection, const ew_render_style *style,
                           const ew_render_hook *hook, ew_error *error);

/* Selects what will be drawn, so that a hook can be made from the scene's instances. */
ew_status ew_renderer_select(const ew_raster_scene **raster_scene, ew_renderer *renderer,
                             const ew_selection *selection, ew_error *error);

/* The back end that draws in that style. For a scene of the caller's own, see its `forget`. */
ew_status ew_renderer_rasteriser(ew_rasteriser **rasteriser, ew_renderer *renderer,
                                 const ew_render_style *style, ew_error *error);

/* The OpenGL back end, whichever the renderer draws with. It is started at its first use. */
ew_status ew_renderer_opengl(ew_rasteriser **rasteriser, ew_renderer *renderer, ew_error *error);

/* What ew_render keeps until the model changes. The renderer knows only how to free it. */
typedef struct {
    ew_refractor *refractor;
    void (*free)(ew_refractor *refractor);
} ew_kept_refractor;

ew_kept_refractor *ew_renderer_refractor(ew_renderer *renderer);

#endif
