/* Solids whose outlines are known, and drawings of them. */
#ifndef EW_TESTS_FIGURES_H
#define EW_TESTS_FIGURES_H

#include "base/vec.h"
#include "tests/support/support.h"

/* From -1 to 1, as OBJ. */
#define CUBE_OBJ                                                                                   \
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n"         \
    "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"

/* A circle of radius 1 turned about the Y axis at this distance from its centre: with 0, a sphere.
 * `roughness` moves each point by up to that much. */
const ew_model *load_turned(float distance, int sides, float roughness);

/* A tube of radius 1 and length 5 with a fan of triangles at each end, at a slant to every axis. */
const ew_model *load_pipe(int sides, bool is_glass);

ew_camera camera_at(const ew_model *model, float latitude, float longitude, bool ortho);

/* Of the whole model. The drawing lasts until the test ends. */
ew_drawing draw_model(const ew_model *model, const ew_camera *camera, ew_draw_options options);

ew_draw_options with_hidden(ew_hidden hidden);

/* Frees the drawings: for a test case's teardown. */
void free_drawings(void);

#endif
