/* The view that is chosen for a part: by its !PREVIEW, its print or its shape. */
#include "base/vec.h"
#include "scene/auto_view.h"
#include "scene/builder.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

#define PART "0 A part\n0 !LDRAW_ORG Unofficial_Part\n0 BFC CERTIFY CCW\n"
#define CUBE "1 16 0 -10 0 10 0 0 0 20 0 0 0 10 box.dat\n"

/* A print of two colours, which faces the front from z = -10.1. */
#define PRINT                                                                                      \
    "0 FILE print.dat\n0 !LDRAW_ORG Unofficial_Subpart\n0 BFC CERTIFY CCW\n"                       \
    "3 4 -8 -8 -10.1 -8 8 -10.1 8 8 -10.1\n3 1 -8 -8 -10.1 8 8 -10.1 8 -8 -10.1\n"

static const struct {
    const char *matrix; /* takes the front there */
    ew_vec3 normal;
} sides[] = {
    {"1 0 0 0 1 0 0 0 1", {0, 0, -1}},  {"-1 0 0 0 1 0 0 0 -1", {0, 0, 1}},
    {"0 0 -1 0 1 0 1 0 0", {1, 0, 0}},  {"0 0 1 0 1 0 -1 0 0", {-1, 0, 0}},
    {"1 0 0 0 0 1 0 -1 0", {0, -1, 0}}, {"1 0 0 0 0 -1 0 1 0", {0, 1, 0}},
};

static ew_camera auto_camera(const ew_model *model)
{
    ew_view view = ew_view_default();
    view.auto_direction = true;
    view.latitude = -70; /* which does not count */
    return fit_camera(model, view);
}

static void assert_usual(const ew_model *model)
{
    ew_camera chosen = auto_camera(model), usual = fit_camera(model, ew_view_default());
    ck_assert(ew_same_point(chosen.eye, usual.eye));
    ck_assert(ew_same_point(chosen.direction, usual.direction));
}

static const ew_model *load_printed(const char *first, const char *more)
{
    char text[1024];
    snprintf(text, sizeof text, "0 FILE a.dat\n" PART CUBE "1 16 0 0 0 %s print.dat\n%s" PRINT,
             first, more);
    return load_text("a.mpd", text);
}

START_TEST(a_print_on_any_side_faces_the_eye_and_two_more_sides_show)
{
    ew_camera camera = auto_camera(load_printed(sides[_i].matrix, ""));
    ck_assert_float_gt(-ew_dot(camera.direction, sides[_i].normal), 0.8f);
    ew_vec3 d = camera.direction;
    ck_assert_float_gt(ew_min(ew_min(fabsf(d.x), fabsf(d.y)), fabsf(d.z)), 0.1f);
    ck_assert_float_eq_tol(ew_determinant(&camera.to_eye), 1, 1e-5);
    ck_assert_float_eq(camera.to_eye.row[0][1], 0);
    ck_assert_float_lt(camera.to_eye.row[1][1], 0);
    if (sides[_i].normal.y)
        ck_assert_float_gt(camera.to_eye.row[0][0], 0.9f); /* it reads from the front */
}
END_TEST

START_TEST(the_front_wins_over_a_back_with_more_detail)
{
    const ew_model *model =
        load_printed(sides[0].matrix, "1 16 0 0 0.1 -1 0 0 0 1 0 0 0 -1 print.dat\n"
                                      "1 16 0 0 0.2 -1 0 0 0 1 0 0 0 -1 print.dat\n");
    ck_assert_float_gt(auto_camera(model).direction.z, 0.8f);
}
END_TEST

START_TEST(a_print_of_one_colour_is_found_however_it_is_wound)
{
    const ew_model *model =
        load_text("a.dat", _i ? "0 !LDRAW_ORG Part\n" CUBE "3 4 -10.1 0 0 -10.1 5 0 -10.1 0 5\n"
                              : "0 !LDRAW_ORG Part\n" CUBE "3 4 -10.1 0 0 -10.1 0 5 -10.1 5 0\n");
    ck_assert_float_gt(auto_camera(model).direction.x, 0.8f);
}
END_TEST

START_TEST(a_flat_sticker_is_seen_square_on)
{
    const ew_model *model =
        load_text("a.dat", "0 Sticker 1 x 2\n0 !LDRAW_ORG Part\n0 BFC CERTIFY CCW\n"
                           "1 15 0 -0.25 0 20 0 0 0 0.25 0 0 0 10 box.dat\n");
    ew_camera camera = auto_camera(model);
    ck_assert(ew_same_point(camera.direction, (ew_vec3){0, 1, 0}));
    ck_assert(ew_same_point(ew_affine_row(&camera.to_eye, 1), (ew_vec3){0, 0, 1}));
}
END_TEST

START_TEST(plain_parts_assemblies_and_models_keep_the_usual_view)
{
    assert_usual(load_model("brick-2x2.dat"));
    assert_usual(load_model(source_path("samples/models/rover.mpd")));
    assert_usual(load_text("wheel.dat", PART CUBE "1 0 30 -5 0 5 0 0 0 10 0 0 0 5 box.dat\n"));
    assert_usual(load_text("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n"));
}
END_TEST

