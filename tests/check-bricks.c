/* Contrast studs, logos and seams. */
#include "base/vec.h"
#include "scene/color.h"
#include "scene/visitor.h"
#include "tests/support/caches.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

#define UPRIGHT " 1 0 0 0 1 0 0 0 1 "
#define PART "0 !LDRAW_ORG Unofficial_Part\n0 BFC CERTIFY CCW\n"
#define PLATE "1 16 0 0 0 10 0 0 0 8 0 0 0 10 box.dat\n"
#define RINGED                                                                                     \
    "1 16 0 -4 0 6 0 0 0 4 0 0 0 6 cylinder.dat\n1 16 0 -4 0 1.5 0 0 0 1 0 0 0 1.5 ring-3-4.dat\n"

/* The side of a stud of the samples, which is a polygon with 24 sides. */
#define SIDE_AREA (4 * 24 * 12 * sin(M_PI / 24))

static ew_model *restyled(const ew_model *model, ew_studs studs, float seam_width)
{
    ew_model *made;
    ASSERT_OK(ew_model_restyle(&made, model, &(ew_brick_options){studs, seam_width}, &test_error));
    return made;
}

typedef struct {
    double shaded_area;
    ew_color shade;
    int logos, mirrored_logos;
    float logo_base; /* the y of the last */
} census;

static ew_status count_mesh(void *context, const ew_visit *at)
{
    census *found = context;
    const ew_mesh *mesh = at->mesh;
    ck_assert(ew_affine_is_rigid(&at->instance.matrix));
    if (!mesh->edge_count && !mesh->pair_count && mesh->triangle_count > 100) {
        found->logos++;
        found->mirrored_logos += ew_determinant(&at->instance.matrix) < 0;
        found->logo_base = at->instance.matrix.row[1][3];
    }
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; i < run->triangles.count && run->material.color.in_shade; i++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + i].vertex;
            const ew_vec3 *p = mesh->positions;
            found->shaded_area += ew_length(ew_area_normal(p[v[0]], p[v[1]], p[v[2]])) / 2;
            found->shade = ew_color_resolve(run->material.color, at->instance.color);
        }
    return EW_OK;
}

/* Of the model as restyled, or of a submodel. */
static census take_census(const ew_model *model, ew_studs studs, const char *submodel)
{
    ew_model *made = restyled(model, studs, 0);
    census found = {0};
    ew_selection selection;
    ASSERT_OK(ew_select(&selection, made, submodel, EW_NONE, ew_color_default(), &test_error));
    ASSERT_OK(
        ew_visit_instances(made, &selection, &EW_IDENTITY, &(ew_visitor){&found, count_mesh}));
    ew_model_free(made);
    return found;
}

START_TEST(only_the_sides_of_top_studs_are_dark)
{
    const ew_model *model = load_text("a.ldr", "1 14 0 0 0" UPRIGHT "brick-2x2.dat\n");
    census found = take_census(model, EW_STUDS_CONTRAST, NULL);
    ck_assert_double_eq_tol(found.shaded_area, 4 * SIDE_AREA, 0.1);
    ck_assert_uint_lt(found.shade.face.r, 32);
    ck_assert_uint_eq(found.shade.face.a, 255);
    ck_assert_int_eq(found.logos, 0);

    ew_model *made = restyled(model, EW_STUDS_CONTRAST, 0);
    ck_assert_uint_eq(made->totals.pairs, model->totals.pairs);
    ck_assert_uint_eq(made->totals.lines, model->totals.lines);
    ew_render_style style = ew_style_default();
    style.shading = EW_SHADING_NONE;
    ew_image image = render_picture(made, front_camera(made, 128, 2), style);
    ck_assert_uint_lt(pixel_at(image, 84, 60) >> 24, 32);
    ck_assert_uint_gt(pixel_at(image, 84, 80) >> 24, 200);
    ew_model_free(made);
}
END_TEST

