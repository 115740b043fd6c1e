/* Pictures whose pixels are known beforehand. */
#include "base/image.h"
#include "base/vec.h"
#include "tests/support/pictures.h"

#include <stdlib.h>
#include <string.h>

#define RED 0xFF0000FFu
#define GREEN 0x00FF00FFu
#define BLUE 0x0000FFFFu
#define BLACK 0x000000FFu

/* Conditional lines alone give a camera no range of depths. */
#define DEEP_LINE "2 0x20000FF 30 30 -10 30 29 10\n"
#define RED_SQUARE "4 0x2FF0000 -20 -20 0 20 -20 0 20 20 0 -20 20 0\n"

static const ew_render_style exact = {.shading = EW_SHADING_NONE, .samples = 1};

static ew_image from_front(const char *text, ew_render_style style)
{
    const ew_model *model = load_text("scene.ldr", text);
    return render_picture(model, front_camera(model, 64, 1), style);
}

/* ---- Faces ---- */

START_TEST(a_square_has_its_own_colour_and_place)
{
    ew_image image = from_front("4 0x2123456 -30 -20 0 10 -20 0 10 0 0 -30 0 0\n", exact);
    ck_assert_uint_eq(count_color(image, 0x123456FF), 40 * 20);
    ck_assert_uint_eq(count_color(image, 0), 64 * 64 - 40 * 20);
    ck_assert_uint_eq(pixel_at(image, 2, 12), 0x123456FF);
    ck_assert_uint_eq(pixel_at(image, 41, 31), 0x123456FF);
}
END_TEST

START_TEST(alpha_is_coverage_and_leaves_no_fringe)
{
    static const uint32_t samples[] = {0, 2, 9, 64};
    ew_image image =
        from_front("3 0x2F0C080 -25.3 -20.1 0 27.9 -11 0 3.3 26.7 0\n",
                   (ew_render_style){.shading = EW_SHADING_NONE, .samples = samples[_i]});
    ck_assert_double_eq_tol(covered_area(image), (53.2 * 46.8 - 9.1 * 28.6) / 2, 2);
    size_t partial = 0, fringed = 0;
    for (uint32_t i = 0; i < 64 * 64; i++) {
        uint32_t pixel = pixel_at(image, i % 64, i / 64);
        partial += (pixel & 255) && (pixel & 255) < 255;
        fringed += (pixel & 255) && pixel >> 8 != 0xF0C080;
    }
    ck_assert_uint_gt(partial, 50);
    ck_assert_uint_eq(fringed, 0);
}
END_TEST

START_TEST(the_background_shows_beside_and_through)
{
    const char *text = "4 0x2FF0000 -9.5 -9 0 0 -9 0 0 9 0 -9.5 9 0\n";
    ew_render_style style = {{0, 0, 255, 255}, EW_SHADING_NONE};
    ew_image image = from_front(text, style);
    ck_assert_uint_eq(pixel_at(image, 0, 0), BLUE);
    ck_assert_uint_eq(pixel_at(image, 22, 32), 0xBC00BCFF); /* half the light is level 188 */
    style.background.a = 51;
    image = from_front(text, style);
    ck_assert_uint_eq(pixel_at(image, 0, 0), 0x0000FF33);
    ck_assert_int_le(color_distance(pixel_at(image, 22, 32), 0xEB007199), 1);
}
END_TEST

START_TEST(every_level_comes_back_from_linear_light)
{
    char text[256 * 64], *end = text;
    for (int level = 0; level < 256; level++) {
        int x = level % 16 * 4 - 32, y = level / 16 * 4 - 32;
        end += sprintf(end, "3 0x2%02X%02X%02X %d %d 0 %d %d 0 %d %d 0\n", level, 255 - level,
                       level ^ 85, x, y, x + 4, y, x, y + 4);
    }
    ew_image image = from_front(
        text,
        (ew_render_style){.shading = EW_SHADING_NONE, .samples = 1 + 4 * _i, .no_lines = true});
    for (uint32_t level = 0; level < 256; level++)
        ck_assert_uint_eq(pixel_at(image, level % 16 * 4 + 1, level / 16 * 4 + 1),
                          level << 24 | (255 - level) << 16 | (level ^ 85) << 8 | 255);
}
END_TEST

