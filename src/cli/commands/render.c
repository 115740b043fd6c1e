/* edgewise render. */
#include "cli/commands/bricks.h"
#include "cli/commands/commands.h"
#include "cli/commands/curves.h"
#include "cli/commands/frames.h"
#include "cli/commands/look.h"
#include "cli/commands/pictures.h"
#include "cli/commands/shown_model.h"
#include "render/diagnostics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const option_group method_options = {
    "Methods",
    (const option_spec[]){
        {"conditional", "test|stencil",
         "decide conditional lines by the side test (the default) or by stencil pairs",
         parse_choice, SETTING(style.conditional)},
        {"depth-slices", "N", "draw the view's depth in so many slices (default 1)", parse_int,
         SETTING(style.depth_slices), 1, EW_MAX_DEPTH_SLICES},
        {"no-culling", NULL, "draw what is hidden too: the same picture, slowly", parse_flag,
         SETTING(no_culling)},
        {0},
    },
};

/* A number, or the value that a substance has for it. */
static void parse_property(void *value, const option_spec *option, const char *text)
{
    char names[256] = "";
    for (const ew_substance *at = ew_substances(); at->name; at++) {
        if (!strcasecmp(text, at->name)) {
            *(float *)value = option->offset == SETTING(optics.ior) ? at->ior : at->dispersion;
            return;
        }
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", at->name);
    }
    if (!*text || !strchr("0123456789.+-", *text))
        usage_error("--%s takes a number or one of %s, not '%s'", option->name, names, text);
    parse_float(value, option, text);
}

static const option_group refraction_options = {
    "Refraction",
    (const option_spec[]){
        {"ior", "N", "make transparent solids refract: an index, or diamond, glass, water, ...",
         parse_property, SETTING(optics.ior), 1, EW_MAX_IOR},
        {"bounces", "N", "the most facets that light may meet (default 31)", parse_int,
         SETTING(optics.bounces), 1, EW_MAX_BOUNCES},
        {"dispersion", "N", "part light into colours: 20 / Abbe number, or diamond, glass, ...",
         parse_property, SETTING(optics.dispersion), 0, EW_MAX_DISPERSION},
        {"bands", "N", "parts of the spectrum, for dispersion (default 3)", parse_int,
         SETTING(optics.bands), 3, EW_MAX_BANDS},
        {"absorption", "N", "how deeply glass tints light; 0 is clear (default 1)", parse_float,
         SETTING(optics.absorption), 0, EW_MAX_ABSORPTION},
        {"no-fresnel", NULL, "a facet that lets light through reflects none", parse_flag,
         SETTING(optics.no_fresnel)},
        {"environment", "FILE", "a panoramic image for glass to show, in place of the studio",
         parse_string, SETTING(environment)},
        {"beam-budget", "N",
         "beams for each 4 samples, past which reflections are left out (default 128)", parse_int,
         SETTING(optics.beam_budget), 1, EW_MAX_BEAM_BUDGET},
        {"show-bounces", NULL, "colour glass by how many facets its light met", parse_flag,
         SETTING(optics.show_bounces)},
        {0},
    },
};

/* It also reads the environment. */
static void check_refraction_options(settings *settings)
{
    if (!(settings->optics.dispersion > 0))
        REFUSE_ANY(settings, "needs --dispersion", "bands");
    if (!settings->environment)
        return;
    ew_environment *environment; /* it lasts as long as the program */
    ew_error error;
    ew_status status = ew_environment_load(&environment, settings->environment, &error);
    if (status != EW_OK) {
        print_error(stderr, settings->environment, status, &error);
        exit(EXIT_FAILED);
    }
    settings->optics.environment = environment;
    string_list_add(&settings->option_files, settings->environment);
}

