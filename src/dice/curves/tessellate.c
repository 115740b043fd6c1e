/* Tessellates curved patches, as a GPU does: each edge is cut evenly, by its own bulge alone, so
 * all the faces and lines that meet there agree. */
#include "dice/curves/tessellation.h"

/* Edges that bend by less than 0.1 degrees get no pair, as in a bake. */
#define FLAT_SINE 0.00175f

#define SHARP_COSINE 0.5f /* a pair that bends by more than 60 degrees stays as it is */

/* Gives about how many triangles that makes. */
static size_t cut_edges(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    float least = work->tolerance * EW_LEAST_TOLERANCE_SHARE;
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const ew_shell_edge *edge = &shell->edges.items[e];
        work->cuts[e] = (ew_edge_cut){1, EW_NONE, 0, {EW_NONE, EW_NONE}};
        if (!(ew_dot3(edge->bulge, edge->bulge) > least * least))
            continue;
        /* Another mesh may meet a rim, and must cut it alike. */
        float tolerance = ew_edge_is_soft(edge) ? ew_min(ew_tolerance_on(work, edge->half_edge[0]),
                                                         ew_tolerance_on(work, edge->half_edge[1]))
                                                : work->tolerance;
        work->cuts[e].segments = ew_arc_segments(edge->bulge, tolerance);
    }
    size_t total = 0;
    for (const ew_shell_half_edge *at = shell->half_edges.items,
                                  *end = at + shell->half_edges.count;
         at < end; at += 3) {
        uint32_t a = work->cuts[at[0].edge].segments, b = work->cuts[at[1].edge].segments;
        uint32_t c = work->cuts[at[2].edge].segments;
        total += (a * b + b * c + c * a) / 3;
    }
    return total;
}

void ew_add_arc_vertices(ew_shell *shell, uint32_t from, uint32_t to, ew_vec3a bulge,
                         uint32_t segments)
{
    ew_shell_vertex *vertices = shell->vertices.items;
    ew_vec3a chord = vertices[to].position - vertices[from].position;
    float steepness = ew_min(4 * ew_dot3(bulge, bulge) / ew_dot3(chord, chord), 1);
    for (uint32_t i = 1; i < segments; i++) {
        float t = (float)i / (float)segments;
        ew_shell_vertex made = ew_shell_vertex_between(&vertices[from], &vertices[to], t);
        made.position = made.position + bulge * (4 * t * (1 - t) * EW_ARC_FULLNESS(t, steepness));
        vertices[shell->vertices.count++] = made;
    }
}

ew_status ew_cut_edge(ew_patch_tessellator *work, uint32_t index, uint32_t low, uint32_t high)
{
    ew_shell *shell = work->shell;
    ew_edge_cut *cut = &work->cuts[index];
    EW_RESERVE(shell->vertices, shell->arena, cut->segments);
    *cut =
        (ew_edge_cut){cut->segments, cut->first_apex, (uint32_t)shell->vertices.count, {low, high}};
    ew_add_arc_vertices(shell, low, high, shell->edges.items[index].bulge, cut->segments);
    return EW_OK;
}

/* ---- Skirts and lines ---- */

/* A wall that draws back from an open edge would leave a gap beside whatever met it there and was
 * not carried along. A skirt fills the segment between the arc and its chord. */
static ew_status add_skirt(ew_patch_tessellator *work, uint32_t index)
{
    ew_shell *shell = work->shell;
    const ew_shell_edge *edge = &shell->edges.items[index];
    uint32_t half_edge = edge->half_edge[0];
    if (shell->is_detail || shell->carriers[shell->point_count + index] != EW_NONE ||
        ew_shell_facet_at(shell, half_edge)->kind == EW_FACET_FLAT ||
        ew_dot3(edge->bulge, shell->area_normals[half_edge / 3]) >= 0)
        return EW_OK;
    ew_vertex_row row;
    EW_TRY(ew_edge_row(&row, work, index, ew_shell_vertex_at(shell, half_edge, 0),
                       ew_shell_vertex_at(shell, half_edge, 1), false));
    EW_RESERVE(shell->vertices, shell->arena, row.count + 1);
    ew_vec3a chord = ew_shell_corner(shell, half_edge, 1) - ew_shell_corner(shell, half_edge, 0);
    uint32_t first = (uint32_t)shell->vertices.count;
    for (uint32_t i = 0; i <= row.count; i++) {
        ew_shell_vertex vertex = shell->vertices.items[row.vertex[i]];
        vertex.normal = ew_unit3(ew_cross3(chord, edge->bulge));
        shell->vertices.items[shell->vertices.count++] = vertex;
        if (i > 1)
            EW_PUSH(work->made.triangles, shell->arena,
                    (ew_shell_triangle){{first, first + i, first + i - 1},
                                        shell->triangles.items[half_edge / 3].run});
    }
    return EW_OK;
}

