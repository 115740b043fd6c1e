/* A depth buffer on the CPU, which proves triangles and boxes hidden before OpenGL sees them.
 *
 * It works on the very positions that OpenGL is given, so it agrees on which samples a triangle
 * covers. Where OpenGL is free to decide, at a sample exactly on an edge or between depths that are
 * equal but for rounding, it takes a triangle to be seen and to hide nothing. */
#ifndef EW_RENDER_OCCLUSION_H
#define EW_RENDER_OCCLUSION_H

#include "render/lanes.h"
#include "render/lens.h"

/* A corner lies within this many samples of the middle of the tile, across and down, or half as
 * many again on a line. That keeps edge functions within 32 bits. */
#define EW_GUARD_BAND 1024

typedef struct {
    int32_t x, y; /* subsamples from the top left of the tile */
    float nearness;
} ew_corner;

typedef struct {
    /* In blocks of 4 by 2 samples: the least nearness that OpenGL can have there. Rows are padded,
     * since at a distance of exactly 4096 bytes they would evict each other from the cache. */
    ew_wide blocks[EW_TILE_SIDE / 2][EW_TILE_SIDE / 4 + 6];
    /* In cells of 4 by 4 blocks: a bound below their samples. It is raised by the tests that find
     * it too low, and since samples only ever come nearer, it is never wrong. */
    float cells[EW_TILE_SIDE / 8][EW_TILE_SIDE / 16 + EW_LANES];
    ew_rect window; /* the samples that matter */
    float absolute_error, relative_error;
} ew_occlusion;

void ew_occlusion_clear(ew_occlusion *buffer, ew_rect window, const ew_lens *lens);

/* Whether a sample of the rectangle may show something of that nearness. */
bool ew_occlusion_shows_rect(ew_occlusion *buffer, ew_rect rect, float nearness);

/* The same for what lies within a box, if lines there reach so many samples further and are pulled.
 * Corner k is at the far end of axis i where bit i of k is set. Its x and y are in samples from the
 * top left of the tile, and z is its nearness. */
bool ew_occlusion_shows_box(ew_occlusion *buffer, const ew_points *corners, float reach,
                            ew_pull pull);

/* Whether a sample may show the triangle, which runs clockwise on the screen. */
bool ew_occlusion_shows(const ew_occlusion *buffer, const ew_corner corners[3]);

/* The same, and the triangle hides what is behind it from now on. */
bool ew_occlusion_add(ew_occlusion *buffer, const ew_corner corners[3]);

/* Positive when the corners run clockwise on the screen. */
static inline int64_t ew_corners_turn(ew_corner a, ew_corner b, ew_corner c)
{
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

/* The samples whose middles lie within those bounds, in subsamples. */
static inline ew_rect ew_samples_within(int32_t left, int32_t top, int32_t right, int32_t bottom)
{
    return (ew_rect){(left + 127) >> 8, (top + 127) >> 8, (right + 128) >> 8, (bottom + 128) >> 8};
}

static inline ew_rect ew_samples_round(const ew_corner c[3])
{
    return ew_samples_within(ew_min_int(c[0].x, ew_min_int(c[1].x, c[2].x)),
                             ew_min_int(c[0].y, ew_min_int(c[1].y, c[2].y)),
                             ew_max_int(c[0].x, ew_max_int(c[1].x, c[2].x)),
                             ew_max_int(c[0].y, ew_max_int(c[1].y, c[2].y)));
}

#endif
