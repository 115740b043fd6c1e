/* Expands files, folders, zips, caches and part names into a list of models, but reads none. */
#include "load/loader.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static ew_status copy_options(ew_inputs *inputs, const ew_input_options *options)
{
    EW_TRY(ew_check_reserved(&options->reserved, NULL));
    ew_arena *arena = &inputs->dirs.arena;
    const char **globs;
    EW_NEW(globs, arena, options->select_count);
    for (size_t i = 0; i < options->select_count; i++)
        EW_ALLOCATED(globs[i], ew_arena_printf(arena, "%s", options->select[i]));
    EW_NEW_ZEROED(inputs->matched, arena, options->select_count);
    inputs->options = *options;
    inputs->options.select = globs;
    const char *name = options->stdin_name ? options->stdin_name : "stdin";
    EW_ALLOCATED(inputs->options.stdin_name, ew_arena_printf(arena, "%s", name));
    return EW_OK;
}

ew_status ew_inputs_new(ew_inputs **result, ew_loader *loader, const ew_input_options *options)
{
    ew_inputs *inputs;
    EW_ALLOCATED(inputs, calloc(1, sizeof *inputs));
    inputs->loader = loader;
    ew_status status = copy_options(inputs, options ? options : &(ew_input_options){0});
    if (status == EW_OK)
        *result = inputs;
    else
        ew_inputs_free(inputs);
    return status;
}

void ew_inputs_free(ew_inputs *inputs)
{
    if (inputs)
        ew_dir_index_free(&inputs->dirs);
    free(inputs);
}

size_t ew_inputs_count(const ew_inputs *inputs)
{
    return inputs->items.count;
}

ew_input ew_inputs_get(const ew_inputs *inputs, size_t index)
{
    return inputs->items.items[index].about;
}

/* A glob also matches literally, and one with no wildcards may leave out the extension. */
static bool matches(const char *name, const char *glob)
{
    size_t plain = strcspn(glob, "*?[\\");
    if (strncasecmp(name, glob, plain) != 0)
        return false;
    if (!glob[plain])
        return !name[plain] || name + plain == ew_extension(name);
    return !strcasecmp(name, glob) || !fnmatch(glob, name, FNM_CASEFOLD);
}

static bool is_selected(ew_inputs *inputs, const char *name)
{
    bool selected = !inputs->options.select_count;
    for (size_t i = 0; i < inputs->options.select_count; i++)
        if (matches(name, inputs->options.select[i]))
            selected = inputs->matched[i] = true;
    return selected;
}

bool ew_inputs_matched(const ew_inputs *inputs, size_t glob)
{
    return inputs->matched[glob];
}

static ew_status add_item(ew_inputs *inputs, ew_input_item item)
{
    if (is_selected(inputs, item.about.name))
        EW_PUSH(inputs->items, &inputs->dirs.arena, item);
    return EW_OK;
}

/* The search of a folder or a zip. A zeroed one stands for none. */
typedef struct {
    const ew_archive *archive;
    ew_dir_entry *top;
    bool wants_caches;
    size_t found;
} folder_walk;

static ew_status add_file(ew_inputs *inputs, ew_dir_entry *file, const folder_walk *walk,
                          const char *below)
{
    ew_input about = {file->name, file->path, ew_entry_disk_path(file), false, below};
    return add_item(inputs, (ew_input_item){about, {file}, walk->archive, walk->top});
}

static ew_status add_baked(ew_inputs *inputs, const ew_located_file *located, const char *file,
                           const char *below)
{
    const char *full_name = ew_cache_name(located->cache, located->cache_index);
    const char *name = ew_base_name(full_name);
    if (!is_selected(inputs, name) && !(name != full_name && is_selected(inputs, full_name)))
        return EW_OK;
    ew_input_item item = {{name, NULL, file, true, below}, *located};
    EW_ALLOCATED(item.about.path,
                 ew_arena_printf(&inputs->dirs.arena, "%s/%s", located->cache_path, full_name));
    ew_bytes folder = {full_name, name == full_name ? 0 : (size_t)(name - full_name) - 1};
    if (folder.size)
        EW_ALLOCATED(item.about.folder, ew_path_join(&inputs->dirs.arena, below, folder));
    EW_PUSH(inputs->items, &inputs->dirs.arena, item);
    return EW_OK;
}

static ew_status add_cache(ew_inputs *inputs, const ew_archive *archive, const char *below)
{
    const ew_store *store = &archive->store;
    EW_PUSH(inputs->caches, &inputs->dirs.arena, archive->cache);
    for (size_t i = 0; i < ew_cache_count(archive->cache); i++)
        EW_TRY(add_baked(inputs, &(ew_located_file){NULL, archive->cache, i, store->path},
                         store->data ? NULL : store->path, below));
    return EW_OK;
}

