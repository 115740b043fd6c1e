/* Times a back end at filling the visibility buffer, over a turntable at 1920x1080. Nothing is
 * shaded or saved.
 * Usage: fill LIBRARY MODEL cpu|egl THREADS
 * Prints JSON: the seconds for each frame after the first, and the samples that faces cover. */
#include "render/renderer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FRAMES 8

static ew_error error;

static void must(ew_status status)
{
    if (status == EW_OK)
        return;
    fprintf(stderr, "fill: %s\n", status == EW_NO_MEMORY ? "out of memory" : error.text);
    exit(1);
}

/* Counts the covered samples, if it is given a counter. */
static ew_status fill_tile(void *counter, const ew_tile *tile, ew_error *failure)
{
    ew_visibility_buffer *buffer = &tile->opaque->buffer;
    ew_fill_job job = ew_tile_opaque_job(tile);
    ew_visibility_buffer_start(buffer, &job);
    EW_TRY(tile->rasteriser->fill(buffer, tile->rasteriser, failure));
    for (int32_t y = 0; counter && !buffer->is_empty && y < job.window.bottom; y++)
        for (int32_t x = 0; x < job.window.right; x++)
            *(atomic_size_t *)counter += buffer->faces[EW_SAMPLE_INDEX(x, y)] != 0;
    return EW_OK;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: fill LIBRARY MODEL cpu|egl THREADS\n", stderr);
        return 2;
    }
    ew_loader *loader;
    ew_model *model;
    ew_renderer *renderer;
    must(ew_loader_new(&loader, &(ew_load_options){(const char *[]){argv[1]}, 1}, &error));
    must(ew_model_load(&model, loader, argv[2], &error));
    must(ew_renderer_new(&renderer, strcmp(argv[3], "egl") ? EW_BACKEND_CPU : EW_BACKEND_EGL,
                         (uint32_t)strtoul(argv[4], NULL, 10)));
    must(ew_renderer_set_model(renderer, model, &error));
    ew_view view = ew_view_default();
    view.width = 1920;
    view.height = 1080;
    view.turntable = FRAMES + 1;
    ew_selection all = ew_select_all(model);
    ew_camera *cameras;
    size_t count;
    must(ew_cameras_fit(&cameras, &count, model, all.group, &view, &error));

    ew_render_style style = ew_style_default();
    ew_raster_view plain = ew_raster_view_default();
    atomic_size_t covered = 0;
    must(ew_render_tiles(renderer, cameras, &all, &style, &plain, fill_tile, &covered, &error));
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t i = 1; i < count; i++)
        must(ew_render_tiles(renderer, &cameras[i], &all, &style, &plain, fill_tile, NULL, &error));
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds =
        (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    printf("{\"seconds\": %g, \"covered\": %zu}\n", seconds / FRAMES, (size_t)covered);
    free(cameras);
    ew_renderer_free(renderer);
    ew_model_free(model);
    ew_loader_free(loader);
    return 0;
}
