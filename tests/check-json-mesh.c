/* Mesh files: their primitives, their faults, and how their passes and wide lines are drawn. */
#include "base/arena.h"
#include "base/vec.h"
#include "lines/stroke/stroker.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define SIDE 200
#define SQUARE "'vertices': {'position': [[-1,-1],[1,-1],[1,1],[-1,1]]"
#define FAN "'sets': {'a': {'fans': [[0,1,2,3]]}}"
#define PASS(members) SQUARE "}, " FAN ", 'passes': [{'sets': ['a'], " members "}]"

static ew_arena arena;
static ew_image image;
static ew_backend backend;

static void clean_up(void)
{
    ew_arena_free(&arena);
    free(image.pixels);
    image.pixels = NULL;
}

/* The members are written with single quotes. */
static const char *write_mesh(const char *members)
{
    char *text = ew_arena_printf(&arena, "{%s}", members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return write_text("a.mesh.json", text);
}

static const struct {
    const char *set;
    uint64_t triangles, lines;
    double area;
} primitives[] = {
    {"'triangles': [[0,1,4],[1,2,5]]", 2, 0, 1},
    {"'polygons': [[0,2,5,4,7,6]]", 4, 0, 3},
    {"'strips': [[3,0,4,1,5,2]]", 4, 0, 2},
    {"'fans': [[4,0,1,2,5]]", 3, 0, 1.5},
    {"'grid': {'columns': 3, 'rows': 3}", 8, 0, 4},
    {"'grid': {'first': 3, 'columns': 3, 'rows': 2}", 4, 0, 2},
    {"'lines': [[0,1,4],[7,8]]", 0, 3, 0},
    {"'wide_lines': [[0,2,8,0]]", 0, 3, 0},
};

START_TEST(primitives_have_their_area_and_face_forwards)
{
    const ew_model *model = load_model(write_mesh(ew_arena_printf(
        &arena,
        "'vertices': {'position': [[0,0],[1,0],[2,0],[0,1],[1,1],[2,1],[0,2],[1,2],[2,2]]},"
        "'sets': {'a': {%s}}",
        primitives[_i].set)));
    ck_assert_uint_eq(model->note_count, 0);
    ck_assert_uint_eq(model->totals.triangles, primitives[_i].triangles);
    ck_assert_uint_eq(model->totals.lines, primitives[_i].lines);
    ck_assert_double_eq(model->totals.area, primitives[_i].area);
    ck_assert_double_eq(model->totals.vector_area[2], primitives[_i].area);
}
END_TEST

START_TEST(shared_vertices_part_at_a_hard_edge)
{
    const ew_model *model =
        load_model(write_mesh("'vertices': {'position': [[0,0,0],[1,0,0],[0,1,0],[0,0,1]]},"
                              "'sets': {'a': {'triangles': [[0,1,2],[0,3,1]]}}"));
    const ew_mesh *mesh = &model->meshes[model->placements->target];
    ck_assert_uint_eq(mesh->crease_count, 1);
    for (int k = 0; k < 3; k++) {
        ck_assert_float_eq(ew_normal_unpack(mesh->normals[mesh->triangles[0].vertex[k]]).z, 1);
        ck_assert_float_eq(ew_normal_unpack(mesh->normals[mesh->triangles[1].vertex[k]]).y, 1);
    }
}
END_TEST

static const char *const faults[][2] = {
    {"'vertices': ", "bad JSON"},
    {"'a': 1, 'a': 2", "duplicate"},
    {"'pairs': []", "not a mesh"},
    {"'vertices': {'position': [[1]]}", "has 1 numbers"},
    {"'vertices': {'position': [[1, 1e30]]}", "within"},
    {"'vertices': {'position': [[1, '2']]}", "numbers"},
    {SQUARE ", 'uv': [[0,0]]}, " FAN, "each of the 4 vertices"},
    {SQUARE ", 'color': [1,1,1,1]}, " FAN, "cannot have 1"},
    {SQUARE "}", "needs \"sets\""},
    {SQUARE "}, 'version': 2, " FAN, "version"},
    {SQUARE "}, 'tolerance': 0, " FAN, "tolerance"},
    {SQUARE "}, 'up': 'w', " FAN, "\"up\""},
    {SQUARE "}, 'sets': {'a': {}}", "one of triangles"},
    {SQUARE "}, 'sets': {'a': {'fans': [[0,1,4]]}}", "index 4 in item 0 is out of range"},
    {SQUARE "}, 'sets': {'a': {'lines': [[0,-1]]}}", "out of range"},
    {SQUARE "}, 'sets': {'a': {'lines': [[0,0.5]]}}", "out of range"},
    {SQUARE "}, 'sets': {'a': {'triangles': [0,1,2]}}", "a list of 3"},
    {SQUARE "}, 'sets': {'a': {'grid': {'columns': 65536, 'rows': 65536}}}", "out of range"},
    {SQUARE "}, 'systems': {'s': 'twist'}, " FAN, "system \"s\": twist needs rate"},
    {SQUARE "}, 'systems': {'s': 'scale:by=0'}, " FAN, "singular"},
    {SQUARE "}, 'systems': {'s': 'taper:rate=2'}, " FAN, "singular"},
    {SQUARE "}, 'systems': {'s': [], 't': []}, " FAN, "needs \"weights\""},
    {SQUARE "}, 'systems': {'s': []}, 'weights': {'t': [1,1,1,1]}, " FAN, "not a system"},
    {SQUARE "}, 'systems': {'s': []}, 'weights': {'s': [1,1,0,1]}, " FAN, "vertex 2 sum to zero"},
    {SQUARE "}, 'systems': {'s': []}, 'weights': {'s': [1,-1,1,1]}, " FAN, "negative"},
    {SQUARE "}, 'systems': {'s': 'sphere:radius=1'}, 'tolerance': 1e-9, " FAN, "limit"},
    {SQUARE "}, " FAN ", 'passes': [{'sets': ['b']}]", "pass 0: there is no set \"b\""},
    {SQUARE "}, " FAN ", 'passes': [7]", "needs \"sets\""},
    {PASS("'blend': 'over'"), "one of alpha"},
    {PASS("'color': 'no such'"), "no such"},
    {PASS("'lit': 1"), "true or false"},
    {PASS("'line_width': 1e6"), "at most 1000"},
    {PASS("'stipple': [0.1, 0.1]"), "stipple"},
    {PASS("'stipple': [1,1,1,1,1,1,1,1,1,1]"), "stipple"},
    {PASS("'texture': 'a.png'"), "\"uv\""},
    {PASS("'vertex_colors': true"), "\"color\""},
};

START_TEST(faults_are_named)
{
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(ew_loader_new(&loader, &(ew_load_options){0}, &test_error));
    ck_assert_int_ne(ew_model_load(&model, loader, write_mesh(faults[_i][0]), &test_error), EW_OK);
    ck_assert_msg(strstr(test_error.text, faults[_i][1]), "it said: %s", test_error.text);
    ew_loader_free(loader);
}
END_TEST

START_TEST(what_is_ignored_gets_a_warning)
{
    static const char *const ignored[][2] = {
        {PASS("'colour': 'red'"), "\"colour\" is ignored"},
        {PASS("'line_width': 3"), "wide_lines"},
        {SQUARE "}, 'sets': {'a': {'lines': [[0,1]]}, 'b': {'lines': [[1,2]]}},"
                "'passes': [{'sets': ['a']}]",
         "no pass draws the set \"b\""},
    };
    const ew_model *model = load_model(write_mesh(ignored[_i][0]));
    ck_assert_uint_eq(model->note_count, 1);
    ck_assert_ptr_nonnull(strstr(model->text + model->notes->text, ignored[_i][1]));
}
END_TEST

/* ---- Pictures: 50 pixels to a unit, from the front ---- */

static void render(const char *members)
{
    const ew_model *model = load_model(write_mesh(members));
    ew_camera camera = {.to_eye = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, -5}}},
                        .eye = {0, 0, 5},
                        .direction = {0, 0, -1},
                        .focal = 250,
                        .near = 1,
                        .far = 20,
                        .width = SIDE,
                        .height = SIDE};
    ew_selection all = ew_select_all(model);
    ew_renderer *renderer;
    ASSERT_OK(ew_renderer_new(&renderer, backend, 1));
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(
        ew_render(&image, renderer, &camera, &all, &(ew_render_style){.samples = 16}, &test_error));
    ew_renderer_free(renderer);
}

