/* Clips the lines of a view to the frustum (Liang and Barsky, 1984), and cuts them where they go
 * out of sight. */
#include "lines/hidden/occlusion.h"

#include <assert.h>

/* The tasks are the same for any number of threads, and so is the drawing. */
#define LINES_IN_A_TASK 1024

/* A line that is this much shorter in the picture than it would be side-on is a dot. */
#define END_ON 1e-4

/* Real models need under 10 searches for each line. Thousands of lines that end in one point, or of
 * parts heaped in one place, need them by the square. */
#define SEARCHES_FOR_A_LINE 64
#define SPARE_SEARCHES 200000000
#define MAX_SEARCHES_IN_A_TASK 20000000

typedef struct {
    const ew_line_set *set;
    const ew_hidden_line_context *shared;
    size_t most_searches;
    atomic_size_t searches;
    atomic_bool is_crowded;
} line_cutter;

static void clip_interval(double kept[2], double first, double second)
{
    if (first < 0 && second < 0)
        kept[1] = -1;
    else if (first < 0)
        kept[0] = fmax(kept[0], first / (first - second));
    else if (second < 0)
        kept[1] = fmin(kept[1], first / (first - second));
}

static bool clip_line(ew_vec3 ends[2], ew_clip_point clip[2], const ew_camera *camera)
{
    ew_clip_point a = clip[0] = ew_to_clip_space(camera, ends[0]);
    ew_clip_point b = clip[1] = ew_to_clip_space(camera, ends[1]);
    double across = camera->width / 2.0 + EW_FINEST_PIXELS;
    double down = camera->height / 2.0 + EW_FINEST_PIXELS;
    double kept[] = {0, 1};
    clip_interval(kept, a.depth - camera->near, b.depth - camera->near);
    clip_interval(kept, camera->far - a.depth, camera->far - b.depth);
    clip_interval(kept, across * a.w - a.x, across * b.w - b.x);
    clip_interval(kept, across * a.w + a.x, across * b.w + b.x);
    clip_interval(kept, down * a.w - a.y, down * b.w - b.y);
    clip_interval(kept, down * a.w + a.y, down * b.w + b.y);
    if (!(kept[0] < kept[1]))
        return false;
    if (kept[0] == 0 && kept[1] == 1)
        return true;
    ew_vec3 from = ends[0], to = ends[1];
    for (int i = 0; i < 2; i++) {
        double t = kept[i];
        ends[i] = (ew_vec3){(1 - t) * from.x + t * to.x, (1 - t) * from.y + t * to.y,
                            (1 - t) * from.z + t * to.z};
        clip[i] = ew_to_clip_space(camera, ends[i]);
    }
    return clip[0].w > 0 && clip[1].w > 0;
}

static ew_status cut_line(ew_segments *made, ew_occlusion_state *state, ew_view_line *line,
                          bool keeps_hidden)
{
    ew_clip_point clip[2];
    if (!clip_line(line->ends, clip, state->camera))
        return EW_OK;
    /* The line's length in pixels, were it all as magnified as it is at its nearer end. */
    double x = clip[1].x * clip[0].w - clip[0].x * clip[1].w;
    double y = clip[1].y * clip[0].w - clip[0].y * clip[1].w;
    double nearest = clip[0].w < clip[1].w ? clip[0].w : clip[1].w;
    double pixels = sqrt(x * x + y * y) / (nearest * nearest);
    double side_on = ew_length(ew_sub(line->ends[1], line->ends[0])) * state->camera->focal;
    if (!(pixels * nearest > END_ON * side_on && side_on > 0))
        return EW_OK;
    line->depths[0] = (float)clip[0].depth;
    line->depths[1] = (float)clip[1].depth;
    float gap = ew_min(ew_max((float)(EW_FINEST_PIXELS / pixels), FLT_EPSILON), 0.25f);
    EW_TRY(ew_find_hidden(state, line, gap));

    const ew_spans *hidden = &state->hidden;
    for (size_t i = 0; i <= hidden->count; i++) {
        ew_interval shown = ew_span_before(hidden, i);
        if (shown.from < shown.to)
            EW_PUSH(*made, state->arena,
                    ew_piece_of(line->ends, shown, ew_layer(line->kind, true)));
        if (keeps_hidden && i < hidden->count)
            EW_PUSH(*made, state->arena,
                    ew_piece_of(line->ends, hidden->items[i], ew_layer(line->kind, false)));
    }
    return EW_OK;
}

static uint32_t object_of_line(const ew_line_set *set, size_t line)
{
    size_t object = 0;
    for (size_t span = set->accel.object_count; span > 1; span -= span / 2)
        object += set->lines[object + span / 2].first_line <= line ? span / 2 : 0;
    return (uint32_t)object;
}

static ew_status cut_some_lines(ew_segments *made, void *context, size_t task, int thread)
{
    line_cutter *work = context;
    const ew_line_set *set = work->set;
    const ew_object_lines *lines = set->lines;
    ew_occlusion_state state = {set, work->shared->camera, &work->shared->arenas[thread]};
    bool keeps_hidden = work->shared->options->hidden != EW_HIDDEN_NONE;
    size_t first = task * LINES_IN_A_TASK;
    uint32_t object = object_of_line(set, first);
    for (size_t i = first;
         i < first + LINES_IN_A_TASK && i < lines[set->accel.object_count].first_line &&
         state.searches <= MAX_SEARCHES_IN_A_TASK;
         i++) {
        while (i >= lines[object + 1].first_line)
            object++;
        ew_view_line line;
        ew_contour_neighbourhood neighbourhood;
        if (ew_line_set_get(&line, &neighbourhood, set, object, i - lines[object].first_line))
            EW_TRY(cut_line(made, &state, &line, keeps_hidden));
    }
    work->searches += state.searches;
    if (state.searches <= MAX_SEARCHES_IN_A_TASK && work->searches <= work->most_searches)
        return EW_OK;
    work->is_crowded = true;
    return EW_OVER_LIMIT;
}

ew_status ew_cut_lines(ew_segments *pieces, const ew_line_set *set,
                       const ew_hidden_line_context *shared, ew_error *error)
{
    assert(set->edges && set->lines);
    size_t count = set->lines[set->accel.object_count].first_line;
    line_cutter work = {set, shared, SPARE_SEARCHES + SEARCHES_FOR_A_LINE * count};
    ew_status status = ew_make_pieces(pieces, shared, cut_some_lines, &work,
                                      (count + LINES_IN_A_TASK - 1) / LINES_IN_A_TASK, error);
    if (work.is_crowded)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "past the limit of crowding: thousands of lines each pass among the same "
                       "thousands of faces");
    return status;
}
