/* Creases told from noise, on shapes whose true edges are known. */
#include "base/vec.h"
#include "mesh/bake.h"
#include "tests/support/support.h"

#define MOST_FACES 20000
#define SIDE 24 /* squares along an edge of a gridded cube */

static ew_arena arena, scratch;
static ew_vec3 points[3 * MOST_FACES], normals[4 * MOST_FACES];
static ew_soup_face faces[MOST_FACES];
static ew_material material = {.texture = EW_NONE};
static ew_soup soup;
static uint64_t seed;
static bool winds_at_random;

static void start_soup(void)
{
    soup = (ew_soup){points, faces, .materials = &material, .material_count = 1};
    winds_at_random = false;
}

static void free_arenas(void)
{
    ew_arena_free(&arena);
    ew_arena_free(&scratch);
}

static void add_triangle(ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    bool reversed = winds_at_random && random_between(&seed, 0, 1) < 0.5f;
    uint32_t first = (uint32_t)soup.point_count;
    points[soup.point_count++] = a;
    points[soup.point_count++] = reversed ? c : b;
    points[soup.point_count++] = reversed ? b : c;
    faces[soup.face_count++] = (ew_soup_face){{first, first + 1, first + 2, EW_NONE}};
}

static void add_quad(ew_vec3 a, ew_vec3 b, ew_vec3 c, ew_vec3 d)
{
    add_triangle(a, b, c);
    add_triangle(a, c, d);
}

static ew_mesh bake(bool denoises)
{
    ew_mesh mesh;
    ASSERT_OK(
        ew_mesh_bake(&mesh, &soup, (ew_bake_options){30, 1e-5f, 1, denoises}, &arena, &scratch));
    return mesh;
}

/* ---- Grids ---- */

typedef ew_vec3 shaping(ew_vec3 on_cube, ew_vec3 noise);

static ew_vec3 as_cube(ew_vec3 on_cube, ew_vec3 noise)
{
    return ew_add(on_cube, noise);
}

static ew_vec3 as_sphere(ew_vec3 on_cube, ew_vec3 noise)
{
    return ew_add(ew_scale(ew_unit(on_cube), SIDE * 0.7f), noise);
}

static ew_vec3 grid_point(shaping *shape, const ew_vec3 *offsets, int face, int u, int v)
{
    int at[3];
    at[face % 3] = face < 3 ? SIDE : 0;
    at[(face + 1) % 3] = face < 3 ? u : v;
    at[(face + 2) % 3] = face < 3 ? v : u;
    ew_vec3 offset = offsets[(at[0] * (SIDE + 1) + at[1]) * (SIDE + 1) + at[2]];
    return shape((ew_vec3){at[0] - SIDE / 2.0f, at[1] - SIDE / 2.0f, at[2] - SIDE / 2.0f}, offset);
}

static void add_grids(shaping *shape, float noise)
{
    static ew_vec3 at[6][SIDE + 1][SIDE + 1], offsets[(SIDE + 1) * (SIDE + 1) * (SIDE + 1)];
    for (ew_vec3 *offset = offsets; offset < offsets + EW_COUNT(offsets); offset++) {
        offset->x = random_between(&seed, -noise, noise);
        offset->y = random_between(&seed, -noise, noise);
        offset->z = random_between(&seed, -noise, noise);
    }
    for (int i = 0; i < 6 * (SIDE + 1) * (SIDE + 1); i++) {
        int face = i % 6, u = i / 6 % (SIDE + 1), v = i / 6 / (SIDE + 1);
        at[face][u][v] = grid_point(shape, offsets, face, u, v);
    }
    for (int i = 0; i < 6 * SIDE * SIDE; i++) {
        int face = i % 6, u = i / 6 % SIDE, v = i / 6 / SIDE;
        add_quad(at[face][u][v], at[face][u + 1][v], at[face][u + 1][v + 1], at[face][u][v + 1]);
    }
}

START_TEST(a_noisy_sphere_has_no_crease_and_one_normal_at_each_point)
{
    seed = (uint64_t)_i;
    add_grids(as_sphere, 0.15f + 0.01f * (float)_i);
    ew_mesh plain = bake(false), mesh = bake(true);
    ck_assert_uint_gt(plain.crease_count, 100);
    ck_assert_uint_eq(mesh.crease_count, 0);
    ck_assert_uint_eq(mesh.pair_count, plain.pair_count + plain.crease_count);
    ck_assert_uint_le(mesh.vertex_count, (6 * SIDE * SIDE + 2) * 102 / 100);
}
END_TEST

