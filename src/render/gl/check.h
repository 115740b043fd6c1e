/* What the checks of `verify` share. Their public functions are in edgewise.h. */
#ifndef EW_RENDER_GL_CHECK_H
#define EW_RENDER_GL_CHECK_H

#include "render/gl/backend_state.h"

/* The renderer's OpenGL back end, once it has drawn known pairs and a known scene rightly. If it
 * does not, the driver is faulty, and this fails with EW_UNAVAILABLE. */
ew_status ew_gl_tried_backend(ew_gl_backend **backend, ew_renderer *renderer, ew_error *error);

#endif
