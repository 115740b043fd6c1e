/* Fragments are blended in the order of their triangles, in linear light. A visibility buffer holds
 * one for each sample, so a layer is peeled in that order, as depth peeling does by depth.
 *
 * Each peel rasterises its triangles again. To keep the time linear however many overlap, they are
 * taken in batches, which shrink when a few peels do not exhaust them and grow when they do. */
#include "render/passes/composite.h"

#include <stdlib.h>

#define MAX_PEELS 4
#define LARGE_TRIANGLE 2048 /* samples in its rectangle */

struct ew_pass_canvas {
    uint32_t drawn[EW_PLANE_SIZE]; /* 0, or 1 + the last triangle that was blended there */
    ew_linear_rgba shaded[EW_TILE_SIDE * EW_TILE_SIDE]; /* of a window, row by row */
};

typedef struct {
    ew_compositor *compositor;
    const ew_tile *tile;
    uint32_t layer;
    ew_error *error;

    ew_pass_canvas *canvas; /* NULL until something is drawn */
    ew_linear_rgba *colors; /* a plane of them, which are faces of the opaque layer */
    int32_t first_face;
} painter;

static ew_status start_canvas(painter *work)
{
    ew_pass_canvas **kept = &work->compositor->canvases[work->tile->thread];
    if (!*kept)
        EW_ALLOCATED(*kept, malloc(sizeof **kept));
    work->canvas = *kept;
    memset(work->canvas->drawn, 0, sizeof work->canvas->drawn);
    ew_layer *opaque = work->tile->opaque;
    EW_TRY(ew_layer_add_colors(&work->colors, &work->first_face, opaque, EW_PLANE_SIZE));
    if (opaque->buffer.is_empty) {
        memset(work->colors, 0, EW_PLANE_SIZE * sizeof *work->colors);
        ew_visibility_buffer_clear(&opaque->buffer);
        return EW_OK;
    }
    ew_rect whole = opaque->buffer.job.window;
    ew_layer_shade_samples(work->canvas->shaded, opaque, whole);
    for (int32_t y = 0; y < whole.bottom; y++)
        for (int32_t x = 0; x < whole.right; x++)
            work->colors[EW_SAMPLE_INDEX(x, y)] = work->canvas->shaded[y * whole.right + x];
    return EW_OK;
}

/* ---- Fragments ---- */

/* Both are premultiplied. */
EW_SIMD_INLINE ew_f32x4 blend(ew_f32x4 under, ew_f32x4 over, ew_blend mode)
{
    const ew_f32x4 one = {1, 1, 1, 1};
    if (mode == EW_BLEND_ALPHA)
        return over + under * (1 - over[3]);
    if (mode == EW_BLEND_MULTIPLY)
        return under * (over + (1 - over[3]));
    return mode == EW_BLEND_ADD ? ew_f32x4_select(under + over < one, under + over, one) : over;
}

/* A fill, and what becomes of its fragments. */
typedef struct {
    const ew_layer *layer;
    float gain, offset; /* from its depths to the picture's */
    ew_blend blend;
    bool tests, writes;
    bool varies;    /* then its colours are those of the window's samples, and else of its faces */
    bool is_single; /* it has one face */
    const ew_linear_rgba *colors;
    const uint32_t *triangles;
    ew_rect window;
} fragment_source;

EW_SIMD_INLINE void blend_colors(ew_linear_rgba *colors, const ew_linear_rgba *sources,
                                 const int32_t *places, unsigned lanes, ew_blend mode)
{
#pragma GCC unroll 8
    for (int lane = 0; lane < EW_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        ew_f32x4 under, over;
        memcpy(&under, &colors[lane], sizeof under);
        memcpy(&over, &sources[places[lane]], sizeof over);
        over = blend(under, over, mode);
        memcpy(&colors[lane], &over, sizeof over);
    }
}

/* Half a block, whose top left is at x, y. Fragments that an earlier batch has given are skipped.
 */
EW_SIMD_INLINE void blend_lanes(const painter *work, const fragment_source *from, size_t first,
                                int32_t x, int32_t y)
{
    const ew_visibility_buffer *fill = &from->layer->buffer;
    ew_visibility_buffer *opaque = &work->tile->opaque->buffer;
    ew_rect window = from->window;
    ew_i32x8 xs = x + (ew_i32x8){0, 1, 0, 1, 2, 3, 2, 3},
             ys = y + (ew_i32x8){0, 0, 1, 1, 0, 0, 1, 1};
    ew_f32x8 depths = *(const ew_f32x8 *)&fill->depth[first] * from->gain + from->offset;
    ew_f32x8 *held = (ew_f32x8 *)&opaque->depth[first],
             *held_face = (ew_f32x8 *)&opaque->face_depth[first];
    ew_i32x8 faces = *(const ew_i32x8 *)&fill->faces[first],
             *drawn = (ew_i32x8 *)&work->canvas->drawn[first];

    /* Each test that fails sets the sign bit. */
    ew_i32x8 fails = (faces - 1) | (xs - window.left) | (window.right - 1 - xs) |
                     (ys - window.top) | (window.bottom - 1 - ys);
    ew_i32x8 indices = (faces - 1) & EW_F32X8_NEGATIVE(~fails);
#define TRIANGLE(lane) (int32_t) from->triangles[indices[lane]]
    ew_i32x8 triangles = (ew_i32x8){0} + (int32_t)*from->triangles;
    if (!from->is_single)
        triangles = (ew_i32x8)EW_EACH_LANE(TRIANGLE);
    fails |= triangles - *drawn;
    if (from->tests)
        fails |= (ew_i32x8)(depths - *held);

    ew_i32x8 passes = EW_F32X8_NEGATIVE(~fails);
    *drawn = ew_i32x8_select(passes, triangles + 1, *drawn);
    if (from->writes) {
        *held = ew_f32x8_select(passes, depths, *held);
        *held_face = ew_f32x8_select(passes, depths, *held_face);
    }
    int32_t places[EW_LANES];
    *(ew_i32x8 *)places = faces;
    if (from->varies)
        *(ew_i32x8 *)places = (ys - window.top) * (window.right - window.left) + xs - window.left;
    unsigned lanes = EW_F32X8_SIGNS(passes);
    if (lanes == EW_ALL_LANES && from->blend == EW_BLEND_ALPHA)
        blend_colors(&work->colors[first], from->colors, places, EW_ALL_LANES, EW_BLEND_ALPHA);
    else if (lanes)
        blend_colors(&work->colors[first], from->colors, places, lanes, from->blend);
}

