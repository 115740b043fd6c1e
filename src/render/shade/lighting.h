/* The colour of a point of a surface: Lambert's law, a highlight, and for metal a blurred
 * reflection of the studio. Every face of every picture is coloured here. */
#ifndef EW_RENDER_SHADE_LIGHTING_H
#define EW_RENDER_SHADE_LIGHTING_H

#include "render/shade/sampler.h"
#include "render/shade/surface.h"

/* In the eye's space. Only what the surface uses need be set. */
typedef struct {
    ew_vec3xn normal; /* of any length, on the side that is seen */
    ew_vec3xn view;   /* of any length, from the eye; for metal */
    ew_f32xn gloss;   /* 1, or 0 where there is to be no highlight */
    ew_rgbaxn color;  /* of the vertices, straight */
    ew_footprints uv;
} ew_surface_points;

/* Premultiplied. Lanes that are not given come out finite. */
void EW_WIDE(ew_shade)(ew_rgbaxn *out, const ew_surface *surface, const ew_surface_points *points,
                       unsigned lanes);

/* Whether a surface may have many colours even where its normal is constant. */
static inline bool ew_surface_varies(const ew_surface *surface)
{
    return surface->flags & (EW_SURFACE_MAPPED | EW_SURFACE_VERTEX_COLORS) || surface->metallic > 0;
}

#endif
