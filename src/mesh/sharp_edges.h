/* The edges that bend by more than the crease angle, as a graph. sharp_edges.c measures them,
 * chains.c finds those that stand out from the faces beside them, and creases.c gives the verdict.
 *
 * End k of edge e has the number 2e + k. A bend is measured by the chord between its two unit
 * normals, which is near its angle in radians, and the same on every machine. */
#ifndef EW_MESH_SHARP_EDGES_H
#define EW_MESH_SHARP_EDGES_H

#include "mesh/bake_state.h"

typedef struct {
    ew_bent_edge *bent;
    uint32_t point[2];
    uint32_t next_end[2]; /* another at the same point, or EW_NONE */
    float bend, length;
    float roughness;      /* the mean bend of the edges on either side; 0 between planes */
    uint8_t flat_sides;   /* how many of its two faces are part of a larger plane */
    bool is_repeated;     /* an edge that it meets has the very same bend */
    bool is_copy;         /* several others anywhere measure the same, as round a wheel */
    bool is_steady;       /* the next in its chain goes on with nearly the same */
    bool is_normal_split; /* the file's normals differ across it */
    bool is_kept;
} ew_sharp_edge;

typedef struct {
    ew_bake_state *state;
    ew_sharp_edge *edges;
    uint32_t count;
    uint32_t *first_end; /* for each point, or EW_NONE */
    uint32_t *links;     /* for each end, the one that continues it in a chain, or EW_NONE */
} ew_sharp_edges;

/* How many of the ends at one point are compared, so that a fine cone takes linear time. */
#define EW_MOST_ENDS_COMPARED 12

/* Applies what the file's normals say, and lists the sharp edges that are left. Those beside a
 * sliver are among them, though they are not creases yet. */
ew_status ew_find_sharp_edges(ew_sharp_edges *sharp, ew_bake_state *state);

/* Keeps the edges that run on in a chain between calm faces, or with a bend that only drifts. */
ew_status ew_keep_chains(ew_sharp_edges *sharp);

/* Makes creases of the few edges that lie between two creases of one chain. */
void ew_close_gaps(ew_sharp_edges *sharp);

static inline uint32_t ew_end_point(const ew_sharp_edges *sharp, uint32_t end)
{
    return sharp->edges[end / 2].point[end % 2];
}

static inline uint32_t ew_next_end(const ew_sharp_edges *sharp, uint32_t end)
{
    return sharp->edges[end / 2].next_end[end % 2];
}

/* Makes a crease into a pair with smooth normals. */
static inline void ew_soften(const ew_bake_state *state, ew_bent_edge *bent)
{
    bent->is_crease = false;
    bent->is_soft =
        ew_bend_cosine_at(state, bent->half_edge[0], bent->half_edge[1]) > EW_SMOOTH_LIMIT_COSINE;
}

#endif
