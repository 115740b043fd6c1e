/* Moves each point, and the middle of each edge, onto all the true surfaces that meet there. Each
 * facet asks for an offset along its normal, which is 0 for a flat one, and damped least squares
 * finds the move that suits them all. So a rim bulges within the plane of its cap. */
#include "dice/curves/shell.h"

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
    ew_vec3 matrix[3], right;
    ew_vec3 sum;                 /* of the moves of the curved ones */
    float curved_count, longest; /* the latter squared */
    uint32_t last_facet;         /* plus 1 */
} demands;

static void add_demand(demands *all, ew_vec3 normal, ew_vec3 move, bool is_curved)
{
    all->matrix[0] = ew_add(all->matrix[0], ew_scale(normal, normal.x));
    all->matrix[1] = ew_add(all->matrix[1], ew_scale(normal, normal.y));
    all->matrix[2] = ew_add(all->matrix[2], ew_scale(normal, normal.z));
    all->right = ew_add(all->right, ew_scale(normal, ew_dot(normal, move)));
    all->sum = ew_add(all->sum, move);
    all->curved_count += is_curved;
    all->longest = ew_max(all->longest, ew_dot(move, move));
}

static ew_vec3 times(const ew_vec3 rows[3], ew_vec3 v)
{
    return (ew_vec3){ew_dot(rows[0], v), ew_dot(rows[1], v), ew_dot(rows[2], v)};
}

static bool is_move(const ew_shell *shell, float length_squared)
{
    return length_squared > LEAST_MOVE * LEAST_MOVE * shell->slack * shell->slack;
}

static ew_vec3 no_longer_than(ew_vec3 v, float most)
{
    float length = ew_length(v);
    return length > most ? ew_scale(v, most / length) : v;
}

/* Iterated Tikhonov regularisation, from the mean of the moves. */
static ew_vec3 solve(const demands *all, bool is_on_rim)
{
    ew_vec3 move = ew_scale(all->sum, 1 / all->curved_count);
    ew_vec3 residual = ew_sub(all->right, times(all->matrix, move));
    if (ew_dot(residual, residual) <= 1e-8f * ew_dot(move, move))
        return move;
    ew_vec3 x = all->matrix[0], y = all->matrix[1], z = all->matrix[2];
    float damping = is_on_rim ? RIM_DAMPING : SOFT_DAMPING;
    x.x += damping;
    y.y += damping;
    z.z += damping;
    ew_vec3 adjugate[] = {ew_cross(y, z), ew_cross(z, x), ew_cross(x, y)};
    float inverse_determinant = 1 / ew_dot(x, adjugate[0]);
    for (int round = 0; round < ROUNDS; round++) {
        move = ew_add(move, ew_scale(times(adjugate, residual), inverse_determinant));
        residual = ew_sub(all->right, times(all->matrix, move));
    }
    return no_longer_than(move, MOST_GAIN * sqrtf(all->longest));
}

/* ---- What one facet asks ---- */

static ew_vec3 arched_move(const ew_shell_facet *facet, ew_vec3 point)
{
    ew_vec3 move = {0};
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++) {
        float near = ew_border_distance(&arch->border[0], point);
        float far = ew_border_distance(&arch->border[1], point);
        if (near > 0 && far > 0)
            move = ew_add(
                move, ew_scale(arch->lift, (near + far) / 4 *
                                               ew_arc_height(near / (near + far),
                                                             ew_dot(arch->lift, arch->lift) / 4)));
    }
    return move;
}

static ew_vec3 arched_normal(const ew_shell_facet *facet, ew_vec3 point)
{
    ew_vec3 normal = facet->normal;
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++) {
        float near = ew_max(ew_border_distance(&arch->border[0], point), 0) + FLT_MIN;
        float far = ew_max(ew_border_distance(&arch->border[1], point), 0) + FLT_MIN;
        float t = near / (near + far);
        ew_vec3 gradient = ew_add(ew_scale(arch->border[0].inward, (1 - t) * (1 - t)),
                                  ew_scale(arch->border[1].inward, t * t));
        normal = ew_sub(normal, ew_scale(gradient, ew_dot(arch->lift, facet->normal)));
    }
    return normal;
}

