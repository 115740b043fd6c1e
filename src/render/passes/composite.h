/* The depth test, depth write and blending of passes, within one tile. */
#ifndef EW_RENDER_PASSES_COMPOSITE_H
#define EW_RENDER_PASSES_COMPOSITE_H

#include "render/passes/layout.h"
#include "render/renderer.h"

#define EW_PASS_CHUNK 64 /* triangles */

typedef struct ew_pass_canvas ew_pass_canvas;

typedef struct {
    const ew_pass_layout *layout;
    ew_visible_set faces, strokes; /* two views of the layout's mesh */
    const ew_rect *chunks;         /* each encloses the rectangles of EW_PASS_CHUNK triangles */
    ew_pass_canvas *canvases[EW_MAX_THREADS]; /* made at first use; the caller frees them */
} ew_compositor;

/* Draws all layers over the tile's opaque one. The context is an ew_compositor. */
ew_tile_task ew_composite_passes;

#endif
