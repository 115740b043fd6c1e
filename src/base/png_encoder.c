/* PNG files, deflated by ISA-L in separate bands of rows, as pigz does. On our pictures ISA-L is
 * four to five times as fast as libdeflate or zlib at their fastest, for files that are at most an
 * eighth larger. libpng can use only zlib, so the chunks are framed here. */
#include "base/png_encoder.h"

#include "base/image.h"
#include "base/parallel.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#define TRUE_COLOR_WITH_ALPHA 6
#define FILTER_NONE 0
#define FILTER_SUB 1
#define ADLER_MODULUS 65521

/* The header of zlib, and that of a stored block of so many bytes. */
#define STREAM_START "\x78\x01\0\4\0\xFB\xFF"
#define STORED_BYTES 4

#define BAND_BYTES ((size_t)512 << 10) /* which stay in the L2 cache */
#define BANDS_AT_ONCE 128

/* A chunk has its length and type before its data, and a checksum after. */
#define CHUNK_HEAD 8
#define CHUNK_FRAME 12

/* No byte takes more than nine bits, even in deflate's fixed codes. */
#define MOST_GROWTH (BAND_BYTES / 8 + 1024)

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_SMALL];
    uint8_t rows[BAND_BYTES]; /* the row above the band, then its own */
    uint8_t chunk[BAND_BYTES + MOST_GROWTH];
} deflater;

typedef struct {
    ew_bytes chunk;
    size_t row_bytes;
    uint32_t adler; /* of the rows */
} band;

typedef struct {
    const ew_image *image;
    bool is_filtered;
    size_t band_height, band_count;
    size_t first; /* of those that are in `bands` */
    band bands[BANDS_AT_ONCE];
    deflater *deflaters[EW_MAX_THREADS];
    ew_arena arenas[EW_MAX_THREADS];
} png_encoder;

static void put_big_endian(uint8_t *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> (24 - 8 * i));
}

/* Frames the data that a chunk holds already, and returns its whole size. */
static size_t frame_chunk(uint8_t *chunk, const char *type, size_t size)
{
    put_big_endian(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    put_big_endian(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, chunk + 4, 4 + size));
    return size + CHUNK_FRAME;
}

static void write_header(FILE *stream, const ew_image *image)
{
    uint8_t chunk[13 + CHUNK_FRAME] = {[CHUNK_HEAD + 8] = 8, TRUE_COLOR_WITH_ALPHA};
    put_big_endian(chunk + CHUNK_HEAD, image->width);
    put_big_endian(chunk + CHUNK_HEAD + 4, image->height);
    fwrite("\x89PNG\r\n\x1A\n", 1, 8, stream);
    fwrite(chunk, 1, frame_chunk(chunk, "IHDR", 13), stream);
}

static void write_signature(FILE *stream)
{
    uint8_t chunk[sizeof EW_PNG_SIGNATURE + CHUNK_FRAME];
    memcpy(chunk + CHUNK_HEAD, EW_PNG_SIGNATURE, sizeof EW_PNG_SIGNATURE);
    fwrite(chunk, 1, frame_chunk(chunk, "tEXt", sizeof EW_PNG_SIGNATURE - 1), stream);
}

static void write_end(FILE *stream, uint32_t adler)
{
    uint8_t chunk[4 + CHUNK_FRAME];
    put_big_endian(chunk + CHUNK_HEAD, adler);
    fwrite(chunk, 1, frame_chunk(chunk, "IDAT", 4), stream);
    fwrite(chunk, 1, frame_chunk(chunk, "IEND", 0), stream);
}

