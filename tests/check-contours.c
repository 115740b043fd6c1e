/* Silhouettes and contours, against closed forms and against trying every pair. */
#include "lines/contour/finder.h"
#include "tests/support/figures.h"

#include <stdlib.h>

static ew_contour_finder *new_finder(const ew_model *model)
{
    ew_contour_finder *finder;
    ASSERT_OK(ew_contour_finder_new(&finder, model));
    return finder;
}

static ew_contours find(ew_contour_finder *finder, ew_vec3 eye, bool ortho, bool smooth)
{
    ew_contour_query query = {eye, finder->model->group_count - 1, ortho, smooth};
    ew_contours contours;
    ASSERT_OK(ew_contours_find(&contours, finder, &query, &test_error));
    return contours;
}

static ew_vec3 random_point(uint64_t *seed, float reach)
{
    ew_vec3 point;
    point.x = random_between(seed, -reach, reach);
    point.y = random_between(seed, -reach, reach);
    point.z = random_between(seed, -reach, reach);
    return point;
}

static void assert_same_contours(ew_contours a, ew_contours b)
{
    ck_assert_uint_eq(a.path_count, b.path_count);
    ck_assert_uint_eq(a.point_count, b.point_count);
    ck_assert(!memcmp(a.points, b.points, a.point_count * sizeof *a.points));
}

START_TEST(a_sphere_has_one_loop_on_its_circle)
{
    ew_contour_finder *finder = new_finder(load_turned(0, 96, 0));
    uint64_t seed = 7;
    for (int i = 0; i < 40; i++) {
        bool ortho = i % 2;
        /* The first views pass through the mesh's own points. */
        ew_vec3 way = i < 2   ? (ew_vec3){0, 1, 0}
                      : i < 4 ? (ew_vec3){1, 0, 0}
                              : ew_unit(random_point(&seed, 1));
        float distance = random_between(&seed, 1.5f, 9);
        ew_contours found = find(finder, ew_scale(way, distance), ortho, true);
        ck_assert_uint_eq(found.path_count, 1);
        ck_assert(found.paths->closed && found.paths->kind == EW_PATH_CONTOUR);
        ck_assert(ew_same_point(found.points[0], found.points[found.point_count - 1]));
        float height = ortho ? 0 : 1 / distance, length = 0;
        for (size_t p = 1; p < found.point_count; p++) {
            ck_assert_float_eq_tol(ew_dot(found.points[p], way), height, 5e-3);
            ck_assert_float_eq_tol(ew_length(found.points[p]), 1, 1.2e-3);
            length += ew_length(ew_sub(found.points[p], found.points[p - 1]));
        }
        ck_assert_float_eq_tol(length, 2 * M_PI * sqrt(1 - height * height), 0.02);
    }
    ew_contour_finder_free(finder);
}
END_TEST

START_TEST(a_torus_has_two_loops_along_its_axis)
{
    ew_contour_finder *finder = new_finder(load_turned(3, 48, 0));
    ew_contours found = find(finder, (ew_vec3){0, 1, 0}, true, _i);
    ck_assert_uint_eq(found.path_count, 2);
    float radii[2];
    for (int i = 0; i < 2; i++) {
        ew_range points = found.paths[i].points;
        ck_assert(found.paths[i].closed);
        radii[i] = ew_length(found.points[points.first]);
        for (uint32_t p = 0; p < points.count; p++)
            ck_assert_float_eq_tol(ew_length(found.points[points.first + p]), radii[i], 0.01);
    }
    ck_assert_float_eq_tol(ew_min(radii[0], radii[1]), 2, 0.01);
    ck_assert_float_eq_tol(ew_max(radii[0], radii[1]), 4, 0.01);
    ew_contour_finder_free(finder);
}
END_TEST

/* With the normals that the file gives, nothing here is smooth. */
START_TEST(flat_shaded_faces_keep_their_silhouette)
{
    ew_contour_finder *finder = new_finder(
        load_text("roof.obj", "v 0 0 0\nv 0 0 1\nv -5 -1 0\nv 5 -1 0\n"
                              "vn -1 5 0\nvn 1 5 0\nf 1//1 3//1 2//1\nf 1//2 2//2 4//2\n"));
    ew_contours found = find(finder, (ew_vec3){9, 0, 0}, false, true);
    ck_assert_uint_eq(found.point_count, 2);
    ck_assert_int_eq(found.paths->kind, EW_PATH_SILHOUETTE);
    ew_contour_finder_free(finder);
}
END_TEST

