#include "read/library.h"

#include <stdlib.h>

static ew_status find_folder(ew_entry **folder, ew_entry *parent, const char *name)
{
    EW_TRY(ew_folder_find(folder, parent, parent, name, EW_ANY_CASE));
    if (*folder && !(*folder)->is_folder)
        *folder = NULL;
    return EW_OK;
}

static ew_status find_true_root(ew_entry **root)
{
    ew_entry *parts;
    ew_entry *inner = NULL;
    EW_TRY(find_folder(&parts, *root, "parts"));
    if (!parts)
        EW_TRY(find_folder(&inner, *root, "ldraw"));
    *root = inner ? inner : *root;
    return EW_OK;
}

ew_status ew_library_parts(ew_entry **parts, ew_entry *root)
{
    EW_TRY(find_true_root(&root));
    return find_folder(parts, root, "parts");
}

static ew_status push_layer(ew_library *library, ew_arena *arena)
{
    ew_layer *layer;
    EW_NEW(layer, arena, 1);
    *layer = (ew_layer){.next = library->layers, .arena = arena};
    library->layers = layer;
    return EW_OK;
}

static ew_status add_shelves(ew_library *library, ew_entry *root, bool unofficial)
{
    static const ew_shelf shelves[2][4] = {
        {{NULL, "p/", EW_ROLE_PRIMITIVE},
         {NULL, "parts/", EW_ROLE_PART},
         {NULL, "models/"},
         {NULL, ""}},
        {{NULL, "unofficial/p/", EW_ROLE_PRIMITIVE}, {NULL, "unofficial/parts/", EW_ROLE_PART}},
    };
    EW_TRY(push_layer(library, &root->tree->arena));
    ew_layer *layer = library->layers;
    layer->root = root;
    for (size_t i = 0; i < EW_COUNT(*shelves) && shelves[unofficial][i].label; i++) {
        ew_shelf shelf = shelves[unofficial][i];
        EW_TRY(find_folder(&shelf.folder, root, shelf.label));
        if (shelf.folder)
            layer->shelves[layer->shelf_count++] = shelf;
    }
    if (!layer->shelf_count)
        library->layers = layer->next;
    return EW_OK;
}

static int compare_codes(const void *left, const void *right)
{
    uint32_t a = ((const ew_named_color *)left)->color.code;
    uint32_t b = ((const ew_named_color *)right)->color.code;
    return (a > b) - (a < b);
}

static void set_palette(ew_library *library, ew_palette palette, const ew_entry *file)
{
    library->palette = palette;
    library->palette_digest = ew_digest_of(palette.colors, palette.count * sizeof *palette.colors);
    library->palette_file = file;
}