ew_vec3 ew_arched_bulge(const ew_shell_facet *facet, ew_vec3 a, ew_vec3 b)
{
    return ew_sub(arched_move(facet, ew_lerp(a, b, 0.5f)),
                  ew_lerp(arched_move(facet, a), arched_move(facet, b), 0.5f));
}

/* ---- Points and edges ---- */

/* A facet that runs on from a carrier, as a wall may from a stud's, leaves the move to that. */
static bool follows_carrier(const ew_shell *shell, const ew_shell_facet *facet, uint32_t slot)
{
    uint32_t carrier = shell->carriers[slot];
    return carrier != EW_NONE && facet->kind != EW_FACET_ARCHED &&
           fabsf(ew_dot(facet->normal, shell->facets.items[carrier].normal)) > TANGENT_COSINE;
}

static void add_point_demand(demands *all, const ew_shell *shell, uint32_t index, uint32_t point)
{
    const ew_shell_facet *facet = &shell->facets.items[index];
    if (all->last_facet != index + 1 && !follows_carrier(shell, facet, point))
        add_demand(all, facet->normal, arched_move(facet, shell->points[point]),
                   facet->kind == EW_FACET_ARCHED);
    all->last_facet = index + 1;
}

static bool moves_on(const ew_shell *shell, const ew_shell_facet *facet, uint32_t point)
{
    ew_vec3 move = arched_move(facet, shell->points[point]);
    return is_move(shell, ew_dot(move, move));
}

