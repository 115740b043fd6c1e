#include "cli/commands/pictures.h"

#include "cli/batch/workers.h"
#include "cli/commands/frames.h"
#include "cli/commands/look.h"
#include "cli/commands/series.h"

#include <math.h>

/* ---- Options ---- */

const option_group picture_options = {
    "Picture files",
    (const option_spec[]){
        {"crop", NULL, "trim the picture to what is drawn, plus any --margin", parse_flag,
         SETTING(picture.crop)},
        {"quality", "N",
         "make a lossy WebP or a JPEG of this quality, from 1 to 100; a WebP of 100 is lossless "
         "(default: no loss that shows in a WebP, and 92 for a JPEG)",
         parse_int, SETTING(picture.quality), 1, EW_BEST_QUALITY},
        {"lossless", NULL, "keep every pixel of a WebP exactly", parse_flag,
         SETTING(picture.lossless)},
        {"effort", "N",
         "take longer for a smaller file, from 1 to 9 (default 1 for PNG, and 2 for WebP)",
         parse_int, SETTING(picture.effort), 1, EW_MAX_EFFORT},
        {"animate", "FPS",
         "join a turntable, steps or the cameras of a file into one looping WebP, at so many "
         "frames a second",
         parse_float, SETTING(picture.frames_per_second), EW_MIN_FRAME_RATE, EW_MAX_FRAME_RATE},
        {0},
    },
};

static ew_picture_format format_of(const settings *settings)
{
    return !strcmp(settings->format, "png")    ? EW_PICTURE_PNG
           : !strcmp(settings->format, "webp") ? EW_PICTURE_WEBP
                                               : EW_PICTURE_JPEG;
}

static void check_animation(const settings *settings)
{
    const view_settings *view = &settings->view;
    const char *name = settings->name_template ? settings->name_template : "";
    if (format_of(settings) != EW_PICTURE_WEBP)
        usage_error("--animate makes a WebP: give -o FILE.webp or --format webp");
    if (view->base.turntable < 2 && !view->all_steps && view->camera_count < 2)
        usage_error("--animate has nothing to join: give --turntable, --steps, or a --camera file "
                    "with several");
    if (view->camera_count > 1)
        REFUSE_ANY(settings, "cannot be animated through several cameras: choose one --submodel",
                   "submodels");
    if (strstr(name, "{frame}") || (view->all_steps && strstr(name, "{step}")))
        usage_error("--animate joins frames and steps, so --name cannot number them");
    REFUSE_ANY(settings, "writes files for each frame, which --animate joins: run it apart", "aov");
}

static void check_jpeg(settings *settings)
{
    REFUSE_ANY(settings, "is for PNG and WebP, not JPEG", "lossless", "effort");
    if (!settings->view.background && !was_given(settings, "background"))
        settings->view.background = "white";
    const char *text = settings->view.background;
    ew_color color;
    ew_error error; /* a colour that only a model knows is laid over white */
    if (!text || (ew_color_parse(&color, text, NULL, &error) == EW_OK && color.face.a < 255))
        usage_error("a JPEG has no transparency: give an opaque --background, or use PNG or WebP");
}

void check_picture_options(settings *settings)
{
    if (find_choice(PICTURE_FORMATS, settings->format) < 0) {
        const char *option = first_given(settings, picture_options.options);
        if (option)
            usage_error("--%s is for PNG, WebP and JPEG pictures, not %s", option,
                        settings->format);
        return;
    }
    refuse_together(settings, "quality", "lossless");
    if (format_of(settings) == EW_PICTURE_PNG)
        REFUSE_ANY(settings, "is for WebP and JPEG; a PNG is lossless, and --effort shrinks it",
                   "quality");
    if (format_of(settings) == EW_PICTURE_JPEG)
        check_jpeg(settings);
    if (settings->picture.frames_per_second)
        check_animation(settings);
    if (settings->picture.crop)
        REFUSE_ANY(settings,
                   "does not go with --crop: a saved camera looks at the middle of a whole picture",
                   "aov", "save-camera");
}

static ew_picture_options file_options(const job *job)
{
    const picture_settings *given = &job->settings->picture;
    ew_picture_options options = ew_picture_default();
    options.format = format_of(job->settings);
    options.quality = given->lossless ? EW_BEST_QUALITY : (uint32_t)given->quality;
    options.effort = (uint32_t)given->effort;
    options.threads = (uint32_t)job->threads;
    return options;
}

