/* A drawing is made in stages, which hand on straight pieces of line: visibility.c cuts the lines
 * of a view into pieces, overlap.c trims those that coincide, stroke/chain.c chains them into
 * paths, and stroke/dashes.c lays the dashes along those. */
#ifndef EW_LINES_HIDDEN_PIECES_H
#define EW_LINES_HIDDEN_PIECES_H

#include "base/parallel.h"
#include "lines/hidden/spans.h"

/* Lines closer than this in the picture are one line, and a gap or a stub this short is dropped. */
#define EW_FINEST_PIXELS 0.01f

/* Each takes about 200 bytes until the drawing is done. */
#define EW_MAX_PIECES 50000000

typedef struct {
    ew_vec3 ends[2];
    uint32_t layer;
} ew_segment;

typedef EW_LIST(ew_segment) ew_segments;

/* Where two pieces coincide, the one in the lower layer is drawn. */
#define EW_LAYERS (2 * EW_PATH_KINDS)

static inline uint32_t ew_layer(ew_path_kind kind, bool visible)
{
    return kind + (visible ? 0 : EW_PATH_KINDS);
}

/* What the stages share. */
typedef struct {
    const ew_camera *camera;
    const ew_draw_options *options;
    ew_arena *arenas;    /* one for each thread, which last until the drawing is done */
    ew_arena *scratches; /* likewise, but rewound by each user */
} ew_hidden_line_context;

static inline ew_vec3 ew_point_along(const ew_vec3 ends[2], float t)
{
    return t < 1 ? ew_lerp(ends[0], ends[1], t) : ends[1];
}

static inline ew_segment ew_piece_of(const ew_vec3 ends[2], ew_interval span, uint32_t layer)
{
    return (ew_segment){{ew_point_along(ends, span.from), ew_point_along(ends, span.to)}, layer};
}

/* A point in clip space: x to the right and y down, in pixels times w from the picture's centre.
 * Floats would not do for a long lens. */
typedef struct {
    double x, y, depth, w;
} ew_clip_point;

static inline ew_clip_point ew_to_clip_space(const ew_camera *camera, ew_vec3 point)
{
    double clip[3];
    for (int r = 0; r < 3; r++) {
        const float *row = camera->to_eye.row[r];
        clip[r] =
            (double)row[0] * point.x + (double)row[1] * point.y + (double)row[2] * point.z + row[3];
    }
    return (ew_clip_point){clip[0] * camera->focal, -clip[1] * camera->focal, -clip[2],
                           camera->ortho ? 1 : -clip[2]};
}

/* Pixels from the picture's centre, and w. */
static inline ew_vec3 ew_pixel_of(const ew_camera *camera, ew_vec3 point)
{
    ew_clip_point clip = ew_to_clip_space(camera, point);
    double w = camera->ortho || clip.w > camera->near ? clip.w : camera->near;
    return (ew_vec3){clip.x / w, clip.y / w, w};
}

/* Adds the pieces of one task to a list in the arena of its thread. */
typedef ew_status ew_piece_maker(ew_segments *made, void *context, size_t index, int thread);

/* Runs tasks on the drawing's threads, and lists their pieces in the order of the tasks. */
ew_status ew_make_pieces(ew_segments *pieces, const ew_hidden_line_context *shared,
                         ew_piece_maker *make, void *context, size_t count, ew_error *error);

/* Leaves one piece wherever several coincide in the picture. */
ew_status ew_trim_overlaps(ew_segments *pieces, const ew_hidden_line_context *shared,
                           ew_error *error);

typedef struct {
    EW_LIST(ew_path) paths;
    EW_LIST(ew_path_point) points;
} ew_strokes;

/* Chains pieces of one layer whose ends meet, and merges those that lie in line. */
ew_status ew_chain_pieces(ew_strokes *strokes, const ew_segments *pieces,
                          const ew_hidden_line_context *shared, ew_arena *arena);

/* Sets the dashes of the hidden paths. `pixel` is the length on the model of a pixel at its middle,
 * and `before` is the frame whose dashes are carried on, or NULL. */
ew_status ew_lay_dashes(ew_strokes *strokes, const ew_strokes *before, float pixel,
                        const ew_hidden_line_context *shared);

#endif
