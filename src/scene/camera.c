/* Orbit cameras, fitted to a model by pushing the planes of the view frustum against its support
 * points. The fit is tight, where one to a bounding sphere or an AABB is not. */
#include "scene/camera.h"

#include "base/double3.h"
#include "scene/auto_view.h"
#include "scene/support.h"
#include "scene/visitor.h"

#include <stdlib.h>

#define CENTRING_ROUNDS 3
#define MAX_SLOPE_ROUNDS 16

/* So many orientations repay the building of vertex BVHs. */
#define MIN_ROTATIONS_FOR_BVHS 8

/* ---- Orientation ---- */

ew_affine ew_front_view(ew_up up)
{
    static const ew_vec3 right_and_up[][2] = {
        [EW_UP_DEFAULT] = {{1, 0, 0}, {0, -1, 0}}, [EW_UP_MINUS_Y] = {{1, 0, 0}, {0, -1, 0}},
        [EW_UP_Y] = {{1, 0, 0}, {0, 1, 0}},        [EW_UP_Z] = {{1, 0, 0}, {0, 0, 1}},
        [EW_UP_MINUS_Z] = {{1, 0, 0}, {0, 0, -1}}, [EW_UP_X] = {{0, -1, 0}, {1, 0, 0}},
        [EW_UP_MINUS_X] = {{0, 1, 0}, {-1, 0, 0}},
    };
    const ew_vec3 *axes = right_and_up[up < EW_COUNT(right_and_up) ? up : EW_UP_DEFAULT];
    return ew_affine_of_rows(axes[0], axes[1], ew_cross(axes[0], axes[1]));
}

/* Exact at right angles, so that a face seen edge-on is exactly that. */
static float sin_degrees(double degrees)
{
    return fmod(degrees, 180) == 0 ? 0 : (float)sin(EW_RADIANS(degrees));
}

static ew_affine orbit(ew_up up, double latitude, double longitude)
{
    float sin_lat = sin_degrees(latitude), cos_lat = sin_degrees(latitude + 90);
    float sin_lon = sin_degrees(longitude), cos_lon = sin_degrees(longitude + 90);
    ew_affine turn = ew_affine_of_rows((ew_vec3){cos_lon, 0, -sin_lon},
                                       (ew_vec3){-sin_lat * sin_lon, cos_lat, -sin_lat * cos_lon},
                                       (ew_vec3){cos_lat * sin_lon, sin_lat, cos_lat * cos_lon});
    ew_affine front = ew_front_view(up);
    return ew_affine_multiply(&turn, &front);
}

/* The rotation of a camera that stands upright, and looks back along `to_eye`. */
static ew_affine upright(ew_up up, ew_vec3 to_eye, double spin)
{
    ew_affine front = ew_front_view(up);
    to_eye = ew_transform_vector(&front, to_eye);
    double level = hypot(to_eye.x, to_eye.z);
    double longitude = level > 0 ? atan2(to_eye.x, to_eye.z) / EW_RADIANS(1) : 0;
    return orbit(up, atan2(to_eye.y, level) / EW_RADIANS(1), longitude + spin);
}

static ew_affine orientation(const ew_model *model, const ew_view *view, const ew_aspect *aspect,
                             const ew_step *step, double spin)
{
    const ew_saved_camera *saved = view->camera;
    if (saved) {
        ew_vec3 to_eye = ew_sub((ew_vec3){0}, saved->direction);
        return ew_length(saved->up) > 0 ? ew_affine_of_rows(saved->right, saved->up, to_eye)
                                        : upright(model->up, to_eye, 0);
    }
    if (view->free_camera)
        return upright(model->up, ew_sub(view->eye, view->target), spin);
    ew_turn turn = step ? step->turn : EW_TURN_NONE;
    ew_affine seen = turn == EW_TURN_ABSOLUTE
                         ? orbit(model->up, 0, spin)
                         : orbit(model->up, aspect->latitude, aspect->longitude + spin);
    if (turn == EW_TURN_NONE && !view->auto_direction)
        return seen;
    ew_affine rotation = turn == EW_TURN_NONE ? aspect->rotation : ew_step_rotation(step);
    return ew_affine_multiply(&seen, &rotation);
}

/* ---- Fitting the frustum ----
 *
 * All cameras orbit one pivot, and have the same eye position in their own rotated space. Fitting
 * chooses that position and the focal length for the union of the rotated copies of the group. */

