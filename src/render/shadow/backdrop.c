/* The ground's shadow in a picture: it lies over the background, and fades toward the edges. */
#include "render/shadow/pixel_samples.h"
#include "render/shadow/shadows.h"

#define DEEPENING 7 /* a photograph's shadow is deeper in its core than a linear one */

/* So much is taken off the shadow, so that it has an end: more toward the picture's edges, which
 * makes it shrink along its own outlines. What is left fades over a rim, as a share of the shorter
 * side. */
#define FAINTEST 0.015f
#define VIGNETTE 0.16f
#define PICTURE_RIM 0.13f

#define GRAZING_SINE 0.06f /* it also fades as the line of sight gets this flat */

/* Of a row or a column of the picture. */
typedef struct {
    float vignette, fade;
} edge_effect;

/* The rays of a row of pixels, upright. Each is the first, plus its column times the step. */
typedef struct {
    ew_vec3 from, from_step, along, along_step;
    edge_effect edge;
} ray_row;

static inline edge_effect edge_effect_at(const ew_camera *camera, int32_t pixel, uint32_t side)
{
    float inside = (float)ew_min_int(pixel, (int32_t)side - 1 - pixel), out = 1 - 2 * inside / side;
    float rim = PICTURE_RIM * ew_min((float)camera->width, (float)camera->height);
    return (edge_effect){VIGNETTE * (out * out) * (out * out), ew_smooth_step(inside / rim)};
}

static ray_row rays_of_row(const ew_stage *stage, int32_t y)
{
    const ew_camera *camera = &stage->camera;
    const ew_affine *upright = &stage->upright;
    ew_vec3 first = {0.5f - 0.5f * camera->width, 0.5f * camera->height - y - 0.5f};
    first = ew_transposed_times(&camera->to_eye, ew_scale(first, 1 / camera->focal));
    first = ew_transform_vector(upright, first);
    ew_vec3 step = ew_transform_vector(
        upright, ew_scale(ew_affine_row(&camera->to_eye, 0), 1 / camera->focal));
    ew_vec3 eye = ew_transform_vector(upright, camera->eye);
    ew_vec3 ahead = ew_transform_vector(upright, camera->direction);
    edge_effect edge = edge_effect_at(camera, y, camera->height);
    return camera->ortho ? (ray_row){ew_add(eye, first), step, ahead, .edge = edge}
                         : (ray_row){eye, {0}, ew_add(ahead, first), step, edge};
}

static inline ew_f32x4 light_along(const ew_ground *ground, const ray_row *rays, int32_t x)
{
    const ew_camera *camera = &ground->stage->camera;
    ew_vec3 from = ew_add(rays->from, ew_scale(rays->from_step, (float)x));
    ew_vec3 along = ew_add(rays->along, ew_scale(rays->along_step, (float)x));
    if (!(along.y < 0))
        return (ew_f32x4){1, 1, 1, 1};
    ew_vec3 at = ew_add(from, ew_scale(along, (ground->stage->ground - from.y) / along.y));
    ew_f32x4 stopped =
        ew_ground_shadow(ground, (ew_uv){at.x, at.z}) - (FAINTEST + rays->edge.vignette);
    if (!(stopped[0] > 0 || stopped[1] > 0 || stopped[2] > 0))
        return (ew_f32x4){1, 1, 1, 1};
    edge_effect edge = edge_effect_at(camera, x, camera->width);
    stopped = ew_f32x4_select(stopped > edge.vignette, stopped - edge.vignette, (ew_f32x4){0});
    float strength = rays->edge.fade * edge.fade * ew_smooth_step(along.y * (-1 / GRAZING_SINE));
    return 1 - strength * (1 - 1 / (1 + stopped + DEEPENING * stopped * stopped * stopped));
}

ew_vec3 ew_shadow_behind(const ew_shadows *shadows, int32_t x, int32_t y)
{
    if (!shadows->ground.cast.texels)
        return (ew_vec3){1, 1, 1};
    ray_row rays = rays_of_row(shadows->ground.stage, y);
    ew_f32x4 light = light_along(&shadows->ground, &rays, x);
    return (ew_vec3){light[0], light[1], light[2]};
}

/* Viewers blend a picture's alpha in sRGB. So on a clear background, the shadow is the clearest
 * colour that looks right when it is blended over white in that way. Premultiplied. */
static ew_linear_rgba color_over(ew_f32x4 light, ew_rgba background, const float *srgb)
{
    if (background.a == 255)
        return (ew_linear_rgba){light[0] * srgb[background.r], light[1] * srgb[background.g],
                                light[2] * srgb[background.b], 1};
    ew_f32x4 root = ew_f32x4_sqrt(ew_f32x4_sqrt(light)), levels = EW_SRGB_ABOVE_KNEE(root);
    float least = ew_min(ew_min(levels[0], levels[1]), levels[2]);
    float stopped = ew_max(255 - least, 1e-3f);
    ew_f32x4 own = (levels - least) * (255 / stopped) + 0.5f;
    return ew_premultiplied((ew_linear_rgba){srgb[(int)ew_min(own[0], 255)],
                                             srgb[(int)ew_min(own[1], 255)],
                                             srgb[(int)ew_min(own[2], 255)], stopped / 255});
}

static bool has_empty_sample(const ew_visibility_buffer *buffer, ew_pixel_samples pixel)
{
    if (buffer->is_empty)
        return true;
    bool has_one = false;
    EW_FOR_EACH_SAMPLE_OF (x, y, pixel)
        has_one |= !buffer->faces[EW_SAMPLE_INDEX(x, y)];
    return has_one;
}

static ew_status fill_empty_samples(ew_layer *layer, ew_pixel_samples pixel, ew_linear_rgba color)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty)
        ew_visibility_buffer_clear(buffer);
    ew_linear_rgba *added;
    int32_t face;
    EW_TRY(ew_layer_add_colors(&added, &face, layer, 1));
    *added = color;
    EW_FOR_EACH_SAMPLE_OF (x, y, pixel)
        if (!buffer->faces[EW_SAMPLE_INDEX(x, y)])
            buffer->faces[EW_SAMPLE_INDEX(x, y)] = face;
    return EW_OK;
}

ew_status ew_shadow_ground(const ew_shadows *shadows, ew_layer *layer)
{
    const ew_ground *ground = &shadows->ground;
    if (!ground->cast.texels)
        return EW_OK;
    const ew_fill_job *job = &layer->buffer.job;
    int32_t factor = job->visible->viewport->factor;
    ew_rect pixels = ew_rect_cells(job->window, (uint32_t)factor);
    ew_rect place = ew_rect_cells(job->tile, (uint32_t)factor);
    const float *srgb = ew_srgb_table();
    for (int32_t y = pixels.top; y < pixels.bottom; y++) {
        ray_row rays = rays_of_row(ground->stage, place.top + y);
        for (int32_t x = pixels.left; x < pixels.right; x++) {
            ew_pixel_samples pixel = {x * factor, y * factor, factor};
            if (!has_empty_sample(&layer->buffer, pixel))
                continue;
            ew_f32x4 light = light_along(ground, &rays, place.left + x);
            if (light[0] + light[1] + light[2] < 3)
                EW_TRY(fill_empty_samples(
                    layer, pixel, color_over(light, job->visible->style->background, srgb)));
        }
    }
    return EW_OK;
}
