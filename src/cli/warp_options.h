/* --warp and --tolerance. */
#ifndef EW_CLI_WARP_OPTIONS_H
#define EW_CLI_WARP_OPTIONS_H

#include "cli/command.h"

extern const option_group warp_options;

/* Whether the warps or the tolerance depend on how the model is seen. */
bool warps_need_camera(void);

/* `*result` is the model itself when there is nothing to do, else one that the caller frees. */
ew_status apply_warps(const ew_model **result, job *job, const ew_model *model, ew_error *error);

/* A lens on the screen must not move the screen, so this is the camera that the last model's lens
 * was made for, in place of one fitted to the result. NULL without such a lens. */
const ew_camera *lens_camera(void);

#endif
