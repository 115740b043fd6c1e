/* Boxes are tested by planes that bound their depth, and triangles by scanning their blocks. */
#include "render/raster/depth_buffer.h"

#include <assert.h>
#include <string.h>

/* A row of more blocks than this is first narrowed to those that the triangle reaches. */
#define NARROWING_BLOCKS 6

/* Up to so many blocks are quicker to test directly than through the hierarchical Z. */
#define FEW_BLOCKS 32

static const ew_i32x8 lane_x = {0, 1, 2, 3, 0, 1, 2, 3}, lane_y = {0, 0, 0, 0, 1, 1, 1, 1};

static ew_rect enclosing_blocks(ew_rect samples)
{
    return (ew_rect){samples.left >> 2, samples.top >> 1, (samples.right + 3) >> 2,
                     (samples.bottom + 1) >> 1};
}

static ew_rect enclosing_cells(ew_rect blocks)
{
    return (ew_rect){blocks.left >> 2, blocks.top >> 2, (blocks.right + 3) >> 2,
                     (blocks.bottom + 3) >> 2};
}

void ew_depth_buffer_clear(ew_depth_buffer *buffer, ew_rect window, const ew_viewport *viewport)
{
    assert(window.left >= 0 && window.right <= EW_TILE_SIDE);
    assert(window.top >= 0 && window.bottom <= EW_TILE_SIDE);
    buffer->blocks = (void *)(buffer->storage + -(uintptr_t)buffer->storage % sizeof(ew_f32x8));
    buffer->window = window;
    buffer->absolute_error = viewport->absolute_error;
    buffer->relative_error = viewport->relative_error + 0x1p-20f;
    ew_rect cells = enclosing_cells(enclosing_blocks(window));
    size_t width = (size_t)(cells.right - cells.left);
    for (int32_t row = cells.top; row < cells.bottom; row++)
        memset(&buffer->hi_z[row][cells.left], 0, width * sizeof(float));
    for (int32_t row = 4 * cells.top; row < 4 * cells.bottom; row++)
        memset(&buffer->blocks[row][4 * cells.left], 0, 4 * width * sizeof(ew_f32x8));
}

/* ---- Boxes ---- */

/* What is tested lies behind all of these planes. Each has its depth gradient as x and y, and its
 * reversed Z at the first sample of the first block as z. */
typedef struct {
    ew_rect blocks;
    ew_vec3 planes[3];
    int plane_count;
} depth_bound;

EW_SIMD_INLINE ew_i32x8 passes_bound(ew_f32x8 held, const depth_bound *bound, ew_f32x8 x,
                                     ew_f32x8 y)
{
    ew_i32x8 passes = ~(ew_i32x8){0};
#pragma GCC unroll 3
    for (int i = 0; i < bound->plane_count; i++)
        passes &= held <= bound->planes[i].z + y * bound->planes[i].y + x * bound->planes[i].x;
    return passes;
}

EW_SIMD_INLINE bool test_blocks(const ew_depth_buffer *buffer, const depth_bound *bound,
                                ew_rect blocks)
{
    ew_f32x8 left = EW_TO_FLOATS(lane_x + 4 * (blocks.left - bound->blocks.left));
    ew_f32x8 y = EW_TO_FLOATS(lane_y + 2 * (blocks.top - bound->blocks.top));
    for (int32_t row = blocks.top; row < blocks.bottom; row++, y += 2) {
        ew_i32x8 shows = {0};
        ew_f32x8 x = left;
        for (int32_t column = blocks.left; column < blocks.right; column++, x += 4)
            shows |= passes_bound(buffer->blocks[row][column], bound, x, y);
        if (ew_i32x8_any(shows))
            return true;
    }
    return false;
}