/* Every edge of the fan runs through the middles of samples. A crack would show the background, and
 * an overlap would blend twice. */
START_TEST(faces_that_share_an_edge_cover_each_sample_once)
{
    static const int ring[][2] = {{-1, -1}, {0, -1}, {1, -1}, {1, 0},
                                  {1, 1},   {0, 1},  {-1, 1}, {-1, 0}};
    char text[8 * 80], *end = text;
    for (int i = 0; i < 8; i++) {
        const int *a = ring[(i + i % 2) % 8], *b = ring[(i + 1 - i % 2) % 8];
        end += sprintf(end, "3 0x3FF0000 0.5 0.5 0 %g %g 0 %g %g 0\n", 0.5 + 20 * a[0],
                       0.5 + 20 * a[1], 0.5 + 20 * b[0], 0.5 + 20 * b[1]);
    }
    ew_image image = from_front(text, exact);
    ck_assert_uint_eq(count_color(image, 0xFF000080), 40 * 40);
    ck_assert_uint_eq(pixel_at(image, 12, 12), 0xFF000080); /* the top left rule */
    ck_assert_uint_eq(pixel_at(image, 52, 52), 0);
}
END_TEST

/* Sheets of alpha 5/255, at one depth or at many. */
START_TEST(every_layer_of_glass_is_blended)
{
    char text[100 * 80], *end = text;
    end += sprintf(end, "0 !COLOUR Mist CODE 900 VALUE #FF0000 EDGE #000000 ALPHA 5\n");
    for (int i = 0; i < 90; i++)
        end += sprintf(end, "3 900 -%d -20 %d 20 -20 %d 0 20 %d\n", 20 + i, i * _i, i * _i, i * _i);
    uint32_t alpha = (uint32_t)lround(255 * (1 - pow(250 / 255.0, 90)));
    ck_assert_uint_eq(pixel_at(from_front(text, exact), 32, 32), 0xFF000000 | alpha);
}
END_TEST

START_TEST(ldraw_glass_tints_what_is_behind_it)
{
    const char *pane = "4 0x3FF0000 -20 -20 0 20 -20 0 20 20 0 -20 20 0\n";
    uint32_t pixel = pixel_at(from_front(pane, (ew_render_style){{255, 255, 255, 255}}), 32, 32);
    ck_assert_uint_gt(pixel >> 24, 220);
    ck_assert_uint_lt(pixel >> 16 & 255, 30); /* with no tint, it would be 187 */
    ck_assert_uint_eq(pixel_at(from_front(pane, exact), 32, 32), 0xFF000080);
}
END_TEST

START_TEST(only_certified_faces_have_no_back)
{
    const char *away = "0 BFC CERTIFY CCW\n" RED_SQUARE;
    ck_assert_uint_eq(count_color(from_front(away, exact), RED), 0);
    ck_assert_uint_eq(count_color(from_front("0 BFC CERTIFY CW\n" RED_SQUARE, exact), RED), 1600);
    ck_assert_uint_eq(count_color(from_front(RED_SQUARE, exact), RED), 1600);
    ew_render_style both = exact;
    both.two_sided = true;
    ck_assert_uint_eq(count_color(from_front(away, both), RED), 1600);
}
END_TEST

START_TEST(mirrored_and_turned_parts_look_the_same)
{
    const ew_model *plain = one_part("brick-2x2", "4");
    const ew_model *other =
        load_text("other.ldr", _i ? "1 4 0 0 0 -1 0 0 0 1 0 0 0 1 brick-2x2.dat\n"
                                  : "1 4 0 0 0 0 0 1 0 1 0 -1 0 0 brick-2x2.dat\n");
    ew_camera camera = fit_camera(plain, ew_view_default());
    ck_assert_uint_le(count_differences(render_picture(plain, camera, (ew_render_style){0}),
                                        render_picture(other, camera, (ew_render_style){0}), 3),
                      40);
}
END_TEST

