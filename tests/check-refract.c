#include "base/double3.h"
#include "base/f32xn.h"
#include "base/file.h"
#include "render/diagnostics.h"
#include "render/refract/environment.h"
#include "render/viewport.h"
#include "scene/material.h"
#include "tests/support/figures.h"
#include "tests/support/ray_tracer.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLACK ((ew_rgba){0, 0, 0, 255})
#define WHITE ((ew_rgba){255, 255, 255, 255})
#define CLEAR 900 /* the code of colourless glass in these scenes */
#define AMBER 901
#define TOLERANCE 8

/* ---- Scenes ---- */

static char scene[1 << 16];
static size_t scene_length;

static void add(const char *format, ...) EW_PRINTF(1);
static void add(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scene_length +=
        (size_t)vsnprintf(scene + scene_length, sizeof scene - scene_length, format, arguments);
    va_end(arguments);
}

static void start_scene(void)
{
    scene_length = 0;
    add("0 BFC CERTIFY CCW\n"
        "0 !COLOUR Clear CODE %d VALUE #FFFFFF EDGE #FFFFFF ALPHA 128\n"
        "0 !COLOUR Amber CODE %d VALUE #FFC080 EDGE #FFFFFF ALPHA 128\n",
        CLEAR, AMBER);
}

static const ew_model *load_scene(void)
{
    static int count;
    char name[32];
    snprintf(name, sizeof name, "scene-%d.ldr", count++);
    return load_text(name, scene);
}

/* A point of a section: x is right in the front view, and z away from the eye. */
typedef struct {
    float x, z;
} corner;

/* The section runs anticlockwise, and all of it can be seen from its first corner. The side that
 * closes it may be left out. */
static void add_prism(int color, const corner *at, int count, float half_height, bool is_closed)
{
    float h = half_height;
    for (int i = 0; i < count - !is_closed; i++) {
        corner a = at[i], b = at[(i + 1) % count];
        add("4 %d %g %g %g %g %g %g %g %g %g %g %g %g\n", color, a.x, -h, a.z, a.x, h, a.z, b.x, h,
            b.z, b.x, -h, b.z);
    }
    for (int i = 2; i < count; i++) {
        corner a = at[0], b = at[i - 1], c = at[i];
        add("3 %d %g %g %g %g %g %g %g %g %g\n", color, a.x, -h, a.z, b.x, -h, b.z, c.x, -h, c.z);
        add("3 %d %g %g %g %g %g %g %g %g %g\n", color, a.x, h, a.z, c.x, h, c.z, b.x, h, b.z);
    }
}

static void add_box(int color, corner low, corner high, float half_height)
{
    add_prism(color, (corner[]){low, {high.x, low.z}, high, {low.x, high.z}}, 4, half_height, true);
}

/* ---- Pictures ---- */

static ew_backend backend;

typedef struct {
    const ew_model *model;
    ew_view view;
    ew_render_style style;
    ew_optics optics;
    uint32_t threads;
    ew_isa isa;
    bool no_culling;

    ew_camera camera;
    ew_image image;
    ew_refraction_report report;
} shot;

static shot shot_of(const ew_model *model, float ior, uint32_t side)
{
    shot made = {model, ew_view_default(), {BLACK}, ew_optics_default(), 1, EW_ISA_AVX512};
    made.view.width = made.view.height = side;
    made.optics.ior = ior;
    return made;
}

static void look_from(shot *at, ew_vec3 eye, bool ortho)
{
    at->view.free_camera = true;
    at->view.eye = eye;
    at->view.ortho = ortho;
    at->view.scale = ortho ? 2 : 0;
}

/* A second call keeps the camera. */
static void take(shot *at)
{
    ew_selection all = ew_select_all(at->model);
    if (!at->camera.width)
        ASSERT_OK(ew_camera_fit(&at->camera, at->model, all.group, &at->view, &test_error));
    ew_renderer *renderer;
    ew_refractor *refractor;
    ew_isa_limit(at->isa);
    ASSERT_OK(ew_renderer_new(&renderer, backend, at->threads));
    ew_renderer_set_culling(renderer, !at->no_culling);
    ASSERT_OK(ew_renderer_set_model(renderer, at->model, &test_error));
    ASSERT_OK(ew_refractor_new(&refractor, renderer, &at->optics, &test_error));
    ew_image image;
    ASSERT_OK(ew_render_refracted(&image, &at->report, refractor, &at->camera, &all, &at->style,
                                  &test_error));
    at->image = image;
    ew_refractor_free(refractor);
    ew_renderer_free(renderer);
}

static ew_rgba pixel_at(const shot *at, uint32_t x, uint32_t y)
{
    return at->image.pixels[(size_t)y * at->image.width + x];
}

static ew_rgba take_middle(shot at)
{
    take(&at);
    ew_rgba middle = pixel_at(&at, at.image.width / 2, at.image.height / 2);
    free(at.image.pixels);
    return middle;
}

