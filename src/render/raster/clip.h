/* Clipping, which is rare: only what crosses a clip plane or the guard band needs it. */
#ifndef EW_RENDER_RASTER_CLIP_H
#define EW_RENDER_RASTER_CLIP_H

#include "render/visible_set.h"

/* Vertices are clipped to within this many samples of the middle of the tile, across and down. That
 * keeps edge functions within 32 bits. */
#define EW_GUARD_BAND 1024

#define EW_MAX_CLIPPED 10 /* a point more for each of seven planes */

/* From an instance's space to a tile. */
typedef struct {
    const ew_viewport *viewport;
    int32_t middle_x, middle_y; /* of the picture, in subsamples from the tile's top left */
    ew_model_view model_view;
} ew_projection;

typedef struct {
    int32_t x, y; /* subsamples from the top left of the tile */
    float reversed_z;
    float w; /* the depth, or 1 in an orthographic view */
} ew_raster_vertex;

/* A vertex that is not clipped must stay exactly where it is in an unclipped neighbour. */
typedef struct {
    ew_vec3 position;
    ew_raster_vertex projected;
    bool is_inside; /* else it has not been projected */
} ew_clip_vertex;

/* Each returns the number of points that are left. */
size_t ew_clip_triangle(ew_raster_vertex out[EW_MAX_CLIPPED], const ew_projection *at,
                        const ew_clip_vertex given[3]);
size_t ew_clip_line(ew_raster_vertex out[2], const ew_projection *at,
                    const ew_clip_vertex given[2]);

#endif
