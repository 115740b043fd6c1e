/* The studio look: its light against closed forms and rays, and then its pictures. In LDraw, y runs
 * down, so what stands on a floor at 0 has a negative y. */
#include "base/arena.h"
#include "render/renderer.h"
#include "scene/camera.h"
#include "tests/support/pictures.h"

#include <stdio.h>
#include <stdlib.h>

#define UP ((ew_vec3){0, -1, 0})
#define FLOOR "4 15 -100 0 -100 100 0 -100 100 0 100 -100 0 100\n"

/* Its red and green are as bright as can be, but unlike white it is dimmed only by shadows. */
#define YELLOW "0x2FFFF00"

static const ew_render_style studio = {.look = EW_LOOK_STUDIO};
static const ew_render_style on_white = {{255, 255, 255, 255}, .look = EW_LOOK_STUDIO};
static const ew_render_style catalog = {.samples = 16, .no_lines = true};

/* ---- Scenes ---- */

typedef struct {
    char text[1 << 17];
    size_t length;
} scene_text;

static scene_text scene;

static void add_text(const char *text)
{
    scene.length += (size_t)sprintf(scene.text + scene.length, "%s", text);
}

static void add_face(const char *color, const ew_vec3 *corners, int count)
{
    scene.length += (size_t)sprintf(scene.text + scene.length, "%d %s", count, color);
    for (const ew_vec3 *at = corners; at < corners + count; at++)
        scene.length +=
            (size_t)sprintf(scene.text + scene.length, " %g %g %g", at->x, at->y, at->z);
    add_text("\n");
}

static void add_box(const char *color, ew_box box)
{
    static const int sides[][4] = {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                   {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}};
    for (size_t side = 0; side < EW_COUNT(sides); side++) {
        ew_vec3 corners[4];
        for (int k = 0; k < 4; k++) {
            int bits = sides[side][k];
            corners[k] =
                (ew_vec3){bits & 1 ? box.max.x : box.min.x, bits & 2 ? box.max.y : box.min.y,
                          bits & 4 ? box.max.z : box.min.z};
        }
        add_face(color, corners, 4);
    }
}

static void add_disc(const char *color, float radius, float height)
{
    for (int i = 0; i < 64; i++) {
        float from = (float)(i * M_PI / 32), to = (float)((i + 1) * M_PI / 32);
        add_face(color,
                 (ew_vec3[]){{0, -height, 0},
                             {radius * cosf(from), -height, radius * sinf(from)},
                             {radius * cosf(to), -height, radius * sinf(to)}},
                 3);
    }
}

static const ew_model *take_scene(void)
{
    scene.length = 0;
    return load_text("scene.ldr", scene.text);
}

static ew_view view_from(float latitude, float longitude, uint32_t side)
{
    ew_view view = ew_view_default();
    view.width = view.height = side;
    view.latitude = latitude;
    view.longitude = longitude;
    view.margin = side / 8.0f;
    return view;
}

static ew_camera camera_from(const ew_model *model, float latitude, float longitude, uint32_t side)
{
    return fit_camera(model, view_from(latitude, longitude, side));
}

/* A white floor, with a block, a thin post and a roof. */
static const ew_model *yard(void)
{
    add_text(FLOOR);
    add_box("15", (ew_box){{-50, -40, -20}, {-10, 0, 30}});
    add_box("15", (ew_box){{30, -60, 20}, {36, 0, 26}});
    add_box("15", (ew_box){{10, -64, 0}, {60, -60, 50}});
    return take_scene();
}

/* ---- The light itself ---- */

static ew_lights lights;
static ew_arena arena;

static void free_lights(void)
{
    ew_lights_free(&lights);
    ew_arena_free(&arena);
}

/* The key light is turned to `key`, unless that is zero. */
static void cast(const ew_model *model, ew_camera camera, ew_vec3 key)
{
    ew_renderer *renderer = restart_renderer(EW_BACKEND_CPU, 2);
    ew_selection all = ew_select_all(model);
    const ew_raster_scene *raster_scene;
    ew_stage stage;
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(ew_renderer_select(&raster_scene, renderer, &all, &test_error));
    ASSERT_OK(ew_stage_plan(&stage, raster_scene, &camera, &arena));
    if (ew_length(key) > 0)
        stage.key = ew_unit(key);
    ASSERT_OK(ew_lights_cast(&lights, &stage));
}

