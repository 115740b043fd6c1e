/* The one shader: deferred shading of a visibility buffer, in linear light. It rebuilds a face's
 * normal, colour and texture coordinates from its mesh, once for each face in a pixel. */
#ifndef EW_RENDER_SHADE_SHADER_H
#define EW_RENDER_SHADE_SHADER_H

#include "base/srgb.h" /* ew_linear_rgba: floats r, g, b, a; premultiplied wherever it is a result */
#include "render/visibility.h"

/* A visibility buffer, and what the shader has worked out for each of its primitives. */
typedef struct {
    ew_visibility_buffer buffer;
    /* ... the shader's own tables ... */
} ew_layer;

/* Has a back end fill the buffer, and prepares its primitives for shading. */
ew_status ew_layer_fill(ew_layer *layer, ew_rasteriser *rasteriser, const ew_fill_job *job,
                        ew_error *error);

/* The colour of each sample of a rectangle within the window, lines over faces, row by row. */
void ew_layer_shade_samples(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect);

/* Makes up so many faces of one colour each, which the caller sets. They have the numbers from
 * `first_face` on, to be put in the buffer's plane. The colours move at the next call. */
ew_status ew_layer_add_colors(ew_linear_rgba **colors, int32_t *first_face, ew_layer *layer,
                              size_t count);

/* Whether a face's number is that of masked glass. */
bool ew_layer_is_masked(const ew_layer *layer, int32_t face);

/* A point of a face, which a ray has hit. */
typedef struct {
    uint32_t triangle; /* in its mesh */
    float u, v;        /* the barycentric weights of its second and third corners */
    uint32_t is_back;
} ew_surface_hit;

/* The colours at points of one run of an instance. With `texture_only`, all but a decal is clear.
 */
void ew_shade_hits(ew_linear_rgba *colors, const ew_visible_set *visible, uint32_t instance,
                   uint32_t run, const ew_surface_hit *hits, size_t count, bool texture_only);

#endif
