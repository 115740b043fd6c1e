/* The OpenGL back end from the inside, for the checks that `verify` makes with it. */
#ifndef EW_RENDER_GL_BACKEND_STATE_H
#define EW_RENDER_GL_BACKEND_STATE_H

#include "base/map.h"
#include "render/gl/backend.h"
#include "render/gl/regions.h"

#include <pthread.h>

typedef struct {
    ew_rasteriser rasteriser;
    ew_backend backend;
    size_t region_samples; /* 0 suits the device */

    pthread_mutex_t lock; /* guards the rest, but for the view's plan and the size of its regions */
    pthread_t starter;
    bool is_starting;
    ew_status start_status;
    ew_error start_error;
    ew_gl_device device;
    ew_gl_regions regions;

    bool draws_known_scene[2]; /* by each ew_conditional */
    ew_map checked_meshes;     /* from the digest of a mesh that passed to its ew_pair_check */
    ew_arena arena;
    void *workspace; /* for comparing rasterisers; it holds no other memory between calls */
} ew_gl_backend;

static inline ew_gl_backend *ew_gl_backend_of(ew_rasteriser *rasteriser)
{
    return (ew_gl_backend *)rasteriser;
}

/* Takes the lock, and makes the context current. After a failure there is nothing to leave. */
ew_status ew_gl_enter(ew_gl_backend *backend, ew_error *error);
void ew_gl_leave(ew_gl_backend *backend);

#endif
