/* Layers of a picture's own view, drawn for many tiles at once and kept while they are wanted. */
#ifndef EW_RENDER_GL_REGIONS_H
#define EW_RENDER_GL_REGIONS_H

#include "render/gl/layer.h"

#include <stdatomic.h>

typedef struct ew_gl_region ew_gl_region;

/* Zeroed, it has no view. */
typedef struct {
    ew_gl_plan plan;
    int32_t width, height; /* of a region, in samples */
    int32_t columns;
    ew_gl_region *regions;
    size_t count;
    size_t bytes, most_bytes; /* of the layers that are kept */
    uint64_t clock;
    ew_arena arena;
} ew_gl_regions;

/* A layer that is kept stays so until its reader has taken 1 off the count. */
typedef struct {
    ew_gl_planes planes;
    atomic_uint *readers; /* NULL if there is no such layer */
} ew_gl_loan;

/* Lays regions of up to so many samples over a view, which may be NULL. */
ew_status ew_gl_regions_set_view(ew_gl_regions *regions, const ew_gl *gl,
                                 const ew_visible_set *visible, size_t region_samples,
                                 ew_error *error);

/* The region that holds a tile's top left corner. Any thread may ask. */
ew_rect ew_gl_region_of(const ew_gl_regions *regions, ew_rect tile);

/* Lends a layer of the job's frame, which is a region, and draws it first if there is room. `peels`
 * counts the transparent layers in front of it. It makes the context current only to draw. */
ew_status ew_gl_regions_borrow(ew_gl_loan *loan, ew_gl_regions *regions, ew_gl_device *device,
                               const ew_gl_layer_job *job, uint32_t peels, ew_error *error);

#endif
