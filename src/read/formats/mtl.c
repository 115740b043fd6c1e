/* Wavefront MTL, with its extension for metal, roughness and emission. A material stays plain, and
 * its texture a decal, unless it needs more. */
#include "read/formats/mtl.h"

#include "base/text.h"

#include <stdlib.h>

typedef enum {
    MAP_COLOR,
    MAP_EMISSION,
    MAP_ROUGHNESS,
    MAP_METAL,
    MAP_OPACITY,
    MAP_COUNT
} map_kind;

#define MAP_KEYWORDS "map_Kd|map_Ke|map_Pr|map_Pm|map_d"

/* A material enters the table when it is first used, so unused textures are never read. */
typedef struct {
    ew_rgba color;
    float emission[3];
    float ior, metallic, roughness; /* NaN unless they are given */
    ew_mtl_map maps[MAP_COUNT];
    const char *folder;
    bool has_opacity, is_unrefracted, is_unlit;
    bool is_ours; /* so it means just what it says */
    uint32_t material;
} mtl_definition;

typedef struct {
    ew_mtl_library *library;
    ew_scanner scanner;
    const char *name, *folder;
    mtl_definition *current;
    bool is_ours;
} mtl_file;

#define WARN(file, ...)                                                                            \
    ew_builder_note((file)->library->table->source->builder, EW_NOTE_WARNING, (file)->name,        \
                    (file)->scanner.line, NULL, __VA_ARGS__)

static ew_status define(mtl_definition **made, ew_mtl_library *library, ew_bytes name)
{
    ew_arena *scratch = library->table->source->scratch;
    EW_NEW(*made, scratch, 1);
    **made = (mtl_definition){.color = ew_color_default().face,
                              .ior = NAN,
                              .metallic = NAN,
                              .roughness = NAN,
                              .material = EW_NONE};
    return ew_map_set(&library->materials, scratch, ew_digest_of(name.data, name.size), *made);
}

static ew_status read_color(mtl_file *file, bool is_emission)
{
    mtl_definition *current = file->current;
    float rgb[3];
    int count = ew_scan_floats(rgb, 3, &file->scanner);
    if (count != 1 && count != 3)
        return WARN(file, "ignored a colour that is not one number or three");
    if (count == 1)
        rgb[1] = rgb[2] = rgb[0];
    /* Above 1, an emission is a colour times a strength. */
    float strength = is_emission ? ew_max(ew_max(rgb[0], rgb[1]), ew_max(rgb[2], 1)) : 1;
    uint8_t levels[3];
    for (int k = 0; k < 3; k++)
        levels[k] = ew_color_byte(rgb[k] / strength);
    for (int k = 0; is_emission && k < 3; k++)
        current->emission[k] = ew_srgb_table()[levels[k]] * strength;
    if (!is_emission)
        current->color = (ew_rgba){levels[0], levels[1], levels[2], current->color.a};
    return EW_OK;
}

/* Programs disagree on the sense of Tr, so d wins, and a Tr that would hide all is not believed. */
static ew_status read_opacity(mtl_file *file, bool is_transparency)
{
    float value;
    if (!ew_scan_floats(&value, 1, &file->scanner))
        return WARN(file, "ignored an opacity that is not a number");
    if (!is_transparency || (!file->current->has_opacity && value < 1))
        file->current->color.a = ew_color_byte(is_transparency ? 1 - value : value);
    file->current->has_opacity |= !is_transparency;
    return EW_OK;
}

static ew_status read_number(float *result, mtl_file *file, const char *what)
{
    float value;
    if (!ew_scan_floats(&value, 1, &file->scanner) || !isfinite(value))
        return WARN(file, "ignored %s that is not a number", what);
    *result = value;
    return EW_OK;
}

/* Programs write an index for every material, but only models 6 and 7 refract. Many write model 0,
 * a constant colour, without meaning it. */
static void read_illumination(mtl_file *file)
{
    ew_bytes model = ew_scan_token(&file->scanner);
    file->current->is_unrefracted = !ew_token_in_nocase(model, "6|7");
    file->current->is_unlit = file->is_ours && ew_token_is_nocase(model, "0");
}

