/* Picture files, read back by libwebp, libpng and libjpeg; and cropping. */
#include "base/image.h"
#include "base/pixels.h"
#include "tests/support/support.h"
#include "write/quantize.h"

#include <math.h>
#include <stdlib.h>
#include <webp/mux.h>

typedef enum {
    PLAIN,
    STROKES,   /* a few colours, with blended edges, on a clear background */
    MOSAIC,    /* more colours than a palette holds */
    GREY_RAMP, /* opaque */
    GREY_FOG,  /* of every alpha */
    RAINBOW,   /* opaque */
    NOISE,
    PATTERN_COUNT
} pattern;

static const uint32_t sizes[][2] = {{1, 1},   {2, 1},   {1, 300},  {3, 200}, {7, 90},
                                    {15, 64}, {300, 1}, {131, 97}, {5000, 3}};

#define CASE_COUNT ((int)(PATTERN_COUNT * EW_COUNT(sizes)))

static ew_arena arena;

static void free_arena(void)
{
    ew_arena_free(&arena);
}

static uint32_t random_below(uint64_t *seed, uint32_t end)
{
    return (uint32_t)random_between(seed, 0, (float)end) % end;
}

static ew_rgba pixel_of(pattern kind, uint32_t x, uint32_t y, uint64_t *seed)
{
    uint32_t along = (3 * x + 7 * y) % 90, tile = (x / 3 * 31 + y / 2 * 17) % 700;
    uint8_t level = (uint8_t)(x + y / 2);
    switch (kind) {
    case PLAIN:
        return (ew_rgba){200, 30, 10, 255};
    case STROKES:
        if (along < 30)
            return along < 24 ? (ew_rgba){0} : (ew_rgba){20, 20, 20, (along - 23) * 36};
        return along < 33 ? (ew_rgba){20 + random_below(seed, 90), 20, 20, 255}
                          : (ew_rgba){150 + y / 40 * 9, 26, 9, 255};
    case MOSAIC:
        return (ew_rgba){tile % 9 * 30, tile / 9 % 9 * 30, tile / 81 * 30, tile % 5 ? 255 : 128};
    case GREY_RAMP:
        return (ew_rgba){level, level, level, 255};
    case GREY_FOG:
        return (ew_rgba){level, level, level, (uint8_t)(y * 5 + x / 9)};
    case RAINBOW:
        return (ew_rgba){(uint8_t)x, (uint8_t)y, level, 255};
    default:
        return (ew_rgba){random_below(seed, 256), random_below(seed, 256), random_below(seed, 256),
                         random_below(seed, 256)};
    }
}

static ew_image make_image(pattern kind, uint32_t width, uint32_t height)
{
    ew_image image = {ew_arena_alloc(&arena, (size_t)width * height, sizeof(ew_rgba)), width,
                      height};
    uint64_t seed = 1;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            ew_image_row(&image, y)[x] = pixel_of(kind, x, y, &seed);
    return image;
}

static ew_image image_of_case(int index)
{
    const uint32_t *size = sizes[index / PATTERN_COUNT];
    return make_image(index % PATTERN_COUNT, size[0], size[1]);
}

static ew_bytes encode(const ew_image *image, ew_picture_options options)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    ASSERT_OK(ew_picture_write(stream, image, &options, &test_error));
    ck_assert_int_eq(fclose(stream), 0);
    ew_bytes file = {ew_arena_copy(&arena, bytes, size, 1), size};
    free(bytes);
    return file;
}

static ew_image round_trip(const ew_image *image, ew_picture_options options)
{
    ew_image read;
    size_t total = 0;
    ASSERT_OK(ew_image_decode(&read, &total, &arena, encode(image, options), "file", &test_error));
    ck_assert(read.width == image->width && read.height == image->height);
    return read;
}

static bool are_equal(const ew_image *a, const ew_image *b)
{
    return !memcmp(a->pixels, b->pixels, ew_pixel_count(a) * sizeof(ew_rgba));
}

/* The greatest difference of a level, on black and on white. */
static double visible_error(ew_rgba a, ew_rgba b)
{
    const uint8_t *first = &a.r, *second = &b.r;
    double most = 0;
    for (int i = 0; i < 3; i++) {
        double on_black = (first[i] * a.a - second[i] * b.a) / 255.0;
        most = fmax(most, fmax(fabs(on_black), fabs(on_black - (a.a - b.a))));
    }
    return most;
}

static double worst_error(const ew_image *a, const ew_image *b)
{
    double most = 0;
    for (size_t i = 0; i < ew_pixel_count(a); i++)
        most = fmax(most, visible_error(a->pixels[i], b->pixels[i]));
    return most;
}

