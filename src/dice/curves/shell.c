/* Makes a surface of a baked mesh, with half-edges that are linked round each edge, so that
 * triangles can be taken out and put in. */
#include "dice/curves/shell.h"

/* Points join within this share of the slack, so that no two make a T-junction of each other. */
#define WELD_PER_SLACK 0.5f

#define MOST_DOUBLED 8 /* faces on one edge */

static uint8_t channel_between(uint8_t a, uint8_t b, float t)
{
    return (uint8_t)((float)a + (float)(b - a) * t + 0.5f);
}

ew_rgba ew_color_between(ew_rgba a, ew_rgba b, float t)
{
    return (ew_rgba){channel_between(a.r, b.r, t), channel_between(a.g, b.g, t),
                     channel_between(a.b, b.b, t), channel_between(a.a, b.a, t)};
}

static ew_status copy_vertices(ew_shell *shell)
{
    const ew_mesh *mesh = shell->mesh;
    const ew_rgba *colors = ew_mesh_colors(mesh);
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, mesh->positions, mesh->vertex_count, WELD_PER_SLACK * shell->slack,
                          shell->arena));
    EW_NEW(shell->points, shell->arena, weld.count);
    for (uint32_t p = 0; p < weld.count; p++)
        shell->points[p] = ew_pad3(weld.positions[p]);
    shell->point_count = weld.count;
    shell->point_of.items = weld.welded;
    shell->point_of.count = shell->point_of.capacity = mesh->vertex_count;
    EW_RESERVE(shell->vertices, shell->arena, 3 * (size_t)mesh->vertex_count);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        ew_shell_vertex *vertex = &shell->vertices.items[v];
        vertex->position = shell->points[weld.welded[v]];
        vertex->normal = ew_pad3(ew_normal_unpack(mesh->normals[v]));
        vertex->uv = mesh->uvs ? mesh->uvs[v] : (ew_uv){0};
        vertex->color = colors ? colors[v] : (ew_rgba){0};
    }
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

/* ---- Edges ---- */

static void mark_edge(ew_shell_edge *edge, const ew_shell_line *line)
{
    edge->pair_run = line->kind == EW_SHELL_PAIR ? line->run : edge->pair_run;
    edge->is_hard |= line->kind != EW_SHELL_PAIR;
}

/* The half-edge becomes the first of its edge. */
static void link_face(ew_shell_half_edge *half_edges, ew_shell_edge *edge, uint32_t half_edge)
{
    half_edges[half_edge].next_face = edge->half_edge[1] = edge->half_edge[0];
    edge->half_edge[0] = half_edge;
    edge->face_count++;
}

static void start_edge(ew_shell_edge *edge, uint32_t low, uint32_t high)
{
    static const ew_shell_edge bare = {.half_edge = {EW_NONE, EW_NONE}, .pair_run = EW_NONE};
    *edge = bare;
    edge->point[0] = low;
    edge->point[1] = high;
}

static ew_status find_edges(ew_shell *shell)
{
    ew_adjacency *adjacency = &shell->adjacency;
    const uint32_t *point_of = shell->point_of.items;
    ew_primitives lists[] = {EW_PRIMITIVES(shell->triangles.items, shell->triangles.count, 3),
                             EW_PRIMITIVES(shell->lines.items, shell->lines.count, 2)};
    uint32_t *edge_of;
    EW_TRY(ew_adjacency_number(adjacency, &edge_of, lists, 2, point_of, shell->point_count,
                               shell->arena));
    EW_RESERVE(shell->edges, shell->arena, 2 * (size_t)adjacency->edge_count);
    EW_RESERVE(shell->half_edges, shell->arena, 2 * (size_t)adjacency->first_line);
    shell->edges.count = adjacency->edge_count;
    shell->half_edges.count = adjacency->first_line;
    ew_shell_edge *edges = shell->edges.items;
    ew_shell_half_edge *half_edges = shell->half_edges.items;
    for (uint32_t p = 0; p < shell->point_count; p++)
        for (uint32_t e = adjacency->first_edge[p], end = adjacency->first_edge[p + 1]; e < end;
             e++)
            start_edge(&edges[e], p, adjacency->high_point[e]);
    for (uint32_t t = (uint32_t)shell->triangles.count; t-- > 0;)
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t h = 3 * t + k, vertex = shell->triangles.items[t].vertex[k];
            half_edges[h] = (ew_shell_half_edge){vertex, point_of[vertex], edge_of[h], EW_NONE};
            link_face(half_edges, &edges[edge_of[h]], h);
        }
    for (size_t i = 0; i < shell->lines.count; i++) {
        ew_shell_line *line = &shell->lines.items[i];
        line->edge = edge_of[adjacency->first_line + i];
        mark_edge(&edges[line->edge], line);
    }
    return EW_OK;
}

