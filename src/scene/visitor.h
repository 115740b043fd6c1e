/* Traversal of the scene graph: a cursor over one group's placements in a building step, and on it
 * the one depth-first visitor of instances. */
#ifndef EW_SCENE_VISITOR_H
#define EW_SCENE_VISITOR_H

#include "base/status.h"

/* As a step, stands for all that any step shows. EW_NONE stands for the finished group. */
#define EW_EVERY_STEP (EW_NONE - 1)

static inline bool ew_step_shows(uint32_t step, uint32_t first_step, uint32_t end_step)
{
    return step == EW_EVERY_STEP ||
           (first_step <= step && (step < end_step || end_step == EW_NONE));
}

static inline bool ew_instance_shows(const ew_instance *instance, uint32_t step)
{
    return ew_step_shows(step, instance->step, instance->end_step);
}

/* For a group that a caller of the library names. */
static inline ew_status ew_check_group(const ew_model *model, uint32_t group, ew_error *error)
{
    return group < model->group_count
               ? EW_OK
               : EW_FAIL(error, EW_BAD_ARGUMENT, "the model has no such group");
}

/* ---- The placements of one group ---- */

typedef struct {
    const ew_model *model;
    ew_range placements, transients; /* those that are left */
    uint32_t step;
    uint32_t end_step; /* of the placement that was last given */
} ew_placement_cursor;

/* Among the model's transients, those of a group. */
ew_range ew_group_transients(const ew_model *model, uint32_t group);

static inline ew_placement_cursor ew_placements_in(const ew_model *model, uint32_t group,
                                                   uint32_t step)
{
    bool has_transients = model->transient_count && step != EW_NONE;
    return (ew_placement_cursor){model, model->groups[group].placements,
                                 has_transients ? ew_group_transients(model, group) : (ew_range){0},
                                 step, EW_NONE};
}

/* Gives what the step shows of the finished group, then of the transients, and then NULL. */
static inline const ew_placement *ew_next_placement(ew_placement_cursor *cursor)
{
    const ew_placement *placements = cursor->model->placements;
    if (cursor->placements.count && placements[cursor->placements.first].step <= cursor->step) {
        cursor->placements.count--;
        return &placements[cursor->placements.first++];
    }
    while (cursor->transients.count) {
        const ew_transient *transient = &cursor->model->transients[cursor->transients.first++];
        cursor->transients.count--;
        cursor->end_step = transient->end_step;
        if (ew_step_shows(cursor->step, transient->placement.step, transient->end_step))
            return &transient->placement;
    }
    return NULL;
}

/* ---- The instance visitor ----
 *
 * It numbers parts from 0 in drawing order, and the meshes of a part come together. A part is the
 * outermost EW_GROUP_PART with all that is in it, or else a run of the meshes and details that a
 * model or submodel places between its parts. Only visited meshes count, so a part that is empty or
 * skipped takes no number. */

/* A mesh or a group, as the visitor reaches it. */
typedef struct {
    ew_instance instance; /* of a group: mesh is EW_NONE, and part is that of its first mesh */
    const ew_model *model;
    const ew_mesh *mesh; /* NULL for a group */
    uint32_t group;      /* the group itself, or that which places the mesh */
    uint32_t part_group; /* the part that it belongs to, or the model in which it lies loose */
    uint32_t index;      /* how many meshes came before: its place in ew_flatten_step's list */
    uint32_t step;       /* in which a group is entered: below the root, EW_NONE */
    struct ew_visit_counts *counts;
} ew_visit;

/* A status other than EW_OK ends the traversal, which returns it. */
typedef ew_status ew_visit_function(void *context, const ew_visit *at);

/* Any of the functions may be NULL. */
typedef struct {
    void *context;
    ew_visit_function *mesh;
    /* Gets each group, the root too, and enters it by calling ew_visit_children, or does not. With
     * NULL, every group is entered. */
    ew_visit_function *group;
    /* Culls a placement before any work is done on it. */
    bool (*skips)(void *context, const ew_visit *parent, const ew_placement *placement);
} ew_visitor;

/* Visits a selection, whose group must exist, under a matrix. */
ew_status ew_visit_instances(const ew_model *model, const ew_selection *selection,
                             const ew_affine *matrix, const ew_visitor *visitor);

/* Enters a group. The visitor may differ from that above, and `group` may be a copy with another
 * matrix, colour or step. */
ew_status ew_visit_children(const ew_visit *group, const ew_visitor *visitor);

/* Enters a group for only the parts and submodels that it places, if it is within no part. */
ew_status ew_visit_parts(const ew_visit *group, ew_visit_function *visit, void *context);

/* Whether a placement is one of those. It can serve as `skips`. */
bool ew_places_part(void *context, const ew_visit *parent, const ew_placement *placement);

/* ew_model_flatten, for any step. */
ew_status ew_flatten_step(ew_instance **instances, size_t *count, const ew_model *model,
                          const ew_selection *selection);

#endif
