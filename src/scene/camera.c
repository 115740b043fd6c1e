#include "scene/camera.h"

#include "base/box_tree.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CAMERAS 1000000
#define CENTRING_ROUNDS 3

/* With this many turns, a mesh of this many vertices repays the building of a tree. */
#define LEAST_TURNS_FOR_TREES 8
#define LEAST_VERTICES_FOR_A_TREE 2048

/* ---- The furthest vertex in a direction ---- */

typedef struct {
    const ew_model *model;
    ew_vec3 direction;
    ew_vec3 point;
    float reach;
    const ew_box_tree *trees; /* of the vertices of the larger meshes, or NULL */
} extreme_search;

static float box_reach(ew_box box, ew_vec3 along)
{
    if (ew_box_is_empty(box))
        return -INFINITY;
    return ew_max(box.min.x * along.x, box.max.x * along.x) +
           ew_max(box.min.y * along.y, box.max.y * along.y) +
           ew_max(box.min.z * along.z, box.max.z * along.z);
}

static ew_vec3 transposed_times(const ew_affine *m, ew_vec3 v)
{
    return (ew_vec3){ew_dot(ew_affine_column(m, 0), v), ew_dot(ew_affine_column(m, 1), v),
                     ew_dot(ew_affine_column(m, 2), v)};
}

typedef struct {
    ew_vec3 along;
    float reach;
    uint32_t vertex;
} mesh_search;

static inline unsigned boxes_reach_further(const ew_box_node *node, const void *query)
{
    const mesh_search *best = query;
    ew_vec3 along = best->along;
    ew_wide most = node->centre[0] * along.x + node->centre[1] * along.y +
                   node->centre[2] * along.z + node->half[0] * fabsf(along.x) +
                   node->half[1] * fabsf(along.y) + node->half[2] * fabsf(along.z);
    return EW_WIDE_SIGNS(best->reach - most);
}

static inline void try_vertex(mesh_search *best, const ew_mesh *mesh, uint32_t vertex)
{
    float reach = ew_dot(mesh->positions[vertex], best->along);
    if (reach > best->reach)
        *best = (mesh_search){best->along, reach, vertex};
}

static void search_mesh(extreme_search *search, uint32_t index, const ew_affine *matrix)
{
    const ew_mesh *mesh = &search->model->meshes[index];
    float offset = ew_dot(ew_affine_column(matrix, 3), search->direction);
    mesh_search best = {transposed_times(matrix, search->direction), search->reach - offset,
                        EW_NONE};
    if (search->trees && search->trees[index].nodes) {
        ew_tree_walk walk;
        ew_walk_start(&walk, &search->trees[index]);
        for (ew_range leaf; ew_walk_next(&leaf, &walk, boxes_reach_further, &best);)
            for (uint32_t i = 0; i < leaf.count; i++)
                try_vertex(&best, mesh, walk.tree->items[leaf.first + i]);
    } else {
        for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
            try_vertex(&best, mesh, i);
    }
    if (best.vertex != EW_NONE) {
        search->reach = best.reach + offset;
        search->point = ew_transform(matrix, mesh->positions[best.vertex]);
    }
}

static void search_group(extreme_search *search, uint32_t group, const ew_affine *matrix)
{
    const ew_model *model = search->model;
    ew_vec3 along = transposed_times(matrix, search->direction);
    float offset = ew_dot(ew_affine_column(matrix, 3), search->direction);
    ew_range range = model->groups[group].placements;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const ew_placement *placement = &model->placements[i];
        bool is_group = placement->flags & EW_PLACES_GROUP;
        ew_box box = is_group ? model->groups[placement->target].bounds
                              : model->meshes[placement->target].totals.bounds;
        float most = box_reach(box, transposed_times(&placement->matrix, along)) +
                     ew_dot(ew_affine_column(&placement->matrix, 3), along) + offset;
        if (!(most > search->reach))
            continue;
        ew_affine placed = ew_affine_multiply(matrix, &placement->matrix);
        if (is_group)
            search_group(search, placement->target, &placed);
        else
            search_mesh(search, placement->target, &placed);
    }
}

ew_vec3 ew_group_extreme(const ew_model *model, uint32_t group, ew_vec3 direction)
{
    extreme_search search = {model, direction, .reach = -INFINITY};
    search_group(&search, group, &EW_IDENTITY);
    return search.point;
}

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
    uint32_t group;
    const ew_view *view;
    ew_affine *turns; /* the distinct rotations */
    size_t turn_count;
    ew_vec3 pivot;
    float room[2]; /* half the width and height, less the margin */
    ew_vec3 eye;   /* in the turned space */
    float focal;
    ew_box_tree *trees;
} framing;

static ew_box vertex_box(const void *positions, uint32_t vertex)
{
    ew_vec3 point = ((const ew_vec3 *)positions)[vertex];
    return (ew_box){point, point};
}

