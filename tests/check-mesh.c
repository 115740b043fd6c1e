/* Welding, creases, pairs and normals, against closed forms. */
#include "base/vec.h"
#include "mesh/bake.h"
#include "mesh/point_bvh.h"
#include "mesh/weld.h"
#include "scene/color.h"
#include "tests/support/support.h"

static ew_arena arena, scratch;
static ew_vec3 points[2048];
static ew_soup_face faces[512];
static ew_soup_line lines[64];
static ew_material material = {.texture = EW_NONE};
static ew_soup soup = {points, faces, lines, .materials = &material, .material_count = 1};
static uint64_t seed;

static uint32_t add_point(ew_vec3 point)
{
    points[soup.point_count] = point;
    return (uint32_t)soup.point_count++;
}

/* With a seed, each face is wound either way. */
static void add_face(const ew_vec3 *corners, int count)
{
    bool reversed = seed && random_between(&seed, 0, 1) < 0.5f;
    ew_soup_face *face = &faces[soup.face_count++];
    face->point[3] = EW_NONE;
    for (int k = 0; k < count; k++)
        face->point[k] = add_point(corners[reversed ? count - 1 - k : k]);
}

static void add_edge(ew_vec3 a, ew_vec3 b)
{
    lines[soup.line_count++] = (ew_soup_line){{add_point(a), add_point(b), EW_NONE, EW_NONE}};
}

static ew_vec3 rim(int i, int sides, float z)
{
    double angle = 2 * M_PI * i / sides;
    return (ew_vec3){10 * (float)cos(angle), 10 * (float)sin(angle), z};
}

static void add_prism(int sides)
{
    for (int i = 0; i < sides; i++) {
        add_face((ew_vec3[]){rim(i, sides, 0), rim(i + 1, sides, 0), rim(i + 1, sides, 8),
                             rim(i, sides, 8)},
                 4);
        add_face((ew_vec3[]){{0, 0, 0}, rim(i + 1, sides, 0), rim(i, sides, 0)}, 3);
        add_face((ew_vec3[]){{0, 0, 8}, rim(i, sides, 8), rim(i + 1, sides, 8)}, 3);
    }
}

/* Two faces that meet along the Z axis from 0 to 8, bent by an angle. */
static void add_roof(float degrees, int strips)
{
    ew_vec3 far = {10 * (float)cos(EW_RADIANS(degrees)), 10 * (float)sin(EW_RADIANS(degrees)), 0};
    for (int i = 0; i < strips; i++) {
        ew_vec3 low = {0, 0, 8.0f * i / strips};
        ew_vec3 high = {0, 0, 8.0f * (i + 1) / strips};
        add_face((ew_vec3[]){{-10, 0, low.z}, low, high, {-10, 0, high.z}}, 4);
        add_face((ew_vec3[]){low, ew_add(low, far), ew_add(high, far), high}, 4);
    }
}

static ew_mesh bake(void)
{
    ew_mesh mesh;
    ASSERT_OK(ew_mesh_bake(&mesh, &soup, (ew_bake_options){30, 0.008f}, &arena, &scratch));
    return mesh;
}

START_TEST(a_cube_has_12_creases_however_it_is_wound)
{
    seed = (uint64_t)_i;
    add_prism(4);
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.crease_count, 12);
    ck_assert_uint_eq(mesh.pair_count, 0);
}

START_TEST(a_prism_has_64_creases_and_32_pairs_however_it_is_wound)
{
    seed = (uint64_t)_i;
    add_prism(32);
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.crease_count, 64);
    ck_assert_uint_eq(mesh.pair_count, 32);

    ew_vec3 eye = {random_between(&seed, 20, 90), random_between(&seed, -90, 90), 30};
    int shown = 0;
    for (const ew_pair *pair = mesh.pairs; pair < mesh.pairs + mesh.pair_count; pair++) {
        const ew_vec3 *at = mesh.positions;
        ew_vec3 to_eye = ew_sub(eye, at[pair->p0]);
        shown += (ew_dot(ew_area_normal(at[pair->p0], at[pair->p1], at[pair->a]), to_eye) > 0) !=
                 (ew_dot(ew_area_normal(at[pair->p1], at[pair->p0], at[pair->b]), to_eye) > 0);
    }
    ck_assert_int_eq(shown, 2);
}