static double inked_area(void)
{
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += image.pixels[i].a / 255.0;
    return sum;
}

static const struct {
    const char *line, *state;
    double area; /* of a line 20 pixels wide along sides of 100 */
} strokes[] = {
    {"0,1", "'cap': 'butt'", 2000},
    {"0,1", "'cap': 'square'", 2400},
    {"0,1", "'cap': 'round'", 2000 + 100 * M_PI},
    {"0,1,2", "'cap': 'butt', 'join': 'miter'", 4000},
    {"0,1,2", "'cap': 'butt', 'join': 'bevel'", 3950},
    {"2,1,0", "'cap': 'butt', 'join': 'round'", 3900 + 25 * M_PI},
    {"0,1,2,3,0", "'cap': 'butt', 'join': 'miter'", 8000},
    {"0,1", "'cap': 'butt', 'stipple': [15, 25]", 45 * 20},
    {"0,1,2", "'cap': 'butt', 'join': 'miter', 'stipple': [50, 25]", 150 * 20},
    {"0,1", "'stipple': [0, 30]", 400 * M_PI},
};

/* The ink is half transparent, so that any sample which is drawn twice adds to it. */
START_TEST(wide_lines_cover_their_exact_area_once)
{
    render(ew_arena_printf(&arena,
                           SQUARE "}, 'sets': {'a': {'wide_lines': [[%s]]}}, 'passes': [{'sets': "
                                  "['a'], 'color': '#00000080', 'line_width': 20, %s}]",
                           strokes[_i].line, strokes[_i].state));
    ck_assert_double_eq_tol(inked_area() * 255 / 128, strokes[_i].area, 8);
}
END_TEST