static int count_tones(ew_image image, uint32_t row)
{
    int tones = 0;
    for (uint32_t x = 1; x < image.width; x++)
        tones += pixel_at(image, x, row) != pixel_at(image, x - 1, row);
    return tones - 1;
}

START_TEST(a_cylinder_is_shaded_smoothly_or_by_facet)
{
    /* On white, the facets in the highlight would be clipped to one tone. */
    const ew_model *model = one_part("brick-round-2x2", "0x2D0D0D0");
    ew_camera camera = front_camera(model, 256, 5);
    ew_render_style style = {.samples = 1, .no_lines = true};
    ck_assert_int_gt(count_tones(render_picture(model, camera, style), 180), 50);
    style.shading = EW_SHADING_FLAT;
    ck_assert_int_eq(count_tones(render_picture(model, camera, style), 180), 12);
    style.shading = EW_SHADING_NONE;
    ck_assert_int_eq(count_tones(render_picture(model, camera, style), 180), 1);
}
END_TEST

/* The range of brightness across a dome of that finish. */
static int contrast_of(const char *finish)
{
    char text[256];
    snprintf(text, sizeof text,
             "0 !COLOUR Test CODE 900 VALUE #909090 EDGE #333333 %s\n"
             "1 900 0 0 0 1 0 0 0 1 0 0 0 1 dome-4x4.dat\n",
             finish);
    const ew_model *model = load_text("finish.ldr", text);
    ew_view view = ew_view_default();
    view.width = view.height = 128;
    ew_image image = render_picture(model, fit_camera(model, view),
                                    (ew_render_style){.samples = 1, .no_lines = true});
    int least = 255, most = 0;
    for (uint32_t i = 0; i < 128 * 128; i++) {
        uint32_t pixel = pixel_at(image, i % 128, i / 128);
        least = pixel && brightness(pixel) < least ? brightness(pixel) : least;
        most = brightness(pixel) > most ? brightness(pixel) : most;
    }
    return most - least;
}

START_TEST(finishes_run_from_mirror_to_glow)
{
    static const char *const finishes[] = {"CHROME", "METAL",  "PEARLESCENT",
                                           "",       "RUBBER", "LUMINANCE 255"};
    int above = 256;
    for (size_t i = 0; i < EW_COUNT(finishes); i++) {
        int contrast = contrast_of(finishes[i]);
        ck_assert_msg(contrast < above, "'%s' has %d after %d", finishes[i], contrast, above);
        above = contrast;
    }
}
END_TEST

/* ---- Lines ---- */

START_TEST(a_line_has_its_width)
{
    static const float widths[] = {0.25f, 1, 2.5f, 12};
    ew_image image = from_front("2 0x2000000 -100 -13 0 100 13 0\n",
                                (ew_render_style){.line_width = widths[_i], .samples = 4});
    ck_assert_double_eq_tol(covered_area(image) / hypot(64, 64 * 0.13), widths[_i], 0.04);
}
END_TEST

START_TEST(a_line_wins_on_its_face_and_hides_behind_it)
{
    const char *lines = "2 0x2000000 -15 -10 0 15 12 0\n";
    char text[256];
    snprintf(text, sizeof text, "%s%s2 0x200FF00 -9 9 0.5 9 -9 0.5\n", RED_SQUARE, lines);
    const ew_model *alone = load_text("alone.ldr", lines), *both = load_text("both.ldr", text);
    ew_render_style style = exact;
    style.line_width = 2;
    uint64_t seed = 2;
    for (int i = 0; i < 12; i++) {
        ew_view view = ew_view_default();
        view.latitude = random_between(&seed, -45, 45);
        view.longitude = random_between(&seed, -40, 40);
        view.ortho = i % 2;
        ew_camera camera = fit_camera(both, view);
        ew_image image = render_picture(both, camera, style);
        ck_assert_uint_eq(count_color(image, BLACK),
                          count_color(render_picture(alone, camera, style), BLACK));
        ck_assert_uint_gt(count_color(image, BLACK), 300);
        ck_assert_uint_eq(count_color(image, GREEN), 0);
    }
}
END_TEST

