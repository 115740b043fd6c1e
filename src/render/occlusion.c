#include "render/occlusion.h"

#include <string.h>

/* A row of more blocks than this is first narrowed to those that the triangle reaches. */
#define NARROWING_BLOCKS 6

/* So many blocks are tested sooner than their cells. */
#define FEW_BLOCKS 32

static const ew_wide_bits lane_x = {0, 1, 2, 3, 0, 1, 2, 3}, lane_y = {0, 0, 0, 0, 1, 1, 1, 1};

static ew_rect blocks_round(ew_rect samples)
{
    return (ew_rect){samples.left >> 2, samples.top >> 1, (samples.right + 3) >> 2,
                     (samples.bottom + 1) >> 1};
}

static ew_rect cells_round(ew_rect blocks)
{
    return (ew_rect){blocks.left >> 2, blocks.top >> 2, (blocks.right + 3) >> 2,
                     (blocks.bottom + 3) >> 2};
}

void ew_occlusion_clear(ew_occlusion *buffer, ew_rect window, const ew_lens *lens)
{
    buffer->window = window;
    buffer->absolute_error = lens->absolute_error;
    buffer->relative_error = lens->relative_error + 0x1p-20f;
    ew_rect cells = cells_round(blocks_round(window));
    size_t width = (size_t)(cells.right - cells.left);
    for (int32_t row = cells.top; row < cells.bottom; row++)
        memset(&buffer->cells[row][cells.left], 0, width * sizeof(float));
    for (int32_t row = 4 * cells.top; row < 4 * cells.bottom; row++)
        memset(&buffer->blocks[row][4 * cells.left], 0, 4 * width * sizeof(ew_wide));
}

/* ---- Boxes ---- */

/* What is tested is no nearer than any of some planes. Each has its slopes across and down as x and
 * y, and its nearness at the first sample of the first block as z. */
typedef struct {
    ew_rect blocks;
    ew_vec3 planes[3];
    int plane_count;
} roof;

EW_WIDE_INLINE ew_wide_bits is_under(ew_wide held, const roof *over, ew_wide x, ew_wide y)
{
    ew_wide_bits under_all = ~(ew_wide_bits){0};
#pragma GCC unroll 3
    for (int i = 0; i < over->plane_count; i++)
        under_all &= held <= over->planes[i].z + y * over->planes[i].y + x * over->planes[i].x;
    return under_all;
}

EW_WIDE_INLINE bool blocks_show(const ew_occlusion *buffer, const roof *over, ew_rect blocks)
{
    ew_wide left = EW_TO_FLOATS(lane_x + 4 * (blocks.left - over->blocks.left));
    ew_wide y = EW_TO_FLOATS(lane_y + 2 * (blocks.top - over->blocks.top));
    for (int32_t row = blocks.top; row < blocks.bottom; row++, y += 2) {
        ew_wide_bits shows = {0};
        ew_wide x = left;
        for (int32_t column = blocks.left; column < blocks.right; column++, x += 4)
            shows |= is_under(buffer->blocks[row][column], over, x, y);
        if (ew_any(shows))
            return true;
    }
    return false;
}

EW_WIDE_INLINE bool cell_shows(ew_occlusion *buffer, const roof *over, int32_t row, int32_t column)
{
    ew_rect blocks = {4 * column, 4 * row, 4 * column + 4, 4 * row + 4};
    if (blocks_show(buffer, over, ew_rect_meet(blocks, over->blocks)))
        return true;
    ew_wide least = buffer->blocks[blocks.top][blocks.left];
#pragma GCC unroll 16
    for (int i = 1; i < 16; i++)
        least = ew_wide_min(least, buffer->blocks[blocks.top + i / 4][blocks.left + i % 4]);
    buffer->cells[row][column] = -ew_largest(-least);
    return false;
}

