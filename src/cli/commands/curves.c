#include "cli/commands/curves.h"

#include "base/vec.h"
#include "cli/commands/frames.h"

enum {
    CURVES_SMOOTH,
    CURVES_AUTHORED,
    CURVES_BY_SOURCE /* which no option names */
};

/* The default margin holds a bulge of this share of a model's width, in perspective too. That of a
 * 16-gon as wide as the model is 0.0096, and a ball's twice as much. */
#define HELD_BULGE 0.007f

/* Shares of the diagonal. The first is for a sheet, or a model that a camera is fitted to. */
#define FINE_TOLERANCE 1e-4f
#define WARP_TOLERANCE 5e-4f

const option_group curve_options = {
    "Curves",
    (const option_spec[]){
        {"curves", "smooth|authored",
         "bend the facets of round shapes into true curves, or keep them (default: smooth for a "
         "render of LDraw, else authored)",
         parse_choice, SETTING(shape.curves)},
        {0},
    },
};

void smooth_ldraw_by_default(settings *settings)
{
    if (!was_given(settings, "curves"))
        settings->shape.curves = CURVES_BY_SOURCE;
}

bool wants_smooth_curves(const settings *settings, const ew_model *model)
{
    if (settings->shape.curves == CURVES_BY_SOURCE)
        return model->flags & EW_FROM_LDRAW;
    return was_given(settings, "curves") && settings->shape.curves == CURVES_SMOOTH;
}

static ew_smooth_options options_for(const job *job, const ew_frame *frame)
{
    const warp_settings *given = &job->settings->warp;
    ew_smooth_options options = ew_smooth_default();
    options.threads = (uint32_t)job->threads;
    options.tolerance = given->tolerance;
    if (frame && (given->in_pixels || !given->tolerance)) {
        options.camera = &frame->camera;
        options.group = frame->selection.group;
    }
    return options;
}

/* A warp may move anything into view, so pixels are measured at the middle of the model. */
static ew_status pixels_to_units(double *tolerance, job *job, const ew_model *model,
                                 ew_error *error)
{
    ew_frame_options series;
    ew_frames frames;
    EW_TRY(describe_series(&series, job, model, 0, error));
    EW_TRY(ew_model_frames(&frames, model, &series, error));
    float most = FLT_MIN;
    for (const ew_frame *at = frames.items; at < frames.items + frames.count; at++) {
        ew_vec3 middle = ew_box_centre(model->groups[at->selection.group].bounds);
        float distance = at->camera.ortho ? 1 : ew_length(ew_sub(middle, at->camera.eye));
        most = ew_max(most, at->camera.focal / distance);
    }
    ew_frames_free(&frames);
    *tolerance /= most;
    return EW_OK;
}

static float diagonal_of(const ew_model *model)
{
    return ew_box_is_empty(model->totals.bounds) ? 0 : ew_box_diagonal(model->totals.bounds);
}

ew_status smooth_whole_model(const ew_model **model, job *job, ew_error *error)
{
    ew_smooth_options options = options_for(job, NULL);
    const settings *settings = job->settings;
    if (!options.tolerance && (settings->warp.specs.count || settings->lines.layout.sheet))
        options.tolerance =
            diagonal_of(*model) * (settings->warp.specs.count ? WARP_TOLERANCE : FINE_TOLERANCE);
    if (settings->warp.in_pixels)
        EW_TRY(pixels_to_units(&options.tolerance, job, *model, error));
    ew_model *smooth;
    EW_TRY(ew_model_smooth(&smooth, *model, &options, error));
    if (smooth)
        *model = job_own(job, smooth);
    return EW_OK;
}

/* A warped model was smoothed before its warps, and a sheet has cameras of its own. */
static bool smooths_each_frame(const job *job, const ew_model *model)
{
    return wants_smooth_curves(job->settings, model) && !job->settings->warp.specs.count &&
           !job->settings->lines.layout.sheet;
}

/* The middle one of the box's three sizes: no view of the model is narrower. */
static float least_width(ew_box box)
{
    ew_vec3 size = ew_sub(box.max, box.min);
    return ew_max(ew_min(size.x, size.y), ew_min(ew_max(size.x, size.y), size.z));
}

