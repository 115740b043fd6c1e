/* Tessellates curved patches, as a GPU does: each edge is cut evenly, by its own bulge alone, so
 * all that meet there agree. A triangle or a quad is then a ladder, whose rungs are cut in the same
 * way and stitched together. A facet that bends one way thus becomes a strip, not a grid. */
#include "dice/curves/tessellation.h"

/* A 16-gon then has 512 sides, which is within 1/50000 of its radius. */
#define MOST_SEGMENTS 32

/* Edges that bend by less than 0.1 degrees get no pair, as in a bake. */
#define FLAT_SINE 0.00175f

/* Nor do those that smoothing bends by 25 degrees more: they are beside slivers, and would show. */
#define SLIVER_COSINE 0.9063f
#define SLIVER_SINE 0.4226f

#define SHARP_COSINE 0.5f /* a pair that bends by more than 60 degrees stays as it is */

#define CLEARLY_NEARER 1.5f

typedef struct {
    uint32_t segments;
    uint32_t first_apex; /* in `apexes`, if it gets new pairs; else EW_NONE */
    /* The vertices between its ends that were made last, and those of the ends that they suit. */
    uint32_t first_vertex, ends[2];
} edge_cut;

/* Vertices along a curve, and for each segment the third vertex of the triangle behind it. */
typedef struct {
    uint32_t count; /* of segments */
    uint32_t vertex[MOST_SEGMENTS + 1];
    uint32_t apex[MOST_SEGMENTS];
} vertex_row;

typedef struct {
    ew_shell *shell;
    float tolerance;
    edge_cut *cuts;
    uint32_t *apexes; /* two for each segment of a soft edge */
    ew_tessellation made;
    uint32_t run, pair_run; /* of the patch; one that is flat has EW_NONE for pairs */
} tessellator;

/* An arc's bulge falls with the square of the number of segments. */
static uint32_t segments_for(ew_vec3 bulge, float tolerance)
{
    float squared = ew_dot(bulge, bulge);
    if (!(squared > tolerance * tolerance))
        return 1;
    return (uint32_t)ew_min(ceilf(sqrtf(sqrtf(squared) / tolerance)), MOST_SEGMENTS);
}

/* The errors of two directions add up in the middle of a facet that bends both ways. */
static float tolerance_on(const tessellator *work, uint32_t half_edge)
{
    const ew_shell_facet *facet = ew_shell_facet_at(work->shell, half_edge);
    return work->tolerance * (facet->arch_count > 1          ? 0.5f
                              : facet->kind == EW_FACET_FREE ? 0.75f
                                                             : 1);
}

/* Gives about how many triangles that makes. */
static size_t cut_edges(tessellator *work)
{
    const ew_shell *shell = work->shell;
    for (uint32_t e = 0; e < shell->edge_count; e++) {
        const ew_shell_edge *edge = &shell->edges[e];
        uint32_t segments = 1;
        if (!ew_edge_is_soft(edge)) /* another mesh may meet a rim, and must cut it alike */
            segments = segments_for(edge->bulge, work->tolerance);
        else if (!ew_is_zero(edge->bulge))
            segments = segments_for(edge->bulge, ew_min(tolerance_on(work, edge->half_edge[0]),
                                                        tolerance_on(work, edge->half_edge[1])));
        work->cuts[e] = (edge_cut){segments, EW_NONE, 0, {EW_NONE, EW_NONE}};
    }
    size_t total = 0;
    for (const uint32_t *e = shell->edge_of; e < shell->edge_of + 3 * shell->triangles.count;
         e += 3) {
        uint32_t a = work->cuts[e[0]].segments, b = work->cuts[e[1]].segments;
        uint32_t c = work->cuts[e[2]].segments;
        total += (a * b + b * c + c * a) / 3;
    }
    return total;
}

/* Adds the vertices between two others along an arc. There is room for them. */
static void add_vertices(ew_shell *shell, uint32_t from, uint32_t to, ew_vec3 bulge,
                         uint32_t segments)
{
    ew_shell_vertex *vertices = shell->vertices.items;
    ew_vec3 chord = ew_sub(vertices[to].position, vertices[from].position);
    float steepness = ew_min(4 * ew_dot(bulge, bulge) / ew_dot(chord, chord), 1);
    for (uint32_t i = 1; i < segments; i++) {
        float t = (float)i / (float)segments;
        ew_shell_vertex made = ew_shell_vertex_between(&vertices[from], &vertices[to], t);
        made.position = ew_add(made.position, ew_scale(bulge, ew_arc_height(t, steepness)));
        vertices[shell->vertices.count++] = made;
    }
}

