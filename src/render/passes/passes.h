/* Draws the meshes that have passes, with any back end. */
#ifndef EW_RENDER_PASSES_PASSES_H
#define EW_RENDER_PASSES_PASSES_H

#include "render/renderer.h"

/* ew_render without refraction. */
ew_status ew_render_with_passes(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                                const ew_selection *selection, const ew_render_style *style,
                                ew_error *error);

#endif
