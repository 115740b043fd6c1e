/* The instances of a layer that may show, as attributes for instanced calls. It calls no OpenGL. */
#ifndef EW_RENDER_GL_BATCH_H
#define EW_RENDER_GL_BATCH_H

#include "render/gl/layer.h"

#define EW_GL_BATCH 131072 /* places of a list of draws */

typedef struct {
    ew_model_view model_view;
    uint32_t place;
} ew_gl_instance;

typedef struct {
    const ew_gl_layer_job *job;
    /* NULL, or the farthest depth of each block of the window, row by row, which the caller sets.
     */
    float *farthest;

    const ew_gl_draws *draws;
    uint32_t first, end; /* places */
    uint32_t *slots;     /* for each of those and one more: how many before it may show */
    ew_gl_instance *instances;
    size_t count;
} ew_gl_batch;

ew_status ew_gl_batch_start(ew_gl_batch *batch, const ew_gl_layer_job *job, ew_arena *arena);

/* Takes as many of the places as there is room for, from the first. */
ew_status ew_gl_batch_fill(ew_gl_batch *batch, const ew_gl_draws *draws, uint32_t first,
                           uint32_t end);

/* Which of its instances are a draw's. That must have a place in the batch. */
ew_range ew_gl_batch_share(const ew_gl_batch *batch, const ew_gl_draw *draw);

bool ew_gl_may_show(const ew_gl_batch *batch, const ew_gl_draws *draws, size_t place);
ew_gl_instance ew_gl_instance_at(const ew_gl_plan *plan, const ew_gl_draws *draws, size_t place);

/* Whether new farthest depths may save much of the draws from this one on. */
bool ew_gl_culling_pays(const ew_gl_batch *batch, const ew_gl_draws *draws, size_t first);

#endif
