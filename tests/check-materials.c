/* Each feature of a material, on a square whose every pixel has a closed form: as it is drawn, and
 * after a cache, a warp or an export. */
#include "base/vec.h"
#include "mesh/bake.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/material.h"
#include "tests/support/caches.h"
#include "tests/support/exports.h"
#include "tests/support/pictures.h"
#include "write/png.h"

#include <stdlib.h>

#define SIDE 64
#define TEXELS 32
#define MOST_MODELS 8

/* The flags of a square, besides those of its material. */
enum {
    HAS_TEXTURE = 1 << 8,
    HAS_EMISSION_TEXTURE = 1 << 9,
    HAS_METAL_TEXTURE = 1 << 10,
    IS_TURNED = 1 << 11, /* by a texture transform */
    NOT_IN_MTL = 1 << 12,
    MATERIAL_FLAGS = 255
};

#define PAINTED (EW_PBR | HAS_TEXTURE)
#define BLENDED .alpha_mode = EW_ALPHA_BLEND

/* Texture coordinates run from 0 to 2 across it. */
typedef struct {
    ew_rgba color;
    uint32_t flags, wrap;
    ew_pbr pbr; /* the numbers of textures and the transform are not read */
} square;

static const square squares[] = {
    {{255, 255, 255, 255}, EW_VERTEX_COLORS},
    {{200, 120, 255, 255}, EW_PBR | EW_VERTEX_COLORS},
    {{200, 120, 255, 200}, EW_PBR | EW_VERTEX_COLORS | NOT_IN_MTL, .pbr = {BLENDED}},
    {{200, 120, 255, 64}, EW_PBR, .pbr = {BLENDED}},
    {{128, 128, 128, 255}, PAINTED},
    {{255, 180, 90, 255}, PAINTED | EW_VERTEX_COLORS, EW_REPEAT_U | EW_REPEAT_V},
    {{255, 255, 255, 255}, PAINTED | NOT_IN_MTL, EW_MIRROR_U | EW_REPEAT_V},
    {{255, 255, 255, 255}, PAINTED | NOT_IN_MTL, EW_MIRROR_V},
    {{255, 255, 255, 255}, PAINTED | IS_TURNED, EW_REPEAT_U | EW_REPEAT_V},
    {{255, 255, 255, 255}, PAINTED, EW_REPEAT_U | EW_REPEAT_V, {BLENDED}},
    {{255, 255, 255, 255},
     PAINTED | NOT_IN_MTL,
     EW_REPEAT_U | EW_REPEAT_V,
     {.alpha_mode = EW_ALPHA_MASK, .alpha_cutoff = 0.5f}},
    {{255, 255, 255, 255},
     EW_PBR | EW_VERTEX_COLORS | NOT_IN_MTL,
     .pbr = {.alpha_mode = EW_ALPHA_MASK, .alpha_cutoff = 0.6f}},
};

static ew_arena kept;
static ew_model *owned[MOST_MODELS];
static size_t owned_count;

static const ew_model *own(ew_model *model)
{
    ck_assert_uint_lt(owned_count, MOST_MODELS);
    return owned[owned_count++] = model;
}

static void free_models(void)
{
    while (owned_count)
        ew_model_free(owned[--owned_count]);
    ew_arena_free(&kept);
}

/* Four plain quarters, of which the last is nearly clear. */
static ew_rgba texel_at(int x, int y)
{
    static const ew_rgba quarters[] = {
        {255, 0, 0, 255}, {0, 200, 0, 255}, {40, 80, 255, 192}, {255, 255, 128, 64}};
    return quarters[2 * (y >= TEXELS / 2) + (x >= TEXELS / 2)];
}

static ew_texture make_texture(uint32_t wrap)
{
    ew_rgba pixels[TEXELS * TEXELS];
    for (int i = 0; i < TEXELS * TEXELS; i++)
        pixels[i] = texel_at(i % TEXELS, i / TEXELS);
    ew_bytes png;
    ASSERT_OK(ew_png_encode(&png, &kept, &(ew_image){pixels, TEXELS, TEXELS}, &test_error));
    return (ew_texture){(const uint8_t *)png.data, (uint32_t)png.size, wrap};
}

