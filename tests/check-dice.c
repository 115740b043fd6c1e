/* The promises of dicing: the tolerance, no cracks, and lines that stay on their faces. Meshes
 * carry their rest positions as an attribute, which says where each point of the result ought to
 * be. */
#include "base/double3.h"
#include "base/map.h"
#include "cache/check.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE_STEPS 6

static ew_arena arena;
static ew_warp warps[4];
static ew_dice_options options;
static ew_model *diced;

static void clean_up(void)
{
    ew_arena_free(&arena);
    ew_model_free(diced);
    diced = NULL;
    options = (ew_dice_options){0};
}

/* Specs are parted by blanks. */
static void choose_warps(const char *specs)
{
    char *rest = ew_arena_string(&arena, specs, strlen(specs));
    options.warps = warps;
    options.warp_count = 0;
    for (char *spec; (spec = strsep(&rest, " ")) && *spec;)
        ASSERT_OK(ew_warp_parse(&warps[options.warp_count++], spec, options.cameras, &test_error));
}

static ew_status try_dicing(const ew_model *model, double tolerance)
{
    ew_model_free(diced);
    diced = NULL;
    options.tolerance = tolerance;
    return ew_model_dice(&diced, model, &options, &test_error);
}

static const ew_mesh *dice(const ew_model *model, const char *specs, double tolerance)
{
    if (specs)
        choose_warps(specs);
    ASSERT_OK(try_dicing(model, tolerance));
    return &diced->meshes[0];
}

static const ew_model *labelled(const char *positions, const char *more)
{
    return load_text("a.mesh.json",
                     ew_arena_printf(&arena, "{\"vertices\": {\"position\": %s, \"rest\": %s%s}",
                                     positions, positions, more));
}

static const ew_model *cube(void)
{
    return labelled("[[-1,-1,-1],[1,-1,-1],[1,1,-1],[-1,1,-1],[-1,-1,1],[1,-1,1],[1,1,1],[-1,1,1]]",
                    "}, \"sets\": {\"a\": {\"polygons\": [[0,3,2,1],[4,5,6,7],[0,1,5,4]]},"
                    "\"b\": {\"polygons\": [[2,3,7,6],[1,2,6,5],[0,4,7,3]]}}");
}

static const ew_model *triangle(const char *positions)
{
    return labelled(positions, "}, \"sets\": {\"a\": {\"triangles\": [[0,1,2]]}}");
}

static ew_double3 warped(ew_double3 point)
{
    for (size_t i = 0; i < options.warp_count; i++) {
        ew_warped result;
        warps[i].apply(&result, &warps[i], point);
        point = result.position;
    }
    return point;
}

static ew_double3 rest_of(ew_attribute rest, uint32_t vertex)
{
    const float *at = &rest.values[(size_t)vertex * rest.stride];
    return (ew_double3){at[0], at[1], at[2]};
}

static double distance(ew_double3 a, ew_double3 b)
{
    if (!options.camera_count)
        return d3_length(d3_sub(a, b));
    ew_vec3 gap = ew_sub(ew_camera_project(options.cameras, d3_round(a)),
                         ew_camera_project(options.cameras, d3_round(b)));
    return hypot(gap.x, gap.y);
}

/* The greatest error over a dense grid on every triangle and line. */
static double measured_error(const ew_mesh *mesh, ew_double3 (*truth)(ew_double3), int steps)
{
    ew_attribute rest = ew_mesh_attribute(mesh, "rest");
    double worst = 0;
    for (uint32_t t = 0; t < mesh->triangle_count + mesh->edge_count; t++) {
        bool is_line = t >= mesh->triangle_count;
        const uint32_t *v =
            is_line ? mesh->edges[t - mesh->triangle_count].vertex : mesh->triangles[t].vertex;
        ew_double3 from[3], to[3];
        for (int k = 0; k < 3; k++) {
            from[k] = rest_of(rest, v[is_line ? k > 0 : k]);
            to[k] = d3_of(mesh->positions[v[is_line ? k > 0 : k]]);
        }
        for (int i = 0; i <= steps; i++)
            for (int j = 0; i + j <= steps; j++) {
                ew_double3 at = d3_scale((ew_double3){i, j, steps - i - j}, 1.0 / steps);
                worst = fmax(worst, distance(d3_times(to, at), truth(d3_times(from, at))));
            }
    }
    return worst;
}

