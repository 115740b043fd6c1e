/* Where cameras stand, and what they frame. */
#include "base/vec.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

static ew_box screen_bounds(const ew_model *model, const ew_camera *camera)
{
    ew_instance *instances;
    size_t count;
    ASSERT_OK(
        ew_model_flatten(&instances, &count, model, model->group_count - 1, ew_color_default()));
    ew_box box = EW_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        const ew_mesh *mesh = &model->meshes[instances[i].mesh];
        for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++)
            box = ew_box_add(box, ew_camera_project(camera, ew_transform(&instances[i].matrix,
                                                                         mesh->positions[v])));
    }
    free(instances);
    return box;
}

static void assert_near(ew_vec3 got, ew_vec3 wanted)
{
    ck_assert_msg(ew_length(ew_sub(got, wanted)) < 1e-3f, "got %g %g %g", got.x, got.y, got.z);
}

static const ew_model *rover(void)
{
    return load_model(source_path("samples/models/rover.mpd"));
}

START_TEST(fitting_is_tight_and_centred)
{
    const ew_model *model = rover();
    uint64_t seed = 1;
    for (int i = 0; i < 24; i++) {
        ew_view view = ew_view_default();
        view.width = (uint32_t)random_between(&seed, 100, 900);
        view.height = (uint32_t)random_between(&seed, 100, 900);
        view.latitude = random_between(&seed, -90, 90);
        view.longitude = random_between(&seed, -180, 180);
        view.fov_degrees = random_between(&seed, 5, 70);
        view.ortho = i % 3 == 0;
        ew_camera camera = fit_camera(model, view);
        ew_box box = screen_bounds(model, &camera);
        ck_assert_float_eq_tol(ew_min(box.min.x, box.min.y), view.margin, 0.05f);
        ck_assert_float_eq_tol(box.min.x, view.width - box.max.x, 0.5f);
        ck_assert_float_eq_tol(box.min.y, view.height - box.max.y, 0.5f);
        ck_assert(camera.near < box.min.z && box.max.z < camera.far);
    }
}
END_TEST

START_TEST(a_grown_view_holds_the_model_at_its_scale)
{
    const ew_model *model = rover();
    uint64_t seed = 2;
    for (int i = 0; i < 24; i++) {
        ew_view view = ew_view_default();
        view.width = view.height = 16;
        view.scale = random_between(&seed, 0.5f, 20);
        view.latitude = random_between(&seed, -90, 90);
        view.longitude = random_between(&seed, -180, 180);
        view.fov_degrees = random_between(&seed, 5, 100);
        view.ortho = i % 3 == 0;
        ASSERT_OK(ew_view_grow(&view, model, model->group_count - 1, &test_error));
        ew_camera camera = fit_camera(model, view);
        ew_box box = screen_bounds(model, &camera);
        ck_assert_float_eq_tol(ew_min(box.min.x, view.width - box.max.x), view.margin + 0.25f,
                               0.3f);
        ck_assert_float_eq_tol(ew_min(box.min.y, view.height - box.max.y), view.margin + 0.25f,
                               0.3f);
        float depth =
            view.ortho ? 1 : ew_camera_project(&camera, ew_box_centre(model->totals.bounds)).z;
        ck_assert_float_eq_tol(camera.focal / depth / view.scale, 1, 1e-4f);
    }
}
END_TEST

START_TEST(views_are_ldraws)
{
    static const struct {
        float latitude, longitude;
        ew_vec3 direction;
    } views[] = {{0, 0, {0, 0, 1}},
                 {0, 90, {-1, 0, 0}},
                 {90, 0, {0, 1, 0}},
                 {30, 45, {-0.6124f, 0.5f, 0.6124f}}};
    ew_view view = ew_view_default();
    view.latitude = views[_i].latitude;
    view.longitude = views[_i].longitude;
    assert_near(fit_camera(rover(), view).direction, views[_i].direction);
}
END_TEST

START_TEST(a_scale_gives_pixels_for_each_unit)
{
    const ew_model *model = load_text("square.ldr", "4 4 0 0 0 10 0 0 10 20 0 0 20 0\n");
    ew_view view = ew_view_default();
    view.latitude = view.longitude = 0;
    view.scale = 3;
    view.ortho = _i;
    ew_camera camera = fit_camera(model, view);
    ew_box box = screen_bounds(model, &camera);
    assert_near((ew_vec3){box.min.x, box.min.y}, (ew_vec3){256 - 15, 256 - 30});
    assert_near((ew_vec3){box.max.x, box.max.y}, (ew_vec3){256 + 15, 256 + 30});
}
END_TEST

