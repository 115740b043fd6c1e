/* Frames, warps for cameras and pages, through the public interface. */
#include "tests/support/pictures.h"

#include <math.h>
#include <stdlib.h>

/* Boxes of side 20. "leg" has two steps and is placed in red; "none" holds nothing. */
static const char table[] = "0 FILE table.ldr\n"
                            "1 4 0 0 0 1 0 0 0 1 0 0 0 1 leg.ldr\n"
                            "1 16 0 0 0 1 0 0 0 1 0 0 0 1 none.ldr\n"
                            "1 16 100 0 0 -1 0 0 0 1 0 0 0 1 leg.ldr\n"
                            "0 FILE leg.ldr\n"
                            "1 16 0 0 0 10 0 0 0 20 0 0 0 10 box.dat\n"
                            "0 STEP\n"
                            "1 16 0 20 0 10 0 0 0 20 0 0 0 10 box.dat\n"
                            "0 FILE none.ldr\n";

static const char square[] = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

static ew_color color_of(const char *text)
{
    ew_color color;
    ASSERT_OK(ew_color_parse(&color, text, NULL, &test_error));
    return color;
}

static ew_frame only_frame(const ew_model *model, ew_view view)
{
    ew_frame_options options = ew_frame_default();
    options.views = &view;
    options.view_count = 1;
    ew_frames frames;
    ASSERT_OK(ew_model_frames(&frames, model, &options, &test_error));
    ck_assert_uint_eq(frames.count, 1);
    ew_frame frame = *frames.items;
    ew_frames_free(&frames);
    return frame;
}

static ew_view front_view(void)
{
    ew_view view = ew_view_default();
    view.latitude = view.longitude = 0;
    view.ortho = true;
    return view;
}

START_TEST(a_submodel_is_selected_in_the_colour_that_it_is_placed_in)
{
    const ew_model *model = load_text("table.mpd", table);
    ew_selection selection;
    ASSERT_OK(ew_select(&selection, model, "LEG", 1, color_of("1"), &test_error));
    ck_assert_str_eq(model->text + model->groups[selection.group].name, "leg.ldr");
    ck_assert_uint_eq(selection.color.code, 4);
    ASSERT_OK(ew_select(&selection, model, NULL, EW_NONE, color_of("1"), &test_error));
    ck_assert_uint_eq(selection.group, model->group_count - 1);
    ck_assert_uint_eq(selection.color.code, 1);
    ew_color any = ew_color_default();
    ck_assert_int_eq(ew_select(&selection, model, "leg", 2, any, &test_error), EW_BAD_ARGUMENT);
    ck_assert_int_eq(ew_select(&selection, model, "arm", 0, any, &test_error), EW_BAD_ARGUMENT);
}
END_TEST

START_TEST(frames_come_by_colour_view_submodel_step_and_turn)
{
    const ew_model *model = load_text("table.mpd", table);
    ew_view views[] = {ew_view_default(), ew_view_default()};
    ew_color colors[] = {color_of("1"), color_of("14")};
    for (int i = 0; i < 2; i++) {
        views[i].width = 100 + i;
        views[i].follow_steps = true;
        views[i].turntable = 3;
    }
    ew_frame_options options = {views, 2, colors, 2, .all_submodels = true, .step = EW_NONE};
    ew_frames frames;
    ASSERT_OK(ew_model_frames(&frames, model, &options, &test_error));
    ck_assert_uint_eq(frames.count, 2 * 2 * (2 + 1) * 3);
    for (size_t i = 0; i < frames.count; i++) {
        const ew_frame *frame = &frames.items[i];
        bool is_leg = i / 3 % 3 < 2;
        ck_assert_uint_eq(frame->turn, i % 3);
        ck_assert_uint_eq(frame->selection.step, i / 3 % 3 == 1);
        ck_assert_uint_eq(frame->selection.group, frames.groups[frame->submodel]);
        ck_assert_uint_eq(frame->selection.group != model->group_count - 1, is_leg);
        ck_assert_uint_eq(frame->camera.width, 100 + i / 9 % 2);
        ck_assert_uint_eq(frame->selection.color.code, is_leg ? 4 : colors[i / 18].code);
    }
    ew_frames_free(&frames);

    views[0].turntable = 100000;
    ew_color many[11] = {0};
    options = (ew_frame_options){views, 1, many, 11, .step = EW_NONE};
    ck_assert_int_eq(ew_model_frames(&frames, model, &options, &test_error), EW_OVER_LIMIT);
}
END_TEST

