/* LDraw's colour inheritance: how a model's colour reaches its groups and faces. These passes take
 * each group once, and not each instance. */
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/placements.h"

#include <stdlib.h>

/* A group that has not been reached yet has an inherited colour. */
static void pass_color_down(ew_color *colors, const ew_model *model, uint32_t group)
{
    ew_placement_cursor cursor = ew_placements_in(model, group, EW_EVERY_STEP);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));)
        if (placement->flags & EW_PLACES_GROUP &&
            colors[placement->target].source != EW_COLOR_FIXED) {
            colors[placement->target] =
                ew_color_resolve(model->colors[placement->color], colors[group]);
            pass_color_down(colors, model, placement->target);
        }
}

void ew_model_group_colors(ew_color *colors, const ew_model *model, ew_color color)
{
    color.source = EW_COLOR_FIXED;
    for (uint32_t g = 0; g < model->group_count; g++)
        colors[g] = EW_INHERITED;
    for (uint32_t g = model->group_count; g-- > 0;)
        if (colors[g].source != EW_COLOR_FIXED) {
            colors[g] = color;
            pass_color_down(colors, model, g);
        }
}

/* Lines count only where there are no faces. */
static bool mesh_inherits(const ew_mesh *mesh, bool has_faces)
{
    for (uint32_t r = 0; r < mesh->run_count; r++)
        if (mesh->runs[r].material.color.source != EW_COLOR_FIXED &&
            (mesh->runs[r].triangles.count || !has_faces))
            return true;
    return false;
}

ew_status ew_model_takes_color(bool *takes, const ew_model *model)
{
    bool *meshes;
    EW_ALLOCATED(meshes, calloc((size_t)model->mesh_count + model->group_count, sizeof *meshes));
    bool *groups = meshes + model->mesh_count;
    for (uint32_t m = 0; m < model->mesh_count; m++)
        meshes[m] = mesh_inherits(&model->meshes[m], model->totals.triangles);
    for (uint32_t g = 0; g < model->group_count; g++) {
        ew_placement_cursor cursor = ew_placements_in(model, g, EW_NONE);
        for (const ew_placement *placement; (placement = ew_next_placement(&cursor));)
            groups[g] |= model->colors[placement->color].source != EW_COLOR_FIXED &&
                         (placement->flags & EW_PLACES_GROUP ? groups : meshes)[placement->target];
    }
    *takes = groups[model->group_count - 1];
    free(meshes);
    return EW_OK;
}

static ew_status unpaint(ew_model *model)
{
    ew_arena *arena = ew_model_arena(model);
    ew_color *colors;
    EW_NEW(colors, arena, model->color_count);
    for (uint32_t c = 0; c < model->color_count; c++)
        colors[c] = EW_INHERITED;
    model->colors = colors;
    ew_mesh *meshes;
    EW_NEW_COPY(meshes, arena, model->meshes, model->mesh_count);
    model->meshes = meshes;
    for (ew_mesh *mesh = meshes; mesh < meshes + model->mesh_count; mesh++) {
        ew_run *runs;
        EW_NEW_COPY(runs, arena, mesh->runs, mesh->run_count);
        for (ew_run *run = runs; run < runs + mesh->run_count; run++) {
            run->material.color = run->triangles.count ? EW_INHERITED : EW_INHERITED_EDGE;
            run->material.texture = EW_NONE;
        }
        mesh->runs = runs;
        mesh->texture_count = 0;
    }
    return EW_OK;
}

ew_status ew_model_unpaint(ew_model **result, const ew_model *model)
{
    ew_model *made;
    EW_ALLOCATED(made, ew_model_new());
    *made = *model;
    ew_status status = unpaint(made);
    if (status == EW_OK)
        *result = made;
    else
        ew_model_free(made);
    return status;
}
