/* Paints a drawing with distance-based antialiasing. Each segment is tessellated a pixel too wide,
 * and a pixel of its triangles is covered by how near it is to the centre line, which also makes
 * square caps round. Coverages combine by their maximum, so joins and crossings are no darker than
 * the rest. */
#include "base/arena.h"
#include "lines/stroke/stroker.h"
#include "lines/stroke/tessellate.h"

#include <stdlib.h>

/* Pixels. Triangles are dilated by this, so that rounding opens no crack between them, and shorter
 * segments are tessellated at this length, so that they have a direction. */
#define EPSILON 0x1p-8f

typedef struct {
    uint8_t *coverage;
    uint32_t width, height;
    float line_width;
    float x, y;            /* the current point */
    ew_vec2x8 start, span; /* the segments that wait, with pixel centres at whole numbers */
    ew_vec2x8 drawn;       /* their spans, at least EPSILON long */
    unsigned count;
} canvas;

/* The first pixel after a coordinate. Floats count exactly up to 2^24. */
EW_SIMD_INLINE ew_i32x8 next_pixel(ew_f32x8 coordinate, uint32_t size)
{
    return EW_TO_INTS(ew_f32x8_clamp(coordinate + 1, 0, ew_min(size, 0x1p24f)));
}

/* One row of each lane. */
EW_SIMD_INLINE void paint_rows(const canvas *on, ew_i32x8 row, ew_i32x8 first, ew_i32x8 end,
                               unsigned lanes)
{
    ew_vec2x8 span = on->span;
    ew_f32x8 per_length =
        1 / ew_f32x8_max(span.x * span.x + span.y * span.y, ew_f32x8_splat(FLT_MIN));
    for (int32_t i = 0; (lanes &= EW_F32X8_SIGNS(first + i - end)); i++) {
        ew_f32x8 x = EW_TO_FLOATS(first + i) - on->start.x, y = EW_TO_FLOATS(row) - on->start.y;
        ew_f32x8 t = ew_f32x8_clamp((x * span.x + y * span.y) * per_length, 0, 1);
        x -= t * span.x;
        y -= t * span.y;
        ew_f32x8 coverage = on->line_width / 2 + 0.5f - ew_f32x8_sqrt(x * x + y * y);
        ew_i32x8 ink =
            EW_TO_INTS(255 * ew_f32x8_clamp(coverage, 0, ew_min(on->line_width, 1)) + 0.5f);
        for (unsigned rest = lanes; rest;) {
            unsigned lane = ew_lanes_take(&rest);
            uint8_t *held = on->coverage + (size_t)row[lane] * on->width + first[lane] + i;
            *held = (uint8_t)(ink[lane] > *held ? ink[lane] : *held);
        }
    }
}

/* Scan-converts eight triangles in step. */
EW_SIMD_INLINE ew_status paint_triangles(void *context, const ew_stroke_corner corners[3])
{
    const canvas *on = context;
    ew_f32x8 u[3], v[3], x[3], y[3]; /* the offsets of the corners, and their positions */
    ew_vec2x8 edge[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        u[k] = corners[k].along.x + corners[k].aside.x;
        v[k] = corners[k].along.y + corners[k].aside.y;
        x[k] = on->start.x + on->drawn.x * (float)corners[k].end + u[k];
        y[k] = on->start.y + on->drawn.y * (float)corners[k].end + v[k];
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        float spans = (float)(corners[(k + 1) % 3].end - corners[k].end);
        edge[k] = (ew_vec2x8){u[(k + 1) % 3] - u[k] + on->drawn.x * spans,
                              v[(k + 1) % 3] - v[k] + on->drawn.y * spans};
    }
    ew_f32x8 area = edge[1].x * edge[2].y - edge[1].y * edge[2].x;
    ew_i32x8 row = next_pixel(ew_f32x8_min(y[0], ew_f32x8_min(y[1], y[2])) - EPSILON, on->height);
    ew_i32x8 end = next_pixel(ew_f32x8_max(y[0], ew_f32x8_max(y[1], y[2])) + EPSILON, on->height);
    for (unsigned lanes = ew_lanes_first(on->count); (lanes &= EW_F32X8_SIGNS(row - end));
         row += 1) {
        ew_f32x8 left = ew_f32x8_min(x[0], ew_f32x8_min(x[1], x[2]));
        ew_f32x8 right = ew_f32x8_max(x[0], ew_f32x8_max(x[1], x[2]));
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            ew_f32x8 slope = edge[k].x / edge[k].y, slack = EPSILON * EW_F32X8_ABS(slope);
            ew_f32x8 crossing = x[k] + (EW_TO_FLOATS(row) - y[k]) * slope;
            ew_i32x8 is_left = EW_F32X8_NEGATIVE(edge[k].y * area);
            left = ew_f32x8_select(is_left, ew_f32x8_max(crossing - slack, left), left);
            right = ew_f32x8_select(is_left, right, ew_f32x8_min(crossing + slack, right));
        }
        paint_rows(on, row, next_pixel(left - EPSILON, on->width),
                   next_pixel(right + EPSILON, on->width), lanes);
    }
    return EW_OK;
}

