/* Validates what came out of a cache against the invariants in edgewise.h. A checksum shows only
 * that the bytes are as they were written, and anyone may have written them. */
#ifndef EW_CACHE_CHECK_H
#define EW_CACHE_CHECK_H

#include "edgewise.h"

/* These name what is wrong, such as "placements", or return NULL. */
const char *ew_mesh_fault(const ew_mesh *mesh);

/* Takes the model's meshes as valid. Limits, bounds and totals are for ew_model_compute_totals. */
const char *ew_model_fault(const ew_model *model);

/* The indices are uint32_t. */
bool ew_all_below(const void *indices, size_t count, uint32_t limit);

/* Whether it is UTF-8 and ends with a NUL. */
bool ew_is_valid_text(const char *text, size_t size);

#endif
