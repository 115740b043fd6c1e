#include "cache/check.h"

#include "base/text.h"
#include "base/vec.h"
#include "scene/builder.h"
#include "scene/camera.h"
#include "scene/material.h"

#include <string.h>

/* How far a placement may be from rigid. Rounding in a source comes nowhere near this. */
#define MAX_STRETCH 2.0f

/* The loops over vertices and indices have no branches, so that they become SIMD. */

static bool all_within(const void *floats, size_t count, float limit)
{
    const float *values = floats;
    unsigned valid = 1;
    for (size_t i = 0; i < count; i++)
        valid &= fabsf(values[i]) <= limit;
    return valid;
}

bool ew_all_below(const void *indices, size_t count, uint32_t limit)
{
    const uint32_t *values = indices;
    unsigned valid = 1;
    for (size_t i = 0; i < count; i++)
        valid &= values[i] < limit;
    return valid;
}

static bool all_inside(const ew_vec3 *points, size_t count, ew_box box)
{
    unsigned valid = 1;
    for (size_t i = 0; i < count; i++)
        valid &= (points[i].x >= box.min.x) & (points[i].x <= box.max.x) &
                 (points[i].y >= box.min.y) & (points[i].y <= box.max.y) &
                 (points[i].z >= box.min.z) & (points[i].z <= box.max.z);
    return valid;
}

static bool color_is_valid(ew_color color)
{
    return color.source <= EW_COLOR_INHERITED_EDGE && color.finish <= EW_FINISH_FABRIC;
}

/* Whether a range starts at `end` and lies within the total. Moves `end` past it. */
static bool is_next_range(ew_range range, uint64_t *end, uint32_t total)
{
    bool valid = range.count ? range.first == *end : range.first <= total;
    *end += range.count;
    return valid && *end <= total;
}

static bool material_is_valid(const ew_material *material, const ew_mesh *mesh)
{
    return color_is_valid(material->color) &&
           (material->texture == EW_NONE ||
            (material->texture < mesh->texture_count && mesh->uvs)) &&
           isfinite(material->ior) && material->ior >= 0 && isfinite(material->dispersion) &&
           material->dispersion >= 0;
}

static bool pbr_is_valid(const ew_mesh *mesh, const ew_run *run)
{
    const ew_pbr *pbr = ew_run_pbr(mesh, run);
    return !pbr ||
           (ew_pbr_is_valid(pbr, mesh->uvs ? mesh->texture_count : 0) &&
            (pbr->alpha_mode == EW_ALPHA_BLEND || run->material.color.source != EW_COLOR_FIXED ||
             run->material.color.face.a == 255));
}

static bool runs_are_valid(const ew_mesh *mesh)
{
    uint64_t triangles = 0, edges = 0, creases = 0, pairs = 0;
    for (uint32_t i = 0; i < mesh->run_count; i++) {
        const ew_run *run = &mesh->runs[i];
        if (!material_is_valid(&run->material, mesh) || !pbr_is_valid(mesh, run) ||
            !is_next_range(run->triangles, &triangles, mesh->triangle_count) ||
            !is_next_range(run->edges, &edges, mesh->edge_count) ||
            !is_next_range(run->creases, &creases, mesh->crease_count) ||
            !is_next_range(run->pairs, &pairs, mesh->pair_count))
            return false;
    }
    return triangles == mesh->triangle_count && edges == mesh->edge_count &&
           creases == mesh->crease_count && pairs == mesh->pair_count;
}

static bool totals_are_valid(const ew_mesh *mesh)
{
    const ew_totals *totals = &mesh->totals;
    const double sizes[] = {totals->area, totals->signed_volume, totals->vector_area[0],
                            totals->vector_area[1], totals->vector_area[2]};
    for (size_t i = 0; i < EW_COUNT(sizes); i++)
        if (!(fabs(sizes[i]) <= FLT_MAX))
            return false;
    return totals->triangles <= EW_MAX_PRIMITIVES && totals->lines <= EW_MAX_PRIMITIVES &&
           totals->conditional_lines <= EW_MAX_PRIMITIVES && totals->pairs == mesh->pair_count &&
           totals->creases == mesh->crease_count && all_within(&totals->bounds, 6, FLT_MAX) &&
           (mesh->drawn_vertex_count || ew_box_is_empty(totals->bounds));
}

const char *ew_mesh_fault(const ew_mesh *mesh)
{
    size_t drawn = mesh->drawn_vertex_count;
    if (!totals_are_valid(mesh))
        return "totals";
    if (drawn > mesh->vertex_count || !all_inside(mesh->positions, drawn, mesh->totals.bounds) ||
        !all_within(mesh->positions + drawn, 3 * (mesh->vertex_count - drawn), FLT_MAX))
        return "positions";
    if (mesh->uvs && !all_within(mesh->uvs, 2 * (size_t)mesh->vertex_count, FLT_MAX))
        return "texture coordinates";
    if (!ew_all_below(mesh->triangles, 3 * (size_t)mesh->triangle_count, mesh->drawn_vertex_count))
        return "triangles";
    if (!ew_all_below(mesh->edges, 2 * (size_t)mesh->edge_count, mesh->drawn_vertex_count))
        return "edges";
    if (!ew_all_below(mesh->creases, 2 * (size_t)mesh->crease_count, mesh->drawn_vertex_count))
        return "creases";
    if (!ew_all_below(mesh->pairs, 4 * (size_t)mesh->pair_count, mesh->vertex_count))
        return "pairs";
    return runs_are_valid(mesh) ? NULL : "runs";
}

