#include "scene/texture.h"

#include "base/parallel.h"
#include "base/png_encoder.h"

#include <math.h>

/* More decoded pixels than this cost too much memory in a run that may never draw them. */
#define MAX_CACHED_PIXELS ((size_t)1 << 25)

#define WAVE_SIZE 4 /* images that are decoded at once, at most */

static ew_digest key_of(const ew_texture *texture)
{
    return ew_digest_of(&texture->bytes, sizeof texture->bytes);
}

static bool keeps_pixels(const ew_builder *builder)
{
    return builder->texture_pixels <= MAX_CACHED_PIXELS;
}

/* The pixels must last as long as the model. */
static ew_status keep_pixels(ew_builder *builder, const ew_texture *texture, const ew_image *bitmap)
{
    ew_image *kept;
    EW_NEW_COPY(kept, builder->arena, bitmap, 1);
    if (!builder->model->decoded_textures)
        EW_ALLOCATED(builder->model->decoded_textures,
                     ew_arena_zeroed(builder->arena, 1, sizeof(ew_map)));
    return ew_map_set(builder->model->decoded_textures, builder->arena, key_of(texture), kept);
}

static ew_status encode(ew_bytes *png, ew_arena *arena, const ew_image *bitmap, ew_error *error)
{
    return ew_png_encode_with(png, arena, bitmap, (ew_png_options){1, .is_filtered = true}, error);
}

/* ---- Decoding ahead ---- */

typedef struct {
    ew_bytes file;
    ew_model *holder; /* of the pixels */
    ew_image bitmap;  /* has none if the file is bad, or too large */
} decoding;

static ew_status decode_one(void *context, size_t index, int thread)
{
    (void)thread;
    decoding *one = (decoding *)context + index;
    size_t total = EW_MAX_TEXTURE_PIXELS - MAX_CACHED_PIXELS / 2; /* which refuses a larger one */
    ew_status status = ew_image_decode(&one->bitmap, &total, ew_model_arena(one->holder), one->file,
                                       NULL, &(ew_error){0});
    return status == EW_NO_MEMORY ? status : EW_OK;
}

static ew_status start_decoding(decoding *started, ew_builder *builder, ew_bytes file)
{
    *started = (decoding){file};
    EW_ALLOCATED(started->holder, ew_model_new());
    ew_model_adopt(builder->model, started->holder);
    ew_model_arena(started->holder)->prefers_huge_pages = true;
    return ew_map_set(&builder->bitmaps, builder->arena, ew_digest_of(file.data, file.size),
                      &started->bitmap);
}

/* It goes in waves, and stops when as many pixels are held as will be kept. */
ew_status ew_builder_decode_ahead(ew_builder *builder, const ew_bytes *files, size_t count,
                                  int threads)
{
    for (size_t next = 0, pixels = 0; threads > 1 && next < count && pixels < MAX_CACHED_PIXELS;) {
        decoding *wave;
        EW_NEW(wave, builder->arena, WAVE_SIZE);
        size_t size = 0;
        for (; next < count && size < WAVE_SIZE && size < (size_t)threads; next++)
            if (!ew_map_find(&builder->bitmaps, ew_digest_of(files[next].data, files[next].size)))
                EW_TRY(start_decoding(&wave[size++], builder, files[next]));
        EW_TRY(ew_run_tasks(decode_one, wave, size, threads));
        for (size_t i = 0; i < size; i++)
            pixels += (size_t)wave[i].bitmap.width * wave[i].bitmap.height;
    }
    return EW_OK;
}

/* ---- Adding ---- */

static ew_status add_file(ew_texture *texture, ew_builder *builder, ew_bytes file,
                          ew_arena *scratch, ew_error *error)
{
    ew_mark mark = ew_arena_mark(builder->arena);
    const ew_image *ahead = ew_map_get(&builder->bitmaps, ew_digest_of(file.data, file.size));
    ew_image bitmap = ahead ? *ahead : (ew_image){0};
    size_t *total = &builder->texture_pixels;
    bool is_held = bitmap.pixels;
    ew_status status = is_held ? ew_image_count(total, bitmap.width, bitmap.height, NULL, error)
                               : ew_image_decode(&bitmap, total, builder->arena, file, NULL, error);
    if (status == EW_OK && !ew_is_png_or_jpeg(file))
        status = encode(&file, scratch, &bitmap, error);
    if (status != EW_OK || !keeps_pixels(builder))
        ew_arena_rewind(builder->arena, mark);
    EW_TRY(status);
    *texture = (ew_texture){.size = (uint32_t)file.size};
    EW_NEW_COPY(texture->bytes, builder->arena, file.data, file.size);
    return is_held || keeps_pixels(builder) ? keep_pixels(builder, texture, &bitmap) : EW_OK;
}

