/* Paints lines with round ends. A pixel gets the most ink that any one line gives it, so joints and
 * crossings are no darker than the rest. */
#include "base/arena.h"
#include "base/vec.h"
#include "lines/stroke/stroker.h"

#include <stdlib.h>

typedef struct {
    uint8_t *coverage;
    int width, height;
    float line_width;
    float x, y; /* where the pen is, with pixels centred on whole numbers */
} canvas;

static int clamp_whole(float value, int limit)
{
    return value > 0 ? value < (float)limit ? (int)value : limit : 0;
}

/* How much of a pixel a band of that width covers, at that distance from its middle. */
static float band_coverage(float distance, float width)
{
    return ew_min(ew_max(width / 2 + 0.5f - distance, 0), ew_min(width, 1));
}

static void paint_segment(canvas *sheet, float x, float y, float dx, float dy)
{
    float reach = sheet->line_width / 2 + 0.5f;
    float per_length = 1 / ew_max(dx * dx + dy * dy, FLT_MIN);
    int last_row = clamp_whole(ew_max(y, y + dy) + reach + 1, sheet->height);
    for (int row = clamp_whole(ew_min(y, y + dy) - reach + 1, sheet->height); row < last_row;
         row++) {
        /* The part of the segment that is within reach of this row. */
        bool is_level = fabsf(dy) < 1;
        float from = is_level ? x : x + dx * ew_min(ew_max((row - reach - y) / dy, 0), 1);
        float to = is_level ? x + dx : x + dx * ew_min(ew_max((row + reach - y) / dy, 0), 1);
        int last = clamp_whole(ew_max(from, to) + reach + 1, sheet->width);
        uint8_t *cells = sheet->coverage + (size_t)row * (size_t)sheet->width;
        for (int column = clamp_whole(ew_min(from, to) - reach + 1, sheet->width); column < last;
             column++) {
            float px = column - x, py = row - y;
            float t = ew_min(ew_max((px * dx + py * dy) * per_length, 0), 1);
            px -= t * dx;
            py -= t * dy;
            uint8_t ink =
                (uint8_t)(255 * band_coverage(sqrtf(px * px + py * py), sheet->line_width) + 0.5f);
            cells[column] = ink > cells[column] ? ink : cells[column];
        }
    }
}

static void move_pen(void *context, float x, float y, bool down)
{
    canvas *sheet = context;
    x -= 0.5f;
    y -= 0.5f;
    if (down)
        paint_segment(sheet, sheet->x, sheet->y, x - sheet->x, y - sheet->y);
    sheet->x = x;
    sheet->y = y;
}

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
    canvas sheet = {.width = (int)image->width, .height = (int)image->height};
    EW_ALLOCATED(sheet.coverage, calloc(size, 1));
    for (size_t d = 0; d < page->drawing_count; d++) {
        const ew_drawing *drawing = &page->drawings[d];
        for (size_t i = 0; i < drawing->path_count; i++) {
            const ew_path *path = &drawing->paths[i];
            sheet.line_width = page->line_width * (path->visible ? 1 : EW_HIDDEN_WIDTH);
            if (!(hidden_only && path->visible))
                ew_trace_path(drawing, path, true, move_pen, &sheet);
        }
    }
    for (size_t i = 0; i < size; i++)
        if (sheet.coverage[i])
            image->pixels[i] = blend(image->pixels[i], page->ink, sheet.coverage[i]);
    free(sheet.coverage);
    return EW_OK;
}
