/* Finds the points and edges that lie on the middle of an arched facet without being joined to it:
 * the foot of a rib on a tube, or a ring round a stud, which is another mesh. They must move with
 * that facet. A BVH holds the ends and the middles of the edges that may be such. */
#include "dice/curves/shell.h"
#include "mesh/point_bvh.h"

#define MOST_DETAIL_TRIANGLES 4096

typedef struct {
    ew_shell *shell;
    EW_LIST(ew_vec3) positions;
    EW_LIST(uint32_t) slots; /* in the shell's `carriers` */
    ew_bvh bvh;
    ew_shell **neighbours; /* for each mesh of the model, once it has been needed */
} carrier_finder;

static ew_status add_sample(carrier_finder *finder, ew_vec3 position, uint32_t slot)
{
    EW_PUSH(finder->positions, finder->shell->arena, position);
    EW_PUSH(finder->slots, finder->shell->arena, slot);
    return EW_OK;
}

/* It is open, or is a line across a flat face. */
static bool may_be_carried(const ew_shell *shell, const ew_shell_edge *edge)
{
    return edge->face_count < 2 || (edge->is_hard && ew_lies_within_facet(shell, edge));
}

static ew_status add_samples(carrier_finder *finder)
{
    const ew_shell *shell = finder->shell;
    bool *is_sampled;
    EW_NEW_ZEROED(is_sampled, shell->arena, shell->point_count);
    for (uint32_t e = 0; e < shell->edge_count; e++) {
        const uint32_t *point = shell->edges[e].point;
        if (!may_be_carried(shell, &shell->edges[e]))
            continue;
        EW_TRY(add_sample(finder, ew_lerp(shell->points[point[0]], shell->points[point[1]], 0.5f),
                          shell->point_count + e));
        for (int k = 0; k < 2; is_sampled[point[k++]] = true)
            if (!is_sampled[point[k]])
                EW_TRY(add_sample(finder, shell->points[point[k]], point[k]));
    }
    return ew_point_bvh_build(&finder->bvh, finder->positions.items, NULL, finder->positions.count,
                              shell->arena);
}

static ew_aabb_query query_round(ew_box box, const ew_shell *shell)
{
    box = ew_box_pad(box, 2 * shell->slack);
    return (ew_aabb_query){ew_box_centre(box), ew_scale(ew_sub(box.max, box.min), 0.5f)};
}

static bool lies_on_triangle(ew_vec3 point, const ew_shell *shell, uint32_t triangle)
{
    ew_vec3 normal = ew_shell_facet_at(shell, 3 * triangle)->normal;
    if (fabsf(ew_dot(ew_sub(point, ew_shell_corner(shell, 3 * triangle, 0)), normal)) >
        2 * shell->slack)
        return false;
    float side = ew_dot(ew_shell_area_normal(shell, triangle), normal) < 0 ? -1 : 1;
    for (uint32_t h = 3 * triangle; h < 3 * triangle + 3; h++) {
        ew_vec3 start = ew_shell_corner(shell, h, 0);
        ew_vec3 along = ew_sub(ew_shell_corner(shell, h, 1), start);
        if (side * ew_dot(ew_cross(along, ew_sub(point, start)), normal) <
            -shell->slack * ew_length(along))
            return false;
    }
    return true;
}

/* ---- The mesh's own facets ---- */

static bool is_own_sample(const ew_shell *shell, uint32_t slot, uint32_t triangle)
{
    if (slot >= shell->point_count) {
        uint32_t half_edge = shell->edges[slot - shell->point_count].half_edge[0];
        return half_edge != EW_NONE && shell->facet_of[half_edge / 3] == shell->facet_of[triangle];
    }
    return slot == ew_shell_point_at(shell, 3 * triangle, 0) ||
           slot == ew_shell_point_at(shell, 3 * triangle, 1) ||
           slot == ew_shell_point_at(shell, 3 * triangle, 2);
}

static void carry_on_triangle(const carrier_finder *finder, uint32_t triangle)
{
    ew_shell *shell = finder->shell;
    ew_aabb_query query = query_round(ew_triangle_box(ew_shell_corner(shell, 3 * triangle, 0),
                                                      ew_shell_corner(shell, 3 * triangle, 1),
                                                      ew_shell_corner(shell, 3 * triangle, 2)),
                                      shell);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t sample = finder->bvh.items[i], slot = finder->slots.items[sample];
            if (lies_on_triangle(finder->positions.items[sample], shell, triangle) &&
                !is_own_sample(shell, slot, triangle))
                shell->carriers[slot] = shell->facet_of[triangle];
        }
}