EW_SIMD_INLINE bool test_cell(ew_depth_buffer *buffer, const depth_bound *bound, int32_t row,
                              int32_t column)
{
    ew_rect blocks = {4 * column, 4 * row, 4 * column + 4, 4 * row + 4};
    if (test_blocks(buffer, bound, ew_rect_intersect(blocks, bound->blocks)))
        return true;
    ew_f32x8 least = buffer->blocks[blocks.top][blocks.left];
#pragma GCC unroll 16
    for (int i = 1; i < 16; i++)
        least = ew_f32x8_min(least, buffer->blocks[blocks.top + i / 4][blocks.left + i % 4]);
    buffer->hi_z[row][column] = ew_f32x8_reduce_min(least);
    return false;
}

EW_SIMD_INLINE bool test_bound(ew_depth_buffer *buffer, const depth_bound *bound)
{
    ew_rect blocks = bound->blocks, cells = enclosing_cells(blocks);
    if ((blocks.right - blocks.left) * (blocks.bottom - blocks.top) <= FEW_BLOCKS)
        return test_blocks(buffer, bound, blocks);
    depth_bound widened = *bound; /* to the nearest that each plane comes within a cell */
    for (int i = 0; i < bound->plane_count; i++)
        widened.planes[i].z +=
            15 * ew_max(bound->planes[i].x, 0) + 7 * ew_max(bound->planes[i].y, 0);
    for (int32_t row = cells.top; row < cells.bottom; row++)
        for (int32_t first = cells.left; first < cells.right; first += EW_LANES) {
            ew_i32x8 columns = first + EW_LANE_NUMBERS;
            ew_i32x8 doubtful = passes_bound(*(const ew_f32x8 *)&buffer->hi_z[row][first], &widened,
                                             EW_TO_FLOATS(16 * columns - 4 * blocks.left),
                                             ew_f32x8_splat(8 * row - 2 * blocks.top));
            for (unsigned lanes = EW_F32X8_SIGNS(doubtful & (columns < cells.right)); lanes;)
                if (test_cell(buffer, bound, row, first + (int32_t)ew_lanes_take(&lanes)))
                    return true;
        }
    return false;
}

EW_SIMD_KERNEL bool ew_depth_buffer_test_rect(ew_depth_buffer *buffer, ew_rect rect,
                                              float reversed_z)
{
    rect = ew_rect_intersect(rect, buffer->window);
    if (ew_rect_is_empty(rect))
        return false;
    reversed_z += buffer->absolute_error + buffer->relative_error * reversed_z;
    return test_bound(buffer, &(depth_bound){enclosing_blocks(rect), {{0, 0, reversed_z}}, 1});
}

/* A plane that the whole box lies behind, parallel to the face that corner k shares with its
 * neighbours along two axes. Any gradient would be conservative. */
EW_SIMD_INLINE ew_vec3 bounding_plane(const ew_vec3x8 *corners, int k, int axis, float reach)
{
    ew_vec3 normal =
        ew_area_normal(ew_vec3x8_get(corners, k), ew_vec3x8_get(corners, k ^ 1 << axis),
                       ew_vec3x8_get(corners, k ^ 1 << (axis + 1) % 3));
    float scale = -1 / normal.z, across = normal.x * scale, down = normal.y * scale;
    float slope = fabsf(across) + fabsf(down);
    if (!(slope < 1))
        across = down = slope = 0;
    float most = ew_f32x8_reduce_max(corners->z - corners->x * across - corners->y * down);
    return (ew_vec3){across, down, most + slope * reach};
}

