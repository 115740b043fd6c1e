#include "write/material.h"

#include "scene/texture.h"
#include "write/png.h"

/* Wide enough to last through the first few levels of a viewer's mipmaps. */
#define BORDER 4

static ew_status prepare(ew_export_texture *made, ew_exporter *exporter, bool is_decal)
{
    if (is_decal || exporter->options.format == EW_FORMAT_PLY)
        EW_TRY(ew_texture_decode(&made->bitmap, &exporter->texture_pixels, &exporter->arena,
                                 exporter->model, &made->texture, exporter->error));
    if (!is_decal)
        return EW_OK;
    made->texture.flags &= EW_REPEAT_U | EW_REPEAT_V | EW_NEAREST;
    made->border_u = made->texture.flags & EW_REPEAT_U ? 0 : BORDER;
    made->border_v = made->texture.flags & EW_REPEAT_V ? 0 : BORDER;
    uint8_t all_alphas = 255;
    for (size_t i = 0; i < (size_t)made->bitmap.width * made->bitmap.height; i++)
        all_alphas &= made->bitmap.pixels[i].a;
    made->is_composited = all_alphas < 255 || made->border_u || made->border_v;
    return EW_OK;
}

/* A texture is filed under its address, which is quick, and under its content, since many meshes
 * may have copies of one. */
static ew_status find_texture(const ew_export_texture **found, ew_exporter *exporter,
                              const ew_texture *texture, bool is_decal)
{
    ew_digest address = ew_digest_chain((ew_digest){is_decal}, texture, sizeof *texture);
    *found = ew_map_get(&exporter->textures, address);
    if (*found)
        return EW_OK;
    ew_digest key =
        ew_digest_chain((ew_digest){is_decal, ~texture->flags}, texture->bytes, texture->size);
    ew_export_texture *made = ew_map_get(&exporter->textures, key);
    if (!made) {
        EW_NEW(made, &exporter->arena, 1);
        *made = (ew_export_texture){*texture};
        EW_TRY(prepare(made, exporter, is_decal));
        EW_TRY(ew_map_set(&exporter->textures, &exporter->arena, key, made));
    }
    *found = made;
    return ew_map_set(&exporter->textures, &exporter->arena, address, made);
}

static void allow_for_border(float row[3], int axis, uint32_t size, uint32_t border)
{
    float whole = size + 2 * border;
    row[axis] = size / whole;
    row[2] = border / whole;
}

ew_export_material ew_export_material_plain(ew_color color)
{
    return (ew_export_material){{color, EW_NONE}, ew_pbr_default()};
}

ew_status ew_export_material_of(ew_export_material *material, ew_exporter *exporter,
                                const ew_mesh *mesh, const ew_run *run, ew_color above)
{
    ew_color color = ew_color_resolve(run->material.color, above);
    *material = ew_export_material_plain(color);
    if (!run->triangles.count)
        return EW_OK;
    const ew_pbr *pbr = ew_run_pbr(mesh, run);
    material->base = run->material;
    material->base.color = color;
    material->pbr = pbr ? *pbr : material->pbr;
    for (ew_texture_slot slot = 0; slot < EW_TEXTURE_SLOTS; slot++) {
        uint32_t *number = ew_texture_in_slot(&material->base, &material->pbr, slot);
        if (*number != EW_NONE)
            EW_TRY(
                find_texture(&material->textures[slot], exporter, &mesh->textures[*number], !pbr));
        *number = EW_NONE;
    }
    const ew_export_texture *decal = material->textures[EW_BASE_TEXTURE];
    if (decal && !pbr) {
        allow_for_border(material->pbr.uv_transform[0], 0, decal->bitmap.width, decal->border_u);
        allow_for_border(material->pbr.uv_transform[1], 1, decal->bitmap.height, decal->border_v);
    }
    return EW_OK;
}

/* Porter and Duff's "over", in linear light and with straight alpha. */
static ew_rgba over(ew_rgba top, ew_rgba bottom)
{
    if (top.a == 255 || !top.a)
        return top.a ? top : bottom;
    ew_linear_rgba a = ew_srgb_decode(ew_srgb_table(), top);
    ew_linear_rgba b = ew_srgb_decode(ew_srgb_table(), bottom);
    float alpha = a.a + b.a * (1 - a.a), share = a.a / alpha;
    return ew_rgba_of_light((ew_linear_rgba){b.r + (a.r - b.r) * share, b.g + (a.g - b.g) * share,
                                             b.b + (a.b - b.b) * share, alpha});
}

ew_status ew_export_image(ew_bytes *file, ew_exporter *exporter, const ew_export_material *material,
                          ew_texture_slot slot)
{
    const ew_export_texture *decal = material->textures[slot];
    *file = (ew_bytes){(const char *)decal->texture.bytes, decal->texture.size};
    if (!decal->is_composited)
        return EW_OK;
    ew_rgba color = material->base.color.face;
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

/* The flags are those of u. */
static float wrap(float place, uint32_t flags)
{
    if (flags & EW_MIRROR_U)
        return fabsf(remainderf(place, 2));
    return flags & EW_REPEAT_U ? place - floorf(place) : place;
}

static uint32_t texel_at(float place, uint32_t size)
{
    return (uint32_t)fminf(fmaxf(place * size, 0), size - 1);
}

static ew_rgba multiply(ew_rgba a, ew_rgba b)
{
    ew_linear_rgba x = ew_srgb_decode(ew_srgb_table(), a), y = ew_srgb_decode(ew_srgb_table(), b);
    return ew_rgba_of_light((ew_linear_rgba){x.r * y.r, x.g * y.g, x.b * y.b, x.a * y.a});
}

ew_rgba ew_export_sample(const ew_export_material *material, ew_uv uv, ew_rgba vertex_color)
{
    bool is_pbr = material->base.flags & EW_PBR;
    ew_rgba color = material->base.color.face;
    vertex_color.a = is_pbr ? vertex_color.a : 255;
    if (material->base.flags & EW_VERTEX_COLORS)
        color = multiply(color, vertex_color);
    const ew_export_texture *texture = material->textures[EW_BASE_TEXTURE];
    if (texture) {
        const ew_image *bitmap = &texture->bitmap;
        uv = is_pbr ? ew_pbr_uv(&material->pbr, uv) : uv;
        uv = (ew_uv){wrap(uv.u, texture->texture.flags), wrap(uv.v, texture->texture.flags >> 1)};
        ew_rgba texel = bitmap->pixels[(size_t)texel_at(uv.v, bitmap->height) * bitmap->width +
                                       texel_at(uv.u, bitmap->width)];
        if (is_pbr)
            color = multiply(color, texel);
        else if (uv.u >= 0 && uv.u <= 1 && uv.v >= 0 && uv.v <= 1)
            color = over(texel, color);
    }
    color.a = is_pbr && material->pbr.alpha_mode != EW_ALPHA_BLEND ? 255 : color.a;
    return color;
}
