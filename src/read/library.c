/* Builds the search path and its palette, and looks names up in it, with each answer memoised. */
#include "read/library.h"

#include <stdlib.h>

static ew_status find_folder(ew_dir_entry **folder, ew_dir_entry *parent, const char *name)
{
    EW_TRY(ew_dir_find(folder, parent, parent, name, EW_ANY_CASE));
    if (*folder && !(*folder)->is_folder)
        *folder = NULL;
    return EW_OK;
}

ew_status ew_library_find_root(ew_dir_entry **root, ew_dir_entry **parts)
{
    ew_dir_entry *inner = NULL;
    EW_TRY(find_folder(parts, *root, "parts"));
    if (!*parts)
        EW_TRY(find_folder(&inner, *root, "ldraw"));
    if (!inner)
        return EW_OK;
    *root = inner;
    return find_folder(parts, inner, "parts");
}

typedef enum {
    OFFICIAL,
    UNOFFICIAL,
    CUSTOM_PARTS
} layer_kind;

static ew_status add_layer(ew_library *library, ew_dir_entry *root, layer_kind kind)
{
    static const ew_search_dir search_dirs[][4] = {
        [OFFICIAL] = {{NULL, "p/", EW_LDRAW_PRIMITIVE},
                      {NULL, "parts/", EW_LDRAW_PART},
                      {NULL, "models/"},
                      {NULL, ""}},
        [UNOFFICIAL] = {{NULL, "unofficial/p/", EW_LDRAW_PRIMITIVE},
                        {NULL, "unofficial/parts/", EW_LDRAW_PART}},
        [CUSTOM_PARTS] = {{NULL, "p/", EW_LDRAW_PRIMITIVE},
                          {NULL, "parts/", EW_LDRAW_PART},
                          {NULL, "", EW_LDRAW_BY_USE},
                          {NULL, "s/", EW_LDRAW_BY_USE}},
    };
    ew_search_layer layer = {library->layers, &root->dirs->arena, root};
    for (size_t i = 0; i < EW_COUNT(*search_dirs) && search_dirs[kind][i].label; i++) {
        ew_search_dir dir = search_dirs[kind][i];
        EW_TRY(find_folder(&dir.folder, root, dir.label));
        if (dir.folder)
            layer.dirs[layer.dir_count++] = dir;
    }
    if (layer.dir_count)
        EW_NEW_COPY(library->layers, layer.arena, &layer, 1);
    return EW_OK;
}

static int compare_codes(const void *left, const void *right)
{
    uint32_t a = ((const ew_named_color *)left)->color.code;
    uint32_t b = ((const ew_named_color *)right)->color.code;
    return (a > b) - (a < b);
}

static void set_palette(ew_library *library, ew_palette palette, const ew_dir_entry *file)
{
    library->palette = palette;
    library->palette_digest = ew_digest_of(palette.colors, palette.count * sizeof *palette.colors);
    library->palette_file = file;
}

/* Codes that the file does not define keep the colours that they had. */
static ew_status take_definitions(ew_library *library, const ew_dir_entry *file,
                                  const ew_block *block)
{
    uint32_t defined = block->definition_count;
    ew_named_color *colors;
    EW_NEW(colors, &file->dirs->arena, (size_t)defined + library->palette.count);
    uint32_t count = 0;
    for (const ew_color_def *own = block->definitions; own < block->definitions + defined; own++) {
        if (ew_block_definition(block, defined, own->named.color.code) != own)
            continue;
        const ew_color_def *edge = ew_block_definition(block, defined, own->edge_code);
        colors[count] = own->named;
        colors[count++].color.edge = edge ? edge->named.color.face : own->named.color.edge;
    }
    for (uint32_t i = 0; i < library->palette.count; i++)
        if (!ew_block_definition(block, defined, library->palette.colors[i].color.code))
            colors[count++] = library->palette.colors[i];
    qsort(colors, count, sizeof *colors, compare_codes);
    set_palette(library, (ew_palette){colors, count}, file);
    return EW_OK;
}

