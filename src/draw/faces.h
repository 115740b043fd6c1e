/* The faces of a mesh that can hide lines, in a tree that serves for every view. */
#ifndef EW_DRAW_FACES_H
#define EW_DRAW_FACES_H

#include "base/box_tree.h"

/* Which of a mesh's faces hide what lies behind them. */
typedef enum {
    EW_OPAQUE_FACES,     /* in an opaque placement */
    EW_OWN_OPAQUE_FACES, /* in a transparent one */
    EW_ALL_FACES,
    EW_FACE_SETS
} ew_face_set;

/* Second boxes for the branches of a node, turned to lie along their triangles. Each half is a
 * vector from the centre to a side, and the first runs the way that the triangles do. */
typedef struct {
    ew_wide centre[3], halves[3][3];
} ew_slanted_node;

/* A leaf's triangles also lie in `corners`, from nine times its first item: x, y and z of each of
 * the three corners make nine rows, each as long as the leaf. */
typedef struct {
    ew_box_tree tree;
    const float *corners;
    const ew_slanted_node *slanted; /* for each node; NULL where upright boxes fit well enough */
} ew_faces;

/* `scratch` is rewound. */
ew_status ew_faces_build(ew_faces *faces, const ew_mesh *mesh, ew_face_set set, ew_arena *arena,
                         ew_arena *scratch);

#endif
