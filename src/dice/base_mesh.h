/* The base mesh of a dicing: welded points and edges, found once however often it is placed. */
#ifndef EW_DICE_BASE_MESH_H
#define EW_DICE_BASE_MESH_H

#include "dice/sections.h"
#include "mesh/adjacency.h"
#include "mesh/bake.h"

/* What is drawn along an edge. */
typedef enum {
    EW_DRAWS_NOTHING,  /* nothing, but for the pairs that a warp gives it */
    EW_DRAWS_AUTHORED, /* an authored edge or conditional line */
    EW_DRAWS_BY_ANGLE, /* a crease or a pair, by the angle of its faces after the warp */
    EW_DRAWS_CREASE,   /* a crease, whatever that angle */
    EW_DRAWS_PAIR,     /* a pair, whatever that angle */
} ew_edge_role;

typedef struct {
    uint32_t point[2];    /* the lower first */
    uint32_t opposite[2]; /* the points across its first two faces */
    uint32_t junction;    /* a T-junction: a point of other faces on this edge, or EW_NONE */
    uint32_t half[2];     /* with a junction, the edges from point[0] to it and on to point[1] */
    uint8_t face_count;   /* 3 stands for any more */
    uint8_t role;         /* ew_edge_role */
} ew_base_edge;

typedef struct {
    const ew_mesh *mesh;
    ew_skin skin;
    ew_arena *arena;
    const ew_triangle *triangles; /* the mesh's, perhaps in another order within each run */
    uint32_t *point_of;  /* for each vertex; equal positions with equal weights are one point */
    uint32_t *vertex_of; /* for each point, its first vertex */
    uint32_t point_count;
    EW_LIST(ew_base_edge) edges;

    /* The edge of each half-edge of `triangles`, and of each of the mesh's edges, creases and
     * pairs. It is EW_NONE where points coincide. */
    uint32_t *sides, *lines, *creases, *pairs;
    EW_LIST(uint32_t) derived; /* edges that may draw a crease or a pair, run by run */
    uint32_t *derived_ends;    /* for each run */
} ew_base_mesh;

/* A rest shape has no creases or pairs yet, so all its manifold edges draw by angle. */
ew_status ew_base_mesh_build(ew_base_mesh *base, const ew_mesh *mesh, bool is_rest_shape,
                             float crease_degrees, ew_arena *arena, ew_error *error);

ew_status ew_find_t_junctions(ew_base_mesh *base, const ew_adjacency *adjacency);

/* Faces that meet at a lower cosine make a crease. */
double ew_crease_cosine(float crease_degrees);

/* The cosine between the normals of two faces on an edge, given a vector from the edge into each.
 * It is 1 where they are flat, or one has no area. */
double ew_bend_cosine(ew_double3 along, ew_double3 into_first, ew_double3 into_second);

static inline ew_vec3 ew_point_position(const ew_base_mesh *base, uint32_t point)
{
    return base->mesh->positions[base->vertex_of[point]];
}

#endif
