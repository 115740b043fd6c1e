/* Exact names cost one lstat each; a folder is listed and case-folded only after a miss. */
#include "read/dir_index.h"

#include "base/text.h"

#include <assert.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Each level of a zip's names stores its whole path, so their depth has a bound. */
#define MAX_ZIP_DEPTH 32

void ew_dir_index_free(ew_dir_index *dirs)
{
    for (size_t i = 0; i < dirs->zips.count; i++)
        ew_zip_close(dirs->zips.items[i]);
    ew_arena_free(&dirs->arena);
}

static ew_digest key_of(const ew_dir_entry *parent, ew_bytes name)
{
    ew_digest key = ew_digest_of(name.data, name.size);
    uint64_t mixed = (uintptr_t)parent * 0x9E3779B97F4A7C15u;
    return (ew_digest){key.low ^ mixed >> 32, key.high ^ mixed};
}

static ew_status get_child(ew_dir_entry **child, ew_dir_entry *parent, ew_bytes name)
{
    ew_dir_index *dirs = parent->dirs;
    ew_digest key = key_of(parent, name);
    if ((*child = ew_map_get(&dirs->by_name, key)))
        return EW_OK;
    const char *path;
    EW_ALLOCATED(path, ew_path_join(&dirs->arena, parent->path, name));
    EW_NEW(*child, &dirs->arena, 1);
    **child =
        (ew_dir_entry){dirs, parent, path + strlen(path) - name.size, path, .zip = parent->zip};
    EW_PUSH(parent->children, &dirs->arena, *child);
    return ew_map_set(&dirs->by_name, &dirs->arena, key, *child);
}

static ew_status new_root(ew_dir_entry **root, ew_dir_index *dirs, const char *path)
{
    EW_ALLOCATED(path, ew_arena_string(&dirs->arena, path, strlen(path)));
    EW_NEW(*root, &dirs->arena, 1);
    **root = (ew_dir_entry){dirs, NULL, ew_base_name(path), path, .is_folder = true};
    return EW_OK;
}

ew_status ew_dir_add_folder(ew_dir_entry **folder, ew_dir_index *dirs, const char *path)
{
    ew_digest key = key_of(NULL, ew_token_of(path));
    if ((*folder = ew_map_get(&dirs->by_name, key)))
        return EW_OK;
    EW_TRY(new_root(folder, dirs, path));
    return ew_map_set(&dirs->by_name, &dirs->arena, key, *folder);
}

ew_status ew_dir_add_file(ew_dir_entry **file, ew_dir_index *dirs, const char *path)
{
    const char *folder_path;
    EW_ALLOCATED(folder_path, ew_folder_of(&dirs->arena, path));
    ew_dir_entry *folder;
    EW_TRY(ew_dir_add_folder(&folder, dirs, folder_path));
    /* It is kept out of the folder's children: they depend on the disk alone. */
    EW_TRY(new_root(file, dirs, path));
    (*file)->parent = folder;
    (*file)->is_folder = false;
    return EW_OK;
}

static bool is_dots(ew_bytes name)
{
    return ew_token_is(name, ".") || ew_token_is(name, "..");
}

static ew_status add_zip_entry(ew_dir_entry *root, size_t index)
{
    ew_dir_entry *entry = root;
    const char *name = ew_zip_name(root->zip, index), *raw = ew_zip_raw_name(root->zip, index);
    for (int depth = 0; *(name += strspn(name, EW_SLASHES)) && depth < MAX_ZIP_DEPTH; depth++) {
        raw += strspn(raw, EW_SLASHES);
        size_t length = strcspn(name, EW_SLASHES), raw_length = strcspn(raw, EW_SLASHES);
        if (!is_dots((ew_bytes){name, length})) {
            EW_TRY(get_child(&entry, entry, (ew_bytes){name, length}));
            entry->raw_name = (ew_bytes){raw, raw_length == length ? 0 : raw_length};
            entry->is_folder |= name[length] != '\0';
            entry->zip_index = name[length] ? entry->zip_index : index;
        }
        name += length;
        raw += raw_length;
    }
    return EW_OK;
}

