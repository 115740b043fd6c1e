/* Threads take turns at the one context, and plan their jobs and convert their tiles outside its
 * lock. A job of the picture's own view is served from a region; any other is drawn by itself. */
#include "render/gl/backend_state.h"

#include <signal.h>
#include <stdlib.h>

/* A GPU gains more from few, large calls, and its machine has more memory. */
#define SOFTWARE_REGION (1 << 22) /* samples */
#define GPU_REGION (1 << 24)

/* A place in the padding of the plane `order`: how many layers were peeled off before this one. */
#define PEELS (EW_PLANE_SIZE - 1)

/* ---- The context ---- */

static void *start(void *argument)
{
    ew_gl_backend *backend = argument;
    ew_error *error = &backend->start_error;
    backend->start_status = ew_gl_new(&backend->device.gl, backend->backend, error);
    ew_gl *gl = backend->device.gl;
    if (!gl)
        return NULL;
    ew_gl_release(gl);
    if (gl->limits.side < EW_TILE_SIDE + 2 * EW_GL_MARGIN)
        backend->start_status =
            EW_FAIL(error, EW_UNAVAILABLE, "OpenGL draws at most %d samples a side (%s)",
                    gl->limits.side, gl->name);
    return NULL;
}

static void await_start(ew_gl_backend *backend)
{
    if (backend->is_starting)
        pthread_join(backend->starter, NULL);
    backend->is_starting = false;
}

static ew_status lock(ew_gl_backend *backend, ew_error *error)
{
    pthread_mutex_lock(&backend->lock);
    await_start(backend);
    if (backend->start_status == EW_OK)
        return EW_OK;
    if (backend->start_status != EW_NO_MEMORY)
        *error = backend->start_error;
    pthread_mutex_unlock(&backend->lock);
    return backend->start_status;
}

ew_status ew_gl_enter(ew_gl_backend *backend, ew_error *error)
{
    EW_TRY(lock(backend, error));
    ew_status status = ew_gl_bind(backend->device.gl, error);
    if (status != EW_OK)
        pthread_mutex_unlock(&backend->lock);
    return status;
}

void ew_gl_leave(ew_gl_backend *backend)
{
    ew_gl_release(backend->device.gl);
    pthread_mutex_unlock(&backend->lock);
}

/* ---- Jobs ---- */

static ew_status fill_alone(ew_visibility_buffer *buffer, ew_gl_backend *backend,
                            ew_gl_layer_job job, ew_error *error)
{
    job.window = ew_gl_layer_bounds(job.plan, job.kind, job.window);
    if (ew_rect_is_empty(job.window))
        return EW_OK;
    char *memory;
    EW_NEW(memory, &buffer->arena, ew_gl_planes_size(&job));
    EW_TRY(ew_gl_take_front_and_mask(&job, buffer));
    EW_TRY(ew_gl_enter(backend, error));
    ew_status status = ew_gl_draw_layer(memory, 0, &backend->device, &job, error);
    ew_gl_leave(backend);
    EW_TRY(status);
    ew_gl_planes planes = ew_gl_planes_at(&job, memory);
    return ew_gl_planes_to_buffer(buffer, &planes, job.plan, error);
}

static ew_status fill_from_region(ew_visibility_buffer *buffer, ew_gl_backend *backend,
                                  const ew_gl_layer_job *job, uint32_t peels, ew_error *error)
{
    ew_gl_loan loan;
    EW_TRY(lock(backend, error));
    ew_status status =
        ew_gl_regions_borrow(&loan, &backend->regions, &backend->device, job, peels, error);
    pthread_mutex_unlock(&backend->lock);
    EW_TRY(status);
    if (!loan.readers)
        return fill_alone(buffer, backend, *job, error);
    status = ew_gl_planes_to_buffer(buffer, &loan.planes, job->plan, error);
    atomic_fetch_sub(loan.readers, 1);
    return status;
}

static void bound_transparent(ew_visibility_buffer *buffer, const ew_gl_layer_job *job)
{
    ew_rect rect = ew_gl_layer_bounds(job->plan, EW_LAYER_TRANSPARENT, job->window);
    if (ew_rect_is_empty(rect))
        return;
    buffer->transparent = rect = ew_rect_relative(rect, buffer->job.tile);
    for (int32_t y = rect.top; y < rect.bottom; y++)
        for (int32_t x = rect.left; x < rect.right; x++)
            buffer->face_depth[EW_SAMPLE_INDEX(x, y)] = 0;
}