START_TEST(a_prism_has_radial_normals_and_the_measures_of_its_formula)
{
    add_prism(32);
    ew_mesh mesh = bake();
    for (uint32_t i = 0; i < mesh.vertex_count; i++) {
        ew_vec3 at = mesh.positions[i];
        ew_vec3 normal = ew_normal_unpack(mesh.normals[i]);
        ew_vec3 wanted = fabsf(normal.z) > 0.5f ? (ew_vec3){0, 0, at.z > 0 ? 1 : -1}
                                                : (ew_vec3){at.x / 10, at.y / 10, 0};
        ck_assert_float_lt(ew_length(ew_sub(normal, wanted)), 0.003f);
    }
    ck_assert_uint_eq(mesh.vertex_count, 2 * 32 + 2 * 33);
    double cap = 16 * 100 * sin(M_PI / 16);
    ck_assert_double_eq_tol(mesh.totals.signed_volume, 8 * cap, 0.01);
    ck_assert_double_eq_tol(mesh.totals.area, 2 * cap + 32 * 8 * 20 * sin(M_PI / 32), 0.01);
}

START_TEST(the_bend_decides_between_nothing_a_pair_and_a_crease)
{
    static const struct {
        float degrees;
        uint32_t pairs, creases, vertices;
    } bends[] = {{0.05f, 0, 0, 6}, {0.2f, 1, 0, 6}, {30, 1, 0, 6}, {31, 0, 1, 8}, {-170, 0, 1, 8}};
    add_roof(bends[_i].degrees, 1);
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.pair_count, bends[_i].pairs);
    ck_assert_uint_eq(mesh.crease_count, bends[_i].creases);
    ck_assert_uint_eq(mesh.vertex_count, bends[_i].vertices);
}

START_TEST(an_edge_line_keeps_a_soft_bend_hard_along_all_its_pieces)
{
    add_roof(20, _i);
    add_edge((ew_vec3){0}, (ew_vec3){0, 0, 8});
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.pair_count + mesh.crease_count, 0);
    ck_assert_uint_eq(mesh.vertex_count, 4 * (_i + 1));
}

START_TEST(a_conditional_line_smooths_a_sharp_bend)
{
    add_roof(60, 1);
    lines[soup.line_count++] = (ew_soup_line){{1, 2, 0, 5}};
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.crease_count, 0);
    ck_assert_uint_eq(mesh.pair_count, 1);
    ck_assert_uint_eq(mesh.vertex_count, 6);
}

START_TEST(doubled_faces_add_no_creases_but_count_twice)
{
    add_prism(4);
    add_prism(4);
    ew_mesh mesh = bake();
    ck_assert_uint_eq(mesh.crease_count, 12);
    ck_assert_double_eq_tol(mesh.totals.signed_volume, 2 * 8 * 200, 0.01);
}

START_TEST(welding_agrees_with_comparing_every_pair)
{
    seed = (uint64_t)_i;
    for (int i = 0; i < 1000; i++) {
        ew_vec3 point = {random_between(&seed, -50, 50), random_between(&seed, -1, 1), 0.0625f};
        add_point(point);
        add_point(ew_add(point, (ew_vec3){0.007f, -0.007f, random_between(&seed, -0.01f, 0.01f)}));
    }
    ew_weld weld;
    ASSERT_OK(ew_weld_points(&weld, points, soup.point_count, 0.008f, &arena));
    int near_pairs = 0;
    float furthest = 0;
    for (uint32_t i = 0; i < soup.point_count; i++)
        for (uint32_t w = 0; w < weld.count; w++) {
            ew_vec3 gap = ew_sub(points[i], weld.positions[w]);
            float distance = ew_max(ew_max(fabsf(gap.x), fabsf(gap.y)), fabsf(gap.z));
            if (w == weld.welded[i])
                furthest = ew_max(furthest, distance);
            else if (ew_same_point(points[i], weld.positions[weld.welded[i]]))
                near_pairs += distance <= 0.008f;
        }
    ck_assert_float_le(furthest, 0.008f);
    ck_assert_int_eq(near_pairs, 0);
    ck_assert_uint_gt(weld.count, 1100);
}

