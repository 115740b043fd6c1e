/* Frustum culling: the instances that are in view, with screen-space AABBs, sorted front to back.
 */
#ifndef EW_RENDER_RASTER_VISIBLE_SET_H
#define EW_RENDER_RASTER_VISIBLE_SET_H

#include "render/raster/viewport.h"
#include "render/raster_scene.h"

/* The key colour of a sample that is masked for refraction to fill. */
#define EW_MASK_COLOR ((ew_rgba){0, 0, 1, 0})

typedef enum {
    EW_GLASS_BLENDED,
    EW_GLASS_MASKED,          /* its faces are opaque, in the colour EW_MASK_COLOR */
    EW_GLASS_MASKED_NO_LINES, /* the same, and its lines are left out */
} ew_glass_mode;

/* How one pass sees the scene. Start from ew_raster_view_default(). */
typedef struct {
    ew_affine transform;  /* comes before the view matrix; lighting ignores it */
    float clip_plane[4];  /* a user clip plane, before the transform: keeps plane . (p, 1) >= 0 */
    const bool *left_out; /* NULL, or for each of the scene's instances */
    const uint32_t *only; /* NULL, or the instances that can be in view */
    size_t only_count;
    ew_glass_mode glass;
} ew_raster_view;

/* The screen-space AABB of an instance and its wide lines, with their greatest reversed Z. */
typedef struct {
    ew_rect rect;
    float reversed_z;
    uint32_t instance;
    bool is_cut_open; /* by the near plane */
} ew_screen_bounds;

typedef struct {
    const ew_raster_scene *raster_scene;
    const ew_viewport *viewport;
    const ew_render_style *style;
    ew_raster_view view;
    ew_affine to_eye;      /* the view matrix, with the view's transform */
    float half_line_width; /* half the width of the widest line, in samples */
    ew_depth_bias line_bias;
    ew_screen_bounds *items; /* of the instances that are in view */
    uint32_t *bin_masks;     /* of each of them, as ew_bin_mask gives; padded with zeros */
    size_t count;
} ew_visible_set;

/* An instance's model-view matrix, and the user clip plane in its own space. */
typedef struct {
    ew_affine to_eye;
    float clip_plane[4];
} ew_model_view;

/* The depth bias of lines, in half widths. A face that slopes by more hides a part of its own line,
 * and a line that lies less deep behind a face shows through. */
#define EW_EDGE_DEPTH_BIAS 2.0f
#define EW_CONDITIONAL_DEPTH_BIAS 4.0f

/* How far a line's triangles reach from its centre line and its ends, in half widths. */
#define EW_LINE_REACH 1.125f

static inline ew_raster_view ew_raster_view_default(void)
{
    return (ew_raster_view){.transform = EW_IDENTITY};
}

/* The scene, the viewport and the style must outlive the set. */
ew_status ew_visible_set_make(ew_visible_set *visible, const ew_raster_scene *raster_scene,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_raster_view *view, ew_arena *arena);

/* For coarse binning, the picture has 16 columns and 16 rows. The low half of the mask has a bit
 * for each column that a rectangle meets, and the high half for each row. */
uint32_t ew_bin_mask(const ew_visible_set *visible, ew_rect rect);

ew_model_view ew_model_view_of(const ew_visible_set *visible, const ew_instance *instance);

typedef enum {
    EW_BOX_OUTSIDE,      /* wholly outside the near, the far or the user clip plane */
    EW_BOX_CROSSES_NEAR, /* so that it cannot be projected */
    EW_BOX_IN_FRONT,
} ew_box_clip;

/* Projects a box that is in front, as ew_depth_buffer_test_box takes it for that tile. */
ew_box_clip ew_project_box(ew_vec3x8 *out, const ew_viewport *viewport,
                           const ew_model_view *model_view, const ew_box *box, ew_rect tile);

#endif