static ew_digest side_key(ew_vec3 a, ew_vec3 b)
{
    return ew_digest_of((ew_vec3[]){a, b}, 2 * sizeof a);
}

/* Counts the sides of triangles by their ends' exact positions. */
static ew_map sides_of(const ew_mesh *mesh)
{
    ew_map sides = {0};
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t *v = mesh->triangles[i / 3].vertex;
        ew_digest key = side_key(mesh->positions[v[i % 3]], mesh->positions[v[(i + 1) % 3]]);
        const ew_value *known = ew_map_find(&sides, key);
        if (ew_map_put(&sides, &arena, key, (ew_value){known ? known->number + 1 : 1}) != EW_OK)
            ck_abort();
    }
    return sides;
}

static size_t count_open_sides(const ew_mesh *mesh)
{
    ew_map sides = sides_of(mesh);
    size_t open = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t *v = mesh->triangles[i / 3].vertex;
        ew_vec3 a = mesh->positions[v[i % 3]], b = mesh->positions[v[(i + 1) % 3]];
        const ew_value *back = ew_map_find(&sides, side_key(b, a));
        open += !back || back->number != ew_map_find(&sides, side_key(a, b))->number;
    }
    return open;
}

static size_t count_lines_off_sides(const ew_mesh *mesh)
{
    ew_map sides = sides_of(mesh);
    size_t off = 0;
    for (uint32_t i = 0; i < mesh->edge_count + mesh->pair_count; i++) {
        const ew_pair *pair = i < mesh->pair_count ? &mesh->pairs[i] : NULL;
        ew_line line = pair ? (ew_line){{pair->p0, pair->p1}} : mesh->edges[i - mesh->pair_count];
        ew_vec3 a = mesh->positions[line.vertex[0]], b = mesh->positions[line.vertex[1]];
        off += !ew_map_find(&sides, side_key(a, b)) && !ew_map_find(&sides, side_key(b, a));
    }
    return off;
}

static const char *const chains[] = {
    "twist:axis=y,rate=60",
    "bend:axis=x,rate=40",
    "taper:rate=0.6",
    "cylinder:radius=1.2",
    "sphere:radius=1.3",
    "wave:amplitude=0.2,length=0.9,toward=z",
    "fisheye:centre=0.9,0.3,1,radius=0.7,magnification=4",
    "fisheye:axis=z,centre=0.3,0.2,radius=0.5,magnification=0.3",
    "twist:axis=1,1,0,rate=30 scale:by=3,1,-1 bend:axis=x,rate=10",
    "taper:rate=0.3 wave:amplitude=0.1,length=1 fisheye:centre=0,1,1,radius=1,magnification=2",
};

START_TEST(a_closed_mesh_stays_closed_and_within_the_tolerance)
{
    const ew_model *model = cube();
    for (int i = 0; i < 4; i++) {
        double tolerance = 0.3 / pow(5, i);
        const ew_mesh *mesh = dice(model, chains[_i], tolerance);
        double error = measured_error(mesh, warped, SAMPLE_STEPS);
        ck_assert_double_le(error, tolerance);
        ck_assert(i < 3 || error > tolerance / 6); /* each halving quarters the error */
        ck_assert(i < 2 || ew_model_straying(diced) > 0.8 * error);
        ck_assert_uint_eq(count_open_sides(mesh), 0);
        ck_assert_uint_eq(count_lines_off_sides(mesh), 0);
        ck_assert_double_gt(diced->totals.signed_volume, 0);
    }
}
END_TEST