static void cast_under_key(const ew_model *model, ew_vec3 key)
{
    cast(model, camera_from(model, 30, 45, 1000), key);
}

static ew_exposure exposure_at(ew_vec3 point, ew_vec3 normal)
{
    ew_exposure found;
    ew_exposure_query all = {0, lights.stage.tier_count};
    EW_DISPATCH(ew_expose)(&found, &lights, &(ew_receiver){point, normal, normal}, 1, all);
    return found;
}

START_TEST(a_disc_hides_its_cone_of_the_sky)
{
    static const double heights[] = {12, 25, 50, 100};
    const double radius = 50, cosine = heights[_i] / hypot(heights[_i], radius);
    add_text(FLOOR);
    add_disc("15", (float)radius, (float)heights[_i]);
    cast_under_key(take_scene(), UP);
    double hidden = ((1 - pow(cosine, 2)) / 2 + EW_SKY_GRADIENT * (1 - pow(cosine, 3)) / 3) /
                    (0.5 + EW_SKY_GRADIENT / 3);
    ck_assert_double_eq_tol(exposure_at((ew_vec3){0}, UP).sky[0], 1 - hidden, 0.025);
}
END_TEST

/* A long wall hides the sky up to its elevation. The weights are the integrals along it of the
 * cosine, and of its square, at an angle from the floor. */
static double sky_beside_wall(double height, double distance)
{
    double angle = atan2(height, distance);
    double hidden =
        (1 - cos(angle)) / 4 + EW_SKY_GRADIENT * (angle - sin(2 * angle) / 2) / (3 * M_PI);
    return 1 - hidden / (0.5 + EW_SKY_GRADIENT / 3);
}

/* It may seem up to one coarse texel nearer. */
START_TEST(a_wall_hides_half_of_the_sky_at_its_foot)
{
    add_text(FLOOR "4 15 0 0 -100 0 0 100 0 -12 100 0 -12 -100\n");
    cast_under_key(take_scene(), UP);
    for (int distance = 1; distance < 40; distance *= 2) {
        double sky = exposure_at((ew_vec3){(float)distance, 0, 0}, UP).sky[0];
        ck_assert_double_lt(sky, sky_beside_wall(12, distance) + 0.04);
        ck_assert_double_gt(
            sky, sky_beside_wall(12, fmax(distance - lights.stage.tiers->texel, 0)) - 0.02);
    }
}
END_TEST

/* The light falls off as a paraboloid, and the edge of a roof cuts it along a line. */
START_TEST(a_shadow_has_its_place_and_penumbra)
{
    const double height = 70, slant = _i * 0.5, reach = acos(EW_KEY_RIM);
    add_text(FLOOR "4 15 0 -70 -100 100 -70 -100 100 -70 100 0 -70 100\n");
    cast_under_key(take_scene(), (ew_vec3){(float)sin(slant), (float)-cos(slant), 0});
    for (int step = -6; step <= 6; step++) {
        double t = fmin(fmax(step / 5.0, -1), 1);
        double open = 0.5 + (asin(t) + t * sqrt(1 - t * t) * (5 - 2 * t * t) / 3) / M_PI;
        ew_vec3 point = {(float)(-height * tan(slant + reach * step / 5)), 0, 0};
        ck_assert_double_eq_tol(exposure_at(point, UP).key[0], open, 0.12);
    }
}
END_TEST

static bool ray_meets(ew_box box, ew_vec3 from, ew_vec3 along)
{
    const float *low = &box.min.x, *high = &box.max.x, *start = &from.x, *way = &along.x;
    float enters = 1e-3f, leaves = INFINITY;
    for (int i = 0; i < 3; i++) {
        float a = (low[i] - start[i]) / way[i], b = (high[i] - start[i]) / way[i];
        enters = fmaxf(enters, fminf(a, b));
        leaves = fminf(leaves, fmaxf(a, b));
    }
    return enters <= leaves;
}

