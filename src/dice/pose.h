/* Poses a rest shape by its own coordinate systems. */
#ifndef EW_DICE_POSE_H
#define EW_DICE_POSE_H

#include "scene/builder.h"

/* Adds the rest shape, whose arrays are in the builder's arena, and then the mesh that is diced
 * from it, whose index is the result. A tolerance of 0 means the usual one. */
ew_status ew_pose_rest_shape(uint32_t *index, ew_builder *builder, const ew_mesh *rest,
                             float tolerance, float crease_degrees, ew_error *error);

#endif
