/* The feature edges that drawings need beyond a mesh's creases and pairs. */
#ifndef EW_LINES_CONTOUR_FEATURE_EDGES_H
#define EW_LINES_CONTOUR_FEATURE_EDGES_H

#include "base/arena.h"

typedef struct {
    EW_LIST(ew_line) boundaries;   /* one surface ends here */
    EW_LIST(ew_line) non_manifold; /* three surfaces or more meet here */
    /* Edges that count as flat, and so have no pair, but that do bend. In a view along one, the
     * outline would have a gap without it. */
    EW_LIST(ew_pair) slight_bends;
} ew_feature_edges;

/* All of these rewind `scratch`. */
ew_status ew_find_feature_edges(ew_feature_edges *found, const ew_mesh *mesh, ew_arena *arena,
                                ew_arena *scratch);

/* Lists the pairs across which normals are not smooth, so that no smooth contour stands in for
 * them. `pairs` has room for all. */
ew_status ew_find_hard_pairs(uint32_t *pairs, size_t *count, const ew_mesh *mesh,
                             ew_arena *scratch);

/* Gives each half-edge the triangle that it runs smoothly into, or EW_NONE. */
ew_status ew_find_smooth_neighbours(uint32_t **neighbours, const ew_mesh *mesh, ew_arena *arena,
                                    ew_arena *scratch);

#endif