/* The share of the pixels that differ by more than the tolerance, from one camera. */
static double difference(shot a, shot b, int tolerance)
{
    take(&a);
    b.camera = a.camera;
    take(&b);
    size_t count = (size_t)a.image.width * a.image.height, differing = 0;
    for (size_t i = 0; i < count; i++) {
        ew_rgba p = a.image.pixels[i], q = b.image.pixels[i];
        differing += abs(p.r - q.r) > tolerance || abs(p.g - q.g) > tolerance ||
                     abs(p.b - q.b) > tolerance || abs(p.a - q.a) > tolerance;
    }
    free(a.image.pixels);
    free(b.image.pixels);
    return (double)differing / count;
}

/* ---- Skies ---- */

static ew_vec3 banded_sky(ew_vec3 toward)
{
    return (ew_vec3){0.5f + 0.45f * sinf(5 * toward.x), 0.5f + 0.45f * sinf(4 * toward.y + 1),
                     0.5f + 0.45f * sinf(6 * toward.z + 2)};
}

static ew_vec3 grey_sky(ew_vec3 toward)
{
    (void)toward;
    return (ew_vec3){0.5f, 0.5f, 0.5f};
}

/* Red ahead of the eye, and green behind it. */
static ew_vec3 split_sky(ew_vec3 toward)
{
    return (ew_vec3){toward.z < 0, toward.z >= 0, 0};
}

static ew_vec3 studio_sky(ew_vec3 toward)
{
    float values[EW_RAY_FIELDS][EW_MAX_WIDTH] = {
        [EW_RAY_DIRECTION] = {toward.x}, {toward.y}, {toward.z}, [EW_RAY_LIGHT] = {1}, {1}, {1}};
    ew_rays ray = {(float *)values, EW_MAX_WIDTH, 1};
    EW_DISPATCH(ew_environment_sample)(&ray, NULL, &EW_IDENTITY);
    return ew_ray_vector(&ray, EW_RAY_LIGHT, 0);
}

static ew_environment *panorama_of(ew_vec3 (*sky)(ew_vec3))
{
    static ew_rgba pixels[128][256];
    for (int y = 0; y < 128; y++)
        for (int x = 0; x < 256; x++) {
            float right = (x - 127.5f) * (float)M_PI / 128, up = (63.5f - y) * (float)M_PI / 128;
            ew_vec3 light =
                sky((ew_vec3){cosf(up) * sinf(right), sinf(up), -cosf(up) * cosf(right)});
            pixels[y][x] = (ew_rgba){lround(srgb_of(light.x)), lround(srgb_of(light.y)),
                                     lround(srgb_of(light.z)), 255};
        }
    FILE *file = fopen(scratch_path("sky.png"), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){(ew_rgba *)pixels, 256, 128}, &test_error));
    fclose(file);
    ew_environment *environment;
    ASSERT_OK(ew_environment_load(&environment, scratch_path("sky.png"), &test_error));
    return environment;
}

/* ---- Against the ray tracer ---- */

/* The share of the solid's pixels on which the two agree. With no sky, it is the studio. */
static double agreement(shot at, const ew_model *solid, ew_vec3 (*sky)(ew_vec3),
                        const double ior[3])
{
    ew_environment *environment = sky ? panorama_of(sky) : NULL;
    at.optics.environment = environment;
    at.style.no_lines = true;
    take(&at);
    ck_assert_uint_eq(at.report.open.count + at.report.over_budget.count, 0);
    ck_assert_uint_eq(solid->mesh_count, 1);
    traced_scene traced = {solid->meshes,
                           &at.camera,
                           {ior[0], ior[1], ior[2]},
                           (int)at.optics.bounces,
                           sky ? sky : studio_sky,
                           ew_environment_mean(environment),
                           !sky};
    uint32_t covered = 0, agreeing = 0;
    for (uint32_t y = 0; y < at.image.height; y++)
        for (uint32_t x = 0; x < at.image.width; x++) {
            double color[3];
            if (!trace_pixel(color, &traced, x, y, at.style.samples == 1 ? 1 : 2))
                continue;
            ew_rgba own = pixel_at(&at, x, y);
            covered++;
            agreeing += fabs(own.r - color[0]) <= TOLERANCE &&
                        fabs(own.g - color[1]) <= TOLERANCE && fabs(own.b - color[2]) <= TOLERANCE;
        }
    ck_assert_uint_gt(covered, at.image.width * at.image.height / 5);
    free(at.image.pixels);
    ew_environment_free(environment);
    printf("%.2f%% of %u pixels agree\n", 100.0 * agreeing / covered, covered);
    return (double)agreeing / covered;
}

static const ew_model *load_brilliant(void)
{
    return load_model(source_path("samples/gems/brilliant.obj"));
}

START_TEST(brilliant_agrees_with_ray_tracer)
{
    shot at = shot_of(load_brilliant(), 0, _i & 4 ? 48 : 96);
    at.view.ortho = _i & 1;
    at.view.latitude = _i & 2 ? 80 : 30;
    at.view.longitude = 10;
    at.style.samples = _i & 4 ? 4 : 1;
    bool in_studio = _i % 3;
    ck_assert_double_ge(
        agreement(at, at.model, in_studio ? NULL : banded_sky, (double[]){2.417, 2.417, 2.417}),
        0.99);
}
END_TEST

