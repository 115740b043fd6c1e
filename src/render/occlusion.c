#include "render/occlusion.h"

#include <string.h>

/* A row of more blocks than this is first narrowed to those that the triangle reaches. */
#define NARROWING_BLOCKS 6

static const ew_ints lane_x = {0, 1, 2, 3, 0, 1, 2, 3}, lane_y = {0, 0, 0, 0, 1, 1, 1, 1};

static ew_rect blocks_round(ew_rect samples)
{
    return (ew_rect){samples.left >> 2, samples.top >> 1, (samples.right + 3) >> 2,
                     (samples.bottom + 1) >> 1};
}

void ew_occlusion_clear(ew_occlusion *buffer, ew_rect window, const ew_lens *lens)
{
    buffer->window = window;
    buffer->absolute_error = lens->absolute_error;
    buffer->relative_error = lens->relative_error + 0x1p-20f;
    ew_rect blocks = blocks_round(window);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        memset(&buffer->blocks[row][blocks.left], 0,
               (size_t)(blocks.right - blocks.left) * sizeof(ew_floats));
}

EW_KERNEL static bool shows_rect(const ew_occlusion *buffer, ew_rect rect, float nearness)
{
    ew_rect blocks = blocks_round(rect);
    nearness += buffer->absolute_error + buffer->relative_error * nearness;
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        ew_ints shows = {0};
        for (int32_t column = blocks.left; column < blocks.right; column++)
            shows |= buffer->blocks[row][column] <= nearness;
        if (ew_any(shows))
            return true;
    }
    return false;
}

bool ew_occlusion_shows_rect(const ew_occlusion *buffer, ew_rect rect, float nearness)
{
    rect = ew_rect_meet(rect, buffer->window);
    return !ew_rect_is_empty(rect) && shows_rect(buffer, rect, nearness);
}

/* In samples from the first block. A sample is inside an edge where start + x * across + y * down
 * is at least 0, and on it, as near as matters, where that is -1. */
typedef struct {
    ew_rect blocks;
    int32_t start[3], across[3], down[3];
    float nearness, nearness_across, nearness_down;
    float error;
} triangle_scan;

EW_INLINE void set_up_depths(triangle_scan *scan, const ew_occlusion *buffer, const ew_corner c[3],
                             int32_t x, int32_t y)
{
    float x1 = c[1].x - c[0].x, y1 = c[1].y - c[0].y, z1 = c[1].nearness - c[0].nearness;
    float x2 = c[2].x - c[0].x, y2 = c[2].y - c[0].y, z2 = c[2].nearness - c[0].nearness;
    float by_area = 1 / (float)ew_corners_turn(c[0], c[1], c[2]);
    float across = (z1 * y2 - z2 * y1) * by_area, down = (z2 * x1 - z1 * x2) * by_area;
    scan->nearness = c[0].nearness + across * (x - c[0].x) + down * (y - c[0].y);
    scan->nearness_across = across * EW_SUBSAMPLES;
    scan->nearness_down = down * EW_SUBSAMPLES;
    /* OpenGL may work from the far corner of the tile, and loses digits in a sliver's area. */
    float slope = fabsf(across) + fabsf(down), rise = fabsf(z1) + fabsf(z2);
    float size = fabsf(x1) + fabsf(y1) + fabsf(x2) + fabsf(y2);
    scan->error = buffer->absolute_error + buffer->relative_error * (c[0].nearness + rise) +
                  slope * 0.25f + rise * size * size * by_area * 0x1p-22f;
}

EW_INLINE bool set_up(triangle_scan *scan, const ew_occlusion *buffer, const ew_corner c[3])
{
    ew_rect samples = ew_rect_meet(ew_samples_round(c), buffer->window);
    if (ew_rect_is_empty(samples))
        return false;
    scan->blocks = blocks_round(samples);
    int32_t x = scan->blocks.left * 4 * EW_SUBSAMPLES + EW_SUBSAMPLES / 2;
    int32_t y = scan->blocks.top * 2 * EW_SUBSAMPLES + EW_SUBSAMPLES / 2;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        ew_corner from = c[e], to = c[(e + 1) % 3];
        scan->start[e] = (int32_t)((ew_corners_turn(from, to, (ew_corner){x, y}) - 1) >> 8);
        scan->across[e] = from.y - to.y;
        scan->down[e] = to.x - from.x;
    }
    set_up_depths(scan, buffer, c, x, y);
    return true;
}

