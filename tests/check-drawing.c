/* Drawings whose every line is known. */
#include "base/status.h"
#include "lines/stroke/stroker.h"
#include "tests/support/figures.h"

#include <stdlib.h>
#include <string.h>

/* In LDraw's axes the front view looks along +Z, with +X to the right and +Y down. */
#define SQUARE(color, z) "4 " color " -10 -10 " z " 10 -10 " z " 10 10 " z " -10 10 " z "\n"
#define BRICK(x, y, z) "1 4 " x " " y " " z " 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n"

typedef struct {
    size_t paths, closed, segments;
    float length; /* in space */
} tally;

static tally count(const ew_drawing *drawing, bool visible)
{
    tally sum = {0};
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count;
         path++) {
        if (path->visible != visible)
            continue;
        sum.paths++;
        sum.closed += path->closed;
        sum.segments += path->points.count - 1;
        const ew_path_point *points = drawing->points + path->points.first;
        for (uint32_t i = 1; i < path->points.count; i++)
            sum.length += ew_length(ew_sub(points[i].position, points[i - 1].position));
    }
    return sum;
}

static ew_drawing draw_from(const ew_model *model, float latitude, float longitude, bool ortho)
{
    ew_camera camera = camera_at(model, latitude, longitude, ortho);
    return draw_model(model, &camera, with_hidden(EW_HIDDEN_DOTTED));
}

static ew_drawing draw_front(const char *ldraw)
{
    return draw_from(load_text("scene.ldr", ldraw), 0, 0, true);
}

static ew_camera free_camera(const ew_model *model, ew_vec3 eye, float near, float far)
{
    ew_view view = ew_view_default();
    view.free_camera = true;
    view.eye = eye;
    view.fov_degrees = 90;
    view.near = near;
    view.far = far;
    ew_camera camera;
    ASSERT_OK(ew_camera_fit(&camera, model, model->group_count - 1, &view, &test_error));
    return camera;
}

START_TEST(a_cube_shows_nine_edges_and_hides_three)
{
    const ew_model *cube = load_text("cube.obj", CUBE_OBJ);
    for (int corner = 0; corner < 8; corner++) {
        ew_drawing drawing = draw_from(cube, corner < 4 ? 35.26439f : -30,
                                       (corner < 4 && _i ? 45 : 35) + 90.0f * corner, _i);
        ck_assert_uint_eq(count(&drawing, true).segments, 9);
        ck_assert_uint_eq(count(&drawing, false).segments, 3);
        ck_assert_float_eq_tol(count(&drawing, true).length, 18, 1e-5);
        ck_assert_float_eq_tol(count(&drawing, false).length, 6, 1e-5);
    }
}
END_TEST

START_TEST(a_cube_face_on_is_one_loop)
{
    const ew_model *cube = load_text("cube.obj", CUBE_OBJ);
    for (int face = 0; face < 6; face++) {
        ew_drawing drawing = draw_from(cube,
                                       face < 4    ? 0
                                       : face == 4 ? 90
                                                   : -90,
                                       90.0f * face, true);
        ck_assert_uint_eq(drawing.path_count, 1);
        ck_assert(drawing.paths->visible && drawing.paths->closed);
        ck_assert_uint_eq(drawing.point_count, 5);
        ck_assert_float_eq_tol(drawing.points[4].arc, 8 * drawing.camera.focal, 0.01);
        ck_assert_float_eq(ew_dot(drawing.points->position, drawing.camera.direction), -1);
    }
}
END_TEST

/* Its outline lies behind the faces next to it as often as not. */
START_TEST(a_smooth_sphere_is_one_visible_loop)
{
    static const int sides[] = {14, 24, 128};
    const ew_model *sphere = load_turned(0, sides[_i], 0);
    ew_draw_options options = with_hidden(EW_HIDDEN_DOTTED);
    options.smooth = true;
    uint64_t seed = 2;
    for (int i = 0; i < 40; i++) {
        float latitude = i < 4 ? 45.0f * (i & 2) : random_between(&seed, -90, 90);
        ew_camera camera =
            camera_at(sphere, latitude, i < 4 ? 0 : random_between(&seed, 0, 360), i % 2);
        ew_drawing drawing = draw_model(sphere, &camera, options);
        ck_assert_msg(drawing.path_count == 1, "view %d has %zu paths", i, drawing.path_count);
        ck_assert(drawing.paths->visible && drawing.paths->closed);
    }
}
END_TEST

