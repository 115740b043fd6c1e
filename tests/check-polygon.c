/* A polygon is split rightly if no triangle is turned over and the areas add up to its own. */
#include "base/vec.h"
#include "mesh/polygon.h"
#include "tests/support/support.h"

#define MOST_CORNERS 4096

typedef struct {
    double x, y;
} flat_point;

/* Lays the outline in one of the six planes of the axes, by which way it faces. */
static void assert_split(const flat_point *outline, uint32_t count, int plane, uint32_t start)
{
    static ew_vec3 points[MOST_CORNERS];
    static uint32_t corners[MOST_CORNERS];
    static ew_triangle triangles[MOST_CORNERS];
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        float xyz[3] = {7, 7, 7};
        xyz[(plane + (plane < 3 ? 1 : 2)) % 3] = (float)outline[i].x;
        xyz[(plane + (plane < 3 ? 2 : 1)) % 3] = (float)outline[i].y;
        points[i] = (ew_vec3){xyz[0], xyz[1], xyz[2]};
        corners[i] = (start + i) % count;
        flat_point next = outline[(i + 1) % count];
        area += (outline[i].x * next.y - outline[i].y * next.x) / 2;
    }
    ew_arena scratch = {0};
    ASSERT_OK(ew_polygon_triangulate(triangles, points, corners, count, &scratch));
    ew_arena_free(&scratch);

    double sum = 0;
    for (uint32_t t = 0; t + 2 < count; t++) {
        flat_point a = outline[corners[triangles[t].vertex[0]]];
        flat_point b = outline[corners[triangles[t].vertex[1]]];
        flat_point c = outline[corners[triangles[t].vertex[2]]];
        sum += fabs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
    }
    ck_assert_double_eq_tol(sum, area, 1e-6 * area);
}

START_TEST(random_stars_are_covered_once)
{
    uint64_t seed = (uint64_t)_i + 1;
    for (uint32_t count = 4; count < 300; count += 7) {
        flat_point outline[300];
        for (uint32_t i = 0; i < count; i++) {
            double radius = random_between(&seed, 0.05f, 1);
            double angle = 2 * M_PI * i / count;
            outline[i] = (flat_point){(float)(radius * cos(angle)), (float)(radius * sin(angle))};
        }
        assert_split(outline, count, _i, count / 3);
    }
}
END_TEST

START_TEST(a_bridged_hole_stays_empty_from_any_corner)
{
    static const flat_point frame[] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0},
                                       {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
    for (uint32_t start = 0; start < EW_COUNT(frame); start++)
        assert_split(frame, EW_COUNT(frame), _i, start);
}
END_TEST

START_TEST(corners_in_line_or_repeated_do_no_harm)
{
    static const flat_point ell[] = {{0, 0}, {1, 0}, {2, 0}, {2, 0}, {2, 1},
                                     {1, 1}, {1, 2}, {0, 2}, {0, 1}};
    for (uint32_t start = 0; start < EW_COUNT(ell); start++)
        assert_split(ell, EW_COUNT(ell), _i, start);
}
END_TEST

START_TEST(a_long_comb_is_covered_once)
{
    static flat_point comb[4002] = {{0, -1}, {2000, -1}};
    for (int tooth = 0; tooth < 1000; tooth++) {
        double x = 2000 - 2 * tooth;
        flat_point *at = comb + 2 + 4 * tooth;
        at[0] = (flat_point){x, 9};
        at[1] = (flat_point){x - 1, 9};
        at[2] = (flat_point){x - 1, 0};
        at[3] = (flat_point){x - 2, 0};
    }
    assert_split(comb, EW_COUNT(comb), 2, 0);
}
END_TEST

START_TEST(a_tangle_gets_its_count_of_triangles)
{
    enum {
        COUNT = 50
    };
    uint64_t seed = 9;
    ew_vec3 points[COUNT];
    uint32_t corners[COUNT];
    ew_triangle triangles[COUNT - 1] = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        points[i] = (ew_vec3){random_between(&seed, 0, 1), _i ? random_between(&seed, 0, 1) : 0};
        corners[i] = i;
    }
    ew_arena scratch = {0};
    ASSERT_OK(ew_polygon_triangulate(triangles, points, corners, COUNT, &scratch));
    ew_arena_free(&scratch);
    for (uint32_t t = 0; t < COUNT - 1; t++) {
        const uint32_t *v = triangles[t].vertex;
        ck_assert(v[0] < COUNT && v[1] < COUNT && v[2] < COUNT);
        ck_assert_int_eq(v[0] != v[1] && v[1] != v[2] && v[2] != v[0], t < COUNT - 2);
    }
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("polygon");
    TCase *tests = tcase_create("polygon");
    tcase_add_loop_test(tests, random_stars_are_covered_once, 0, 6);
    tcase_add_loop_test(tests, a_bridged_hole_stays_empty_from_any_corner, 0, 6);
    tcase_add_loop_test(tests, corners_in_line_or_repeated_do_no_harm, 0, 6);
    tcase_add_test(tests, a_long_comb_is_covered_once);
    tcase_add_loop_test(tests, a_tangle_gets_its_count_of_triangles, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
