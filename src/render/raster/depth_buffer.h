/* Occlusion culling with a software depth buffer and one level of hierarchical Z (Greene, Kass and
 * Miller, 1993). Triangles are rasterised by edge functions (Pineda, 1988), eight samples at a
 * time.
 *
 * It gets the very positions that OpenGL does, so the two agree on coverage. It is conservative
 * where OpenGL is free to decide: it has no top-left rule, so at a sample exactly on an edge, as
 * between depths that are equal but for rounding, a triangle counts as visible and occludes
 * nothing. */
#ifndef EW_RENDER_RASTER_DEPTH_BUFFER_H
#define EW_RENDER_RASTER_DEPTH_BUFFER_H

#include "base/f32x8.h"
#include "render/raster/viewport.h"

/* Vertices are clipped to within this many samples of the middle of the tile, across and down; a
 * wide line reaches half as far again. That keeps edge functions within 32 bits. */
#define EW_GUARD_BAND 1024

typedef struct {
    int32_t x, y; /* subsamples from the top left of the tile */
    float reversed_z;
} ew_raster_vertex;

typedef struct {
    ew_i32x8 x, y;
    ew_f32x8 reversed_z;
} ew_raster_vertices;

/* Blocks in a row. Rows exactly 4096 bytes apart would evict each other from the cache. */
#define EW_BLOCK_ROW (EW_TILE_SIDE / 4 + 6)

typedef struct {
    /* In blocks of 4 by 2 samples: a lower bound on the reversed Z that OpenGL has. */
    ew_f32x8 (*blocks)[EW_BLOCK_ROW];
    char storage[sizeof(ew_f32x8) * (EW_TILE_SIDE / 2 * EW_BLOCK_ROW + 1)]; /* + 1 to align */
    /* A lower bound for each cell of 4 by 4 blocks. It is updated lazily, by the tests that find it
     * too low, which is safe because samples only ever come nearer. */
    float hi_z[EW_TILE_SIDE / 8][EW_TILE_SIDE / 16 + EW_LANES];
    ew_rect window; /* the scissor rectangle */
    float absolute_error, relative_error;
} ew_depth_buffer;

void ew_depth_buffer_clear(ew_depth_buffer *buffer, ew_rect window, const ew_viewport *viewport);

/* Whether something at that depth may be visible anywhere in the rectangle. */
bool ew_depth_buffer_test_rect(ew_depth_buffer *buffer, ew_rect rect, float reversed_z);

/* The same for the contents of a projected box, dilated by `reach` samples and depth-biased. Corner
 * k is at the far end of axis i where bit i of k is set. Its x and y are in samples from the top
 * left of the tile, and its z is reversed Z. */
bool ew_depth_buffer_test_box(ew_depth_buffer *buffer, const ew_vec3x8 *corners, float reach,
                              ew_depth_bias bias);

/* The lanes whose lines may be visible, by their screen-space AABBs plus `reach` subsamples. */
unsigned ew_depth_buffer_test_lines(const ew_depth_buffer *buffer, const ew_raster_vertices ends[2],
                                    int32_t reach, unsigned lanes);

/* The lanes whose triangles may be visible. With `writes`, they occlude from then on. */
unsigned ew_depth_buffer_test_triangles(ew_depth_buffer *buffer,
                                        const ew_raster_vertices corners[3], unsigned lanes,
                                        bool writes);

/* a * b + c * d, exactly, as 256 times the result and a remainder from 0 to 255. */
EW_SIMD_INLINE ew_i32x8 ew_exact_sum(ew_i32x8 *rest, ew_i32x8 a, ew_i32x8 b, ew_i32x8 c, ew_i32x8 d)
{
    ew_i32x8 low = a * (b & 255) + c * (d & 255);
    *rest = low & 255;
    return a * (b >> 8) + c * (d >> 8) + (low >> 8);
}

/* Twice the area, which is positive when the corners run clockwise. Its sign is exact. */
EW_SIMD_INLINE ew_f32x8 ew_signed_area(const ew_raster_vertices c[3])
{
    ew_i32x8 rest;
    ew_i32x8 high =
        ew_exact_sum(&rest, c[1].x - c[0].x, c[2].y - c[0].y, c[0].y - c[1].y, c[2].x - c[0].x);
    return EW_TO_FLOATS(high) * 256 + EW_TO_FLOATS(rest);
}

#endif