START_TEST(random_triangles_keep_the_tolerance)
{
    uint64_t seed = 100 + _i;
    for (int round = 0; round < 20; round++) {
        float c[9];
        for (int k = 0; k < 9; k++)
            c[k] = random_between(&seed, -1, 1);
        const ew_model *model =
            triangle(ew_arena_printf(&arena, "[[%f,%f,%f],[%f,%f,%f],[%f,%f,%f]]", c[0], c[1], c[2],
                                     c[3], c[4], c[5], c[6], c[7], c[8]));
        double tolerance = pow(10, random_between(&seed, -3.3f, -0.5f));
        const ew_mesh *mesh = dice(model, chains[_i], tolerance);
        ck_assert_double_le(measured_error(mesh, warped, 12), tolerance);
    }
}
END_TEST

START_TEST(a_small_lens_is_found_inside_a_large_triangle)
{
    const ew_model *model = triangle("[[-100,-80,0],[100,-90,0],[-10,100,0]]");
    const ew_mesh *mesh = dice(model, "fisheye:centre=7,3,radius=0.5,magnification=3", 0.004);
    ck_assert_double_le(measured_error(mesh, warped, 24), 0.004);
    ck_assert_double_eq_tol(diced->totals.area, 18450, 0.01);
    size_t in_lens = 0;
    for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++)
        in_lens += ew_length(ew_sub(mesh->positions[v], (ew_vec3){7, 3, 0})) < 0.5;
    ck_assert_uint_gt(2 * in_lens, mesh->drawn_vertex_count);
    ck_assert_uint_eq(mesh->pair_count + mesh->crease_count, 0);
}
END_TEST

START_TEST(an_s_shaped_edge_is_split_though_its_middle_stays)
{
    const ew_model *model =
        labelled("[[-1,0,0],[1,0,0]]", "}, \"sets\": {\"a\": {\"lines\": [[0,1]]}}");
    const ew_mesh *mesh = dice(model, "wave:amplitude=50,length=20", 0.01);
    ck_assert_uint_gt(mesh->edge_count, 2);
    ck_assert_double_le(measured_error(mesh, warped, 24), 0.01);
}
END_TEST

/* Lifts the middle of the unit triangle, and leaves its sides and its corners' tangents alone. */
static bool bubble_apply(ew_warped *result, const ew_warp *warp, ew_double3 p)
{
    double height = *(const double *)warp->context, third = 1 - p.x - p.y;
    *result = (ew_warped){
        {p.x, p.y, p.z + height * p.x * p.y * third},
        {{1, 0, height * p.y * (third - p.x)}, {0, 1, height * p.x * (third - p.y)}, {0, 0, 1}}};
    return true;
}

static ew_nonlinearity bubble_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    double height = *(const double *)warp->context, reach = d3_length(centre) + radius + 1;
    return (ew_nonlinearity){1 + 4 * height * reach * reach, 8 * height * reach, warp->settings[0]};
}

START_TEST(a_callers_own_warp_is_diced)
{
    const double height = 2;
    warps[0] = (ew_warp){"bubble", bubble_apply, bubble_nonlinearity, &height, {_i ? 1.5 : 0}};
    options = (ew_dice_options){warps, 1};
    const ew_mesh *mesh = dice(triangle("[[0,0,0],[1,0,0],[0,1,0]]"), NULL, 0.002);
    ck_assert_double_le(measured_error(mesh, warped, 12), 0.002);
    ck_assert_double_eq_tol(diced->totals.bounds.max.z, height / 27, 0.002);
}
END_TEST

