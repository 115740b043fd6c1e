/* Finds the points and edges that lie on the middle of an arched facet without being joined to it:
 * the foot of a rib on a tube, or a ring round a stud, which is another mesh. They must move with
 * that facet. A BVH holds the ends and the middles of the edges that may be such. */
#include "dice/curves/shell.h"
#include "mesh/point_bvh.h"

/* Tests of a sample against a triangle of another mesh, past which the rest are left untried. */
#define MOST_TESTS 4000000

#define TRIANGLES_PER_QUERY 8

#define SAME_PLANE_COSINE 0.9999f
#define PARALLEL_COSINE 0.996f /* 5 degrees */
#define STICKER_SAMPLES 4      /* of each facet, which may overhang what it is stuck to */

typedef struct {
    ew_shell *shell;
    EW_LIST(ew_vec3) positions;
    EW_LIST(uint32_t) slots; /* in the shell's `carriers` */
    ew_packed_point_bvh tree;
    uint32_t *found;       /* room for all the samples */
    bool *is_bare;         /* for each slot: it is on a bare rim */
    ew_shell **neighbours; /* for each mesh of the model, once it has been needed */
    size_t tests;
} carrier_finder;

static ew_status add_sample(carrier_finder *finder, ew_vec3a position, uint32_t slot)
{
    EW_PUSH(finder->positions, finder->shell->arena, ew_unpad3(position));
    EW_PUSH(finder->slots, finder->shell->arena, slot);
    return EW_OK;
}

/* It is open, or is a line across a flat face. */
static bool may_be_carried(const ew_shell *shell, const ew_shell_edge *edge)
{
    if (!edge->face_count)
        return edge->is_hard || edge->pair_run != EW_NONE;
    return edge->face_count == 1 || (edge->is_hard && ew_lies_within_facet(shell, edge));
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
    EW_NEW_ZEROED(finder->is_bare, shell->arena, (size_t)shell->point_count + shell->edges.count);
    bool *is_sampled;
    EW_NEW_ZEROED(is_sampled, shell->arena, shell->point_count);
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const uint32_t *point = shell->edges.items[e].point;
        if (!may_be_carried(shell, &shell->edges.items[e]))
            continue;
        if (is_bare_rim(shell, &shell->edges.items[e]))
            finder->is_bare[shell->point_count + e] = finder->is_bare[point[0]] =
                finder->is_bare[point[1]] = true;
        EW_TRY(add_sample(finder, ew_lerp3(shell->points[point[0]], shell->points[point[1]], 0.5f),
                          shell->point_count + e));
        for (int k = 0; k < 2; is_sampled[point[k++]] = true)
            if (!is_sampled[point[k]])
                EW_TRY(add_sample(finder, shell->points[point[k]], point[k]));
    }
    EW_NEW(finder->found, shell->arena, finder->positions.count);
    return ew_packed_point_bvh_build(&finder->tree, finder->positions.items,
                                     finder->positions.count, shell->arena);
}

/* Puts in `found` those that are near a box and a plane, and gives their number. With a normal and
 * an offset of zero, the box alone counts. */
EW_SIMD_KERNEL static uint32_t find_samples(const carrier_finder *finder, const ew_box *box,
                                            ew_vec3a normal, float offset)
{
    float slack = finder->shell->slack;
    ew_vec3 centre = ew_box_centre(*box), plane = ew_unpad3(normal);
    ew_aabb_query query = {centre, ew_sub(ew_box_pad(*box, 2 * slack).max, centre)};
    float height = offset - ew_dot(centre, plane);
    uint32_t count = 0;
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->tree.bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &query);) {
        ew_vec3x8 at = ew_leaf_points(&finder->tree, leaf, centre);
        ew_i32x8 is_far =
            (ew_i32x8)(4 * slack - EW_F32X8_ABS(ew_vec3x8_dot_vec3(&at, plane) - height)) |
            (ew_i32x8)(query.half.x - EW_F32X8_ABS(at.x)) |
            (ew_i32x8)(query.half.y - EW_F32X8_ABS(at.y)) |
            (ew_i32x8)(query.half.z - EW_F32X8_ABS(at.z));
        for (unsigned lanes = EW_F32X8_SIGNS(~is_far) & ew_lanes_first(leaf.count); lanes;)
            finder->found[count++] = finder->tree.bvh.items[leaf.first + ew_lanes_take(&lanes)];
    }
    return count;
}

