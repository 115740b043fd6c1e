/* Moves each point, and the middle of each edge, onto all the true surfaces that meet there. Each
 * facet asks for an offset along its normal, which is 0 for a flat one, and damped least squares
 * finds the move that suits them all. So a rim bulges within the plane of its cap. */
#include "dice/curves/shell.h"

/* Keeps facets that are nearly parallel from sliding a point a long way. */
#define DAMPING 0.02f
#define ROUNDS 3

/* Moves below this share of the slack are rounding. */
#define LEAST_MOVE 0.1f

/* No edge bulges by more than this share of its length: an octagon's side does by 0.1. */
#define MOST_BULGE 0.15f

/* The mean slope at the ends of a free-form edge counts up to this many times the lesser. */
#define SLOPE_LIMIT 1.5f

/* The normal equations of what some facets ask of one point. */
typedef struct {
    ew_vec3 matrix[3], right;
    ew_vec3 sum; /* of the moves of the curved ones */
    float curved_count;
    uint32_t last_facet; /* plus 1 */
} demands;

static void add_demand(demands *all, ew_vec3 normal, ew_vec3 move, bool is_curved)
{
    all->matrix[0] = ew_add(all->matrix[0], ew_scale(normal, normal.x));
    all->matrix[1] = ew_add(all->matrix[1], ew_scale(normal, normal.y));
    all->matrix[2] = ew_add(all->matrix[2], ew_scale(normal, normal.z));
    all->right = ew_add(all->right, ew_scale(normal, ew_dot(normal, move)));
    all->sum = ew_add(all->sum, move);
    all->curved_count += is_curved;
}

static ew_vec3 times(const ew_vec3 rows[3], ew_vec3 v)
{
    return (ew_vec3){ew_dot(rows[0], v), ew_dot(rows[1], v), ew_dot(rows[2], v)};
}

static bool is_move(const ew_shell *shell, ew_vec3 move)
{
    return ew_dot(move, move) > LEAST_MOVE * LEAST_MOVE * shell->slack * shell->slack;
}

/* Iterated Tikhonov regularisation, from the mean of the moves. */
static ew_vec3 solve(const demands *all)
{
    ew_vec3 move = ew_scale(all->sum, 1 / all->curved_count);
    ew_vec3 residual = ew_sub(all->right, times(all->matrix, move));
    if (ew_dot(residual, residual) <= 1e-8f * ew_dot(move, move))
        return move;
    ew_vec3 x = all->matrix[0], y = all->matrix[1], z = all->matrix[2];
    x.x += DAMPING;
    y.y += DAMPING;
    z.z += DAMPING;
    ew_vec3 adjugate[] = {ew_cross(y, z), ew_cross(z, x), ew_cross(x, y)};
    float inverse_determinant = 1 / ew_dot(x, adjugate[0]);
    for (int round = 0; round < ROUNDS; round++) {
        move = ew_add(move, ew_scale(times(adjugate, residual), inverse_determinant));
        residual = ew_sub(all->right, times(all->matrix, move));
    }
    return move;
}

/* ---- What one facet asks ---- */

static ew_vec3 arched_move(const ew_shell_facet *facet, ew_vec3 point)
{
    ew_vec3 move = {0};
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++) {
        float near = ew_border_distance(&arch->border[0], point);
        float far = ew_border_distance(&arch->border[1], point);
        if (near > 0 && far > 0)
            move = ew_add(move, ew_scale(arch->lift, near * far / (near + far)));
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

static ew_vec3 arched_bulge(const ew_shell_facet *facet, ew_vec3 a, ew_vec3 b)
{
    return ew_sub(arched_move(facet, ew_lerp(a, b, 0.5f)),
                  ew_lerp(arched_move(facet, a), arched_move(facet, b), 0.5f));
}

/* As in Phong tessellation, with a minmod limiter. Where a surface ends, its normal is off by half
 * a facet, so only the other end's counts. */
static ew_vec3 free_bulge(const ew_shell *shell, const bool *is_on_rim, uint32_t half_edge)
{
    const ew_shell_vertex *a = &shell->vertices.items[ew_shell_vertex_at(shell, half_edge, 0)];
    const ew_shell_vertex *b = &shell->vertices.items[ew_shell_vertex_at(shell, half_edge, 1)];
    ew_vec3 along = ew_sub(b->position, a->position);
    float start = -ew_dot(a->normal, along), end = ew_dot(b->normal, along);
    bool starts_on_rim = is_on_rim[ew_shell_point_at(shell, half_edge, 0)];
    if (starts_on_rim != is_on_rim[ew_shell_point_at(shell, half_edge, 1)])
        start = end = starts_on_rim ? end : start;
    if (!(start * end > 0))
        return (ew_vec3){0};
    float rise = ew_min(fabsf(start + end) / 2, SLOPE_LIMIT * ew_min(fabsf(start), fabsf(end)));
    return ew_scale(ew_unit(ew_add(a->normal, b->normal)), copysignf(rise / 4, start));
}

/* ---- Points and edges ---- */

static void add_point_demand(demands *all, const ew_shell *shell, uint32_t index, uint32_t point)
{
    const ew_shell_facet *facet = &shell->facets.items[index];
    if (all->last_facet != index + 1)
        add_demand(all, facet->normal, arched_move(facet, shell->points[point]),
                   facet->kind == EW_FACET_ARCHED);
    all->last_facet = index + 1;
}

/* Most points are corners of their facets, which stay where they are. */
static ew_status shift_points(ew_shell *shell)
{
    uint32_t *slot_of, count = 0, corner_count = 3 * (uint32_t)shell->triangles.count;
    EW_NEW_NONE(slot_of, shell->arena, shell->point_count);
    for (uint32_t h = 0; h < corner_count; h++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, h);
        uint32_t point = ew_shell_point_at(shell, h, 0);
        if (facet->arch_count && slot_of[point] == EW_NONE &&
            is_move(shell, arched_move(facet, shell->points[point])))
            slot_of[point] = count++;
    }
    for (uint32_t p = 0; p < shell->point_count; p++)
        if (shell->carriers[p] != EW_NONE && slot_of[p] == EW_NONE &&
            is_move(shell, arched_move(&shell->facets.items[shell->carriers[p]], shell->points[p])))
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
        shell->shifts[p] = solve(&all[slot_of[p]]);
    }
    return EW_OK;
}

