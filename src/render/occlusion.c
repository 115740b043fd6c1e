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
    buffer->blocks = (void *)(buffer->storage + -(uintptr_t)buffer->storage % sizeof(ew_wide));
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

/* Eight triangles, in samples from the first block of each. A sample is inside an edge where start
 * + x * across + y * down is at least 0, and on it, as near as matters, where that is -1. */
typedef struct {
    ew_wide_bits column, row, column_count, row_count; /* of blocks */
    ew_wide_bits start[3], across[3], down[3];
    ew_wide nearness, nearness_across, nearness_down;
    ew_wide error;
} scans;

/* Gives the blocks, of 2 to the power `shift` samples, that hold the samples between the corners
 * and within the window; and a negative number where there is any such sample. */
EW_WIDE_INLINE ew_wide_bits find_span(ew_wide_bits *first, ew_wide_bits *count, ew_wide_bits a,
                                      ew_wide_bits b, ew_wide_bits c, int32_t from, int32_t to,
                                      int shift)
{
    ew_wide_bits none = {0};
    ew_wide_bits low = ew_bits_max((ew_bits_min(a, ew_bits_min(b, c)) + 127) >> 8, none + from);
    ew_wide_bits end = ew_bits_min((ew_bits_max(a, ew_bits_max(b, c)) + 128) >> 8, none + to);
    *first = low >> shift;
    *count = ((end - 1) >> shift) - *first + 1;
    return low - end;
}

EW_WIDE_INLINE void set_up_depths(scans *out, const ew_occlusion *buffer, const ew_corners c[3],
                                  ew_wide by_area, ew_wide_bits x, ew_wide_bits y)
{
    ew_wide x1 = EW_TO_FLOATS(c[1].x - c[0].x), y1 = EW_TO_FLOATS(c[1].y - c[0].y);
    ew_wide x2 = EW_TO_FLOATS(c[2].x - c[0].x), y2 = EW_TO_FLOATS(c[2].y - c[0].y);
    ew_wide z1 = c[1].nearness - c[0].nearness, z2 = c[2].nearness - c[0].nearness;
    ew_wide across = (z1 * y2 - z2 * y1) * by_area, down = (z2 * x1 - z1 * x2) * by_area;
    out->nearness =
        c[0].nearness + across * EW_TO_FLOATS(x - c[0].x) + down * EW_TO_FLOATS(y - c[0].y);
    out->nearness_across = across * EW_SUBSAMPLES;
    out->nearness_down = down * EW_SUBSAMPLES;
    /* OpenGL may work from the far corner of the tile, and loses digits in a sliver's area. */
    ew_wide slope = EW_WIDE_ABS(across) + EW_WIDE_ABS(down),
            rise = EW_WIDE_ABS(z1) + EW_WIDE_ABS(z2);
    ew_wide size = EW_WIDE_ABS(x1) + EW_WIDE_ABS(y1) + EW_WIDE_ABS(x2) + EW_WIDE_ABS(y2);
    out->error = buffer->absolute_error + buffer->relative_error * (c[0].nearness + rise) +
                 slope * 2 + rise * size * size * EW_WIDE_ABS(by_area) * 0x1p-22f;
}

/* Returns those of the lanes that may cover a sample. */
EW_WIDE_INLINE unsigned set_up(scans *out, const ew_occlusion *buffer, const ew_corners c[3],
                               unsigned lanes)
{
    ew_rect window = buffer->window;
    ew_wide turn = ew_corners_turn(c);
    ew_wide_bits covers =
        (turn != 0) &
        find_span(&out->column, &out->column_count, c[0].x, c[1].x, c[2].x, window.left,
                  window.right, 2) &
        find_span(&out->row, &out->row_count, c[0].y, c[1].y, c[2].y, window.top, window.bottom, 1);
    lanes &= EW_WIDE_SIGNS(covers);
    if (!lanes)
        return 0;
    ew_wide_bits x = (out->column & covers >> 31) * (4 * EW_SUBSAMPLES) + EW_SUBSAMPLES / 2;
    ew_wide_bits y = (out->row & covers >> 31) * (2 * EW_SUBSAMPLES) + EW_SUBSAMPLES / 2;
    ew_wide_bits flip = (ew_wide_bits)turn >> 31;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        const ew_corners *from = &c[e], *to = &c[(e + 1) % 3];
        ew_wide_bits rest;
        out->across[e] = ((from->y - to->y) ^ flip) - flip;
        out->down[e] = ((to->x - from->x) ^ flip) - flip;
        out->start[e] = ew_exact_sum(&rest, out->across[e], x - from->x, out->down[e], y - from->y);
        out->start[e] += (rest - 1) >> 31;
    }
    set_up_depths(out, buffer, c, 1 / turn, x, y);
    return lanes;
}