EW_SIMD_KERNEL static void flush(canvas *on)
{
    (void)ew_tessellate_segments((ew_tessellator){paint_triangles, on}, on->drawn,
                                 on->line_width / 2 + 0.5f, EW_CAP_SQUARE, 0);
    on->count = 0;
}

static void add_point(void *context, float x, float y, bool draws)
{
    canvas *on = context;
    x -= 0.5f;
    y -= 0.5f;
    if (draws) {
        unsigned lane = on->count++;
        bool is_dot = fabsf(x - on->x) + fabsf(y - on->y) < EPSILON;
        on->start.x[lane] = on->x;
        on->start.y[lane] = on->y;
        on->span.x[lane] = x - on->x;
        on->span.y[lane] = on->drawn.y[lane] = y - on->y;
        on->drawn.x[lane] = is_dot ? EPSILON : x - on->x;
    }
    if (on->count == EW_LANES)
        flush(on);
    on->x = x;
    on->y = y;
}

/* Porter-Duff "over", with straight alpha. */
static ew_rgba blend(ew_rgba under, ew_rgba ink, uint8_t coverage)
{
    float above = (float)(ink.a * coverage) / (255 * 255);
    float alpha = above + (1 - above) * under.a / 255;
    float share = above / ew_max(alpha, FLT_MIN);
    return (ew_rgba){(uint8_t)(under.r + share * (ink.r - under.r) + 0.5f),
                     (uint8_t)(under.g + share * (ink.g - under.g) + 0.5f),
                     (uint8_t)(under.b + share * (ink.b - under.b) + 0.5f),
                     (uint8_t)(255 * alpha + 0.5f)};
}

ew_status ew_page_paint(ew_image *image, const ew_page *page, bool hidden_only)
{
    EW_TRY(ew_check_reserved(&page->reserved, NULL));
    size_t size = (size_t)image->width * image->height;
    canvas on = {.width = image->width, .height = image->height};
    EW_ALLOCATED(on.coverage, calloc(size, 1));
    for (size_t d = 0; d < page->drawing_count; d++) {
        const ew_drawing *drawing = &page->drawings[d];
        for (size_t i = 0; i < drawing->path_count; i++) {
            const ew_path *path = &drawing->paths[i];
            float width = page->line_width * (path->visible ? 1 : EW_HIDDEN_WIDTH);
            if (width != on.line_width)
                flush(&on);
            on.line_width = width;
            if (!(hidden_only && path->visible))
                ew_trace_path(drawing, path, true, add_point, &on);
        }
    }
    flush(&on);
    for (size_t i = 0; i < size; i++)
        if (on.coverage[i])
            image->pixels[i] = blend(image->pixels[i], page->ink, on.coverage[i]);
    free(on.coverage);
    return EW_OK;
}
