/* The formats of textures: files that ImageMagick wrote, and every kind of TGA. */
#include "base/image.h"
#include "tests/support/support.h"

static ew_arena arena;

static void free_arena(void)
{
    ew_arena_free(&arena);
}

static ew_bytes read_seed(const char *name)
{
    ew_bytes file;
    const char *path = source_path(ew_arena_printf(&arena, "fuzz/seeds/image/%s", name));
    ASSERT_OK(ew_file_read(&file, &arena, path, &test_error));
    return file;
}

static ew_status try_decoding(ew_image *image, ew_bytes file)
{
    return ew_image_decode(image, &(size_t){0}, &arena, file, "image", &test_error);
}

static ew_image decode(ew_bytes file)
{
    ew_image image;
    ASSERT_OK(try_decoding(&image, file));
    return image;
}

/* In letters: red, green, blue, white and black. */
static void assert_shows(ew_image image, const char *colors, uint8_t alpha_at_right)
{
    ck_assert_uint_eq((size_t)image.width * image.height, strlen(colors));
    for (size_t i = 0; colors[i]; i++) {
        ew_rgba wanted = {strchr("rw", colors[i]) ? 255 : 0, strchr("gw", colors[i]) ? 255 : 0,
                          strchr("bw", colors[i]) ? 255 : 0,
                          (i + 1) % image.width ? 255 : alpha_at_right};
        ck_assert_mem_eq(&image.pixels[i], &wanted, sizeof wanted);
    }
}

static const char *const lossless[] = {
    "seed-alpha.png",  "seed-alpha.webp", "seed-alpha.tga", "seed-mapped.tga", "seed-alpha.bmp",
    "seed-mapped.bmp", "plain.bmp",       "os2.bmp",        "565.bmp",         "runs.bmp"};

