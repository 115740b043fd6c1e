/* Boxes are tested by planes that bound their depth. */
#include "render/raster/hi_z.h"

#include "render/raster/scan.h"

/* Up to so many blocks are quicker to test directly than through the cells. */
#define FEW_BLOCKS 16

/* What is tested lies behind all of these planes. Each has its depth gradient as x and y, and its
 * reversed Z at the first sample of the first block as z. */
typedef struct {
    ew_rect blocks;
    ew_vec3 planes[3];
    int plane_count;
} depth_bound;

EW_SIMD_INLINE ew_i32xn passes_bound(ew_f32xn held, const depth_bound *bound, ew_f32xn x,
                                     ew_f32xn y)
{
    ew_i32xn passes = ew_i32xn_splat(-1);
    EW_UNROLLED
    for (int i = 0; i < bound->plane_count; i++)
        passes &= held <= bound->planes[i].z + y * bound->planes[i].y + x * bound->planes[i].x;
    return passes;
}

EW_SIMD_INLINE bool test_blocks(const ew_hi_z *hi_z, const depth_bound *bound, ew_rect blocks)
{
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        ew_i32xn shows = {0};
        for (int32_t column = blocks.left; column < blocks.right; column++) {
            EW_UNROLLED
            for (int part = 0; part < EW_BLOCK; part += EW_WIDTH)
                shows |= passes_bound(
                    *(const ew_f32xn *)&hi_z->depth[ew_block_index(column, row) + part], bound,
                    EW_FLOATS(ew_sample_x(column - bound->blocks.left, part)),
                    EW_FLOATS(ew_sample_y(row - bound->blocks.top, part)));
        }
        if (ew_mask_lanes(shows))
            return true;
    }
    return false;
}

EW_SIMD_INLINE bool test_cell(ew_hi_z *hi_z, const depth_bound *bound, int32_t row, int32_t column)
{
    ew_rect blocks = {4 * column, 4 * row, 4 * column + 4, 4 * row + 4};
    if (test_blocks(hi_z, bound, ew_rect_intersect(blocks, bound->blocks)))
        return true;
    /* What the buffer holds beyond the window can only lower the bound. */
    ew_f32xn least = ew_f32xn_splat(FLT_MAX);
    for (int32_t y = blocks.top; y < blocks.bottom; y++) {
        const float *depth = &hi_z->depth[ew_block_index(blocks.left, y)];
        EW_UNROLLED
        for (int i = 0; i < 4 * EW_BLOCK; i += EW_WIDTH)
            least = ew_f32xn_min(*(const ew_f32xn *)&depth[i], least);
    }
    hi_z->cells[row][column] = ew_f32xn_reduce_min(least);
    return false;
}

EW_SIMD_INLINE bool test_bound(ew_hi_z *hi_z, const depth_bound *bound)
{
    ew_rect blocks = bound->blocks, cells = ew_rect_cells(blocks, 4);
    if ((blocks.right - blocks.left) * (blocks.bottom - blocks.top) <= FEW_BLOCKS)
        return test_blocks(hi_z, bound, blocks);
    depth_bound widened = *bound; /* to the nearest that each plane comes within a cell */
    for (int i = 0; i < bound->plane_count; i++)
        widened.planes[i].z += 15 * (ew_max(bound->planes[i].x, 0) + ew_max(bound->planes[i].y, 0));
    for (int32_t row = cells.top; row < cells.bottom; row++)
        for (int32_t first = cells.left & -EW_WIDTH; first < cells.right; first += EW_WIDTH) {
            ew_i32xn columns = first + EW_LANE_INDEX;
            ew_i32xn doubtful = passes_bound(*(const ew_f32xn *)&hi_z->cells[row][first], &widened,
                                             EW_FLOATS(16 * columns - 4 * blocks.left),
                                             ew_f32xn_splat((float)(16 * row - 4 * blocks.top)));
            doubtful &= (columns >= cells.left) & (columns < cells.right);
            for (unsigned lanes = ew_mask_lanes(doubtful); lanes;)
                if (test_cell(hi_z, bound, row, first + (int32_t)ew_lanes_take(&lanes)))
                    return true;
        }
    return false;
}

bool EW_WIDE(ew_rect_may_show)(ew_hi_z *hi_z, ew_rect rect, float reversed_z)
{
    rect = ew_rect_intersect(rect, hi_z->window);
    if (ew_rect_is_empty(rect))
        return false;
    reversed_z += hi_z->absolute_error + hi_z->relative_error * reversed_z;
    return test_bound(hi_z, &(depth_bound){ew_rect_cells(rect, 4), {{0, 0, reversed_z}}, 1});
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

bool EW_WIDE(ew_box_may_show)(ew_hi_z *hi_z, const ew_vec3x8 *corners, float reach,
                              ew_depth_bias bias)
{
    ew_f32x8 x = ew_f32x8_clamp(corners->x, -EW_GUARD_BAND, EW_GUARD_BAND);
    ew_f32x8 y = ew_f32x8_clamp(corners->y, -EW_GUARD_BAND, EW_GUARD_BAND);
    ew_rect rect = {(int32_t)(ew_f32x8_reduce_min(x) - reach + 0.5f),
                    (int32_t)(ew_f32x8_reduce_min(y) - reach + 0.5f),
                    (int32_t)(ew_f32x8_reduce_max(x) + reach + 0.5f),
                    (int32_t)(ew_f32x8_reduce_max(y) + reach + 0.5f)};
    rect = ew_rect_intersect(rect, hi_z->window);
    if (ew_rect_is_empty(rect))
        return false;
    ew_rect blocks = ew_rect_cells(rect, 4);
    ew_vec3x8 local = {corners->x - (4 * blocks.left + 0.5f), corners->y - (4 * blocks.top + 0.5f),
                       corners->z * bias.gain + bias.offset};
    float nearest = ew_f32x8_reduce_max(local.z);
    local.z += hi_z->absolute_error + hi_z->relative_error * nearest;
    int k =
        (local.z[1] > local.z[0]) | (local.z[2] > local.z[0]) << 1 | (local.z[4] > local.z[0]) << 2;
    depth_bound bound = {blocks, .plane_count = 3};
    for (int axis = 0; axis < 3; axis++)
        bound.planes[axis] = bounding_plane(&local, k, axis, reach);
    return test_bound(hi_z, &bound);
}