START_TEST(a_tolerance_in_pixels_holds_on_the_screen)
{
    const ew_model *model = cube();
    ew_view view = ew_view_default();
    view.ortho = _i % 2;
    view.fov_degrees = 70;
    ew_camera camera;
    ASSERT_OK(ew_camera_fit(&camera, model, 0, &view, &test_error));
    options = (ew_dice_options){.cameras = &camera, .camera_count = 1};
    const ew_mesh *mesh = dice(
        model,
        _i < 2 ? "twist:rate=20" : "screen-fisheye:centre=280,230,radius=120,magnification=3", 0.5);
    double error = measured_error(mesh, warped, SAMPLE_STEPS);
    ck_assert(error <= 0.5 && error > 0.1);
    ck_assert_uint_eq(count_open_sides(mesh), 0);
}
END_TEST

static ew_double3 skinned(ew_double3 p)
{
    ew_double3 left = {p.x, p.y * cos(p.x) - p.z * sin(p.x), p.y * sin(p.x) + p.z * cos(p.x)};
    ew_double3 right = {3 - p.y, p.x, p.z + 1};
    return warped(d3_mix(left, 1 - p.x / 2, right, p.x / 2));
}

START_TEST(skinning_blends_systems_and_further_warps_start_from_rest)
{
    const ew_model *model =
        labelled("[[0,-1,0],[2,-1,0],[2,1,0],[0,1,0]]",
                 "}, \"tolerance\": 0.2, \"sets\": {\"a\": {\"fans\": [[0,1,2,3]]}}, \"systems\": {"
                 "\"left\": \"twist:axis=x,rate=57.29577951\","
                 "\"right\": [\"turn:axis=z,angle=90\", \"move:by=3,0,1\"]},"
                 "\"weights\": {\"left\": [5,0,0,1], \"right\": [0,2,1,0]}");
    ck_assert_double_le(measured_error(&model->meshes[1], skinned, 12), 0.2);
    const ew_mesh *mesh = dice(model, _i ? "wave:amplitude=0.2,length=2" : "", 0.002);
    ck_assert_double_le(measured_error(mesh, skinned, SAMPLE_STEPS), 0.002);
    ck_assert_uint_eq(mesh->crease_count, 0);
    ew_attribute rest = ew_mesh_attribute(mesh, "rest");
    for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++) {
        ew_double3 at = rest_of(rest, v), here = skinned(at);
        ew_double3 normal = d3_cross(d3_sub(skinned(d3_add(at, (ew_double3){1e-6, 0, 0})), here),
                                     d3_sub(skinned(d3_add(at, (ew_double3){0, 1e-6, 0})), here));
        if (d3_dot(d3_unit(normal), d3_of(ew_normal_unpack(mesh->normals[v]))) < 0.995)
            ck_abort_msg("the normal of vertex %u is wrong", v);
    }
}
END_TEST

START_TEST(weights_alone_spread_a_ribbon_between_two_systems)
{
    const ew_model *model = labelled("[[0,-1,0],[0,-1,0],[0,1,0],[0,1,0]]",
                                     "}, \"sets\": {\"a\": {\"fans\": [[0,1,2,3]]}},"
                                     "\"systems\": {\"here\": [], \"there\": \"move:by=5,0,0\"},"
                                     "\"weights\": {\"here\": [1,0,0,1], \"there\": [0,1,1,0]}");
    ck_assert_uint_eq(model->totals.triangles, 2);
    ck_assert_double_eq_tol(model->totals.area, 10, 1e-5);
    ck_assert_float_eq(ew_normal_unpack(model->meshes[1].normals[0]).z, 1);
}
END_TEST