/* Positions are always worked out from the lower point, so they are equal bit for bit. */
static ew_status edge_row(vertex_row *row, tessellator *work, uint32_t index, uint32_t from,
                          uint32_t to, bool suits_any)
{
    ew_shell *shell = work->shell;
    edge_cut *cut = &work->cuts[index];
    uint32_t count = row->count = cut->segments;
    row->vertex[0] = from;
    row->vertex[count] = to;
    if (count == 1)
        return EW_OK;
    bool is_forward = shell->point_of.items[from] == shell->edges[index].point[0];
    uint32_t low = is_forward ? from : to, high = is_forward ? to : from;
    if (suits_any ? cut->ends[0] == EW_NONE : cut->ends[0] != low || cut->ends[1] != high) {
        EW_RESERVE(shell->vertices, shell->arena, count);
        *cut = (edge_cut){count, cut->first_apex, (uint32_t)shell->vertices.count, {low, high}};
        add_vertices(shell, low, high, shell->edges[index].bulge, count);
    }
    for (uint32_t i = 1; i < count; i++)
        row->vertex[i] = cut->first_vertex + (is_forward ? i : count - i) - 1;
    return EW_OK;
}

/* ---- Pairs ---- */

/* The cosine of the bend between the triangles of a pair, or 1 if that is too slight to count. */
static float bend_cosine(const ew_shell *shell, const ew_shell_line *pair)
{
    const ew_shell_vertex *at = shell->vertices.items;
    ew_vec3 from = at[pair->vertex[0]].position, to = at[pair->vertex[1]].position;
    ew_vec3 first = ew_area_normal(from, to, at[pair->control[0]].position);
    ew_vec3 second = ew_area_normal(to, from, at[pair->control[1]].position);
    ew_vec3 axis = ew_cross(first, second);
    float squares = ew_dot(first, first) * ew_dot(second, second);
    return ew_dot(axis, axis) > FLAT_SINE * FLAT_SINE * squares
               ? ew_dot(first, second) / sqrtf(squares)
               : 1;
}

/* For an edge within a patch, between two triangles whose third vertices are given. */
static ew_status add_pair(tessellator *work, uint32_t from, uint32_t to, uint32_t a, uint32_t b)
{
    if (work->pair_run == EW_NONE || b == EW_NONE)
        return EW_OK;
    ew_shell_line pair = {{from, to}, {a, b}, work->pair_run, EW_SHELL_PAIR};
    float cosine = bend_cosine(work->shell, &pair);
    if (cosine < 1 && cosine > SLIVER_COSINE)
        EW_PUSH(work->made.lines, work->shell->arena, pair);
    return EW_OK;
}

/* A side of a patch, which runs with its half-edge or against it. */
typedef struct {
    uint32_t half_edge;
    vertex_row row;
} patch_side;

static ew_status start_side(patch_side *side, tessellator *work, uint32_t half_edge,
                            bool is_reversed)
{
    const ew_shell *shell = work->shell;
    side->half_edge = half_edge;
    return edge_row(&side->row, work, shell->edge_of[half_edge],
                    ew_shell_vertex_at(shell, half_edge, is_reversed),
                    ew_shell_vertex_at(shell, half_edge, !is_reversed), false);
}

/* Keeps the apexes along a side for the pairs between its patch and the next. */
static void end_side(tessellator *work, const patch_side *side)
{
    const ew_shell *shell = work->shell;
    const ew_shell_edge *edge = ew_shell_edge_at(shell, side->half_edge);
    uint32_t first = work->cuts[shell->edge_of[side->half_edge]].first_apex;
    if (first == EW_NONE)
        return;
    bool is_forward = shell->point_of.items[side->row.vertex[0]] == edge->point[0];
    uint32_t *apexes = work->apexes + first + (side->half_edge == edge->half_edge[1]);
    for (size_t i = 0, count = side->row.count; i < count; i++)
        apexes[2 * (is_forward ? i : count - 1 - i)] = side->row.apex[i];
}

/* ---- Patches ---- */

/* The third vertices of the triangles along the sides of a strip. */
typedef struct {
    uint32_t lower[MOST_SEGMENTS], left, right;
} strip_apexes;

