/* Blends layers in linear light, and resamples those that no material can show into a new texture.
 * Where they share their coordinates, one texture serves all their triangles; else each has its
 * own.
 */
#include "read/3mf/layers.h"

#include "base/png_encoder.h"

#define MAX_TEXTURES 4096
#define MAX_SAMPLES ((size_t)1 << 26) /* texels, times their layers */
#define MAX_SIDE 4096
#define GRADIENT_SIDE 16

/* A texture with the filter "nearest" is enlarged by a whole factor to nearly this size. */
#define SHARP_SIDE 1024

static ew_linear_rgba blend_pair(ew_linear_rgba below, ew_linear_rgba above, bool multiplies)
{
    if (multiplies)
        return (ew_linear_rgba){below.r * above.r, below.g * above.g, below.b * above.b,
                                below.a * above.a};
    float rest = 1 - above.a;
    return (ew_linear_rgba){above.r * above.a + below.r * rest, above.g * above.a + below.g * rest,
                            above.b * above.a + below.b * rest, above.a + below.a * rest};
}

/* The layers above a material are blended among themselves, and then laid on it. Only a material
 * can be seen through. */
static ew_rgba blend(const ew_3mf_layer *layers, const ew_linear_rgba *samples, size_t count)
{
    size_t first = layers->is_material && count > 1;
    ew_linear_rgba sum = samples[first];
    if (first ? layers[1].multiplies : !layers->is_material)
        sum.a = 1;
    for (size_t i = first + 1; i < count; i++)
        sum = blend_pair(sum, samples[i], layers[i].multiplies);
    if (first)
        sum = blend_pair(samples[0], sum, false);
    if (!layers->is_material)
        sum.a = 1;
    return ew_rgba_of_light(sum);
}

ew_rgba ew_3mf_blend_colors(const ew_3mf_layer *layers, size_t count, int corner)
{
    if (count == 1 && !layers->texture) {
        ew_rgba color = layers->colors[corner];
        return (ew_rgba){color.r, color.g, color.b, layers->is_material ? color.a : 255};
    }
    ew_linear_rgba samples[EW_3MF_MAX_LAYERS] = {0};
    for (size_t i = 0; i < count; i++)
        samples[i] = ew_srgb_decode(ew_srgb_table(),
                                    layers[i].texture ? EW_WHITE : layers[i].colors[corner]);
    return blend(layers, samples, count);
}

/* ---- Sampling ---- */

/* Fills in the pixels of a texture that has bytes. */
static ew_status decode(const ew_3mf_texture *texture, ew_3mf_document *document)
{
    if (texture->pixels->pixels)
        return EW_OK;
    return ew_texture_decode(texture->pixels, &(size_t){0}, document->arena,
                             document->source->builder->model, &texture->image,
                             document->source->error);
}

static uint32_t tile(double texel, uint32_t size, ew_3mf_tile_style style)
{
    if (texel >= 0 && texel < size)
        return (uint32_t)texel;
    if (style != EW_3MF_WRAP && style != EW_3MF_MIRROR)
        return texel < 0 ? 0 : size - 1;
    uint32_t place = (uint32_t)(texel - floor(texel / (2.0 * size)) * 2.0 * size) % (2 * size);
    return place < size ? place : style == EW_3MF_WRAP ? place - size : 2 * size - 1 - place;
}

static ew_linear_rgba sample(const ew_3mf_texture *texture, ew_uv uv)
{
    const ew_image *image = texture->pixels;
    const float *table = ew_srgb_table();
    double x = (double)uv.u * image->width - 0.5, y = (double)uv.v * image->height - 0.5;
    if (texture->is_nearest)
        x = floor(x + 0.5), y = floor(y + 0.5);
    double left = floor(x), top = floor(y);
    ew_linear_rgba sum = {0};
    for (int i = 0; i < 4; i++) {
        double column = left + (i & 1), row = top + (i >> 1);
        float weight = (float)((1 - fabs(x - column)) * (1 - fabs(y - row)));
        size_t at = (size_t)tile(row, image->height, texture->tiles[1]) * image->width +
                    tile(column, image->width, texture->tiles[0]);
        ew_3mf_add_light(&sum, ew_srgb_decode(table, image->pixels[at]), weight);
    }
    if ((texture->tiles[0] == EW_3MF_NO_TILES && fabsf(uv.u - 0.5f) > 0.5f) ||
        (texture->tiles[1] == EW_3MF_NO_TILES && fabsf(uv.v - 0.5f) > 0.5f))
        sum.a = 0;
    return sum;
}

