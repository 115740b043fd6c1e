/* Each segment is clipped, walked along the dash pattern, and widened into quads. A join or a cap
 * closes each end of a quad. */
#include "lines/stroke/stroker.h"

#include "lines/hidden/pieces.h"
#include "lines/stroke/tessellate.h"

#include <assert.h>

#define MITER_LIMIT 4  /* in half widths; a longer miter becomes a bevel, as in SVG */
#define ARC_ERROR 0.03 /* pixels between an arc and its chords */

/* Where perspective makes a dash and its gap shorter than this, in pixels, the line is solid. */
#define FINEST_PERIOD 0.25f

/* ---- Dashes ---- */

typedef struct {
    const double *lengths; /* on, off, on and so on */
    int count;
    double from, to;   /* the distances along the line between which dashes are wanted */
    double start, end; /* of the current dash, which may reach beyond those */
    double next_start;
    int next;
} dash_walk;

/* `period` is the sum of the lengths, and one starts at the distance `origin`. */
static inline dash_walk walk_dashes(const double *lengths, int count, double period, double origin,
                                    double from, double to)
{
    return (dash_walk){lengths, count, from, to,
                       .next_start = origin + floor((from - origin) / period) * period};
}

/* A dash of no length is a dot, unless its gap has none either. */
static inline bool next_dash(dash_walk *walk)
{
    while (walk->next_start < walk->to) {
        double on = walk->lengths[walk->next], off = walk->lengths[walk->next + 1];
        walk->start = walk->next_start;
        walk->end = walk->start + on;
        walk->next_start = walk->end + off;
        walk->next = walk->next + 2 < walk->count ? walk->next + 2 : 0;
        if (on > 0 ? walk->end > walk->from : off > 0 && walk->start >= walk->from)
            return true;
    }
    return false;
}

/* ---- Polylines ---- */

typedef struct {
    double x, y;
} unit_vector;

typedef struct {
    const ew_stroker *stroker;
    double half_width;
    float arc_step;
    double stipple[EW_MAX_STIPPLE], period;
    double distance;         /* into the period, at the start of the current segment */
    bool is_open;            /* the last piece awaits a join or a cap */
    ew_stroke_point ends[2]; /* of the last piece: a segment, or as much as a dash covers of it */
    unit_vector direction;
} polyline;

/* Overlapping triangles must be drawn in order, so a polyline uses only the first lane. */
static inline ew_status emit_triangle(void *context, const ew_stroke_corner corners[3])
{
    const polyline *line = context;
    ew_stroke_point points[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        points[k] = line->ends[corners[k].end];
        points[k].x += (double)corners[k].along.x[0] + corners[k].aside.x[0];
        points[k].y += (double)corners[k].along.y[0] + corners[k].aside.y[0];
    }
    return line->stroker->sink(line->stroker->context, points);
}

EW_SIMD_INLINE ew_tessellator tessellator_of(polyline *line)
{
    return (ew_tessellator){emit_triangle, line, line->arc_step, .has_joins = true};
}

EW_SIMD_INLINE ew_vec2x8 scaled(unit_vector direction, double length)
{
    return (ew_vec2x8){{(float)(direction.x * length)}, {(float)(direction.y * length)}};
}

static ew_status add_cap(polyline *line, int end)
{
    return ew_tessellate_cap(tessellator_of(line), line->stroker->style->cap, end,
                             scaled(line->direction, line->half_width));
}