START_TEST(a_lens_does_not_widen_a_line)
{
    render("'vertices': {'position': [[-1,0],[1,0]]}, 'sets': {'a': {'wide_lines': [[0,1]]}},"
           "'systems': {'lens': 'fisheye:radius=0.9,magnification=4'},"
           "'passes': [{'sets': ['a'], 'line_width': 10, 'cap': 'butt'}]");
    ck_assert_double_eq_tol(inked_area(), 1000, 2);
}
END_TEST

START_TEST(a_line_is_cut_at_the_near_plane)
{
    render("'vertices': {'position': [[0.2,0,0],[0.2,0,50]]},"
           "'sets': {'a': {'wide_lines': [[0,1]]}},"
           "'passes': [{'sets': ['a'], 'line_width': 10, 'cap': 'butt'}]");
    ck_assert_double_eq_tol(inked_area(), (50 - 10) * 10, 2);
}
END_TEST

/* Over #C86400, whose light is 0.5776, 0.1274 and 0. */
static const struct {
    const char *second;
    ew_rgba color;
} layers[] = {
    {"['near'], 'color': '#0000FF80'", {146, 71, 188, 255}},
    {"['near'], 'color': '#0000FF80', 'blend': 'none'", {0, 0, 255, 128}},
    {"['near'], 'color': '#0000FF00', 'blend': 'none'", {0, 0, 0, 0}},
    {"['near'], 'color': '#203040', 'blend': 'add'", {202, 110, 64, 255}},
    {"['near'], 'color': '#80FF00', 'blend': 'multiply'", {99, 100, 0, 255}},
    {"['near'], 'vertex_colors': true", {0, 255, 51, 255}},
    {"['far'], 'color': '#0000FF'", {200, 100, 0, 255}},
    {"['far'], 'color': '#0000FF', 'depth_test': false", {0, 0, 255, 255}},
};

START_TEST(passes_blend_and_test_depth_in_order)
{
    render(ew_arena_printf(
        &arena,
        "'vertices': {'position': [[-1,-1],[1,-1],[0,1],[-1,-1,-1],[1,-1,-1],[0,1,-1]],"
        "'color': [[0,1,0.2],[0,1,0.2],[0,1,0.2],[0,0,0],[0,0,0],[0,0,0]]},"
        "'sets': {'near': {'triangles': [[0,1,2]]}, 'far': {'triangles': [[3,4,5]]}},"
        "'passes': [{'sets': ['near'], 'color': '#C86400', 'lit': false},"
        "{'lit': false, 'sets': %s}]",
        layers[_i].second));
    ew_rgba got = image.pixels[SIDE * SIDE / 2 + SIDE / 2], wanted = layers[_i].color;
    ck_assert_msg(abs(got.r - wanted.r) < 2 && abs(got.g - wanted.g) < 2 &&
                      abs(got.b - wanted.b) < 2 && abs(got.a - wanted.a) < 2,
                  "got %d %d %d %d", got.r, got.g, got.b, got.a);
}
END_TEST

