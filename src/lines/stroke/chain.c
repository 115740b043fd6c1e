/* Chains segments into polylines, across parts: their ends are welded, paired greedily by
 * straightness at each point, and walked. Collinear points are dropped. */
#include "lines/contour/polyline.h"
#include "lines/hidden/pieces.h"
#include "mesh/weld.h"

/* Ends join within this many pixels, which bridges the stubs that earlier stages drop. */
#define JOINING_PIXELS (3 * EW_FINEST_PIXELS)

/* The ends at one point are matched in batches of this many. */
#define MOST_ENDS 8

/* In radians: a point is left out of a path that turns by less. */
#define STRAIGHT 1e-3f

typedef struct {
    const ew_hidden_line_context *shared;
    ew_strokes *strokes;
    ew_arena *arena;
    uint32_t layer;
    ew_vec3 *ends; /* two for each piece */
    uint32_t *partners;
    size_t end_count;
} chainer;

/* JOINING_PIXELS in model units, at the depth of the nearest end. */
static float joining_distance(const chainer *work)
{
    const ew_camera *camera = work->shared->camera;
    float nearest = camera->ortho ? 1 : FLT_MAX;
    for (size_t i = 0; !camera->ortho && i < work->end_count; i++)
        nearest = ew_min(nearest, ew_dot(ew_sub(work->ends[i], camera->eye), camera->direction));
    return JOINING_PIXELS * nearest / camera->focal;
}

/* Pairs the two ends that carry on straightest, then the straightest of the rest, and so on. */
static void match_ends(chainer *work, uint32_t *ends, size_t count)
{
    ew_vec3 directions[MOST_ENDS];
    for (size_t i = 0; count > 2 && i < count; i++)
        directions[i] = ew_unit(ew_sub(work->ends[ends[i] ^ 1], work->ends[ends[i]]));
    for (; count >= 2; count -= 2) {
        size_t first = 0, second = 1;
        for (size_t b = 2; b < count; b++)
            for (size_t a = 0; a < b; a++)
                if (ew_dot(directions[a], directions[b]) <
                    ew_dot(directions[first], directions[second]))
                    first = a, second = b;
        work->partners[ends[first]] = ends[second];
        work->partners[ends[second]] = ends[first];
        if (count == 2)
            break;
        ends[second] = ends[count - 1], directions[second] = directions[count - 1];
        ends[first] = ends[count - 2], directions[first] = directions[count - 2];
    }
}

static ew_status find_partners(chainer *work, ew_arena *scratch)
{
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, work->ends, work->end_count, joining_distance(work), scratch));
    uint32_t *latest, *earlier;
    EW_NEW(latest, scratch, weld.count);
    EW_NEW(earlier, scratch, work->end_count);
    memset(latest, 0xFF, weld.count * sizeof *latest);
    for (uint32_t end = 0; end < work->end_count; end++) {
        uint32_t point = weld.welded[end];
        bool is_dot = point == weld.welded[end ^ 1];
        work->partners[end] = is_dot ? EW_WALKED : EW_NONE;
        earlier[end] = latest[point];
        latest[point] = is_dot ? latest[point] : end;
    }
    for (uint32_t point = 0; point < weld.count; point++)
        for (uint32_t end = latest[point]; end != EW_NONE;) {
            uint32_t batch[MOST_ENDS];
            size_t count = 0;
            for (; end != EW_NONE && count < MOST_ENDS; end = earlier[end])
                batch[count++] = end;
            match_ends(work, batch, count);
        }
    return EW_OK;
}

/* Whether b can be dropped. It must be collinear in the picture too, where a turn that is slight in
 * space may be sharp, and a long run must not drift. */
static bool is_straight(const ew_path_point *a, const ew_path_point *b, const ew_path_point *c)
{
    ew_vec3 first = ew_sub(b->position, a->position), second = ew_sub(c->position, b->position);
    float x = c->x - a->x, y = c->y - a->y;
    float aside = (b->x - a->x) * y - (b->y - a->y) * x;
    return ew_length(ew_cross(first, second)) < STRAIGHT * ew_dot(first, second) &&
           fabsf(aside) < EW_FINEST_PIXELS / 4 * sqrtf(x * x + y * y);
}

static ew_path_point point_at(const ew_camera *camera, ew_vec3 position)
{
    ew_vec3 pixel = ew_pixel_of(camera, position);
    return (ew_path_point){position, pixel.x + camera->width / 2.0f,
                           pixel.y + camera->height / 2.0f};
}

static size_t list_points(ew_path_point *points, const chainer *work, const uint32_t *entries,
                          size_t count, bool closed)
{
    size_t kept = 0;
    for (size_t i = 0; i <= count; i++) {
        uint32_t end = i < count ? entries[i] : closed ? entries[0] : entries[count - 1] ^ 1;
        ew_path_point point = point_at(work->shared->camera, work->ends[end]);
        kept -= kept >= 2 && is_straight(&points[kept - 2], &points[kept - 1], &point);
        points[kept++] = point;
    }
    if (closed && kept > 3 && is_straight(&points[kept - 2], &points[0], &points[1]))
        points[0] = points[--kept - 1];
    double arc = 0;
    for (size_t i = 1; i < kept; i++) {
        float x = points[i].x - points[i - 1].x, y = points[i].y - points[i - 1].y;
        arc += sqrtf(x * x + y * y);
        points[i].arc = (float)arc;
    }
    return kept;
}

static ew_status add_path(chainer *work, const uint32_t *entries, size_t count, bool closed)
{
    ew_strokes *strokes = work->strokes;
    EW_RESERVE(strokes->points, work->arena, count + 1);
    size_t first = strokes->points.count;
    size_t kept = list_points(strokes->points.items + first, work, entries, count, closed);
    strokes->points.count += kept;
    EW_PUSH(
        strokes->paths, work->arena,
        (ew_path){{first, kept}, work->layer % EW_PATH_KINDS, work->layer < EW_PATH_KINDS, closed});
    return EW_OK;
}

static ew_status chain_layer(chainer *work, const ew_segments *pieces, size_t count)
{
    ew_arena *scratch = work->shared->scratches;
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *entries;
    EW_NEW(entries, scratch, count);
    EW_NEW(work->ends, scratch, 2 * count);
    EW_NEW(work->partners, scratch, 2 * count);
    for (const ew_segment *piece = pieces->items; work->end_count < 2 * count; piece++)
        for (int end = 0; piece->layer == work->layer && end < 2; end++)
            work->ends[work->end_count++] = piece->ends[end];
    EW_TRY(find_partners(work, scratch));
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t end = 0; end < work->end_count; end++)
            if (ew_starts_polyline(work->partners, end, loops))
                EW_TRY(
                    add_path(work, entries, ew_walk_polyline(entries, work->partners, end), loops));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

ew_status ew_chain_pieces(ew_strokes *strokes, const ew_segments *pieces,
                          const ew_hidden_line_context *shared, ew_arena *arena)
{
    size_t counts[EW_LAYERS] = {0};
    for (size_t i = 0; i < pieces->count; i++)
        counts[pieces->items[i].layer]++;
    *strokes = (ew_strokes){0};
    EW_RESERVE(strokes->points, arena, 2 * pieces->count);
    EW_RESERVE(strokes->paths, arena, pieces->count);
    for (uint32_t layer = 0; layer < EW_LAYERS; layer++)
        if (counts[layer])
            EW_TRY(chain_layer(&(chainer){shared, strokes, arena, layer}, pieces, counts[layer]));
    return EW_OK;
}
