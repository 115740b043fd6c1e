/* Directions come from Fibonacci lattices on the sphere. The sky's is denser where the sky is
 * brighter. The key light takes those of a dense one that fall within it, so as it moves, each
 * fades in and out. */
#include "render/shadow/lights.h"

#include "scene/camera.h"

#define GOLDEN_ANGLE 2.399963229728653

#define COARSE_SKY_MAPS 144
#define FINE_SKY_MAPS 44
#define COARSE_KEY_LATTICE 4200
#define FINE_KEY_LATTICE 320

typedef struct {
    ew_vec3 direction;
    float weight;
} light_sample;

typedef EW_LIST(light_sample) light_samples;

/* `share` of all directions lie below one at that height. */
static double sky_height(double share)
{
    double slope = EW_SKY_GRADIENT;
    return (sqrt((1 - slope) * (1 - slope) + 4 * slope * share) - 1) / slope;
}

static ew_vec3 lattice_direction(const ew_stage *stage, uint32_t index, double height)
{
    double radius = sqrt(1 - height * height), angle = GOLDEN_ANGLE * (index + 0.5);
    ew_vec3 upright = {(float)(radius * cos(angle)), (float)height, (float)(radius * sin(angle))};
    return ew_transposed_times(&stage->upright, upright);
}

static ew_status sample_sky(light_samples *samples, ew_lights *lights, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        EW_PUSH(*samples, &lights->arena,
                (light_sample){lattice_direction(&lights->stage, i, sky_height((i + 0.5) / count)),
                               1.0f / count});
    return EW_OK;
}

static ew_status sample_key(light_samples *samples, ew_lights *lights, uint32_t lattice)
{
    float scale = 4 / (lattice * (1 - EW_KEY_RIM) * (1 - EW_KEY_RIM)); /* they add up to about 1 */
    for (uint32_t i = 0; i < lattice; i++) {
        ew_vec3 direction = lattice_direction(&lights->stage, i, (2.0 * i + 1) / lattice - 1);
        float weight = (ew_dot(direction, lights->stage.key) - EW_KEY_RIM) * scale;
        if (weight > 0)
            EW_PUSH(*samples, &lights->arena, (light_sample){direction, weight});
    }
    return EW_OK;
}

/* ---- Drawing a tier ---- */

typedef struct {
    ew_lights *lights;
    const ew_depth_map *maps;
    /* NULL, or where surfels are gathered. There is a list of glass for each map. */
    const ew_surfel_grid *grid;
    ew_glass_points *glass;
} tier_drawing;

static ew_status rasterise_map(void *context, size_t index, int thread)
{
    const tier_drawing *at = context;
    EW_TRY(ew_depth_map_rasterise(&at->maps[index], at->glass ? &at->glass[index] : NULL,
                                  &at->lights->stage.casters, at->lights->canvases[thread]));
    if (at->grid)
        ew_surfel_grid_mark(at->grid, &at->maps[index]);
    return EW_OK;
}

static ew_status splat_map(void *context, size_t index, int thread)
{
    (void)thread;
    const tier_drawing *at = context;
    EW_DISPATCH(ew_splat_surfels)(&at->maps[index], &at->lights->opaque);
    if (at->maps[index].glass)
        EW_DISPATCH(ew_splat_surfels)(&at->maps[index], &at->lights->glass);
    return EW_OK;
}

/* In one block, which can have huge pages. */
static ew_status allocate_texels(const ew_tier *tier, bool has_glass, ew_arena *arena)
{
    size_t total = 0;
    for (size_t i = 0; i < tier->count; i++)
        total += ew_depth_map_size(&tier->maps[i]);
    uint16_t *heights;
    uint32_t *glass;
    EW_NEW(heights, arena, total);
    EW_NEW(glass, arena, has_glass ? total : 0);
    for (size_t i = 0, first = 0; i < tier->count; first += ew_depth_map_size(&tier->maps[i++])) {
        tier->maps[i].heights = heights + first;
        tier->maps[i].glass = has_glass ? glass + first : NULL;
    }
    return EW_OK;
}

