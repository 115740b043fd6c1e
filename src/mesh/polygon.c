/* Ear clipping. Only a reflex corner can lie in an ear, so those are kept in order of x; and
 * clipping an ear changes only its two neighbours, so only they are tested again. */
#include "mesh/polygon.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* A polygon that touches itself can gain ears far from the last cut. */
#define MAX_RESCANS 8

typedef struct {
    double x, y;
    uint32_t before, after;
    bool clipped, queued;
} corner;

typedef struct {
    double x;
    const corner *corner;
} reflex_corner;

typedef struct {
    corner *corners;
    reflex_corner *reflex;
    uint32_t *queue; /* a ring, which holds each corner at most once */
    ew_triangle *next_triangle;
    uint32_t count, left, reflex_count, queue_first, queue_count;
    uint32_t survivor; /* some corner that is not clipped */
} outline;

static double turn(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const outline *shape, const corner *at)
{
    return turn(&shape->corners[at->before], at, &shape->corners[at->after]);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->x == b->x && a->y == b->y;
}

/* Drops the largest axis of the polygon's normal (by Newell's method), so that it runs
 * anticlockwise. That rounds nothing, and collinear corners stay so. */
static void project(corner *flat, const ew_vec3 *points, const uint32_t *corners, uint32_t count)
{
    double normal[3] = {0};
    for (uint32_t i = 0, before = count - 1; i < count; before = i++) {
        ew_vec3 a = points[corners[before]];
        ew_vec3 b = points[corners[i]];
        normal[0] += ((double)a.y - b.y) * ((double)a.z + b.z);
        normal[1] += ((double)a.z - b.z) * ((double)a.x + b.x);
        normal[2] += ((double)a.x - b.x) * ((double)a.y + b.y);
    }
    int axis = fabs(normal[1]) > fabs(normal[0]);
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    int across = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    for (uint32_t i = 0; i < count; i++) {
        const float point[3] = {points[corners[i]].x, points[corners[i]].y, points[corners[i]].z};
        flat[i] = (corner){point[across], point[3 - axis - across], i ? i - 1 : count - 1,
                           i + 1 < count ? i + 1 : 0};
    }
}

static int compare_x(const void *left, const void *right)
{
    double a = ((const reflex_corner *)left)->x;
    double b = ((const reflex_corner *)right)->x;
    return (a > b) - (a < b);
}

static uint32_t first_reflex_from(const outline *shape, double x)
{
    uint32_t low = 0;
    for (uint32_t high = shape->reflex_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (shape->reflex[middle].x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(const outline *shape, const corner *b)
{
    const corner *a = &shape->corners[b->before];
    const corner *c = &shape->corners[b->after];
    if (coincide(a, b) || coincide(b, c) || coincide(a, c))
        return true;
    if (turn(a, b, c) <= 0)
        return false;
    double right = fmax(a->x, fmax(b->x, c->x));
    for (uint32_t i = first_reflex_from(shape, fmin(a->x, fmin(b->x, c->x)));
         i < shape->reflex_count && shape->reflex[i].x <= right; i++) {
        const corner *p = shape->reflex[i].corner;
        if (!p->clipped && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static void enqueue(outline *shape, uint32_t index)
{
    if (shape->corners[index].queued || shape->corners[index].clipped)
        return;
    shape->corners[index].queued = true;
    shape->queue[(shape->queue_first + shape->queue_count++) % shape->count] = index;
}

static void clip(outline *shape, uint32_t index)
{
    corner *ear = &shape->corners[index];
    *shape->next_triangle++ = (ew_triangle){{ear->before, index, ear->after}};
    ear->clipped = true;
    shape->corners[ear->before].after = ear->after;
    shape->corners[ear->after].before = ear->before;
    shape->survivor = ear->after;
    shape->left--;
    enqueue(shape, ear->before);
    enqueue(shape, ear->after);
}

static void clip_queued_ears(outline *shape)
{
    while (shape->queue_count && shape->left > 2) {
        uint32_t index = shape->queue[shape->queue_first];
        shape->queue_first = (shape->queue_first + 1) % shape->count;
        shape->queue_count--;
        shape->corners[index].queued = false;
        if (is_ear(shape, &shape->corners[index]))
            clip(shape, index);
    }
}

static void clip_all(outline *shape)
{
    qsort(shape->reflex, shape->reflex_count, sizeof *shape->reflex, compare_x);
    for (int scan = 0; scan < MAX_RESCANS && shape->left > 2; scan++) {
        /* Alternate corners go first, which avoids a fan of slivers. */
        for (uint32_t parity = 0; parity < 2; parity++)
            for (uint32_t i = parity; i < shape->count; i += 2)
                enqueue(shape, i);
        clip_queued_ears(shape);
    }
    while (shape->left > 2) { /* what is left crosses itself or has no area */
        clip(shape, shape->survivor);
        clip_queued_ears(shape);
    }
}

ew_status ew_polygon_triangulate(ew_triangle *triangles, const ew_vec3 *points,
                                 const uint32_t *corners, uint32_t count, ew_arena *scratch)
{
    assert(count >= 3 && count <= EW_MAX_POLYGON_CORNERS);
    ew_mark mark = ew_arena_mark(scratch);
    outline shape = {.next_triangle = triangles, .count = count, .left = count};
    EW_NEW(shape.corners, scratch, count);
    EW_NEW(shape.reflex, scratch, count);
    EW_NEW(shape.queue, scratch, count);
    project(shape.corners, points, corners, count);
    for (const corner *at = shape.corners; at < shape.corners + count; at++)
        if (turn_at(&shape, at) <= 0)
            shape.reflex[shape.reflex_count++] = (reflex_corner){at->x, at};
    if (shape.reflex_count)
        clip_all(&shape);
    else
        for (uint32_t i = 2; i < count; i++)
            *triangles++ = (ew_triangle){{0, i - 1, i}};
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
