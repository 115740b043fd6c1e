/* What the LDraw reader makes of colours, quads, steps and textures. */
#include "base/arena.h"
#include "base/vec.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define IDENTITY " 1 0 0 0 1 0 0 0 1 "
#define TRIANGLE "3 16 0 0 0 10 0 0 0 20 0\n"
#define IMAGE                                                                                      \
    "0 !DATA four.png\n0 !: "                                                                      \
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAYAAABytg0kAAAAFElEQVR4nGP4z8DwHwyB\n"                       \
    "0 !: NBAw/AcAR8oI+ItOQ4UAAAAASUVORK5CYII=\n"

static ew_arena arena;

static const ew_model *load_case(const char *name)
{
    return load_model(source_path(ew_arena_printf(&arena, "tests/cases/%s", name)));
}

typedef struct {
    ew_vec3 at[3];
    ew_uv uv[3];
    ew_material material;
    uint32_t rgba;
} placed_triangle;

static placed_triangle triangles[64];

static void place_run(size_t *count, const ew_mesh *mesh, const ew_run *run,
                      const ew_instance *instance)
{
    ew_color color = run->material.color;
    ew_rgba face = color.source == EW_COLOR_FIXED       ? color.face
                   : color.source == EW_COLOR_INHERITED ? instance->color.face
                                                        : instance->color.edge;
    for (uint32_t t = 0; t < run->triangles.count; t++) {
        ck_assert_uint_lt(*count, EW_COUNT(triangles));
        placed_triangle *placed = &triangles[(*count)++];
        placed->material = run->material;
        placed->rgba = (uint32_t)face.r << 24 | face.g << 16 | face.b << 8 | face.a;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = mesh->triangles[run->triangles.first + t].vertex[k];
            placed->at[k] = ew_transform(&instance->matrix, mesh->positions[vertex]);
            placed->uv[k] = mesh->uvs ? mesh->uvs[vertex] : (ew_uv){0};
        }
    }
}

static int compare_depths(const void *left, const void *right)
{
    float a = ((const placed_triangle *)left)->at[0].z;
    float b = ((const placed_triangle *)right)->at[0].z;
    return (a > b) - (a < b);
}

/* Fills `triangles`, in order of z. */
static size_t flatten(const ew_model *model)
{
    ew_instance *instances;
    size_t instance_count;
    ASSERT_OK(ew_model_flatten(&instances, &instance_count, model, model->group_count - 1,
                               ew_color_default()));
    size_t count = 0;
    for (size_t i = 0; i < instance_count; i++) {
        const ew_mesh *mesh = &model->meshes[instances[i].mesh];
        for (uint32_t r = 0; r < mesh->run_count; r++)
            place_run(&count, mesh, &mesh->runs[r], &instances[i]);
    }
    free(instances);
    qsort(triangles, count, sizeof *triangles, compare_depths);
    return count;
}

START_TEST(colours_are_direct_scoped_and_inherited)
{
    static const struct {
        const char *name;
        uint32_t by_depth[5];
    } cases[] = {
        {"direct-colours/main.ldr", {0xFF8000FF, 0x00FF80FF, 0x336699FF, 0x0000FFFF}},
        {"colour-24-face/main.ldr", {0xC00000FF, 0x00C0C0FF}},
        {"local-colour/main.ldr", {0x102030FF, 0xAABBCCFF, 0x102030FF, 0x40506080, 0x708090FF}},
    };
    flatten(load_case(cases[_i].name));
    for (size_t t = 0; t < 5; t++)
        ck_assert_uint_eq(triangles[t].rgba, cases[_i].by_depth[t]);
}

START_TEST(one_submodel_takes_the_colours_defined_at_each_use)
{
    flatten(load_text("a.mpd", "0 FILE a.ldr\n0 !COLOUR A CODE 600 VALUE #111111 EDGE 0\n"
                               "1 16 0 0 0" IDENTITY "b.ldr\n"
                               "0 !COLOUR A CODE 600 VALUE #222222 EDGE 0\n"
                               "1 16 0 0 1" IDENTITY "b.ldr\n"
                               "0 FILE b.ldr\n3 600 0 0 0 1 0 0 0 1 0\n"));
    ck_assert_uint_eq(triangles[0].rgba, 0x111111FF);
    ck_assert_uint_eq(triangles[1].rgba, 0x222222FF);
}

