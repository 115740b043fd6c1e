#include "dice/sections.h"

#include <string.h>

ew_attributes ew_mesh_attributes(const ew_mesh *mesh)
{
    ew_section names = EW_SECTION(mesh, EW_TAG_NAMES, ew_attribute_name);
    ew_section values = EW_SECTION(mesh, EW_TAG_VALUES, float);
    ew_attributes found = {names.items, values.items};
    for (; found.count < names.count; found.count++) {
        const ew_attribute_name *name = &found.names[found.count];
        if (!memchr(name->name, '\0', sizeof name->name) || !name->size ||
            name->size > EW_MAX_ATTRIBUTE_FLOATS - found.stride)
            return (ew_attributes){0};
        found.stride += name->size;
    }
    return values.count == (uint64_t)found.stride * mesh->vertex_count ? found : (ew_attributes){0};
}

ew_attribute ew_mesh_attribute(const ew_mesh *mesh, const char *name)
{
    ew_attributes all = ew_mesh_attributes(mesh);
    for (uint32_t i = 0, offset = 0; i < all.count; offset += all.names[i++].size)
        if (!strcmp(all.names[i].name, name))
            return (ew_attribute){all.values + offset, all.names[i].size, all.stride};
    return (ew_attribute){0};
}

static bool pass_is_valid(const ew_pass *pass, const ew_mesh *mesh, uint64_t set_count)
{
    float period = 0;
    for (int i = 0; i < EW_MAX_STIPPLE; i++)
        period += pass->stipple[i] >= 0 ? pass->stipple[i] : NAN;
    return (uint64_t)pass->sets.first + pass->sets.count <= set_count &&
           (pass->texture == EW_NONE || (pass->texture < mesh->texture_count && mesh->uvs)) &&
           pass->line_width > 0 && pass->line_width <= EW_MAX_LINE_WIDTH &&
           (period == 0 || (period >= EW_MIN_STIPPLE_PERIOD && isfinite(period))) &&
           pass->blend <= EW_BLEND_MULTIPLY && pass->join <= EW_JOIN_BEVEL &&
           pass->cap <= EW_CAP_SQUARE;
}

ew_passes ew_mesh_passes(const ew_mesh *mesh)
{
    ew_section passes = EW_SECTION(mesh, EW_TAG_PASSES, ew_pass);
    ew_section sets = EW_SECTION(mesh, EW_TAG_SETS, ew_pass_set);
    ew_passes found = {passes.items, sets.items, (uint32_t)passes.count};
    for (uint32_t i = 0; i < found.count; i++)
        if (!pass_is_valid(&found.passes[i], mesh, sets.count))
            return (ew_passes){0};
    for (uint64_t i = 0; i < sets.count; i++)
        if (found.sets[i].run >= mesh->run_count)
            return (ew_passes){0};
    return found;
}

float ew_model_widest_pass(const ew_model *model)
{
    float widest = 0;
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        ew_passes all = ew_mesh_passes(&model->meshes[m]);
        for (uint32_t p = 0; p < all.count; p++)
            widest = ew_max(widest, all.passes[p].line_width);
    }
    return widest;
}

const ew_rest_link *ew_mesh_rest_link(const ew_model *model, const ew_mesh *mesh)
{
    ew_section section = EW_SECTION(mesh, EW_TAG_REST, ew_rest_link);
    const ew_rest_link *link = section.items;
    return section.count == 1 && link->mesh < model->mesh_count && link->tolerance > 0 ? link
                                                                                       : NULL;
}

bool ew_model_is_posed(const ew_model *model)
{
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const ew_rest_link *link = ew_mesh_rest_link(model, &model->meshes[i]);
        if (link && EW_SECTION(&model->meshes[link->mesh], EW_TAG_SYSTEMS, char).count)
            return true;
    }
    return false;
}

static ew_status damaged(ew_error *error)
{
    return EW_FAIL(error, EW_BAD_INPUT, "the coordinate systems of a mesh are damaged");
}

static ew_status read_system(ew_warp_chain *system, const char **text, const char *end,
                             ew_arena *arena, ew_error *error)
{
    ew_warp *warps;
    EW_NEW(warps, arena, EW_MAX_SYSTEM_WARPS);
    *system = (ew_warp_chain){warps};
    for (; *text < end && **text; *text += strlen(*text) + 1)
        if (system->count == EW_MAX_SYSTEM_WARPS ||
            ew_warp_parse(&warps[system->count++], *text, NULL, error) != EW_OK)
            return damaged(error);
    return (*text)++ < end ? EW_OK : damaged(error);
}

ew_status ew_mesh_skin(ew_skin *skin, const ew_mesh *mesh, ew_arena *arena, ew_error *error)
{
    ew_section specs = EW_SECTION(mesh, EW_TAG_SYSTEMS, char);
    ew_section weights = EW_SECTION(mesh, EW_TAG_WEIGHTS, float);
    *skin = (ew_skin){0};
    if (!specs.count)
        return EW_OK;
    const char *text = specs.items, *end = text + specs.count;
    if (end[-1])
        return damaged(error);
    ew_warp_chain *systems;
    EW_NEW(systems, arena, EW_MAX_SYSTEMS);
    *skin = (ew_skin){systems, weights.items};
    while (text < end && skin->count < EW_MAX_SYSTEMS)
        EW_TRY(read_system(&systems[skin->count++], &text, end, arena, error));
    if (text < end || weights.count != (uint64_t)skin->count * mesh->vertex_count)
        return damaged(error);
    for (uint64_t i = 0; i < weights.count; i++)
        if (!(skin->weights[i] >= 0 && skin->weights[i] <= 1))
            return damaged(error);
    return EW_OK;
}

float ew_model_straying(const ew_model *model)
{
    ew_section section = EW_SECTION(model, EW_TAG_MAX_ERROR, float);
    float distance = section.count == 1 ? *(const float *)section.items : 0;
    return distance > 0 && distance <= EW_MAX_COORDINATE ? distance : 0;
}

ew_status ew_store_max_error(ew_builder *builder, double distance)
{
    const float *kept;
    EW_NEW_COPY(kept, builder->arena, &(float){(float)distance}, 1);
    return EW_PUT_SECTION(builder->model, EW_TAG_MAX_ERROR, kept, 1, builder->arena);
}
