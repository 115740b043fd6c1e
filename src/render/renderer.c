/* Tiled rendering. Each thread takes whole tiles, with working memory of its own. */
#include "render/renderer.h"

#include "render/diagnostics.h"
#include "render/gl/backend.h"
#include "render/raster/cpu.h"

#include <stdlib.h>

/* Most pictures touch only its first layer, so the rest never becomes resident. */
typedef struct {
    ew_layer layers[3];
    ew_accumulator sums;
    void *allocation;
    ew_status status;
    ew_error error;
} tile_worker;

struct ew_renderer {
    ew_backend backend;
    ew_cpu_rasteriser cpu;
    ew_rasteriser *opengl; /* NULL until it is needed */
    const char *cpu_name;
    ew_raster_scene raster_scene;
    ew_arena arena; /* for one picture */
    tile_worker *workers[EW_MAX_THREADS];
    uint32_t worker_count;
    ew_kept_refractor kept;
    ew_shadows shadows;
};

static bool asks_for_opengl(ew_backend backend)
{
    return backend == EW_BACKEND_OSMESA || backend == EW_BACKEND_EGL;
}

ew_status ew_renderer_new(ew_renderer **renderer, ew_backend backend, uint32_t threads)
{
    static const char *const names[] = {
        [EW_ISA_BASELINE] = "cpu", [EW_ISA_AVX2] = "cpu: AVX2", [EW_ISA_AVX512] = "cpu: AVX-512"};
    ew_renderer *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->backend = backend;
    made->cpu = ew_cpu_rasteriser_make();
    made->cpu_name = names[ew_isa_in_use()];
    made->worker_count = threads < 1 ? 1 : threads < EW_MAX_THREADS ? threads : EW_MAX_THREADS;
    made->raster_scene.threads = (int)made->worker_count;
    /* It starts while the model is read. If it cannot, the first picture tries again and says so.
     */
    if (asks_for_opengl(backend))
        ew_renderer_opengl(&(ew_rasteriser *){NULL}, made, &(ew_error){0});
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
    drop_refractor(renderer);
    if (renderer->opengl)
        ew_gl_rasteriser_free(renderer->opengl);
    for (uint32_t i = 0; i < renderer->worker_count && renderer->workers[i]; i++) {
        for (size_t k = 0; k < EW_COUNT(renderer->workers[i]->layers); k++)
            ew_arena_free(&renderer->workers[i]->layers[k].buffer.arena);
        free(renderer->workers[i]->allocation);
    }
    ew_shadows_free(&renderer->shadows);
    ew_raster_scene_free(&renderer->raster_scene);
    ew_arena_free(&renderer->arena);
    free(renderer);
}

/* ---- Back ends ---- */

ew_status ew_renderer_opengl(ew_rasteriser **rasteriser, ew_renderer *renderer, ew_error *error)
{
    if (!renderer->opengl)
        EW_TRY(ew_gl_rasteriser_new(&renderer->opengl, renderer->backend, error));
    *rasteriser = renderer->opengl;
    return EW_OK;
}

ew_status ew_renderer_rasteriser(ew_rasteriser **rasteriser, ew_renderer *renderer,
                                 const ew_render_style *style, ew_error *error)
{
    bool uses_stencil = style->conditional == EW_CONDITIONAL_STENCIL && !style->no_lines;
    if (renderer->backend > EW_BACKEND_CPU)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such back end");
    if (uses_stencil && renderer->backend == EW_BACKEND_CPU)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the stencil method needs an OpenGL back end");
    if (uses_stencil || asks_for_opengl(renderer->backend))
        return ew_renderer_opengl(rasteriser, renderer, error);
    *rasteriser = &renderer->cpu.base;
    return EW_OK;
}

ew_status ew_renderer_name(const char **name, ew_renderer *renderer, const ew_render_style *style,
                           ew_error *error)
{
    ew_rasteriser *rasteriser;
    EW_TRY(ew_renderer_rasteriser(&rasteriser, renderer, style, error));
    if (rasteriser == renderer->opengl)
        return ew_gl_rasteriser_name(name, rasteriser, error);
    *name = renderer->cpu_name;
    return EW_OK;
}

void ew_renderer_set_culling(ew_renderer *renderer, bool culling)
{
    renderer->cpu.no_culling = !culling;
}

/* ---- The model ---- */

ew_status ew_renderer_set_model(ew_renderer *renderer, const ew_model *model, ew_error *error)
{
    drop_refractor(renderer);
    ew_shadows_forget(&renderer->shadows);
    if (renderer->opengl && renderer->opengl->forget)
        renderer->opengl->forget(renderer->opengl, &renderer->raster_scene);
    return ew_raster_scene_set_model(&renderer->raster_scene, model, error);
}

ew_kept_refractor *ew_renderer_refractor(ew_renderer *renderer)
{
    return &renderer->kept;
}