/* The model to fit a group's cameras to, or NULL where the margin has room for any bulge. It
 * depends on no camera and no other group, so each picture is framed as it would be alone. */
static ew_status smooth_for_fitting(ew_model **fitted, const job *job, const ew_model *model,
                                    uint32_t group, ew_error *error)
{
    ew_box box = model->groups[group].bounds;
    *fitted = NULL;
    if (ew_box_is_empty(box))
        return EW_OK;
    bool is_exact = was_given(job->settings, "margin") || was_given(job->settings, "scale");
    ew_smooth_options options = ew_smooth_default();
    options.threads = (uint32_t)job->threads;
    options.group = group;
    options.tolerance =
        is_exact ? FINE_TOLERANCE * ew_box_diagonal(box) : HELD_BULGE * least_width(box);
    return ew_model_smooth(fitted, model, &options, error);
}

/* Replaces the cameras of one of the job's submodels, if its name finds it. */
static ew_status refit_submodel(job *job, const ew_model *fitted, uint32_t group,
                                ew_frame_options series, ew_error *error)
{
    series.all_submodels = false;
    series.submodel = fitted->text + fitted->groups[group].name;
    if (ew_group_is_empty(fitted, group) || ew_model_find_group(fitted, series.submodel) != group)
        return EW_OK;
    ew_frames own;
    EW_TRY(ew_model_frames(&own, fitted, &series, error));
    for (size_t i = 0, next = 0; i < job->frames.count && next < own.count; i++) {
        ew_frame *frame = &job->frames.items[i];
        if (frame->selection.group != group)
            continue;
        frame->camera = own.items[next].camera;
        frame->is_cut_off = own.items[next++].is_cut_off;
    }
    ew_frames_free(&own);
    return EW_OK;
}

/* `fitted` suits the last of the groups that are shown. */
static ew_status list_fitted_frames(job *job, const ew_model *model, const ew_model *fitted,
                                    float line_width, ew_error *error)
{
    ew_frame_options series;
    EW_TRY(describe_series(&series, job, model, line_width, error));
    ew_frames_free(&job->frames);
    EW_TRY(ew_model_frames(&job->frames, fitted, &series, error));
    for (size_t i = 0; i + 1 < job->frames.group_count; i++) {
        uint32_t group = job->frames.groups[i];
        ew_model *own;
        EW_TRY(smooth_for_fitting(&own, job, model, group, error));
        ew_status status = own || fitted != model
                               ? refit_submodel(job, own ? own : model, group, series, error)
                               : EW_OK;
        ew_model_free(own);
        EW_TRY(status);
    }
    return settle_frames(job, fitted, &series, error);
}

ew_status list_curved_frames(job *job, const ew_model *model, float line_width, ew_error *error)
{
    if (!smooths_each_frame(job, model))
        return list_frames(job, model, line_width, error);
    ew_selection last;
    EW_TRY(ew_select(&last, model, job->settings->view.frames.submodel, EW_NONE, ew_color_default(),
                     error));
    ew_model *fitted;
    EW_TRY(smooth_for_fitting(&fitted, job, model, last.group, error));
    ew_status status = list_fitted_frames(job, model, fitted ? fitted : model, line_width, error);
    ew_model_free(fitted);
    return status;
}

ew_status advance_to_frame(bool *is_new, frame_models *models, const ew_frame *frame,
                           ew_error *error)
{
    bool is_first = !models->has_started;
    models->has_started = true;
    if (is_first && smooths_each_frame(models->job, models->model))
        EW_TRY(ew_smoother_new(&models->smoother, models->model));
    *is_new = false;
    if (models->smoother) {
        ew_smooth_options options = options_for(models->job, frame);
        EW_TRY(ew_smoother_apply(&models->model, is_new, models->smoother, &options, error));
    }
    *is_new |= is_first;
    return EW_OK;
}

void end_frame_models(frame_models *models)
{
    ew_smoother_free(models->smoother);
}
