/* Tessellates curved patches, as a GPU does: each edge is cut evenly, by its own bulge alone, so
 * all the faces and lines that meet there agree. */
#include "dice/curves/tessellation.h"

/* Edges that bend by less than 0.1 degrees get no pair, as in a bake. */
#define FLAT_SINE 0.00175f

#define SHARP_COSINE 0.5f /* a pair that bends by more than 60 degrees stays as it is */

uint32_t ew_arc_segments(ew_vec3a bulge, float tolerance)
{
    float squared = ew_dot3(bulge, bulge);
    if (!(squared > tolerance * tolerance))
        return 1;
    return (uint32_t)ew_min(ceilf(sqrtf(sqrtf(squared) / tolerance)), EW_MOST_SEGMENTS);
}

float ew_tolerance_on(const ew_patch_tessellator *work, uint32_t half_edge)
{
    const ew_shell_facet *facet = ew_shell_facet_at(work->shell, half_edge);
    return work->tolerance * (facet->arch_count > 1          ? EW_LEAST_TOLERANCE_SHARE
                              : facet->kind == EW_FACET_FREE ? 0.75f
                                                             : 1);
}

/* Gives about how many triangles that makes. */
static size_t cut_edges(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const ew_shell_edge *edge = &shell->edges.items[e];
        uint32_t segments = 1;
        if (!ew_edge_is_soft(edge)) /* another mesh may meet a rim, and must cut it alike */
            segments = ew_arc_segments(edge->bulge, work->tolerance);
        else if (!ew_is_zero(edge->bulge))
            segments =
                ew_arc_segments(edge->bulge, ew_min(ew_tolerance_on(work, edge->half_edge[0]),
                                                    ew_tolerance_on(work, edge->half_edge[1])));
        work->cuts[e] = (ew_edge_cut){segments, EW_NONE, 0, {EW_NONE, EW_NONE}};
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

ew_status ew_edge_row(ew_vertex_row *row, ew_patch_tessellator *work, uint32_t index, uint32_t from,
                      uint32_t to, bool suits_any)
{
    ew_shell *shell = work->shell;
    ew_edge_cut *cut = &work->cuts[index];
    uint32_t count = row->count = cut->segments;
    row->vertex[0] = from;
    row->vertex[count] = to;
    if (count == 1)
        return EW_OK;
    bool is_forward = shell->point_of.items[from] == shell->edges.items[index].point[0];
    uint32_t low = is_forward ? from : to, high = is_forward ? to : from;
    if (suits_any ? cut->ends[0] == EW_NONE : cut->ends[0] != low || cut->ends[1] != high) {
        EW_RESERVE(shell->vertices, shell->arena, count);
        *cut = (ew_edge_cut){count, cut->first_apex, (uint32_t)shell->vertices.count, {low, high}};
        ew_add_arc_vertices(shell, low, high, shell->edges.items[index].bulge, count);
    }
    for (uint32_t i = 1; i < count; i++)
        row->vertex[i] = cut->first_vertex + (is_forward ? i : count - i) - 1;
    return EW_OK;
}

float ew_pair_bend_cosine(const ew_shell *shell, const ew_shell_line *pair)
{
    const ew_shell_vertex *at = shell->vertices.items;
    ew_vec3a from = at[pair->vertex[0]].position, to = at[pair->vertex[1]].position;
    ew_vec3a first = ew_area_normal3(from, to, at[pair->control[0]].position);
    ew_vec3a second = ew_area_normal3(to, from, at[pair->control[1]].position);
    ew_vec3a axis = ew_cross3(first, second);
    float squares = ew_dot3(first, first) * ew_dot3(second, second);
    return ew_dot3(axis, axis) > FLAT_SINE * FLAT_SINE * squares
               ? ew_dot3(first, second) / sqrtf(squares)
               : 1;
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
    for (uint32_t i = 0; i < row.count; i++, apexes += 2) {
        ew_shell_line pair = {
            {row.vertex[i], row.vertex[i + 1]}, {apexes[0], apexes[1]}, run, EW_SHELL_PAIR};
        float cosine = ew_pair_bend_cosine(shell, &pair);
        if (cosine < 1 && cosine > least)
            EW_PUSH(work->made.lines, shell->arena, pair);
    }
    return EW_OK;
}

static ew_status add_lines(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    for (size_t i = 0; i < shell->lines.count; i++) {
        ew_shell_line piece = shell->lines.items[i];
        const ew_edge_cut *cut = &work->cuts[piece.edge];
        /* Control points suit a straight line only. */
        if (cut->first_apex != EW_NONE || (piece.kind == EW_SHELL_PAIR && cut->segments > 1 &&
                                           shell->edges.items[piece.edge].face_count != 2))
            continue;
        ew_vertex_row row;
        EW_TRY(ew_edge_row(&row, work, piece.edge, piece.vertex[0], piece.vertex[1], true));
        for (uint32_t k = 0; k < row.count; k++) {
            memcpy(piece.vertex, &row.vertex[k], sizeof piece.vertex);
            EW_PUSH(work->made.lines, shell->arena, piece);
        }
    }
    for (uint32_t e = 0; e < shell->edges.count; e++)
        if (work->cuts[e].first_apex != EW_NONE &&
            work->apexes[work->cuts[e].first_apex] != EW_NONE)
            EW_TRY(add_pairs_along(work, e));
        else if (shell->edges.items[e].face_count == 1 && work->cuts[e].segments > 1)
            EW_TRY(add_skirt(work, e));
    return EW_OK;
}

static bool is_sharp(const ew_shell *shell, const ew_shell_edge *edge)
{
    uint32_t first = edge->half_edge[0];
    ew_shell_line pair = {
        {ew_shell_vertex_at(shell, first, 0), ew_shell_vertex_at(shell, first, 1)},
        {ew_shell_vertex_at(shell, first, 2), ew_shell_vertex_at(shell, edge->half_edge[1], 2)}};
    return edge->pair_run != EW_NONE && ew_pair_bend_cosine(shell, &pair) < SHARP_COSINE;
}

/* The soft edges of curved facets get their pairs afresh, from the triangles beside them. */
static ew_status reserve_apexes(ew_patch_tessellator *work)
{
    const ew_shell *shell = work->shell;
    uint32_t count = 0;
    for (uint32_t e = 0; e < shell->edges.count; e++) {
        const ew_shell_edge *edge = &shell->edges.items[e];
        if (ew_edge_is_soft(edge) && !is_sharp(shell, edge) &&
            (ew_shell_facet_at(shell, edge->half_edge[0])->kind != EW_FACET_FLAT ||
             ew_shell_facet_at(shell, edge->half_edge[1])->kind != EW_FACET_FLAT)) {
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
    EW_RESERVE(work.made.lines, shell->arena, 2 * count + shell->lines.count);
    for (size_t v = 0; v < shell->vertices.count; v++) {
        ew_vec3a *position = &shell->vertices.items[v].position;
        *position = *position + shell->shifts[shell->point_of.items[v]];
    }
    EW_TRY(ew_tessellate_faces(&work));
    EW_TRY(add_lines(&work));
    return ew_assemble_tessellation(mesh, shell, &work.made, arena);
}
