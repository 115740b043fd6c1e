/* What the catalog and instructions looks promise, measured in their pictures. */
#include "base/status.h"
#include "scene/color.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

#define BLACK 0x000000FFu
#define MAGENTA 0xFF00FFFFu

static const ew_rgba white = {255, 255, 255, 255}, black = {0, 0, 0, 255};
static const ew_rgba magenta = {255, 0, 255, 255};

static ew_camera usual_camera(const ew_model *model, uint32_t side)
{
    ew_view view = ew_view_default();
    view.width = view.height = side;
    return fit_camera(model, view);
}

static uint32_t pixel_of(ew_image image, const ew_camera *camera, ew_vec3 point)
{
    ew_vec3 at = ew_camera_project(camera, point);
    return pixel_at(image, (uint32_t)at.x, (uint32_t)at.y);
}

static int channel(uint32_t pixel, int index)
{
    return (int)(pixel >> (24 - 8 * index) & 255);
}

/* As a browser would lay it on a grey. */
static uint32_t laid_on(uint32_t pixel, int grey)
{
    uint32_t result = 255;
    for (int c = 0, alpha = channel(pixel, 3); c < 3; c++)
        result |= (uint32_t)((channel(pixel, c) * alpha + grey * (255 - alpha) + 127) / 255)
                  << (24 - 8 * c);
    return result;
}

/* ---- Faces ---- */

static const ew_vec3 sides[] = {{0, 0, 0}, {0, 12, -20}, {20, 12, 0}}; /* top, front, right */

static void assert_true_color(uint32_t pixel, ew_rgba color, const char *name)
{
    const int levels[] = {color.r, color.g, color.b};
    for (int c = 0; c < 3; c++)
        ck_assert_msg(abs(channel(pixel, c) - levels[c]) <= 1 + levels[c] / 20,
                      "%s is %08X, in channel %d", name, pixel, c);
}

static void assert_true_colors(ew_palette palette, ew_view view, ew_vec3 best_lit)
{
    const ew_model *model = one_part("brick-2x2", "16");
    view.width = view.height = 64;
    ew_camera camera = fit_camera(model, view);
    ew_selection all = ew_select_all(model);
    for (uint32_t i = 0; i < palette.count; i++) {
        all.color = palette.colors[i].color;
        if (all.color.face.a < 255 || all.color.luminance ||
            (all.color.finish != EW_FINISH_PLAIN && all.color.finish != EW_FINISH_RUBBER))
            continue;
        ew_image image = render_selection(model, camera, all, (ew_render_style){.no_lines = true});
        assert_true_color(pixel_of(image, &camera, best_lit), all.color.face,
                          palette.colors[i].name);
    }
}

START_TEST(the_best_lit_face_has_its_true_colour)
{
    static const float angles[][2] = {{30, 45}, {35.264f, 45}, {90, 0}, {0, 0}};
    ew_view view = ew_view_default();
    view.latitude = angles[_i][0];
    view.longitude = angles[_i][1];
    ew_named_color random[40];
    uint64_t seed = 16;
    for (size_t i = 0; i < EW_COUNT(random); i++)
        random[i] = (ew_named_color){
            ew_color_direct(ew_rgba_opaque((uint32_t)random_between(&seed, 0, 0xFFFFFF))), "any"};
    assert_true_colors(ew_palette_builtin(), view, sides[_i == 3]);
    assert_true_colors((ew_palette){random, EW_COUNT(random)}, view, sides[_i == 3]);
}
END_TEST

START_TEST(three_sides_differ_clearly_or_faintly)
{
    static const char *const colors[] = {"0", "15", "4", "1", "14", "71", "0x21B2A34"};
    const ew_model *model = one_part("brick-2x2", colors[_i]);
    ew_camera camera = usual_camera(model, 96);
    ew_image catalog = render_picture(model, camera, (ew_render_style){.no_lines = true});
    ew_image booklet = render_picture(
        model, camera, (ew_render_style){.no_lines = true, .look = EW_LOOK_INSTRUCTIONS});
    for (int side = 0; side < 2; side++) {
        ck_assert_int_ge(color_distance(pixel_of(catalog, &camera, sides[side]),
                                        pixel_of(catalog, &camera, sides[side + 1])),
                         _i ? 12 : 9);
        ck_assert_int_le(color_distance(pixel_of(booklet, &camera, sides[0]),
                                        pixel_of(booklet, &camera, sides[side + 1])),
                         14);
    }
}
END_TEST

