/* The order in which OpenGL draws a view, and the numbers of its primitives. Neither depends on
 * which part of the picture is drawn, so nor do ties in depth. */
#ifndef EW_RENDER_GL_PLAN_H
#define EW_RENDER_GL_PLAN_H

#include "base/sort.h"
#include "render/visibility.h"

/* Instances are drawn in waves, and each wave may hide instances of those after it. */
#define EW_GL_WAVES 4

/* One run of some instances of a mesh, which one instanced call can draw. */
typedef struct {
    uint32_t mesh, run;
    ew_range places;    /* of the instances, in the list's order */
    ew_range triangles; /* in the mesh; of lines, the count is 1, since they share a number */
    /* Of the first instance's first triangle. Numbers start at 1, and rise through the triangles,
     * the instances and the list. */
    uint32_t number;
    uint8_t wave;
    bool two_sided, mirrored;
} ew_gl_draw;

/* From one draw to the next, neither the first place nor the last goes back. */
typedef struct {
    ew_gl_draw *items;
    size_t count, capacity;
    const ew_keyed *order; /* for each place, an item of the visible set as its value */
} ew_gl_draws;

typedef struct {
    const ew_visible_set *visible;
    ew_gl_draws faces, transparent, lines;
} ew_gl_plan;

/* Plans the instances that reach into a rectangle of the picture. */
ew_status ew_gl_plan_view(ew_gl_plan *plan, const ew_visible_set *visible, ew_rect rect,
                          ew_arena *arena, ew_error *error);

/* Plans what one job needs. */
ew_status ew_gl_plan_job(ew_gl_plan *plan, const ew_fill_job *job, ew_arena *arena,
                         ew_error *error);

static inline const ew_gl_draws *ew_gl_faces_of(const ew_gl_plan *plan, ew_layer_kind kind)
{
    return kind == EW_LAYER_TRANSPARENT ? &plan->transparent : &plan->faces;
}

static inline const ew_screen_bounds *ew_gl_item_at(const ew_gl_plan *plan,
                                                    const ew_gl_draws *draws, size_t place)
{
    return &plan->visible->items[draws->order[place].value];
}

static inline uint32_t ew_gl_end_of(const ew_gl_draw *draw)
{
    return draw->places.first + draw->places.count;
}

/* The part of a rectangle that a layer's draws can reach. It may be empty. */
ew_rect ew_gl_layer_bounds(const ew_gl_plan *plan, ew_layer_kind kind, ew_rect rect);

/* The last draw whose number is at most this one, or NULL. */
const ew_gl_draw *ew_gl_draw_of(const ew_gl_draws *draws, uint32_t number);

#endif