/* A pile of triangles over the middle, at random depths, and between them some that lie beside it.
 * There are too many for one batch. */
START_TEST(overlapping_faces_of_a_set_are_drawn_in_order)
{
    bool tests = _i & 1, writes = _i & 2, blends = _i & 4;
    uint64_t seed = 3;
    const char *positions = "", *colors = "", *triangles = "";
    double light[3] = {0}, alpha = 0, nearest = -0.5;
    for (int i = 0; i < 150; i++) {
        double z = (i % 3 ? i / 150.0 : 0) + random_between(&seed, -1, -0.6f) + 0.3,
               x = i % 5 ? 0 : 1.5;
        int own[] = {i * 37 % 256, i * 101 % 256, 255 - i, 20 + i % 40};
        const char *comma = i ? "," : "";
        positions = ew_arena_printf(&arena, "%s%s[%g,-1,%g],[%g,-1,%g],[%g,1,%g]", positions, comma,
                                    x - 1, z, x + 1, z, x, z);
        for (int k = 0; k < 3; k++)
            colors =
                ew_arena_printf(&arena, "%s%s[%g,%g,%g,%g]", colors, k ? "," : comma,
                                own[0] / 255.0, own[1] / 255.0, own[2] / 255.0, own[3] / 255.0);
        triangles = ew_arena_printf(&arena, "%s%s[%d,%d,%d]", triangles, comma, 3 * i, 3 * i + 1,
                                    3 * i + 2);
        if (x || (tests && z < nearest))
            continue;
        nearest = writes ? z : nearest;
        double kept = blends ? 1 - own[3] / 255.0 : 0;
        for (int c = 0; c < 3; c++)
            light[c] = light[c] * kept + light_of(own[c]) * own[3] / 255;
        alpha = alpha * kept + own[3] / 255.0;
    }
    /* The first pass draws a clear wall, which hides those behind it. */
    render(ew_arena_printf(
        &arena,
        "'vertices': {'position': [%s,[-1,-1,-0.5],[1,-1,-0.5],[0,1,-0.5]], 'color': "
        "[%s,[0,0,0,0],[0,0,0,0],[0,0,0,0]]},"
        "'sets': {'pile': {'triangles': [%s]}, 'wall': {'triangles': [[450,451,452]]}},"
        "'passes': [{'sets': ['wall'], 'color': '#00000000'}, {'sets': ['pile'], 'vertex_colors': "
        "true, 'lit': false,"
        "'depth_test': %s, 'depth_write': %s, 'blend': '%s'}]",
        positions, colors, triangles, tests ? "true" : "false", writes ? "true" : "false",
        blends ? "alpha" : "none"));
    ew_rgba got = image.pixels[SIDE * SIDE / 2 + SIDE / 2];
    ck_assert_double_eq_tol(got.a, 255 * alpha, 1);
    ck_assert_double_eq_tol(got.r, srgb_of(light[0] / alpha), 1);
    ck_assert_double_eq_tol(got.g, srgb_of(light[1] / alpha), 1);
    ck_assert_double_eq_tol(got.b, srgb_of(light[2] / alpha), 1);
}
END_TEST

/* The line runs through the square, whose left half hides it. */
START_TEST(a_wide_line_is_hidden_by_nearer_faces)
{
    render("'vertices': {'position': [[-1,-1],[1,-1],[1,1],[-1,1],[-1,0,-1],[1,0,1]]},"
           "'sets': {'a': {'fans': [[0,1,2,3]]}, 'b': {'wide_lines': [[4,5]]}},"
           "'passes': [{'sets': ['a'], 'color': '#000000', 'lit': false},"
           "{'sets': ['b'], 'color': '#FFFFFF80', 'line_width': 4}]");
    ck_assert_int_eq(image.pixels[100 * SIDE + 85].r, 0);
    ck_assert_double_eq_tol(image.pixels[100 * SIDE + 105].r, srgb_of(128 / 255.0), 1);
}
END_TEST