START_TEST(limit_of_bounces_agrees_with_ray_tracer)
{
    shot at = shot_of(load_brilliant(), 1.9f, 48);
    at.optics.bounces = (uint32_t[]){1, 2, 5, 100}[_i];
    ck_assert_double_ge(agreement(at, at.model, banded_sky, (double[]){1.9, 1.9, 1.9}), 0.99);
}
END_TEST

START_TEST(slivers_agree_with_ray_tracer)
{
    shot at = shot_of(load_pipe(1000, true), 1.5f, 48);
    at.style.samples = 1;
    at.optics.bounces = 6;
    ck_assert_double_ge(agreement(at, at.model, banded_sky, (double[]){1.5, 1.5, 1.5}), 0.99);
}
END_TEST

/* Cauchy's equation with an Abbe number of 20, at 605.8, 537.5 and 469.2 nm. */
START_TEST(dispersion_agrees_with_ray_tracer)
{
    shot at = shot_of(load_brilliant(), 2, 64);
    at.optics.dispersion = 1;
    at.style.samples = 1;
    ck_assert_double_ge(
        agreement(at, at.model, banded_sky, (double[]){1.995496, 2.014787, 2.043109}), 0.99);
}
END_TEST

START_TEST(hollow_solids_agree_with_ray_tracer)
{
    uint64_t seed = 7 + (uint64_t)_i;
    start_scene();
    corner star[10];
    for (int i = 0; i < 10; i++) {
        float radius = i ? random_between(&seed, 15, 40) : 0, angle = 0.55f * i;
        star[i] = (corner){radius * cosf(angle), radius * sinf(angle)};
    }
    add_prism(CLEAR, star, 10, 20, true);
    add_box(CLEAR, (corner){45, -20}, (corner){60, 10}, 12);
    shot at = shot_of(load_scene(), random_between(&seed, 1.3f, 2.2f), 80);
    at.view.latitude = random_between(&seed, -60, 60);
    at.view.longitude = random_between(&seed, -40, 40);
    at.view.ortho = _i & 1;
    at.style.samples = 1;
    double ior = at.optics.ior;
    ck_assert_double_ge(agreement(at, at.model, banded_sky, (double[]){ior, ior, ior}), 0.99);
}
END_TEST

/* As in LDraw, the ridge is an open shell that stands on an unbroken face. */
START_TEST(stud_on_a_face_is_one_solid_with_it)
{
    start_scene();
    add_prism(
        CLEAR,
        (corner[]){
            {0, 10}, {-30, 10}, {-30, 0}, {-8, 0}, {-8, -10}, {8, -10}, {8, 0}, {30, 0}, {30, 10}},
        9, 20, true);
    const ew_model *watertight = load_scene();

    scene_length = 0;
    add("0 Stud\n0 !LDRAW_ORG Primitive\n0 BFC CERTIFY CCW\n");
    add_prism(16, (corner[]){{-8, 0}, {-8, -10}, {8, -10}, {8, 0}}, 4, 20, false);
    write_text("stud-ridge.dat", scene);
    scene_length = 0;
    add("0 Part\n0 !LDRAW_ORG Part\n0 BFC CERTIFY CCW\n1 16 0 0 0 1 0 0 0 1 0 0 0 1 "
        "stud-ridge.dat\n");
    add_box(16, (corner){-30, 0}, (corner){30, 10}, 20);
    write_text("ridged.dat", scene);
    start_scene();
    add("1 %d 0 0 0 %d 0 0 0 1 0 0 0 1 ridged.dat\n", CLEAR, _i ? -1 : 1);
    shot at = shot_of(load_scene(), 1.5f, 80);
    ck_assert_uint_eq(at.model->mesh_count, 2);
    at.view.longitude = _i ? 150 : 25;
    at.style.samples = 1;
    ck_assert_double_ge(agreement(at, watertight, banded_sky, (double[]){1.5, 1.5, 1.5}), 0.99);
}
END_TEST

/* ---- Against closed forms ---- */

/* The middle of the ink in the middle row. */
static double find_line(const shot *at)
{
    double ink = 0, moment = 0;
    for (uint32_t x = 0; x < at->image.width; x++) {
        ew_rgba pixel = pixel_at(at, x, at->image.height / 2);
        ink += pixel.r - pixel.b;
        moment += (pixel.r - pixel.b) * (x + 0.5);
    }
    ck_assert_double_gt(ink, 50);
    return moment / ink;
}

/* Where the ray through a column of the middle row gets to at a depth, past a slab from z = 0. */
static double x_reached(const ew_camera *camera, double column, double z, double thickness,
                        double ior)
{
    ew_double3 aside = d3_scale(d3_of(ew_affine_row(&camera->to_eye, 0)),
                                (column - camera->width / 2.0) / camera->focal);
    ew_double3 from = d3_step(d3_of(camera->eye), aside, camera->ortho);
    ew_double3 toward = d3_step(d3_of(camera->direction), aside, !camera->ortho);
    double in = atan2(toward.x, toward.z), within = fmin(z, thickness);
    return from.x + (z - from.z - within) * tan(in) + within * tan(asin(sin(in) / ior));
}

