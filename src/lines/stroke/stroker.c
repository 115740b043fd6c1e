#include "lines/stroke/stroker.h"

#define MITER_LIMIT 4  /* in halves of the width; a longer miter becomes a bevel, as in SVG */
#define ARC_ERROR 0.03 /* pixels */

typedef struct {
    double x, y;
} heading;

typedef struct {
    const ew_stroker *with;
    double half; /* of the width */
    double period, arc;
    bool is_down;
    ew_stroke_point at; /* where the pen is, and which way it came */
    heading way;
} pen;

static heading left_of(heading way)
{
    return (heading){-way.y, way.x};
}

static ew_stroke_point moved(ew_stroke_point point, heading way, double distance)
{
    point.x += way.x * distance;
    point.y += way.y * distance;
    return point;
}

static ew_stroke_point between(const ew_stroke_point *a, const ew_stroke_point *b, double share)
{
    ew_stroke_point point = {a->x * (1 - share) + b->x * share, a->y * (1 - share) + b->y * share};
    for (size_t i = 0; i < EW_COUNT(point.carried); i++)
        point.carried[i] = (float)(a->carried[i] * (1 - share) + b->carried[i] * share);
    return point;
}

static ew_status triangle(const pen *p, ew_stroke_point a, ew_stroke_point b, ew_stroke_point c)
{
    return p->with->sink(p->with->context, (ew_stroke_point[]){a, b, c});
}

/* The middle of each end is a corner, so that joins and caps meet it without a T-junction. */
static ew_status band(const pen *p, ew_stroke_point a, ew_stroke_point b, heading way)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        ew_stroke_point beside_b = moved(b, left_of(way), sign * p->half);
        EW_TRY(triangle(p, a, b, beside_b));
        EW_TRY(triangle(p, a, beside_b, moved(a, left_of(way), sign * p->half)));
    }
    return EW_OK;
}

/* A sector that turns from one heading to another through a signed angle. */
static ew_status sector(const pen *p, ew_stroke_point centre, heading from, heading to,
                        double angle)
{
    int steps = (int)ceil(fabs(angle) / sqrt(8 * ARC_ERROR / fmax(p->half, 1)));
    heading last = from;
    for (int i = 1; i <= steps; i++) {
        double cosine = cos(angle * i / steps), sine = sin(angle * i / steps);
        heading next = {from.x * cosine - from.y * sine, from.x * sine + from.y * cosine};
        next = i == steps ? to : next;
        EW_TRY(triangle(p, centre, moved(centre, last, p->half), moved(centre, next, p->half)));
        last = next;
    }
    return EW_OK;
}

static ew_status cap(const pen *p, ew_stroke_point end, heading outward)
{
    heading left = left_of(outward);
    if (p->with->style->cap == EW_CAP_ROUND)
        return sector(p, end, left, (heading){-left.x, -left.y}, -M_PI);
    if (p->with->style->cap == EW_CAP_SQUARE)
        return band(p, end, moved(end, outward, p->half), outward);
    return EW_OK;
}

/* Fills the wedge on the outside of a turn. */
static ew_status join(const pen *p, ew_stroke_point corner, heading next)
{
    double sine = p->way.x * next.y - p->way.y * next.x;
    double cosine = p->way.x * next.x + p->way.y * next.y;
    double outside = signbit(sine) ? 1 : -1;
    heading from = {-outside * p->way.y, outside * p->way.x};
    heading to = {-outside * next.y, outside * next.x};
    if (p->with->style->join == EW_JOIN_ROUND)
        return sector(p, corner, from, to, atan2(sine, cosine));
    ew_stroke_point first = moved(corner, from, p->half), last = moved(corner, to, p->half);
    EW_TRY(triangle(p, corner, first, last));
    if (p->with->style->join == EW_JOIN_BEVEL || (1 + cosine) * MITER_LIMIT * MITER_LIMIT < 2)
        return EW_OK;
    heading sum = {from.x + to.x, from.y + to.y};
    return triangle(p, first, moved(corner, sum, p->half / (1 + cosine)), last);
}