static const ew_rgba left_color = {255, 30, 0, 255}, right_color = {0, 90, 255, 51};
static const float turn[2][3] = {{0.6f, 0.4f, 0.25f}, {-0.8f, 0.3f, 0.125f}};

/* It faces +z, with y up, and its side is 1. */
static const ew_model *make_square(square given)
{
    static const ew_vec3 points[] = {{0, 1, 0}, {0, 0, 0}, {1, 0, 0}, {1, 1, 0}};
    static const ew_uv uvs[] = {{0, 0}, {0, 2}, {2, 2}, {2, 0}};
    const ew_rgba colors[] = {left_color, left_color, right_color, right_color};
    ew_texture texture = make_texture(given.wrap);
    ew_material material = {ew_color_direct(given.color), given.flags & HAS_TEXTURE ? 0 : EW_NONE,
                            given.flags & MATERIAL_FLAGS};
    ew_pbr pbr = given.pbr;
    pbr.emission_texture = given.flags & HAS_EMISSION_TEXTURE ? 0 : EW_NONE;
    pbr.metal_roughness_texture = given.flags & HAS_METAL_TEXTURE ? 0 : EW_NONE;
    const ew_pbr usual = ew_pbr_default();
    memcpy(pbr.uv_transform, given.flags & IS_TURNED ? turn : usual.uv_transform, sizeof turn);
    ew_soup soup = {points,   &(ew_soup_face){{0, 1, 2, 3}},
                    NULL,     uvs,
                    NULL,     &material,
                    &texture, 4,
                    1,        0,
                    1,        1,
                    colors,   &pbr};
    ew_builder builder;
    ASSERT_OK(ew_builder_start(&builder, "square"));
    builder.model->crease_degrees = 30;
    ew_mesh mesh;
    ASSERT_OK(ew_mesh_bake(&mesh, &soup, (ew_bake_options){30}, builder.arena, &kept));
    ew_placement placement = {EW_IDENTITY};
    uint32_t root;
    ASSERT_OK(ew_builder_mesh(&placement.target, &builder, &mesh));
    ASSERT_OK(ew_builder_color(&placement.color, &builder, EW_INHERITED));
    ASSERT_OK(ew_builder_group(&root, &builder, "square", EW_GROUP_MODEL, &placement, 1, NULL, 0));
    ASSERT_OK(ew_builder_finish(&builder, &test_error));
    return own(builder.model);
}

/* The square fills it. */
static ew_image picture_of(const ew_model *model, ew_shading shading)
{
    ew_view view = ew_view_default();
    view.width = view.height = SIDE;
    view.free_camera = view.ortho = true;
    view.eye = (ew_vec3){0.5f, 0.5f, 10};
    view.target = (ew_vec3){0.5f, 0.5f, 0};
    view.scale = SIDE;
    ew_render_style style = ew_style_default();
    style.background = (ew_rgba){0};
    style.shading = shading;
    style.no_lines = true;
    style.samples = 1;
    return render_picture(model, fit_camera(model, view), style);
}

/* ---- The closed form ---- */

static double channel(ew_rgba color, int k)
{
    return k == 3 ? color.a / 255.0 : light_of(k == 0 ? color.r : k == 1 ? color.g : color.b);
}

/* -1 where filtering may mix two quarters. */
static int texel_along(double place, bool repeats, bool mirrors)
{
    if (fabs(remainder(place, 0.5)) < 2.0 / TEXELS)
        return -1;
    double share = place - floor(place);
    if (mirrors && fmod(floor(place), 2) != 0)
        share = 1 - share;
    return (int)(TEXELS * (repeats || mirrors ? share : fmin(fmax(place, 0), 0.99)));
}