START_TEST(slab_displaces_line_by_snells_law)
{
    const float thickness = 30, ior = _i & 1 ? 2.417f : 1.5f, line_z = _i & 2 ? 20 : 45,
                line_x = -12;
    const float angle = _i & 4 ? 1.05f : 0.5f;
    start_scene();
    add_box(CLEAR, (corner){-400, 0}, (corner){400, thickness}, 300);
    add("2 0x2FF0000 %g -30 %g %g 30 %g\n", line_x, line_z, line_x, line_z);
    shot at = shot_of(load_scene(), ior, 300);
    look_from(&at, (ew_vec3){250 * sinf(angle), 0, -250 * cosf(angle)}, _i & 8);
    at.optics.no_fresnel = true;
    at.style.samples = 16;
    at.view.height = 20;
    at.view.fov_degrees = 2;
    take(&at);

    double low = 0, high = at.image.width;
    for (int halvings = 0; halvings < 30; halvings++) {
        double middle = (low + high) / 2;
        *(x_reached(&at.camera, middle, line_z, thickness, ior) < line_x ? &low : &high) = middle;
    }
    ck_assert_double_gt(fabs(ew_camera_project(&at.camera, (ew_vec3){line_x, 0, line_z}).x - low),
                        5);
    ck_assert_double_eq_tol(find_line(&at), low, 0.3);
    free(at.image.pixels);
}
END_TEST

/* Its back faces are at 45 degrees, the critical angle of an index of 1.41421. */
START_TEST(prism_turns_beam_back_at_critical_angle)
{
    start_scene();
    add_prism(CLEAR, (corner[]){{-20, 0}, {60, 0}, {20, 40}}, 3, 40, true);
    shot at = shot_of(load_scene(), _i ? 1.4145f : 1.4139f, 16);
    look_from(&at, (ew_vec3){0, 0, -100}, true);
    ew_environment *sky = panorama_of(split_sky);
    at.optics.environment = sky;
    at.optics.no_fresnel = true;
    ew_rgba seen = take_middle(at);
    ck_assert_int_eq(seen.r, _i ? 0 : 255);
    ck_assert_int_eq(seen.g, _i ? 255 : 0);
    ew_environment_free(sky);
}
END_TEST

/* Light that goes to and fro between two faces adds up to a reflectance of 2R / (1 + R). */
START_TEST(slab_reflects_by_fresnel)
{
    start_scene();
    add_box(CLEAR, (corner){-50, 0}, (corner){50, 10}, 50);
    shot at = shot_of(load_scene(), 2.417f, 16);
    look_from(&at, (ew_vec3){0, 0, -100}, true);
    ew_environment *sky = panorama_of(split_sky);
    at.optics.environment = sky;
    ew_rgba seen = take_middle(at);
    double once = pow(1.417 / 3.417, 2), reflected = 2 * once / (1 + once);
    ck_assert_double_eq_tol(seen.g, srgb_of(reflected), 1.5);
    ck_assert_double_eq_tol(seen.r, srgb_of(1 - reflected), 1.5);
    ew_environment_free(sky);
}
END_TEST

START_TEST(absorption_follows_path_length)
{
    start_scene();
    add_box(AMBER, (corner){-10, -20}, (corner){10, 20}, 20);
    shot at = shot_of(load_scene(), 1.5f, 16);
    look_from(&at, _i & 1 ? (ew_vec3){-100, 0, 0} : (ew_vec3){0, 0, -100}, true);
    at.style = (ew_render_style){WHITE, .no_lines = _i & 2};
    at.optics.no_fresnel = true;
    at.optics.absorption = 1.5f;
    ew_rgba seen = take_middle(at);
    double mean_chord = 4 * (20.0 * 40 * 40) / (2 * (800 + 800 + 1600));
    double power = 1.5 * 128 / 255 * (_i & 1 ? 20 : 40) / mean_chord;
    ck_assert_int_eq(seen.r, 255);
    ck_assert_double_eq_tol(seen.g, srgb_of(pow(light_of(0xC0), power)), 1.5);
    ck_assert_double_eq_tol(seen.b, srgb_of(pow(light_of(0x80), power)), 1.5);
}
END_TEST

/* A cube of side 40 as a scan would have it, from red at x = -20 to blue at 20; or its front. */
static const ew_model *load_mottled_glass(bool is_closed)
{
    scene_length = 0;
    add("ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\n"
        "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
        "property uchar alpha\nelement face %d\nproperty list uchar int vertex_indices\n"
        "end_header\n",
        is_closed ? 6 : 1);
    for (int v = 0; v < 8; v++)
        add("%d %d %d %s 128\n", v & 1 ? 20 : -20, v & 2 ? 20 : -20, v & 4 ? 20 : -20,
            v & 1 ? "64 128 255" : "255 128 64");
    add("4 0 2 3 1\n%s",
        is_closed ? "4 4 5 7 6\n4 0 1 5 4\n4 2 6 7 3\n4 0 4 6 2\n4 1 3 7 5\n" : "");
    return load_text(is_closed ? "cube.ply" : "sheet.ply", scene);
}