/* The second arena is for scratch. */
static ew_status build_trees(framing *frame, ew_arena arenas[2])
{
    EW_NEW_ZEROED(frame->trees, arenas, frame->model->mesh_count);
    for (uint32_t m = 0; m < frame->model->mesh_count; m++) {
        const ew_mesh *mesh = &frame->model->meshes[m];
        ew_boxes boxes = {NULL, mesh->drawn_vertex_count, vertex_box, mesh->positions,
                          .leaf_size = 15};
        if (boxes.count >= LEAST_VERTICES_FOR_A_TREE)
            EW_TRY(ew_box_tree_build(&frame->trees[m], &boxes, &arenas[0], &arenas[1]));
    }
    return EW_OK;
}

/* The point of the union that lies furthest along a direction. */
static ew_vec3 extreme(const framing *frame, ew_vec3 along)
{
    ew_vec3 best = {0};
    for (size_t i = 0; i < frame->turn_count; i++) {
        const ew_affine *turn = &frame->turns[i];
        extreme_search search = {frame->model, transposed_times(turn, along), .reach = -INFINITY,
                                 .trees = frame->trees};
        /* Only what outreaches the turns before matters. */
        if (i > 0)
            search.reach = ew_dot(best, along) + ew_dot(frame->pivot, search.direction);
        float to_beat = search.reach;
        search_group(&search, frame->group, &EW_IDENTITY);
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

static void place_eye(framing *frame, float front, float size)
{
    const ew_view *view = frame->view;
    float shorter = (float)(view->width < view->height ? view->width : view->height);
    frame->focal = shorter / 2 / (float)tan(EW_RADIANS(view->fov_degrees) / 2);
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
    ew_box bounds = frame->model->groups[frame->group].bounds;
    if (ew_box_is_empty(bounds))
        bounds = (ew_box){0};
    float size = ew_box_diagonal(bounds);
    size = size > 0 ? size : 1;
    frame->pivot = view->free_camera ? view->target : ew_box_centre(bounds);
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
    camera->eye =
        at_given_eye ? frame->view->eye : ew_add(frame->pivot, transposed_times(turn, frame->eye));
    camera->direction = ew_sub((ew_vec3){0}, ew_affine_row(turn, 2));
    camera->to_eye = *turn;
    for (int r = 0; r < 3; r++)
        camera->to_eye.row[r][3] = -ew_dot(ew_affine_row(turn, r), camera->eye);
}

static ew_status check_view(const ew_model *model, uint32_t group, const ew_view *view,
                            ew_error *error)
{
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

ew_status ew_cameras_fit(ew_camera **cameras, size_t *count, const ew_model *model, uint32_t group,
                         const ew_view *view, ew_error *error)
{
    EW_TRY(check_view(model, group, view, error));
    ew_range range = model->groups[group].steps;
    const ew_step *steps = view->follow_steps ? &model->steps[range.first] : NULL;
    size_t turns = view->turntable ? view->turntable : 1;
    size_t total = turns * (steps ? range.count : 1);
    if (total - 1 >= MAX_CAMERAS)
        return EW_FAIL(error, EW_OVER_LIMIT, "%zu frames are over the limit of %d", total,
                       MAX_CAMERAS);
    /* The distinct rotations are kept after the cameras. */
    ew_camera *made;
    EW_ALLOCATED(made, malloc(total * (sizeof *made + sizeof(ew_affine))));
    framing frame = {model, group, view, .turns = (ew_affine *)(made + total)};
    for (size_t i = 0; i < total; i++) {
        const ew_step *step = steps ? &steps[i / turns] : NULL;
        made[i].to_eye = facing(model, view, step, 360.0 * (i % turns) / turns);
        if (i < turns || !step || !turn_alike(step, step - 1))
            frame.turns[frame.turn_count++] = made[i].to_eye;
    }
    ew_arena arenas[2] = {0};
    if (frame.turn_count >= LEAST_TURNS_FOR_TREES && build_trees(&frame, arenas) != EW_OK)
        frame.trees = NULL; /* they only save time */
    ew_camera shared = frame_all(&frame);
    ew_arena_free(&arenas[0]);
    ew_arena_free(&arenas[1]);
    for (size_t i = 0; i < total; i++) {
        ew_affine turn = made[i].to_eye;
        made[i] = shared;
        stand(&made[i], &frame, &turn, view->free_camera && i % turns == 0);
    }
    *cameras = made;
    *count = total;
    return EW_OK;
}

ew_status ew_camera_fit(ew_camera *camera, const ew_model *model, uint32_t group,
                        const ew_view *view, ew_error *error)
{
    ew_camera *cameras;
    size_t count;
    EW_TRY(ew_cameras_fit(&cameras, &count, model, group, view, error));
    *camera = cameras[0];
    free(cameras);
    return EW_OK;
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
