/* The contours that `bake` stores. */
#ifndef EW_CLI_CONTOUR_BAKE_H
#define EW_CLI_CONTOUR_BAKE_H

#include "cli/hidden_lines.h"

/* For the prepare of a command that has view_options and contour_options. */
void check_stored_views(const char *format);

/* `*result` is the model itself when there is nothing to add, else one that the caller frees. */
ew_status precompute_contours(const ew_model **result, job *job, const ew_model *model,
                              ew_error *error);

#endif
