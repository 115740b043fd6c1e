#include "write/paint.h"

#include "scene/texture.h"

#include <stdlib.h>

/* Wide enough that a viewer's smaller copies of the image keep some of it. */
#define BORDER 4

typedef struct {
    ew_bitmap bitmap;
    ew_digest key;
    uint32_t border_u, border_v;
    bool hides_color;
} decal;

static ew_bytes file_of(const ew_texture *texture)
{
    return (ew_bytes){(const char *)texture->bytes, texture->size};
}

static ew_status decode(decal *made, ew_exporter *exporter, const ew_texture *texture)
{
    EW_TRY(ew_texture_decode(&made->bitmap, &exporter->texture_pixels, &exporter->arena,
                             exporter->model, texture, exporter->error));
    made->border_u = texture->flags & EW_REPEAT_U ? 0 : BORDER;
    made->border_v = texture->flags & EW_REPEAT_V ? 0 : BORDER;
    uint8_t all_alphas = 255;
    for (size_t i = 0; i < (size_t)made->bitmap.width * made->bitmap.height; i++)
        all_alphas &= made->bitmap.pixels[i].a;
    made->hides_color = all_alphas == 255 && !made->border_u && !made->border_v;
    return EW_OK;
}

/* A decal is filed under its texture's address, which is quick, and under its content, since many
 * meshes may have copies of one texture. */
static ew_status find_decal(const decal **found, ew_exporter *exporter, const ew_texture *texture)
{
    ew_digest address = ew_digest_of(texture, sizeof *texture);
    const ew_value *known = ew_map_find(&exporter->bitmaps, address);
    if (known) {
        *found = known->pointer;
        return EW_OK;
    }
    ew_digest key = ew_digest_chain(ew_digest_of(texture->bytes, texture->size), &texture->flags,
                                    sizeof texture->flags);
    known = ew_map_find(&exporter->bitmaps, key);
    decal *made = known ? known->pointer : NULL;
    if (!made) {
        EW_NEW(made, &exporter->arena, 1);
        made->key = key;
        EW_TRY(decode(made, exporter, texture));
        EW_TRY(ew_map_put(&exporter->bitmaps, &exporter->arena, key, (ew_value){.pointer = made}));
    }
    *found = made;
    return ew_map_put(&exporter->bitmaps, &exporter->arena, address, (ew_value){.pointer = made});
}

ew_status ew_texture_key(ew_digest *key, ew_exporter *exporter, const ew_texture *texture)
{
    const decal *found;
    EW_TRY(find_decal(&found, exporter, texture));
    *key = found->key;
    return EW_OK;
}

ew_status ew_texture_frame(ew_uv_frame *frame, ew_exporter *exporter, const ew_texture *texture)
{
    const decal *found;
    EW_TRY(find_decal(&found, exporter, texture));
    float width = found->bitmap.width + 2 * found->border_u;
    float height = found->bitmap.height + 2 * found->border_v;
    *frame = (ew_uv_frame){{found->bitmap.width / width, found->bitmap.height / height},
                           {found->border_u / width, found->border_v / height}};
    return EW_OK;
}

static ew_rgba over(ew_rgba top, ew_rgba bottom)
{
    unsigned upper = top.a * 255u;
    unsigned lower = bottom.a * (255u - top.a);
    unsigned both = upper + lower;
    if (!upper)
        return bottom;
    return (ew_rgba){(top.r * upper + bottom.r * lower + both / 2) / both,
                     (top.g * upper + bottom.g * lower + both / 2) / both,
                     (top.b * upper + bottom.b * lower + both / 2) / both, (both + 127) / 255};
}

static ew_status encode(ew_bytes *file, ew_exporter *exporter, const ew_image *image)
{
    char *bytes = NULL;
    FILE *stream;
    EW_ALLOCATED(stream, open_memstream(&bytes, &file->size));
    bool is_whole = ew_png_write(stream, image, exporter->error) == EW_OK;
    is_whole &= fclose(stream) == 0 && bytes;
    file->data = is_whole ? ew_arena_copy(&exporter->arena, bytes, file->size, 1) : NULL;
    free(bytes);
    return file->data ? EW_OK : EW_NO_MEMORY;
}

ew_status ew_texture_paint(ew_painted *painted, ew_exporter *exporter, const ew_texture *texture,
                           ew_rgba color)
{
    const decal *found;
    EW_TRY(find_decal(&found, exporter, texture));
    if (found->hides_color) {
        *painted = (ew_painted){file_of(texture), .is_jpeg = texture->bytes[0] == 0xFF};
        return EW_OK;
    }
    const ew_bitmap *from = &found->bitmap;
    ew_image image = {NULL, from->width + 2 * found->border_u, from->height + 2 * found->border_v};
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    EW_NEW(image.pixels, &exporter->scratch, (size_t)image.width * image.height);
    ew_rgba *to = image.pixels;
    /* In the border these wrap round to large numbers. */
    for (uint32_t y = -found->border_v; y != from->height + found->border_v; y++)
        for (uint32_t x = -found->border_u; x != from->width + found->border_u; x++)
            *to++ = x < from->width && y < from->height
                        ? over(from->pixels[(size_t)y * from->width + x], color)
                        : color;
    *painted = (ew_painted){.has_color = true};
    EW_TRY(encode(&painted->file, exporter, &image));
    ew_arena_rewind(&exporter->scratch, mark);
    return EW_OK;
}

/* EW_NONE beyond the edge. */
static uint32_t pixel_at(float place, bool repeats, uint32_t size)
{
    place = repeats ? place - floorf(place) : place;
    return place >= 0 && place <= 1 ? (uint32_t)ew_min(place * size, size - 1) : EW_NONE;
}

ew_status ew_texture_sample(ew_rgba *color, ew_exporter *exporter, const ew_texture *texture,
                            ew_uv place)
{
    const decal *found;
    EW_TRY(find_decal(&found, exporter, texture));
    uint32_t x = pixel_at(place.u, !found->border_u, found->bitmap.width);
    uint32_t y = pixel_at(place.v, !found->border_v, found->bitmap.height);
    if (x != EW_NONE && y != EW_NONE)
        *color = over(found->bitmap.pixels[(size_t)y * found->bitmap.width + x], *color);
    return EW_OK;
}
