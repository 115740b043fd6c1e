/* Wavefront MTL: the diffuse colour and its map, opacity, and the index of refraction. */
#include "read/formats/mtl.h"

#include "scene/color.h"

/* A material enters the table when it is first used, so unused textures are never read. */
typedef struct {
    ew_rgba color;
    const char *texture_name, *folder;
    float ior, scale[2], offset[2];
    bool has_opacity, is_clamped, is_unrefracted;
    uint32_t material;
} definition;

typedef struct {
    ew_mtl_library *library;
    ew_scanner scanner;
    const char *name, *folder;
    definition *current;
} mtl_file;

#define WARN(file, ...)                                                                            \
    ew_builder_note((file)->library->table->source->builder, EW_NOTE_WARNING, (file)->name,        \
                    (file)->scanner.line, NULL, __VA_ARGS__)

static ew_status define(definition **made, ew_mtl_library *library, ew_bytes name)
{
    ew_arena *scratch = library->table->source->scratch;
    EW_NEW(*made, scratch, 1);
    **made = (definition){.color = ew_color_default().face, .scale = {1, 1}, .material = EW_NONE};
    return ew_map_set(&library->materials, scratch, ew_digest_of(name.data, name.size), *made);
}

static ew_status read_color(mtl_file *file)
{
    float rgb[3];
    int count = ew_scan_floats(rgb, 3, &file->scanner);
    if (count != 1 && count != 3)
        return WARN(file, "ignored a colour that is not one number or three");
    file->current->color = (ew_rgba){ew_color_byte(rgb[0]), ew_color_byte(rgb[count / 2]),
                                     ew_color_byte(rgb[count - 1]), file->current->color.a};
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

static ew_status read_index(mtl_file *file)
{
    float ior;
    if (!ew_scan_floats(&ior, 1, &file->scanner) || !isfinite(ior))
        return WARN(file, "ignored an index of refraction that is not a number");
    file->current->ior = ior;
    return EW_OK;
}

static void read_map_option(mtl_file *file)
{
    ew_bytes option = ew_scan_token(&file->scanner);
    float values[3];
    int count = ew_scan_floats(values, 3, &file->scanner);
    if (!count) {
        ew_bytes value = ew_scan_token(&file->scanner);
        if (ew_token_is_nocase(option, "-clamp"))
            file->current->is_clamped = ew_token_is_nocase(value, "on");
    }
    for (int i = 0; i < count && i < 2 && ew_token_in_nocase(option, "-s|-o"); i++)
        (ew_token_is_nocase(option, "-s") ? file->current->scale : file->current->offset)[i] =
            values[i];
}

static ew_status read_map(mtl_file *file)
{
    while (ew_scan_blanks(&file->scanner) == '-')
        read_map_option(file);
    ew_bytes name = ew_token_unquoted(ew_scan_rest(&file->scanner));
    file->current->folder = file->folder;
    if (name.size)
        EW_ALLOCATED(file->current->texture_name,
                     ew_arena_string(file->library->table->source->scratch, name.data, name.size));
    return EW_OK;
}

static ew_status read_statement(mtl_file *file)
{
    ew_bytes keyword = ew_scan_token(&file->scanner);
    if (ew_token_is_nocase(keyword, "newmtl"))
        return define(&file->current, file->library, ew_scan_rest(&file->scanner));
    if (!file->current)
        return EW_OK;
    if (ew_token_is_nocase(keyword, "Kd"))
        return read_color(file);
    if (ew_token_in_nocase(keyword, "d|Tr"))
        return read_opacity(file, keyword.size == 2);
    if (ew_token_is_nocase(keyword, "Ni"))
        return read_index(file);
    /* Programs write an index for every material; only illumination models 6 and 7 refract. */
    if (ew_token_is_nocase(keyword, "illum"))
        file->current->is_unrefracted = !ew_token_in_nocase(ew_scan_token(&file->scanner), "6|7");
    return ew_token_is_nocase(keyword, "map_Kd") ? read_map(file) : EW_OK;
}

static ew_status read_file(ew_mtl_library *library, ew_bytes name)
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
        EW_TRY(read_statement(&file));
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
        EW_TRY(read_file(library, ew_token_unquoted(name)));
    }
    return EW_OK;
}

static ew_status add_to_table(definition *defined, ew_material_table *table)
{
    ew_texture texture = {0};
    if (defined->texture_name)
        EW_TRY(ew_texture_from_file(&texture, table, defined->folder, defined->texture_name));
    if (defined->is_clamped)
        texture.flags = 0;
    EW_TRY(ew_material_add(&defined->material, table, ew_color_direct(defined->color), texture,
                           EW_TWO_SIDED));
    ew_file_material *made = &table->list.items[defined->material];
    made->uv_scale = (ew_uv){defined->scale[0], defined->scale[1]};
    /* An MTL's v runs upwards. */
    made->uv_offset = (ew_uv){defined->offset[0], 1 - defined->scale[1] - defined->offset[1]};
    if (defined->color.a < 255 && defined->ior > 1 && !defined->is_unrefracted)
        made->ior = defined->ior;
    return EW_OK;
}

ew_status ew_mtl_use(uint32_t *material, ew_mtl_library *library, ew_bytes name)
{
    definition *defined = ew_map_get(&library->materials, ew_digest_of(name.data, name.size));
    if (!defined) {
        EW_TRY(define(&defined, library, name));
        defined->material = EW_PLAIN_FACES;
        if (!library->lacks_a_file && !ew_token_in_nocase(name, "|None|(null)|default"))
            EW_TRY(EW_SOURCE_NOTE(library->table->source, EW_NOTE_WARNING,
                                  "the material %.*s is not defined", EW_SHOWN(name)));
    }
    if (defined->material == EW_NONE)
        EW_TRY(add_to_table(defined, library->table));
    *material = defined->material;
    return EW_OK;
}