START_TEST(a_linear_warp_adds_nothing)
{
    static const char *const linear[] = {"scale:by=1,1.1,-1", "turn:axis=1,2,3,angle=50",
                                         "twist:rate=0",
                                         "fisheye:centre=0,0,9000,radius=5,magnification=3"};
    const ew_model *model = load_model(source_path("samples/models/rover.mpd"));
    dice(model, linear[_i], 1e-9);
    ck_assert_uint_eq(diced->totals.triangles, model->totals.triangles);
    ck_assert_uint_le(diced->totals.lines, model->totals.lines);
    ck_assert_uint_eq(diced->totals.pairs, model->totals.pairs);
    ck_assert_float_lt(ew_model_straying(diced), 1e-9);
    ck_assert_double_eq_tol(diced->totals.signed_volume / model->totals.signed_volume, _i ? 1 : 1.1,
                            1e-3);
    if (_i)
        ck_assert_uint_le(diced->mesh_count, model->mesh_count);
}
END_TEST

START_TEST(parts_colours_and_steps_survive)
{
    const ew_model *model = load_model(source_path("samples/models/rover.mpd"));
    dice(model, "twist:rate=0.3", 0.5);
    ew_part_count *before, *after;
    size_t before_count, after_count;
    ASSERT_OK(ew_model_parts(&before, &before_count, model));
    ASSERT_OK(ew_model_parts(&after, &after_count, diced));
    ck_assert_uint_eq(after_count, before_count);
    for (size_t i = 0; i < before_count; i++) {
        ck_assert_str_eq(after[i].name, before[i].name);
        ck_assert(after[i].count == before[i].count && after[i].color.code == before[i].color.code);
    }
    free(before);
    free(after);
    ck_assert_uint_eq(diced->groups[diced->group_count - 1].steps.count,
                      model->groups[model->group_count - 1].steps.count);
    ck_assert_double_eq_tol(diced->totals.area / model->totals.area, 1, 0.1);
}
END_TEST

START_TEST(a_twist_keeps_volume_and_makes_no_false_creases)
{
    const ew_mesh *mesh = dice(cube(), "twist:rate=30", _i ? 0.2 : 0.0005);
    ck_assert_double_eq_tol(diced->totals.signed_volume, 8, _i ? 2 : 0.012);
    ew_attribute rest = ew_mesh_attribute(mesh, "rest");
    double length = 0;
    for (uint32_t i = 0; i < mesh->crease_count; i++) {
        const uint32_t *v = mesh->creases[i].vertex;
        length += d3_length(d3_sub(rest_of(rest, v[0]), rest_of(rest, v[1])));
    }
    ck_assert_double_eq_tol(length, 24, 1e-4);
}
END_TEST

START_TEST(creases_are_found_after_the_warp)
{
    const ew_model *roof = load_text("roof.obj", "v 0 0 0\nv 0 0 1\nv 1 -0.1 0\nv -1 -0.1 0\n"
                                                 "f 1 2 3\nf 2 1 4\n");
    ck_assert(roof->totals.pairs == 1 && roof->totals.creases == 0);
    dice(roof, "scale:by=1,10,1", 0);
    ck_assert(diced->totals.pairs == 0 && diced->totals.creases == 1);
}
END_TEST

START_TEST(a_rolled_sheet_has_two_silhouettes_and_radial_normals)
{
    const ew_model *sheet = labelled("[[-3,0,0],[3,0,0],[3,2,0],[-3,2,0]]",
                                     "}, \"sets\": {\"a\": {\"fans\": [[0,1,2,3]]}}");
    const ew_mesh *mesh = dice(sheet, "cylinder:radius=1", 0.001);
    ck_assert_uint_lt(mesh->triangle_count, 2000);
    const ew_vec3 *at = mesh->positions, toward_eye = {0.1f, 0, 1};
    double shown = 0;
    for (const ew_pair *p = mesh->pairs; p < mesh->pairs + mesh->pair_count; p++)
        if ((ew_dot(ew_area_normal(at[p->p0], at[p->p1], at[p->a]), toward_eye) > 0) !=
            (ew_dot(ew_area_normal(at[p->p1], at[p->p0], at[p->b]), toward_eye) > 0))
            shown += ew_length(ew_sub(at[p->p1], at[p->p0]));
    ck_assert_double_eq_tol(shown, 4, 0.2);
    for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++)
        if (ew_dot(ew_normal_unpack(mesh->normals[v]), (ew_vec3){at[v].x, 0, at[v].z + 1}) < 0.995)
            ck_abort_msg("the normal of vertex %u is wrong", v);
}
END_TEST