ew_status ew_dir_add_zip(ew_dir_entry **root, ew_dir_index *dirs, ew_store store, ew_error *error)
{
    EW_TRY(new_root(root, dirs, store.path));
    ew_zip *zip;
    EW_NEW_ZEROED(zip, &dirs->arena, 1);
    EW_PUSH(dirs->zips, &dirs->arena, zip);
    EW_TRY(ew_zip_open(zip, store, error));
    zip->password = dirs->password;
    (*root)->zip = zip;
    for (size_t i = 0; i < zip->entry_count; i++)
        EW_TRY(add_zip_entry(*root, i));
    return EW_OK;
}

/* Gives NULL for what is neither a file nor a folder: reading a pipe would never end. */
static ew_status add_from_disk(ew_dir_entry **child, ew_dir_entry *folder, ew_bytes name,
                               unsigned char type)
{
    *child = NULL;
    bool is_link = false;
    if (type == DT_UNKNOWN || type == DT_LNK) {
        char path[PATH_MAX];
        struct stat info;
        if (snprintf(path, sizeof path, "%s/%.*s", folder->path, EW_TOKEN_START(name, PATH_MAX)) >=
                PATH_MAX ||
            lstat(path, &info))
            return EW_OK;
        is_link = S_ISLNK(info.st_mode);
        if (is_link && stat(path, &info))
            return EW_OK;
        type = IFTODT(info.st_mode);
    }
    if (type != DT_REG && type != DT_DIR)
        return EW_OK;
    EW_TRY(get_child(child, folder, name));
    (*child)->is_folder = type == DT_DIR;
    (*child)->is_link = is_link;
    return EW_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(ew_dir_entry *const *)a)->name, (*(ew_dir_entry *const *)b)->name);
}

static ew_status read_directory(ew_dir_entry *folder, DIR *directory)
{
    for (const struct dirent *row; (row = readdir(directory));) {
        ew_bytes name = ew_token_of(row->d_name);
        ew_dir_entry *child;
        if (!is_dots(name))
            EW_TRY(add_from_disk(&child, folder, name, row->d_type));
    }
    return EW_OK;
}

ew_status ew_dir_list(ew_dir_entry *folder)
{
    assert(folder->is_folder);
    if (folder->is_listed)
        return EW_OK;
    DIR *directory = folder->zip ? NULL : opendir(folder->path);
    if (directory) {
        ew_status status = read_directory(folder, directory);
        closedir(directory);
        EW_TRY(status);
    }
    if (folder->children.count)
        qsort(folder->children.items, folder->children.count, sizeof(void *), compare_entries);
    folder->is_listed = directory || folder->zip;
    return EW_OK;
}

static ew_status find_exactly(ew_dir_entry **child, ew_dir_entry *folder, ew_bytes name)
{
    ew_dir_index *dirs = folder->dirs;
    ew_digest key = key_of(folder, name);
    const ew_value *known = ew_map_find(&dirs->by_name, key);
    *child = known ? known->pointer : NULL;
    if (known || folder->is_listed || folder->zip)
        return EW_OK;
    EW_TRY(add_from_disk(child, folder, name, DT_UNKNOWN));
    return *child ? EW_OK : ew_map_set(&dirs->by_name, &dirs->arena, key, NULL);
}

static ew_status folded_key(ew_digest *key, const ew_dir_entry *folder, ew_bytes name)
{
    ew_arena *arena = &folder->dirs->arena;
    ew_mark mark = ew_arena_mark(arena);
    EW_ALLOCATED(name.data, ew_text_fold(arena, name.data, name.size));
    *key = key_of(folder, ew_token_of(name.data));
    ew_arena_rewind(arena, mark);
    return EW_OK;
}

static ew_status add_folded_name(ew_dir_entry *entry, ew_bytes name)
{
    ew_dir_index *dirs = entry->dirs;
    ew_digest key;
    EW_TRY(folded_key(&key, entry->parent, name));
    return ew_map_set(&dirs->by_folded_name, &dirs->arena, key, entry);
}

