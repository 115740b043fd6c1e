#include "render/shadow/shadows.h"

#include "render/shadow/dimming.h"

#define HITS_AT_ONCE 64

/* Shadows weaken to this as the most open side of the eye sees less than so much of the sky. */
#define INDOOR_STRENGTH 0.4f
#define OUTDOORS 0.6f

/* As a camera's exposure would, this adapts to a room that the eye is in. */
static float strength_at_eye(const ew_lights *lights)
{
    const ew_camera *camera = &lights->stage.camera;
    if (camera->ortho ||
        !ew_box_holds(lights->stage.tiers->region.box, (ew_box){camera->eye, camera->eye}))
        return 1;
    ew_receiver sides[6];
    ew_exposure found[EW_COUNT(sides)];
    for (int i = 0; i < 6; i++) {
        ew_vec3 normal = ew_scale(ew_affine_row(&EW_IDENTITY, i / 2), i % 2 ? 1 : -1);
        sides[i] = (ew_receiver){camera->eye, normal, normal};
    }
    EW_DISPATCH(ew_expose)(found, lights, sides, EW_COUNT(sides), (ew_exposure_query){0, 1});
    float open = 0;
    for (int i = 0; i < 6; i++)
        open = ew_max(open, found[i].sky[1]);
    return INDOOR_STRENGTH + (1 - INDOOR_STRENGTH) * ew_smooth_step(open / OUTDOORS);
}

ew_status ew_shadows_cast(bool *has_any, ew_shadows *shadows, const ew_raster_scene *scene,
                          const ew_camera *camera)
{
    ew_stage stage;
    ew_arena_reset(&shadows->arena);
    EW_TRY(ew_stage_plan(&stage, scene, camera, &shadows->arena));
    *has_any = stage.tier_count > 0;
    if (!*has_any)
        return EW_OK;
    EW_TRY(ew_lights_cast(&shadows->lights, &stage));
    shadows->strength = strength_at_eye(&shadows->lights);
    return ew_ground_make(&shadows->ground, &shadows->lights, &shadows->arena);
}

void ew_shadows_free(ew_shadows *shadows)
{
    ew_lights_free(&shadows->lights);
    ew_arena_free(&shadows->arena);
}

/* Rays come several to a pixel, so a hit that lies close to the last one takes its exposure. */
static void shadow_some_hits(ew_linear_rgba *colors, const ew_lights *lights, const ew_lit_run *run,
                             const ew_surface_hit *hits, size_t count)
{
    ew_receiver points[HITS_AT_ONCE], distinct[HITS_AT_ONCE] = {0};
    ew_exposure exposures[HITS_AT_ONCE];
    size_t places[HITS_AT_ONCE], last = 0;
    float close_by = 0.5f * lights->stage.tiers[lights->stage.tier_count - 1].texel;
    for (size_t i = 0; i < count; i++) {
        ew_lit_triangle triangle = ew_lit_triangle_of(run, hits[i].triangle);
        points[i] = ew_receiver_on(&triangle, hits[i]);
        if (!i || !ew_share_exposure(lights, &points[i], &distinct[last]) ||
            ew_length(ew_sub(points[i].position, distinct[last].position)) > close_by)
            distinct[last += i > 0] = points[i];
        places[i] = last;
    }
    ew_exposure_query all = {0, lights->stage.tier_count};
    EW_DISPATCH(ew_expose)(exposures, lights, distinct, last + 1, all);
    for (size_t i = 0; i < count; i++)
        colors[i] = ew_dimmed(colors[i], run, &points[i], &exposures[places[i]]);
}

void ew_shadow_hits(ew_linear_rgba *colors, const ew_shadows *shadows,
                    const ew_visible_set *visible, uint32_t instance, uint32_t run,
                    const ew_surface_hit *hits, size_t count)
{
    ew_lit_run lit = ew_lit_run_of(visible, instance, run, shadows->strength);
    for (size_t first = 0; first < count; first += HITS_AT_ONCE)
        shadow_some_hits(colors + first, &shadows->lights, &lit, hits + first,
                         count - first < HITS_AT_ONCE ? count - first : HITS_AT_ONCE);
}
