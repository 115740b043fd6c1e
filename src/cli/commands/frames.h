/* From the settings to the frames that a command works on, and their names. */
#ifndef EW_CLI_COMMANDS_FRAMES_H
#define EW_CLI_COMMANDS_FRAMES_H

#include "cli/batch/job.h"

/* For a command's name_fields. */
#define VIEW_NAME_FIELDS "color|size|view|submodel|step|frame"

/* The series that the settings ask for, with room for lines of that width. */
ew_status describe_series(ew_frame_options *series, job *job, const ew_model *model,
                          float line_width, ew_error *error);

void warn_of_frames(job *job, const ew_model *model);

/* Fills the job's frames as the settings ask, with room for lines of that width. It also
 * notes their cameras for --save-camera, and adds the rehearsals of --crop. */
ew_status list_frames(job *job, const ew_model *model, float line_width, ew_error *error);

ew_saved_camera camera_of(const job *job, const ew_model *model, const ew_frame *frame);

/* Opens the output of one of those frames. */
ew_status open_frame(FILE **stream, job *job, const ew_model *model, const ew_frame *frame,
                     ew_error *error);

#endif
