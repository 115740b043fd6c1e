/* Primary rays and their colours. One beam from the eye covers the holes of a block, and is traced
 * once for each band of the spectrum. */
#include "render/refract/tracer.h"

/* Drawing through a beam costs about as much as tracing this many. */
#define BEAMS_PER_REDRAW 16

/* Pixels of the usual four samples, which a block's budget is stated for. */
#define BLOCK_PIXELS (EW_BLOCK_SAMPLES / 4)

/* The samples of a block that show glass. */
typedef struct {
    float places[EW_BLOCK_SAMPLES + EW_LANES];
    uint32_t count;
} holes;

/* The even bits of a Morton code. */
static int32_t even_bits(int32_t code)
{
    return (code & 1) | (code >> 1 & 2) | (code >> 2 & 4) | (code >> 3 & 8);
}

/* They come in Morton order, which keeps the rays of a packet close together. `block` is within the
 * layer's window. */
static void find_holes(holes *found, const ew_layer *layer, ew_rect block)
{
    found->count = 0;
    for (int32_t code = 0; code < EW_BLOCK_SAMPLES / EW_BLOCK; code++) {
        int32_t left = block.left + 4 * even_bits(code), top = block.top + 4 * even_bits(code >> 1);
        if (left >= block.right || top >= block.bottom)
            continue;
        size_t first = ew_block_index(left / 4, top / 4);
        const int32_t *faces = &layer->buffer.faces[first], *lines = &layer->buffer.lines[first];
        if (!ew_i32x8_any(-(*(const ew_i32x8 *)faces | *(const ew_i32x8 *)(faces + EW_LANES))))
            continue;
        for (int32_t i = 0; i < EW_BLOCK; i++) {
            if (!ew_layer_is_masked(layer, faces[i]) || (lines[i] & 255) == 255)
                continue;
            int32_t x = left + even_bits(i), y = top + even_bits(i >> 1);
            if (x < block.right && y < block.bottom)
                found->places[found->count++] =
                    (float)((y - block.top) * EW_BLOCK_SIDE + x - block.left);
        }
    }
    for (int lane = 0; found->count && lane < EW_LANES; lane++)
        found->places[found->count + lane] = found->places[found->count - 1];
}

/* The rays start on the near plane. */
EW_SIMD_KERNEL static void make_primary_rays(ew_rays *rays, const ew_tracer *tracer,
                                             const holes *found)
{
    const ew_viewport *viewport = tracer->visible->viewport;
    ew_affine from_eye = ew_affine_inverse(&viewport->camera.to_eye);
    rays->count = found->count;
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_f32x8 sample = *(const ew_f32x8 *)&found->places[i];
        ew_f32x8 row = EW_TO_FLOATS(EW_TO_INTS(sample) / EW_BLOCK_SIDE),
                 column = sample - row * EW_BLOCK_SIDE;
        ew_vec3x8 point = {
            (column + (tracer->block.left + 0.5f - 0.5f * viewport->width)) / viewport->focal,
            (0.5f * viewport->height - 0.5f - tracer->block.top - row) / viewport->focal,
            ew_f32x8_splat(-1)};
        ew_vec3x8 direction = ew_vec3x8_splat((ew_vec3){0, 0, -1});
        if (viewport->camera.ortho) {
            point.z *= viewport->camera.near;
        } else {
            direction = ew_vec3x8_scale(&point, 1 / ew_f32x8_sqrt(ew_vec3x8_dot(&point, &point)));
            point = ew_vec3x8_scale(&point, ew_f32x8_splat(viewport->camera.near));
        }
        ew_rays_store(rays, EW_RAY_ORIGIN, i, ew_vec3x8_transform(&point, &from_eye));
        ew_rays_store(rays, EW_RAY_DIRECTION, i, ew_vec3x8_transform_vector(&direction, &from_eye));
        ew_rays_store(rays, EW_RAY_LIGHT, i, ew_vec3x8_splat(tracer->band.tint));
        *(ew_f32x8 *)ew_ray_field(rays, EW_RAY_SAMPLE, i) = sample;
    }
}

static ew_status trace_band(ew_tracer *tracer, const holes *found, ew_band band)
{
    tracer->band = band;
    tracer->full_light = ew_max(ew_max(band.tint.x, band.tint.y), band.tint.z);
    tracer->beams_left = (int64_t)tracer->optics->beam_budget * BLOCK_PIXELS;
    tracer->redraws_left = tracer->beams_left / BEAMS_PER_REDRAW;
    ew_arena_reset(&tracer->arena);
    ew_beam beam = {.start = {EW_NONE, EW_NONE, EW_NONE}, .ior = 1};
    EW_TRY(ew_rays_new(&beam.rays, &tracer->arena, found->count));
    make_primary_rays(&beam.rays, tracer, found);
    EW_TRY(ew_rays_new(&tracer->pool.rays, &tracer->arena, found->count));
    EW_TRY(ew_trace_beam(tracer, &beam));
    return ew_ray_pool_drain(tracer);
}

/* ---- From light to colours ---- */

/* The background as it looks on white paper. */
typedef struct {
    const float *table; /* of sRGB */
    ew_vec3 light;
    ew_rgba encoded;
    bool is_opaque;
} backdrop;

static uint8_t on_white(uint8_t level, uint8_t alpha)
{
    return (uint8_t)((level * alpha + 127) / 255 + 255 - alpha);
}

static backdrop backdrop_of(ew_rgba background)
{
    const float *table = ew_srgb_table();
    ew_rgba seen = {on_white(background.r, background.a), on_white(background.g, background.a),
                    on_white(background.b, background.a)};
    return (backdrop){
        table, {table[seen.r], table[seen.g], table[seen.b]}, seen, background.a == 255};
}

