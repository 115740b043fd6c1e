/* Compacts a file's materials to those of one mesh. A few colours of faces are kept as runs, and
 * many as vertex colours, whichever way the file gave them. */
#include "read/formats/materials.h"

#include <assert.h>

#define MAX_PLAIN_COLORS 256

static bool is_colored(const ew_soup_face *face)
{
    return face->material == EW_COLORED_FACES || face->material == EW_CLEAR_COLORED_FACES;
}

static ew_status has_few_flat_colors(bool *has_few, const ew_soup *soup, ew_arena *scratch)
{
    ew_map seen = {0};
    ew_rgba last = {0};
    *has_few = false;
    for (size_t f = 0; f < soup->face_count; f++) {
        if (!is_colored(&soup->faces[f]))
            continue;
        const ew_rgba *colors = &soup->colors[4 * f];
        for (int k = 1; k < 4 && soup->faces[f].point[k] != EW_NONE; k++)
            if (!ew_rgba_equal(colors[k], colors[0]))
                return EW_OK;
        if (!seen.count || !ew_rgba_equal(last, *colors))
            EW_TRY(ew_map_put(&seen, scratch, ew_digest_of(colors, sizeof *colors), (ew_value){0}));
        if (seen.count > MAX_PLAIN_COLORS)
            return EW_OK;
        last = *colors;
    }
    *has_few = true;
    return EW_OK;
}

/* The alpha that all the corners of the clear faces have, or 0. */
static uint8_t find_one_alpha(const ew_soup *soup)
{
    uint8_t any = 0, all = 255;
    for (size_t f = 0; f < soup->face_count; f++) {
        const ew_soup_face *face = &soup->faces[f];
        if (face->material != EW_CLEAR_COLORED_FACES)
            continue;
        for (int k = 0; k < 4 && face->point[k] != EW_NONE; k++) {
            any |= soup->colors[4 * f + k].a;
            all &= soup->colors[4 * f + k].a;
        }
    }
    return any == all ? all : 0;
}

/* Only a material's own alpha makes glass, and only that goes into an OBJ. */
static ew_status move_alpha_to_material(ew_soup *soup, ew_soup_face *faces,
                                        ew_material_table *table)
{
    uint8_t alpha = find_one_alpha(soup);
    if (!alpha)
        return EW_OK;
    ew_file_material glass = ew_file_material_of(ew_color_direct((ew_rgba){255, 255, 255, alpha}));
    glass.base.flags |= EW_VERTEX_COLORS;
    uint32_t material;
    EW_TRY(ew_material_add(&material, table, glass));
    for (size_t f = 0; f < soup->face_count; f++)
        if (faces[f].material == EW_CLEAR_COLORED_FACES)
            faces[f].material = material;
    return EW_OK;
}

ew_status ew_flatten_colors(ew_soup *soup, ew_soup_face *faces, ew_material_table *table)
{
    ew_arena *scratch = table->source->scratch;
    ew_mark mark = ew_arena_mark(scratch);
    bool has_few;
    EW_TRY(has_few_flat_colors(&has_few, soup, scratch));
    ew_arena_rewind(scratch, mark);
    if (!has_few)
        return move_alpha_to_material(soup, faces, table);
    uint32_t material = EW_NONE;
    ew_rgba last = {0};
    for (size_t f = 0; f < soup->face_count; f++) {
        if (!is_colored(&faces[f]))
            continue;
        if (material == EW_NONE || !ew_rgba_equal(last, soup->colors[4 * f]))
            EW_TRY(ew_material_of_color(&material, table, last = soup->colors[4 * f]));
        faces[f].material = material;
    }
    return EW_OK;
}

typedef struct {
    ew_material_table *table;
    ew_arena *scratch;
    EW_LIST(uint32_t) used; /* their indices in the table */
    EW_LIST(ew_material) materials;
    EW_LIST(ew_pbr) pbr;
    EW_LIST(ew_texture) textures;
    ew_map texture_numbers;
} mesh_materials;

static ew_status take_material(mesh_materials *found, uint32_t index)
{
    ew_material_entry *entry = &found->table->list.items[index];
    ew_material material = entry->given.base;
    ew_pbr pbr = entry->given.pbr;
    for (ew_texture_slot slot = 0; slot < EW_TEXTURE_SLOTS; slot++) {
        uint32_t *number = ew_texture_in_slot(&material, &pbr, slot);
        *number = EW_NONE;
        if (entry->given.textures[slot].bytes)
            EW_INTERN(*number, found->textures, &found->texture_numbers, found->scratch,
                      entry->given.textures[slot]);
    }
    entry->in_mesh = (uint32_t)found->materials.count;
    EW_PUSH(found->materials, found->scratch, material);
    EW_PUSH(found->pbr, found->scratch, pbr);
    EW_PUSH(found->used, found->scratch, index);
    return EW_OK;
}

static inline ew_status renumber(uint32_t *material, mesh_materials *found)
{
    const ew_material_entry *entry = &found->table->list.items[*material];
    if (entry->in_mesh == EW_NONE)
        EW_TRY(take_material(found, *material));
    *material = entry->in_mesh;
    return EW_OK;
}

static bool is_plain(const ew_material *material)
{
    return material->texture == EW_NONE && material->flags == EW_TWO_SIDED &&
           material->color.source == EW_COLOR_FIXED && material->color.face.a == 255;
}

static ew_status merge_plain_colors(ew_soup *soup, ew_soup_face *faces, mesh_materials *found)
{
    uint32_t merged = EW_COLORED_FACES;
    EW_TRY(renumber(&merged, found));
    ew_rgba *colors;
    EW_NEW_ZEROED(colors, found->scratch, 4 * soup->face_count);
    if (soup->colors)
        memcpy(colors, soup->colors, 4 * soup->face_count * sizeof *colors);
    for (size_t f = 0; f < soup->face_count; f++) {
        const ew_material *material = &found->materials.items[faces[f].material];
        if (!is_plain(material))
            continue;
        for (size_t k = 0; k < 4; k++)
            colors[4 * f + k] = material->color.face;
        faces[f].material = merged;
    }
    soup->colors = colors;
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
    uint32_t all_flags = 0;
    for (size_t m = 0; m < found.materials.count; m++) {
        plain_count += is_plain(&found.materials.items[m]);
        all_flags |= found.materials.items[m].flags;
    }
    if (!(all_flags & EW_VERTEX_COLORS))
        soup->colors = NULL;
    if (plain_count > MAX_PLAIN_COLORS)
        EW_TRY(merge_plain_colors(soup, faces, &found));
    for (size_t i = 0; i < soup->line_count; i++)
        EW_TRY(renumber(&lines[i].material, &found));
    for (size_t m = 0; m < found.used.count; m++)
        table->list.items[found.used.items[m]].in_mesh = EW_NONE;
    soup->materials = found.materials.items;
    soup->material_count = found.materials.count;
    soup->pbr = all_flags & EW_PBR ? found.pbr.items : NULL;
    soup->textures = found.textures.items;
    soup->texture_count = found.textures.count;
    return EW_OK;
}
