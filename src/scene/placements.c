#include "scene/placements.h"

#include "base/arena.h"
#include "base/vec.h"
#include "scene/color.h"

#include <stdlib.h>

static uint32_t first_transient(const ew_model *model, uint32_t group)
{
    uint32_t low = 0, high = model->transient_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (model->transients[middle].group < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ew_range ew_group_transients(const ew_model *model, uint32_t group)
{
    uint32_t first = first_transient(model, group);
    return (ew_range){first, first_transient(model, group + 1) - first};
}

static size_t count_instances(const ew_model *model, uint32_t group, uint32_t step)
{
    size_t count = 0;
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));)
        count += placement->flags & EW_PLACES_GROUP
                     ? count_instances(model, placement->target, EW_NONE)
                     : 1;
    return count;
}

/* An instance has the steps of the outermost placement above it. */
static ew_instance *list_instances(ew_instance *next, const ew_model *model, uint32_t group,
                                   uint32_t step, const ew_instance *above)
{
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        ew_instance instance = *above;
        if (above->step == EW_NONE) {
            instance.step = placement->step;
            instance.end_step = cursor.end_step;
            instance.is_back = placement->flags & EW_PLACES_AGAIN;
        }
        instance.matrix = ew_affine_multiply(&above->matrix, &placement->matrix);
        instance.color = ew_color_resolve(model->colors[placement->color], above->color);
        instance.mesh = placement->target;
        if (placement->flags & EW_PLACES_GROUP)
            next = list_instances(next, model, placement->target, EW_NONE, &instance);
        else
            *next++ = instance;
    }
    return next;
}

ew_status ew_flatten_step(ew_instance **instances, size_t *count, const ew_model *model,
                          const ew_selection *selection)
{
    if (selection->group >= model->group_count)
        return EW_BAD_ARGUMENT;
    *count = count_instances(model, selection->group, selection->step);
    EW_ALLOCATED(*instances, malloc((*count + 1) * sizeof **instances));
    list_instances(
        *instances, model, selection->group, selection->step,
        &(ew_instance){.matrix = EW_IDENTITY, .color = selection->color, .step = EW_NONE});
    return EW_OK;
}

ew_status ew_model_flatten(ew_instance **instances, size_t *count, const ew_model *model,
                           uint32_t group, ew_color color)
{
    return ew_flatten_step(instances, count, model, &(ew_selection){group, EW_NONE, color});
}
