/* Smooth curves, against the closed forms of solids of revolution. */
#include "base/vec.h"
#include "mesh/adjacency.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

#define HEADER "0 Solid\n0 !LDRAW_ORG Unofficial_Part\n0 BFC CERTIFY CCW\n"
#define TOLERANCE 0.01
#define ROUNDING 0.002
#define TWO_WAY_ERROR 0.008 /* 1/2500 of the radius, where a facet bends both ways */

static ew_arena arena;
static ew_model *smoothed;

static void free_models(void)
{
    ew_model_free(smoothed);
    smoothed = NULL;
    ew_arena_free(&arena);
}

/* ---- LDraw text, with three decimals as authors write it ---- */

typedef struct {
    char *text;
    size_t size;
    FILE *stream;
} ldraw_file;

static void start_file(ldraw_file *file)
{
    file->stream = open_memstream(&file->text, &file->size);
    fputs(HEADER, file->stream);
}

static void write_line(ldraw_file *file, int type, int color, const ew_vec3 *points)
{
    fprintf(file->stream, "%d %d", type, color);
    for (int i = 0; i < (type == 5 ? 4 : type); i++)
        fprintf(file->stream, " %.3f %.3f %.3f", points[i].x, points[i].y, points[i].z);
    fputc('\n', file->stream);
}

static const char *end_text(ldraw_file *file)
{
    fclose(file->stream);
    return file->text;
}

static const ew_model *end_file(ldraw_file *file)
{
    const ew_model *model = load_text("solid.dat", end_text(file));
    free(file->text);
    return model;
}

typedef struct {
    float radius, y;
    bool is_sharp;
} profile_point;

typedef struct {
    profile_point profile[17];
    int count, sides;
    int first_side, side_count; /* of those that are written; 0 for all */
    bool is_angular;            /* edge lines run down its sides */
} lathe;

static ew_vec3 lathe_point(const lathe *shape, int index, int side)
{
    double angle = 2 * M_PI * side / shape->sides;
    profile_point at = shape->profile[index];
    return (ew_vec3){at.radius * (float)cos(angle), at.y, at.radius * (float)sin(angle)};
}

static void write_lathe(ldraw_file *file, const lathe *shape)
{
    int end = shape->first_side + (shape->side_count ? shape->side_count : shape->sides);
    for (int i = 0; i + 1 < shape->count; i++)
        for (int s = shape->first_side; s < end; s++) {
            ew_vec3 a = lathe_point(shape, i, s), b = lathe_point(shape, i + 1, s);
            ew_vec3 c = lathe_point(shape, i + 1, s + 1), d = lathe_point(shape, i, s + 1);
            if (!shape->profile[i].radius)
                write_line(file, 3, 16, (ew_vec3[]){a, b, c});
            else if (!shape->profile[i + 1].radius)
                write_line(file, 3, 16, (ew_vec3[]){a, b, d});
            else
                write_line(file, 4, 16, (ew_vec3[]){a, b, c, d});
            int wide = i + !shape->profile[i].radius;
            if (a.y != b.y)
                write_line(file, shape->is_angular ? 2 : 5, 24,
                           (ew_vec3[]){a, b, lathe_point(shape, wide, s - 1),
                                       lathe_point(shape, wide, s + 1)});
            if (shape->profile[i].is_sharp)
                write_line(file, 2, 24, (ew_vec3[]){a, d});
        }
}

static const ew_model *load_lathe(const lathe *shape)
{
    ldraw_file file;
    start_file(&file);
    write_lathe(&file, shape);
    return end_file(&file);
}

static lathe frustum(float top, float bottom, float height, int sides)
{
    return (lathe){{{0, 0}, {top, 0, true}, {bottom, height, true}, {0, height}}, 4, sides};
}

/* With a distance of 0, a sphere. */
static lathe torus(float distance, float radius)
{
    lathe shape = {.count = distance ? 17 : 9, .sides = 16};
    for (int i = 0; i < shape.count; i++)
        shape.profile[i] =
            (profile_point){distance + (i % 8 ? radius * (float)sin(i * M_PI / 8) : 0),
                            -radius * (float)cos(i * M_PI / 8)};
    return shape;
}