/* One triangle's values at the samples of a block, or the step from one block to another. */
typedef struct {
    ew_wide_bits edges[3];
    ew_wide rise; /* over the first sample's nearness, which would round every step more coarsely */
} block_values;

/* Kept apart from the scans, since a store to the buffer might, for all the compiler knows, change
 * those. */
typedef struct {
    block_values first, across, down;
    ew_wide least, most; /* nearness at the first sample */
    ew_wide *blocks;
    int32_t columns, rows;
} scan;

EW_WIDE_INLINE block_values values_at(const scans *all, unsigned lane, ew_wide_bits x,
                                      ew_wide_bits y)
{
    block_values at;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        at.edges[e] = x * all->across[e][lane] + y * all->down[e][lane];
    at.rise =
        EW_TO_FLOATS(x) * all->nearness_across[lane] + EW_TO_FLOATS(y) * all->nearness_down[lane];
    return at;
}

EW_WIDE_INLINE block_values step_of(unsigned lane, const ew_wide_bits edges[3],
                                    const ew_wide *nearness, int32_t samples)
{
    ew_wide_bits none = {0};
    return (block_values){{none + samples * edges[0][lane], none + samples * edges[1][lane],
                           none + samples * edges[2][lane]},
                          ew_splat(samples * (*nearness)[lane])};
}

EW_WIDE_INLINE scan scan_of(ew_occlusion *buffer, const scans *all, unsigned lane)
{
    scan one = {values_at(all, lane, lane_x, lane_y),
                step_of(lane, all->across, &all->nearness_across, 4),
                step_of(lane, all->down, &all->nearness_down, 2),
                ew_splat(all->nearness[lane] - all->error[lane]),
                ew_splat(all->nearness[lane] + all->error[lane]),
                &buffer->blocks[all->row[lane]][all->column[lane]],
                all->column_count[lane],
                all->row_count[lane]};
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        one.first.edges[e] += all->start[e][lane];
    return one;
}

EW_WIDE_INLINE block_values moved(block_values at, block_values step, int32_t count)
{
    return (block_values){{at.edges[0] + count * step.edges[0], at.edges[1] + count * step.edges[1],
                           at.edges[2] + count * step.edges[2]},
                          at.rise + (float)count * step.rise};
}

/* Clears the sign of each sample that may show the triangle. */
EW_WIDE_INLINE ew_wide_bits scan_block(ew_wide *block, const scan *one, block_values at,
                                       bool writes)
{
    ew_wide held = *block;
    ew_wide_bits edge = ew_bits_min(at.edges[0], ew_bits_min(at.edges[1], at.edges[2]));
    if (writes)
        *block = ew_wide_max((ew_wide)(~(edge >> 31) & (ew_wide_bits)(one->least + at.rise)), held);
    return (edge + 1) | (ew_wide_bits)(one->most + at.rise - held);
}

/* Most triangles are narrow. Taking them two blocks at a time leaves one loop to mispredict. */
EW_WIDE_INLINE bool scan_narrow(const scan *one, bool writes)
{
    block_values left = one->first;
    ew_wide_bits hidden = ~(ew_wide_bits){0};
    ew_wide *blocks = one->blocks;
    for (int32_t row = 0; row < one->rows; row++, blocks += EW_BLOCK_ROW) {
        hidden &= scan_block(blocks, one, left, writes);
        hidden &= scan_block(blocks + 1, one, moved(left, one->across, 1), writes);
        left = moved(left, one->down, 1);
    }
    return ew_any(~hidden);
}

/* For eight rows of blocks, the columns that are not wholly outside an edge. */
EW_WIDE_INLINE void reach_in_rows(ew_wide_bits *first, ew_wide_bits *end, const scans *all,
                                  unsigned lane, int32_t row)
{
    ew_wide y = EW_TO_FLOATS(2 * (row + (ew_wide_bits){0, 1, 2, 3, 4, 5, 6, 7}));
    float width = 4.0f * all->column_count[lane];
    ew_wide low = {0}, high = ew_splat(width - 1);
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        float across = all->across[e][lane], down = all->down[e][lane];
        float start = all->start[e][lane];
        /* The last term covers the rounding of all the others. */
        ew_wide most =
            start + y * down + (ew_max(down, 0) + 1 + (fabsf(start) + y * fabsf(down)) * 0x1p-21f);
        if (across > 0)
            low = ew_wide_max(low, most * (-1 / across));
        else if (across < 0)
            high = ew_wide_min(high, most * (-1 / across));
    }
    *first = EW_TO_INTS(ew_wide_clamp(low - 0.01f, 0, width)) >> 2;
    *end = EW_TO_INTS(ew_wide_clamp(high + 4.01f, 0, width + 3)) >> 2;
}

