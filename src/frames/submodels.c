/* Lists and selects the submodels of a model. */
#include "base/map.h"
#include "base/vec.h"

#include <stdlib.h>

bool ew_group_is_empty(const ew_model *model, uint32_t group)
{
    return group >= model->group_count ||
           (ew_box_is_empty(model->groups[group].bounds) && !(model->flags & EW_EMPTY_BY_DESIGN));
}

ew_status ew_select(ew_selection *selection, const ew_model *model, const char *submodel,
                    uint32_t step, ew_color color, ew_error *error)
{
    uint32_t group = submodel ? ew_model_find_group(model, submodel) : model->group_count - 1;
    if (group == EW_NONE)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has no submodel named '%s'", submodel);
    if (submodel && ew_group_is_empty(model, group))
        return EW_FAIL(error, EW_BAD_INPUT, EW_NOTHING_TO_DRAW " in '%s'", submodel);
    uint32_t steps = model->groups[group].steps.count;
    if (step != EW_NONE && step >= steps)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has no step %u: the last is %u", step + 1, steps);
    if (submodel) {
        ew_color *colors;
        EW_ALLOCATED(colors, calloc(model->group_count, sizeof *colors));
        ew_model_group_colors(colors, model, color);
        color = colors[group];
        free(colors);
    }
    *selection = (ew_selection){group, step, color};
    return EW_OK;
}

ew_status ew_model_submodels(uint32_t **groups, size_t *count, const ew_model *model)
{
    uint32_t *list, length = 0, place;
    EW_ALLOCATED(list, calloc(model->group_count, sizeof *list));
    /* A submodel that is also placed mirrored may have several groups, of which the first is taken.
     */
    ew_map seen = {0};
    ew_arena scratch = {0};
    ew_status status = EW_OK;
    for (uint32_t g = 0; g + 1 < model->group_count && status == EW_OK; g++) {
        if (model->groups[g].kind != EW_GROUP_MODEL)
            continue;
        ew_digest name = ew_digest_string(model->text + model->groups[g].name);
        status = ew_map_intern(&place, &seen, &scratch, name, length);
        if (place == length)
            list[length++] = g;
    }
    ew_arena_free(&scratch);
    if (status != EW_OK) {
        free(list);
        return status;
    }
    list[length] = model->group_count - 1;
    *groups = list;
    *count = length + 1;
    return EW_OK;
}