typedef struct {
    const ew_model *model;
    uint32_t group, step;
    const ew_view *view;
    size_t camera_count;
    ew_affine *rotations; /* of all the cameras */
    EW_LIST(ew_affine) distinct_rotations;
    ew_vec3 pivot;
    float room[2]; /* half the width and height, less the margin */
    ew_vec3 eye;   /* in the rotated space */
    float focal;
    float size; /* the diagonal, or 1 */
    const ew_bvh *bvhs;
    ew_arena arena, scratch;
} frustum_fit;

/* The support point of the union. */
static ew_vec3 support_point(const frustum_fit *fit, ew_vec3 along)
{
    ew_vec3 best = {0};
    for (size_t i = 0; i < fit->distinct_rotations.count; i++) {
        const ew_affine *rotation = &fit->distinct_rotations.items[i];
        ew_vec3 direction = ew_transposed_times(rotation, along);
        float to_beat = i ? ew_dot(best, along) + ew_dot(fit->pivot, direction) : -INFINITY;
        ew_support_query query = {direction, to_beat, .bvhs = fit->bvhs};
        ew_find_support(&query, fit->model, fit->group, fit->step);
        if (i == 0 || query.height > to_beat)
            best = ew_transform_vector(rotation, ew_sub(query.point, fit->pivot));
    }
    return best;
}

static float support_height(const frustum_fit *fit, ew_vec3 along)
{
    return ew_dot(support_point(fit, along), along);
}

/* The outward normal of a side plane of the frustum. Axis 0 is x, and 1 is y. */
static ew_vec3 side_normal(int axis, float sign, float slope)
{
    return (ew_vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, slope};
}

/* Pushes two opposite side planes against the model. They meet at `middle` along the axis, and the
 * return value is half the distance between them in the plane of the pivot. */
static float fit_side_planes(float *middle, const frustum_fit *fit, int axis, float slope)
{
    float high = support_height(fit, side_normal(axis, 1, slope));
    float low = support_height(fit, side_normal(axis, -1, slope));
    *middle = (high - low) / 2;
    return (high + low) / 2;
}

/* Where the eye goes along the axis that has room to spare, for equal margins. The outermost
 * points depend on that place, so it is refined a few times. */
static float centre_in_perspective(const frustum_fit *fit, int axis, float middle, float slope)
{
    ew_vec3 across = side_normal(axis, 1, 0);
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        ew_vec3 high = support_point(fit, side_normal(axis, 1, slope));
        ew_vec3 low = support_point(fit, side_normal(axis, -1, slope));
        float depths = 2 * fit->eye.z - high.z - low.z;
        if (!(depths > 0))
            break;
        slope = ew_dot(ew_sub(high, low), across) / depths;
        middle = ew_dot(high, across) - slope * (fit->eye.z - high.z);
    }
    return middle;
}

static void fit_perspective(frustum_fit *fit, float front)
{
    float slopes[2], middles[2], distances[2];
    for (int axis = 0; axis < 2; axis++) {
        slopes[axis] = fit->room[axis] / fit->focal;
        distances[axis] = fit_side_planes(&middles[axis], fit, axis, slopes[axis]) / slopes[axis];
    }
    int slack = distances[0] < distances[1] ? 0 : 1;
    /* A line seen end-on would fit with the eye on its tip. */
    fit->eye.z = ew_max(distances[!slack], front + fit->size / 1000);
    middles[slack] = centre_in_perspective(fit, slack, middles[slack], slopes[slack]);
    fit->eye.x = middles[0];
    fit->eye.y = middles[1];
}

/* The focal length at which the model fills an orthographic view. */
static float fit_orthographic(const frustum_fit *fit, const float half_extents[2])
{
    return 1 / ew_max(ew_max(half_extents[0] / fit->room[0], half_extents[1] / fit->room[1]),
                      fit->size * 1e-4f / fit->room[0]);
}

static float half_shorter_side(const ew_view *view)
{
    return (float)(view->width < view->height ? view->width : view->height) / 2;
}

static float half_field_slope(const ew_view *view)
{
    return (float)tan(EW_RADIANS(view->fov_degrees) / 2);
}

float ew_focal_of(uint32_t width, uint32_t height, float fov_degrees)
{
    ew_view view = {width, height, .fov_degrees = fov_degrees};
    return half_shorter_side(&view) / half_field_slope(&view);
}

