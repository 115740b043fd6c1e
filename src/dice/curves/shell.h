/* The state that the stages of smoothing share. shell.c welds a mesh, junctions.c closes its
 * T-junctions, facets.c finds its flat facets, arches.c the curves that they stand for, and
 * carriers.c what lies on those. bulges.c and rings.c decide how far each point and edge moves,
 * folds.c keeps flat faces from folding, and tessellate.c makes the mesh.
 */
#ifndef EW_DICE_CURVES_SHELL_H
#define EW_DICE_CURVES_SHELL_H

#include "base/map.h"
#include "base/vec3a.h"
#include "dice/curves/neighbours.h"
#include "mesh/adjacency.h"

/* Where a facet bends both ways, each gets this share of the tolerance. No lesser bulge is cut. */
#define EW_LEAST_TOLERANCE_SHARE 0.5f

typedef struct {
    ew_vec3a position, normal;
    ew_uv uv;
    ew_rgba color;
} ew_shell_vertex;

typedef struct {
    uint32_t vertex[3], run;
} ew_shell_triangle;

typedef enum {
    EW_SHELL_EDGE,
    EW_SHELL_CREASE,
    EW_SHELL_PAIR
} ew_shell_line_kind;

typedef struct {
    uint32_t vertex[2];
    uint32_t control[2]; /* of a pair */
    uint32_t run, kind;
    uint32_t edge;
} ew_shell_line;

/* Number 3t + k leaves corner k of triangle t. */
typedef struct {
    uint32_t vertex, point, edge, facet;
    uint32_t next_face; /* the next half-edge on that edge, or EW_NONE */
} ew_shell_half_edge;

typedef struct {
    uint32_t point[2];     /* the lower first */
    uint32_t half_edge[2]; /* of its first two faces, or EW_NONE */
    uint32_t face_count;
    uint32_t pair_run; /* of a pair that lies on it, or EW_NONE */
    bool is_hard;      /* an edge line or a crease lies on it */
    /* The edge becomes an arc, whose middle is this far from that of its moved ends. */
    ew_vec3a bulge;
} ew_shell_edge;

/* A line in a facet's plane. A point of the facet is inward . p - offset from it. */
typedef struct {
    ew_vec3a inward;
    float offset;
} ew_border;

/* The arc that a facet cuts short, between two borders that are parallel or nearly so. */
typedef struct {
    ew_border border[2];
    ew_vec3a lift; /* a point moves by this, times about s0 s1 / (s0 + s1) of its distances */
} ew_arch;

typedef enum {
    EW_FACET_FLAT,
    EW_FACET_ARCHED, /* as on a cylinder or a cone; with two arches, as on a torus */
    EW_FACET_FREE,   /* of a free-form surface, which only its vertex normals describe */
} ew_facet_kind;

/* Connected triangles in one plane, whatever their colours. */
typedef struct {
    ew_vec3a normal;
    float area;
    ew_range triangles; /* in the surface's `by_facet` */
    uint32_t kind;
    uint32_t pair_run; /* for its new pairs, or EW_NONE */
    uint32_t arch_count;
    ew_arch *arches;
    float offset; /* normal . p, in its plane */
} ew_shell_facet;

typedef struct {
    const ew_model *model;
    const ew_mesh *mesh;
    ew_arena *arena;
    float slack; /* how far rounding may have put a point from where it is meant to be */
    float tolerance;
    bool is_detail; /* such as a stud: the mesh that it is placed on follows its curves */

    ew_vec3a *points;
    uint32_t point_count;
    EW_LIST(ew_shell_vertex) vertices; /* the mesh's own come first */
    EW_LIST(uint32_t) point_of;        /* for each vertex, until tessellation adds more */
    EW_LIST(ew_shell_triangle) triangles;
    EW_LIST(ew_shell_line) lines;

    EW_LIST(ew_shell_half_edge) half_edges;
    EW_LIST(ew_shell_edge) edges; /* one that was split stays, with no face or line */
    ew_adjacency adjacency;       /* finds the mesh's own edges */
    ew_map added_edges;           /* and this the others */

    EW_LIST(ew_shell_facet) facets;
    uint32_t *by_facet;     /* all triangles */
    ew_vec3a *area_normals; /* for each triangle */
    bool is_curved;         /* some facet is not flat */

    uint32_t *carriers; /* for each point, then each edge: a facet that it lies on, or EW_NONE */
    bool *is_on_rim;    /* for each point: a surface ends there */
    ew_vec3a *free_normals; /* for each vertex, if there are free-form facets */
    ew_vec3a *shifts;       /* for each point */
} ew_shell;

/* The half-edge so many steps further round the same triangle. */
static inline uint32_t ew_half_edge_after(uint32_t half_edge, uint32_t step)
{
    static const int8_t offsets[3][3] = {{0, 0, 0}, {1, 1, -2}, {2, -1, -1}};
    return step ? half_edge + (uint32_t)offsets[step][half_edge % 3] : half_edge;
}

/* A half-edge's start (0), its end (1) or the opposite corner (2). */
static inline uint32_t ew_shell_vertex_at(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->half_edges.items[ew_half_edge_after(half_edge, step)].vertex;
}

static inline uint32_t ew_shell_point_at(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->half_edges.items[ew_half_edge_after(half_edge, step)].point;
}