EW_WIDE_INLINE bool roof_shows(ew_occlusion *buffer, const roof *over)
{
    ew_rect blocks = over->blocks, cells = cells_round(blocks);
    if ((blocks.right - blocks.left) * (blocks.bottom - blocks.top) <= FEW_BLOCKS)
        return blocks_show(buffer, over, blocks);
    roof raised = *over; /* to the nearest that each plane comes within a cell */
    for (int i = 0; i < over->plane_count; i++)
        raised.planes[i].z += 15 * ew_max(over->planes[i].x, 0) + 7 * ew_max(over->planes[i].y, 0);
    for (int32_t row = cells.top; row < cells.bottom; row++)
        for (int32_t first = cells.left; first < cells.right; first += EW_LANES) {
            ew_wide_bits columns = first + (ew_wide_bits){0, 1, 2, 3, 4, 5, 6, 7};
            ew_wide_bits doubtful = is_under(*(const ew_wide *)&buffer->cells[row][first], &raised,
                                             EW_TO_FLOATS(16 * columns - 4 * blocks.left),
                                             ew_splat(8 * row - 2 * blocks.top));
            for (unsigned lanes = EW_WIDE_SIGNS(doubtful & (columns < cells.right)); lanes;)
                if (cell_shows(buffer, over, row, first + (int32_t)ew_take_lane(&lanes)))
                    return true;
        }
    return false;
}

EW_WIDE_KERNEL static bool shows_rect(ew_occlusion *buffer, ew_rect rect, float nearness)
{
    nearness += buffer->absolute_error + buffer->relative_error * nearness;
    return roof_shows(buffer, &(roof){blocks_round(rect), {{0, 0, nearness}}, 1});
}

bool ew_occlusion_shows_rect(ew_occlusion *buffer, ew_rect rect, float nearness)
{
    rect = ew_rect_meet(rect, buffer->window);
    return !ew_rect_is_empty(rect) && shows_rect(buffer, rect, nearness);
}

/* A plane that no corner of the box is nearer than, at the slope of the face that corner k shares
 * with its neighbours along two axes. Any slope would be safe. */
EW_WIDE_INLINE ew_vec3 plane_over(const ew_points *corners, int k, int axis, float reach)
{
    ew_vec3 normal = ew_area_normal(ew_lane(corners, k), ew_lane(corners, k ^ 1 << axis),
                                    ew_lane(corners, k ^ 1 << (axis + 1) % 3));
    float scale = -1 / normal.z, across = normal.x * scale, down = normal.y * scale;
    float slope = fabsf(across) + fabsf(down);
    if (!(slope < 1))
        across = down = slope = 0;
    float most = ew_largest(corners->z - corners->x * across - corners->y * down);
    return (ew_vec3){across, down, most + slope * reach};
}

EW_WIDE_KERNEL static bool shows_box(ew_occlusion *buffer, const ew_points *given, float reach,
                                     ew_pull pull)
{
    ew_wide x = ew_wide_clamp(given->x, -EW_TILE_SIDE, 2 * EW_TILE_SIDE);
    ew_wide y = ew_wide_clamp(given->y, -EW_TILE_SIDE, 2 * EW_TILE_SIDE);
    ew_rect rect = {(int32_t)(-ew_largest(-x) - reach), (int32_t)(-ew_largest(-y) - reach),
                    (int32_t)(ew_largest(x) + reach + 1), (int32_t)(ew_largest(y) + reach + 1)};
    rect = ew_rect_meet(rect, buffer->window);
    if (ew_rect_is_empty(rect))
        return false;
    ew_rect blocks = blocks_round(rect);
    ew_points corners = {given->x - (4 * blocks.left + 0.5f), given->y - (2 * blocks.top + 0.5f),
                         given->z * pull.gain + pull.offset};
    float nearest = ew_largest(corners.z);
    corners.z += buffer->absolute_error + buffer->relative_error * nearest;
    int k = (corners.z[1] > corners.z[0]) | (corners.z[2] > corners.z[0]) << 1 |
            (corners.z[4] > corners.z[0]) << 2;
    roof over = {blocks, .plane_count = 3};
    for (int axis = 0; axis < 3; axis++)
        over.planes[axis] = plane_over(&corners, k, axis, reach);
    return roof_shows(buffer, &over);
}

