/* Pictures of pages: flat colour from the renderer, with the lines painted over it. */
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

/* The flat colour under an SVG has twice its pixels each way, up to this many. */
#define LARGEST_DOUBLED_FILL 2048

/* The views of a sheet do not overlap, so each gives the pixels that it has changed. */
static ew_status render_fill(ew_image *image, ew_renderer *renderer, const ew_page *page,
                             const ew_selection *selection, uint32_t zoom, ew_rgba background,
                             ew_error *error)
{
    ew_render_style style = {
        .background = background, .shading = EW_SHADING_NONE, .no_lines = true, .two_sided = true};
    ew_optics optics = ew_optics_default();
    optics.ior = 1; /* glass bends no light, so that colours stay between their lines */
    ew_refractor *refractor;
    EW_TRY(ew_refractor_new(&refractor, renderer, &optics, error));
    ew_refraction_report report;
    ew_image all = {0};
    ew_status status = EW_OK;
    for (size_t i = 0; i < page->drawing_count && status == EW_OK; i++) {
        ew_camera camera = page->drawings[i].camera;
        camera.width *= zoom;
        camera.height *= zoom;
        camera.focal *= zoom;
        ew_image one = {0};
        status = ew_render_refracted(i ? &one : &all, &report, refractor, &camera, selection,
                                     &style, error);
        for (size_t p = 0; p < (size_t)one.width * one.height; p++)
            if (memcmp(&one.pixels[p], &background, sizeof background) != 0)
                all.pixels[p] = one.pixels[p];
        free(one.pixels);
    }
    ew_refractor_free(refractor);
    if (status == EW_OK)
        *image = all;
    else
        free(all.pixels);
    return status;
}

static ew_status check_page(const ew_page *page, ew_error *error)
{
    bool is_valid = page->drawing_count > 0;
    for (size_t i = 1; i < page->drawing_count; i++)
        is_valid &= page->drawings[i].camera.width == page->drawings->camera.width &&
                    page->drawings[i].camera.height == page->drawings->camera.height;
    return is_valid ? ew_check_reserved(&page->reserved, error)
                    : EW_FAIL(error, EW_BAD_ARGUMENT, "a page needs drawings of one size");
}

ew_status ew_page_fill(ew_image *image, ew_renderer *renderer, const ew_page *page,
                       const ew_selection *selection, ew_error *error)
{
    EW_TRY(check_page(page, error));
    if (!renderer)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a fill needs a renderer");
    const ew_camera *camera = &page->drawings->camera;
    bool is_small = camera->width <= LARGEST_DOUBLED_FILL && camera->height <= LARGEST_DOUBLED_FILL;
    return render_fill(image, renderer, page, selection, is_small ? 2 : 1, (ew_rgba){0}, error);
}

ew_status ew_page_render(ew_image *image, ew_renderer *renderer, const ew_page *page,
                         const ew_selection *selection, ew_error *error)
{
    EW_TRY(check_page(page, error));
    ew_image made = {NULL, page->drawings->camera.width, page->drawings->camera.height};
    if (renderer) {
        EW_TRY(render_fill(&made, renderer, page, selection, 1, page->background, error));
    } else {
        EW_ALLOCATED(made.pixels, calloc((size_t)made.width * made.height, sizeof *made.pixels));
        if (page->background.a)
            for (size_t i = 0; i < (size_t)made.width * made.height; i++)
                made.pixels[i] = page->background;
    }
    ew_status status = ew_page_paint(&made, page, false);
    if (status == EW_OK)
        *image = made;
    else
        free(made.pixels);
    return status;
}