static bool is_on_cube_edge(ew_vec3 at)
{
    float rim = SIDE / 2.0f - 0.25f;
    return (fabsf(at.x) > rim) + (fabsf(at.y) > rim) + (fabsf(at.z) > rim) >= 2;
}

START_TEST(a_noisy_cube_keeps_exactly_its_12_chains)
{
    seed = (uint64_t)_i;
    winds_at_random = _i % 2;
    add_grids(as_cube, 0.01f * (float)_i);
    if (_i > 14)
        ck_assert_uint_gt(bake(false).crease_count, 12 * SIDE);
    ew_mesh mesh = bake(true);
    ck_assert_uint_eq(mesh.crease_count, 12 * SIDE);
    for (const ew_line *line = mesh.creases; line < mesh.creases + mesh.crease_count; line++)
        ck_assert(is_on_cube_edge(
            ew_lerp(mesh.positions[line->vertex[0]], mesh.positions[line->vertex[1]], 0.5f)));
}
END_TEST

/* ---- Designed shapes ---- */

static ew_vec3 polar(double radius, double turns, float z)
{
    turns -= floor(turns);
    return (ew_vec3){(float)(radius * cos(2 * M_PI * turns)),
                     (float)(radius * sin(2 * M_PI * turns)), z};
}

/* With two radii, every other pair of sides stands out, as a gear's teeth do. */
static void add_prism(ew_vec3 base, int sides, double inner, double outer, float height)
{
    ew_vec3 up = {0, 0, height};
    for (int i = 0; i < sides; i++) {
        int j = (i + 1) % sides;
        ew_vec3 a = ew_add(base, polar(i & 2 ? outer : inner, (double)i / sides, 0));
        ew_vec3 b = ew_add(base, polar(j & 2 ? outer : inner, (double)j / sides, 0));
        add_quad(a, b, ew_add(b, up), ew_add(a, up));
        add_triangle(base, b, a);
        add_triangle(ew_add(base, up), ew_add(a, up), ew_add(b, up));
    }
}

START_TEST(a_gear_keeps_every_edge)
{
    int sides = 4 * (50 + 37 * _i);
    winds_at_random = _i % 2;
    add_prism((ew_vec3){0}, sides, 10, 11, 0.1f + (float)_i);
    ck_assert_uint_eq(bake(true).crease_count, 3 * (size_t)sides);
}
END_TEST

START_TEST(small_prisms_on_a_scan_keep_their_edges_and_the_scan_has_none)
{
    int sides = 3 + _i;
    seed = (uint64_t)_i;
    add_grids(as_sphere, 0.2f);
    add_prism((ew_vec3){0, 0, SIDE * 0.7f}, sides, 0.1, 0.1, 0.05f);
    ck_assert_uint_eq(bake(true).crease_count, (sides < 12 ? 3 : 2) * (size_t)sides);
}
END_TEST

/* No face of it is calm, and no two lie in a plane. */
/* No two of its edges bend alike. Only its base is a plane, unless a corner of that is lifted. */
static void add_warped_boss(ew_vec3 place, float size, float lift)
{
    ew_vec3 at[] = {{-2, -2, lift},    {2, -2.2f, 0},       {2.1f, 2, 0},    {-2, 1.8f, 0},
                    {-1, -1.2f, 1.9f}, {1.1f, -0.9f, 2.2f}, {0.8f, 1, 1.8f}, {-1.2f, 1.1f, 2.1f}};
    for (size_t i = 0; i < EW_COUNT(at); i++)
        at[i] = ew_add(place, ew_scale(at[i], size));
    add_quad(at[3], at[2], at[1], at[0]);
    add_quad(at[4], at[5], at[6], at[7]);
    for (int i = 0; i < 4; i++)
        add_quad(at[i], at[(i + 1) % 4], at[4 + (i + 1) % 4], at[4 + i]);
}

START_TEST(a_closed_figure_is_kept_unless_it_is_a_speck)
{
    seed = (uint64_t)_i;
    add_grids(as_sphere, 0.15f);
    add_warped_boss((ew_vec3){0, 0, SIDE * 0.75f}, _i % 2 ? 1 : 0.1f, 0);
    ck_assert_uint_eq(bake(true).crease_count, _i % 2 ? 12 : 0);
}
END_TEST

