#include "tests/support/pictures.h"

#include "base/arena.h"

#include <stdlib.h>

static ew_renderer *renderer;
static ew_arena kept;

static void end_test(void)
{
    ew_renderer_free(renderer);
    renderer = NULL;
    ew_arena_free(&kept);
}

TCase *picture_case(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, NULL, end_test);
    return tests;
}

ew_renderer *restart_renderer(ew_backend backend, uint32_t threads)
{
    ew_renderer_free(renderer);
    ASSERT_OK(ew_renderer_new(&renderer, backend, threads));
    return renderer;
}

const ew_model *one_part(const char *name, const char *color)
{
    char text[256];
    snprintf(text, sizeof text, "1 %s 0 0 0 1 0 0 0 1 0 0 0 1 %s.dat\n", color, name);
    return load_text("part.ldr", text);
}

ew_camera fit_camera(const ew_model *model, ew_view view)
{
    ew_camera camera;
    ASSERT_OK(ew_camera_fit(&camera, model, model->group_count - 1, &view, &test_error));
    return camera;
}

ew_camera front_camera(const ew_model *model, uint32_t side, float scale)
{
    ew_view view = ew_view_default();
    view.width = view.height = side;
    view.free_camera = view.ortho = true;
    view.eye.z = -1000;
    view.scale = scale;
    return fit_camera(model, view);
}

ew_image render_selection(const ew_model *model, ew_camera camera, ew_selection selection,
                          ew_render_style style)
{
    if (!renderer)
        restart_renderer(EW_BACKEND_AUTO, 2);
    ew_image image;
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(ew_render(&image, renderer, &camera, &selection, &style, &test_error));
    ew_rgba *pixels = image.pixels;
    image.pixels = ew_arena_copy(&kept, pixels, (size_t)image.width * image.height, sizeof *pixels);
    free(pixels);
    ck_assert_ptr_nonnull(image.pixels);
    return image;
}

ew_image render_picture(const ew_model *model, ew_camera camera, ew_render_style style)
{
    return render_selection(model, camera, ew_select_all(model), style);
}

static uint32_t as_number(ew_rgba color)
{
    return (uint32_t)color.r << 24 | (uint32_t)color.g << 16 | (uint32_t)color.b << 8 | color.a;
}

uint32_t pixel_at(ew_image image, uint32_t x, uint32_t y)
{
    return as_number(image.pixels[(size_t)y * image.width + x]);
}

int brightness(uint32_t pixel)
{
    return (int)((pixel >> 24) + (pixel >> 16 & 255) + (pixel >> 8 & 255)) / 3;
}

int color_distance(uint32_t a, uint32_t b)
{
    int most = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        int distance = abs((int)(a >> shift & 255) - (int)(b >> shift & 255));
        most = distance > most ? distance : most;
    }
    return most;
}

size_t count_differences(ew_image a, ew_image b, int tolerance)
{
    ck_assert(a.width == b.width && a.height == b.height);
    size_t count = 0;
    for (size_t i = 0; i < (size_t)a.width * a.height; i++)
        count += color_distance(as_number(a.pixels[i]), as_number(b.pixels[i])) > tolerance;
    return count;
}

size_t count_color(ew_image image, uint32_t color)
{
    size_t count = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        count += as_number(image.pixels[i]) == color;
    return count;
}

double covered_area(ew_image image)
{
    double sum = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        sum += image.pixels[i].a;
    return sum / 255;
}