START_TEST(seams_keep_their_own_texture_coordinates)
{
    const ew_model *model = labelled(
        "[[0,0,0],[1,0,0],[1,1,0],[0,0,0],[1,1,0],[0,1,0]]",
        ", \"uv\": [[0,0],[1,0],[1,1],[10,0],[11,1],[10,1]]},"
        "\"sets\": {\"a\": {\"triangles\": [[0,1,2]]}, \"b\": {\"triangles\": [[3,4,5]]}}");
    const ew_mesh *mesh = dice(model, "sphere:radius=1", 0.002);
    ew_attribute rest = ew_mesh_attribute(mesh, "rest");
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t v = mesh->triangles[i / 3].vertex[i % 3];
        double offset = i / 3 < mesh->runs[1].triangles.first ? 0 : 10;
        if (hypot(mesh->uvs[v].u - offset - rest_of(rest, v).x,
                  mesh->uvs[v].v - rest_of(rest, v).y) > 1e-5)
            ck_abort_msg("vertex %u has the wrong texture coordinates", v);
    }
}
END_TEST

/* A prism with one side in three colours, so that long sides and lines meet short sides. */
static const char prism[] = "0 BFC CERTIFY CCW\n"
                            "4 4 0 0 0 0 10 0 7 10 0 7 0 0\n"
                            "4 2 7 0 0 7 10 0 19 10 0 19 0 0\n"
                            "4 1 19 0 0 19 10 0 30 10 0 30 0 0\n"
                            "4 16 0 0 0 30 0 0 30 5 8 0 5 8\n"
                            "4 16 0 10 0 0 5 8 30 5 8 30 10 0\n"
                            "3 16 0 0 0 0 5 8 0 10 0\n"
                            "3 16 30 0 0 30 10 0 30 5 8\n"
                            "2 24 0 0 0 30 0 0\n"
                            "5 24 0 10 0 30 10 0 0 0 0 0 5 8\n"
                            "5 24 0 5 8 30 5 8 0 0 0 0 10 0\n";

START_TEST(t_junctions_close_and_lines_follow_their_faces)
{
    const ew_model *model = load_text("prism.ldr", prism);
    ck_assert_uint_gt(count_open_sides(&model->meshes[0]), 0);
    const ew_mesh *mesh = dice(model, "twist:axis=x,rate=4,centre=0,5,3", _i ? 0.01 : 0.3);
    ck_assert_uint_eq(count_open_sides(mesh), 0);
    ck_assert_uint_eq(count_lines_off_sides(mesh), 0);
    ck_assert_uint_gt(mesh->edge_count, 3);
    ck_assert_uint_gt(diced->totals.conditional_lines, 6);
}
END_TEST

/* Large enough to be sorted first, and to be made in place. */
START_TEST(a_large_mesh_stays_closed)
{
    enum {
        RINGS = 100,
        SIDES = 60
    };
    FILE *file = fopen(scratch_path("torus.obj"), "w");
    for (int i = 0; i < RINGS * SIDES; i++) {
        int ring = i / SIDES, side = i % SIDES;
        double turn = 2 * M_PI * ring / RINGS, roll = 2 * M_PI * side / SIDES;
        double out = 1 + 0.4 * cos(roll);
        fprintf(file, "v %f %f %f\n", out * cos(turn), out * sin(turn), 0.4 * sin(roll));
    }
    for (int i = 0; i < RINGS * SIDES; i++) {
        int beside = i - i % SIDES + (i + 1) % SIDES;
        fprintf(file, "f %d %d %d %d\n", i + 1, (i + SIDES) % (RINGS * SIDES) + 1,
                (beside + SIDES) % (RINGS * SIDES) + 1, beside + 1);
    }
    fclose(file);
    const ew_model *model = load_model(scratch_path("torus.obj"));
    const ew_mesh *mesh = dice(model, "twist:rate=60", 5e-5);
    ck_assert_uint_gt(mesh->triangle_count, 150000);
    ck_assert_ptr_null(ew_mesh_fault(mesh));
    ck_assert_uint_eq(count_open_sides(mesh), 0);
    ck_assert_uint_eq(mesh->crease_count, 0);
    ck_assert_uint_gt(mesh->pair_count, mesh->triangle_count);
    ck_assert_double_eq_tol(diced->totals.signed_volume, model->totals.signed_volume, 1e-3);
}
END_TEST

