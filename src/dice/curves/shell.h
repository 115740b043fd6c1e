/* The state that the stages of smoothing share. shell.c welds a mesh and closes its T-junctions,
 * facets.c finds its flat facets, arches.c the curves that they stand for, and carriers.c what lies
 * on those. bulges.c and rings.c decide how far each point and edge moves, folds.c keeps flat faces
 * from folding, and tessellate.c makes the mesh.
 */
#ifndef EW_DICE_CURVES_SHELL_H
#define EW_DICE_CURVES_SHELL_H

#include "base/vec.h"
#include "dice/curves/neighbours.h"
#include "mesh/adjacency.h"

typedef struct {
    ew_vec3 position, normal;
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
} ew_shell_line;

typedef struct {
    uint32_t point[2];     /* the lower first */
    uint32_t half_edge[2]; /* of its first two faces, or EW_NONE */
    uint32_t face_count;
    uint32_t pair_run; /* of a pair that lies on it, or EW_NONE */
    bool is_hard;      /* an edge line or a crease lies on it */
    /* The edge becomes an arc, whose middle is this far from that of its moved ends. */
    ew_vec3 bulge;
} ew_shell_edge;

/* A line in a facet's plane. A point of the facet is inward . p - offset from it. */
typedef struct {
    ew_vec3 inward;
    float offset;
} ew_border;

/* The arc that a facet cuts short, between two borders that are parallel or nearly so. */
typedef struct {
    ew_border border[2];
    ew_vec3 lift; /* a point moves by this, times about s0 s1 / (s0 + s1) of its distances */
} ew_arch;

typedef enum {
    EW_FACET_FLAT,
    EW_FACET_ARCHED, /* as on a cylinder or a cone; with two arches, as on a torus */
    EW_FACET_FREE,   /* of a free-form surface, which only its vertex normals describe */
} ew_facet_kind;

/* Connected triangles in one plane, whatever their colours. */
typedef struct {
    ew_vec3 normal;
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
    float slack;    /* how far rounding may have put a point from where it is meant to be */
    bool is_detail; /* such as a stud: the mesh that it is placed on follows its curves */

    ew_vec3 *points;
    uint32_t point_count;
    EW_LIST(ew_shell_vertex) vertices; /* the mesh's own come first */
    EW_LIST(uint32_t) point_of;        /* for each vertex, until tessellation adds more */
    EW_LIST(ew_shell_triangle) triangles;
    EW_LIST(ew_shell_line) lines;

    ew_shell_edge *edges;
    uint32_t edge_count;
    uint32_t *edge_of; /* for each half-edge of the triangles, then for each line */
    ew_adjacency adjacency;

    EW_LIST(ew_shell_facet) facets;
    uint32_t *facet_of, *by_facet; /* for each triangle; all triangles */
    bool is_curved;                /* some facet is not flat */

    uint32_t *carriers;    /* for each point, then each edge: a facet that it lies on, or EW_NONE */
    bool *is_on_rim;       /* for each point: a surface ends there */
    ew_vec3 *free_normals; /* for each vertex, if there are free-form facets */
    ew_vec3 *shifts;       /* for each point */
} ew_shell;

static inline uint32_t ew_shell_vertex_at(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->triangles.items[half_edge / 3].vertex[(half_edge + step) % 3];
}

/* A half-edge's start (0), its end (1) or the opposite corner (2). */
static inline uint32_t ew_shell_point_at(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->point_of.items[ew_shell_vertex_at(shell, half_edge, step)];
}

static inline ew_vec3 ew_shell_corner(const ew_shell *shell, uint32_t half_edge, uint32_t step)
{
    return shell->vertices.items[ew_shell_vertex_at(shell, half_edge, step)].position;
}

static inline ew_vec3 ew_shell_area_normal(const ew_shell *shell, uint32_t triangle)
{
    const uint32_t *v = shell->triangles.items[triangle].vertex;
    const ew_shell_vertex *at = shell->vertices.items;
    return ew_area_normal(at[v[0]].position, at[v[1]].position, at[v[2]].position);
}

static inline ew_shell_edge *ew_shell_edge_at(const ew_shell *shell, uint32_t half_edge)
{
    return &shell->edges[shell->edge_of[half_edge]];
}

static inline ew_shell_facet *ew_shell_facet_at(const ew_shell *shell, uint32_t half_edge)
{
    return &shell->facets.items[shell->facet_of[half_edge / 3]];
}

/* Sets the offset of a facet to suit its normal. */
static inline void ew_place_facet(ew_shell_facet *facet, const ew_shell *shell)
{
    uint32_t largest = shell->by_facet[facet->triangles.first];
    facet->offset = ew_dot(facet->normal, ew_shell_corner(shell, 3 * largest, 0));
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
    return edge->face_count == 2 &&
           shell->facet_of[edge->half_edge[0] / 3] == shell->facet_of[edge->half_edge[1] / 3];
}

static inline float ew_border_distance(const ew_border *border, ew_vec3 point)
{
    return ew_dot(border->inward, point) - border->offset;
}

/* The height of a circular arc over its chord at t, as a share of that in the middle, to fourth
 * order. `steepness` is the square of that sagitta over half the chord. */
static inline float ew_arc_height(float t, float steepness)
{
    return 4 * t * (1 - t) * (1 + (1 - 2 * t) * (1 - 2 * t) * steepness);
}

static inline bool ew_is_zero(ew_vec3 v)
{
    return ew_same_point(v, (ew_vec3){0});
}

ew_shell_vertex ew_shell_vertex_between(const ew_shell_vertex *a, const ew_shell_vertex *b,
                                        float t);

/* The bulge of a segment that lies on an arched facet. */
ew_vec3 ew_arched_bulge(const ew_shell_facet *facet, ew_vec3 a, ew_vec3 b);

/* That of a side of a free-form facet, once the shell has its rims and those normals. */
ew_status ew_find_free_form_normals(ew_shell *shell);
ew_vec3 ew_free_form_bulge(const ew_shell *shell, uint32_t half_edge);

/* The stages, in order. The first needs the fields up to `is_detail`. */
ew_status ew_shell_build(ew_shell *shell);
ew_status ew_find_facets(ew_shell *shell);
ew_status ew_find_arches(ew_shell *shell);
ew_status ew_find_carriers(ew_shell *shell, const ew_neighbours *neighbours, bool is_sticker);
ew_status ew_find_bulges(ew_shell *shell);
ew_status ew_round_printed_rings(ew_shell *shell, float tolerance);
ew_status ew_prevent_folds(ew_shell *shell);

/* Splits edges until they are within the tolerance of their curves, or until there would be about
 * `most_triangles`. The mesh is made in `arena`. */
ew_status ew_tessellate(ew_mesh *mesh, ew_shell *shell, float tolerance, size_t most_triangles,
                        ew_arena *arena);

#endif
