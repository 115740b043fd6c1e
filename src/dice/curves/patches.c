/* Fills a triangle or a quad whose sides have been cut. It is a ladder, whose rungs are cut in the
 * same way and stitched together. A facet that bends one way thus becomes a strip, not a grid. */
#include "dice/curves/arch_surface.h"
#include "dice/curves/tessellation.h"

#define CLEARLY_NEARER 1.5f

/* For an edge within a patch, between two triangles whose third vertices are given. */
static inline ew_status add_pair(ew_patch_tessellator *work, uint32_t from, uint32_t to, uint32_t a,
                                 uint32_t b)
{
    if (work->pair_run == EW_NONE || b == EW_NONE)
        return EW_OK;
    EW_PUSH(work->made.pairs, work->shell->arena,
            (ew_shell_pair){{from, to, a, b}, work->pair_run, EW_SLIVER_COSINE});
    return EW_OK;
}

/* A side of a patch, which runs with its half-edge or against it. */
typedef struct {
    uint32_t half_edge;
    ew_vertex_row row;
} patch_side;

static inline ew_status start_side(patch_side *side, ew_patch_tessellator *work, uint32_t half_edge,
                                   bool is_reversed)
{
    const ew_shell *shell = work->shell;
    side->half_edge = half_edge;
    return ew_edge_row(&side->row, work, ew_shell_edge_of(shell, half_edge),
                       ew_shell_vertex_at(shell, half_edge, is_reversed),
                       ew_shell_vertex_at(shell, half_edge, !is_reversed), false);
}

