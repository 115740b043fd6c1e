/* A depth-first traversal that composes matrices and colours, and numbers meshes and parts. */
#include "scene/visitor.h"

#include "base/arena.h"
#include "base/vec.h"
#include "scene/color.h"

#include <assert.h>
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

struct ew_visit_counts {
    uint32_t meshes, parts;
    bool part_goes_on; /* the next mesh belongs to the last part */
};

/* Whether a group is a model or a submodel that is within no part. */
static bool holds_parts(const ew_visit *at)
{
    return at->group == at->part_group && at->model->groups[at->group].kind == EW_GROUP_MODEL;
}

bool ew_places_part(void *context, const ew_visit *parent, const ew_placement *placement)
{
    (void)context;
    return placement->flags & EW_PLACES_GROUP && holds_parts(parent) &&
           parent->model->groups[placement->target].kind != EW_GROUP_DETAIL;
}

static bool places_no_part(void *context, const ew_visit *parent, const ew_placement *placement)
{
    return !ew_places_part(context, parent, placement);
}

ew_status ew_visit_parts(const ew_visit *group, ew_visit_function *visit, void *context)
{
    return holds_parts(group)
               ? ew_visit_children(group, &(ew_visitor){context, NULL, visit, places_no_part})
               : EW_OK;
}

static ew_status visit_group(const ew_visit *at, const ew_visitor *visitor)
{
    return visitor->group ? visitor->group(visitor->context, at) : ew_visit_children(at, visitor);
}

ew_status ew_visit_children(const ew_visit *group, const ew_visitor *visitor)
{
    const ew_model *model = group->model;
    struct ew_visit_counts *counts = group->counts;
    ew_visit child = *group;
    child.step = EW_NONE;
    ew_instance *instance = &child.instance;
    bool may_be_part = holds_parts(group);
    ew_placement_cursor cursor = ew_placements_in(model, group->group, group->step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        bool is_part = may_be_part && ew_places_part(NULL, group, placement);
        counts->part_goes_on &= !is_part;
        if (visitor->skips && visitor->skips(visitor->context, group, placement))
            continue;
        /* An instance has the steps of the outermost placement above it. */
        if (group->instance.step == EW_NONE) {
            instance->step = placement->step;
            instance->end_step = cursor.end_step;
            instance->is_back = placement->flags & EW_PLACES_AGAIN;
        }
        bool is_group = placement->flags & EW_PLACES_GROUP;
        instance->matrix = ew_affine_multiply(&group->instance.matrix, &placement->matrix);
        if (model->colors) /* one that is made only to fit a camera to may have none */
            instance->color =
                ew_color_resolve(model->colors[placement->color], group->instance.color);
        instance->mesh = is_group ? EW_NONE : placement->target;
        instance->part = counts->parts - counts->part_goes_on;
        child.mesh = is_group ? NULL : &model->meshes[placement->target];
        child.group = is_group ? placement->target : group->group;
        child.part_group = is_part ? placement->target : group->part_group;
        child.index = counts->meshes;
        if (is_group) {
            EW_TRY(visit_group(&child, visitor));
            counts->part_goes_on &= !is_part;
        } else {
            *counts = (struct ew_visit_counts){child.index + 1, instance->part + 1, true};
            EW_TRY(visitor->mesh ? visitor->mesh(visitor->context, &child) : EW_OK);
        }
    }
    return EW_OK;
}

ew_status ew_visit_instances(const ew_model *model, const ew_selection *selection,
                             const ew_affine *matrix, const ew_visitor *visitor)
{
    assert(selection->group < model->group_count);
    ew_visit root = {
        {*matrix, selection->color, .mesh = EW_NONE, .step = EW_NONE, .end_step = EW_NONE},
        model,
        .group = selection->group,
        .part_group = selection->group,
        .step = selection->step,
        .counts = &(struct ew_visit_counts){0}};
    return visit_group(&root, visitor);
}

typedef struct {
    ew_instance *items;
    size_t count;
} instance_array;

static ew_status list_instance(void *context, const ew_visit *at)
{
    instance_array *list = context;
    list->items[list->count++] = at->instance;
    return EW_OK;
}

/* `known` holds 0, or 1 + the count of a finished group. */
static size_t count_instances(size_t *known, const ew_model *model, uint32_t group, uint32_t step)
{
    size_t count = 0;
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *at; (at = ew_next_placement(&cursor));) {
        bool is_group = at->flags & EW_PLACES_GROUP;
        if (is_group && !known[at->target])
            known[at->target] = 1 + count_instances(known, model, at->target, EW_NONE);
        count += is_group ? known[at->target] - 1 : 1;
    }
    return count;
}

ew_status ew_flatten_step(ew_instance **instances, size_t *count, const ew_model *model,
                          const ew_selection *selection)
{
    if (selection->group >= model->group_count)
        return EW_BAD_ARGUMENT;
    size_t *known;
    EW_ALLOCATED(known, calloc(selection->group + 1, sizeof *known));
    size_t total = count_instances(known, model, selection->group, selection->step);
    free(known);
    instance_array list = {0};
    EW_ALLOCATED(list.items, malloc((total + 1) * sizeof *list.items));
    ew_visit_instances(model, selection, &EW_IDENTITY, &(ew_visitor){&list, list_instance});
    *instances = list.items;
    *count = list.count;
    return EW_OK;
}

ew_status ew_model_flatten(ew_instance **instances, size_t *count, const ew_model *model,
                           uint32_t group, ew_color color)
{
    return ew_flatten_step(instances, count, model, &(ew_selection){group, EW_NONE, color});
}
