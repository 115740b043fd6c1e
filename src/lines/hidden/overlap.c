/* Removes coincident lines. Pieces go into a BVH in line space (direction, offset, and place along
 * the line, as in a Hough transform), so a query finds those that run along a piece and not the
 * many that cross it. Short pieces, whose direction is too uncertain, go into a BVH in screen
 * space. */
#include "base/bvh.h"
#include "lines/hidden/pieces.h"

#define PIECES_IN_A_TASK 4096
#define PIECES_IN_A_LEAF 8

/* In radians: pieces at a greater angle cross, however short they are. */
#define WIDEST_ANGLE 0.02f

#define SHORT_PIXELS 10
#define PIXELS_FOR_A_RADIAN 300 /* in the BVH of short pieces */

/* Directions are flipped into the half-plane of this one, which no usual line is square to. */
#define FORWARD_X 0.81649658f
#define FORWARD_Y 0.57735027f

/* A piece in the picture. */
typedef struct {
    float x, y, unit_x, unit_y, length;
    float depth;
    uint32_t layer, piece;
} screen_segment;

enum {
    KEPT,
    TRIMMED,
    DROPPED
};

typedef struct {
    const ew_hidden_line_context *shared;
    const ew_segment *pieces;
    screen_segment *segments; /* in the order of the pieces, and then in that of the BVHs */
    uint8_t *verdicts;        /* of the pieces */
    size_t count;
    float size;           /* of the picture */
    float tolerance;      /* pixels */
    ew_bvh lines, shorts; /* the segments of the first come first */
    size_t line_count;
    uint32_t *order; /* of the pieces in the BVHs */
} trimming;

static screen_segment project_piece(const trimming *work, uint32_t index)
{
    const ew_segment *piece = &work->pieces[index];
    const ew_camera *camera = work->shared->camera;
    ew_vec3 from = ew_pixel_of(camera, piece->ends[0]);
    ew_vec3 along = ew_sub(ew_pixel_of(camera, piece->ends[1]), from);
    float length = sqrtf(along.x * along.x + along.y * along.y);
    float scale = length > 0 ? 1 / length : 0;
    float depth = ew_dot(ew_add(piece->ends[0], piece->ends[1]), camera->direction);
    return (screen_segment){from.x, from.y, along.x * scale, along.y * scale,
                            length, depth,  piece->layer,    index};
}

/* The axes are a segment's direction, its line's distance from the centre, and the way along it. */
static inline ew_aabb_query line_space_box(const trimming *work, const screen_segment *one)
{
    float sign = one->unit_x * FORWARD_X + one->unit_y * FORWARD_Y < 0 ? -1 : 1;
    float aside = sign * (one->x * one->unit_y - one->y * one->unit_x);
    float along = sign * (one->x * one->unit_x + one->y * one->unit_y + one->length / 2);
    float sine = sign * (one->unit_x * FORWARD_Y - one->unit_y * FORWARD_X);
    float angle_error = ew_min(work->tolerance / 4 / one->length, WIDEST_ANGLE / 2);
    return (ew_aabb_query){{sine * work->size, aside, along},
                           {angle_error * work->size, work->tolerance + angle_error * fabsf(along),
                            one->length / 2 + angle_error * fabsf(aside)}};
}

/* The axes are those of the picture, and the segment's direction. */
static inline ew_aabb_query screen_space_box(const trimming *work, const screen_segment *one)
{
    ew_aabb_query place = line_space_box(work, one);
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
    return box_of(line_space_box(work, &work->segments[index]));
}

static ew_box box_of_short(const void *context, uint32_t index)
{
    const trimming *work = context;
    return box_of(screen_space_box(work, &work->segments[index]));
}

typedef struct {
    ew_aabb_query box;
    const screen_segment *one;
    float tolerance;
} short_query;

EW_SIMD_INLINE unsigned shorts_along(const ew_bvh_node *node, const void *context)
{
    const short_query *query = context;
    const screen_segment *one = query->one;
    ew_f32x8 aside =
        (node->centre[0] - one->x) * one->unit_y - (node->centre[1] - one->y) * one->unit_x;
    ew_f32x8 reach = node->half[0] * fabsf(one->unit_y) + node->half[1] * fabsf(one->unit_x);
    return ew_bvh_overlaps_aabb(node, &query->box) &
           ~EW_F32X8_SIGNS(reach + query->tolerance - EW_F32X8_ABS(aside));
}

static inline bool comes_before(const screen_segment *a, const screen_segment *b)
{
    if (a->layer != b->layer)
        return a->layer < b->layer;
    return a->depth != b->depth ? a->depth < b->depth : a->piece < b->piece;
}

/* The share of a segment that another runs along. */
static inline bool find_overlap(ew_interval *span, const screen_segment *one,
                                const screen_segment *other, float tolerance)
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

