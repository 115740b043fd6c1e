/* The VP8L bitstream of RFC 9649, with one group of prefix codes. Up to 256 colours go through a
 * palette, and more through the colour cache. libwebp cannot take tokens that were found
 * elsewhere. */
#include "write/vp8l.h"

#include "write/prefix_code.h"
#include "write/riff.h"

#define SIGNATURE 0x2F
#define SIDE_BITS 14
#define SUBTRACT_GREEN 2
#define COLOR_INDEXING 3
#define LEVELS 256
#define LENGTH_SYMBOLS 24
#define DISTANCE_SYMBOLS 40
#define CACHE_BITS 10
#define CACHE_MULTIPLIER 0x1E35A7BDU

/* With fewer colours, the format would pack several pixels into each index. */
#define LEAST_PALETTE 17

/* Four words of 15 bits; or two, and the extra bits of a length and a distance. */
#define MOST_TOKEN_BYTES 8

_Static_assert(LEVELS + LENGTH_SYMBOLS + (1 << CACHE_BITS) <= EW_MOST_SYMBOLS, "green fits");

/* Green's code also has the lengths of copies, and then the places in the cache. */
enum {
    GREEN,
    RED,
    BLUE,
    ALPHA,
    DISTANCE,
    CODE_COUNT
};

/* An image as it is stored: the picture after its transform, or the palette. */
typedef struct {
    const ew_pixel_token *tokens;
    size_t token_count;
    const uint16_t *indices;
    const ew_rgba *colors;
    int cache_bits; /* 0 for none */
} coded_image;

typedef struct {
    ew_bit_writer writer;
    bool is_counting; /* symbols, in the pass before they are written */
    ew_prefix_code codes[CODE_COUNT];
    uint32_t cache[1 << CACHE_BITS]; /* indices, or EW_NONE */
} vp8l_coder;

static void put_symbol(vp8l_coder *coder, int code, uint32_t symbol)
{
    if (coder->is_counting)
        coder->codes[code].counts[symbol]++;
    else
        ew_put_symbol(&coder->writer, &coder->codes[code], symbol);
}

/* A length or a distance is a symbol for its two highest bits, and then the rest of them. */
static void put_number(vp8l_coder *coder, int code, uint32_t first_symbol, uint32_t number)
{
    uint32_t value = number - 1;
    int extra = value < 4 ? 0 : 30 - __builtin_clz(value);
    put_symbol(coder, code, first_symbol + 2 * (uint32_t)extra + (value >> extra));
    if (!coder->is_counting)
        ew_put_bits(&coder->writer, value & ((1U << extra) - 1), extra);
}

static uint32_t cache_place(const coded_image *image, uint16_t index)
{
    ew_rgba color = image->colors[index];
    uint32_t argb = ew_pixel_bits((ew_rgba){color.b, color.g, color.r, color.a});
    return argb * CACHE_MULTIPLIER >> (32 - image->cache_bits);
}

static void put_literal(vp8l_coder *coder, const coded_image *image, uint16_t index)
{
    if (image->cache_bits && coder->cache[cache_place(image, index)] == index) {
        put_symbol(coder, GREEN, LEVELS + LENGTH_SYMBOLS + cache_place(image, index));
        return;
    }
    put_symbol(coder, GREEN, image->colors[index].g);
    put_symbol(coder, RED, image->colors[index].r);
    put_symbol(coder, BLUE, image->colors[index].b);
    put_symbol(coder, ALPHA, image->colors[index].a);
}

static void put_tokens(vp8l_coder *coder, const coded_image *image)
{
    memset(coder->cache, 0xFF, sizeof *coder->cache << image->cache_bits);
    const uint16_t *indices = image->indices;
    for (size_t i = 0; i < image->token_count; indices += image->tokens[i++].length) {
        ew_pixel_token token = image->tokens[i];
        if (token.distance_code) {
            put_number(coder, GREEN, LEVELS, token.length);
            put_number(coder, DISTANCE, 0, token.distance_code);
        } else {
            put_literal(coder, image, *indices);
        }
        for (uint32_t k = 0; image->cache_bits && k < token.length; k++)
            if (!k || indices[k] != indices[k - 1])
                coder->cache[cache_place(image, indices[k])] = indices[k];
    }
}