EW_SIMD_KERNEL bool ew_depth_buffer_test_box(ew_depth_buffer *buffer, const ew_vec3x8 *corners,
                                             float reach, ew_depth_bias bias)
{
    ew_f32x8 x = ew_f32x8_clamp(corners->x, -EW_TILE_SIDE, 2 * EW_TILE_SIDE);
    ew_f32x8 y = ew_f32x8_clamp(corners->y, -EW_TILE_SIDE, 2 * EW_TILE_SIDE);
    ew_rect rect = {(int32_t)(ew_f32x8_reduce_min(x) - reach),
                    (int32_t)(ew_f32x8_reduce_min(y) - reach),
                    (int32_t)(ew_f32x8_reduce_max(x) + reach + 1),
                    (int32_t)(ew_f32x8_reduce_max(y) + reach + 1)};
    rect = ew_rect_intersect(rect, buffer->window);
    if (ew_rect_is_empty(rect))
        return false;
    ew_rect blocks = enclosing_blocks(rect);
    ew_vec3x8 local = {corners->x - (4 * blocks.left + 0.5f), corners->y - (2 * blocks.top + 0.5f),
                       corners->z * bias.gain + bias.offset};
    float nearest = ew_f32x8_reduce_max(local.z);
    local.z += buffer->absolute_error + buffer->relative_error * nearest;
    int k =
        (local.z[1] > local.z[0]) | (local.z[2] > local.z[0]) << 1 | (local.z[4] > local.z[0]) << 2;
    depth_bound bound = {blocks, .plane_count = 3};
    for (int axis = 0; axis < 3; axis++)
        bound.planes[axis] = bounding_plane(&local, k, axis, reach);
    return test_bound(buffer, &bound);
}

/* ---- Triangles ---- */

/* The edge functions and depth planes of eight triangles, in samples from the first block of each.
 * A sample is inside an edge where start + x * across + y * down is at least 0, and counts as on
 * the edge where that is -1. */
typedef struct {
    ew_i32x8 column, row, column_count, row_count; /* of blocks */
    ew_i32x8 start[3], across[3], down[3];
    ew_f32x8 reversed_z, z_across, z_down;
    ew_f32x8 error;
} triangle_setup;

/* One axis of the scissored AABB of triangles, in blocks of 2 to the power `shift` samples. The
 * result is negative where it holds any sample. */
EW_SIMD_INLINE ew_i32x8 find_span(ew_i32x8 *first, ew_i32x8 *count, ew_i32x8 a, ew_i32x8 b,
                                  ew_i32x8 c, int32_t from, int32_t to, int shift)
{
    ew_i32x8 none = {0};
    ew_i32x8 low = ew_i32x8_max((ew_i32x8_min(a, ew_i32x8_min(b, c)) + 127) >> 8, none + from);
    ew_i32x8 end = ew_i32x8_min((ew_i32x8_max(a, ew_i32x8_max(b, c)) + 128) >> 8, none + to);
    *first = low >> shift;
    *count = ((end - 1) >> shift) - *first + 1;
    return low - end;
}

EW_SIMD_INLINE void set_up_depths(triangle_setup *out, const ew_depth_buffer *buffer,
                                  const ew_raster_vertices c[3], ew_f32x8 by_area, ew_i32x8 x,
                                  ew_i32x8 y)
{
    ew_f32x8 x1 = EW_TO_FLOATS(c[1].x - c[0].x), y1 = EW_TO_FLOATS(c[1].y - c[0].y);
    ew_f32x8 x2 = EW_TO_FLOATS(c[2].x - c[0].x), y2 = EW_TO_FLOATS(c[2].y - c[0].y);
    ew_f32x8 z1 = c[1].reversed_z - c[0].reversed_z, z2 = c[2].reversed_z - c[0].reversed_z;
    ew_f32x8 across = (z1 * y2 - z2 * y1) * by_area, down = (z2 * x1 - z1 * x2) * by_area;
    out->reversed_z =
        c[0].reversed_z + across * EW_TO_FLOATS(x - c[0].x) + down * EW_TO_FLOATS(y - c[0].y);
    out->z_across = across * EW_SUBSAMPLES;
    out->z_down = down * EW_SUBSAMPLES;
    /* OpenGL may work from the far corner of the tile, and loses digits in a sliver's area. */
    ew_f32x8 slope = EW_F32X8_ABS(across) + EW_F32X8_ABS(down),
             rise = EW_F32X8_ABS(z1) + EW_F32X8_ABS(z2);
    ew_f32x8 size = EW_F32X8_ABS(x1) + EW_F32X8_ABS(y1) + EW_F32X8_ABS(x2) + EW_F32X8_ABS(y2);
    out->error = buffer->absolute_error + buffer->relative_error * (c[0].reversed_z + rise) +
                 slope * 2 + rise * size * size * EW_F32X8_ABS(by_area) * 0x1p-22f;
}

