/* Tiled rendering. Threads rasterise and resolve tiles side by side, and take turns at the one
 * OpenGL context. */
#include "render/renderer.h"

#include "base/parallel.h"
#include "render/diagnostics.h"
#include "render/gl/stencil_pairs.h"
#include "render/shade/resolve.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

typedef struct tiling tiling;

/* What one thread works with. */
typedef struct {
    ew_rasteriser rasteriser, spare;
    uint32_t samples[EW_TILE_SIDE * EW_TILE_SIDE];
    tiling *tiling;
    uint32_t index;
    ew_status status;
    ew_error error;
} tile_worker;

struct ew_renderer {
    ew_backend backend;
    ew_raster_scene raster_scene;
    ew_arena arena; /* for one picture */
    tile_worker *workers[EW_MAX_RENDER_THREADS];
    uint32_t worker_count;
    bool no_culling;
    ew_kept_refractor kept;

    pthread_mutex_t gl_lock; /* guards the rest */
    pthread_t starter;
    bool is_starting;
    ew_status start_status;
    ew_error start_error;
    ew_gl_pipeline pipeline;
    ew_pair_lists pair_lists;
    bool has_new_model;
};

struct tiling {
    ew_renderer *renderer;
    const ew_render_hook *hook;
    ew_visible_set visible;
    ew_image image;
    int32_t tile_side; /* samples */
    int32_t columns, tile_count;
};

/* ---- The context ---- */

