/* Each method of the renderer against another that shares nothing with it, or against its absence.
 */
#include "base/isa.h"
#include "base/status.h"
#include "base/vec.h"
#include "render/diagnostics.h"
#include "tests/support/pictures.h"

#include <stdlib.h>
#include <string.h>

static const ew_render_style exact = {.shading = EW_SHADING_NONE, .samples = 1, .no_lines = true};

static const ew_model *sample(int which)
{
    return load_model(
        source_path(which ? "samples/models/rover.mpd" : "samples/models/lighthouse.mpd"));
}

static ew_vec3 random_point(uint64_t *seed, float reach)
{
    float x = random_between(seed, -reach, reach), y = random_between(seed, -reach, reach);
    return (ew_vec3){x, y, random_between(seed, -reach, reach)};
}

static ew_camera free_camera(const ew_model *model, uint32_t side, ew_vec3 eye, ew_vec3 target)
{
    ew_view view = ew_view_default();
    view.width = view.height = side;
    view.fov_degrees = 60;
    view.free_camera = true;
    view.eye = eye;
    view.target = target;
    return fit_camera(model, view);
}

/* ---- Against a ray caster ---- */

#define HEAP_SIZE 14

typedef struct {
    ew_vec3 points[HEAP_SIZE][3];
    ew_rgba colors[HEAP_SIZE];
} heap;

/* Triangles that pass through each other; two in three are half transparent. */
static const ew_model *make_heap(heap *made, uint64_t *seed)
{
    char text[HEAP_SIZE * 160], *end = text;
    for (int t = 0; t < HEAP_SIZE; t++) {
        ew_vec3 rgb = ew_add(random_point(seed, 127), (ew_vec3){128, 128, 128});
        ew_rgba color = {(uint8_t)rgb.x, (uint8_t)rgb.y, (uint8_t)rgb.z, t % 3 ? 128 : 255};
        made->colors[t] = color;
        end += sprintf(end, "3 0x%d%02X%02X%02X", t % 3 ? 3 : 2, color.r, color.g, color.b);
        for (int k = 0; k < 3; k++) {
            ew_vec3 p = made->points[t][k] = random_point(seed, 100);
            end += sprintf(end, " %.5f %.5f %.5f", p.x, p.y, p.z);
        }
        end += sprintf(end, "\n");
    }
    return load_text("heap.ldr", text);
}

/* In lengths of the ray; infinite for a miss. */
static float distance_to(const ew_vec3 corner[3], ew_vec3 from, ew_vec3 ray)
{
    ew_vec3 normal = ew_area_normal(corner[0], corner[1], corner[2]);
    float distance = ew_dot(ew_sub(corner[0], from), normal) / ew_dot(ray, normal);
    ew_vec3 hit = ew_add(from, ew_scale(ray, distance));
    for (int k = 0; k < 3; k++)
        if (!(ew_dot(ew_area_normal(corner[k], corner[(k + 1) % 3], hit), normal) >= 0))
            return INFINITY;
    return distance;
}

static uint32_t cast_ray(const heap *scene, const ew_camera *camera, uint32_t x, uint32_t y)
{
    ew_affine to_model = ew_affine_inverse(&camera->to_eye);
    ew_vec3 aside = {(x + 0.5f - camera->width / 2.0f) / camera->focal,
                     (camera->height / 2.0f - y - 0.5f) / camera->focal, -1};
    ew_vec3 ray = ew_transform_vector(&to_model, aside), sum = {0};
    float distances[HEAP_SIZE], passed = 1, last = camera->near;
    for (int t = 0; t < HEAP_SIZE; t++)
        distances[t] = distance_to(scene->points[t], camera->eye, ray);
    for (;;) {
        int next = -1;
        for (int t = 0; t < HEAP_SIZE; t++)
            if (distances[t] > last && distances[t] < (next < 0 ? camera->far : distances[next]))
                next = t;
        if (next < 0)
            break;
        ew_rgba color = scene->colors[next];
        ew_vec3 light = {light_of(color.r), light_of(color.g), light_of(color.b)};
        sum = ew_add(sum, ew_scale(light, passed * color.a / 255));
        passed *= 1 - color.a / 255.0f;
        last = distances[next];
    }
    sum = passed < 1 ? ew_scale(sum, 1 / (1 - passed)) : sum;
    return level_of(sum.x) << 24 | level_of(sum.y) << 16 | level_of(sum.z) << 8 |
           (uint32_t)lroundf(255 * (1 - passed));
}