/* Returns those of the lanes that may cover a sample. */
EW_SIMD_INLINE unsigned set_up(triangle_setup *out, const ew_depth_buffer *buffer,
                               const ew_raster_vertices c[3], unsigned lanes)
{
    ew_rect window = buffer->window;
    ew_f32x8 area = ew_signed_area(c);
    ew_i32x8 covers =
        (area != 0) &
        find_span(&out->column, &out->column_count, c[0].x, c[1].x, c[2].x, window.left,
                  window.right, 2) &
        find_span(&out->row, &out->row_count, c[0].y, c[1].y, c[2].y, window.top, window.bottom, 1);
    lanes &= EW_F32X8_SIGNS(covers);
    if (!lanes)
        return 0;
    ew_i32x8 x = (out->column & covers >> 31) * (4 * EW_SUBSAMPLES) + EW_SUBSAMPLES / 2;
    ew_i32x8 y = (out->row & covers >> 31) * (2 * EW_SUBSAMPLES) + EW_SUBSAMPLES / 2;
    ew_i32x8 flip = (ew_i32x8)area >> 31;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        const ew_raster_vertices *from = &c[e], *to = &c[(e + 1) % 3];
        ew_i32x8 rest;
        out->across[e] = ((from->y - to->y) ^ flip) - flip;
        out->down[e] = ((to->x - from->x) ^ flip) - flip;
        out->start[e] = ew_exact_sum(&rest, out->across[e], x - from->x, out->down[e], y - from->y);
        out->start[e] += (rest - 1) >> 31;
    }
    set_up_depths(out, buffer, c, 1 / area, x, y);
    return lanes;
}

/* One triangle's values at the samples of a block, or the step from one block to another. */
typedef struct {
    ew_i32x8 edges[3];
    ew_f32x8 rise; /* of reversed Z from the first sample: a small value rounds more finely */
} block_values;

/* One triangle, copied out of the setup because a store to the buffer might alias that. */
typedef struct {
    block_values first, across, down;
    ew_f32x8 least, most; /* bounds on the reversed Z at the first sample */
    ew_f32x8 *blocks;
    int32_t columns, rows;
} triangle_scan;

EW_SIMD_INLINE block_values values_at(const triangle_setup *all, unsigned lane, ew_i32x8 x,
                                      ew_i32x8 y)
{
    block_values at;
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        at.edges[e] = x * all->across[e][lane] + y * all->down[e][lane];
    at.rise = EW_TO_FLOATS(x) * all->z_across[lane] + EW_TO_FLOATS(y) * all->z_down[lane];
    return at;
}

EW_SIMD_INLINE block_values step_of(unsigned lane, const ew_i32x8 edges[3],
                                    const ew_f32x8 *reversed_z, int32_t samples)
{
    ew_i32x8 none = {0};
    return (block_values){{none + samples * edges[0][lane], none + samples * edges[1][lane],
                           none + samples * edges[2][lane]},
                          ew_f32x8_splat(samples * (*reversed_z)[lane])};
}