static ew_status lay_out_tier(ew_light *light, uint32_t level, ew_lights *lights, ew_arena *arena)
{
    light_samples samples = {0};
    if (light == &lights->sky)
        EW_TRY(sample_sky(&samples, lights, level ? FINE_SKY_MAPS : COARSE_SKY_MAPS));
    else
        EW_TRY(sample_key(&samples, lights, level ? FINE_KEY_LATTICE : COARSE_KEY_LATTICE));
    ew_tier *tier = &light->tiers[level];
    EW_NEW(tier->maps, arena, tier->count = samples.count);
    const ew_tier_plan *plan = &lights->stage.tiers[level];
    for (size_t i = 0; i < tier->count; i++) {
        tier->maps[i] = ew_depth_map_over(&plan->region, samples.items[i].direction, plan->texel);
        tier->maps[i].weight = samples.items[i].weight;
    }
    return allocate_texels(tier, !level && lights->glass.count, arena);
}

static int thread_count(const ew_lights *lights)
{
    return lights->stage.casters.scene->threads;
}

static ew_status draw_tier(ew_light *light, uint32_t level, tier_drawing at, ew_arena *arena)
{
    EW_TRY(lay_out_tier(light, level, at.lights, arena));
    at.maps = light->tiers[level].maps;
    return ew_run_tasks(level ? rasterise_map : splat_map, &at, light->tiers[level].count,
                        thread_count(at.lights));
}

/* The fine maps of the sky see all that any light can reach, so the surfels come from them. */
static ew_status draw_sky(ew_lights *lights, ew_glass_points glass[FINE_SKY_MAPS])
{
    ew_surfel_grid grid;
    const ew_tier_plan *coarse = lights->stage.tiers;
    EW_TRY(ew_surfel_grid_make(&grid, coarse->region.box, coarse->texel, &lights->arena));
    EW_TRY(draw_tier(&lights->sky, 1, (tier_drawing){lights, NULL, &grid, glass}, &lights->kept));
    EW_TRY(ew_surfels_of_grid(&lights->opaque, &grid, &lights->kept));
    EW_TRY(ew_surfels_of_glass(&lights->glass, &grid, glass, FINE_SKY_MAPS, &lights->kept));
    return draw_tier(&lights->sky, 0, (tier_drawing){lights}, &lights->kept);
}

static ew_status renew_sky(ew_lights *lights)
{
    ew_glass_points glass[FINE_SKY_MAPS] = {0};
    ew_arena_reset(&lights->kept);
    ew_status status = draw_sky(lights, glass);
    for (size_t i = 0; i < FINE_SKY_MAPS; i++)
        ew_arena_free(&glass[i].arena);
    lights->has_sky = status == EW_OK;
    return status;
}

static ew_status make_canvases(ew_lights *lights)
{
    for (int t = 0; t < thread_count(lights); t++)
        if (!lights->canvases[t]) {
            char *bytes;
            EW_NEW_ZEROED(bytes, &lights->canvas_arena,
                          sizeof(ew_map_canvas) + _Alignof(ew_map_canvas));
            lights->canvases[t] = ew_align_up(bytes, _Alignof(ew_map_canvas));
        }
    return EW_OK;
}

ew_status ew_lights_cast(ew_lights *lights, const ew_stage *stage)
{
    lights->has_sky = lights->has_sky && ew_same_set(&lights->stage, stage);
    lights->stage = *stage;
    lights->kept.prefers_huge_pages = lights->arena.prefers_huge_pages = true;
    ew_arena_reset(&lights->arena);
    EW_TRY(make_canvases(lights));
    if (!lights->has_sky)
        EW_TRY(renew_sky(lights));
    for (uint32_t level = 0; level < stage->tier_count; level++) {
        if (level >= EW_WHOLE_TIERS)
            EW_TRY(draw_tier(&lights->sky, level, (tier_drawing){lights}, &lights->arena));
        EW_TRY(draw_tier(&lights->key, level, (tier_drawing){lights}, &lights->arena));
    }
    return EW_OK;
}

void ew_lights_free(ew_lights *lights)
{
    for (int t = 0; t < EW_MAX_THREADS && lights->canvases[t]; t++)
        ew_map_canvas_free(lights->canvases[t]);
    ew_arena_free(&lights->canvas_arena);
    ew_arena_free(&lights->kept);
    ew_arena_free(&lights->arena);
}
