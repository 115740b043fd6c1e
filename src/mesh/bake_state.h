/* The state that the stages of a bake share: bake.c welds faces and lines, edges.c classifies edges
 * by dihedral angle, coverage.c lets authored lines overrule that, creases.c takes out noise,
 * normals.c smooths, and assemble.c writes the mesh. */
#ifndef EW_MESH_BAKE_STATE_H
#define EW_MESH_BAKE_STATE_H

#include "base/f32x4.h"
#include "base/parallel.h"
#include "mesh/bake.h"
#include "mesh/weld.h"

/* Corner k of face f has the number 4f + k, as has the half-edge that leaves it. */
typedef struct {
    uint32_t point[4]; /* welded; a triangle repeats its first */
    ew_vec3 normal;    /* unit, or zero for a face with no area */
    uint32_t size;     /* 3 or 4 */
} ew_bake_face;

/* Where a face came from: its corner k is corner (corners >> 2k) & 3 of the soup's face. */
typedef struct {
    uint32_t face, corners;
} ew_face_origin;

enum {
    EW_LINE_DROPPED = 1, /* it has no length, or is doubled */
    EW_LINE_ON_EDGE = 2  /* it lies exactly on an edge between faces */
};

/* An edge between two faces at an angle, with no authored line exactly on it. */
typedef struct {
    uint32_t half_edge[2];
    uint8_t is_crease;  /* else it is a pair */
    uint8_t is_soft;    /* within the crease angle; a pair on a sliver may not be */
    uint8_t covered_by; /* EW_COVER_ bits */
} ew_bent_edge;

enum {
    EW_COVER_EDGE = 1,
    EW_COVER_CONDITIONAL = 2
};

typedef struct {
    const ew_soup *soup;
    ew_arena *scratch;
    float crease_degrees;
    int threads;
    bool denoises;
    const ew_vec3 *given_normals; /* the soup's, unless they are of no use */
    bool needs_groups;            /* some corner has no normal given */
    ew_weld weld;
    ew_totals totals;

    ew_bake_face *faces; /* in order of material */
    ew_face_origin *origins;
    uint32_t face_count, triangle_count;

    ew_soup_line *lines; /* welded */
    uint8_t *line_flags;

    ew_bent_edge *bends;
    uint32_t bend_count, sharp_count; /* the second of those that are not soft */

    /* These are NULL unless the bake denoises. */
    uint32_t *twins; /* for each half-edge, that of the one face beyond it, or EW_NONE */
    uint32_t *flats; /* a half-edge of each edge that does not bend */
    uint32_t flat_count;
    uint32_t *first_corners; /* for each point, while smoothing */
    bool *is_broad;          /* for each face, or NULL: its normal outweighs its neighbours' */

    /* Corners at a point that share a normal form a smoothing group. This is a union-find forest:
     * each entry is twice its parent, plus 1 if the two are wound against each other. */
    uint32_t *groups;
    uint32_t *boundary; /* half-edges with neither a twin nor an edge line */
    uint32_t boundary_count;

    /* For each group. Once these are set, `groups` holds a group's number in place of a parent. */
    ew_f32x4 *group_normals;
    uint32_t *roots;
    uint32_t group_count;
} ew_bake_state;

/* Nothing smooths over a bend of more than 150 degrees. */
#define EW_SMOOTH_LIMIT_COSINE (-0.866f)

#define EW_LOOK_AHEAD 16 /* edges whose faces are prefetched */

/* The faces or bends of one task. */
#define EW_BAKE_CHUNK 8192

static inline uint32_t ew_corner_point(const ew_bake_state *state, uint32_t corner)
{
    return state->faces[corner / 4].point[corner % 4];
}

static inline uint32_t ew_next_corner(const ew_bake_state *state, uint32_t corner)
{
    /* Which corner comes is unpredictable, so this is not a branch. */
    uint32_t size = state->faces[corner / 4].size;
    return corner + 1 - (size & -(uint32_t)(corner % 4 + 1 == size));
}

static inline ew_vec3 ew_corner_position(const ew_bake_state *state, uint32_t corner)
{
    return state->weld.positions[ew_corner_point(state, corner)];
}

/* The index of a corner's attributes in the soup. */
static inline size_t ew_soup_corner(const ew_bake_state *state, uint32_t corner)
{
    ew_face_origin origin = state->origins[corner / 4];
    return 4 * (size_t)origin.face + (origin.corners >> 2 * (corner % 4) & 3);
}

/* Of a normal that the soup gives. */
static inline bool ew_is_usable_length(float length)
{
    return length > FLT_MIN && length < FLT_MAX;
}

/* Of two half-edges on one edge. */
static inline bool ew_same_direction(const ew_bake_state *state, uint32_t half_edge, uint32_t other)
{
    return ew_corner_point(state, half_edge) == ew_corner_point(state, other);
}

/* The cosine of the bend, whichever way the two faces are wound. */
static inline float ew_bend_cosine_at(const ew_bake_state *state, uint32_t half_edge,
                                      uint32_t other)
{
    float cosine = ew_dot(state->faces[half_edge / 4].normal, state->faces[other / 4].normal);
    return ew_same_direction(state, half_edge, other) ? -cosine : cosine;
}

static inline bool ew_is_conditional(const ew_soup_line *line)
{
    return line->point[2] != EW_NONE;
}

/* Twice the root of a corner's group, plus 1 if the corner is wound against that root. Uses path
 * halving. A root and its child take the same branch, since which of them comes is unpredictable.
 */
static inline uint32_t ew_smoothing_find(uint32_t *groups, uint32_t corner)
{
    uint32_t flipped = 0;
    while (groups[groups[corner] >> 1] >> 1 != groups[corner] >> 1) {
        groups[corner] = groups[groups[corner] >> 1] ^ (groups[corner] & 1);
        flipped ^= groups[corner] & 1;
        corner = groups[corner] >> 1;
    }
    return groups[corner] ^ flipped;
}

static inline void ew_smoothing_join(uint32_t *groups, uint32_t a, uint32_t b, bool flipped)
{
    a = ew_smoothing_find(groups, a);
    b = ew_smoothing_find(groups, b);
    uint32_t first = a < b ? a : b;
    uint32_t last = a < b ? b : a;
    if (first >> 1 != last >> 1)
        groups[last >> 1] = first ^ (last & 1) ^ flipped;
}

ew_status ew_classify_edges(ew_bake_state *state);
ew_status ew_find_covered_bends(ew_bake_state *state);
ew_status ew_filter_creases(ew_bake_state *state);
ew_status ew_find_broad_faces(ew_bake_state *state);
ew_status ew_smooth_normals(ew_bake_state *state);
ew_status ew_assemble_mesh(ew_mesh *mesh, ew_bake_state *state, ew_arena *arena);

#endif