START_TEST(what_cannot_be_diced_is_refused)
{
    static const struct {
        const char *specs;
        double tolerance;
        size_t limit;
        ew_status status;
        const char *message;
    } refusals[] = {
        {"taper:rate=2", 0, 0, EW_BAD_INPUT, "taper is singular"},
        {"bend:rate=90", 0, 0, EW_BAD_INPUT, "bend is singular"},
        {"sphere:radius=0.5", 0, 0, EW_BAD_INPUT, "sphere is singular"},
        {"twist:rate=90", 1e-12, 0, EW_OVER_LIMIT, "tolerance is below"},
        {"twist:rate=900", 4e-6, 0, EW_OVER_LIMIT, "limit of 20000000"},
        {"twist:rate=90", 0.001, 1000, EW_OVER_LIMIT, "limit of 1000"},
        {"scale:by=1e10", 0, 0, EW_OVER_LIMIT, "coordinates"},
        {"twist:rate=90", -1, 0, EW_BAD_ARGUMENT, "negative"},
    };
    choose_warps(refusals[_i].specs);
    options.limit = refusals[_i].limit;
    ck_assert_int_eq(try_dicing(cube(), refusals[_i].tolerance), refusals[_i].status);
    ck_assert_msg(strstr(test_error.text, refusals[_i].message), "%s", test_error.text);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("dice");
    TCase *cases = tcase_create("dice");
    tcase_add_checked_fixture(cases, NULL, clean_up);
    tcase_add_loop_test(cases, a_closed_mesh_stays_closed_and_within_the_tolerance, 0,
                        EW_COUNT(chains));
    tcase_add_loop_test(cases, random_triangles_keep_the_tolerance, 0, EW_COUNT(chains));
    tcase_add_test(cases, a_small_lens_is_found_inside_a_large_triangle);
    tcase_add_test(cases, an_s_shaped_edge_is_split_though_its_middle_stays);
    tcase_add_loop_test(cases, a_callers_own_warp_is_diced, 0, 2);
    tcase_add_loop_test(cases, a_tolerance_in_pixels_holds_on_the_screen, 0, 4);
    tcase_add_loop_test(cases, skinning_blends_systems_and_further_warps_start_from_rest, 0, 2);
    tcase_add_test(cases, weights_alone_spread_a_ribbon_between_two_systems);
    tcase_add_loop_test(cases, a_linear_warp_adds_nothing, 0, 4);
    tcase_add_test(cases, parts_colours_and_steps_survive);
    tcase_add_loop_test(cases, a_twist_keeps_volume_and_makes_no_false_creases, 0, 2);
    tcase_add_test(cases, creases_are_found_after_the_warp);
    tcase_add_test(cases, a_rolled_sheet_has_two_silhouettes_and_radial_normals);
    tcase_add_test(cases, seams_keep_their_own_texture_coordinates);
    tcase_add_loop_test(cases, t_junctions_close_and_lines_follow_their_faces, 0, 2);
    tcase_add_test(cases, a_large_mesh_stays_closed);
    tcase_add_loop_test(cases, what_cannot_be_diced_is_refused, 0, 8);
    suite_add_tcase(suite, cases);
    return suite;
}