START_TEST(a_texture_stands_upright_and_follows_the_warp)
{
    ew_rgba texels[64];
    for (int i = 0; i < 64; i++)
        texels[i] = (ew_rgba){i < 32 ? 255 : 0, i % 8 < 5 ? 255 : 0, 0, 255};
    FILE *file = fopen(scratch_path("t.png"), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){texels, 8, 8}, &test_error));
    fclose(file);
    render(SQUARE ", 'uv': [[0,1],[1,1],[1,0],[0,0]]}, " FAN ","
                  "'systems': {'lens': 'fisheye:radius=1,magnification=3'},"
                  "'passes': [{'sets': ['a'], 'texture': 't.png', 'lit': false}]");
    ck_assert(image.pixels[60 * SIDE + 60].r == 255 && image.pixels[140 * SIDE + 60].r == 0);
    /* Green ends at x = 0.25, which the lens takes to 0.483. */
    ck_assert_double_gt(image.pixels[100 * SIDE + 122].g, srgb_of(0.5));
    ck_assert_double_lt(image.pixels[100 * SIDE + 125].g, srgb_of(0.5));
}
END_TEST

START_TEST(a_pass_draws_the_silhouettes_that_a_warp_makes)
{
    render(SQUARE "}, " FAN ", 'systems': {'roll': ['cylinder:radius=0.33', 'move:by=0,0,0.33']},"
                  "'passes': [{'sets': ['a'], 'silhouettes': true, 'line_width': 4}]");
    ck_assert_double_eq_tol(inked_area(), 2 * (100 * 4 + 4 * M_PI), 25);
    ck_assert_int_eq(image.pixels[100 * SIDE + 116].a, 255);
}
END_TEST

static ew_status count_triangle(void *count, const ew_stroke_point corners[3])
{
    (void)corners;
    ++*(size_t *)count;
    return EW_OK;
}

START_TEST(dashes_outside_the_picture_cost_nothing)
{
    size_t count = 0;
    ew_pass style = {.line_width = 2, .stipple = {5, 5}, .cap = EW_CAP_BUTT};
    ew_stroke_point points[] = {{-1e12, 50}, {1e12, 50}, {1e12, -1e12}};
    ASSERT_OK(ew_stroke(&(ew_stroker){&style, 100, 100, count_triangle, &count}, points, 3));
    ck_assert(count >= 10 * 4 && count <= 12 * 4);
}
END_TEST

#ifdef TEST_OPENGL
static void use_opengl(void)
{
    backend = TEST_OPENGL;
}
#endif

static TCase *picture_tests(const char *name, SFun start)
{
    TCase *cases = tcase_create(name);
    tcase_add_checked_fixture(cases, start, clean_up);
    tcase_add_loop_test(cases, wide_lines_cover_their_exact_area_once, 0, EW_COUNT(strokes));
    tcase_add_test(cases, a_lens_does_not_widen_a_line);
    tcase_add_test(cases, a_line_is_cut_at_the_near_plane);
    tcase_add_loop_test(cases, passes_blend_and_test_depth_in_order, 0, EW_COUNT(layers));
    tcase_add_loop_test(cases, overlapping_faces_of_a_set_are_drawn_in_order, 0, 8);
    tcase_add_test(cases, a_wide_line_is_hidden_by_nearer_faces);
    tcase_add_test(cases, a_texture_stands_upright_and_follows_the_warp);
    tcase_add_test(cases, a_pass_draws_the_silhouettes_that_a_warp_makes);
    return cases;
}

Suite *make_suite(void)
{
    Suite *suite = suite_create("json-mesh");
    TCase *cases = tcase_create("json-mesh");
    tcase_add_checked_fixture(cases, NULL, clean_up);
    tcase_add_loop_test(cases, primitives_have_their_area_and_face_forwards, 0,
                        EW_COUNT(primitives));
    tcase_add_test(cases, shared_vertices_part_at_a_hard_edge);
    tcase_add_loop_test(cases, faults_are_named, 0, EW_COUNT(faults));
    tcase_add_loop_test(cases, what_is_ignored_gets_a_warning, 0, 3);
    tcase_add_test(cases, dashes_outside_the_picture_cost_nothing);
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, picture_tests("pictures", NULL));
#ifdef TEST_OPENGL
    suite_add_tcase(suite, picture_tests("pictures in OpenGL", use_opengl));
#endif
    return suite;
}