/* Fills the wedge on the outside of the turn into the current piece. */
static ew_status add_join(polyline *line, unit_vector before)
{
    unit_vector after = line->direction;
    double sine = before.x * after.y - before.y * after.x;
    double cosine = before.x * after.x + before.y * after.y;
    double outside = signbit(sine) ? line->half_width : -line->half_width;
    ew_stroke_corner from = {.aside = ew_vec2x8_normal(scaled(before, outside), 1)};
    ew_stroke_corner to = {.aside = ew_vec2x8_normal(scaled(after, outside), 1)};
    int join = line->stroker->style->join;
    if (join == EW_JOIN_ROUND)
        return ew_tessellate_arc(tessellator_of(line), 0, from.aside, to.aside,
                                 (float)atan2(sine, cosine));
    EW_TRY(emit_triangle(line, (ew_stroke_corner[]){{0}, from, to}));
    if (join == EW_JOIN_BEVEL || (1 + cosine) * MITER_LIMIT * MITER_LIMIT < 2)
        return EW_OK;
    ew_vec2x8 miter = {(from.aside.x + to.aside.x) / (float)(1 + cosine),
                       (from.aside.y + to.aside.y) / (float)(1 + cosine)};
    return emit_triangle(line, (ew_stroke_corner[]){from, {.aside = miter}, to});
}

static ew_status end_stroke(polyline *line)
{
    bool was_open = line->is_open;
    line->is_open = false;
    return was_open ? add_cap(line, 1) : EW_OK;
}

static ew_stroke_point interpolate(const ew_stroke_point ends[2], double t)
{
    const ew_stroke_point *a = &ends[0], *b = &ends[1];
    ew_stroke_point point = {a->x * (1 - t) + b->x * t, a->y * (1 - t) + b->y * t};
    for (size_t i = 0; i < EW_COUNT(point.attributes); i++)
        point.attributes[i] = (float)(a->attributes[i] * (1 - t) + b->attributes[i] * t);
    return point;
}

/* `from` and `to` are shares of the segment. */
static ew_status add_piece(polyline *line, const ew_stroke_point segment[2], unit_vector direction,
                           double from, double to)
{
    unit_vector before = line->direction;
    line->ends[0] = interpolate(segment, from);
    line->ends[1] = interpolate(segment, to);
    line->direction = direction;
    EW_TRY(line->is_open ? add_join(line, before) : add_cap(line, 0));
    line->is_open = true;
    return ew_tessellate_quad(tessellator_of(line), (ew_stroke_corner){0}, (ew_stroke_corner){1},
                              scaled(direction, line->half_width));
}

static ew_status add_dashes(polyline *line, const ew_stroke_point segment[2], unit_vector direction,
                            double length, const double span[2])
{
    dash_walk dash =
        walk_dashes(line->stipple, EW_MAX_STIPPLE, line->period, -line->distance, span[0], span[1]);
    while (next_dash(&dash)) {
        if (dash.start >= dash.from)
            EW_TRY(end_stroke(line));
        EW_TRY(add_piece(line, segment, direction, fmax(dash.start, dash.from) / length,
                         fmin(dash.end, dash.to) / length));
        if (dash.end <= dash.to)
            EW_TRY(end_stroke(line));
    }
    return EW_OK;
}

/* Liang-Barsky clipping, for one axis, to the picture and a margin round it. */
static void clip_span(double span[2], double start, double rate, double size, double margin)
{
    double enter = (-margin - start) / rate, leave = (size + margin - start) / rate;
    span[0] = fmax(span[0], fmin(enter, leave));
    span[1] = fmin(span[1], fmax(enter, leave));
}

/* Returns the segment's length, and sets the direction unless that is 0. */
static double measure(unit_vector *direction, const ew_stroke_point segment[2])
{
    double x = segment[1].x - segment->x, y = segment[1].y - segment->y, length = hypot(x, y);
    if (length > 0)
        *direction = (unit_vector){x / length, y / length};
    return length;
}

static ew_status add_segment(polyline *line, const ew_stroke_point segment[2])
{
    unit_vector direction;
    double length = measure(&direction, segment);
    /* Beyond this, a double could not step from one dash to the next. */
    if (!(length > 0 && length < 1e14))
        return EW_OK;
    double span[] = {0, length}, margin = MITER_LIMIT * line->half_width + 1;
    clip_span(span, segment->x, direction.x, line->stroker->width, margin);
    clip_span(span, segment->y, direction.y, line->stroker->height, margin);
    /* Where the line is clipped, no cap could be seen. */
    line->is_open &= span[0] == 0 && span[1] > 0;
    if (span[0] < span[1])
        EW_TRY(line->period > 0
                   ? add_dashes(line, segment, direction, length, span)
                   : add_piece(line, segment, direction, span[0] / length, span[1] / length));
    line->is_open &= span[1] == length;
    if (line->period > 0)
        line->distance = fmod(line->distance + length, line->period);
    return EW_OK;
}

