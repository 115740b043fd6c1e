/* Interns the colours and textures of a file, and makes the variants of its materials. */
#include "read/formats/materials.h"

ew_file_material ew_file_material_of(ew_color color)
{
    return (ew_file_material){{color, EW_NONE, EW_TWO_SIDED}, ew_pbr_default()};
}

void ew_material_drop_texture(ew_file_material *material, ew_texture_slot slot)
{
    material->textures[slot] = (ew_texture){0};
    if (slot == EW_METAL_ROUGHNESS_TEXTURE)
        material->pbr.metallic = 0;
    if (slot == EW_EMISSION_TEXTURE)
        memset(material->pbr.emission, 0, sizeof material->pbr.emission);
}

ew_status ew_materials_start(ew_material_table *table, const ew_source *source)
{
    *table = (ew_material_table){source};
    ew_file_material colored = ew_file_material_of(ew_color_direct(EW_WHITE));
    colored.base.flags |= EW_VERTEX_COLORS;
    uint32_t material;
    EW_TRY(ew_material_add(&material, table, ew_file_material_of(EW_INHERITED)));
    EW_TRY(ew_material_add(&material, table, ew_file_material_of(EW_INHERITED_EDGE)));
    EW_TRY(ew_material_add(&material, table, colored));
    colored.base.flags |= EW_PBR;
    colored.pbr.alpha_mode = EW_ALPHA_BLEND;
    return ew_material_add(&material, table, colored);
}

/* Elsewhere, a colour with alpha is glass. So a mask's cutoff takes that alpha in. */
static void settle_alpha(ew_file_material *material)
{
    ew_pbr *pbr = &material->pbr;
    uint8_t *alpha = &material->base.color.face.a;
    if (!(material->base.flags & EW_PBR) || pbr->alpha_mode == EW_ALPHA_BLEND)
        return;
    if (pbr->alpha_mode == EW_ALPHA_MASK && pbr->alpha_cutoff > 0 && *alpha < 255)
        pbr->alpha_cutoff = *alpha ? pbr->alpha_cutoff * 255 / *alpha : EW_MAX_PBR_VALUE;
    *alpha = 255;
}

ew_status ew_material_add(uint32_t *material, ew_material_table *table, ew_file_material given)
{
    settle_alpha(&given);
    ew_pbr_repair(&given.pbr);
    ew_material_entry entry = {given, .in_mesh = EW_NONE};
    for (int slot = 0; slot < EW_TEXTURE_SLOTS; slot++)
        entry.has_textures |= given.textures[slot].bytes != NULL;
    if (given.pbr.alpha_mode == EW_ALPHA_BLEND && given.textures[EW_BASE_TEXTURE].bytes)
        EW_TRY(ew_summary_of(&entry.blended_texture, table, &given.textures[EW_BASE_TEXTURE]));
    *material = (uint32_t)table->list.count;
    EW_PUSH(table->list, table->source->scratch, entry);
    return EW_OK;
}

ew_status ew_material_vary(uint32_t *material, ew_material_table *table, unsigned without)
{
    uint32_t original = *material;
    *material = table->list.items[original].variants[without];
    if (*material)
        return EW_OK;
    ew_file_material varied = table->list.items[original].given;
    for (ew_texture_slot slot = 0; slot < EW_TEXTURE_SLOTS; slot++)
        if (without & EW_WITHOUT_TEXTURES && varied.textures[slot].bytes)
            ew_material_drop_texture(&varied, slot);
    if (without & EW_WITHOUT_VERTEX_COLORS)
        varied.base.flags &= ~(uint32_t)EW_VERTEX_COLORS;
    if (without & EW_WITHOUT_BLENDING)
        varied.pbr.alpha_mode = EW_ALPHA_OPAQUE;
    EW_TRY(ew_material_add(material, table, varied));
    table->list.items[original].variants[without] = *material;
    return EW_OK;
}

ew_status ew_material_of_color(uint32_t *material, ew_material_table *table, ew_rgba color)
{
    ew_digest key = ew_digest_of(&color, sizeof color);
    size_t count = table->list.count;
    EW_TRY(ew_map_intern(material, &table->by_color, table->source->scratch, key, count));
    if (*material < count)
        return EW_OK;
    return ew_material_add(material, table, ew_file_material_of(ew_color_direct(color)));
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

ew_status ew_summary_of(const ew_texture_summary **summary, ew_material_table *table,
                        const ew_texture *texture)
{
    const ew_source *source = table->source;
    ew_digest key = ew_digest_of(&texture->bytes, sizeof texture->bytes);
    *summary = ew_map_get(&table->summaries, key);
    if (*summary)
        return EW_OK;
    ew_texture_summary *made;
    EW_NEW(made, source->scratch, 1);
    EW_TRY(ew_texture_summarise(made, source->builder->model, texture, source->scratch,
                                source->error));
    *summary = made;
    return ew_map_set(&table->summaries, source->scratch, key, made);
}
