/* The state that the stages of dicing a mesh share. edges.c halves each welded edge until its
 * pieces are straight enough, faces.c cuts triangles between those points, lines.c follows the same
 * pieces, and output.c puts the mesh together. An edge is split once for all that use it, which is
 * why nothing cracks. */
#ifndef EW_DICE_DICING_H
#define EW_DICE_DICING_H

#include "dice/dicer.h"

/* Vertices that serve only as control points are numbered apart until the end. */
#define EW_CONTROL_VERTEX 0x80000000u

/* A point of the diced mesh, with its vertex in the face that last used it. */
typedef struct {
    ew_sample sample;
    uint32_t vertex; /* or EW_NONE */
    uint32_t face;
    uint64_t seam; /* the source vertices at the ends of its edge: faces that share them share it */
    float within[3]; /* barycentric coordinates in the face */
    ew_vec3 facing;  /* the unit normal of the truly warped face */
} ew_site;

typedef struct ew_split ew_split;

enum {
    EW_EDGE_TAKEN = 1,    /* lines.c draws along it, so faces.c derives no pair there */
    EW_EDGE_AFFINE = 2,   /* no warp bends it or the faces beside it */
    EW_EDGE_SOURCE = 4,   /* it is part of a welded edge, and not of a cut across a face */
    EW_EDGE_DOUBTFUL = 8, /* a face on it may bulge between straight sides */
};

typedef struct {
    ew_split *split;  /* NULL if it is one straight piece */
    uint32_t pieces;  /* 0 before it is diced */
    float third;      /* bounds half the third derivative near it; negative if that is unknown */
    uint32_t wing[2]; /* of a piece: a vertex in the plane of each of its first two triangles */
    uint8_t face_count;
    uint8_t flags;
} ew_diced_edge;

/* An edge, and the way along it. */
typedef struct {
    ew_diced_edge *edge;
    size_t reversed; /* 0 or 1; as wide as the pointer, since padding would stall every copy */
} ew_side;

struct ew_split {
    ew_site site;
    float share; /* of the edge that comes before the site */
    ew_side half[2];
    ew_diced_edge own[2]; /* the halves, unless the site is a T-junction */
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
    const ew_topology *topology;
    const ew_mesh *source;
    ew_attributes attributes;
    ew_deformation deformation;
    bool mirrors;
    size_t limit;       /* on dicer->made */
    size_t live_splits; /* of welded edges, which are all kept until the end */
    size_t edge_splits;
    double worst_defect; /* squared, of any piece */

    ew_site *points;       /* for each welded point */
    ew_diced_edge *edges;  /* for each welded edge */
    uint32_t *made_vertex; /* for each source vertex, or EW_NONE */
    ew_source_face face;

    ew_arena *output; /* of the lists: a large mesh is made in place, and a small one is copied */
    EW_LIST(ew_vec3) positions, controls;
    EW_LIST(uint32_t) normals;
    EW_LIST(ew_uv) uvs;
    EW_LIST(float) values;
    EW_LIST(ew_triangle) triangles;
    EW_LIST(ew_line) lines, creases;
    EW_LIST(ew_pair) face_pairs, line_pairs;
    ew_totals totals;
} ew_dicing;

/* ---- edges.c ---- */

ew_status ew_dice_welded_edges(ew_dicing *dicing);

/* Dices a new edge, whose `third` and `flags` are set. Its splits come from the dicer's scratch. */
ew_status ew_dice_edge(ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a,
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

static inline double ew_tolerance_near(const ew_dicing *dicing, ew_double3 a, ew_double3 b)
{
    const ew_dicer *dicer = dicing->dicer;
    return dicer->options->camera_count
               ? dicer->tolerance * ew_pixel_size_near(dicer->options, a, b)
               : dicer->tolerance;
}

/* Samples the deformation at a share of the way from a to b. */
ew_status ew_sample_between(ew_sample *sample, ew_dicing *dicing, const ew_sample *a,
                            const ew_sample *b, double share);

/* The first or second half of a side that is split. */
static inline ew_side ew_side_half(ew_side side, bool second)
{
    ew_side half = side.edge->split->half[second != side.reversed];
    half.reversed ^= side.reversed;
    return half;
}

/* A welded edge, from one of its points. */
static inline ew_side ew_welded_side(const ew_dicing *dicing, uint32_t edge, uint32_t from)
{
    return (ew_side){&dicing->edges[edge], dicing->topology->edges.items[edge].point[0] != from};
}

static inline ew_status ew_count_primitive(ew_dicing *dicing)
{
    size_t made = ++dicing->dicer->made;
    return made > dicing->limit ? ew_dicer_check_limit(dicing->dicer, (double)made) : EW_OK;
}

/* ---- vertices.c ---- */

/* Starts on a source triangle, or on a line with its second vertex repeated, and gives its corners
 * with their vertices made. */
ew_status ew_enter_face(ew_site *corners[3], ew_dicing *dicing, const uint32_t vertex[3]);

/* Gives a site whose `within` is set its vertex in the present face. */
ew_status ew_settle_site(ew_dicing *dicing, ew_site *site);

/* The settled site at which a side from a to b is split. */
static inline ew_status ew_side_middle(ew_site **middle, ew_dicing *dicing, ew_side side,
                                       const ew_site *a, const ew_site *b)
{
    ew_split *split = side.edge->split;
    *middle = &split->site;
    if (split->site.face == dicing->face.stamp)
        return EW_OK;
    float share = side.reversed ? 1 - split->share : split->share;
    for (int k = 0; k < 3; k++)
        split->site.within[k] = a->within[k] * (1 - share) + b->within[k] * share;
    return ew_settle_site(dicing, &split->site);
}

/* Adds a vertex with no normal and no attributes. */
ew_status ew_add_bare_vertex(uint32_t *vertex, ew_dicing *dicing, ew_vec3 position);
ew_status ew_add_control_vertex(uint32_t *vertex, ew_dicing *dicing, ew_double3 position);

static inline ew_vec3 ew_made_position(const ew_dicing *dicing, uint32_t vertex)
{
    return vertex & EW_CONTROL_VERTEX ? dicing->controls.items[vertex & ~EW_CONTROL_VERTEX]
                                      : dicing->positions.items[vertex];
}

/* Heights below this may be rounding: about two units in the last place of the coordinates. */
static inline float ew_rounding_at(ew_vec3 point)
{
    return 2e-7f * ew_max(ew_max(fabsf(point.x), fabsf(point.y)), fabsf(point.z));
}

/* ---- faces.c ---- */

ew_status ew_dice_face(ew_dicing *dicing, uint32_t triangle);

/* ---- lines.c ---- */

/* Adds the edges, creases and pairs that a run already has. All faces are diced before this. */
ew_status ew_dice_lines(ew_dicing *dicing, uint32_t run);

#endif
