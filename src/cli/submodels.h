/* Choosing and listing the submodels of a model, and the colours that they take. */
#ifndef EW_CLI_SUBMODELS_H
#define EW_CLI_SUBMODELS_H

#include "cli/command.h"

bool is_empty_submodel(const ew_model *model, uint32_t group);

/* The group of that name, or with NULL the root. It must have the step, which counts from 1. */
ew_status choose_submodel(uint32_t *group, const ew_model *model, const char *name, int step,
                          ew_error *error);

/* One group for each submodel, after those that it places, and last the root. The caller frees the
 * list. */
uint32_t *list_submodels(size_t *count, const ew_model *model);

/* The colour of each group, when the model has that one. A submodel has the colour that it is
 * placed in, unless it is picked alone and --color is given. The caller frees the list. */
ew_color *group_colors(const ew_model *model, ew_color color);

/* Makes --color work on a mesh whose faces all have colours of their own. `result` is NULL where
 * the model will do as it is. */
ew_status make_colorable(ew_model **result, job *job, const ew_model *model, ew_error *error);

#endif
