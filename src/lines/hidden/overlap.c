/* Each piece is filed by the line that it lies on in the picture and its place along that line, so
 * a search finds those that run along it and not the many that cross it. A speck, which is too
 * short to say closely which line it lies on, is filed by where it is. */
#include "base/bvh.h"
#include "lines/hidden/pieces.h"

#define PIECES_IN_A_TASK 4096
#define PIECES_IN_A_LEAF 8

/* In radians: pieces at a greater angle cross, however short they are. */
#define WIDEST_ANGLE 0.02f

#define SPECK_PIXELS 10
#define PIXELS_FOR_A_RADIAN 300 /* in the tree of specks */

/* Directions are turned to this side. No usual line is square to it. */
#define FORWARD_X 0.81649658f
#define FORWARD_Y 0.57735027f

/* A piece in the picture. */
typedef struct {
    float x, y, unit_x, unit_y, length;
    float depth;
    uint32_t layer, piece;
} stroke;

enum {
    KEPT,
    TRIMMED,
    DROPPED
};

typedef struct {
    const ew_hidden_line_context *shared;
    const ew_segment *pieces;
    stroke *strokes; /* in the order of the pieces, and then in that of the tree */
    uint8_t *fates;  /* of the pieces */
    size_t count;
    float size;           /* of the picture */
    float tolerance;      /* pixels */
    ew_bvh lines, specks; /* the strokes of the first come first */
    size_t line_count;
    uint32_t *order; /* of the pieces in the trees */
} trimming;

static stroke stroke_of(const trimming *work, uint32_t index)
{
    const ew_segment *piece = &work->pieces[index];
    const ew_camera *camera = work->shared->camera;
    ew_vec3 from = ew_pixel_of(camera, piece->ends[0]);
    ew_vec3 along = ew_sub(ew_pixel_of(camera, piece->ends[1]), from);
    float length = sqrtf(along.x * along.x + along.y * along.y);
    float scale = length > 0 ? 1 / length : 0;
    float depth = ew_dot(ew_add(piece->ends[0], piece->ends[1]), camera->direction);
    return (stroke){from.x, from.y, along.x * scale, along.y * scale,
                    length, depth,  piece->layer,    index};
}

/* The axes are a stroke's direction, its line's distance from the centre, and the way along it. */
static inline ew_aabb_query place_of(const trimming *work, const stroke *one)
{
    float sign = one->unit_x * FORWARD_X + one->unit_y * FORWARD_Y < 0 ? -1 : 1;
    float aside = sign * (one->x * one->unit_y - one->y * one->unit_x);
    float along = sign * (one->x * one->unit_x + one->y * one->unit_y + one->length / 2);
    float sine = sign * (one->unit_x * FORWARD_Y - one->unit_y * FORWARD_X);
    float doubt = ew_min(work->tolerance / 4 / one->length, WIDEST_ANGLE / 2);
    return (ew_aabb_query){{sine * work->size, aside, along},
                           {doubt * work->size, work->tolerance + doubt * fabsf(along),
                            one->length / 2 + doubt * fabsf(aside)}};
}

/* The axes are those of the picture, and the stroke's direction. */
static inline ew_aabb_query spot_of(const trimming *work, const stroke *one)
{
    ew_aabb_query place = place_of(work, one);
    float x = one->unit_x * one->length / 2, y = one->unit_y * one->length / 2;
    float margin = work->tolerance / 2, turn = PIXELS_FOR_A_RADIAN / work->size;
    return (ew_aabb_query){{one->x + x, one->y + y, place.centre.x * turn},
                           {fabsf(x) + margin, fabsf(y) + margin, place.half.x * turn}};
}

static ew_box box_of(ew_aabb_query place)
{
    return (ew_box){ew_sub(place.centre, place.half), ew_add(place.centre, place.half)};
}

static ew_box box_of_line(const void *context, uint32_t index)
{
    const trimming *work = context;
    return box_of(place_of(work, &work->strokes[index]));
}

static ew_box box_of_speck(const void *context, uint32_t index)
{
    const trimming *work = context;
    return box_of(spot_of(work, &work->strokes[index]));
}

