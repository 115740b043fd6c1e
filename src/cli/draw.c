#include "cli/backend_options.h"
#include "cli/commands.h"
#include "cli/hidden_lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DRAW_FORMATS "svg|png|json"
#define PAPERS "a4|a3|a2|letter|tabloid"

/* A sheet of paper has five pixels to the millimetre, and so lines of 0.2 mm. */
#define PAPER_MM_PER_PIXEL 0.2f
#define USUAL_LINE_MM 0.2f
#define SHEET_MARGIN 0.05f /* of the shorter side */

/* The flat colour under an SVG has twice its pixels each way, up to this many. */
#define LARGEST_DOUBLED_FILL 2048

enum {
    SVG,
    PNG,
    JSON
};

static int output_format, paper;
static float line_width, true_scale;
static bool fill, sheet, plotter;

/* Landscape, in millimetres. */
static const float paper_sizes[][2] = {
    {297, 210}, {420, 297}, {594, 420}, {279.4f, 215.9f}, {431.8f, 279.4f}};

static void parse_ratio(const option_spec *option, const char *text)
{
    char *end;
    true_scale = strtof(text, &end);
    if (*end == ':')
        true_scale /= strtof(end + 1, &end);
    if (*end || !(true_scale >= 1e-9f && true_scale <= 1e9f))
        usage_error("--%s wants a ratio such as 1:1, 2:1 or 1:10, not '%s'", option->name, text);
}

static const option_group page_options = {
    "Page",
    (const option_spec[]){
        {"line-width", "PX", "of visible lines (default 1, or 0.2 mm at a true scale)", parse_float,
         &line_width, 0.01, EW_MAX_LINE_WIDTH},
        {"fill", NULL, "put flat colour under the lines", parse_flag, &fill},
        {"sheet", NULL, "lay out front, top, side and isometric views on one page", parse_flag,
         &sheet},
        {"paper", PAPERS, "the page of a sheet, in place of --size (default a4)", parse_choice,
         &paper},
        {"true-scale", "PAGE:MODEL", "size an orthographic SVG in millimetres; 1:1 is life size",
         parse_ratio},
        {"plotter", NULL, "make each dash of an SVG a stroke of its own", parse_flag, &plotter},
        {0},
    },
};

static void refuse_any(const char *const *names, const char *reason)
{
    for (; *names; names++)
        if (option_was_given(*names))
            usage_error("--%s %s", *names, reason);
}

#define REFUSE(reason, ...) refuse_any((const char *const[]){__VA_ARGS__, NULL}, reason)

static void prepare(const char *format)
{
    output_format = find_choice(DRAW_FORMATS, format);
    view_options_check();
    hidden_options_check(output_format == JSON ? EW_HIDDEN_SOLID : EW_HIDDEN_NONE, false);
    if (output_format == JSON)
        REFUSE("has no effect on JSON", "fill", "background", "line-color");
    if (output_format != SVG)
        REFUSE("is for SVG", "true-scale", "plotter");
    if (!fill)
        REFUSE("needs --fill: lines are found without OpenGL", "backend");
    if (sheet)
        REFUSE("does not go with --sheet, which sets its own views", "view", "eye", "fov", "near",
               "far", "turntable");
    else
        REFUSE("needs --sheet", "paper");
    if (option_was_given("size"))
        REFUSE("and --size do not go together", "paper");
    if (!sheet && !option_was_given("ortho"))
        REFUSE("needs --ortho or --sheet: perspective has no one scale", "true-scale");
    if (sheet && option_was_given("scale"))
        REFUSE("and --scale both set the scale of a sheet: give one of them", "true-scale");
}

static void start_worker(int threads)
{
    set_drawing_threads(threads);
    if (fill)
        start_renderer(threads);
}

/* What goes on one output. Each view has its own drafter, which holds its drawing. */
typedef struct {
    ew_drafter *drafters[EW_SHEET_VIEWS];
    ew_camera cameras[EW_SHEET_VIEWS];
    ew_drawing drawings[EW_SHEET_VIEWS];
    size_t count;
    float mm_per_pixel; /* 0 where the page has no size on paper */
} layout;

static ew_status lay_out(layout *views, const ew_model *model, const view_frame *frame,
                         ew_error *error)
{
    float page_mm_per_unit = true_scale * model->metres_per_unit * 1000;
    views->count = sheet ? EW_SHEET_VIEWS : 1;
    if (!sheet) {
        views->cameras[0] = frame->camera;
        views->mm_per_pixel = page_mm_per_unit / frame->camera.focal;
        return EW_OK;
    }
    bool on_paper = !option_was_given("size");
    ew_view view = frame->view;
    if (on_paper) {
        view.width = (uint32_t)lroundf(paper_sizes[paper][0] / PAPER_MM_PER_PIXEL);
        view.height = (uint32_t)lroundf(paper_sizes[paper][1] / PAPER_MM_PER_PIXEL);
        view.scale = true_scale ? page_mm_per_unit / PAPER_MM_PER_PIXEL : view.scale;
    }
    if (!option_was_given("margin"))
        view.margin = SHEET_MARGIN * fminf(view.width, view.height);
    TRY(ew_sheet_cameras(views->cameras, model, frame->selection.group, &view, error));
    views->mm_per_pixel = on_paper ? PAPER_MM_PER_PIXEL : page_mm_per_unit / views->cameras->focal;
    return EW_OK;
}

