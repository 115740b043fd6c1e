/* Lays a frame out on a page: one view or a sheet of four, in pixels or at a size on paper. */
#include "base/arena.h"
#include "base/vec.h"

#include <stdlib.h>

/* A sheet of paper has five pixels to the millimetre, and so lines of one pixel. */
#define PAPER_MM_PER_PIXEL 0.2f
#define USUAL_LINE_MM 0.2f
#define SHEET_MARGIN 0.05f /* of the shorter side */

struct ew_layout {
    const ew_model *model;
    ew_drafter *drafters[EW_SHEET_VIEWS]; /* made at first use; each holds its drawing */
    ew_drawing drawings[EW_SHEET_VIEWS];
};

ew_status ew_layout_new(ew_layout **layout, const ew_model *model)
{
    ew_layout *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->model = model;
    *layout = made;
    return EW_OK;
}

void ew_layout_free(ew_layout *layout)
{
    for (int i = 0; layout && i < EW_SHEET_VIEWS; i++)
        ew_drafter_free(layout->drafters[i]);
    free(layout);
}

static ew_status check_options(const ew_layout_options *options, ew_error *error)
{
    const float largest = EW_MAX_IMAGE_SIDE * PAPER_MM_PER_PIXEL;
    if (!(options->line_width >= 0 && options->line_width <= EW_MAX_LINE_WIDTH &&
          options->true_scale >= 0 && isfinite(options->true_scale) && isfinite(options->margin) &&
          options->paper_width_mm >= 0 && options->paper_width_mm <= largest &&
          options->paper_height_mm >= 0 && options->paper_height_mm <= largest))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a value of the layout is out of its range");
    return ew_check_reserved(&options->reserved, error);
}

static ew_status place_cameras(ew_camera cameras[EW_SHEET_VIEWS], float *mm_per_pixel,
                               const ew_model *model, const ew_frame *frame,
                               const ew_layout_options *options, ew_error *error)
{
    float page_mm_per_unit = options->true_scale * model->metres_per_unit * 1000;
    bool on_paper = options->sheet && options->paper_width_mm;
    ew_view view = {frame->camera.width, frame->camera.height, .scale = frame->scale,
                    .follow_steps = frame->follows_steps};
    if (on_paper) {
        view.width = (uint32_t)lroundf(options->paper_width_mm / PAPER_MM_PER_PIXEL);
        view.height = (uint32_t)lroundf(options->paper_height_mm / PAPER_MM_PER_PIXEL);
        view.scale = options->true_scale ? page_mm_per_unit / PAPER_MM_PER_PIXEL : view.scale;
    }
    view.margin =
        options->margin < 0 ? SHEET_MARGIN * ew_min(view.width, view.height) : options->margin;
    cameras[0] = frame->camera;
    if (options->sheet)
        EW_TRY(ew_sheet_cameras(cameras, model, frame->selection.group, &view, error));
    *mm_per_pixel = on_paper ? PAPER_MM_PER_PIXEL : page_mm_per_unit / cameras[0].focal;
    return EW_OK;
}

ew_status ew_page_draw(ew_page *page, ew_layout *layout, const ew_frame *frame,
                       const ew_layout_options *options, ew_error *error)
{
    EW_TRY(check_options(options, error));
    if (options->true_scale && !options->sheet && !frame->camera.ortho)
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "a true scale needs a sheet or an orthographic view");
    const ew_model *model = layout->model;
    ew_page made = ew_page_default();
    made.title = *model->title ? model->title : model->name;
    made.drawings = layout->drawings;
    made.drawing_count = options->sheet ? EW_SHEET_VIEWS : 1;
    ew_camera cameras[EW_SHEET_VIEWS];
    EW_TRY(place_cameras(cameras, &made.mm_per_pixel, model, frame, options, error));
    if (options->line_width)
        made.line_width = options->line_width;
    else if (made.mm_per_pixel)
        made.line_width = ew_min(USUAL_LINE_MM / made.mm_per_pixel, EW_MAX_LINE_WIDTH);

    ew_draw_options draw = options->draw, usual = ew_draw_default();
    draw.follows = frame->turn > 0;
    draw.dash = draw.dash ? draw.dash : ew_max(usual.dash * made.line_width, 1);
    draw.gap = draw.gap ? draw.gap : ew_max(usual.gap * made.line_width, 1);
    for (size_t i = 0; i < made.drawing_count; i++) {
        if (!layout->drafters[i])
            EW_TRY(ew_drafter_new(&layout->drafters[i], model));
        EW_TRY(ew_draw(&layout->drawings[i], layout->drafters[i], &cameras[i], &frame->selection,
                       &draw, error));
    }
    *page = made;
    return EW_OK;
}
