/* Makes a conforming surface of a baked mesh: wherever a point lies on an open edge or on a line
 * that has no face, the edge is split there. Whatever met along a line then shares edges. */
#include "dice/curves/shell.h"

#include "mesh/point_bvh.h"

/* Points join within this share of the slack, so that no two make a T-junction of each other. */
#define WELD_PER_SLACK 0.5f

/* An edge with more points than this on it is left whole. */
#define MOST_JUNCTIONS 256

#define MOST_DOUBLED 8 /* faces on one edge */

static uint8_t channel_between(uint8_t a, uint8_t b, float t)
{
    return (uint8_t)((float)a + (float)(b - a) * t + 0.5f);
}

ew_shell_vertex ew_shell_vertex_between(const ew_shell_vertex *a, const ew_shell_vertex *b, float t)
{
    ew_shell_vertex made = {ew_lerp(a->position, b->position, t),
                            ew_lerp(a->normal, b->normal, t),
                            {a->uv.u + (b->uv.u - a->uv.u) * t, a->uv.v + (b->uv.v - a->uv.v) * t},
                            a->color};
    if (memcmp(&a->color, &b->color, sizeof a->color) != 0)
        made.color = (ew_rgba){
            channel_between(a->color.r, b->color.r, t), channel_between(a->color.g, b->color.g, t),
            channel_between(a->color.b, b->color.b, t), channel_between(a->color.a, b->color.a, t)};
    return made;
}

static ew_status copy_vertices(ew_shell *shell)
{
    const ew_mesh *mesh = shell->mesh;
    const ew_rgba *colors = ew_mesh_colors(mesh);
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, mesh->positions, mesh->vertex_count, WELD_PER_SLACK * shell->slack,
                          shell->arena));
    shell->points = weld.positions;
    shell->point_count = weld.count;
    shell->point_of.items = weld.welded;
    shell->point_of.count = shell->point_of.capacity = mesh->vertex_count;
    EW_RESERVE(shell->vertices, shell->arena, 3 * (size_t)mesh->vertex_count);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        shell->vertices.items[v] = (ew_shell_vertex){
            weld.positions[weld.welded[v]], ew_normal_unpack(mesh->normals[v]),
            mesh->uvs ? mesh->uvs[v] : (ew_uv){0}, colors ? colors[v] : (ew_rgba){0}};
    shell->vertices.count = mesh->vertex_count;
    return EW_OK;
}

static void add_line(ew_shell *shell, ew_shell_line line)
{
    const uint32_t *point_of = shell->point_of.items;
    if (point_of[line.vertex[0]] != point_of[line.vertex[1]])
        shell->lines.items[shell->lines.count++] = line;
}

static void add_lines(ew_shell *shell, const ew_line *lines, ew_range range, uint32_t run,
                      ew_shell_line_kind kind)
{
    for (const ew_line *at = lines + range.first; at < lines + range.first + range.count; at++)
        add_line(shell, (ew_shell_line){{at->vertex[0], at->vertex[1]}, {0}, run, kind});
}

/* What welding has collapsed is left out. */
static ew_status copy_primitives(ew_shell *shell)
{
    const ew_mesh *mesh = shell->mesh;
    const uint32_t *point_of = shell->point_of.items;
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        const ew_run *run = &mesh->runs[r];
        EW_RESERVE(shell->triangles, shell->arena, run->triangles.count);
        EW_RESERVE(shell->lines, shell->arena,
                   (size_t)run->edges.count + run->creases.count + run->pairs.count);
        for (uint32_t i = 0; i < run->triangles.count; i++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + i].vertex;
            uint32_t a = point_of[v[0]], b = point_of[v[1]], c = point_of[v[2]];
            if (a != b && b != c && c != a)
                shell->triangles.items[shell->triangles.count++] =
                    (ew_shell_triangle){{v[0], v[1], v[2]}, r};
        }
        if (run->edges.count)
            add_lines(shell, mesh->edges, run->edges, r, EW_SHELL_EDGE);
        if (run->creases.count)
            add_lines(shell, mesh->creases, run->creases, r, EW_SHELL_CREASE);
        for (uint32_t i = 0; i < run->pairs.count; i++) {
            ew_pair pair = mesh->pairs[run->pairs.first + i];
            add_line(shell,
                     (ew_shell_line){{pair.p0, pair.p1}, {pair.a, pair.b}, r, EW_SHELL_PAIR});
        }
    }
    return EW_OK;
}

static ew_shell_edge describe_edge(ew_shell *shell, uint32_t index, uint32_t low_point)
{
    const ew_adjacency *adjacency = &shell->adjacency;
    ew_edge on = ew_adjacency_edge(adjacency, index);
    ew_shell_edge edge = {{low_point, adjacency->high_point[index]},
                          {on.face_count > 0 ? on.half_edges[0] : EW_NONE,
                           on.face_count > 1 ? on.half_edges[1] : EW_NONE},
                          on.face_count,
                          EW_NONE};
    for (uint32_t i = 0; i < on.count; i++)
        shell->edge_of[on.half_edges[i]] = index;
    for (uint32_t i = on.face_count; i < on.count; i++) {
        const ew_shell_line *line = &shell->lines.items[on.half_edges[i] - adjacency->first_line];
        if (line->kind == EW_SHELL_PAIR)
            edge.pair_run = line->run;
        else
            edge.is_hard = true;
    }
    return edge;
}

