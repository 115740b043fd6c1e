/* The faces of a mesh that can hide lines, in a tree that serves for every view. */
#ifndef EW_LINES_HIDDEN_FACES_H
#define EW_LINES_HIDDEN_FACES_H

#include "accel/obb.h"

/* Which of a mesh's faces hide what lies behind them. */
typedef enum {
    EW_OPAQUE_FACES,     /* in an opaque placement */
    EW_OWN_OPAQUE_FACES, /* in a transparent one */
    EW_ALL_FACES,
    EW_FACE_SETS
} ew_face_set;

/* A leaf's triangles also lie in `corners`, from nine times its first item: x, y and z of each of
 * the three corners make nine rows, each as long as the leaf. */
typedef struct {
    ew_bvh tree;
    const float *corners;
    const ew_obb_node *obbs;
} ew_faces;

/* `scratch` is rewound. */
ew_status ew_faces_build(ew_faces *faces, const ew_mesh *mesh, ew_face_set set, ew_arena *arena,
                         ew_arena *scratch);

#endif
