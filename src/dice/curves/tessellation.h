/* What tessellate.c and patches.c make of a shell, and assemble.c turns into a mesh. */
#ifndef EW_DICE_CURVES_TESSELLATION_H
#define EW_DICE_CURVES_TESSELLATION_H

#include "dice/curves/shell.h"

typedef struct {
    EW_LIST(ew_shell_triangle) triangles; /* in any order of runs, as are the lines */
    EW_LIST(ew_shell_line) lines;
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
uint32_t ew_arc_segments(ew_vec3a bulge, float tolerance);

/* The errors of two directions add up in the middle of a facet that bends both ways. */
float ew_tolerance_on(const ew_patch_tessellator *work, uint32_t half_edge);

/* Adds the vertices between two others along an arc. There is room for them. */
void ew_add_arc_vertices(ew_shell *shell, uint32_t from, uint32_t to, ew_vec3a bulge,
                         uint32_t segments);

/* Positions are always worked out from the lower point, so they are equal bit for bit. */
ew_status ew_edge_row(ew_vertex_row *row, ew_patch_tessellator *work, uint32_t index, uint32_t from,
                      uint32_t to, bool suits_any);

/* The cosine of the bend between the triangles of a pair, or 1 if that is too slight to count. */
float ew_pair_bend_cosine(const ew_shell *shell, const ew_shell_line *pair);

ew_status ew_tessellate_faces(ew_patch_tessellator *work);

ew_status ew_assemble_tessellation(ew_mesh *mesh, const ew_shell *shell,
                                   const ew_tessellation *made, ew_arena *arena);

#endif
