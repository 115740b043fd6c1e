/* A mesh in clusters (meshlets) of nearby primitives, each with an AABB for culling. */
#ifndef EW_RENDER_RASTER_CLUSTERS_H
#define EW_RENDER_RASTER_CLUSTERS_H

#include "base/bvh.h"
#include "base/isa.h"

#define EW_CLUSTER_SIZE 64 /* triangles or lines */

typedef enum {
    EW_CLUSTER_TRIANGLES,
    EW_CLUSTER_EDGES,
    EW_CLUSTER_CREASES,
    EW_CLUSTER_PAIRS,
} ew_cluster_kind;

typedef struct {
    const uint32_t *sorted; /* its primitives, unless they are consecutive from `first` */
    ew_box bounds;
    uint32_t run, first; /* in the mesh's array of that kind */
    uint16_t count, kind;
    float line_length;
} ew_cluster;

typedef struct {
    const ew_cluster *items;
    size_t count;
    ew_bvh bvh; /* of many clusters, so that a tile need not try them all; else it has no nodes */
} ew_cluster_list;

typedef struct {
    ew_cluster_list faces, lines;
    ew_box bounds;     /* unlike the mesh's, these take in its conditional lines */
    float line_length; /* of the lines that always show */
} ew_clusters;

/* Clusters keep the order of the primitives, unless `may_sort` and it is too scattered to cull. */
ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, bool may_sort, int threads,
                            ew_arena *arena);

/* The cluster that holds a triangle of a run, among clusters that keep their order. */
const ew_cluster *ew_cluster_holding(const ew_clusters *clusters, uint32_t run, uint32_t triangle);

/* Finds the bounds and the length of line of each. */
EW_DECLARE_WIDE(void, ew_measure_clusters, ew_cluster *clusters, size_t count, const ew_mesh *mesh);

/* The vertex indices of a mesh's primitives of one kind. */
typedef struct {
    const uint32_t *indices;
    uint32_t step, count; /* the indices of each primitive, and the primitives */
} ew_index_buffer;

static inline ew_index_buffer ew_index_buffer_of(const ew_mesh *mesh, ew_cluster_kind kind)
{
    if (kind == EW_CLUSTER_TRIANGLES)
        return (ew_index_buffer){(const uint32_t *)mesh->triangles, 3, mesh->triangle_count};
    if (kind == EW_CLUSTER_PAIRS)
        return (ew_index_buffer){(const uint32_t *)mesh->pairs, 4, mesh->pair_count};
    return kind == EW_CLUSTER_EDGES
               ? (ew_index_buffer){(const uint32_t *)mesh->edges, 2, mesh->edge_count}
               : (ew_index_buffer){(const uint32_t *)mesh->creases, 2, mesh->crease_count};
}

#endif
