/* Conditional lines by the stencil method, which needs no work on the CPU for a new view. */
#ifndef EW_RENDER_GL_STENCIL_PAIRS_H
#define EW_RENDER_GL_STENCIL_PAIRS_H

#include "render/gl/device.h"

/* Makes a display list for each run, which draws those of its pairs that show. */
ew_status ew_gl_compile_pairs(GLuint *first_list, const ew_gl *gl, const ew_mesh *mesh);

/* Sets the state that the lists need. They find EW_STENCIL_MARK clear, and leave it so. */
void ew_gl_begin_pairs(const ew_gl *gl);

/* A pair as one end and three directions from there: to the other end and to each control point. */
typedef struct {
    ew_vec3 from, along, aside[2];
} ew_pair_rays;

#define EW_PAIR_VIEWS 4
#define EW_PAIRS_AT_ONCE 4096

/* The rows that take a point to x, y and w in clip space. */
typedef struct {
    ew_affine to_clip[EW_PAIR_VIEWS];
} ew_pair_views;

/* Asks the stencil method about up to EW_PAIRS_AT_ONCE pairs. Each gets a bit for each view in
 * which it shows. */
ew_status ew_gl_test_pairs(uint8_t *shown, ew_gl_device *device, const ew_pair_rays *pairs,
                           size_t count, const ew_pair_views *views, ew_error *error);

/* Fails with EW_UNAVAILABLE if the driver gets the stencil method wrong. */
ew_status ew_gl_try_known_pairs(ew_gl_device *device, ew_error *error);

#endif
