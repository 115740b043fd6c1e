#include "cli/backend_options.h"
#include "cli/commands.h"
#include "cli/hidden_lines.h"
#include "cli/refraction.h"

#include <math.h>
#include <stdlib.h>

static ew_render_style given;
static int shading, conditional, samples, depth_slices;

static const option_group look_options = {
    "Look",
    (const option_spec[]){
        {"shading", "smooth|flat|none", "none gives the exact colours (default smooth)",
         parse_choice, &shading},
        {"line-width", "PX",
         "exact width of lines (default 1 to 4 by the size, and less on a distant model)",
         parse_float, &given.line_width, 0.01, EW_WIDEST_LINE},
        {"no-lines", NULL, "draw no visible lines", parse_flag, &given.no_lines},
        {"aa", "N", "samples for each pixel, rounded up to a square; 1 is off (default 4)",
         parse_int, &samples, 1, EW_MAX_SAMPLES},
        {"fade", "SHARE", "pale the earlier steps of --step or --steps, from 0 to 1", parse_float,
         &given.fade, 0, 1},
        {"two-sided", NULL, "draw the backs of faces, even where the model says that none shows",
         parse_flag, &given.two_sided},
        {0},
    },
};

static const option_group method_options = {
    "Methods",
    (const option_spec[]){
        {"conditional", "test|stencil",
         "decide conditional lines by the side test (the default) or by stencil pairs",
         parse_choice, &conditional},
        {"depth-slices", "N", "slices of the view's depth (default 1, or more if far/near > 1000)",
         parse_int, &depth_slices, 1, EW_MAX_DEPTH_SLICES},
        {"no-culling", NULL, "draw what is hidden too: the same picture, slowly", parse_flag,
         &given.no_culling},
        {0},
    },
};

static void prepare(const char *format)
{
    (void)format;
    view_options_check();
    hidden_options_check(EW_HIDDEN_NONE, true);
    if (given.no_lines && option_was_given("conditional"))
        usage_error("--no-lines and --conditional do not go together");
    if (given.no_lines && option_was_given("line-width") && !option_was_given("hidden"))
        usage_error("--no-lines and --line-width do not go together");
    if (option_was_given("fade") && !option_was_given("step") && !option_was_given("steps"))
        usage_error("--fade needs --step or --steps");
    if (conditional == EW_CONDITIONAL_STENCIL && depth_slices > 1)
        usage_error("--conditional stencil allows one depth slice only");
    refraction_options_check();
    given.shading = (ew_shading)shading;
    given.conditional = (ew_conditional)conditional;
    given.samples = (uint32_t)samples;
    given.depth_slices = (uint32_t)depth_slices;
}

/* What the frames of one model share. */
typedef struct {
    ew_drafter *drafter;
    refraction refraction;
} shared;

static ew_status render_frame(job *job, const ew_model *model, const view_frame *frame,
                              void *context, ew_error *error)
{
    shared *kept = context;
    ew_render_style style = given;
    style.background = frame->background;
    FILE *stream;
    TRY(job_open_output(&stream, job, frame->fields, frame->field_count, error));
    ew_image image;
    TRY(refraction_render(&image, &kept->refraction, job, frame, &style, error));
    style.no_lines = false; /* hidden lines are asked for apart from the rest */
    float line_width = ew_style_line_width(&style, image.width, image.height);
    ew_status status = add_hidden_lines(&image, &kept->drafter, model, frame, line_width, error);
    if (status == EW_OK)
        status = ew_png_write(stream, &image, error);
    free(image.pixels);
    return status;
}

static ew_status render(job *job, const ew_model *model, ew_error *error)
{
    TRY(ew_renderer_set_model(worker_renderer(), model, error));
    shared kept = {0};
    /* The usual margin is wider than the usual lines. */
    ew_status status = for_each_frame(
        job, model, fmaxf(given.line_width ? given.line_width : 1, ew_model_widest_pass(model)),
        render_frame, &kept, error);
    ew_drafter_free(kept.drafter);
    refraction_finish(&kept.refraction, job);
    return status;
}

static void start_worker(int threads)
{
    set_drawing_threads(threads);
    start_renderer(threads);
}

const command render_command = {
    .name = "render",
    .summary = "make a shaded picture with lines",
    .examples = "edgewise render 3001 --color red -o brick.png\n"
                "edgewise render car.mpd --size 1920x1080 --view 20,-30 -o car.png\n"
                "edgewise render car.mpd --steps --fade 0.6 -o step.png\n"
                "edgewise render 30153 --color 47 --ior diamond -o gem.png\n"
                "edgewise render ldraw/parts --size 256 --out-dir thumbnails\n",
    .groups =
        (const option_group *const[]){&view_options, &color_options, &look_options, &hidden_options,
                                      &refraction_options, &method_options, &backend_options, NULL},
    .formats = "png",
    .name_fields = VIEW_NAME_FIELDS,
    .prepare = prepare,
    .start_worker = start_worker,
    .run = render,
};
