/* The state that the stages of dicing a mesh share. edges.c halves each edge of the base mesh until
 * its pieces are straight enough, faces.c cuts triangles between those points, lines.c follows the
 * same pieces, and mesh.c puts the result together. An edge is split once for all that use it,
 * which is why nothing cracks. */
#ifndef EW_DICE_DICE_STATE_H
#define EW_DICE_DICE_STATE_H

#include "dice/dicer.h"

/* Vertices that serve only as control points are numbered apart until the end. */
#define EW_CONTROL_VERTEX 0x80000000u

/* A point of the diced mesh, with its vertex in the face that last used it. */
typedef struct {
    ew_sample sample;
    uint32_t vertex; /* or EW_NONE */
    uint32_t face;
    uint64_t seam;        /* the source vertices that it lies between, for reuse of `vertex` */
    float barycentric[3]; /* in that face */
    ew_vec3 face_normal;  /* of the truly warped face; unit */
} ew_diced_point;

typedef struct ew_edge_split ew_edge_split;

enum {
    EW_EDGE_HAS_LINE = 1,  /* lines.c draws along it, so faces.c derives no pair there */
    EW_EDGE_AFFINE = 2,    /* no warp bends it or the faces beside it */
    EW_EDGE_OF_BASE = 4,   /* it is part of a base edge, and not of a cut across a face */
    EW_EDGE_MAY_BULGE = 8, /* a face on it may bulge between straight sides */
};

typedef struct {
    ew_edge_split *split; /* NULL if it is one straight piece */
    uint32_t pieces;      /* 0 before it is diced */
    float cubic_bound; /* bounds half the third derivative near it; negative if that is unknown */
    uint32_t opposite[2]; /* of a piece: a vertex in the plane of each of its first two faces */
    uint8_t face_count;
    uint8_t flags;
} ew_diced_edge;

/* An edge with a direction. */
typedef struct {
    ew_diced_edge *edge;
    size_t reversed; /* 0 or 1; as wide as the pointer, since padding would stall every copy */
} ew_diced_half_edge;

struct ew_edge_split {
    ew_diced_point point;
    float t; /* the fraction of the edge that comes before the point */
    ew_diced_half_edge half[2];
    ew_diced_edge own[2]; /* the halves, unless the point is a T-junction */
};

/* The source triangle that is being cut. A line stands here as a triangle with no area. */
typedef struct {
    uint32_t stamp; /* from 1 */
    uint32_t vertex[3];
    const ew_sample *corner[3];
    ew_double3 normal; /* at rest, as long as twice the area */
    ew_double3 vertex_normal[3];
    ew_double3 *gradients; /* of each weight */
} ew_source_face;

typedef struct {
    ew_dicer *dicer;
    const ew_base_mesh *base;
    const ew_mesh *source;
    const ew_rgba *source_colors; /* or NULL */
    ew_attributes attributes;
    ew_deformation deformation;
    bool mirrors;
    size_t limit;       /* on dicer->made */
    size_t live_splits; /* of base edges, which are all kept until the end */
    size_t edge_splits;
    double worst_defect; /* squared, of any piece */

    ew_diced_point *points; /* for each point of the base mesh */
    ew_diced_edge *edges;   /* for each of its edges */
    uint32_t *made_vertex;  /* for each source vertex, or EW_NONE */
    ew_source_face face;

    ew_arena *output; /* of the lists: a large mesh is made in place, and a small one is copied */
    EW_LIST(ew_vec3) positions, controls;
    EW_LIST(uint32_t) normals;
    EW_LIST(ew_uv) uvs;
    EW_LIST(ew_rgba) colors;
    EW_LIST(float) values;
    EW_LIST(ew_triangle) triangles;
    EW_LIST(ew_line) lines, creases;
    EW_LIST(ew_pair) face_pairs, line_pairs;
    ew_totals totals;
} ew_dice_state;

/* ---- edges.c ---- */

ew_status ew_dice_base_edges(ew_dice_state *state);

/* Dices a new edge, whose `cubic_bound` and `flags` are set, in the dicer's scratch. */
ew_status ew_dice_edge(ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, double squared_defect);

