/* From loose faces and lines to a mesh: welded, smoothed, with its creases and pairs. */
#ifndef EW_MESH_BAKE_H
#define EW_MESH_BAKE_H

#include "base/arena.h"
#include "base/double3.h"

/* The most faces and lines in one soup; four corners of each still count in 32 bits. */
#define EW_MAX_SOUP_PRIMITIVES 64000000

/* Added to the crease angle, so that rounding treats all edges of a 12-sided prism alike. */
#define EW_CREASE_MARGIN_DEGREES 0.05

/* Faces within a degree of lying on each other are one doubled surface. */
#define EW_FOLD_COSINE 0.99985

/* A triangle has EW_NONE for its last point. A quad is convex, and is split from point 0 to 2. */
typedef struct {
    uint32_t point[4];
    uint32_t material;
} ew_soup_face;

/* An edge has EW_NONE for its last two points; in a conditional line they are control points. */
typedef struct {
    uint32_t point[4];
    uint32_t material;
} ew_soup_line;

/* Points are finite, and may repeat or go unused. */
typedef struct {
    const ew_vec3 *points;
    const ew_soup_face *faces;
    const ew_soup_line *lines;
    const ew_uv *uvs;       /* NULL, or four for each face */
    const ew_vec3 *normals; /* NULL, or four for each face; a zero one is worked out */
    const ew_material *materials;
    const ew_texture *textures; /* their bytes must outlive the mesh */
    size_t point_count, face_count, line_count, material_count, texture_count;
    const ew_rgba *colors; /* four for each face, if any material has EW_VERTEX_COLORS */
    const ew_pbr *pbr;     /* one for each material, if any has EW_PBR */
} ew_soup;

typedef struct {
    float crease_degrees;
    float weld_distance; /* 0 joins only equal points; cut to 1/2000 of the soup's diagonal */
    int threads;         /* for a large soup; the mesh is the same for any number */
    bool denoises;       /* tells creases from noise; else the angle is a plain threshold */
} ew_bake_options;

/* The mesh's arrays come from `arena`; `scratch` is rewound. Fails only for want of memory. */
ew_status ew_mesh_bake(ew_mesh *mesh, const ew_soup *soup, ew_bake_options options, ew_arena *arena,
                       ew_arena *scratch);

/* Adds a face, given a cross product of its sides. The caller scales the sums at the end. */
static inline void ew_totals_add_face(ew_totals *totals, ew_vec3 corner, ew_double3 normal,
                                      double length)
{
    totals->area += length;
    totals->signed_volume += d3_dot(d3_of(corner), normal);
    totals->vector_area[0] += normal.x;
    totals->vector_area[1] += normal.y;
    totals->vector_area[2] += normal.z;
}

#endif
