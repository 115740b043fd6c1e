/* The visibility buffer (Burns and Hunt, 2013), and the back ends that fill it. It holds the depth
 * and the primitive at each sample of a tile, and no colour. */
#ifndef EW_RENDER_VISIBILITY_H
#define EW_RENDER_VISIBILITY_H

#include "render/visible_set.h"

/* A plane of the buffer is in blocks of 4 by 4 samples, a cache line each. Rows of blocks are
 * padded, since rows 4096 bytes apart would evict each other from the cache. */
#define EW_BLOCK 16
#define EW_BLOCK_ROW (EW_TILE_SIDE / 4 + 3)
#define EW_PLANE_SIZE (EW_TILE_SIDE / 4 * EW_BLOCK_ROW * EW_BLOCK)

/* Within a block the order is Morton's, which keeps each 2 by 2 samples together. */
#define EW_SAMPLE_INDEX(x, y)                                                                      \
    ((((y) >> 2) * EW_BLOCK_ROW + ((x) >> 2)) * EW_BLOCK + ((y)&2) * 4 + ((x)&2) * 2 +             \
     ((y)&1) * 2 + ((x)&1))

/* Where a block starts in a plane. */
static inline size_t ew_block_index(int32_t column, int32_t row)
{
    return (size_t)(row * EW_BLOCK_ROW + column) * EW_BLOCK;
}

typedef struct ew_visibility_buffer ew_visibility_buffer;

typedef enum {
    EW_LAYER_OPAQUE,      /* the nearest opaque face, and the nearest line in front of it */
    EW_LAYER_TRANSPARENT, /* the nearest transparent face in front of the faces of `opaque` */
    EW_LAYER_NEAREST,     /* the nearest of `triangles`, whatever their material */
    EW_LAYER_FIRST,       /* the first of `triangles`, at whatever depth */
    EW_LAYER_LAST,        /* the last of them */
} ew_layer_kind;

/* What a back end is asked for. Ties in depth go to what is drawn later. Lines, which often tie
 * where parts touch, go by mesh and then as in the visible set; transparent faces by instance. */
typedef struct {
    const ew_visible_set *visible;
    ew_rect tile;   /* in the samples of the picture; at most EW_TILE_SIDE each way */
    ew_rect window; /* the scissor rectangle, from the tile's top left */
    ew_layer_kind kind;
    const uint8_t *mask; /* NULL, or a plane: samples that are 0 in it stay empty */
    uint32_t slice;      /* of the viewport's depth slices, or EW_NONE for all depths */
    const ew_visibility_buffer *opaque;
    /* NULL, or the layer to peel off: only what comes after it counts, and where it is empty,
     * nothing. Transparent faces at one depth come one after another. */
    const ew_visibility_buffer *front;
    /* Of the last three kinds, whose scene is one instance: the triangles of one run
     * that are drawn, from both sides. */
    uint32_t run;
    ew_range triangles;
} ew_fill_job;

/* From what `to_eye` maps, to x * w, y * w and w in the samples of the job's tile. */
ew_affine ew_tile_projection(const ew_fill_job *job, const ew_affine *to_eye);

/* Primitives of one run of one instance. A pair may have several draws. */
typedef struct {
    uint32_t instance, run;
    uint32_t end; /* of faces: those from the last draw's end up to this one are its own */
} ew_draw_record;

#define EW_MAX_LINE_DRAWS (INT32_MAX / 256)

/* It is large, needs the alignment of its type, and is ready for use when zeroed. */
struct ew_visibility_buffer {
    _Alignas(64) float depth[EW_PLANE_SIZE]; /* reversed Z of the line, or else of the face */
    int32_t faces[EW_PLANE_SIZE];            /* 0, or 1 + an index in `triangles` */
    union {
        int32_t lines[EW_PLANE_SIZE]; /* 0, or 256 * (1 + an index in `line_draws`) + opacity */
        int32_t order[EW_PLANE_SIZE]; /* in other layers: the back end's own, for peeling */
    };
    float face_depth[EW_PLANE_SIZE]; /* without the lines; valid within `transparent` */

    ew_fill_job job;
    bool is_empty;       /* then the planes are undefined, as they always are beyond the window */
    ew_rect transparent; /* of an opaque layer: no transparent face shows outside this */
    EW_LIST(uint32_t) triangles; /* in their meshes; some may have been overdrawn */
    EW_LIST(ew_draw_record) face_draws, line_draws;
    ew_arena arena; /* holds the lists */
};

/* The caller frees the buffer's own arena. */
ew_status ew_visibility_buffer_new(ew_visibility_buffer **buffer, ew_arena *arena);

/* Gives the buffer its job, and leaves it empty. */
void ew_visibility_buffer_start(ew_visibility_buffer *buffer, const ew_fill_job *job);

/* Zeroes depths, faces and lines in the window, and out to the next multiple of four pixels. The
 * buffer is then not `is_empty`. */
void ew_visibility_buffer_clear(ew_visibility_buffer *buffer);

/* The draw that a face belongs to, given its number in the plane. */
const ew_draw_record *ew_face_draw(const ew_visibility_buffer *buffer, int32_t face);

/* The first member of a back end's state. */
typedef struct ew_rasteriser ew_rasteriser;

struct ew_rasteriser {
    /* Fills a buffer that has just been started. Many threads call it at once. */
    ew_status (*fill)(ew_visibility_buffer *buffer, ew_rasteriser *self, ew_error *error);
    /* Tells of a picture's own view before its tiles are filled, and with NULL that it is gone. May
     * be NULL. */
    ew_status (*set_view)(ew_rasteriser *self, const ew_visible_set *visible, ew_error *error);
    /* Drops what it keeps of a scene that has changed or is gone, without reading it. May be NULL.
     */
    void (*forget)(ew_rasteriser *self, const ew_raster_scene *scene);
};

#endif