START_TEST(vertex_colours_tint_each_ray_where_it_enters)
{
    bool is_closed = _i < 2;
    shot at = shot_of(load_mottled_glass(is_closed), 1.5f, 64);
    look_from(&at, (ew_vec3){0, 0, -100}, true);
    at.style = (ew_render_style){WHITE, .no_lines = _i & 1};
    at.optics.no_fresnel = true;
    take(&at);
    /* A cube's mean chord is two thirds of its side, and a sheet is one chord thick. */
    double power = 128 / 255.0 * (is_closed ? 1.5 : 1);
    for (uint32_t x = 2; x < 64; x += 10) {
        double blue = 0.5 - (x + 0.5 - 32) / 80, red = 1 - blue; /* the eye's right is -x */
        ew_rgba seen = pixel_at(&at, x, 20);
        ck_assert_double_eq_tol(seen.r, srgb_of(pow(red + blue * light_of(64), power)), 1.5);
        ck_assert_double_eq_tol(seen.g, srgb_of(pow(light_of(128), power)), 1.5);
        ck_assert_double_eq_tol(seen.b, srgb_of(pow(blue + red * light_of(64), power)), 1.5);
    }
    free(at.image.pixels);
}
END_TEST

START_TEST(a_texture_tints_glass_as_its_colour_would)
{
    ew_rgba texel = {255, 128, 64, 255};
    FILE *file = fopen(scratch_path("amber.png"), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){&texel, 1, 1}, &test_error));
    fclose(file);
    write_text("glass.mtl", "newmtl mapped\nKd 1 1 1\nd 0.5\nPr 0.2\nKe 0 1 0\nmap_Kd amber.png\n");
    shot at =
        shot_of(load_text("sheet.obj", "mtllib glass.mtl\nusemtl mapped\nvt 0 0\nv -50 -50 0\n"
                                       "v 0 50 0\nv 50 -50 0\nf 1/1 2/1 3/1\n"),
                1.5f, 16);
    look_from(&at, (ew_vec3){0, 0, -100}, true);
    ck_assert_uint_eq(at.model->meshes->texture_count, 1);
    at.style = (ew_render_style){WHITE};
    ew_rgba seen = take_middle(at);
    ck_assert_int_eq(seen.r, 255);
    ck_assert_double_eq_tol(seen.g, srgb_of(sqrt(light_of(128))), 1.5);
    ck_assert_double_eq_tol(seen.b, srgb_of(sqrt(light_of(64))), 1.5);
}
END_TEST

/* Clear glass loses no light, so a crack between beams, blocks or tiles would show. */
START_TEST(glass_vanishes_under_an_even_sky)
{
    start_scene();
    add("1 %d 0 0 0 1 0 0 0 1 0 0 0 1 brick-round-1x1.dat\n", CLEAR);
    add("1 %d 10 24 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n", CLEAR);
    shot at = shot_of(_i ? load_scene() : load_brilliant(), 2, _i ? 128 : 270);
    ew_environment *sky = panorama_of(grey_sky);
    uint8_t grey = (uint8_t)lround(srgb_of(0.5));
    at.optics.environment = sky;
    at.optics.dispersion = _i ? 0 : 0.5f;
    at.optics.bands = 4;
    at.style = (ew_render_style){{grey, grey, grey, 255}, .no_lines = true};
    take(&at);
    int worst = 0;
    for (size_t i = 0; i < (size_t)at.image.width * at.image.height; i++) {
        ew_rgba pixel = at.image.pixels[i];
        worst = ew_max_int(worst, abs(pixel.r - grey) + abs(pixel.g - grey) + abs(pixel.b - grey));
    }
    ck_assert_uint_gt(at.report.visited, 10000);
    ck_assert_int_le(worst, 3);
    free(at.image.pixels);
    ew_environment_free(sky);
}
END_TEST

/* ---- With the rest of the renderer ---- */

/* A print, a mirror finish and lines: behind the glass, within it and in front of it. */
static const ew_model *load_showcase(bool with_glass)
{
    start_scene();
    add("1 15 0 0 45 1 0 0 0 0 -1 0 1 0 tile-2x2-compass.dat\n"
        "1 383 -20 -10 10 1 0 0 0 1 0 0 0 1 cone-1x1.dat\n"
        "1 4 15 0 -40 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n");
    if (with_glass)
        add("1 %d 0 0 0 1 0 0 0 1 0 0 0 1 pane.dat\n", CLEAR);
    const size_t kept = scene_length;
    add("0 BFC CERTIFY CCW\n");
    add_box(16, (corner){-200, -10}, (corner){200, 30}, 200);
    write_text("pane.dat", scene + kept);
    scene[kept] = 0;
    return load_scene();
}

