/* The flecks of glitter and speckle: a solid texture, in the coordinates of a part. */
#ifndef EW_RENDER_SHADOW_FLECKS_H
#define EW_RENDER_SHADOW_FLECKS_H

#include "base/srgb.h"

typedef struct {
    ew_vec3 position; /* in its mesh, in LDraw's units */
    float pixel;      /* the size of one there */
    uint32_t seed;    /* so that two studs differ */
    ew_vec3 normal;   /* in the eye's space */
    float light;      /* as a matte white face would show it there */
} ew_fleck_point;

static inline bool ew_has_flecks(ew_color color)
{
    return color.finish == EW_FINISH_GLITTER || color.finish == EW_FINISH_SPECKLE;
}

/* Puts the flecks of a colour over what the shader gave, by that share. Premultiplied. */
ew_linear_rgba ew_add_flecks(ew_linear_rgba shaded, ew_color color, const ew_fleck_point *at,
                             float share);

#endif