/* Keeps the apexes along a side for the pairs between its patch and the next. */
static inline void end_side(ew_patch_tessellator *work, const patch_side *side)
{
    const ew_shell *shell = work->shell;
    const ew_shell_edge *edge = ew_shell_edge_at(shell, side->half_edge);
    uint32_t first = work->cuts[ew_shell_edge_of(shell, side->half_edge)].first_apex;
    if (first == EW_NONE)
        return;
    bool is_forward = shell->point_of.items[side->row.vertex[0]] == edge->point[0];
    uint32_t *apexes = work->apexes + first + (side->half_edge == edge->half_edge[1]);
    for (size_t i = 0, count = side->row.count; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the ladder set each
        apexes[2 * (is_forward ? i : count - 1 - i)] = side->row.apex[i];
}

/* ---- Ladders ---- */

/* The third vertices of the triangles along the sides of a strip. */
typedef struct {
    uint32_t lower[EW_MOST_SEGMENTS], left, right;
} strip_apexes;

/* In proportion to how far the segment between two vertices falls short of the true surface. */
static float shortfall(const ew_shell *shell, uint32_t from, uint32_t to)
{
    const ew_shell_vertex *a = &shell->vertices.items[from], *b = &shell->vertices.items[to];
    return fabsf(ew_dot3(a->normal - b->normal, a->position - b->position));
}

/* Of two diagonals, the one that is clearly nearer the surface, or else keeps the rungs in step. */
static bool goes_along_lower(const ew_shell *shell, const ew_vertex_row *lower, uint32_t i,
                             const ew_vertex_row *upper, uint32_t j)
{
    float along_lower = shortfall(shell, lower->vertex[i + 1], upper->vertex[j]);
    float along_upper = shortfall(shell, lower->vertex[i], upper->vertex[j + 1]);
    if (ew_max(along_lower, along_upper) > CLEARLY_NEARER * ew_min(along_lower, along_upper))
        return along_lower < along_upper;
    return (2 * i + 1) * upper->count <= (2 * j + 1) * lower->count;
}

/* Fills the strip between two rungs, which run from left to right and may share one end. The lower
 * one's segment at that end then stands in for the rail's. */
static ew_status stitch(strip_apexes *apexes, ew_patch_tessellator *work,
                        const ew_vertex_row *lower, ew_vertex_row *upper)
{
    uint32_t m = lower->count, n = upper->count, behind = EW_NONE;
    bool shares_left = m && lower->vertex[0] == upper->vertex[0];
    bool shares_right = m && lower->vertex[m] == upper->vertex[n];
    uint32_t end = m - shares_right;
    apexes->left = EW_NONE;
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

static ew_vec3a bulge_of(const ew_patch_tessellator *work, const patch_side *side)
{
    return ew_shell_edge_at(work->shell, side->half_edge)->bulge;
}

/* Of a Coons patch, an arch or a quadratic triangle, from `s` of the left rail to `t` of the right.
 */
static ew_vec3a rung_bulge(const ew_patch_tessellator *work, const ladder *patch, float s, float t)
{
    if (patch->bottom.row.count)
        return ew_lerp3(bulge_of(work, &patch->bottom), bulge_of(work, &patch->top), s);
    const ew_shell *shell = work->shell;
    const ew_shell_facet *facet = ew_shell_facet_at(shell, patch->top.half_edge);
    if (facet->kind == EW_FACET_ARCHED) {
        ew_vec3a corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = shell->points[ew_shell_point_at(shell, patch->top.half_edge, k)];
        return ew_arched_bulge(facet, ew_lerp3(corners[2], corners[1], s),
                               ew_lerp3(corners[2], corners[0], t));
    }
    ew_vec3a rails = bulge_of(work, &patch->left) * s - bulge_of(work, &patch->right) * t;
    return rails * (s - t) + bulge_of(work, &patch->top) * (s * t);
}

static ew_status make_rung(ew_vertex_row *rung, ew_patch_tessellator *work, const ladder *patch,
                           uint32_t i, uint32_t j)
{
    ew_shell *shell = work->shell;
    const ew_vertex_row *left = &patch->left.row, *right = &patch->right.row;
    ew_vec3a bulge =
        rung_bulge(work, patch, (float)i / (float)left->count, (float)j / (float)right->count);
    rung->count = ew_arc_segments(bulge, ew_tolerance_on(work, patch->top.half_edge));
    for (uint32_t k = 1; k < rung->count; k++)
        rung->vertex[k] = (uint32_t)shell->vertices.count + k - 1;
    rung->vertex[0] = left->vertex[i];
    rung->vertex[rung->count] = right->vertex[j];
    EW_RESERVE(shell->vertices, shell->arena, rung->count);
    ew_add_arc_vertices(shell, left->vertex[i], right->vertex[j], bulge, rung->count);
    return EW_OK;
}

static ew_status fill_ladder(ew_patch_tessellator *work, ladder *patch)
{
    ew_vertex_row rungs[2], *lower = &patch->bottom.row;
    ew_vertex_row *left = &patch->left.row, *right = &patch->right.row;
    uint32_t steps = left->count > right->count ? left->count : right->count;
    for (uint32_t k = 1, last_i = 0, last_j = 0; k <= steps; k++) {
        uint32_t i = (k * left->count + steps - 1) / steps;
        uint32_t j = (k * right->count + steps - 1) / steps;
        ew_vertex_row *upper = k < steps ? &rungs[k % 2] : &patch->top.row;
        if (k < steps)
            EW_TRY(make_rung(upper, work, patch, i, j));
        strip_apexes apexes;
        EW_TRY(stitch(&apexes, work, lower, upper));
        for (uint32_t s = 0; s < lower->count; s++)
            if (k == 1)
                // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): stitch set each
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
static ew_status add_patch(ew_patch_tessellator *work, uint32_t bottom, uint32_t right,
                           uint32_t top, uint32_t left)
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

static uint32_t segments_at(const ew_patch_tessellator *work, uint32_t half_edge)
{
    return work->cuts[ew_shell_edge_of(work->shell, half_edge)].segments;
}

/* Rungs run the way of the side that has the fewest segments. */
static ew_status add_triangle(ew_patch_tessellator *work, uint32_t triangle)
{
    uint32_t first = 3 * triangle, top = 0;
    for (uint32_t k = 1; k < 3; k++)
        top = segments_at(work, first + k) < segments_at(work, first + top) ? k : top;
    return add_patch(work, EW_NONE, first + (top + 2) % 3, first + top, first + (top + 1) % 3);
}

static ew_status keep_triangle(ew_patch_tessellator *work, uint32_t triangle)
{
    const ew_shell *shell = work->shell;
    ew_shell_triangle whole = shell->triangles.items[triangle];
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t h = 3 * triangle + k, slot = work->cuts[ew_shell_edge_of(shell, h)].first_apex;
        if (slot != EW_NONE)
            work->apexes[slot + (h == ew_shell_edge_at(shell, h)->half_edge[1])] =
                whole.vertex[(k + 2) % 3];
    }
    EW_PUSH(work->made.triangles, shell->arena, whole);
    return EW_OK;
}

/* Whether a triangle and the next are a convex quad as a bake writes it, with opposite sides that
 * are cut alike. If so, these are its sides, and those are its rails. */
static bool find_quad(uint32_t sides[4], const ew_patch_tessellator *work, uint32_t triangle)
{
    const ew_shell *shell = work->shell;
    const ew_shell_triangle *two = &shell->triangles.items[triangle];
    uint32_t first = 3 * triangle;
    if (triangle + 1 == shell->triangles.count || two[0].run != two[1].run ||
        two[0].vertex[0] != two[1].vertex[0] || two[0].vertex[2] != two[1].vertex[1] ||
        ew_shell_facet_of(shell, first) != ew_shell_facet_of(shell, first + 3) ||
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
    ew_vec3a b = ew_shell_corner(shell, first, 1), d = ew_shell_corner(shell, first + 5, 0);
    return ew_dot3(ew_area_normal3(ew_shell_corner(shell, first, 0), b, d),
                   ew_area_normal3(b, ew_shell_corner(shell, first, 2), d)) > 0;
}

ew_status ew_tessellate_faces(ew_patch_tessellator *work)
{
    for (uint32_t t = 0, sides[4]; t < work->shell->triangles.count; t++) {
        if (segments_at(work, 3 * t) + segments_at(work, 3 * t + 1) +
                segments_at(work, 3 * t + 2) ==
            3) {
            EW_TRY(keep_triangle(work, t));
        } else if (find_quad(sides, work, t)) {
            EW_TRY(add_patch(work, sides[0], sides[1], sides[2], sides[3]));
            t++;
        } else {
            EW_TRY(add_triangle(work, t));
        }
    }
    return EW_OK;
}
