/* Moves each point, and the middle of each edge, onto all the true surfaces that meet there. Each
 * facet asks for an offset along its normal, which is 0 for a flat one, and damped least squares
 * finds the move that suits them all. So a rim bulges within the plane of its cap. */
#include "dice/curves/arch_surface.h"

/* Keeps facets that are nearly parallel from sliding a point a long way. Within one surface they
 * should agree, and if they do not, sliding would only tear a print. */
#define RIM_DAMPING 0.02f
#define SOFT_DAMPING 0.5f
#define MOST_GAIN 2.5f /* over the longest move that a facet asks for */
#define ROUNDS 3

/* Moves below this share of the slack are rounding. */
#define LEAST_MOVE 0.1f

/* No edge bulges by more than this share of its length: an octagon's side does by 0.1. */
#define MOST_BULGE 0.15f

#define TANGENT_COSINE 0.998f /* 3.6 degrees */

/* The normal equations of what some facets ask of one point. */
typedef struct {
    ew_vec3a matrix[3], right;
    ew_vec3a sum;                /* of the moves of the curved ones */
    float curved_count, longest; /* the latter squared */
    uint32_t last_facet;         /* plus 1 */
} demands;

static const demands no_demands;

static inline void add_demand(demands *all, ew_vec3a normal, ew_vec3a move, bool is_curved)
{
    all->matrix[0] += normal * normal[0];
    all->matrix[1] += normal * normal[1];
    all->matrix[2] += normal * normal[2];
    all->right += normal * ew_dot3(normal, move);
    all->sum += move;
    all->curved_count += is_curved;
    all->longest = ew_max(all->longest, ew_dot3(move, move));
}

static inline ew_vec3a times(const ew_vec3a columns[3], ew_vec3a v)
{
    return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
}

static float least_squared(const ew_shell *shell)
{
    return LEAST_MOVE * LEAST_MOVE * shell->slack * shell->slack;
}

static ew_vec3a no_longer_than(ew_vec3a v, float most_squared)
{
    float squared = ew_dot3(v, v);
    return squared > most_squared ? v * sqrtf(most_squared / squared) : v;
}

/* Iterated Tikhonov regularisation, from the mean of the moves. */
static ew_vec3a solve(const demands *all, bool is_on_rim)
{
    ew_vec3a move = all->sum * (1 / all->curved_count);
    ew_vec3a residual = all->right - times(all->matrix, move);
    if (ew_dot3(residual, residual) <= 1e-8f * ew_dot3(move, move))
        return move;
    float damping = is_on_rim ? RIM_DAMPING : SOFT_DAMPING;
    ew_vec3a x = all->matrix[0] + (ew_vec3a){damping, 0, 0},
             y = all->matrix[1] + (ew_vec3a){0, damping, 0},
             z = all->matrix[2] + (ew_vec3a){0, 0, damping};
    ew_vec3a adjugate[] = {ew_cross3(y, z), ew_cross3(z, x), ew_cross3(x, y)};
    float inverse_determinant = 1 / ew_dot3(x, adjugate[0]);
    for (int round = 0; round < ROUNDS; round++) {
        move += times(adjugate, residual) * inverse_determinant;
        residual = all->right - times(all->matrix, move);
    }
    return no_longer_than(move, MOST_GAIN * MOST_GAIN * all->longest);
}

/* ---- What arched facets ask ---- */

typedef struct {
    ew_vec3a move, bulge; /* of its start and of its middle */
} half_edge_demand;

typedef struct {
    ew_shell *shell;
    half_edge_demand *asked; /* for each half-edge of an arched facet */
    bool *may_move;          /* for each point, then each edge. Most of either stay as they are */
    ew_vec3a *normals;       /* for each vertex, the sum of the true surface's */
    bool *is_on_arch;        /* for each vertex */
} bulge_finder;

