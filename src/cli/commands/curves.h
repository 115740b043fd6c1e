/* --curves: the model with its facets bent into curves, as finely as each picture needs. */
#ifndef EW_CLI_COMMANDS_CURVES_H
#define EW_CLI_COMMANDS_CURVES_H

#include "cli/batch/job.h"

extern const option_group curve_options;

void smooth_ldraw_by_default(settings *settings);
bool wants_smooth_curves(const settings *settings, const ew_model *model);

/* Smooths a model once, to --tolerance or to the default. The job owns any model that this makes.
 */
ew_status smooth_whole_model(const ew_model **model, job *job, ew_error *error);

/* Like list_frames, but first gives the job a smoother if each frame is to have its own curves. */
ew_status list_curved_frames(job *job, const ew_model *model, float line_width, ew_error *error);

/* Like ew_model_frames, but fitted to the curves of the job's smoother, if it has one. */
ew_status fit_frames(ew_frames *frames, job *job, const ew_model *model,
                     const ew_frame_options *series, ew_error *error);

/* For each of the job's frames in turn: replaces `model` by the one that it shows. `is_new` tells
 * whether that differs from the last frame's, which is then gone. */
ew_status advance_to_frame(bool *is_new, const ew_model **model, job *job, const ew_frame *frame,
                           ew_error *error);

#endif