/* ---- Measures ---- */

static const ew_model *smooth(const ew_model *model, double tolerance)
{
    ew_smooth_options options = ew_smooth_default();
    options.tolerance = tolerance;
    ew_model_free(smoothed);
    ASSERT_OK(ew_model_smooth(&smoothed, model, &options, &test_error));
    return smoothed;
}

typedef double distance_function(ew_vec3 point);

/* Over the corners, the middles of the sides and the centroid of each triangle, and each line. */
static double greatest_distance(const ew_model *model, distance_function *distance)
{
    ck_assert_ptr_nonnull(model);
    const ew_mesh *mesh = model->meshes;
    const ew_vec3 *at = mesh->positions;
    double most = 0;
    for (uint32_t h = 0; h < 3 * mesh->triangle_count; h++) {
        ew_vec3 a = at[ew_half_edge_vertex(mesh, h, 0)];
        ew_vec3 middle = ew_lerp(a, at[ew_half_edge_vertex(mesh, h, 1)], 0.5f);
        ew_vec3 centroid = ew_lerp(middle, at[ew_half_edge_vertex(mesh, h, 2)], 1.0f / 3);
        most = fmax(
            most, fmax(fmax(fabs(distance(a)), fabs(distance(middle))), fabs(distance(centroid))));
    }
    for (const ew_line *line = mesh->edges; line < mesh->edges + mesh->edge_count; line++)
        most = fmax(most, fabs(distance(ew_lerp(at[line->vertex[0]], at[line->vertex[1]], 0.5f))));
    return most;
}

static bool is_closed(const ew_model *model)
{
    bool closed;
    ASSERT_OK(
        ew_instances_are_closed(&closed, model->meshes, &(ew_instance){EW_IDENTITY}, 1, &arena));
    return closed;
}

/* Of the faces of one colour, or with -1 of all. */
static double area_of(const ew_mesh *mesh, int code)
{
    double sum = 0;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; i < run->triangles.count; i++) {
            const uint32_t *v = mesh->triangles[run->triangles.first + i].vertex;
            if (code < 0 || run->material.color.code == (uint32_t)code)
                sum += ew_length(ew_area_normal(mesh->positions[v[0]], mesh->positions[v[1]],
                                                mesh->positions[v[2]])) /
                       2;
        }
    return sum;
}

static double radius_of(ew_vec3 p)
{
    return hypot(p.x, p.z);
}

static double within_slab(double from_wall, ew_vec3 p, double height)
{
    return fmax(from_wall, fmax(-p.y, p.y - height));
}

static double from_wall(ew_vec3 p)
{
    return radius_of(p) - 20;
}

static double from_cylinder(ew_vec3 p)
{
    return within_slab(from_wall(p), p, 24);
}

static double from_cone(ew_vec3 p)
{
    return within_slab((radius_of(p) - 5 - p.y * 15 / 20) * 0.8, p, 20);
}

static double from_sphere(ew_vec3 p)
{
    return ew_length(p) - 20;
}

static double from_torus(ew_vec3 p)
{
    return hypot(radius_of(p) - 20, p.y) - 6;
}

/* A cylinder whose top rim has a fillet of radius 4. */
static double from_head(ew_vec3 p)
{
    double out = radius_of(p) - 16, up = 4 - p.y;
    return fmax(hypot(fmax(out, 0), fmax(up, 0)) + fmin(fmax(out, up), 0) - 4, p.y - 24);
}

/* ---- Tests ---- */

static void check_solid(lathe shape, distance_function *distance)
{
    const ew_model *model = load_lathe(&shape);
    ck_assert_double_gt(greatest_distance(model, distance), 3 * TOLERANCE);
    ck_assert_double_le(greatest_distance(smooth(model, TOLERANCE), distance),
                        TOLERANCE + (shape.count > 4 ? TWO_WAY_ERROR : ROUNDING));
    ck_assert(is_closed(smoothed));
}

