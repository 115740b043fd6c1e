/* Truevision TGA images: true-colour, grey or colour-mapped, and plain or run-length encoded.
 * stb_image would read these, but it takes a file that is cut short as whole. */
#include "base/image_decoder.h"

#define HEADER_SIZE 18
#define FOOTER_SIZE 26
#define FOOTER_SIGNATURE "TRUEVISION-XFILE."
#define ALPHA_TYPE_OFFSET 494 /* in the extension area */
#define LONGEST_PACKET 128

enum {
    COLOR_MAPPED = 1,
    TRUE_COLOR,
    GREY,
    RUN_LENGTH_BIT = 8
};
enum {
    ALPHA_BITS = 0x0F,
    RIGHT_TO_LEFT = 0x10,
    TOP_TO_BOTTOM = 0x20,
    INTERLEAVED = 0xC0
};
enum {
    STRAIGHT_ALPHA = 3,
    PREMULTIPLIED_ALPHA
};

typedef struct {
    unsigned id_size, has_map, kind;
    bool is_encoded;
    unsigned first_entry, entry_count, entry_bits;
    unsigned width, height, bits, descriptor;
} tga_header;

typedef struct {
    tga_header header;
    const uint8_t *map, *at, *end;
    bool has_bad_index;
} tga_reader;

static tga_header header_of(const uint8_t *bytes)
{
    return (tga_header){.id_size = bytes[0],
                        .has_map = bytes[1],
                        .kind = bytes[2] & ~(unsigned)RUN_LENGTH_BIT,
                        .is_encoded = bytes[2] & RUN_LENGTH_BIT,
                        .first_entry = ew_image_number(bytes + 3, 2),
                        .entry_count = ew_image_number(bytes + 5, 2),
                        .entry_bits = bytes[7],
                        .width = ew_image_number(bytes + 12, 2),
                        .height = ew_image_number(bytes + 14, 2),
                        .bits = bytes[16],
                        .descriptor = bytes[17]};
}

static size_t bytes_for(unsigned bits)
{
    return (bits + 7) / 8;
}

