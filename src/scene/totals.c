/* The limits, totals and AABBs of a model. One bottom-up pass sums each group once, so the work is
 * linear in the size of the scene graph, however far that expands. */
#include "base/vec.h"
#include "scene/builder.h"
#include "scene/visitor.h"

#include <assert.h>

/* What flattening a group would make. Doubles, since a few levels of nesting can overflow any
 * integer. */
typedef struct {
    double instances, primitives;
    unsigned depth;
} flat_size;

static flat_size mesh_size(const ew_mesh *mesh)
{
    double primitives = (double)mesh->triangle_count + mesh->edge_count + mesh->pair_count;
    return (flat_size){.primitives = fmax(primitives, mesh->vertex_count / 4.0)};
}

static ew_status check_limits(flat_size size, const char *name, ew_error *error)
{
    if (size.depth > EW_MAX_NESTING + 1)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0, "nests deeper than the limit of %d levels",
                          EW_MAX_NESTING);
    if (size.primitives > EW_MAX_PRIMITIVES)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                          "expands past the limit of %d triangles and lines", EW_MAX_PRIMITIVES);
    if (size.instances > EW_MAX_INSTANCES)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0, "expands past the limit of %d instances",
                          EW_MAX_INSTANCES);
    return EW_OK;
}

/* Moving a surface by t adds t . (vector area) / 3 to its signed volume. A mirror changes no sign,
 * because it also turns the winding over. */
static void add_placed(ew_totals *sum, const ew_totals *inner, const ew_affine *matrix)
{
    sum->triangles += inner->triangles;
    sum->lines += inner->lines;
    sum->conditional_lines += inner->conditional_lines;
    sum->pairs += inner->pairs;
    sum->creases += inner->creases;
    double determinant = ew_determinant(matrix);
    sum->area += inner->area * (fabs(determinant) == 1 ? 1 : pow(fabs(determinant), 2.0 / 3));
    sum->signed_volume += inner->signed_volume * fabs(determinant);
    ew_affine cofactors = ew_affine_cofactors(matrix);
    for (int r = 0; r < 3; r++) {
        double rotated = 0;
        for (int c = 0; c < 3; c++)
            rotated += cofactors.row[r][c] * inner->vector_area[c];
        rotated = determinant < 0 ? -rotated : rotated;
        sum->vector_area[r] += rotated;
        sum->signed_volume += matrix->row[r][3] * rotated / 3;
    }
    sum->bounds = ew_box_join(sum->bounds, ew_box_transform(matrix, inner->bounds));
}

/* Of a finished group, but for the depth, which counts transients too. */
typedef struct {
    flat_size size;
    ew_totals totals;
} group_sums;

/* The limits hold for all that any step shows, taken together. */
static ew_status sum_group(group_sums *sums, const ew_model *model, uint32_t group, ew_error *error)
{
    group_sums *sum = &sums[group];
    *sum = (group_sums){.totals.bounds = EW_EMPTY_BOX};
    flat_size all = {0};
    ew_placement_cursor cursor = ew_placements_in(model, group, EW_EVERY_STEP);
    uint32_t lasting = model->groups[group].placements.count;
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        uint32_t target = placement->target;
        bool is_group = placement->flags & EW_PLACES_GROUP;
        flat_size inner = is_group ? sums[target].size : mesh_size(&model->meshes[target]);
        all.instances += inner.instances + 1;
        all.primitives += inner.primitives;
        all.depth = inner.depth >= all.depth ? inner.depth + 1 : all.depth;
        if (!lasting)
            continue;
        lasting--;
        sum->size = all;
        add_placed(&sum->totals, is_group ? &sums[target].totals : &model->meshes[target].totals,
                   &placement->matrix);
    }
    sum->size.depth = all.depth;
    return check_limits(all, model->name, error);
}

static bool is_axis_aligned(const ew_affine *matrix)
{
    int zeros = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            zeros += matrix->row[r][c] == 0;
    return zeros >= 6;
}

static ew_status enclose_mesh(void *context, const ew_visit *at)
{
    ew_box *box = context;
    const ew_affine *matrix = &at->instance.matrix;
    ew_box loose = ew_box_transform(matrix, at->mesh->totals.bounds);
    if (is_axis_aligned(matrix))
        *box = ew_box_join(*box, loose);
    else if (!ew_box_holds(*box, loose))
        for (uint32_t i = 0; i < at->mesh->drawn_vertex_count; i++)
            *box = ew_box_add(*box, ew_transform(matrix, at->mesh->positions[i]));
    return EW_OK;
}

/* Grows a tight AABB, and skips each group whose loose one already lies inside it. */
static ew_status enclose_group(void *box, const ew_visit *at)
{
    ew_box loose = ew_box_transform(&at->instance.matrix, at->model->groups[at->group].bounds);
    return ew_box_holds(*(ew_box *)box, loose)
               ? EW_OK
               : ew_visit_children(at, &(ew_visitor){box, enclose_mesh, enclose_group});
}

ew_status ew_model_compute_totals(ew_model *model, ew_group *groups, ew_arena *scratch,
                                  ew_error *error)
{
    assert(model->group_count > 0 && groups == model->groups);
    group_sums *sums;
    EW_NEW(sums, scratch, model->group_count);
    for (uint32_t g = 0; g < model->group_count; g++) {
        EW_TRY(sum_group(sums, model, g, error));
        groups[g].bounds = sums[g].totals.bounds;
    }
    uint32_t root = model->group_count - 1;
    ew_box tight = EW_EMPTY_BOX;
    ew_visit_instances(model, &(ew_selection){root, EW_NONE}, &EW_IDENTITY,
                       &(ew_visitor){&tight, .group = enclose_group});
    model->totals = sums[root].totals;
    model->totals.bounds = groups[root].bounds = tight;

    const float max = EW_MAX_COORDINATE;
    if (!ew_box_holds((ew_box){{-max, -max, -max}, {max, max, max}}, tight) ||
        !isfinite(model->totals.signed_volume))
        return EW_FAIL_AT(error, EW_OVER_LIMIT, model->name, 0,
                          "has coordinates past the limit of %g", max);
    return EW_OK;
}

bool ew_model_is_empty(const ew_model *model)
{
    const ew_totals *totals = &model->totals;
    return !(totals->area > 0) && !totals->lines && !totals->conditional_lines;
}