/* The square of how far the tangents at an edge's ends differ from its chord. */
static inline __attribute__((always_inline)) double
ew_squared_defect(const ew_deformation *deformation, const ew_sample *a, const ew_sample *b)
{
    ew_double3 chord = d3_sub(b->warped.position, a->warped.position);
    return d_max(d3_square(d3_sub(ew_tangent(deformation, a, a, b), chord)),
                 d3_square(d3_sub(ew_tangent(deformation, b, a, b), chord)));
}

/* Both are in model units, near a warped edge. */
double ew_pixel_size_near(const ew_dice_options *options, ew_double3 a, ew_double3 b);

static inline double ew_tolerance_near(const ew_dice_state *state, ew_double3 a, ew_double3 b)
{
    const ew_dicer *dicer = state->dicer;
    return dicer->options->camera_count
               ? dicer->tolerance * ew_pixel_size_near(dicer->options, a, b)
               : dicer->tolerance;
}

/* Samples the deformation at a fraction t of the way from a to b. */
ew_status ew_sample_between(ew_sample *sample, ew_dice_state *state, const ew_sample *a,
                            const ew_sample *b, double t);

/* The first or second half of a half-edge that is split. */
static inline ew_diced_half_edge ew_split_half(ew_diced_half_edge side, bool second)
{
    ew_diced_half_edge half = side.edge->split->half[second != side.reversed];
    half.reversed ^= side.reversed;
    return half;
}

/* A base edge, leaving one of its points. */
static inline ew_diced_half_edge ew_base_half_edge(const ew_dice_state *state, uint32_t edge,
                                                   uint32_t from)
{
    return (ew_diced_half_edge){&state->edges[edge],
                                state->base->edges.items[edge].point[0] != from};
}

static inline ew_status ew_count_primitive(ew_dice_state *state)
{
    size_t made = ++state->dicer->made;
    return made > state->limit ? ew_dicer_check_limit(state->dicer, (double)made) : EW_OK;
}

/* ---- vertices.c ---- */

/* Starts on a source triangle, or on a line with its second vertex repeated, and gives its corners
 * with their vertices made. */
ew_status ew_enter_face(ew_diced_point *corners[3], ew_dice_state *state, const uint32_t vertex[3]);

/* Gives a point its vertex in the current face, in which its barycentric coordinates are set. */
ew_status ew_emit_vertex(ew_dice_state *state, ew_diced_point *point);

/* The point at which a half-edge from a to b is split, with its vertex made. */
static inline ew_status ew_split_point(ew_diced_point **middle, ew_dice_state *state,
                                       ew_diced_half_edge side, const ew_diced_point *a,
                                       const ew_diced_point *b)
{
    ew_edge_split *split = side.edge->split;
    *middle = &split->point;
    if (split->point.face == state->face.stamp)
        return EW_OK;
    float t = side.reversed ? 1 - split->t : split->t;
    for (int k = 0; k < 3; k++)
        split->point.barycentric[k] = a->barycentric[k] * (1 - t) + b->barycentric[k] * t;
    return ew_emit_vertex(state, &split->point);
}

/* Adds a vertex with no normal and no attributes. */
ew_status ew_add_bare_vertex(uint32_t *vertex, ew_dice_state *state, ew_vec3 position);
ew_status ew_add_control_vertex(uint32_t *vertex, ew_dice_state *state, ew_double3 position);

static inline ew_vec3 ew_made_position(const ew_dice_state *state, uint32_t vertex)
{
    return vertex & EW_CONTROL_VERTEX ? state->controls.items[vertex & ~EW_CONTROL_VERTEX]
                                      : state->positions.items[vertex];
}

/* Heights below this may be rounding: about two units in the last place of the coordinates. */
static inline float ew_rounding_at(ew_vec3 point)
{
    return 2e-7f * ew_max(ew_max(fabsf(point.x), fabsf(point.y)), fabsf(point.z));
}

/* ---- faces.c ---- */

ew_status ew_dice_face(ew_dice_state *state, uint32_t triangle);

/* ---- lines.c ---- */

/* Adds the edges, creases and pairs that a run already has. All faces are diced before this. */
ew_status ew_dice_lines(ew_dice_state *state, uint32_t run);

#endif
