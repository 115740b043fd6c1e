/* Windows and OS/2 bitmaps: with a palette, which may be run-length encoded, or with bit fields. */
#include "base/image_decoder.h"

#define FILE_HEADER_SIZE 14
#define CORE_HEADER_SIZE 12
#define INFO_HEADER_SIZE 40
#define SIZE_WITH_ALPHA_MASK 56

enum {
    PLAIN,
    RLE8,
    RLE4,
    BIT_FIELDS,
    ALPHA_BIT_FIELDS = 6
};
enum {
    END_OF_ROW,
    END_OF_IMAGE,
    DELTA
}; /* what follows a zero in encoded data */

typedef struct {
    const uint8_t *bytes;
    size_t size, header_size, start;
    uint32_t width, height, bits, compression;
    bool is_top_down;
    uint32_t masks[4];
    ew_rgba palette[256];
} bmp_file;

/* Zero beyond the end of the file. */
static uint32_t number_at(const bmp_file *bmp, size_t offset, size_t size)
{
    return offset + size <= bmp->size ? ew_image_number(bmp->bytes + offset, size) : 0;
}

static void read_header(bmp_file *bmp)
{
    bmp->start = number_at(bmp, 10, 4);
    bmp->header_size = number_at(bmp, FILE_HEADER_SIZE, 4);
    size_t side_size = bmp->header_size == CORE_HEADER_SIZE ? 2 : 4;
    uint32_t height = number_at(bmp, 18 + side_size, side_size);
    bmp->width = number_at(bmp, 18, side_size);
    bmp->is_top_down = height > INT32_MAX;
    bmp->height = bmp->is_top_down ? -height : height;
    bmp->bits = number_at(bmp, 20 + 2 * side_size, 2);
    bmp->compression = bmp->header_size >= INFO_HEADER_SIZE ? number_at(bmp, 30, 4) : PLAIN;
}

static bool is_known_kind(const bmp_file *bmp)
{
    uint32_t bits = bmp->bits;
    if (bmp->compression == RLE8 || bmp->compression == RLE4)
        return bits == (bmp->compression == RLE8 ? 8 : 4);
    if (bmp->compression == BIT_FIELDS || bmp->compression == ALPHA_BIT_FIELDS)
        return bits == 16 || bits == 32;
    return bmp->compression == PLAIN && bits && (8 % bits == 0 || (bits % 8 == 0 && bits <= 32));
}

/* It fills the room between the header and the pixels; the colours that it lacks are black. */
static void read_palette(bmp_file *bmp)
{
    size_t at = FILE_HEADER_SIZE + bmp->header_size;
    size_t entry_size = bmp->header_size == CORE_HEADER_SIZE ? 3 : 4;
    for (size_t i = 0; i < EW_COUNT(bmp->palette) && at + 3 <= bmp->start; i++, at += entry_size)
        bmp->palette[i] = (ew_rgba){bmp->bytes[at + 2], bmp->bytes[at + 1], bmp->bytes[at]};
}

static void read_masks(bmp_file *bmp)
{
    unsigned depth = bmp->bits == 16 ? 5 : 8;
    for (size_t k = 0; k < 3; k++)
        bmp->masks[k] = ((1u << depth) - 1) << (2 - k) * depth;
    if (bmp->compression == PLAIN)
        return;
    bool has_alpha =
        bmp->compression == ALPHA_BIT_FIELDS || bmp->header_size >= SIZE_WITH_ALPHA_MASK;
    for (size_t k = 0; k < (has_alpha ? 4 : 3); k++)
        bmp->masks[k] = number_at(bmp, FILE_HEADER_SIZE + INFO_HEADER_SIZE + 4 * k, 4);
}

static inline uint8_t level_of(uint32_t pixel, uint32_t mask)
{
    if (!mask)
        return 0;
    int shift = __builtin_ctz(mask);
    uint64_t level = (pixel & mask) >> shift, most = mask >> shift;
    return (uint8_t)(most == 255 ? level : (level * 255 + most / 2) / most);
}