START_TEST(a_torus_along_its_axis_is_two_loops)
{
    const ew_model *torus = load_turned(3, 40 + 2 * (_i & 2), 0);
    ew_camera camera = camera_at(torus, 90, 0, true);
    ew_draw_options options = with_hidden(EW_HIDDEN_DOTTED);
    options.smooth = _i & 1;
    ew_drawing drawing = draw_model(torus, &camera, options);
    ck_assert_uint_eq(drawing.path_count, 2);
    ck_assert_uint_eq(count(&drawing, true).closed, 2);
}
END_TEST

START_TEST(cuts_fall_on_the_shadow_of_an_edge)
{
    const ew_model *model = load_text("scene.ldr", SQUARE("4", "0") "2 0 -60 3 50 60 3 50\n");
    ew_camera camera = free_camera(model, (ew_vec3){0, 0, -100}, 0, 0);
    ew_drawing drawing = draw_model(model, &camera, with_hidden(EW_HIDDEN_SOLID));
    ck_assert_uint_eq(count(&drawing, true).paths, 2);
    ck_assert_uint_eq(count(&drawing, false).segments, 1);
    for (size_t i = drawing.point_count - 2; i < drawing.point_count; i++)
        ck_assert_float_eq_tol(fabsf(drawing.points[i].position.x), 15, 1e-4);
}
END_TEST

START_TEST(a_line_is_cut_where_it_passes_through_a_face)
{
    ew_drawing drawing = draw_front(SQUARE("4", "0") "2 0 -3 1 -4 6 1 8\n");
    ck_assert_float_eq_tol(count(&drawing, true).length, 5, 1e-4);
    ck_assert_float_eq_tol(count(&drawing, false).length, 10, 1e-4);
}
END_TEST

START_TEST(a_line_on_a_face_shows_and_one_behind_a_seam_does_not)
{
    ew_drawing drawing = draw_front("4 4 -10 -10 0 0 -10 0 0 10 0 -10 10 0\n"
                                    "4 1 0 -10 0 10 -10 0 10 10 0 0 10 0\n"
                                    "2 0 3 -4 0.01 3 4 0.01\n2 0 0 -3 5 0 3 5\n");
    ck_assert_float_eq_tol(count(&drawing, true).length, 8, 1e-4);
    ck_assert_float_eq_tol(count(&drawing, false).length, 6, 1e-4);
}
END_TEST

START_TEST(a_face_far_smaller_than_a_pixel_hides)
{
    ew_drawing drawing = draw_front("4 4 0 -1 0 0.2 -1 0 0.2 1 0 0 1 0\n2 0 -1000 0 5 1000 0 5\n");
    ck_assert_float_eq_tol(count(&drawing, false).length, 0.2, 1e-3);
}
END_TEST

START_TEST(transparent_faces_hide_only_on_request)
{
    const ew_model *model = load_text("scene.ldr", _i ? SQUARE("16", "0") "2 0 -5 1 5 5 1 5\n"
                                                      : SQUARE("47", "0") "2 0 -5 1 5 5 1 5\n");
    ew_camera camera = camera_at(model, 0, 0, true);
    ew_selection clear = ew_select_all(model);
    clear.color.face.a = 128;
    ew_drafter *drafter;
    ASSERT_OK(ew_drafter_new(&drafter, model));
    ew_draw_options options = ew_draw_default();
    for (int i = 0; i < 3; i++) {
        options.opaque = i == 1;
        ew_drawing drawing;
        ASSERT_OK(ew_draw(&drawing, drafter, &camera, &clear, &options, &test_error));
        ck_assert_uint_eq(drawing.path_count, !options.opaque);
    }
    ew_drafter_free(drafter);
}
END_TEST