/* The views of a sheet do not overlap, so each gives the pixels that it has changed. */
static ew_status render_fill(ew_image *image, const layout *views, const view_frame *frame,
                             uint32_t zoom, ew_rgba background, ew_error *error)
{
    ew_render_style style = {
        .background = background, .shading = EW_SHADING_NONE, .no_lines = true, .two_sided = true};
    for (size_t i = 0; i < views->count; i++) {
        ew_camera camera = views->cameras[i];
        camera.width *= zoom;
        camera.height *= zoom;
        camera.focal *= zoom;
        ew_image one;
        TRY(ew_render(i ? &one : image, worker_renderer(), &camera, &frame->selection, &style,
                      error));
        if (!i)
            continue;
        for (size_t p = 0; p < (size_t)one.width * one.height; p++)
            if (memcmp(&one.pixels[p], &background, sizeof background) != 0)
                image->pixels[p] = one.pixels[p];
        free(one.pixels);
    }
    return EW_OK;
}

static ew_image blank_image(const ew_camera *camera, ew_rgba background)
{
    size_t size = (size_t)camera->width * camera->height;
    ew_rgba *pixels = must(calloc(size, sizeof *pixels));
    for (size_t i = 0; background.a && i < size; i++)
        pixels[i] = background;
    return (ew_image){pixels, camera->width, camera->height};
}

/* The caller frees the image's pixels, whether this succeeds or not. */
static ew_status write_page(FILE *stream, ew_image *image, ew_page page, const layout *views,
                            const view_frame *frame, ew_error *error)
{
    const ew_camera *camera = views->cameras;
    if (output_format == JSON)
        return ew_page_write_json(stream, &page, error);
    if (output_format == SVG) {
        bool is_small =
            camera->width <= LARGEST_DOUBLED_FILL && camera->height <= LARGEST_DOUBLED_FILL;
        if (fill)
            TRY(render_fill(image, views, frame, is_small ? 2 : 1, (ew_rgba){0}, error));
        page.fill = fill ? image : NULL;
        return ew_page_write_svg(stream, &page, error);
    }
    if (fill)
        TRY(render_fill(image, views, frame, 1, page.background, error));
    else
        *image = blank_image(camera, page.background);
    TRY(ew_page_paint(image, &page, false));
    return ew_png_write(stream, image, error);
}

static ew_status draw_views(job *job, layout *views, const ew_model *model, const view_frame *frame,
                            float width, ew_error *error)
{
    ew_draw_options options = frame_draw_options(frame, width);
    for (size_t i = 0; i < views->count; i++) {
        if (!views->drafters[i])
            TRY(ew_drafter_new(&views->drafters[i], model));
        ew_drawing *drawing = &views->drawings[i];
        TRY(ew_draw(drawing, views->drafters[i], &views->cameras[i], &frame->selection, &options,
                    error));
        job_tell(job, "%zu paths of %zu points, with contours %s", drawing->path_count,
                 drawing->point_count,
                 drawing->used_stored_view ? "from a stored view" : "found afresh");
    }
    return EW_OK;
}

static ew_status draw_frame(job *job, const ew_model *model, const view_frame *frame, void *context,
                            ew_error *error)
{
    layout *views = context;
    FILE *stream;
    TRY(job_open_output(&stream, job, frame->fields, frame->field_count, error));
    TRY(lay_out(views, model, frame, error));
    float width = views->mm_per_pixel
                      ? fminf(USUAL_LINE_MM / views->mm_per_pixel, EW_MAX_LINE_WIDTH)
                      : USUAL_LINE_WIDTH;
    width = line_width ? line_width : width;
    TRY(draw_views(job, views, model, frame, width, error));

    ew_page page;
    TRY(frame_page(&page, model, frame, width, error));
    page.drawings = views->drawings;
    page.drawing_count = views->count;
    page.mm_per_pixel = views->mm_per_pixel;
    page.cut_dashes = plotter;
    ew_image image = {0};
    ew_status status = write_page(stream, &image, page, views, frame, error);
    free(image.pixels);
    return status;
}

static ew_status draw(job *job, const ew_model *model, ew_error *error)
{
    if (fill)
        TRY(ew_renderer_set_model(worker_renderer(), model, error));
    layout views = {0};
    ew_status status = for_each_frame(job, model, line_width ? line_width : USUAL_LINE_WIDTH,
                                      draw_frame, &views, error);
    for (int i = 0; i < EW_SHEET_VIEWS; i++)
        ew_drafter_free(views.drafters[i]);
    return status;
}

const command draw_command = {
    .name = "draw",
    .summary = "make a line drawing, with hidden lines left out or dotted",
    .examples = "edgewise draw 3001 --hidden dotted -o brick.svg\n"
                "edgewise draw statue.obj --contours smooth --size 1024 -o statue.svg\n"
                "edgewise draw 3001 --sheet --true-scale 2:1 --hidden dotted -o sheet.svg\n"
                "edgewise draw car.mpd --steps --fill -o step.png\n",
    .groups = (const option_group *const[]){&view_options, &color_options, &contour_options,
                                            &hidden_options, &page_options, &backend_options, NULL},
    .formats = DRAW_FORMATS,
    .name_fields = VIEW_NAME_FIELDS,
    .prepare = prepare,
    .start_worker = start_worker,
    .run = draw,
};
