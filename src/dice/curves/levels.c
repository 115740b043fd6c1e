/* A mesh's level of detail is set by its nearest placement in view. The walk stops at parts, whose
 * needs are then handed down to all that is in them, so it never visits a stud. */
#include "dice/curves/levels.h"

#include "base/vec.h"
#include "scene/visitor.h"

#define DEFAULT_PIXELS 0.24f /* the rest of a quarter is for rounding */
#define LDRAW_TOLERANCE 0.05f
#define TOLERANCE_PER_DIAGONAL 5e-4f

/* Nothing counts as nearer to the eye than this share of its own size. */
#define NEAREST_SHARE 0.125f

/* What smoothing may add to one mesh, and to all its placements in view together. */
#define MOST_ADDED 0x80000u
#define MOST_ADDED_IN_ALL 0x800000u

typedef struct {
    float pixels_per_unit; /* the most of any placement; 1 without a camera */
    double count;          /* of placements */
} demand;

typedef struct {
    const ew_camera *camera;
    demand *groups, *meshes;
} demand_finder;

/* By the box's bounding sphere, so that turning a part changes nothing. 0 if it is out of view. */
static float pixels_per_unit(const ew_camera *camera, const ew_affine *matrix, ew_box box)
{
    if (ew_box_is_empty(box))
        return 0;
    if (!camera)
        return 1;
    ew_vec3 centre = ew_transform(&camera->to_eye, ew_transform(matrix, ew_box_centre(box)));
    float radius = ew_box_diagonal(box) / 2;
    float farthest = camera->ortho ? 1 : radius - centre.z;
    if ((fabsf(centre.x) - radius) * camera->focal > farthest * (float)camera->width / 2 ||
        (fabsf(centre.y) - radius) * camera->focal > farthest * (float)camera->height / 2 ||
        !(farthest > 0))
        return 0;
    float nearest = ew_max(-centre.z - radius, ew_max(NEAREST_SHARE * radius, FLT_MIN));
    return camera->ortho ? camera->focal : camera->focal / nearest;
}

static void add_demand(demand *sum, demand more)
{
    if (more.pixels_per_unit > 0)
        *sum =
            (demand){ew_max(sum->pixels_per_unit, more.pixels_per_unit), sum->count + more.count};
}

static ew_status visit_mesh(void *context, const ew_visit *at)
{
    const demand_finder *finder = context;
    float scale = pixels_per_unit(finder->camera, &at->instance.matrix, at->mesh->totals.bounds);
    add_demand(&finder->meshes[at->instance.mesh], (demand){scale, 1});
    return EW_OK;
}

static ew_status visit_group(void *context, const ew_visit *at)
{
    const demand_finder *finder = context;
    const ew_group *group = &at->model->groups[at->group];
    if (group->kind == EW_GROUP_MODEL)
        return ew_visit_children(at, &(ew_visitor){context, visit_mesh, visit_group});
    float scale = pixels_per_unit(finder->camera, &at->instance.matrix, group->bounds);
    add_demand(&finder->groups[at->group], (demand){scale, 1});
    return EW_OK;
}

/* A group comes after all that it places. */
static void hand_down(const demand_finder *finder, const ew_model *model)
{
    for (uint32_t g = model->group_count; g-- > 0;) {
        ew_placement_cursor cursor = ew_placements_in(model, g, EW_EVERY_STEP);
        for (const ew_placement *at;
             finder->groups[g].count > 0 && (at = ew_next_placement(&cursor));)
            add_demand(&(at->flags & EW_PLACES_GROUP ? finder->groups : finder->meshes)[at->target],
                       finder->groups[g]);
    }
}

/* Down to a number of three significant bits. */
static float quantise(float tolerance)
{
    int exponent;
    float fraction = frexpf(ew_max(tolerance, FLT_MIN), &exponent);
    return ldexpf(floorf(8 * fraction) / 8, exponent);
}

static float tolerance_of(const ew_model *model, const ew_smooth_options *options)
{
    if (options->tolerance > 0)
        return (float)fmin(fmax(options->tolerance, FLT_MIN), FLT_MAX);
    if (options->camera)
        return DEFAULT_PIXELS;
    if (model->flags & EW_FROM_LDRAW || ew_box_is_empty(model->totals.bounds))
        return LDRAW_TOLERANCE;
    return TOLERANCE_PER_DIAGONAL * ew_box_diagonal(model->totals.bounds);
}

ew_status ew_choose_curve_levels(ew_curve_level *levels, const ew_model *model,
                                 const ew_smooth_options *options, ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    demand_finder finder = {options->camera};
    EW_NEW_ZEROED(finder.groups, scratch, model->group_count);
    EW_NEW_ZEROED(finder.meshes, scratch, model->mesh_count);
    ew_selection seen = {options->group == EW_NONE ? model->group_count - 1 : options->group,
                         EW_EVERY_STEP};
    EW_TRY(ew_visit_instances(model, &seen, &EW_IDENTITY,
                              &(ew_visitor){&finder, visit_mesh, visit_group}));
    hand_down(&finder, model);
    float tolerance = tolerance_of(model, options);
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        demand asked = finder.meshes[m];
        uint32_t added = MOST_ADDED;
        while (added * asked.count > MOST_ADDED_IN_ALL)
            added /= 2;
        levels[m] = (ew_curve_level){0};
        if (asked.count > 0)
            levels[m] = (ew_curve_level){
                options->camera ? quantise(tolerance / asked.pixels_per_unit) : tolerance,
                model->meshes[m].triangle_count + added};
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
