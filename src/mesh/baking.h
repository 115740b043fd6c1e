/* The state that the stages of a bake share: bake.c gathers welded faces and lines, edges.c finds
 * how faces meet, coverage.c lets authored lines overrule it, normals.c smooths, and assemble.c
 * writes the mesh. */
#ifndef EW_MESH_BAKING_H
#define EW_MESH_BAKING_H

#include "base/f32x4.h"
#include "mesh/bake.h"
#include "mesh/weld.h"

/* Corner k of face f has the number 4f + k, and also stands for the side that leaves it. */
typedef struct {
    uint32_t point[4]; /* welded; a triangle repeats its first */
    ew_vec3 normal;    /* unit, or zero for a face with no area */
    uint32_t size;     /* 3 or 4 */
} ew_face;

/* Where a face came from: its corner k is corner (corners >> 2k) & 3 of the soup's face. */
typedef struct {
    uint32_t face, corners;
} ew_face_origin;

enum {
    EW_LINE_DROPPED = 1, /* it has no length, or is doubled */
    EW_LINE_ON_JOINT = 2 /* it lies exactly where two faces meet */
};

/* Two faces that bend at a shared side, with no authored line exactly on it. */
typedef struct {
    uint32_t side[2];
    uint8_t is_crease;  /* else it is a pair */
    uint8_t is_soft;    /* within the crease angle; a pair on a sliver may not be */
    uint8_t covered_by; /* EW_COVER_ bits */
} ew_bend;

enum {
    EW_COVER_EDGE = 1,
    EW_COVER_CONDITIONAL = 2
};

typedef struct {
    const ew_soup *soup;
    ew_arena *scratch;
    float crease_degrees;
    ew_weld weld;
    ew_totals totals;

    ew_face *faces; /* in order of material */
    ew_face_origin *origins;
    uint32_t face_count, triangle_count;

    ew_soup_line *lines; /* welded */
    uint8_t *line_flags;

    ew_bend *bends;
    uint32_t bend_count;

    /* Corners that share a normal form a fan: a union-find forest, in which each entry is twice
     * its parent, plus 1 if the two are wound against each other. */
    uint32_t *fans;
    uint32_t *open_sides; /* with neither a neighbour nor an edge line */
    uint32_t open_side_count;

    /* For each fan. Once these are set, `fans` holds a fan's number in place of a parent. */
    ew_f32x4 *fan_normals;
    uint32_t *roots;
    uint32_t root_count;
} ew_baking;

static inline uint32_t ew_corner_point(const ew_baking *baking, uint32_t corner)
{
    return baking->faces[corner / 4].point[corner % 4];
}

static inline uint32_t ew_next_corner(const ew_baking *baking, uint32_t corner)
{
    return corner % 4 + 1 == baking->faces[corner / 4].size ? corner & ~3u : corner + 1;
}

static inline ew_vec3 ew_corner_position(const ew_baking *baking, uint32_t corner)
{
    return baking->weld.positions[ew_corner_point(baking, corner)];
}

static inline bool ew_is_conditional(const ew_soup_line *line)
{
    return line->point[2] != EW_NONE;
}

/* Twice the root of a corner's fan, plus 1 if the corner is wound against that root. */
static inline uint32_t ew_fan_find(uint32_t *fans, uint32_t corner)
{
    uint32_t against = 0;
    while (fans[fans[corner] >> 1] >> 1 != fans[corner] >> 1) {
        fans[corner] = fans[fans[corner] >> 1] ^ (fans[corner] & 1);
        against ^= fans[corner] & 1;
        corner = fans[corner] >> 1;
    }
    return fans[corner] ^ against;
}

static inline void ew_fan_join(uint32_t *fans, uint32_t a, uint32_t b, bool against)
{
    a = ew_fan_find(fans, a);
    b = ew_fan_find(fans, b);
    uint32_t first = a < b ? a : b;
    uint32_t last = a < b ? b : a;
    if (first >> 1 != last >> 1)
        fans[last >> 1] = first ^ (last & 1) ^ against;
}

ew_status ew_classify_edges(ew_baking *baking);
ew_status ew_find_covered_bends(ew_baking *baking);
ew_status ew_smooth_normals(ew_baking *baking);
ew_status ew_assemble_mesh(ew_mesh *mesh, ew_baking *baking, ew_arena *arena);

#endif