START_TEST(a_model_holds_any_image_as_a_png)
{
    ew_bytes file = read_seed(lossless[_i]);
    write_scratch("image", file.data, file.size);
    write_text("a.mtl", "newmtl a\nmap_Kd image\n");
    const ew_model *model = load_text(
        "a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    const ew_texture *texture = model->meshes->textures;
    ck_assert_mem_eq(texture->bytes, "\x89PNG", 4);
    assert_shows(decode((ew_bytes){(const char *)texture->bytes, texture->size}), "rrrwkgggkwbbbwr",
                 strstr(lossless[_i], "alpha") ? 128 : 255);
}
END_TEST

START_TEST(an_image_that_is_cut_short_is_refused)
{
    ew_bytes file = read_seed(lossless[_i]);
    /* The last bytes may be padding or a trailer. */
    for (size_t size = 0; size + (_i ? 4 : 16) < file.size; size++)
        ck_assert_int_eq(try_decoding(&(ew_image){0}, (ew_bytes){file.data, size}), EW_BAD_INPUT);
}
END_TEST

START_TEST(a_bmp_may_have_runs_of_half_bytes)
{
    /* From the top: a run of two colours and a skip; then pixels as they are. */
    static const char file[] =
        "BM\0\0\0\0\0\0\0\0\x42\0\0\0\x28\0\0\0\4\0\0\0\xFE\xFF\xFF\xFF\1\0\4\0"
        "\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"
        "\0\0\xFF\0\0\xFF\0\0\xFF\0\0\0"
        "\2\x01\0\2\1\0\1\x20\0\0"
        "\0\3\x21\x00\0\1";
    assert_shows(decode((ew_bytes){file, sizeof file - 1}), "rgkbbgrk", 255);
}
END_TEST

/* ---- TGA. The test's own writer goes by the specification. ---- */

enum {
    MAPPED = 1,
    TRUE_COLOR,
    GREY,
    WIDTH = 67,
    HEIGHT = 5,
    FIRST_ENTRY = 3,
    COLORS = 9
};

static const struct {
    uint8_t kind, bits, entry_bits, alpha_bits;
} tga_kinds[] = {{TRUE_COLOR, 15}, {TRUE_COLOR, 16},    {TRUE_COLOR, 16, 0, 1},
                 {TRUE_COLOR, 24}, {TRUE_COLOR, 32},    {TRUE_COLOR, 32, 0, 8},
                 {GREY, 8},        {GREY, 16, 0, 8},    {MAPPED, 8, 15},
                 {MAPPED, 8, 24},  {MAPPED, 16, 32, 8}, {TRUE_COLOR, 24, 24}};

/* Random bits, and the colour that they stand for. */
static ew_rgba make_color(uint32_t *stored, unsigned bits, bool is_grey, uint64_t *seed)
{
    uint32_t low = (uint32_t)random_between(seed, 0, 65535);
    uint32_t all = *stored = low | (uint32_t)random_between(seed, 0, 65535) << 16;
    if (is_grey)
        return (ew_rgba){all & 255, all & 255, all & 255, all >> 8 & 255};
    if (bits > 16)
        return (ew_rgba){all >> 16 & 255, all >> 8 & 255, all & 255, all >> 24};
    return (ew_rgba){(uint8_t)((all >> 10 & 31) / 31.0 * 255 + 0.5),
                     (uint8_t)((all >> 5 & 31) / 31.0 * 255 + 0.5),
                     (uint8_t)((all & 31) / 31.0 * 255 + 0.5), all >> 15 & 1 ? 255 : 0};
}

static uint8_t *put_bits(uint8_t *to, uint32_t value, unsigned bits)
{
    for (unsigned bit = 0; bit < bits; bit += 8)
        *to++ = (uint8_t)(value >> bit);
    return to;
}

START_TEST(every_kind_of_tga_is_read)
{
    uint64_t seed = (uint64_t)_i;
    bool is_encoded = _i & 1, is_from_right = _i & 2, is_from_top = _i & 4;
    __typeof__(*tga_kinds) tga = tga_kinds[_i / 8];
    uint8_t file[4096] = {2,
                          tga.entry_bits != 0,
                          tga.kind + 8 * is_encoded,
                          FIRST_ENTRY,
                          0,
                          COLORS,
                          0,
                          tga.entry_bits,
                          [12] = WIDTH,
                          0,
                          HEIGHT,
                          0,
                          tga.bits,
                          tga.alpha_bits + 16 * is_from_right + 32 * is_from_top,
                          'i',
                          'd'};
    uint8_t *end = file + 20;
    uint32_t stored[COLORS];
    ew_rgba colors[COLORS], wanted[HEIGHT][WIDTH];
    for (uint32_t i = 0; i < COLORS; i++) {
        colors[i] = make_color(&stored[i], tga.kind == MAPPED ? tga.entry_bits : tga.bits,
                               tga.kind == GREY, &seed);
        colors[i].a = tga.alpha_bits || tga.bits == 32 ? colors[i].a : 255;
        end = put_bits(end, stored[i], tga.entry_bits);
        stored[i] = tga.kind == MAPPED ? FIRST_ENTRY + i : stored[i];
    }
    for (int at = 0, packet = 0; at < WIDTH * HEIGHT; packet++) {
        int length = packet < 2 ? 128 : (int)random_between(&seed, 1, 9), color = 0;
        length = length < WIDTH * HEIGHT - at ? length : WIDTH * HEIGHT - at;
        bool is_run = is_encoded && packet % 2;
        end = put_bits(end, (uint32_t)length - 1 + 128 * is_run, 8 * is_encoded);
        for (int i = 0; i < length; i++, at++) {
            if (!is_run || !i) {
                color = (int)random_between(&seed, 0, COLORS - 0.5f);
                end = put_bits(end, stored[color], tga.bits);
            }
            int x = at % WIDTH, y = at / WIDTH;
            wanted[is_from_top ? y : HEIGHT - 1 - y][is_from_right ? WIDTH - 1 - x : x] =
                colors[color];
        }
    }
    ew_image image = decode((ew_bytes){(const char *)file, (size_t)(end - file)});
    ck_assert(image.width == WIDTH && image.height == HEIGHT);
    ck_assert(!memcmp(image.pixels, wanted, sizeof wanted));
}
END_TEST

static const struct {
    uint8_t alpha, alpha_type;
    ew_rgba wanted;
} tga_alphas[] = {{0, 3, {0, 0, 20, 255}},
                  {51, 0, {0, 0, 20, 255}},
                  {51, 2, {0, 0, 20, 255}},
                  {51, 3, {0, 0, 20, 51}},
                  {51, 4, {0, 0, 100, 51}}};

START_TEST(the_extension_of_a_tga_says_what_its_alpha_means)
{
    char file[22 + 495 + 26] = {[2] = TRUE_COLOR,
                                [12] = 1,
                                0,
                                1,
                                0,
                                32,
                                8,
                                20,
                                0,
                                0,
                                (char)tga_alphas[_i].alpha,
                                [22 + 494] = (char)tga_alphas[_i].alpha_type,
                                22};
    memcpy(file + sizeof file - 18, "TRUEVISION-XFILE.", 18);
    ck_assert_mem_eq(decode((ew_bytes){file, sizeof file}).pixels, &tga_alphas[_i].wanted, 4);
}
END_TEST

static const struct {
    char file[32];
    const char *message;
} refused[] = {
    {"\xABKTX 20\xBB\r\n\x1A\n", "KTX2 images are not read"},
    {"DDS |", "DDS images are not read"},
    {"II*", "TIFF images are not read"},
    {"GIF89a", "GIF images are not read"},
    {"RIFF\x16\0\0\0WEBPVP8X\x0A\0\0\0\2", "animated WebP"},
    {"version https://git-lfs", "is not a PNG"},
    {"", "is not a PNG"},
    {"\0\0\1\0\1\0\x10\x10\0\0\1\0\x20\0\x68\4\0\0\x16", "is not a PNG"}, /* an icon */
    {"\0\1\1\0\0\1\0\x18\0\0\0\0\1\0\1\0\x08\0rgb\1", "not in its colour map"},
    {"\0\0\x0A\0\0\0\0\0\0\0\0\0\0\x20\0\x20\x18", "cut short"},
};

START_TEST(other_files_are_refused_by_name)
{
    ew_bytes file = {refused[_i].file, sizeof refused[_i].file};
    ck_assert_int_eq(try_decoding(&(ew_image){0}, file), EW_BAD_INPUT);
    ck_assert_msg(strstr(test_error.text, refused[_i].message), "%s", test_error.text);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("files");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, a_model_holds_any_image_as_a_png, 0, (int)EW_COUNT(lossless));
    tcase_add_loop_test(tests, an_image_that_is_cut_short_is_refused, 0, (int)EW_COUNT(lossless));
    tcase_add_test(tests, a_bmp_may_have_runs_of_half_bytes);
    tcase_add_loop_test(tests, every_kind_of_tga_is_read, 0, 8 * (int)EW_COUNT(tga_kinds));
    tcase_add_loop_test(tests, the_extension_of_a_tga_says_what_its_alpha_means, 0,
                        (int)EW_COUNT(tga_alphas));
    tcase_add_loop_test(tests, other_files_are_refused_by_name, 0, (int)EW_COUNT(refused));
    Suite *suite = suite_create("images");
    suite_add_tcase(suite, tests);
    return suite;
}