/* In proportion to how far the segment between two vertices falls short of the true surface. */
static float shortfall(const ew_shell *shell, uint32_t from, uint32_t to)
{
    const ew_shell_vertex *a = &shell->vertices.items[from], *b = &shell->vertices.items[to];
    return fabsf(ew_dot(ew_sub(a->normal, b->normal), ew_sub(a->position, b->position)));
}

/* Of two diagonals, the one that is clearly nearer the surface, or else keeps the rungs in step. */
static bool goes_along_lower(const ew_shell *shell, const vertex_row *lower, uint32_t i,
                             const vertex_row *upper, uint32_t j)
{
    float along_lower = shortfall(shell, lower->vertex[i + 1], upper->vertex[j]);
    float along_upper = shortfall(shell, lower->vertex[i], upper->vertex[j + 1]);
    if (ew_max(along_lower, along_upper) > CLEARLY_NEARER * ew_min(along_lower, along_upper))
        return along_lower < along_upper;
    return (2 * i + 1) * upper->count <= (2 * j + 1) * lower->count;
}

/* Fills the strip between two rungs, which run from left to right and may share one end. The lower
 * one's segment at that end then stands in for the rail's. */
static ew_status stitch(strip_apexes *apexes, tessellator *work, const vertex_row *lower,
                        vertex_row *upper)
{
    uint32_t m = lower->count, n = upper->count, behind = EW_NONE;
    bool shares_left = m && lower->vertex[0] == upper->vertex[0];
    bool shares_right = m && lower->vertex[m] == upper->vertex[n];
    uint32_t end = m - shares_right;
    EW_RESERVE(work->made.triangles, work->shell->arena, m + n);
    for (uint32_t i = shares_left, j = 0; i < end || j < n;) {
        bool is_on_lower =
            i < end && !(shares_left && j == 0) &&
            (j + shares_right >= n || goes_along_lower(work->shell, lower, i, upper, j));
        uint32_t a = lower->vertex[i], b = upper->vertex[j];
        uint32_t c = is_on_lower ? lower->vertex[i + 1] : upper->vertex[j + 1];
        work->made.triangles.items[work->made.triangles.count++] =
            (ew_shell_triangle){{a, c, b}, work->run};
        if (behind == EW_NONE)
            apexes->left = c;
        EW_TRY(add_pair(work, a, b, c, behind));
        if (is_on_lower)
            apexes->lower[i++] = b;
        else
            upper->apex[j++] = a;
        behind = is_on_lower ? a : b;
    }
    apexes->right = behind;
    if (shares_left)
        apexes->lower[0] = apexes->left;
    if (shares_right)
        apexes->lower[m - 1] = apexes->right;
    return EW_OK;
}

/* Rails run from the bottom to the top, and rungs from the left. A triangle's bottom is a point. */
typedef struct {
    patch_side bottom, top, left, right;
} ladder;

static ew_vec3 bulge_of(const tessellator *work, const patch_side *side)
{
    return ew_shell_edge_at(work->shell, side->half_edge)->bulge;
}

/* Of a Coons patch, an arch or a quadratic triangle, from `s` of the left rail to `t` of the right.
 */
static ew_vec3 rung_bulge(const tessellator *work, const ladder *patch, float s, float t)
{
    if (patch->bottom.row.count)
        return ew_lerp(bulge_of(work, &patch->bottom), bulge_of(work, &patch->top), s);
    const ew_shell *shell = work->shell;
    const ew_shell_facet *facet = ew_shell_facet_at(shell, patch->top.half_edge);
    if (facet->kind == EW_FACET_ARCHED) {
        ew_vec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = shell->points[ew_shell_point_at(shell, patch->top.half_edge, k)];
        return ew_arched_bulge(facet, ew_lerp(corners[2], corners[1], s),
                               ew_lerp(corners[2], corners[0], t));
    }
    ew_vec3 rails = ew_sub(ew_scale(bulge_of(work, &patch->left), s),
                           ew_scale(bulge_of(work, &patch->right), t));
    return ew_add(ew_scale(rails, s - t), ew_scale(bulge_of(work, &patch->top), s * t));
}

