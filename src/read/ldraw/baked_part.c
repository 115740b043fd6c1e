/* Parts from a baked library. Their meshes are shared as they are, unless a stretch or another
 * crease angle changes their creases. */
#include "base/vec.h"
#include "read/ldraw/plan.h"
#include "scene/visitor.h"

#include <assert.h>

bool ew_needs_baking_again(const ew_plan *plan, const ew_variant *variant)
{
    return !ew_affine_is_rigid(&variant->stretch) ||
           variant->node->baked->crease_degrees != plan->source->crease_degrees;
}

/* `first` has the numbers that the part's first mesh and first group get. */
static ew_status renumber(ew_placement *placement, ew_builder *builder, const ew_model *part,
                          const uint32_t first[2])
{
    placement->target += first[placement->flags & EW_PLACES_GROUP];
    return ew_builder_color(&placement->color, builder, part->colors[placement->color]);
}

static ew_status share_groups(ew_builder *builder, ew_variant *variant, ew_arena *scratch)
{
    const ew_model *part = variant->node->baked;
    uint32_t first[] = {(uint32_t)builder->meshes.count, (uint32_t)builder->groups.count};
    for (uint32_t i = 0, index; i < part->mesh_count; i++)
        EW_TRY(ew_builder_mesh(&index, builder, &part->meshes[i]));
    for (const ew_group *group = part->groups; group < part->groups + part->group_count; group++) {
        ew_placement *placements;
        size_t count = group->placements.count;
        EW_NEW_COPY(placements, scratch, part->placements + group->placements.first, count);
        for (size_t i = 0; i < count; i++)
            EW_TRY(renumber(&placements[i], builder, part, first));
        EW_TRY(ew_builder_group(&variant->group, builder, part->text + group->name, group->kind,
                                placements, count, part->steps + group->steps.first,
                                group->steps.count));
        ew_range transients = ew_group_transients(part, (uint32_t)(group - part->groups));
        for (uint32_t i = 0; i < transients.count; i++) {
            ew_transient transient = part->transients[transients.first + i];
            EW_TRY(renumber(&transient.placement, builder, part, first));
            EW_TRY(ew_builder_transient(builder, &transient.placement, transient.end_step));
        }
    }
    return EW_OK;
}

/* Leaves out the creases and the derived pairs, which the bake finds afresh. */
static ew_status mesh_to_soup(ew_soup *soup, const ew_mesh *mesh, const ew_affine *matrix,
                              ew_arena *arena)
{
    ew_vec3 *points;
    ew_soup_face *faces;
    ew_soup_line *lines;
    ew_material *materials;
    ew_uv *uvs = NULL;
    ew_rgba *colors = NULL;
    const ew_rgba *vertex_colors = ew_mesh_colors(mesh);
    EW_NEW(points, arena, mesh->vertex_count);
    EW_NEW(faces, arena, mesh->triangle_count);
    EW_NEW(lines, arena, (size_t)mesh->edge_count + mesh->pair_count);
    EW_NEW(materials, arena, mesh->run_count);
    if (mesh->uvs)
        EW_NEW_ZEROED(uvs, arena, 4 * (size_t)mesh->triangle_count);
    if (vertex_colors)
        EW_NEW_ZEROED(colors, arena, 4 * (size_t)mesh->triangle_count);
    *soup =
        (ew_soup){points, faces, lines, uvs, .materials = materials, .textures = mesh->textures};
    soup->colors = colors;
    soup->pbr = ew_mesh_pbr(mesh);
    soup->point_count = mesh->vertex_count;
    soup->material_count = mesh->run_count;
    soup->texture_count = mesh->texture_count;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        points[i] = ew_transform(matrix, mesh->positions[i]);
    int mirrored = ew_determinant(matrix) < 0;
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        const ew_run *run = &mesh->runs[r];
        materials[r] = run->material;
        for (uint32_t i = 0; i < run->triangles.count; i++, soup->face_count++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + i].vertex;
            ew_soup_face face = {{v[0], v[1 + mirrored], v[2 - mirrored], EW_NONE}, r};
            faces[soup->face_count] = face;
            for (int k = 0; uvs && k < 3; k++)
                uvs[4 * soup->face_count + k] = mesh->uvs[face.point[k]];
            for (int k = 0; colors && k < 3; k++)
                colors[4 * soup->face_count + k] = vertex_colors[face.point[k]];
        }
        for (uint32_t i = 0; i < run->edges.count; i++) {
            const uint32_t *v = mesh->edges[run->edges.first + i].vertex;
            lines[soup->line_count++] = (ew_soup_line){{v[0], v[1], EW_NONE, EW_NONE}, r};
        }
        for (uint32_t i = 0; !run->triangles.count && i < run->pairs.count; i++) {
            ew_pair pair = mesh->pairs[run->pairs.first + i];
            lines[soup->line_count++] = (ew_soup_line){{pair.p0, pair.p1, pair.a, pair.b}, r};
        }
    }
    return EW_OK;
}

typedef struct {
    const ew_plan *plan;
    const ew_affine *stretch;
    EW_LIST(ew_placement) placements;
} rebaking;

static ew_status bake_again(void *context, const ew_visit *at)
{
    rebaking *part = context;
    const ew_plan *plan = part->plan;
    const ew_mesh *old = at->mesh;
    ew_affine matrix = ew_affine_multiply(part->stretch, &at->instance.matrix);
    ew_arena_reset(plan->baking);
    ew_soup soup;
    EW_TRY(mesh_to_soup(&soup, old, &matrix, plan->baking));
    ew_mesh mesh;
    EW_TRY(ew_bake_soup(&mesh, plan, &soup));
    mesh.totals.triangles = old->totals.triangles;
    mesh.totals.lines = old->totals.lines;
    mesh.totals.conditional_lines = old->totals.conditional_lines;
    ew_placement placement = {EW_IDENTITY};
    EW_TRY(ew_builder_color(&placement.color, plan->builder, at->instance.color));
    EW_TRY(ew_builder_mesh(&placement.target, plan->builder, &mesh));
    EW_PUSH(part->placements, plan->scratch, placement);
    return EW_OK;
}

ew_status ew_add_baked_part(const ew_plan *plan, ew_variant *variant)
{
    const ew_model *part = variant->node->baked;
    assert(part);
    EW_TRY(ew_library_check_baked(plan->from->library, part, variant->node->label,
                                  plan->source->error));
    for (const ew_note *note = part->notes; note < part->notes + part->note_count; note++)
        EW_TRY(ew_builder_note(plan->builder,
                               note->kind == EW_NOTE_WARNING ? EW_NOTE_LIBRARY : note->kind,
                               part->text + note->file, note->line, part->text + note->subject,
                               "%s", part->text + note->text));
    if (!ew_needs_baking_again(plan, variant))
        return share_groups(plan->builder, variant, plan->scratch);
    rebaking again = {plan, &variant->stretch};
    ew_selection whole = {.group = part->group_count - 1, .step = EW_NONE, .color = EW_INHERITED};
    EW_TRY(ew_visit_instances(part, &whole, &EW_IDENTITY, &(ew_visitor){&again, bake_again}));
    return ew_builder_group(&variant->group, plan->builder, variant->node->name, variant->kind,
                            again.placements.items, again.placements.count, NULL, 0);
}
