/* edgewise draw. */
#include "cli/commands/commands.h"
#include "cli/commands/curves.h"
#include "cli/commands/frames.h"
#include "cli/commands/look.h"
#include "cli/commands/pictures.h"
#include "cli/commands/shown_model.h"

#include <stdlib.h>

#define PAPERS "a4|a3|a2|letter|tabloid"

/* Landscape, in millimetres. */
static const float paper_sizes[][2] = {
    {297, 210}, {420, 297}, {594, 420}, {279.4f, 215.9f}, {431.8f, 279.4f}};

static void parse_ratio(void *value, const option_spec *option, const char *text)
{
    char *end;
    float true_scale = strtof(text, &end);
    if (*end == ':')
        true_scale /= strtof(end + 1, &end);
    if (*end || !(true_scale >= 1e-9f && true_scale <= 1e9f))
        usage_error("--%s wants a ratio such as 1:1, 2:1 or 1:10, not '%s'", option->name, text);
    *(float *)value = true_scale;
}

static const option_group page_options = {
    "Page",
    (const option_spec[]){
        {"line-width", "PX", "of visible lines (default 1, or 0.2 mm at a true scale)", parse_float,
         SETTING(lines.layout.line_width), 0.01, EW_MAX_LINE_WIDTH},
        {"fill", NULL, "put flat colour under the lines", parse_flag, SETTING(lines.fill)},
        {"sheet", NULL, "lay out front, top, side and isometric views on one page", parse_flag,
         SETTING(lines.layout.sheet)},
        {"paper", PAPERS, "the page of a sheet, in place of --size (default a4)", parse_choice,
         SETTING(lines.paper)},
        {"true-scale", "PAGE:MODEL", "size an orthographic SVG in millimetres; 1:1 is life size",
         parse_ratio, SETTING(lines.layout.true_scale)},
        {"plotter", NULL, "make each dash of an SVG a stroke of its own", parse_flag,
         SETTING(lines.plotter)},
        {0},
    },
};

static bool has_format(const settings *settings, const char *format)
{
    return !strcmp(settings->format, format);
}

static void prepare(settings *settings)
{
    ew_layout_options *layout = &settings->lines.layout;
    bool is_json = has_format(settings, "json");
    check_view_options(settings);
    check_hidden_options(settings, is_json ? EW_HIDDEN_SOLID : EW_HIDDEN_NONE, false);
    if (is_json)
        REFUSE_ANY(settings, "has no effect on JSON", "fill", "background", "line-color");
    if (!has_format(settings, "svg"))
        REFUSE_ANY(settings, "is for SVG", "true-scale", "plotter");
    if (!settings->lines.fill)
        REFUSE_ANY(settings, "needs --fill: lines are found without a rasteriser", "backend");
    if (layout->sheet)
        REFUSE_ANY(settings, "does not go with --sheet, which sets its own views", "view", "eye",
                   "fov", "near", "far", "turntable", "camera", "save-camera");
    else
        REFUSE_ANY(settings, "needs --sheet", "paper");
    refuse_together(settings, "paper", "size");
    check_camera_options(settings);
    check_picture_options(settings);
    if (!layout->sheet && !settings->view.base.ortho && !settings->view.camera_count)
        REFUSE_ANY(settings, "needs --ortho or --sheet: perspective has no one scale",
                   "true-scale");
    if (layout->sheet && settings->view.base.scale)
        REFUSE_ANY(settings, "and --scale both set the scale of a sheet: give one of them",
                   "true-scale");

    if (!was_given(settings, "size")) {
        layout->paper_width_mm = paper_sizes[settings->lines.paper][0];
        layout->paper_height_mm = paper_sizes[settings->lines.paper][1];
    }
    if (!was_given(settings, "margin"))
        return;
    layout->margin = settings->view.base.margin;
    if (settings->picture.crop) /* its margin starts outside the lines */
        layout->margin += layout->line_width + 1;
}

