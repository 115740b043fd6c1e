/* Sets the phase of the dash pattern along hidden paths. For temporal coherence, each segment takes
 * its phase from the nearest one of the frame before, as in Kalnins and others, 2003. */
#include "base/bvh.h"
#include "lines/hidden/pieces.h"

/* To keep in phase with the frame before, the pattern may stretch or shrink by this share. If it is
 * still out by this share of a period, it jumps. */
#define MAX_STRETCH 0.3f

/* The search radius for a segment that is fixed to the model, in pixels, and for one that slides
 * over it (a silhouette or a contour), in periods. */
#define FIXED_RADIUS 0.1f
#define SLIDING_RADIUS 2

/* The search gives up after so many leaves of the BVH, and takes the nearest so far. */
#define MOST_LEAVES 16

typedef struct {
    const ew_draw_options *options;
    float pixel, period;
    const ew_path_point *old_points;
    ew_bvh old[2]; /* the hidden segments of the frame before: fixed, and sliding */
} dash_layout;

static bool slides(const ew_path *path)
{
    return path->kind >= EW_PATH_SILHOUETTE;
}

static ew_box segment_box(const void *points, uint32_t index)
{
    const ew_path_point *point = (const ew_path_point *)points + index;
    return ew_box_add((ew_box){point->position, point->position}, point[1].position);
}

static ew_status build_segment_bvh(ew_bvh *tree, const ew_strokes *before, bool sliding,
                                   const ew_hidden_line_context *shared)
{
    uint32_t *starts;
    EW_NEW(starts, shared->arenas, before->points.count);
    ew_bvh_input boxes = {starts, 0, segment_box, before->points.items, .leaf_size = 4};
    for (size_t i = 0; i < before->paths.count; i++) {
        const ew_path *path = &before->paths.items[i];
        for (uint32_t k = 1; !path->visible && slides(path) == sliding && k < path->points.count;
             k++)
            starts[boxes.count++] = path->points.first + k - 1;
    }
    return ew_bvh_build(tree, &boxes, shared->arenas, shared->scratches);
}

static inline ew_vec3 direction_of(const ew_path_point *segment)
{
    return ew_sub(segment[1].position, segment->position);
}

static inline float share_along(const ew_path_point *segment, ew_vec3 point)
{
    ew_vec3 along = direction_of(segment);
    return ew_dot(ew_sub(point, segment->position), along) / ew_max(ew_dot(along, along), FLT_MIN);
}

/* The old segment nearest to a point of a new one that runs much the same way, or NULL. */
EW_SIMD_KERNEL static const ew_path_point *find_old(const dash_layout *work, bool sliding,
                                                    const ew_path_point *segment, float share)
{
    const ew_bvh *tree = &work->old[sliding];
    float reach = work->pixel * (sliding ? SLIDING_RADIUS * work->period : FIXED_RADIUS);
    ew_aabb_query near = {ew_lerp(segment->position, segment[1].position, share),
                          {reach, reach, reach}};
    ew_vec3 direction = ew_unit(direction_of(segment));
    const ew_path_point *nearest = NULL;
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, tree);
    ew_range leaf;
    for (int tries = 0;
         tries < MOST_LEAVES && ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_aabb, &near);
         tries++)
        for (uint32_t i = 0; i < leaf.count; i++) {
            const ew_path_point *old = &work->old_points[tree->items[leaf.first + i]];
            float t = ew_min(ew_max(share_along(old, near.centre), 0), 1);
            float distance =
                ew_length(ew_sub(ew_lerp(old->position, old[1].position, t), near.centre));
            if (distance < near.half.x &&
                fabsf(ew_dot(direction, ew_unit(direction_of(old)))) > (sliding ? 0.5f : 0.999f)) {
                nearest = old;
                near.half = (ew_vec3){distance, distance, distance};
            }
        }
    return nearest;
}

/* The phase that an end of a segment had. The pattern is its own mirror image, so a segment that
 * has been reversed takes the negative. */
static bool old_phase(double *phase, const dash_layout *work, bool sliding,
                      const ew_path_point *segment, int end)
{
    static const float shares[] = {0.05f, 0.5f, 0.95f};
    for (int i = 0; i < 3; i++) {
        const ew_path_point *old = find_old(work, sliding, segment, shares[end ? 2 - i : i]);
        if (!old)
            continue;
        *phase = old->dash_from +
                 (old->dash_to - old->dash_from) * share_along(old, segment[end].position);
        *phase *= ew_dot(direction_of(old), direction_of(segment)) < 0 ? -1 : 1;
        return true;
    }
    return false;
}

static double wrap_phase(double periods)
{
    return periods - floor(periods + 0.5);
}

static double periods_of(const dash_layout *work, const ew_path_point *segment)
{
    return (work->options->world_dashes ? ew_length(direction_of(segment)) / work->pixel
                                        : segment[1].arc - segment->arc) /
           work->period;
}

/* A path starts with a whole dash, unless some segment of it has a phase already. */
static double first_phase(const dash_layout *work, const ew_path *path, const ew_path_point *points)
{
    double passed = 0;
    for (uint32_t i = 0; work->old_points && i + 1 < path->points.count; i++) {
        double phase;
        if (old_phase(&phase, work, slides(path), &points[i], 0))
            return phase - passed;
        passed += periods_of(work, &points[i]);
    }
    return -work->options->dash / work->period / 2;
}

static void dash_path(const dash_layout *work, const ew_path *path, ew_path_point *points)
{
    /* Dashes that lie on a fixed line of the model need never move. */
    double stretch = work->options->world_dashes && !slides(path) ? 0 : MAX_STRETCH;
    double phase = first_phase(work, path, points);
    for (ew_path_point *segment = points; segment + 1 < points + path->points.count; segment++) {
        double periods = periods_of(work, segment);
        double old;
        if (work->old_points && old_phase(&old, work, slides(path), segment, 0)) {
            phase = fabs(wrap_phase(old - phase)) > stretch ? old : phase;
            if (stretch > 0 && old_phase(&old, work, slides(path), segment, 1))
                periods += fmax(fmin(wrap_phase(old - phase - periods), stretch * periods),
                                -stretch * periods);
        }
        phase = wrap_phase(phase);
        segment->dash_from = (float)phase;
        phase += periods;
        segment->dash_to = (float)phase;
    }
}

ew_status ew_lay_dashes(ew_strokes *strokes, const ew_strokes *before, float pixel,
                        const ew_hidden_line_context *shared)
{
    dash_layout work = {shared->options, pixel, shared->options->dash + shared->options->gap};
    for (int sliding = 0; before && sliding < 2; sliding++) {
        work.old_points = before->points.items;
        EW_TRY(build_segment_bvh(&work.old[sliding], before, sliding, shared));
    }
    for (size_t i = 0; i < strokes->paths.count; i++) {
        const ew_path *path = &strokes->paths.items[i];
        if (!path->visible)
            dash_path(&work, path, strokes->points.items + path->points.first);
    }
    return EW_OK;
}