static double sky_by_rays(const ew_box *boxes, size_t count, ew_vec3 point, ew_vec3 normal,
                          uint64_t *seed)
{
    double all = 0, open = 0;
    for (int ray = 0; ray < 8000; ray++) {
        float y = random_between(seed, -1, 1), angle = random_between(seed, 0, 2 * (float)M_PI);
        ew_vec3 along = {sqrtf(1 - y * y) * cosf(angle), y, sqrtf(1 - y * y) * sinf(angle)};
        double weight = fmax(ew_dot(along, normal), 0) * (1 - EW_SKY_GRADIENT * y);
        size_t first_met = 0;
        while (weight > 0 && first_met < count && !ray_meets(boxes[first_met], point, along))
            first_met++;
        all += weight;
        open += first_met == count ? weight : 0;
    }
    return open / all;
}

START_TEST(occlusion_among_random_boxes_is_what_rays_find)
{
    uint64_t seed = 7 + (uint64_t)_i;
    ew_box boxes[12];
    for (size_t i = 0; i < EW_COUNT(boxes); i++) {
        float *low = &boxes[i].min.x, *high = &boxes[i].max.x;
        for (int k = 0; k < 3; k++) {
            low[k] = roundf(random_between(&seed, -50, 20));
            high[k] = low[k] + roundf(random_between(&seed, 8, 45));
        }
        add_box("15", boxes[i]);
    }
    cast_under_key(take_scene(), UP);
    double error = 0, hidden = 0;
    const int count = 60;
    for (int done = 0; done < count;) {
        ew_box box = boxes[(size_t)random_between(&seed, 0, 1000) % EW_COUNT(boxes)];
        ew_vec3 point, normal = {0};
        for (int k = 0; k < 3; k++)
            (&point.x)[k] = random_between(&seed, (&box.min.x)[k], (&box.max.x)[k]);
        (&point.x)[done % 3] = (done % 2 ? &box.max.x : &box.min.x)[done % 3];
        (&normal.x)[done % 3] = done % 2 ? 1 : -1;
        double open = sky_by_rays(boxes, EW_COUNT(boxes), point, normal, &seed);
        if (open == 0) /* it is within another box */
            continue;
        ck_assert_double_eq_tol(exposure_at(point, normal).sky[0], open, 0.2);
        error += fabs(exposure_at(point, normal).sky[0] - open) / count;
        hidden += (1 - open) / count;
        done++;
    }
    ck_assert_double_gt(hidden, 0.1);
    ck_assert_double_lt(error, 0.03);
}
END_TEST

/* The step is a fifth of a texel of the maps of the whole scene. */
START_TEST(a_close_up_gets_finer_shadows)
{
    add_text("4 15 -1000 0 -1000 1000 0 -1000 1000 0 1000 -1000 0 1000\n");
    add_box("15", (ew_box){{-40, -2, -40}, {0, 0, 40}});
    const ew_model *model = take_scene();
    ew_view view = view_from(0, 0, 400);
    view.free_camera = true;
    view.eye = (ew_vec3){60, -60, 0};
    cast(model, fit_camera(model, view), UP);
    ck_assert_double_lt(exposure_at((ew_vec3){0.5f, 0, 0}, UP).sky[0], 0.8);
    ck_assert_double_gt(exposure_at((ew_vec3){12, 0, 0}, UP).sky[0], 0.97);
}
END_TEST

START_TEST(glass_casts_a_lighter_shadow_of_its_colour)
{
    add_text(FLOOR);
    add_disc("0x3FF0000", 60, 30);
    cast_under_key(take_scene(), UP);
    ew_exposure under = exposure_at((ew_vec3){0}, UP);
    ck_assert_double_gt(under.key[0], 0.6);
    ck_assert_double_lt(under.key[0], 0.9);
    ck_assert_double_lt(under.key[1], 0.3);
    ck_assert_double_gt(under.sky[0], under.sky[2] + 0.3);
}
END_TEST

/* Two sheets with vertex colours, one above the other. The upper is cut away where x is below 0,
 * and the lower where z is. */
