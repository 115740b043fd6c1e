/* JPEG files, through libjpeg. Chroma keeps its full resolution (4:4:4): halving it would smear
 * coloured faces into the thin lines between them. */
#include "base/pixels.h"
#include "write/picture.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <stdlib.h>

#define USUAL_QUALITY 92

/* To fit its Huffman codes, libjpeg holds 6 bytes for each pixel. Larger pictures go without. */
#define MOST_OPTIMISED_PIXELS ((size_t)1 << 25)

typedef struct {
    struct jpeg_compress_struct encoder;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    ew_rgba *row;
} jpeg_writer;

static void on_jpeg_error(j_common_ptr encoder)
{
    longjmp(((jpeg_writer *)encoder)->escape, 1);
}

static void ignore_jpeg_message(j_common_ptr encoder)
{
    (void)encoder;
}

static void write_rows(FILE *stream, jpeg_writer *writer, const ew_image *image, uint32_t quality)
{
    struct jpeg_compress_struct *encoder = &writer->encoder;
    jpeg_create_compress(encoder);
    jpeg_stdio_dest(encoder, stream);
    encoder->image_width = image->width;
    encoder->image_height = image->height;
    encoder->input_components = sizeof(ew_rgba);
    encoder->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, quality ? (int)quality : USUAL_QUALITY, TRUE);
    encoder->comp_info[0].h_samp_factor = encoder->comp_info[0].v_samp_factor = 1;
    encoder->optimize_coding = ew_pixel_count(image) <= MOST_OPTIMISED_PIXELS;
    jpeg_start_compress(encoder, TRUE);
    for (uint32_t y = 0; y < image->height; y++) {
        const ew_rgba *row = ew_image_row(image, y);
        for (uint32_t x = 0; x < image->width; x++)
            writer->row[x] = row[x].a == 255 ? row[x] : ew_pixel_over(row[x], 255);
        jpeg_write_scanlines(encoder, &(JSAMPROW){(JSAMPROW)writer->row}, 1);
    }
    jpeg_finish_compress(encoder);
}

static ew_status write_or_escape(FILE *stream, jpeg_writer *writer, const ew_image *image,
                                 uint32_t quality, ew_error *error)
{
    if (!setjmp(writer->escape)) {
        write_rows(stream, writer, image, quality);
        return EW_OK;
    }
    if (writer->errors.msg_code == JERR_OUT_OF_MEMORY)
        return EW_NO_MEMORY;
    if (writer->errors.msg_code == JERR_FILE_WRITE)
        return EW_FAIL_ERRNO(error, NULL, "write the picture");
    char text[JMSG_LENGTH_MAX];
    writer->errors.format_message((j_common_ptr)&writer->encoder, text);
    return EW_FAIL(error, EW_IO_ERROR, "cannot compress the picture: %s", text);
}

ew_status ew_jpeg_write(FILE *stream, const ew_image *image, uint32_t quality, ew_error *error)
{
    jpeg_writer writer = {0};
    EW_ALLOCATED(writer.row, malloc(image->width * sizeof *writer.row));
    writer.encoder.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = on_jpeg_error;
    writer.errors.output_message = ignore_jpeg_message;
    ew_status status = write_or_escape(stream, &writer, image, quality, error);
    jpeg_destroy_compress(&writer.encoder);
    free(writer.row);
    return status;
}
