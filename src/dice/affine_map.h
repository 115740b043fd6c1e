/* Where a chain of warps is affine, its map in double precision. */
#ifndef EW_DICE_AFFINE_MAP_H
#define EW_DICE_AFFINE_MAP_H

#include "dice/deformation.h"

/* An affine map is an ew_warped: where 0, 0, 0 goes, and the columns of its matrix. */

/* False unless the chain is affine all over the box. */
bool ew_chain_is_affine(ew_warped *map, ew_warp_chain chain, ew_box box);

/* The factor of a map that turns, mirrors, moves and scales alike in all directions; else 0. */
double ew_uniform_scale(const ew_warped *map);

/* The placement that does, between spaces that have been mapped by `inner` and `outer`, what
 * `matrix` does between the spaces as they were. */
ew_affine ew_conjugate(const ew_warped *outer, const ew_affine *matrix, const ew_warped *inner);

ew_affine ew_map_round(const ew_warped *map);

#endif