START_TEST(an_irregular_figure_is_kept_if_there_are_four_alike)
{
    seed = (uint64_t)_i;
    add_grids(as_sphere, 0.15f);
    for (int i = 0; i < _i; i++)
        add_warped_boss((ew_vec3){5 * (float)i - 10, 0, SIDE * 0.75f}, 1, 0.3f);
    ck_assert_uint_eq(bake(true).crease_count, _i < 4 ? 0 : 12 * (size_t)_i);
}
END_TEST

START_TEST(a_knurl_keeps_every_edge)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        float x = (float)(i % SIDE), y = floorf((float)i / SIDE);
        ew_vec3 base[] = {{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}};
        for (int k = 0; k < 4; k++)
            add_triangle(base[k], base[(k + 1) % 4], (ew_vec3){x + 0.5f, y + 0.5f, 0.5f});
    }
    ck_assert_uint_eq(bake(true).crease_count, 4 * SIDE * SIDE + 2 * SIDE * (SIDE - 1));
}
END_TEST

/* A vase's flutes twist, and fade toward the ends if `fades`. */
static ew_vec3 on_vase(int column, int row, int rows, bool fades)
{
    double height = (double)row / rows, depth = 0.12 * (fades ? sin(M_PI * height) : 1);
    return polar((5 + 2 * sin(6 * height)) * (1 + depth * (column % 2)),
                 column % 48 / 48.0 + height / 5, (float)(18 * height));
}

static void add_vase(int rows, bool fades)
{
    for (int i = 0; i < 48 * rows; i++) {
        int column = i % 48, row = i / 48;
        add_quad(on_vase(column, row, rows, fades), on_vase(column + 1, row, rows, fades),
                 on_vase(column + 1, row + 1, rows, fades), on_vase(column, row + 1, rows, fades));
        if (row == 0)
            add_triangle((ew_vec3){0}, on_vase(column + 1, 0, rows, fades),
                         on_vase(column, 0, rows, fades));
    }
}

/* No face is calm or in a plane, and no two edges that meet bend alike. */
START_TEST(a_fluted_vase_keeps_every_edge)
{
    add_vase(7 + 3 * _i, false);
    ck_assert_uint_eq(bake(true).crease_count, bake(false).crease_count);
}
END_TEST

START_TEST(flutes_that_fade_are_kept)
{
    add_vase(30 + 10 * _i, true);
    ck_assert_uint_gt(bake(true).crease_count, bake(false).crease_count * 4 / 5);
}
END_TEST

START_TEST(a_forest_of_open_cones_is_not_debris)
{
    seed = 1;
    for (int tree = 0; tree < 50; tree++) {
        ew_vec3 base = {3.0f * (float)tree}, ring[4];
        for (int k = 0; k < 4; k++)
            ring[k] = ew_add(base, polar(random_between(&seed, 0.8f, 1.2f), k / 4.0, 0));
        for (int k = 0; k < 4; k++)
            add_triangle(ring[k], ring[(k + 1) % 4], (ew_vec3){base.x, 0, 3});
    }
    ck_assert_uint_eq(bake(true).crease_count, 200);
}
END_TEST

START_TEST(a_low_poly_rock_keeps_its_edges)
{
    seed = (uint64_t)_i;
    ew_vec3 ring[5], poles[] = {{0, 0, 1}, {0, 0, -1}};
    for (int k = 0; k < 5; k++)
        ring[k] =
            polar(random_between(&seed, 0.8f, 1.2f), k / 5.0, random_between(&seed, -0.2f, 0.2f));
    for (int k = 0; k < 10; k++)
        add_triangle(ring[k % 5], ring[(k + 1) % 5], poles[k / 5]);
    ck_assert_uint_gt(bake(false).crease_count, 10);
    ck_assert_uint_eq(bake(true).crease_count, bake(false).crease_count);
}
END_TEST

