/* Switches for tests and fault finding. They are no part of the public API. */
#ifndef EW_RENDER_DIAGNOSTICS_H
#define EW_RENDER_DIAGNOSTICS_H

#include "edgewise.h"

/* Without occlusion culling, the CPU rasterises what is hidden too: the same picture, slowly. It is
 * on at first, and the setting outlasts a change of model. */
void ew_renderer_set_culling(ew_renderer *renderer, bool culling);

#endif
