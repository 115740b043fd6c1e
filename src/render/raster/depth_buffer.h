/* A depth buffer on the CPU, which proves triangles and boxes hidden before OpenGL sees them.
 *
 * It works on the very positions that OpenGL is given, so it agrees on which samples a triangle
 * covers. Where OpenGL is free to decide, at a sample exactly on an edge or between depths that are
 * equal but for rounding, it takes a triangle to be seen and to hide nothing. */
#ifndef EW_RENDER_RASTER_DEPTH_BUFFER_H
#define EW_RENDER_RASTER_DEPTH_BUFFER_H

#include "base/f32x8.h"
#include "render/raster/viewport.h"

/* A corner lies within this many samples of the middle of the tile, across and down, or half as
 * many again on a line. That keeps edge functions within 32 bits. */
#define EW_GUARD_BAND 1024

typedef struct {
    int32_t x, y; /* subsamples from the top left of the tile */
    float reversed_z;
} ew_raster_vertex;

typedef struct {
    ew_i32x8 x, y;
    ew_f32x8 reversed_z;
} ew_raster_vertices;

/* Blocks in a row. At a distance of exactly 4096 bytes, rows would evict each other from the cache.
 */
#define EW_BLOCK_ROW (EW_TILE_SIDE / 4 + 6)

typedef struct {
    /* In blocks of 4 by 2 samples: the least nearness that OpenGL can have there. */
    ew_f32x8 (*blocks)[EW_BLOCK_ROW];
    char storage[sizeof(ew_f32x8) *
                 (EW_TILE_SIDE / 2 * EW_BLOCK_ROW + 1)]; /* with room to align them */
    /* In cells of 4 by 4 blocks: a bound below their samples. It is raised by the tests that find
     * it too low, and since samples only ever come nearer, it is never wrong. */
    float cells[EW_TILE_SIDE / 8][EW_TILE_SIDE / 16 + EW_LANES];
    ew_rect window; /* the samples that matter */
    float absolute_error, relative_error;
} ew_depth_buffer;

void ew_depth_buffer_clear(ew_depth_buffer *buffer, ew_rect window, const ew_viewport *viewport);

/* Whether a sample of the rectangle may show something of that nearness. */
bool ew_depth_buffer_shows_rect(ew_depth_buffer *buffer, ew_rect rect, float reversed_z);

/* The same for what lies within a box, if lines there reach so many samples further and are pulled.
 * Corner k is at the far end of axis i where bit i of k is set. Its x and y are in samples from the
 * top left of the tile, and z is its nearness. */
bool ew_depth_buffer_shows_box(ew_depth_buffer *buffer, const ew_vec3x8 *corners, float reach,
                               ew_depth_bias bias);

/* Of the given lanes, those whose lines may show within `reach` subsamples. A rough, quick test. */
unsigned ew_depth_buffer_shows_lines(const ew_depth_buffer *buffer,
                                     const ew_raster_vertices ends[2], int32_t reach,
                                     unsigned lanes);

/* Of the given lanes, those whose triangles may show in some sample. */
unsigned ew_depth_buffer_shows(ew_depth_buffer *buffer, const ew_raster_vertices corners[3],
                               unsigned lanes);

/* The same, and each triangle hides what is behind it from then on. */
unsigned ew_depth_buffer_add(ew_depth_buffer *buffer, const ew_raster_vertices corners[3],
                             unsigned lanes);

/* a * b + c * d, exactly, as 256 times the result and a rest from 0 to 255. */
EW_SIMD_INLINE ew_i32x8 ew_exact_sum(ew_i32x8 *rest, ew_i32x8 a, ew_i32x8 b, ew_i32x8 c, ew_i32x8 d)
{
    ew_i32x8 low = a * (b & 255) + c * (d & 255);
    *rest = low & 255;
    return a * (b >> 8) + c * (d >> 8) + (low >> 8);
}

/* Twice the area, which is positive when the corners run clockwise. Its sign is exact. */
EW_SIMD_INLINE ew_f32x8 ew_corners_turn(const ew_raster_vertices c[3])
{
    ew_i32x8 rest;
    ew_i32x8 high =
        ew_exact_sum(&rest, c[1].x - c[0].x, c[2].y - c[0].y, c[0].y - c[1].y, c[2].x - c[0].x);
    return EW_TO_FLOATS(high) * 256 + EW_TO_FLOATS(rest);
}

#endif