/* Raw names go in first, so that a decoded name wins over another entry's raw one. */
static ew_status fold_names(ew_dir_entry *folder)
{
    EW_TRY(ew_dir_list(folder));
    ew_dir_entry **children = folder->children.items;
    for (size_t i = 0; i < folder->children.count; i++)
        if (children[i]->raw_name.size)
            EW_TRY(add_folded_name(children[i], children[i]->raw_name));
    for (size_t i = 0; i < folder->children.count; i++)
        EW_TRY(add_folded_name(children[i], ew_token_of(children[i]->name)));
    folder->is_folded = true;
    return EW_OK;
}

static ew_status find_in_any_case(ew_dir_entry **child, ew_dir_entry *folder, ew_bytes name)
{
    ew_digest key;
    if (!folder->is_folded)
        EW_TRY(fold_names(folder));
    EW_TRY(folded_key(&key, folder, name));
    *child = ew_map_get(&folder->dirs->by_folded_name, key);
    return EW_OK;
}

ew_status ew_dir_find(ew_dir_entry **found, ew_dir_entry *folder, const ew_dir_entry *top,
                      const char *name, ew_case_rule rule)
{
    ew_dir_entry *entry = folder;
    while (entry && *(name += strspn(name, EW_SLASHES))) {
        ew_bytes component = {name, strcspn(name, EW_SLASHES)};
        folder = entry;
        if (!folder->is_folder)
            entry = NULL;
        else if (ew_token_is(component, ".."))
            entry = folder == top ? NULL : folder->parent;
        else if (!ew_token_is(component, ".")) {
            EW_TRY(find_exactly(&entry, folder, component));
            if (!entry && rule == EW_ANY_CASE)
                EW_TRY(find_in_any_case(&entry, folder, component));
        }
        name += component.size;
    }
    *found = entry;
    return EW_OK;
}

const char *ew_entry_real_path(ew_dir_entry *entry)
{
    char path[PATH_MAX];
    if (!entry->real_path)
        entry->real_path = entry->zip || !realpath(entry->path, path)
                               ? ""
                               : ew_arena_string(&entry->dirs->arena, path, strlen(path));
    return entry->real_path;
}

ew_status ew_dir_find_within(ew_dir_entry **file, ew_dir_entry *folder, ew_dir_entry *top,
                             const char *name)
{
    *file = NULL;
    const char *top_path;
    EW_ALLOCATED(top_path, ew_entry_real_path(top));
    if (*name == '/') {
        folder = top;
        name = ew_path_under(name, top_path);
    }
    ew_dir_entry *found = NULL;
    if (name)
        EW_TRY(ew_dir_find(&found, folder, top, name, EW_ANY_CASE));
    if (!found || found->is_folder)
        return EW_OK;
    for (const ew_dir_entry *entry = found; entry && entry != top; entry = entry->parent)
        if (entry->is_link) {
            const char *path;
            EW_ALLOCATED(path, ew_entry_real_path(found));
            if (!ew_path_under(path, top_path))
                return EW_OK;
        }
    *file = found;
    return EW_OK;
}

const char *ew_entry_disk_path(const ew_dir_entry *entry)
{
    while (entry->zip && entry->parent)
        entry = entry->parent;
    return entry->path;
}

ew_status ew_entry_read(ew_bytes *bytes, ew_arena *arena, const ew_dir_entry *file, ew_error *error)
{
    return file->zip ? ew_zip_read(bytes, arena, file->zip, file->zip_index, file->path, error)
                     : ew_file_read(bytes, arena, file->path, error);
}

ew_status ew_entry_digest(ew_digest *digest, ew_arena *scratch, const ew_dir_entry *file,
                          ew_error *error)
{
    if (!file->zip && ew_digest_file(digest, file->path))
        return EW_OK;
    ew_mark mark = ew_arena_mark(scratch);
    ew_bytes bytes;
    EW_TRY(ew_entry_read(&bytes, scratch, file, error));
    *digest = ew_digest_of(bytes.data, bytes.size);
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

void ew_entry_report(const ew_dir_entry *file, const ew_file_listener *listener)
{
    if (listener)
        listener->found(listener->context, ew_entry_disk_path(file));
}