START_TEST(light_falls_through_the_holes_of_cut_outs)
{
    static const float words[] = {-1, 0.5f, -1, 1, 0.5f, -1, -1, 0.5f, 1, 1, 0.5f, 1, 1, 1,
                                  1,  0,    1,  1, 1,    1,  1,  1,    1, 0, 1,    1, 1, 1};
    write_scratch("sheet.bin", words, sizeof words);
    const ew_model *model =
        load_text("sheets.gltf",
                  "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0,1]}],"
                  "\"nodes\":[{\"mesh\":0},{\"mesh\":0,\"translation\":[0,-0.1,0],"
                  "\"rotation\":[0,-0.70710678,0,0.70710678]}],"
                  "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"COLOR_0\":1},"
                  "\"mode\":5,\"material\":0}]}],\"materials\":[{\"alphaMode\":\"MASK\"}],"
                  "\"buffers\":[{\"uri\":\"sheet.bin\",\"byteLength\":112}],"
                  "\"bufferViews\":[{\"buffer\":0,\"byteLength\":112}],\"accessors\":["
                  "{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
                  "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5126,\"count\":4,\"type\":"
                  "\"VEC4\"}]}");
    const ew_vec3 up = {0, 1, 0};
    cast_under_key(model, up);
    for (int k = 0; k < 4; k++) {
        ew_vec3 point = {k % 2 - 0.5f, 0, k < 2 ? -0.5f : 0.5f};
        ck_assert_double_eq_tol(exposure_at(point, up).key[0], k == 0, 0.02);
    }
}
END_TEST

/* ---- Pictures ---- */

static ew_vec3 on_screen(const ew_camera *camera, ew_vec3 point)
{
    return ew_eye_to_screen(camera, ew_transform(&camera->to_eye, point));
}

static uint32_t pixel_showing(ew_image image, const ew_camera *camera, ew_vec3 point)
{
    ew_vec3 place = on_screen(camera, point);
    return pixel_at(image, (uint32_t)place.x, (uint32_t)place.y);
}

static int green_of(uint32_t pixel)
{
    return (int)(pixel >> 16 & 255);
}

/* The most by which the studio look differs, where the catalog's is opaque. */
static int greatest_change(const ew_model *model, ew_camera camera)
{
    ew_image plain = render_picture(model, camera, catalog);
    ew_image shadowed = render_picture(model, camera, studio);
    int most = 0;
    ck_assert_double_gt(covered_area(plain), 1000);
    for (uint32_t y = 0; y < camera.height; y++)
        for (uint32_t x = 0; x < camera.width; x++)
            if ((pixel_at(plain, x, y) & 255) == 255)
                most = ew_max_int(most,
                                  color_distance(pixel_at(plain, x, y), pixel_at(shadowed, x, y)));
    return most;
}

static ew_vec3 on_ball(int row, int column)
{
    float across = (float)(row * M_PI / 8), round = (float)(column % 16 * M_PI / 8);
    float radius = row % 8 ? 40 * sinf(across) : 0;
    return (ew_vec3){radius * cosf(round), 40 * cosf(across), radius * sinf(round)};
}

/* Acne, a halo or the facets at a terminator would each darken it. */
START_TEST(nothing_shadows_a_convex_solid)
{
    if (_i % 2)
        add_box(YELLOW, (ew_box){{-40, -24, -20}, {40, 0, 20}});
    for (int i = 0; _i % 2 == 0 && i < 8 * 16; i++) {
        int row = i / 16, column = i % 16;
        ew_vec3 corners[] = {on_ball(row, column), on_ball(row + 1, column),
                             on_ball(row + 1, column + 1), on_ball(row, column + 1)};
        if (row == 7)
            corners[2] = corners[3];
        add_face(YELLOW, corners, row % 7 ? 4 : 3);
    }
    const ew_model *model = take_scene();
    ew_view view = view_from(_i < 2 ? 30 : 8, 25 + 40.0f * _i, 160);
    view.ortho = _i >= 2;
    ck_assert_int_le(greatest_change(model, fit_camera(model, view)), 3);
}
END_TEST

START_TEST(white_stays_below_the_white_of_the_page)
{
    add_box("0x2FFFFFF", (ew_box){{-40, -24, -20}, {40, 0, 20}});
    const ew_model *model = take_scene();
    ew_camera camera = camera_from(model, 30, 45, 96);
    ew_image image = render_picture(model, camera, on_white);
    uint32_t top = pixel_showing(image, &camera, (ew_vec3){0, -24, 0});
    ck_assert_int_ge(color_distance(top, 0xFFFFFFFF), 10);
    ck_assert_int_le(color_distance(top, 0xFFFFFFFF), 16);
    ck_assert_int_ge(color_distance(top, pixel_showing(image, &camera, (ew_vec3){0, -12, -20})), 8);
}
END_TEST