/* LDraw's own rule: the control points lie on one side of the line. Near ties count both ways. */
static void count_by_sides(size_t counts[2], const ew_model *model, ew_vec3 eye)
{
    ew_instance *instances;
    size_t count;
    ASSERT_OK(
        ew_model_flatten(&instances, &count, model, model->group_count - 1, ew_color_default()));
    for (const ew_instance *one = instances; one < instances + count; one++) {
        const ew_mesh *mesh = &model->meshes[one->mesh];
        for (const ew_pair *pair = mesh->pairs; pair < mesh->pairs + mesh->pair_count; pair++) {
            ew_vec3 p0 = ew_transform(&one->matrix, mesh->positions[pair->p0]);
            ew_vec3 p1 = ew_transform(&one->matrix, mesh->positions[pair->p1]);
            float facing[2];
            for (int i = 0; i < 2; i++) {
                ew_vec3 control =
                    ew_transform(&one->matrix, mesh->positions[i ? pair->a : pair->b]);
                facing[i] =
                    ew_dot(ew_unit(ew_area_normal(p0, p1, control)), ew_unit(ew_sub(eye, p0)));
            }
            bool is_tie = ew_min(fabsf(facing[0]), fabsf(facing[1])) < 1e-4f;
            counts[0] += !is_tie && facing[0] * facing[1] > 0;
            counts[1] += is_tie || facing[0] * facing[1] > 0;
        }
    }
    free(instances);
}

START_TEST(silhouettes_follow_the_side_test)
{
    const ew_model *model =
        _i ? load_model(source_path("samples/models/rover.mpd")) : load_turned(2, 64, 0.01f);
    ew_contour_finder *finder = new_finder(model);
    uint64_t seed = 3;
    for (int i = 0; i < 10; i++) {
        ew_vec3 eye = random_point(&seed, _i ? 900 : 9);
        size_t counts[2] = {0};
        count_by_sides(counts, model, eye);
        ew_contours found = find(finder, eye, false, false);
        ck_assert_uint_gt(counts[0], 50);
        ck_assert_uint_ge(found.point_count - found.path_count, counts[0]);
        ck_assert_uint_le(found.point_count - found.path_count, counts[1]);
    }
    ew_contour_finder_free(finder);
}
END_TEST

/* Eyes jump about, some of them inside the solid, and then creep as in a turntable. */
START_TEST(trees_and_reused_frames_miss_nothing)
{
    bool ortho = _i & 1, smooth = _i & 2;
    const ew_model *model = load_turned(2, 64, 0.025f);
    ew_contour_finder *quick = new_finder(model), *plain = new_finder(model);
    plain->brute_force = true;
    const ew_cone_search *search =
        &quick->searches[0][smooth ? EW_CURVED_TRIANGLES : EW_ALL_PAIRS].search;
    uint64_t seed = 11;
    ew_vec3 eye = {0};
    int reused = 0;
    for (int i = 0; i < 160; i++) {
        eye =
            i < 60 ? random_point(&seed, i % 2 ? 3 : 30) : ew_add(eye, random_point(&seed, 0.02f));
        ew_eye anchor = search->anchor;
        assert_same_contours(find(quick, eye, ortho, smooth), find(plain, eye, ortho, smooth));
        reused += ew_same_point(anchor.xyz, search->anchor.xyz);
    }
    ck_assert(search->tree.cone_count && search->tree.unclustered_count);
    ck_assert_int_gt(reused, 50);
    ew_contour_finder_free(quick);
    ew_contour_finder_free(plain);
}
END_TEST

static ew_model *store_two_views(const ew_model *model, ew_contour_query views[2])
{
    views[0] = (ew_contour_query){{5, 6, 7}, model->group_count - 1, false, false};
    views[1] = (ew_contour_query){{1, 2, -1}, model->group_count - 1, true, true};
    ew_model *stored;
    ASSERT_OK(ew_model_store_contours(&stored, model, views, 2, &test_error));
    return stored;
}