START_TEST(cylinders_become_round)
{
    check_solid(frustum(20, 20, 24, 16), from_cylinder);
    check_solid(frustum(20, 20, 24, 48), from_cylinder);
}
END_TEST

START_TEST(a_cone_becomes_round)
{
    check_solid(frustum(5, 20, 20, 16), from_cone);
}
END_TEST

START_TEST(a_sphere_becomes_round)
{
    check_solid(torus(0, 20), from_sphere);
}
END_TEST

START_TEST(a_torus_becomes_round)
{
    check_solid(torus(20, 6), from_torus);
}
END_TEST

START_TEST(faces_beside_a_fillet_keep_their_shape)
{
    lathe head = {{{0, 0}, [6] = {20, 24, true}, {0, 24}}, 8, 16};
    for (int i = 0; i <= 4; i++)
        head.profile[i + 1] =
            (profile_point){16 + 4 * (float)sin(i * M_PI / 8), 4 - 4 * (float)cos(i * M_PI / 8)};
    check_solid(head, from_head);
}
END_TEST

START_TEST(an_open_arc_is_round_to_its_ends)
{
    lathe arc = {{{20, 0}, {20, 24}}, 2, 16, 1, _i};
    ck_assert_double_le(greatest_distance(smooth(load_lathe(&arc), TOLERANCE), from_wall),
                        1.1 * TOLERANCE);
    const ew_mesh *mesh = smoothed->meshes;
    for (uint32_t h = 0; h < 3 * mesh->triangle_count; h++) {
        uint32_t v = ew_half_edge_vertex(mesh, h, 0);
        ew_vec3 radial = ew_unit((ew_vec3){mesh->positions[v].x, 0, mesh->positions[v].z});
        ck_assert_float_lt(ew_length(ew_cross(radial, ew_normal_unpack(mesh->normals[v]))), 0.01f);
    }
}
END_TEST

START_TEST(prisms_stay_angular)
{
    lathe prism = frustum(20, 20, 24, _i);
    prism.is_angular = true;
    ck_assert_ptr_null(smooth(load_lathe(&prism), TOLERANCE));
}
END_TEST

/* A wall through the points of a path, with a conditional line at each but the ends. */
static void write_wall(ldraw_file *file, const ew_vec3 *path, int count, ew_vec3 up)
{
    for (int i = 0; i + 1 < count; i++) {
        ew_vec3 a = path[i], b = path[i + 1];
        write_line(file, 4, 16, (ew_vec3[]){a, b, ew_add(b, up), ew_add(a, up)});
        if (i)
            write_line(file, 5, 24, (ew_vec3[]){a, ew_add(a, up), path[i - 1], b});
    }
}

/* Two long sides meet at 24 degrees, between corners that are rounded by short facets. */
START_TEST(sides_between_rounded_corners_stay_straight)
{
    static const float lengths[] = {1, 1, 1, 60, 85, 1, 1, 1};
    ew_vec3 path[9] = {{0}};
    for (int i = 0; i < 8; i++) {
        float heading = (float)(i - 3) * 0.42f + (i > 5 ? 0.2f : i < 2 ? -0.2f : 0);
        path[i + 1] =
            ew_add(path[i], (ew_vec3){lengths[i] * cosf(heading), 0, lengths[i] * sinf(heading)});
    }
    ldraw_file file;
    start_file(&file);
    write_wall(&file, path, 9, (ew_vec3){0, 4, 0});
    const ew_model *model = end_file(&file);
    const ew_model *shown = smooth(model, TOLERANCE) ? smoothed : model;
    ck_assert_double_eq_tol(area_of(shown->meshes, -1), 4 * 151, 2); /* the corners gain a little */
}
END_TEST

