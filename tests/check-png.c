/* PNG files, read back by libpng, which checks every checksum. */
#include "base/status.h"
#include "tests/support/support.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    NOISE,
    PATCHES,
    GRADIENT,
    CLEAR
} pattern;

static const struct {
    uint32_t width, height;
    pattern pattern;
} cases[] = {
    {1, 1, NOISE},       {256, 256, PATCHES},  {700, 600, NOISE},
    {901, 777, PATCHES}, {640, 480, GRADIENT}, {3, EW_MAX_IMAGE_SIDE, PATCHES},
    {1000, 1000, CLEAR}, {256, 512, GRADIENT}, {EW_MAX_IMAGE_SIDE, 910, PATCHES},
};

static ew_image make_image(uint32_t width, uint32_t height, pattern kind)
{
    ew_image image = {calloc((size_t)width * height, sizeof(ew_rgba)), width, height};
    uint64_t seed = 1;
    for (uint32_t y = 0; y < height && kind != CLEAR; y++)
        for (uint32_t x = 0; x < width; x++) {
            uint32_t color = kind == GRADIENT ? x / 3 % 256 + y / 2 % 256 * 0x10100 + 0xFF000000
                                              : (x / 19 + y / 7) % 5 * 0x3F1D2B07;
            if (kind == NOISE || (x * 7 + y * 13) % 101 == 0)
                color = (uint32_t)random_between(&seed, 0, 65535) << 16 |
                        (uint32_t)random_between(&seed, 0, 65535);
            memcpy(&image.pixels[(size_t)y * width + x], &color, sizeof color);
        }
    return image;
}

static char *encode(size_t *size, const ew_image *image, uint32_t threads)
{
    char *bytes;
    FILE *stream = open_memstream(&bytes, size);
    ASSERT_OK(ew_png_write_parallel(stream, image, threads, &test_error));
    ck_assert_int_eq(fclose(stream), 0);
    return bytes;
}

START_TEST(a_file_holds_its_pixels_and_is_the_same_on_any_threads)
{
    ew_image image = make_image(cases[_i].width, cases[_i].height, cases[_i].pattern);
    size_t size, other_size, pixel_bytes = (size_t)image.width * image.height * sizeof(ew_rgba);
    char *file = encode(&size, &image, 1), *other = encode(&other_size, &image, 5);
    ck_assert(size == other_size && !memcmp(file, other, size));

    png_image reader = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_memory(&reader, file, size));
    ck_assert(reader.width == image.width && reader.height == image.height);
    void *pixels = malloc(pixel_bytes);
    ck_assert(png_image_finish_read(&reader, NULL, pixels, 0, NULL));
    ck_assert_msg(!reader.warning_or_error, "%s", reader.message);
    ck_assert(!memcmp(pixels, image.pixels, pixel_bytes));
    free(pixels);
    free(other);
    free(file);
    free(image.pixels);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("files");
    tcase_add_loop_test(tests, a_file_holds_its_pixels_and_is_the_same_on_any_threads, 0,
                        (int)EW_COUNT(cases));
    Suite *suite = suite_create("png");
    suite_add_tcase(suite, tests);
    return suite;
}