START_TEST(stored_views_are_what_a_search_finds)
{
    const ew_model *model = load_turned(2, 48, 0.02f);
    ew_contour_query views[2], query;
    ew_model *stored;
    ASSERT_OK(ew_model_store_contours(&stored, model, NULL, 0, &test_error));
    ck_assert_ptr_null(stored);
    stored = store_two_views(model, views);
    ck_assert_uint_eq(ew_stored_view_count(stored), 2);
    ew_contour_finder *kept = new_finder(stored), *fresh = new_finder(model);
    ew_contours contours;
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(ew_contours_stored(&contours, &query, kept, i, &test_error));
        ck_assert(ew_same_point(query.eye, views[i].eye));
        assert_same_contours(contours, find(fresh, query.eye, query.ortho, query.smooth));
    }
    ck_assert_int_eq(ew_contours_stored(&contours, &query, kept, 2, &test_error), EW_BAD_ARGUMENT);
    ew_vec3 other = {-4, 1, 8};
    assert_same_contours(find(kept, other, false, false), find(fresh, other, false, false));
    ck_assert_ptr_nonnull(kept->searches[0][EW_ALL_PAIRS].search.tree.cones);
    ew_contour_finder_free(kept);
    ew_contour_finder_free(fresh);
    ew_model_free(stored);
}
END_TEST

/* The number of queries that were refused. */
static int query_damaged(const ew_model *model, const ew_contour_query views[2])
{
    ew_contour_finder *finder = new_finder(model);
    int refused = 0;
    ew_contour_query query = {{9, 1, 1}, views->group};
    ew_contours contours;
    refused += ew_contours_find(&contours, finder, &query, &test_error) != EW_OK;
    for (size_t i = 0; i < 2; i++)
        refused += ew_contours_stored(&contours, &query, finder, i, &test_error) != EW_OK;
    ew_contour_finder_free(finder);
    return refused;
}

START_TEST(damaged_sections_are_refused_or_harmless)
{
    ew_contour_query views[2];
    ew_model *model = store_two_views(load_turned(2, 32, 0.05f), views);
    ck_assert_uint_eq(model->extra_count + model->meshes->extra_count, 6);
    const ew_section *section = _i < 3 ? &model->extras[_i] : &model->meshes->extras[_i - 3];
    uint32_t *words = (uint32_t *)section->items;
    size_t count = section->count * section->item_size / sizeof *words;
    int refused = 0;
    for (size_t i = 0; i < count && i < 60; i++) {
        uint32_t word = words[i];
        words[i] = i % 2 ? UINT32_MAX : 0x7000000;
        refused += query_damaged(model, views);
        words[i] = word;
    }
    ((ew_section *)section)->count--;
    refused += query_damaged(model, views);
    ck_assert_int_gt(refused, 0);
    ew_model_free(model);
}
END_TEST

START_TEST(a_bad_query_is_refused)
{
    ew_contour_finder *finder = new_finder(load_text("cube.obj", CUBE_OBJ));
    const ew_contour_query queries[] = {{{1, 2, 3}, 99}, {{NAN, 0, 0}}, {.ortho = true}};
    ew_contours contours;
    for (size_t i = 0; i < EW_COUNT(queries); i++)
        ck_assert_int_eq(ew_contours_find(&contours, finder, &queries[i], &test_error),
                         EW_BAD_ARGUMENT);
    ew_contour_finder_free(finder);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("contours");
    tcase_add_test(tests, a_sphere_has_one_loop_on_its_circle);
    tcase_add_loop_test(tests, a_torus_has_two_loops_along_its_axis, 0, 2);
    tcase_add_test(tests, flat_shaded_faces_keep_their_silhouette);
    tcase_add_loop_test(tests, silhouettes_follow_the_side_test, 0, 2);
    tcase_add_loop_test(tests, trees_and_reused_frames_miss_nothing, 0, 4);
    tcase_add_test(tests, stored_views_are_what_a_search_finds);
    tcase_add_loop_test(tests, damaged_sections_are_refused_or_harmless, 0, 6);
    tcase_add_test(tests, a_bad_query_is_refused);
    Suite *suite = suite_create("contours");
    suite_add_tcase(suite, tests);
    return suite;
}
