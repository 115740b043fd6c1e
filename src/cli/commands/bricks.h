/* The studs and seams of LDraw's bricks. */
#ifndef EW_CLI_COMMANDS_BRICKS_H
#define EW_CLI_COMMANDS_BRICKS_H

#include "cli/batch/job.h"

extern const option_group brick_options;

void check_brick_options(settings *settings);

/* Gives them what --studs and --look ask for. The job owns any model that this makes. */
ew_status restyle_bricks(const ew_model **model, job *job, ew_error *error);

#endif
