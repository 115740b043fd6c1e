/* The order in which OpenGL draws a view, and the numbers of its primitives. Neither depends on
 * which part of the picture is drawn, so nor do ties in depth. */
#ifndef EW_RENDER_GL_PLAN_H
#define EW_RENDER_GL_PLAN_H

#include "render/visibility.h"

/* Instances are drawn in waves, and each wave may hide instances of those after it. */
#define EW_GL_WAVES 4

/* One run of one instance. Those that one instanced call can draw lie together. */
typedef struct {
    const ew_screen_bounds *item;
    uint32_t mesh, run;
    ew_range triangles; /* in the mesh; of lines, the count is theirs */
    /* Of its first triangle, or of all its lines. Numbers start at 1 and rise through a list. */
    uint32_t number;
    uint8_t wave;
    bool two_sided, mirrored;
} ew_gl_draw;

typedef EW_LIST(ew_gl_draw) ew_gl_draws;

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

/* The part of a rectangle that a list's draws can reach. It may be empty. */
ew_rect ew_gl_draws_bounds(const ew_gl_draws *draws, ew_rect rect);

/* The same of all that a layer draws. */
ew_rect ew_gl_layer_bounds(const ew_gl_plan *plan, ew_layer_kind kind, ew_rect rect);

/* The last draw whose number is at most this one, or NULL. */
const ew_gl_draw *ew_gl_draw_of(const ew_gl_draws *draws, uint32_t number);

#endif
