/* The layers of colours and textures on a triangle, and how the materials extension blends them. */
#ifndef EW_READ_3MF_LAYERS_H
#define EW_READ_3MF_LAYERS_H

#include "read/3mf/document.h"

/* It has a texture and its coordinates, or else colours. What it lacks is zero. */
typedef struct {
    const ew_3mf_texture *texture;
    ew_uv uvs[3];
    ew_rgba colors[3];
    uint16_t is_material, multiplies; /* wide, to leave no padding in a digest */
} ew_3mf_layer;

/* From the bottom up. */
typedef struct {
    size_t count;
    ew_3mf_layer items[EW_3MF_MAX_LAYERS];
} ew_3mf_layers;

static inline void ew_3mf_add_light(ew_linear_rgba *sum, ew_linear_rgba light, float weight)
{
    *sum = (ew_linear_rgba){sum->r + weight * light.r, sum->g + weight * light.g,
                            sum->b + weight * light.b, sum->a + weight * light.a};
}

static inline bool ew_3mf_is_flat(const ew_rgba *colors)
{
    return ew_rgba_equal(colors[0], colors[1]) && ew_rgba_equal(colors[0], colors[2]);
}

static inline bool ew_3mf_is_on_one_tile(const ew_uv *uvs)
{
    for (int k = 0; k < 3; k++)
        if (fabsf(uvs[k].u - 0.5f) > 0.5f || fabsf(uvs[k].v - 0.5f) > 0.5f)
            return false;
    return true;
}

/* These interpolate between three corners, by barycentric coordinates. */
static inline ew_uv ew_3mf_mix_uvs(const ew_uv *uvs, ew_vec3 weights)
{
    return (ew_uv){ew_dot((ew_vec3){uvs[0].u, uvs[1].u, uvs[2].u}, weights),
                   ew_dot((ew_vec3){uvs[0].v, uvs[1].v, uvs[2].v}, weights)};
}

static inline ew_linear_rgba ew_3mf_mix_colors(const ew_rgba *colors, ew_vec3 weights)
{
    const float *table = ew_srgb_table();
    ew_linear_rgba sum = {0};
    ew_3mf_add_light(&sum, ew_srgb_decode(table, colors[0]), weights.x);
    ew_3mf_add_light(&sum, ew_srgb_decode(table, colors[1]), weights.y);
    ew_3mf_add_light(&sum, ew_srgb_decode(table, colors[2]), weights.z);
    return sum;
}

/* The colour at a corner of so many layers, with each texture taken for white. */
ew_rgba ew_3mf_blend_colors(const ew_3mf_layer *layers, size_t count, int corner);

/* Puts one opaque texture in place of layers that have some. Past the limits on that, gives NULL
 * bytes. */
ew_status ew_3mf_flatten(ew_texture *texture, ew_uv *uvs, ew_3mf_document *document,
                         const ew_3mf_layers *layers);

#endif