bool ew_occlusion_shows_box(ew_occlusion *buffer, const ew_points *corners, float reach,
                            ew_pull pull)
{
    return shows_box(buffer, corners, reach, pull);
}

/* ---- Triangles ---- */

/* In samples from the first block. A sample is inside an edge where start + x * across + y * down
 * is at least 0, and on it, as near as matters, where that is -1. */
typedef struct {
    ew_rect blocks;
    int32_t start[3], across[3], down[3];
    float nearness, nearness_across, nearness_down;
    float error;
} triangle_scan;

EW_WIDE_INLINE void set_up_depths(triangle_scan *scan, const ew_occlusion *buffer,
                                  const ew_corner c[3], int32_t x, int32_t y)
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

EW_WIDE_INLINE bool set_up(triangle_scan *scan, const ew_occlusion *buffer, const ew_corner c[3])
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
EW_WIDE_INLINE void narrow(int32_t *first, int32_t *end, const triangle_scan *scan, int32_t row,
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
EW_WIDE_INLINE bool scan_triangle(ew_occlusion *written, const ew_occlusion *buffer,
                                  const ew_corner corners[3])
{
    triangle_scan scan;
    if (!set_up(&scan, buffer, corners))
        return false;
    int32_t columns = scan.blocks.right - scan.blocks.left;
    float by_across[3] = {0};
    for (int e = 0; columns > NARROWING_BLOCKS && e < 3; e++)
        by_across[e] = scan.across[e] ? 1.0f / scan.across[e] : 0;

    ew_wide_bits edges[3], shows = {0};
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        edges[e] = scan.start[e] + lane_x * scan.across[e] + lane_y * scan.down[e];
    ew_wide origin = scan.nearness + EW_TO_FLOATS(lane_x) * scan.nearness_across +
                     EW_TO_FLOATS(lane_y) * scan.nearness_down;
    for (int32_t row = 0; row < scan.blocks.bottom - scan.blocks.top; row++) {
        int32_t first = 0, end = columns;
        if (columns > NARROWING_BLOCKS)
            narrow(&first, &end, &scan, row, by_across);
        ew_wide_bits a = edges[0] + (2 * row * scan.down[0] + 4 * first * scan.across[0]);
        ew_wide_bits b = edges[1] + (2 * row * scan.down[1] + 4 * first * scan.across[1]);
        ew_wide_bits c = edges[2] + (2 * row * scan.down[2] + 4 * first * scan.across[2]);
        ew_wide at_row = origin + 2.0f * row * scan.nearness_down;
        for (int32_t column = first; column < end; column++) {
            ew_wide nearness = at_row + 4.0f * column * scan.nearness_across;
            ew_wide held = buffer->blocks[scan.blocks.top + row][scan.blocks.left + column];
            shows |= ~((a + 1) | (b + 1) | (c + 1)) & (nearness + scan.error >= held);
            if (written) {
                ew_wide least = nearness - scan.error;
                written->blocks[scan.blocks.top + row][scan.blocks.left + column] =
                    ew_choose(((a | b | c) >= 0) & (least > held), least, held);
            }
            a += 4 * scan.across[0];
            b += 4 * scan.across[1];
            c += 4 * scan.across[2];
        }
        if (!written && ew_any(shows))
            return true;
    }
    return written && ew_any(shows);
}

EW_WIDE_KERNEL static bool shows_triangle(const ew_occlusion *buffer, const ew_corner corners[3])
{
    return scan_triangle(NULL, buffer, corners);
}

EW_WIDE_KERNEL __attribute__((nonnull)) static bool add_triangle(ew_occlusion *buffer,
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