START_TEST(index_near_one_shows_the_model_as_it_is)
{
    shot glazed = shot_of(load_showcase(true), 1.0001f, 200),
         bare = shot_of(load_showcase(false), 0, 200);
    look_from(&glazed, (ew_vec3){60, -50, -220}, _i);
    glazed.style = bare.style = (ew_render_style){WHITE, .line_width = 1};
    ck_assert_double_lt(difference(glazed, bare, TOLERANCE), 0.001);
    glazed.optics.ior = 1.5f;
    ck_assert_double_gt(difference(glazed, bare, 60), 0.02);
}
END_TEST

/* A red wall, a sheet in front of it, and perhaps a pane. The sheet has colours and alphas at its
 * vertices, and that material. The model lasts until the next call with the same `with_glass`. */
static const ew_model *load_painted_sheet(bool with_glass, const ew_pbr *material)
{
    static struct {
        ew_model model;
        ew_mesh mesh;
        ew_run runs[3];
        ew_pbr materials[3];
        ew_rgba colors[64];
        ew_section extras[2];
    } kept[2], *made;
    start_scene();
    add("4 4 -90 -90 80 -90 90 80 90 90 80 90 -90 80\n4 15 -40 -40 50 -40 40 50 40 40 60 40 -40 "
        "60\n");
    if (with_glass)
        add_box(CLEAR, (corner){-200, -10}, (corner){200, 30}, 200);
    const ew_model *plain = load_scene();
    ck_assert(plain->mesh_count == 1 && plain->meshes->run_count <= 3 &&
              plain->meshes->vertex_count <= 64);
    made = &kept[with_glass];
    made->model = *plain;
    made->model.meshes = &made->mesh;
    made->model.flags &= ~EW_FROM_LDRAW; /* whose blended faces also tint */
    made->mesh = *plain->meshes;
    for (uint32_t r = 0; r < made->mesh.run_count; r++) {
        made->runs[r] = made->mesh.runs[r];
        made->materials[r] = *material;
        if (made->runs[r].material.color.code == 15)
            made->runs[r].material.flags |= EW_PBR | EW_VERTEX_COLORS;
    }
    for (uint32_t v = 0; v < made->mesh.vertex_count; v++) {
        ew_vec3 at = made->mesh.positions[v];
        made->colors[v] = (ew_rgba){0, at.x > 0 ? 255 : 0, 200, at.y > 0 ? 255 : 0};
    }
    made->extras[0] =
        (ew_section){EW_TAG_PBR, sizeof(ew_pbr), made->mesh.run_count, made->materials};
    made->extras[1] =
        (ew_section){EW_TAG_COLORS, sizeof(ew_rgba), made->mesh.vertex_count, made->colors};
    made->mesh.runs = made->runs;
    made->mesh.extras = made->extras;
    made->mesh.extra_count = 2;
    return &made->model;
}

/* Without lines nothing is redrawn, so the rays' own hits are shaded. */
START_TEST(materials_look_the_same_through_glass)
{
    ew_pbr material = ew_pbr_default(), other = material;
    material.alpha_mode = (uint32_t[]){EW_ALPHA_OPAQUE, EW_ALPHA_MASK, EW_ALPHA_BLEND}[_i % 3];
    material.metallic = _i % 3 == 0;
    material.roughness = 0.1f;
    shot glazed = shot_of(load_painted_sheet(true, &material), 1.0001f, 100),
         bare = shot_of(load_painted_sheet(false, &material), 0, 100);
    look_from(&glazed, (ew_vec3){30, -20, -220}, false);
    glazed.style = bare.style = (ew_render_style){WHITE, .no_lines = _i < 3, .line_width = 1};
    /* Only rays cut within a pixel, so one row across the sheet may differ. */
    ck_assert_double_lt(difference(glazed, bare, TOLERANCE),
                        material.alpha_mode == EW_ALPHA_MASK ? 0.01 : 0.004);
    bare.model = load_painted_sheet(false, &other);
    ck_assert_double_gt(difference(glazed, bare, TOLERANCE), 0.05);
}
END_TEST

START_TEST(picture_is_the_same_by_every_method)
{
    shot usual = shot_of(load_showcase(true), 1.5f, 280);
    look_from(&usual, (ew_vec3){60, -50, -220}, false);
    shot other = usual;
    other.threads = _i == 0 ? 3 : 1;
    other.style.depth_slices = _i == 1 ? 5 : 0;
    other.no_culling = _i == 2;
    other.isa = _i == 3 ? EW_ISA_BASELINE : _i == 4 ? EW_ISA_AVX2 : usual.isa;
    ck_assert_double_le(difference(usual, other, 0), _i == 1 ? 0.001 : 0);
}
END_TEST

