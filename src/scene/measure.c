#include "scene/measure.h"

#include "base/vec.h"
#include "scene/builder.h"
#include "scene/placements.h"

/* Doubles, since a few levels of nesting can overflow any integer. */
typedef struct {
    double instances, primitives;
    unsigned depth;
} expansion;

static expansion expand_mesh(const ew_mesh *mesh)
{
    double primitives = (double)mesh->triangle_count + mesh->edge_count + mesh->pair_count;
    return (expansion){.primitives = fmax(primitives, mesh->vertex_count / 4.0)};
}

static expansion expand_group(const ew_model *model, uint32_t group, uint32_t step,
                              const expansion *finished)
{
    expansion size = {0};
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        expansion inner = placement->flags & EW_PLACES_GROUP
                              ? finished[placement->target]
                              : expand_mesh(&model->meshes[placement->target]);
        size.instances += inner.instances + 1;
        size.primitives += inner.primitives;
        size.depth = inner.depth >= size.depth ? inner.depth + 1 : size.depth;
    }
    return size;
}

ew_status ew_model_check_limits(const ew_model *model, ew_arena *scratch, ew_error *error)
{
    expansion *finished;
    EW_NEW_ZEROED(finished, scratch, model->group_count);
    for (uint32_t g = 0; g < model->group_count; g++) {
        expansion size = expand_group(model, g, EW_EVERY_STEP, finished);
        finished[g] = model->transient_count ? expand_group(model, g, EW_NONE, finished) : size;
        finished[g].depth = size.depth;
        if (size.depth > EW_MAX_NESTING + 1)
            return EW_FAIL_AT(error, EW_OVER_LIMIT, model->name, 0,
                              "nests deeper than the limit of %d levels", EW_MAX_NESTING);
        if (size.primitives > EW_MAX_PRIMITIVES)
            return EW_FAIL_AT(error, EW_OVER_LIMIT, model->name, 0,
                              "expands past the limit of %d triangles and lines",
                              EW_MAX_PRIMITIVES);
        if (size.instances > EW_MAX_INSTANCES)
            return EW_FAIL_AT(error, EW_OVER_LIMIT, model->name, 0,
                              "expands past the limit of %d instances", EW_MAX_INSTANCES);
    }
    return EW_OK;
}

/* Moving a surface by t adds t . (vector area) / 3 to its signed volume. A mirror changes no sign,
 * because it also turns the winding over. */
static void add_placed(ew_totals *sum, const ew_totals *part, const ew_affine *matrix)
{
    sum->triangles += part->triangles;
    sum->lines += part->lines;
    sum->conditional_lines += part->conditional_lines;
    sum->pairs += part->pairs;
    sum->creases += part->creases;
    double determinant = ew_determinant(matrix);
    sum->area += part->area * pow(fabs(determinant), 2.0 / 3);
    sum->signed_volume += part->signed_volume * fabs(determinant);
    ew_affine cofactors = ew_affine_cofactors(matrix);
    for (int r = 0; r < 3; r++) {
        double turned = 0;
        for (int c = 0; c < 3; c++)
            turned += cofactors.row[r][c] * part->vector_area[c];
        turned = determinant < 0 ? -turned : turned;
        sum->vector_area[r] += turned;
        sum->signed_volume += matrix->row[r][3] * turned / 3;
    }
    sum->bounds = ew_box_join(sum->bounds, ew_box_transform(matrix, part->bounds));
}

static bool is_axis_aligned(const ew_affine *matrix)
{
    int zeros = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            zeros += matrix->row[r][c] == 0;
    return zeros >= 6;
}

static void widen_by_mesh(ew_box *box, const ew_mesh *mesh, const ew_affine *matrix)
{
    ew_box loose = ew_box_transform(matrix, mesh->totals.bounds);
    if (is_axis_aligned(matrix))
        *box = ew_box_join(*box, loose);
    else if (!ew_box_holds(*box, loose))
        for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
            *box = ew_box_add(*box, ew_transform(matrix, mesh->positions[i]));
}

static void widen_by_group(ew_box *box, const ew_model *model, uint32_t index,
                           const ew_affine *matrix)
{
    const ew_group *group = &model->groups[index];
    if (ew_box_holds(*box, ew_box_transform(matrix, group->bounds)))
        return;
    for (uint32_t i = 0; i < group->placements.count; i++) {
        const ew_placement *placement = &model->placements[group->placements.first + i];
        ew_affine placed = ew_affine_multiply(matrix, &placement->matrix);
        if (placement->flags & EW_PLACES_GROUP)
            widen_by_group(box, model, placement->target, &placed);
        else
            widen_by_mesh(box, &model->meshes[placement->target], &placed);
    }
}

ew_box ew_group_bounds(const ew_model *model, uint32_t group, const ew_affine *matrix)
{
    ew_box box = EW_EMPTY_BOX;
    widen_by_group(&box, model, group, matrix);
    return box;
}

ew_status ew_model_measure(ew_model *model, ew_group *groups, ew_arena *scratch, ew_error *error)
{
    ew_totals *totals;
    EW_NEW(totals, scratch, model->group_count);
    for (uint32_t g = 0; g < model->group_count; g++) {
        totals[g] = (ew_totals){.bounds = EW_EMPTY_BOX};
        for (uint32_t i = 0; i < groups[g].placements.count; i++) {
            const ew_placement *placement = &model->placements[groups[g].placements.first + i];
            add_placed(&totals[g],
                       placement->flags & EW_PLACES_GROUP
                           ? &totals[placement->target]
                           : &model->meshes[placement->target].totals,
                       &placement->matrix);
        }
        groups[g].bounds = totals[g].bounds;
    }
    uint32_t root = model->group_count - 1;
    model->totals = totals[root];
    model->totals.bounds = groups[root].bounds = ew_group_bounds(model, root, &EW_IDENTITY);

    const float reach = EW_MAX_COORDINATE;
    if (!ew_box_holds((ew_box){{-reach, -reach, -reach}, {reach, reach, reach}},
                      model->totals.bounds) ||
        !isfinite(model->totals.signed_volume))
        return EW_FAIL_AT(error, EW_OVER_LIMIT, model->name, 0,
                          "has coordinates past the limit of %g", reach);
    return EW_OK;
}
