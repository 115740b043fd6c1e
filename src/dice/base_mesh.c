/* Builds a base mesh on the adjacency of a mesh's triangles and lines, in Morton order if large. */
#include "dice/base_mesh.h"

#include "base/map.h"

#define FEWEST_TO_SORT 10000

double ew_crease_cosine(float crease_degrees)
{
    return cos(EW_RADIANS(d_min(crease_degrees + EW_CREASE_MARGIN_DEGREES, 180)));
}

double ew_bend_cosine(ew_double3 along, ew_double3 into_first, ew_double3 into_second)
{
    ew_double3 first = d3_cross(along, into_first), second = d3_cross(into_second, along);
    double sizes = sqrt(d3_square(first) * d3_square(second));
    return sizes > 0 ? d_max(d3_dot(first, second) / sizes, -1) : 1;
}

/* Vertices at one position with different weights become different points. */
static ew_status split_by_weights(ew_base_mesh *base)
{
    const ew_skin *skin = &base->skin;
    ew_map points = {0};
    for (uint32_t v = 0; v < base->mesh->vertex_count; v++) {
        ew_digest key = ew_digest_chain((ew_digest){base->point_of[v], 0},
                                        &skin->weights[(size_t)v * skin->count],
                                        skin->count * sizeof *skin->weights);
        EW_TRY(ew_map_intern(&base->point_of[v], &points, base->arena, key, points.count));
    }
    base->point_count = (uint32_t)points.count;
    return EW_OK;
}

/* Dicing a large mesh is twice as fast when neighbours follow each other. Passes may depend on the
 * order in which triangles are drawn, so theirs stays. */
static ew_status order_triangles(ew_base_mesh *base)
{
    const ew_mesh *mesh = base->mesh;
    base->triangles = mesh->triangles;
    if (mesh->triangle_count < FEWEST_TO_SORT || ew_mesh_passes(mesh).count)
        return EW_OK;
    ew_keyed *order;
    ew_triangle *triangles;
    EW_NEW(order, base->arena, mesh->triangle_count);
    EW_NEW(triangles, base->arena, mesh->triangle_count);
    ew_box bounds = mesh->totals.bounds;
    float scale = 1 / ew_max(ew_box_diagonal(bounds), FLT_MIN);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        ew_vec3 corner = mesh->positions[mesh->triangles[t].vertex[0]];
        order[t] = (ew_keyed){ew_morton(ew_scale(ew_sub(corner, bounds.min), scale)), t};
    }
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        if (run->triangles.count >= FEWEST_TO_SORT)
            EW_TRY(ew_sort_keyed(order + run->triangles.first, run->triangles.count, base->arena));
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        triangles[t] = mesh->triangles[order[t].value];
    base->triangles = triangles;
    return EW_OK;
}

/* Numbers the points in the order in which the triangles come to them. */
static ew_status renumber_points(ew_base_mesh *base)
{
    const ew_mesh *mesh = base->mesh;
    uint32_t *numbers, count = 0; /* from 1 */
    EW_NEW_ZEROED(numbers, base->arena, base->point_count);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            uint32_t *number = &numbers[base->point_of[base->triangles[t].vertex[k]]];
            *number = *number ? *number : ++count;
        }
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t *number = &numbers[base->point_of[v]];
        *number = *number ? *number : ++count;
        base->point_of[v] = *number - 1;
    }
    return EW_OK;
}

static ew_status find_points(ew_base_mesh *base)
{
    const ew_mesh *mesh = base->mesh;
    ew_weld weld;
    EW_TRY(ew_mesh_points(&weld, mesh, base->arena));
    base->point_of = weld.welded;
    base->point_count = weld.count;
    if (base->skin.count > 1)
        EW_TRY(split_by_weights(base));
    EW_TRY(renumber_points(base));
    EW_NEW(base->vertex_of, base->arena, base->point_count);
    for (uint32_t v = mesh->vertex_count; v-- > 0;)
        base->vertex_of[base->point_of[v]] = v;
    return EW_OK;
}

/* Gives each edge its ends and faces, and each half-edge its edge. */
static ew_status add_edges(ew_base_mesh *base, const ew_adjacency *adjacency)
{
    const ew_mesh *mesh = base->mesh, ordered = {.triangles = base->triangles};
    size_t count =
        (size_t)adjacency->first_line + mesh->edge_count + mesh->crease_count + mesh->pair_count;
    EW_RESERVE(base->edges, base->arena, adjacency->edge_count);
    EW_NEW_NONE(base->sides, base->arena, count);
    base->lines = base->sides + adjacency->first_line;
    base->creases = base->lines + mesh->edge_count;
    base->pairs = base->creases + mesh->crease_count;
    for (uint32_t p = 0; p < base->point_count; p++)
        for (uint32_t e = adjacency->first_edge[p]; e < adjacency->first_edge[p + 1]; e++) {
            ew_edge edge = ew_adjacency_edge(adjacency, e);
            ew_base_edge *base_edge = &base->edges.items[base->edges.count++];
            *base_edge = (ew_base_edge){{p, adjacency->high_point[e]},
                                        .junction = EW_NONE,
                                        .face_count = edge.face_count < 3 ? edge.face_count : 3};
            for (uint32_t i = 0; i < edge.count; i++)
                base->sides[edge.half_edges[i]] = e;
            for (uint32_t i = 0; i < edge.face_count && i < 2; i++)
                base_edge->opposite[i] =
                    base->point_of[ew_half_edge_vertex(&ordered, edge.half_edges[i], 2)];
        }
    return EW_OK;
}