/* ---- Those of the details that are placed on it ---- */

/* Adds a facet that has no triangles. */
static ew_status borrow_facet(uint32_t *index, ew_shell *shell, const ew_shell_facet *facet,
                              const ew_affine *matrix)
{
    ew_shell_facet placed = {ew_unit(ew_transform_vector(matrix, facet->normal)),
                             .kind = EW_FACET_ARCHED, .arch_count = facet->arch_count};
    EW_NEW_COPY(placed.arches, shell->arena, facet->arches, facet->arch_count);
    for (ew_arch *arch = placed.arches; arch < placed.arches + placed.arch_count; arch++) {
        arch->lift = ew_transform_vector(matrix, arch->lift);
        for (ew_border *border = arch->border; border < arch->border + 2; border++) {
            ew_vec3 on = ew_transform(matrix, ew_scale(border->inward, border->offset));
            border->inward = ew_unit(ew_transform_vector(matrix, border->inward));
            border->offset = ew_dot(border->inward, on);
        }
    }
    *index = (uint32_t)shell->facets.count;
    EW_PUSH(shell->facets, shell->arena, placed);
    return EW_OK;
}

static ew_status find_neighbour(const ew_shell **result, carrier_finder *finder, uint32_t mesh)
{
    const ew_shell *shell = finder->shell;
    if (!finder->neighbours)
        EW_NEW_ZEROED(finder->neighbours, shell->arena, shell->model->mesh_count);
    if (!finder->neighbours[mesh]) {
        ew_shell *made;
        EW_NEW(made, shell->arena, 1);
        *made = (ew_shell){shell->model, &shell->model->meshes[mesh], shell->arena, shell->slack};
        EW_TRY(ew_shell_build(made));
        EW_TRY(ew_find_facets(made));
        EW_TRY(ew_find_arches(made));
        finder->neighbours[mesh] = made;
    }
    *result = finder->neighbours[mesh];
    return EW_OK;
}

static ew_status carry_sample_on(carrier_finder *finder, uint32_t sample, const ew_instance *detail)
{
    const ew_shell *other;
    EW_TRY(find_neighbour(&other, finder, detail->mesh));
    ew_vec3 point =
        ew_transposed_times(&detail->matrix, ew_sub(finder->positions.items[sample],
                                                    ew_affine_column(&detail->matrix, 3)));
    for (uint32_t t = 0; t < other->triangles.count; t++) {
        const ew_shell_facet *facet = ew_shell_facet_at(other, 3 * t);
        if (facet->kind == EW_FACET_ARCHED && lies_on_triangle(point, other, t))
            return borrow_facet(&finder->shell->carriers[finder->slots.items[sample]],
                                finder->shell, facet, &detail->matrix);
    }
    return EW_OK;
}

/* Details are small, so each sample in one's box is tried on all its triangles. */
static ew_status carry_on_detail(carrier_finder *finder, const ew_instance *detail)
{
    const ew_shell *shell = finder->shell;
    const ew_mesh *mesh = &shell->model->meshes[detail->mesh];
    if (!mesh->pair_count || !mesh->triangle_count || mesh->triangle_count > MOST_DETAIL_TRIANGLES)
        return EW_OK;
    ew_box box = ew_box_transform(&detail->matrix, mesh->totals.bounds);
    ew_aabb_query query = query_round(box, shell);
    box = ew_box_pad(box, 2 * shell->slack);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t sample = finder->bvh.items[i];
            ew_vec3 at = finder->positions.items[sample];
            if (shell->carriers[finder->slots.items[sample]] == EW_NONE &&
                ew_box_holds(box, (ew_box){at, at}))
                EW_TRY(carry_sample_on(finder, sample, detail));
        }
    return EW_OK;
}

ew_status ew_find_carriers(ew_shell *shell, const ew_instance *details, size_t detail_count)
{
    carrier_finder finder = {shell};
    EW_NEW_NONE(shell->carriers, shell->arena, (size_t)shell->point_count + shell->edge_count);
    EW_TRY(add_samples(&finder));
    if (!finder.positions.count)
        return EW_OK;
    for (uint32_t t = 0; t < shell->triangles.count; t++)
        if (ew_shell_facet_at(shell, 3 * t)->kind == EW_FACET_ARCHED)
            carry_on_triangle(&finder, t);
    size_t own_count = shell->facets.count;
    for (size_t i = 0; i < detail_count; i++)
        EW_TRY(carry_on_detail(&finder, &details[i]));
    shell->is_curved |= shell->facets.count > own_count;
    return EW_OK;
}