/* A bowstring: two thin rods meet at the angle of a 16-gon. */
START_TEST(a_kinked_rod_stays_straight)
{
    lathe rod = {{{1.5f, 0}}, 1, 16};
    float aside = 50 * (float)tan(M_PI / 16);
    ldraw_file file;
    start_file(&file);
    for (int s = 0; s < 16; s++) {
        ew_vec3 at = lathe_point(&rod, 0, s), next = lathe_point(&rod, 0, s + 1);
        ew_vec3 path[] = {{at.x + aside, -50, at.z}, at, {at.x + aside, 50, at.z}};
        write_wall(&file, path, 3, ew_sub(next, at));
    }
    const ew_mesh *mesh = smooth(end_file(&file), TOLERANCE)->meshes;
    for (const ew_vec3 *p = mesh->positions; p < mesh->positions + mesh->drawn_vertex_count; p++)
        ck_assert_double_eq_tol(hypot(p->x - aside * fabsf(p->y) / 50, p->z), 1.5, 0.04);
}
END_TEST

START_TEST(what_is_within_the_tolerance_is_left_alone)
{
    lathe cylinder = frustum(20, 20, 24, 16);
    ck_assert_ptr_null(smooth(load_lathe(&cylinder), 0.4));
    ck_assert_ptr_nonnull(smooth(load_lathe(&cylinder), 0.38));
}
END_TEST

/* One facet is a patchwork of red and blue, with T-junctions within it and on all its sides. */
START_TEST(a_print_rides_on_its_facet)
{
    uint64_t seed = (uint64_t)_i + 1;
    lathe whole = frustum(20, 20, 24, 16), wall = {{{20, 0}, {20, 24}}, 2, 16, 1, 15};
    ldraw_file file;
    start_file(&file);
    write_lathe(&file, &wall);
    write_lathe(&file, &(lathe){{{0, 0}, {20, 0}}, 2, 16});
    write_lathe(&file, &(lathe){{{20, 24, true}, {0, 24}}, 2, 16});
    double red = 0;
    for (int row = 0; row < 6; row++) {
        float share = random_between(&seed, 0.1f, 0.9f), cuts[] = {0, share, 1};
        for (int k = 0; k < 2; k++) {
            ew_vec3 corners[4];
            for (int c = 0; c < 4; c++) {
                corners[c] =
                    ew_lerp(lathe_point(&whole, 1, 0), lathe_point(&whole, 1, 1), cuts[k + c / 2]);
                corners[c].y = 4 * (float)(row + (c == 1 || c == 2));
            }
            write_line(&file, 4, k ? 1 : 4, corners);
        }
        red += share * 4 * 20 * M_PI / 8;
    }
    const ew_model *model = end_file(&file);
    ck_assert(!is_closed(model));
    ck_assert_double_le(greatest_distance(smooth(model, TOLERANCE), from_cylinder),
                        1.2 * TOLERANCE);
    ck_assert(is_closed(smoothed));
    ck_assert_double_eq_tol(area_of(smoothed->meshes, 4), red, 0.01 * red);
}
END_TEST

/* The ring is narrower than the bulge of its inner rim, so a fold would add to its area. */
START_TEST(a_thin_ring_does_not_fold)
{
    lathe tube = {
        {{19.8f, 0, true}, {20, 0, true}, {20, 1, true}, {19.8f, 1, true}, {19.8f, 0}}, 5, 16};
    double area = 2 * M_PI * (20 * 20 - 19.8 * 19.8) + 2 * M_PI * 39.8;
    ck_assert_double_eq_tol(area_of(smooth(load_lathe(&tube), 0.001)->meshes, -1), area,
                            0.002 * area);
    ck_assert(is_closed(smoothed));
}
END_TEST

/* The stud is a mesh of its own, and stands in a hole whose rim has no wall. The
 * samples' circles have 24 sides. */
