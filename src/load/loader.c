/* The loader: opens each cache and zip once, and sets up the LDraw search path. */
#include "load/loader.h"

#include "scene/color.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A folder may hold thousands of caches. Those after so many keep no descriptor. */
#define MOST_OPEN_ARCHIVES 64

static ew_status new_archive(ew_archive **archive, ew_loader *loader, ew_bytes bytes,
                             const char *path)
{
    ew_arena *arena = &loader->dirs.arena;
    EW_ALLOCATED(path, ew_arena_string(arena, path, strlen(path)));
    EW_NEW_COPY(*archive, arena, &(ew_archive){ew_store_of(bytes, path)}, 1);
    EW_PUSH(loader->archives, arena, *archive);
    return EW_OK;
}

static ew_status open_contents(ew_archive *archive, ew_loader *loader, bool may_be_zip,
                               ew_error *error)
{
    const ew_store *store = &archive->store;
    char magic[4];
    ew_bytes start = {magic, store->size < sizeof magic ? store->size : sizeof magic};
    EW_TRY(ew_store_read(magic, store, 0, start.size, error));
    if (ew_cache_recognise(start) || ew_is_cache_file_name(store->path))
        return ew_cache_open(&archive->cache, *store, error);
    if ((may_be_zip && ew_zip_recognise(start)) || !strcasecmp(ew_extension(store->path), ".zip"))
        return ew_dir_add_zip(&archive->zip, &loader->dirs, *store, error);
    return EW_OK;
}

ew_status ew_archive_open(ew_archive **result, ew_loader *loader, const char *path, ew_error *error)
{
    struct stat info;
    if (stat(path, &info))
        return EW_FAIL_ERRNO(error, path, "open");
    uint64_t identity[] = {info.st_dev, info.st_ino, (uint64_t)info.st_size,
                           (uint64_t)info.st_ctim.tv_sec, (uint64_t)info.st_ctim.tv_nsec};
    ew_digest key = ew_digest_of(identity, sizeof identity);
    const ew_value *known = ew_map_find(&loader->archives_by_identity, key);
    *result = known ? known->pointer : NULL;
    if (known)
        return EW_OK;
    ew_archive *archive;
    EW_TRY(new_archive(&archive, loader, (ew_bytes){0}, path));
    EW_TRY(ew_store_open(&archive->store, archive->store.path, error));
    if (loader->archives.count > MOST_OPEN_ARCHIVES)
        ew_store_close(&archive->store);
    EW_TRY(open_contents(archive, loader, true, error));
    if (archive->cache || archive->zip)
        *result = archive;
    else
        ew_store_close(&archive->store);
    return ew_map_set(&loader->archives_by_identity, &loader->dirs.arena, key, *result);
}

ew_status ew_archive_of(ew_archive **archive, ew_loader *loader, ew_bytes bytes, const char *path,
                        bool may_be_zip, ew_error *error)
{
    EW_TRY(new_archive(archive, loader, bytes, path));
    return open_contents(*archive, loader, may_be_zip, error);
}

static ew_status add_library(ew_loader *loader, const char *path, ew_error *error)
{
    struct stat info;
    if (stat(path, &info))
        return EW_FAIL_ERRNO(error, path, "open this library");
    ew_archive *archive = NULL;
    ew_dir_entry *root = NULL;
    if (S_ISDIR(info.st_mode))
        EW_TRY(ew_dir_add_folder(&root, &loader->dirs, path));
    else if (S_ISREG(info.st_mode))
        EW_TRY(ew_archive_open(&archive, loader, path, error));
    if (archive && archive->cache)
        return ew_library_add_cache(&loader->library, &loader->dirs.arena, archive->cache,
                                    archive->store.path, error);
    if (!root && !archive)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "a library is a folder, a zip or a cache");
    return ew_library_add_folder(&loader->library, root ? root : archive->zip,
                                 loader->options.prefer_unofficial, error);
}