/* Each bit of the frame's number changes one thing that a drafter keeps work for. */
START_TEST(earlier_drawings_change_nothing)
{
    const ew_model *model =
        _i ? load_turned(1.5f, 32, 0) : load_model(source_path("samples/models/rover.mpd"));
    ew_camera camera = camera_at(model, 30, 45, false);
    ew_drafter *kept, *fresh;
    ASSERT_OK(ew_drafter_new(&kept, model));
    for (int frame = 0; frame < 16; frame++) {
        ew_selection selection = ew_select_all(model);
        selection.step = frame & 1 ? EW_NONE : 0;
        selection.color.face.a = frame & 4 ? 128 : 255;
        ew_draw_options options = ew_draw_default();
        options.smooth = frame & 2;
        options.opaque = frame & 8;
        ew_drawing got, wanted;
        ASSERT_OK(ew_drafter_new(&fresh, model));
        ASSERT_OK(ew_draw(&got, kept, &camera, &selection, &options, &test_error));
        ASSERT_OK(ew_draw(&wanted, fresh, &camera, &selection, &options, &test_error));
        ck_assert_uint_gt(got.point_count, 0);
        ck_assert_uint_eq(got.point_count, wanted.point_count);
        ck_assert(!memcmp(got.points, wanted.points, got.point_count * sizeof *got.points));
        ew_drafter_free(fresh);
    }
    ew_drafter_free(kept);
}
END_TEST

START_TEST(the_camera_clips_lines_and_faces)
{
    const ew_model *model =
        load_text("scene.ldr", SQUARE("4", "0") "2 0 1 1 -200 1 1 200\n2 0 -900 -2 20 900 -2 20\n");
    ew_camera camera = free_camera(model, (ew_vec3){0, 0, -10}, 15, 50);
    ew_drawing drawing = draw_model(model, &camera, with_hidden(EW_HIDDEN_SOLID));
    ck_assert_uint_eq(count(&drawing, false).paths, 0);
    ck_assert_float_eq_tol(count(&drawing, true).length, 35 + 60, 0.01);

    /* From beyond the square, which is then behind the eye. */
    model = load_text("behind.ldr", SQUARE("4", "-20") "2 0 -1 0 0 1 0 0\n");
    camera = free_camera(model, (ew_vec3){0, 0, -10}, 0, 0);
    drawing = draw_model(model, &camera, with_hidden(EW_HIDDEN_SOLID));
    ck_assert_float_eq_tol(count(&drawing, true).length, 2, 1e-5);
}
END_TEST

START_TEST(pieces_in_line_merge_and_are_drawn_once)
{
    ew_drawing drawing =
        draw_from(load_text("scene.ldr", "2 0 0 0 0 4 4 0\n2 1 10 10 0 3 3 0\n2 2 5 5 0 6 6 0\n2 0 "
                                         "10 10 0 12 12 0\n2 0 12 12 0 12 0 0\n"),
                  20, 30, false);
    ck_assert_uint_eq(drawing.path_count, 1);
    ck_assert_uint_eq(drawing.point_count, 3);
    ck_assert_float_eq_tol(count(&drawing, true).length, 12 + 12 * M_SQRT2, 1e-4);
}
END_TEST

/* The front of this wall is a grid of 2 by 2 bricks of 40 by 24, with 4 studs of 12 by 4 on top. */
START_TEST(paths_run_across_parts)
{
    ew_drawing drawing = draw_front(BRICK("0", "0", "0") BRICK("40", "0", "0") BRICK("0", "24", "0")
                                        BRICK("40", "24", "0"));
    float pixels = 0;
    bool spans_wall = false;
    for (const ew_path *path = drawing.paths; path->visible; path++) {
        const ew_path_point *points = drawing.points + path->points.first;
        pixels += points[path->points.count - 1].arc;
        for (uint32_t i = 1; i < path->points.count; i++)
            spans_wall |= fabsf(points[i].position.x - points[i - 1].position.x) == 80;
    }
    ck_assert(spans_wall);
    ck_assert_float_eq_tol(pixels / drawing.camera.focal, 3 * 80 + 3 * 48 + 4 * (12 + 2 * 4), 0.05);
}
END_TEST

