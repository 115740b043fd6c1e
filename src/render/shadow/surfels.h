/* The outside of a model as a cloud of points, at most one in each cell of a grid. A coarse map is
 * made from them far sooner than from triangles, as imperfect shadow maps are (Ritschel and others,
 * 2008), and in a time that does not grow with the model. */
#ifndef EW_RENDER_SHADOW_SURFELS_H
#define EW_RENDER_SHADOW_SURFELS_H

#include "render/shadow/depth_map.h"

#include <stdatomic.h>

/* A cell's side, in the texels of the maps that it serves. Larger cells would leave holes. */
#define EW_SURFEL_SPACING 0.7f

/* The arrays are padded to a whole vector, with copies of the last point. */
typedef struct {
    float *x, *y, *z;
    ew_filter *filters; /* NULL if they are opaque */
    size_t count;
} ew_surfels;

/* A bit for each cell. */
typedef struct {
    ew_affine to_cells;
    uint32_t sides[3];
    atomic_uint *words;
} ew_surfel_grid;

/* For maps with that texel. */
ew_status ew_surfel_grid_make(ew_surfel_grid *grid, ew_box box, float texel, ew_arena *arena);

/* Marks the cells that a finer map shows. Many threads may do so at once. */
void ew_surfel_grid_mark(const ew_surfel_grid *grid, const ew_depth_map *map);

ew_status ew_surfels_of_grid(ew_surfels *surfels, const ew_surfel_grid *grid, ew_arena *arena);

/* The first of the points in each cell that is not marked. It marks them. */
ew_status ew_surfels_of_glass(ew_surfels *surfels, const ew_surfel_grid *grid,
                              const ew_glass_points *lists, size_t list_count, ew_arena *arena);

/* Fills the map's heights, and then its glass with those that have filters. */
EW_DECLARE_WIDE(void, ew_splat_surfels, const ew_depth_map *map, const ew_surfels *surfels);

#endif
