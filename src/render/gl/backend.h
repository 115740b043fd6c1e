/* The OpenGL back end: all that the renderer knows of OpenGL. It includes no OpenGL header. */
#ifndef EW_RENDER_GL_BACKEND_H
#define EW_RENDER_GL_BACKEND_H

#include "render/visibility.h"

/* Returns at once, and starts OpenGL meanwhile; if that fails, filling says so. EW_BACKEND_AUTO and
 * EW_BACKEND_CPU prefer software. In a build without OpenGL, it fails with EW_UNAVAILABLE. */
ew_status ew_gl_rasteriser_new(ew_rasteriser **rasteriser, ew_backend backend, ew_error *error);
void ew_gl_rasteriser_free(ew_rasteriser *rasteriser);

/* Fails if the driver draws a known scene wrongly. Once it has passed, this costs nothing. */
ew_status ew_gl_rasteriser_try(ew_rasteriser *rasteriser, ew_error *error);

/* Waits for the start. Such as "osmesa: " and then GL_RENDERER; it lasts as long as the back end.
 */
ew_status ew_gl_rasteriser_name(const char **name, ew_rasteriser *rasteriser, ew_error *error);

#endif