START_TEST(what_the_near_plane_cuts_away_casts_no_shadow)
{
    add_text("4 " YELLOW " -100 0 -100 100 0 -100 100 0 100 -100 0 100\n");
    add_disc(YELLOW, 90, 40);
    const ew_model *model = take_scene();
    ew_view view = view_from(90, 0, 96);
    ew_camera whole = fit_camera(model, view);
    view.near = on_screen(&whole, (ew_vec3){0, -20, 0}).z;
    ck_assert_int_le(greatest_change(model, fit_camera(model, view)), 1);
}
END_TEST

START_TEST(a_closed_room_is_not_dark_to_an_eye_within_it)
{
    add_box(YELLOW, (ew_box){{-100, -80, -100}, {100, 0, 100}});
    const ew_model *model = take_scene();
    ew_view view = view_from(0, 0, 64);
    view.free_camera = true;
    view.eye = (ew_vec3){20, -40, -60};
    ck_assert_int_lt(greatest_change(model, fit_camera(model, view)), 45);
}
END_TEST

START_TEST(a_floor_is_shadowed_behind_glass_too)
{
    int greens[2];
    for (int has_roof = 0; has_roof < 2; has_roof++) {
        add_text(FLOOR "4 0x3FFFFFF -60 0 -80 60 0 -80 60 -50 -80 -60 -50 -80\n");
        if (has_roof)
            add_disc("15", 70, 40);
        const ew_model *model = take_scene();
        ew_camera camera = camera_from(model, 15, 0, 128);
        greens[has_roof] =
            green_of(pixel_showing(render_picture(model, camera, on_white), &camera, (ew_vec3){0}));
    }
    ck_assert_int_lt(greens[1], greens[0] - 30);
}
END_TEST

START_TEST(the_ground_shadow_is_alpha_that_ends_within_the_picture)
{
    add_box("4", (ew_box){{-20, -40, -20}, {20, 0, 20}});
    const ew_model *model = take_scene();
    ew_view view = view_from(35, 0, 192);
    view.ortho = _i;
    view.margin = 40;
    ew_camera camera = fit_camera(model, view);
    ew_image clear = render_picture(model, camera, studio),
             white = render_picture(model, camera, on_white);
    uint32_t close = pixel_showing(clear, &camera, (ew_vec3){0, 0, -20.7f});
    uint32_t further = pixel_showing(clear, &camera, (ew_vec3){0, 0, -28});
    ck_assert_uint_gt(close, 50);
    ck_assert_uint_lt(close, 200); /* and so it is black */
    ck_assert_uint_gt(further, 2);
    ck_assert_uint_lt(further, close / 2);
    /* The key light is on the left. */
    ck_assert_uint_gt(pixel_showing(clear, &camera, (ew_vec3){29, 0, 0}),
                      pixel_showing(clear, &camera, (ew_vec3){-29, 0, 0}) + 10);
    for (uint32_t y = 0; y < 192; y++)
        for (uint32_t x = 0; x < 192; x++) {
            uint32_t pixel = pixel_at(clear, x, y);
            if (pixel < 255 && abs(255 - (int)pixel - green_of(pixel_at(white, x, y))) > 1)
                ck_abort_msg("pixel %u, %u differs when it is blended over white", x, y);
        }
    view.margin = 2;
    clear = render_picture(model, fit_camera(model, view), studio);
    for (uint32_t i = 0; i < 192; i++)
        ck_assert_uint_eq(pixel_at(clear, i, 0) | pixel_at(clear, i, 191) | pixel_at(clear, 0, i) |
                              pixel_at(clear, 191, i),
                          0);
}
END_TEST

START_TEST(there_is_no_ground_from_below)
{
    const ew_model *model = one_part("brick-round-6x6", "4");
    ew_camera camera = camera_from(model, -25, 30, 96);
    ck_assert_double_gt(covered_area(render_picture(model, camera, studio)), 1000);
    ck_assert_double_eq(covered_area(render_picture(model, camera, studio)),
                        covered_area(render_picture(model, camera, catalog)));
}
END_TEST