START_TEST(a_long_row_end_on_looks_like_its_first_part)
{
    char row[100 * 64], *at = row;
    for (int i = 0; i < 100; i++)
        at += sprintf(at, BRICK("0", "0", "%d"), 40 * (i * 37 % 50)); /* each is there twice */
    ew_drawing all = draw_front(row), one = draw_front(BRICK("0", "0", "0"));
    for (int visible = 0; visible < 2; visible++)
        ck_assert_float_eq_tol(count(&all, visible).length, count(&one, visible).length, 0.2);
}
END_TEST

/* From afar, half of the far rim is hidden, whatever the number of sides. */
START_TEST(a_pipe_of_slivers_hides_half_a_rim)
{
    ew_drawing drawing = draw_from(load_pipe(_i ? 20000 : 1000, false), 10, 20, true);
    ck_assert_float_eq_tol(count(&drawing, false).length, M_PI, 0.05);
}
END_TEST

START_TEST(short_and_long_lines_cover_each_other)
{
    char text[2001 * 48], *at = text;
    for (int i = 0; i < 2000; i++)
        at += sprintf(at, "2 24 %.2f %.2f 0 %.2f %.2f 0\n", i * 0.01, i * 0.02, (i + 1) * 0.01,
                      (i + 1) * 0.02);
    sprintf(at, "2 24 0 0 %d 200 400 %d\n", _i ? 5 : -5, _i ? 5 : -5);
    ew_drawing drawing = draw_front(text);
    ck_assert_float_eq_tol(count(&drawing, true).length, sqrt(5) * 200, 0.1);
}
END_TEST

/* The inside of a bowl has a contour too, and it lies near the planes of the outside. */
START_TEST(a_thin_wall_hides_a_smooth_contour)
{
    const ew_model *ball = load_turned(0, 16, 0);
    const ew_mesh *mesh = ball->meshes;
    char *text;
    size_t size;
    FILE *obj = open_memstream(&text, &size);
    for (uint32_t i = 0; i < 6 * mesh->triangle_count; i++) {
        ew_vec3 point =
            ew_scale(mesh->positions[mesh->triangles[i / 6].vertex[i % 3]], i % 6 < 3 ? 1 : 0.95f);
        fprintf(obj, "v %g %g %g\n%s", point.x, point.y, point.z, i % 3 == 2 ? "f -3 -2 -1\n" : "");
    }
    fclose(obj);
    const ew_model *shell = load_text("shell.obj", text);
    free(text);
    ew_camera camera = camera_at(shell, 25, 17, true);
    ew_draw_options options = with_hidden(EW_HIDDEN_SOLID);
    options.smooth = true;
    ew_drawing drawing = draw_model(shell, &camera, options);
    ck_assert_uint_eq(drawing.path_count, 2);
    ck_assert_uint_eq(count(&drawing, true).closed, 1);
    ck_assert_uint_eq(count(&drawing, false).closed, 1);
}
END_TEST

/* The ridge of this roof bends by 0.06 degrees, and so counts as flat. */
START_TEST(a_slight_bend_leaves_no_gap_in_an_outline)
{
    const ew_model *roof = load_text(
        "roof.obj", "v -1 0 0\nv 1 0 0\nv 0 -0.005 10\nv 0 -0.005 -10\nf 2 1 3\nf 1 2 4\n");
    ck_assert_uint_eq(roof->totals.pairs, 0);
    ew_camera camera = camera_at(roof, 0, 0, true);
    ew_drawing drawing = draw_model(roof, &camera, ew_draw_default());
    ck_assert_int_eq(drawing.paths[drawing.path_count - 1].kind, EW_PATH_SILHOUETTE);
}
END_TEST