/* Prints are mostly on the front. Gold ones are common. */
START_TEST(the_sides_of_a_brick_are_bright)
{
    static const struct {
        const char *color;
        int red;
    } bricks[] = {{"0x2FAC80A", 0xFA}, {"0x2901F76", 0x90}, {"0x2646464", 0x64}, {"82", 0xDB}};
    const ew_model *model = one_part("brick-2x2", bricks[_i].color);
    ew_camera camera = usual_camera(model, 96);
    ew_image image = render_picture(model, camera, (ew_render_style){.no_lines = true});
    ck_assert_int_ge(channel(pixel_of(image, &camera, sides[1]), 0), bricks[_i].red * 90 / 100);
    ck_assert_int_ge(channel(pixel_of(image, &camera, sides[2]), 0), bricks[_i].red * 78 / 100);
}
END_TEST

/* Pure red has no green but for a highlight. */
static int most_green(const char *part, ew_look look, float latitude, float longitude)
{
    const ew_model *model = one_part(part, "0x2C00000");
    ew_view view = ew_view_default();
    view.width = view.height = 48;
    view.latitude = latitude;
    view.longitude = longitude;
    ew_image image = render_picture(model, fit_camera(model, view),
                                    (ew_render_style){.no_lines = true, .look = look});
    int most = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        most = image.pixels[i].g > most ? image.pixels[i].g : most;
    return most;
}

START_TEST(curves_have_a_highlight_and_flats_have_none)
{
    ck_assert_int_gt(most_green("dome-4x4", EW_LOOK_CATALOG, 30, 45), 100);
    ck_assert_int_gt(most_green("brick-round-2x2", EW_LOOK_CATALOG, 30, 45), 50);
    ck_assert_int_eq(most_green("dome-4x4", EW_LOOK_INSTRUCTIONS, 30, 45), 0);
    for (int longitude = 0; longitude < 90; longitude += 5)
        ck_assert_int_eq(most_green("tile-2x2", EW_LOOK_CATALOG, 0, longitude), 0);
}
END_TEST

/* Most bars and pins lie along x or z. */
START_TEST(a_cylinder_has_a_highlight_of_its_hue_along_each_axis)
{
    static const char *const turns[] = {"0 1 0 -1 0 0 0 0 1", "1 0 0 0 1 0 0 0 1",
                                        "1 0 0 0 0 -1 0 1 0"};
    char text[128];
    snprintf(text, sizeof text, "1 0x20040A0 0 0 0 %s brick-round-2x2.dat\n", turns[_i]);
    const ew_model *model = load_text("turned.ldr", text);
    ew_image image =
        render_picture(model, usual_camera(model, 96), (ew_render_style){.no_lines = true});
    int shining = 0;
    for (const ew_rgba *at = image.pixels; at < image.pixels + (size_t)96 * 96; at++)
        if (at->r > 30) {
            ck_assert_int_gt(at->g, at->r + 45); /* else it is violet */
            shining++;
        }
    ck_assert_int_gt(shining, 100);
}
END_TEST

/* A facet with a print in its middle, whose corners all have the facet's own normal. It is turned
 * to the highlight, and perhaps has a neighbour on each side. */
START_TEST(a_print_shines_only_on_a_curve)
{
    char text[1024];
    snprintf(text, sizeof text,
             "3 0x2C00000 -5 -5 0 5 -5 0 0 5 0\n"
             "4 1 -9 -9 0 9 -9 0 5 -5 0 -5 -5 0\n4 1 9 -9 0 9 9 0 0 5 0 5 -5 0\n"
             "4 1 -9 9 0 -9 -9 0 -5 -5 0 0 5 0\n3 1 9 9 0 -9 9 0 0 5 0\n%s",
             _i ? "4 1 9 -9 0 25 -9 7 25 9 7 9 9 0\n5 24 9 -9 0 9 9 0 -9 9 0 25 9 7\n"
                  "4 1 -25 -9 7 -9 -9 0 -9 9 0 -25 9 7\n5 24 -9 -9 0 -9 9 0 9 9 0 -25 9 7\n"
                : "");
    const ew_model *model = load_text("print.ldr", text);
    ew_view view = ew_view_default();
    view.width = view.height = 64;
    view.latitude = 0;
    view.longitude = 29;
    ew_camera camera = fit_camera(model, view);
    ew_image image = render_picture(model, camera, (ew_render_style){.no_lines = true});
    int green = channel(pixel_of(image, &camera, (ew_vec3){0}), 1);
    ck_assert_msg(_i ? green > 50 : green == 0, "its green is %d", green);
}
END_TEST