bool ew_is_valid_text(const char *text, size_t size)
{
    return size && !text[size - 1] && ew_text_is_utf8(text, size);
}

static bool starts_string(const ew_model *model, uint32_t offset)
{
    return offset < model->text_size && (!offset || !model->text[offset - 1]);
}

static bool is_nearly_rigid(const ew_affine *matrix)
{
    for (int r = 0; r < 3; r++)
        if (!all_within(matrix->row[r], 3, MAX_STRETCH) || !isfinite(matrix->row[r][3]))
            return false;
    return fabsf(ew_determinant(matrix)) >= 1 / MAX_STRETCH;
}

static bool placement_is_valid(const ew_placement *placement, const ew_model *model, uint32_t group)
{
    uint32_t targets = placement->flags & EW_PLACES_GROUP ? group : model->mesh_count;
    return placement->target < targets && placement->color < model->color_count &&
           placement->step < model->groups[group].steps.count &&
           is_nearly_rigid(&placement->matrix);
}

static bool placements_are_valid(const ew_model *model, uint32_t index)
{
    const ew_group *group = &model->groups[index];
    uint32_t step = 0;
    for (uint32_t i = 0; i < group->placements.count; i++) {
        const ew_placement *placement = &model->placements[group->placements.first + i];
        if (placement->step < step || !placement_is_valid(placement, model, index))
            return false;
        step = placement->step;
    }
    return true;
}

static bool transients_are_valid(const ew_model *model)
{
    for (uint32_t i = 0; i < model->transient_count; i++) {
        const ew_transient *transient = &model->transients[i];
        if (transient->group >= model->group_count || (i && transient->group < transient[-1].group))
            return false;
        const ew_group *group = &model->groups[transient->group];
        if (group->kind != EW_GROUP_MODEL || transient->end_step > group->steps.count ||
            !placement_is_valid(&transient->placement, model, transient->group) ||
            !all_within(&transient->placement.matrix, 12, EW_MAX_COORDINATE))
            return false;
    }
    return true;
}

static const char *groups_fault(const ew_model *model)
{
    uint64_t placements = 0, steps = 0;
    for (uint32_t g = 0; g < model->group_count; g++) {
        const ew_group *group = &model->groups[g];
        if (!starts_string(model, group->name) || group->kind > EW_GROUP_DETAIL ||
            !group->steps.count || !is_next_range(group->steps, &steps, model->step_count) ||
            !is_next_range(group->placements, &placements, model->placement_count))
            return "groups";
        if (!placements_are_valid(model, g))
            return "placements";
    }
    if (!transients_are_valid(model))
        return "placements";
    bool whole = placements == model->placement_count && steps == model->step_count;
    return model->group_count && whole ? NULL : "groups";
}

static bool step_is_valid(const ew_step *step)
{
    ew_affine rotation = ew_step_rotation(step);
    return step->turn <= EW_TURN_ABSOLUTE &&
           (step->turn == EW_TURN_NONE ? all_within(&rotation, 12, MAX_STRETCH)
                                       : is_nearly_rigid(&rotation));
}

static bool note_is_valid(const ew_model *model, const ew_note *note)
{
    return note->kind <= EW_NOTE_MISSING && starts_string(model, note->file) &&
           starts_string(model, note->text) && starts_string(model, note->subject);
}

static bool palette_is_valid(ew_palette palette)
{
    for (uint32_t i = 0; i < palette.count; i++) {
        const ew_named_color *named = &palette.colors[i];
        size_t length = strnlen(named->name, sizeof named->name - 1);
        if (!color_is_valid(named->color) || !ew_is_valid_text(named->name, length + 1) ||
            (i && named[-1].color.code > named->color.code))
            return false;
    }
    return true;
}

const char *ew_model_fault(const ew_model *model)
{
    if (model->up == EW_UP_DEFAULT || model->up > EW_UP_MINUS_X ||
        !(model->metres_per_unit > 0 && model->metres_per_unit <= FLT_MAX) ||
        !(fabs(model->origin.x) + fabs(model->origin.y) + fabs(model->origin.z) <=
          3 * EW_MAX_ORIGIN) ||
        !(model->crease_degrees >= 0 && model->crease_degrees <= 180))
        return "axes, units or angles";
    if (!ew_is_valid_text(model->text, model->text_size) || *model->text)
        return "text";
    for (uint32_t i = 0; i < model->step_count; i++)
        if (!step_is_valid(&model->steps[i]))
            return "steps";
    for (uint32_t i = 0; i < model->color_count; i++)
        if (!color_is_valid(model->colors[i]))
            return "colours";
    for (uint32_t i = 0; i < model->note_count; i++)
        if (!note_is_valid(model, &model->notes[i]))
            return "notes";
    return palette_is_valid(model->palette) ? groups_fault(model) : "colours";
}