static void place_eye(frustum_fit *fit, float front)
{
    const ew_view *view = fit->view;
    fit->focal = ew_focal_of(view->width, view->height, view->fov_degrees);
    if (!view->free_camera && !view->ortho && !view->scale) {
        fit_perspective(fit, front);
        return;
    }
    float half_extents[] = {fit_side_planes(&fit->eye.x, fit, 0, 0),
                            fit_side_planes(&fit->eye.y, fit, 1, 0)};
    if (view->free_camera) {
        half_extents[0] += fabsf(fit->eye.x);
        half_extents[1] += fabsf(fit->eye.y);
        fit->eye = (ew_vec3){0, 0, ew_length(ew_sub(view->eye, view->target))};
    } else {
        fit->eye.z = view->ortho ? front + fit->size : fit->focal / view->scale;
    }
    if (view->ortho)
        fit->focal = view->scale ? view->scale : fit_orthographic(fit, half_extents);
    else if (view->scale)
        fit->focal = view->scale * fit->eye.z;
}

/* How near a perspective camera sees, if it is within the model. */
static float least_near(float far)
{
    return ew_min(far * 1e-6f, 1e-3f);
}

/* Chooses planes round the depths that the group has. Those that the camera has already stay. */
static void fit_depths(ew_camera *camera, float near, float far, float size)
{
    if (camera->ortho) {
        near -= size / 64;
    } else {
        far = far > 0 ? far : size;
        near = ew_max(near * 0.98f, least_near(far));
    }
    far += size / 64 + fabsf(far) / 1024;
    near = camera->near ? camera->near : near;
    camera->far = camera->far ? camera->far : ew_max(far, near + fabsf(near) / 1024);
    camera->near = near < camera->far ? near : camera->far / 2;
}

/* Whether a saved camera's range cuts where the camera asks, and nowhere else. */
static bool range_holds(const ew_saved_camera *saved, float near, float far)
{
    const float *range = saved->depth_range;
    if (!saved->ortho)
        near = ew_max(near, least_near(ew_max(far, range[1])));
    return range[0] < range[1] && (saved->ortho || range[0] > 0) &&
           (saved->near ? range[0] == saved->near : range[0] <= near) &&
           (saved->far ? range[1] == saved->far : range[1] >= far);
}

/* A saved camera's pivot is its eye. */
static ew_camera fit_saved(const frustum_fit *fit)
{
    const ew_view *view = fit->view;
    const ew_saved_camera *saved = view->camera;
    ew_view own = {saved->width, saved->height};
    const ew_view *size = view->width ? view : &own;
    ew_camera camera = {.focal = saved->focal * (half_shorter_side(size) / half_shorter_side(&own)),
                        .near = saved->near,
                        .far = saved->far,
                        .width = size->width,
                        .height = size->height,
                        .ortho = saved->ortho};
    float near = -support_height(fit, (ew_vec3){0, 0, 1});
    float far = support_height(fit, (ew_vec3){0, 0, -1});
    if (range_holds(saved, near, far)) {
        camera.near = saved->depth_range[0];
        camera.far = saved->depth_range[1];
    } else {
        fit_depths(&camera, near, far, fit->size);
    }
    return camera;
}

/* Fits the frustum, and gives what all the cameras share: everything but their poses. */
static ew_camera fit_frustum(frustum_fit *fit)
{
    const ew_view *view = fit->view;
    if (view->camera)
        return fit_saved(fit);
    fit->room[0] = ew_max(view->width / 2.0f - view->margin, view->width / 4.0f);
    fit->room[1] = ew_max(view->height / 2.0f - view->margin, view->height / 4.0f);
    float front = support_height(fit, (ew_vec3){0, 0, 1});
    place_eye(fit, front);
    ew_camera camera = {.focal = fit->focal,
                        .near = view->near,
                        .far = view->far,
                        .width = view->width,
                        .height = view->height,
                        .ortho = view->ortho};
    fit_depths(&camera, fit->eye.z - front, fit->eye.z + support_height(fit, (ew_vec3){0, 0, -1}),
               fit->size);
    return camera;
}

static ew_camera posed(ew_camera camera, const frustum_fit *fit, size_t index)
{
    const ew_affine *rotation = &fit->rotations[index];
    const ew_view *view = fit->view;
    if (view->camera)
        camera.eye = fit->pivot;
    else if (view->free_camera && index % ew_turn_count(view) == 0)
        camera.eye = view->eye;
    else
        camera.eye = ew_add(fit->pivot, ew_transposed_times(rotation, fit->eye));
    camera.direction = ew_sub((ew_vec3){0}, ew_affine_row(rotation, 2));
    camera.to_eye = *rotation;
    for (int r = 0; r < 3; r++)
        camera.to_eye.row[r][3] = -ew_dot(ew_affine_row(rotation, r), camera.eye);
    return camera;
}