START_TEST(the_ring_round_a_stud_follows_it)
{
    ldraw_file file;
    start_file(&file);
    write_lathe(&file, &(lathe){{{6, 0, true}, {9, 0}}, 2, 24});
    fputs("1 16 0 0 0 1 0 0 0 1 0 0 0 1 stud.dat\n", file.stream);
    ck_assert_uint_eq(smooth(end_file(&file), TOLERANCE)->mesh_count, 2);
    for (const ew_mesh *mesh = smoothed->meshes; mesh < smoothed->meshes + 2; mesh++) {
        ck_assert_uint_gt(mesh->edge_count, 24);
        for (const ew_line *line = mesh->edges; line < mesh->edges + mesh->edge_count; line++) {
            ew_vec3 middle =
                ew_lerp(mesh->positions[line->vertex[0]], mesh->positions[line->vertex[1]], 0.5f);
            ck_assert_double_eq_tol(radius_of(middle), 6, 1.1 * TOLERANCE);
        }
    }
}
END_TEST

/* It covers just one facet, so nothing of its own says that it is curved. */
START_TEST(a_sticker_stays_on_its_part)
{
    lathe cylinder = frustum(20, 20, 24, 16);
    ldraw_file file;
    start_file(&file);
    write_lathe(&file,
                &(lathe){{{20.25f, 8}, {20.25f, 16}, {20, 16}, {20, 8}, {20.25f, 8}}, 5, 16, 0, 1});
    write_text("sticker.dat", end_text(&file));
    free(file.text);
    load_lathe(&cylinder);
    const ew_model *model = load_text("both.ldr", "1 4 0 0 0 1 0 0 0 1 0 0 0 1 solid.dat\n"
                                                  "1 1 0 0 0 1 0 0 0 1 0 0 0 1 sticker.dat\n");
    const ew_mesh *sticker =
        &smooth(model, TOLERANCE)->meshes[model->meshes[1].triangle_count == 8];
    ck_assert_uint_gt(sticker->triangle_count, 8);
    for (uint32_t v = 0; v < sticker->drawn_vertex_count; v++)
        ck_assert_double_eq_tol(fabs(radius_of(sticker->positions[v]) - 20.125), 0.125,
                                2 * TOLERANCE);
}
END_TEST

/* A red 16-gon, off the middle of a flat face whose own outline has no wall. */
START_TEST(a_printed_circle_becomes_round)
{
    lathe face = {{{0, 0}, {10, 0}, {15, 0}}, 3, 16};
    ldraw_file file;
    start_file(&file);
    for (int s = 0; s < 16; s++) {
        ew_vec3 at[5];
        for (int k = 0; k < 5; k++)
            at[k] = ew_add(lathe_point(&face, (int[]){0, 1, 2, 2, 1}[k], s + (k > 2)),
                           (ew_vec3){3, 0, 7});
        write_line(&file, 3, 4, (ew_vec3[]){at[0], at[1], at[4]});
        write_line(&file, 4, 1, at + 1);
    }
    const ew_model *model = end_file(&file);
    const ew_mesh *mesh = smooth(model, 0.001)->meshes;
    ck_assert_double_eq_tol(area_of(mesh, 4), 100 * M_PI, 0.1);
    ck_assert_double_eq_tol(area_of(mesh, -1), model->totals.area, 0.01);
}
END_TEST

static const ew_model *smooth_for(const ew_model *model, const ew_camera *camera)
{
    ew_smooth_options options = ew_smooth_default();
    options.camera = camera;
    ew_model_free(smoothed);
    ASSERT_OK(ew_model_smooth(&smoothed, model, &options, &test_error));
    return smoothed ? smoothed : model;
}

START_TEST(outlines_are_within_a_quarter_pixel_at_any_size)
{
    lathe cylinder = frustum(20, 20, 24, 16);
    const ew_model *model = load_lathe(&cylinder);
    for (uint32_t side = 16; side <= 4096; side += side / 2) {
        ew_camera camera = fit_camera(model, (ew_view){side, side, 90, 0, 30, .ortho = true});
        ck_assert_double_le(
            greatest_distance(smooth_for(model, &camera), from_cylinder) * camera.focal, 0.25);
    }
}
END_TEST

