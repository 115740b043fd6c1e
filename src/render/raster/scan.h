/* Block traversal: visits the blocks of 4 by 4 samples that a convex shape may cover. A shape is
 * evaluated afresh at each sample, so no value depends on the window or on the vector's width. */
#ifndef EW_RENDER_RASTER_SCAN_H
#define EW_RENDER_RASTER_SCAN_H

#include "base/f32xn.h"
#include "render/raster/clip.h"
#include "render/visibility.h"

/* An AABB of more blocks than this is first narrowed, row by row. */
#define EW_FEW_BLOCKS 16

/* The samples in the tile of the vector that starts so far into a block. */
EW_SIMD_INLINE ew_i32xn ew_sample_x(int32_t column, int part)
{
    ew_i32xn place = EW_LANE_INDEX + part;
    return ((place & 1) | (place >> 1 & 2)) + 4 * column;
}

EW_SIMD_INLINE ew_i32xn ew_sample_y(int32_t row, int part)
{
    ew_i32xn place = EW_LANE_INDEX + part;
    return ((place >> 1 & 1) | (place >> 2 & 2)) + 4 * row;
}

/* The scissored AABBs of shapes, in blocks. */
typedef struct {
    ew_i32xn left, top, right, bottom;
} ew_block_bounds;

/* Takes AABBs in subsamples, and returns the lanes that hold a sample of the window. */
EW_SIMD_INLINE unsigned ew_find_blocks(ew_block_bounds *out, ew_block_bounds box, ew_rect window)
{
    ew_i32xn left = ew_i32xn_max((box.left + 127) >> 8, ew_i32xn_splat(window.left));
    ew_i32xn top = ew_i32xn_max((box.top + 127) >> 8, ew_i32xn_splat(window.top));
    ew_i32xn right = ew_i32xn_min((box.right + 128) >> 8, ew_i32xn_splat(window.right));
    ew_i32xn bottom = ew_i32xn_min((box.bottom + 128) >> 8, ew_i32xn_splat(window.bottom));
    *out = (ew_block_bounds){left >> 2, top >> 2, (right + 3) >> 2, (bottom + 3) >> 2};
    return ew_mask_lanes((left - right) & (top - bottom));
}

/* A sample may be inside only where start + x * across + y * down is at least 0. */
typedef struct {
    float start, across, down;
} ew_half_plane;

/* For as many rows of blocks as there are lanes, the columns that are not wholly outside. */
EW_SIMD_INLINE void ew_narrow_rows(ew_i32xn *first, ew_i32xn *end, const ew_half_plane edges[3],
                                   ew_rect blocks, int32_t row)
{
    ew_f32xn y = EW_FLOATS(4 * (row + EW_LANE_INDEX));
    float left = 4.0f * blocks.left, right = 4.0f * blocks.right;
    ew_f32xn low = ew_f32xn_splat(left), high = ew_f32xn_splat(right - 1);
    EW_UNROLLED
    for (const ew_half_plane *edge = edges; edge < edges + 3; edge++) {
        /* The last term covers the rounding of all the others. */
        ew_f32xn most = edge->start + y * edge->down +
                        (3 * ew_max(edge->down, 0) +
                         (fabsf(edge->start) + EW_TILE_SIDE * fabsf(edge->down)) * 0x1p-21f);
        ew_f32xn x = most * (-1 / edge->across);
        low = ew_f32xn_select(ew_f32xn_splat(edge->across) > 0, ew_f32xn_max(x, low), low);
        high = ew_f32xn_select(ew_f32xn_splat(edge->across) < 0, ew_f32xn_min(x, high), high);
    }
    *first = EW_INTS(ew_f32xn_clamp(low + 0.99f, left, right)) >> 2;
    *end = ew_i32xn_max(EW_INTS(ew_f32xn_clamp(high + 4.01f, left, right + 3)) >> 2, *first);
}

/* Lists blocks as 256 * row + column. One flat loop over them mispredicts less than two would. */
EW_SIMD_INLINE size_t ew_list_blocks(int32_t *list, const ew_half_plane edges[3], ew_rect blocks)
{
    size_t count = 0;
    for (int32_t top = blocks.top; top < blocks.bottom; top += EW_WIDTH) {
        ew_i32xn first, end;
        ew_narrow_rows(&first, &end, edges, blocks, top);
        ew_i32xn lengths = end - first, starts = first + 256 * (top + EW_LANE_INDEX);
        for (int32_t row = 0; row < ew_min_int(blocks.bottom - top, EW_WIDTH); row++) {
            int32_t done = 0;
            do {
                *(ew_i32xn *)&list[count + done] = starts[row] + done + EW_LANE_INDEX;
                done += EW_WIDTH;
            } while (done < lengths[row]);
            count += lengths[row];
        }
    }
    return count;
}

/* Draws one vector of samples, which starts at that index of a plane. Those that it leaves come
 * back negative. */
typedef ew_i32xn ew_shape_draw(const void *shape, size_t index, ew_i32xn x, ew_i32xn y);
typedef void ew_shape_edges(ew_half_plane edges[3], const void *shape);

EW_SIMD_INLINE ew_i32xn ew_draw_block(ew_shape_draw *draw, const void *shape, int32_t column,
                                      int32_t row)
{
    ew_i32xn fails = ew_i32xn_splat(-1);
    EW_UNROLLED
    for (int part = 0; part < EW_BLOCK; part += EW_WIDTH)
        fails &= draw(shape, ew_block_index(column, row) + part, ew_sample_x(column, part),
                      ew_sample_y(row, part));
    return fails;
}

/* Returns whether the shape in that lane wrote any sample. Both functions must be inline. */
EW_SIMD_INLINE bool ew_scan(const ew_block_bounds *all, unsigned lane, ew_shape_draw *draw,
                            ew_shape_edges *find_edges, const void *shape)
{
    ew_rect blocks = {all->left[lane], all->top[lane], all->right[lane], all->bottom[lane]};
    int32_t count = (blocks.right - blocks.left) * (blocks.bottom - blocks.top);
    ew_i32xn fails = ew_i32xn_splat(-1);
    if (count <= EW_FEW_BLOCKS) {
        int32_t column = blocks.left, row = blocks.top;
        do {
            fails &= ew_draw_block(draw, shape, column, row);
            bool wraps = ++column == blocks.right;
            row += wraps;
            column -= -(int32_t)wraps & (blocks.right - blocks.left);
        } while (--count);
    } else {
        ew_half_plane edges[3];
        find_edges(edges, shape);
        int32_t list[EW_TILE_SIDE * EW_TILE_SIDE / EW_BLOCK + EW_WIDTH];
        size_t listed = ew_list_blocks(list, edges, blocks);
        for (size_t i = 0; i < listed; i++)
            fails &= ew_draw_block(draw, shape, list[i] & 255, list[i] >> 8);
    }
    return ew_mask_lanes(~fails);
}

#endif