static bool is_color_depth(unsigned bits)
{
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool ew_is_tga(ew_bytes file)
{
    if (file.size < HEADER_SIZE)
        return false;
    tga_header header = header_of((const uint8_t *)file.data);
    if (!header.width || !header.height || header.descriptor & INTERLEAVED || header.has_map > 1 ||
        (header.has_map && !is_color_depth(header.entry_bits)))
        return false;
    if (header.kind == TRUE_COLOR)
        return is_color_depth(header.bits);
    return (header.kind == GREY || (header.kind == COLOR_MAPPED && header.has_map)) &&
           (header.bits == 8 || header.bits == 16);
}

static uint8_t widen_five_bits(unsigned bits)
{
    return (uint8_t)(((bits & 31) * 255 + 15) / 31);
}

static inline ew_rgba color_at(const uint8_t *bytes, unsigned bits)
{
    if (bits >= 24)
        return (ew_rgba){bytes[2], bytes[1], bytes[0], bits == 32 ? bytes[3] : 255};
    unsigned packed = ew_image_number(bytes, 2);
    return (ew_rgba){widen_five_bits(packed >> 10), widen_five_bits(packed >> 5),
                     widen_five_bits(packed), bits == 15 || packed >> 15 ? 255 : 0};
}

static inline ew_rgba pixel_at(tga_reader *reader, const uint8_t *bytes)
{
    const tga_header *header = &reader->header;
    if (header->kind == TRUE_COLOR)
        return color_at(bytes, header->bits);
    if (header->kind == GREY)
        return (ew_rgba){*bytes, *bytes, *bytes, header->bits == 16 ? bytes[1] : 255};
    unsigned index = ew_image_number(bytes, bytes_for(header->bits)) - header->first_entry;
    if (index < header->entry_count)
        return color_at(reader->map + index * bytes_for(header->entry_bits), header->entry_bits);
    reader->has_bad_index = true;
    return (ew_rgba){0};
}

/* In the file's order; false if it is cut short. A packet may run on into the next row. */
static bool read_pixels(ew_rgba *pixels, size_t count, tga_reader *reader)
{
    size_t size = bytes_for(reader->header.bits);
    while (count) {
        size_t length = count;
        bool is_run = false;
        if (reader->header.is_encoded && reader->at < reader->end) {
            is_run = *reader->at >= LONGEST_PACKET;
            length = *reader->at++ % LONGEST_PACKET + 1u;
            length = length < count ? length : count;
        }
        size_t stored = is_run ? size : length * size;
        if ((size_t)(reader->end - reader->at) < stored)
            return false;
        for (size_t i = 0; i < length; i++)
            pixels[i] = is_run && i ? pixels[0] : pixel_at(reader, reader->at + i * size);
        reader->at += stored;
        pixels += length;
        count -= length;
    }
    return true;
}

static void swap_pixels(ew_rgba *a, ew_rgba *b)
{
    ew_rgba kept = *a;
    *a = *b;
    *b = kept;
}

static void turn_upright(ew_image *bitmap, unsigned descriptor)
{
    size_t width = bitmap->width, height = bitmap->height;
    ew_rgba *pixels = bitmap->pixels;
    for (size_t y = 0; !(descriptor & TOP_TO_BOTTOM) && y < height / 2; y++)
        for (size_t x = 0; x < width; x++)
            swap_pixels(&pixels[y * width + x], &pixels[(height - 1 - y) * width + x]);
    for (size_t y = 0; descriptor & RIGHT_TO_LEFT && y < height; y++)
        for (size_t x = 0; x < width / 2; x++)
            swap_pixels(&pixels[y * width + x], &pixels[y * width + width - 1 - x]);
}

/* As the extension area of TGA 2.0 has it; failing that, as the header does. Writers of 32-bit
 * colours often leave the header's count of alpha bits at 0. */
static unsigned alpha_type_of(ew_bytes file, const tga_header *header)
{
    const uint8_t *bytes = (const uint8_t *)file.data, *end = bytes + file.size;
    if (file.size > FOOTER_SIZE &&
        !memcmp(end - sizeof FOOTER_SIGNATURE, FOOTER_SIGNATURE, sizeof FOOTER_SIGNATURE)) {
        size_t area = ew_image_number(end - FOOTER_SIZE, 4);
        if (area && area + ALPHA_TYPE_OFFSET < file.size)
            return bytes[area + ALPHA_TYPE_OFFSET];
    }
    unsigned color_bits = header->kind == COLOR_MAPPED ? header->entry_bits : header->bits;
    return header->descriptor & ALPHA_BITS || color_bits == 32 ? STRAIGHT_ALPHA : 0;
}

static uint8_t divide_by_alpha(unsigned level, unsigned alpha)
{
    return (uint8_t)(level < alpha ? (level * 255 + alpha / 2) / alpha : 255);
}

static void straighten_alpha(ew_image *bitmap)
{
    for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++) {
        ew_rgba c = bitmap->pixels[i];
        if (c.a)
            bitmap->pixels[i] = (ew_rgba){divide_by_alpha(c.r, c.a), divide_by_alpha(c.g, c.a),
                                          divide_by_alpha(c.b, c.a), c.a};
    }
}

ew_status ew_decode_tga(ew_image_job *job)
{
    const uint8_t *bytes = (const uint8_t *)job->file.data;
    tga_header header = header_of(bytes);
    size_t map = HEADER_SIZE + header.id_size, count = (size_t)header.width * header.height;
    size_t start = map + (header.has_map ? header.entry_count * bytes_for(header.entry_bits) : 0);
    if (start + count / LONGEST_PACKET > job->file.size)
        return EW_UNSOUND(job, "it is cut short");
    EW_TRY(ew_image_start(job, header.width, header.height));
    tga_reader reader = {header, bytes + map, bytes + start, bytes + job->file.size};
    if (!read_pixels(job->bitmap.pixels, count, &reader))
        return EW_UNSOUND(job, "it is cut short");
    if (reader.has_bad_index)
        return EW_UNSOUND(job, "a pixel is not in its colour map");
    turn_upright(&job->bitmap, header.descriptor);
    unsigned alpha = alpha_type_of(job->file, &header);
    ew_image_settle_alpha(&job->bitmap, alpha == STRAIGHT_ALPHA || alpha == PREMULTIPLIED_ALPHA);
    if (alpha == PREMULTIPLIED_ALPHA)
        straighten_alpha(&job->bitmap);
    return EW_OK;
}