/* From outside; cut by the near and far planes; from within, sliced; and over four tiles. */
START_TEST(crossing_faces_blend_as_rays_say)
{
    uint64_t seed = 10 + (uint64_t)_i;
    heap scene;
    const ew_model *model = make_heap(&scene, &seed);
    ew_vec3 eye = ew_scale(ew_unit(random_point(&seed, 1)), _i % 4 == 2 ? 50 : 220);
    ew_camera camera = free_camera(model, _i == 3 ? 600 : 200, eye, (ew_vec3){0});
    if (_i % 4 == 1) {
        camera.near = 190;
        camera.far = 250;
    }
    ew_image image = render_picture(model, camera, exact);
    size_t wrong = 0, count = (size_t)image.width * image.height;
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++)
            wrong += color_distance(pixel_at(image, x, y), cast_ray(&scene, &camera, x, y)) > 1;
    ck_assert_double_gt(covered_area(image), count / 10.0);
    ck_assert_uint_le(wrong, count / 1000);
}
END_TEST

/* ---- Culling, threads, tiles and back ends ---- */

START_TEST(culling_changes_no_pixel)
{
    const ew_model *model = sample(_i);
    ew_renderer *renderer = restart_renderer(EW_BACKEND_AUTO, 2);
    uint64_t seed = 20 + (uint64_t)_i;
    for (int i = 0; i < 6; i++) {
        ew_view view = ew_view_default();
        view.width = view.height = i == 5 ? 48 : 300;
        view.latitude = i == 3 ? 0 : random_between(&seed, -90, 90);
        view.longitude = i == 3 ? 90 : random_between(&seed, -180, 180);
        view.ortho = i == 3;
        ew_vec3 middle = ew_box_centre(model->totals.bounds);
        ew_camera camera =
            i == 4 ? free_camera(model, 300, ew_add(middle, random_point(&seed, 90)), (ew_vec3){0})
                   : fit_camera(model, view);
        ew_render_style style = {.line_width = i == 1 ? 4 : 0, .samples = i == 2 ? 1 : 4};
        ew_renderer_set_culling(renderer, true);
        ew_image culled = render_picture(model, camera, style);
        ew_renderer_set_culling(renderer, false);
        ck_assert_uint_eq(count_differences(culled, render_picture(model, camera, style), 0), 0);
        ck_assert_double_gt(covered_area(culled), view.width * view.height / 20.0);
    }
}
END_TEST

START_TEST(threads_and_earlier_pictures_change_no_pixel)
{
    const ew_model *model = sample(0);
    ew_camera camera = fit_camera(model, ew_view_default());
    restart_renderer(EW_BACKEND_AUTO, 1);
    ew_image first = render_picture(model, camera, (ew_render_style){0});
    restart_renderer(EW_BACKEND_AUTO, 4);
    render_picture(sample(1), camera, (ew_render_style){.depth_slices = 2});
    ck_assert_uint_eq(
        count_differences(first, render_picture(model, camera, (ew_render_style){0}), 0), 0);
}
END_TEST

/* Each set that this CPU has, against the baseline. */
START_TEST(instruction_sets_change_no_pixel)
{
    static const ew_render_style styles[] = {{.samples = 4},
                                             {.samples = 9, .line_width = 3, .depth_slices = 3},
                                             {.shading = EW_SHADING_FLAT, .samples = 1}};
    const ew_model *model = sample(_i % 2);
    ew_view view = ew_view_default();
    view.width = 301;
    view.height = 207;
    ew_camera camera = _i < 4 ? fit_camera(model, view)
                              : free_camera(model, 200, (ew_vec3){60, -70, -90}, (ew_vec3){0});
    ew_image images[EW_ISA_AVX512 + 1];
    for (ew_isa isa = EW_ISA_BASELINE; isa <= EW_ISA_AVX512; isa++) {
        ew_isa_limit(isa);
        restart_renderer(EW_BACKEND_CPU, 1 + isa);
        images[isa] = render_picture(model, camera, styles[_i % 3]);
        ck_assert_uint_eq(count_differences(images[EW_ISA_BASELINE], images[isa], 0), 0);
    }
    ck_assert_double_gt(covered_area(images[0]), 4000);
}
END_TEST

