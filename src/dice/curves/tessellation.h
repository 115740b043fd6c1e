/* What tessellate.c and patches.c make of a shell, and assemble.c turns into a mesh. */
#ifndef EW_DICE_CURVES_TESSELLATION_H
#define EW_DICE_CURVES_TESSELLATION_H

#include "dice/curves/shell.h"

typedef struct {
    ew_pair vertices;
    uint32_t run;
    float least_cosine; /* of the bend at which a new one is kept */
} ew_shell_pair;

/* In any order of runs. */
typedef struct {
    EW_LIST(ew_shell_triangle) triangles;
    EW_LIST(ew_shell_line) lines; /* edges and creases */
    EW_LIST(ew_shell_pair) pairs;
} ew_tessellation;

/* A 16-gon then has 512 sides, which is within 1/50000 of its radius. */
#define EW_MOST_SEGMENTS 32

/* Edges that smoothing bends by 25 degrees more get no pair: they are beside slivers, and would
 * show. */
#define EW_SLIVER_COSINE 0.9063f
#define EW_SLIVER_SINE 0.4226f

typedef struct {
    uint32_t segments;
    uint32_t first_apex; /* in `apexes`, if it gets new pairs; else EW_NONE */
    /* The vertices between its ends that were made last, and those of the ends that they suit. */
    uint32_t first_vertex, ends[2];
} ew_edge_cut;

/* Vertices along a curve, and for each segment the third vertex of the triangle behind it. */
typedef struct {
    uint32_t count; /* of segments */
    uint32_t vertex[EW_MOST_SEGMENTS + 1];
    uint32_t apex[EW_MOST_SEGMENTS];
} ew_vertex_row;

typedef struct {
    ew_shell *shell;
    float tolerance;
    ew_edge_cut *cuts;
    uint32_t *apexes; /* two for each segment of a soft edge */
    ew_tessellation made;
    uint32_t run, pair_run; /* of the patch; one that is flat has EW_NONE for pairs */
} ew_patch_tessellator;

/* An arc's bulge falls with the square of the number of segments. */
static inline uint32_t ew_arc_segments(ew_vec3a bulge, float tolerance)
{
    if (!(ew_dot3(bulge, bulge) > tolerance * tolerance))
        return 1;
    float segments = ew_min(sqrtf(ew_length3(bulge) / tolerance), EW_MOST_SEGMENTS);
    uint32_t whole = (uint32_t)segments;
    return whole + ((float)whole < segments);
}

/* The errors of two directions add up in the middle of a facet that bends both ways. */
static inline float ew_tolerance_on(const ew_patch_tessellator *work, uint32_t half_edge)
{
    const ew_shell_facet *facet = ew_shell_facet_at(work->shell, half_edge);
    return work->tolerance * (facet->arch_count > 1          ? EW_LEAST_TOLERANCE_SHARE
                              : facet->kind == EW_FACET_FREE ? 0.75f
                                                             : 1);
}

/* Adds the vertices between two others along an arc. There is room for them. */
void ew_add_arc_vertices(ew_shell *shell, uint32_t from, uint32_t to, ew_vec3a bulge,
                         uint32_t segments);

/* Makes those of an edge. It goes from the lower point, so positions are equal bit for bit. */
ew_status ew_cut_edge(ew_patch_tessellator *work, uint32_t index, uint32_t low, uint32_t high);

/* The vertices along an edge. Those that were made last will do if they suit its ends, or else for
 * a line, which needs only their positions. */
static inline ew_status ew_edge_row(ew_vertex_row *row, ew_patch_tessellator *work, uint32_t index,
                                    uint32_t from, uint32_t to, bool is_for_line)
{
    const ew_edge_cut *cut = &work->cuts[index];
    uint32_t count = row->count = cut->segments;
    row->vertex[0] = from;
    row->vertex[count] = to;
    if (count == 1)
        return EW_OK;
    bool is_forward = work->shell->point_of.items[from] == work->shell->edges.items[index].point[0];
    uint32_t low = is_forward ? from : to, high = is_forward ? to : from;
    if (is_for_line ? cut->ends[0] == EW_NONE : cut->ends[0] != low || cut->ends[1] != high)
        EW_TRY(ew_cut_edge(work, index, low, high));
    for (uint32_t i = 1; i < count; i++)
        row->vertex[i] = cut->first_vertex + (is_forward ? i : count - i) - 1;
    return EW_OK;
}

ew_status ew_tessellate_faces(ew_patch_tessellator *work);

ew_status ew_assemble_tessellation(ew_mesh *mesh, const ew_shell *shell,
                                   const ew_tessellation *made, ew_arena *arena);

#endif
