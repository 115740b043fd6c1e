/* The polar decomposition of an affine map. */
#ifndef EW_MESH_POLAR_H
#define EW_MESH_POLAR_H

#include "base/vec.h"

/* The map is `stretch`, which does not move the origin, and then `rigid`, which turns, may mirror,
 * and moves. The stretch is symmetric, so the rigid part is the nearest that there is, and the
 * stretch of a scale along the axes is that scale. A map that flattens space is all stretch. */
void ew_polar_decompose(ew_affine *rigid, ew_affine *stretch, const ew_affine *map);

#endif