/* The middle of a larger picture is the same view, with the seams of its tiles elsewhere. */
START_TEST(tiles_leave_no_seams)
{
    const ew_model *model = sample(1);
    ew_view view = ew_view_default();
    view.width = view.height = 400;
    ew_camera camera = fit_camera(model, view);
    ew_render_style style = {.line_width = 2, .samples = _i ? 9 : 4};
    ew_image small = render_picture(model, camera, style);
    camera.width = camera.height = 400 + 2 * 77;
    ew_image large = render_picture(model, camera, style);
    size_t differing = 0;
    for (uint32_t y = 0; y < 400; y++)
        for (uint32_t x = 0; x < 400; x++)
            differing += color_distance(pixel_at(small, x, y), pixel_at(large, x + 77, y + 77)) > 2;
    /* Faces in one plane fight over a few scattered pixels; a seam would cross hundreds. */
    ck_assert_uint_le(differing, 50);
}
END_TEST

START_TEST(the_widest_picture_is_whole)
{
    const ew_model *model =
        load_text("long.ldr", "4 0x2FF0000 -9000 -3 0 9000 -3 0 9000 3 0 -9000 3 0\n"
                              "2 0x200FF00 -9000 0 0 9000 0 0\n");
    ew_camera camera = front_camera(model, 16, 1);
    camera.width = EW_MAX_IMAGE_SIDE;
    ew_image image = render_picture(model, camera,
                                    (ew_render_style){.shading = EW_SHADING_NONE, .line_width = 2});
    ck_assert_uint_eq(count_color(image, 0xFF0000FF), 4 * EW_MAX_IMAGE_SIDE);
    ck_assert_uint_eq(count_color(image, 0x00FF00FF), 2 * EW_MAX_IMAGE_SIDE);
}
END_TEST

/* A chequered sheet whose squares are listed in order, or shuffled so that they get sorted. */
static const ew_model *chequers(bool shuffled)
{
    enum {
        SIDE = 192
    };
    char *text = malloc((size_t)SIDE * SIDE * 64), *end = text;
    ck_assert_ptr_nonnull(text);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int square = shuffled ? i * 7919 % (SIDE * SIDE) : i;
        int x = square % SIDE * 2 - SIDE, y = square / SIDE * 2 - SIDE;
        end += sprintf(end, "3 4 %d %d 0 %d %d %d %d %d 0\n2 1 %d %d -1 %d %d -1\n", x, y, x + 2, y,
                       square % 3, x, y + 2, x, y, x + 1, y + 1);
    }
    const ew_model *model = load_text("chequers.ldr", text);
    free(text);
    return model;
}

START_TEST(the_order_of_a_file_changes_no_pixel)
{
    const ew_model *ordered = chequers(false), *shuffled = chequers(true);
    ew_camera camera = front_camera(ordered, 300, 2);
    ew_render_style style = {.shading = EW_SHADING_FLAT, .line_width = 0.5f};
    ew_image image = render_picture(ordered, camera, style);
    ck_assert_uint_eq(count_differences(image, render_picture(shuffled, camera, style), 0), 0);
    ck_assert_double_gt(covered_area(image), 300 * 300 / 3.0);

    /* They are enough to have a BVH, which is not used without culling. */
    ew_renderer *renderer = restart_renderer(EW_BACKEND_CPU, 2);
    camera = free_camera(shuffled, 400, (ew_vec3){-60, 20, -30}, (ew_vec3){0});
    style.line_width = 7;
    image = render_picture(shuffled, camera, style);
    ew_renderer_set_culling(renderer, false);
    ck_assert_uint_eq(count_differences(image, render_picture(shuffled, camera, style), 0), 0);
}
END_TEST

#if defined HAVE_GL_OSMESA_H && defined HAVE_EGL_EGL_H
START_TEST(both_opengl_drivers_give_one_picture)
{
    const ew_model *model = sample(_i);
    ew_camera camera = fit_camera(model, ew_view_default());
    restart_renderer(EW_BACKEND_OSMESA, 2);
    ew_image osmesa = render_picture(model, camera, (ew_render_style){0});
    restart_renderer(EW_BACKEND_EGL, 2);
    ew_image egl = render_picture(model, camera, (ew_render_style){0});
    ck_assert_uint_le(count_differences(osmesa, egl, 2), 512 * 512 / 1000);
}
END_TEST
#endif

/* ---- Depth slices ---- */