START_TEST(a_view_with_a_scale_grows_or_is_cut_off)
{
    const ew_model *model = load_text("square.obj", square);
    ew_view view = front_view();
    view.scale = 500;
    ck_assert(!only_frame(model, view).is_cut_off);
    view.scale = 600;
    ck_assert(only_frame(model, view).is_cut_off);
    ew_frames frames;
    ASSERT_OK(
        ew_model_frames(&frames, model, &(ew_frame_options){&view, 1, .grow = true}, &test_error));
    ck_assert_uint_eq(frames.items->camera.width, 600 + 2 * view.margin);
    ck_assert(!frames.items->is_cut_off);
    ew_frames_free(&frames);
}
END_TEST

START_TEST(a_tolerance_in_pixels_goes_by_the_warped_model)
{
    const ew_model *model = load_text("square.obj", square);
    ew_view view = front_view();
    ew_frame_options series = {&view, 1, .step = EW_NONE};
    const char *specs[] = {"twist:axis=x,rate=90", "scale:by=10"};
    ew_warp_options options = {specs, 2, 4, .in_pixels = true};
    ew_model *warped;
    ew_frames frames;
    ASSERT_OK(ew_model_warp(&warped, &frames, model, &options, &series, &test_error));
    float focal = only_frame(warped, view).camera.focal;
    ck_assert_float_eq_tol(frames.items->camera.focal, focal, focal / 100);
    float pixels = ew_model_straying(warped) * focal;
    ck_assert_msg(pixels > 2 && pixels <= 4, "it strays by %g pixels", pixels);
    ew_frames_free(&frames);
    ew_model_free(warped);

    specs[1] = "screen-fisheye:centre=256,256,radius=100,magnification=2";
    view.turntable = 2;
    ck_assert_int_eq(ew_model_warp(&warped, &frames, model, &options, &series, &test_error),
                     EW_BAD_ARGUMENT);
}
END_TEST

/* Dicing gives each placement of "leg" a group of its own, so the source's numbers do not hold. */
START_TEST(the_frames_of_a_lens_select_groups_of_the_result)
{
    const ew_model *model = load_text("table.mpd", table);
    const char *specs[] = {"scale:by=2",
                           "screen-fisheye:centre=256,256,radius=300,magnification=2"};
    ew_model *warped;
    ew_frames frames;
    ASSERT_OK(ew_model_warp(&warped, &frames, model, &(ew_warp_options){specs + _i, 2 - _i}, NULL,
                            &test_error));
    ck_assert_uint_gt(warped->group_count, model->group_count);
    ck_assert_uint_eq(frames.count, 1);
    ck_assert_uint_eq(frames.items->selection.group, warped->group_count - 1);
    ew_frames_free(&frames);
    ew_model_free(warped);
}
END_TEST

START_TEST(a_free_camera_keeps_the_eye_of_its_view)
{
    ew_view view = ew_view_default();
    view.free_camera = true;
    view.eye.z = 7;
    ck_assert_float_eq(only_frame(load_text("square.obj", square), view).camera.eye.z, 7);
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    const ew_model *model = load_text("square.obj", square);
    ck_assert(ew_group_is_empty(model, ew_model_find_group(model, "absent")));
    ew_view view = ew_view_default();
    ew_frame frame = only_frame(model, view);
    view.turntable = UINT32_MAX;
    ew_frames frames;
    ew_frame_options series = {&view, 1, .camera = &frame.camera};
    ck_assert_int_eq(ew_model_frames(&frames, model, &series, &test_error), EW_OVER_LIMIT);

    ew_layout *layout;
    ew_layout_options options = ew_layout_default();
    ew_page page;
    ew_image image;
    ASSERT_OK(ew_layout_new(&layout, model));
    ASSERT_OK(ew_page_draw(&page, layout, &frame, &options, &test_error));
    ck_assert_int_eq(ew_page_fill(&image, NULL, &page, &frame.selection, &test_error),
                     EW_BAD_ARGUMENT);
    options.true_scale = 1; /* in perspective */
    ck_assert_int_eq(ew_page_draw(&page, layout, &frame, &options, &test_error), EW_BAD_ARGUMENT);
    ew_layout_free(layout);
}
END_TEST

