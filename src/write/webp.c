/* WebP files, through libwebp. Its lossy coder halves the resolution of chroma, which dulls
 * coloured faces beside thin lines at any quality. So by default a picture is quantised within
 * tolerances that do not show, and goes to the lossless coder: that is smaller and truer. */
#include "write/webp.h"

#include "base/pixels.h"
#include "write/color_census.h"
#include "write/picture.h"
#include "write/quantize.h"

#define USUAL_EFFORT 2

/* For a picture with too many colours to quantise. In libwebp's terms, 60 moves a level by 2 at
 * most. */
#define NEAR_LOSSLESS 60

/* From corner to corner of a macroblock, along its sides. */
#define BLEED_PIXELS 32

#define PALETTE_COLORS 256

/* Above this, libwebp also tries a colour cache, which takes a quarter of its time. A picture
 * without a palette needs one, and a picture with a palette gains nothing. */
#define PALETTE_QUALITY 25

/* libwebp's settings for each effort. For its lossless coder, the "quality" is an effort too.
 * Higher ones make our pictures no smaller, and lossy method 6 takes 20 times as long. */
static const struct {
    uint8_t lossless_method, lossless_quality, lossy_method;
} efforts[EW_MAX_EFFORT] = {{1, 10, 1}, {1, 26, 2}, {2, 26, 3}, {2, 26, 3}, {3, 26, 4},
                            {3, 26, 4}, {4, 26, 5}, {4, 50, 5}, {5, 50, 5}};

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
    config->lossless = true;
    config->method = efforts[effort].lossless_method;
    config->quality = efforts[effort].lossless_quality;
    config->exact = options->quality == EW_BEST_QUALITY;
    if (!config->exact && !is_quantized)
        config->near_lossless = NEAR_LOSSLESS;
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

ew_status ew_webp_prepare(ew_webp_source *source, ew_arena *arena, const ew_image *image,
                          const ew_picture_options *options, ew_error *error)
{
    if (!WebPConfigInit(&source->config))
        return EW_FAIL(error, EW_IO_ERROR, "libwebp is not the version that was built for");
    source->image = *image;
    EW_ALLOCATED(source->image.pixels,
                 ew_arena_copy(arena, image->pixels, ew_pixel_count(image), sizeof(ew_rgba)));
    ew_arena scratch = {0};
    source->is_quantized = false;
    ew_status status = is_lossy(options) ? bleed_outlines(&source->image, &scratch)
                       : options->quality
                           ? EW_OK
                           : ew_quantize(&source->is_quantized, &source->image, &scratch);
    ew_arena_free(&scratch);
    configure(&source->config, options, source->is_quantized);
    return status;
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

static ew_status fits_palette(bool *fits, ew_arena *arena, const ew_image *image, ew_region region)
{
    ew_mark mark = ew_arena_mark(arena);
    ew_color_census census;
    EW_TRY(ew_census_start(&census, arena, PALETTE_COLORS));
    *fits = true;
    for (size_t y = 0; *fits && y < region.height; y++) {
        const ew_rgba *row = ew_image_row(image, region.y + y) + region.x;
        for (size_t x = 0; *fits && x < region.width; x += ew_run_length(row + x, region.width - x))
            *fits = ew_census_place(&census, row[x]) != EW_NONE;
    }
    ew_arena_rewind(arena, mark);
    return EW_OK;
}

ew_status ew_webp_compress(ew_bytes *file, ew_arena *arena, const ew_webp_source *source,
                           ew_region region, ew_error *error)
{
    WebPConfig config = source->config;
    bool has_palette = false;
    if (config.lossless && config.quality > PALETTE_QUALITY)
        EW_TRY(fits_palette(&has_palette, arena, &source->image, region));
    if (has_palette)
        config.quality = PALETTE_QUALITY;
    WebPMemoryWriter written;
    WebPMemoryWriterInit(&written);
    WebPPicture picture;
    if (!WebPPictureInit(&picture))
        return explain(VP8_ENC_ERROR_INVALID_CONFIGURATION, error);
    picture.use_argb = true;
    picture.width = (int)region.width;
    picture.height = (int)region.height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &written;
    const ew_rgba *corner = ew_image_row(&source->image, region.y) + region.x;
    int stride = (int)(source->image.width * sizeof *corner);
    bool is_done = WebPPictureImportRGBA(&picture, (const uint8_t *)corner, stride) &&
                   WebPEncode(&config, &picture);
    ew_status status = is_done ? EW_OK : explain(picture.error_code, error);
    if (is_done)
        *file = (ew_bytes){ew_arena_copy(arena, written.mem, written.size, 1), written.size};
    WebPMemoryWriterClear(&written);
    WebPPictureFree(&picture);
    return is_done && !file->data ? EW_NO_MEMORY : status;
}

static ew_status write_file(FILE *stream, ew_arena *arena, const ew_image *image,
                            const ew_picture_options *options, ew_error *error)
{
    ew_webp_source source;
    EW_TRY(ew_webp_prepare(&source, arena, image, options, error));
    ew_bytes file = {0};
    ew_region whole = {0, 0, image->width, image->height};
    EW_TRY(ew_webp_compress(&file, arena, &source, whole, error));
    if (fwrite(file.data, 1, file.size, stream) != file.size)
        return EW_FAIL_ERRNO(error, NULL, "write the picture");
    return EW_OK;
}

ew_status ew_webp_write(FILE *stream, const ew_image *image, const ew_picture_options *options,
                        ew_error *error)
{
    ew_arena arena = {0};
    ew_status status = write_file(stream, &arena, image, options, error);
    ew_arena_free(&arena);
    return status;
}