/* False where the pixel is too near a border to say. */
static bool predict(uint32_t *pixel, const square *given, int x, int y)
{
    double across = (x + 0.5) / SIDE, u = 2 * across, v = 2 * (y + 0.5) / SIDE;
    bool turns = given->flags & IS_TURNED;
    int column = texel_along(turns ? turn[0][0] * u + turn[0][1] * v + turn[0][2] : u,
                             given->wrap & EW_REPEAT_U, given->wrap & EW_MIRROR_U);
    int row = texel_along(turns ? turn[1][0] * u + turn[1][1] * v + turn[1][2] : v,
                          given->wrap & EW_REPEAT_V, given->wrap & EW_MIRROR_V);
    double light[4];
    for (int k = 0; k < 4; k++) {
        light[k] = channel(given->color, k);
        if (given->flags & HAS_TEXTURE)
            light[k] *= channel(texel_at(column, row), k);
        if (given->flags & EW_VERTEX_COLORS)
            light[k] *= channel(left_color, k) * (1 - across) + channel(right_color, k) * across;
    }
    uint32_t mode = given->pbr.alpha_mode;
    double alpha = mode == EW_ALPHA_BLEND  ? light[3]
                   : mode == EW_ALPHA_MASK ? light[3] >= given->pbr.alpha_cutoff
                                           : 1;
    *pixel = alpha ? level_of(light[0]) << 24 | level_of(light[1]) << 16 | level_of(light[2]) << 8 |
                         (uint32_t)lround(alpha * 255)
                   : 0;
    return column >= 0 && row >= 0;
}

static void assert_shows(ew_image image, const square *given, int tolerance)
{
    int compared = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            uint32_t wanted, seen = pixel_at(image, x, y);
            if (!predict(&wanted, given, x, y))
                continue;
            compared++;
            if (color_distance(seen, wanted) > tolerance)
                ck_abort_msg("%08X at %d, %d should be %08X", seen, x, y, wanted);
        }
    ck_assert_int_gt(compared, SIDE * SIDE / 2);
}

/* ---- Pictures ---- */

START_TEST(the_base_colour_is_a_product_in_linear_light)
{
    assert_shows(picture_of(make_square(squares[_i]), EW_SHADING_NONE), &squares[_i], 1);
}
END_TEST

START_TEST(an_unlit_material_ignores_the_lights)
{
    square given = squares[_i];
    given.pbr.unlit = 1;
    given.pbr.metallic = 1;
    assert_shows(picture_of(make_square(given), EW_SHADING_SMOOTH), &given, 1);
}
END_TEST

static const square dark = {{60, 50, 40, 255}, EW_PBR, .pbr = {.roughness = 1}};

START_TEST(emission_adds_to_what_is_reflected)
{
    square glowing = dark;
    glowing.flags |= _i ? HAS_EMISSION_TEXTURE : 0;
    memcpy(glowing.pbr.emission, (float[]){0.5f, 0.25f, 0.125f}, sizeof glowing.pbr.emission);
    ew_image without = picture_of(make_square(dark), EW_SHADING_SMOOTH);
    ew_image with = picture_of(make_square(glowing), EW_SHADING_SMOOTH);
    for (int quarter = 0; quarter < 4; quarter++) {
        int x = quarter % 2 * TEXELS / 2 + 8, y = quarter / 2 * TEXELS / 2 + 8;
        uint32_t wanted = 255;
        for (int k = 0; k < 3; k++)
            wanted |= level_of(channel(without.pixels[y * SIDE + x], k) +
                               glowing.pbr.emission[k] * (_i ? channel(texel_at(x, y), k) : 1))
                      << (24 - 8 * k);
        ck_assert_int_le(color_distance(pixel_at(with, x, y), wanted), 1);
    }
}
END_TEST

