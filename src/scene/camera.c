#include "scene/camera.h"

#include "scene/extreme.h"
#include "scene/placements.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CAMERAS 1000000
#define CENTRING_ROUNDS 3
#define MOST_SLOPE_ROUNDS 16

/* With this many turns, a mesh of this many vertices repays the building of a tree. */
#define LEAST_TURNS_FOR_TREES 8
#define LEAST_VERTICES_FOR_A_TREE 2048

/* ---- Which way the cameras face ---- */

static ew_affine from_rows(ew_vec3 x, ew_vec3 y, ew_vec3 z)
{
    return (ew_affine){{{x.x, x.y, x.z, 0}, {y.x, y.y, y.z, 0}, {z.x, z.y, z.z, 0}}};
}

ew_affine ew_front_view(ew_up up)
{
    static const ew_vec3 right_and_up[][2] = {
        [EW_UP_DEFAULT] = {{1, 0, 0}, {0, -1, 0}}, [EW_UP_MINUS_Y] = {{1, 0, 0}, {0, -1, 0}},
        [EW_UP_Y] = {{1, 0, 0}, {0, 1, 0}},        [EW_UP_Z] = {{1, 0, 0}, {0, 0, 1}},
        [EW_UP_MINUS_Z] = {{1, 0, 0}, {0, 0, -1}}, [EW_UP_X] = {{0, -1, 0}, {1, 0, 0}},
        [EW_UP_MINUS_X] = {{0, 1, 0}, {-1, 0, 0}},
    };
    const ew_vec3 *axes = right_and_up[up < EW_COUNT(right_and_up) ? up : EW_UP_DEFAULT];
    return from_rows(axes[0], axes[1], ew_cross(axes[0], axes[1]));
}

/* Exact at right angles, so that a face seen edge-on is exactly that. */
static float sine(double degrees)
{
    return fmod(degrees, 180) == 0 ? 0 : (float)sin(EW_RADIANS(degrees));
}

static ew_affine orbit(ew_up up, double latitude, double longitude)
{
    float sin_lat = sine(latitude), cos_lat = sine(latitude + 90);
    float sin_lon = sine(longitude), cos_lon = sine(longitude + 90);
    ew_affine turn = from_rows((ew_vec3){cos_lon, 0, -sin_lon},
                               (ew_vec3){-sin_lat * sin_lon, cos_lat, -sin_lat * cos_lon},
                               (ew_vec3){cos_lat * sin_lon, sin_lat, cos_lat * cos_lon});
    ew_affine front = ew_front_view(up);
    return ew_affine_multiply(&turn, &front);
}

static ew_affine facing(const ew_model *model, const ew_view *view, const ew_step *step,
                        double turned)
{
    if (view->free_camera) {
        ew_affine front = ew_front_view(model->up);
        ew_vec3 to_eye = ew_transform_vector(&front, ew_sub(view->eye, view->target));
        double level = hypot(to_eye.x, to_eye.z);
        double longitude = level > 0 ? atan2(to_eye.x, to_eye.z) / EW_RADIANS(1) : 0;
        return orbit(model->up, atan2(to_eye.y, level) / EW_RADIANS(1), longitude + turned);
    }
    ew_turn turn = step ? step->turn : EW_TURN_NONE;
    ew_affine seen = turn == EW_TURN_ABSOLUTE
                         ? orbit(model->up, 0, turned)
                         : orbit(model->up, view->latitude, view->longitude + turned);
    if (turn == EW_TURN_NONE)
        return seen;
    ew_affine rotation = {0};
    for (int r = 0; r < 3; r++)
        memcpy(rotation.row[r], step->rotation[r], sizeof step->rotation[r]);
    return ew_affine_multiply(&seen, &rotation);
}

/* ---- Framing ----
 *
 * All cameras turn about one pivot and stand at one place in their turned space, so framing is
 * choosing that place and the focal length for the union of the turned copies of the group. */

