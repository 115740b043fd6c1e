/* All that OpenGL gets for one tile: lit triangles, in samples from the tile's top left. */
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
    float light, fade; /* of a print */
} ew_mapping;

typedef struct {
    ew_screen_vertex vertex[3];
} ew_screen_triangle;

/* Maps below EW_FINISH_COUNT are reflection maps; the stage's prints follow. */
typedef struct {
    ew_mapping vertex[3];
} ew_mapped_triangle;

/* The last two lists are empty, or as long as the first. */
typedef struct {
    EW_LIST(ew_screen_triangle) triangles;
    EW_LIST(ew_mapped_triangle) mappings;
    EW_LIST(uint32_t) maps;
} ew_stream;

typedef enum {
    EW_STREAM_PLAIN,
    EW_STREAM_MAPPED,
    EW_STREAM_LINES,
    EW_STREAM_FAINT_LINES, /* blended */
    EW_STREAM_GLASS,
    EW_STREAM_MAPPED_GLASS,
    EW_STREAM_COUNT
} ew_stream_kind;

typedef struct {
    ew_stream streams[EW_STREAM_COUNT];
    ew_rect drawn;           /* encloses the samples that are drawn on */
    float farthest, nearest; /* bounds on the nearness of what is drawn */
    uint8_t least_glass_alpha;
} ew_draw_list;

#endif