/* The points are on a lattice, so that many lie exactly on a segment. Some lattices are far out. */
START_TEST(a_segment_query_finds_every_near_point_and_few_others)
{
    enum {
        SIDE = 16,
        COUNT = SIDE * SIDE * SIDE
    };
    static ew_vec3 points[COUNT];
    float radius = _i & 1 ? 0.75f : 0, shift = _i & 2 ? 1000.1f : 0;
    for (int i = 0; i < COUNT; i++) {
        int x = i % SIDE, y = i / SIDE % SIDE, z = i / SIDE / SIDE;
        points[i] = (ew_vec3){shift + x, shift + y, z - shift};
    }
    ew_arena arena = {0};
    ew_bvh bvh;
    ASSERT_OK(ew_point_bvh_build(&bvh, points, NULL, COUNT, &arena));
    uint64_t seed = 5;
    for (int trial = 0; trial < 100; trial++) {
        ew_vec3 a = points[(int)random_between(&seed, 0, COUNT - 1)];
        ew_vec3 b = points[(int)random_between(&seed, 0, COUNT - 1)];
        ew_segment_query query = ew_segment_query_of(&bvh, a, b, radius);
        bool found[COUNT] = {0};
        uint32_t found_count = 0, missed = 0;
        ew_bvh_walk walk;
        ew_bvh_walk_start(&walk, &bvh);
        for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, ew_bvh_overlaps_segment, &query);)
            for (uint32_t i = 0; i < leaf.count; i++, found_count++)
                found[bvh.items[leaf.first + i]] = true;
        ew_double3 along = d3_sub(d3_of(b), d3_of(a));
        for (int i = 0; i < COUNT; i++) {
            ew_double3 offset = d3_sub(d3_of(points[i]), d3_of(a));
            double t = d_min(d_max(d3_dot(offset, along) / d3_square(along), 0), 1);
            missed += !found[i] && d3_length(d3_step(offset, along, -t)) <= radius + 1e-9;
        }
        ck_assert_uint_eq(missed, 0);
        ck_assert_uint_lt(found_count, COUNT / 8);
    }
    ew_arena_free(&arena);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("mesh");
    tcase_add_loop_test(tests, a_cube_has_12_creases_however_it_is_wound, 0, 10);
    tcase_add_loop_test(tests, a_prism_has_64_creases_and_32_pairs_however_it_is_wound, 0, 10);
    tcase_add_test(tests, a_prism_has_radial_normals_and_the_measures_of_its_formula);
    tcase_add_loop_test(tests, the_bend_decides_between_nothing_a_pair_and_a_crease, 0, 5);
    tcase_add_loop_test(tests, an_edge_line_keeps_a_soft_bend_hard_along_all_its_pieces, 1, 5);
    tcase_add_test(tests, a_conditional_line_smooths_a_sharp_bend);
    tcase_add_test(tests, doubled_faces_add_no_creases_but_count_twice);
    tcase_add_loop_test(tests, welding_agrees_with_comparing_every_pair, 1, 4);
    Suite *suite = suite_create("mesh");
    tcase_add_loop_test(tests, a_segment_query_finds_every_near_point_and_few_others, 0, 4);
    suite_add_tcase(suite, tests);
    return suite;
}