/* A file that the user names must be of use, and its faults are worth a warning. */
static ew_status check_ldconfig(ew_library *library, const ew_dir_entry *file,
                                const ew_block *block, ew_error *error)
{
    if (!block->definition_count)
        return EW_FAIL_AT(error, EW_BAD_INPUT, file->path, 0,
                          "defines no colours: it needs lines such as "
                          "0 !COLOUR Red CODE 4 VALUE #B40000 EDGE #333333");
    if (!block->diagnostic_count)
        return EW_OK;
    ew_diagnostic *fault = &library->ldconfig_fault;
    *fault = *block->diagnostics;
    EW_ALLOCATED(fault->text,
                 ew_arena_string(&file->dirs->arena, fault->text, strlen(fault->text)));
    return EW_OK;
}

static ew_status parse_palette(ew_library *library, const ew_dir_entry *file, ew_arena *scratch,
                               ew_error *error)
{
    ew_ldraw_text text = {.path = file->path};
    EW_TRY(ew_entry_read(&text.bytes, scratch, file, error));
    const ew_document *document;
    EW_TRY(ew_ldraw_parse(&document, text, scratch, scratch, error));
    if (library->has_ldconfig)
        EW_TRY(check_ldconfig(library, file, document->model, error));
    return take_definitions(library, file, document->model);
}

static ew_status read_palette(ew_library *library, const ew_dir_entry *file, ew_error *error)
{
    ew_arena scratch = {0};
    ew_status status = parse_palette(library, file, &scratch, error);
    ew_arena_free(&scratch);
    return status;
}

ew_status ew_library_set_ldconfig(ew_library *library, const ew_dir_entry *file, ew_error *error)
{
    library->has_ldconfig = true;
    return read_palette(library, file, error);
}

/* A colour that the model defined for itself, or that no palette has, would be the same now. */
static ew_status check_baked_color(const ew_library *library, const ew_model *baked, ew_color color,
                                   const char *path, ew_error *error)
{
    ew_color then, now;
    bool was_known = ew_color_from_code(&then, baked->palette, color.code);
    bool is_known = ew_color_from_code(&now, library->palette, color.code);
    bool is_own = was_known && memcmp(&then, &color, sizeof color) != 0;
    if (color.source != EW_COLOR_FIXED || color.code == EW_CODE_EDGE || is_own ||
        (is_known ? !memcmp(&now, &color, sizeof color) : !was_known))
        return EW_OK;
    return EW_FAIL_AT(error, EW_BAD_ARGUMENT, path, 0,
                      "was baked with another colour %u than that of %s; use its source",
                      color.code, library->palette_file->path);
}

ew_status ew_library_check_baked(const ew_library *library, const ew_model *baked, const char *path,
                                 ew_error *error)
{
    if (!library->has_ldconfig)
        return EW_OK;
    for (uint32_t c = 0; c < baked->color_count; c++)
        EW_TRY(check_baked_color(library, baked, baked->colors[c], path, error));
    for (const ew_mesh *mesh = baked->meshes; mesh < baked->meshes + baked->mesh_count; mesh++)
        for (uint32_t r = 0; r < mesh->run_count; r++)
            EW_TRY(check_baked_color(library, baked, mesh->runs[r].material.color, path, error));
    return EW_OK;
}

ew_status ew_library_add_folder(ew_library *library, ew_dir_entry *root, bool prefer_unofficial,
                                ew_error *error)
{
    ew_dir_entry *parts, *file;
    EW_TRY(ew_library_find_root(&root, &parts));
    EW_TRY(add_layer(library, root, prefer_unofficial ? OFFICIAL : UNOFFICIAL));
    EW_TRY(add_layer(library, root, prefer_unofficial ? UNOFFICIAL : OFFICIAL));
    EW_TRY(ew_dir_find(&file, root, root, "LDConfig.ldr", EW_ANY_CASE));
    return file && !file->is_folder && !library->has_ldconfig ? read_palette(library, file, error)
                                                              : EW_OK;
}

ew_status ew_library_add_custom_parts(ew_library *library, ew_dir_entry *root, ew_error *error)
{
    EW_TRY(ew_library_add_folder(library, root, false, error));
    return add_layer(library, root, CUSTOM_PARTS);
}

