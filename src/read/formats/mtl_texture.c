/* An MTL has a map for each quantity, where a material has a texture for two: colour and opacity,
 * or roughness and metal. Such maps are joined here, by bilinear resampling if their sizes differ.
 */
#include "read/formats/mtl_map.h"

/* The longest side that is made for the sake of a map that repeats within the other. */
#define MOST_TILED_SIDE 4096

/* An alpha this near to 0 or 255 is that, with the noise of a JPEG. */
#define ALPHA_NOISE 16

/* Soft edges are no wider than this, in texels. */
#define EDGE_WIDTH 2

typedef struct {
    const ew_mtl_map *map;
    ew_image image; /* with no pixels if the map has no texture */
    char channel;
    uint8_t levels[256];
    ew_mtl_frame frame; /* from the result's coordinates */
} layer;

typedef struct {
    const ew_source *source;
    layer first, second;
    bool is_packed; /* roughness and metal; or else colour and opacity */
} recipe;

static bool keeps_levels(const ew_mtl_map *map)
{
    return map->base == 0 && map->gain == 1;
}

static bool are_equal(ew_mtl_frame a, ew_mtl_frame b)
{
    return a.scale[0] == b.scale[0] && a.scale[1] == b.scale[1] && a.offset[0] == b.offset[0] &&
           a.offset[1] == b.offset[1];
}

static bool has_alpha(const ew_image *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (image->pixels[i].a < 255)
            return true;
    return false;
}

static bool is_partial(const ew_image *image, uint32_t x, uint32_t y)
{
    uint8_t alpha = image->pixels[(size_t)y * image->width + x].a;
    return alpha > ALPHA_NOISE && alpha < 255 - ALPHA_NOISE;
}

/* Something is clear, little is partly so, and next to none of that lies away from an edge. */
static bool is_cut_out(const ew_image *image)
{
    size_t clear = 0, partial = 0, inner = 0, count = (size_t)image->width * image->height;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            clear += image->pixels[(size_t)y * image->width + x].a <= ALPHA_NOISE;
            if (!is_partial(image, x, y))
                continue;
            partial++;
            inner += is_partial(image, (x + EDGE_WIDTH) % image->width, y) &&
                     is_partial(image, x, (y + EDGE_WIDTH) % image->height) &&
                     is_partial(image, x < EDGE_WIDTH ? x : x - EDGE_WIDTH, y) &&
                     is_partial(image, x, y < EDGE_WIDTH ? y : y - EDGE_WIDTH);
        }
    return clear && partial < count / 4 + !partial && inner <= count / 1000;
}

/* The two texels about a coordinate from 0 to 1, and the share of the second. */
static float find_texels(uint32_t texels[2], double at, uint32_t size, bool is_clamped)
{
    double place = (is_clamped ? fmin(fmax(at, 0), 1) : at - floor(at)) * size - 0.5;
    int64_t first = (int64_t)floor(place);
    for (int64_t k = 0; k < 2; k++) {
        int64_t texel = first + k;
        bool is_outside = texel < 0 || texel >= size;
        texels[k] = (uint32_t)(!is_outside ? texel : (texel < 0) == is_clamped ? 0 : size - 1);
    }
    return (float)(place - (double)first);
}

static ew_rgba sample(const layer *from, const ew_image *to, uint32_t x, uint32_t y)
{
    const ew_image *image = &from->image;
    if (!image->pixels)
        return EW_WHITE;
    if (image->width == to->width && image->height == to->height &&
        are_equal(from->frame, EW_MTL_UNIT_FRAME))
        return image->pixels[(size_t)y * to->width + x];
    double u = (x + 0.5) / to->width * from->frame.scale[0] + from->frame.offset[0];
    double v = (1 - (y + 0.5) / to->height) * from->frame.scale[1] + from->frame.offset[1];
    uint32_t columns[2], rows[2];
    float right = find_texels(columns, u, image->width, from->map->is_clamped);
    float down = find_texels(rows, 1 - v, image->height, from->map->is_clamped);
    float sum[4] = {0.5f, 0.5f, 0.5f, 0.5f};
    for (int k = 0; k < 4; k++) {
        ew_rgba texel = image->pixels[(size_t)rows[k / 2] * image->width + columns[k % 2]];
        float weight = (k % 2 ? right : 1 - right) * (k / 2 ? down : 1 - down);
        const uint8_t levels[] = {texel.r, texel.g, texel.b, texel.a};
        for (int c = 0; c < 4; c++)
            sum[c] += weight * levels[c];
    }
    return (ew_rgba){(uint8_t)sum[0], (uint8_t)sum[1], (uint8_t)sum[2], (uint8_t)sum[3]};
}