static inline float tolerance_share(const screen_segment *one, float tolerance)
{
    return ew_min(tolerance / one->length, 0.25f);
}

static inline bool covers(const screen_segment *other, const screen_segment *one, float tolerance)
{
    ew_interval span;
    float gap = tolerance_share(one, tolerance);
    return comes_before(other, one) && find_overlap(&span, one, other, tolerance) &&
           span.from < gap && span.to > 1 - gap;
}

EW_SIMD_INLINE ew_status add_covers(ew_spans *covered, ew_arena *arena, const screen_segment *one,
                                    const screen_segment *others, uint32_t count, float tolerance)
{
    for (const screen_segment *other = others; other < others + count; other++) {
        ew_interval span;
        if (comes_before(other, one) && find_overlap(&span, one, other, tolerance))
            EW_TRY(ew_spans_add(covered, arena, span, tolerance_share(one, tolerance)));
    }
    return EW_OK;
}

EW_SIMD_KERNEL static ew_status find_covered(ew_spans *covered, ew_arena *arena,
                                             const trimming *work, const screen_segment *one)
{
    ew_bvh_walk walk;
    ew_range leaf;
    covered->count = 0;
    ew_aabb_query place = line_space_box(work, one);
    ew_bvh_walk_start(&walk, &work->lines);
    while (!ew_spans_cover_all(covered) &&
           ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &place))
        EW_TRY(add_covers(covered, arena, one, work->segments + leaf.first, leaf.count,
                          work->tolerance));
    short_query near = {screen_space_box(work, one), one, work->tolerance};
    ew_bvh_walk_start(&walk, &work->shorts);
    while (!ew_spans_cover_all(covered) && ew_bvh_walk_next(&leaf, &walk, shorts_along, &near))
        EW_TRY(add_covers(covered, arena, one, work->segments + work->line_count + leaf.first,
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

static ew_status project_some(void *context, size_t task, int thread)
{
    (void)thread;
    const trimming *work = context;
    for (size_t i = task * PIECES_IN_A_TASK; i < end_of_task(work, task); i++)
        work->segments[i] = project_piece(work, work->order ? work->order[i] : (uint32_t)i);
    return EW_OK;
}

/* In the BVHs' order, so that one search finds in the cache what the last one read. */
static ew_status classify_some(void *context, size_t task, int thread)
{
    const trimming *work = context;
    ew_spans covered = {0};
    const screen_segment *foremost =
        &work->segments[task * PIECES_IN_A_TASK]; /* of a heap of like segments */
    for (const screen_segment *one = foremost; one < work->segments + end_of_task(work, task);
         one++) {
        if (covers(foremost, one, work->tolerance)) {
            work->verdicts[one->piece] = DROPPED;
            continue;
        }
        foremost = one;
        EW_TRY(find_covered(&covered, &work->shared->arenas[thread], work, one));
        work->verdicts[one->piece] = !covered.count                 ? KEPT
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
        if (work->verdicts[i] == KEPT)
            EW_PUSH(*made, arena, *piece);
        if (work->verdicts[i] != TRIMMED)
            continue;
        screen_segment one = project_piece(work, (uint32_t)i);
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

static ew_status build_bvhs(trimming *work, ew_arena *arena)
{
    EW_NEW(work->order, arena, work->count);
    uint32_t *first_short = work->order + work->count;
    for (uint32_t i = 0; i < work->count; i++)
        if (work->segments[i].length < SHORT_PIXELS)
            *--first_short = i;
        else
            work->order[work->line_count++] = i;
    ew_bvh_input lines = {work->order, work->line_count, box_of_line, work, PIECES_IN_A_LEAF};
    ew_bvh_input shorts = {first_short, work->count - lines.count, box_of_short, work,
                           PIECES_IN_A_LEAF};
    EW_TRY(ew_bvh_build(&work->lines, &lines, arena, work->shared->scratches));
    EW_TRY(ew_bvh_build(&work->shorts, &shorts, arena, work->shared->scratches));
    for (size_t i = 0; i < work->count; i++)
        work->order[i] =
            i < lines.count ? work->lines.items[i] : work->shorts.items[i - lines.count];
    return EW_OK;
}

static ew_status trim(ew_segments *pieces, trimming *work, ew_arena *arena, ew_error *error)
{
    const ew_hidden_line_context *shared = work->shared;
    size_t tasks = (work->count + PIECES_IN_A_TASK - 1) / PIECES_IN_A_TASK;
    EW_NEW(work->segments, arena, work->count);
    EW_NEW(work->verdicts, arena, work->count);
    EW_TRY(ew_run_tasks(project_some, work, tasks, shared->options->threads));
    EW_TRY(build_bvhs(work, arena));
    EW_TRY(ew_run_tasks(project_some, work, tasks, shared->options->threads));
    EW_TRY(ew_run_tasks(classify_some, work, tasks, shared->options->threads));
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
