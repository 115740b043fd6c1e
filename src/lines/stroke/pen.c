#include "lines/stroke/pen.h"

#include "lines/hidden/pieces.h"

/* Dashes that distance packs closer than this many pixels run together. */
#define FINEST_PERIOD 0.25f

typedef struct {
    const ew_drawing *drawing;
    ew_pen *pen;
    void *context;
    bool is_down; /* at the end of the last stretch */
} plotter;

/* A span is a share of the stretch in the picture or, with `depths` unequal, in space. */
static void ink_span(plotter *plot, const ew_path_point *stretch, const float depths[2],
                     ew_interval span)
{
    for (int end = plot->is_down && span.from == 0; end < 2; end++) {
        float t = end ? span.to : span.from;
        t = t * depths[1] / (t * depths[1] + (1 - t) * depths[0]);
        plot->pen(plot->context, stretch->x + t * (stretch[1].x - stretch->x),
                  stretch->y + t * (stretch[1].y - stretch->y), end);
    }
}

static void ink_dashes(plotter *plot, const ew_path_point *stretch)
{
    const ew_draw_options *options = &plot->drawing->options;
    float depths[] = {1, 1};
    for (int end = 0; options->world_dashes && end < 2; end++)
        depths[end] = ew_pixel_of(&plot->drawing->camera, stretch[end].position).z;
    float half = options->dash / (options->dash + options->gap) / 2;
    float from = stretch->dash_from, periods = stretch->dash_to - from;
    if (!(periods > 0))
        return;
    ew_interval span = {0, 1};
    if (!(periods * FINEST_PERIOD < stretch[1].arc - stretch->arc + FINEST_PERIOD)) {
        ink_span(plot, stretch, depths, span);
    } else {
        span.to = 0;
        for (int dash = (int)floorf(from - half) + 1; dash - half < stretch->dash_to; dash++) {
            span = (ew_interval){ew_max((dash - half - from) / periods, 0),
                                 ew_min((dash + half - from) / periods, 1)};
            ink_span(plot, stretch, depths, span);
        }
    }
    plot->is_down = span.to == 1;
}

void ew_trace_path(const ew_drawing *drawing, const ew_path *path, bool cut_dashes, ew_pen *pen,
                   void *context)
{
    const ew_path_point *points = drawing->points + path->points.first;
    if (cut_dashes && ew_path_is_dotted(drawing, path)) {
        plotter plot = {drawing, pen, context};
        for (uint32_t i = 0; i + 1 < path->points.count; i++)
            ink_dashes(&plot, &points[i]);
        return;
    }
    for (uint32_t i = 0; i < path->points.count; i++)
        pen(context, points[i].x, points[i].y, i > 0);
}