static uint8_t number_in(const layer *from, ew_rgba texel)
{
    switch (from->channel) {
    case 'r':
        return from->levels[texel.r];
    case 'g':
        return from->levels[texel.g];
    case 'b':
        return from->levels[texel.b];
    case 'm':
        return from->levels[texel.a];
    default:
        return from->levels[(54 * texel.r + 183 * texel.g + 19 * texel.b + 128) / 256];
    }
}

static void paint(ew_image *image, const recipe *work)
{
    const layer *first = &work->first, *second = &work->second;
    ew_rgba *to = image->pixels;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++) {
            ew_rgba texel = sample(first, image, x, y);
            uint8_t number = number_in(second, sample(second, image, x, y));
            if (work->is_packed)
                *to++ = (ew_rgba){255, number_in(first, texel), number, 255};
            else
                *to++ = (ew_rgba){first->levels[texel.r], first->levels[texel.g],
                                  first->levels[texel.b], second->image.pixels ? number : texel.a};
        }
}

static ew_status open_layer(layer *opened, const ew_source *source, ew_arena *arena)
{
    const ew_mtl_map *map = opened->map;
    for (int i = 0; i < 256; i++)
        opened->levels[i] =
            map->texture.bytes ? ew_color_byte(map->base + map->gain * (i / 255.0)) : 255;
    if (!map->texture.bytes)
        return EW_OK;
    return ew_texture_decode(&opened->image, &(size_t){0}, arena, source->builder->model,
                             &map->texture, source->error);
}

static uint32_t side_for(uint32_t side, uint32_t own, float repeats)
{
    uint32_t tiled = (uint32_t)fmin(ceil((double)own * fabsf(repeats)), MOST_TILED_SIDE);
    side = own > side ? own : side;
    return tiled > side ? tiled : side;
}

static ew_status join_layers(ew_mtl_texture *result, const recipe *work, ew_arena *arena)
{
    const ew_source *source = work->source;
    ew_image image = {0};
    for (int i = 0; i < 2; i++) {
        const layer *each = i ? &work->second : &work->first;
        image.width = side_for(image.width, each->image.width, each->frame.scale[0]);
        image.height = side_for(image.height, each->image.height, each->frame.scale[1]);
    }
    ew_error fault;
    size_t total = source->builder->texture_pixels;
    if (ew_image_count(&total, image.width, image.height, NULL, &fault) != EW_OK) {
        source->builder->texture_pixels = total;
        return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out a map: %s", fault.text);
    }
    EW_NEW(image.pixels, arena, (size_t)image.width * image.height);
    paint(&image, work);
    result->is_cut_out = !work->is_packed && work->second.image.pixels && is_cut_out(&image);
    uint32_t flags = result->texture.flags;
    EW_TRY(ew_builder_texture_of_pixels(&result->texture, source->builder, &image, source->error));
    result->texture.flags = flags;
    return EW_OK;
}

/* Unless it is told, a map of numbers gives its luminance; but programs mean the alpha of an
 * opacity map that has one, and one file for two maps has both as a texture would. */
