/* How finely each mesh of a model is smoothed. */
#ifndef EW_DICE_CURVES_LEVELS_H
#define EW_DICE_CURVES_LEVELS_H

#include "base/arena.h"

typedef struct {
    float tolerance;         /* in the model's units; 0 where the mesh is not seen */
    uint32_t most_triangles; /* that it may come to have */
} ew_curve_level;

/* Fills a level for each mesh. With a camera they are quantised, so that similar views share them.
 * `scratch` is rewound. */
ew_status ew_choose_curve_levels(ew_curve_level *levels, const ew_model *model,
                                 const ew_smooth_options *options, ew_arena *scratch);

#endif
