/* Small PNG files, through libpng. The pixels get a palette if they fit one, and lose an alpha that
 * they do not use. Flat faces compress best unfiltered, and textures filtered, so both get a quick
 * trial. */
#include "write/color_census.h"
#include "write/picture.h"

#include <png.h>

/* zlib's levels. Those under 4 save little time, for files that are a fifth larger. */
#define TRIAL_LEVEL 2
static const uint8_t level_of_effort[EW_MAX_EFFORT + 1] = {[2] = 4, 5, 6, 6, 7, 8, 8, 9};

#define CHUNK_BYTES (1 << 16)

typedef struct {
    const ew_image *image;
    ew_color_census palette;
    uint8_t *indices; /* NULL if the colours do not fit the palette */
    bool is_opaque;
} compact_png;

typedef struct {
    int filters, level;
    FILE *stream; /* NULL for a trial */
    size_t size;
} png_pass;

static ew_status choose_type(compact_png *png, ew_arena *arena)
{
    size_t count = ew_pixel_count(png->image);
    EW_TRY(ew_census_start(&png->palette, arena, PNG_MAX_PALETTE_LENGTH));
    EW_NEW(png->indices, arena, count);
    png->is_opaque = true;
    for (size_t i = 0; i < count; i++) {
        ew_rgba pixel = png->image->pixels[i];
        png->is_opaque &= pixel.a == 255;
        uint32_t place = png->indices ? ew_census_place(&png->palette, pixel) : EW_NONE;
        if (place == EW_NONE)
            png->indices = NULL;
        else
            png->indices[i] = (uint8_t)place;
    }
    return EW_OK;
}

static void put_bytes(png_structp writer, png_bytep bytes, size_t size)
{
    png_pass *pass = png_get_io_ptr(writer);
    pass->size += size;
    if (pass->stream)
        fwrite(bytes, 1, size, pass->stream);
}

static void skip_flush(png_structp writer)
{
    (void)writer;
}

static void escape(png_structp writer, png_const_charp message)
{
    (void)message;
    png_longjmp(writer, 1);
}

static void set_palette(png_structp writer, png_infop info, const compact_png *png)
{
    png_color colors[PNG_MAX_PALETTE_LENGTH];
    uint8_t alphas[PNG_MAX_PALETTE_LENGTH];
    for (uint32_t i = 0; i < png->palette.count; i++) {
        ew_rgba color = png->palette.colors[i];
        colors[i] = (png_color){color.r, color.g, color.b};
        alphas[i] = color.a;
    }
    png_set_PLTE(writer, info, colors, (int)png->palette.count);
    if (!png->is_opaque)
        png_set_tRNS(writer, info, alphas, (int)png->palette.count, NULL);
}

static void write_rows(png_structp writer, png_infop info, const compact_png *png)
{
    const ew_image *image = png->image;
    int type = png->indices     ? PNG_COLOR_TYPE_PALETTE
               : png->is_opaque ? PNG_COLOR_TYPE_RGB
                                : PNG_COLOR_TYPE_RGBA;
    png_set_IHDR(writer, info, image->width, image->height, 8, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (png->indices)
        set_palette(writer, info, png);
    png_write_info(writer, info);
    if (type == PNG_COLOR_TYPE_RGB)
        png_set_filler(writer, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < image->height; y++)
        png_write_row(writer, png->indices ? png->indices + y * image->width
                                           : (const uint8_t *)ew_image_row(image, y));
    png_write_end(writer, NULL);
}

static bool write_or_escape(png_structp writer, png_infop info, const compact_png *png,
                            png_pass *pass)
{
    if (setjmp(png_jmpbuf(writer)))
        return false;
    png_set_write_fn(writer, pass, put_bytes, skip_flush);
    png_set_filter(writer, PNG_FILTER_TYPE_BASE, pass->filters);
    png_set_compression_level(writer, pass->level);
    png_set_compression_buffer_size(writer, CHUNK_BYTES);
    write_rows(writer, info, png);
    return true;
}

/* With a valid picture and writes that do not complain, libpng can only run out of memory. */
static ew_status compress(png_pass *pass, const compact_png *png)
{
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, escape, NULL);
    png_infop info = png_create_info_struct(writer);
    bool is_done = info && write_or_escape(writer, info, png, pass);
    png_destroy_write_struct(&writer, &info);
    return is_done ? EW_OK : EW_NO_MEMORY;
}

static ew_status write_file(FILE *stream, ew_arena *arena, const ew_image *image, uint32_t effort,
                            ew_error *error)
{
    compact_png png = {image};
    EW_TRY(choose_type(&png, arena));
    png_pass plain = {PNG_FILTER_NONE, TRIAL_LEVEL}, filtered = {PNG_ALL_FILTERS, TRIAL_LEVEL};
    EW_TRY(compress(&plain, &png));
    EW_TRY(compress(&filtered, &png));
    png_pass file = {filtered.size < plain.size ? filtered.filters : plain.filters,
                     level_of_effort[effort], stream};
    EW_TRY(compress(&file, &png));
    return ferror(stream) ? EW_FAIL_ERRNO(error, NULL, "write the picture") : EW_OK;
}

ew_status ew_png_write_compact(FILE *stream, const ew_image *image, uint32_t effort,
                               ew_error *error)
{
    ew_arena arena = {0};
    ew_status status = write_file(stream, &arena, image, effort, error);
    ew_arena_free(&arena);
    return status;
}
