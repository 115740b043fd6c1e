/* PNG files. The chunks are framed here so that libdeflate can do the compressing: libpng takes
 * longer over a thumbnail than OpenGL does. */
#include "base/arena.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#define DEFLATE_LEVEL 1
#define FILTER_UP 2
#define TRUE_COLOR_WITH_ALPHA 6

static void put_big_endian(uint8_t *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void write_chunk(FILE *stream, const char *type, const void *data, size_t size)
{
    uint8_t length[4], checksum[4];
    put_big_endian(length, (uint32_t)size);
    put_big_endian(checksum, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    fwrite(length, 1, sizeof length, stream);
    fwrite(type, 1, 4, stream);
    fwrite(data, 1, size, stream);
    fwrite(checksum, 1, sizeof checksum, stream);
}

static void filter_rows(uint8_t *out, const ew_image *image)
{
    size_t stride = (size_t)image->width * sizeof *image->pixels;
    const uint8_t *row = (const uint8_t *)image->pixels;
    for (uint32_t y = 0; y < image->height; y++, row += stride, out += stride) {
        *out++ = 0;
        memcpy(out, row, stride);
    }
}

static void write_file(FILE *stream, const ew_image *image, const void *packed, size_t size)
{
    uint8_t header[13] = {[8] = 8, [9] = TRUE_COLOR_WITH_ALPHA};
    put_big_endian(header, image->width);
    put_big_endian(header + 4, image->height);
    fwrite("\x89PNG\r\n\x1A\n", 1, 8, stream);
    write_chunk(stream, "IHDR", header, sizeof header);
    write_chunk(stream, "IDAT", packed, size);
    write_chunk(stream, "IEND", "", 0);
}

ew_status ew_png_write(FILE *stream, const ew_image *image, ew_error *error)
{
    if (image->width - 1 >= EW_MAX_IMAGE_SIDE || image->height - 1 >= EW_MAX_IMAGE_SIDE)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a side of a picture has 1 to %d pixels",
                       EW_MAX_IMAGE_SIDE);
    size_t size = ((size_t)image->width * sizeof *image->pixels + 1) * image->height;
    size_t bound = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    uint8_t *rows = malloc(size + bound);
    ew_status status = EW_NO_MEMORY;
    if (compressor && rows) {
        filter_rows(rows, image);
        size_t packed = libdeflate_zlib_compress(compressor, rows, size, rows + size, bound);
        write_file(stream, image, rows + size, packed);
        status = ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the picture") : EW_OK;
    }
    libdeflate_free_compressor(compressor);
    free(rows);
    return status;
}
