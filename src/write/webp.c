/* Still WebP files, through libwebp. Its lossy coder halves the resolution of chroma, which dulls
 * coloured faces beside thin lines at any quality. So by default a picture is quantised, and goes
 * through the lossless coder: that is both smaller and truer. */
#include "base/pixels.h"
#include "write/picture.h"
#include "write/quantize.h"

#include <stdlib.h>
#include <webp/encode.h>

#define USUAL_EFFORT 2

/* For a picture with too many colours for a palette. In libwebp's terms, 60 moves a level by 2 at
 * most. */
#define NEAR_LOSSLESS 60

/* How far chroma is filtered across the edge of what is drawn, in pixels. */
#define BLEED_PIXELS 2

/* libwebp's settings for each effort. Its lossless coder takes the "quality" as one more of them.
 */
static const struct {
    uint8_t lossless_method, lossless_quality, lossy_method;
} efforts[EW_MAX_EFFORT] = {{0, 0, 1},  {1, 10, 2}, {1, 25, 3}, {2, 40, 3}, {3, 50, 4},
                            {4, 75, 4}, {4, 90, 5}, {5, 90, 6}, {6, 100, 6}};

static bool is_lossy(const ew_picture_options *options)
{
    return options->quality && options->quality < EW_BEST_QUALITY;
}

static void configure(WebPConfig *config, const ew_picture_options *options, bool is_quantized)
{
    uint32_t effort = (options->effort ? options->effort : USUAL_EFFORT) - 1;
    if (is_lossy(options)) {
        config->quality = (float)options->quality;
        config->method = efforts[effort].lossy_method;
        config->use_sharp_yuv = true;
        return;
    }
    config->lossless = config->exact = true;
    config->method = efforts[effort].lossless_method;
    config->quality = efforts[effort].lossless_quality;
    if (!options->quality && !is_quantized) {
        config->near_lossless = NEAR_LOSSLESS;
        config->exact = false; /* which would turn that off */
    }
}

/* Gives the clear pixels beside what is drawn its colour, along rows or along columns. Else their
 * black would leak into the outline. */
static void bleed(ew_rgba *first, size_t count, size_t step)
{
    for (size_t i = 1; i < count; i++) {
        ew_rgba *before = first + (i - 1) * step, *here = before + step;
        if (!before->a == !here->a)
            continue;
        ew_rgba color = here->a ? *here : *before;
        color.a = 0;
        for (size_t k = 0; k < BLEED_PIXELS && (here->a ? k < i : i + k < count); k++) {
            ew_rgba *clear = here->a ? before - k * step : here + k * step;
            if (!clear->a)
                *clear = color;
        }
    }
}

static void bleed_outlines(ew_image *image)
{
    for (uint32_t x = 0; x < image->width; x++)
        bleed(image->pixels + x, image->height, image->width);
    for (uint32_t y = 0; y < image->height; y++)
        bleed(ew_image_row(image, y), image->width, 1);
}

/* In place. On a little-endian CPU, libwebp's words have blue first. */
static uint32_t *to_argb(ew_image *image)
{
    ew_rgba *pixels = image->pixels;
    for (size_t i = 0, count = ew_pixel_count(image); i < count; i++)
        pixels[i] = (ew_rgba){pixels[i].b, pixels[i].g, pixels[i].r, pixels[i].a};
    return (uint32_t *)(void *)pixels;
}

static ew_status explain(WebPEncodingError code, ew_error *error)
{
    if (code == VP8_ENC_ERROR_OUT_OF_MEMORY || code == VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY ||
        code == VP8_ENC_ERROR_BAD_WRITE)
        return EW_NO_MEMORY;
    if (code == VP8_ENC_ERROR_PARTITION0_OVERFLOW || code == VP8_ENC_ERROR_PARTITION_OVERFLOW)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "the picture has too much detail for a lossy WebP of that quality");
    return EW_FAIL(error, EW_IO_ERROR, "cannot compress the picture: libwebp's error %d", code);
}

/* It uses up the pixels. */
static ew_status compress(ew_bytes *file, ew_arena *arena, ew_image *image,
                          const ew_picture_options *options, bool is_quantized, ew_error *error)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return EW_FAIL(error, EW_IO_ERROR, "libwebp is not the version that was built for");
    configure(&config, options, is_quantized);
    WebPMemoryWriter written;
    WebPMemoryWriterInit(&written);
    picture.use_argb = true;
    picture.argb = to_argb(image);
    picture.width = picture.argb_stride = (int)image->width;
    picture.height = (int)image->height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &written;
    ew_status status = WebPEncode(&config, &picture) ? EW_OK : explain(picture.error_code, error);
    if (status == EW_OK)
        *file = (ew_bytes){ew_arena_copy(arena, written.mem, written.size, 1), written.size};
    WebPMemoryWriterClear(&written);
    WebPPictureFree(&picture);
    return status == EW_OK && !file->data ? EW_NO_MEMORY : status;
}

ew_status ew_webp_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_region region,
                         const ew_picture_options *options, ew_error *error)
{
    ew_image copy = {NULL, region.width, region.height};
    EW_NEW(copy.pixels, arena, ew_pixel_count(&copy));
    for (uint32_t y = 0; y < copy.height; y++)
        memcpy(ew_image_row(&copy, y), ew_image_row(image, region.y + y) + region.x,
               copy.width * sizeof(ew_rgba));
    bool is_quantized = false;
    if (!options->quality)
        EW_TRY(ew_quantize(&is_quantized, &copy, arena));
    if (is_lossy(options))
        bleed_outlines(&copy);
    return compress(file, arena, &copy, options, is_quantized, error);
}
