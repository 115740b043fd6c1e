/* Long slivers, as in a fan or a pipe at a slant, fill little of their upright boxes. A tree of
 * such triangles gets closer ones. */
#ifndef EW_BASE_SLANTED_H
#define EW_BASE_SLANTED_H

#include "base/box_tree.h"

/* Second boxes for the branches of a node, turned to lie along their triangles. Each half is a
 * vector from the centre to a side, and the first runs the way that the triangles do. */
typedef struct {
    ew_wide centre[3], halves[3][3];
} ew_slanted_node;

typedef void ew_corners_of(ew_vec3 corners[3], const void *context, uint32_t item);

/* Gives a slanted node for each of the tree's, or NULL where those fit well enough. */
ew_status ew_slant_tree(const ew_slanted_node **slanted, const ew_box_tree *tree,
                        ew_corners_of *corners_of, const void *context, ew_arena *arena);

#endif