START_TEST(open_and_crowded_edges_are_lines)
{
    /* Three leaves on one spine, and a square that is given twice, back to back. */
    const ew_model *model = load_text(
        "book.obj", "v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nv 0 0 1\nf 1 2 3\nf 2 1 4\nf 1 2 5\n"
                    "v 3 0 0\nv 4 0 0\nv 4 1 0\nv 3 1 0\nf 6 7 8 9\nf 6 9 8 7\n");
    ew_drawing drawing = draw_from(model, 20, 25, true);
    float lengths[EW_PATH_KINDS] = {0};
    for (size_t i = 0; i < drawing.path_count; i++) {
        ew_drawing one = {.paths = &drawing.paths[i], .points = drawing.points, .path_count = 1};
        lengths[one.paths->kind] += count(&one, one.paths->visible).length;
    }
    ck_assert_float_eq_tol(lengths[EW_PATH_CREASE], 1, 1e-4);
    ck_assert_float_eq_tol(lengths[EW_PATH_BOUNDARY], 3 * (1 + M_SQRT2) + 4, 1e-4);
}
END_TEST

START_TEST(size_and_place_do_not_matter)
{
    static const double sizes[][2] = {{1e-6, 0}, {1e7, 0}, {1, 3000}};
    char obj[512], *at = obj;
    for (int i = 0; i < 8; i++) {
        int x = (i ^ i >> 1) & 1, y = i >> 1 & 1, z = i >> 2;
        double size = sizes[_i][0], offset = sizes[_i][1];
        at += sprintf(at, "v %g %g %g\n", offset + x * size, offset + y * size, z * size - offset);
    }
    sprintf(at, "%s", strchr(CUBE_OBJ, 'f'));
    ew_drawing drawing = draw_from(load_text("cube.obj", obj), 30, 40, false);
    ck_assert_uint_eq(count(&drawing, true).segments, 9);
    ck_assert_uint_eq(count(&drawing, false).segments, 3);
}
END_TEST

/* ---- Dashes ---- */

/* Where a point of the model lies in the pattern, from 0 mid-dash to 0.5 mid-gap; -1 if nowhere. */
static float place_in_pattern(const ew_drawing *drawing, ew_vec3 point, float reach)
{
    float place = -1;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count; path++)
        for (uint32_t i = 0; !path->visible && i + 1 < path->points.count; i++) {
            const ew_path_point *at = &drawing->points[path->points.first + i];
            ew_vec3 along = ew_sub(at[1].position, at->position),
                    offset = ew_sub(point, at->position);
            float t = ew_min(ew_max(ew_dot(offset, along) / ew_dot(along, along), 0), 1);
            float distance = ew_length(ew_sub(offset, ew_scale(along, t)));
            if (distance < reach) {
                reach = distance;
                place = fabsf(remainderf(at->dash_from + t * (at->dash_to - at->dash_from), 1));
            }
        }
    return place;
}

typedef struct {
    ew_vec3 point;
    float place;
} mark;

static size_t set_marks(mark *marks, size_t most, const ew_drawing *drawing, bool contours)
{
    size_t made = 0;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count; path++)
        for (uint32_t i = 0; !path->visible && (path->kind >= EW_PATH_SILHOUETTE) == contours &&
                             i + 1 < path->points.count && made < most;
             i++) {
            const ew_path_point *at = &drawing->points[path->points.first + i];
            marks[made++] = (mark){ew_lerp(at->position, at[1].position, 0.5f),
                                   fabsf(remainderf((at->dash_from + at->dash_to) / 2, 1))};
        }
    return made;
}

