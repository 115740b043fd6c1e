/* One view of a scene: the instances that survive frustum culling, with screen-space AABBs, sorted
 * front to back, and the rules by which every back end draws them. */
#ifndef EW_RENDER_VISIBLE_SET_H
#define EW_RENDER_VISIBLE_SET_H

#include "base/f32x8.h"
#include "base/parallel.h"
#include "render/raster_scene.h"
#include "render/viewport.h"

typedef enum {
    EW_GLASS_BLENDED,
    EW_GLASS_MASKED, /* transparent faces are in the opaque layer, where they are shaded as clear */
    EW_GLASS_MASKED_NO_LINES, /* the same, and their lines are left out */
    EW_GLASS_SOLID,           /* glass is masked, but not cut-outs or what is wholly clear */
    EW_GLASS_SOLID_IF_NEW,    /* the same, for only the parts that the step adds */
} ew_glass_mode;

/* How one pass sees the scene. Start from ew_raster_view_default(). */
typedef struct {
    ew_affine transform;  /* comes before the view matrix; lighting ignores it */
    float clip_plane[4];  /* a user clip plane, before the transform: keeps plane . (p, 1) >= 0 */
    const bool *left_out; /* NULL, or for each of the scene's instances */
    const uint32_t *only; /* NULL, or the instances that can be in view */
    size_t only_count;
    ew_glass_mode glass;
    bool rims_glass;    /* only glass has lines, and they are faint */
    bool shows_normals; /* a face's colour is its unit normal in the eye's space, times its alpha */
} ew_raster_view;

/* The screen-space AABB of an instance and its wide lines, with their greatest reversed Z. */
typedef struct {
    ew_rect rect;
    float reversed_z;
    float line_width; /* samples: at least that of any of its lines */
    uint32_t instance;
    bool is_cut_open; /* by the near plane or by its author, so that opaque backs are drawn */
} ew_screen_bounds;

/* A line is clipped, and is then a rectangle on the screen. Each end of that has the depth of the
 * line's, under the depth bias of so many half widths, and at most EW_NEAREST_LINE.
 *
 * Its width in samples is `ink` / w, held between the two bounds; w is the mean depth of its ends,
 * or 1 in an orthographic view. Below one sample it is drawn one wide, with that width as its
 * opacity. Above EW_WIDEST_UNCAPPED it has round caps. Between the two, it overhangs its ends.
 *
 * Within `feather` samples of its sides, inward or outward, it has half of its opacity. Finer steps
 * would swell files. */
typedef struct {
    float ink, thinnest, widest;
    float feather; /* EW_FEATHER or 0 */
} ew_line_widths;

#define EW_WIDEST_UNCAPPED 5.0f
#define EW_LINE_OVERHANG 0.5f  /* half widths */
#define EW_LINE_REACH 1.125f   /* half widths from its centre line and its ends, at most */
#define EW_FEATHER 0.25f       /* samples */
#define EW_NEAREST_LINE 0.999f /* in reversed Z */

#define EW_SNAPPING 0.05f /* samples by which fixed point may move a vertex out of its box */

/* How far outside their box a mesh's faces and lines of that width may cover a sample. */
static inline float ew_line_reach(float width)
{
    return EW_SNAPPING + (width > 0 ? EW_LINE_REACH * ew_max(width, 1) / 2 + EW_FEATHER : 0);
}

/* A face that slopes by more hides a part of its own line, and a line that lies less deep behind a
 * face shows through. */
#define EW_EDGE_DEPTH_BIAS 2.0f
#define EW_CONDITIONAL_DEPTH_BIAS 4.0f

/* On a scan or a sculpt, every small bump has a silhouette. There the lines are moved away from the
 * eye, so that they show only against what lies well behind them. */
#define EW_FREEFORM_DEPTH_BIAS (-12.0f)

/* A face that is edge-on to within this angle, in radians, lets the conditional lines on both its
 * sides show; else rounding might let neither. */
#define EW_EDGE_ON 1e-5f

typedef struct {
    const ew_raster_scene *raster_scene;
    const ew_viewport *viewport;
    const ew_render_style *style;
    ew_raster_view view;
    ew_affine to_eye; /* the view matrix, with the view's transform */
    ew_line_widths lines;
    float conditional_bias;  /* in half widths */
    ew_screen_bounds *items; /* of the instances that are in view */
    uint32_t *bins;          /* of each of them, for ew_bin_query; padded to a whole vector */
    size_t count;
} ew_visible_set;

/* An instance's model-view matrix, and the user clip plane in its own space. */
typedef struct {
    ew_affine to_eye;
    float clip_plane[4];
} ew_model_view;

