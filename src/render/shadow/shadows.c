#include "render/shadow/shadows.h"

#include "render/shade/composite.h"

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
    return ew_ground_make(&shadows->ground, &shadows->lights, &shadows->arena);
}

void ew_shadows_free(ew_shadows *shadows)
{
    ew_lights_free(&shadows->lights);
    ew_arena_free(&shadows->arena);
}

/* ---- The ground ---- */

static bool has_empty_sample(const ew_visibility_buffer *buffer, ew_rect samples)
{
    bool is_empty = buffer->is_empty;
    for (int32_t y = samples.top; y < samples.bottom && !is_empty; y++)
        for (int32_t x = samples.left; x < samples.right; x++)
            is_empty |= !buffer->faces[EW_SAMPLE_INDEX(x, y)];
    return is_empty;
}

static ew_status fill_empty_samples(ew_layer *layer, ew_rect samples, ew_linear_rgba color)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    if (buffer->is_empty)
        ew_visibility_buffer_clear(buffer);
    ew_linear_rgba *added;
    int32_t face;
    EW_TRY(ew_layer_add_colors(&added, &face, layer, 1));
    *added = color;
    for (int32_t y = samples.top; y < samples.bottom; y++)
        for (int32_t x = samples.left; x < samples.right; x++)
            if (!buffer->faces[EW_SAMPLE_INDEX(x, y)])
                buffer->faces[EW_SAMPLE_INDEX(x, y)] = face;
    return EW_OK;
}

/* `group` is in the tile's pixels. */
static ew_status shadow_group(const ew_ground *ground, ew_layer *layer, ew_rect group)
{
    const ew_fill_job *job = &layer->buffer.job;
    int32_t factor = job->visible->viewport->factor;
    ew_rect samples[EW_GROUND_BATCH], place = ew_rect_cells(job->tile, (uint32_t)factor);
    ew_uv pixels[EW_GROUND_BATCH] = {0};
    size_t count = 0;
    for (int32_t y = group.top; y < group.bottom; y++)
        for (int32_t x = group.left; x < group.right; x++) {
            samples[count] = ew_rect_scale((ew_rect){x, y, x + 1, y + 1}, factor);
            pixels[count] = (ew_uv){place.left + x + 0.5f, place.top + y + 0.5f};
            count += has_empty_sample(&layer->buffer, samples[count]);
        }
    ew_vec3 left[EW_GROUND_BATCH];
    ew_ground_shade(left, ground, pixels, count);
    for (size_t i = 0; i < count; i++)
        if (left[i].x + left[i].y + left[i].z < 3)
            EW_TRY(fill_empty_samples(layer, samples[i],
                                      ew_ground_color(left[i], job->visible->style->background)));
    return EW_OK;
}

ew_status ew_shadow_ground(const ew_shadows *shadows, ew_layer *layer)
{
    _Static_assert(EW_PIXEL_GROUP * EW_PIXEL_GROUP <= EW_GROUND_BATCH, "a group is one batch");
    const ew_fill_job *job = &layer->buffer.job;
    ew_rect pixels = ew_rect_cells(job->window, (uint32_t)job->visible->viewport->factor);
    for (int32_t y = pixels.top; shadows->ground.texels && y < pixels.bottom; y += EW_PIXEL_GROUP)
        for (int32_t x = pixels.left; x < pixels.right; x += EW_PIXEL_GROUP) {
            ew_rect group = {x, y, x + EW_PIXEL_GROUP, y + EW_PIXEL_GROUP};
            EW_TRY(shadow_group(&shadows->ground, layer, ew_rect_intersect(group, pixels)));
        }
    return EW_OK;
}
