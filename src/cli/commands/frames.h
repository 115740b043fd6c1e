/* From the settings to the colours, the model and the frames that a command works on. */
#ifndef EW_CLI_COMMANDS_FRAMES_H
#define EW_CLI_COMMANDS_FRAMES_H

#include "cli/batch/job.h"

/* For a command's name_fields. */
#define VIEW_NAME_FIELDS "color|size|view|submodel|step|frame"

/* As ew_color_parse, with a suggestion for a mistyped name. */
ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error);

ew_status choose_background(ew_rgba *chosen, const settings *settings, const ew_model *model,
                            ew_error *error);

/* Sets a page's background and ink. */
ew_status color_page(ew_page *page, const settings *settings, const ew_model *model,
                     ew_error *error);

/* Applies --color and the warps. The job owns any model that this makes. */
ew_status prepare_model(const ew_model **model, job *job, ew_error *error);

/* Fills the job's frames as the settings ask, with room for lines of that width. It also
 * notes their cameras for --save-camera. */
ew_status list_frames(job *job, const ew_model *model, float line_width, ew_error *error);

ew_saved_camera camera_of(const job *job, const ew_model *model, const ew_frame *frame);

/* Opens the output of one of those frames. */
ew_status open_frame(FILE **stream, job *job, const ew_model *model, const ew_frame *frame,
                     ew_error *error);

#endif