START_TEST(lossless_files_hold_every_byte)
{
    ew_image image = image_of_case(_i);
    for (uint32_t effort = 0; effort <= EW_MAX_EFFORT; effort += 3) {
        ew_image png = round_trip(&image, (ew_picture_options){EW_PICTURE_PNG, .effort = effort});
        ck_assert(are_equal(&image, &png));
    }
    ew_image webp = round_trip(&image, (ew_picture_options){EW_PICTURE_WEBP, EW_BEST_QUALITY});
    ck_assert(are_equal(&image, &webp));
}
END_TEST

START_TEST(a_png_takes_a_palette_or_drops_its_alpha)
{
    static const char types[PATTERN_COUNT] = {
        [PLAIN] = 3,    [STROKES] = 3, [MOSAIC] = 6, [GREY_RAMP] = 3,
        [GREY_FOG] = 6, [RAINBOW] = 2, [NOISE] = 6};
    ew_image image = make_image(_i, 131, 97);
    ew_bytes small = encode(&image, (ew_picture_options){EW_PICTURE_PNG, .effort = 5});
    ck_assert_int_eq(small.data[25], types[_i]);
    size_t usual = encode(&image, ew_picture_default()).size;
    /* Noise cannot shrink, and may grow by the headers of a few blocks. */
    ck_assert_uint_lt(small.size, _i == NOISE ? usual + usual / 1000 : usual);
}
END_TEST

START_TEST(the_usual_webp_stays_within_its_tolerance)
{
    ew_image image = image_of_case(_i);
    for (uint32_t effort = 0; effort <= 6; effort += 6) {
        ew_image read = round_trip(&image, (ew_picture_options){EW_PICTURE_WEBP, 0, effort});
        ck_assert_double_le(worst_error(&image, &read), EW_MOST_TOLERANCE + 1);
        bool keeps_opacity = true;
        for (size_t i = 0; i < ew_pixel_count(&image); i++)
            if (image.pixels[i].a == 0 || image.pixels[i].a == 255)
                keeps_opacity &= read.pixels[i].a == image.pixels[i].a;
        ck_assert(keeps_opacity);
    }
}
END_TEST

START_TEST(flat_faces_keep_their_colours_and_ramps_move_by_a_level)
{
    ew_picture_options usual = {EW_PICTURE_WEBP};
    ew_image strokes = make_image(STROKES, 200, 150), read = round_trip(&strokes, usual);
    size_t changed = 0;
    for (size_t i = 0; i < ew_pixel_count(&strokes); i++)
        if (strokes.pixels[i].g == 26)
            changed += ew_pixel_bits(strokes.pixels[i]) != ew_pixel_bits(read.pixels[i]);
    ck_assert_uint_eq(changed, 0);
    ew_image ramp = make_image(GREY_RAMP, 150, 150);
    read = round_trip(&ramp, usual);
    ck_assert_double_le(worst_error(&ramp, &read), 1);
}
END_TEST

/* Patches of like colours, on an image of any shape, invite copies that must stop in time. */
START_TEST(random_patches_stay_within_the_tolerance)
{
    uint64_t seed = (uint64_t)_i + 1;
    ew_image image = make_image(PLAIN, 1 + random_below(&seed, 60), 1 + random_below(&seed, 60));
    uint32_t colors = 1 + random_below(&seed, _i % 2 ? 20 : 1000), gap = _i % 3 ? 9 : 28;
    for (size_t i = 0; i < ew_pixel_count(&image); i++) {
        uint32_t color = random_below(&seed, colors);
        size_t back = random_below(&seed, 3) * image.width + random_below(&seed, 5);
        size_t length = random_below(&seed, 12);
        image.pixels[i] = (ew_rgba){color % 10 * gap, color / 10 % 10 * 28, color / 100 * gap, 255};
        for (; back && back <= i && length-- && i + 1 < ew_pixel_count(&image); i++)
            image.pixels[i + 1] = image.pixels[i + 1 - back];
    }
    ew_image read = round_trip(&image, (ew_picture_options){EW_PICTURE_WEBP, 0, _i % 8});
    ck_assert_double_le(worst_error(&image, &read), gap > EW_MOST_TOLERANCE ? 0 : gap);
}
END_TEST

START_TEST(a_lossy_webp_has_no_dark_rim)
{
    ew_image image = make_image(PLAIN, 64, 64);
    for (uint32_t y = 0; y < 64; y++)
        for (uint32_t x = 0; x < 64; x++)
            if (hypot(x - 31.3, y - 30.6) > 23)
                ew_image_row(&image, y)[x] = (ew_rgba){0};
    ew_image read = round_trip(&image, (ew_picture_options){EW_PICTURE_WEBP, 90});
    ck_assert_double_le(worst_error(&image, &read), 12);
}
END_TEST