static ew_status make_rung(vertex_row *rung, tessellator *work, const ladder *patch, uint32_t i,
                           uint32_t j)
{
    ew_shell *shell = work->shell;
    const vertex_row *left = &patch->left.row, *right = &patch->right.row;
    ew_vec3 bulge =
        rung_bulge(work, patch, (float)i / (float)left->count, (float)j / (float)right->count);
    rung->count = segments_for(bulge, tolerance_on(work, patch->top.half_edge));
    for (uint32_t k = 1; k < rung->count; k++)
        rung->vertex[k] = (uint32_t)shell->vertices.count + k - 1;
    rung->vertex[0] = left->vertex[i];
    rung->vertex[rung->count] = right->vertex[j];
    EW_RESERVE(shell->vertices, shell->arena, rung->count);
    add_vertices(shell, left->vertex[i], right->vertex[j], bulge, rung->count);
    return EW_OK;
}

static ew_status fill_ladder(tessellator *work, ladder *patch)
{
    vertex_row rungs[2], *lower = &patch->bottom.row;
    vertex_row *left = &patch->left.row, *right = &patch->right.row;
    uint32_t steps = left->count > right->count ? left->count : right->count;
    for (uint32_t k = 1, last_i = 0, last_j = 0; k <= steps; k++) {
        uint32_t i = (k * left->count + steps - 1) / steps;
        uint32_t j = (k * right->count + steps - 1) / steps;
        vertex_row *upper = k < steps ? &rungs[k % 2] : &patch->top.row;
        if (k < steps)
            EW_TRY(make_rung(upper, work, patch, i, j));
        strip_apexes apexes = {.left = EW_NONE};
        EW_TRY(stitch(&apexes, work, lower, upper));
        for (uint32_t s = 0; s < lower->count; s++)
            if (k == 1)
                lower->apex[s] = apexes.lower[s];
            else
                EW_TRY(add_pair(work, lower->vertex[s], lower->vertex[s + 1], apexes.lower[s],
                                lower->apex[s]));
        if (i > last_i)
            left->apex[last_i++] = apexes.left;
        if (j > last_j)
            right->apex[last_j++] = apexes.right;
        lower = upper;
    }
    return EW_OK;
}

/* The half-edges go round from the bottom, which is EW_NONE in a triangle. */
static ew_status add_patch(tessellator *work, uint32_t bottom, uint32_t right, uint32_t top,
                           uint32_t left)
{
    const ew_shell *shell = work->shell;
    const ew_shell_facet *facet = ew_shell_facet_at(shell, top);
    work->run = shell->triangles.items[top / 3].run;
    work->pair_run = facet->kind == EW_FACET_FLAT ? EW_NONE
                     : facet->pair_run == EW_NONE ? work->run
                                                  : facet->pair_run;
    ladder patch;
    EW_TRY(start_side(&patch.left, work, left, true));
    EW_TRY(start_side(&patch.right, work, right, false));
    EW_TRY(start_side(&patch.top, work, top, true));
    patch.bottom.row.count = 0;
    patch.bottom.row.vertex[0] = patch.left.row.vertex[0];
    if (bottom != EW_NONE)
        EW_TRY(start_side(&patch.bottom, work, bottom, false));
    EW_TRY(fill_ladder(work, &patch));
    end_side(work, &patch.left);
    end_side(work, &patch.right);
    end_side(work, &patch.top);
    if (bottom != EW_NONE)
        end_side(work, &patch.bottom);
    return EW_OK;
}

static uint32_t segments_at(const tessellator *work, uint32_t half_edge)
{
    return work->cuts[work->shell->edge_of[half_edge]].segments;
}

static ew_status add_triangle(tessellator *work, uint32_t triangle)
{
    const ew_shell *shell = work->shell;
    uint32_t first = 3 * triangle, top = 0;
    if (segments_at(work, first) + segments_at(work, first + 1) + segments_at(work, first + 2) >
        3) {
        for (uint32_t k = 1; k < 3; k++)
            top = segments_at(work, first + k) < segments_at(work, first + top) ? k : top;
        return add_patch(work, EW_NONE, first + (top + 2) % 3, first + top, first + (top + 1) % 3);
    }
    for (uint32_t h = first; h < first + 3; h++) {
        uint32_t slot = work->cuts[shell->edge_of[h]].first_apex;
        if (slot != EW_NONE)
            work->apexes[slot + (h == ew_shell_edge_at(shell, h)->half_edge[1])] =
                ew_shell_vertex_at(shell, h, 2);
    }
    EW_PUSH(work->made.triangles, shell->arena, shell->triangles.items[triangle]);
    return EW_OK;
}

/* Whether a triangle and the next are a convex quad as a bake writes it, with opposite sides that
 * are cut alike. If so, these are its sides, and those are its rails. */