/* A wide plate whose edge is rounded in steps of 22.5 degrees. */
START_TEST(a_plate_beside_a_fillet_is_shaded_flat)
{
    ew_vec3 last = {-50, 0, 1}, along = {0, 20, 0};
    for (int k = 0; k <= 4; k++) {
        ew_vec3 next = {sinf((float)(k * M_PI / 8)), 0, cosf((float)(k * M_PI / 8))};
        add_quad(last, next, ew_add(next, along), ew_add(last, along));
        last = next;
    }
    ew_mesh mesh = bake(true);
    for (int k = 0; k < 6; k++)
        ck_assert_float_lt(
            fabsf(ew_normal_unpack(mesh.normals[mesh.triangles[k / 3].vertex[k % 3]]).x), 0.003f);
}
END_TEST

/* ---- The file's normals ---- */

/* They point away from the prism's axis or, if `is_blind`, from its middle on the caps too. */
static void give_normals(bool is_blind)
{
    soup.normals = normals;
    for (size_t i = 0; i < soup.point_count; i++) {
        ew_vec3 at = points[i], *first = &points[i - i % 3];
        bool is_cap = first[0].z == first[1].z && first[1].z == first[2].z;
        normals[i / 3 * 4 + i % 3] = is_blind ? at
                                     : is_cap ? (ew_vec3){0, 0, at.z}
                                              : (ew_vec3){at.x, at.y, 0};
    }
}

START_TEST(normals_that_run_on_make_a_coarse_cylinder_round)
{
    int sides = 4 + _i;
    add_prism((ew_vec3){0, 0, -1}, sides, 1, 1, 2);
    give_normals(false);
    ew_mesh mesh = bake(true);
    ck_assert_uint_eq(mesh.crease_count, 2 * (size_t)sides);
    ck_assert_uint_eq(mesh.pair_count, (size_t)sides);
    ck_assert_uint_eq(bake(false).crease_count, 3 * (size_t)sides);
}
END_TEST

START_TEST(normals_that_were_averaged_blindly_are_set_aside)
{
    add_prism((ew_vec3){0, 0, -1}, 4, 1, 1, 2);
    ew_mesh without = bake(true);
    give_normals(true);
    ew_mesh mesh = bake(true);
    ck_assert_uint_eq(mesh.crease_count, 12);
    ck_assert_uint_eq(mesh.vertex_count, without.vertex_count);
    ck_assert_mem_eq(mesh.normals, without.normals, mesh.vertex_count * sizeof *mesh.normals);
}
END_TEST

START_TEST(a_stray_normal_does_not_hide_that_the_rest_are_blind)
{
    add_prism((ew_vec3){0, 0, -1}, 32, 1, 1, 2);
    give_normals(true);
    normals[0] = (ew_vec3){(float)_i};
    ck_assert_uint_eq(bake(true).crease_count, 64);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("creases");
    tcase_add_checked_fixture(tests, start_soup, free_arenas);
    tcase_add_loop_test(tests, a_noisy_sphere_has_no_crease_and_one_normal_at_each_point, 0, 12);
    tcase_add_loop_test(tests, a_noisy_cube_keeps_exactly_its_12_chains, 0, 21);
    tcase_add_loop_test(tests, a_gear_keeps_every_edge, 0, 6);
    tcase_add_loop_test(tests, small_prisms_on_a_scan_keep_their_edges_and_the_scan_has_none, 0,
                        12);
    tcase_add_loop_test(tests, a_closed_figure_is_kept_unless_it_is_a_speck, 0, 4);
    tcase_add_loop_test(tests, an_irregular_figure_is_kept_if_there_are_four_alike, 1, 6);
    tcase_add_test(tests, a_knurl_keeps_every_edge);
    tcase_add_loop_test(tests, a_fluted_vase_keeps_every_edge, 0, 6);
    tcase_add_loop_test(tests, flutes_that_fade_are_kept, 0, 3);
    tcase_add_test(tests, a_forest_of_open_cones_is_not_debris);
    tcase_add_loop_test(tests, a_low_poly_rock_keeps_its_edges, 0, 10);
    tcase_add_test(tests, a_plate_beside_a_fillet_is_shaded_flat);
    tcase_add_loop_test(tests, normals_that_run_on_make_a_coarse_cylinder_round, 0, 6);
    tcase_add_test(tests, normals_that_were_averaged_blindly_are_set_aside);
    tcase_add_loop_test(tests, a_stray_normal_does_not_hide_that_the_rest_are_blind, 0, 2);
    Suite *suite = suite_create("creases");
    suite_add_tcase(suite, tests);
    return suite;
}
