/* Long slivers, as in a fan or a pipe at a slant, fill little of their upright boxes. A tree of
 * such triangles gets closer ones. */
#ifndef EW_ACCEL_OBB_H
#define EW_ACCEL_OBB_H

#include "base/bvh.h"

/* Second boxes for the branches of a node, turned to lie along their triangles. Each half is a
 * vector from the centre to a side, and the first runs the way that the triangles do. */
typedef struct {
    ew_f32x8 centre[3], halves[3][3];
} ew_obb_node;

typedef void ew_corners_of(ew_vec3 corners[3], const void *context, uint32_t item);

/* Gives a slanted node for each of the tree's, or NULL where those fit well enough. */
ew_status ew_obb_fit(const ew_obb_node **obbs, const ew_bvh *tree, ew_corners_of *corners_of,
                     const void *context, ew_arena *arena);

#endif