static ew_status read_mtl_statement(mtl_file *file)
{
    ew_bytes keyword = ew_scan_token(&file->scanner);
    if (ew_token_is_nocase(keyword, "newmtl")) {
        EW_TRY(define(&file->current, file->library, ew_scan_rest(&file->scanner)));
        file->current->folder = file->folder;
        file->current->is_ours = file->is_ours;
    }
    mtl_definition *current = file->current;
    if (!current)
        return EW_OK;
    if (ew_token_in_nocase(keyword, "Kd|Ke"))
        return read_color(file, ew_token_is_nocase(keyword, "Ke"));
    if (ew_token_in_nocase(keyword, "d|Tr"))
        return read_opacity(file, keyword.size == 2);
    if (ew_token_is_nocase(keyword, "Ni"))
        return read_number(&current->ior, file, "an index of refraction");
    if (ew_token_is_nocase(keyword, "Pm"))
        return read_number(&current->metallic, file, "a share of metal");
    if (ew_token_is_nocase(keyword, "Pr"))
        return read_number(&current->roughness, file, "a roughness");
    if (ew_token_is_nocase(keyword, "illum"))
        read_illumination(file);
    int map = ew_token_index(keyword, MAP_KEYWORDS, EW_ANY_CASE);
    if (map < 0)
        return EW_OK;
    return ew_mtl_map_read(&current->maps[map], &file->scanner,
                           file->library->table->source->scratch);
}

static ew_status read_mtl_file(ew_mtl_library *library, ew_bytes name)
{
    const ew_source *source = library->table->source;
    ew_digest key = ew_digest_of(name.data, name.size);
    if (ew_map_find(&library->files, key))
        return EW_OK;
    mtl_file file = {.library = library};
    EW_ALLOCATED(file.name, ew_arena_string(source->scratch, name.data, name.size));
    ew_bytes bytes;
    EW_TRY(ew_source_search_asset(&bytes, source, file.name));
    if (!bytes.data) {
        library->lacks_a_file = true;
        return ew_source_note_missing(source, "material library", file.name);
    }
    size_t length = (size_t)(ew_last_component(file.name) - file.name);
    EW_ALLOCATED(file.folder, ew_arena_string(source->scratch, name.data, length));
    file.is_ours = !strncmp(bytes.data, EW_OBJ_SIGNATURE, strlen(EW_OBJ_SIGNATURE));
    ew_error fault;
    ew_status status = ew_scan_start(&file.scanner, bytes, source->scratch, file.name, &fault);
    if (status == EW_NO_MEMORY)
        return status;
    if (status != EW_OK) {
        library->lacks_a_file = true;
        return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out %.256s, which %s", file.name,
                              fault.text);
    }
    do
        EW_TRY(read_mtl_statement(&file));
    while (ew_scan_next_line(&file.scanner));
    return ew_map_put(&library->files, source->scratch, key, (ew_value){0});
}

/* The format separates names by blanks, but programs also write one name with blanks in it. So a
 * name runs on to a token that ends in .mtl. */
ew_status ew_mtl_read(ew_mtl_library *library, ew_scanner *line)
{
    while (ew_scan_has_more(line)) {
        ew_bytes name = {line->at, 0};
        ew_bytes token;
        do {
            token = ew_scan_token(line);
            name.size = (size_t)(token.data + token.size - name.data);
        } while ((token.size < 4 || strncasecmp(token.data + token.size - 4, ".mtl", 4) != 0) &&
                 ew_scan_has_more(line));
        EW_TRY(read_mtl_file(library, ew_token_unquoted(name)));
    }
    return EW_OK;
}

/* All textures take the frame of the one that is set last. */
static void set_texture(ew_file_material *made, ew_texture_slot slot, const ew_mtl_texture *given)
{
    if (!given->texture.bytes)
        return;
    made->textures[slot] = given->texture;
    const float *scale = given->frame.scale, *offset = given->frame.offset;
    /* An MTL's v runs upwards. */
    const float rows[2][3] = {{scale[0], 0, offset[0]}, {0, scale[1], 1 - scale[1] - offset[1]}};
    memcpy(made->pbr.uv_transform, rows, sizeof rows);
}

