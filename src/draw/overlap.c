/* Each piece is filed by the line that it lies on in the picture and its place along that line, so
 * a search finds those that run along it and not the many that cross it. */
#include "base/box_tree.h"
#include "draw/pieces.h"

#define PIECES_IN_A_TASK 4096
#define PIECES_IN_A_LEAF 4

/* In radians: pieces at a greater angle cross, however short they are. */
#define WIDEST_ANGLE 0.02f

/* Directions are turned to this side. No usual line is square to it. */
#define FORWARD_X 0.81649658f
#define FORWARD_Y 0.57735027f

/* A piece in the picture. */
typedef struct {
    float x, y, unit_x, unit_y, length;
    float depth;
    uint32_t layer;
} stroke;

typedef struct {
    const ew_stage *stage;
    const ew_piece *pieces;
    stroke *strokes;
    size_t count;
    float size;      /* of the picture */
    float tolerance; /* pixels */
    ew_box_tree tree;
} trimming;

static stroke stroke_of(const ew_piece *piece, const ew_camera *camera)
{
    ew_vec3 from = ew_pixel_of(camera, piece->ends[0]);
    ew_vec3 along = ew_sub(ew_pixel_of(camera, piece->ends[1]), from);
    float length = sqrtf(along.x * along.x + along.y * along.y);
    float scale = length > 0 ? 1 / length : 0;
    float depth = ew_dot(ew_add(piece->ends[0], piece->ends[1]), camera->direction);
    return (stroke){from.x, from.y, along.x * scale, along.y * scale, length, depth, piece->layer};
}

/* The axes are a stroke's direction, its line's distance from the centre, and the way along it. */
static ew_box_query place_of(const trimming *work, const stroke *one)
{
    float sign = one->unit_x * FORWARD_X + one->unit_y * FORWARD_Y < 0 ? -1 : 1;
    float aside = sign * (one->x * one->unit_y - one->y * one->unit_x);
    float along = sign * (one->x * one->unit_x + one->y * one->unit_y + one->length / 2);
    float sine = sign * (one->unit_x * FORWARD_Y - one->unit_y * FORWARD_X);
    float doubt = ew_min(work->tolerance / one->length, WIDEST_ANGLE / 2);
    return (ew_box_query){{sine * work->size, aside, along},
                          {doubt * work->size, work->tolerance + doubt * fabsf(along),
                           one->length / 2 + doubt * fabsf(aside)}};
}

static ew_box box_of(const void *context, uint32_t index)
{
    const trimming *work = context;
    ew_box_query place = place_of(work, &work->strokes[index]);
    return (ew_box){ew_sub(place.centre, place.half), ew_add(place.centre, place.half)};
}

static inline bool comes_before(const stroke *a, const stroke *b)
{
    if (a->layer != b->layer)
        return a->layer < b->layer;
    return a->depth != b->depth ? a->depth < b->depth : a < b;
}

/* The share of a stroke that another runs along. */
static inline bool find_overlap(ew_span *span, const stroke *one, const stroke *other,
                                float tolerance)
{
    float x = other->x - one->x, y = other->y - one->y;
    float cosine = one->unit_x * other->unit_x + one->unit_y * other->unit_y;
    float sine = one->unit_x * other->unit_y - one->unit_y * other->unit_x;
    float start = x * one->unit_x + y * one->unit_y;
    float end = start + cosine * other->length;
    float from = ew_max(ew_min(start, end), 0);
    float to = ew_min(ew_max(start, end), one->length);
    /* The distance of the other's line at the first one's start. */
    float aside = x * other->unit_y - y * other->unit_x;
    if (!(to - from > ew_min(tolerance, one->length / 2)) || fabsf(sine) > WIDEST_ANGLE ||
        fabsf(aside - sine * from) > tolerance || fabsf(aside - sine * to) > tolerance)
        return false;
    *span = (ew_span){from / one->length, to / one->length};
    return true;
}

EW_WIDE_KERNEL static ew_status find_covered(ew_spans *covered, ew_arena *arena,
                                             const trimming *work, const stroke *one)
{
    ew_box_query place = place_of(work, one);
    float gap = ew_min(work->tolerance / one->length, 0.25f);
    ew_tree_walk walk;
    ew_walk_start(&walk, &work->tree);
    covered->count = 0;
    for (ew_range leaf;
         !ew_spans_cover_all(covered) && ew_walk_next(&leaf, &walk, ew_boxes_meet, &place);)
        for (uint32_t i = 0; i < leaf.count; i++) {
            const stroke *other = &work->strokes[work->tree.items[leaf.first + i]];
            ew_span span;
            if (comes_before(other, one) && find_overlap(&span, one, other, work->tolerance))
                EW_TRY(ew_spans_add(covered, arena, span, gap));
        }
    return EW_OK;
}

/* From shares of a piece in the picture to shares of it in space. */
static ew_span undo_perspective(ew_span span, const ew_piece *piece, const ew_camera *camera)
{
    float start = ew_pixel_of(camera, piece->ends[0]).z;
    float end = ew_pixel_of(camera, piece->ends[1]).z;
    return (ew_span){span.from * start / (span.from * start + (1 - span.from) * end),
                     span.to * start / (span.to * start + (1 - span.to) * end)};
}

static ew_status trim_some(ew_pieces *made, void *context, size_t task, int thread)
{
    const trimming *work = context;
    ew_arena *arena = &work->stage->arenas[thread];
    ew_spans covered = {0};
    for (size_t i = task * PIECES_IN_A_TASK; i < (task + 1) * PIECES_IN_A_TASK && i < work->count;
         i++) {
        const ew_piece *piece = &work->pieces[i];
        EW_TRY(find_covered(&covered, arena, work, &work->strokes[i]));
        for (size_t k = 0; k <= covered.count; k++) {
            ew_span left = ew_span_before(&covered, k);
            if (!(left.from < left.to))
                continue;
            if (covered.count)
                left = undo_perspective(left, piece, work->stage->camera);
            EW_PUSH(*made, arena, ew_piece_of(piece->ends, left, piece->layer));
        }
    }
    return EW_OK;
}

ew_status ew_trim_overlaps(ew_pieces *pieces, const ew_stage *stage, ew_error *error)
{
    const ew_camera *camera = stage->camera;
    float size = ew_max(camera->width, camera->height);
    trimming work = {stage, pieces->items, .count = pieces->count, .size = size,
                     .tolerance = EW_FINEST_PIXELS * ew_max(1, size / 2048)};
    EW_NEW(work.strokes, stage->arenas, work.count);
    for (size_t i = 0; i < work.count; i++)
        work.strokes[i] = stroke_of(&work.pieces[i], camera);
    ew_boxes boxes = {NULL, work.count, box_of, &work, PIECES_IN_A_LEAF};
    EW_TRY(ew_box_tree_build(&work.tree, &boxes, stage->arenas, stage->scratches));
    return ew_make_pieces(pieces, stage, trim_some, &work,
                          (work.count + PIECES_IN_A_TASK - 1) / PIECES_IN_A_TASK, error);
}