/* ---- Glass ---- */

/* Through a brick's front, on paper that is given or that the picture is later laid on. */
static uint32_t glass_on(const char *color, ew_rgba paper, bool is_given)
{
    const ew_model *model = one_part("brick-2x2", color);
    ew_camera camera = usual_camera(model, 96);
    ew_image image = render_picture(
        model, camera, (ew_render_style){is_given ? paper : (ew_rgba){0}, .no_lines = true});
    return laid_on(pixel_of(image, &camera, (ew_vec3){-10, 16, -20}), paper.r);
}

START_TEST(red_glass_is_red_and_clear_glass_is_clear)
{
    uint32_t on_white = glass_on("36", white, _i), on_black = glass_on("36", black, _i);
    ck_assert(channel(on_white, 0) > 180 && channel(on_white, 1) < 60 && channel(on_white, 2) < 60);
    ck_assert(channel(on_black, 0) > 110 && channel(on_black, 1) < 25 && channel(on_black, 2) < 25);
    ck_assert_int_gt(color_distance(on_white, on_black), 30);
    ck_assert_int_gt(brightness(glass_on("0x3000000", white, _i)), 60);
    ck_assert_int_gt(brightness(glass_on("47", white, _i)), 220);
    ck_assert_int_lt(brightness(glass_on("47", black, _i)), 90);
}
END_TEST

START_TEST(blue_glass_keeps_its_hue_and_smoky_glass_shows_on_black)
{
    uint32_t blue = glass_on("0x30020A0", white, _i);
    ck_assert_int_gt(channel(blue, 1), channel(blue, 0) + 15);
    ck_assert_int_gt(brightness(glass_on("0x3635F52", black, _i)), 35);
}
END_TEST

START_TEST(glass_dyes_only_its_own_samples)
{
    /* Five red panes cover the left half of column 32. */
    char text[512], *end = text;
    for (int z = 0; z < 5; z++)
        end += sprintf(end, "4 36 -20 -9 %d 0.5 -9 %d 0.5 9 %d -20 9 %d\n", z, z, z, z);
    const ew_model *model = load_text("panes.ldr", text);
    ew_image image = render_picture(model, front_camera(model, 64, 1), (ew_render_style){white});
    double half = (1 + light_of(channel(pixel_at(image, 30, 32), 1))) / 2;
    ck_assert_double_eq_tol(channel(pixel_at(image, 32, 32), 1), srgb_of(half), 1);
}
END_TEST

START_TEST(a_line_shows_through_coloured_glass)
{
    const ew_model *model =
        load_text("inner.mpd", "0 FILE all.ldr\n1 36 0 0 0 1 0 0 0 1 0 0 0 1 a.dat\n0 FILE a.dat\n"
                               "4 16 -20 -20 0 20 -20 0 20 20 0 -20 20 0\n"
                               "4 16 -20 -20 2 20 -20 2 20 20 2 -20 20 2\n"
                               "2 24 -15 0.5 5 15 0.5 5\n");
    ew_image image = render_picture(model, front_camera(model, 64, 1), (ew_render_style){white});
    ck_assert_int_gt(color_distance(pixel_at(image, 32, 32), pixel_at(image, 32, 36)), 70);
}
END_TEST

START_TEST(a_line_behind_glass_is_fainter_than_one_before_it)
{
    const ew_model *model = load_text("pane.ldr", "4 47 -20 -20 0 20 -20 0 20 20 0 -20 20 0\n"
                                                  "2 0x2000000 -15 -9.5 -5 15 -9.5 -5\n"
                                                  "2 0x2000000 -15 10.5 5 15 10.5 5\n");
    ew_image image = render_picture(model, front_camera(model, 64, 1), (ew_render_style){white});
    int before = brightness(pixel_at(image, 32, 22)), behind = brightness(pixel_at(image, 32, 42));
    ck_assert_int_gt(behind, before + 60);
    ck_assert_int_lt(behind, brightness(pixel_at(image, 32, 32)) - 60);
}
END_TEST