/* Whether ew_render, on a renderer that has the shot's model, gives the shot's picture. */
static bool renders_as(ew_renderer *renderer, shot at)
{
    take(&at);
    ew_selection all = ew_select_all(at.model);
    ew_image image;
    ASSERT_OK(ew_render(&image, renderer, &at.camera, &all, &at.style, &test_error));
    bool is_same =
        !memcmp(image.pixels, at.image.pixels, sizeof(ew_rgba) * image.width * image.height);
    free(image.pixels);
    free(at.image.pixels);
    return is_same;
}

START_TEST(render_refracts_by_the_materials_of_each_model)
{
    const ew_model *models[] = {load_brilliant(), load_showcase(true), load_brilliant()};
    ew_renderer *renderer;
    ASSERT_OK(ew_renderer_new(&renderer, EW_BACKEND_AUTO, 2));
    for (size_t i = 0; i < 3; i++) {
        ASSERT_OK(ew_renderer_set_model(renderer, models[i], &test_error));
        ck_assert(renders_as(renderer, shot_of(models[i], 0, 64)));
        ck_assert(renders_as(renderer, shot_of(models[i], 0, 48)));
        /* An index of 1 is plain transparency, which is all that LDraw's glass has. */
        ck_assert_int_eq(renders_as(renderer, shot_of(models[i], 1, 64)), i == 1);
    }
    ew_renderer_free(renderer);
}
END_TEST

START_TEST(render_gives_the_bytes_of_the_command)
{
    const char *paths[] = {scratch_path("command.png"), scratch_path("library.png")};
    const char *command[] = {
        getenv("EDGEWISE"), "render", source_path("samples/gems/brilliant.obj"), "--margin=4", "-o",
        paths[0],           NULL};
    ck_assert_ptr_nonnull(*command);
    pid_t child;
    int status;
    ck_assert_int_eq(posix_spawn(&child, *command, NULL, NULL, (char **)command, environ), 0);
    ck_assert(waitpid(child, &status, 0) == child && status == 0);

    const ew_model *model = load_brilliant();
    ew_selection all = ew_select_all(model);
    ew_view view = ew_view_default();
    view.margin = 4;
    ew_camera camera;
    ew_renderer *renderer;
    ew_image image;
    ASSERT_OK(ew_camera_fit(&camera, model, all.group, &view, &test_error));
    ASSERT_OK(ew_renderer_new(&renderer, EW_BACKEND_AUTO, 2));
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(ew_render(&image, renderer, &camera, &all, &(ew_render_style){0}, &test_error));
    FILE *file = fopen(paths[1], "wb");
    ASSERT_OK(ew_png_write(file, &image, &test_error));
    fclose(file);
    free(image.pixels);
    ew_renderer_free(renderer);

    ew_arena arena = {0};
    ew_bytes files[2];
    for (int i = 0; i < 2; i++)
        ASSERT_OK(ew_file_read(&files[i], &arena, paths[i], &test_error));
    ck_assert_uint_eq(files[0].size, files[1].size);
    ck_assert(!memcmp(files[0].data, files[1].data, files[0].size));
    ew_arena_free(&arena);
}
END_TEST

START_TEST(window_keeps_a_clear_background_clear)
{
    start_scene();
    add_box(CLEAR, (corner){-50, 0}, (corner){50, 10}, 50);
    shot at = shot_of(load_scene(), 1.5f, 16);
    look_from(&at, (ew_vec3){20, 0, -100}, false);
    at.style.background = (ew_rgba){0};
    at.optics.no_fresnel = true;
    ck_assert_int_eq(take_middle(at).a, 0);
}
END_TEST

/* A viewer blends the picture's own levels with the page. */
START_TEST(tinted_window_on_a_clear_background_is_right_on_white)
{
    start_scene();
    add_box(AMBER, (corner){-50, 0}, (corner){50, 10}, 50);
    shot at = shot_of(load_scene(), 1.5f, 16);
    look_from(&at, (ew_vec3){20, 0, -100}, false);
    at.style.background = WHITE;
    ew_rgba on_white = take_middle(at);
    at.style.background = (ew_rgba){0};
    ew_rgba own = take_middle(at);
    ck_assert(own.a > 20 && own.a < 200);
    ck_assert_double_eq_tol(own.r * own.a / 255.0 + 255 - own.a, on_white.r, 1.5);
    ck_assert_double_eq_tol(own.g * own.a / 255.0 + 255 - own.a, on_white.g, 1.5);
    ck_assert_double_eq_tol(own.b * own.a / 255.0 + 255 - own.a, on_white.b, 1.5);
}
END_TEST

START_TEST(open_solid_is_named_and_bends_nothing)
{
    start_scene();
    add("4 %d -50 -50 0 -50 50 0 50 50 0 50 -50 0\n", CLEAR);
    add("2 0x2FF0000 0 -30 40 0 30 40\n");
    shot at = shot_of(load_scene(), 2, 200);
    look_from(&at, (ew_vec3){60, 0, _i ? -200 : 200}, false);
    take(&at);
    ck_assert_uint_eq(at.report.open.count, 1);
    ck_assert_str_eq(at.report.open.names[0], at.model->name);
    ck_assert_double_eq_tol(find_line(&at), ew_camera_project(&at.camera, (ew_vec3){0, 0, 40}).x,
                            0.5);
    free(at.image.pixels);
}
END_TEST