/* The caller frees the image's pixels, whether this succeeds or not. */
static ew_status write_page(ew_image *image, job *job, ew_page page, const ew_model *model,
                            const ew_frame *frame, ew_error *error)
{
    const ew_selection *selection = &frame->selection;
    ew_renderer *renderer = job->settings->lines.fill ? job_renderer(job) : NULL;
    if (find_choice(PICTURE_FORMATS, job->settings->format) >= 0) {
        EW_TRY(ew_page_render(image, renderer, &page, selection, error));
        return save_picture(job, model, frame, image, error);
    }
    FILE *stream;
    EW_TRY(open_frame(&stream, job, model, frame, error));
    if (has_format(job->settings, "json"))
        return ew_page_write_json(stream, &page, error);
    if (renderer) {
        EW_TRY(ew_page_fill(image, renderer, &page, selection, error));
        page.fill = image;
    }
    return ew_page_write_svg(stream, &page, error);
}

static ew_status draw_frame(job *job, ew_layout *layout, const ew_model *model,
                            const ew_frame *frame, ew_error *error)
{
    ew_layout_options options = job->settings->lines.layout;
    options.draw.threads = job->threads;
    ew_page page;
    EW_TRY(ew_page_draw(&page, layout, frame, &options, error));
    for (const ew_drawing *at = page.drawings; at < page.drawings + page.drawing_count; at++)
        job_note(job, "%zu paths of %zu points, with contours %s", at->path_count, at->point_count,
                 at->used_stored_view ? "from a stored view" : "found afresh");
    EW_TRY(color_page(&page, job->settings, model, error));
    page.cut_dashes = job->settings->lines.plotter;
    ew_image image = {0};
    ew_status status = write_page(&image, job, page, model, frame, error);
    free(image.pixels);
    return status;
}

static ew_status draw_frames(ew_layout **layout, job *job, const ew_model *model, ew_error *error)
{
    if (job->settings->lines.fill)
        EW_TRY(job_name_renderer(job, error));
    for (const ew_frame *at = job->frames.items; at < job->frames.items + job->frames.count; at++) {
        bool is_new;
        EW_TRY(advance_to_frame(&is_new, &model, job, at, error));
        if (is_new) {
            ew_layout_free(*layout);
            *layout = NULL;
            EW_TRY(ew_layout_new(layout, model));
        }
        if (is_new && job->settings->lines.fill)
            EW_TRY(ew_renderer_set_model(job_renderer(job), model, error));
        EW_TRY(draw_frame(job, *layout, model, at, error));
    }
    return EW_OK;
}

static ew_status draw(job *job, const ew_model *model, ew_error *error)
{
    EW_TRY(prepare_model(&model, job, error));
    if (wants_smooth_curves(job->settings, model) && job->settings->lines.layout.sheet &&
        !job->settings->warp.specs.count)
        EW_TRY(smooth_whole_model(&model, job, error));
    float line_width = job->settings->lines.layout.line_width;
    EW_TRY(list_curved_frames(job, model, line_width ? line_width : 1, error));
    if (job->is_up_to_date)
        return EW_OK;
    ew_layout *layout = NULL;
    ew_status status = draw_frames(&layout, job, model, error);
    ew_layout_free(layout);
    return status;
}

const command draw_command = {
    .name = "draw",
    .summary = "make a line drawing, with hidden lines left out or dotted",
    .examples = "edgewise draw 3001 --hidden dotted -o brick.svg\n"
                "edgewise draw statue.obj --contours smooth --size 1024 -o statue.svg\n"
                "edgewise draw 3001 --sheet --true-scale 2:1 --hidden dotted -o sheet.svg\n"
                "edgewise draw car.mpd --steps --fill -o step.png\n",
    .groups =
        (const option_group *const[]){&view_options, &camera_options, &color_options,
                                      &curve_options, &contour_options, &hidden_options,
                                      &page_options, &picture_options, &backend_options, NULL},
    .formats = "svg|" PICTURE_FORMATS "|json",
    .name_fields = VIEW_NAME_FIELDS,
    .prepare = prepare,
    .run = draw,
};
