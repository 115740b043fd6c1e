/* Interns colours and textures for a file, and compacts them to those of each mesh. */
#include "read/formats/materials.h"

#include "scene/color.h"

#include <assert.h>
#include <png.h>

/* A mesh with more plain colours than this, such as a scan, gets them as one palette texture. */
#define MAX_PLAIN_COLORS 256
#define PALETTE_WIDTH 2048

ew_status ew_material_add(uint32_t *material, ew_material_table *table, ew_color color,
                          ew_texture texture, uint32_t flags)
{
    *material = (uint32_t)table->list.count;
    EW_PUSH(table->list, table->source->scratch,
            (ew_file_material){color, texture, flags, EW_NONE, .uv_scale = {1, 1}});
    return EW_OK;
}

ew_status ew_material_of_color(uint32_t *material, ew_material_table *table, ew_rgba color)
{
    ew_digest key = ew_digest_of(&color, sizeof color);
    size_t count = table->list.count;
    EW_TRY(ew_map_intern(material, &table->by_color, table->source->scratch, key, count));
    if (*material < count)
        return EW_OK;
    return ew_material_add(material, table, ew_color_direct(color), (ew_texture){0}, EW_TWO_SIDED);
}

static bool recall_texture(ew_texture *texture, const ew_material_table *table, const char *name)
{
    const ew_texture *known = ew_map_get(&table->textures_by_name, ew_digest_string(name));
    *texture = known ? *known : (ew_texture){0};
    return known;
}

ew_status ew_texture_from_bytes(ew_texture *texture, ew_material_table *table, const char *name,
                                ew_bytes bytes)
{
    if (recall_texture(texture, table, name))
        return EW_OK;
    EW_TRY(ew_source_texture(texture, table->source, name, bytes));
    texture->flags = texture->bytes ? EW_REPEAT_U | EW_REPEAT_V : 0;
    ew_texture *kept;
    EW_NEW_COPY(kept, table->source->scratch, texture, 1);
    return ew_map_set(&table->textures_by_name, table->source->scratch, ew_digest_string(name),
                      kept);
}

ew_status ew_texture_from_file(ew_texture *texture, ew_material_table *table, const char *folder,
                               const char *name)
{
    const char *path;
    EW_ALLOCATED(path,
                 ew_arena_printf(table->source->scratch, "%s%s", *name == '/' ? "" : folder, name));
    if (recall_texture(texture, table, path))
        return EW_OK;
    ew_bytes bytes = {0};
    if (*folder)
        EW_TRY(ew_source_read_asset(&bytes, table->source, path));
    if (!bytes.data)
        EW_TRY(ew_source_search_asset(&bytes, table->source, name));
    return ew_texture_from_bytes(texture, table, path, bytes);
}

/* The materials and textures of one mesh. */
typedef struct {
    ew_material_table *table;
    ew_arena *scratch;
    EW_LIST(uint32_t) used; /* their indices in the table */
    EW_LIST(ew_material) materials;
    EW_LIST(ew_texture) textures;
    ew_map texture_numbers;
} mesh_materials;

static ew_status take_material(mesh_materials *found, uint32_t index)
{
    ew_file_material *given = &found->table->list.items[index];
    ew_material material = {given->color, EW_NONE, given->flags, given->ior};
    if (given->texture.bytes)
        EW_INTERN(material.texture, found->textures, &found->texture_numbers, found->scratch,
                  given->texture);
    given->in_mesh = (uint32_t)found->materials.count;
    EW_PUSH(found->materials, found->scratch, material);
    EW_PUSH(found->used, found->scratch, index);
    return EW_OK;
}

static inline ew_status renumber(uint32_t *material, mesh_materials *found)
{
    const ew_file_material *given = &found->table->list.items[*material];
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
static ew_status make_palette_texture(ew_texture *texture, const mesh_materials *found,
                                      uint32_t height)
{
    ew_rgba *pixels;
    EW_NEW_ZEROED(pixels, found->scratch, (size_t)PALETTE_WIDTH * height);
    for (size_t m = 0; m < (size_t)PALETTE_WIDTH * height; m++)
        pixels[m] = found->materials.items[m % found->materials.count].color.face;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = PALETTE_WIDTH,
                       .height = height,
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *bytes;
    EW_NEW(bytes, found->table->source->builder->arena, size);
    if (!png_image_write_to_memory(&image, bytes, &size, 0, pixels, 0, NULL))
        return EW_NO_MEMORY;
    *texture = (ew_texture){bytes, (uint32_t)size, EW_REPEAT_U | EW_REPEAT_V};
    return EW_OK;
}

/* Moves the plain faces to one material, each with all its corners on its colour's pixel. */
static ew_status use_palette_texture(ew_soup *soup, ew_soup_face *faces, mesh_materials *found)
{
    uint32_t height = (uint32_t)(found->materials.count + PALETTE_WIDTH - 1) / PALETTE_WIDTH;
    ew_texture palette;
    ew_material textured = {.color = ew_color_default(), .flags = EW_TWO_SIDED};
    EW_TRY(make_palette_texture(&palette, found, height));
    textured.texture = (uint32_t)found->textures.count;
    EW_PUSH(found->textures, found->scratch, palette);
    ew_uv *uvs;
    EW_NEW_ZEROED(uvs, found->scratch, 4 * soup->face_count);
    if (soup->uvs)
        memcpy(uvs, soup->uvs, 4 * soup->face_count * sizeof *uvs);
    for (size_t f = 0; f < soup->face_count; f++) {
        uint32_t *material = &faces[f].material;
        if (!is_plain(&found->materials.items[*material]))
            continue;
        uint32_t row = *material / PALETTE_WIDTH;
        for (size_t k = 0; k < 4; k++)
            uvs[4 * f + k] =
                (ew_uv){(*material % PALETTE_WIDTH + 0.5f) / PALETTE_WIDTH, (row + 0.5f) / height};
        *material = (uint32_t)found->materials.count;
    }
    soup->uvs = uvs;
    EW_PUSH(found->materials, found->scratch, textured);
    return EW_OK;
}

ew_status ew_materials_compact(ew_soup *soup, ew_soup_face *faces, ew_soup_line *lines,
                               ew_material_table *table)
{
    assert(faces == soup->faces && lines == soup->lines);
    mesh_materials found = {table, table->source->scratch};
    for (size_t f = 0; f < soup->face_count; f++)
        EW_TRY(renumber(&faces[f].material, &found));
    size_t plain_count = 0;
    for (size_t m = 0; m < found.materials.count; m++)
        plain_count += is_plain(&found.materials.items[m]);
    for (size_t i = 0; i < soup->line_count; i++)
        EW_TRY(renumber(&lines[i].material, &found));
    for (size_t m = 0; m < found.used.count; m++)
        table->list.items[found.used.items[m]].in_mesh = EW_NONE;
    if (plain_count > MAX_PLAIN_COLORS)
        EW_TRY(use_palette_texture(soup, faces, &found));
    soup->materials = found.materials.items;
    soup->material_count = found.materials.count;
    soup->textures = found.textures.items;
    soup->texture_count = found.textures.count;
    return EW_OK;
}