START_TEST(a_transparent_stud_stays_transparent)
{
    const ew_model *model = load_text("a.ldr", "1 47 0 0 0" UPRIGHT "plate-1x1.dat\n");
    ew_color clear, shade = take_census(model, EW_STUDS_CONTRAST, NULL).shade;
    ASSERT_OK(ew_color_parse(&clear, "47", model, &test_error));
    ck_assert_uint_eq(shade.face.a, clear.face.a);
    ck_assert(shade.face.r > clear.face.r / 2 && shade.face.r < clear.face.r);
}
END_TEST

START_TEST(a_stud_is_found_alone_and_where_it_is_no_instance)
{
    uint64_t seed = (uint64_t)_i + 1;
    float angle = random_between(&seed, 0, 7), c = cosf(angle), s = sinf(angle);
    char text[1024];
    snprintf(text, sizeof text,
             "0 FILE a.dat\n" PART "1 16 %d 0 0 %f %f 0 %f %f 0 0 0 %d knob.dat\n"
             "1 16 0 30 0 6 0 0 0 4 0 0 0 6 cylinder.dat\n" /* with no cap */
             "1 16 0 60 0 5.5 0 0 0 4 0 0 0 5.5 cylinder.dat\n1 16 0 60 0 5.5 0 0 0 1 0 0 0 5.5 "
             "disc.dat\n"
             "0 FILE knob.dat\n0 !LDRAW_ORG Unofficial_Primitive\n0 BFC CERTIFY CCW\n"
             "1 16 0 -4 0 6 0 0 0 4 0 0 0 6 cylinder.dat\n1 16 0 -4 0 6 0 0 0 1 0 0 0 6 disc.dat\n",
             10 * _i, c, -s, s, c, _i % 2 ? -1 : 1);
    const ew_model *model = _i ? load_text("a.mpd", text) : load_model("stud.dat");
    ck_assert_double_eq_tol(take_census(model, EW_STUDS_CONTRAST, NULL).shaded_area, SIDE_AREA,
                            0.1);
    census found = take_census(model, EW_STUDS_LOGO, NULL);
    ck_assert_int_eq(found.logos, 1);
    ck_assert_int_eq(found.mirrored_logos, 0);
    ck_assert_float_eq_tol(found.logo_base, _i ? -4 * c : -4, 0.01);
}
END_TEST

START_TEST(the_foot_of_a_pillar_is_no_stud)
{
    const ew_model *model =
        load_text("a.dat", _i ? PART RINGED "1 16 0 -24 0 4.5 0 0 0 20 0 0 0 4.5 cylinder.dat\n"
                              : PART RINGED);
    ck_assert_double_eq_tol(take_census(model, EW_STUDS_CONTRAST, NULL).shaded_area,
                            _i ? 0 : SIDE_AREA, 0.1);
}
END_TEST

START_TEST(a_hollow_stud_has_a_logo_only_on_a_floor)
{
    const ew_model *model =
        load_text("a.mpd", "0 FILE a.dat\n" PART PLATE "1 16 0 0 0" UPRIGHT "stud2.dat\n"
                           "1 16 0 -20 0" UPRIGHT "stud2.dat\n"
                           "0 FILE stud2.dat\n0 !LDRAW_ORG Primitive\n0 BFC CERTIFY CCW\n"
                           "1 16 0 -4 0 6 0 0 0 4 0 0 0 6 cylinder.dat\n");
    census found = take_census(model, EW_STUDS_LOGO, NULL);
    ck_assert_int_eq(found.logos, 1);
    ck_assert_float_eq(found.logo_base, 0);
}
END_TEST

START_TEST(the_logos_of_a_round_plate_all_read_one_way)
{
    const ew_model *model = load_text(
        "a.mpd", "0 FILE a.dat\n" PART "1 16 0 0 0 0 0 1 0 1 0 -1 0 0 stud10.dat\n"
                 "0 FILE stud10.dat\n0 !LDRAW_ORG Primitive\n0 BFC CERTIFY CCW\n1 16 0 0 0" UPRIGHT
                 "stud.dat\n");
    ew_model *made = restyled(model, EW_STUDS_LOGO, 0);
    const ew_placement *logo = &made->placements[made->placement_count - 1];
    ck_assert(ew_same_point(ew_affine_column(&logo->matrix, 2), (ew_vec3){0, 0, 1}));
    ew_model_free(made);
}
END_TEST

