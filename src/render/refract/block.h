/* Fills the holes that the renderer has left in a tile. */
#ifndef EW_RENDER_REFRACT_BLOCK_H
#define EW_RENDER_REFRACT_BLOCK_H

#include "render/refract/tracer.h"

ew_status ew_fill_holes(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error);

#endif