static ew_status make_texture(ew_mtl_texture *result, recipe *work, ew_arena *arena)
{
    if (work->source->builder->texture_pixels > EW_MAX_TEXTURE_PIXELS)
        return EW_OK; /* which has been noted */
    layer *first = &work->first, *second = &work->second;
    bool is_one_file = first->map->texture.bytes == second->map->texture.bytes;
    EW_TRY(open_layer(first, work->source, arena));
    EW_TRY(open_layer(second, work->source, arena));
    char usual = work->is_packed ? 'b' : 'm';
    if (!first->channel && is_one_file)
        first->channel = 'g';
    if (!second->channel && (is_one_file || (!work->is_packed && has_alpha(&second->image))))
        second->channel = usual;
    if (!is_one_file || !keeps_levels(first->map) || !keeps_levels(second->map) ||
        !are_equal(first->frame, second->frame) || second->channel != usual ||
        (work->is_packed && first->channel != 'g'))
        return join_layers(result, work, arena);
    result->is_cut_out = !work->is_packed && is_cut_out(&first->image);
    return EW_OK;
}

static ew_digest digest_of(ew_digest before, const layer *each)
{
    const ew_mtl_map *map = each->map;
    float numbers[] = {map->base, map->gain, map->channel, map->is_clamped};
    before = ew_digest_chain(before, numbers, sizeof numbers);
    before = ew_digest_chain(before, &each->frame, sizeof each->frame);
    return ew_digest_chain(before, &map->texture.bytes, sizeof map->texture.bytes);
}

static bool repeats_in_unit_square(const ew_mtl_map *map)
{
    const float *scale = map->frame.scale;
    return !map->is_clamped && scale[0] == floorf(scale[0]) && scale[1] == floorf(scale[1]);
}

/* Maps whose frames differ are joined over the mesh's coordinates from 0 to 1. */
static ew_status choose_frame(ew_mtl_texture *result, recipe *work)
{
    const ew_mtl_map *first = work->first.map, *second = work->second.map;
    work->first.frame = work->second.frame = EW_MTL_UNIT_FRAME;
    if (!first->texture.bytes || !second->texture.bytes || are_equal(first->frame, second->frame))
        return EW_OK;
    result->frame = EW_MTL_UNIT_FRAME;
    work->first.frame = first->frame;
    work->second.frame = second->frame;
    if (repeats_in_unit_square(first) && repeats_in_unit_square(second))
        return EW_OK;
    return EW_SOURCE_NOTE(work->source, EW_NOTE_WARNING,
                          "%.200s and %.200s differ in scale or offset, and are right only where "
                          "coordinates run from 0 to 1",
                          first->name, second->name);
}

static ew_status find_texture(ew_mtl_texture *result, ew_mtl_textures textures,
                              const ew_mtl_map *first, const ew_mtl_map *second, bool is_packed)
{
    const ew_mtl_map *leader = first->texture.bytes ? first : second;
    *result = (ew_mtl_texture){leader->texture, leader->frame};
    if (!leader->texture.bytes || (!is_packed && !second->texture.bytes && keeps_levels(first)))
        return EW_OK;
    recipe work = {textures.source,
                   {first, .channel = first->channel},
                   {second, .channel = second->channel},
                   is_packed};
    EW_TRY(choose_frame(result, &work));
    ew_digest key = digest_of(digest_of((ew_digest){is_packed}, &work.first), &work.second);
    const ew_mtl_texture *known = ew_map_get(textures.made, key);
    if (known) {
        *result = (ew_mtl_texture){known->texture, result->frame, known->is_cut_out};
        return EW_OK;
    }
    ew_arena arena = {0};
    ew_status status = make_texture(result, &work, &arena);
    ew_arena_free(&arena);
    EW_TRY(status);
    EW_NEW_COPY(known, textures.source->scratch, result, 1);
    return ew_map_set(textures.made, textures.source->scratch, key, known);
}

ew_status ew_mtl_color_texture(ew_mtl_texture *result, ew_mtl_textures textures,
                               const ew_mtl_map *color, const ew_mtl_map *opacity)
{
    return find_texture(result, textures, color, opacity ? opacity : &(ew_mtl_map){0}, false);
}

ew_status ew_mtl_metal_texture(ew_mtl_texture *result, ew_mtl_textures textures,
                               const ew_mtl_map *roughness, const ew_mtl_map *metal)
{
    return find_texture(result, textures, roughness, metal, true);
}
