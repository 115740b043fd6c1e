/* Keeps a flat triangle from folding over where a rim bulges into it. At each corner, the tangents
 * of its two sides must not cross: if they do, the side that is free to bend gives way, and failing
 * that the rim bulges less. */
#include "dice/curves/shell.h"

#define PUSHING_ROUNDS 4
#define YIELDING_ROUNDS 2

/* Tangents may cross by this share of their turn. The overlap is then 1/16 of the bulge. */
#define CROSSING_SHARE 0.25f

/* A side is pushed by no more than this many times the bulge that pushes it. */
#define MOST_PUSH 3

typedef struct {
    ew_shell *shell;
    bool *is_pending; /* for each triangle */
    bool may_push;
} fold_finder;

static ew_vec3 moved_corner(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    uint32_t point = ew_shell_point_at(shell, half_edge, step);
    return ew_add(shell->points[point], shell->shifts[point]);
}

static void set_bulge(fold_finder *finder, ew_shell_edge *edge, ew_vec3 bulge)
{
    edge->bulge = bulge;
    for (uint32_t i = 0; i < 2 && i < edge->face_count; i++)
        finder->is_pending[edge->half_edge[i] / 3] = true;
}

/* One of the two sides at a corner. */
typedef struct {
    ew_shell_edge *edge;
    ew_vec3 chord, tangent;
} corner_side;

/* Bends a side until it leaves the corner as the other does. */
static bool push_side(fold_finder *finder, corner_side side, corner_side other, ew_vec3 normal)
{
    ew_vec3 across = ew_unit(ew_cross(normal, side.chord)),
            beside = ew_cross(normal, other.tangent);
    float push = -ew_dot(side.tangent, beside) / (4 * ew_dot(across, beside));
    if (!ew_lies_within_facet(finder->shell, side.edge) ||
        !(fabsf(push) <= MOST_PUSH * ew_length(other.edge->bulge)))
        return false;
    set_bulge(finder, side.edge, ew_add(side.edge->bulge, ew_scale(across, push)));
    return true;
}

static void check_corner(fold_finder *finder, uint32_t half_edge, ew_vec3 normal)
{
    const ew_shell *shell = finder->shell;
    corner_side sides[2];
    for (uint32_t k = 0; k < 2; k++) {
        ew_shell_edge *edge =
            ew_shell_edge_at(shell, half_edge - half_edge % 3 + (half_edge + 2 * k) % 3);
        ew_vec3 chord =
            ew_sub(moved_corner(shell, half_edge, 1 + k), moved_corner(shell, half_edge, 0));
        sides[k] = (corner_side){edge, chord, ew_add(chord, ew_scale(edge->bulge, 4))};
    }
    float straight = ew_dot(ew_cross(sides[0].chord, sides[1].chord), normal);
    float bent = ew_dot(ew_cross(sides[0].tangent, sides[1].tangent), normal);
    if (!(straight > 0 && bent < -CROSSING_SHARE * (straight - bent)) ||
        ew_dot(sides[0].chord, sides[1].chord) < 0)
        return;
    float turns[] = {ew_dot(ew_cross(sides[0].edge->bulge, sides[1].chord), normal),
                     ew_dot(ew_cross(sides[0].chord, sides[1].edge->bulge), normal)};
    int inward = turns[1] < turns[0];
    if (finder->may_push) {
        if (!push_side(finder, sides[!inward], sides[inward], normal))
            finder->is_pending[half_edge / 3] = true;
        return;
    }
    if (sides[inward].edge->face_count == 1) /* an overlap is better than a crack */
        return;
    float share = ew_max(1 - bent / (4 * turns[inward]), 0);
    set_bulge(finder, sides[inward].edge, ew_scale(sides[inward].edge->bulge, share));
}

static void check_triangle(fold_finder *finder, uint32_t triangle)
{
    const ew_shell *shell = finder->shell;
    const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * triangle);
    if (facet->kind != EW_FACET_FLAT)
        return;
    ew_vec3 normal = ew_shell_area_normal(shell, triangle);
    normal = ew_scale(facet->normal, ew_dot(normal, facet->normal) < 0 ? -1 : 1);
    for (uint32_t k = 0; k < 3; k++)
        check_corner(finder, 3 * triangle + k, normal);
}

ew_status ew_prevent_folds(ew_shell *shell)
{
    fold_finder finder = {shell};
    EW_NEW_ZEROED(finder.is_pending, shell->arena, shell->triangles.count);
    for (uint32_t e = 0; e < shell->edge_count; e++)
        if (!ew_is_zero(shell->edges[e].bulge))
            set_bulge(&finder, &shell->edges[e], shell->edges[e].bulge);
    for (int round = 0; round < PUSHING_ROUNDS + YIELDING_ROUNDS; round++) {
        finder.may_push = round < PUSHING_ROUNDS;
        for (uint32_t t = 0; t < shell->triangles.count; t++)
            if (finder.is_pending[t]) {
                finder.is_pending[t] = false;
                check_triangle(&finder, t);
            }
    }
    return EW_OK;
}