/* Each black line covers one row of samples, by half: a quarter of its pixel. */
START_TEST(a_faint_line_is_blended_in_its_place_among_glass)
{
    const char *text = "4 0x3FFFFFF -20 -20 0 20 -20 0 20 20 0 -20 20 0\n"
                       "2 0x2000000 -15 -9.75 -5 15 -9.75 -5\n"
                       "2 0x2000000 -15 10.25 5 15 10.25 5\n";
    ew_image image = from_front(
        text, (ew_render_style){{255, 255, 255, 255}, EW_SHADING_NONE, .line_width = 0.25f});
    ck_assert_uint_eq(pixel_at(image, 32, 22), 0xE0E0E0FF); /* 191/255 of the light */
    ck_assert_uint_eq(pixel_at(image, 32, 42), 0xF0F0F0FF); /* half as much is lost */
}
END_TEST

START_TEST(a_conditional_line_shows_when_its_controls_are_on_one_side)
{
    ew_render_style style = exact;
    style.conditional = (ew_conditional)_i;
    ew_image image = from_front(DEEP_LINE "5 0x2FF0000 -10.3 -20 0 -10.3 20 0 -5 0 5 -5 0 -5\n"
                                          "5 0x200FF00 10.3 -20 0 10.3 20 0 5 0 5 15 0 5\n",
                                style);
    ck_assert_int_le(abs((int)count_color(image, RED) - 40), 1);
    ck_assert_uint_eq(count_color(image, GREEN), 0);
}
END_TEST

START_TEST(a_face_seen_edge_on_keeps_its_outline)
{
    ew_image image = from_front(DEEP_LINE "5 0x2FF0000 9.3 -20 -3 9.3 20 -3 5 0 -8 9.3 0 3\n"
                                          "5 0x2FF0000 9.3 -20 3 9.3 20 3 9.3 0 -3 5 0 8\n",
                                exact);
    ck_assert_int_le(abs((int)count_color(image, RED) - 40), 1);
}
END_TEST

START_TEST(edges_show_on_dark_parts)
{
    static const char *const colors[] = {"0", "0x2000000", "0x2333333", "0x2202060", "0x2403020"};
    const ew_model *model = one_part("brick-2x2", colors[_i]);
    ew_camera camera = fit_camera(model, ew_view_default());
    ew_image image = render_picture(model, camera, (ew_render_style){.line_width = 3});
    ew_vec3 edge = ew_camera_project(&camera, (ew_vec3){20, 12, -20});
    int ink = brightness(pixel_at(image, edge.x, edge.y));
    ck_assert_int_ge(abs(ink - brightness(pixel_at(image, edge.x - 8, edge.y))), 25);
    ck_assert_int_ge(abs(ink - brightness(pixel_at(image, edge.x + 8, edge.y))), 25);
}
END_TEST

static double total_brightness(ew_image image)
{
    double sum = 0;
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++)
            sum += brightness(pixel_at(image, x, y)) * (pixel_at(image, x, y) & 255);
    return sum;
}

START_TEST(lines_thin_out_on_a_distant_model)
{
    const ew_model *model = load_model(source_path("samples/models/lighthouse.mpd"));
    ew_view view = ew_view_default();
    view.width = view.height = 64;
    ew_camera camera = fit_camera(model, view);
    double bare =
        total_brightness(render_picture(model, camera, (ew_render_style){.no_lines = true}));
    double thinned = total_brightness(render_picture(model, camera, (ew_render_style){0}));
    double full =
        total_brightness(render_picture(model, camera, (ew_render_style){.line_width = 1}));
    ck_assert(0.8 * bare < thinned && thinned < 0.99 * bare);
    ck_assert_double_lt(full, 0.7 * bare);
}
END_TEST

START_TEST(sparse_lines_are_not_thinned_by_a_lack_of_faces)
{
    ew_image image = from_front("2 0x2000000 -100 0.5 0 100 0.5 0\n3 4 90 9 0 91 9 0 90 10 0\n",
                                (ew_render_style){0});
    ck_assert_uint_eq(count_color(image, BLACK), 64);
}
END_TEST

/* ---- Prints and steps ---- */