static ew_status find_or_add_edge(uint32_t *index, ew_shell *shell, uint32_t from, uint32_t to)
{
    uint32_t a = shell->point_of.items[from], b = shell->point_of.items[to];
    *index = ew_adjacency_find(&shell->adjacency, a, b);
    if (*index != EW_NONE)
        return EW_OK;
    ew_shell_edge edge;
    start_edge(&edge, a < b ? a : b, a < b ? b : a);
    EW_TRY(ew_map_intern(index, &shell->added_edges, shell->arena,
                         ew_digest_of(edge.point, sizeof edge.point), shell->edges.count));
    if (*index == shell->edges.count)
        EW_PUSH(shell->edges, shell->arena, edge);
    return EW_OK;
}

ew_status ew_shell_attach_line(ew_shell *shell, ew_shell_line *line)
{
    EW_TRY(find_or_add_edge(&line->edge, shell, line->vertex[0], line->vertex[1]));
    mark_edge(&shell->edges.items[line->edge], line);
    return EW_OK;
}

ew_status ew_shell_attach_triangle(ew_shell *shell, uint32_t index, ew_shell_triangle triangle)
{
    if (index == shell->triangles.count) {
        EW_PUSH(shell->triangles, shell->arena, triangle);
        EW_RESERVE(shell->half_edges, shell->arena, 3);
        shell->half_edges.count += 3;
    }
    shell->triangles.items[index] = triangle;
    for (uint32_t k = 0, h = 3 * index; k < 3; k++, h++) {
        ew_shell_half_edge *side = &shell->half_edges.items[h];
        *side = (ew_shell_half_edge){triangle.vertex[k], shell->point_of.items[triangle.vertex[k]],
                                     .facet = EW_NONE};
        EW_TRY(
            find_or_add_edge(&side->edge, shell, triangle.vertex[k], triangle.vertex[(k + 1) % 3]));
        link_face(shell->half_edges.items, &shell->edges.items[side->edge], h);
    }
    return EW_OK;
}

void ew_shell_detach_triangle(ew_shell *shell, uint32_t index)
{
    ew_shell_half_edge *half_edges = shell->half_edges.items;
    for (uint32_t h = 3 * index; h < 3 * index + 3; h++) {
        ew_shell_edge *edge = ew_shell_edge_at(shell, h);
        uint32_t *link = &edge->half_edge[0];
        while (*link != h)
            link = &half_edges[*link].next_face;
        *link = half_edges[h].next_face;
        edge->half_edge[1] =
            --edge->face_count ? half_edges[edge->half_edge[0]].next_face : EW_NONE;
    }
}

ew_status ew_shell_close_place(ew_shell *shell, uint32_t index)
{
    uint32_t last = (uint32_t)shell->triangles.count - 1;
    if (index != last) {
        ew_shell_detach_triangle(shell, last);
        EW_TRY(ew_shell_attach_triangle(shell, index, shell->triangles.items[last]));
    }
    shell->triangles.count--;
    shell->half_edges.count -= 3;
    return EW_OK;
}

/* ---- Doubled faces ---- */

static bool repeats_face(const ew_shell *shell, uint32_t half_edge, uint32_t earlier)
{
    return ew_shell_point_at(shell, half_edge, 0) == ew_shell_point_at(shell, earlier, 0) &&
           ew_shell_point_at(shell, half_edge, 2) == ew_shell_point_at(shell, earlier, 2) &&
           shell->triangles.items[half_edge / 3].run == shell->triangles.items[earlier / 3].run;
}

/* The half-edge of a triangle that repeats an earlier one on the edge, or EW_NONE. */
static uint32_t find_doubled_face(const ew_shell *shell, const ew_shell_edge *edge)
{
    const ew_shell_half_edge *half_edges = shell->half_edges.items;
    if (edge->face_count < 3 || edge->face_count > MOST_DOUBLED)
        return EW_NONE;
    for (uint32_t h = edge->half_edge[1]; h != EW_NONE; h = half_edges[h].next_face)
        for (uint32_t earlier = edge->half_edge[0]; earlier != h;
             earlier = half_edges[earlier].next_face)
            if (repeats_face(shell, h, earlier))
                return h;
    return EW_NONE;
}

/* A triangle that repeats another shows nothing more, and would cut the surface apart. */
static ew_status drop_doubled_faces(ew_shell *shell)
{
    for (size_t e = 0; e < shell->edges.count; e++)
        for (uint32_t h; (h = find_doubled_face(shell, &shell->edges.items[e])) != EW_NONE;) {
            ew_shell_detach_triangle(shell, h / 3);
            EW_TRY(ew_shell_close_place(shell, h / 3));
        }
    return EW_OK;
}

ew_status ew_shell_build(ew_shell *shell)
{
    EW_TRY(copy_vertices(shell));
    EW_TRY(copy_primitives(shell));
    EW_TRY(find_edges(shell));
    EW_TRY(drop_doubled_faces(shell));
    return ew_close_t_junctions(shell);
}
