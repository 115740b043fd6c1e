/* What a group places in one of its building steps. */
#ifndef EW_SCENE_PLACEMENTS_H
#define EW_SCENE_PLACEMENTS_H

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

typedef struct {
    const ew_placement *next, *end;
    const ew_transient *transients;
    size_t transients_left;
    uint32_t step;
    uint32_t end_step; /* of the placement that was last given */
} ew_placement_cursor;

/* Among the model's transients, those of a group. */
ew_range ew_group_transients(const ew_model *model, uint32_t group);

static inline ew_placement_cursor ew_placements_in(const ew_model *model, uint32_t group,
                                                   uint32_t step)
{
    ew_range range = model->groups[group].placements;
    ew_placement_cursor cursor = {.step = step, .end_step = EW_NONE};
    if (range.count) {
        cursor.next = model->placements + range.first;
        cursor.end = cursor.next + range.count;
    }
    if (model->transient_count && step != EW_NONE) {
        range = ew_group_transients(model, group);
        cursor.transients = model->transients + range.first;
        cursor.transients_left = range.count;
    }
    return cursor;
}

/* Gives the placements that last, then the transients, then NULL. */
static inline const ew_placement *ew_next_placement(ew_placement_cursor *cursor)
{
    if (cursor->next != cursor->end && cursor->next->step <= cursor->step)
        return cursor->next++;
    while (cursor->transients_left) {
        const ew_transient *transient = cursor->transients++;
        cursor->transients_left--;
        cursor->end_step = transient->end_step;
        if (ew_step_shows(cursor->step, transient->placement.step, transient->end_step))
            return &transient->placement;
    }
    return NULL;
}

/* ew_model_flatten, for any step. */
ew_status ew_flatten_step(ew_instance **instances, size_t *count, const ew_model *model,
                          const ew_selection *selection);

#endif