/* ---- Cropping ---- */

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static ew_region unite(ew_region a, ew_region b)
{
    if (!a.width || !b.width)
        return a.width ? a : b;
    uint32_t x = smaller(a.x, b.x), y = smaller(a.y, b.y);
    return (ew_region){x, y, larger(a.x + a.width, b.x + b.width) - x,
                       larger(a.y + a.height, b.y + b.height) - y};
}

/* The margin ends where the picture does. Of a blank picture, the middle pixel counts as drawn. */
static ew_status crop(ew_image *image, ew_region drawn, const settings *settings, ew_error *error)
{
    if (!drawn.width)
        drawn = (ew_region){image->width / 2, image->height / 2, 1, 1};
    uint32_t margin =
        was_given(settings, "margin") ? (uint32_t)lroundf(settings->view.base.margin) : 0;
    uint32_t x = drawn.x - smaller(drawn.x, margin), y = drawn.y - smaller(drawn.y, margin);
    ew_region kept = {x, y, smaller(drawn.x + drawn.width + margin, image->width) - x,
                      smaller(drawn.y + drawn.height + margin, image->height) - y};
    return ew_image_crop(image, kept, error);
}

/* ---- Saving ---- */

/* An empty model has had its warning, and the early steps of any may well show nothing. */
static void warn_of_blank(job *job, const ew_model *model, const ew_frame *frame)
{
    const ew_selection *shown = &frame->selection;
    bool is_early =
        job->settings->view.all_steps && shown->step + 1 < model->groups[shown->group].steps.count;
    if (!ew_model_is_empty(model) && !is_early)
        job_warn(job, "a picture is blank: the camera sees nothing but the background");
}

static ew_status add_to_animation(job *job, const ew_model *model, const ew_frame *frame,
                                  const ew_image *image, bool is_last, ew_error *error)
{
    ew_animation **animation = &job->series.animation;
    ew_picture_options options = file_options(job);
    if (!*animation)
        EW_TRY(
            ew_animation_new(animation, job->settings->picture.frames_per_second, &options, error));
    EW_TRY(ew_animation_add(*animation, image, error));
    if (!is_last)
        return EW_OK;
    FILE *stream;
    EW_TRY(open_frame(&stream, job, model, frame, error));
    EW_TRY(ew_animation_write(stream, *animation, error));
    ew_animation_free(*animation);
    *animation = NULL;
    return EW_OK;
}

ew_status save_picture(job *job, const ew_model *model, const ew_frame *frame, ew_image *image,
                       ew_error *error)
{
    const settings *settings = job->settings;
    series_progress *series = &job->series;
    size_t index = series->frames_done++;
    worker_heartbeat();
    ew_rgba background;
    EW_TRY(choose_background(&background, settings, model, error));
    ew_region bounds = ew_image_bounds(image, background);
    if (job->is_rehearsal && job->is_rehearsal[index]) {
        series->drawn = unite(series->drawn, bounds);
        return EW_OK;
    }
    if (!bounds.width)
        warn_of_blank(job, model, frame);
    if (settings->picture.crop)
        EW_TRY(crop(image, series->drawn.width ? series->drawn : bounds, settings, error));
    bool is_last = index + 1 == job->frames.count ||
                   !is_same_series(settings, frame, &job->frames.items[index + 1]);
    if (is_last)
        series->drawn = (ew_region){0};
    if (settings->picture.frames_per_second)
        return add_to_animation(job, model, frame, image, is_last, error);
    FILE *stream;
    EW_TRY(open_frame(&stream, job, model, frame, error));
    ew_picture_options options = file_options(job);
    return ew_picture_write(stream, image, &options, error);
}

ew_status save_aovs(job *job, const ew_model *model, const ew_aovs *aovs, const ew_frame *frame,
                    ew_error *error)
{
    FILE *stream;
    const char *name;
    for (int i = 0; i < AOV_KINDS; i++)
        if (job->settings->aovs & 1u << i) {
            EW_TRY(job_open_companion(&stream, &name, job, aov_suffix(i), error));
            EW_TRY(ew_aov_write(stream, aovs, 1u << i, (uint32_t)job->threads, error));
        }
    EW_TRY(job_open_companion(&stream, &name, job, AOV_KEY_SUFFIX, error));
    ew_saved_camera camera = camera_of(job, model, frame);
    return ew_aovs_write_key(stream, aovs, model, &frame->selection, &camera, error);
}