typedef struct {
    const ew_model *model;
    uint32_t group, step;
    const ew_view *view;
    ew_affine *turns; /* the distinct rotations */
    size_t turn_count;
    ew_vec3 pivot;
    float room[2]; /* half the width and height, less the margin */
    ew_vec3 eye;   /* in the turned space */
    float focal;
    float size; /* the diagonal, or 1 */
    ew_bvh *trees;
    ew_arena arenas[2]; /* the second is for scratch */
} framing;

static ew_box vertex_box(const void *positions, uint32_t vertex)
{
    ew_vec3 point = ((const ew_vec3 *)positions)[vertex];
    return (ew_box){point, point};
}

static ew_status build_trees(framing *frame)
{
    ew_arena *arenas = frame->arenas;
    EW_NEW_ZEROED(frame->trees, arenas, frame->model->mesh_count);
    for (uint32_t m = 0; m < frame->model->mesh_count; m++) {
        const ew_mesh *mesh = &frame->model->meshes[m];
        ew_bvh_input boxes = {NULL, mesh->drawn_vertex_count, vertex_box, mesh->positions,
                              .leaf_size = 15};
        if (boxes.count >= LEAST_VERTICES_FOR_A_TREE)
            EW_TRY(ew_bvh_build(&frame->trees[m], &boxes, &arenas[0], &arenas[1]));
    }
    return EW_OK;
}

/* The point of the union that lies furthest along a direction. */
static ew_vec3 extreme(const framing *frame, ew_vec3 along)
{
    ew_vec3 best = {0};
    for (size_t i = 0; i < frame->turn_count; i++) {
        const ew_affine *turn = &frame->turns[i];
        ew_extreme_search search = {frame->model, ew_transposed_times(turn, along),
                                    .reach = -INFINITY, .trees = frame->trees};
        /* Only what outreaches the turns before matters. */
        if (i > 0)
            search.reach = ew_dot(best, along) + ew_dot(frame->pivot, search.direction);
        float to_beat = search.reach;
        ew_search_extreme(&search, frame->group, frame->step);
        if (i == 0 || search.reach > to_beat)
            best = ew_transform_vector(turn, ew_sub(search.point, frame->pivot));
    }
    return best;
}

static float reach(const framing *frame, ew_vec3 along)
{
    return ew_dot(extreme(frame, along), along);
}

/* The outward normal of a side of a frustum. Axis 0 is across, and 1 is up. */
static ew_vec3 side_normal(int axis, float sign, float slope)
{
    return (ew_vec3){axis == 0 ? sign : 0, axis == 1 ? sign : 0, slope};
}

/* Pushes two opposite sides against the model. They meet at `middle` along the axis, and the
 * return value is half the distance between them in the plane of the pivot. */
static float close_in(float *middle, const framing *frame, int axis, float slope)
{
    float high = reach(frame, side_normal(axis, 1, slope));
    float low = reach(frame, side_normal(axis, -1, slope));
    *middle = (high - low) / 2;
    return (high + low) / 2;
}

/* Where the eye goes along the axis that has room to spare, for equal margins. The outermost
 * points depend on that place, so it is refined a few times. */
static float centre_in_perspective(const framing *frame, int axis, float middle, float slope)
{
    ew_vec3 across = side_normal(axis, 1, 0);
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        ew_vec3 high = extreme(frame, side_normal(axis, 1, slope));
        ew_vec3 low = extreme(frame, side_normal(axis, -1, slope));
        float depths = 2 * frame->eye.z - high.z - low.z;
        if (!(depths > 0))
            break;
        slope = ew_dot(ew_sub(high, low), across) / depths;
        middle = ew_dot(high, across) - slope * (frame->eye.z - high.z);
    }
    return middle;
}

static void fit_perspective(framing *frame, float front, float size)
{
    float slopes[2], middles[2], distances[2];
    for (int axis = 0; axis < 2; axis++) {
        slopes[axis] = frame->room[axis] / frame->focal;
        distances[axis] = close_in(&middles[axis], frame, axis, slopes[axis]) / slopes[axis];
    }
    int slack = distances[0] < distances[1] ? 0 : 1;
    /* A line seen end-on would fit with the eye on its tip. */
    frame->eye.z = ew_max(distances[!slack], front + size / 1000);
    middles[slack] = centre_in_perspective(frame, slack, middles[slack], slopes[slack]);
    frame->eye.x = middles[0];
    frame->eye.y = middles[1];
}