/* A Z-up pyramid, far from the origin. */
START_TEST(the_ground_is_under_the_lowest_point_along_the_up_axis)
{
    const ew_model *model =
        load_text("pyramid.stl", "solid a\n"
                                 "facet normal 0 0 0 outer loop vertex -9 -9 50 vertex 9 -9 50 "
                                 "vertex 0 0 59 endloop endfacet\n"
                                 "facet normal 0 0 0 outer loop vertex 9 -9 50 vertex 0 9 50 "
                                 "vertex 0 0 59 endloop endfacet\n"
                                 "facet normal 0 0 0 outer loop vertex 0 9 50 vertex -9 -9 50 "
                                 "vertex 0 0 59 endloop endfacet\n"
                                 "endsolid\n");
    ew_camera camera = camera_from(model, 30, 0, 192);
    ew_image image = render_picture(model, camera, studio);
    ck_assert_uint_gt(pixel_showing(image, &camera, (ew_vec3){0, -9.2f, 50}) & 255, 10);
    ck_assert_uint_eq(pixel_showing(image, &camera, (ew_vec3){0, 0, 60}), 0);
}
END_TEST

START_TEST(lines_are_drawn_only_when_asked_for_or_alone)
{
    const ew_model *brick = one_part("brick-round-6x6", "15"),
                   *wire = load_text("wire.ldr", "2 0 0 0 0 9 9 9\n");
    ew_camera camera = camera_from(brick, 30, 45, 96);
    ew_render_style without = studio, with = studio;
    without.no_lines = true;
    with.line_width = 1;
    ew_image usual = render_picture(brick, camera, studio);
    ck_assert_uint_eq(count_differences(usual, render_picture(brick, camera, without), 0), 0);
    ck_assert_uint_gt(count_differences(usual, render_picture(brick, camera, with), 20), 200);
    ck_assert_double_gt(covered_area(render_picture(wire, camera_from(wire, 0, 0, 96), studio)),
                        50);
}
END_TEST

START_TEST(only_glass_has_rims_and_they_are_faint)
{
    const ew_model *model = load_text("two.ldr", "1 47 -30 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n"
                                                 "1 15 30 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n");
    ew_camera camera = camera_from(model, 30, 0, 160);
    ew_render_style without = on_white, with = on_white;
    without.no_lines = true;
    with.line_width = 1;
    ew_image usual = render_picture(model, camera, on_white);
    ew_image bare = render_picture(model, camera, without);
    ck_assert_uint_gt(count_differences(usual, bare, 12), 200);
    ck_assert_uint_eq(count_differences(usual, bare, 60), 0);
    ck_assert_uint_gt(count_differences(render_picture(model, camera, with), bare, 60), 200);
    for (uint32_t i = 0; i < 80 * 160; i++)
        if (pixel_at(usual, 80 + i % 80, i / 80) != pixel_at(bare, 80 + i % 80, i / 80))
            ck_abort_msg("the white brick has a line in row %u", i / 80);
}
END_TEST

START_TEST(pixels_depend_on_no_thread_instruction_set_or_earlier_picture)
{
    const ew_model *model = load_model(source_path("samples/models/rover.mpd"));
    ew_camera camera = camera_from(model, 30, 45, 200), before = camera_from(model, 20, 100, 150);
    ew_image first = render_picture(model, camera, studio), images[2];
    ew_isa_limit(_i ? EW_ISA_AVX2 : EW_ISA_BASELINE);
    ew_renderer *renderer = restart_renderer(EW_BACKEND_CPU, _i ? 5 : 1);
    ew_selection all = ew_select_all(model);
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(ew_render(&images[0], renderer, &before, &all, &studio, &test_error));
    ASSERT_OK(ew_render(&images[1], renderer, &camera, &all, &studio, &test_error));
    ew_isa_limit(EW_ISA_AVX512);
    ck_assert_uint_eq(count_differences(first, images[1], 0), 0);
    free(images[0].pixels);
    free(images[1].pixels);
}
END_TEST

#ifdef TEST_OPENGL
START_TEST(opengl_gives_the_same_shadows)
{
    const ew_model *model = yard();
    ew_camera camera = camera_from(model, 40, 30, 160);
    ew_image by_cpu = render_picture(model, camera, studio);
    restart_renderer(TEST_OPENGL, 2);
    ck_assert_uint_lt(count_differences(by_cpu, render_picture(model, camera, studio), 3), 40);
}
END_TEST
#endif

static double green_between_pixels(ew_image image, ew_vec3 place)
{
    double x = place.x - 0.5, y = place.y - 0.5, left = floor(x), top = floor(y), sum = 0;
    for (uint32_t k = 0; k < 4; k++)
        sum += green_of(pixel_at(image, (uint32_t)left + k % 2, (uint32_t)top + k / 2)) *
               (k % 2 ? x - left : 1 + left - x) * (k / 2 ? y - top : 1 + top - y);
    return sum;
}

