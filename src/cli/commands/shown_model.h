/* From the model that was loaded to the one that a command shows or writes. */
#ifndef EW_CLI_COMMANDS_SHOWN_MODEL_H
#define EW_CLI_COMMANDS_SHOWN_MODEL_H

#include "cli/batch/job.h"

/* Applies --color, the style of bricks and the warps, before which it smooths curves. The job owns
 * any model that this makes. */
ew_status prepare_model(const ew_model **model, job *job, ew_error *error);

#endif