/* The focal length at which the model fills an orthographic view. */
static float fit_flat(const framing *frame, const float halves[2], float size)
{
    return 1 / ew_max(ew_max(halves[0] / frame->room[0], halves[1] / frame->room[1]),
                      size * 1e-4f / frame->room[0]);
}

static float half_shorter_side(const ew_view *view)
{
    return (float)(view->width < view->height ? view->width : view->height) / 2;
}

static float half_field_slope(const ew_view *view)
{
    return (float)tan(EW_RADIANS(view->fov_degrees) / 2);
}

static void place_eye(framing *frame, float front, float size)
{
    const ew_view *view = frame->view;
    frame->focal = half_shorter_side(view) / half_field_slope(view);
    if (!view->free_camera && !view->ortho && !view->scale) {
        fit_perspective(frame, front, size);
        return;
    }
    float halves[] = {close_in(&frame->eye.x, frame, 0, 0), close_in(&frame->eye.y, frame, 1, 0)};
    if (view->free_camera) {
        halves[0] += fabsf(frame->eye.x);
        halves[1] += fabsf(frame->eye.y);
        frame->eye = (ew_vec3){0, 0, ew_length(ew_sub(view->eye, view->target))};
    } else {
        frame->eye.z = view->ortho ? front + size : frame->focal / view->scale;
    }
    if (view->ortho)
        frame->focal = view->scale ? view->scale : fit_flat(frame, halves, size);
    else if (view->scale)
        frame->focal = view->scale * frame->eye.z;
}

/* All of the camera but where it stands. */
static ew_camera frame_all(framing *frame)
{
    const ew_view *view = frame->view;
    float size = frame->size;
    frame->room[0] = ew_max(view->width / 2.0f - view->margin, view->width / 4.0f);
    frame->room[1] = ew_max(view->height / 2.0f - view->margin, view->height / 4.0f);
    float front = reach(frame, (ew_vec3){0, 0, 1});
    place_eye(frame, front, size);

    float near = frame->eye.z - front;
    float far = frame->eye.z + reach(frame, (ew_vec3){0, 0, -1});
    if (view->ortho) {
        near -= size / 64;
    } else {
        far = far > 0 ? far : size;
        near = ew_max(near * 0.98f, ew_min(far * 1e-6f, 1e-3f));
    }
    far += size / 64 + fabsf(far) / 1024;
    near = view->near ? view->near : near;
    far = view->far ? view->far : ew_max(far, near + fabsf(near) / 1024);
    if (near >= far)
        near = far / 2;
    return (ew_camera){.focal = frame->focal,
                       .near = near,
                       .far = far,
                       .width = view->width,
                       .height = view->height,
                       .ortho = view->ortho};
}

static void stand(ew_camera *camera, const framing *frame, const ew_affine *turn, bool at_given_eye)
{
    camera->eye = at_given_eye ? frame->view->eye
                               : ew_add(frame->pivot, ew_transposed_times(turn, frame->eye));
    camera->direction = ew_sub((ew_vec3){0}, ew_affine_row(turn, 2));
    camera->to_eye = *turn;
    for (int r = 0; r < 3; r++)
        camera->to_eye.row[r][3] = -ew_dot(ew_affine_row(turn, r), camera->eye);
}

