#include "read/formats/materials.h"

#include "scene/color.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

/* A mesh with more plain colours than this, such as a scan, gets them as one texture. */
#define MAX_PLAIN_COLORS 256
#define SWATCH_WIDTH 2048

ew_status ew_material_add(uint32_t *material, ew_surface *surface, ew_color color,
                          ew_texture texture, uint32_t flags)
{
    *material = (uint32_t)surface->materials.count;
    EW_PUSH(surface->materials, surface->scratch,
            (ew_surface_material){color, texture, flags, EW_NONE, .uv_scale = {1, 1}});
    return EW_OK;
}

ew_status ew_material_of_color(uint32_t *material, ew_surface *surface, ew_rgba color)
{
    ew_digest key = ew_digest_of(&color, sizeof color);
    const ew_value *known = ew_map_find(&surface->materials_by_color, key);
    if (known) {
        *material = (uint32_t)known->number;
        return EW_OK;
    }
    EW_TRY(
        ew_material_add(material, surface, ew_color_direct(color), (ew_texture){0}, EW_TWO_SIDED));
    return ew_map_put(&surface->materials_by_color, surface->scratch, key, (ew_value){*material});
}

static void decode_percents(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++) {
        if (*from == '%' && strspn(from + 1, "0123456789abcdefABCDEF") >= 2) {
            *to++ = (char)strtoul((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

static ew_status read_by_path_or_name(ew_bytes *bytes, const ew_surface *surface, const char *name)
{
    EW_TRY(ew_source_read_beside(bytes, surface->builder, surface->source, name, surface->error));
    const char *last = name + strlen(name);
    while (last > name && last[-1] != '/' && last[-1] != '\\')
        last--;
    if (bytes->data || last == name)
        return EW_OK;
    return ew_source_read_beside(bytes, surface->builder, surface->source, last, surface->error);
}

ew_status ew_read_referred(ew_bytes *bytes, const ew_surface *surface, const char *name)
{
    EW_TRY(read_by_path_or_name(bytes, surface, name));
    if (bytes->data || !strchr(name, '%'))
        return EW_OK;
    char *decoded;
    EW_ALLOCATED(decoded, ew_arena_string(surface->scratch, name, strlen(name)));
    decode_percents(decoded);
    return read_by_path_or_name(bytes, surface, decoded);
}

static bool recall_texture(ew_texture *texture, const ew_surface *surface, const char *name)
{
    const ew_value *known = ew_map_find(&surface->textures_by_name, ew_digest_string(name));
    *texture = known ? *(const ew_texture *)known->pointer : (ew_texture){0};
    return known;
}

ew_status ew_texture_from_bytes(ew_texture *texture, ew_surface *surface, const char *name,
                                ew_bytes bytes)
{
    if (recall_texture(texture, surface, name))
        return EW_OK;
    EW_TRY(
        ew_source_texture(texture, surface->builder, surface->source, surface->line, name, bytes));
    texture->flags = texture->bytes ? EW_REPEAT_U | EW_REPEAT_V : 0;
    ew_texture *kept;
    EW_NEW_COPY(kept, surface->scratch, texture, 1);
    return ew_map_put(&surface->textures_by_name, surface->scratch, ew_digest_string(name),
                      (ew_value){.pointer = kept});
}

ew_status ew_texture_from_file(ew_texture *texture, ew_surface *surface, const char *folder,
                               const char *name)
{
    const char *path;
    EW_ALLOCATED(path, ew_arena_printf(surface->scratch, "%s%s", *name == '/' ? "" : folder, name));
    if (recall_texture(texture, surface, path))
        return EW_OK;
    ew_bytes bytes = {0};
    if (*folder)
        EW_TRY(
            ew_source_read_beside(&bytes, surface->builder, surface->source, path, surface->error));
    if (!bytes.data)
        EW_TRY(ew_read_referred(&bytes, surface, name));
    return ew_texture_from_bytes(texture, surface, path, bytes);
}

/* The materials and textures of one mesh. */
typedef struct {
    ew_surface *surface;
    EW_LIST(uint32_t) used; /* the surface's numbers for them */
    EW_LIST(ew_material) materials;
    EW_LIST(ew_texture) textures;
    ew_map texture_numbers;
} gathering;

static ew_status number_texture(uint32_t *number, gathering *found, ew_texture texture)
{
    ew_digest key = ew_digest_of(&texture, sizeof texture);
    const ew_value *known = ew_map_find(&found->texture_numbers, key);
    *number = (uint32_t)(known ? known->number : found->textures.count);
    if (known)
        return EW_OK;
    EW_PUSH(found->textures, found->surface->scratch, texture);
    return ew_map_put(&found->texture_numbers, found->surface->scratch, key, (ew_value){*number});
}

static ew_status take_material(gathering *found, uint32_t index)
{
    ew_surface_material *given = &found->surface->materials.items[index];
    ew_material material = {given->color, EW_NONE, given->flags, given->ior, given->dispersion};
    if (given->texture.bytes)
        EW_TRY(number_texture(&material.texture, found, given->texture));
    given->in_mesh = (uint32_t)found->materials.count;
    EW_PUSH(found->materials, found->surface->scratch, material);
    EW_PUSH(found->used, found->surface->scratch, index);
    return EW_OK;
}

static inline ew_status renumber(uint32_t *material, gathering *found)
{
    const ew_surface_material *given = &found->surface->materials.items[*material];
    if (given->in_mesh == EW_NONE)
        EW_TRY(take_material(found, *material));
    *material = given->in_mesh;
    return EW_OK;
}

static bool is_plain(const ew_material *material)
{
    return material->texture == EW_NONE && material->color.source == EW_COLOR_FIXED &&
           material->color.face.a == 255;
}

/* An image with one pixel for each material. */
static ew_status make_swatches(ew_texture *texture, const gathering *found, uint32_t height)
{
    ew_rgba *pixels;
    EW_NEW_ZEROED(pixels, found->surface->scratch, (size_t)SWATCH_WIDTH * height);
    for (size_t m = 0; m < (size_t)SWATCH_WIDTH * height; m++)
        pixels[m] = found->materials.items[m % found->materials.count].color.face;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = SWATCH_WIDTH,
                       .height = height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *bytes;
    EW_NEW(bytes, found->surface->builder->arena, size);
    if (!png_image_write_to_memory(&image, bytes, &size, 0, pixels, 0, NULL))
        return EW_NO_MEMORY;
    *texture = (ew_texture){bytes, (uint32_t)size, EW_REPEAT_U | EW_REPEAT_V};
    return EW_OK;
}

/* Moves the plain faces to one material, each with all its corners on its colour's pixel. */
static ew_status paint_with_swatches(ew_soup *soup, gathering *found)
{
    ew_surface *surface = found->surface;
    uint32_t height = (uint32_t)(found->materials.count + SWATCH_WIDTH - 1) / SWATCH_WIDTH;
    ew_texture swatches;
    ew_material painted = {.color = ew_color_default(), .flags = EW_TWO_SIDED};
    EW_TRY(make_swatches(&swatches, found, height));
    EW_TRY(number_texture(&painted.texture, found, swatches));
    ew_uv *uvs;
    EW_NEW_ZEROED(uvs, surface->scratch, 4 * soup->face_count);
    if (soup->uvs)
        memcpy(uvs, soup->uvs, 4 * soup->face_count * sizeof *uvs);
    for (size_t f = 0; f < soup->face_count; f++) {
        uint32_t *material = &surface->faces.items[f].material;
        if (!is_plain(&found->materials.items[*material]))
            continue;
        uint32_t row = *material / SWATCH_WIDTH;
        for (size_t k = 0; k < 4; k++)
            uvs[4 * f + k] =
                (ew_uv){(*material % SWATCH_WIDTH + 0.5f) / SWATCH_WIDTH, (row + 0.5f) / height};
        *material = (uint32_t)found->materials.count;
    }
    soup->uvs = uvs;
    EW_PUSH(found->materials, surface->scratch, painted);
    return EW_OK;
}

ew_status ew_materials_gather(ew_soup *soup, ew_surface *surface)
{
    gathering found = {.surface = surface};
    for (size_t f = 0; f < surface->faces.count; f++)
        EW_TRY(renumber(&surface->faces.items[f].material, &found));
    size_t plain_count = 0;
    for (size_t m = 0; m < found.materials.count; m++)
        plain_count += is_plain(&found.materials.items[m]);
    for (size_t i = 0; i < surface->lines.count; i++)
        EW_TRY(renumber(&surface->lines.items[i].material, &found));
    for (size_t m = 0; m < found.used.count; m++)
        surface->materials.items[found.used.items[m]].in_mesh = EW_NONE;
    if (plain_count > MAX_PLAIN_COLORS)
        EW_TRY(paint_with_swatches(soup, &found));
    soup->materials = found.materials.items;
    soup->material_count = found.materials.count;
    soup->textures = found.textures.items;
    soup->texture_count = found.textures.count;
    return EW_OK;
}