START_TEST(a_jpeg_lies_on_white_and_keeps_thin_colours_apart)
{
    ew_image image = make_image(PLAIN, 33, 17);
    for (size_t i = 0; i < ew_pixel_count(&image); i++)
        if (i % image.width % 2)
            image.pixels[i] = (ew_rgba){0, 0, 255, i % image.width < 16 ? 255 : 0};
    ew_image read = round_trip(&image, (ew_picture_options){EW_PICTURE_JPEG});
    for (size_t i = 0; i < ew_pixel_count(&image); i++)
        if (!image.pixels[i].a)
            image.pixels[i] = (ew_rgba){255, 255, 255, 255};
    ck_assert_double_le(worst_error(&image, &read), 10);
}
END_TEST

/* The caller deletes it. */
static WebPMux *read_back(const ew_animation *animation)
{
    char *bytes;
    size_t size;
    FILE *stream = open_memstream(&bytes, &size);
    ASSERT_OK(ew_animation_write(stream, animation, &test_error));
    ck_assert_int_eq(fclose(stream), 0);
    WebPMux *mux = WebPMuxCreate(&(WebPData){(const uint8_t *)bytes, size}, true);
    ck_assert_ptr_nonnull(mux);
    free(bytes);
    return mux;
}

/* What a frame replaces. They are numbered from 1. */
static ew_region region_of_frame(const ew_animation *animation, uint32_t number)
{
    WebPMux *mux = read_back(animation);
    WebPMuxFrameInfo frame;
    ck_assert_int_eq(WebPMuxGetFrame(mux, number, &frame), WEBP_MUX_OK);
    ew_bytes still = {(const char *)frame.bitstream.bytes, frame.bitstream.size};
    ew_image read;
    size_t total = 0;
    ASSERT_OK(ew_image_decode(&read, &total, &arena, still, "frame", &test_error));
    WebPDataClear(&frame.bitstream);
    WebPMuxDelete(mux);
    return (ew_region){(uint32_t)frame.x_offset, (uint32_t)frame.y_offset, read.width, read.height};
}

/* The patch is a large flat face, whose grey then leads its neighbours all over the ramp. */
START_TEST(what_stands_still_in_an_animation_does_not_shimmer)
{
    ew_image frame = make_image(GREY_RAMP, 100, 100);
    ew_picture_options usual = {EW_PICTURE_WEBP};
    ew_animation *animation;
    ASSERT_OK(ew_animation_new(&animation, 10, &usual, &test_error));
    ASSERT_OK(ew_animation_add(animation, &frame, &test_error));
    ew_image first = round_trip(&frame, usual);
    for (uint32_t i = 0; i < 20 * 20; i++)
        ew_image_row(&frame, 61 + i / 20)[71 + i % 20] = frame.pixels[30];
    ew_image second = round_trip(&frame, usual);
    first.height = second.height = 50;
    ck_assert(!are_equal(&first, &second));

    ASSERT_OK(ew_animation_add(animation, &frame, &test_error));
    ew_region patch = region_of_frame(animation, 2);
    ck_assert(patch.x == 70 && patch.y == 60 && patch.width <= 22 && patch.height <= 22);
    ASSERT_OK(ew_animation_add(animation, &frame, &test_error));
    ew_region nothing = region_of_frame(animation, 3);
    ck_assert(nothing.width == 1 && nothing.height == 1);
    ew_animation_free(animation);
}
END_TEST

START_TEST(an_animation_can_be_written_after_each_frame)
{
    ew_image frame = image_of_case(_i * PATTERN_COUNT + STROKES);
    ew_animation *animation;
    ASSERT_OK(
        ew_animation_new(&animation, 10, &(ew_picture_options){EW_PICTURE_WEBP}, &test_error));
    for (uint32_t number = 1; number <= 3; number++) {
        frame.pixels[ew_pixel_count(&frame) - 1] = (ew_rgba){0, 0, 80 * number, 255};
        ASSERT_OK(ew_animation_add(animation, &frame, &test_error));
        ew_region last = region_of_frame(animation, number);
        ck_assert(last.x + last.width == frame.width && last.y + last.height == frame.height);
    }
    ew_animation_free(animation);
}
END_TEST

