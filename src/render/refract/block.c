/* Primary rays and their colours. One beam from the eye covers the holes of a block, and is traced
 * once for each band of the spectrum. */
#include "render/refract/tracer.h"

/* Drawing through a beam costs about as much as tracing this many. */
#define BEAMS_PER_REDRAW 16

/* Pixels of the usual four samples, which a block's budget is stated for. */
#define BLOCK_PIXELS (EW_BLOCK_SAMPLES / 4)

/* The samples of a block that the renderer has drawn on but not covered. */
typedef struct {
    ew_rgba *first;
    size_t pitch;
    float places[EW_BLOCK_SAMPLES + EW_LANES];
    uint32_t count;
} holes;

static void find_holes(holes *found, const ew_drawn_tile *tile, ew_rect block)
{
    found->pitch = (size_t)(tile->rect.right - tile->rect.left);
    found->first = tile->samples + (size_t)(block.top - tile->rect.top) * found->pitch +
                   (block.left - tile->rect.left);
    uint32_t count = 0;
    for (int32_t y = 0; y < block.bottom - block.top; y++) {
        const ew_rgba *row = found->first + (size_t)y * found->pitch;
        for (int32_t x = 0; x < block.right - block.left; x++) {
            found->places[count] = (float)(y * EW_BLOCK_SIDE + x);
            count += (row[x].a < 255) & ((row[x].a | row[x].b) != 0);
        }
    }
    found->count = count;
    for (int lane = 0; count && lane < EW_LANES; lane++)
        found->places[count + lane] = found->places[count - 1];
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
    const ew_srgb *srgb;
    ew_vec3 light, encoded;
    bool is_opaque;
} backdrop;

static backdrop backdrop_of(const ew_srgb *srgb, ew_rgba background)
{
    ew_rgba own = ew_premultiply(background);
    uint8_t paper = 255 - own.a;
    ew_rgba seen = {own.r + paper, own.g + paper, own.b + paper};
    return (backdrop){srgb, ew_decode(srgb, seen),
                      ew_scale((ew_vec3){seen.r, seen.g, seen.b}, 1 / 255.0f), !paper};
}

static inline uint8_t encode_one(const ew_srgb *srgb, float light)
{
    return srgb->encoded[(int)(ew_min(ew_max(light, 0), 1) * EW_LINEAR_STEPS + 0.5f)];
}

static inline ew_rgba encode(const ew_srgb *srgb, ew_vec3 light)
{
    return (ew_rgba){encode_one(srgb, light.x), encode_one(srgb, light.y),
                     encode_one(srgb, light.z), 255};
}

/* One alpha cannot tint what is behind it. So the colour is made right on white, and as clear as
 * it can be without getting darker on black. */
static ew_rgba color_of(const ew_sample_sum *sum, const backdrop *behind)
{
    if (sum->backdrop.x + sum->backdrop.y + sum->backdrop.z == 0)
        return encode(behind->srgb, sum->light);
    ew_rgba full =
        encode(behind->srgb, ew_add(sum->light, ew_tinted(sum->backdrop, behind->light)));
    if (behind->is_opaque)
        return full;
    ew_rgba own = encode(behind->srgb, sum->light);
    int clear =
        ew_max_int(ew_min_int(ew_min_int(full.r - own.r, full.g - own.g), full.b - own.b), 0);
    return (ew_rgba){(uint8_t)(full.r - clear * behind->encoded.x + 0.5f),
                     (uint8_t)(full.g - clear * behind->encoded.y + 0.5f),
                     (uint8_t)(full.b - clear * behind->encoded.z + 0.5f), (uint8_t)(255 - clear)};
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

/* A faint line may lie over a hole. */
static ew_rgba under_line(ew_rgba line, ew_rgba color)
{
    int kept = 255 - line.a;
    return (ew_rgba){(uint8_t)ew_min_int(line.r + color.r * kept / 255, 255),
                     (uint8_t)ew_min_int(line.g + color.g * kept / 255, 255),
                     (uint8_t)ew_min_int(line.b + color.b * kept / 255, 255),
                     (uint8_t)(line.a + color.a * kept / 255)};
}

static void write_colors(ew_tracer *tracer, const holes *found)
{
    backdrop behind = backdrop_of(tracer->srgb, tracer->visible->style->background);
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t place = (uint32_t)found->places[i];
        ew_rgba *sample =
            found->first + place / EW_BLOCK_SIDE * found->pitch + place % EW_BLOCK_SIDE;
        ew_rgba color = tracer->depths[place]
                            ? depth_color(tracer->depths[place], tracer->optics->bounces)
                            : color_of(&tracer->sums[place], &behind);
        *sample = sample->a ? under_line(*sample, color) : color;
        tracer->sums[place] = (ew_sample_sum){.all = {0}};
        tracer->depths[place] = 0;
    }
}

static ew_status fill_block(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error)
{
    holes found;
    find_holes(&found, tile, tracer->block);
    if (!found.count)
        return EW_OK;
    uint32_t bands = tracer->scene->disperses ? tracer->optics->bands : 1;
    for (uint32_t band = 0; band < bands; band++) {
        EW_TRY(trace_band(tracer, &found, ew_band_of(band, bands)));
        EW_TRY(ew_redraw_all(tracer, tile, error));
    }
    write_colors(tracer, &found);
    return EW_OK;
}

ew_status ew_fill_holes(ew_tracer *tracer, const ew_drawn_tile *tile, ew_error *error)
{
    tracer->visible = tile->visible;
    for (int32_t top = tile->rect.top; top < tile->rect.bottom; top += EW_BLOCK_SIDE)
        for (int32_t left = tile->rect.left; left < tile->rect.right; left += EW_BLOCK_SIDE) {
            tracer->block = ew_rect_intersect(
                (ew_rect){left, top, left + EW_BLOCK_SIDE, top + EW_BLOCK_SIDE}, tile->rect);
            EW_TRY(fill_block(tracer, tile, error));
        }
    return EW_OK;
}
