/* Still WebP files. The format's lossy coder halves the resolution of chroma, which dulls coloured
 * faces beside thin lines at any quality. So by default a picture is quantised and matched within
 * tolerances that do not show, and stored in the lossless format: that is smaller, truer and
 * quicker. The rest is left to libwebp. */
#include "base/pixels.h"
#include "write/picture.h"
#include "write/vp8l.h"

#include <webp/encode.h>

#define USUAL_EFFORT 2

/* For a picture with too many colours to quantise. In libwebp's terms, 60 moves a level by 2 at
 * most. */
#define NEAR_LOSSLESS 60

/* From corner to corner of a macroblock, along its sides. */
#define BLEED_PIXELS 32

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

static uint32_t effort_of(const ew_picture_options *options)
{
    return options->effort ? options->effort : USUAL_EFFORT;
}

static void configure(WebPConfig *config, const ew_picture_options *options)
{
    uint32_t effort = effort_of(options) - 1;
    if (is_lossy(options)) {
        config->quality = (float)options->quality;
        config->method = efforts[effort].lossy_method;
        config->use_sharp_yuv = true;
        return;
    }
    config->lossless = config->exact = true;
    config->method = efforts[effort].lossless_method;
    config->quality = efforts[effort].lossless_quality;
    if (!options->quality) {
        config->near_lossless = NEAR_LOSSLESS;
        config->exact = false; /* which would turn that off */
    }
}

static void take_if_nearer(ew_rgba *pixels, uint8_t *distances, size_t at, size_t beside)
{
    if (distances[beside] + 1 >= distances[at])
        return;
    distances[at] = distances[beside] + 1;
    pixels[at] = pixels[beside];
    pixels[at].a = 0;
}

/* Gives each clear pixel the colour of the nearest that is drawn, by a distance transform in two
 * sweeps. The lossy coder filters across outlines, and would leak black into them. */
static ew_status bleed_outlines(ew_image *image, ew_arena *arena)
{
    size_t count = ew_pixel_count(image), width = image->width;
    uint8_t *distances;
    EW_NEW(distances, arena, count);
    for (size_t y = 0, at = 0; y < image->height; y++)
        for (size_t x = 0; x < width; x++, at++) {
            distances[at] = image->pixels[at].a ? 0 : BLEED_PIXELS + 1;
            take_if_nearer(image->pixels, distances, at, x ? at - 1 : at);
            take_if_nearer(image->pixels, distances, at, y ? at - width : at);
        }
    for (size_t y = image->height, at = count - 1; y--;)
        for (size_t x = width; x--; at--) {
            take_if_nearer(image->pixels, distances, at, x + 1 < width ? at + 1 : at);
            take_if_nearer(image->pixels, distances, at, y + 1 < image->height ? at + width : at);
        }
    return EW_OK;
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
                          const ew_picture_options *options, ew_error *error)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        return EW_FAIL(error, EW_IO_ERROR, "libwebp is not the version that was built for");
    configure(&config, options);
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

static ew_status copy_region(ew_image *copy, ew_arena *arena, const ew_image *image,
                             ew_region region)
{
    *copy = (ew_image){NULL, region.width, region.height};
    EW_NEW(copy->pixels, arena, ew_pixel_count(copy));
    for (uint32_t y = 0; y < region.height; y++)
        memcpy(ew_image_row(copy, y), ew_image_row(image, region.y + y) + region.x,
               region.width * sizeof(ew_rgba));
    return EW_OK;
}

ew_status ew_webp_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_region region,
                         const ew_picture_options *options, ew_error *error)
{
    ew_image part = *image;
    if (region.width != image->width || region.height != image->height)
        EW_TRY(copy_region(&part, arena, image, region));
    ew_indexed_image indexed = {0};
    if (!options->quality)
        EW_TRY(ew_quantize(&indexed, arena, &part));
    if (indexed.color_count) {
        ew_pixel_tokens tokens = {0};
        EW_TRY(ew_find_near_copies(&tokens, arena, &indexed, effort_of(options)));
        return ew_vp8l_encode(file, arena, &indexed, &tokens);
    }
    if (part.pixels == image->pixels)
        EW_TRY(copy_region(&part, arena, image, region));
    if (is_lossy(options))
        EW_TRY(bleed_outlines(&part, arena));
    return compress(file, arena, &part, options, error);
}
