/* Classifies the edges of a mesh's adjacency by their faces' planes and normals. */
#include "lines/contour/feature_edges.h"

#include "mesh/adjacency.h"
#include "mesh/bake.h"

#include <assert.h>

#define MAX_FACES 8 /* more on one edge are ignored */
#define SAME_NORMAL_COSINE 0.9995f

/* The bends that are slight: from more than rounding, to just over a flat edge's. */
#define LEAST_SLIGHT_TANGENT 2e-5f
#define MOST_SLIGHT_TANGENT 0.0019f

static inline ew_edge edge_at(const ew_adjacency *adjacency, uint32_t index)
{
    ew_edge edge = ew_adjacency_edge(adjacency, index);
    edge.count = edge.count < MAX_FACES ? edge.count : MAX_FACES;
    return edge;
}

/* Counts the directions in which faces leave an edge. One with no area fills a T-junction, and so
 * counts as whatever lies beyond it. */
static size_t count_surfaces(const ew_mesh *mesh, ew_edge edge, ew_line ends)
{
    const ew_vec3 *at = mesh->positions;
    ew_vec3 normals[MAX_FACES];
    size_t count = 0;
    bool has_filler = false;
    for (size_t i = 0; i < edge.count; i++) {
        ew_vec3 apex = at[ew_half_edge_vertex(mesh, edge.half_edges[i], 2)];
        ew_vec3 normal = ew_unit(ew_area_normal(at[ends.vertex[0]], at[ends.vertex[1]], apex));
        size_t known = 0;
        while (known < count && ew_dot(normals[known], normal) < (float)EW_FOLD_COSINE)
            known++;
        if (!(ew_dot(normal, normal) > 0))
            has_filler = true;
        else if (known == count)
            normals[count++] = normal;
    }
    return has_filler && count < 2 ? 2 : count;
}

static bool bends_slightly(const ew_vec3 *at, ew_pair pair)
{
    ew_vec3 first = ew_area_normal(at[pair.p0], at[pair.p1], at[pair.a]);
    ew_vec3 second = ew_area_normal(at[pair.p0], at[pair.b], at[pair.p1]);
    double cosine = ew_dot(first, second), squared_sine = d3_square(d3_of(ew_cross(first, second)));
    double least = LEAST_SLIGHT_TANGENT * cosine, most = MOST_SLIGHT_TANGENT * cosine;
    return (cosine > 0) & (squared_sine > least * least) & (squared_sine < most * most);
}

ew_status ew_find_feature_edges(ew_feature_edges *found, const ew_mesh *mesh, ew_arena *arena,
                                ew_arena *scratch)
{
    assert(arena != scratch);
    *found = (ew_feature_edges){0};
    ew_mark mark = ew_arena_mark(scratch);
    ew_adjacency adjacency;
    EW_TRY(ew_mesh_adjacency(&adjacency, mesh, scratch));
    for (uint32_t e = 0; e < adjacency.edge_count; e++) {
        ew_edge edge = edge_at(&adjacency, e);
        const uint32_t *h = edge.half_edges;
        ew_line line = {{ew_half_edge_vertex(mesh, h[0], 0), ew_half_edge_vertex(mesh, h[0], 1)}};
        if (edge.count == 2) {
            ew_pair pair = {line.vertex[0], line.vertex[1], ew_half_edge_vertex(mesh, h[0], 2),
                            ew_half_edge_vertex(mesh, h[1], 2)};
            /* Pushed and taken back, since a branch would be unpredictable. */
            EW_PUSH(found->slight_bends, arena, pair);
            found->slight_bends.count -= !bends_slightly(mesh->positions, pair);
            /* The usual case: faces that share both vertices are smooth, and so not folded. */
            if (ew_half_edge_vertex(mesh, h[1], 0) == pair.p1 &&
                ew_half_edge_vertex(mesh, h[1], 1) == pair.p0)
                continue;
        }
        size_t surfaces = count_surfaces(mesh, edge, line);
        if (surfaces == 1)
            EW_PUSH(found->boundaries, arena, line);
        else if (surfaces > 2)
            EW_PUSH(found->non_manifold, arena, line);
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

/* Of two half-edges on one edge. Opposite normals count as equal, so winding does not matter. */
static bool share_normals(const ew_mesh *mesh, const uint32_t *point_of, uint32_t g, uint32_t h)
{
    bool same_way =
        point_of[ew_half_edge_vertex(mesh, g, 0)] == point_of[ew_half_edge_vertex(mesh, h, 0)];
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t a = mesh->normals[ew_half_edge_vertex(mesh, g, end)];
        uint32_t b = mesh->normals[ew_half_edge_vertex(mesh, h, same_way ? end : !end)];
        if (a == b && a << 2) /* the usual case: the same normal, and not zero */
            continue;
        float cosine = ew_dot(ew_unit(ew_normal_unpack(a)), ew_unit(ew_normal_unpack(b)));
        if (!(fabsf(cosine) > SAME_NORMAL_COSINE))
            return false;
    }
    return true;
}

ew_status ew_find_hard_pairs(uint32_t *pairs, size_t *count, const ew_mesh *mesh, ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    ew_adjacency adjacency;
    EW_TRY(ew_mesh_adjacency(&adjacency, mesh, scratch));
    *count = 0;
    for (uint32_t p = 0; p < mesh->pair_count; p++) {
        uint32_t e = ew_adjacency_find_vertices(&adjacency, mesh->pairs[p].p0, mesh->pairs[p].p1);
        ew_edge edge = e == EW_NONE ? (ew_edge){0} : edge_at(&adjacency, e);
        bool is_smooth = edge.count >= 2 && edge.count < MAX_FACES;
        for (size_t i = 1; is_smooth && i < edge.count; i++)
            is_smooth =
                share_normals(mesh, adjacency.point_of, edge.half_edges[0], edge.half_edges[i]);
        if (!is_smooth)
            pairs[(*count)++] = p;
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

ew_status ew_find_smooth_neighbours(uint32_t **neighbours, const ew_mesh *mesh, ew_arena *arena,
                                    ew_arena *scratch)
{
    size_t count = 3 * (size_t)mesh->triangle_count;
    EW_NEW_NONE(*neighbours, arena, count);
    ew_mark mark = ew_arena_mark(scratch);
    ew_adjacency adjacency;
    EW_TRY(ew_mesh_adjacency(&adjacency, mesh, scratch));
    for (uint32_t e = 0; e < adjacency.edge_count; e++) {
        ew_edge edge = edge_at(&adjacency, e);
        for (uint32_t i = 0, before = edge.count - 1; edge.count > 1 && i < edge.count;
             before = i++)
            if (share_normals(mesh, adjacency.point_of, edge.half_edges[before],
                              edge.half_edges[i]))
                (*neighbours)[edge.half_edges[before]] = edge.half_edges[i] / 3;
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