/* A free-form facet gives way to any other that it runs on into. */
static bool gives_way(const ew_shell *shell, const ew_shell_edge *edge, uint32_t half_edge)
{
    return ew_edge_is_soft(edge) &&
           ew_shell_facet_at(shell, ew_shell_twin(shell, half_edge))->kind != EW_FACET_FREE;
}

static ew_vec3 find_bulge(const ew_shell *shell, const bool *is_on_rim, uint32_t index)
{
    const ew_shell_edge *edge = &shell->edges[index];
    ew_vec3 a = shell->points[edge->point[0]], b = shell->points[edge->point[1]];
    ew_edge on = ew_adjacency_edge(&shell->adjacency, index);
    demands all = {0};
    bool moves = false;
    const ew_shell_facet *last = NULL;
    for (uint32_t i = 0; i < on.face_count; i++) {
        const ew_shell_facet *facet = ew_shell_facet_at(shell, on.half_edges[i]);
        if (facet == last ||
            (facet->kind == EW_FACET_FREE && gives_way(shell, edge, on.half_edges[i])))
            continue;
        ew_vec3 bulge = facet->kind == EW_FACET_FREE
                            ? free_bulge(shell, is_on_rim, on.half_edges[i])
                        : facet->kind == EW_FACET_ARCHED ? arched_bulge(facet, a, b)
                                                         : (ew_vec3){0};
        add_demand(&all, facet->normal, bulge, facet->kind != EW_FACET_FLAT);
        moves |= is_move(shell, bulge);
        last = facet;
    }
    uint32_t carrier = shell->carriers[shell->point_count + index];
    if (carrier != EW_NONE) {
        const ew_shell_facet *facet = &shell->facets.items[carrier];
        ew_vec3 bulge = arched_bulge(facet, a, b);
        add_demand(&all, facet->normal, bulge, true);
        moves |= is_move(shell, bulge);
    }
    if (!moves)
        return (ew_vec3){0};
    ew_vec3 bulge = solve(&all);
    float size = ew_length(bulge), most = MOST_BULGE * ew_length(ew_sub(b, a));
    return size > most ? ew_scale(bulge, most / size) : bulge;
}

/* Each vertex of an arched facet gets the normal of the true surface. */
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
    for (size_t v = 0; v < shell->vertices.count; v++)
        if (!ew_is_zero(sums[v]))
            shell->vertices.items[v].normal = ew_unit(sums[v]);
    return EW_OK;
}

ew_status ew_find_bulges(ew_shell *shell)
{
    bool *is_on_rim;
    EW_NEW_ZEROED(is_on_rim, shell->arena, shell->point_count);
    for (const ew_shell_edge *edge = shell->edges; edge < shell->edges + shell->edge_count; edge++)
        if (edge->face_count && !ew_edge_is_soft(edge))
            is_on_rim[edge->point[0]] = is_on_rim[edge->point[1]] = true;
    EW_TRY(replace_normals(shell));
    EW_TRY(shift_points(shell));
    for (uint32_t e = 0; e < shell->edge_count; e++)
        shell->edges[e].bulge = find_bulge(shell, is_on_rim, e);
    return EW_OK;
}
