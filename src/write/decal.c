#include "write/decal.h"

#include "scene/texture.h"
#include "write/png.h"

/* Wide enough to last through the first few levels of a viewer's mipmaps. */
#define BORDER 4

static ew_status decode(ew_decal *decal, ew_exporter *exporter, const ew_texture *texture)
{
    const ew_image *bitmap = &decal->bitmap;
    EW_TRY(ew_texture_decode(&decal->bitmap, &exporter->texture_pixels, &exporter->arena,
                             exporter->model, texture, exporter->error));
    decal->border_u = texture->flags & EW_REPEAT_U ? 0 : BORDER;
    decal->border_v = texture->flags & EW_REPEAT_V ? 0 : BORDER;
    float width = bitmap->width + 2 * decal->border_u;
    float height = bitmap->height + 2 * decal->border_v;
    decal->scale = (ew_uv){bitmap->width / width, bitmap->height / height};
    decal->offset = (ew_uv){decal->border_u / width, decal->border_v / height};
    uint8_t all_alphas = 255;
    for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++)
        all_alphas &= bitmap->pixels[i].a;
    decal->hides_color = all_alphas == 255 && !decal->border_u && !decal->border_v;
    return EW_OK;
}

/* A decal is filed under its texture's address, which is quick, and under its content, since many
 * meshes may have copies of one texture. */
ew_status ew_decal_find(const ew_decal **found, ew_exporter *exporter, const ew_mesh *mesh,
                        const ew_run *run)
{
    *found = NULL;
    if (run->material.texture == EW_NONE)
        return EW_OK;
    const ew_texture *texture = &mesh->textures[run->material.texture];
    ew_digest address = ew_digest_of(texture, sizeof *texture);
    *found = ew_map_get(&exporter->decals, address);
    if (*found)
        return EW_OK;
    ew_digest key = ew_digest_chain(ew_digest_of(texture->bytes, texture->size), &texture->flags,
                                    sizeof texture->flags);
    ew_decal *decal = ew_map_get(&exporter->decals, key);
    if (!decal) {
        EW_NEW(decal, &exporter->arena, 1);
        *decal = (ew_decal){*texture, key};
        EW_TRY(decode(decal, exporter, texture));
        EW_TRY(ew_map_set(&exporter->decals, &exporter->arena, key, decal));
    }
    *found = decal;
    return ew_map_set(&exporter->decals, &exporter->arena, address, decal);
}

/* Porter and Duff's "over", with straight alpha. */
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

ew_status ew_decal_composite(ew_bytes *file, ew_exporter *exporter, const ew_decal *decal,
                             ew_rgba color)
{
    *file = (ew_bytes){(const char *)decal->texture.bytes, decal->texture.size};
    if (decal->hides_color)
        return EW_OK;
    const ew_image *from = &decal->bitmap;
    ew_image image = {NULL, from->width + 2 * decal->border_u, from->height + 2 * decal->border_v};
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    EW_NEW(image.pixels, &exporter->scratch, (size_t)image.width * image.height);
    ew_rgba *to = image.pixels;
    /* In the border these wrap round to large numbers. */
    for (uint32_t y = -decal->border_v; y != from->height + decal->border_v; y++)
        for (uint32_t x = -decal->border_u; x != from->width + decal->border_u; x++)
            *to++ = x < from->width && y < from->height
                        ? over(from->pixels[(size_t)y * from->width + x], color)
                        : color;
    EW_TRY(ew_png_encode(file, &exporter->arena, &image, exporter->error));
    ew_arena_rewind(&exporter->scratch, mark);
    return EW_OK;
}

/* EW_NONE beyond the edge. */
static uint32_t texel_at(float place, bool repeats, uint32_t size)
{
    place = repeats ? place - floorf(place) : place;
    return place >= 0 && place <= 1 ? (uint32_t)ew_min(place * size, size - 1) : EW_NONE;
}

ew_rgba ew_decal_sample(const ew_decal *decal, ew_uv uv, ew_rgba color)
{
    uint32_t x = texel_at(uv.u, !decal->border_u, decal->bitmap.width);
    uint32_t y = texel_at(uv.v, !decal->border_v, decal->bitmap.height);
    return x == EW_NONE || y == EW_NONE
               ? color
               : over(decal->bitmap.pixels[(size_t)y * decal->bitmap.width + x], color);
}
