#include "cli/submodels.h"

#include "cli/bytes.h"

#include <stdlib.h>

ew_status choose_submodel(uint32_t *group, const ew_model *model, const char *name, int step,
                          ew_error *error)
{
    *group = name ? ew_model_find_group(model, name) : model->group_count - 1;
    if (*group == EW_NONE)
        return fail(error, EW_BAD_ARGUMENT, "has no submodel named '%s'", name);
    uint32_t steps = model->groups[*group].steps.count;
    if ((uint32_t)step > steps)
        return fail(error, EW_BAD_ARGUMENT, "has no step %d: the last is %u", step, steps);
    return EW_OK;
}

uint32_t *list_submodels(size_t *count, const ew_model *model)
{
    uint32_t *groups = must(calloc(model->group_count, sizeof *groups));
    digest_map seen = {0}; /* a submodel that is also placed mirrored may have several groups */
    *count = 0;
    for (uint32_t g = 0; g + 1 < model->group_count; g++) {
        const char *name = model->text + model->groups[g].name;
        if (model->groups[g].kind == EW_GROUP_MODEL && !map_put(&seen, digest_string(name), name))
            groups[(*count)++] = g;
    }
    groups[(*count)++] = model->group_count - 1;
    map_free(&seen);
    return groups;
}