/* The share of points whose place in the pattern moves by more than `limit` from frame to frame. */
static float share_that_jumps(const ew_model *model, ew_draw_options options, float limit)
{
    ew_view view = ew_view_default();
    view.turntable = 720;
    ew_camera *cameras;
    size_t frames, mark_count = 0, compared = 0, jumped = 0;
    ew_selection all = ew_select_all(model);
    ASSERT_OK(ew_cameras_fit(&cameras, &frames, model, all.group, &view, &test_error));
    ew_drafter *drafter;
    ASSERT_OK(ew_drafter_new(&drafter, model));
    mark marks[300];
    for (size_t frame = 0; frame < 80; frame++) {
        ew_drawing drawing;
        ASSERT_OK(ew_draw(&drawing, drafter, &cameras[frame], &all, &options, &test_error));
        for (size_t i = 0; i < mark_count; i++) {
            float place =
                place_in_pattern(&drawing, marks[i].point, options.smooth ? 0.05f : 1e-3f);
            compared += place >= 0;
            jumped += place >= 0 && fabsf(place - marks[i].place) > limit;
        }
        mark_count = set_marks(marks, EW_COUNT(marks), &drawing, options.smooth);
    }
    ew_drafter_free(drafter);
    free(cameras);
    ck_assert_uint_gt(compared, 1000);
    return (float)jumped / (float)compared;
}

START_TEST(dashes_do_not_jump)
{
    const ew_model *model = _i & 2 ? load_turned(1.4f, 48, 0)
                                   : load_model(source_path("samples/ldraw/parts/brick-2x4.dat"));
    ew_draw_options options = with_hidden(EW_HIDDEN_DOTTED);
    options.world_dashes = _i & 1;
    options.smooth = _i & 2;
    float limit = _i == 1 ? 0.01f : 0.15f;
    float alone = share_that_jumps(model, options, limit);
    options.follows = true;
    float following = share_that_jumps(model, options, limit);
    ck_assert_float_lt(following, 0.005);
    ck_assert_float_gt(alone, 4 * following);
}
END_TEST

typedef struct {
    float x, y, inked;
    int strokes;
} pen_log;

static void log_move(void *context, float x, float y, bool down)
{
    pen_log *log = context;
    *log = (pen_log){x, y, log->inked + (down ? hypotf(x - log->x, y - log->y) : 0),
                     log->strokes + !down};
}

START_TEST(dashes_run_on_round_corners)
{
    ew_drawing drawing =
        draw_front(SQUARE("4", "0") "2 0 -5 -5 5 5 -5 5\n2 0 5 -5 5 5 3 5\n2 0 5 3 5 4 3 5\n");
    ck_assert_uint_eq(drawing.path_count, 1);
    pen_log log = {0};
    ew_trace_path(&drawing, drawing.paths, true, log_move, &log);
    float length = 19 * drawing.camera.focal, whole = floorf(length / 6);
    ck_assert_int_eq(log.strokes, whole + 1);
    ck_assert_float_eq_tol(log.inked, 3 * whole + ew_min(length - 6 * whole, 3), 0.02);
}
END_TEST

/* ---- Pages ---- */

START_TEST(the_views_of_a_sheet_line_up)
{
    const ew_model *model = load_model(source_path("samples/ldraw/parts/slope-2x1.dat"));
    ew_view view = {.width = 900, .height = 600, .margin = 20};
    ew_camera cameras[EW_SHEET_VIEWS];
    ASSERT_OK(ew_sheet_cameras(cameras, model, model->group_count - 1, &view, &test_error));
    ew_box boxes[EW_SHEET_VIEWS];
    for (int i = 0; i < EW_SHEET_VIEWS; i++) {
        ew_drawing drawing = draw_model(model, &cameras[i], ew_draw_default());
        boxes[i] = EW_EMPTY_BOX;
        for (size_t p = 0; p < drawing.point_count; p++)
            boxes[i] = ew_box_add(boxes[i], (ew_vec3){drawing.points[p].x, drawing.points[p].y, 0});
        ck_assert(ew_box_holds((ew_box){{19.9f, 19.9f, 0}, {880.1f, 580.1f, 0}}, boxes[i]));
    }
    ck_assert(boxes[1].max.y < boxes[0].min.y && boxes[0].max.x < boxes[2].min.x);
    ck_assert(boxes[3].max.y < boxes[2].min.y && boxes[1].max.x < boxes[3].min.x);
    ew_vec3 corner = model->totals.bounds.min;
    ew_vec3 front = ew_camera_project(&cameras[0], corner);
    ck_assert_float_eq_tol(front.x, ew_camera_project(&cameras[1], corner).x, 0.01);
    ck_assert_float_eq_tol(front.y, ew_camera_project(&cameras[2], corner).y, 0.01);
    /* In third angle, the front of the model is nearest to the front view in both. */
    ck_assert_float_eq_tol(ew_camera_project(&cameras[1], corner).y, boxes[1].max.y, 0.01);
    ck_assert_float_eq_tol(ew_camera_project(&cameras[2], corner).x, boxes[2].min.x, 0.01);
}
END_TEST