/* A box of 20 LDU is 8 mm, and at 5:1 covers 200 pixels each way in the three square views. Its
 * isometric view is a hexagon of the square root of 3 times that area. */
START_TEST(a_filled_sheet_has_its_true_scale)
{
    const ew_model *model = load_text("box.ldr", "1 4 0 0 0 10 0 0 0 20 0 0 0 10 box.dat\n");
    ew_frame frame = only_frame(model, ew_view_default());
    ew_layout_options options = ew_layout_default();
    options.sheet = true;
    options.paper_width_mm = 297;
    options.paper_height_mm = 210;
    options.true_scale = 5;
    ew_layout *layout;
    ew_page page;
    ASSERT_OK(ew_layout_new(&layout, model));
    ASSERT_OK(ew_page_draw(&page, layout, &frame, &options, &test_error));
    ck_assert_uint_eq(page.drawing_count, EW_SHEET_VIEWS);
    ck_assert_float_eq_tol(page.drawings->camera.width * page.mm_per_pixel, 297, 0.1);

    ew_renderer *renderer = restart_renderer(EW_BACKEND_AUTO, 1);
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ew_image fill, lines;
    ASSERT_OK(ew_page_fill(&fill, renderer, &page, &frame.selection, &test_error));
    ck_assert_double_eq_tol(covered_area(fill) / (2 * 2 * 200 * 200), 3 + sqrt(3), 0.01);
    ASSERT_OK(ew_page_render(&lines, NULL, &page, &frame.selection, &test_error));
    ck_assert_double_eq_tol(covered_area(lines) / 200, 3 * 4 + 9 * sqrt(2.0 / 3), 1);
    free(lines.pixels);
    free(fill.pixels);
    ew_layout_free(layout);
}
END_TEST

START_TEST(options_with_anything_in_their_reserved_room_are_refused)
{
    const ew_model *model = load_text("square.obj", square);
    ew_reserved used = {.words[7] = 1};
    ew_view view = ew_view_default();
    ew_frame frame = only_frame(model, view);
    ew_layout *layout;
    ASSERT_OK(ew_layout_new(&layout, model));
    ew_layout_options nested = ew_layout_default();
    nested.draw.reserved = view.reserved = used;
    ew_loader *loader;
    ew_model *diced;
    ew_frames frames;
    ew_page page;
    ew_error *error = &test_error;
    ew_status statuses[] = {
        ew_loader_new(&loader, &(ew_load_options){.reserved = used}, error),
        ew_camera_fit(&frame.camera, model, frame.selection.group, &view, error),
        ew_model_frames(&frames, model, &(ew_frame_options){.reserved = used}, error),
        ew_model_dice(&diced, model, &(ew_dice_options){.reserved = used}, error),
        ew_model_warp(&diced, &frames, model, &(ew_warp_options){.reserved = used}, NULL, error),
        ew_page_draw(&page, layout, &frame, &(ew_layout_options){.reserved = used}, error),
        ew_page_draw(&page, layout, &frame, &nested, error),
        ew_export(stdout, model, &frame.selection, &(ew_export_options){.reserved = used}, error),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        ck_assert_int_eq(statuses[i], EW_BAD_ARGUMENT);
    ew_layout_free(layout);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("frames");
    tcase_add_test(tests, a_submodel_is_selected_in_the_colour_that_it_is_placed_in);
    tcase_add_test(tests, frames_come_by_colour_view_submodel_step_and_turn);
    tcase_add_test(tests, a_view_with_a_scale_grows_or_is_cut_off);
    tcase_add_test(tests, a_tolerance_in_pixels_goes_by_the_warped_model);
    tcase_add_loop_test(tests, the_frames_of_a_lens_select_groups_of_the_result, 0, 2);
    tcase_add_test(tests, a_free_camera_keeps_the_eye_of_its_view);
    tcase_add_test(tests, wrong_arguments_are_refused);
    tcase_add_test(tests, a_filled_sheet_has_its_true_scale);
    tcase_add_test(tests, options_with_anything_in_their_reserved_room_are_refused);
    Suite *suite = suite_create("frames");
    suite_add_tcase(suite, tests);
    return suite;
}
