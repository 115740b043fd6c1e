/* A layer as OpenGL draws it: planes of numbers and depths over a rectangle of any size. */
#ifndef EW_RENDER_GL_LAYER_H
#define EW_RENDER_GL_LAYER_H

#include "render/gl/device.h"
#include "render/gl/plan.h"

/* Each plane lies row by row. One that a layer does not need is NULL. */
typedef struct {
    ew_rect rect; /* in the samples of the picture */
    float *depth;
    uint32_t *faces; /* 0, or a number in the plan */
    uint32_t *lines; /* 0, or 256 * such a number + opacity */
    float *face_depth;
} ew_gl_planes;

/* All rectangles are in the samples of the picture. */
typedef struct {
    const ew_gl_plan *plan;
    ew_layer_kind kind;
    uint32_t slice;
    /* What the framebuffer stands for. With one frame, a sample is the same in any window. */
    ew_rect frame, window;
    const ew_gl_planes *front; /* NULL, or faces and depths over just the window */
    /* NULL, or a depth and a stencil for each sample of the window to start with. */
    const struct ew_gl_depth_stencil *mask;
} ew_gl_layer_job;

typedef struct ew_gl_depth_stencil {
    float depth;
    uint32_t stencil;
} ew_gl_depth_stencil;

/* ---- draw.c ---- */

/* The bytes that the job's planes take. */
size_t ew_gl_planes_size(const ew_gl_layer_job *job);

/* Where they lie in so much memory. */
ew_gl_planes ew_gl_planes_at(const ew_gl_layer_job *job, void *memory);

/* Draws, and reads the planes into memory, or with NULL into a pixel buffer. */
ew_status ew_gl_draw_layer(void *memory, GLuint pixel_buffer, ew_gl_device *device,
                           const ew_gl_layer_job *job, ew_error *error);

/* ---- convert.c, which calls no OpenGL ---- */

/* Fills a buffer from the planes, wherever its job's `mask`, `front` and `opaque` let it. */
ew_status ew_gl_planes_to_buffer(ew_visibility_buffer *buffer, const ew_gl_planes *planes,
                                 const ew_gl_plan *plan, ew_error *error);

/* Gives a job the `front` and the `mask` of a buffer's own, in the buffer's arena. */
ew_status ew_gl_take_front_and_mask(ew_gl_layer_job *job, ew_visibility_buffer *buffer);

#endif
