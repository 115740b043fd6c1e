/* Lays the dash pattern along hidden paths. In a turntable, each stretch takes its place in the
 * pattern from the nearest one of the frame before, as in Kalnins and others, 2003. */
#include "base/bvh.h"
#include "lines/hidden/pieces.h"

/* To keep up with the frame before, the pattern gives by this share of its length. If it still
 * falls behind by this share of a period, it breaks. */
#define GIVE 0.3f

/* How far off the stretch of the frame before may lie: one that is fixed to the model, in pixels,
 * and one that slides over it, in periods. */
#define FIXED_REACH 0.1f
#define SLIDING_REACH 2

/* In a tangle, the nearest of so many will do. */
#define MOST_LEAVES 16

typedef struct {
    const ew_draw_options *options;
    float pixel, period;
    const ew_path_point *old_points;
    ew_bvh old[2]; /* the hidden stretches before, by their first points: fixed, and sliding */
} dashing;

static bool slides(const ew_path *path)
{
    return path->kind >= EW_PATH_SILHOUETTE;
}

static ew_box stretch_box(const void *points, uint32_t index)
{
    const ew_path_point *point = (const ew_path_point *)points + index;
    return ew_box_add((ew_box){point->position, point->position}, point[1].position);
}

static ew_status file_stretches(ew_bvh *tree, const ew_strokes *before, bool sliding,
                                const ew_hidden_line_context *shared)
{
    uint32_t *starts;
    EW_NEW(starts, shared->arenas, before->points.count);
    ew_bvh_input boxes = {starts, 0, stretch_box, before->points.items, .leaf_size = 4};
    for (size_t i = 0; i < before->paths.count; i++) {
        const ew_path *path = &before->paths.items[i];
        for (uint32_t k = 1; !path->visible && slides(path) == sliding && k < path->points.count;
             k++)
            starts[boxes.count++] = path->points.first + k - 1;
    }
    return ew_bvh_build(tree, &boxes, shared->arenas, shared->scratches);
}

static inline ew_vec3 direction_of(const ew_path_point *stretch)
{
    return ew_sub(stretch[1].position, stretch->position);
}

static inline float share_along(const ew_path_point *stretch, ew_vec3 point)
{
    ew_vec3 along = direction_of(stretch);
    return ew_dot(ew_sub(point, stretch->position), along) / ew_max(ew_dot(along, along), FLT_MIN);
}

/* The old stretch nearest to a point of a new one that runs much the same way, or NULL. */
EW_SIMD_KERNEL static const ew_path_point *find_old(const dashing *work, bool sliding,
                                                    const ew_path_point *stretch, float share)
{
    const ew_bvh *tree = &work->old[sliding];
    float reach = work->pixel * (sliding ? SLIDING_REACH * work->period : FIXED_REACH);
    ew_aabb_query near = {ew_lerp(stretch->position, stretch[1].position, share),
                          {reach, reach, reach}};
    ew_vec3 direction = ew_unit(direction_of(stretch));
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

/* The place in the pattern that an end of a stretch had. The pattern is its own mirror image, so a
 * stretch that has turned round takes the negative. */
static bool old_place(double *place, const dashing *work, bool sliding,
                      const ew_path_point *stretch, int end)
{
    static const float shares[] = {0.05f, 0.5f, 0.95f};
    for (int i = 0; i < 3; i++) {
        const ew_path_point *old = find_old(work, sliding, stretch, shares[end ? 2 - i : i]);
        if (!old)
            continue;
        *place = old->dash_from +
                 (old->dash_to - old->dash_from) * share_along(old, stretch[end].position);
        *place *= ew_dot(direction_of(old), direction_of(stretch)) < 0 ? -1 : 1;
        return true;
    }
    return false;
}

static double from_whole(double periods)
{
    return periods - floor(periods + 0.5);
}

static double periods_of(const dashing *work, const ew_path_point *stretch)
{
    return (work->options->world_dashes ? ew_length(direction_of(stretch)) / work->pixel
                                        : stretch[1].arc - stretch->arc) /
           work->period;
}

/* A path starts with a whole dash, unless some stretch of it has a place already. */
static double first_place(const dashing *work, const ew_path *path, const ew_path_point *points)
{
    double passed = 0;
    for (uint32_t i = 0; work->old_points && i + 1 < path->points.count; i++) {
        double place;
        if (old_place(&place, work, slides(path), &points[i], 0))
            return place - passed;
        passed += periods_of(work, &points[i]);
    }
    return -work->options->dash / work->period / 2;
}

static void dash_path(const dashing *work, const ew_path *path, ew_path_point *points)
{
    /* Dashes that lie on a fixed line of the model need never move. */
    double give = work->options->world_dashes && !slides(path) ? 0 : GIVE;
    double place = first_place(work, path, points);
    for (ew_path_point *stretch = points; stretch + 1 < points + path->points.count; stretch++) {
        double periods = periods_of(work, stretch);
        double old;
        if (work->old_points && old_place(&old, work, slides(path), stretch, 0)) {
            place = fabs(from_whole(old - place)) > give ? old : place;
            if (give > 0 && old_place(&old, work, slides(path), stretch, 1))
                periods +=
                    fmax(fmin(from_whole(old - place - periods), give * periods), -give * periods);
        }
        place = from_whole(place);
        stretch->dash_from = (float)place;
        place += periods;
        stretch->dash_to = (float)place;
    }
}

ew_status ew_lay_dashes(ew_strokes *strokes, const ew_strokes *before, float pixel,
                        const ew_hidden_line_context *shared)
{
    dashing work = {shared->options, pixel, shared->options->dash + shared->options->gap};
    for (int sliding = 0; before && sliding < 2; sliding++) {
        work.old_points = before->points.items;
        EW_TRY(file_stretches(&work.old[sliding], before, sliding, shared));
    }
    for (size_t i = 0; i < strokes->paths.count; i++) {
        const ew_path *path = &strokes->paths.items[i];
        if (!path->visible)
            dash_path(&work, path, strokes->points.items + path->points.first);
    }
    return EW_OK;
}