typedef struct {
    ew_aabb_query spot;
    const stroke *one;
    float tolerance;
} speck_query;

EW_SIMD_INLINE unsigned specks_along(const ew_bvh_node *node, const void *context)
{
    const speck_query *query = context;
    const stroke *one = query->one;
    ew_f32x8 aside =
        (node->centre[0] - one->x) * one->unit_y - (node->centre[1] - one->y) * one->unit_x;
    ew_f32x8 reach = node->half[0] * fabsf(one->unit_y) + node->half[1] * fabsf(one->unit_x);
    return ew_bvh_overlaps_aabb(node, &query->spot) &
           ~EW_F32X8_SIGNS(reach + query->tolerance - EW_F32X8_ABS(aside));
}

static inline bool comes_before(const stroke *a, const stroke *b)
{
    if (a->layer != b->layer)
        return a->layer < b->layer;
    return a->depth != b->depth ? a->depth < b->depth : a->piece < b->piece;
}

/* The share of a stroke that another runs along. */
static inline bool find_overlap(ew_interval *span, const stroke *one, const stroke *other,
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
    *span = (ew_interval){from / one->length, to / one->length};
    return true;
}

static inline float finest_share(const stroke *one, float tolerance)
{
    return ew_min(tolerance / one->length, 0.25f);
}

static inline bool covers(const stroke *other, const stroke *one, float tolerance)
{
    ew_interval span;
    float gap = finest_share(one, tolerance);
    return comes_before(other, one) && find_overlap(&span, one, other, tolerance) &&
           span.from < gap && span.to > 1 - gap;
}

EW_SIMD_INLINE ew_status add_covers(ew_spans *covered, ew_arena *arena, const stroke *one,
                                    const stroke *others, uint32_t count, float tolerance)
{
    for (const stroke *other = others; other < others + count; other++) {
        ew_interval span;
        if (comes_before(other, one) && find_overlap(&span, one, other, tolerance))
            EW_TRY(ew_spans_add(covered, arena, span, finest_share(one, tolerance)));
    }
    return EW_OK;
}

EW_SIMD_KERNEL static ew_status find_covered(ew_spans *covered, ew_arena *arena,
                                             const trimming *work, const stroke *one)
{
    ew_bvh_walk walk;
    ew_range leaf;
    covered->count = 0;
    ew_aabb_query place = place_of(work, one);
    ew_bvh_walk_start(&walk, &work->lines);
    while (!ew_spans_cover_all(covered) &&
           ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &place))
        EW_TRY(add_covers(covered, arena, one, work->strokes + leaf.first, leaf.count,
                          work->tolerance));
    speck_query near = {spot_of(work, one), one, work->tolerance};
    ew_bvh_walk_start(&walk, &work->specks);
    while (!ew_spans_cover_all(covered) && ew_bvh_walk_next(&leaf, &walk, specks_along, &near))
        EW_TRY(add_covers(covered, arena, one, work->strokes + work->line_count + leaf.first,
                          leaf.count, work->tolerance));
    return EW_OK;
}

/* From shares of a piece in the picture to shares of it in space. */
static ew_interval undo_perspective(ew_interval span, const ew_segment *piece,
                                    const ew_camera *camera)
{
    float start = ew_pixel_of(camera, piece->ends[0]).z;
    float end = ew_pixel_of(camera, piece->ends[1]).z;
    return (ew_interval){span.from * start / (span.from * start + (1 - span.from) * end),
                         span.to * start / (span.to * start + (1 - span.to) * end)};
}

static size_t end_of_task(const trimming *work, size_t task)
{
    return (task + 1) * PIECES_IN_A_TASK < work->count ? (task + 1) * PIECES_IN_A_TASK
                                                       : work->count;
}

static ew_status sort_some(void *context, size_t task, int thread)
{
    (void)thread;
    const trimming *work = context;
    for (size_t i = task * PIECES_IN_A_TASK; i < end_of_task(work, task); i++)
        work->strokes[i] = stroke_of(work, work->order ? work->order[i] : (uint32_t)i);
    return EW_OK;
}

