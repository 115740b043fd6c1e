/* The exposure of all the points that a rectangle of pixels shows. */
#ifndef EW_RENDER_SHADOW_INTERPOLATION_H
#define EW_RENDER_SHADOW_INTERPOLATION_H

#include "render/shadow/exposure.h"

typedef struct {
    const ew_receiver *receivers;
    const uint32_t *starts; /* where those of each pixel start, row by row, and where they end */
    ew_rect pixels;         /* in the tile; making it larger changes no exposure */
} ew_receiver_grid;

/* Gives one for each receiver. */
ew_status ew_expose_grid(ew_exposure **exposures, const ew_lights *lights,
                         const ew_receiver_grid *grid, ew_arena *arena);

#endif
