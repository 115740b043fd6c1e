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

static void set_bulge(fold_finder *finder, ew_shell_edge *edge, ew_vec3a bulge)
{
    edge->bulge = bulge;
    for (uint32_t i = 0; i < 2 && i < edge->face_count; i++)
        finder->is_pending[edge->half_edge[i] / 3] = true;
}

/* One of the two sides at a corner. */
typedef struct {
    ew_shell_edge *edge;
    ew_vec3a chord, tangent;
} corner_side;

static corner_side side_along(ew_shell_edge *edge, ew_vec3a chord)
{
    return (corner_side){edge, chord, chord + 4 * edge->bulge};
}

/* Bends a side until it leaves the corner as the other does. */
static bool push_side(fold_finder *finder, corner_side side, corner_side other, ew_vec3a normal)
{
    ew_vec3a across = ew_unit3(ew_cross3(normal, side.chord)),
             beside = ew_cross3(normal, other.tangent);
    float push = -ew_dot3(side.tangent, beside) / (4 * ew_dot3(across, beside));
    if (!ew_lies_within_facet(finder->shell, side.edge) ||
        !(fabsf(push) <= MOST_PUSH * ew_length3(other.edge->bulge)))
        return false;
    set_bulge(finder, side.edge, side.edge->bulge + across * push);
    return true;
}

static inline void check_corner(fold_finder *finder, uint32_t triangle, const corner_side sides[2],
                                ew_vec3a normal)
{
    float straight = ew_dot3(ew_cross3(sides[0].chord, sides[1].chord), normal);
    float bent = ew_dot3(ew_cross3(sides[0].tangent, sides[1].tangent), normal);
    if (!(bent < -CROSSING_SHARE * (straight - bent) && straight > 0) ||
        ew_dot3(sides[0].chord, sides[1].chord) < 0)
        return;
    float turns[] = {ew_dot3(ew_cross3(sides[0].edge->bulge, sides[1].chord), normal),
                     ew_dot3(ew_cross3(sides[0].chord, sides[1].edge->bulge), normal)};
    int inward = turns[1] < turns[0];
    if (finder->may_push) {
        if (!push_side(finder, sides[!inward], sides[inward], normal))
            finder->is_pending[triangle] = true;
        return;
    }
    if (sides[inward].edge->face_count == 1) /* an overlap is better than a crack */
        return;
    float share = ew_max(1 - bent / (4 * turns[inward]), 0);
    set_bulge(finder, sides[inward].edge, sides[inward].edge->bulge * share);
}

static void check_triangle(fold_finder *finder, uint32_t triangle)
{
    const ew_shell *shell = finder->shell;
    const ew_shell_facet *facet = ew_shell_facet_at(shell, 3 * triangle);
    if (facet->kind != EW_FACET_FLAT)
        return;
    ew_vec3a normal =
        ew_flip3(facet->normal, ew_dot3(shell->area_normals[triangle], facet->normal));
    ew_vec3a corners[3];
    ew_shell_edge *edges[3];
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t point = ew_shell_point_at(shell, 3 * triangle + k, 0);
        corners[k] = shell->points[point] + shell->shifts[point];
        edges[k] = ew_shell_edge_at(shell, 3 * triangle + k);
    }
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        corner_side sides[] = {side_along(edges[k], corners[(k + 1) % 3] - corners[k]),
                               side_along(edges[(k + 2) % 3], corners[(k + 2) % 3] - corners[k])};
        check_corner(finder, triangle, sides, normal);
    }
}

ew_status ew_prevent_folds(ew_shell *shell)
{
    fold_finder finder = {shell};
    float least = shell->tolerance * EW_LEAST_TOLERANCE_SHARE;
    EW_NEW_ZEROED(finder.is_pending, shell->arena, shell->triangles.count);
    for (uint32_t e = 0; e < shell->edges.count; e++)
        if (ew_dot3(shell->edges.items[e].bulge, shell->edges.items[e].bulge) > least * least)
            set_bulge(&finder, &shell->edges.items[e], shell->edges.items[e].bulge);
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