EW_SIMD_INLINE triangle_scan scan_of(ew_depth_buffer *buffer, const triangle_setup *all,
                                     unsigned lane)
{
    triangle_scan one = {values_at(all, lane, lane_x, lane_y),
                         step_of(lane, all->across, &all->z_across, 4),
                         step_of(lane, all->down, &all->z_down, 2),
                         ew_f32x8_splat(all->reversed_z[lane] - all->error[lane]),
                         ew_f32x8_splat(all->reversed_z[lane] + all->error[lane]),
                         &buffer->blocks[all->row[lane]][all->column[lane]],
                         all->column_count[lane],
                         all->row_count[lane]};
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++)
        one.first.edges[e] += all->start[e][lane];
    return one;
}

EW_SIMD_INLINE block_values stepped(block_values at, block_values step, int32_t count)
{
    return (block_values){{at.edges[0] + count * step.edges[0], at.edges[1] + count * step.edges[1],
                           at.edges[2] + count * step.edges[2]},
                          at.rise + (float)count * step.rise};
}

/* The depth test of one block. The sign is clear for each sample that may pass. */
EW_SIMD_INLINE ew_i32x8 scan_block(ew_f32x8 *block, const triangle_scan *one, block_values at,
                                   bool writes)
{
    ew_f32x8 held = *block;
    ew_i32x8 edge = ew_i32x8_min(at.edges[0], ew_i32x8_min(at.edges[1], at.edges[2]));
    if (writes)
        *block = ew_f32x8_max((ew_f32x8)(~(edge >> 31) & (ew_i32x8)(one->least + at.rise)), held);
    return (edge + 1) | (ew_i32x8)(one->most + at.rise - held);
}

/* Most triangles are narrow. Taking them two blocks at a time leaves one loop to mispredict. */
EW_SIMD_INLINE bool scan_narrow(const triangle_scan *one, bool writes)
{
    block_values left = one->first;
    ew_i32x8 hidden = ~(ew_i32x8){0};
    ew_f32x8 *blocks = one->blocks;
    for (int32_t row = 0; row < one->rows; row++, blocks += EW_BLOCK_ROW) {
        hidden &= scan_block(blocks, one, left, writes);
        hidden &= scan_block(blocks + 1, one, stepped(left, one->across, 1), writes);
        left = stepped(left, one->down, 1);
    }
    return ew_i32x8_any(~hidden);
}

/* For eight rows of blocks, the columns that are not wholly outside an edge. */
EW_SIMD_INLINE void narrow_rows(ew_i32x8 *first, ew_i32x8 *end, const triangle_setup *all,
                                unsigned lane, int32_t row)
{
    ew_f32x8 y = EW_TO_FLOATS(2 * (row + EW_LANE_NUMBERS));
    float width = 4.0f * all->column_count[lane];
    ew_f32x8 low = {0}, high = ew_f32x8_splat(width - 1);
#pragma GCC unroll 3
    for (int e = 0; e < 3; e++) {
        float across = all->across[e][lane], down = all->down[e][lane];
        float start = all->start[e][lane];
        /* The last term covers the rounding of all the others. */
        ew_f32x8 most =
            start + y * down + (ew_max(down, 0) + 1 + (fabsf(start) + y * fabsf(down)) * 0x1p-21f);
        if (across > 0)
            low = ew_f32x8_max(low, most * (-1 / across));
        else if (across < 0)
            high = ew_f32x8_min(high, most * (-1 / across));
    }
    *first = EW_TO_INTS(ew_f32x8_clamp(low - 0.01f, 0, width)) >> 2;
    *end = EW_TO_INTS(ew_f32x8_clamp(high + 4.01f, 0, width + 3)) >> 2;
}

EW_SIMD_INLINE bool scan_wide(const triangle_scan *one, const triangle_setup *all, unsigned lane,
                              bool writes)
{
    ew_i32x8 first = {0}, end = first + one->columns, hidden = ~first;
    block_values left = one->first;
    ew_f32x8 *blocks = one->blocks;
    for (int32_t row = 0; row < one->rows; row++, blocks += EW_BLOCK_ROW) {
        if (one->columns > NARROWING_BLOCKS && row % EW_LANES == 0)
            narrow_rows(&first, &end, all, lane, row);
        int32_t column = first[row % EW_LANES], last = end[row % EW_LANES];
        for (block_values at = stepped(left, one->across, column); column < last; column++) {
            hidden &= scan_block(blocks + column, one, at, writes);
            at = stepped(at, one->across, 1);
        }
        if (!writes && ew_i32x8_any(~hidden))
            return true;
        left = stepped(left, one->down, 1);
    }
    return ew_i32x8_any(~hidden);
}