/* A gap of one part in 20,000, at 100,000 times the depth of the nearest face. */
START_TEST(distant_sheets_stay_apart_with_any_slices)
{
    const ew_model *model = load_text(
        "deep.ldr", "3 0x20000FF -0.5 0.3 1 -0.3 0.3 1 -0.4 0.5 1\n"
                    "4 0x200FF00 -4e4 -4e4 100000 4e4 -4e4 100000 4e4 4e4 100000 -4e4 4e4 100000\n"
                    "4 0x2FF0000 -3e4 -3e4 100005 3e4 -3e4 100005 3e4 3e4 100005 -3e4 3e4 100005\n"
                    "4 0x2FFFFFF -1e4 -1e4 99995 1e4 -1e4 99995 1e4 1e4 99995 -1e4 1e4 99995\n");
    for (int i = 0; i < 4; i++) {
        ew_camera camera =
            free_camera(model, 128, (ew_vec3){0}, (ew_vec3){0.03f * i, 0.02f * i, 1});
        ew_render_style style = exact;
        style.depth_slices = (uint32_t)_i;
        ew_image image = render_picture(model, camera, style);
        ck_assert_uint_eq(count_color(image, 0xFF0000FF), 0);
        ck_assert_uint_gt(count_color(image, 0x00FF00FF), 7000);
        ck_assert_uint_gt(count_color(image, 0x0000FFFF), 100);
        ck_assert_uint_gt(count_color(image, 0xFFFFFFFF), 480); /* 22 pixels square */
    }
}
END_TEST

#define FLOOR "-1e5 1 -1e5 1e5 1 -1e5 1e5 1 1e5 -1e5 1 1e5\n"

START_TEST(a_translucent_sheet_has_one_colour_across_the_seams)
{
    const ew_model *model = load_text("floor.ldr", "4 0x3FF0000 " FLOOR);
    uint64_t seed = 30;
    for (uint32_t i = 0; i < 8; i++) {
        ew_vec3 target = random_point(&seed, 1);
        target.y = fabsf(target.y) / 3;
        ew_camera camera = free_camera(model, 160, (ew_vec3){0}, target);
        ew_render_style style = exact;
        style.depth_slices = i % 2 ? 7 * i : 3;
        ew_image image = render_picture(model, camera, style);
        size_t sheet = count_color(image, 0xFF000080);
        ck_assert_uint_eq(sheet + count_color(image, 0), 160 * 160);
        style.depth_slices = 1;
        ck_assert_uint_eq(count_differences(image, render_picture(model, camera, style), 0), 0);
        ck_assert_uint_gt(sheet, 160 * 80);
    }
}
END_TEST

START_TEST(a_line_stays_on_its_face_across_the_seams)
{
    const char *line = "2 0x2000000 0.2 1 -9 0.2 1 9e4\n";
    char text[256];
    snprintf(text, sizeof text, "4 0x2FFFFFF " FLOOR "%s", line);
    const ew_model *both = load_text("both.ldr", text), *alone = load_text("alone.ldr", line);
    ew_camera camera = free_camera(both, 200, (ew_vec3){0}, (ew_vec3){0.1f, 0.3f, 1});
    ew_render_style style = {
        {255, 255, 255, 255}, EW_SHADING_NONE, .line_width = 2, .depth_slices = 1};
    ew_image wanted = render_picture(alone, camera, style);
    ck_assert_uint_gt(count_color(wanted, 0x000000FF), 100);
    style.depth_slices = _i ? 40 : 3;
    ck_assert_uint_le(count_differences(wanted, render_picture(both, camera, style), 0), 4);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("methods");
    tcase_add_loop_test(tests, crossing_faces_blend_as_rays_say, 0, 7);
    tcase_add_loop_test(tests, culling_changes_no_pixel, 0, 2);
    tcase_add_test(tests, threads_and_earlier_pictures_change_no_pixel);
    tcase_add_loop_test(tests, instruction_sets_change_no_pixel, 0, 6);
    tcase_add_loop_test(tests, tiles_leave_no_seams, 0, 2);
    tcase_add_test(tests, the_widest_picture_is_whole);
    tcase_add_test(tests, the_order_of_a_file_changes_no_pixel);
#if defined HAVE_GL_OSMESA_H && defined HAVE_EGL_EGL_H
    tcase_add_loop_test(tests, both_opengl_drivers_give_one_picture, 0, 2);
#endif
    tcase_add_loop_test(tests, distant_sheets_stay_apart_with_any_slices, 0, 4);
    tcase_add_test(tests, a_translucent_sheet_has_one_colour_across_the_seams);
    tcase_add_loop_test(tests, a_line_stays_on_its_face_across_the_seams, 0, 2);
    Suite *suite = suite_create("render methods");
    suite_add_tcase(suite, tests);
    return suite;
}