static void prepare(settings *settings)
{
    const ew_render_style *style = &settings->style;
    check_view_options(settings);
    check_hidden_options(settings, EW_HIDDEN_NONE, true);
    refuse_together(settings, "no-lines", "conditional");
    check_look_options(settings);
    check_brick_options(settings);
    smooth_ldraw_by_default(settings);
    if (style->conditional == EW_CONDITIONAL_STENCIL && style->depth_slices > 1)
        usage_error("--conditional stencil allows one depth slice only");
    if (style->conditional == EW_CONDITIONAL_STENCIL && settings->backend == EW_BACKEND_CPU)
        usage_error(
            "--conditional stencil uses OpenGL's stencil buffer, which --backend cpu does not "
            "have: leave --backend out, or give osmesa or egl");
    settings->uses_opengl |= style->conditional == EW_CONDITIONAL_STENCIL;
    if (settings->output_is_stream)
        REFUSE_ANY(settings, "writes files beside the picture, so -o must name a file", "aov");
    check_camera_options(settings);
    check_picture_options(settings);
    check_refraction_options(settings);
}

/* What the frames of one model share. */
typedef struct {
    job *job;
    const ew_model *model;
    ew_refractor *refractor;
    ew_layout *layout;
    bool has_frames, has_solids;
    ew_solid_list open, over_budget;
} rendering;

static void add_solids(ew_solid_list *all, const ew_solid_list *more)
{
    for (uint32_t m = 0; m < more->count && m < EW_REPORTED_SOLIDS; m++) {
        uint32_t i = 0;
        while (i < all->count && strcmp(all->names[i], more->names[m]) != 0)
            i++;
        if (i == all->count && i < EW_REPORTED_SOLIDS)
            all->names[all->count++] = more->names[m];
    }
}

static void note_refraction(rendering *work, const ew_refraction_report *report)
{
    work->has_frames = true;
    if (!report->solids)
        return;
    work->has_solids = true;
    add_solids(&work->open, &report->open);
    add_solids(&work->over_budget, &report->over_budget);
    job_note(work->job,
             "beams: %" PRIu64 " visited, %" PRIu64 " culled as too dim, %" PRIu64
             " cut short, %" PRIu64 " redrawn; the deepest met %" PRIu32 " facets",
             report->visited, report->culled, report->cut_short, report->redrawn, report->deepest);
}

static void warn_of_refraction(const rendering *work)
{
    job *job = work->job;
    const ew_optics *optics = &job->settings->optics;
    for (uint32_t i = 0; i < work->open.count; i++)
        job_warn(job,
                 "%s is not closed, or is cut by another solid or the near plane: "
                 "where light finds no way through it, it is drawn as a thin sheet",
                 work->open.names[i]);
    for (uint32_t i = 0; i < work->over_budget.count; i++)
        job_warn(job,
                 "%s is too complex for --beam-budget %" PRIu32
                 ": some of its reflections and lines are left out",
                 work->over_budget.names[i], optics->beam_budget);
    if (!work->has_frames || work->has_solids)
        return;
    const char *option = first_given(job->settings, refraction_options.options);
    if (optics->ior > 1)
        job_warn(
            job,
            "nothing is transparent, so --ior has no effect; --color 47 makes a lone part clear");
    else if (!optics->ior && option)
        job_warn(job, "nothing refracts, so --%s has no effect; give --ior", option);
}

static ew_status paint_hidden_lines(ew_image *image, rendering *work, const ew_frame *frame,
                                    ew_error *error)
{
    const settings *settings = work->job->settings;
    ew_render_style style = settings->style;
    style.no_lines = false; /* hidden lines are asked for apart from the rest */
    ew_layout_options options = settings->lines.layout;
    options.line_width = ew_style_line_width(&style, image->width, image->height);
    options.draw.threads = work->job->threads;
    ew_page page;
    EW_TRY(ew_page_draw(&page, work->layout, frame, &options, error));
    EW_TRY(color_page(&page, settings, work->model, error));
    return ew_page_paint(image, &page, true);
}

