#include "render/shadow/stage.h"

#include "render/raster/cpu.h"
#include "render/shade/studio.h"
#include "scene/camera.h"
#include "scene/support.h"

#define PIXELS_PER_TEXEL 3.0f

/* Of fine texels across the model. */
#define FEWEST_TEXELS 192
#define MOST_TEXELS 1536

/* A near plane that is closer than this share of the far one is only there because one must be. */
#define LEAST_CUT 1e-3f

#define PROBE_SIDE 64 /* samples along the longer side of the view that finds what is looked at */

static float furthest_along(const ew_stage *stage, ew_vec3 direction)
{
    ew_support_query query = {direction, -INFINITY};
    ew_find_support(&query, stage->casters.scene->model, stage->selection.group,
                    stage->selection.step);
    return query.height;
}

static bool has_faces(const ew_raster_scene *scene, const ew_instance *instance)
{
    return ew_instance_shows(instance, scene->list.selection.step) &&
           scene->model->meshes[instance->mesh].triangle_count;
}

static ew_box bounds_of_faces(const ew_raster_scene *scene)
{
    ew_box box = EW_EMPTY_BOX;
    for (const ew_instance *at = scene->list.items; at < scene->list.items + scene->list.count;
         at++)
        if (has_faces(scene, at))
            box = ew_box_join(
                box, ew_box_transform(&at->matrix, scene->model->meshes[at->mesh].totals.bounds));
    return box;
}

/* What the camera cuts away casts no shadow, or a section would be dark. */
static void cut_like_camera(ew_stage *stage)
{
    const ew_camera *camera = &stage->camera;
    const float *row = camera->to_eye.row[2];
    float nearest = -row[3] - furthest_along(stage, ew_affine_row(&camera->to_eye, 2));
    if (nearest >= camera->near || (!camera->ortho && camera->near < LEAST_CUT * camera->far))
        return;
    memcpy(stage->casters.view.clip_plane,
           (float[]){-row[0], -row[1], -row[2], -row[3] - camera->near}, sizeof(float[4]));
    stage->casters.two_sided = true;
}

static ew_status list_casters(ew_stage *stage, ew_arena *arena)
{
    const ew_raster_scene *scene = stage->casters.scene;
    uint32_t *only;
    EW_NEW(only, arena, scene->list.count);
    stage->casters.view.only = only;
    for (uint32_t i = 0; i < scene->list.count; i++)
        if (has_faces(scene, &scene->list.items[i]))
            only[stage->casters.view.only_count++] = i;
    return EW_OK;
}

/* ---- How fine the maps are ---- */

static float pixel_size(const ew_camera *camera, float depth)
{
    return (camera->ortho ? 1 : depth) / camera->focal;
}

static float picture_diagonal(const ew_camera *camera)
{
    return ew_length((ew_vec3){(float)camera->width, (float)camera->height});
}

/* It goes in steps, so that all frames of a turntable agree. */
static float count_texels(const ew_stage *stage, const ew_map_region *whole)
{
    const ew_camera *camera = &stage->camera;
    ew_box bounds = stage->casters.scene->model->groups[stage->selection.group].bounds;
    float depth = -ew_transform(&camera->to_eye, ew_box_centre(bounds)).z;
    float pixels = 2 * whole->radius / pixel_size(camera, ew_max(depth, whole->radius));
    float wanted = ew_min(pixels, 1.25f * picture_diagonal(camera)) / PIXELS_PER_TEXEL;
    float count = FEWEST_TEXELS;
    while (count < wanted && count < MOST_TEXELS)
        count *= 1.125f;
    return ew_min(count, MOST_TEXELS);
}

