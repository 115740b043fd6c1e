/* Fragments are blended in the order of their triangles, in linear light. A visibility buffer holds
 * one for each sample, so a layer is peeled in that order, as depth peeling does by depth.
 *
 * Each peel rasterises its triangles again. To keep the time linear however many overlap, they are
 * taken in batches, which shrink when a few peels do not exhaust them and grow when they do. */
#include "render/passes/composite.h"

#include <stdlib.h>

#define MAX_PEELS 4
#define TILE_SAMPLES (EW_TILE_SIDE * EW_TILE_SIDE)

/* Row by row. */
struct ew_pass_canvas {
    ew_linear_rgba colors[TILE_SAMPLES];    /* in rows of the tile's width */
    uint32_t drawn[TILE_SAMPLES];           /* likewise: 0, or 1 + the last triangle to get here */
    ew_linear_rgba fragments[TILE_SAMPLES]; /* in rows of the window's width */
};

typedef struct {
    ew_compositor *compositor;
    const ew_tile *tile;
    ew_rect whole;          /* the tile, from its own top left */
    ew_pass_canvas *canvas; /* NULL until something is drawn */
    uint32_t layer;
    ew_error *error;
} painter;

static ew_status start_canvas(painter *work)
{
    ew_pass_canvas **kept = &work->compositor->canvases[work->tile->thread];
    if (!*kept)
        EW_ALLOCATED(*kept, malloc(sizeof **kept));
    work->canvas = *kept;
    ew_layer *opaque = work->tile->opaque;
    size_t count = (size_t)work->whole.right * work->whole.bottom;
    memset(work->canvas->drawn, 0, count * sizeof *work->canvas->drawn);
    if (opaque->buffer.is_empty) {
        ew_visibility_buffer_clear(&opaque->buffer);
        memset(work->canvas->colors, 0, count * sizeof *work->canvas->colors);
    } else {
        ew_layer_shade_samples(work->canvas->colors, opaque, work->whole);
    }
    return EW_OK;
}

/* ---- Fragments ---- */

static inline void blend(ew_linear_rgba *under, const ew_linear_rgba *over, ew_blend mode)
{
    const ew_f32x4 one = {1, 1, 1, 1};
    ew_f32x4 old, color;
    memcpy(&old, under, sizeof old);
    memcpy(&color, over, sizeof color);
    if (mode == EW_BLEND_ALPHA)
        color += old * (1 - over->a);
    else if (mode == EW_BLEND_MULTIPLY)
        color = old * (color + (1 - over->a));
    else if (mode == EW_BLEND_ADD)
        color = ew_f32x4_select(old + color < one, old + color, one);
    memcpy(under, &color, sizeof color);
}

/* Blends a layer's fragments, but for those that an earlier batch has given. Returns whether it has
 * any. */
static bool blend_fragments(const painter *work, const ew_layer *from, float gain, float offset)
{
    const ew_pass pass = *work->compositor->layout->layers.items[work->layer].pass;
    const ew_visibility_buffer *fill = &from->buffer;
    ew_visibility_buffer *opaque = &work->tile->opaque->buffer;
    ew_pass_canvas *canvas = work->canvas;
    ew_rect window = fill->job.window;
    const ew_linear_rgba *fragment = canvas->fragments;
    bool has_any = false;
    for (int32_t y = window.top; y < window.bottom; y++)
        for (int32_t x = window.left; x < window.right; x++, fragment++) {
            int32_t sample = EW_SAMPLE_INDEX(x, y), place = y * work->whole.right + x;
            if (!fill->faces[sample])
                continue;
            if (!has_any)
                ew_layer_shade_samples(canvas->fragments, from, window);
            has_any = true;
            uint32_t triangle = fill->triangles.items[fill->faces[sample] - 1];
            if (triangle < canvas->drawn[place])
                continue;
            float depth = fill->depth[sample] * gain + offset;
            if (pass.flags & EW_PASS_DEPTH_TEST && depth < opaque->depth[sample])
                continue;
            canvas->drawn[place] = triangle + 1;
            if (pass.flags & EW_PASS_DEPTH_WRITE)
                opaque->depth[sample] = opaque->face_depth[sample] = depth;
            blend(&canvas->colors[place], fragment, pass.blend);
        }
    return has_any;
}

/* ---- Batches ---- */

/* Takes triangles up to `end`, until `most` of them reach the tile. The window is empty if none do.
 */
static void choose_batch(ew_fill_job *job, const painter *work, uint32_t first, uint32_t end,
                         uint32_t most)
{
    const ew_compositor *compositor = work->compositor;
    ew_rect tile = work->tile->rect, window = {0};
    job->triangles = (ew_range){first, end - first};
    for (uint32_t t = first, taken = 0; t < end && taken < most; t++) {
        if (ew_rect_is_empty(ew_rect_intersect(compositor->chunks[t / EW_PASS_CHUNK], tile))) {
            t |= EW_PASS_CHUNK - 1;
            continue;
        }
        ew_rect own = ew_rect_intersect(compositor->layout->rects.items[t], tile);
        if (ew_rect_is_empty(own))
            continue;
        window = ew_rect_join(window, own);
        first = taken++ ? first : t;
        job->triangles = (ew_range){first, t + 1 - first};
    }
    job->window = ew_rect_move(window, -tile.left, -tile.top);
}