static ew_status add_default_library(ew_loader *loader, ew_error *error)
{
    static const char *const usual[] = {
        "~/ldraw",          "~/LDraw",   "~/.local/share/ldraw", "/usr/local/share/ldraw",
        "/usr/share/ldraw", "/opt/ldraw"};
    const char *named = getenv("LDRAWDIR");
    if (named && *named)
        return add_library(loader, named, error);
    const char *home = getenv("HOME");
    for (size_t i = 0; i < EW_COUNT(usual); i++) {
        const char *path = usual[i];
        if (*path == '~' && home)
            EW_ALLOCATED(path, ew_arena_printf(&loader->dirs.arena, "%s%s", home, path + 1));
        ew_dir_entry *root, *parts;
        EW_TRY(ew_dir_add_folder(&root, &loader->dirs, path));
        EW_TRY(ew_library_find_root(&root, &parts));
        if (parts)
            return add_library(loader, path, error);
    }
    return EW_OK;
}

ew_status ew_loader_open_library(ew_loader *loader, ew_error *error)
{
    if (loader->library_is_open)
        return EW_OK;
    loader->library = loader->bare_library;
    for (size_t i = loader->options.library_count; i-- > 0;)
        EW_TRY(add_library(loader, loader->options.libraries[i], error));
    if (!loader->options.library_count)
        EW_TRY(add_default_library(loader, error));
    loader->library_is_open = true;
    return EW_OK;
}

static ew_status open_asset_root(ew_loader *loader, const char *path, ew_error *error)
{
    struct stat info;
    if (stat(path, &info))
        return EW_FAIL_ERRNO(error, path, "open this folder of assets");
    if (!S_ISDIR(info.st_mode))
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, path, 0, "the root of assets must be a folder");
    return ew_dir_add_folder(&loader->asset_root, &loader->dirs, path);
}

static ew_status open_ldconfig(ew_loader *loader, const char *path, ew_error *error)
{
    ew_dir_entry *file;
    EW_TRY(ew_dir_add_file(&file, &loader->dirs, path));
    return ew_library_set_ldconfig(&loader->bare_library, file, error);
}

/* The caller may wipe its own at once. */
static ew_status copy_password(ew_loader *loader)
{
    const char *given = loader->options.password;
    EW_ALLOCATED(loader->dirs.password, ew_arena_string(&loader->dirs.arena, given, strlen(given)));
    loader->options.password = loader->dirs.password;
    return EW_OK;
}

ew_status ew_loader_new(ew_loader **result, const ew_load_options *options, ew_error *error)
{
    ew_load_options rest = *options;
    rest.password = NULL;
    rest.tolerance = 0;
    rest.ldconfig = NULL;
    EW_TRY(ew_check_reserved(&rest.reserved, error));
    if (!(options->crease_degrees >= 0 && options->crease_degrees <= 180) ||
        options->up > EW_UP_MINUS_X ||
        !(options->metres_per_unit >= 0 && isfinite(options->metres_per_unit)) ||
        !(options->tolerance >= 0 && isfinite(options->tolerance)))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "the crease angle, the up axis, the unit or the tolerance is out of range");
    ew_loader *loader;
    EW_ALLOCATED(loader, calloc(1, sizeof *loader));
    loader->options = *options;
    loader->parsed_files.dirs = &loader->dirs;
    loader->bare_library.palette = ew_palette_builtin();
    ew_status status = options->password ? copy_password(loader) : EW_OK;
    if (status == EW_OK && options->ldconfig)
        status = open_ldconfig(loader, options->ldconfig, error);
    if (status == EW_OK && options->library_count)
        status = ew_loader_open_library(loader, error);
    if (status == EW_OK && options->asset_root)
        status = open_asset_root(loader, options->asset_root, error);
    if (status == EW_OK)
        *result = loader;
    else
        ew_loader_free(loader);
    return status;
}

void ew_loader_set_threads(ew_loader *loader, uint32_t threads)
{
    loader->parsed_files.threads = (int)(threads < EW_MAX_THREADS ? threads : EW_MAX_THREADS);
}

void ew_loader_trim(ew_loader *loader)
{
    ew_parse_cache_free(&loader->parsed_files);
    ew_arena_free(&loader->scratch);
}

void ew_loader_free(ew_loader *loader)
{
    if (!loader)
        return;
    for (size_t i = 0; i < loader->archives.count; i++) {
        ew_archive *archive = loader->archives.items[i];
        ew_cache_free(archive->cache);
        ew_store_close(&archive->store);
    }
    ew_loader_trim(loader);
    ew_dir_index_free(&loader->dirs);
    free(loader);
}