/* The harmonic mean of the depths that the picture shows, or 0 if it shows nothing. */
static ew_status find_mean_depth(float *depth, const ew_stage *stage, ew_arena *arena)
{
    ew_camera camera = stage->camera;
    float scale = PROBE_SIDE / ew_max((float)camera.width, (float)camera.height);
    camera.width = (uint32_t)ew_max(camera.width * scale, 1);
    camera.height = (uint32_t)ew_max(camera.height * scale, 1);
    camera.focal *= scale;
    ew_render_style style = {.samples = 1, .no_lines = true};
    ew_viewport viewport;
    ew_visible_set visible;
    ew_error error;
    EW_TRY(ew_viewport_make(&viewport, &camera, &style, &error));
    EW_TRY(ew_visible_set_make(&visible, stage->casters.scene, &viewport, &style,
                               &stage->casters.view, arena));
    ew_visibility_buffer *buffer;
    EW_TRY(ew_visibility_buffer_new(&buffer, arena));
    ew_rect all = {0, 0, viewport.width, viewport.height};
    ew_visibility_buffer_start(buffer, &(ew_fill_job){&visible, all, all, .slice = EW_NONE});
    ew_cpu_rasteriser rasteriser = ew_cpu_rasteriser_make();
    ew_status status = rasteriser.base.fill(buffer, &rasteriser.base, &error);
    ew_arena_free(&buffer->arena);
    double sum = 0, count = 0;
    for (int32_t y = 0; y < all.bottom && !buffer->is_empty; y++)
        for (int32_t x = 0; x < all.right; x++) {
            sum += buffer->depth[EW_SAMPLE_INDEX(x, y)];
            count += buffer->faces[EW_SAMPLE_INDEX(x, y)] != 0;
        }
    float mean = count ? (float)(sum / count - viewport.offset) / viewport.gain : 0;
    *depth = camera.ortho || !count ? mean : 1 / mean;
    return status;
}

/* Each has as many texels as the last, round the middle of what is looked at. */
static ew_status plan_close_tiers(ew_stage *stage, ew_arena *arena)
{
    const ew_camera *camera = &stage->camera;
    ew_tier_plan tier = stage->tiers[EW_WHOLE_TIERS - 1];
    float nearest = -ew_transform(&camera->to_eye, tier.region.centre).z - tier.region.radius,
          depth;
    float coarsest = 2 * PIXELS_PER_TEXEL; /* pixels that a texel may span with no finer tier */
    if (tier.texel <= coarsest * pixel_size(camera, nearest))
        return EW_OK;
    EW_TRY(find_mean_depth(&depth, stage, arena));
    tier.region.centre = ew_add(camera->eye, ew_scale(camera->direction, depth));
    while (depth && stage->tier_count < EW_MAX_TIERS) {
        tier.strength = ew_min(2 * (tier.texel / pixel_size(camera, depth) / coarsest - 1), 1);
        if (!(tier.strength > 0))
            break;
        tier.texel /= EW_TIER_RATIO;
        tier.region.radius /= EW_TIER_RATIO;
        stage->tiers[stage->tier_count++] = tier;
    }
    return EW_OK;
}

ew_status ew_stage_plan(ew_stage *stage, const ew_raster_scene *scene, const ew_camera *camera,
                        ew_arena *arena)
{
    /* A mesh's one-sided sheet is still in the way of light from behind it. Parts are closed. */
    *stage = (ew_stage){{scene, ew_raster_view_default(), !(scene->model->flags & EW_FROM_LDRAW)},
                        scene->list.selection,
                        *camera,
                        ew_front_view(scene->model->up),
                        .key = ew_unit(ew_transposed_times(&camera->to_eye, EW_KEY_LIGHT))};
    ew_box box = bounds_of_faces(scene);
    if (ew_box_is_empty(box))
        return EW_OK;
    ew_map_region whole = {box, ew_box_centre(box), ew_box_diagonal(box) / 2};
    /* Far from the origin, floats could not tell the texels of a small model apart. */
    float texel =
        ew_max(2 * whole.radius / count_texels(stage, &whole), ew_box_magnitude(box) * 0x1p-16f);
    if (!(whole.radius > 0 && isnormal(texel * texel * texel)))
        return EW_OK;
    stage->ground = -furthest_along(stage, ew_scale(ew_affine_row(&stage->upright, 1), -1));
    stage->tiers[0] = (ew_tier_plan){whole, EW_TIER_RATIO * texel, 1};
    stage->tiers[1] = (ew_tier_plan){whole, texel, 1};
    stage->tier_count = EW_WHOLE_TIERS;
    cut_like_camera(stage);
    EW_TRY(list_casters(stage, arena));
    return plan_close_tiers(stage, arena);
}

bool ew_same_set(const ew_stage *a, const ew_stage *b)
{
    bool is_same = !memcmp(&a->selection, &b->selection, sizeof a->selection) &&
                   a->tiers->texel == b->tiers->texel;
    for (int i = 0; i < 4; i++)
        is_same &= a->casters.view.clip_plane[i] == b->casters.view.clip_plane[i];
    return is_same;
}