ew_status ew_builder_texture(ew_texture *texture, ew_builder *builder, ew_bytes file,
                             ew_error *error)
{
    if (file.size > UINT32_MAX)
        return EW_FAIL(error, EW_OVER_LIMIT, "the image is over the limit of 4 GiB");
    ew_arena scratch = {0};
    ew_status status = add_file(texture, builder, file, &scratch, error);
    ew_arena_free(&scratch);
    return status;
}

ew_status ew_builder_texture_of_pixels(ew_texture *texture, ew_builder *builder,
                                       const ew_image *bitmap, ew_error *error)
{
    EW_TRY(ew_image_count(&builder->texture_pixels, bitmap->width, bitmap->height, NULL, error));
    ew_bytes png;
    EW_TRY(encode(&png, builder->arena, bitmap, error));
    *texture = (ew_texture){.bytes = (const uint8_t *)png.data, .size = (uint32_t)png.size};
    if (!keeps_pixels(builder))
        return EW_OK;
    ew_image copy = *bitmap;
    EW_NEW_COPY(copy.pixels, builder->arena, bitmap->pixels, (size_t)copy.width * copy.height);
    return keep_pixels(builder, texture, &copy);
}

ew_status ew_texture_decode(ew_image *bitmap, size_t *total, ew_arena *arena, const ew_model *model,
                            const ew_texture *texture, ew_error *error)
{
    const ew_image *kept =
        model->decoded_textures ? ew_map_get(model->decoded_textures, key_of(texture)) : NULL;
    if (!kept)
        return ew_image_decode(bitmap, total, arena,
                               (ew_bytes){(const char *)texture->bytes, texture->size}, model->name,
                               error);
    *bitmap = *kept;
    *total += (size_t)bitmap->width * bitmap->height;
    return EW_OK;
}

static uint32_t cell_of(uint32_t texel, uint32_t size)
{
    return texel * EW_SUMMARY_CELLS / size;
}

static uint64_t find_clear_cells(const ew_rgba *row, uint32_t width)
{
    uint64_t clear = 0;
    for (uint32_t cell = 0, x = 0; cell < EW_SUMMARY_CELLS; cell++) {
        uint8_t alpha = 255;
        for (uint32_t end = ((cell + 1) * width + EW_SUMMARY_CELLS - 1) / EW_SUMMARY_CELLS; x < end;
             x++)
            alpha &= row[x].a;
        clear |= (uint64_t)(alpha < 255) << cell;
    }
    return clear;
}

ew_status ew_texture_summarise(ew_texture_summary *summary, const ew_model *model,
                               const ew_texture *texture, ew_arena *scratch, ew_error *error)
{
    ew_mark mark = ew_arena_mark(scratch);
    ew_image bitmap;
    EW_TRY(ew_texture_decode(&bitmap, &(size_t){0}, scratch, model, texture, error));
    *summary = (ew_texture_summary){.is_opaque = true, bitmap.width, bitmap.height};
    for (uint32_t y = 0; y < bitmap.height; y++) {
        uint64_t clear = find_clear_cells(bitmap.pixels + (size_t)y * bitmap.width, bitmap.width);
        summary->is_opaque &= !clear;
        summary->clear_cells[cell_of(y, bitmap.height)] |= clear;
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

/* The first and last cells. A span that leaves the image may wrap round to any. */
static void find_cells(uint32_t cells[2], float min, float max, uint32_t size)
{
    float first = floorf(min * size - 0.5f), last = ceilf(max * size - 0.5f);
    bool is_inside = first >= 0 && last < size;
    cells[0] = is_inside ? cell_of((uint32_t)first, size) : 0;
    cells[1] = is_inside ? cell_of((uint32_t)last, size) : EW_SUMMARY_CELLS - 1;
}

bool ew_texture_is_opaque_within(const ew_texture_summary *summary, ew_uv min, ew_uv max)
{
    uint32_t columns[2], rows[2];
    find_cells(columns, min.u, max.u, summary->width);
    find_cells(rows, min.v, max.v, summary->height);
    uint64_t clear = 0;
    for (uint32_t row = rows[0]; row <= rows[1]; row++)
        clear |= summary->clear_cells[row];
    return !(clear & ((2ull << columns[1]) - (1ull << columns[0])));
}