static void ask_arches(const bulge_finder *finder, uint32_t triangle, const ew_shell_facet *facet)
{
    const ew_shell *shell = finder->shell;
    ew_arched_triangle arched = ew_arch_triangle(facet, ew_shell_corners(shell, triangle));
    ew_vec3x4 moves =
        ew_f32x4_transpose(arched.moves[0], arched.moves[1], arched.moves[2], arched.moves[2]);
    ew_vec3x4 bulges =
        ew_f32x4_transpose(arched.bulges[0], arched.bulges[1], arched.bulges[2], arched.bulges[2]);
    unsigned moving = ew_i32x4_signs(ew_vec3x4_dot(moves, moves) > least_squared(shell));
    unsigned bulging = ew_i32x4_signs(ew_vec3x4_dot(bulges, bulges) > least_squared(shell));
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        ew_shell_half_edge side = shell->half_edges.items[3 * triangle + k];
        uint32_t v = side.vertex;
        finder->asked[3 * triangle + k] = (half_edge_demand){arched.moves[k], arched.bulges[k]};
        finder->normals[v] += ew_flip3(arched.normals[k],
                                       ew_dot3(arched.normals[k], shell->vertices.items[v].normal));
        finder->is_on_arch[v] = true;
        finder->may_move[side.point] |= moving >> k & 1;
        finder->may_move[shell->point_count + side.edge] |= bulging >> k & 1;
    }
}

static void ask_facets(const bulge_finder *finder)
{
    const ew_shell *shell = finder->shell;
    for (uint32_t t = 0; t < shell->triangles.count; t++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * t);
        if (facet->kind == EW_FACET_ARCHED)
            ask_arches(finder, t, facet);
        else if (facet->kind == EW_FACET_FREE)
            for (uint32_t k = 0; k < 3; k++)
                finder->may_move[shell->point_count + ew_shell_edge_of(shell, 3 * t + k)] = true;
    }
}

/* ---- Points and edges ---- */

/* A facet that runs on from a carrier, as a wall may from a stud's, leaves the move to that. */
static bool follows_carrier(const ew_shell *shell, const ew_shell_facet *facet, uint32_t slot)
{
    uint32_t carrier = shell->carriers[slot];
    return carrier != EW_NONE && facet->kind != EW_FACET_ARCHED &&
           fabsf(ew_dot3(facet->normal, shell->facets.items[carrier].normal)) > TANGENT_COSINE;
}

static void add_point_demand(demands *all, const bulge_finder *finder, uint32_t half_edge)
{
    const ew_shell *shell = finder->shell;
    uint32_t index = ew_shell_facet_of(shell, half_edge);
    const ew_shell_facet *facet = &shell->facets.items[index];
    bool is_arched = facet->kind == EW_FACET_ARCHED;
    if (all->last_facet != index + 1 &&
        !follows_carrier(shell, facet, ew_shell_point_at(shell, half_edge, 0)))
        add_demand(all, facet->normal, is_arched ? finder->asked[half_edge].move : (ew_vec3a){0},
                   is_arched);
    all->last_facet = index + 1;
}

static ew_status shift_points(const bulge_finder *finder)
{
    ew_shell *shell = finder->shell;
    const uint32_t *carriers = shell->carriers;
    uint32_t *slot_of, *moving, count = 0;
    EW_NEW(slot_of, shell->arena, shell->point_count);
    EW_NEW(moving, shell->arena, shell->point_count);
    for (uint32_t p = 0; p < shell->point_count; count += finder->may_move[p++]) {
        if (carriers[p] != EW_NONE) {
            ew_vec3a move = ew_arched_move(&shell->facets.items[carriers[p]], shell->points[p]);
            finder->may_move[p] |= ew_dot3(move, move) > least_squared(shell);
        }
        slot_of[p] = count;
        moving[count] = p;
    }
    demands *all;
    EW_NEW_ZEROED(all, shell->arena, count);
    EW_NEW_ZEROED(shell->shifts, shell->arena, shell->point_count);
    for (uint32_t i = 0; count && i < shell->triangles.count; i++)
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t half_edge = 3 * shell->by_facet[i] + k,
                     point = ew_shell_point_at(shell, half_edge, 0);
            if (finder->may_move[point])
                add_point_demand(&all[slot_of[point]], finder, half_edge);
        }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t p = moving[i];
        if (carriers[p] != EW_NONE && all[i].last_facet != carriers[p] + 1) {
            const ew_shell_facet *facet = &shell->facets.items[carriers[p]];
            add_demand(&all[i], facet->normal, ew_arched_move(facet, shell->points[p]), true);
        }
        shell->shifts[p] = solve(&all[i], shell->is_on_rim[p]);
    }
    return EW_OK;
}

/* A free-form facet leaves an open edge straight, and gives way to any other that it runs into. */
static bool gives_way(const ew_shell *shell, const ew_shell_edge *edge, uint32_t half_edge)
{
    return edge->face_count == 1 ||
           (ew_edge_is_soft(edge) &&
            ew_shell_facet_at(shell, ew_shell_twin(shell, half_edge))->kind != EW_FACET_FREE);
}