/* A square of side 40 under a PNG of four texels, printed by the given method. */
static const ew_model *printed(const ew_rgba texels[4], const char *method)
{
    FILE *file = fopen(scratch_path("print.png"), "wb");
    ck_assert_ptr_nonnull(file);
    ASSERT_OK(ew_png_write(file, &(ew_image){(ew_rgba *)texels, 2, 2}, &test_error));
    fclose(file);
    char text[256];
    snprintf(text, sizeof text, "0 !TEXMAP START %s print.png\n" RED_SQUARE "0 !TEXMAP END\n",
             method);
    return load_text("printed.ldr", text);
}

static const ew_rgba quarters[] = {
    {0, 255, 0, 255}, {0, 0, 255, 255}, {9, 9, 9, 0}, {0, 0, 0, 255}};

START_TEST(a_print_lies_over_the_colour)
{
    const ew_model *model = printed(quarters, "PLANAR -10 -10 0 10 -10 0 -10 10 0");
    ew_image image = render_picture(model, front_camera(model, 64, 1), exact);
    ck_assert_uint_eq(pixel_at(image, 23, 23), GREEN);
    ck_assert_uint_eq(pixel_at(image, 40, 23), BLUE);
    ck_assert_uint_eq(pixel_at(image, 23, 40), RED); /* a clear texel */
    ck_assert_uint_eq(pixel_at(image, 40, 40), BLACK);
    ck_assert_uint_eq(pixel_at(image, 44, 23), RED);                          /* beside the print */
    ck_assert_int_le(color_distance(pixel_at(image, 31, 23), 0x00C4B3FF), 2); /* 55% and 45% */
}
END_TEST

START_TEST(a_print_is_right_in_perspective)
{
    const ew_model *model = printed(quarters, "PLANAR -20 -20 0 20 -20 0 -20 20 0");
    ew_view view = ew_view_default();
    view.longitude = 60;
    view.fov_degrees = 100;
    ew_camera camera = fit_camera(model, view);
    ew_vec3 between = ew_camera_project(&camera, (ew_vec3){0, -15, 0});
    ew_image image = render_picture(model, camera, exact);
    ck_assert_int_le(color_distance(pixel_at(image, between.x, between.y), 0x00BCBCFF), 4);
}
END_TEST

START_TEST(a_distant_print_is_averaged)
{
    const ew_rgba checks[] = {
        {0, 0, 0, 255}, {255, 255, 255, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}};
    const ew_model *model = printed(checks, "PLANAR 0.1 0.1 0 0.6 0.1 0 0.1 0.6 0");
    ew_image image = render_picture(model, front_camera(model, 64, 1), exact);
    ck_assert_int_le(color_distance(pixel_at(image, 32, 32), 0xBCBCBCFF), 2);
}
END_TEST

START_TEST(steps_build_up_and_earlier_ones_fade)
{
    const ew_model *model =
        load_text("steps.ldr", "4 0x2FF0000 -30 0 0 -10 0 0 -10 9 0 -30 9 0\n0 STEP\n"
                               "4 0x200FF00 -10 0 0 10 0 0 10 9 0 -10 9 0\n0 STEP\n"
                               "4 0x20000FF 10 0 0 30 0 0 30 9 0 10 9 0\n");
    ew_selection second = ew_select_all(model);
    second.step = 1;
    ew_render_style style = exact;
    style.fade = 0.5f;
    ew_image image = render_selection(model, front_camera(model, 64, 1), second, style);
    ck_assert_uint_eq(pixel_at(image, 12, 36), 0xF87878FF);
    ck_assert_uint_eq(pixel_at(image, 32, 36), GREEN);
    ck_assert_uint_eq(pixel_at(image, 52, 36), 0);
}
END_TEST

/* ---- The interface ---- */

