/* JPEG images, through libjpeg. */
#include "base/image_decoder.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

/* Each scan of a progressive JPEG costs a pass over the image; real files have about ten. */
#define MAX_JPEG_SCANS 100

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

static ew_status read_pixels(ew_image_job *job, jpeg_reader *reader)
{
    ew_image *bitmap = &job->bitmap;
    struct jpeg_decompress_struct *decoder = &reader->decoder;
    if (setjmp(reader->escape)) {
        char text[JMSG_LENGTH_MAX];
        reader->errors.format_message((j_common_ptr)decoder, text);
        return EW_UNSOUND(job, text);
    }
    jpeg_create_decompress(decoder);
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, (const unsigned char *)job->file.data, job->file.size);
    jpeg_read_header(decoder, TRUE);
    EW_TRY(ew_image_start(job, decoder->image_width, decoder->image_height));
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

ew_status ew_decode_jpeg(ew_image_job *job)
{
    jpeg_reader reader = {.progress.progress_monitor = limit_jpeg_scans};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_jpeg_error;
    reader.errors.emit_message = on_jpeg_message;
    ew_status status = read_pixels(job, &reader);
    jpeg_destroy_decompress(&reader.decoder);
    return status;
}