static ew_status load_pbr(ew_file_material *made, const mtl_definition *defined,
                          ew_mtl_textures textures)
{
    const ew_mtl_map *maps = defined->maps, *metal = &maps[MAP_METAL];
    ew_pbr *pbr = &made->pbr;
    pbr->metallic = isnan(defined->metallic) ? metal->name != NULL : defined->metallic;
    if (metal->name && !metal->texture.bytes)
        pbr->metallic = 0;
    if (!isnan(defined->roughness) || maps[MAP_ROUGHNESS].texture.bytes)
        pbr->roughness = isnan(defined->roughness) ? 1 : defined->roughness;
    pbr->unlit = defined->is_unlit;
    /* Some programs mean that the texture glows, and a plain glow would white it out. */
    if (defined->is_ours || !maps[MAP_COLOR].name || maps[MAP_EMISSION].name)
        memcpy(pbr->emission, defined->emission, sizeof pbr->emission);
    if (maps[MAP_EMISSION].name && !ew_pbr_emits(pbr))
        pbr->emission[0] = pbr->emission[1] = pbr->emission[2] = 1;
    ew_mtl_texture packed, glow;
    EW_TRY(ew_mtl_metal_texture(&packed, textures, &maps[MAP_ROUGHNESS], metal));
    EW_TRY(ew_mtl_color_texture(&glow, textures, &maps[MAP_EMISSION], NULL));
    set_texture(made, EW_METAL_ROUGHNESS_TEXTURE, &packed);
    set_texture(made, EW_EMISSION_TEXTURE, &glow);
    if (maps[MAP_EMISSION].name && !glow.texture.bytes)
        ew_material_drop_texture(made, EW_EMISSION_TEXTURE);
    if (packed.texture.bytes || ew_pbr_emits(pbr) || !isnan(defined->metallic) ||
        !isnan(defined->roughness))
        made->base.flags |= EW_PBR;
    return EW_OK;
}

/* By the format, Kd multiplies map_Kd. But other programs write it for viewers that show no
 * texture. Blender 2.7 writes a d of 0 where the texture alone gives the alpha. */
static void combine_with_texture(ew_file_material *made, const mtl_definition *defined)
{
    const ew_texture *texture = &made->textures[EW_BASE_TEXTURE];
    bool tints = !defined->maps[MAP_COLOR].texture.bytes ||
                 (defined->is_ours &&
                  !ew_rgba_equal(defined->color, (ew_rgba){255, 255, 255, defined->color.a}));
    bool has_holes = defined->maps[MAP_OPACITY].texture.bytes;
    /* An exported decal has a border of its colour, which must be clamped to. */
    bool has_border = defined->is_ours && !texture->flags && defined->color.a == 255;
    if (tints || has_holes || has_border)
        made->base.flags |= EW_PBR;
    if (has_holes)
        made->pbr.alpha_mode = EW_ALPHA_BLEND;
    ew_rgba color = tints ? defined->color : EW_WHITE;
    color.a = defined->color.a || defined->is_ours ? defined->color.a : 255;
    if (made->base.flags & EW_PBR)
        made->base.color = ew_color_direct(color);
}

static ew_status add_to_table(mtl_definition *defined, ew_mtl_library *library)
{
    ew_material_table *table = library->table;
    ew_mtl_map *maps = defined->maps;
    for (ew_mtl_map *map = maps; map < maps + MAP_COUNT; map++) {
        if (map->name)
            EW_TRY(ew_texture_from_file(&map->texture, table, defined->folder, map->name));
        if (map->is_clamped)
            map->texture.flags = 0;
    }
    ew_file_material made = ew_file_material_of(ew_color_direct(defined->color));
    ew_mtl_textures textures = {table->source, &library->textures};
    EW_TRY(load_pbr(&made, defined, textures));
    ew_mtl_texture base;
    EW_TRY(ew_mtl_color_texture(&base, textures, &maps[MAP_COLOR], &maps[MAP_OPACITY]));
    set_texture(&made, EW_BASE_TEXTURE, &base);
    if (base.texture.bytes)
        combine_with_texture(&made, defined);
    if (defined->is_ours)
        made.base.flags |= EW_VERTEX_COLORS;
    if (defined->color.a < 255 && made.base.flags & EW_PBR)
        made.pbr.alpha_mode = EW_ALPHA_BLEND;
    /* The alpha of map_Kd itself stays blended, which lets lines show through its holes. */
    if (base.is_cut_out && made.base.color.face.a == 255 &&
        base.texture.bytes != maps[MAP_COLOR].texture.bytes)
        made.pbr.alpha_mode = EW_ALPHA_MASK;
    if (defined->color.a < 255 && defined->ior > 1 && !defined->is_unrefracted)
        made.base.ior = defined->ior;
    return ew_material_add(&defined->material, table, made);
}

ew_status ew_mtl_use(uint32_t *material, ew_mtl_library *library, ew_bytes name)
{
    mtl_definition *defined = ew_map_get(&library->materials, ew_digest_of(name.data, name.size));
    if (!defined) {
        EW_TRY(define(&defined, library, name));
        defined->material = EW_PLAIN_FACES;
        if (!library->lacks_a_file && !ew_token_in_nocase(name, "|None|(null)|default"))
            EW_TRY(EW_SOURCE_NOTE(library->table->source, EW_NOTE_WARNING,
                                  "the material %.*s is not defined", EW_SHOWN(name)));
    }
    if (defined->material == EW_NONE)
        EW_TRY(add_to_table(defined, library));
    *material = defined->material;
    return EW_OK;
}
