/* Small PNG files. The pixels get the narrowest colour type that holds them exactly. Each way to
 * filter the rows is tried with a quick deflate, and libdeflate then works hard on the best. */
#include "base/png_encoder.h"
#include "write/color_census.h"
#include "write/picture.h"

#include <libdeflate.h>
#include <stdlib.h>

#define PALETTE_COLORS 256
#define TRIAL_LEVEL 2

/* libdeflate's level for each effort from 2. */
static const uint8_t levels[EW_MAX_EFFORT - 1] = {2, 5, 6, 7, 8, 9, 10, 12};

typedef enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_ADAPTIVE /* for each row, the one of those that leaves the least */
} filter;

typedef struct {
    const ew_image *image;
    ew_png_color_type type;
    ew_color_census palette;
    size_t pixel_bytes, row_bytes;
    uint8_t *rows[2]; /* unfiltered: this and the one above, each after a pixel of zeros */
    uint8_t *filtered, *deflated;
    size_t filtered_bytes, deflated_room;
    ew_arena arena;
} compact_png;

static ew_status choose_color_type(compact_png *png)
{
    EW_TRY(ew_census_start(&png->palette, &png->arena, PALETTE_COLORS));
    bool fits_palette = true, is_grey = true, is_opaque = true;
    const ew_rgba *pixels = png->image->pixels;
    for (size_t i = 0, count = ew_pixel_count(png->image); i < count; i++) {
        fits_palette = fits_palette && ew_census_place(&png->palette, pixels[i]) != EW_NONE;
        is_grey &= pixels[i].r == pixels[i].g && pixels[i].g == pixels[i].b;
        is_opaque &= pixels[i].a == 255;
    }
    if (is_grey && is_opaque)
        png->type = EW_PNG_GREY;
    else if (fits_palette)
        png->type = EW_PNG_PALETTE;
    else
        png->type = is_grey ? EW_PNG_GREY_ALPHA : is_opaque ? EW_PNG_RGB : EW_PNG_RGBA;
    png->pixel_bytes = png->type == EW_PNG_PALETTE ? 1 : (is_grey ? 1 : 3) + !is_opaque;
    png->row_bytes = png->image->width * png->pixel_bytes;
    return EW_OK;
}

static void pack_row(uint8_t *to, compact_png *png, uint32_t y)
{
    const ew_rgba *row = ew_image_row(png->image, y);
    for (uint32_t x = 0; x < png->image->width; x++, to += png->pixel_bytes) {
        /* The row has room for what this spills. */
        ew_rgba packed = row[x];
        if (png->type == EW_PNG_PALETTE)
            packed.r = (uint8_t)ew_census_place(&png->palette, row[x]);
        if (png->type == EW_PNG_GREY_ALPHA)
            packed.g = packed.a;
        memcpy(to, &packed, sizeof packed);
    }
}

static uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    int to_left = abs(up - corner), to_up = abs(left - corner);
    int to_corner = abs(left + up - 2 * corner);
    return to_left <= to_up && to_left <= to_corner ? left : to_up <= to_corner ? up : corner;
}

/* Returns the sum of the sizes of the differences, which the PNG standard suggests as a cost. */
static size_t filter_row(uint8_t *restrict to, const compact_png *png, filter kind)
{
    size_t size = png->row_bytes, cost = 0;
    const uint8_t *left = png->rows[0], *row = left + png->pixel_bytes;
    const uint8_t *corner = png->rows[1], *up = corner + png->pixel_bytes;
    *to++ = (uint8_t)kind;
    if (kind == FILTER_NONE)
        memcpy(to, row, size);
    for (size_t i = 0; kind == FILTER_SUB && i < size; i++)
        to[i] = (uint8_t)(row[i] - left[i]);
    for (size_t i = 0; kind == FILTER_UP && i < size; i++)
        to[i] = (uint8_t)(row[i] - up[i]);
    for (size_t i = 0; kind == FILTER_AVERAGE && i < size; i++)
        to[i] = (uint8_t)(row[i] - (left[i] + up[i]) / 2);
    for (size_t i = 0; kind == FILTER_PAETH && i < size; i++)
        to[i] = (uint8_t)(row[i] - paeth(left[i], up[i], corner[i]));
    for (size_t i = 0; i < size; i++)
        cost += (size_t)abs((int8_t)to[i]);
    return cost;
}