/* The Adler-32 of what came before, followed by a band's rows. */
static uint32_t extend_adler(uint32_t before, const band *next)
{
    uint64_t carried = (before & 0xFFFF) + ADLER_MODULUS - 1;
    uint64_t low = carried + (next->adler & 0xFFFF);
    uint64_t high = (before >> 16) + (next->adler >> 16) + carried * next->row_bytes;
    return (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

static void subtract_left(uint8_t *restrict to, const uint8_t *restrict row, size_t size)
{
    memcpy(to, row, sizeof(ew_rgba));
    for (size_t i = sizeof(ew_rgba); i < size; i++)
        to[i] = (uint8_t)(row[i] - row[i - sizeof(ew_rgba)]);
}

/* Returns the size of the rows. */
static size_t copy_rows(uint8_t *to, const png_encoder *png, size_t top, size_t count)
{
    const ew_image *image = png->image;
    size_t stride = image->width * sizeof *image->pixels, used = 0;
    for (size_t row = top; row < top + count && row < image->height; row++, used += stride + 1) {
        const uint8_t *bytes = (const uint8_t *)&image->pixels[row * image->width];
        to[used] = png->is_filtered ? FILTER_SUB : FILTER_NONE;
        if (png->is_filtered)
            subtract_left(to + used + 1, bytes, stride);
        else
            memcpy(to + used + 1, bytes, stride);
    }
    return used;
}

/* Deflates the rows from `start` to `end`, after a dictionary of those before. There must be one:
 * without, the bytes that ISA-L 2.30 makes sometimes depend on the address of its stream. Returns
 * the end of the output, or NULL. */
static uint8_t *deflate_rows(uint8_t *to, deflater *own, size_t start, size_t end, bool is_last)
{
    struct isal_zstream *stream = &own->stream;
    isal_deflate_init(stream);
    stream->level = 2;
    stream->level_buf = own->tables;
    stream->level_buf_size = sizeof own->tables;
    stream->next_in = own->rows + start;
    stream->avail_in = (uint32_t)(end - start);
    stream->next_out = to;
    stream->avail_out = (uint32_t)(own->chunk + sizeof own->chunk - CHUNK_FRAME - to);
    stream->end_of_stream = is_last;
    stream->flush = SYNC_FLUSH; /* to a whole byte, where the next band can start */
    bool is_done = isal_deflate_set_dict(stream, own->rows, (uint32_t)start) == COMP_OK &&
                   isal_deflate(stream) == COMP_OK && !stream->avail_in && stream->avail_out;
    return is_done ? stream->next_out : NULL;
}

static ew_status deflate_band(void *context, size_t index, int thread)
{
    png_encoder *png = context;
    if (!png->deflaters[thread])
        EW_ALLOCATED(png->deflaters[thread], malloc(sizeof(deflater)));
    deflater *own = png->deflaters[thread];
    size_t number = png->first + index, top = number * png->band_height;
    size_t above = number ? copy_rows(own->rows, png, top - 1, 1) : 0;
    size_t size = copy_rows(own->rows + above, png, top, png->band_height);
    uint8_t *data = own->chunk + CHUNK_HEAD, *end = data;
    if (!number)
        end = mempcpy(mempcpy(end, STREAM_START, sizeof STREAM_START - 1), own->rows, STORED_BYTES);
    end = deflate_rows(end, own, number ? above : STORED_BYTES, above + size,
                       number + 1 == png->band_count);
    if (!end)
        return EW_IO_ERROR;
    band *made = &png->bands[index];
    *made = (band){.row_bytes = size, .adler = libdeflate_adler32(1, own->rows + above, size)};
    made->chunk.size = frame_chunk(own->chunk, "IDAT", (size_t)(end - data));
    EW_NEW_COPY(made->chunk.data, &png->arenas[thread], own->chunk, made->chunk.size);
    return EW_OK;
}

static ew_status write_rows(FILE *stream, png_encoder *png, int threads)
{
    uint32_t adler = 1;
    for (; png->first < png->band_count; png->first += BANDS_AT_ONCE) {
        size_t left = png->band_count - png->first;
        size_t count = left < BANDS_AT_ONCE ? left : BANDS_AT_ONCE;
        EW_TRY(ew_run_tasks(deflate_band, png, count, threads));
        for (const band *next = png->bands; next < png->bands + count; next++) {
            fwrite(next->chunk.data, 1, next->chunk.size, stream);
            adler = extend_adler(adler, next);
        }
        for (int i = 0; i < EW_MAX_THREADS; i++)
            ew_arena_reset(&png->arenas[i]);
    }
    write_end(stream, adler);
    return EW_OK;
}

ew_status ew_png_deflate(FILE *stream, const ew_image *image, ew_png_options options,
                         ew_error *error)
{
    size_t band_height = BAND_BYTES / (image->width * sizeof *image->pixels + 1) - 1;
    png_encoder png = {image, options.is_filtered, band_height,
                       (image->height + band_height - 1) / band_height};
    write_header(stream, image);
    if (options.is_signed)
        write_signature(stream);
    uint32_t threads = options.threads < EW_MAX_THREADS ? options.threads : EW_MAX_THREADS;
    ew_status status = write_rows(stream, &png, (int)threads);
    for (int i = 0; i < EW_MAX_THREADS; i++) {
        free(png.deflaters[i]);
        ew_arena_free(&png.arenas[i]);
    }
    if (status == EW_IO_ERROR)
        return EW_FAIL(error, status, "cannot compress the picture");
    EW_TRY(status);
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the picture") : EW_OK;
}

ew_status ew_png_encode_with(ew_bytes *file, ew_arena *arena, const ew_image *image,
                             ew_png_options options, ew_error *error)
{
    char *bytes = NULL;
    FILE *stream;
    EW_ALLOCATED(stream, open_memstream(&bytes, &file->size));
    ew_status status = ew_png_deflate(stream, image, options, error);
    bool is_whole = fclose(stream) == 0 && bytes && status == EW_OK;
    file->data = is_whole ? ew_arena_copy(arena, bytes, file->size, 1) : NULL;
    free(bytes);
    return file->data ? EW_OK : EW_NO_MEMORY;
}
