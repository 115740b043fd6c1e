/* Conditional lines by the stencil method, which needs no work on the CPU for a new view. */
#ifndef EW_RENDER_GL_STENCIL_PAIRS_H
#define EW_RENDER_GL_STENCIL_PAIRS_H

#include "render/renderer.h"

/* Display lists, one for each run of each mesh, made at their first use. Zeroed, there are none. */
typedef struct {
    ew_range *of_mesh; /* the names of its lists */
    uint32_t mesh_count;
    ew_arena arena;
} ew_pair_lists;

void ew_pair_lists_clear(ew_pair_lists *lists, const ew_gl *gl);

/* Draws the pairs of the instances that are seen in a tile. */
ew_status ew_gl_draw_stencil_pairs(ew_pair_lists *lists, const ew_tile *tile);

/* Fills a display list that draws those of the pairs that show, in the current colour. It needs a
 * clear stencil and leaves one, and leaves other state for ew_finish_pairs to put back. */
void ew_compile_pairs(const ew_gl *gl, GLuint list, const ew_mesh *mesh, ew_range pairs);
void ew_finish_pairs(const ew_gl *gl);

/* Makes OpenGL take points in the eye's space to where the renderer puts them in a tile. */
void ew_load_projection(const ew_gl *gl, const ew_viewport *viewport, ew_rect tile,
                        ew_depth_bias bias);
void ew_load_model_view(const ew_gl *gl, const ew_affine *to_eye);

#endif