static ew_rgba encode(ew_vec3 light)
{
    return (ew_rgba){ew_srgb_encode(light.x), ew_srgb_encode(light.y), ew_srgb_encode(light.z),
                     255};
}

/* The level that gives `wanted` over `under`, when so much of that shows through it. */
static uint8_t level_over(int wanted, int under, int clear)
{
    return (uint8_t)ew_min(ew_max((255.0f * wanted - clear * under) / (255 - clear), 0) + 0.5f,
                           255);
}

/* One alpha cannot tint what is behind it. So the colour is made right on white, as viewers blend a
 * PNG, which is in sRGB; and as clear as it can be without getting darker on black. */
static ew_linear_rgba color_of(const ew_sample_sum *sum, const backdrop *behind)
{
    ew_vec3 light = ew_add(sum->light, ew_tinted(sum->backdrop, behind->light));
    /* A lamp that is brighter than white would make its edges jagged. */
    ew_linear_rgba opaque = {ew_min(light.x, 1), ew_min(light.y, 1), ew_min(light.z, 1), 1};
    if (behind->is_opaque || sum->backdrop.x + sum->backdrop.y + sum->backdrop.z == 0)
        return opaque;
    ew_rgba full = encode(light), own = encode(sum->light);
    int clear = ew_min_int(ew_min_int(full.r - own.r, full.g - own.g), full.b - own.b);
    if (clear <= 0 || clear == 255)
        return clear <= 0 ? opaque : (ew_linear_rgba){0};
    ew_rgba color = {level_over(full.r, behind->encoded.r, clear),
                     level_over(full.g, behind->encoded.g, clear),
                     level_over(full.b, behind->encoded.b, clear), (uint8_t)(255 - clear)};
    return ew_premultiplied(ew_srgb_decode(behind->table, color));
}

/* From dark blue at no bounces to white at the limit. */
static ew_rgba depth_color(uint32_t depth, uint32_t limit)
{
    static const ew_vec3 stops[] = {{16, 16, 80},   {0, 150, 200}, {60, 190, 70},
                                    {250, 220, 30}, {220, 40, 30}, {255, 255, 255}};
    size_t last = EW_COUNT(stops) - 1;
    float place = (float)depth / limit * last;
    size_t stop = (size_t)ew_min(place, last - 1);
    ew_vec3 color = ew_lerp(stops[stop], stops[stop + 1], place - stop);
    return (ew_rgba){(uint8_t)color.x, (uint8_t)color.y, (uint8_t)color.z, 255};
}

/* The background has the shadow that lies straight behind the sample. */
static void add_ground_shadow(ew_sample_sum *sum, const ew_tracer *tracer, int32_t place)
{
    int32_t factor = tracer->visible->viewport->factor;
    sum->backdrop = ew_tinted(
        sum->backdrop, ew_shadow_behind(tracer->tile->shadows,
                                        (tracer->block.left + place % EW_BLOCK_SIDE) / factor,
                                        (tracer->block.top + place / EW_BLOCK_SIDE) / factor));
}

/* Each hole gets a face of its colour. A faint line that lies over it stays. */
static ew_status write_colors(ew_tracer *tracer, const holes *found, ew_rect in_tile)
{
    ew_layer *layer = tracer->tile->opaque;
    ew_linear_rgba *colors;
    int32_t face;
    EW_TRY(ew_layer_add_colors(&colors, &face, layer, found->count));
    backdrop behind = backdrop_of(tracer->visible->style->background);
    for (uint32_t i = 0; i < found->count; i++) {
        int32_t place = (int32_t)found->places[i];
        if (tracer->tile->shadows)
            add_ground_shadow(&tracer->sums[place], tracer, place);
        colors[i] = tracer->depths[place]
                        ? ew_srgb_decode(behind.table, depth_color(tracer->depths[place],
                                                                   tracer->optics->bounces))
                        : color_of(&tracer->sums[place], &behind);
        int32_t x = in_tile.left + place % EW_BLOCK_SIDE, y = in_tile.top + place / EW_BLOCK_SIDE;
        layer->buffer.faces[EW_SAMPLE_INDEX(x, y)] = face++;
        tracer->sums[place] = (ew_sample_sum){0};
        tracer->depths[place] = 0;
    }
    return EW_OK;
}

static ew_status fill_block(ew_tracer *tracer, ew_rect in_tile)
{
    holes found;
    find_holes(&found, tracer->tile->opaque, in_tile);
    if (!found.count)
        return EW_OK;
    tracer->block = ew_rect_move(in_tile, tracer->tile->rect.left, tracer->tile->rect.top);
    uint32_t bands = tracer->scene->disperses ? tracer->optics->bands : 1;
    for (uint32_t band = 0; band < bands; band++)
        EW_TRY(trace_band(tracer, &found, ew_band_of(band, bands)));
    return write_colors(tracer, &found, in_tile);
}

ew_status ew_fill_holes(ew_tracer *tracer, const ew_tile *tile, ew_error *error)
{
    if (tile->opaque->buffer.is_empty)
        return EW_OK;
    tracer->tile = tile;
    tracer->visible = tile->visible;
    tracer->error = error;
    ew_rect whole = ew_rect_relative(tile->rect, tile->rect);
    for (int32_t top = 0; top < whole.bottom; top += EW_BLOCK_SIDE)
        for (int32_t left = 0; left < whole.right; left += EW_BLOCK_SIDE)
            EW_TRY(fill_block(tracer, ew_rect_intersect((ew_rect){left, top, left + EW_BLOCK_SIDE,
                                                                  top + EW_BLOCK_SIDE},
                                                        whole)));
    return EW_OK;
}