ew_status ew_stroke(const ew_stroker *stroker, const ew_stroke_point *points, size_t count)
{
    assert(stroker->style->line_width > 0);
    if (count < 2)
        return EW_OK;
    double half_width = stroker->style->line_width / 2.0;
    polyline line = {stroker, half_width, (float)sqrt(8 * ARC_ERROR / fmax(half_width, 1))};
    for (int i = 0; i < EW_MAX_STIPPLE; i++)
        line.period += line.stipple[i] = stroker->style->stipple[i];
    const ew_stroke_point *last = &points[count - 1];
    bool is_loop = line.period == 0 && last->x == points->x && last->y == points->y;
    for (size_t i = count - 1; is_loop && !line.is_open && i > 0; i--)
        line.is_open = measure(&line.direction, &points[i - 1]) > 0;
    for (size_t i = 1; i < count; i++)
        EW_TRY(add_segment(&line, &points[i - 1]));
    return is_loop ? EW_OK : end_stroke(&line);
}

/* ---- The paths of a drawing ---- */

typedef struct {
    const ew_drawing *drawing;
    ew_path_sink *sink;
    void *context;
    double dash;  /* as a share of the period */
    bool is_open; /* a dash runs on from the last segment */
} path_tracer;

/* A span is a share of the segment in the picture or, with `depths` unequal, in space. */
static void trace_span(const path_tracer *tracer, const ew_path_point segment[2],
                       const float depths[2], ew_interval span)
{
    for (int end = tracer->is_open && span.from == 0; end < 2; end++) {
        float t = end ? span.to : span.from;
        t = t * depths[1] / (t * depths[1] + (1 - t) * depths[0]);
        tracer->sink(tracer->context, segment->x + t * (segment[1].x - segment->x),
                     segment->y + t * (segment[1].y - segment->y), end);
    }
}

static void trace_dashes(path_tracer *tracer, const ew_path_point segment[2])
{
    float depths[] = {1, 1};
    for (int end = 0; tracer->drawing->options.world_dashes && end < 2; end++)
        depths[end] = ew_pixel_of(&tracer->drawing->camera, segment[end].position).z;
    float from = segment->dash_from, to = segment->dash_to, periods = to - from;
    if (!(periods > 0))
        return;
    ew_interval span = {0, 1};
    if (!(periods * FINEST_PERIOD < segment[1].arc - segment->arc + FINEST_PERIOD)) {
        trace_span(tracer, segment, depths, span);
    } else {
        /* A dash is centred on each whole number. */
        const double lengths[] = {tracer->dash, 1 - tracer->dash};
        dash_walk dash = walk_dashes(lengths, 2, 1, -tracer->dash / 2, from, to);
        for (span.to = 0; next_dash(&dash) && (float)dash.start < to;) {
            span = (ew_interval){ew_max(((float)dash.start - from) / periods, 0),
                                 ew_min(((float)dash.end - from) / periods, 1)};
            trace_span(tracer, segment, depths, span);
        }
    }
    tracer->is_open = span.to == 1;
}

void ew_trace_path(const ew_drawing *drawing, const ew_path *path, bool cut_dashes,
                   ew_path_sink *sink, void *context)
{
    const ew_path_point *points = drawing->points + path->points.first;
    if (cut_dashes && ew_path_is_dotted(drawing, path)) {
        float period = drawing->options.dash + drawing->options.gap;
        path_tracer tracer = {drawing, sink, context, drawing->options.dash / period};
        for (uint32_t i = 0; i + 1 < path->points.count; i++)
            trace_dashes(&tracer, &points[i]);
        return;
    }
    for (uint32_t i = 0; i < path->points.count; i++)
        sink(context, points[i].x, points[i].y, i > 0);
}