START_TEST(a_quad_keeps_its_area_in_every_order_of_its_corners)
{
    static const char *const corners[] = {"0 0 0", "20 0 0", "16 10 0", "0 10 0"};
    int a = _i % 4;
    int b = _i / 4 % 4;
    int c = _i / 16;
    if (a == b || b == c || c == a)
        return;
    const ew_model *model =
        load_text("a.ldr", ew_arena_printf(&arena, "4 16 %s %s %s %s", corners[a], corners[b],
                                           corners[c], corners[6 - a - b - c]));
    ck_assert_double_eq_tol(model->totals.area, 180, 1e-3);
    ck_assert_double_eq_tol(fabs(model->totals.vector_area[2]), 180, 1e-3);
    ck_assert_uint_eq(model->note_count, (a + c) % 2);
}

START_TEST(a_concave_quad_is_split_through_its_notch)
{
    static const char *const corners[] = {"0 0 0", "20 0 0", "5 5 0", "0 20 0"};
    const ew_model *model = load_text(
        "a.ldr", ew_arena_printf(&arena, "4 16 %s %s %s %s", corners[_i], corners[(_i + 1) % 4],
                                 corners[(_i + 2) % 4], corners[(_i + 3) % 4]));
    ck_assert_double_eq_tol(model->totals.area, 100, 1e-3);
    ck_assert_double_eq_tol(model->totals.vector_area[2], 100, 1e-3);
}

START_TEST(only_certified_clipped_faces_are_one_sided)
{
    flatten(load_text("a.mpd", "0 FILE a.ldr\n0 BFC CERTIFY\n" TRIANGLE "0 BFC NOCLIP\n"
                               "1 16 0 0 1" IDENTITY "b.ldr\n0 BFC CLIP\n"
                               "1 16 0 0 2" IDENTITY "b.ldr\n1 16 0 0 3" IDENTITY "c.ldr\n"
                               "1 16 0 0 4 1 0 0 0 1 0 0 0 0 b.ldr\n"
                               "0 FILE b.ldr\n0 BFC CCW\n" TRIANGLE "0 FILE c.ldr\n" TRIANGLE));
    static const uint32_t two_sided[] = {0, 1, 0, 1, 1};
    for (int t = 0; t < 5; t++)
        ck_assert_uint_eq(triangles[t].material.flags, two_sided[t]);
}

START_TEST(a_part_is_baked_once_unless_it_is_stretched)
{
    const ew_model *model = load_text("a.mpd", "0 FILE a.ldr\n1 4 0 0 0" IDENTITY "b.dat\n"
                                               "1 2 5 0 0 0 1 0 1 0 0 0 0 1 B.DAT\n"
                                               "1 2 0 0 0 2 0 0 0 1 0 0 0 1 b.dat\n"
                                               "0 FILE b.dat\n" TRIANGLE);
    ck_assert_uint_eq(model->mesh_count, 2);
    ck_assert_double_eq_tol(model->totals.area, 400, 1e-3);
}

START_TEST(steps_keep_their_turns)
{
    const ew_model *model = load_case("steps-rotstep/main.ldr");
    ck_assert_uint_eq(model->step_count, 2);
    ck_assert_uint_eq(model->steps[0].turn, EW_TURN_ABSOLUTE);
    ck_assert_float_eq(model->steps[0].rotation[0][2], 1);
    ck_assert_uint_eq(model->steps[1].turn, EW_TURN_NONE);
    ck_assert_uint_eq(model->placements[1].step, 1);
}

START_TEST(what_editors_take_away_is_not_drawn)
{
    static const char *const texts[] = {
        TRIANGLE "0 BUFEXCHG B STORE\n" TRIANGLE "0 STEP\n" TRIANGLE
                 "0 BUFEXCHG B RETRIEVE\n" TRIANGLE,
        TRIANGLE "0 STEP\n1 16 0 0 0" IDENTITY "gone.dat\n0 CLEAR\n" TRIANGLE TRIANGLE,
        TRIANGLE "0 !LEOCAD PIECE HIDDEN\n1 16 0 0 0" IDENTITY "gone.dat\n" TRIANGLE,
        "0 Old Macs\r3 16 0 0 0 1 0 0 0 1 0\r3\t16\t0 0 1 +1. 0 1 0 1e0 1\r\x1A",
    };
    const ew_model *model = load_text("a.ldr", texts[_i]);
    ck_assert_uint_eq(model->totals.triangles, 2);
    ck_assert_uint_eq(model->note_count, 0);
}

