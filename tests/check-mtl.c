/* The maps of an MTL: their options, and how they are joined into textures. */
#include "base/image.h"
#include "scene/color.h"
#include "scene/material.h"
#include "tests/support/support.h"

#define SIDE 16

static ew_arena arena;

static void free_arena(void)
{
    ew_arena_free(&arena);
}

static void write_halves(const char *name, uint32_t side, ew_rgba left, ew_rgba right)
{
    ew_rgba *pixels = ew_arena_alloc(&arena, (size_t)side * side, sizeof *pixels);
    for (uint32_t i = 0; i < side * side; i++)
        pixels[i] = i % side < side / 2 ? left : right;
    FILE *file = fopen(scratch_path(name), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){pixels, side, side}, &test_error));
    ck_assert_int_eq(fclose(file), 0);
}

static const ew_rgba orange = {255, 128, 0, 255}, black = {0, 0, 0, 255};

static const ew_model *load_material(const char *text)
{
    write_halves("orange.png", SIDE, orange, orange);
    write_halves("grey.png", SIDE, black, EW_WHITE);
    write_halves("large.png", 4 * SIDE, black, EW_WHITE);
    write_halves("alpha.png", SIDE, (ew_rgba){255, 255, 255, 0}, black);
    write_halves("mixed.png", SIDE, (ew_rgba){10, 100, 200, 255}, (ew_rgba){50, 60, 70, 255});
    write_text("a.mtl", ew_arena_printf(&arena, "newmtl a\r\n%s\r\n", text));
    return load_text("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                              "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
}

static ew_image decode(const ew_texture *texture)
{
    ew_image image;
    ASSERT_OK(ew_image_decode(&image, &(size_t){0}, &arena,
                              (ew_bytes){(const char *)texture->bytes, texture->size}, "texture",
                              &test_error));
    return image;
}

static uint32_t as_number(ew_rgba color)
{
    return (uint32_t)color.r << 24 | color.g << 16 | color.b << 8 | color.a;
}

static uint32_t texel_at(ew_image image, double u)
{
    return as_number(image.pixels[(size_t)(u * image.width)]);
}

static const struct {
    const char *line, *name;
    float scale_u, scale_v, offset_u;
} statements[] = {
    {"-blendu off -blendv on -bm 2 -boost 1 -cc on -imfchan l -mm 0 1 -t 1 2 3 -texres 64 "
     "-type sphere -colorspace sRGB a.png",
     "a.png", 1, 1},
    {"-s 2 a.png", "a.png", 2, 1},
    {"-S 2 3 1 -o -.5 a.png", "a.png", 2, 3, -0.5f},
    {"-s 2 3 01.png", "01.png", 2, 3},
    {"-s 2 7", "7", 2, 1},
    {"-bm 1 2 old maps.png", "2 old maps.png", 1, 1},
    {"-s 2 3 4 5 a.png", "5 a.png", 2, 3},
    {"-mm 0 1 2 a.png", "2 a.png", 1, 1},
    {"-a.png", "-a.png", 1, 1},
    {"-o 1 -my wood.png", "-my wood.png", 1, 1, 1},
    {"wood -s #2.png", "wood -s #2.png", 1, 1},
    {"-new 1 2 -newer on a.png", "a.png", 1, 1},
    {"a b.png -s 2 3 -bm 1", "a b.png", 2, 3},
    {"\"a b.png\" # the wood", "a b.png", 1, 1},
    {"-s 2 \\\r\n a.png", "a.png", 2, 1},
};

START_TEST(each_option_takes_only_its_own_arguments)
{
    write_halves(statements[_i].name, 2, orange, orange);
    const ew_model *model =
        load_material(ew_arena_printf(&arena, "Pr 1\nmap_Kd %s", statements[_i].line));
    ck_assert_uint_eq(model->note_count, 0);
    ck_assert_uint_eq(model->meshes->texture_count, 1);
    const ew_pbr *pbr = ew_mesh_pbr(model->meshes);
    ck_assert_float_eq(pbr->uv_transform[0][0], statements[_i].scale_u);
    ck_assert_float_eq(pbr->uv_transform[1][1], statements[_i].scale_v);
    ck_assert_float_eq(pbr->uv_transform[0][2], statements[_i].offset_u);
}
END_TEST

#define ORANGE "map_Kd orange.png\n"

/* Texels are taken at u = 1/8 and 7/8. */
static const struct {
    const char *text;
    uint32_t color, left, right, alpha_mode, width;
} opacities[] = {
    {ORANGE "map_d grey.png", 0xFFFFFFFF, 0xFF800000, 0xFF8000FF, EW_ALPHA_MASK, SIDE},
    {ORANGE "map_d alpha.png", 0xFFFFFFFF, 0xFF800000, 0xFF8000FF, EW_ALPHA_MASK, SIDE},
    {ORANGE "map_d large.png", 0xFFFFFFFF, 0xFF800000, 0xFF8000FF, EW_ALPHA_MASK, 4 * SIDE},
    {ORANGE "map_d -imfchan l alpha.png", 0xFFFFFFFF, 0xFF8000FF, 0xFF800000, EW_ALPHA_MASK, SIDE},
    {ORANGE "map_d -mm 1 -1 grey.png", 0xFFFFFFFF, 0xFF8000FF, 0xFF800000, EW_ALPHA_MASK, SIDE},
    {ORANGE "map_d -o .5 grey.png", 0xFFFFFFFF, 0xFF8000FF, 0xFF800000, EW_ALPHA_MASK, SIDE},
    {ORANGE "map_d -s -2 1 grey.png", 0xFFFFFFFF, 0xFF8000FF, 0xFF800000, EW_ALPHA_MASK, 2 * SIDE},
    {ORANGE "d 0\nmap_d grey.png", 0xFFFFFFFF, 0xFF800000, 0xFF8000FF, EW_ALPHA_MASK, SIDE},
    {ORANGE "d .2\nmap_d grey.png", 0xFFFFFF33, 0xFF800000, 0xFF8000FF, EW_ALPHA_BLEND, SIDE},
    {ORANGE "map_d -mm 0 .4 grey.png", 0xFFFFFFFF, 0xFF800000, 0xFF800066, EW_ALPHA_BLEND, SIDE},
    {ORANGE "map_d mixed.png", 0xFFFFFFFF, 0xFF800058, 0xFF80003B, EW_ALPHA_BLEND, SIDE},
    {ORANGE "map_d -imfchan b mixed.png", 0xFFFFFFFF, 0xFF8000C8, 0xFF800046, EW_ALPHA_BLEND, SIDE},
    {ORANGE "map_d -imfchan g orange.png", 0xFFFFFFFF, 0xFF800080, 0xFF800080, EW_ALPHA_BLEND,
     SIDE},
    {"Kd 0 1 0\nmap_d grey.png", 0x00FF00FF, 0xFFFFFF00, 0xFFFFFFFF, EW_ALPHA_MASK, SIDE},
    {"Pr 1\nmap_Kd -mm .2 .4 grey.png", 0xFFFFFFFF, 0x333333FF, 0x999999FF, EW_ALPHA_OPAQUE, SIDE},
};

START_TEST(an_opacity_map_is_joined_to_the_colour)
{
    const ew_model *model = load_material(opacities[_i].text);
    const ew_mesh *mesh = model->meshes;
    ck_assert_uint_eq(model->note_count, 0);
    ck_assert_uint_eq(as_number(mesh->runs->material.color.face), opacities[_i].color);
    ck_assert_uint_eq(ew_run_pbr(mesh, mesh->runs)->alpha_mode, opacities[_i].alpha_mode);
    ck_assert_uint_eq(mesh->texture_count, 1);
    ck_assert_uint_eq(mesh->textures->flags, EW_REPEAT_U | EW_REPEAT_V);
    ew_image image = decode(mesh->textures);
    ck_assert_uint_eq(image.width, opacities[_i].width);
    ck_assert_uint_eq(texel_at(image, 0.125), opacities[_i].left);
    ck_assert_uint_eq(texel_at(image, 0.875), opacities[_i].right);
}
END_TEST

/* A disc with a soft edge, alone or with a small pane of glass. */
START_TEST(soft_edges_are_masked_but_glass_is_not)
{
    static ew_rgba pixels[128][128];
    for (int y = 0; y < 128; y++)
        for (int x = 0; x < 128; x++) {
            double cover = fmin(fmax((40 - hypot(x - 64, y - 64)) / 2, 0), 1);
            uint8_t level = _i && x < 16 && y < 16 ? 100 : (uint8_t)(255 * cover);
            pixels[y][x] = (ew_rgba){level, level, level, 255};
        }
    FILE *file = fopen(scratch_path("disc.png"), "wb");
    ASSERT_OK(ew_png_write(file, &(ew_image){*pixels, 128, 128}, &test_error));
    ck_assert_int_eq(fclose(file), 0);
    const ew_mesh *mesh = load_material(ORANGE "map_d disc.png")->meshes;
    ck_assert_uint_eq(ew_mesh_pbr(mesh)->alpha_mode, _i ? EW_ALPHA_BLEND : EW_ALPHA_MASK);
}
END_TEST

static const struct {
    const char *text;
    uint32_t left; /* roughness and metal */
    float metallic;
} metals[] = {
    {"map_Pr mixed.png\nmap_Pm mixed.png", 0x64C8, 1},
    {"map_Pr -imfchan r mixed.png\nmap_Pm -imfchan g mixed.png", 0x0A64, 1},
    {"map_Pr -imfchan b mixed.png\nmap_Pm large.png\nPm .5", 0xC800, 0.5f},
    {"map_Pr grey.png", 0x00FF, 0},
    {"map_Pm grey.png\nPr 1", 0xFF00, 1},
};

START_TEST(roughness_and_metal_are_packed)
{
    const ew_mesh *mesh = load_material(metals[_i].text)->meshes;
    const ew_pbr *pbr = ew_mesh_pbr(mesh);
    ck_assert(pbr->metallic == metals[_i].metallic && pbr->roughness == 1);
    ew_image image = decode(&mesh->textures[pbr->metal_roughness_texture]);
    ck_assert_uint_eq(texel_at(image, 0.125) >> 8 & 0xFFFF, metals[_i].left);
}
END_TEST

START_TEST(what_cannot_be_joined_is_reported)
{
    const ew_model *model = load_material(ORANGE "map_d none.png");
    ck_assert(!ew_model_is_complete(model));
    ck_assert_uint_eq(texel_at(decode(model->meshes->textures), 0), 0xFF8000FF);
    model = load_material(ORANGE "map_d -s 1.5 grey.png");
    ck_assert(ew_model_is_complete(model) && model->note_count == 1);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("maps");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, each_option_takes_only_its_own_arguments, 0,
                        (int)EW_COUNT(statements));
    tcase_add_loop_test(tests, an_opacity_map_is_joined_to_the_colour, 0, (int)EW_COUNT(opacities));
    tcase_add_loop_test(tests, soft_edges_are_masked_but_glass_is_not, 0, 2);
    tcase_add_loop_test(tests, roughness_and_metal_are_packed, 0, (int)EW_COUNT(metals));
    tcase_add_test(tests, what_cannot_be_joined_is_reported);
    Suite *suite = suite_create("mtl");
    suite_add_tcase(suite, tests);
    return suite;
}
