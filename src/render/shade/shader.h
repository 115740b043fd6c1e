/* The one shader: deferred shading of a visibility buffer, in linear light. It rebuilds a face's
 * normal, colour and texture coordinates from its mesh, once for each face in a pixel. */
#ifndef EW_RENDER_SHADE_SHADER_H
#define EW_RENDER_SHADE_SHADER_H

#include "base/isa.h"
#include "render/shade/surface.h"
#include "render/visibility.h"

/* Most faces have one colour all over. In place of a colour, any other has a negative alpha. */
typedef union {
    ew_linear_rgba color;
    struct {
        int32_t planes, surface; /* indices in the layer's lists */
        float gloss, alpha;
    } varying;
} ew_face_shading;

/* Four attributes, each times 1 / w, which makes it linear in the samples of the tile. */
typedef struct {
    float across[4], down[4], start[4];
} ew_attribute_planes;

/* The sets of attributes that a face has, in this order. The first ends in 1 / w itself. */
enum {
    EW_NORMAL_PLANES,
    EW_UV_PLANES,
    EW_COLOR_PLANES
};

static inline size_t ew_plane_count(const ew_surface *surface)
{
    return 1 + !!(surface->flags & EW_SURFACE_MAPPED) +
           !!(surface->flags & EW_SURFACE_VERTEX_COLORS);
}

/* A visibility buffer, and what the shader has worked out for each of its primitives. The lists are
 * in the buffer's arena. Entry 0 of the first two is clear. */
typedef struct {
    ew_visibility_buffer buffer;
    EW_LIST(ew_face_shading) faces;
    /* The square roots of their light, and the alpha that one step of opacity gives. */
    EW_LIST(ew_linear_rgba) line_roots;
    EW_LIST(ew_attribute_planes) planes;
    EW_LIST(ew_surface) surfaces;
    bool has_one_line_color;
} ew_layer;

/* Has a back end fill the buffer, and prepares its primitives for shading. */
ew_status ew_layer_fill(ew_layer *layer, ew_rasteriser *rasteriser, const ew_fill_job *job,
                        ew_error *error);

/* The colour of each sample of a rectangle within the window, lines over faces, row by row. */
void ew_layer_shade_samples(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect);

/* Makes up so many faces of one colour each, which the caller sets; no alpha may be negative. They
 * have the numbers from `first_face` on, to be put in the buffer's plane. The colours move at the
 * next call. */
ew_status ew_layer_add_colors(ew_linear_rgba **colors, int32_t *first_face, ew_layer *layer,
                              size_t count);

/* Masked glass is clear, and has an alpha of minus zero. */
static inline bool ew_layer_is_masked(const ew_layer *layer, int32_t face)
{
    float alpha = layer->faces.items[face].color.a;
    return alpha == 0 && signbit(alpha);
}

/* A point of a face, which a ray has hit. */
typedef struct {
    uint32_t triangle; /* in its mesh */
    float u, v;        /* the barycentric weights of its second and third corners */
    uint32_t is_back;
} ew_surface_hit;

typedef enum {
    EW_SHADE_ALL,
    EW_SHADE_DECAL, /* all else is clear */
    EW_SHADE_TINT,  /* the base colour beneath any decal: not lit, faded or cut out */
} ew_shade_part;

/* The colours at points of one run of an instance. */
void ew_shade_hits(ew_linear_rgba *colors, const ew_visible_set *visible, uint32_t instance,
                   uint32_t run, const ew_surface_hit *hits, size_t count, ew_shade_part part);

/* ---- The kernels behind these ---- */

EW_DECLARE_WIDE(ew_status, ew_prepare_faces, ew_layer *layer);
EW_DECLARE_WIDE(void, ew_shade_surface_hits, ew_linear_rgba *colors, const ew_visible_set *visible,
                uint32_t instance, const ew_surface *surface, const ew_surface_hit *hits,
                size_t count);
EW_DECLARE_WIDE(void, ew_shade_samples, ew_linear_rgba *colors, const ew_layer *layer,
                ew_rect rect);

#endif