START_TEST(bounds_are_those_of_the_marked_pixels)
{
    uint64_t seed = (uint64_t)_i + 1;
    ew_image image = make_image(PLAIN, 1 + random_below(&seed, 70), 1 + random_below(&seed, 20));
    ew_rgba background = _i % 2 ? image.pixels[0] : (ew_rgba){0};
    for (size_t i = 0; i < ew_pixel_count(&image); i++)
        image.pixels[i].a = background.a;
    ck_assert_uint_eq(ew_image_bounds(&image, background).width, 0);
    uint32_t left = image.width, top = image.height, right = 0, bottom = 0;
    for (int i = 0; i <= _i % 3; i++) {
        uint32_t x = random_below(&seed, image.width), y = random_below(&seed, image.height);
        ew_image_row(&image, y)[x] = (ew_rgba){(uint8_t)x, (uint8_t)y, 0, 1};
        left = x < left ? x : left, right = x > right ? x : right;
        top = y < top ? y : top, bottom = y > bottom ? y : bottom;
    }
    ew_region found = ew_image_bounds(&image, background);
    ew_region wanted = {left, top, right - left + 1, bottom - top + 1};
    ck_assert(found.x == wanted.x && found.width == wanted.width);
    ck_assert(found.y == wanted.y && found.height == wanted.height);
    ASSERT_OK(ew_image_crop(&image, found, &test_error));
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++) {
            ew_rgba pixel = ew_image_row(&image, y)[x];
            ck_assert(pixel.a != 1 || (pixel.r == left + x && pixel.g == top + y));
        }
    ck_assert_uint_eq(ew_image_bounds(&image, background).width, wanted.width);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    ew_image wide = make_image(PLAIN, EW_MAX_IMAGE_SIDE, 1), dot = make_image(PLAIN, 1, 1);
    ew_picture_options webp = {EW_PICTURE_WEBP}, png = ew_picture_default();
    ck_assert_int_eq(ew_picture_write(stdout, &wide, &webp, &test_error), EW_OVER_LIMIT);
    const ew_picture_options bad[] = {{3}, {.quality = 101}, {.effort = 10}, {.reserved = {{1}}}};
    for (size_t i = 0; i < EW_COUNT(bad); i++)
        ck_assert_int_eq(ew_picture_write(stdout, &dot, &bad[i], &test_error), EW_BAD_ARGUMENT);
    ck_assert_int_eq(ew_image_crop(&dot, (ew_region){UINT32_MAX, 0, 2, 1}, &test_error),
                     EW_BAD_ARGUMENT);

    ew_animation *animation;
    ck_assert_int_eq(ew_animation_new(&animation, 30, &png, &test_error), EW_BAD_ARGUMENT);
    ck_assert_int_eq(ew_animation_new(&animation, NAN, &webp, &test_error), EW_BAD_ARGUMENT);
    ASSERT_OK(ew_animation_new(&animation, 30, &webp, &test_error));
    ck_assert_int_eq(ew_animation_write(stdout, animation, &test_error), EW_BAD_ARGUMENT);
    ASSERT_OK(ew_animation_add(animation, &dot, &test_error));
    wide.width = 2;
    ck_assert_int_eq(ew_animation_add(animation, &wide, &test_error), EW_BAD_ARGUMENT);
    ew_animation_free(animation);
}
END_TEST

START_TEST(a_failed_write_is_reported)
{
    ew_image image = make_image(NOISE, 131, 97);
    char room[100];
    FILE *stream = fmemopen(room, sizeof room, "w");
    ew_picture_options options = {_i, .effort = 2};
    ck_assert_int_eq(ew_picture_write(stream, &image, &options, &test_error), EW_IO_ERROR);
    fclose(stream);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("files");
    tcase_add_checked_fixture(tests, NULL, free_arena);
    tcase_add_loop_test(tests, lossless_files_hold_every_byte, 0, CASE_COUNT);
    tcase_add_loop_test(tests, a_png_takes_a_palette_or_drops_its_alpha, 0, PATTERN_COUNT);
    tcase_add_loop_test(tests, the_usual_webp_stays_within_its_tolerance, 0, CASE_COUNT);
    tcase_add_test(tests, flat_faces_keep_their_colours_and_ramps_move_by_a_level);
    tcase_add_loop_test(tests, random_patches_stay_within_the_tolerance, 0, 60);
    tcase_add_test(tests, a_lossy_webp_has_no_dark_rim);
    tcase_add_test(tests, a_jpeg_lies_on_white_and_keeps_thin_colours_apart);
    tcase_add_test(tests, what_stands_still_in_an_animation_does_not_shimmer);
    tcase_add_loop_test(tests, an_animation_can_be_written_after_each_frame, 0, EW_COUNT(sizes));
    tcase_add_loop_test(tests, bounds_are_those_of_the_marked_pixels, 0, 30);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_loop_test(tests, a_failed_write_is_reported, 0, EW_PICTURE_JPEG + 1);
    Suite *suite = suite_create("pictures");
    suite_add_tcase(suite, tests);
    return suite;
}