EW_WIDE_INLINE bool scan_wide(const scan *one, const scans *all, unsigned lane, bool writes)
{
    ew_wide_bits first = {0}, end = first + one->columns, hidden = ~first;
    block_values left = one->first;
    ew_wide *blocks = one->blocks;
    for (int32_t row = 0; row < one->rows; row++, blocks += EW_BLOCK_ROW) {
        if (one->columns > NARROWING_BLOCKS && row % EW_LANES == 0)
            reach_in_rows(&first, &end, all, lane, row);
        int32_t column = first[row % EW_LANES], last = end[row % EW_LANES];
        for (block_values at = moved(left, one->across, column); column < last; column++) {
            hidden &= scan_block(blocks + column, one, at, writes);
            at = moved(at, one->across, 1);
        }
        if (!writes && ew_any(~hidden))
            return true;
        left = moved(left, one->down, 1);
    }
    return ew_any(~hidden);
}

EW_WIDE_INLINE unsigned scan_all(ew_occlusion *buffer, const ew_corners corners[3], unsigned lanes,
                                 bool writes)
{
    scans all;
    unsigned shown = 0;
    for (lanes = set_up(&all, buffer, corners, lanes); lanes;) {
        unsigned lane = ew_take_lane(&lanes);
        scan one = scan_of(buffer, &all, lane);
        bool shows =
            one.columns <= 2 ? scan_narrow(&one, writes) : scan_wide(&one, &all, lane, writes);
        shown |= (unsigned)shows << lane;
    }
    return shown;
}

EW_WIDE_KERNEL static unsigned test_lines(const ew_occlusion *buffer, const ew_corners ends[2],
                                          int32_t reach, unsigned lanes)
{
    const ew_corners *a = &ends[0], *b = &ends[1];
    ew_rect window = buffer->window;
    ew_wide_bits column, columns, row, rows;
    ew_wide_bits left = ew_bits_min(a->x, b->x) - reach, right = ew_bits_max(a->x, b->x) + reach;
    ew_wide_bits top = ew_bits_min(a->y, b->y) - reach, bottom = ew_bits_max(a->y, b->y) + reach;
    ew_wide_bits covers =
        find_span(&column, &columns, left, left, right, window.left, window.right, 2) &
        find_span(&row, &rows, top, top, bottom, window.top, window.bottom, 1);
    lanes &= EW_WIDE_SIGNS(covers);
    ew_wide nearest = ew_wide_max(a->nearness, b->nearness) * (1 + buffer->relative_error) +
                      buffer->absolute_error;
    /* Three columns are looked at whatever the width: a fixed loop is quicker than a fitting one.
     */
    for (unsigned small = lanes & EW_WIDE_SIGNS((columns - 4) & (rows - 9)); small;) {
        unsigned lane = ew_take_lane(&small);
        int32_t last = columns[lane] - 1;
        ew_wide_bits hidden = ~(ew_wide_bits){0};
        for (int32_t r = row[lane]; r < row[lane] + rows[lane]; r++) {
            const ew_wide *blocks = &buffer->blocks[r][column[lane]];
            hidden &= (ew_wide_bits)(nearest[lane] - blocks[0]) &
                      (ew_wide_bits)(nearest[lane] - blocks[last / 2]) &
                      (ew_wide_bits)(nearest[lane] - blocks[last]);
        }
        lanes ^= (unsigned)!ew_any(~hidden) << lane;
    }
    return lanes;
}

unsigned ew_occlusion_shows_lines(const ew_occlusion *buffer, const ew_corners ends[2],
                                  int32_t reach, unsigned lanes)
{
    return test_lines(buffer, ends, reach, lanes);
}

EW_WIDE_KERNEL static unsigned test_triangles(ew_occlusion *buffer, const ew_corners corners[3],
                                              unsigned lanes)
{
    return scan_all(buffer, corners, lanes, false);
}

EW_WIDE_KERNEL static unsigned add_triangles(ew_occlusion *buffer, const ew_corners corners[3],
                                             unsigned lanes)
{
    return scan_all(buffer, corners, lanes, true);
}

unsigned ew_occlusion_shows(ew_occlusion *buffer, const ew_corners corners[3], unsigned lanes)
{
    return lanes ? test_triangles(buffer, corners, lanes) : 0;
}

unsigned ew_occlusion_add(ew_occlusion *buffer, const ew_corners corners[3], unsigned lanes)
{
    return lanes ? add_triangles(buffer, corners, lanes) : 0;
}
