/* Closes T-junctions: wherever a point lies on an open edge or on a line that has no face, the edge
 * is split there. Whatever met along a line then shares edges. A BVH holds the points. */
#include "dice/curves/shell.h"
#include "mesh/point_bvh.h"

/* An edge with more points than this on it is left whole. */
#define MOST_JUNCTIONS 256

typedef struct {
    uint32_t point;
    float t; /* from the edge's lower point */
} junction;

typedef struct {
    ew_shell *shell;
    uint32_t *candidates; /* the points in the tree */
    ew_packed_point_bvh tree;
    EW_LIST(junction) junctions;
    ew_range *on_edge; /* for each edge that there was, its junctions in order */
} junction_finder;

static void insert_in_order(junction *list, uint32_t count, junction added)
{
    for (; count && list[count - 1].t > added.t; count--)
        list[count] = list[count - 1];
    list[count] = added;
}

/* Gives their number. There is room for MOST_JUNCTIONS. */
EW_SIMD_KERNEL static uint32_t find_junctions_on(junction *found, const junction_finder *finder,
                                                 const ew_shell_edge *edge)
{
    const ew_shell *shell = finder->shell;
    ew_vec3 a = ew_unpad3(shell->points[edge->point[0]]),
            b = ew_unpad3(shell->points[edge->point[1]]);
    ew_vec3 along = ew_sub(b, a);
    ew_vec3x8 alongs = ew_vec3x8_splat(along);
    float inverse = 1 / ew_dot(along, along), end = shell->slack * sqrtf(inverse);
    uint32_t count = 0;
    ew_segment_query query = ew_segment_query_of(&finder->tree.bvh, a, b, shell->slack);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->tree.bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_segment, &query);) {
        ew_vec3x8 offset = ew_leaf_points(&finder->tree, leaf, a);
        ew_f32x8 t = ew_vec3x8_dot(&offset, &alongs) * inverse;
        ew_vec3x8 aside = ew_vec3x8_add_scaled(&offset, &alongs, -t);
        ew_i32x8 is_on = (ew_i32x8)(ew_vec3x8_dot(&aside, &aside) - shell->slack * shell->slack) &
                         (ew_i32x8)(end - t) & (ew_i32x8)(t - (1 - end));
        for (unsigned lanes = EW_F32X8_SIGNS(is_on) & ew_lanes_first(leaf.count); lanes;) {
            unsigned lane = ew_lanes_take(&lanes);
            junction at = {finder->candidates[finder->tree.bvh.items[leaf.first + lane]], t[lane]};
            if (!(at.t > 0 && at.t < 1) || at.point == edge->point[1] ||
                (edge->face_count && at.point == ew_shell_point_at(shell, edge->half_edge[0], 2)))
                continue;
            if (count == MOST_JUNCTIONS)
                return 0;
            insert_in_order(found, count++, at);
        }
    }
    return count;
}

/* Lines may run over closed faces, but the open edges of faces meet only other open ones. */
static ew_status gather_points(junction_finder *finder, const uint32_t *open_edges,
                               size_t open_count)
{
    const ew_shell *shell = finder->shell;
    bool *is_open, has_loose_lines = false;
    EW_NEW_ZEROED(is_open, shell->arena, shell->point_count);
    for (size_t i = 0; i < open_count; i++) {
        const ew_shell_edge *edge = &shell->edges.items[open_edges[i]];
        has_loose_lines |= !edge->face_count;
        is_open[edge->point[0]] |= edge->face_count;
        is_open[edge->point[1]] |= edge->face_count;
    }
    for (size_t h = 0; has_loose_lines && h < shell->half_edges.count; h++)
        is_open[shell->half_edges.items[h].point] = true;
    ew_vec3 *positions;
    uint32_t count = 0;
    EW_NEW(finder->candidates, shell->arena, shell->point_count);
    EW_NEW(positions, shell->arena, shell->point_count);
    for (uint32_t p = 0; p < shell->point_count; count += is_open[p++]) {
        finder->candidates[count] = p;
        positions[count] = ew_unpad3(shell->points[p]);
    }
    return ew_packed_point_bvh_build(&finder->tree, positions, count, shell->arena);
}

static ew_status find_junctions(junction_finder *finder)
{
    const ew_shell *shell = finder->shell;
    uint32_t *open_edges;
    size_t count = 0;
    EW_NEW(open_edges, shell->arena, shell->edges.count);
    for (uint32_t e = 0; e < shell->edges.count; count += shell->edges.items[e++].face_count < 2)
        open_edges[count] = e;
    EW_TRY(gather_points(finder, open_edges, count));
    EW_NEW_ZEROED(finder->on_edge, shell->arena, shell->edges.count);
    for (size_t i = 0; i < count; i++) {
        EW_RESERVE(finder->junctions, shell->arena, MOST_JUNCTIONS);
        ew_range *on = &finder->on_edge[open_edges[i]];
        on->first = (uint32_t)finder->junctions.count;
        on->count = find_junctions_on(finder->junctions.items + on->first, finder,
                                      &shell->edges.items[open_edges[i]]);
        finder->junctions.count += on->count;
    }
    return EW_OK;
}

