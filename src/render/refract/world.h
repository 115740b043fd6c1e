/* All that beams can meet. LDraw's studs are instances of their own, so the instances of one part
 * are joined into a body, which is one solid if it is glass. */
#ifndef EW_RENDER_REFRACT_WORLD_H
#define EW_RENDER_REFRACT_WORLD_H

#include "render/refract/hull.h"
#include "render/stage.h"

#include <pthread.h>
#include <stdatomic.h>

/* What bodies of one shape share. */
typedef struct {
    const char *name;
    ew_range pieces; /* of the first such body */
    _Atomic(const ew_shape *) shape;

    /* Of the picture that is being made. */
    atomic_uint_fast64_t entered, leaked; /* rays */
    atomic_bool is_over_budget;
} ew_kind;

typedef struct {
    ew_range pieces; /* among the stage's instances */
    ew_kind *kind;
    ew_affine to_shape;
    ew_box bounds;
    const ew_hull *hull;  /* NULL unless it is convex and nothing else comes near */
    size_t cluster_count; /* which is what drawing it costs */
    bool refracts;
    bool has_lines, has_opaque_faces, has_glass;
} ew_body;

/* A zeroed world is empty. */
typedef struct {
    const ew_stage *stage;
    const ew_optics *optics;
    EW_LIST(ew_body) bodies;
    EW_LIST(ew_kind *) kinds;
    ew_bvh tree;
    size_t solid_count;
    bool disperses;
    float touch; /* faces that are nearer than this touch */

    pthread_mutex_t lock; /* guards the rest */
    size_t triangle_count;
    ew_arena arena, scratch;
} ew_world;

/* Takes the stage's selection. If nothing in it refracts, the world is left without solids. */
ew_status ew_world_build(ew_world *world, const ew_stage *stage, const ew_optics *optics,
                         ew_error *error);
void ew_world_clear(ew_world *world);

/* Makes the shape at its first use. Any thread may call it. */
ew_status ew_world_shape(const ew_shape **shape, ew_world *world, const ew_body *body,
                         ew_error *error);

static inline const ew_instance *ew_body_piece(const ew_world *world, const ew_body *body,
                                               uint32_t piece)
{
    return &world->stage->instances[body->pieces.first + piece];
}

#endif