/* The left side faces the key light, so only its turning away can darken it. */
START_TEST(a_clear_cylinder_has_form_on_white)
{
    const ew_model *model = one_part("brick-round-2x2", "47");
    ew_image image = render_picture(model, front_camera(model, 128, 3),
                                    (ew_render_style){white, .no_lines = true});
    ck_assert_int_lt(brightness(pixel_at(image, 6, 100)),
                     brightness(pixel_at(image, 64, 100)) - 28);
}
END_TEST

/* ---- Lines ---- */

/* Beads are columns with more ink than others. */
START_TEST(a_thin_line_is_as_dark_all_along)
{
    char text[64];
    snprintf(text, sizeof text, "2 0x2000000 -100 -%d 0 100 %d 0\n", 3 + 19 * _i, 3 + 19 * _i);
    const ew_model *model = load_text("line.ldr", text);
    ew_image image = render_picture(model, front_camera(model, 64, 1), (ew_render_style){white});
    for (uint32_t x = 0; x < 64; x++) {
        double ink = 0;
        for (uint32_t y = 0; y < 64; y++)
            ink += 1 - brightness(pixel_at(image, x, y)) / 255.0;
        ck_assert_double_eq_tol(ink / hypot(1, (3 + 19 * _i) / 100.0), 0.97, 0.17);
    }
}
END_TEST

START_TEST(edges_show_on_every_colour_in_a_small_picture)
{
    const ew_model *model = one_part("brick-2x2", "16");
    ew_camera camera = usual_camera(model, 64);
    ew_selection all = ew_select_all(model);
    ew_palette palette = ew_palette_builtin();
    for (uint32_t i = 0; i < palette.count; i++) {
        all.color = palette.colors[i].color;
        ew_render_style style = {white, .look = (ew_look)_i};
        ew_image lined = render_selection(model, camera, all, style);
        style.no_lines = true;
        size_t inked = count_differences(lined, render_selection(model, camera, all, style), 25);
        ck_assert_msg(inked > 300, "%s has %zu", palette.colors[i].name, inked);
    }
}
END_TEST

START_TEST(edges_take_the_colour_that_is_asked_for)
{
    const ew_model *model = one_part("brick-2x2", "4");
    ew_camera camera = usual_camera(model, 128);
    ew_vec3 edge = {20, 12, -20};
    ew_render_style style = {.line_width = 4, .look = (ew_look)_i, .edge_color = magenta};
    ck_assert_int_lt(brightness(pixel_of(render_picture(model, camera, style), &camera, edge)), 20);
    style.edge_colors = EW_EDGES_AUTHORED;
    ck_assert_uint_eq(pixel_of(render_picture(model, camera, style), &camera, edge), 0x333333FF);
    style.edge_colors = EW_EDGES_FIXED;
    ew_image image = render_picture(model, camera, style);
    ck_assert_uint_eq(pixel_of(image, &camera, edge), MAGENTA);
    ck_assert_uint_eq(count_color(image, BLACK), 0);
}
END_TEST

/* How many pixels its lines change by more than so many levels. It has none of its own. */
static size_t rim_of_box(const char *thickness, bool is_white, int levels)
{
    char text[512];
    snprintf(text, sizeof text,
             "0 FILE all.ldr\n1 %d 0 0 0 20 0 0 0 %s 0 0 0 20 box.dat\n0 FILE box.dat\n"
             "4 16 -1 0 -1 1 0 -1 1 0 1 -1 0 1\n4 16 -1 1 -1 1 1 -1 1 1 1 -1 1 1\n"
             "4 16 -1 0 -1 1 0 -1 1 1 -1 -1 1 -1\n4 16 -1 0 1 1 0 1 1 1 1 -1 1 1\n"
             "4 16 -1 0 -1 -1 0 1 -1 1 1 -1 1 -1\n4 16 1 0 -1 1 0 1 1 1 1 1 1 -1\n",
             is_white ? 15 : 0, thickness);
    const ew_model *model = load_text("box.mpd", text);
    ew_camera camera = usual_camera(model, 128);
    ew_rgba paper = is_white ? white : black;
    return count_differences(
        render_picture(model, camera, (ew_render_style){paper}),
        render_picture(model, camera, (ew_render_style){paper, .no_lines = true}), levels);
}