/* ---- Splitting ---- */

/* Adds a vertex at each junction of the edge from one vertex to another, in that direction. */
static ew_status add_junction_vertices(ew_range *added, const junction_finder *finder,
                                       uint32_t edge, uint32_t from, uint32_t to)
{
    ew_shell *shell = finder->shell;
    ew_range on = finder->on_edge[edge];
    bool is_forward = shell->point_of.items[from] == shell->edges.items[edge].point[0];
    *added = (ew_range){(uint32_t)shell->vertices.count, on.count};
    for (uint32_t i = 0; i < on.count; i++) {
        junction at = finder->junctions.items[on.first + (is_forward ? i : on.count - 1 - i)];
        ew_shell_vertex vertex = ew_shell_vertex_between(
            &shell->vertices.items[from], &shell->vertices.items[to], is_forward ? at.t : 1 - at.t);
        vertex.position = shell->points[at.point];
        EW_PUSH(shell->vertices, shell->arena, vertex);
        EW_PUSH(shell->point_of, shell->arena, at.point);
    }
    return EW_OK;
}

/* Cuts from the middle one of the vertices on a side to the opposite corner, until none is left.
 * The first piece takes `*place`, and the others go after the last triangle. */
static ew_status add_pieces(ew_shell *shell, uint32_t *place, ew_shell_triangle whole,
                            const ew_range sides[3])
{
    const uint32_t *v = whole.vertex, *point_of = shell->point_of.items;
    int k = sides[0].count ? 0 : sides[1].count ? 1 : 2;
    if (!sides[k].count) {
        uint32_t a = point_of[v[0]], b = point_of[v[1]], c = point_of[v[2]];
        if (a == b || b == c || c == a)
            return EW_OK;
        EW_TRY(ew_shell_attach_triangle(shell, *place, whole));
        *place = (uint32_t)shell->triangles.count;
        return EW_OK;
    }
    int next = (k + 1) % 3, last = (k + 2) % 3;
    uint32_t before = sides[k].count / 2, middle = sides[k].first + before;
    EW_TRY(add_pieces(shell, place, (ew_shell_triangle){{v[k], middle, v[last]}, whole.run},
                      (ew_range[]){{sides[k].first, before}, {0}, sides[last]}));
    return add_pieces(shell, place, (ew_shell_triangle){{middle, v[next], v[last]}, whole.run},
                      (ew_range[]){{middle + 1, sides[k].count - before - 1}, sides[next], {0}});
}

static ew_status split_triangle(const junction_finder *finder, uint32_t index)
{
    ew_shell *shell = finder->shell;
    ew_shell_triangle whole = shell->triangles.items[index];
    ew_range sides[3];
    for (uint32_t k = 0; k < 3; k++)
        EW_TRY(add_junction_vertices(&sides[k], finder, ew_shell_edge_of(shell, 3 * index + k),
                                     whole.vertex[k], whole.vertex[(k + 1) % 3]));
    ew_shell_detach_triangle(shell, index);
    uint32_t place = index;
    EW_TRY(add_pieces(shell, &place, whole, sides));
    return place == index ? ew_shell_close_place(shell, index) : EW_OK;
}

static ew_status split_line(const junction_finder *finder, size_t index)
{
    ew_shell *shell = finder->shell;
    ew_shell_line piece = shell->lines.items[index];
    uint32_t end = piece.vertex[1];
    ew_range between;
    EW_TRY(add_junction_vertices(&between, finder, piece.edge, piece.vertex[0], end));
    EW_RESERVE(shell->lines, shell->arena, between.count);
    for (uint32_t k = 0; k <= between.count; k++) {
        piece.vertex[1] = k < between.count ? between.first + k : end;
        EW_TRY(ew_shell_attach_line(shell, &piece));
        shell->lines.items[k ? shell->lines.count++ : index] = piece;
        piece.vertex[0] = piece.vertex[1];
    }
    return EW_OK;
}

ew_status ew_close_t_junctions(ew_shell *shell)
{
    junction_finder finder = {shell};
    EW_TRY(find_junctions(&finder));
    if (!finder.junctions.count)
        return EW_OK;
    const ew_range *on_edge = finder.on_edge;
    for (size_t e = 0; e < shell->edges.count; e++)
        if (on_edge[e].count) {
            shell->edges.items[e].is_hard = false;
            shell->edges.items[e].pair_run = EW_NONE;
        }
    /* Backward, since pieces are added at the end and may be moved from there. */
    for (uint32_t t = (uint32_t)shell->triangles.count; t-- > 0;) {
        const ew_shell_half_edge *sides = &shell->half_edges.items[3 * (size_t)t];
        if (on_edge[sides[0].edge].count | on_edge[sides[1].edge].count |
            on_edge[sides[2].edge].count)
            EW_TRY(split_triangle(&finder, t));
    }
    for (size_t i = 0, count = shell->lines.count; i < count; i++)
        if (on_edge[shell->lines.items[i].edge].count)
            EW_TRY(split_line(&finder, i));
    return EW_OK;
}