/* Each plane holds the usual direction of view. */
START_TEST(a_flat_mesh_is_never_seen_edge_on)
{
    uint64_t seed = (uint64_t)_i + 1;
    ew_vec3 a = {0.6124f, 0.5f, 0.6124f};
    ew_vec3 b = {random_between(&seed, -1, 1), random_between(&seed, -1, 1),
                 random_between(&seed, -1, 1)};
    char text[256];
    snprintf(text, sizeof text, "v 0 0 0\nv %f %f %f\nv %f %f %f\nf 1 2 3\n", a.x, a.y, a.z, b.x,
             b.y, b.z);
    ew_camera camera = auto_camera(load_text("a.obj", text));
    ck_assert_float_gt(fabsf(ew_dot(camera.direction, ew_unit(ew_cross(a, b)))), 0.7f);
}
END_TEST

static const ew_model *load_previewed(const char *matrix)
{
    char text[512];
    snprintf(text, sizeof text,
             PART "0 !PREVIEW 16 5 6 7 %s\n1 16 0 0 0 1 0 0 0 1 0 0 0 1 slope-2x2.dat\n", matrix);
    return load_text("previewed.dat", text);
}

START_TEST(a_preview_shows_the_part_as_a_line_of_type_1_would_place_it)
{
    char line[128];
    snprintf(line, sizeof line, "1 16 0 0 0 %s slope-2x2.dat\n", sides[_i].matrix);
    const ew_model *placed = load_text("placed.ldr", line),
                   *part = load_previewed(sides[_i].matrix);
    const ew_affine *matrix = &placed->placements[placed->placement_count - 1].matrix;
    ew_camera usual = fit_camera(placed, ew_view_default()), chosen = auto_camera(part);
    for (int k = 0; k < 3; k++) {
        ew_vec3 point = {k == 0 ? 20 : 0, k == 1 ? 20 : 0, k == 2 ? 20 : 0};
        ck_assert_float_lt(ew_length(ew_sub(ew_camera_project(&usual, ew_transform(matrix, point)),
                                            ew_camera_project(&chosen, point))),
                           0.01f);
    }
}
END_TEST

START_TEST(a_preview_never_mirrors_or_stretches)
{
    ew_camera camera = auto_camera(load_previewed("2 0 0 0 3 0 0 0 -1"));
    ck_assert(ew_affine_is_rigid(&camera.to_eye));
    ck_assert_float_gt(ew_determinant(&camera.to_eye), 0);
    ck_assert_float_lt(camera.direction.z, 0); /* it still shows the back */
}
END_TEST

START_TEST(a_bad_preview_is_ignored)
{
    const ew_model *model = load_previewed(_i ? "1 0 0" : "1 0 0 1 0 0 0 0 1");
    ck_assert_uint_eq(model->note_count, 1);
    ck_assert_uint_eq(model->notes->kind, EW_NOTE_WARNING);
    assert_usual(model);

    /* A cache may hold anything. */
    ew_affine damaged = {{{_i ? NAN : INFINITY, 1, 1}, {1, 1, 1}, {_i ? NAN : INFINITY, 1, 1}}};
    ew_section section = ew_section_of(EW_TAG_PREVIEW, &damaged, 1, sizeof damaged);
    ew_model copy = *model;
    copy.extras = &section;
    copy.extra_count = 1;
    assert_usual(&copy);
}
END_TEST

START_TEST(a_turntable_starts_at_the_chosen_view)
{
    const ew_model *model = load_printed(sides[1].matrix, "");
    ew_view view = ew_view_default();
    view.auto_direction = true;
    view.turntable = 2;
    ew_camera *cameras;
    size_t count;
    ASSERT_OK(ew_cameras_fit(&cameras, &count, model, model->group_count - 1, &view, &test_error));
    ck_assert(ew_same_point(cameras[0].direction, auto_camera(model).direction));
    ck_assert_float_eq_tol(cameras[1].direction.z, -cameras[0].direction.z, 1e-6);
    ck_assert_float_eq(cameras[1].direction.y, cameras[0].direction.y);
    free(cameras);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("auto view");
    tcase_add_loop_test(tests, a_print_on_any_side_faces_the_eye_and_two_more_sides_show, 0,
                        EW_COUNT(sides));
    tcase_add_test(tests, the_front_wins_over_a_back_with_more_detail);
    tcase_add_loop_test(tests, a_print_of_one_colour_is_found_however_it_is_wound, 0, 2);
    tcase_add_test(tests, a_flat_sticker_is_seen_square_on);
    tcase_add_test(tests, plain_parts_assemblies_and_models_keep_the_usual_view);
    tcase_add_loop_test(tests, a_flat_mesh_is_never_seen_edge_on, 0, 20);
    tcase_add_loop_test(tests, a_preview_shows_the_part_as_a_line_of_type_1_would_place_it, 0,
                        EW_COUNT(sides));
    tcase_add_test(tests, a_preview_never_mirrors_or_stretches);
    tcase_add_loop_test(tests, a_bad_preview_is_ignored, 0, 2);
    tcase_add_test(tests, a_turntable_starts_at_the_chosen_view);
    Suite *suite = suite_create("auto view");
    suite_add_tcase(suite, tests);
    return suite;
}