static ew_vec3a find_bulge(const bulge_finder *finder, uint32_t index)
{
    const ew_shell *shell = finder->shell;
    const ew_shell_edge *edge = &shell->edges.items[index];
    ew_vec3a a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    uint32_t slot = shell->point_count + index;
    float most_squared = MOST_BULGE * MOST_BULGE * ew_dot3(b - a, b - a);
    if (ew_lies_within_facet(shell, edge) && shell->carriers[slot] == EW_NONE &&
        ew_shell_facet_at(shell, edge->half_edge[0])->kind == EW_FACET_ARCHED)
        return no_longer_than(finder->asked[edge->half_edge[0]].bulge, most_squared);
    demands all = no_demands;
    uint32_t last = EW_NONE;
    for (uint32_t h = edge->half_edge[0]; h != EW_NONE; h = shell->half_edges.items[h].next_face) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, h);
        if (ew_shell_facet_of(shell, h) == last || follows_carrier(shell, facet, slot))
            continue;
        if (facet->kind == EW_FACET_ARCHED)
            add_demand(&all, facet->normal, finder->asked[h].bulge, true);
        else if (facet->kind == EW_FACET_FLAT)
            add_demand(&all, facet->normal, (ew_vec3a){0}, false);
        else if (!gives_way(shell, edge, h))
            add_demand(&all, facet->normal, ew_free_form_bulge(shell, h), true);
        last = ew_shell_facet_of(shell, h);
    }
    if (shell->carriers[slot] != EW_NONE) {
        const ew_shell_facet *facet = &shell->facets.items[shell->carriers[slot]];
        add_demand(&all, facet->normal, ew_arched_bulge(facet, a, b), true);
    }
    if (!(all.longest > least_squared(shell)))
        return (ew_vec3a){0};
    return no_longer_than(solve(&all, !ew_edge_is_soft(edge)), most_squared);
}

/* A vertex of arched facets gets the normal of the true surface, unless another facet bends away.
 */
static void replace_normals(const bulge_finder *finder)
{
    ew_shell *shell = finder->shell;
    const bool *is_on_arch = finder->is_on_arch;
    for (uint32_t t = 0; t < shell->triangles.count; t++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * t);
        const uint32_t *v = shell->triangles.items[t].vertex;
        if ((facet->kind == EW_FACET_ARCHED) |
            !(is_on_arch[v[0]] | is_on_arch[v[1]] | is_on_arch[v[2]]))
            continue;
        for (int k = 0; k < 3; k++) {
            ew_vec3a *sum = &finder->normals[v[k]];
            float along = ew_dot3(*sum, facet->normal);
            if (along * along < TANGENT_COSINE * TANGENT_COSINE * ew_dot3(*sum, *sum))
                *sum = (ew_vec3a){0};
            else if (facet->kind == EW_FACET_FLAT) /* so that it is shaded as flat */
                *sum = facet->normal * along;
        }
    }
    for (size_t v = 0; v < shell->vertices.count; v++)
        if (!ew_is_zero(finder->normals[v]))
            shell->vertices.items[v].normal = ew_unit3(finder->normals[v]);
}

ew_status ew_find_bulges(ew_shell *shell)
{
    bulge_finder finder = {shell};
    EW_NEW(finder.asked, shell->arena, shell->half_edges.count);
    EW_NEW_ZEROED(finder.may_move, shell->arena, shell->point_count + shell->edges.count);
    EW_NEW_ZEROED(finder.normals, shell->arena, shell->vertices.count);
    EW_NEW_ZEROED(finder.is_on_arch, shell->arena, shell->vertices.count);
    EW_NEW_ZEROED(shell->is_on_rim, shell->arena, shell->point_count);
    bool *is_on_rim = shell->is_on_rim;
    for (const ew_shell_edge *edge = shell->edges.items, *end = edge + shell->edges.count;
         edge < end; edge++)
        if (edge->face_count && !ew_edge_is_soft(edge))
            is_on_rim[edge->point[0]] = is_on_rim[edge->point[1]] = true;
    EW_TRY(ew_find_free_form_normals(shell));
    ask_facets(&finder);
    replace_normals(&finder);
    EW_TRY(shift_points(&finder));
    for (uint32_t e = 0, slot = shell->point_count; e < shell->edges.count; e++, slot++)
        if (finder.may_move[slot] | (shell->carriers[slot] != EW_NONE))
            shell->edges.items[e].bulge = find_bulge(&finder, e);
    return EW_OK;
}