static bool is_hidden(const ew_dir_entry *entry)
{
    return *entry->name == '.' || !strcmp(entry->name, "__MACOSX");
}

static bool is_left_out(const ew_inputs *inputs, const ew_dir_entry *file)
{
    const ew_input_options *options = &inputs->options;
    return !file->zip && options->leaves_out && options->leaves_out(options->context, file->path);
}

/* Counts those that it passes over. */
static bool is_wanted(ew_inputs *inputs, const ew_dir_entry *file, const folder_walk *walk)
{
    if (walk->wants_caches ? ew_is_cache_file_name(file->name) : ew_is_model_file_name(file->name))
        return !is_left_out(inputs, file);
    if (!walk->wants_caches && !ew_is_cache_file_name(file->name) &&
        !ew_is_asset_file_name(file->name) && !is_left_out(inputs, file) &&
        !inputs->passed_over_count++)
        inputs->passed_over = file->name;
    return false;
}

size_t ew_inputs_passed_over(const ew_inputs *inputs, const char **example)
{
    *example = inputs->passed_over_count ? inputs->passed_over : "";
    return inputs->passed_over_count;
}

static ew_status add_found(ew_inputs *inputs, ew_dir_entry *file, folder_walk *walk,
                           const char *below, ew_error *error)
{
    walk->found++;
    if (!walk->wants_caches)
        return add_file(inputs, file, walk, below);
    ew_archive *archive;
    EW_TRY(ew_archive_open(&archive, inputs->loader, file->path, error));
    return archive && archive->cache
               ? add_cache(inputs, archive, below)
               : EW_FAIL_AT(error, EW_BAD_INPUT, file->path, 0, "is not an Edgewise cache");
}

static ew_status walk_folder(ew_inputs *inputs, ew_dir_entry *folder, folder_walk *walk,
                             const char *below, ew_error *error)
{
    EW_TRY(ew_dir_list(folder));
    if (!folder->is_listed)
        return EW_FAIL_ERRNO(error, folder->path, "list");
    for (size_t i = 0; i < folder->children.count; i++) {
        ew_dir_entry *entry = folder->children.items[i];
        if (is_hidden(entry))
            continue;
        if (!entry->is_folder && is_wanted(inputs, entry, walk))
            EW_TRY(add_found(inputs, entry, walk, below, error));
        if (!entry->is_folder || !inputs->options.recursive || entry->is_link)
            continue;
        const char *deeper;
        EW_ALLOCATED(deeper, ew_path_join(&inputs->dirs.arena, below, ew_token_of(entry->name)));
        EW_TRY(walk_folder(inputs, entry, walk, deeper, error));
    }
    return EW_OK;
}

/* Caches count only where there are no sources, since they are often made from those. */
static ew_status add_folder(ew_inputs *inputs, ew_dir_entry *folder, const ew_archive *archive,
                            ew_error *error)
{
    folder_walk walk = {archive, archive ? archive->zip : folder};
    EW_TRY(walk_folder(inputs, folder, &walk, "", error));
    walk.wants_caches = !walk.found && !archive;
    if (walk.wants_caches)
        EW_TRY(walk_folder(inputs, folder, &walk, "", error));
    if (!walk.found && archive && strcasecmp(ew_extension(archive->store.path), ".zip") != 0)
        return ew_refuse_unknown_format(archive->store.path, error); /* many formats are zips */
    if (!walk.found)
        return EW_FAIL_AT(error, EW_BAD_INPUT, folder->path, 0, "has no model files %s it",
                          inputs->options.recursive ? "anywhere in" : "directly in");
    return EW_OK;
}

/* A zip of a folder stands for that folder. */
static ew_dir_entry *unwrap(ew_dir_entry *folder)
{
    ew_dir_entry *only = NULL;
    for (size_t i = 0; i < folder->children.count; i++) {
        ew_dir_entry *entry = folder->children.items[i];
        if (is_hidden(entry))
            continue;
        if (only || !entry->is_folder)
            return folder;
        only = entry;
    }
    return only ? unwrap(only) : folder;
}

static bool holds_models(const ew_dir_entry *folder)
{
    for (size_t i = 0; i < folder->children.count; i++) {
        const char *name = folder->children.items[i]->name;
        if (ew_is_model_file_name(name) && strncasecmp(name, "LDC", 3) != 0)
            return true;
    }
    return false;
}

/* A zip with a parts folder is a library for what is in it. Unless it has models beside that
 * folder, other than palettes, it stands for its parts. */