static inline ew_rgba pixel_at(const bmp_file *bmp, const uint8_t *row, size_t x)
{
    size_t bits = bmp->bits;
    if (bits <= 8)
        return bmp->palette[row[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1u << bits) - 1)];
    if (bits == 24)
        return (ew_rgba){row[3 * x + 2], row[3 * x + 1], row[3 * x]};
    uint32_t pixel = ew_image_number(row + x * bits / 8, bits / 8);
    return (ew_rgba){level_of(pixel, bmp->masks[0]), level_of(pixel, bmp->masks[1]),
                     level_of(pixel, bmp->masks[2]), level_of(pixel, bmp->masks[3])};
}

static ew_rgba *row_of(const ew_image *bitmap, const bmp_file *bmp, size_t y)
{
    return bitmap->pixels + (bmp->is_top_down ? y : bmp->height - 1 - y) * bmp->width;
}

static ew_status read_rows(ew_image_job *job, const bmp_file *bmp)
{
    size_t row_size = ((size_t)bmp->width * bmp->bits + 7) / 8, stride = (row_size + 3) / 4 * 4;
    if (stride && (bmp->size - bmp->start + stride - row_size) / stride < bmp->height)
        return EW_UNSOUND(job, "it is cut short");
    EW_TRY(ew_image_start(job, bmp->width, bmp->height));
    for (size_t y = 0; y < bmp->height; y++) {
        ew_rgba *row = row_of(&job->bitmap, bmp, y);
        for (size_t x = 0; x < bmp->width; x++)
            row[x] = pixel_at(bmp, bmp->bytes + bmp->start + y * stride, x);
    }
    return EW_OK;
}

/* Pixels that are skipped stay black, and those beyond the end of a row are dropped. */
static ew_status read_runs(ew_image_job *job, const bmp_file *bmp)
{
    EW_TRY(ew_image_start(job, bmp->width, bmp->height));
    memset(job->bitmap.pixels, 0, (size_t)bmp->width * bmp->height * sizeof(ew_rgba));
    size_t per_byte = 8 / bmp->bits;
    for (size_t at = bmp->start, x = 0, y = 0; y < bmp->height;) {
        size_t run = number_at(bmp, at, 1), code = number_at(bmp, at + 1, 1);
        size_t stored = run || code < DELTA ? 0
                        : code == DELTA     ? 2
                                            : (code * bmp->bits + 15) / 16 * 2;
        if (at + 2 + stored > bmp->size)
            return EW_UNSOUND(job, "it is cut short");
        const uint8_t *data = bmp->bytes + at + 2;
        at += 2 + stored;
        if (run || code > DELTA) {
            ew_rgba *row = row_of(&job->bitmap, bmp, y);
            for (size_t i = 0; i < (run ? run : code) && x < bmp->width; i++)
                row[x++] = run ? pixel_at(bmp, data - 1, i % per_byte) : pixel_at(bmp, data, i);
        } else if (code == DELTA) {
            x += data[0];
            y += data[1];
        } else {
            x = 0;
            y = code == END_OF_ROW ? y + 1 : bmp->height;
        }
    }
    return EW_OK;
}

ew_status ew_decode_bmp(ew_image_job *job)
{
    bmp_file bmp = {(const uint8_t *)job->file.data, job->file.size};
    read_header(&bmp);
    if (bmp.header_size < CORE_HEADER_SIZE || bmp.start < FILE_HEADER_SIZE + bmp.header_size ||
        bmp.start > bmp.size)
        return EW_UNSOUND(job, "bad header");
    if (!is_known_kind(&bmp))
        return EW_UNSOUND(job, "unknown compression or depth");
    if (bmp.bits <= 8)
        read_palette(&bmp);
    else
        read_masks(&bmp);
    bool is_encoded = bmp.compression == RLE8 || bmp.compression == RLE4;
    EW_TRY(is_encoded ? read_runs(job, &bmp) : read_rows(job, &bmp));
    ew_image_settle_alpha(&job->bitmap, bmp.masks[3] != 0);
    return EW_OK;
}
