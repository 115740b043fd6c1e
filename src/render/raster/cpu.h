/* The CPU back end. It keeps nothing but its settings, so threads share nothing but the scene. */
#ifndef EW_RENDER_RASTER_CPU_H
#define EW_RENDER_RASTER_CPU_H

#include "base/isa.h"
#include "render/visibility.h"

typedef struct {
    ew_rasteriser base;
    bool no_culling; /* turns occlusion culling off, to show that it changes no pixel */
} ew_cpu_rasteriser;

EW_DECLARE_WIDE(ew_status, ew_rasterise, ew_visibility_buffer *buffer, ew_rasteriser *self,
                ew_error *error);

static inline ew_cpu_rasteriser ew_cpu_rasteriser_make(void)
{
    return (ew_cpu_rasteriser){{EW_DISPATCH(ew_rasterise)}};
}

#endif