static ew_status add_zip(ew_inputs *inputs, ew_archive *archive, ew_error *error)
{
    ew_loader *loader = inputs->loader;
    ew_dir_entry *folder = unwrap(archive->zip);
    bool is_parts = folder->parent && !strcasecmp(folder->name, "parts");
    ew_dir_entry *root = is_parts ? folder->parent : folder, *library_root = root, *parts;
    EW_TRY(ew_library_find_root(&library_root, &parts));
    if (parts && !archive->library) {
        EW_TRY(ew_loader_open_library(loader, error));
        ew_library library = loader->library;
        EW_TRY(ew_library_add_folder(&library, root, loader->options.prefer_unofficial, error));
        EW_NEW_COPY(archive->library, &loader->dirs.arena, &library, 1);
    }
    return add_folder(inputs, parts && !holds_models(root) ? parts : folder, archive, error);
}

static ew_status add_archive(ew_inputs *inputs, ew_archive *archive, ew_error *error)
{
    if (archive->cache)
        return add_cache(inputs, archive, "");
    if (archive->zip)
        return add_zip(inputs, archive, error);
    const char *path = archive->store.path;
    return add_item(inputs,
                    (ew_input_item){{ew_base_name(path), path, .folder = ""}, {0}, archive});
}

/* Standard input, or a named pipe. */
static ew_status add_stream(ew_inputs *inputs, const char *path, bool is_stdin, ew_error *error)
{
    ew_arena *arena = &inputs->loader->dirs.arena;
    ew_bytes bytes;
    EW_TRY(is_stdin ? ew_read_all(&bytes, arena, STDIN_FILENO, path, error)
                    : ew_file_read(&bytes, arena, path, error));
    ew_archive *archive;
    EW_TRY(
        ew_archive_of(&archive, inputs->loader, bytes, path, !ew_is_model_file_name(path), error));
    return add_archive(inputs, archive, error);
}

static ew_status add_part(ew_inputs *inputs, const char *input, ew_error *error)
{
    EW_TRY(ew_loader_open_library(inputs->loader, error));
    const char *text;
    EW_ALLOCATED(text, ew_arena_printf(&inputs->dirs.arena, "%s%s", input,
                                       ew_is_model_file_name(input) ? "" : ".dat"));
    ew_name name;
    EW_TRY(ew_name_make(&name, &inputs->dirs.arena, ew_token_of(text)));
    ew_search_layer *layers = inputs->loader->library.layers;
    for (ew_search_layer *layer = layers; layer; layer = layer->next) {
        const ew_located_file *part;
        EW_TRY(ew_layer_find(&part, layer, &name));
        if (part && part->cache)
            return add_baked(inputs, part, part->cache_path, "");
        if (part)
            return add_file(inputs, part->file, &(folder_walk){0}, "");
    }
    return EW_FAIL_AT(error, EW_IO_ERROR, input, 0, "there is no such file, and %s",
                      layers ? "no such part in the library" : "no LDraw library to look in");
}

ew_status ew_inputs_add(ew_inputs *inputs, const char *input, ew_error *error)
{
    inputs->passed_over_count = 0;
    if (!strcmp(input, "-"))
        return add_stream(inputs, inputs->options.stdin_name, true, error);
    struct stat info;
    if (stat(input, &info)) {
        bool may_be_part = *input && !strchr(input + strspn(input, "s48/"), '/');
        return errno == ENOENT && may_be_part ? add_part(inputs, input, error)
                                              : EW_FAIL_ERRNO(error, input, "open");
    }
    ew_dir_entry *entry;
    if (S_ISDIR(info.st_mode)) {
        EW_TRY(ew_dir_add_folder(&entry, &inputs->dirs, input));
        return add_folder(inputs, entry, NULL, error);
    }
    if (!S_ISREG(info.st_mode))
        return add_stream(inputs, input, false, error);
    ew_archive *archive = NULL;
    if (!ew_is_model_file_name(input))
        EW_TRY(ew_archive_open(&archive, inputs->loader, input, error));
    if (archive)
        return add_archive(inputs, archive, error);
    EW_TRY(ew_dir_add_file(&entry, &inputs->dirs, input));
    return add_file(inputs, entry, &(folder_walk){0}, "");
}

size_t ew_inputs_cache_count(const ew_inputs *inputs)
{
    return inputs->caches.count;
}

ew_status ew_inputs_verify(const ew_inputs *inputs, size_t cache, ew_error *error)
{
    if (cache >= inputs->caches.count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such cache");
    return ew_cache_verify(inputs->caches.items[cache], error);
}