START_TEST(a_texture_of_metal_and_roughness_is_linear_data)
{
    square mapped = {
        {230, 180, 90, 255}, EW_PBR | HAS_METAL_TEXTURE, .pbr = {.metallic = 1, .roughness = 1}};
    ew_image image = picture_of(make_square(mapped), EW_SHADING_SMOOTH);
    for (int quarter = 0; quarter < 4; quarter++) {
        int x = quarter % 2 * TEXELS / 2 + 8, y = quarter / 2 * TEXELS / 2 + 8;
        square even = {
            mapped.color, EW_PBR,
            .pbr = {.metallic = texel_at(x, y).b / 255.0f, .roughness = texel_at(x, y).g / 255.0f}};
        ew_image wanted = picture_of(make_square(even), EW_SHADING_SMOOTH);
        ck_assert_int_le(color_distance(pixel_at(image, x, y), pixel_at(wanted, x, y)), 1);
    }
    ck_assert_int_gt(color_distance(pixel_at(image, 8, 8), pixel_at(image, 8, 24)), 8);
}
END_TEST

START_TEST(an_unpainted_model_takes_the_one_colour)
{
    ew_model *plain;
    ASSERT_OK(ew_model_unpaint(&plain, make_square(squares[_i])));
    assert_shows(picture_of(own(plain), EW_SHADING_NONE), &(square){ew_color_default().face}, 0);
}
END_TEST

/* ---- Copies ---- */

static ew_status through_cache(const ew_model **copy, const ew_model *model, bool compress)
{
    ew_bytes written = write_cache(&model, 1, compress);
    ew_bytes bytes = {ew_arena_copy(&kept, written.data, written.size, 1), written.size};
    free((void *)written.data);
    ew_cache *cache;
    ew_model *loaded;
    ASSERT_OK(ew_cache_open(&cache, ew_store_of(bytes, "cache"), &test_error));
    ew_status status = ew_cache_load(&loaded, cache, 0, &test_error);
    ew_cache_free(cache);
    *copy = status == EW_OK ? own(loaded) : NULL;
    return status;
}

START_TEST(a_cache_keeps_the_material)
{
    const ew_model *model = make_square(squares[_i]), *copy;
    ASSERT_OK(through_cache(&copy, model, _i % 2));
    assert_same_model(model, copy);
    assert_shows(picture_of(copy, EW_SHADING_NONE), &squares[_i], 1);
}
END_TEST

START_TEST(a_cache_with_a_faulty_material_is_refused)
{
    const ew_model *model = make_square(squares[4]), *copy;
    ew_pbr *pbr = (ew_pbr *)ew_mesh_pbr(model->meshes);
    float *numbers[] = {&pbr->metallic, &pbr->roughness, &pbr->emission[2], &pbr->alpha_cutoff,
                        &pbr->uv_transform[1][2]};
    uint32_t *counts[] = {&pbr->emission_texture, &pbr->metal_roughness_texture, &pbr->alpha_mode};
    if (_i < 5)
        *numbers[_i] = _i % 2 ? -1 : NAN;
    else if (_i < 8)
        *counts[_i - 5] = 3;
    else
        ((ew_run *)model->meshes->runs)->material.color.face.a = 254;
    ck_assert_int_eq(through_cache(&copy, model, false), EW_BAD_INPUT);
}
END_TEST

/* A section is absent, or too short. */
START_TEST(a_flag_counts_only_with_its_section)
{
    const ew_model *model = make_square(squares[1]), *copy;
    ew_mesh *mesh = (ew_mesh *)model->meshes;
    mesh->extra_count = _i ? mesh->extra_count : 0;
    for (uint32_t i = 0; i < mesh->extra_count; i++)
        ((ew_section *)mesh->extras)[i].count--;
    ASSERT_OK(through_cache(&copy, model, false));
    ck_assert(!ew_mesh_pbr(copy->meshes) && !ew_mesh_colors(copy->meshes));
    ck_assert_uint_eq(copy->meshes->runs->material.flags, 0);
}
END_TEST

/* It lifts points along z, which the picture does not show. */
static bool lift(ew_warped *result, const ew_warp *warp, ew_double3 p)
{
    (void)warp;
    *result = (ew_warped){{p.x, p.y, p.z + p.x * p.x}, {{1, 0, 2 * p.x}, {0, 1, 0}, {0, 0, 1}}};
    return true;
}

static ew_nonlinearity lift_bounds(const ew_warp *warp, ew_double3 centre, double radius)
{
    (void)warp;
    return (ew_nonlinearity){1 + 2 * (fabs(centre.x) + radius), 2};
}

