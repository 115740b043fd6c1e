/* A mesh in clusters (meshlets) of consecutive primitives, each with an AABB for culling. Lines are
 * stored as structures of arrays, for SIMD. */
#ifndef EW_RENDER_RASTER_CLUSTERS_H
#define EW_RENDER_RASTER_CLUSTERS_H

#include "base/arena.h"
#include "base/f32x8.h"

#define EW_CLUSTER_SIZE 64 /* triangles or lines */

typedef struct {
    ew_box bounds;
    const ew_material *material;
    ew_range triangles;
} ew_face_cluster;

typedef struct {
    ew_vec3x8 end[2];
} ew_line_block;

/* The unit normals of the planes through a conditional line and each of its control points. */
typedef struct {
    ew_vec3x8 plane[2];
} ew_side_block;

typedef struct {
    ew_box bounds;
    const ew_material *material;
    const ew_line_block *lines;
    const ew_side_block *sides; /* NULL for lines that always show */
    uint32_t line_count;
    bool on_faces; /* creases and derived pairs, which take the material's edge colour */
} ew_line_cluster;

typedef struct {
    EW_LIST(ew_face_cluster) faces;
    EW_LIST(ew_line_cluster) lines;
    ew_box bounds;     /* unlike the mesh's, these take in its conditional lines */
    float line_length; /* of the lines that always show */
} ew_clusters;

/* Keeps the order of the triangles. */
ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, ew_arena *arena);

#endif