ew_status ew_renderer_select(const ew_raster_scene **raster_scene, ew_renderer *renderer,
                             const ew_selection *selection, ew_error *error)
{
    *raster_scene = &renderer->raster_scene;
    return ew_raster_scene_select(&renderer->raster_scene, selection, error);
}

/* ---- Tiles ---- */

typedef struct {
    ew_renderer *renderer;
    ew_rasteriser *rasteriser;
    ew_tile_task *task;
    void *context;
    ew_visible_set visible;
    int32_t side; /* samples */
    ew_rect tiles;
    bool has_shadows;
} tiling;

static ew_status run_tile(void *context, size_t index, int thread)
{
    const tiling *at = context;
    tile_worker *own = at->renderer->workers[thread];
    int32_t column = (int32_t)index % at->tiles.right, row = (int32_t)index / at->tiles.right;
    ew_rect picture = {0, 0, at->visible.viewport->width, at->visible.viewport->height};
    ew_rect rect = ew_rect_scale((ew_rect){column, row, column + 1, row + 1}, at->side);
    ew_tile tile = {at->rasteriser,
                    &at->visible,
                    ew_rect_intersect(rect, picture),
                    &own->layers[0],
                    {&own->layers[1], &own->layers[2]},
                    &own->sums,
                    (uint32_t)thread,
                    at->has_shadows ? &at->renderer->shadows : NULL};
    own->status = at->task(at->context, &tile, &own->error);
    return own->status;
}

/* aligned_alloc would have to be followed by a memset, which touches every page. */
static ew_status make_worker(tile_worker **worker)
{
    char *bytes;
    EW_ALLOCATED(bytes, calloc(1, sizeof **worker + _Alignof(tile_worker)));
    *worker = ew_align_up(bytes, _Alignof(tile_worker));
    (*worker)->allocation = bytes;
    return EW_OK;
}

static ew_status run_all_tiles(tiling *at, ew_error *error)
{
    const ew_viewport *viewport = at->visible.viewport;
    at->side = ew_tile_side(viewport);
    at->tiles =
        ew_rect_cells((ew_rect){0, 0, viewport->width, viewport->height}, (uint32_t)at->side);
    tile_worker **workers = at->renderer->workers;
    int32_t count = at->tiles.right * at->tiles.bottom;
    int32_t threads = ew_min_int((int32_t)at->renderer->worker_count, count);
    for (int32_t i = 0; i < threads; i++) {
        if (!workers[i])
            EW_TRY(make_worker(&workers[i]));
        workers[i]->status = EW_OK;
    }
    ew_status status = ew_run_tasks(run_tile, at, (size_t)count, threads);
    for (int32_t i = 0; i < threads; i++)
        if (status != EW_OK && status != EW_NO_MEMORY && workers[i]->status == status)
            *error = workers[i]->error;
    return status;
}

/* A photograph has no edge lines, so the studio look draws them only if the style says how. But the
 * edges of a transparent brick do show, by the light that they bend. */
static void spare_lines(ew_render_style *style, ew_raster_view *view, const ew_raster_scene *scene)
{
    if (style->line_width || style->edge_colors != EW_EDGES_AUTO ||
        style->conditional == EW_CONDITIONAL_STENCIL)
        return;
    view->rims_glass = ew_has_bricks(scene) && view->glass == EW_GLASS_BLENDED &&
                       style->shading != EW_SHADING_NONE;
    style->no_lines |= !view->rims_glass;
}

ew_status ew_render_tiles(ew_renderer *renderer, const ew_camera *camera,
                          const ew_selection *selection, const ew_render_style *style,
                          const ew_raster_view *view, ew_tile_task *task, void *context,
                          ew_error *error)
{
    ew_viewport viewport;
    tiling at = {renderer, .task = task, .context = context};
    EW_TRY(ew_viewport_make(&viewport, camera, style, error));
    EW_TRY(ew_raster_scene_select(&renderer->raster_scene, selection, error));
    EW_TRY(ew_renderer_rasteriser(&at.rasteriser, renderer, style, error));
    if (at.rasteriser == renderer->opengl)
        EW_TRY(ew_gl_rasteriser_try(at.rasteriser, error));
    if (style->look == EW_LOOK_STUDIO)
        EW_TRY(
            ew_shadows_cast(&at.has_shadows, &renderer->shadows, &renderer->raster_scene, camera));
    ew_render_style drawn = *style;
    ew_raster_view seen = *view;
    if (at.has_shadows)
        spare_lines(&drawn, &seen, &renderer->raster_scene);
    ew_arena_reset(&renderer->arena);
    EW_TRY(ew_visible_set_make(&at.visible, &renderer->raster_scene, &viewport, &drawn, &seen,
                               &renderer->arena));
    if (!at.rasteriser->set_view)
        return run_all_tiles(&at, error);
    EW_TRY(at.rasteriser->set_view(at.rasteriser, &at.visible, error));
    ew_status status = run_all_tiles(&at, error);
    at.rasteriser->set_view(at.rasteriser, NULL, &(ew_error){0});
    return status;
}