/* The image's corner at 0,0 is the triangle's first, and its sides run to the other two. */
static void resample(ew_image *image, const ew_3mf_layers *layers)
{
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            float s = ((float)x + 0.5f) / (float)image->width;
            float t = ((float)y + 0.5f) / (float)image->height;
            ew_vec3 weights = {1 - s - t, s, t};
            ew_linear_rgba samples[EW_3MF_MAX_LAYERS] = {0};
            for (size_t i = 0; i < layers->count; i++) {
                const ew_3mf_layer *layer = &layers->items[i];
                samples[i] = layer->texture
                                 ? sample(layer->texture, ew_3mf_mix_uvs(layer->uvs, weights))
                                 : ew_3mf_mix_colors(layer->colors, weights);
            }
            image->pixels[(size_t)y * image->width + x] =
                blend(layers->items, samples, layers->count);
        }
}

/* ---- New textures ---- */

static uint32_t enlargement(const ew_3mf_texture *texture)
{
    const ew_image *image = texture->pixels;
    uint32_t side = image->width > image->height ? image->width : image->height;
    return texture->is_nearest && side > 1 && side < SHARP_SIDE ? SHARP_SIDE / side : 1;
}

/* The most texels that a layer has along the side from the first corner to another. */
static uint32_t side_to(const ew_3mf_layers *layers, int corner)
{
    double most = 1;
    for (const ew_3mf_layer *at = layers->items; at < layers->items + layers->count; at++) {
        if (!at->texture) {
            most = d_max(most, ew_3mf_is_flat(at->colors) ? 1 : GRADIENT_SIDE);
            continue;
        }
        double across = (at->uvs[corner].u - at->uvs[0].u) * (double)at->texture->pixels->width;
        double down = (at->uvs[corner].v - at->uvs[0].v) * (double)at->texture->pixels->height;
        most = d_max(most, hypot(across, down) * enlargement(at->texture));
    }
    return (uint32_t)ceil(d_min(most, MAX_SIDE));
}

static ew_status make_texture(ew_texture *texture, ew_3mf_document *document,
                              const ew_3mf_layers *layers, ew_image image)
{
    EW_NEW(image.pixels, &document->temporary, (size_t)image.width * image.height);
    resample(&image, layers);
    ew_bytes file;
    EW_TRY(ew_png_encode_with(&file, &document->temporary, &image,
                              (ew_png_options){1, .is_filtered = true}, document->source->error));
    return ew_source_texture(texture, document->source, "that blends others", file);
}

static ew_status find_or_make(ew_texture *texture, ew_3mf_document *document,
                              const ew_3mf_layers *layers)
{
    ew_digest key = ew_digest_of(layers->items, layers->count * sizeof *layers->items);
    ew_texture *known = ew_map_get(&document->blends, key);
    *texture = known ? *known : (ew_texture){0};
    ew_image image = {NULL, side_to(layers, 1), side_to(layers, 2)};
    size_t samples = document->blended_samples + layers->count * image.width * image.height;
    if (known || document->blends.count == MAX_TEXTURES || samples > MAX_SAMPLES)
        return EW_OK;
    document->blended_samples = samples;
    ew_mark mark = ew_arena_mark(&document->temporary);
    EW_TRY(make_texture(texture, document, layers, image));
    ew_arena_rewind(&document->temporary, mark);
    EW_NEW_COPY(known, document->arena, texture, 1);
    return ew_map_set(&document->blends, document->arena, key, known);
}

/* A texture whose coordinates and tiling all have, over and under flat colours; or NULL. */
static const ew_3mf_layer *find_common_mapping(const ew_3mf_layers *layers)
{
    const ew_3mf_layer *first = NULL;
    for (const ew_3mf_layer *at = layers->items; at < layers->items + layers->count; at++) {
        if (!at->texture) {
            if (!ew_3mf_is_flat(at->colors))
                return NULL;
            continue;
        }
        first = first ? first : at;
        for (int k = 0; k < 3; k++) {
            ew_3mf_tile_style style = at->texture->tiles[k % 2];
            if (at->uvs[k].u != first->uvs[k].u || at->uvs[k].v != first->uvs[k].v)
                return NULL;
            if ((style != first->texture->tiles[k % 2] || style == EW_3MF_NO_TILES) &&
                !ew_3mf_is_on_one_tile(at->uvs))
                return NULL;
        }
    }
    return first;
}

ew_status ew_3mf_flatten(ew_texture *texture, ew_uv *uvs, ew_3mf_document *document,
                         const ew_3mf_layers *layers)
{
    static const ew_uv unit[3] = {{0, 0}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < layers->count; i++)
        if (layers->items[i].texture)
            EW_TRY(decode(layers->items[i].texture, document));
    const ew_3mf_layer *common = find_common_mapping(layers);
    memcpy(uvs, common ? common->uvs : unit, sizeof unit);
    ew_3mf_layers domain = *layers;
    for (size_t i = 0; common && i < domain.count; i++)
        if (domain.items[i].texture)
            memcpy(domain.items[i].uvs, unit, sizeof unit);
    EW_TRY(find_or_make(texture, document, &domain));
    texture->flags = common ? common->texture->image.flags : 0;
    return EW_OK;
}
