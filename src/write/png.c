/* PNG files, deflated by ISA-L. On our pictures it is four to five times as fast as libdeflate or
 * zlib at their fastest, for files that are at most an eighth larger. libpng can use only zlib, so
 * the chunks are framed here. Rows go unfiltered, which suits flat colours best. */
#include "write/png.h"

#include "scene/camera.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

#define TRUE_COLOR_WITH_ALPHA 6
#define BAND_BYTES (5 * EW_MAX_IMAGE_SIDE) /* holds any row, and stays in the L2 cache */

typedef struct {
    struct isal_zstream deflater;
    uint8_t workspace[ISAL_DEF_LVL2_DEFAULT];
    uint8_t band[BAND_BYTES];
    uint8_t compressed[1 << 16];
} png_encoder;

static void put_big_endian(uint8_t *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void write_chunk(FILE *stream, const char *type, const uint8_t *data, size_t size)
{
    uint8_t length[4], checksum[4];
    put_big_endian(length, (uint32_t)size);
    put_big_endian(checksum,
                   crc32_gzip_refl(crc32_gzip_refl(0, (const uint8_t *)type, 4), data, size));
    fwrite(length, 1, sizeof length, stream);
    fwrite(type, 1, 4, stream);
    fwrite(data, 1, size, stream);
    fwrite(checksum, 1, sizeof checksum, stream);
}

static void write_header(FILE *stream, const ew_image *image)
{
    uint8_t header[13] = {[8] = 8, [9] = TRUE_COLOR_WITH_ALPHA};
    put_big_endian(header, image->width);
    put_big_endian(header + 4, image->height);
    fwrite("\x89PNG\r\n\x1A\n", 1, 8, stream);
    write_chunk(stream, "IHDR", header, sizeof header);
}

/* Gives the deflater the next rows that fit, and returns the row after them. */
static uint32_t fill_band(png_encoder *png, const ew_image *image, uint32_t row)
{
    size_t stride = image->width * sizeof *image->pixels, used = 0;
    for (; row < image->height && used + stride < BAND_BYTES; row++, used += stride + 1) {
        png->band[used] = 0; /* filter type None */
        memcpy(&png->band[used + 1], &image->pixels[(size_t)row * image->width], stride);
    }
    png->deflater.next_in = png->band;
    png->deflater.avail_in = (uint32_t)used;
    png->deflater.end_of_stream = row == image->height;
    return row;
}

static bool write_rows(FILE *stream, const ew_image *image, png_encoder *png)
{
    struct isal_zstream *deflater = &png->deflater;
    isal_deflate_init(deflater);
    deflater->level = 2;
    deflater->level_buf = png->workspace;
    deflater->level_buf_size = sizeof png->workspace;
    deflater->gzip_flag = IGZIP_ZLIB;
    deflater->avail_in = 0;
    for (uint32_t row = 0; deflater->internal_state.state != ZSTATE_END;) {
        if (!deflater->avail_in)
            row = fill_band(png, image, row);
        deflater->next_out = png->compressed;
        deflater->avail_out = sizeof png->compressed;
        if (isal_deflate(deflater) != COMP_OK)
            return false;
        if (deflater->next_out > png->compressed)
            write_chunk(stream, "IDAT", png->compressed,
                        (size_t)(deflater->next_out - png->compressed));
    }
    return true;
}

ew_status ew_png_write(FILE *stream, const ew_image *image, ew_error *error)
{
    EW_TRY(ew_check_image_size(image->width, image->height, error));
    png_encoder *png; /* cleared, so that no earlier picture bears on the bytes of this one */
    EW_ALLOCATED(png, calloc(1, sizeof *png));
    write_header(stream, image);
    bool is_deflated = write_rows(stream, image, png);
    write_chunk(stream, "IEND", png->compressed, 0);
    free(png);
    if (!is_deflated)
        return EW_FAIL(error, EW_IO_ERROR, "cannot compress the picture");
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the picture") : EW_OK;
}

ew_status ew_png_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_error *error)
{
    char *bytes = NULL;
    FILE *stream;
    EW_ALLOCATED(stream, open_memstream(&bytes, &file->size));
    ew_status status = ew_png_write(stream, image, error);
    bool is_whole = fclose(stream) == 0 && bytes && status == EW_OK;
    file->data = is_whole ? ew_arena_copy(arena, bytes, file->size, 1) : NULL;
    free(bytes);
    return file->data ? EW_OK : status == EW_BAD_ARGUMENT ? status : EW_NO_MEMORY;
}