START_TEST(bad_arguments_are_refused)
{
    const ew_model *model = load_text("square.ldr", RED_SQUARE);
    ew_renderer *renderer = restart_renderer(EW_BACKEND_AUTO, 1);
    ew_camera camera = front_camera(model, 64, 1), flat = camera;
    flat.far = flat.near;
    ew_selection all = ew_select_all(model), nowhere = {model->group_count};
    ew_image image;
#define REFUSED(...)                                                                               \
    ck_assert_int_eq(ew_render(&image, renderer, __VA_ARGS__, &test_error), EW_BAD_ARGUMENT)
    REFUSED(&camera, &all, &exact);
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    REFUSED(&flat, &all, &exact);
    REFUSED(&camera, &nowhere, &exact);
    REFUSED(&camera, &all, &(ew_render_style){.samples = EW_MAX_SAMPLES + 1});
    REFUSED(&camera, &all, &(ew_render_style){.line_width = NAN});
}
END_TEST

START_TEST(libpng_reads_back_what_is_written)
{
    static const uint32_t sizes[][2] = {{1, 1}, {333, 217}, {EW_MAX_TEXTURE_SIDE, 5}};
    ew_arena arena = {0};
    ew_image image = {NULL, sizes[_i][0], sizes[_i][1]};
    size_t size = (size_t)image.width * image.height * sizeof(ew_rgba);
    uint8_t *bytes = ew_arena_alloc(&arena, size, 1);
    uint64_t seed = 3;
    for (size_t i = 0; i < size; i++)
        bytes[i] = i / 999 % 2 ? 7 : (uint8_t)random_between(&seed, 0, 255);
    image.pixels = (ew_rgba *)bytes;
    char *png;
    size_t png_size;
    FILE *stream = open_memstream(&png, &png_size);
    ASSERT_OK(ew_png_write(stream, &image, &test_error));
    fclose(stream);
    ew_image read;
    ASSERT_OK(ew_image_decode(&read, &(size_t){0}, &arena, (ew_bytes){png, png_size}, "png",
                              &test_error));
    ck_assert(read.width == image.width && read.height == image.height);
    ck_assert(!memcmp(read.pixels, bytes, size));
    free(png);
    ew_arena_free(&arena);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("pictures");
    tcase_add_test(tests, a_square_has_its_own_colour_and_place);
    tcase_add_loop_test(tests, alpha_is_coverage_and_leaves_no_fringe, 0, 4);
    tcase_add_test(tests, the_background_shows_beside_and_through);
    tcase_add_loop_test(tests, every_level_comes_back_from_linear_light, 0, 2);
    tcase_add_test(tests, faces_that_share_an_edge_cover_each_sample_once);
    tcase_add_loop_test(tests, every_layer_of_glass_is_blended, 0, 2);
    tcase_add_test(tests, ldraw_glass_tints_what_is_behind_it);
    tcase_add_test(tests, only_certified_faces_have_no_back);
    tcase_add_loop_test(tests, mirrored_and_turned_parts_look_the_same, 0, 2);
    tcase_add_test(tests, a_cylinder_is_shaded_smoothly_or_by_facet);
    tcase_add_test(tests, finishes_run_from_mirror_to_glow);
    tcase_add_loop_test(tests, a_line_has_its_width, 0, 4);
    tcase_add_test(tests, a_line_wins_on_its_face_and_hides_behind_it);
    tcase_add_test(tests, a_faint_line_is_blended_in_its_place_among_glass);
#ifdef HAVE_OPENGL
    tcase_add_loop_test(tests, a_conditional_line_shows_when_its_controls_are_on_one_side, 0, 2);
#else
    tcase_add_test(tests, a_conditional_line_shows_when_its_controls_are_on_one_side);
#endif
    tcase_add_test(tests, a_face_seen_edge_on_keeps_its_outline);
    tcase_add_loop_test(tests, edges_show_on_dark_parts, 0, 5);
    tcase_add_test(tests, lines_thin_out_on_a_distant_model);
    tcase_add_test(tests, sparse_lines_are_not_thinned_by_a_lack_of_faces);
    tcase_add_test(tests, a_print_lies_over_the_colour);
    tcase_add_test(tests, a_print_is_right_in_perspective);
    tcase_add_test(tests, a_distant_print_is_averaged);
    tcase_add_test(tests, steps_build_up_and_earlier_ones_fade);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_loop_test(tests, libpng_reads_back_what_is_written, 0, 3);
    Suite *suite = suite_create("render");
    suite_add_tcase(suite, tests);
    return suite;
}