START_TEST(paint_lays_the_right_amount_of_ink)
{
    static const float widths[] = {0.5f, 1, 3};
    static ew_rgba pixels[1024 * 1024];
    memset(pixels, 0, sizeof pixels);
    const ew_model *model = load_text("scene.ldr", "2 0 0 0 0 40 30 0\n");
    ew_camera camera = camera_at(model, 0, 0, true);
    ew_drawing drawing = draw_model(model, &camera, ew_draw_default());
    ew_page page = {&drawing, 1, .ink = {10, 20, 30, 255}, .line_width = widths[_i]};
    ASSERT_OK(ew_page_paint(&(ew_image){pixels, 1024, 1024}, &page, false));
    double ink = 0;
    for (size_t i = 0; i < EW_COUNT(pixels); i++)
        ink += pixels[i].a / 255.0;
    ck_assert_double_eq_tol(ink / drawing.points[1].arc / widths[_i], 1, 0.03);
    ck_assert_int_eq(pixels[512 * 1024 + 512].g, 20);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("drawing");
    tcase_add_checked_fixture(tests, NULL, free_drawings);
    tcase_add_loop_test(tests, a_cube_shows_nine_edges_and_hides_three, 0, 2);
    tcase_add_test(tests, a_cube_face_on_is_one_loop);
    tcase_add_loop_test(tests, a_smooth_sphere_is_one_visible_loop, 0, 3);
    tcase_add_loop_test(tests, a_torus_along_its_axis_is_two_loops, 0, 4);
    tcase_add_test(tests, cuts_fall_on_the_shadow_of_an_edge);
    tcase_add_test(tests, a_line_is_cut_where_it_passes_through_a_face);
    tcase_add_test(tests, a_line_on_a_face_shows_and_one_behind_a_seam_does_not);
    tcase_add_test(tests, a_face_far_smaller_than_a_pixel_hides);
    tcase_add_loop_test(tests, transparent_faces_hide_only_on_request, 0, 2);
    tcase_add_loop_test(tests, earlier_drawings_change_nothing, 0, 2);
    tcase_add_test(tests, the_camera_clips_lines_and_faces);
    tcase_add_test(tests, pieces_in_line_merge_and_are_drawn_once);
    tcase_add_test(tests, paths_run_across_parts);
    tcase_add_test(tests, a_long_row_end_on_looks_like_its_first_part);
    tcase_add_loop_test(tests, a_pipe_of_slivers_hides_half_a_rim, 0, 2);
    tcase_add_loop_test(tests, short_and_long_lines_cover_each_other, 0, 2);
    tcase_add_test(tests, a_thin_wall_hides_a_smooth_contour);
    tcase_add_test(tests, a_slight_bend_leaves_no_gap_in_an_outline);
    tcase_add_test(tests, open_and_crowded_edges_are_lines);
    tcase_add_loop_test(tests, size_and_place_do_not_matter, 0, 3);
    tcase_add_loop_test(tests, dashes_do_not_jump, 0, 4);
    tcase_add_test(tests, dashes_run_on_round_corners);
    tcase_add_test(tests, the_views_of_a_sheet_line_up);
    tcase_add_loop_test(tests, paint_lays_the_right_amount_of_ink, 0, 3);
    Suite *suite = suite_create("drawing");
    suite_add_tcase(suite, tests);
    return suite;
}