static ew_status fill_and_blend(bool *has_any, painter *work, ew_layer *layer,
                                const ew_fill_job *job)
{
    *has_any = false;
    EW_TRY(ew_layer_fill(layer, work->tile->rasteriser, job, work->error));
    if (layer->buffer.is_empty)
        return EW_OK;
    if (!work->canvas)
        EW_TRY(start_canvas(work));
    /* A stroke's z, which is minus its depth in its own view, is its reversed Z in the picture's.
     */
    const ew_viewport *own = job->visible->viewport;
    bool is_stroke = job->visible == &work->compositor->strokes;
    *has_any = blend_fragments(work, layer, is_stroke ? -1 / own->gain : 1,
                               is_stroke ? own->offset / own->gain : 0);
    return EW_OK;
}

/* Gives the number of fills that had fragments, or more than MAX_PEELS if some are left. */
static ew_status peel_batch(int *peels, painter *work, ew_fill_job job)
{
    for (*peels = 0; *peels <= MAX_PEELS && (uint32_t)*peels < job.triangles.count; ++*peels) {
        ew_layer *layer = work->tile->spare[*peels % 2];
        bool has_any;
        EW_TRY(fill_and_blend(&has_any, work, layer, &job));
        if (!has_any)
            break;
        job.front = &layer->buffer;
    }
    return EW_OK;
}

static ew_status peel_layer(painter *work, ew_fill_job job)
{
    uint32_t first = job.triangles.first, end = first + job.triangles.count,
             most = job.triangles.count;
    while (first < end) {
        choose_batch(&job, work, first, end, most);
        int peels = 0;
        if (!ew_rect_is_empty(job.window))
            EW_TRY(peel_batch(&peels, work, job));
        if (peels > MAX_PEELS) {
            most = (most + 3) / 4;
            continue;
        }
        first = job.triangles.first + job.triangles.count;
        if (peels <= MAX_PEELS / 2 && most < end - first)
            most *= 2;
    }
    return EW_OK;
}

/* ---- Layers ---- */

static bool covers_wholly(const ew_pass *pass)
{
    return pass->blend == EW_BLEND_NONE ||
           (pass->blend == EW_BLEND_ALPHA && pass->color.a == 255 && pass->texture == EW_NONE &&
            !(pass->flags & EW_PASS_VERTEX_COLORS));
}

static ew_status draw_layer(painter *work)
{
    const ew_compositor *compositor = work->compositor;
    ew_pass_layer layer = compositor->layout->layers.items[work->layer];
    ew_range all = compositor->layout->runs.items[work->layer].triangles;
    ew_fill_job job = {layer.is_lines ? &compositor->strokes : &compositor->faces,
                       work->tile->rect,
                       .kind = EW_LAYER_FIRST,
                       .slice = EW_NONE,
                       .run = work->layer,
                       .triangles = all};

    /* One fragment of a sample is enough if it hides the others. It is also all that a stroke
     * gives, which overlaps itself at its joins and must blend only once there. */
    bool tests = layer.pass->flags & EW_PASS_DEPTH_TEST, covers = covers_wholly(layer.pass);
    if (!layer.is_lines && (!covers || (tests && !(layer.pass->flags & EW_PASS_DEPTH_WRITE))))
        return peel_layer(work, job);
    job.kind = tests ? EW_LAYER_NEAREST : covers ? EW_LAYER_LAST : EW_LAYER_FIRST;
    choose_batch(&job, work, all.first, all.first + all.count, all.count);
    return ew_rect_is_empty(job.window)
               ? EW_OK
               : fill_and_blend(&(bool){0}, work, work->tile->spare[0], &job);
}

/* Each sample that was drawn on gets a face of its colour. */
static ew_status hand_back(const painter *work)
{
    const ew_pass_canvas *canvas = work->canvas;
    size_t count = 0;
    for (int32_t i = 0; i < work->whole.right * work->whole.bottom; i++)
        count += canvas->drawn[i] != 0;
    ew_linear_rgba *colors;
    int32_t face;
    EW_TRY(ew_layer_add_colors(&colors, &face, work->tile->opaque, count));
    ew_visibility_buffer *buffer = &work->tile->opaque->buffer;
    for (int32_t y = 0, place = 0; y < work->whole.bottom; y++)
        for (int32_t x = 0; x < work->whole.right; x++, place++)
            if (canvas->drawn[place]) {
                *colors++ = canvas->colors[place];
                buffer->faces[EW_SAMPLE_INDEX(x, y)] = face++;
                buffer->lines[EW_SAMPLE_INDEX(x, y)] = 0;
            }
    return EW_OK;
}

ew_status ew_composite_passes(void *context, const ew_tile *tile, ew_error *error)
{
    painter work = {context, tile, ew_rect_move(tile->rect, -tile->rect.left, -tile->rect.top),
                    .error = error};
    for (; work.layer < work.compositor->layout->layers.count; work.layer++)
        EW_TRY(draw_layer(&work));
    return work.canvas ? hand_back(&work) : EW_OK;
}
