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

/* Like list_frames, with room for the curves. */
ew_status list_curved_frames(job *job, const ew_model *model, float line_width, ew_error *error);

/* The model that each frame shows. Start it with the job and the prepared model, and end it whether
 * the frames succeed or not. */
typedef struct {
    job *job;
    const ew_model *model;
    ew_smoother *smoother;
    bool has_started;
} frame_models;

/* Sets `model` for a frame. `is_new` tells whether it differs from the last frame's, which is then
 * gone. */
ew_status advance_to_frame(bool *is_new, frame_models *models, const ew_frame *frame,
                           ew_error *error);
void end_frame_models(frame_models *models);

#endif