START_TEST(textures_are_projected_onto_what_is_referred_to)
{
    static const struct {
        const char *projection;
        ew_uv wanted[3];
    } cases[] = {
        {"PLANAR 0 0 0 20 0 0 0 -40 0", {{0.5f, 0}, {0, 0}, {0.5f, 0.25f}}},
        {"CYLINDRICAL 0 0 0 0 -40 0 10 0 0 180", {{0.5f, 1}, {1, 1}, {0.5f, 0.75f}}},
        {"SPHERICAL 0 0 0 10 0 0 0 0 10 360 180", {{0.5f, 0.5f}, {0.75f, 0.5f}, {0.5f, 0.25f}}},
    };
    const ew_model *model =
        load_text("a.mpd", ew_arena_printf(&arena,
                                           "0 FILE a.ldr\n0 !TEXMAP NEXT %s four.png\n"
                                           "1 16 10 0 0" IDENTITY "b.dat\n"
                                           "3 16 0 0 50 1 0 50 0 1 50\n0 FILE b.dat\n"
                                           "3 16 0 0 0 -10 0 10 0 -10 0\n" IMAGE,
                                           cases[_i].projection));
    ck_assert_uint_eq(model->note_count, 0);
    ck_assert_uint_eq(flatten(model), 2);
    for (int k = 0; k < 3; k++) {
        ck_assert_float_eq_tol(triangles[0].uv[k].u, cases[_i].wanted[k].u, 1e-5f);
        ck_assert_float_eq_tol(triangles[0].uv[k].v, cases[_i].wanted[k].v, 1e-5f);
    }
    ck_assert_uint_eq(triangles[0].material.texture, 0);
    ck_assert_uint_eq(triangles[1].material.texture, EW_NONE);
}

START_TEST(the_fallback_of_an_inner_texture_takes_the_outer_one)
{
    ck_assert_uint_eq(
        flatten(load_text("a.mpd", "0 FILE a.ldr\n"
                                   "0 !TEXMAP START PLANAR 0 0 0 20 0 0 0 20 0 four.png\n"
                                   "0 !TEXMAP START PLANAR 0 0 0 1 0 0 0 1 0 \"no such.png\"\n"
                                   "0 !: 3 16 0 0 9 1 0 9 0 1 9\n0 !TEXMAP FALLBACK\n" TRIANGLE
                                   "0 !TEXMAP END\n0 !: 3 16 0 0 1 10 0 1 0 20 1\n"
                                   "0 !TEXMAP FALLBACK\n" TRIANGLE "0 !TEXMAP END\n" IMAGE)),
        2);
    for (int t = 0; t < 2; t++) {
        ck_assert_float_eq(triangles[t].at[0].z, t);
        ck_assert_float_eq(triangles[t].uv[1].u, 0.5f);
    }
}

Suite *make_suite(void)
{
    TCase *tests = tcase_create("ldraw");
    tcase_add_loop_test(tests, colours_are_direct_scoped_and_inherited, 0, 3);
    tcase_add_test(tests, one_submodel_takes_the_colours_defined_at_each_use);
    tcase_add_loop_test(tests, a_quad_keeps_its_area_in_every_order_of_its_corners, 0, 64);
    tcase_add_loop_test(tests, a_concave_quad_is_split_through_its_notch, 0, 4);
    tcase_add_test(tests, only_certified_clipped_faces_are_one_sided);
    tcase_add_test(tests, a_part_is_baked_once_unless_it_is_stretched);
    tcase_add_test(tests, steps_keep_their_turns);
    tcase_add_loop_test(tests, what_editors_take_away_is_not_drawn, 0, 4);
    tcase_add_loop_test(tests, textures_are_projected_onto_what_is_referred_to, 0, 3);
    tcase_add_test(tests, the_fallback_of_an_inner_texture_takes_the_outer_one);
    Suite *suite = suite_create("ldraw");
    suite_add_tcase(suite, tests);
    return suite;
}