static bool lies_on_triangle(ew_vec3a point, const ew_shell *shell, uint32_t triangle, float reach)
{
    ew_vec3a normal = ew_shell_facet_at(shell, 3 * triangle)->normal;
    ew_corners corners = ew_shell_corners(shell, triangle);
    const ew_vec3a *at = corners.at;
    ew_vec3x4 sides =
        ew_f32x4_transpose(at[1] - at[0], at[2] - at[1], at[0] - at[2], at[0] - at[2]);
    ew_vec3x4 offsets =
        ew_f32x4_transpose(point - at[0], point - at[1], point - at[2], point - at[2]);
    ew_f32x4 insides = ew_dot3x4(ew_flip3(normal, ew_dot3(shell->area_normals[triangle], normal)),
                                 ew_vec3x4_cross(sides, offsets));
    return !ew_i32x4_signs(insides < -shell->slack * ew_f32x4_sqrt(ew_vec3x4_dot(sides, sides))) &&
           fabsf(ew_dot3(point - at[0], normal)) <= reach;
}

/* ---- The mesh's own facets ---- */

/* Unless it is a corner or a side of those triangles. */
static void carry_sample(const carrier_finder *finder, uint32_t sample, uint32_t facet,
                         const uint32_t *triangles, uint32_t count)
{
    ew_shell *shell = finder->shell;
    uint32_t slot = finder->slots.items[sample];
    if (slot >= shell->point_count) {
        uint32_t half_edge = shell->edges.items[slot - shell->point_count].half_edge[0];
        if (half_edge != EW_NONE && ew_shell_facet_of(shell, half_edge) == facet)
            return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const ew_shell_half_edge *sides = &shell->half_edges.items[3 * (size_t)triangles[i]];
        if ((slot == sides[0].point) | (slot == sides[1].point) | (slot == sides[2].point))
            return;
    }
    for (uint32_t i = 0; i < count; i++)
        if (lies_on_triangle(ew_pad3(finder->positions.items[sample]), shell, triangles[i],
                             2 * shell->slack))
            shell->carriers[slot] = facet;
}

static void carry_on_triangles(const carrier_finder *finder, uint32_t index,
                               const uint32_t *triangles, uint32_t count)
{
    const ew_shell *shell = finder->shell;
    const ew_shell_facet *facet = &shell->facets.items[index];
    ew_box box = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        ew_corners corners = ew_shell_corners(shell, triangles[i]);
        box = ew_box_join(box, ew_triangle_box(ew_unpad3(corners.at[0]), ew_unpad3(corners.at[1]),
                                               ew_unpad3(corners.at[2])));
    }
    uint32_t found = find_samples(finder, &box, facet->normal, facet->offset);
    for (uint32_t i = 0; i < found; i++)
        carry_sample(finder, finder->found[i], index, triangles, count);
}

/* ---- Those of other meshes ---- */

static ew_vec3a turned(const ew_affine *matrix, ew_vec3a vector)
{
    return ew_pad3(ew_transform_vector(matrix, ew_unpad3(vector)));
}

static ew_vec3a turned_back(const ew_affine *matrix, ew_vec3a vector)
{
    return ew_pad3(ew_transposed_times(matrix, ew_unpad3(vector)));
}