/* Signals are left to the caller's threads. */
static bool spawn(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void *start_pipeline(void *argument)
{
    ew_renderer *renderer = argument;
    renderer->start_status =
        ew_gl_pipeline_start(&renderer->pipeline, renderer->backend, &renderer->start_error);
    if (renderer->pipeline.gl)
        ew_gl_release(renderer->pipeline.gl);
    return NULL;
}

static void await_start(ew_renderer *renderer)
{
    if (renderer->is_starting)
        pthread_join(renderer->starter, NULL);
    renderer->is_starting = false;
}

ew_status ew_renderer_new(ew_renderer **renderer, ew_backend backend, uint32_t threads)
{
    ew_renderer *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->backend = backend;
    made->worker_count = threads < 1                       ? 1
                         : threads < EW_MAX_RENDER_THREADS ? threads
                                                           : EW_MAX_RENDER_THREADS;
    pthread_mutex_init(&made->gl_lock, NULL);
    made->is_starting = spawn(&made->starter, start_pipeline, made);
    if (!made->is_starting)
        start_pipeline(made);
    *renderer = made;
    return EW_OK;
}

static void drop_refractor(ew_renderer *renderer)
{
    if (renderer->kept.refractor)
        renderer->kept.free(renderer->kept.refractor);
    renderer->kept.refractor = NULL;
}

void ew_renderer_free(ew_renderer *renderer)
{
    if (!renderer)
        return;
    await_start(renderer);
    drop_refractor(renderer);
    ew_gl_pipeline_free(&renderer->pipeline);
    ew_arena_free(&renderer->pair_lists.arena);
    for (uint32_t i = 0; i < renderer->worker_count && renderer->workers[i]; i++) {
        ew_arena_free(&renderer->workers[i]->rasteriser.arena);
        ew_arena_free(&renderer->workers[i]->spare.arena);
        free(renderer->workers[i]);
    }
    ew_raster_scene_free(&renderer->raster_scene);
    ew_arena_free(&renderer->arena);
    pthread_mutex_destroy(&renderer->gl_lock);
    free(renderer);
}

ew_status ew_renderer_bind(ew_gl_pipeline **pipeline, ew_renderer *renderer, ew_error *error)
{
    await_start(renderer);
    if (renderer->start_status != EW_OK) {
        *error = renderer->start_error;
        return renderer->start_status;
    }
    *pipeline = &renderer->pipeline;
    return ew_gl_bind(renderer->pipeline.gl, error);
}

ew_status ew_renderer_set_model(ew_renderer *renderer, const ew_model *model, ew_error *error)
{
    drop_refractor(renderer);
    renderer->has_new_model = true;
    return ew_raster_scene_set_model(&renderer->raster_scene, model, error);
}

ew_kept_refractor *ew_renderer_refractor(ew_renderer *renderer)
{
    return &renderer->kept;
}

void ew_renderer_set_culling(ew_renderer *renderer, bool culling)
{
    renderer->no_culling = !culling;
}

ew_status ew_renderer_select(const ew_raster_scene **raster_scene, ew_renderer *renderer,
                             const ew_selection *selection, ew_error *error)
{
    *raster_scene = &renderer->raster_scene;
    return ew_raster_scene_select(&renderer->raster_scene, selection, error);
}

/* ---- Tiles ---- */

static bool uses_stencil_pairs(const ew_render_style *style)
{
    return style->conditional == EW_CONDITIONAL_STENCIL && !style->no_lines;
}

static ew_status paint_slices(const tiling *at, const ew_tile *tile, ew_error *error)
{
    const ew_viewport *viewport = at->visible.viewport;
    const ew_draw_list *draw_list = &tile->own->draw_list;
    const ew_gl *gl = tile->pipeline->gl;
    GLbitfield stale = GL_COLOR_BUFFER_BIT;
    for (uint32_t i = 0; i < viewport->slice_count; i++, stale = 0) {
        ew_depth_slice slice = {viewport->seams[i], viewport->seams[i + 1],
                                viewport->slice_count == 1};
        gl->Clear(stale | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        /* Rounding may take a fragment a little beyond its vertices. */
        if (!slice.is_all &&
            (slice.high < draw_list->farthest * 0.9f || slice.low > draw_list->nearest * 1.1f))
            continue;
        EW_TRY(ew_gl_draw_opaque(tile->pipeline, draw_list, slice, error));
        if (uses_stencil_pairs(at->visible.style))
            EW_TRY(ew_gl_draw_stencil_pairs(&at->renderer->pair_lists, tile));
        if (at->hook && at->hook->draw)
            EW_TRY(at->hook->draw(at->hook->context, tile, error));
        EW_TRY(ew_gl_draw_transparent(tile->pipeline, draw_list, slice, error));
    }
    return EW_OK;
}

/* `wanted` is in samples from the tile's top left. */
static ew_status paint_and_read(tile_worker *own, ew_gl_pipeline *pipeline, ew_rect rect,
                                ew_rect wanted)
{
    ew_renderer *renderer = own->tiling->renderer;
    if (renderer->has_new_model) {
        ew_pair_lists_clear(&renderer->pair_lists, pipeline->gl);
        EW_TRY(ew_gl_pipeline_set_scene(pipeline, &renderer->raster_scene));
        renderer->has_new_model = false;
    }
    ew_gl_pipeline_reset(pipeline);
    ew_tile tile = {pipeline, &own->tiling->visible, rect, &own->rasteriser, &own->spare};
    EW_TRY(paint_slices(own->tiling, &tile, &own->error));
    pipeline->gl->ReadPixels(wanted.left, wanted.top, wanted.right - wanted.left,
                             wanted.bottom - wanted.top, GL_RGBA, GL_UNSIGNED_BYTE, own->samples);
    return ew_gl_check(pipeline->gl, &own->error);
}

static ew_status paint_locked(tile_worker *own, ew_rect rect, ew_rect wanted)
{
    ew_renderer *renderer = own->tiling->renderer;
    pthread_mutex_lock(&renderer->gl_lock);
    ew_gl_pipeline *pipeline;
    ew_status status = ew_renderer_bind(&pipeline, renderer, &own->error);
    if (status == EW_OK) {
        status = paint_and_read(own, pipeline, rect, wanted);
        ew_gl_release(pipeline->gl);
    }
    pthread_mutex_unlock(&renderer->gl_lock);
    return status;
}

ew_status ew_tile_with_context(const ew_drawn_tile *tile,
                               ew_status (*draw)(void *context, const ew_tile *tile,
                                                 ew_error *error),
                               void *context, ew_error *error)
{
    pthread_mutex_lock(&tile->renderer->gl_lock);
    ew_tile fresh = {NULL, tile->visible, tile->rect, NULL, tile->spare};
    ew_status status = ew_renderer_bind(&fresh.pipeline, tile->renderer, error);
    if (status == EW_OK) {
        ew_gl_pipeline_reset(fresh.pipeline);
        status = draw(context, &fresh, error);
        ew_gl_release(fresh.pipeline->gl);
    }
    pthread_mutex_unlock(&tile->renderer->gl_lock);
    return status;
}

static ew_rect enclosing_pixels(ew_rect samples, int32_t factor)
{
    return (ew_rect){samples.left / factor, samples.top / factor,
                     (samples.right + factor - 1) / factor, (samples.bottom + factor - 1) / factor};
}

static ew_status make_tile(tile_worker *own, ew_rect rect)
{
    const tiling *at = own->tiling;
    const ew_render_style *style = at->visible.style;
    int32_t factor = at->visible.viewport->factor;
    EW_TRY(ew_rasterise(&own->rasteriser, &at->visible, rect, rect));
    ew_rect drawn = (at->hook && at->hook->draw) || uses_stencil_pairs(style)
                        ? rect
                        : ew_rect_move(own->rasteriser.draw_list.drawn, rect.left, rect.top);
    ew_fill_pixels(&at->image, enclosing_pixels(rect, factor), style->background);
    if (ew_rect_is_empty(drawn))
        return EW_OK;
    ew_rect pixels = enclosing_pixels(drawn, factor);
    ew_rect wanted = {pixels.left * factor, pixels.top * factor, pixels.right * factor,
                      pixels.bottom * factor};
    EW_TRY(paint_locked(own, rect, ew_rect_move(wanted, -rect.left, -rect.top)));
    if (at->hook && at->hook->post_process) {
        ew_drawn_tile tile = {at->renderer, &at->visible, wanted, (ew_rgba *)own->samples,
                              &own->spare,  own->index};
        EW_TRY(at->hook->post_process(at->hook->context, &tile, &own->error));
    }
    ew_resolve(&at->image, pixels, own->samples, (size_t)factor, style->background);
    return EW_OK;
}

static ew_status tile_task(void *context, size_t index, int thread)
{
    const tiling *at = context;
    tile_worker *own = at->renderer->workers[thread];
    int32_t side = at->tile_side, column = (int32_t)index % at->columns;
    ew_rect picture = {0, 0, at->visible.viewport->width, at->visible.viewport->height};
    ew_rect rect = ew_rect_move((ew_rect){0, 0, side, side}, column * side,
                                (int32_t)index / at->columns * side);
    own->status = make_tile(own, ew_rect_intersect(rect, picture));
    return own->status;
}

static ew_status make_all_tiles(tiling *at, ew_error *error)
{
    tile_worker **workers = at->renderer->workers;
    int32_t threads = ew_min_int((int32_t)at->renderer->worker_count, at->tile_count);
    for (int32_t i = 0; i < threads; i++) {
        if (!workers[i])
            EW_ALLOCATED(workers[i], calloc(1, sizeof *workers[i]));
        workers[i]->tiling = at;
        workers[i]->rasteriser.no_culling = workers[i]->spare.no_culling = at->renderer->no_culling;
        workers[i]->status = EW_OK;
        workers[i]->index = (uint32_t)i;
    }
    ew_status status = ew_run_tasks(tile_task, at, (size_t)at->tile_count, threads);
    for (int32_t i = 0; i < threads; i++)
        if (status != EW_OK && status != EW_NO_MEMORY && workers[i]->status == status)
            *error = workers[i]->error;
    return status;
}

/* ---- Pictures ---- */

ew_status ew_render_hooked(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                           const ew_selection *selection, const ew_render_style *style,
                           const ew_render_hook *hook, ew_error *error)
{
    ew_render_style used = *style;
    ew_raster_view raster_view = ew_raster_view_default();
    if (hook) {
        used.depth_slices = hook->draw ? 1 : style->depth_slices;
        raster_view.glass = hook->post_process ? EW_GLASS_MASKED : EW_GLASS_BLENDED;
        raster_view.left_out = hook->left_out;
    }
    ew_viewport viewport;
    EW_TRY(ew_viewport_make(&viewport, camera, &used, error));
    EW_TRY(ew_raster_scene_select(&renderer->raster_scene, selection, error));

    tiling at = {renderer, hook, .image = {NULL, camera->width, camera->height},
                 .tile_side = EW_TILE_SIDE / viewport.factor * viewport.factor};
    at.columns = (viewport.width + at.tile_side - 1) / at.tile_side;
    at.tile_count = at.columns * ((viewport.height + at.tile_side - 1) / at.tile_side);
    ew_arena_reset(&renderer->arena);
    EW_TRY(ew_visible_set_make(&at.visible, &renderer->raster_scene, &viewport, &used, &raster_view,
                               &renderer->arena));
    EW_ALLOCATED(at.image.pixels, malloc((size_t)camera->width * camera->height * sizeof(ew_rgba)));
    ew_status status = make_all_tiles(&at, error);
    if (status == EW_OK)
        *image = at.image;
    else
        free(at.image.pixels);
    return status;
}