/* Returns whether the fill has any fragments. */
EW_SIMD_KERNEL static bool blend_fragments(painter work, fragment_source from)
{
    const ew_visibility_buffer *fill = &from.layer->buffer;
    ew_rect blocks = ew_rect_cells(fill->job.window, 4);
    bool has_any = false;
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            size_t first = ew_block_index(column, row);
            const ew_i32x8 *faces = (const ew_i32x8 *)&fill->faces[first];
            if (!ew_i32x8_any(-(faces[0] | faces[1])))
                continue;
            if (!has_any && from.varies)
                ew_layer_shade_samples(work.canvas->shaded, from.layer, fill->job.window);
            has_any = true;
            blend_lanes(&work, &from, first, 4 * column, 4 * row);
            blend_lanes(&work, &from, first + EW_LANES, 4 * column, 4 * row + 2);
        }
    return has_any;
}

/* ---- Batches ---- */

/* Takes triangles up to `end`, until `most` of them reach the tile. The window is empty if none do.
 * For peeling, a large triangle is taken alone. */
static void choose_batch(ew_fill_job *job, const painter *work, uint32_t first, uint32_t end,
                         uint32_t most, bool peels)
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
        if (peels && ew_rect_area(own) > LARGE_TRIANGLE) {
            if (taken)
                break;
            most = 1;
        }
        window = ew_rect_join(window, own);
        first = taken++ ? first : t;
        job->triangles = (ew_range){first, t + 1 - first};
    }
    job->window = ew_rect_relative(window, tile);
}

static ew_status fill_and_blend(bool *has_any, painter *work, ew_layer *layer,
                                const ew_fill_job *job)
{
    *has_any = false;
    EW_TRY(ew_layer_fill(layer, work->tile->rasteriser, job, work->error));
    if (!layer->buffer.triangles.count)
        return EW_OK;
    if (!work->canvas)
        EW_TRY(start_canvas(work));
    const ew_pass *pass = work->compositor->layout->layers.items[work->layer].pass;
    fragment_source from = {layer,
                            1,
                            0,
                            pass->blend,
                            pass->flags & EW_PASS_DEPTH_TEST,
                            pass->flags & EW_PASS_DEPTH_WRITE,
                            .varies = layer->planes.count,
                            layer->buffer.triangles.count == 1,
                            layer->planes.count ? work->canvas->shaded : &layer->faces.items->color,
                            layer->buffer.triangles.items,
                            job->window};
    if (job->visible == &work->compositor->strokes) {
        /* A stroke's z, which is minus its depth in its own view, is its reversed Z in the
         * picture's. */
        from.gain = -1 / job->visible->viewport->gain;
        from.offset = job->visible->viewport->offset / job->visible->viewport->gain;
    }
    *has_any = blend_fragments(*work, from);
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
        choose_batch(&job, work, first, end, most, true);
        int peels = 0;
        if (!ew_rect_is_empty(job.window))
            EW_TRY(peel_batch(&peels, work, job));
        if (peels > MAX_PEELS) {
            most = (most + 3) / 4;
            continue;
        }
        first = job.triangles.first + job.triangles.count;
        if (peels <= MAX_PEELS / 2 && most <= job.triangles.count)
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
    choose_batch(&job, work, all.first, all.first + all.count, all.count, false);
    return ew_rect_is_empty(job.window)
               ? EW_OK
               : fill_and_blend(&(bool){0}, work, work->tile->spare[0], &job);
}

/* Each sample that was drawn on gets the face that has its colour. */
EW_SIMD_KERNEL static void show_canvas(const painter *work)
{
    ew_visibility_buffer *buffer = &work->tile->opaque->buffer;
    for (int32_t i = 0; i < EW_PLANE_SIZE; i += EW_LANES) {
        ew_i32x8 is_drawn = EW_F32X8_NEGATIVE(-*(const ew_i32x8 *)&work->canvas->drawn[i]);
        ew_i32x8 *faces = (ew_i32x8 *)&buffer->faces[i];
        *faces = ew_i32x8_select(is_drawn, work->first_face + i + EW_LANE_NUMBERS, *faces);
        *(ew_i32x8 *)&buffer->lines[i] &= ~is_drawn;
    }
}

ew_status ew_composite_passes(void *context, const ew_tile *tile, ew_error *error)
{
    painter work = {context, tile, .error = error};
    for (; work.layer < work.compositor->layout->layers.count; work.layer++)
        EW_TRY(draw_layer(&work));
    if (work.canvas)
        show_canvas(&work);
    return EW_OK;
}