static const char mirrored[] = "0 FILE a.ldr\n"
                               "1 4 0 0 0 -1 0 0 0 1 0 0 0 1 b.ldr\n"
                               "0 STEP\n0 BUFEXCHG A STORE\n"
                               "1 1 0 -90 0" UPRIGHT "brick-1x2.dat\n"
                               "0 STEP\n0 BUFEXCHG A RETRIEVE\n"
                               "1 1 0 -24 0" UPRIGHT "brick-1x2.dat\n"
                               "1 2 0 -48 0" UPRIGHT "stud.dat\n"
                               "0 FILE b.ldr\n"
                               "1 16 0 0 0" UPRIGHT "brick-1x2.dat\n"
                               "1 16 0 24 0 1 0 0 0 1 0 0 0 -1 brick-1x2.dat\n";

START_TEST(no_logo_is_mirrored)
{
    const ew_model *model = load_text("a.mpd", mirrored);
    census whole = take_census(model, EW_STUDS_LOGO, NULL);
    census alone = take_census(model, EW_STUDS_LOGO, "b");
    ck_assert_int_eq(whole.logos, 7);
    ck_assert_int_eq(alone.logos, 4);
    ck_assert_int_eq(whole.mirrored_logos + alone.mirrored_logos, 0);
}
END_TEST

/* Seen from above with +z to the right, the L is at the left and has its foot at the bottom. */
START_TEST(the_letters_read_along_z_and_face_outwards)
{
    ew_model *made = restyled(load_model("stud.dat"), EW_STUDS_LOGO, 0);
    const ew_mesh *logo = &made->meshes[made->mesh_count - 1];
    ck_assert_uint_le(logo->triangle_count, 200);
    int top_left = 0, foot = 0;
    for (uint32_t t = 0; t < logo->triangle_count; t++) {
        const uint32_t *v = logo->triangles[t].vertex;
        const ew_vec3 *p = logo->positions;
        ew_vec3 normal = ew_area_normal(p[v[0]], p[v[1]], p[v[2]]);
        ck_assert_float_lt(normal.y, 0);
        ck_assert_float_gt(ew_dot(normal, ew_normal_unpack(logo->normals[v[0]])), 0);
        ck_assert_float_lt(hypotf(p[v[0]].x, p[v[0]].z), 5.8f);
        top_left += p[v[0]].x < -1 && p[v[0]].z < -4.5f;
        foot += p[v[0]].x > 1 && p[v[0]].z < -4.5f;
    }
    ck_assert(foot && !top_left);
    ew_model_free(made);
}
END_TEST

static size_t count_parts(const ew_model *model, uint32_t step)
{
    ew_instance *instances;
    size_t count, parts = 0;
    ew_selection selection = {model->group_count - 1, step, ew_color_default()};
    ASSERT_OK(ew_flatten_step(&instances, &count, model, &selection));
    parts = instances[count - 1].part + 1;
    free(instances);
    return parts;
}

START_TEST(parts_steps_and_colours_stay_and_the_result_is_a_sound_cache)
{
    const ew_model *model = load_text("a.mpd", mirrored);
    ew_model *made = restyled(model, (ew_studs)_i, 0.5f);
    for (uint32_t step = 0; step < 3; step++)
        ck_assert_uint_eq(count_parts(made, step), count_parts(model, step));
    ck_assert_uint_eq(count_parts(made, EW_NONE), 4);
    ew_selection selection;
    ASSERT_OK(ew_select(&selection, made, "b", EW_NONE, ew_color_default(), &test_error));
    ck_assert_uint_eq(selection.color.code, 4);
    uint32_t *submodels;
    size_t count;
    ASSERT_OK(ew_model_submodels(&submodels, &count, made));
    ck_assert_uint_eq(count, 2);
    free(submodels);

    ew_bytes cache = write_cache((const ew_model *[]){made}, 1, false);
    const ew_model *again = load_model(write_scratch("a.ewc", cache.data, cache.size));
    ck_assert_uint_eq(again->totals.triangles, made->totals.triangles);
    free((void *)cache.data);
    ew_model_free(made);
}
END_TEST

