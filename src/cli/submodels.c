#include "cli/submodels.h"

#include "cli/bytes.h"

#include <stdlib.h>

bool is_empty_submodel(const ew_model *model, uint32_t group)
{
    ew_box bounds = model->groups[group].bounds;
    return bounds.min.x > bounds.max.x && !(model->flags & EW_EMPTY_BY_DESIGN);
}

ew_status choose_submodel(uint32_t *group, const ew_model *model, const char *name, int step,
                          ew_error *error)
{
    *group = name ? ew_model_find_group(model, name) : model->group_count - 1;
    if (*group == EW_NONE)
        return fail(error, EW_BAD_ARGUMENT, "has no submodel named '%s'", name);
    if (name && is_empty_submodel(model, *group))
        return fail(error, EW_BAD_INPUT, EW_NOTHING_TO_DRAW " in '%s'", name);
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

ew_color *group_colors(const ew_model *model, ew_color color)
{
    ew_color *colors = must(calloc(model->group_count, sizeof *colors));
    if (option_was_given("submodels") ||
        (option_was_given("submodel") && !option_was_given("color")))
        ew_model_group_colors(colors, model, color);
    else
        for (uint32_t g = 0; g < model->group_count; g++)
            colors[g] = color;
    return colors;
}

ew_status make_colorable(ew_model **result, job *job, const ew_model *model, ew_error *error)
{
    *result = NULL;
    if (!option_was_given("color"))
        return EW_OK;
    bool takes_color;
    TRY(ew_model_takes_color(&takes_color, model));
    if (takes_color)
        return EW_OK;
    if (ew_model_widest_pass(model) > 0)
        return fail(error, EW_BAD_ARGUMENT, "has passes, whose colours --color cannot change");
    if (!(model->flags & EW_FROM_LDRAW))
        return ew_model_unpaint(result, model);
    /* A library's parts are coloured all alike, stickers among them. */
    if (model->groups[model->group_count - 1].kind == EW_GROUP_MODEL &&
        !option_was_given("submodel"))
        job_warn(job, "nothing in it has colour 16, so --color has no effect");
    return EW_OK;
}
