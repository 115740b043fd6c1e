/* Edge adjacency: the undirected edges of faces and lines, and the half-edges on each, as
 * compressed rows. Surfaces may be open, non-manifold and wound in any way.
 *
 * A point is a welded position, which several vertices may share. Half-edges are numbered through
 * the primitives in the order given: in a list of triangles, 3t + k leaves corner k of triangle t.
 * A line counts as one half-edge. */
#ifndef EW_MESH_ADJACENCY_H
#define EW_MESH_ADJACENCY_H

#include "base/sort.h"
#include "mesh/weld.h"

/* An array of structs that each start with their vertices, as uint32_t. */
typedef struct {
    const void *items;
    size_t count, item_size;
    uint32_t corners; /* 2 for lines, 3 or 4 for faces */
} ew_primitives;

#define EW_PRIMITIVES(items, count, corners)                                                       \
    ((ew_primitives){items, count, sizeof *(items), corners})

/* Edges are in order of their lower point, and then of their first half-edge. */
typedef struct {
    const uint32_t *point_of; /* for each vertex; NULL if vertices are points */
    uint32_t point_count, edge_count;
    uint32_t first_line;       /* the half-edges before this one are of faces */
    uint32_t *first_edge;      /* for each point and one more: the edges whose lower point it is */
    uint32_t *high_point;      /* for each edge */
    uint32_t *first_half_edge; /* for each edge and one more, in `half_edges` */
    uint32_t *half_edges;
    ew_keyed *sorted_edges; /* by high point, in long rows only */
} ew_adjacency;

/* One face makes a boundary edge, two a manifold one, and more a non-manifold one. */
typedef struct {
    const uint32_t *half_edges; /* ascending: those of faces, then those of lines */
    uint32_t face_count, count;
} ew_edge;

/* Lists of faces come before lists of lines. A half-edge from a point to itself is on no edge, nor
 * are those of a triangle that repeats a point. Takes linear time, whatever the valences. */
ew_status ew_adjacency_build(ew_adjacency *adjacency, const ew_primitives *lists, size_t list_count,
                             const uint32_t *point_of, uint32_t point_count, ew_arena *arena);

/* The same, with the edge of each half-edge, or EW_NONE, in place of the half-edges of each edge.
 * That is quicker, but ew_adjacency_edge cannot be used. */
ew_status ew_adjacency_number(ew_adjacency *adjacency, uint32_t **edge_of,
                              const ew_primitives *lists, size_t list_count,
                              const uint32_t *point_of, uint32_t point_count, ew_arena *arena);

/* The edge between two points, in either order, or EW_NONE. */
uint32_t ew_adjacency_find(const ew_adjacency *adjacency, uint32_t a, uint32_t b);

static inline uint32_t ew_adjacency_find_vertices(const ew_adjacency *adjacency, uint32_t a,
                                                  uint32_t b)
{
    return ew_adjacency_find(adjacency, adjacency->point_of[a], adjacency->point_of[b]);
}

static inline ew_edge ew_adjacency_edge(const ew_adjacency *adjacency, uint32_t index)
{
    const uint32_t *first = &adjacency->first_half_edge[index];
    ew_edge edge = {adjacency->half_edges + first[0], first[1] - first[0], first[1] - first[0]};
    while (edge.face_count && edge.half_edges[edge.face_count - 1] >= adjacency->first_line)
        edge.face_count--;
    return edge;
}

/* The points of a baked mesh, whose vertices are split at seams of normals and textures. */
static inline ew_status ew_mesh_points(ew_weld *points, const ew_mesh *mesh, ew_arena *arena)
{
    return ew_weld_points(points, mesh->positions, mesh->vertex_count, 0, arena);
}

/* The adjacency of a baked mesh's triangles. */
ew_status ew_mesh_adjacency(ew_adjacency *adjacency, const ew_mesh *mesh, ew_arena *arena);

/* In that adjacency, a half-edge's start (0), its end (1) or the opposite vertex (2). */
static inline uint32_t ew_half_edge_vertex(const ew_mesh *mesh, uint32_t half_edge, uint32_t step)
{
    static const uint8_t corner[] = {0, 1, 2, 0, 1};
    return mesh->triangles[half_edge / 3].vertex[corner[half_edge % 3 + step]];
}

/* Whether every edge of the placed meshes, taken together, has an even number of faces. Only
 * positions that are exactly equal once placed are joined. `scratch` is rewound. */
ew_status ew_instances_are_closed(bool *closed, const ew_mesh *meshes, const ew_instance *instances,
                                  size_t count, ew_arena *scratch);

#endif
