#include "render/shade/shader.h"

#include "render/shade/ink.h"
#include "render/shade/outline.h"

static ew_status prepare_lines(ew_layer *layer)
{
    ew_visibility_buffer *buffer = &layer->buffer;
    EW_RESERVE(layer->line_roots, &buffer->arena, 1 + buffer->line_draws.count);
    ew_linear_rgba *colors = layer->line_roots.items;
    colors[0] = (ew_linear_rgba){0};
    layer->has_one_line_color = true;
    for (size_t i = 1; i <= buffer->line_draws.count; i++) {
        ew_draw_record draw = buffer->line_draws.items[i - 1];
        ew_linear_rgba light =
            ew_srgb_decode(ew_srgb_table(), ew_line_color(buffer->job.visible, draw));
        colors[i] = (ew_linear_rgba){sqrtf(light.r), sqrtf(light.g), sqrtf(light.b), light.a / 255};
        layer->has_one_line_color &= colors[i].r == colors[1].r && colors[i].g == colors[1].g &&
                                     colors[i].b == colors[1].b && colors[i].a == colors[1].a;
    }
    layer->line_roots.count = 1 + buffer->line_draws.count;
    return EW_OK;
}

ew_status ew_layer_fill(ew_layer *layer, ew_rasteriser *rasteriser, const ew_fill_job *job,
                        ew_error *error)
{
    ew_visibility_buffer_start(&layer->buffer, job);
    memset(&layer->faces, 0, sizeof layer->faces);
    memset(&layer->line_roots, 0, sizeof layer->line_roots);
    memset(&layer->planes, 0, sizeof layer->planes);
    memset(&layer->surfaces, 0, sizeof layer->surfaces);
    if (!ew_rect_is_empty(job->window))
        EW_TRY(rasteriser->fill(&layer->buffer, rasteriser, error));
    EW_TRY(ew_draw_outlines(&layer->buffer, rasteriser, error));
    EW_TRY(prepare_lines(layer));
    return EW_DISPATCH(ew_prepare_faces)(layer);
}

void ew_layer_shade_samples(ew_linear_rgba *colors, const ew_layer *layer, ew_rect rect)
{
    EW_DISPATCH(ew_shade_samples)(colors, layer, rect);
}

ew_status ew_layer_add_colors(ew_linear_rgba **colors, int32_t *first_face, ew_layer *layer,
                              size_t count)
{
    EW_RESERVE(layer->faces, &layer->buffer.arena, count);
    *colors = &layer->faces.items[layer->faces.count].color;
    *first_face = (int32_t)layer->faces.count;
    layer->faces.count += count;
    return EW_OK;
}

/* `unlit` is room for the surface's new material. */
static void reduce_to_tint(ew_surface *surface, ew_pbr *unlit)
{
    surface->flags &= ~(uint64_t)(EW_SURFACE_LIT | EW_SURFACE_CUT_OUT);
    surface->fade = 0;
    if (!surface->pbr) {
        surface->textures.color = NULL;
        return;
    }
    *unlit = *surface->pbr;
    unlit->unlit = true;
    surface->pbr = unlit;
}

void ew_shade_hits(ew_linear_rgba *colors, const ew_visible_set *visible, uint32_t instance,
                   uint32_t run, const ew_surface_hit *hits, size_t count, ew_shade_part part)
{
    ew_surface surface = ew_surface_of(visible, instance, run);
    ew_pbr unlit;
    if (part == EW_SHADE_DECAL)
        surface.base.a = 0;
    else if (part == EW_SHADE_TINT)
        reduce_to_tint(&surface, &unlit);
    EW_DISPATCH(ew_shade_surface_hits)(colors, visible, instance, &surface, hits, count);
}
