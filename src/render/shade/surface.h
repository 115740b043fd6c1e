/* What the shader needs of a run's material, in one instance: LDraw's finishes and glTF's materials
 * become one metallic-roughness model. */
#ifndef EW_RENDER_SHADE_SURFACE_H
#define EW_RENDER_SHADE_SURFACE_H

#include "base/srgb.h"
#include "render/visible_set.h"

enum {
    EW_SURFACE_LIT = 1,
    EW_SURFACE_FLAT = 2, /* lit by each triangle's own normal */
    EW_SURFACE_NORMALS = 4,
    EW_SURFACE_MAPPED = 8,
    EW_SURFACE_VERTEX_COLORS = 16,
    EW_SURFACE_VERTEX_ALPHA = 32,
    EW_SURFACE_CUT_OUT = 64,
    EW_SURFACE_SUPERSAMPLED = 128, /* a pixel has several samples */
    EW_SURFACE_POSTER = 256,       /* lit almost evenly, with no highlight */
    EW_SURFACE_CLAY = 512,         /* a mesh with no colour of its own: it is lit for its form */
    EW_SURFACE_DYED = 1024,        /* a transparent brick, with no shadows to give it form */
};

/* It has no padding, so two may be compared as bytes. */
typedef struct {
    ew_linear_rgba base; /* straight */
    ew_run_textures textures;
    const ew_pbr *pbr; /* or NULL, which makes a texture a decal */
    float metallic, roughness;
    float glow; /* how far it is bright in the shade too, from 0 to 1 */
    float fade; /* of what textures and vertex colours give; a plain colour comes faded */
    uint64_t flags;
} ew_surface;

ew_surface ew_surface_of(const ew_visible_set *visible, uint32_t instance, uint32_t run);

#endif
