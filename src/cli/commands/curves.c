#include "cli/commands/curves.h"

#include "base/vec.h"
#include "cli/commands/frames.h"

enum {
    CURVES_SMOOTH,
    CURVES_AUTHORED,
    CURVES_BY_SOURCE /* which no option names */
};

/* Shares of the diagonal. */
#define SHEET_TOLERANCE 1e-4f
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
            diagonal_of(*model) * (settings->warp.specs.count ? WARP_TOLERANCE : SHEET_TOLERANCE);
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

/* The job's smoother is of the model that it prepared. */
static ew_status smooth_for_frame(const ew_model **shown, bool *has_changed, job *job,
                                  const ew_frame *frame, ew_error *error)
{
    ew_smooth_options options = options_for(job, frame);
    return ew_smoother_apply(shown, has_changed, job->smoother, &options, error);
}

static ew_status shape_frame(const ew_model **shaped, void *job, const ew_frame *frame,
                             ew_error *error)
{
    return smooth_for_frame(shaped, NULL, job, frame, error);
}

ew_status fit_frames(ew_frames *frames, job *job, const ew_model *model,
                     const ew_frame_options *series, ew_error *error)
{
    return ew_shaped_model_frames(frames, model, series, job->smoother ? shape_frame : NULL, job,
                                  error);
}

ew_status list_curved_frames(job *job, const ew_model *model, float line_width, ew_error *error)
{
    if (smooths_each_frame(job, model))
        EW_TRY(ew_smoother_new(&job->smoother, model));
    return list_frames(job, model, line_width, error);
}

ew_status advance_to_frame(bool *is_new, const ew_model **model, job *job, const ew_frame *frame,
                           ew_error *error)
{
    *is_new = false;
    if (job->smoother)
        EW_TRY(smooth_for_frame(model, is_new, job, frame, error));
    *is_new |= frame == job->frames.items;
    return EW_OK;
}
