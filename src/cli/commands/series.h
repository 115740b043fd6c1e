/* A series is a run of frames that share one framing: the turns and steps of one colour, view and
 * submodel. It has one crop, and makes one animation. */
#ifndef EW_CLI_COMMANDS_SERIES_H
#define EW_CLI_COMMANDS_SERIES_H

#include "cli/batch/job.h"

bool is_same_series(const settings *settings, const ew_frame *a, const ew_frame *b);

/* Refuses frames that their files could not hold. Under --crop, it then puts rehearsals before each
 * series of several frames, so that the crop is known in time and no pixels need be kept. The
 * options are those that gave the job its frames. */
ew_status plan_series(job *job, const ew_model *model, const ew_frame_options *options,
                      ew_error *error);

#endif
