/* --warp and --tolerance. */
#ifndef EW_CLI_WARP_OPTIONS_H
#define EW_CLI_WARP_OPTIONS_H

#include "cli/command.h"

extern const option_group warp_options __attribute__((weak));

/* `*result` is the model itself when there is nothing to do, else one that the caller frees. */
ew_status apply_warps(const ew_model **result, job *job, const ew_model *model, ew_error *error)
    __attribute__((weak));

#endif