static ew_status render_frame(rendering *work, const ew_frame *frame, ew_error *error)
{
    const settings *settings = work->job->settings;
    ew_render_style style;
    EW_TRY(choose_style(&style, settings, work->model, error));
    ew_image image;
    ew_refraction_report report;
    EW_TRY(ew_render_refracted(&image, &report, work->refractor, &frame->camera, &frame->selection,
                               &style, error));
    note_refraction(work, &report);
    ew_status status = EW_OK;
    if (settings->lines.layout.draw.hidden != EW_HIDDEN_NONE)
        status = paint_hidden_lines(&image, work, frame, error);
    if (status == EW_OK)
        status = save_picture(work->job, work->model, frame, &image, error);
    free(image.pixels);
    return status;
}

static ew_status render_aovs(const rendering *work, const ew_frame *frame, ew_error *error)
{
    const settings *settings = work->job->settings;
    if (!settings->aovs)
        return EW_OK;
    ew_aovs aovs;
    EW_TRY(ew_render_aovs(&aovs, job_renderer(work->job), &frame->camera, &frame->selection,
                          &settings->style, settings->aovs, error));
    ew_status status = save_aovs(work->job, work->model, &aovs, frame, error);
    ew_aovs_free(&aovs);
    return status;
}

static void drop_model(rendering *work)
{
    ew_layout_free(work->layout);
    ew_refractor_free(work->refractor);
    work->layout = NULL;
    work->refractor = NULL;
}

static ew_status set_model(rendering *work, const ew_model *model, ew_error *error)
{
    ew_renderer *renderer = job_renderer(work->job);
    drop_model(work);
    work->model = model;
    EW_TRY(ew_renderer_set_model(renderer, model, error));
    EW_TRY(ew_refractor_new(&work->refractor, renderer, &work->job->settings->optics, error));
    return ew_layout_new(&work->layout, model);
}

static ew_status render_frames(rendering *work, const ew_model *model, ew_error *error)
{
    ew_renderer_set_culling(job_renderer(work->job), !work->job->settings->no_culling);
    EW_TRY(job_name_renderer(work->job, error));
    for (size_t i = 0; i < work->job->frames.count; i++) {
        bool is_new;
        EW_TRY(advance_to_frame(&is_new, &model, work->job, &work->job->frames.items[i], error));
        if (is_new)
            EW_TRY(set_model(work, model, error));
        EW_TRY(render_frame(work, &work->job->frames.items[i], error));
        EW_TRY(render_aovs(work, &work->job->frames.items[i], error));
    }
    return EW_OK;
}

static ew_status render(job *job, const ew_model *model, ew_error *error)
{
    EW_TRY(prepare_model(&model, job, error));
    float line_width = widest_line(job->settings);
    EW_TRY(list_curved_frames(job, model, fmaxf(line_width, ew_model_widest_pass(model)), error));
    if (job->is_up_to_date)
        return EW_OK;
    rendering work = {job};
    ew_status status = render_frames(&work, model, error);
    warn_of_refraction(&work);
    drop_model(&work);
    return status;
}

const command render_command = {
    .name = "render",
    .summary = "make a shaded picture with lines",
    .examples = "edgewise render 3001 --color red -o brick.png\n"
                "edgewise render car.mpd --size 1920x1080 --view 20,-30 -o car.png\n"
                "edgewise render car.mpd --steps --fade 0.6 -o step.png\n"
                "edgewise render car.mpd --look studio --crop -o car.jpg\n"
                "edgewise render car.mpd --turntable 60 --animate 30 -o car.webp\n"
                "edgewise render 30153 --color 47 --ior diamond -o gem.png\n"
                "edgewise render car.mpd --camera views.jsonl --aov depth,id -o car.png\n"
                "edgewise render ldraw/parts --size 256 --out-dir thumbnails\n",
    .groups = (const option_group *const[]){&view_options, &camera_options, &color_options,
                                            &look_options, &brick_options, &curve_options,
                                            &picture_options, &hidden_options, &refraction_options,
                                            &aov_options, &method_options, &backend_options, NULL},
    .formats = PICTURE_FORMATS,
    .name_fields = VIEW_NAME_FIELDS,
    .prepare = prepare,
    .run = render,
};