static filter cheapest_filter(uint8_t *scratch, const compact_png *png)
{
    filter best = FILTER_NONE;
    size_t least = SIZE_MAX;
    for (filter kind = FILTER_NONE; kind < FILTER_ADAPTIVE; kind++) {
        size_t cost = filter_row(scratch, png, kind);
        if (cost < least) {
            least = cost;
            best = kind;
        }
    }
    return best;
}

static void filter_image(compact_png *png, filter kind)
{
    memset(png->rows[0], 0, png->pixel_bytes + png->row_bytes);
    for (uint32_t y = 0; y < png->image->height; y++) {
        uint8_t *row = png->rows[1], *to = png->filtered + y * (1 + png->row_bytes);
        png->rows[1] = png->rows[0];
        png->rows[0] = row;
        pack_row(row + png->pixel_bytes, png, y);
        filter_row(to, png, kind == FILTER_ADAPTIVE ? cheapest_filter(to, png) : kind);
    }
}

static ew_status deflate_image(size_t *size, compact_png *png, filter kind, int level)
{
    struct libdeflate_compressor *compressor;
    EW_ALLOCATED(compressor, libdeflate_alloc_compressor(level));
    filter_image(png, kind);
    *size = libdeflate_zlib_compress(compressor, png->filtered, png->filtered_bytes, png->deflated,
                                     png->deflated_room);
    libdeflate_free_compressor(compressor);
    return EW_OK;
}

static ew_status choose_filter(filter *best, compact_png *png, uint32_t effort)
{
    static const filter candidates[] = {FILTER_NONE, FILTER_ADAPTIVE, FILTER_SUB, FILTER_UP};
    size_t count = effort < 6 ? 2 : EW_COUNT(candidates), least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t size;
        EW_TRY(deflate_image(&size, png, candidates[i], TRIAL_LEVEL));
        if (size < least) {
            least = size;
            *best = candidates[i];
        }
    }
    return EW_OK;
}

static void write_palette(FILE *stream, const ew_color_census *palette)
{
    uint8_t colors[PALETTE_COLORS][3], alphas[PALETTE_COLORS];
    size_t alpha_count = 0;
    for (uint32_t i = 0; i < palette->count; i++) {
        memcpy(colors[i], &palette->colors[i], sizeof colors[i]);
        alphas[i] = palette->colors[i].a;
        alpha_count = alphas[i] < 255 ? i + 1 : alpha_count;
    }
    ew_png_write_chunk(stream, "PLTE", colors, palette->count * sizeof *colors);
    if (alpha_count)
        ew_png_write_chunk(stream, "tRNS", alphas, alpha_count);
}

static ew_status write_file(FILE *stream, compact_png *png, uint32_t effort, ew_error *error)
{
    EW_TRY(choose_color_type(png));
    for (size_t i = 0; i < EW_COUNT(png->rows); i++)
        EW_NEW_ZEROED(png->rows[i], &png->arena, png->row_bytes + 2 * sizeof(ew_rgba));
    png->filtered_bytes = png->image->height * (1 + png->row_bytes);
    png->deflated_room = libdeflate_zlib_compress_bound(NULL, png->filtered_bytes);
    EW_NEW(png->filtered, &png->arena, png->filtered_bytes);
    EW_NEW(png->deflated, &png->arena, png->deflated_room);
    filter best = FILTER_NONE;
    EW_TRY(choose_filter(&best, png, effort));
    size_t size;
    EW_TRY(deflate_image(&size, png, best, levels[effort - 2]));

    ew_png_write_header(stream, png->image, png->type);
    if (png->type == EW_PNG_PALETTE)
        write_palette(stream, &png->palette);
    ew_png_write_chunk(stream, "IDAT", png->deflated, size);
    ew_png_write_chunk(stream, "IEND", "", 0);
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the picture") : EW_OK;
}

ew_status ew_png_write_compact(FILE *stream, const ew_image *image, uint32_t effort,
                               ew_error *error)
{
    compact_png png = {image};
    ew_status status = write_file(stream, &png, effort, error);
    ew_arena_free(&png.arena);
    return status;
}