static bool find_quad(uint32_t sides[4], const tessellator *work, uint32_t triangle)
{
    const ew_shell *shell = work->shell;
    const ew_shell_triangle *two = &shell->triangles.items[triangle];
    uint32_t first = 3 * triangle;
    if (triangle + 1 == shell->triangles.count || two[0].run != two[1].run ||
        two[0].vertex[0] != two[1].vertex[0] || two[0].vertex[2] != two[1].vertex[1] ||
        shell->facet_of[triangle] != shell->facet_of[triangle + 1] ||
        !ew_edge_is_soft(ew_shell_edge_at(shell, first + 2)))
        return false;
    memcpy(sides, (uint32_t[]){first, first + 1, first + 4, first + 5}, 4 * sizeof *sides);
    uint32_t across = segments_at(work, sides[0]), up = segments_at(work, sides[1]);
    bool across_alike = across == segments_at(work, sides[2]),
         up_alike = up == segments_at(work, sides[3]);
    bool is_flat = ew_shell_facet_at(shell, first)->kind == EW_FACET_FLAT;
    if (across_alike + up_alike < (is_flat ? 2 : 1) ||
        (across_alike && up_alike && across + up == 2))
        return false;
    if (!up_alike || (across_alike && across > up))
        memcpy(sides, (uint32_t[]){first + 1, first + 4, first + 5, first}, 4 * sizeof *sides);
    ew_vec3 b = ew_shell_corner(shell, first, 1), d = ew_shell_corner(shell, first + 5, 0);
    return ew_dot(ew_area_normal(ew_shell_corner(shell, first, 0), b, d),
                  ew_area_normal(b, ew_shell_corner(shell, first, 2), d)) > 0;
}

static ew_status add_faces(tessellator *work)
{
    for (uint32_t t = 0, sides[4]; t < work->shell->triangles.count; t++) {
        if (!find_quad(sides, work, t)) {
            EW_TRY(add_triangle(work, t));
            continue;
        }
        EW_TRY(add_patch(work, sides[0], sides[1], sides[2], sides[3]));
        t++;
    }
    return EW_OK;
}

/* ---- Edges ---- */

/* A wall that draws back from an open edge would leave a gap beside whatever met it there and was
 * not carried along. A skirt fills the segment between the arc and its chord. */
static ew_status add_skirt(tessellator *work, uint32_t index)
{
    ew_shell *shell = work->shell;
    const ew_shell_edge *edge = &shell->edges[index];
    uint32_t half_edge = edge->half_edge[0];
    if (shell->is_detail || shell->carriers[shell->point_count + index] != EW_NONE ||
        ew_shell_facet_at(shell, half_edge)->kind == EW_FACET_FLAT ||
        ew_dot(edge->bulge, ew_shell_area_normal(shell, half_edge / 3)) >= 0)
        return EW_OK;
    patch_side side;
    EW_TRY(start_side(&side, work, half_edge, false));
    EW_RESERVE(shell->vertices, shell->arena, side.row.count + 1);
    ew_vec3 chord =
        ew_sub(ew_shell_corner(shell, half_edge, 1), ew_shell_corner(shell, half_edge, 0));
    uint32_t first = (uint32_t)shell->vertices.count;
    for (uint32_t i = 0; i <= side.row.count; i++) {
        ew_shell_vertex vertex = shell->vertices.items[side.row.vertex[i]];
        vertex.normal = ew_unit(ew_cross(chord, edge->bulge));
        shell->vertices.items[shell->vertices.count++] = vertex;
        if (i > 1)
            EW_PUSH(work->made.triangles, shell->arena,
                    (ew_shell_triangle){{first, first + i, first + i - 1},
                                        shell->triangles.items[half_edge / 3].run});
    }
    return EW_OK;
}

