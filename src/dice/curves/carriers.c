/* Finds the points and edges that lie on the middle of an arched facet without being joined to it:
 * the foot of a rib on a tube, or a ring round a stud, which is another mesh. They must move with
 * that facet. A BVH holds the ends and the middles of the edges that may be such. */
#include "dice/curves/shell.h"
#include "mesh/point_bvh.h"

/* Tests of a sample against a triangle of another mesh, past which the rest are left untried. */
#define MOST_TESTS 4000000

#define SAME_PLANE_COSINE 0.9999f
#define PARALLEL_COSINE 0.996f /* 5 degrees */
#define STICKER_SAMPLES 4      /* of each facet, which may overhang what it is stuck to */

typedef struct {
    ew_shell *shell;
    EW_LIST(ew_vec3) positions;
    EW_LIST(uint32_t) slots; /* in the shell's `carriers` */
    ew_bvh bvh;
    bool *is_bare;         /* for each slot: it is on a bare rim */
    ew_shell **neighbours; /* for each mesh of the model, once it has been needed */
    size_t tests;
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

/* A rim that has no wall of its own to bend it. */
static bool is_bare_rim(const ew_shell *shell, const ew_shell_edge *edge)
{
    if (edge->face_count > 1 || !(edge->is_hard || shell->is_detail))
        return false;
    return edge->face_count ? ew_shell_facet_at(shell, edge->half_edge[0])->kind != EW_FACET_ARCHED
                            : shell->is_detail;
}

static ew_status add_samples(carrier_finder *finder)
{
    const ew_shell *shell = finder->shell;
    EW_NEW_ZEROED(finder->is_bare, shell->arena, (size_t)shell->point_count + shell->edge_count);
    bool *is_sampled;
    EW_NEW_ZEROED(is_sampled, shell->arena, shell->point_count);
    for (uint32_t e = 0; e < shell->edge_count; e++) {
        const uint32_t *point = shell->edges[e].point;
        if (!may_be_carried(shell, &shell->edges[e]))
            continue;
        if (is_bare_rim(shell, &shell->edges[e]))
            finder->is_bare[shell->point_count + e] = finder->is_bare[point[0]] =
                finder->is_bare[point[1]] = true;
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

static bool lies_on_triangle(ew_vec3 point, const ew_shell *shell, uint32_t triangle, float reach)
{
    ew_vec3 normal = ew_shell_facet_at(shell, 3 * triangle)->normal;
    if (fabsf(ew_dot(ew_sub(point, ew_shell_corner(shell, 3 * triangle, 0)), normal)) > reach)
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
    const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * triangle);
    ew_aabb_query query = query_round(ew_triangle_box(ew_shell_corner(shell, 3 * triangle, 0),
                                                      ew_shell_corner(shell, 3 * triangle, 1),
                                                      ew_shell_corner(shell, 3 * triangle, 2)),
                                      shell);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t sample = finder->bvh.items[i], slot = finder->slots.items[sample];
            ew_vec3 at = finder->positions.items[sample];
            if (fabsf(ew_dot(at, facet->normal) - facet->offset) <= 4 * shell->slack &&
                !is_own_sample(shell, slot, triangle) &&
                lies_on_triangle(at, shell, triangle, 2 * shell->slack))
                shell->carriers[slot] = shell->facet_of[triangle];
        }
}

/* ---- Those of other meshes ---- */

static ew_status copy_arches(ew_shell_facet *copy, const ew_shell_facet *facet,
                             const ew_affine *matrix, ew_arena *arena)
{
    copy->normal = ew_unit(ew_transform_vector(matrix, facet->normal));
    copy->kind = EW_FACET_ARCHED;
    copy->arch_count = facet->arch_count;
    EW_NEW_COPY(copy->arches, arena, facet->arches, facet->arch_count);
    for (ew_arch *arch = copy->arches; arch < copy->arches + copy->arch_count; arch++) {
        arch->lift = ew_transform_vector(matrix, arch->lift);
        for (ew_border *border = arch->border; border < arch->border + 2; border++) {
            ew_vec3 on = ew_transform(matrix, ew_scale(border->inward, border->offset));
            border->inward = ew_unit(ew_transform_vector(matrix, border->inward));
            border->offset = ew_dot(border->inward, on);
        }
    }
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

/* The arched facet of a placed mesh that a point is within reach of, or NULL. Unless it is zero,
 * the facet must be square to `normal`. */
static ew_status find_facet_under(const ew_shell_facet **result, carrier_finder *finder,
                                  const ew_instance *placed, ew_vec3 point, ew_vec3 normal,
                                  float reach)
{
    const ew_mesh *mesh = &finder->shell->model->meshes[placed->mesh];
    point =
        ew_transposed_times(&placed->matrix, ew_sub(point, ew_affine_column(&placed->matrix, 3)));
    normal = ew_transposed_times(&placed->matrix, normal);
    *result = NULL;
    if (!mesh->pair_count || !mesh->triangle_count || finder->tests > MOST_TESTS ||
        !ew_box_holds(ew_box_pad(mesh->totals.bounds, reach), (ew_box){point, point}))
        return EW_OK;
    const ew_shell *other;
    EW_TRY(find_neighbour(&other, finder, placed->mesh));
    finder->tests += other->triangles.count;
    for (size_t f = 0; f < other->facets.count && !*result; f++) {
        const ew_shell_facet *facet = &other->facets.items[f];
        if (facet->kind != EW_FACET_ARCHED ||
            fabsf(ew_dot(point, facet->normal) - facet->offset) > 2 * reach ||
            fabsf(ew_dot(normal, facet->normal)) < PARALLEL_COSINE * ew_dot(normal, normal))
            continue;
        for (uint32_t i = 0; i < facet->triangles.count && !*result; i++)
            if (lies_on_triangle(point, other, other->by_facet[facet->triangles.first + i], reach))
                *result = facet;
    }
    return EW_OK;
}

/* A wall that runs on from another mesh's takes its arches. */
static void continue_wall(ew_shell *shell, uint32_t slot, const ew_shell_facet *other)
{
    if (slot < shell->point_count || shell->edges[slot - shell->point_count].face_count != 1)
        return;
    ew_shell_facet *own =
        ew_shell_facet_at(shell, shell->edges[slot - shell->point_count].half_edge[0]);
    if (fabsf(ew_dot(own->normal, other->normal)) < SAME_PLANE_COSINE || own->arch_count > 1)
        return;
    own->normal = other->normal;
    own->kind = EW_FACET_ARCHED;
    own->arches = other->arches;
    own->arch_count = other->arch_count;
    ew_place_facet(own, shell);
}

/* The carrier is a copy of the facet, with no triangles. */
static ew_status carry_sample_on(carrier_finder *finder, uint32_t sample, const ew_instance *placed)
{
    ew_shell *shell = finder->shell;
    const ew_shell_facet *under;
    EW_TRY(find_facet_under(&under, finder, placed, finder->positions.items[sample], (ew_vec3){0},
                            2 * shell->slack));
    if (!under)
        return EW_OK;
    ew_shell_facet copy = {0};
    EW_TRY(copy_arches(&copy, under, &placed->matrix, shell->arena));
    shell->carriers[finder->slots.items[sample]] = (uint32_t)shell->facets.count;
    shell->is_curved = true;
    continue_wall(shell, finder->slots.items[sample], &copy);
    EW_PUSH(shell->facets, shell->arena, copy);
    return EW_OK;
}

/* One of the two meshes is small, or has few samples, so each is tried on every triangle. */
static ew_status carry_on_neighbour(carrier_finder *finder, const ew_instance *placed,
                                    bool is_detail)
{
    const ew_shell *shell = finder->shell;
    ew_box box = shell->model->meshes[placed->mesh].totals.bounds;
    if (ew_box_is_empty(box))
        return EW_OK;
    ew_aabb_query query = query_round(ew_box_transform(&placed->matrix, box), shell);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t sample = finder->bvh.items[i], slot = finder->slots.items[sample];
            if (shell->carriers[slot] == EW_NONE && (is_detail || finder->is_bare[slot]))
                EW_TRY(carry_sample_on(finder, sample, placed));
        }
    return EW_OK;
}

/* Each facet of a sticker takes the arches of the one that it is stuck to. */
static ew_status stick_on(carrier_finder *finder, const ew_instance *placed)
{
    ew_shell *shell = finder->shell;
    for (ew_shell_facet *facet = shell->facets.items;
         facet < shell->facets.items + shell->facets.count; facet++) {
        const ew_shell_facet *under = NULL;
        uint32_t stride = 1 + facet->triangles.count / STICKER_SAMPLES;
        for (uint32_t i = 0; i < facet->triangles.count && !under; i += stride) {
            uint32_t first = 3 * shell->by_facet[facet->triangles.first + i];
            ew_vec3 middle =
                ew_lerp(ew_shell_corner(shell, first, 0), ew_shell_corner(shell, first, 1), 0.5f);
            EW_TRY(find_facet_under(&under, finder, placed,
                                    ew_lerp(middle, ew_shell_corner(shell, first, 2), 1.0f / 3),
                                    facet->normal, EW_STICKER_REACH));
        }
        if (!under)
            continue;
        EW_TRY(copy_arches(facet, under, &placed->matrix, shell->arena));
        ew_place_facet(facet, shell);
        shell->is_curved = true;
    }
    return EW_OK;
}

ew_status ew_find_carriers(ew_shell *shell, const ew_neighbours *neighbours, bool is_sticker)
{
    carrier_finder finder = {shell};
    for (size_t i = 0; is_sticker && i < neighbours->others.count; i++)
        EW_TRY(stick_on(&finder, &neighbours->others.items[i]));
    EW_NEW_NONE(shell->carriers, shell->arena, (size_t)shell->point_count + shell->edge_count);
    EW_TRY(add_samples(&finder));
    if (!finder.positions.count)
        return EW_OK;
    for (uint32_t t = 0; t < shell->triangles.count; t++)
        if (ew_shell_facet_at(shell, 3 * t)->kind == EW_FACET_ARCHED)
            carry_on_triangle(&finder, t);
    for (size_t i = 0; i < neighbours->details.count; i++)
        EW_TRY(carry_on_neighbour(&finder, &neighbours->details.items[i], true));
    for (size_t i = 0; i < neighbours->others.count; i++)
        EW_TRY(carry_on_neighbour(&finder, &neighbours->others.items[i], false));
    return EW_OK;
}
