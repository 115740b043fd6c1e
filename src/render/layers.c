/* A tile of a picture is a stack of layers, composited from the front: for each depth slice, the
 * transparent faces by depth peeling (Everitt, 2001), and then the opaque faces and lines. */
#include "render/renderer.h"

#include "scene/camera.h"

#include <stdlib.h>

#define MAX_PEELS 256

typedef struct {
    ew_image image;
    const ew_render_hook *hook;
} picture;

static ew_status peel_layers(const ew_tile *tile, ew_error *error)
{
    ew_fill_job job = tile->opaque->buffer.job;
    job.kind = EW_LAYER_TRANSPARENT;
    job.opaque = &tile->opaque->buffer;
    job.window = job.opaque->transparent;
    for (int peel = 0; peel < MAX_PEELS && !ew_rect_is_empty(job.window); peel++) {
        ew_layer *layer = tile->spare[peel % 2];
        EW_TRY(ew_layer_fill(layer, tile->rasteriser, &job, error));
        if (!layer->buffer.triangles.count)
            break;
        if (tile->shadows)
            EW_TRY(ew_shadow_layer(tile->shadows, layer));
        if (ew_rect_is_empty(tile->sums->pixels))
            EW_DISPATCH(ew_accumulator_start)
        (tile->sums, job.window, job.visible->viewport->factor);
        job.window = EW_DISPATCH(ew_accumulate)(tile->sums, layer, tile->opaque);
        job.front = &layer->buffer;
        job.mask = tile->sums->mask;
    }
    return EW_OK;
}

static ew_status draw_slice(const picture *made, const ew_tile *tile, const ew_fill_job *job,
                            ew_error *error)
{
    EW_TRY(ew_layer_fill(tile->opaque, tile->rasteriser, job, error));
    if (tile->shadows)
        EW_TRY(ew_shadow_layer(tile->shadows, tile->opaque));
    if (tile->shadows && (job->slice == EW_NONE || job->slice == 0))
        EW_TRY(ew_shadow_ground(tile->shadows, tile->opaque));
    if (made->hook && made->hook->paint)
        EW_TRY(made->hook->paint(made->hook->context, tile, error));
    return peel_layers(tile, error);
}

static ew_status draw_tile(void *context, const ew_tile *tile, ew_error *error)
{
    const picture *made = context;
    const ew_viewport *viewport = tile->visible->viewport;
    ew_fill_job job = ew_tile_opaque_job(tile);
    tile->sums->pixels = (ew_rect){0};
    if (viewport->slice_count > 1) {
        EW_DISPATCH(ew_accumulator_start)(tile->sums, job.window, viewport->factor);
        for (job.slice = viewport->slice_count - 1; job.slice; job.slice--) {
            EW_TRY(draw_slice(made, tile, &job, error));
            EW_DISPATCH(ew_accumulate)(tile->sums, tile->opaque, NULL);
            job.mask = tile->sums->mask;
        }
    }
    EW_TRY(draw_slice(made, tile, &job, error));
    EW_DISPATCH(ew_resolve)(&made->image, tile->sums, tile->opaque);
    return EW_OK;
}

/* All of it will be written, so huge pages waste nothing, and they save half of the page faults of
 * a run that makes a 4K picture. */
static ew_status allocate_pixels(ew_image *image)
{
    size_t size = (size_t)image->width * image->height * sizeof *image->pixels;
    EW_ALLOCATED(image->pixels, malloc(size));
    ew_prefer_huge_pages(image->pixels, size);
    return EW_OK;
}

ew_status ew_render_hooked(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                           const ew_selection *selection, const ew_render_style *style,
                           const ew_render_hook *hook, ew_error *error)
{
    EW_TRY(ew_check_image_size(camera->width, camera->height, error));
    picture made = {{NULL, camera->width, camera->height}, hook};
    EW_TRY(allocate_pixels(&made.image));
    ew_raster_view view = hook ? hook->view : ew_raster_view_default();
    ew_status status =
        ew_render_tiles(renderer, camera, selection, style, &view, draw_tile, &made, error);
    if (status == EW_OK)
        *image = made.image;
    else
        free(made.image.pixels);
    return status;
}