static ew_status fill(ew_visibility_buffer *buffer, ew_rasteriser *self, ew_error *error)
{
    ew_gl_backend *backend = ew_gl_backend_of(self);
    const ew_fill_job *given = &buffer->job;
    ew_gl_layer_job job = {&backend->regions.plan, given->kind, given->slice, given->tile,
                           ew_rect_move(given->window, given->tile.left, given->tile.top)};
    if (ew_rect_is_empty(job.window) || (given->front && given->front->is_empty))
        return EW_OK;
    bool is_own = given->visible == job.plan->visible &&
                  (job.kind == EW_LAYER_OPAQUE || job.kind == EW_LAYER_TRANSPARENT);
    ew_gl_plan plan;
    if (!is_own) {
        EW_TRY(ew_gl_plan_job(&plan, given, &buffer->arena, error));
        job.plan = &plan;
    }
    if (job.kind == EW_LAYER_OPAQUE)
        bound_transparent(buffer, &job);
    uint32_t peels = given->front ? (uint32_t)given->front->order[PEELS] + 1 : 0;
    ew_rect region = is_own ? ew_gl_region_of(&backend->regions, given->tile) : (ew_rect){0};
    if (region.right >= given->tile.right && region.bottom >= given->tile.bottom) {
        job.frame = region;
        EW_TRY(fill_from_region(buffer, backend, &job, peels, error));
    } else {
        EW_TRY(fill_alone(buffer, backend, job, error));
    }
    buffer->order[PEELS] = (int32_t)peels;
    return EW_OK;
}

static ew_status set_view(ew_rasteriser *self, const ew_visible_set *visible, ew_error *error)
{
    ew_gl_backend *backend = ew_gl_backend_of(self);
    ew_error unheard;
    EW_TRY(ew_gl_enter(backend, visible ? error : &unheard));
    const ew_gl *gl = backend->device.gl;
    if (!backend->region_samples)
        backend->region_samples = gl->is_software ? SOFTWARE_REGION : GPU_REGION;
    ew_status status =
        ew_gl_regions_set_view(&backend->regions, gl, visible, backend->region_samples, error);
    ew_gl_leave(backend);
    return status;
}

/* It does not wait for a start, before which there is nothing to forget. */
static void forget(ew_rasteriser *self, const ew_raster_scene *scene)
{
    ew_gl_backend *backend = ew_gl_backend_of(self);
    pthread_mutex_lock(&backend->lock);
    if (backend->device.scenes && ew_gl_bind(backend->device.gl, &(ew_error){0}) == EW_OK) {
        ew_gl_forget_scene(&backend->device, scene);
        ew_gl_release(backend->device.gl);
    }
    pthread_mutex_unlock(&backend->lock);
}

/* ---- The back end ---- */

ew_status ew_gl_rasteriser_new(ew_rasteriser **rasteriser, ew_backend backend, ew_error *error)
{
    (void)error;
    ew_gl_backend *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->rasteriser = (ew_rasteriser){fill, set_view, forget};
    made->backend = backend;
    pthread_mutex_init(&made->lock, NULL);
    /* Signals are left to the caller's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    made->is_starting = pthread_create(&made->starter, NULL, start, made) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!made->is_starting)
        start(made);
    *rasteriser = &made->rasteriser;
    return EW_OK;
}

void ew_gl_rasteriser_free(ew_rasteriser *rasteriser)
{
    ew_gl_backend *backend = ew_gl_backend_of(rasteriser);
    if (!backend)
        return;
    await_start(backend);
    ew_gl_device_free(&backend->device);
    ew_arena_free(&backend->regions.arena);
    ew_arena_free(&backend->arena);
    free(backend->workspace);
    pthread_mutex_destroy(&backend->lock);
    free(backend);
}

ew_status ew_gl_rasteriser_name(const char **name, ew_rasteriser *rasteriser, ew_error *error)
{
    ew_gl_backend *backend = ew_gl_backend_of(rasteriser);
    EW_TRY(lock(backend, error));
    *name = backend->device.gl->name;
    pthread_mutex_unlock(&backend->lock);
    return EW_OK;
}