static void write_image(vp8l_coder *coder, const coded_image *image, bool is_picture)
{
    uint32_t cached = image->cache_bits ? 1U << image->cache_bits : 0;
    ew_put_bits(&coder->writer, cached > 0, 1);
    if (cached)
        ew_put_bits(&coder->writer, (uint32_t)image->cache_bits, 4);
    if (is_picture)
        ew_put_bits(&coder->writer, false, 1); /* no further groups of codes */
    memset(coder->codes, 0, sizeof coder->codes);
    coder->is_counting = true;
    put_tokens(coder, image);
    uint32_t sizes[] = {LEVELS + LENGTH_SYMBOLS + cached, LEVELS, LEVELS, LEVELS, DISTANCE_SYMBOLS};
    for (int i = 0; i < CODE_COUNT; i++)
        ew_prefix_code_write(&coder->writer, &coder->codes[i], sizes[i]);
    coder->is_counting = false;
    put_tokens(coder, image);
}

static void start_transform(ew_bit_writer *writer, uint32_t kind)
{
    ew_put_bits(writer, true, 1);
    ew_put_bits(writer, kind, 2);
}

/* Each colour of the palette is stored as its difference from the one before, and each pixel as a
 * green of its index. */
static void write_palette(vp8l_coder *coder, ew_rgba *stored, const ew_indexed_image *image)
{
    ew_rgba steps[LEVELS] = {0}, last = {0};
    for (uint32_t i = 0; i < image->color_count; last = image->colors[i++]) {
        ew_rgba next = image->colors[i];
        steps[i] = (ew_rgba){next.r - last.r, next.g - last.g, next.b - last.b, next.a - last.a};
        stored[i] = (ew_rgba){.g = (uint8_t)i};
    }
    ew_pixel_token literals[LEVELS];
    uint16_t indices[LEVELS];
    for (int i = 0; i < LEVELS; i++) {
        literals[i] = (ew_pixel_token){1};
        indices[i] = (uint16_t)i;
    }
    uint32_t count = image->color_count > LEAST_PALETTE ? image->color_count : LEAST_PALETTE;
    start_transform(&coder->writer, COLOR_INDEXING);
    ew_put_bits(&coder->writer, count - 1, 8);
    write_image(coder, &(coded_image){literals, count, indices, steps}, false);
}

static void subtract_green(vp8l_coder *coder, ew_rgba *stored, const ew_indexed_image *image)
{
    start_transform(&coder->writer, SUBTRACT_GREEN);
    for (uint32_t i = 0; i < image->color_count; i++) {
        ew_rgba color = image->colors[i];
        stored[i] = (ew_rgba){color.r - color.g, color.g, color.b - color.g, color.a};
    }
}

static void write_header(ew_bit_writer *writer, const ew_indexed_image *image)
{
    bool has_alpha = false;
    for (uint32_t i = 0; i < image->color_count; i++)
        has_alpha |= image->colors[i].a < 255;
    ew_put_bits(writer, SIGNATURE, 8);
    ew_put_bits(writer, image->truth.width - 1, SIDE_BITS);
    ew_put_bits(writer, image->truth.height - 1, SIDE_BITS);
    ew_put_bits(writer, has_alpha, 1);
    ew_put_bits(writer, 0, 3); /* the version */
}

ew_status ew_vp8l_encode(ew_bytes *file, ew_arena *arena, const ew_indexed_image *image,
                         const ew_pixel_tokens *tokens)
{
    char *bytes;
    size_t code_bytes = (size_t)2 * CODE_COUNT * EW_MOST_CODE_BYTES;
    EW_NEW(bytes, arena, (tokens->count + LEVELS) * MOST_TOKEN_BYTES + code_bytes);
    ew_rgba *stored;
    EW_NEW(stored, arena, image->color_count);
    vp8l_coder *coder;
    EW_NEW(coder, arena, 1);
    char *data = bytes + EW_WEBP_HEAD + EW_RIFF_CHUNK_HEAD;
    coder->writer = (ew_bit_writer){data};

    write_header(&coder->writer, image);
    coded_image picture = {tokens->items, tokens->count, image->indices, stored};
    if (image->color_count <= LEVELS) {
        write_palette(coder, stored, image);
    } else {
        subtract_green(coder, stored, image);
        picture.cache_bits = CACHE_BITS;
    }
    ew_put_bits(&coder->writer, false, 1); /* no other transform */
    write_image(coder, &picture, true);
    ew_put_bits(&coder->writer, 0,
                7); /* to a whole byte; the next is zero, and may pad the chunk */

    size_t size = (size_t)(coder->writer.at - data);
    *file = (ew_bytes){bytes, (size_t)(data - bytes) + size + size % 2};
    ew_riff_chunk_head(ew_webp_head(bytes, file->size), "VP8L", size);
    return EW_OK;
}
