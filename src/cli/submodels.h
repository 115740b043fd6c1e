/* Choosing and listing the submodels of a model. */
#ifndef EW_CLI_SUBMODELS_H
#define EW_CLI_SUBMODELS_H

#include "cli/command.h"

/* The group of that name, or with NULL the root. It must have the step, which counts from 1. */
ew_status choose_submodel(uint32_t *group, const ew_model *model, const char *name, int step,
                          ew_error *error);

/* One group for each submodel, after those that it places, and last the root. The caller frees the
 * list. */
uint32_t *list_submodels(size_t *count, const ew_model *model);

#endif