/* Follows points of the floor and the ground. Flicker is how far a frame is from the mean of the
 * two beside it, in levels. */
START_TEST(a_turntable_does_not_flicker)
{
    enum {
        FRAMES = 10,
        POINTS = 400
    };
    const ew_model *model = yard();
    ew_view view = view_from(50, 20, 256);
    view.turntable = 720;
    ew_camera *cameras;
    size_t count;
    ASSERT_OK(ew_cameras_fit(&cameras, &count, model, model->group_count - 1, &view, &test_error));
    double levels[FRAMES][POINTS], most = 0, mean = 0, darkest = 255;
    for (int frame = 0; frame < FRAMES; frame++) {
        ew_image image = render_picture(model, cameras[frame], on_white);
        uint64_t seed = 1;
        for (int i = 0; i < POINTS; i++) {
            ew_vec3 point = {random_between(&seed, -45, 60), 0, random_between(&seed, -60, -25)};
            if (i % 2)
                point = (ew_vec3){random_between(&seed, 3, 24), 0, random_between(&seed, -20, 10)};
            if (i % 8 == 0)
                point.z = random_between(&seed, -112, -106);
            levels[frame][i] = green_between_pixels(image, on_screen(&cameras[frame], point));
            darkest = fmin(darkest, levels[frame][i]);
        }
    }
    free(cameras);
    for (int frame = 1; frame < FRAMES - 1; frame++)
        for (int i = 0; i < POINTS; i++) {
            double flicker =
                fabs(levels[frame][i] - (levels[frame - 1][i] + levels[frame + 1][i]) / 2);
            most = fmax(most, flicker);
            mean += flicker / ((FRAMES - 2) * POINTS);
        }

    ck_assert_double_lt(darkest, 215);
    ck_assert_double_lt(mean, 0.2);
    ck_assert_double_lt(most, 1.25);
}
END_TEST

/* Noise and bands both bend the levels along a row, where a soft shadow hardly does. */
START_TEST(a_soft_shadow_has_no_noise_or_bands)
{
    add_text(FLOOR);
    add_disc("15", 30, 90);
    const ew_model *model = take_scene();
    ew_camera camera = camera_from(model, 25, 0, 600);
    ew_image image = render_picture(model, camera, studio);
    int darkest = 255, sharpest = 0;
    for (int z = -60; z <= 80; z += 5) {
        ew_vec3 from = on_screen(&camera, (ew_vec3){-90, 0, (float)z});
        ew_vec3 to = on_screen(&camera, (ew_vec3){90, 0, (float)z});
        for (uint32_t x = (uint32_t)from.x, y = (uint32_t)from.y; x < (uint32_t)to.x; x++) {
            int level = green_of(pixel_at(image, x, y));
            int bend = green_of(pixel_at(image, x - 3, y)) - 2 * level +
                       green_of(pixel_at(image, x + 3, y));
            darkest = ew_min_int(darkest, level);
            sharpest = ew_max_int(sharpest, abs(bend));
        }
    }

    ck_assert_int_lt(darkest, 215);
    ck_assert_int_le(sharpest, 3);
}
END_TEST

/* ---- Flecks ---- */

static const ew_model *flecked_tile(const char *material, const char *turn)
{
    char text[400];
    snprintf(text, sizeof text,
             "0 FILE a.ldr\n0 !COLOUR Flecked CODE 500 VALUE #000000 EDGE #FF0000 %s\n"
             "1 500 0 0 0 %s tile.dat\n0 FILE tile.dat\n0 !LDRAW_ORG Unofficial_Part\n"
             "4 16 -16 -16 0 16 -16 0 16 16 0 -16 16 0\n",
             material, turn);
    return load_text("tile.mpd", text);
}

static bool is_fleck(uint32_t pixel)
{
    return (int)(pixel >> 24) > green_of(pixel) + 60;
}