static ew_status add_pairs_along(ew_patch_tessellator *work, uint32_t index)
{
    const ew_shell *shell = work->shell;
    const ew_shell_edge *edge = &shell->edges.items[index];
    uint32_t half_edge = edge->half_edge[0], run = edge->pair_run;
    run = run != EW_NONE ? run : ew_shell_facet_at(shell, half_edge)->pair_run;
    run = run != EW_NONE ? run : shell->triangles.items[half_edge / 3].run;
    bool is_reversed = ew_shell_point_at(shell, half_edge, 0) != edge->point[0];
    ew_vertex_row row;
    EW_TRY(ew_edge_row(&row, work, index, ew_shell_vertex_at(shell, half_edge, is_reversed),
                       ew_shell_vertex_at(shell, half_edge, !is_reversed), true));
    const uint32_t *apexes = work->apexes + work->cuts[index].first_apex;
    ew_vec3a normal = ew_shell_facet_at(shell, half_edge)->normal;
    float least = fabsf(ew_dot3(normal, ew_shell_facet_at(shell, edge->half_edge[1])->normal));
    least = edge->pair_run == EW_NONE
                ? EW_SLIVER_COSINE
                : EW_SLIVER_COSINE * least - EW_SLIVER_SINE * sqrtf(ew_max(1 - least * least, 0));
    EW_RESERVE(work->made.pairs, shell->arena, row.count);
    for (uint32_t i = 0; i < row.count; i++, apexes += 2)
        work->made.pairs.items[work->made.pairs.count++] =
            (ew_shell_pair){{row.vertex[i], row.vertex[i + 1], apexes[0], apexes[1]}, run, least};
    return EW_OK;
}

/* A bit for each of four pairs that bends enough to count, and not too much. */
static unsigned find_bent_pairs(const ew_shell_vertex *at, const ew_shell_pair pairs[4])
{
#define OFFSET(i, end) at[pairs[i].vertices.end].position - at[pairs[i].vertices.p0].position
#define OFFSETS(end)                                                                               \
    ew_f32x4_transpose(OFFSET(0, end), OFFSET(1, end), OFFSET(2, end), OFFSET(3, end))
    ew_vec3x4 along = OFFSETS(p1);
    ew_vec3x4 first = ew_vec3x4_cross(along, OFFSETS(a)),
              second = ew_vec3x4_cross(OFFSETS(b), along);
    ew_vec3x4 axis = ew_vec3x4_cross(first, second);
    ew_f32x4 squares = ew_vec3x4_dot(first, first) * ew_vec3x4_dot(second, second);
    ew_f32x4 least = {pairs[0].least_cosine, pairs[1].least_cosine, pairs[2].least_cosine,
                      pairs[3].least_cosine};
    return ew_i32x4_signs((ew_vec3x4_dot(axis, axis) > FLAT_SINE * FLAT_SINE * squares) &
                          (ew_vec3x4_dot(first, second) > least * ew_f32x4_sqrt(squares)));
}

static ew_status keep_bent_pairs(ew_patch_tessellator *work)
{
    EW_RESERVE(work->made.pairs, work->shell->arena, 3);
    ew_shell_pair *pairs = work->made.pairs.items;
    size_t count = work->made.pairs.count, kept = 0;
    memset(pairs + count, 0, 3 * sizeof *pairs); /* these have no length, so they do not bend */
    for (size_t i = 0; i < count; i += 4) {
        unsigned bent = find_bent_pairs(work->shell->vertices.items, pairs + i);
#pragma GCC unroll 4
        for (unsigned lane = 0; lane < 4; lane++) {
            pairs[kept] = pairs[i + lane];
            kept += bent >> lane & 1;
        }
    }
    work->made.pairs.count = kept;
    return EW_OK;
}