/* In the tree's order, so that one search finds in the cache what the last one read. */
static ew_status judge_some(void *context, size_t task, int thread)
{
    const trimming *work = context;
    ew_spans covered = {0};
    const stroke *foremost =
        &work->strokes[task * PIECES_IN_A_TASK]; /* of a heap of like strokes */
    for (const stroke *one = foremost; one < work->strokes + end_of_task(work, task); one++) {
        if (covers(foremost, one, work->tolerance)) {
            work->fates[one->piece] = DROPPED;
            continue;
        }
        foremost = one;
        EW_TRY(find_covered(&covered, &work->shared->arenas[thread], work, one));
        work->fates[one->piece] = !covered.count                 ? KEPT
                                  : ew_spans_cover_all(&covered) ? DROPPED
                                                                 : TRIMMED;
    }
    return EW_OK;
}

static ew_status trim_some(ew_segments *made, void *context, size_t task, int thread)
{
    const trimming *work = context;
    ew_arena *arena = &work->shared->arenas[thread];
    ew_spans covered = {0};
    for (size_t i = task * PIECES_IN_A_TASK; i < end_of_task(work, task); i++) {
        const ew_segment *piece = &work->pieces[i];
        if (work->fates[i] == KEPT)
            EW_PUSH(*made, arena, *piece);
        if (work->fates[i] != TRIMMED)
            continue;
        stroke one = stroke_of(work, (uint32_t)i);
        EW_TRY(find_covered(&covered, arena, work, &one));
        for (size_t k = 0; k <= covered.count; k++) {
            ew_interval left = ew_span_before(&covered, k);
            if (left.from < left.to)
                EW_PUSH(*made, arena,
                        ew_piece_of(piece->ends,
                                    undo_perspective(left, piece, work->shared->camera),
                                    piece->layer));
        }
    }
    return EW_OK;
}

static ew_status file_strokes(trimming *work, ew_arena *arena)
{
    EW_NEW(work->order, arena, work->count);
    uint32_t *first_speck = work->order + work->count;
    for (uint32_t i = 0; i < work->count; i++)
        if (work->strokes[i].length < SPECK_PIXELS)
            *--first_speck = i;
        else
            work->order[work->line_count++] = i;
    ew_bvh_input lines = {work->order, work->line_count, box_of_line, work, PIECES_IN_A_LEAF};
    ew_bvh_input specks = {first_speck, work->count - lines.count, box_of_speck, work,
                           PIECES_IN_A_LEAF};
    EW_TRY(ew_bvh_build(&work->lines, &lines, arena, work->shared->scratches));
    EW_TRY(ew_bvh_build(&work->specks, &specks, arena, work->shared->scratches));
    for (size_t i = 0; i < work->count; i++)
        work->order[i] =
            i < lines.count ? work->lines.items[i] : work->specks.items[i - lines.count];
    return EW_OK;
}

static ew_status trim(ew_segments *pieces, trimming *work, ew_arena *arena, ew_error *error)
{
    const ew_hidden_line_context *shared = work->shared;
    size_t tasks = (work->count + PIECES_IN_A_TASK - 1) / PIECES_IN_A_TASK;
    EW_NEW(work->strokes, arena, work->count);
    EW_NEW(work->fates, arena, work->count);
    EW_TRY(ew_run_tasks(sort_some, work, tasks, shared->options->threads));
    EW_TRY(file_strokes(work, arena));
    EW_TRY(ew_run_tasks(sort_some, work, tasks, shared->options->threads));
    EW_TRY(ew_run_tasks(judge_some, work, tasks, shared->options->threads));
    return ew_make_pieces(pieces, shared, trim_some, work, tasks, error);
}

ew_status ew_trim_overlaps(ew_segments *pieces, const ew_hidden_line_context *shared,
                           ew_error *error)
{
    float size = ew_max(shared->camera->width, shared->camera->height);
    trimming work = {shared, pieces->items, .count = pieces->count, .size = size,
                     .tolerance = EW_FINEST_PIXELS * ew_max(1, size / 2048)};
    ew_arena arena = {0};
    ew_status status = trim(pieces, &work, &arena, error);
    ew_arena_free(&arena);
    return status;
}