static ew_status draw(pen *p, ew_stroke_point from, ew_stroke_point to, heading way)
{
    EW_TRY(p->is_down ? join(p, from, way) : cap(p, from, (heading){-way.x, -way.y}));
    p->is_down = true;
    p->at = to;
    p->way = way;
    return band(p, from, to, way);
}

static ew_status lift(pen *p)
{
    bool was_down = p->is_down;
    p->is_down = false;
    return was_down ? cap(p, p->at, p->way) : EW_OK;
}

/* Narrows a stretch of a segment to where one coordinate is near the picture. */
static void keep_within(double stretch[2], double start, double rate, double size, double reach)
{
    double enter = (-reach - start) / rate, leave = (size + reach - start) / rate;
    stretch[0] = fmax(stretch[0], fmin(enter, leave));
    stretch[1] = fmin(stretch[1], fmax(enter, leave));
}

static ew_status draw_dashes(pen *p, const ew_stroke_point *a, const ew_stroke_point *b,
                             heading way, double length, const double stretch[2])
{
    const float *stipple = p->with->style->stipple;
    double start = stretch[0] - fmod(p->arc + stretch[0], p->period);
    for (int i = 0; start < stretch[1]; i = (i + 2) % EW_MAX_STIPPLE) {
        double end = start + stipple[i];
        bool is_dot = stipple[i] == 0 && stipple[i + 1] > 0 && start >= stretch[0];
        if (is_dot || (stipple[i] > 0 && end > stretch[0])) {
            if (start >= stretch[0])
                EW_TRY(lift(p));
            EW_TRY(draw(p, between(a, b, fmax(start, stretch[0]) / length),
                        between(a, b, fmin(end, stretch[1]) / length), way));
            if (end <= stretch[1])
                EW_TRY(lift(p));
        }
        start = end + stipple[i + 1];
    }
    return EW_OK;
}

static double measure(heading *way, const ew_stroke_point *a, const ew_stroke_point *b)
{
    double length = hypot(b->x - a->x, b->y - a->y);
    if (length > 0)
        *way = (heading){(b->x - a->x) / length, (b->y - a->y) / length};
    return length;
}

static ew_status draw_segment(pen *p, const ew_stroke_point *a, const ew_stroke_point *b)
{
    heading way;
    double length = measure(&way, a, b);
    /* Beyond this, a double could not step from one dash to the next. */
    if (!(length > 0 && length < 1e14))
        return EW_OK;
    double stretch[] = {0, length}, reach = MITER_LIMIT * p->half + 1;
    keep_within(stretch, a->x, way.x, p->with->width, reach);
    keep_within(stretch, a->y, way.y, p->with->height, reach);
    /* Where the line leaves the picture, no cap could be seen. */
    p->is_down &= stretch[0] == 0 && stretch[1] > 0;
    if (stretch[0] < stretch[1] && p->period > 0)
        EW_TRY(draw_dashes(p, a, b, way, length, stretch));
    else if (stretch[0] < stretch[1])
        EW_TRY(
            draw(p, between(a, b, stretch[0] / length), between(a, b, stretch[1] / length), way));
    p->is_down &= stretch[1] == length;
    p->arc += length;
    return EW_OK;
}

ew_status ew_stroke(const ew_stroker *stroker, const ew_stroke_point *points, size_t count)
{
    if (count < 2)
        return EW_OK;
    pen p = {stroker, stroker->style->line_width / 2.0};
    for (int i = 0; i < EW_MAX_STIPPLE; i++)
        p.period += stroker->style->stipple[i];
    const ew_stroke_point *last = &points[count - 1];
    bool is_loop = p.period == 0 && last->x == points->x && last->y == points->y;
    for (size_t i = count - 1; is_loop && !p.is_down && i > 0; i--)
        p.is_down = measure(&p.way, &points[i - 1], &points[i]) > 0;
    for (size_t i = 1; i < count; i++)
        EW_TRY(draw_segment(&p, &points[i - 1], &points[i]));
    return is_loop ? EW_OK : lift(&p);
}