START_TEST(the_field_of_view_spans_the_shorter_side)
{
    ew_view view = ew_view_default();
    view.width = 400;
    view.height = 200;
    view.fov_degrees = 90;
    view.free_camera = true;
    view.eye = (ew_vec3){0, 0, -50};
    ew_camera camera = fit_camera(rover(), view);
    assert_near(ew_camera_project(&camera, (ew_vec3){50, -50, 0}), (ew_vec3){300, 0, 50});
}
END_TEST

START_TEST(frames_share_one_framing_that_holds_the_model)
{
    const ew_model *model = rover();
    ew_view view = ew_view_default();
    view.turntable = 3;
    view.follow_steps = _i;
    ew_camera *cameras;
    size_t count;
    ASSERT_OK(ew_cameras_fit(&cameras, &count, model, model->group_count - 1, &view, &test_error));
    ck_assert_uint_eq(count, 3 * (_i ? model->groups[model->group_count - 1].steps.count : 1));
    ew_vec3 pivot = ew_box_centre(model->totals.bounds);
    ew_box all = EW_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        all = ew_box_join(all, screen_bounds(model, &cameras[i]));
        assert_near(ew_camera_project(&cameras[i], pivot), ew_camera_project(cameras, pivot));
    }
    free(cameras);
    ck_assert_float_eq_tol(ew_min(all.min.x, all.min.y), view.margin, 0.05f);
    ck_assert_float_eq_tol(ew_max(all.max.x, all.max.y), 512 - view.margin, 0.05f);
}
END_TEST

START_TEST(rotstep_turns_the_view_until_it_ends)
{
    const ew_model *model = load_text("turn.ldr", "3 4 0 0 0 9 0 0 0 9 0\n0 ROTSTEP 0 0 0 ABS\n"
                                                  "3 4 0 0 1 9 0 1 0 9 1\n0 ROTSTEP 0 180 0 REL\n"
                                                  "3 4 0 0 2 9 0 2 0 9 2\n0 ROTSTEP END\n");
    ew_view view = ew_view_default();
    view.follow_steps = true;
    ew_camera *cameras;
    size_t count;
    ASSERT_OK(ew_cameras_fit(&cameras, &count, model, model->group_count - 1, &view, &test_error));
    ck_assert_uint_eq(count, 3);
    assert_near(cameras[0].direction, (ew_vec3){0, 0, 1});
    assert_near(cameras[1].direction, (ew_vec3){0.6124f, 0.5f, -0.6124f});
    assert_near(cameras[2].direction, (ew_vec3){-0.6124f, 0.5f, 0.6124f});
    free(cameras);
}
END_TEST

START_TEST(fitting_needs_no_colours)
{
    ew_model bare = *rover();
    ew_camera wanted = fit_camera(&bare, ew_view_default());
    bare.colors = NULL;
    bare.color_count = 0;
    assert_near(fit_camera(&bare, ew_view_default()).eye, wanted.eye);
}
END_TEST

START_TEST(a_view_of_a_later_version_is_refused)
{
    const ew_model *model = rover();
    ew_view view = ew_view_default();
    memset(&view.reserved, 1, sizeof view.reserved);
    ew_camera cameras[EW_SHEET_VIEWS];
    ck_assert_int_eq(ew_camera_fit(cameras, model, 0, &view, &test_error), EW_BAD_ARGUMENT);
    ck_assert_int_eq(ew_sheet_cameras(cameras, model, 0, &view, &test_error), EW_BAD_ARGUMENT);
    ck_assert_int_eq(ew_view_grow(&view, model, 0, &test_error), EW_BAD_ARGUMENT);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("cameras");
    tcase_add_test(tests, fitting_is_tight_and_centred);
    tcase_add_test(tests, a_grown_view_holds_the_model_at_its_scale);
    tcase_add_loop_test(tests, views_are_ldraws, 0, 4);
    tcase_add_loop_test(tests, a_scale_gives_pixels_for_each_unit, 0, 2);
    tcase_add_test(tests, the_field_of_view_spans_the_shorter_side);
    tcase_add_loop_test(tests, frames_share_one_framing_that_holds_the_model, 0, 2);
    tcase_add_test(tests, rotstep_turns_the_view_until_it_ends);
    tcase_add_test(tests, fitting_needs_no_colours);
    tcase_add_test(tests, a_view_of_a_later_version_is_refused);
    Suite *suite = suite_create("camera");
    suite_add_tcase(suite, tests);
    return suite;
}