static ew_status add_pairs_along(tessellator *work, uint32_t index)
{
    const ew_shell *shell = work->shell;
    const ew_shell_edge *edge = &shell->edges[index];
    uint32_t half_edge = edge->half_edge[0], run = edge->pair_run;
    run = run != EW_NONE ? run : ew_shell_facet_at(shell, half_edge)->pair_run;
    run = run != EW_NONE ? run : shell->triangles.items[half_edge / 3].run;
    bool is_reversed = ew_shell_point_at(shell, half_edge, 0) != edge->point[0];
    vertex_row row;
    EW_TRY(edge_row(&row, work, index, ew_shell_vertex_at(shell, half_edge, is_reversed),
                    ew_shell_vertex_at(shell, half_edge, !is_reversed), true));
    const uint32_t *apexes = work->apexes + work->cuts[index].first_apex;
    ew_vec3 normal = ew_shell_facet_at(shell, half_edge)->normal;
    float least = fabsf(ew_dot(normal, ew_shell_facet_at(shell, edge->half_edge[1])->normal));
    least = edge->pair_run == EW_NONE
                ? SLIVER_COSINE
                : SLIVER_COSINE * least - SLIVER_SINE * sqrtf(ew_max(1 - least * least, 0));
    for (uint32_t i = 0; i < row.count; i++, apexes += 2) {
        ew_shell_line pair = {
            {row.vertex[i], row.vertex[i + 1]}, {apexes[0], apexes[1]}, run, EW_SHELL_PAIR};
        float cosine = bend_cosine(shell, &pair);
        if (cosine < 1 && cosine > least)
            EW_PUSH(work->made.lines, shell->arena, pair);
    }
    return EW_OK;
}

static ew_status add_lines(tessellator *work)
{
    const ew_shell *shell = work->shell;
    const uint32_t *edge_of = shell->edge_of + shell->adjacency.first_line;
    for (size_t i = 0; i < shell->lines.count; i++) {
        ew_shell_line piece = shell->lines.items[i];
        const edge_cut *cut = &work->cuts[edge_of[i]];
        /* Control points suit a straight line only. */
        if (cut->first_apex != EW_NONE || (piece.kind == EW_SHELL_PAIR && cut->segments > 1 &&
                                           shell->edges[edge_of[i]].face_count != 2))
            continue;
        vertex_row row;
        EW_TRY(edge_row(&row, work, edge_of[i], piece.vertex[0], piece.vertex[1], true));
        for (uint32_t k = 0; k < row.count; k++) {
            memcpy(piece.vertex, &row.vertex[k], sizeof piece.vertex);
            EW_PUSH(work->made.lines, shell->arena, piece);
        }
    }
    for (uint32_t e = 0; e < shell->edge_count; e++)
        if (work->cuts[e].first_apex != EW_NONE &&
            work->apexes[work->cuts[e].first_apex] != EW_NONE)
            EW_TRY(add_pairs_along(work, e));
        else if (shell->edges[e].face_count == 1 && work->cuts[e].segments > 1)
            EW_TRY(add_skirt(work, e));
    return EW_OK;
}

static bool is_sharp(const ew_shell *shell, const ew_shell_edge *edge)
{
    uint32_t first = edge->half_edge[0];
    ew_shell_line pair = {
        {ew_shell_vertex_at(shell, first, 0), ew_shell_vertex_at(shell, first, 1)},
        {ew_shell_vertex_at(shell, first, 2), ew_shell_vertex_at(shell, edge->half_edge[1], 2)}};
    return edge->pair_run != EW_NONE && bend_cosine(shell, &pair) < SHARP_COSINE;
}

/* The soft edges of curved facets get their pairs afresh, from the triangles beside them. */
static ew_status reserve_apexes(tessellator *work)
{
    const ew_shell *shell = work->shell;
    uint32_t count = 0;
    for (uint32_t e = 0; e < shell->edge_count; e++) {
        const ew_shell_edge *edge = &shell->edges[e];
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

ew_status ew_tessellate(ew_mesh *mesh, ew_shell *shell, float tolerance, size_t most_triangles,
                        ew_arena *arena)
{
    tessellator work = {shell, tolerance};
    EW_NEW(work.cuts, shell->arena, shell->edge_count);
    size_t count;
    while ((count = cut_edges(&work)) > most_triangles && count > shell->triangles.count)
        work.tolerance *= 2;
    EW_TRY(reserve_apexes(&work));
    EW_RESERVE(work.made.triangles, shell->arena, 2 * count);
    EW_RESERVE(work.made.lines, shell->arena, 2 * count + shell->lines.count);
    for (size_t v = 0; v < shell->vertices.count; v++) {
        ew_vec3 *position = &shell->vertices.items[v].position;
        *position = ew_add(*position, shell->shifts[shell->point_of.items[v]]);
    }
    EW_TRY(add_faces(&work));
    EW_TRY(add_lines(&work));
    return ew_assemble_tessellation(mesh, shell, &work.made, arena);
}