/* Codes that the file does not define keep the colours that they had. */
static ew_status take_definitions(ew_library *library, const ew_entry *file, const ew_block *block)
{
    uint32_t defined = block->definition_count;
    ew_named_color *colors;
    EW_NEW(colors, &file->tree->arena, (size_t)defined + library->palette.count);
    uint32_t count = 0;
    for (const ew_definition *own = block->definitions; own < block->definitions + defined; own++) {
        if (ew_block_definition(block, defined, own->named.color.code) != own)
            continue;
        const ew_definition *edge = ew_block_definition(block, defined, own->edge_code);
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

static ew_status read_palette(ew_library *library, const ew_entry *file, ew_arena *scratch,
                              ew_error *error)
{
    ew_ldraw_text text = {.path = file->path};
    EW_TRY(ew_entry_read(&text.bytes, scratch, file, error));
    const ew_document *document;
    EW_TRY(ew_ldraw_parse(&document, text, scratch, scratch, error));
    return take_definitions(library, file, document->model);
}

ew_status ew_library_add_folder(ew_library *library, ew_entry *root, bool prefer_unofficial,
                                ew_error *error)
{
    EW_TRY(find_true_root(&root));
    EW_TRY(add_shelves(library, root, !prefer_unofficial));
    EW_TRY(add_shelves(library, root, prefer_unofficial));
    ew_entry *file;
    EW_TRY(ew_folder_find(&file, root, root, "LDConfig.ldr", EW_ANY_CASE));
    if (!file || file->is_folder)
        return EW_OK;
    ew_arena scratch = {0};
    ew_status status = read_palette(library, file, &scratch, error);
    ew_arena_free(&scratch);
    return status;
}

ew_status ew_library_add_cache(ew_library *library, ew_arena *arena, const ew_cache *cache,
                               const char *path, ew_error *error)
{
    EW_TRY(push_layer(library, arena));
    library->layers->cache = cache;
    library->layers->cache_path = path;
    if (!ew_cache_count(cache))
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

static ew_status describe(ew_holding *holding, const ew_shelf *shelf, const char *relative,
                          ew_arena *arena)
{
    bool is_subpart = shelf->role == EW_ROLE_PART && strchr(relative, '/');
    holding->role = is_subpart ? EW_ROLE_SUBPART : shelf->role;
    EW_ALLOCATED(holding->label, ew_arena_printf(arena, "%s%s", shelf->label, relative));
    return EW_OK;
}

static ew_status search_shelves(ew_holding *holding, const ew_layer *layer, const char *name,
                                ew_case_rule rule)
{
    for (const ew_shelf *shelf = layer->shelves; shelf < layer->shelves + layer->shelf_count;
         shelf++) {
        ew_entry *file;
        EW_TRY(ew_folder_find(&file, shelf->folder, layer->root, name, rule));
        if (file && !file->is_folder) {
            holding->file = file;
            return describe(holding, shelf, name, layer->arena);
        }
    }
    return EW_OK;
}

static void search_cache(ew_holding *holding, const ew_layer *layer, const char *name)
{
    const ew_cache *cache = layer->cache;
    size_t index = ew_cache_find(cache, name);
    for (size_t i = 0; index == SIZE_MAX && i < ew_cache_count(cache); i++)
        if (!strcasecmp(ew_cache_name(cache, i), name))
            index = i;
    if (index != SIZE_MAX)
        *holding = (ew_holding){
            NULL, cache, index, layer->cache_path, ew_cache_name(cache, index), EW_ROLE_PART};
}

ew_status ew_layer_find(const ew_holding **result, ew_layer *layer, const ew_name *name)
{
    const ew_value *known = ew_map_find(&layer->holdings, name->key);
    *result = known ? known->pointer : NULL;
    if (known || *name->folded == '/')
        return EW_OK;
    ew_holding holding = {0};
    if (layer->cache)
        search_cache(&holding, layer, name->folded);
    else
        EW_TRY(search_shelves(&holding, layer, name->folded, EW_EXACT_CASE));
    if (!holding.label)
        EW_TRY(search_shelves(&holding, layer, name->folded, EW_ANY_CASE));
    if (holding.label)
        EW_NEW_COPY(*result, layer->arena, &holding, 1);
    return ew_map_set(&layer->holdings, layer->arena, name->key, *result);
}

/* A folder in a zip is known by its entry, and one on disk by its real path. */
static ew_status is_same_folder(bool *same, ew_entry *a, ew_entry *b)
{
    const char *paths[2];
    EW_ALLOCATED(paths[0], ew_entry_real_path(a));
    EW_ALLOCATED(paths[1], ew_entry_real_path(b));
    *same = a == b || (*paths[0] && !strcmp(paths[0], paths[1]));
    return EW_OK;
}

static ew_status place_on_shelf(ew_holding *holding, const ew_shelf *shelf, ew_arena *arena)
{
    ew_entry *folder = holding->file->parent;
    bool same;
    EW_TRY(is_same_folder(&same, folder, shelf->folder));
    if (same)
        return describe(holding, shelf, holding->file->name, arena);
    const char *below = folder->zip ? (folder->parent == shelf->folder ? folder->name : NULL)
                                    : ew_path_under(folder->real_path, shelf->folder->real_path);
    if (!below)
        return EW_OK;
    EW_ALLOCATED(below, ew_arena_printf(arena, "%s/%s", below, holding->file->name));
    return describe(holding, shelf, below, arena);
}

ew_status ew_library_place(ew_holding *holding, const ew_library *library, ew_arena *arena)
{
    for (const ew_layer *layer = library->layers; layer; layer = layer->next)
        for (size_t i = 0; i < layer->shelf_count && !holding->role; i++)
            if (layer->shelves[i].role)
                EW_TRY(place_on_shelf(holding, &layer->shelves[i], arena));
    return EW_OK;
}