static ew_status check_view(const ew_model *model, uint32_t group, const ew_view *view,
                            ew_error *error)
{
    EW_TRY(ew_check_reserved(&view->reserved, error));
    if (group >= model->group_count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the model has no such group");
    if (view->width - 1 >= EW_MAX_IMAGE_SIDE || view->height - 1 >= EW_MAX_IMAGE_SIDE)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a side of a picture has 1 to %d pixels",
                       EW_MAX_IMAGE_SIDE);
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

static bool turn_alike(const ew_step *a, const ew_step *b)
{
    bool alike = a->turn == b->turn;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            alike &= a->rotation[r][c] == b->rotation[r][c];
    return alike;
}

static size_t turns_in(const ew_view *view)
{
    return view->turntable ? view->turntable : 1;
}

/* Also gives the cameras, with only their rotations set. The caller frees them and, whether this
 * succeeds or not, ends the framing. */
static ew_status start_framing(ew_camera **cameras, size_t *count, framing *frame, ew_error *error)
{
    const ew_model *model = frame->model;
    const ew_view *view = frame->view;
    EW_TRY(check_view(model, frame->group, view, error));
    const ew_group *group = &model->groups[frame->group];
    const ew_step *steps = view->follow_steps ? &model->steps[group->steps.first] : NULL;
    size_t turns = turns_in(view);
    size_t total = turns * (steps ? group->steps.count : 1);
    if (total - 1 >= MAX_CAMERAS)
        return EW_FAIL(error, EW_OVER_LIMIT, "%zu frames are over the limit of %d", total,
                       MAX_CAMERAS);
    EW_NEW(frame->turns, frame->arenas, total);
    ew_camera *made;
    EW_ALLOCATED(made, malloc(total * sizeof *made));
    for (size_t i = 0; i < total; i++) {
        const ew_step *step = steps ? &steps[i / turns] : NULL;
        made[i].to_eye = facing(model, view, step, 360.0 * (i % turns) / turns);
        if (i < turns || !step || !turn_alike(step, step - 1))
            frame->turns[frame->turn_count++] = made[i].to_eye;
    }
    if (frame->turn_count >= LEAST_TURNS_FOR_TREES && build_trees(frame) != EW_OK)
        frame->trees = NULL; /* they only save time */
    ew_box bounds = ew_box_is_empty(group->bounds) ? (ew_box){0} : group->bounds;
    frame->size = ew_box_diagonal(bounds) > 0 ? ew_box_diagonal(bounds) : 1;
    frame->pivot = view->free_camera ? view->target : ew_box_centre(bounds);
    *cameras = made;
    *count = total;
    return EW_OK;
}

static void end_framing(framing *frame)
{
    ew_arena_free(&frame->arenas[0]);
    ew_arena_free(&frame->arenas[1]);
}

static ew_status fit_cameras(ew_camera **cameras, size_t *count, framing frame, ew_error *error)
{
    ew_status status = start_framing(cameras, count, &frame, error);
    ew_camera shared = status == EW_OK ? frame_all(&frame) : (ew_camera){0};
    for (size_t i = 0; status == EW_OK && i < *count; i++) {
        ew_camera *camera = &(*cameras)[i];
        ew_affine turn = camera->to_eye;
        *camera = shared;
        stand(camera, &frame, &turn, frame.view->free_camera && i % turns_in(frame.view) == 0);
    }
    end_framing(&frame);
    return status;
}

static uint32_t framed_step(const ew_view *view)
{
    return view->follow_steps ? EW_EVERY_STEP : EW_NONE;
}

ew_status ew_cameras_fit(ew_camera **cameras, size_t *count, const ew_model *model, uint32_t group,
                         const ew_view *view, ew_error *error)
{
    return fit_cameras(cameras, count, (framing){model, group, framed_step(view), view}, error);
}

ew_status ew_camera_fit_step(ew_camera *camera, const ew_model *model, uint32_t group,
                             uint32_t step, const ew_view *view, ew_error *error)
{
    ew_camera *cameras;
    size_t count;
    EW_TRY(fit_cameras(&cameras, &count, (framing){model, group, step, view}, error));
    *camera = cameras[0];
    free(cameras);
    return EW_OK;
}

ew_status ew_camera_fit(ew_camera *camera, const ew_model *model, uint32_t group,
                        const ew_view *view, ew_error *error)
{
    return ew_camera_fit_step(camera, model, group, framed_step(view), view, error);
}

/* ---- Growing a picture to hold a model at a given scale ---- */

/* The steepest slope from the eye to the model, to one side. Each round takes the point that lies
 * furthest out of the last round's frustum: Dinkelbach's method. */
static float steepest_slope(const framing *frame, int axis, float sign)
{
    ew_vec3 outward = side_normal(axis, sign, 0);
    float slope = 0;
    for (int round = 0; round < MOST_SLOPE_ROUNDS; round++) {
        ew_vec3 from_eye = ew_sub(extreme(frame, side_normal(axis, sign, slope)), frame->eye);
        float steeper = ew_dot(from_eye, outward) / -from_eye.z;
        if (!(steeper > slope))
            break;
        slope = steeper;
    }
    return slope;
}

/* Sets how many pixels the model reaches from the middle, for an eye at that distance. True if the
 * view holds that. */
static bool measure_from(float halves[2], framing *frame, float distance)
{
    const ew_view *view = frame->view;
    frame->eye.z = distance;
    frame->focal = view->scale * distance;
    for (int axis = 0; axis < 2; axis++) {
        float *middle = axis ? &frame->eye.y : &frame->eye.x;
        halves[axis] = view->scale * close_in(middle, frame, axis, 0);
        if (!view->ortho)
            halves[axis] = frame->focal *
                           ew_max(steepest_slope(frame, axis, 1), steepest_slope(frame, axis, -1));
    }
    return halves[0] + view->margin <= view->width / 2.0f &&
           halves[1] + view->margin <= view->height / 2.0f;
}

/* The least at which the field of view, taken both ways, holds the model. */
static float holding_distance(framing *frame)
{
    float slope = half_field_slope(frame->view), distance = 0;
    for (int axis = 0; axis < 2; axis++) {
        float middle, shifted;
        close_in(&middle, frame, axis, 0);
        float half = close_in(&shifted, frame, axis, slope);
        distance = ew_max(distance, (half + fabsf(shifted - middle)) / slope);
    }
    return distance;
}

static ew_status grow(ew_view *view, framing *frame, ew_error *error)
{
    float distance = half_shorter_side(view) / half_field_slope(view) / view->scale;
    float nearest = reach(frame, (ew_vec3){0, 0, 1}) + frame->size / 1000;
    float halves[2];
    if ((view->ortho || distance >= nearest) && measure_from(halves, frame, distance))
        return EW_OK;
    if (!view->ortho)
        measure_from(halves, frame, ew_max(ew_max(distance, nearest), holding_distance(frame)));
    float width = ew_max(ceilf(2 * (halves[0] + view->margin)), view->width);
    float height = ew_max(ceilf(2 * (halves[1] + view->margin)), view->height);
    if (!(width <= EW_MAX_IMAGE_SIDE && height <= EW_MAX_IMAGE_SIDE))
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "needs %.0f by %.0f pixels at that scale, over the limit of %d a side",
                       width, height, EW_MAX_IMAGE_SIDE);
    view->width = (uint32_t)width;
    view->height = (uint32_t)height;
    if (!view->ortho)
        view->fov_degrees = 2 * atan(half_shorter_side(view) / frame->focal) / EW_RADIANS(1);
    return EW_OK;
}

ew_status ew_view_grow(ew_view *view, const ew_model *model, uint32_t group, ew_error *error)
{
    if (!view->scale || view->free_camera)
        return EW_OK;
    framing frame = {model, group, framed_step(view), view};
    ew_camera *cameras;
    size_t count;
    ew_status status = start_framing(&cameras, &count, &frame, error);
    if (status == EW_OK) {
        free(cameras);
        status = grow(view, &frame, error);
    }
    end_framing(&frame);
    return status;
}

ew_view ew_view_default(void)
{
    return (ew_view){.width = 512,
                     .height = 512,
                     .latitude = 30,
                     .longitude = 45,
                     .fov_degrees = 30,
                     .margin = 4};
}

ew_vec3 ew_camera_project(const ew_camera *camera, ew_vec3 point)
{
    return ew_eye_to_screen(camera, ew_transform(&camera->to_eye, point));
}

ew_selection ew_select_all(const ew_model *model)
{
    return (ew_selection){model->group_count - 1, EW_NONE, ew_color_default()};
}