static inline ew_raster_view ew_raster_view_default(void)
{
    return (ew_raster_view){.transform = EW_IDENTITY};
}

/* The scene, the viewport and the style must outlive the set. */
ew_status ew_visible_set_make(ew_visible_set *visible, const ew_raster_scene *raster_scene,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_raster_view *view, ew_arena *arena);

ew_model_view ew_model_view_of(const ew_visible_set *visible, const ew_instance *instance);

/* For coarse binning, a rectangle takes a byte for each side. An item whose bins are `b` may meet
 * this rectangle only if the query minus b has all of EW_BINS_MEET set. */
uint32_t ew_bin_query(const ew_visible_set *visible, ew_rect rect);
#define EW_BINS_MEET 0x80808080u

typedef enum {
    EW_BOX_OUTSIDE,      /* wholly outside the near, the far or the user clip plane */
    EW_BOX_CROSSES_NEAR, /* so that it cannot be projected */
    EW_BOX_IN_FRONT,
} ew_box_clip;

/* Projects a box that is in front, to samples from the top left of the tile and reversed Z. Corner
 * k is at the far end of axis i where bit i of k is set. */
EW_SIMD_INLINE ew_box_clip ew_project_box(ew_vec3x8 *out, const ew_viewport *viewport,
                                          const ew_model_view *model_view, const ew_box *box,
                                          ew_rect tile)
{
    const ew_camera *camera = &viewport->camera;
    ew_vec3 low = box->min, high = box->max;
    ew_vec3x8 corners = {{low.x, high.x, low.x, high.x, low.x, high.x, low.x, high.x},
                         {low.y, low.y, high.y, high.y, low.y, low.y, high.y, high.y},
                         {low.z, low.z, low.z, low.z, high.z, high.z, high.z, high.z}};
    ew_f32x8 depth = -ew_vec3x8_dot_row(&corners, model_view->to_eye.row[2]);
    unsigned too_near = EW_F32X8_SIGNS(depth - camera->near);
    /* Adding 0 takes the sign from -0: a corner on the clip plane is inside. */
    if (too_near == EW_ALL_LANES || EW_F32X8_SIGNS(camera->far - depth) == EW_ALL_LANES ||
        EW_F32X8_SIGNS(ew_vec3x8_dot_row(&corners, model_view->clip_plane) + 0) == EW_ALL_LANES)
        return EW_BOX_OUTSIDE;
    if (too_near)
        return EW_BOX_CROSSES_NEAR;
    ew_f32x8 q = 1 / (camera->ortho ? ew_f32x8_splat(1) : depth), scale = q * viewport->focal;
    out->x = 0.5f * viewport->width - tile.left +
             ew_vec3x8_dot_row(&corners, model_view->to_eye.row[0]) * scale;
    out->y = 0.5f * viewport->height - tile.top -
             ew_vec3x8_dot_row(&corners, model_view->to_eye.row[1]) * scale;
    out->z = (camera->ortho ? depth : q) * viewport->gain + viewport->offset;
    return EW_BOX_IN_FRONT;
}

/* How a run of an instance is drawn. */
typedef struct {
    bool has_faces;      /* false where they are wholly clear */
    bool is_transparent; /* its faces belong to EW_LAYER_TRANSPARENT */
    bool is_masked;      /* see EW_GLASS_MASKED */
    bool two_sided;
    bool has_lines;
} ew_run_rules;

ew_run_rules ew_rules_of(const ew_visible_set *visible, const ew_instance *instance, uint32_t run,
                         bool is_cut_open);

/* Instances of one mesh that are of one class have the same rules. */
uint32_t ew_class_of_rules(const ew_visible_set *visible, const ew_instance *instance,
                           bool is_cut_open);
#define EW_CLASS_BITS 4

/* Runs a task for each stretch of so many instances, on the threads that the view may use. */
ew_status ew_visible_set_run(const ew_visible_set *visible, ew_stretch_task *task, void *context,
                             size_t count);

/* Whether a run's lines are the creases and derived pairs of a sticker, which are faint. */
static inline bool ew_is_sticker_rim(const ew_visible_set *visible, const ew_instance *instance,
                                     uint32_t run)
{
    return visible->raster_scene->meshes[instance->mesh].is_sticker &&
           visible->raster_scene->model->meshes[instance->mesh].runs[run].triangles.count;
}

/* Whether the selected step adds it. */
static inline bool ew_is_new(const ew_visible_set *visible, const ew_instance *instance)
{
    return instance->step >= visible->raster_scene->list.selection.step && !instance->is_back;
}

/* How far an instance of an earlier building step is faded, from 0 to 1. */
float ew_fade_of(const ew_visible_set *visible, const ew_instance *instance);

#endif