START_TEST(flecks_turn_with_their_part)
{
    static const char *const materials[] = {
        "MATERIAL SPECKLE VALUE #FF0000 FRACTION 0.4 MINSIZE 1 MAXSIZE 3",
        "ALPHA 128 MATERIAL GLITTER VALUE #FF0000 FRACTION 0.17 VFRACTION 0.2 SIZE 1"};
    const ew_model *tile = flecked_tile(materials[_i], "1 0 0 0 1 0 0 0 1");
    const ew_model *turned = flecked_tile(materials[_i], "-1 0 0 0 -1 0 0 0 1");
    ew_image first = render_picture(tile, front_camera(tile, 192, 6), studio);
    ew_image second = render_picture(turned, front_camera(turned, 192, 6), studio);
    ew_image plain = render_picture(tile, front_camera(tile, 192, 6), catalog);
    int flecks = 0, moved = 0, in_catalog = 0;
    for (uint32_t y = 0; y < 192; y++)
        for (uint32_t x = 0; x < 192; x++) {
            flecks += is_fleck(pixel_at(first, x, y));
            moved += color_distance(pixel_at(first, x, y), pixel_at(second, 191 - x, 191 - y)) > 2;
            in_catalog += is_fleck(pixel_at(plain, x, y));
        }
    ck_assert_int_gt(flecks, 192 * 192 / 20);
    ck_assert_int_lt(flecks, 192 * 192 / 2);
    ck_assert_int_lt(moved, 100);
    ck_assert_int_eq(in_catalog, 0);
}
END_TEST

START_TEST(flecks_smaller_than_a_pixel_melt_into_one_colour)
{
    const ew_model *tile =
        flecked_tile("MATERIAL SPECKLE VALUE #FF0000 FRACTION 0.4 SIZE 1", "1 0 0 0 1 0 0 0 1");
    ew_image image = render_picture(tile, front_camera(tile, 16, 0.5f), studio);
    ck_assert(is_fleck(pixel_at(image, 8, 8)));
    ck_assert_uint_eq(count_color(image, pixel_at(image, 8, 8)), 16 * 16);
}
END_TEST

Suite *make_suite(void)
{
    TCase *light = picture_case("light"), *pictures = picture_case("pictures");
    tcase_add_checked_fixture(light, NULL, free_lights);
    tcase_add_loop_test(light, a_disc_hides_its_cone_of_the_sky, 0, 4);
    tcase_add_test(light, a_wall_hides_half_of_the_sky_at_its_foot);
    tcase_add_loop_test(light, a_shadow_has_its_place_and_penumbra, 0, 2);
    tcase_add_loop_test(light, occlusion_among_random_boxes_is_what_rays_find, 0, 2);
    tcase_add_test(light, a_close_up_gets_finer_shadows);
    tcase_add_test(light, glass_casts_a_lighter_shadow_of_its_colour);
    tcase_add_test(light, light_falls_through_the_holes_of_cut_outs);
    tcase_add_loop_test(pictures, nothing_shadows_a_convex_solid, 0, 4);
    tcase_add_test(pictures, white_stays_below_the_white_of_the_page);
    tcase_add_test(pictures, what_the_near_plane_cuts_away_casts_no_shadow);
    tcase_add_test(pictures, a_closed_room_is_not_dark_to_an_eye_within_it);
    tcase_add_test(pictures, a_floor_is_shadowed_behind_glass_too);
    tcase_add_loop_test(pictures, the_ground_shadow_is_alpha_that_ends_within_the_picture, 0, 2);
    tcase_add_test(pictures, there_is_no_ground_from_below);
    tcase_add_test(pictures, the_ground_is_under_the_lowest_point_along_the_up_axis);
    tcase_add_test(pictures, lines_are_drawn_only_when_asked_for_or_alone);
    tcase_add_test(pictures, only_glass_has_rims_and_they_are_faint);
    tcase_add_loop_test(pictures, pixels_depend_on_no_thread_instruction_set_or_earlier_picture, 0,
                        2);
#ifdef TEST_OPENGL
    tcase_add_test(pictures, opengl_gives_the_same_shadows);
#endif
    tcase_add_test(pictures, a_turntable_does_not_flicker);
    tcase_add_test(pictures, a_soft_shadow_has_no_noise_or_bands);
    tcase_add_loop_test(pictures, flecks_turn_with_their_part, 0, 2);
    tcase_add_test(pictures, flecks_smaller_than_a_pixel_melt_into_one_colour);
    Suite *suite = suite_create("shadows");
    suite_add_tcase(suite, light);
    suite_add_tcase(suite, pictures);
    return suite;
}