START_TEST(dicing_interpolates_as_the_shader_does)
{
    ew_dice_options options = ew_dice_default();
    options.warps = &(ew_warp){"lift", lift, lift_bounds};
    options.warp_count = 1;
    ew_model *diced;
    ASSERT_OK(ew_model_dice(&diced, make_square(squares[_i]), &options, &test_error));
    ck_assert_uint_gt(own(diced)->totals.triangles, 16);
    assert_shows(picture_of(diced, EW_SHADING_NONE), &squares[_i], 2);
}
END_TEST

START_TEST(an_obj_reads_back_the_same)
{
    const ew_model *copy = load_model(export_scratch(make_square(squares[_i]), EW_FORMAT_OBJ));
    ck_assert_uint_eq(copy->note_count, 0);
    if (!(squares[_i].flags & NOT_IN_MTL))
        assert_shows(picture_of(copy, EW_SHADING_NONE), &squares[_i], 1);
}
END_TEST

START_TEST(a_ply_reads_back_the_same)
{
    const ew_model *copy = load_model(export_scratch(make_square(squares[_i]), EW_FORMAT_PLY));
    ck_assert_uint_eq(copy->meshes->vertex_count, 4);
    assert_shows(picture_of(copy, EW_SHADING_NONE), &squares[_i], 2);
}
END_TEST

START_TEST(a_glb_reads_back_the_same)
{
    const ew_model *copy = load_model(export_scratch(make_square(squares[_i]), EW_FORMAT_GLB));
    assert_shows(picture_of(copy, EW_SHADING_NONE), &squares[_i], 1);
}
END_TEST

START_TEST(metal_emission_and_unlit_read_back_the_same)
{
    square given = {{230, 180, 90, 255},
                    PAINTED | HAS_METAL_TEXTURE | HAS_EMISSION_TEXTURE,
                    .pbr = {.metallic = 0.75f, .roughness = 0.5f, .emission = {0.25f, 0, 0.1f}}};
    for (; given.pbr.unlit < 2; given.pbr.unlit++) {
        const ew_model *model = make_square(given);
        const ew_model *copy = load_model(export_scratch(model, _i));
        ck_assert_uint_eq(copy->meshes->texture_count, 1);
        ck_assert_uint_eq(count_differences(picture_of(model, EW_SHADING_SMOOTH),
                                            picture_of(copy, EW_SHADING_SMOOTH), 1),
                          0);
    }
}
END_TEST

Suite *make_suite(void)
{
    int count = EW_COUNT(squares);
    TCase *tests = picture_case("materials");
    tcase_add_checked_fixture(tests, NULL, free_models);
    tcase_add_loop_test(tests, the_base_colour_is_a_product_in_linear_light, 0, count);
    tcase_add_loop_test(tests, an_unlit_material_ignores_the_lights, 1, count);
    tcase_add_loop_test(tests, emission_adds_to_what_is_reflected, 0, 2);
    tcase_add_test(tests, a_texture_of_metal_and_roughness_is_linear_data);
    tcase_add_loop_test(tests, an_unpainted_model_takes_the_one_colour, 0, count);
    tcase_add_loop_test(tests, a_cache_keeps_the_material, 0, count);
    tcase_add_loop_test(tests, a_cache_with_a_faulty_material_is_refused, 0, 9);
    tcase_add_loop_test(tests, a_flag_counts_only_with_its_section, 0, 2);
    tcase_add_loop_test(tests, dicing_interpolates_as_the_shader_does, 0, count);
    tcase_add_loop_test(tests, an_obj_reads_back_the_same, 0, count);
    tcase_add_loop_test(tests, a_ply_reads_back_the_same, 0, 4);
    tcase_add_loop_test(tests, a_glb_reads_back_the_same, 0, count);
    tcase_add_loop_test(tests, metal_emission_and_unlit_read_back_the_same, EW_FORMAT_GLB,
                        EW_FORMAT_PLY);
    Suite *suite = suite_create("materials");
    suite_add_tcase(suite, tests);
    return suite;
}