static ew_status check_view(const ew_model *model, uint32_t group, const ew_view *view,
                            ew_error *error)
{
    EW_TRY(ew_check_view_room(view, error));
    EW_TRY(ew_check_group(model, group, error));
    if (!view->camera || view->width || view->height)
        EW_TRY(ew_check_image_size(view->width, view->height, error));
    if (view->camera)
        return ew_check_saved_camera(view->camera, error);
    if (!(view->fov_degrees > 0 && view->fov_degrees < 180))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the field of view lies between 0 and 180 degrees");
    if (!(view->scale >= 0 && view->near >= 0 && view->far >= 0 && view->margin >= 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "scale, margin, near and far cannot be negative");
    if (view->far && view->far <= view->near)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the far plane must lie beyond the near one");
    if (view->free_camera && ew_same_point(view->eye, view->target))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the eye and the target are the same point");
    return EW_OK;
}

static bool same_rotation(const ew_step *a, const ew_step *b)
{
    bool alike = a->turn == b->turn;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            alike &= a->rotation[r][c] == b->rotation[r][c];
    return alike;
}

/* The caller ends the fit, whether this succeeds or not. */
static ew_status start_fit(frustum_fit *fit, ew_error *error)
{
    const ew_model *model = fit->model;
    const ew_view *view = fit->view;
    EW_TRY(check_view(model, fit->group, view, error));
    const ew_group *group = &model->groups[fit->group];
    const ew_step *steps = view->follow_steps ? &model->steps[group->steps.first] : NULL;
    size_t turns = ew_turn_count(view);
    fit->camera_count = turns * (steps ? group->steps.count : 1);
    if (fit->camera_count - 1 >= EW_MAX_FRAMES)
        return EW_FAIL(error, EW_OVER_LIMIT, "%zu frames are over the limit of %d",
                       fit->camera_count, EW_MAX_FRAMES);
    ew_aspect aspect = {view->latitude, view->longitude, EW_IDENTITY};
    if (view->auto_direction && !view->camera && !view->free_camera)
        EW_TRY(ew_choose_aspect(&aspect, model, fit->group, &fit->scratch));
    EW_NEW(fit->rotations, &fit->arena, fit->camera_count);
    for (size_t i = 0; i < fit->camera_count; i++) {
        const ew_step *step = steps ? &steps[i / turns] : NULL;
        fit->rotations[i] = orientation(model, view, &aspect, step, 360.0 * (i % turns) / turns);
        if (i < turns || (step && !view->camera && !same_rotation(step, step - 1)))
            EW_PUSH(fit->distinct_rotations, &fit->arena, fit->rotations[i]);
    }
    /* The BVHs only save time, so it is no failure to go without. */
    if (fit->distinct_rotations.count >= MIN_ROTATIONS_FOR_BVHS)
        (void)ew_build_vertex_bvhs(&fit->bvhs, model, &fit->arena, &fit->scratch);
    ew_box bounds = ew_box_is_empty(group->bounds) ? (ew_box){0} : group->bounds;
    fit->size = ew_box_diagonal(bounds) > 0 ? ew_box_diagonal(bounds) : 1;
    fit->pivot = view->free_camera ? view->target : ew_box_centre(bounds);
    if (view->camera)
        fit->pivot = d3_round(d3_sub(view->camera->eye, ew_model_group_origin(model, fit->group)));
    return EW_OK;
}

/* Passes the status on. */
static ew_status end_fit(frustum_fit *fit, ew_status status)
{
    ew_arena_free(&fit->arena);
    ew_arena_free(&fit->scratch);
    return status;
}

static ew_status fit_cameras(ew_camera **cameras, size_t *count, frustum_fit *fit, ew_error *error)
{
    EW_TRY(start_fit(fit, error));
    EW_ALLOCATED(*cameras, malloc(fit->camera_count * sizeof **cameras));
    ew_camera shared = fit_frustum(fit);
    for (*count = 0; *count < fit->camera_count; ++*count)
        (*cameras)[*count] = posed(shared, fit, *count);
    return EW_OK;
}

ew_status ew_cameras_fit(ew_camera **cameras, size_t *count, const ew_model *model, uint32_t group,
                         const ew_view *view, ew_error *error)
{
    frustum_fit fit = {model, group, ew_fitted_step(view), view};
    return end_fit(&fit, fit_cameras(cameras, count, &fit, error));
}

ew_status ew_camera_fit_step(ew_camera *camera, const ew_model *model, uint32_t group,
                             uint32_t step, const ew_view *view, ew_error *error)
{
    frustum_fit fit = {model, group, step, view};
    ew_status status = start_fit(&fit, error);
    if (status == EW_OK)
        *camera = posed(fit_frustum(&fit), &fit, 0);
    return end_fit(&fit, status);
}

ew_status ew_camera_fit(ew_camera *camera, const ew_model *model, uint32_t group,
                        const ew_view *view, ew_error *error)
{
    return ew_camera_fit_step(camera, model, group, ew_fitted_step(view), view, error);
}

/* ---- Growing a picture to hold a model at a given scale ---- */

/* The steepest slope from the eye to the model, to one side. Each round takes the point that lies
 * furthest out of the last round's frustum: Dinkelbach's method. */
static float steepest_slope(const frustum_fit *fit, int axis, float sign)
{
    ew_vec3 outward = side_normal(axis, sign, 0);
    float slope = 0;
    for (int round = 0; round < MAX_SLOPE_ROUNDS; round++) {
        ew_vec3 from_eye = ew_sub(support_point(fit, side_normal(axis, sign, slope)), fit->eye);
        float steeper = ew_dot(from_eye, outward) / -from_eye.z;
        if (!(steeper > slope))
            break;
        slope = steeper;
    }
    return slope;
}

/* Sets how many pixels the model extends from the middle, for an eye at that distance. True if the
 * view holds that. */
static bool project_extents(float half_extents[2], frustum_fit *fit, float distance)
{
    const ew_view *view = fit->view;
    fit->eye.z = distance;
    fit->focal = view->scale * distance;
    for (int axis = 0; axis < 2; axis++) {
        float *middle = axis ? &fit->eye.y : &fit->eye.x;
        half_extents[axis] = view->scale * fit_side_planes(middle, fit, axis, 0);
        if (!view->ortho)
            half_extents[axis] =
                fit->focal * ew_max(steepest_slope(fit, axis, 1), steepest_slope(fit, axis, -1));
    }
    return half_extents[0] + view->margin <= view->width / 2.0f &&
           half_extents[1] + view->margin <= view->height / 2.0f;
}

/* The least distance at which the field of view, taken both ways, holds the model. */
static float holding_distance(frustum_fit *fit)
{
    float slope = half_field_slope(fit->view), distance = 0;
    for (int axis = 0; axis < 2; axis++) {
        float middle, shifted;
        fit_side_planes(&middle, fit, axis, 0);
        float half = fit_side_planes(&shifted, fit, axis, slope);
        distance = ew_max(distance, (half + fabsf(shifted - middle)) / slope);
    }
    return distance;
}

static ew_status grow(ew_view *view, frustum_fit *fit, ew_error *error)
{
    EW_TRY(start_fit(fit, error));
    float distance = half_shorter_side(view) / half_field_slope(view) / view->scale;
    float nearest = support_height(fit, (ew_vec3){0, 0, 1}) + fit->size / 1000;
    float half_extents[2];
    if ((view->ortho || distance >= nearest) && project_extents(half_extents, fit, distance))
        return EW_OK;
    if (!view->ortho)
        project_extents(half_extents, fit,
                        ew_max(ew_max(distance, nearest), holding_distance(fit)));
    float width = ew_max(ceilf(2 * (half_extents[0] + view->margin)), view->width);
    float height = ew_max(ceilf(2 * (half_extents[1] + view->margin)), view->height);
    if (!(width <= EW_MAX_IMAGE_SIDE && height <= EW_MAX_IMAGE_SIDE))
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "needs %.0f by %.0f pixels at that scale, over the limit of %d a side",
                       width, height, EW_MAX_IMAGE_SIDE);
    view->width = (uint32_t)width;
    view->height = (uint32_t)height;
    if (!view->ortho)
        view->fov_degrees = 2 * atan(half_shorter_side(view) / fit->focal) / EW_RADIANS(1);
    return EW_OK;
}

ew_status ew_view_grow(ew_view *view, const ew_model *model, uint32_t group, ew_error *error)
{
    if (!view->scale || view->free_camera || view->camera)
        return ew_check_view_room(view, error);
    frustum_fit fit = {model, group, ew_fitted_step(view), view};
    return end_fit(&fit, grow(view, &fit, error));
}

ew_vec3 ew_camera_project(const ew_camera *camera, ew_vec3 point)
{
    return ew_eye_to_screen(camera, ew_transform(&camera->to_eye, point));
}