ew_status ew_library_add_cache(ew_library *library, ew_arena *arena, const ew_cache *cache,
                               const char *path, ew_error *error)
{
    ew_search_layer layer = {library->layers, arena, NULL, cache, path};
    EW_NEW_COPY(library->layers, arena, &layer, 1);
    if (!ew_cache_count(cache) || library->has_ldconfig)
        return EW_OK;
    ew_model *model;
    EW_TRY(ew_cache_load(&model, cache, 0, error));
    ew_palette palette = model->palette;
    palette.colors = ew_arena_copy(arena, palette.colors, palette.count, sizeof *palette.colors);
    ew_model_free(model);
    if (palette.colors && palette.count)
        set_palette(library, palette, NULL);
    return palette.colors ? EW_OK : EW_NO_MEMORY;
}

static ew_status describe(ew_located_file *located, const ew_search_dir *dir, const char *relative,
                          ew_arena *arena)
{
    bool is_subpart = dir->type == EW_LDRAW_PART && strchr(relative, '/');
    located->type = is_subpart ? EW_LDRAW_SUBPART : dir->type;
    EW_ALLOCATED(located->label, ew_arena_printf(arena, "%s%s", dir->label, relative));
    return EW_OK;
}

static ew_status search_folders(ew_located_file *located, const ew_search_layer *layer,
                                const char *name, ew_case_rule rule)
{
    for (const ew_search_dir *dir = layer->dirs; dir < layer->dirs + layer->dir_count; dir++) {
        ew_dir_entry *file;
        EW_TRY(ew_dir_find(&file, dir->folder, layer->root, name, rule));
        if (file && !file->is_folder) {
            located->file = file;
            return describe(located, dir, name, layer->arena);
        }
    }
    return EW_OK;
}

static void search_cache(ew_located_file *located, const ew_search_layer *layer, const char *name)
{
    const ew_cache *cache = layer->cache;
    size_t index = ew_cache_find(cache, name);
    for (size_t i = 0; index == SIZE_MAX && i < ew_cache_count(cache); i++)
        if (!strcasecmp(ew_cache_name(cache, i), name))
            index = i;
    if (index != SIZE_MAX)
        *located = (ew_located_file){
            NULL, cache, index, layer->cache_path, ew_cache_name(cache, index), EW_LDRAW_PART};
}

ew_status ew_layer_find(const ew_located_file **result, ew_search_layer *layer, const ew_name *name)
{
    const ew_value *known = ew_map_find(&layer->found_files, name->key);
    *result = known ? known->pointer : NULL;
    if (known || *name->folded == '/')
        return EW_OK;
    ew_located_file located = {0};
    if (layer->cache)
        search_cache(&located, layer, name->folded);
    else
        EW_TRY(search_folders(&located, layer, name->folded, EW_EXACT_CASE));
    if (!located.label)
        EW_TRY(search_folders(&located, layer, name->folded, EW_ANY_CASE));
    if (located.label)
        EW_NEW_COPY(*result, layer->arena, &located, 1);
    return ew_map_set(&layer->found_files, layer->arena, name->key, *result);
}

/* A folder in a zip is known by its entry, and one on disk by its real path. */
static ew_status classify_under(ew_located_file *located, const ew_search_dir *dir, ew_arena *arena)
{
    ew_dir_entry *folder = located->file->parent;
    const char *path, *dir_path;
    EW_ALLOCATED(path, ew_entry_real_path(folder));
    EW_ALLOCATED(dir_path, ew_entry_real_path(dir->folder));
    if (folder == dir->folder || (*path && !strcmp(path, dir_path)))
        return describe(located, dir, located->file->name, arena);
    const char *below = folder->zip ? (folder->parent == dir->folder ? folder->name : NULL)
                                    : ew_path_under(path, dir_path);
    if (!below)
        return EW_OK;
    EW_ALLOCATED(below, ew_arena_printf(arena, "%s/%s", below, located->file->name));
    return describe(located, dir, below, arena);
}

ew_status ew_library_classify(ew_located_file *located, const ew_library *library, ew_arena *arena)
{
    for (const ew_search_layer *layer = library->layers; layer; layer = layer->next)
        for (size_t i = 0; i < layer->dir_count && !located->type; i++)
            if (layer->dirs[i].type)
                EW_TRY(classify_under(located, &layer->dirs[i], arena));
    return EW_OK;
}