static ew_status add_own_line(ew_patch_tessellator *work, const ew_shell_line *line)
{
    const ew_shell *shell = work->shell;
    /* Control points suit a straight line only. */
    if (line->kind == EW_SHELL_PAIR && work->cuts[line->edge].segments > 1 &&
        shell->edges.items[line->edge].face_count != 2)
        return EW_OK;
    ew_vertex_row row;
    EW_TRY(ew_edge_row(&row, work, line->edge, line->vertex[0], line->vertex[1], true));
    for (uint32_t k = 0; k < row.count; k++) {
        uint32_t from = row.vertex[k], to = row.vertex[k + 1];
        if (line->kind == EW_SHELL_PAIR)
            EW_PUSH(work->made.pairs, shell->arena,
                    (ew_shell_pair){{from, to, line->control[0], line->control[1]}, line->run});
        else
            EW_PUSH(work->made.lines, shell->arena,
                    (ew_shell_line){{from, to}, .run = line->run, line->kind});
    }
    return EW_OK;
}

static ew_status add_lines(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    for (uint32_t e = 0; e < shell->edges.count; e++)
        if (work->cuts[e].first_apex != EW_NONE &&
            work->apexes[work->cuts[e].first_apex] != EW_NONE)
            EW_TRY(add_pairs_along(work, e));
        else if (work->cuts[e].segments > 1 && shell->edges.items[e].face_count == 1)
            EW_TRY(add_skirt(work, e));
    EW_TRY(keep_bent_pairs(work));
    for (size_t i = 0; i < shell->lines.count; i++)
        if (work->cuts[shell->lines.items[i].edge].first_apex == EW_NONE)
            EW_TRY(add_own_line(work, &shell->lines.items[i]));
    return EW_OK;
}

/* However its two faces are wound. */
static bool is_sharp(const ew_shell *shell, const ew_shell_edge *edge)
{
    const uint32_t *sides = edge->half_edge;
    ew_vec3a first = shell->area_normals[sides[0] / 3], second = shell->area_normals[sides[1] / 3];
    bool is_opposed =
        ew_shell_point_at(shell, sides[0], 0) == ew_shell_point_at(shell, sides[1], 0);
    float cosine = is_opposed ? -ew_dot3(first, second) : ew_dot3(first, second);
    return cosine * fabsf(cosine) <
           SHARP_COSINE * SHARP_COSINE * ew_dot3(first, first) * ew_dot3(second, second);
}

/* The soft edges of curved facets get their pairs afresh, from the triangles beside them. */
static ew_status reserve_apexes(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    uint32_t count = 0;
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const ew_shell_edge *edge = &shell->edges.items[e];
        if (ew_edge_is_soft(edge) &&
            (ew_shell_facet_at(shell, edge->half_edge[0])->kind != EW_FACET_FLAT) |
                (ew_shell_facet_at(shell, edge->half_edge[1])->kind != EW_FACET_FLAT) &&
            (edge->pair_run == EW_NONE || !is_sharp(shell, edge))) {
            work->cuts[e].first_apex = count;
            count += 2 * work->cuts[e].segments;
        }
    }
    EW_NEW_NONE(work->apexes, shell->arena, count);
    return EW_OK;
}

ew_status ew_tessellate(ew_mesh *mesh, ew_shell *shell, size_t most_triangles, ew_arena *arena)
{
    ew_patch_tessellator work = {shell, shell->tolerance};
    EW_NEW(work.cuts, shell->arena, shell->edges.count);
    size_t count;
    while ((count = cut_edges(&work)) > most_triangles && count > shell->triangles.count)
        work.tolerance *= 2;
    EW_TRY(reserve_apexes(&work));
    EW_RESERVE(work.made.triangles, shell->arena, 2 * count);
    EW_RESERVE(work.made.lines, shell->arena, 2 * shell->lines.count);
    EW_RESERVE(work.made.pairs, shell->arena, 3 * count);
    for (size_t v = 0; v < shell->vertices.count; v++) {
        ew_vec3a *position = &shell->vertices.items[v].position;
        *position = *position + shell->shifts[shell->point_of.items[v]];
    }
    EW_TRY(ew_tessellate_faces(&work));
    EW_TRY(add_lines(&work));
    return ew_assemble_tessellation(mesh, shell, &work.made, arena);
}
