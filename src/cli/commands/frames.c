#include "cli/commands/frames.h"

#include "cli/commands/curves.h"
#include "cli/commands/look.h"
#include "cli/commands/series.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* Shares of the shorter side. The ground shadow needs room. */
#define USUAL_MARGIN 0.01f
#define STUDIO_MARGIN 0.07f

/* Bytes of a submodel's name that go into a file's. */
#define LONGEST_SUBMODEL_LABEL 96

/* ---- Frames ---- */

static size_t count_directions(const view_settings *given)
{
    return given->camera_count ? given->camera_count : given->directions.count;
}

/* The views are each size from each direction, or through each camera. */
static ew_view make_view(const settings *settings, size_t index, float line_width)
{
    const view_settings *given = &settings->view;
    labelled_pair size = given->sizes.items[index / count_directions(given)];
    size_t direction = index % count_directions(given);
    ew_view view = given->base;
    view.width = (uint32_t)size.first;
    view.height = (uint32_t)size.second;
    if (given->camera_count) {
        view.camera = &given->cameras[direction];
        if (!was_given(settings, "size"))
            view.width = view.height = 0;
        return view;
    }
    view.latitude = (float)given->directions.items[direction].first;
    view.longitude = (float)given->directions.items[direction].second;
    view.auto_direction = given->directions.items[direction].is_auto;
    float usual = (settings->style.look == EW_LOOK_STUDIO ? STUDIO_MARGIN : USUAL_MARGIN) *
                      (float)fmin(size.first, size.second) +
                  line_width;
    if (!was_given(settings, "margin"))
        view.margin = usual;
    else if (settings->picture.crop) /* its margin starts outside the lines */
        view.margin += usual;
    return view;
}

ew_saved_camera camera_of(const job *job, const ew_model *model, const ew_frame *frame)
{
    ew_view view = make_view(job->settings, frame->view, 0);
    return ew_camera_save(&frame->camera, &view,
                          ew_model_group_origin(model, frame->selection.group));
}

ew_status describe_series(ew_frame_options *series, job *job, const ew_model *model,
                          float line_width, ew_error *error)
{
    const view_settings *given = &job->settings->view;
    *series = given->frames;
    series->camera = job->has_lens ? &job->lens_camera : NULL;
    series->color_count = given->colors.count;
    series->view_count = given->sizes.count * count_directions(given);
    ew_color *colors;
    EW_NEW(colors, &job->arena, series->color_count);
    for (size_t i = 0; i < series->color_count; i++)
        EW_TRY(choose_color(&colors[i], given->colors.items[i], model, error));
    ew_view *views;
    EW_NEW(views, &job->arena, series->view_count);
    for (size_t i = 0; i < series->view_count; i++)
        views[i] = make_view(job->settings, i, line_width);
    series->colors = colors;
    series->views = views;
    return EW_OK;
}

void warn_of_frames(job *job, const ew_model *model)
{
    const ew_frames *frames = &job->frames;
    for (size_t i = 0; i < frames->group_count; i++)
        if (ew_group_is_empty(model, frames->groups[i]))
            job_warn(job, EW_NOTHING_TO_DRAW " in '%s'",
                     model->text + model->groups[frames->groups[i]].name);
    for (size_t i = 0; i < frames->count && !job->settings->lines.layout.sheet; i++)
        if (frames->items[i].is_cut_off)
            job_warn(job, "at this --scale, %ux%u pixels cut the model off; leave --size out",
                     frames->items[i].camera.width, frames->items[i].camera.height);
}

/* ---- Their names ---- */

/* With enough zeros for the names to sort. */
static const char *number_label(job *job, size_t number, size_t largest)
{
    int digits = snprintf(NULL, 0, "%zu", largest);
    return FORMAT_IN(&job->arena, "%0*zu", digits > 3 ? digits : 3, number);
}

/* The number keeps the files in building order, and apart. */
static const char *submodel_label(job *job, const char *name, size_t index)
{
    char *stem = output_stem(name);
    size_t length = strnlen(stem, LONGEST_SUBMODEL_LABEL);
    while (length && (stem[length] & 0xC0) == 0x80) /* within a character */
        length--;
    const char *label =
        FORMAT_IN(&job->arena, "%s-%.*s", number_label(job, index + 1, job->frames.group_count),
                  (int)length, stem);
    free(stem);
    return label;
}

typedef enum {
    FIELD_COLOR,
    FIELD_SIZE,
    FIELD_VIEW,
    FIELD_SUBMODEL,
    FIELD_STEP,
    FIELD_FRAME,
    FIELD_COUNT
} frame_field;

typedef struct {
    name_field items[FIELD_COUNT];
} frame_fields;

