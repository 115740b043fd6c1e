/* Compares pictures of the library's parts, smooth and as authored, through one camera. Smoothing
 * moves things a few pixels, so whatever one picture shows, the other must show nearby.
 *
 * EDGEWISE_SWEEP=N takes every Nth part in place of a sample, and lists each that differs. */
#include "base/vec.h"
#include "tests/support/pictures.h"

#include <stdlib.h>
#include <string.h>

#define SIDE 320
#define SAMPLE_STRIDE 199

/* Pixels. A 16-gon that fills the picture bulges by 3. */
#define REACH 4

/* Pixels of one picture. Lines and slivers of prints come and go between samples, a ball bulges
 * further than the reach, and so does the corner of a notch that cuts a wall at a slant. */
#define MOST_CRACKS 12
#define MOST_STRAY 480

typedef struct {
    ew_image image;
    ew_aovs aovs;
} picture;

typedef struct {
    size_t cracks;       /* where something further back shows, or the background */
    size_t bumps;        /* where something new stands in front */
    size_t gained, lost; /* colours of faces and lines */
} differences;

static picture take_picture(ew_renderer *renderer, const ew_model *model, const ew_camera *camera)
{
    ew_render_style style = {.shading = EW_SHADING_NONE, .samples = 1, .line_width = 2.5f};
    ew_selection all = ew_select_all(model);
    picture taken;
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ASSERT_OK(ew_render(&taken.image, renderer, camera, &all, &style, &test_error));
    ASSERT_OK(
        ew_render_aovs(&taken.aovs, renderer, camera, &all, &style, EW_AOV_DEPTH, &test_error));
    return taken;
}

static float depth_at(const picture *taken, int x, int y)
{
    bool is_within = x >= 0 && x < SIDE && y >= 0 && y < SIDE;
    return is_within && taken->aovs.depths[y * SIDE + x] ? taken->aovs.depths[y * SIDE + x]
                                                         : FLT_MAX;
}

static bool has_color_near(const picture *taken, int x, int y, ew_rgba color)
{
    for (int v = y - REACH; v <= y + REACH; v++)
        for (int u = x - REACH; u <= x + REACH; u++)
            if (u >= 0 && u < SIDE && v >= 0 && v < SIDE &&
                color_distance(pixel_at(taken->image, u, v),
                               (uint32_t)color.r << 24 | color.g << 16 | color.b << 8 | color.a) <
                    48)
                return true;
    return false;
}

static void compare_pixel(differences *found, const picture *authored, const picture *smooth, int x,
                          int y, float slack)
{
    ew_rgba before = authored->image.pixels[y * SIDE + x],
            after = smooth->image.pixels[y * SIDE + x];
    if (memcmp(&before, &after, sizeof before) != 0) {
        found->gained += !has_color_near(authored, x, y, after);
        found->lost += !has_color_near(smooth, x, y, before);
    }
    float depth = depth_at(smooth, x, y), nearest = FLT_MAX, farthest = 0;
    if (fabsf(depth - depth_at(authored, x, y)) <= slack)
        return;
    for (int v = y - REACH; v <= y + REACH; v++)
        for (int u = x - REACH; u <= x + REACH; u++) {
            nearest = ew_min(nearest, depth_at(authored, u, v));
            farthest = ew_max(farthest, depth_at(authored, u, v));
        }
    found->cracks += depth > farthest + slack;
    found->bumps += depth < nearest - slack;
}

static differences compare_view(ew_renderer *renderer, const ew_model *model, float latitude,
                                float longitude)
{
    ew_view view = {SIDE, SIDE, latitude, longitude, 30, .margin = 2 * REACH, .ortho = true};
    ew_camera camera = fit_camera(model, view);
    ew_smooth_options options = ew_smooth_default();
    options.camera = &camera;
    ew_model *smooth;
    ASSERT_OK(ew_model_smooth(&smooth, model, &options, &test_error));
    differences found = {0};
    if (!smooth)
        return found;
    picture two[] = {take_picture(renderer, model, &camera),
                     take_picture(renderer, smooth, &camera)};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            compare_pixel(&found, &two[0], &two[1], x, y, 3 * REACH / camera.focal);
    for (int i = 0; i < 2; i++) {
        free(two[i].image.pixels);
        ew_aovs_free(&two[i].aovs);
    }
    ew_model_free(smooth);
    return found;
}

static bool is_sound(ew_renderer *renderer, const ew_model *model, bool lists_all)
{
    static const float views[][2] = {{30, 40}, {-35, 205}};
    bool is_sound = true;
    for (size_t v = 0; v < 2 && !ew_model_is_empty(model); v++) {
        differences found = compare_view(renderer, model, views[v][0], views[v][1]);
        size_t stray = found.cracks + found.bumps + found.gained + found.lost;
        bool passes = found.cracks <= MOST_CRACKS && stray <= MOST_STRAY;
        if (!passes || (lists_all && stray))
            printf("%s from %g,%g: %zu cracks %zu bumps %zu gained %zu lost\n", model->name,
                   views[v][0], views[v][1], found.cracks, found.bumps, found.gained, found.lost);
        is_sound &= passes;
    }
    return is_sound;
}

START_TEST(smoothing_opens_no_crack_and_tears_no_print)
{
    const char *sweep = getenv("EDGEWISE_SWEEP");
    size_t stride = sweep ? strtoul(sweep, NULL, 10) : SAMPLE_STRIDE, count = 0, faulty = 0;
    ck_assert_uint_gt(stride, 0);
    char library[4096], parts[4096];
    snprintf(library, sizeof library, "%s/ldraw", getenv("EDGEWISE_DATA"));
    snprintf(parts, sizeof parts, "%s/ldraw/parts", getenv("EDGEWISE_DATA"));
    ew_load_options load = {(const char *[]){library}, 1};
    ew_input_options listing = ew_input_default();
    ew_loader *loader;
    ew_inputs *inputs;
    ASSERT_OK(ew_loader_new(&loader, &load, &test_error));
    ASSERT_OK(ew_inputs_new(&inputs, loader, &listing));
    ASSERT_OK(ew_inputs_add(inputs, parts, &test_error));
    ew_renderer *renderer = restart_renderer(EW_BACKEND_CPU, 1);
    for (size_t i = 0; i < ew_inputs_count(inputs); i += stride, count++) {
        ew_model *model;
        ASSERT_OK(ew_inputs_load(&model, inputs, i, NULL, &test_error));
        faulty += !is_sound(renderer, model, sweep);
        ew_model_free(model);
    }
    ew_inputs_free(inputs);
    ew_loader_free(loader);
    printf("%zu of %zu parts differ too much\n", faulty, count);
    fflush(stdout);
    ck_assert_uint_gt(count, 0);
    ck_assert_uint_le(faulty, count / 200);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("curves of the library");
    TCase *tests = picture_case("sweep");
    if (getenv("EDGEWISE_DATA"))
        tcase_add_test(tests, smoothing_opens_no_crack_and_tears_no_print);
    else
        puts("skipped: EDGEWISE_DATA is not set");
    suite_add_tcase(suite, tests);
    return suite;
}