/* Where it was before it was shifted. */
static inline ew_vec3a ew_shell_corner(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->points[ew_shell_point_at(shell, half_edge, step)];
}

typedef struct {
    ew_vec3a at[3];
} ew_corners;

static inline ew_corners ew_shell_corners(const ew_shell *shell, uint32_t triangle)
{
    const ew_shell_half_edge *sides = &shell->half_edges.items[3 * (size_t)triangle];
    const ew_vec3a *points = shell->points;
    return (ew_corners){{points[sides[0].point], points[sides[1].point], points[sides[2].point]}};
}

static inline uint32_t ew_shell_edge_of(const ew_shell *shell, uint32_t half_edge)
{
    return shell->half_edges.items[half_edge].edge;
}

static inline ew_shell_edge *ew_shell_edge_at(const ew_shell *shell, uint32_t half_edge)
{
    return &shell->edges.items[ew_shell_edge_of(shell, half_edge)];
}

static inline uint32_t ew_shell_facet_of(const ew_shell *shell, uint32_t half_edge)
{
    return shell->half_edges.items[half_edge].facet;
}

static inline ew_shell_facet *ew_shell_facet_at(const ew_shell *shell, uint32_t half_edge)
{
    return &shell->facets.items[ew_shell_facet_of(shell, half_edge)];
}

/* Sets the offset of a facet to suit its normal. */
static inline void ew_place_facet(ew_shell_facet *facet, const ew_shell *shell)
{
    uint32_t largest = shell->by_facet[facet->triangles.first];
    facet->offset = ew_dot3(facet->normal, ew_shell_corner(shell, 3 * largest, 0));
}

/* The other half-edge of an edge that has just two, or EW_NONE. */
static inline uint32_t ew_shell_twin(const ew_shell *shell, uint32_t half_edge)
{
    const ew_shell_edge *edge = ew_shell_edge_at(shell, half_edge);
    return edge->face_count == 2 ? edge->half_edge[0] ^ edge->half_edge[1] ^ half_edge : EW_NONE;
}

/* The surface runs on across it. */
static inline bool ew_edge_is_soft(const ew_shell_edge *edge)
{
    return edge->face_count == 2 && !edge->is_hard;
}

static inline bool ew_lies_within_facet(const ew_shell *shell, const ew_shell_edge *edge)
{
    return edge->face_count == 2 && ew_shell_facet_of(shell, edge->half_edge[0]) ==
                                        ew_shell_facet_of(shell, edge->half_edge[1]);
}

static inline float ew_border_distance(const ew_border *border, ew_vec3a point)
{
    return ew_dot3(border->inward, point) - border->offset;
}

/* The height of a circular arc over its chord at t, over that of the parabola with the same
 * sagitta, to fourth order. `steepness` is the square of the sagitta over half the chord. */
#define EW_ARC_FULLNESS(t, steepness) (1 + (1 - 2 * (t)) * (1 - 2 * (t)) * (steepness))

static inline bool ew_is_zero(ew_vec3a v)
{
    return ew_equal3(v, (ew_vec3a){0});
}

ew_rgba ew_color_between(ew_rgba a, ew_rgba b, float t);

static inline ew_shell_vertex ew_shell_vertex_between(const ew_shell_vertex *a,
                                                      const ew_shell_vertex *b, float t)
{
    return (ew_shell_vertex){ew_lerp3(a->position, b->position, t),
                             ew_lerp3(a->normal, b->normal, t),
                             {a->uv.u + (b->uv.u - a->uv.u) * t, a->uv.v + (b->uv.v - a->uv.v) * t},
                             memcmp(&a->color, &b->color, sizeof a->color) == 0
                                 ? a->color
                                 : ew_color_between(a->color, b->color, t)};
}

/* The bulge of a side of a free-form facet, once the shell has its rims and those normals. */
ew_status ew_find_free_form_normals(ew_shell *shell);
ew_vec3a ew_free_form_bulge(const ew_shell *shell, uint32_t half_edge);

/* Puts a triangle that has three points in a place that is free, or else after the last. */
ew_status ew_shell_attach_triangle(ew_shell *shell, uint32_t index, ew_shell_triangle triangle);

/* Frees its place. Unless that is filled again, it must then be closed. */
void ew_shell_detach_triangle(ew_shell *shell, uint32_t index);
ew_status ew_shell_close_place(ew_shell *shell, uint32_t index);

/* Gives a line the edge between its vertices. */
ew_status ew_shell_attach_line(ew_shell *shell, ew_shell_line *line);

/* Splits each open edge, and each line that has no face, at the points that lie on it. */
ew_status ew_close_t_junctions(ew_shell *shell);

/* The stages, in order. The first needs the fields up to `is_detail`. */
ew_status ew_shell_build(ew_shell *shell);
ew_status ew_find_facets(ew_shell *shell);
ew_status ew_find_arches(ew_shell *shell);
ew_status ew_find_carriers(ew_shell *shell, const ew_neighbours *neighbours, bool is_sticker);
ew_status ew_find_bulges(ew_shell *shell);
ew_status ew_round_printed_rings(ew_shell *shell);
ew_status ew_prevent_folds(ew_shell *shell);

/* Splits edges until they are within the tolerance of their curves, or until there would be about
 * `most_triangles`. The mesh is made in `arena`. */
ew_status ew_tessellate(ew_mesh *mesh, ew_shell *shell, size_t most_triangles, ew_arena *arena);

#endif
