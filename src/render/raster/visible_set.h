/* Where on the screen each instance falls, nearest first. */
#ifndef EW_RENDER_RASTER_VISIBLE_SET_H
#define EW_RENDER_RASTER_VISIBLE_SET_H

#include "render/raster/viewport.h"
#include "render/stage.h"

/* A sample of glass that is left for another method to fill. */
#define EW_HOLE ((ew_rgba){0, 0, 1, 0})

typedef enum {
    EW_GLASS_BLENDED,
    EW_GLASS_HOLES,      /* its faces hide what is behind them, and have the colour EW_HOLE */
    EW_GLASS_BARE_HOLES, /* the same, and its lines are left out */
} ew_glass_look;

/* One look at the stage. Start from ew_sight_plain(). */
typedef struct {
    ew_affine warp;       /* moves the model before the camera sees it; lighting ignores it */
    float clip_plane[4];  /* what has clip_plane . (p, 1) < 0, before the warp, is cut off */
    const bool *left_out; /* NULL, or for each of the stage's instances */
    const uint32_t *only; /* NULL, or the instances that can be in view */
    size_t only_count;
    ew_glass_look glass;
} ew_sight;

/* The samples that a box and the lines in it can reach, and their greatest nearness. */
typedef struct {
    ew_rect rect;
    float reversed_z;
    uint32_t instance;
    bool is_cut_open; /* by the near plane */
} ew_footprint;

typedef struct {
    const ew_stage *stage;
    const ew_viewport *viewport;
    const ew_render_style *style;
    ew_sight sight;
    ew_affine to_eye; /* with the warp */
    float half_line;  /* half the width of the widest line, in samples */
    ew_depth_bias line_bias;
    ew_footprint *footprints; /* of the instances that are in view */
    uint32_t *bands; /* of each of them, as ew_visible_set_bands gives; padded with zeros */
    size_t count;
} ew_visible_set;

/* From an instance's own space to the eye's. */
typedef struct {
    ew_affine to_eye;
    float clip_plane[4];
} ew_placing;

/* Lines are pulled to the eye by so many times half their width. A face that slopes by more hides
 * a part of its own line, and a line that lies less deep behind a face shows through. */
#define EW_EDGE_DEPTH_BIAS 2.0f
#define EW_CONDITIONAL_DEPTH_BIAS 4.0f

/* How far the corners of a line's ends lie from its points, in halves of its width. */
#define EW_LINE_REACH 1.125f

static inline ew_sight ew_sight_plain(void)
{
    return (ew_sight){.warp = EW_IDENTITY};
}

/* The stage, the lens and the style must outlive the survey. */
ew_status ew_visible_set_make(ew_visible_set *visible, const ew_stage *stage,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_sight *sight, ew_arena *arena);

/* The picture is cut into 16 columns and 16 rows. The low half has a bit for each column that a
 * rectangle meets, and the high half for each row. */
uint32_t ew_visible_set_bands(const ew_visible_set *visible, ew_rect rect);

ew_placing ew_visible_set_place(const ew_visible_set *visible, const ew_instance *instance);

typedef enum {
    EW_BOX_OUT,      /* wholly cut off */
    EW_BOX_CUT_OPEN, /* by the near plane, so that its corners have no place on the screen */
    EW_BOX_AHEAD,
} ew_box_place;

/* Gives the corners of a box that is ahead, as ew_depth_buffer_shows_box takes them for that tile.
 */
ew_box_place ew_visible_set_box(ew_vec3x8 *corners, const ew_visible_set *visible,
                                const ew_placing *placing, const ew_box *box, ew_rect tile);

#endif