static void assert_body(const char *name, const char *text, ew_vec3 min, ew_vec3 max)
{
    ew_model *made = restyled(load_text(name, text), EW_STUDS_PLAIN, 1);
    ck_assert_float_lt(ew_length(ew_sub(made->totals.bounds.min, min)), 1e-3);
    ck_assert_float_lt(ew_length(ew_sub(made->totals.bounds.max, max)), 1e-3);
    ew_model_free(made);
}

START_TEST(a_part_shrinks_by_the_width_along_its_own_axes)
{
    /* Its studs go down with its top, and its tube does not stick out below. */
    assert_body("a.ldr", "1 4 100 0 0 0 0 1 0 1 0 -1 0 0 brick-1x4.dat\n",
                (ew_vec3){90.5f, 0.5f - 4 * 23 / 24.0f, -39.5f}, (ew_vec3){109.5f, 23.5f, 39.5f});
    assert_body("thin.dat", PART "1 16 0 0 0 10 0 0 0 2 0 0 0 10 box.dat\n",
                (ew_vec3){-9.5f, 0, -9.5f}, (ew_vec3){9.5f, 2, 9.5f});
}
END_TEST

START_TEST(stickers_and_flexible_sections_keep_their_size)
{
    assert_body("folded.dat",
                PART "4 4 0 0 0 20 0 0 20 20 0 0 20 0\n4 4 0 0 0 0 20 0 0 20 20 0 0 20\n",
                (ew_vec3){0}, (ew_vec3){20, 20, 20});
    assert_body("lined.dat", PART "1 16 0 0 0 10 0 0 0 0.25 0 0 0 10 box.dat\n",
                (ew_vec3){-10, 0, -10}, (ew_vec3){10, 0.25f, 10});
    assert_body("hosek01.dat", PART PLATE, (ew_vec3){-10, 0, -10}, (ew_vec3){10, 8, 10});
}
END_TEST

/* The middle of the front view is filled, and fins do not show as marks. */
static void assert_plain_wall(const char *text, float scale)
{
    ew_model *made = restyled(load_text("wall.mpd", text), EW_STUDS_PLAIN, 1);
    ew_render_style style = ew_style_default();
    style.shading = EW_SHADING_NONE;
    style.no_lines = true;
    ew_image image = render_picture(made, front_camera(made, 256, scale), style);
    for (int i = 0; i < 256 * 256; i++)
        ck_assert_uint_eq(pixel_at(image, i % 256, i / 256), pixel_at(image, 0, 0));
    ck_assert_double_eq(covered_area(image), 256 * 256);
    ew_model_free(made);
}

START_TEST(a_wall_has_no_slits)
{
    char text[1024] = "";
    for (int row = 0; row < 3; row++)
        for (int column = -1; column < 2; column++)
            snprintf(text + strlen(text), sizeof text - strlen(text),
                     "1 15 %d %d 0" UPRIGHT "brick-1x2.dat\n", 40 * column + 20 * (row % 2),
                     12 - 24 * row);
    assert_plain_wall(text, 4);
}
END_TEST

START_TEST(a_notch_in_a_thin_panel_has_no_slits)
{
    assert_plain_wall("0 FILE a.ldr\n1 15 0 0 0" UPRIGHT "panel.dat\n"
                      "1 15 20 -24 0" UPRIGHT "brick-1x2.dat\n"
                      "0 FILE panel.dat\n" PART "1 16 0 0 8 40 0 0 0 24 0 0 0 2 box.dat\n"
                      "1 16 -20 -24 8 20 0 0 0 24 0 0 0 2 box.dat\n",
                      8);
}
END_TEST