/* Cuts the columns of a row of blocks to those that are not wholly outside an edge. */
EW_INLINE void narrow(int32_t *first, int32_t *end, const triangle_scan *scan, int32_t row,
                      const float by_across[3])
{
    float low = 0, high = 4.0f * *end;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        int32_t most = scan->start[e] + 2 * row * scan->down[e] + ew_max_int(scan->down[e], 0) + 1;
        float crossing = (float)-most * by_across[e];
        low = scan->across[e] > 0 ? ew_max(low, crossing) : low;
        high = scan->across[e] < 0 ? ew_min(high, crossing) : high;
    }
    *first = (int32_t)ew_min(low, EW_TILE_SIDE) >> 2;
    *end = ew_min_int(*end, ((int32_t)ew_max(high, -8) + 5) >> 2);
}

/* `written` is the buffer itself, or NULL to look only. */
EW_INLINE bool scan_triangle(ew_occlusion *written, const ew_occlusion *buffer,
                             const ew_corner corners[3])
{
    triangle_scan scan;
    if (!set_up(&scan, buffer, corners))
        return false;
    int32_t columns = scan.blocks.right - scan.blocks.left;
    float by_across[3] = {0};
    for (int e = 0; columns > NARROWING_BLOCKS && e < 3; e++)
        by_across[e] = scan.across[e] ? 1.0f / scan.across[e] : 0;

    ew_ints edges[3], shows = {0};
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        edges[e] = scan.start[e] + lane_x * scan.across[e] + lane_y * scan.down[e];
    ew_floats origin = scan.nearness +
                       __builtin_convertvector(lane_x, ew_floats) * scan.nearness_across +
                       __builtin_convertvector(lane_y, ew_floats) * scan.nearness_down;
    for (int32_t row = 0; row < scan.blocks.bottom - scan.blocks.top; row++) {
        int32_t first = 0, end = columns;
        if (columns > NARROWING_BLOCKS)
            narrow(&first, &end, &scan, row, by_across);
        ew_ints a = edges[0] + (2 * row * scan.down[0] + 4 * first * scan.across[0]);
        ew_ints b = edges[1] + (2 * row * scan.down[1] + 4 * first * scan.across[1]);
        ew_ints c = edges[2] + (2 * row * scan.down[2] + 4 * first * scan.across[2]);
        ew_floats at_row = origin + 2.0f * row * scan.nearness_down;
        for (int32_t column = first; column < end; column++) {
            ew_floats nearness = at_row + 4.0f * column * scan.nearness_across;
            ew_floats held = buffer->blocks[scan.blocks.top + row][scan.blocks.left + column];
            shows |= ~((a + 1) | (b + 1) | (c + 1)) & (nearness + scan.error >= held);
            if (written) {
                ew_floats least = nearness - scan.error;
                written->blocks[scan.blocks.top + row][scan.blocks.left + column] =
                    ew_choose(((a | b | c) >= 0) & (least > held), least, held);
            }
            a += 4 * scan.across[0];
            b += 4 * scan.across[1];
            c += 4 * scan.across[2];
        }
        if (!written && ew_any(shows < 0))
            return true;
    }
    return written && ew_any(shows < 0);
}

EW_KERNEL static bool shows_triangle(const ew_occlusion *buffer, const ew_corner corners[3])
{
    return scan_triangle(NULL, buffer, corners);
}

EW_KERNEL __attribute__((nonnull)) static bool add_triangle(ew_occlusion *buffer,
                                                            const ew_corner corners[3])
{
    return scan_triangle(buffer, buffer, corners);
}

bool ew_occlusion_shows(const ew_occlusion *buffer, const ew_corner corners[3])
{
    return shows_triangle(buffer, corners);
}

bool ew_occlusion_add(ew_occlusion *buffer, const ew_corner corners[3])
{
    return add_triangle(buffer, corners);
}
