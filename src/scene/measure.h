/* Sizes and totals of a whole model, worked out without flattening it. */
#ifndef EW_SCENE_MEASURE_H
#define EW_SCENE_MEASURE_H

#include "base/arena.h"

/* Refuses a model that nests too deeply or expands too far. Walks over a model rely on this. */
ew_status ew_model_check_limits(const ew_model *model, ew_arena *scratch, ew_error *error);

/* Sets the model's totals and the bounds of its groups, which are passed as writable. */
ew_status ew_model_measure(ew_model *model, ew_group *groups, ew_arena *scratch, ew_error *error);

/* The exact bounds of a group under a matrix. */
ew_box ew_group_bounds(const ew_model *model, uint32_t group, const ew_affine *matrix);

#endif