static frame_fields name_frame(job *job, const ew_model *model, const ew_frame *frame)
{
    const view_settings *given = &job->settings->view;
    const ew_group *group = &model->groups[frame->selection.group];
    const char *color = given->colors.items[frame->color];
    size_t step = frame->follows_steps ? frame->selection.step + 1 : group->steps.count;
    size_t directions = count_directions(given), direction = frame->view % directions;
    /* The cameras of a file are numbered as the turns of a turntable are. */
    size_t cameras = given->camera_count, turns = cameras > 1 ? cameras : given->base.turntable;
    size_t turn = cameras ? direction : frame->turn;
    bool is_still = !job->settings->picture.frames_per_second;
    return (frame_fields){{
        {"color", color + (*color == '#'), given->colors.count > 1},
        {"size",
         cameras && !was_given(job->settings, "size")
             ? FORMAT_IN(&job->arena, "%ux%u", frame->camera.width, frame->camera.height)
             : given->sizes.items[frame->view / directions].label,
         given->sizes.count > 1},
        {"view", cameras ? "camera" : given->directions.items[direction].label,
         given->directions.count > 1},
        {"submodel", submodel_label(job, model->text + group->name, frame->submodel),
         given->frames.all_submodels, ANY_NUMBERED_NAME},
        {"step", number_label(job, step, group->steps.count), given->all_steps && is_still,
         ANY_NUMBER},
        {"frame", number_label(job, turn, turns ? turns - 1 : 0), turns > 0 && is_still,
         ANY_NUMBER},
    }};
}

/* ---- Their captions ---- */

/* Such as "Dark Bluish Grey (72)". */
static const char *color_caption(job *job, const ew_model *model, const char *text)
{
    ew_color color;
    ew_error error;
    if (*text == '#' || ew_color_parse(&color, text, model, &error) != EW_OK)
        return text;
    ew_palette palette = ew_model_palette(model);
    for (const ew_named_color *at = palette.colors; at < palette.colors + palette.count; at++)
        if (at->color.code == color.code) {
            char *caption = FORMAT_IN(&job->arena, "%s (%u)", at->name, color.code);
            for (char *gap = caption; (gap = strchr(gap, '_'));)
                *gap = ' ';
            return caption;
        }
    return FORMAT_IN(&job->arena, "colour %s", text);
}

static const char *view_caption(job *job, const labelled_pair *direction)
{
    return isalpha((unsigned char)*direction->label)
               ? FORMAT_IN(&job->arena, "%s view", direction->label)
               : FORMAT_IN(&job->arena, "view %g,%g", direction->first, direction->second);
}

static const char *field_caption(job *job, const ew_model *model, const ew_frame *frame,
                                 frame_field field, const char *value)
{
    const view_settings *given = &job->settings->view;
    const ew_group *group = &model->groups[frame->selection.group];
    size_t direction = frame->view % count_directions(given);
    switch (field) {
    case FIELD_COLOR:
        return color_caption(job, model, given->colors.items[frame->color]);
    case FIELD_SIZE:
        return FORMAT_IN(&job->arena, "%s px", value);
    case FIELD_VIEW:
        return view_caption(job, &given->directions.items[direction]);
    case FIELD_SUBMODEL:
        return model->text + group->name;
    case FIELD_STEP:
        return FORMAT_IN(&job->arena, "step %u of %u", frame->selection.step + 1,
                         group->steps.count);
    default:
        return given->camera_count ? FORMAT_IN(&job->arena, "camera %zu", direction)
                                   : FORMAT_IN(&job->arena, "turned %.5g\u00B0",
                                               360.0 * frame->turn / given->base.turntable);
    }
}

/* ---- Their files ---- */

ew_status open_frame(FILE **stream, job *job, const ew_model *model, const ew_frame *frame,
                     ew_error *error)
{
    frame_fields fields = name_frame(job, model, frame);
    for (frame_field i = 0; i < FIELD_COUNT; i++)
        if (fields.items[i].varies)
            fields.items[i].caption = field_caption(job, model, frame, i, fields.items[i].value);
    return job_open_output(stream, job, fields.items, FIELD_COUNT, error);
}

/* Under --out-dir, each camera is labelled with its picture's name there. */
static ew_status save_cameras(job *job, const ew_model *model, ew_error *error)
{
    const settings *settings = job->settings;
    FILE *stream = buffer_stream(&job->result->parts[PART_CAMERAS]);
    ew_status status = EW_OK;
    for (size_t i = 0; i < job->frames.count && status == EW_OK; i++) {
        frame_fields fields = name_frame(job, model, &job->frames.items[i]);
        char *path =
            output_path(&(output_name){settings, &job->task->input, job->task->is_qualified,
                                       fields.items, EW_COUNT(fields.items)});
        ew_saved_camera camera = camera_of(job, model, &job->frames.items[i]);
        status = ew_saved_camera_write(
            stream, &camera, settings->out_dir ? path + strlen(settings->prefix) : NULL, error);
        free(path);
    }
    fclose(stream);
    return status;
}

ew_status list_frames(job *job, const ew_model *model, float line_width, ew_error *error)
{
    ew_frame_options series;
    EW_TRY(describe_series(&series, job, model, line_width, error));
    ew_frames_free(&job->frames);
    EW_TRY(fit_frames(&job->frames, job, model, &series, error));
    warn_of_frames(job, model);
    if (job->settings->view.saved_camera_file)
        EW_TRY(save_cameras(job, model, error));
    return plan_series(job, model, &series, error);
}