static ew_status find_edges(ew_shell *shell)
{
    ew_adjacency *adjacency = &shell->adjacency;
    ew_primitives lists[] = {EW_PRIMITIVES(shell->triangles.items, shell->triangles.count, 3),
                             EW_PRIMITIVES(shell->lines.items, shell->lines.count, 2)};
    EW_TRY(ew_adjacency_build(adjacency, lists, 2, shell->point_of.items, shell->point_count,
                              shell->arena));
    shell->edge_count = adjacency->edge_count;
    EW_NEW(shell->edges, shell->arena, shell->edge_count);
    EW_NEW(shell->edge_of, shell->arena, adjacency->first_line + shell->lines.count);
    for (uint32_t p = 0; p < shell->point_count; p++)
        for (uint32_t e = adjacency->first_edge[p]; e < adjacency->first_edge[p + 1]; e++)
            shell->edges[e] = describe_edge(shell, e, p);
    return EW_OK;
}

/* ---- Doubled faces ---- */

static bool repeats_face(const ew_shell *shell, uint32_t half_edge, uint32_t earlier)
{
    return ew_shell_point_at(shell, half_edge, 0) == ew_shell_point_at(shell, earlier, 0) &&
           ew_shell_point_at(shell, half_edge, 2) == ew_shell_point_at(shell, earlier, 2) &&
           shell->triangles.items[half_edge / 3].run == shell->triangles.items[earlier / 3].run;
}

/* A triangle that repeats another shows nothing more, and would cut the surface apart. */
static ew_status drop_doubled_faces(ew_shell *shell)
{
    bool *is_doubled = NULL;
    for (uint32_t e = 0; e < shell->edge_count; e++) {
        if (shell->edges[e].face_count < 3 || shell->edges[e].face_count > MOST_DOUBLED)
            continue;
        ew_edge on = ew_adjacency_edge(&shell->adjacency, e);
        for (uint32_t i = 1; i < on.face_count; i++)
            for (uint32_t k = 0; k < i; k++) {
                if (!repeats_face(shell, on.half_edges[i], on.half_edges[k]))
                    continue;
                if (!is_doubled)
                    EW_NEW_ZEROED(is_doubled, shell->arena, shell->triangles.count);
                is_doubled[on.half_edges[i] / 3] = true;
            }
    }
    if (!is_doubled)
        return EW_OK;
    size_t kept = 0;
    for (size_t t = 0; t < shell->triangles.count; t++)
        if (!is_doubled[t])
            shell->triangles.items[kept++] = shell->triangles.items[t];
    shell->triangles.count = kept;
    return find_edges(shell);
}

/* ---- T-junctions ---- */

typedef struct {
    uint32_t point;
    float t; /* from the edge's lower point */
} junction;

typedef struct {
    ew_shell *shell;
    ew_bvh points;
    EW_LIST(junction) junctions;
    ew_range *on_edge; /* for each edge, its junctions in order */
} junction_finder;

static void insert_in_order(junction *list, uint32_t count, junction added)
{
    for (; count && list[count - 1].t > added.t; count--)
        list[count] = list[count - 1];
    list[count] = added;
}

static ew_status find_junctions_on(junction_finder *finder, uint32_t index)
{
    const ew_shell *shell = finder->shell;
    const ew_shell_edge *edge = &shell->edges[index];
    uint32_t apex = edge->face_count ? ew_shell_point_at(shell, edge->half_edge[0], 2) : EW_NONE;
    ew_vec3 a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    ew_vec3 along = ew_sub(b, a);
    float squared = ew_dot(along, along), end = shell->slack / sqrtf(squared);
    EW_RESERVE(finder->junctions, shell->arena, MOST_JUNCTIONS);
    junction *found = finder->junctions.items + finder->junctions.count;
    uint32_t count = 0;
    ew_segment_query query = ew_segment_query_of(&finder->points, a, b, shell->slack);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &finder->points);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_segment, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            uint32_t point = finder->points.items[i];
            ew_vec3 offset = ew_sub(shell->points[point], a);
            float t = ew_dot(offset, along) / squared;
            ew_vec3 aside = ew_sub(offset, ew_scale(along, t));
            if (ew_dot(aside, aside) > shell->slack * shell->slack || !(t > end && t < 1 - end) ||
                point == apex)
                continue;
            if (count == MOST_JUNCTIONS)
                return EW_OK;
            insert_in_order(found, count++, (junction){point, t});
        }
    finder->on_edge[index] = (ew_range){(uint32_t)finder->junctions.count, count};
    finder->junctions.count += count;
    return EW_OK;
}

