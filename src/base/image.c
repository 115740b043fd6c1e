#include "base/image.h"

#include <jerror.h>
#include <jpeglib.h>
#include <png.h>
#include <setjmp.h>
#include <stdlib.h>

/* Each scan of a progressive JPEG costs a pass over the image; real files have about ten. */
#define MAX_JPEG_SCANS 100

static ew_status start_bitmap(ew_image *bitmap, size_t *total, ew_arena *arena, uint32_t width,
                              uint32_t height, const char *name, ew_error *error)
{
    if (width > EW_MAX_TEXTURE_SIDE || height > EW_MAX_TEXTURE_SIDE)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                          "the image is over the limit of %d pixels a side", EW_MAX_TEXTURE_SIDE);
    *total += (size_t)width * height;
    if (*total > EW_MAX_TEXTURE_PIXELS)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                          "the model's textures are over the limit of %zu pixels in all",
                          EW_MAX_TEXTURE_PIXELS);
    *bitmap = (ew_image){.width = width, .height = height};
    EW_NEW(bitmap->pixels, arena, (size_t)width * height);
    return EW_OK;
}

static ew_status decode_png(ew_image *bitmap, size_t *total, ew_arena *arena, png_image *image,
                            ew_bytes png, const char *name, ew_error *error)
{
    if (png_image_begin_read_from_memory(image, png.data, png.size)) {
        EW_TRY(start_bitmap(bitmap, total, arena, image->width, image->height, name, error));
        image->format = PNG_FORMAT_RGBA;
        image->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        if (png_image_finish_read(image, NULL, bitmap->pixels, 0, NULL))
            return EW_OK;
    }
    return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0, "not a sound PNG image (%s)", image->message);
}

/* Where the type of a PNG's gamma chunk lies, or 0. */
static size_t find_gamma(ew_bytes png)
{
    for (size_t at = 8; at + 8 <= png.size && memcmp(png.data + at + 4, "IDAT", 4) != 0;
         at += 12 + (size_t)png_get_uint_32((png_const_bytep)png.data + at))
        if (!memcmp(png.data + at + 4, "gAMA", 4))
            return at + 4;
    return 0;
}

/* A texture's levels are taken as they are, as glTF requires. libpng's simple interface always
 * applies a gamma chunk, so it gets a copy in which that has another name. */
static ew_status read_png(ew_image *bitmap, size_t *total, ew_arena *arena, ew_bytes png,
                          const char *name, ew_error *error)
{
    size_t gamma = find_gamma(png);
    char *copy = NULL;
    if (gamma) {
        EW_ALLOCATED(copy, malloc(png.size));
        png.data = memcpy(copy, png.data, png.size);
        copy[gamma] = 'x';
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    ew_status status = decode_png(bitmap, total, arena, &image, png, name, error);
    png_image_free(&image);
    free(copy);
    return status;
}

typedef struct {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
} jpeg_reader;

static void on_jpeg_error(j_common_ptr decoder)
{
    longjmp(((jpeg_reader *)decoder)->escape, 1);
}

/* libjpeg would print its warnings, and fill in the rest of a file that is cut short. */
static void on_jpeg_message(j_common_ptr decoder, int level)
{
    if (level < 0 && decoder->err->msg_code == JWRN_JPEG_EOF)
        on_jpeg_error(decoder);
}

static void limit_jpeg_scans(j_common_ptr decoder)
{
    if (((jpeg_reader *)decoder)->decoder.input_scan_number > MAX_JPEG_SCANS)
        ERREXIT1(decoder, JERR_BAD_SCAN_SCRIPT, MAX_JPEG_SCANS);
}

/* CMYK to RGB, without a colour profile. Adobe's programs store CMYK inverted. */
static void cmyk_to_rgb(ew_image *bitmap, bool is_inverted)
{
    unsigned flip = is_inverted ? 0 : 255;
    for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++) {
        ew_rgba ink = bitmap->pixels[i];
        unsigned white = ink.a ^ flip;
        bitmap->pixels[i] = (ew_rgba){(ink.r ^ flip) * white / 255, (ink.g ^ flip) * white / 255,
                                      (ink.b ^ flip) * white / 255, 255};
    }
}

static ew_status decode_jpeg(ew_image *bitmap, size_t *total, ew_arena *arena, jpeg_reader *reader,
                             ew_bytes file, const char *name, ew_error *error)
{
    struct jpeg_decompress_struct *decoder = &reader->decoder;
    if (setjmp(reader->escape)) {
        char text[JMSG_LENGTH_MAX];
        reader->errors.format_message((j_common_ptr)decoder, text);
        return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0, "not a sound JPEG image (%s)", text);
    }
    jpeg_create_decompress(decoder);
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, (const unsigned char *)file.data, file.size);
    jpeg_read_header(decoder, TRUE);
    EW_TRY(start_bitmap(bitmap, total, arena, decoder->image_width, decoder->image_height, name,
                        error));
    if (decoder->out_color_space != JCS_CMYK)
        decoder->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < bitmap->height) {
        JSAMPROW row =
            (JSAMPROW)(bitmap->pixels + (size_t)decoder->output_scanline * bitmap->width);
        jpeg_read_scanlines(decoder, &row, 1);
    }
    if (decoder->out_color_space == JCS_CMYK)
        cmyk_to_rgb(bitmap, decoder->saw_Adobe_marker);
    return EW_OK;
}

ew_status ew_image_decode(ew_image *bitmap, size_t *total, ew_arena *arena, ew_bytes file,
                          const char *name, ew_error *error)
{
    if (file.size && file.data[0] == '\x89')
        return read_png(bitmap, total, arena, file, name, error);
    if (!file.size || file.data[0] != '\xFF')
        return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0, "the image is neither PNG nor JPEG");
    jpeg_reader reader = {.progress.progress_monitor = limit_jpeg_scans};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_jpeg_error;
    reader.errors.emit_message = on_jpeg_message;
    ew_status status = decode_jpeg(bitmap, total, arena, &reader, file, name, error);
    jpeg_destroy_decompress(&reader.decoder);
    return status;
}