/* Most points are corners of their facets, which stay where they are. */
static ew_status shift_points(ew_shell *shell)
{
    uint32_t *slot_of, count = 0, corner_count = 3 * (uint32_t)shell->triangles.count;
    EW_NEW_NONE(slot_of, shell->arena, shell->point_count);
    for (uint32_t h = 0; h < corner_count; h++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, h);
        uint32_t point = ew_shell_point_at(shell, h, 0);
        if (facet->arch_count && slot_of[point] == EW_NONE && moves_on(shell, facet, point))
            slot_of[point] = count++;
    }
    for (uint32_t p = 0; p < shell->point_count; p++)
        if (shell->carriers[p] != EW_NONE && slot_of[p] == EW_NONE &&
            moves_on(shell, &shell->facets.items[shell->carriers[p]], p))
            slot_of[p] = count++;
    demands *all;
    EW_NEW_ZEROED(all, shell->arena, count);
    EW_NEW_ZEROED(shell->shifts, shell->arena, shell->point_count);
    for (uint32_t i = 0; count && i < corner_count; i++) {
        uint32_t triangle = shell->by_facet[i / 3];
        uint32_t point = ew_shell_point_at(shell, 3 * triangle, i % 3);
        if (slot_of[point] != EW_NONE)
            add_point_demand(&all[slot_of[point]], shell, shell->facet_of[triangle], point);
    }
    for (uint32_t p = 0; count && p < shell->point_count; p++) {
        if (slot_of[p] == EW_NONE)
            continue;
        if (shell->carriers[p] != EW_NONE)
            add_point_demand(&all[slot_of[p]], shell, shell->carriers[p], p);
        shell->shifts[p] = solve(&all[slot_of[p]], shell->is_on_rim[p]);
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

static ew_vec3 find_bulge(const ew_shell *shell, uint32_t index)
{
    const ew_shell_edge *edge = &shell->edges[index];
    ew_vec3 a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    ew_edge on = ew_adjacency_edge(&shell->adjacency, index);
    uint32_t slot = shell->point_count + index;
    demands all = {0};
    const ew_shell_facet *last = NULL;
    for (uint32_t i = 0; i < on.face_count; i++) {
        uint32_t half_edge = on.half_edges[i];
        const ew_shell_facet *facet = ew_shell_facet_at(shell, half_edge);
        if (facet == last || follows_carrier(shell, facet, slot))
            continue;
        if (facet->kind == EW_FACET_ARCHED)
            add_demand(&all, facet->normal, ew_arched_bulge(facet, a, b), true);
        else if (facet->kind == EW_FACET_FLAT)
            add_demand(&all, facet->normal, (ew_vec3){0}, false);
        else if (!gives_way(shell, edge, half_edge))
            add_demand(&all, facet->normal, ew_free_form_bulge(shell, half_edge), true);
        last = facet;
    }
    if (shell->carriers[slot] != EW_NONE) {
        const ew_shell_facet *facet = &shell->facets.items[shell->carriers[slot]];
        add_demand(&all, facet->normal, ew_arched_bulge(facet, a, b), true);
    }
    if (!is_move(shell, all.longest))
        return (ew_vec3){0};
    return no_longer_than(solve(&all, !ew_edge_is_soft(edge)),
                          MOST_BULGE * ew_length(ew_sub(b, a)));
}

/* Most edges are of flat facets alone. */
static bool may_bulge(const ew_shell *shell, uint32_t index)
{
    const ew_shell_edge *edge = &shell->edges[index];
    return edge->face_count != 2 || shell->carriers[shell->point_count + index] != EW_NONE ||
           ew_shell_facet_at(shell, edge->half_edge[0])->kind != EW_FACET_FLAT ||
           ew_shell_facet_at(shell, edge->half_edge[1])->kind != EW_FACET_FLAT;
}

/* A vertex of arched facets gets the normal of the true surface, unless another facet bends away.
 */
static ew_status replace_normals(ew_shell *shell)
{
    ew_vec3 *sums;
    EW_NEW_ZEROED(sums, shell->arena, shell->vertices.count);
    for (uint32_t t = 0; t < shell->triangles.count; t++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * t);
        for (int k = 0; k < 3 && facet->kind == EW_FACET_ARCHED; k++) {
            uint32_t v = shell->triangles.items[t].vertex[k];
            const ew_shell_vertex *vertex = &shell->vertices.items[v];
            ew_vec3 normal = arched_normal(facet, vertex->position);
            sums[v] = ew_dot(normal, vertex->normal) < 0 ? ew_sub(sums[v], normal)
                                                         : ew_add(sums[v], normal);
        }
    }
    for (uint32_t h = 0; h < 3 * shell->triangles.count; h++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, h);
        if (facet->kind == EW_FACET_ARCHED)
            continue;
        ew_vec3 *sum = &sums[ew_shell_vertex_at(shell, h, 0)];
        float along = ew_dot(*sum, facet->normal);
        if (along * along < TANGENT_COSINE * TANGENT_COSINE * ew_dot(*sum, *sum))
            *sum = (ew_vec3){0};
        else if (facet->kind == EW_FACET_FLAT) /* so that it is shaded as flat */
            *sum = ew_scale(facet->normal, along);
    }
    for (size_t v = 0; v < shell->vertices.count; v++)
        if (!ew_is_zero(sums[v]))
            shell->vertices.items[v].normal = ew_unit(sums[v]);
    return EW_OK;
}

ew_status ew_find_bulges(ew_shell *shell)
{
    EW_NEW_ZEROED(shell->is_on_rim, shell->arena, shell->point_count);
    for (const ew_shell_edge *edge = shell->edges; edge < shell->edges + shell->edge_count; edge++)
        if (edge->face_count && !ew_edge_is_soft(edge))
            shell->is_on_rim[edge->point[0]] = shell->is_on_rim[edge->point[1]] = true;
    EW_TRY(ew_find_free_form_normals(shell));
    EW_TRY(replace_normals(shell));
    EW_TRY(shift_points(shell));
    for (uint32_t e = 0; e < shell->edge_count; e++)
        if (may_bulge(shell, e))
            shell->edges[e].bulge = find_bulge(shell, e);
    return EW_OK;
}
