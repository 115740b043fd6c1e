/* From the settings to the model and the frames that a command works on. */
#ifndef EW_CLI_COMMANDS_FRAMES_H
#define EW_CLI_COMMANDS_FRAMES_H

#include "cli/batch/job.h"

/* For a command's name_fields. */
#define VIEW_NAME_FIELDS "color|size|view|submodel|step|frame"

/* Applies --color and the warps. The job owns any model that this makes. */
ew_status prepare_model(const ew_model **model, job *job, ew_error *error);

/* The frames that the settings ask for, with room for lines of that width. They last as long as the
 * job. */
ew_status list_frames(const ew_frames **frames, job *job, const ew_model *model, float line_width,
                      ew_error *error);

/* Opens the output of one of those frames. */
ew_status open_frame(FILE **stream, job *job, const ew_model *model, const ew_frame *frame,
                     ew_error *error);

#endif