static void mark_authored(ew_base_mesh *base, const uint32_t *edges, ew_range range)
{
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        if (edges[i] != EW_NONE)
            base->edges.items[edges[i]].role = EW_DRAWS_AUTHORED;
}

static ew_status add_derived(ew_base_mesh *base, uint32_t index, ew_edge_role role)
{
    if (base->edges.items[index].role != EW_DRAWS_NOTHING)
        return EW_OK;
    base->edges.items[index].role = role;
    EW_PUSH(base->derived, base->arena, index);
    return EW_OK;
}

/* A pair that is sharper than a crease was smoothed on purpose, so it stays a pair. */
static ew_status add_derived_pair(ew_base_mesh *base, uint32_t pair_index, double crease_cosine)
{
    ew_pair pair = base->mesh->pairs[pair_index];
    uint32_t index = base->pairs[pair_index];
    if (index == EW_NONE)
        return EW_OK;
    ew_base_edge *edge = &base->edges.items[index];
    edge->opposite[0] = base->point_of[pair.a];
    edge->opposite[1] = base->point_of[pair.b];
    const ew_vec3 *at = base->mesh->positions;
    ew_double3 start = d3_of(at[pair.p0]);
    double cosine =
        ew_bend_cosine(d3_sub(d3_of(at[pair.p1]), start), d3_sub(d3_of(at[pair.a]), start),
                       d3_sub(d3_of(at[pair.b]), start));
    return add_derived(base, index, cosine < crease_cosine ? EW_DRAWS_PAIR : EW_DRAWS_BY_ANGLE);
}

static ew_status add_derived_lines(ew_base_mesh *base, const ew_run *run, bool is_rest_shape,
                                   double crease_cosine)
{
    for (uint32_t i = 0; i < run->creases.count; i++) {
        uint32_t index = base->creases[run->creases.first + i];
        if (index != EW_NONE)
            EW_TRY(add_derived(base, index,
                               base->edges.items[index].face_count == 2 ? EW_DRAWS_BY_ANGLE
                                                                        : EW_DRAWS_CREASE));
    }
    for (uint32_t i = 0; run->triangles.count && i < run->pairs.count; i++)
        EW_TRY(add_derived_pair(base, run->pairs.first + i, crease_cosine));
    for (size_t i = 0; is_rest_shape && i < 3 * (size_t)run->triangles.count; i++) {
        uint32_t index = base->sides[3 * (size_t)run->triangles.first + i];
        if (index != EW_NONE && base->edges.items[index].face_count == 2)
            EW_TRY(add_derived(base, index, EW_DRAWS_BY_ANGLE));
    }
    return EW_OK;
}

ew_status ew_base_mesh_build(ew_base_mesh *base, const ew_mesh *mesh, bool is_rest_shape,
                             float crease_degrees, ew_arena *arena, ew_error *error)
{
    *base = (ew_base_mesh){.mesh = mesh, .arena = arena};
    EW_TRY(ew_mesh_skin(&base->skin, mesh, arena, error));
    EW_TRY(order_triangles(base));
    EW_TRY(find_points(base));
    ew_primitives lists[] = {EW_PRIMITIVES(base->triangles, mesh->triangle_count, 3),
                             EW_PRIMITIVES(mesh->edges, mesh->edge_count, 2),
                             EW_PRIMITIVES(mesh->creases, mesh->crease_count, 2),
                             EW_PRIMITIVES(mesh->pairs, mesh->pair_count, 2)};
    ew_adjacency adjacency;
    EW_TRY(ew_adjacency_build(&adjacency, lists, EW_COUNT(lists), base->point_of, base->point_count,
                              arena));
    EW_TRY(add_edges(base, &adjacency));
    mark_authored(base, base->lines, (ew_range){0, mesh->edge_count});
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        if (!run->triangles.count)
            mark_authored(base, base->pairs, run->pairs);
    EW_NEW(base->derived_ends, arena, mesh->run_count);
    double crease_cosine = ew_crease_cosine(crease_degrees);
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        EW_TRY(add_derived_lines(base, &mesh->runs[r], is_rest_shape, crease_cosine));
        base->derived_ends[r] = (uint32_t)base->derived.count;
    }
    return ew_find_t_junctions(base, &adjacency);
}
