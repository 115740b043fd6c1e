/* Draws the meshes that have passes. Their triangles and strokes are laid out once for a picture,
 * in batches, and each tile draws the batches that reach it. */
#ifndef EW_RENDER_GL_PASSES_H
#define EW_RENDER_GL_PASSES_H

#include "render/renderer.h"

#define EW_BATCH_TRIANGLES 64

typedef struct {
    float x, y, reversed_z, w; /* homogeneous, for perspective-correct textures */
    ew_uv uv;
    ew_rgba color; /* premultiplied */
} ew_pass_vertex;

typedef struct ew_pass_batch ew_pass_batch;

struct ew_pass_batch {
    ew_pass_batch *next;
    ew_box bounds; /* in the picture's samples */
    uint32_t count;
    ew_pass_vertex vertices[3 * EW_BATCH_TRIANGLES];
};

/* The faces or the lines of one set in one pass. */
typedef struct {
    const ew_pass *pass;
    uint32_t texture; /* among the scene's, or EW_NONE */
    bool is_lines;
    ew_pass_batch *first, *last;
} ew_pass_layer;

typedef struct {
    const ew_raster_scene *raster_scene;
    const ew_render_style *style;
    ew_viewport viewport;
    ew_error *error;
    ew_arena arena;
    EW_LIST(ew_pass_layer) layers;
    size_t triangle_count;
} ew_pass_layout;

ew_status ew_lay_out_passes(ew_pass_layout *layout, const ew_instance *instance);

/* ew_render without refraction. */
ew_status ew_render_with_passes(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                                const ew_selection *selection, const ew_render_style *style,
                                ew_error *error);

#endif
