/* A smooth contour cuts across flat faces, often just behind their silhouette, so the triangles in
 * its neighbourhood must not hide it. */
#ifndef EW_LINES_CONTOUR_NEIGHBOURHOOD_H
#define EW_LINES_CONTOUR_NEIGHBOURHOOD_H

#include "lines/contour/search.h"

#define EW_MAX_NEIGHBOURHOOD 96

/* Set the first four fields, and `count` to 0. */
typedef struct {
    const ew_mesh *mesh;
    const uint32_t *neighbours; /* from ew_find_smooth_neighbours */
    uint32_t triangle;          /* that the contour crosses */
    ew_eye eye;
    uint32_t count;
    uint32_t found[EW_MAX_NEIGHBOURHOOD];
} ew_contour_neighbourhood;

/* Whether a triangle that lies this far in front of the contour is in its neighbourhood. It is if a
 * path over smooth edges leads there, and keeps as close to the line of sight as the mesh is
 * coarse. So the other side of a thin wall is not. */
bool ew_contour_neighbourhood_has(ew_contour_neighbourhood *around, uint32_t triangle, float depth);

#endif