/* The top of each slope falls from y = 0 at its back to 1.5 at its front. */
START_TEST(no_fin_sticks_out_of_a_slope)
{
    ew_model *made = restyled(load_text("a.mpd", "0 FILE a.ldr\n1 15 0 0 0" UPRIGHT
                                                 "b.dat\n1 15 20 0 0" UPRIGHT "b.dat\n"
                                                 "0 FILE b.dat\n" PART "2 24 -10 0 10 10 0 10\n"
                                                 "4 16 10 0 10 10 1.5 -10 10 8 -10 10 8 10\n"
                                                 "4 16 -10 8 10 -10 8 -10 -10 1.5 -10 -10 0 10\n"),
                              EW_STUDS_PLAIN, 0.4f);
    ck_assert_uint_eq(made->mesh_count, 2);
    const ew_mesh *mortar = &made->meshes[1];
    for (const ew_vec3 *p = mortar->positions; p < mortar->positions + mortar->vertex_count; p++)
        ck_assert_float_ge(p->y, 0.75f - 0.075f * p->z);
    ew_model_free(made);
}
END_TEST

START_TEST(only_opaque_neighbours_get_fins)
{
    static const struct {
        int color, x;
    } cases[] = {{4, 40}, {47, 40}, {16, 40}, {4, 0}, {4, 60}};
    char text[128];
    snprintf(text, sizeof text,
             "1 4 0 0 0" UPRIGHT "brick-1x2.dat\n1 %d %d 0 0" UPRIGHT "brick-1x2.dat\n",
             cases[_i].color, cases[_i].x);
    const ew_model *model = load_text("a.ldr", text);
    ew_model *made = restyled(model, EW_STUDS_PLAIN, 1);
    ck_assert_int_eq(made->totals.triangles > model->totals.triangles, _i == 0);
    ew_model_free(made);
}
END_TEST

START_TEST(wrong_options_are_refused)
{
    const ew_brick_options wrong[] = {{3},
                                      {.seam_width = -1},
                                      {.seam_width = NAN},
                                      {.seam_width = EW_WIDEST_SEAM + 1},
                                      {.reserved = {{1}}}};
    ew_model *made;
    ck_assert_int_eq(ew_model_restyle(&made, load_model("stud.dat"), &wrong[_i], &test_error),
                     EW_BAD_ARGUMENT);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("bricks");
    tcase_add_test(tests, only_the_sides_of_top_studs_are_dark);
    tcase_add_test(tests, a_transparent_stud_stays_transparent);
    tcase_add_loop_test(tests, a_stud_is_found_alone_and_where_it_is_no_instance, 0, 10);
    tcase_add_test(tests, a_hollow_stud_has_a_logo_only_on_a_floor);
    tcase_add_loop_test(tests, the_foot_of_a_pillar_is_no_stud, 0, 2);
    tcase_add_test(tests, the_logos_of_a_round_plate_all_read_one_way);
    tcase_add_test(tests, no_logo_is_mirrored);
    tcase_add_test(tests, the_letters_read_along_z_and_face_outwards);
    tcase_add_loop_test(tests, parts_steps_and_colours_stay_and_the_result_is_a_sound_cache, 0, 3);
    tcase_add_test(tests, a_part_shrinks_by_the_width_along_its_own_axes);
    tcase_add_test(tests, stickers_and_flexible_sections_keep_their_size);
    tcase_add_test(tests, a_wall_has_no_slits);
    tcase_add_test(tests, a_notch_in_a_thin_panel_has_no_slits);
    tcase_add_test(tests, no_fin_sticks_out_of_a_slope);
    tcase_add_loop_test(tests, only_opaque_neighbours_get_fins, 0, 5);
    tcase_add_loop_test(tests, wrong_options_are_refused, 0, 5);
    Suite *suite = suite_create("bricks");
    suite_add_tcase(suite, tests);
    return suite;
}