static ew_status copy_arches(ew_shell_facet *copy, const ew_shell_facet *facet,
                             const ew_affine *matrix, ew_arena *arena)
{
    copy->normal = ew_unit3(turned(matrix, facet->normal));
    copy->kind = EW_FACET_ARCHED;
    copy->arch_count = facet->arch_count;
    EW_NEW_COPY(copy->arches, arena, facet->arches, facet->arch_count);
    for (ew_arch *arch = copy->arches; arch < copy->arches + copy->arch_count; arch++) {
        arch->lift = turned(matrix, arch->lift);
        for (ew_border *border = arch->border; border < arch->border + 2; border++) {
            ew_vec3a on = turned(matrix, border->inward * border->offset) +
                          ew_pad3(ew_affine_column(matrix, 3));
            border->inward = ew_unit3(turned(matrix, border->inward));
            border->offset = ew_dot3(border->inward, on);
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
                                  const ew_instance *placed, ew_vec3a point, ew_vec3a normal,
                                  float reach)
{
    const ew_mesh *mesh = &finder->shell->model->meshes[placed->mesh];
    point = turned_back(&placed->matrix, point - ew_pad3(ew_affine_column(&placed->matrix, 3)));
    normal = turned_back(&placed->matrix, normal);
    *result = NULL;
    if (!mesh->pair_count || !mesh->triangle_count || finder->tests > MOST_TESTS ||
        !ew_box_holds(ew_box_pad(mesh->totals.bounds, reach),
                      (ew_box){ew_unpad3(point), ew_unpad3(point)}))
        return EW_OK;
    const ew_shell *other;
    EW_TRY(find_neighbour(&other, finder, placed->mesh));
    finder->tests += other->triangles.count;
    for (size_t f = 0; f < other->facets.count && !*result; f++) {
        const ew_shell_facet *facet = &other->facets.items[f];
        if (facet->kind != EW_FACET_ARCHED ||
            fabsf(ew_dot3(point, facet->normal) - facet->offset) > 2 * reach ||
            fabsf(ew_dot3(normal, facet->normal)) < PARALLEL_COSINE * ew_dot3(normal, normal))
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
    if (slot < shell->point_count || shell->edges.items[slot - shell->point_count].face_count != 1)
        return;
    ew_shell_facet *own =
        ew_shell_facet_at(shell, shell->edges.items[slot - shell->point_count].half_edge[0]);
    if (fabsf(ew_dot3(own->normal, other->normal)) < SAME_PLANE_COSINE || own->arch_count > 1)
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
    EW_TRY(find_facet_under(&under, finder, placed, ew_pad3(finder->positions.items[sample]),
                            (ew_vec3a){0}, 2 * shell->slack));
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

/* Keeps those of the samples found that another mesh may carry. A detail may carry any. */
static uint32_t keep_free_samples(const carrier_finder *finder, uint32_t count, bool is_detail)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = finder->slots.items[finder->found[i]];
        finder->found[kept] = finder->found[i];
        kept += finder->shell->carriers[slot] == EW_NONE && (is_detail || finder->is_bare[slot]);
    }
    return kept;
}

/* Whether any lies on a smoothly shaded triangle of a mesh. That is rare, and far quicker to find
 * than its arches. */
static bool touches_curves(const carrier_finder *finder, const ew_instance *placed, bool is_detail)
{
    const ew_mesh *mesh = &finder->shell->model->meshes[placed->mesh];
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *v = mesh->triangles[t].vertex;
        if (mesh->normals[v[0]] == mesh->normals[v[1]] &&
            mesh->normals[v[0]] == mesh->normals[v[2]])
            continue;
        ew_vec3 at[3];
        for (int k = 0; k < 3; k++)
            at[k] = ew_transform(&placed->matrix, mesh->positions[v[k]]);
        ew_box box = ew_triangle_box(at[0], at[1], at[2]);
        ew_vec3 normal = ew_unit(ew_area_normal(at[0], at[1], at[2]));
        if (keep_free_samples(finder,
                              find_samples(finder, &box, ew_pad3(normal), ew_dot(normal, at[0])),
                              is_detail))
            return true;
    }
    return false;
}

static uint32_t find_samples_round(const carrier_finder *finder, const ew_instance *placed,
                                   bool is_detail)
{
    ew_box box = finder->shell->model->meshes[placed->mesh].totals.bounds;
    if (ew_box_is_empty(box))
        return 0;
    box = ew_box_transform(&placed->matrix, box);
    return keep_free_samples(finder, find_samples(finder, &box, (ew_vec3a){0}, 0), is_detail);
}

/* One of the two meshes is small, or has few samples, so each is tried on every triangle. */
static ew_status carry_on_neighbour(carrier_finder *finder, const ew_instance *placed,
                                    bool is_detail)
{
    if (finder->tests > MOST_TESTS || !find_samples_round(finder, placed, is_detail))
        return EW_OK;
    finder->tests += finder->shell->model->meshes[placed->mesh].triangle_count;
    if (!touches_curves(finder, placed, is_detail))
        return EW_OK;
    for (uint32_t i = 0, count = find_samples_round(finder, placed, is_detail); i < count; i++)
        EW_TRY(carry_sample_on(finder, finder->found[i], placed));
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
            ew_vec3a middle =
                ew_lerp3(ew_shell_corner(shell, first, 0), ew_shell_corner(shell, first, 1), 0.5f);
            EW_TRY(find_facet_under(&under, finder, placed,
                                    ew_lerp3(middle, ew_shell_corner(shell, first, 2), 1.0f / 3),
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
    EW_NEW_NONE(shell->carriers, shell->arena, (size_t)shell->point_count + shell->edges.count);
    EW_TRY(add_samples(&finder));
    if (!finder.positions.count)
        return EW_OK;
    for (uint32_t f = 0; f < shell->facets.count; f++) {
        const ew_shell_facet *facet = &shell->facets.items[f];
        for (uint32_t i = 0; facet->kind == EW_FACET_ARCHED && i < facet->triangles.count;
             i += TRIANGLES_PER_QUERY) {
            uint32_t left = facet->triangles.count - i;
            carry_on_triangles(&finder, f, shell->by_facet + facet->triangles.first + i,
                               left < TRIANGLES_PER_QUERY ? left : TRIANGLES_PER_QUERY);
        }
    }
    for (size_t i = 0; i < neighbours->details.count; i++)
        EW_TRY(carry_on_neighbour(&finder, &neighbours->details.items[i], true));
    for (size_t i = 0; i < neighbours->others.count; i++)
        EW_TRY(carry_on_neighbour(&finder, &neighbours->others.items[i], false));
    return EW_OK;
}
