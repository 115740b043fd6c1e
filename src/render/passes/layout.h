/* What all the passes of a picture draw, in order, as one mesh that a back end can rasterise and
 * the shader can shade. */
#ifndef EW_RENDER_PASSES_LAYOUT_H
#define EW_RENDER_PASSES_LAYOUT_H

#include "render/visible_set.h"

/* The faces or the lines of one set in one pass. */
typedef struct {
    const ew_pass *pass;
    bool is_lines;
} ew_pass_layer;

/* Faces are in the eye's space. Lines are strokes on the screen, in samples right and up from its
 * middle, with their reversed Z as z. */
typedef struct {
    const ew_raster_scene *raster_scene; /* of the picture */
    const ew_render_style *style;
    ew_viewport viewport;
    ew_error *error;
    ew_arena arena;

    /* One of each for each layer. */
    EW_LIST(ew_pass_layer) layers;
    EW_LIST(ew_run) runs;
    EW_LIST(ew_pbr) materials;
    EW_LIST(ew_run_textures) textures; /* which belong to the picture's scene */

    /* Three of each for each triangle. */
    EW_LIST(ew_vec3) positions;
    EW_LIST(uint32_t) normals;
    EW_LIST(ew_uv) uvs;
    EW_LIST(ew_rgba) colors;

    EW_LIST(ew_rect) rects; /* for each triangle, in the picture's samples */
    size_t triangles_tried; /* which takes in those that cover no sample, and are left out */
} ew_pass_layout;

/* Adds the layers of an instance. The caller has set the first group of members. */
ew_status ew_lay_out_passes(ew_pass_layout *layout, const ew_instance *instance);

#endif