START_TEST(budget_bounds_the_beams)
{
    start_scene();
    add("1 %d 0 0 0 1 0 0 0 1 0 0 0 1 brick-round-2x2.dat\n", CLEAR);
    shot free_run = shot_of(load_scene(), 1.6f, 64);
    free_run.style.no_lines = true;
    shot held = free_run;
    free_run.optics.beam_budget = 1000;
    held.optics.beam_budget = 1;
    take(&free_run);
    take(&held);
    ck_assert_uint_eq(free_run.report.over_budget.count, 0);
    ck_assert_uint_eq(held.report.over_budget.count, 1);
    ck_assert_uint_lt(held.report.visited, free_run.report.visited / 2);
    free(free_run.image.pixels);
    free(held.image.pixels);
}
END_TEST

START_TEST(bad_optics_are_refused)
{
    ew_optics optics[7];
    for (size_t i = 0; i < EW_COUNT(optics); i++)
        optics[i] = ew_optics_default();
    optics[0].ior = 0.5f;
    optics[1].ior = NAN;
    optics[2].dispersion = NAN;
    optics[3].absorption = -1;
    optics[4].bounces = EW_MAX_BOUNCES + 1;
    optics[5].bands = 2;
    optics[6].beam_budget = 0;
    ew_refractor *refractor;
    for (size_t i = 0; i < EW_COUNT(optics); i++)
        ck_assert_int_eq(ew_refractor_new(&refractor, NULL, &optics[i], &test_error),
                         EW_BAD_ARGUMENT);
}
END_TEST

#ifdef TEST_OPENGL
static void use_opengl(void)
{
    backend = TEST_OPENGL;
}

/* Those that depend on redraws, whose masks are then the stencil. */
static TCase *opengl_tests(void)
{
    TCase *cases = tcase_create("opengl");
    tcase_add_checked_fixture(cases, use_opengl, NULL);
    tcase_add_loop_test(cases, slab_displaces_line_by_snells_law, 0, 16);
    tcase_add_loop_test(cases, index_near_one_shows_the_model_as_it_is, 0, 2);
    tcase_add_loop_test(cases, picture_is_the_same_by_every_method, 0, 2);
    tcase_add_loop_test(cases, open_solid_is_named_and_bends_nothing, 0, 2);
    return cases;
}
#endif

Suite *make_suite(void)
{
    Suite *suite = suite_create("refract");
    TCase *traced = tcase_create("traced"), *laws = tcase_create("laws"),
          *scenes = tcase_create("scenes");
    tcase_add_loop_test(traced, brilliant_agrees_with_ray_tracer, 0, 8);
    tcase_add_loop_test(traced, limit_of_bounces_agrees_with_ray_tracer, 0, 4);
    tcase_add_test(traced, slivers_agree_with_ray_tracer);
    tcase_add_test(traced, dispersion_agrees_with_ray_tracer);
    tcase_add_loop_test(traced, hollow_solids_agree_with_ray_tracer, 0, 4);
    tcase_add_loop_test(traced, stud_on_a_face_is_one_solid_with_it, 0, 2);
    tcase_add_loop_test(laws, slab_displaces_line_by_snells_law, 0, 16);
    tcase_add_loop_test(laws, prism_turns_beam_back_at_critical_angle, 0, 2);
    tcase_add_test(laws, slab_reflects_by_fresnel);
    tcase_add_loop_test(laws, absorption_follows_path_length, 0, 4);
    tcase_add_loop_test(laws, vertex_colours_tint_each_ray_where_it_enters, 0, 3);
    tcase_add_test(laws, a_texture_tints_glass_as_its_colour_would);
    tcase_add_loop_test(laws, glass_vanishes_under_an_even_sky, 0, 2);
    tcase_add_loop_test(scenes, index_near_one_shows_the_model_as_it_is, 0, 2);
    tcase_add_loop_test(scenes, materials_look_the_same_through_glass, 0, 6);
    tcase_add_loop_test(scenes, picture_is_the_same_by_every_method, 0, 5);
    tcase_add_test(scenes, render_refracts_by_the_materials_of_each_model);
    if (getenv("EDGEWISE"))
        tcase_add_test(scenes, render_gives_the_bytes_of_the_command);
    else
        puts("skipped the comparison with the command: EDGEWISE is not set");
    tcase_add_test(scenes, window_keeps_a_clear_background_clear);
    tcase_add_test(scenes, tinted_window_on_a_clear_background_is_right_on_white);
    tcase_add_loop_test(scenes, open_solid_is_named_and_bends_nothing, 0, 2);
    tcase_add_test(scenes, budget_bounds_the_beams);
    tcase_add_test(scenes, bad_optics_are_refused);
    suite_add_tcase(suite, traced);
    suite_add_tcase(suite, laws);
    suite_add_tcase(suite, scenes);
#ifdef TEST_OPENGL
    suite_add_tcase(suite, opengl_tests());
#endif
    return suite;
}