START_TEST(a_sticker_has_a_faint_rim_on_paper_of_its_colour)
{
    ck_assert_uint_gt(rim_of_box("0.25", _i, 15), 200);
    ck_assert_uint_eq(rim_of_box("0.25", _i, 50), 0);
    ck_assert_uint_gt(rim_of_box("2", _i, 50), 200);
}
END_TEST

/* ---- Outlines ---- */

static double ink_in_row(ew_image image, uint32_t row, uint32_t from, uint32_t to)
{
    double sum = 0;
    for (uint32_t x = from; x < to; x++)
        sum += 1 - channel(pixel_at(image, x, row), 0) / 255.0;
    return sum;
}

/* Its sides pass from just within a tile to just beyond it. */
START_TEST(an_outline_has_one_width_wherever_tiles_end)
{
    char text[128];
    double x = 126 + _i;
    snprintf(text, sizeof text, "4 0x2FF0000 -%g -%g 0 %g -%g 0 %g %g 0 -%g %g 0\n", x, x, x, x, x,
             x, x, x);
    const ew_model *model = load_text("square.ldr", text);
    ew_image image = render_picture(model, front_camera(model, 512, 1),
                                    (ew_render_style){white, .look = EW_LOOK_INSTRUCTIONS});
    for (uint32_t y = 140; y < 372; y++) {
        ck_assert_double_eq_tol(ink_in_row(image, y, 118, 135), 2.25, 0.2);
        ck_assert_double_eq_tol(ink_in_row(image, y, 377, 394), 2.25, 0.2);
        ck_assert_uint_eq(pixel_at(image, 126, y), pixel_at(image, y, 126));
    }
}
END_TEST

START_TEST(a_step_in_depth_is_outlined_and_a_slope_is_not)
{
    const ew_model *model =
        load_text("step.ldr", "4 0x2FF0000 -99 -99 -100 -50 -99 -100 -50 99 -100 -99 99 -100\n"
                              "4 0x2FF0000 -99 -99 0 0 -99 0 0 99 0 -99 99 0\n"
                              "4 0x2FF0000 0 -99 2 50 -99 2 50 99 2 0 99 2\n"
                              "4 0x2FF0000 50 -99 3 60 -99 900 60 99 900 50 99 3\n"
                              "4 0x2FF0000 60 -99 901 99 -99 901 99 99 901 60 99 901\n");
    ew_image image = render_picture(model, front_camera(model, 300, 1),
                                    (ew_render_style){white, .look = EW_LOOK_INSTRUCTIONS});
    ck_assert_double_gt(ink_in_row(image, 150, 97, 104), 1.1);
    for (uint32_t x = 110; x < 240; x++)
        ck_assert_int_gt(channel(pixel_at(image, x, 150), 0), 220);
}
END_TEST

static ew_selection step_of(const ew_model *model, uint32_t step)
{
    ew_selection selection = ew_select_all(model);
    selection.step = step;
    return selection;
}

/* The new square lies beside an old one, and behind old glass. */
START_TEST(a_highlight_surrounds_only_the_new_parts)
{
    const ew_model *model = load_text("steps.ldr", "4 2 -90 -40 0 0 -40 0 0 40 0 -90 40 0\n"
                                                   "4 47 -9 -60 -9 99 -60 -9 99 0 -9 -9 0 -9\n"
                                                   "0 STEP\n4 4 0 -40 0 80 -40 0 80 40 0 0 40 0\n");
    ew_camera camera = front_camera(model, 300, 1);
    ew_render_style style = {white, .look = (ew_look)_i, .highlight = magenta};
    ew_image marked = render_selection(model, camera, step_of(model, 1), style);
    static const uint32_t round[][2] = {{148, 170}, {231, 170}, {190, 108}, {190, 191}};
    for (size_t i = 0; i < EW_COUNT(round); i++)
        ck_assert_uint_eq(pixel_at(marked, round[i][0], round[i][1]), MAGENTA);
    ck_assert_uint_eq(count_color(render_picture(model, camera, style), MAGENTA), 0);
    style.highlight.a = 0;
    ew_image plain = render_selection(model, camera, step_of(model, 1), style);
    ck_assert_uint_le(count_differences(marked, plain, 0), 86 * 86 - 80 * 80);
}
END_TEST

