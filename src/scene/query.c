/* Queries of a finished model: its groups by name, its bill of materials, and which of its groups
 * and faces inherit its colour. */
#include "base/text.h"
#include "base/vec.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/visitor.h"

#include <stdlib.h>
#include <string.h>

bool ew_model_is_complete(const ew_model *model)
{
    for (uint32_t i = 0; i < model->note_count; i++)
        if (model->notes[i].kind >= EW_NOTE_INCOMPLETE)
            return false;
    return true;
}

ew_selection ew_select_all(const ew_model *model)
{
    return (ew_selection){model->group_count - 1, EW_NONE, ew_color_default()};
}

uint32_t ew_model_find_group(const ew_model *model, const char *name)
{
    ew_arena scratch = {0};
    const char *wanted = ew_text_fold(&scratch, name, strlen(name));
    uint32_t found = EW_NONE;
    bool is_exact = false;
    for (uint32_t g = 0; wanted && g < model->group_count; g++) {
        const char *text = model->text + model->groups[g].name;
        char *known = ew_text_fold(&scratch, text, strlen(text));
        if (known && !strcmp(known, wanted)) {
            /* A node's submodel holds its own part of that name, and so comes after it. */
            bool is_submodel = model->groups[g].kind == EW_GROUP_MODEL;
            found = !is_exact || is_submodel ? g : found;
            is_exact = true;
            if (is_submodel || model->flags & EW_FROM_LDRAW)
                break;
        } else if (known && found == EW_NONE) {
            known[strlen(known) - strlen(ew_extension(known))] = '\0';
            found = strcmp(known, wanted) ? EW_NONE : g;
        }
    }
    ew_arena_free(&scratch);
    return found;
}

typedef struct {
    ew_arena arena;
    ew_map numbers;
    EW_LIST(ew_part_count) parts;
} inventory;

static ew_status count_parts(void *context, const ew_visit *at)
{
    inventory *found = context;
    const ew_group *group = &at->model->groups[at->group];
    if (group->kind != EW_GROUP_PART)
        return ew_visit_parts(at, count_parts, found);
    ew_part_count part = {at->model->text + group->name, at->instance.color};
    ew_digest key = ew_digest_chain((ew_digest){group->name, 0}, &part.color, sizeof part.color);
    uint32_t number;
    EW_TRY(ew_map_intern(&number, &found->numbers, &found->arena, key, found->parts.count));
    if (number == found->parts.count)
        EW_PUSH(found->parts, &found->arena, part);
    found->parts.items[number].count++;
    return EW_OK;
}

static int compare_parts(const void *left, const void *right)
{
    const ew_part_count *a = left;
    const ew_part_count *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = (a->color.code > b->color.code) - (a->color.code < b->color.code);
    return order ? order : memcmp(&a->color, &b->color, sizeof a->color);
}

static ew_status list_parts(ew_part_count **parts, size_t *count, inventory *found,
                            const ew_model *model)
{
    EW_RESERVE(found->parts, &found->arena, 1);
    ew_selection all = ew_select_all(model);
    EW_TRY(ew_visit_instances(model, &all, &EW_IDENTITY, &(ew_visitor){found, NULL, count_parts}));
    *count = found->parts.count;
    EW_ALLOCATED(*parts, malloc((*count + 1) * sizeof **parts));
    memcpy(*parts, found->parts.items, *count * sizeof **parts);
    qsort(*parts, *count, sizeof **parts, compare_parts);
    return EW_OK;
}

ew_status ew_model_parts(ew_part_count **parts, size_t *count, const ew_model *model)
{
    inventory found = {0};
    ew_status status = list_parts(parts, count, &found, model);
    ew_arena_free(&found.arena);
    return status;
}

/* ---- Colour inheritance. These passes take each group once, and not each instance. ---- */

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

/* A submodel that is only placed mirrored may have a twin that nothing places. */
static ew_color color_of_twin(const ew_color *colors, const ew_model *model, uint32_t group,
                              ew_color otherwise)
{
    const ew_group *groups = model->groups;
    if (groups[group].kind == EW_GROUP_MODEL && model->flags & EW_FROM_LDRAW)
        for (uint32_t g = group + 1; g < model->group_count; g++)
            if (groups[g].name == groups[group].name && colors[g].source == EW_COLOR_FIXED)
                return colors[g];
    return otherwise;
}

void ew_model_group_colors(ew_color *colors, const ew_model *model, ew_color color)
{
    color.source = EW_COLOR_FIXED;
    for (uint32_t g = 0; g < model->group_count; g++)
        colors[g] = EW_INHERITED;
    for (uint32_t g = model->group_count; g-- > 0;)
        if (colors[g].source != EW_COLOR_FIXED) {
            colors[g] = color_of_twin(colors, model, g, color);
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
            run->material.flags &= ~(uint32_t)(EW_PBR | EW_VERTEX_COLORS);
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
    return ew_model_hand_over(result, made, unpaint(made));
}