/* Lines may run over closed faces, but the open edges of faces meet only other open ones. */
static ew_status find_junctions(junction_finder *finder)
{
    ew_shell *shell = finder->shell;
    bool *is_open, has_loose_lines = false;
    EW_NEW_ZEROED(is_open, shell->arena, shell->point_count);
    for (const ew_shell_edge *edge = shell->edges; edge < shell->edges + shell->edge_count;
         edge++) {
        has_loose_lines |= !edge->face_count;
        if (edge->face_count == 1)
            is_open[edge->point[0]] = is_open[edge->point[1]] = true;
    }
    for (uint32_t h = 0; has_loose_lines && h < 3 * shell->triangles.count; h++)
        is_open[ew_shell_point_at(shell, h, 0)] = true;
    uint32_t *candidates, count = 0;
    EW_NEW(candidates, shell->arena, shell->point_count);
    for (uint32_t p = 0; p < shell->point_count; p++)
        if (is_open[p])
            candidates[count++] = p;
    if (!count)
        return EW_OK;
    EW_TRY(ew_point_bvh_build(&finder->points, shell->points, candidates, count, shell->arena));
    EW_NEW_ZEROED(finder->on_edge, shell->arena, shell->edge_count);
    for (uint32_t e = 0; e < shell->edge_count; e++)
        if (shell->edges[e].face_count < 2)
            EW_TRY(find_junctions_on(finder, e));
    return EW_OK;
}

/* Adds a vertex at each junction of the edge from one vertex to another, in that direction. */
static ew_status add_junction_vertices(ew_range *added, const junction_finder *finder,
                                       uint32_t edge, uint32_t from, uint32_t to)
{
    ew_shell *shell = finder->shell;
    ew_range on = finder->on_edge[edge];
    bool is_forward = shell->point_of.items[from] == shell->edges[edge].point[0];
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

/* Cuts from the middle one of the vertices on a side to the opposite corner, until none is left. */
static ew_status add_split_triangle(ew_shell *shell, ew_shell_triangle whole,
                                    const ew_range sides[3])
{
    const uint32_t *v = whole.vertex, *point_of = shell->point_of.items;
    int k = sides[0].count ? 0 : sides[1].count ? 1 : 2;
    if (!sides[k].count) {
        uint32_t a = point_of[v[0]], b = point_of[v[1]], c = point_of[v[2]];
        if (a != b && b != c && c != a)
            EW_PUSH(shell->triangles, shell->arena, whole);
        return EW_OK;
    }
    int next = (k + 1) % 3, last = (k + 2) % 3;
    uint32_t before = sides[k].count / 2, middle = sides[k].first + before;
    EW_TRY(add_split_triangle(shell, (ew_shell_triangle){{v[k], middle, v[last]}, whole.run},
                              (ew_range[]){{sides[k].first, before}, {0}, sides[last]}));
    return add_split_triangle(
        shell, (ew_shell_triangle){{middle, v[next], v[last]}, whole.run},
        (ew_range[]){{middle + 1, sides[k].count - before - 1}, sides[next], {0}});
}

static ew_status split_at_junctions(const junction_finder *finder)
{
    ew_shell *shell = finder->shell, whole = *shell;
    const uint32_t *edge_of = shell->edge_of;
    shell->triangles = (__typeof__(shell->triangles)){0};
    shell->lines = (__typeof__(shell->lines)){0};
    EW_RESERVE(shell->triangles, shell->arena, whole.triangles.count + finder->junctions.count);
    EW_RESERVE(shell->lines, shell->arena, whole.lines.count + finder->junctions.count);
    for (size_t t = 0; t < whole.triangles.count; t++, edge_of += 3) {
        const uint32_t *v = whole.triangles.items[t].vertex;
        ew_range sides[3] = {0};
        for (int k = 0; k < 3; k++)
            if (finder->on_edge[edge_of[k]].count)
                EW_TRY(add_junction_vertices(&sides[k], finder, edge_of[k], v[k], v[(k + 1) % 3]));
        EW_TRY(add_split_triangle(shell, whole.triangles.items[t], sides));
    }
    for (size_t i = 0; i < whole.lines.count; i++) {
        ew_shell_line piece = whole.lines.items[i];
        uint32_t end = piece.vertex[1];
        ew_range between;
        EW_TRY(add_junction_vertices(&between, finder, edge_of[i], piece.vertex[0], end));
        for (uint32_t k = 0; k <= between.count; k++) {
            piece.vertex[1] = k < between.count ? between.first + k : end;
            EW_PUSH(shell->lines, shell->arena, piece);
            piece.vertex[0] = piece.vertex[1];
        }
    }
    return EW_OK;
}

ew_status ew_shell_build(ew_shell *shell)
{
    EW_TRY(copy_vertices(shell));
    EW_TRY(copy_primitives(shell));
    EW_TRY(find_edges(shell));
    EW_TRY(drop_doubled_faces(shell));
    junction_finder finder = {shell};
    EW_TRY(find_junctions(&finder));
    if (!finder.junctions.count)
        return EW_OK;
    EW_TRY(split_at_junctions(&finder));
    return find_edges(shell);
}
