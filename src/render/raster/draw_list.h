/* All that OpenGL gets for one tile: vertex streams of lit triangles, in samples from its top left.
 */
#ifndef EW_RENDER_RASTER_DRAW_LIST_H
#define EW_RENDER_RASTER_DRAW_LIST_H

#include "base/arena.h"
#include "render/raster/viewport.h"
#include "render/shade/shading.h"

typedef struct {
    float x, y, reversed_z;
    ew_rgba color; /* premultiplied */
} ew_screen_vertex;

/* The texture coordinates are u / q and v / q, which makes them right in perspective. */
typedef struct {
    float u, v, q;
    float light, fade; /* of a decal texture */
} ew_texture_coords;

typedef struct {
    ew_screen_vertex vertex[3];
} ew_screen_triangle;

typedef struct {
    ew_texture_coords vertex[3];
} ew_mapped_triangle;

/* The last two lists are empty, or as long as the first. Maps below EW_FINISH_COUNT are reflection
 * maps; the scene's textures follow. */
typedef struct {
    EW_LIST(ew_screen_triangle) triangles;
    EW_LIST(ew_mapped_triangle) texture_coords;
    EW_LIST(uint32_t) maps;
} ew_vertex_stream;

typedef enum {
    EW_STREAM_PLAIN,
    EW_STREAM_MAPPED,
    EW_STREAM_LINES,
    EW_STREAM_FAINT_LINES, /* blended */
    EW_STREAM_TRANSPARENT,
    EW_STREAM_MAPPED_TRANSPARENT,
    EW_STREAM_COUNT
} ew_stream_kind;

typedef struct {
    ew_vertex_stream streams[EW_STREAM_COUNT];
    ew_rect drawn;           /* the screen-space AABB of what is drawn */
    float farthest, nearest; /* bounds on its reversed Z */
    uint8_t least_alpha;
} ew_draw_list;

#endif