START_TEST(outlines_do_not_depend_on_the_method)
{
    const ew_model *model = load_model(source_path("samples/models/rover.mpd"));
    ew_camera camera = usual_camera(model, 300);
    ew_render_style style = {.fade = 0.5f, .look = EW_LOOK_INSTRUCTIONS, .highlight = magenta};
    ew_image wanted = render_selection(model, camera, step_of(model, 1), style);
    ck_assert_uint_gt(count_color(wanted, MAGENTA), 500);
    restart_renderer(EW_BACKEND_CPU, 1);
    ck_assert_uint_eq(
        count_differences(wanted, render_selection(model, camera, step_of(model, 1), style), 0), 0);
#ifdef TEST_OPENGL
    restart_renderer(TEST_OPENGL, 1);
    ck_assert_uint_lt(
        count_differences(wanted, render_selection(model, camera, step_of(model, 1), style), 16),
        90);
    restart_renderer(EW_BACKEND_CPU, 1);
#endif
    /* Where lines of two slices cross, both show. */
    style.depth_slices = 5;
    ck_assert_uint_lt(
        count_differences(wanted, render_selection(model, camera, step_of(model, 1), style), 16),
        270);
}
END_TEST

START_TEST(faded_black_stays_black_and_new_white_stands_out)
{
    const ew_model *model = load_text("fade.ldr", "4 0 -30 0 0 -20 0 0 -20 9 0 -30 9 0\n"
                                                  "4 15 -10 0 0 0 0 0 0 9 0 -10 9 0\n0 STEP\n"
                                                  "4 15 0 0 0 10 0 0 10 9 0 0 9 0\n"
                                                  "4 72 20 0 0 30 0 0 30 9 0 20 9 0\n");
    ew_render_style style = {.fade = 0.3f + 0.35f * (float)(_i % 3), .look = (ew_look)(_i / 3)};
    ew_image image = render_selection(model, front_camera(model, 64, 1), step_of(model, 1), style);
    ck_assert_int_lt(brightness(pixel_at(image, 7, 36)), brightness(pixel_at(image, 57, 36)) - 40);
    ck_assert_int_gt(brightness(pixel_at(image, 37, 36)), brightness(pixel_at(image, 27, 36)) + 15);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("looks");
    tcase_add_loop_test(tests, the_best_lit_face_has_its_true_colour, 0, 4);
    tcase_add_loop_test(tests, three_sides_differ_clearly_or_faintly, 0, 7);
    tcase_add_loop_test(tests, the_sides_of_a_brick_are_bright, 0, 4);
    tcase_add_test(tests, curves_have_a_highlight_and_flats_have_none);
    tcase_add_loop_test(tests, a_cylinder_has_a_highlight_of_its_hue_along_each_axis, 0, 3);
    tcase_add_loop_test(tests, a_print_shines_only_on_a_curve, 0, 2);
    tcase_add_loop_test(tests, red_glass_is_red_and_clear_glass_is_clear, 0, 2);
    tcase_add_loop_test(tests, blue_glass_keeps_its_hue_and_smoky_glass_shows_on_black, 0, 2);
    tcase_add_test(tests, glass_dyes_only_its_own_samples);
    tcase_add_test(tests, a_line_shows_through_coloured_glass);
    tcase_add_test(tests, a_line_behind_glass_is_fainter_than_one_before_it);
    tcase_add_test(tests, a_clear_cylinder_has_form_on_white);
    tcase_add_loop_test(tests, a_thin_line_is_as_dark_all_along, 0, 5);
    tcase_add_loop_test(tests, edges_show_on_every_colour_in_a_small_picture, 0, 2);
    tcase_add_loop_test(tests, edges_take_the_colour_that_is_asked_for, 0, 2);
    tcase_add_loop_test(tests, a_sticker_has_a_faint_rim_on_paper_of_its_colour, 0, 2);
    tcase_add_loop_test(tests, an_outline_has_one_width_wherever_tiles_end, 0, 5);
    tcase_add_test(tests, a_step_in_depth_is_outlined_and_a_slope_is_not);
    tcase_add_loop_test(tests, a_highlight_surrounds_only_the_new_parts, 0, 3);
    tcase_add_test(tests, outlines_do_not_depend_on_the_method);
    tcase_add_loop_test(tests, faded_black_stays_black_and_new_white_stands_out, 0, 6);
    Suite *suite = suite_create("render-looks");
    suite_add_tcase(suite, tests);
    return suite;
}