EW_SIMD_INLINE unsigned scan_all(ew_depth_buffer *buffer, const ew_raster_vertices corners[3],
                                 unsigned lanes, bool writes)
{
    triangle_setup all;
    unsigned shown = 0;
    for (lanes = set_up(&all, buffer, corners, lanes); lanes;) {
        unsigned lane = ew_lanes_take(&lanes);
        triangle_scan one = scan_of(buffer, &all, lane);
        bool shows =
            one.columns <= 2 ? scan_narrow(&one, writes) : scan_wide(&one, &all, lane, writes);
        shown |= (unsigned)shows << lane;
    }
    return shown;
}

EW_SIMD_KERNEL unsigned ew_depth_buffer_test_lines(const ew_depth_buffer *buffer,
                                                   const ew_raster_vertices ends[2], int32_t reach,
                                                   unsigned lanes)
{
    const ew_raster_vertices *a = &ends[0], *b = &ends[1];
    ew_rect window = buffer->window;
    ew_i32x8 column, columns, row, rows;
    ew_i32x8 left = ew_i32x8_min(a->x, b->x) - reach, right = ew_i32x8_max(a->x, b->x) + reach;
    ew_i32x8 top = ew_i32x8_min(a->y, b->y) - reach, bottom = ew_i32x8_max(a->y, b->y) + reach;
    ew_i32x8 covers =
        find_span(&column, &columns, left, left, right, window.left, window.right, 2) &
        find_span(&row, &rows, top, top, bottom, window.top, window.bottom, 1);
    lanes &= EW_F32X8_SIGNS(covers);
    ew_f32x8 nearest = ew_f32x8_max(a->reversed_z, b->reversed_z) * (1 + buffer->relative_error) +
                       buffer->absolute_error;
    /* Always three columns: a loop of varying length would be slower. */
    for (unsigned small = lanes & EW_F32X8_SIGNS((columns - 4) & (rows - 9)); small;) {
        unsigned lane = ew_lanes_take(&small);
        int32_t last = columns[lane] - 1;
        ew_i32x8 hidden = ~(ew_i32x8){0};
        for (int32_t r = row[lane]; r < row[lane] + rows[lane]; r++) {
            const ew_f32x8 *blocks = &buffer->blocks[r][column[lane]];
            hidden &= (ew_i32x8)(nearest[lane] - blocks[0]) &
                      (ew_i32x8)(nearest[lane] - blocks[last / 2]) &
                      (ew_i32x8)(nearest[lane] - blocks[last]);
        }
        lanes ^= (unsigned)!ew_i32x8_any(~hidden) << lane;
    }
    return lanes;
}

EW_SIMD_KERNEL static unsigned test_triangles(ew_depth_buffer *buffer,
                                              const ew_raster_vertices corners[3], unsigned lanes)
{
    return scan_all(buffer, corners, lanes, false);
}

EW_SIMD_KERNEL static unsigned add_triangles(ew_depth_buffer *buffer,
                                             const ew_raster_vertices corners[3], unsigned lanes)
{
    return scan_all(buffer, corners, lanes, true);
}

unsigned ew_depth_buffer_test_triangles(ew_depth_buffer *buffer,
                                        const ew_raster_vertices corners[3], unsigned lanes,
                                        bool writes)
{
    if (!lanes)
        return 0;
    return writes ? add_triangles(buffer, corners, lanes) : test_triangles(buffer, corners, lanes);
}