/* Each row of a lying or standing cylinder's picture has one line on each side. */
START_TEST(silhouettes_are_whole_and_single)
{
    lathe shape = _i ? torus(0, 20) : frustum(20, 20, 24, 16);
    const ew_model *model = load_lathe(&shape);
    ew_camera camera = fit_camera(model, (ew_view){200, 200, 0, 7, 30, .margin = 8, .ortho = true});
    ew_render_style style = {.shading = EW_SHADING_NONE, .samples = 1, .line_width = 2};
    ew_image image = render_picture(smooth_for(model, &camera), camera, style);
    for (uint32_t y = 60; y < 140; y++) {
        uint32_t face = pixel_at(image, 100, y), lines = 0;
        for (uint32_t x = 1; x < 200; x++) {
            uint32_t last = pixel_at(image, x - 1, y), next = pixel_at(image, x, y);
            lines += next != last && next != face && next & 0xFF;
        }
        ck_assert_uint_eq(lines, 2);
    }
}
END_TEST

START_TEST(a_smoother_keeps_its_levels)
{
    const ew_model *model = load_model(source_path("samples/models/rover.mpd")), *shown;
    ew_camera small = fit_camera(model, (ew_view){400, 400, 30, 45, 30});
    ew_camera large = fit_camera(model, (ew_view){3000, 3000, 30, 45, 30});
    const ew_camera *cameras[] = {&small, &small, &large, &small};
    uint64_t triangles[4];
    ew_smoother *smoother;
    ASSERT_OK(ew_smoother_new(&smoother, model));
    for (int i = 0; i < 4; i++) {
        ew_smooth_options options = {0, cameras[i], EW_NONE, 4};
        bool has_changed;
        ASSERT_OK(ew_smoother_apply(&shown, &has_changed, smoother, &options, &test_error));
        ck_assert(has_changed == (i != 1));
        ck_assert_ptr_eq(shown->placements, model->placements);
        triangles[i] = shown->totals.triangles;
    }
    ck_assert_uint_gt(triangles[2], triangles[0]);
    ck_assert_uint_eq(triangles[3], triangles[0]);
    ck_assert_uint_eq(smooth_for(model, &small)->totals.triangles, triangles[0]);
    ck_assert_int_eq(
        ew_smoother_apply(&shown, NULL, smoother, &(ew_smooth_options){-1}, &test_error),
        EW_BAD_ARGUMENT);
    ew_smoother_free(smoother);
}
END_TEST

START_TEST(a_fine_tolerance_is_bounded)
{
    lathe ring = torus(20, 6);
    ck_assert_uint_le(smooth(load_lathe(&ring), 1e-30)->totals.triangles, 600000);
    ck_assert(is_closed(smoothed));
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("curves");
    TCase *tests = picture_case("solids");
    tcase_add_checked_fixture(tests, NULL, free_models);
    tcase_add_test(tests, cylinders_become_round);
    tcase_add_test(tests, a_cone_becomes_round);
    tcase_add_test(tests, a_sphere_becomes_round);
    tcase_add_test(tests, a_torus_becomes_round);
    tcase_add_test(tests, faces_beside_a_fillet_keep_their_shape);
    tcase_add_loop_test(tests, an_open_arc_is_round_to_its_ends, 2, 6);
    tcase_add_loop_test(tests, prisms_stay_angular, 5, 18);
    tcase_add_test(tests, sides_between_rounded_corners_stay_straight);
    tcase_add_test(tests, a_kinked_rod_stays_straight);
    tcase_add_test(tests, what_is_within_the_tolerance_is_left_alone);
    tcase_add_loop_test(tests, a_print_rides_on_its_facet, 0, 8);
    tcase_add_test(tests, a_thin_ring_does_not_fold);
    tcase_add_test(tests, the_ring_round_a_stud_follows_it);
    tcase_add_test(tests, a_sticker_stays_on_its_part);
    tcase_add_test(tests, a_printed_circle_becomes_round);
    tcase_add_test(tests, outlines_are_within_a_quarter_pixel_at_any_size);
    tcase_add_loop_test(tests, silhouettes_are_whole_and_single, 0, 2);
    tcase_add_test(tests, a_smoother_keeps_its_levels);
    tcase_add_test(tests, a_fine_tolerance_is_bounded);
    suite_add_tcase(suite, tests);
    return suite;
}
