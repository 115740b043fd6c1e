/* Finds and reads the assets that a source names, within the folders where it may look. */
#include "read/source.h"

#include "base/text.h"
#include "scene/origin.h"
#include "scene/texture.h"

/* Joins a name to a folder's real path, and normalises "." and ".." without the disk. */
static char *resolve(ew_arena *arena, const char *folder, const char *name)
{
    size_t size = *name == '/' || !strcmp(folder, "/") ? 0 : strlen(folder);
    char *path = ew_arena_alloc(arena, size + strlen(name) + 2, 1);
    if (!path)
        return NULL;
    memcpy(path, folder, size); /* NOLINT(bugprone-not-null-terminated-result) */
    for (size_t length; (length = strcspn(name += strspn(name, EW_SLASHES), EW_SLASHES));
         name += length) {
        if (length == 2 && !memcmp(name, "..", 2)) {
            while (size && path[--size] != '/')
                continue;
        } else if (length > 1 || *name != '.') {
            path[size++] = '/';
            memcpy(path + size, name, length);
            size += length;
        }
    }
    path[size] = '\0';
    return path;
}

static ew_status find_asset(ew_dir_entry **file, const ew_source *source, const char *name)
{
    EW_TRY(ew_dir_find_within(file, source->folder, source->top, name));
    if (*file || !source->asset_root)
        return EW_OK;
    const char *folder, *path;
    EW_ALLOCATED(folder, ew_entry_real_path(source->folder));
    EW_ALLOCATED(path, resolve(source->scratch, folder, name));
    return *folder ? ew_dir_find_within(file, source->asset_root, source->asset_root, path) : EW_OK;
}

static void add_to_fingerprint(const ew_source *source, const char *name, ew_digest content)
{
    ew_model *model = source->builder->model;
    ew_digest both[] = {ew_digest_string(name), content};
    model->fingerprint = ew_digest_chain(model->fingerprint, both, sizeof both);
}

ew_status ew_source_read_asset(ew_bytes *bytes, const ew_source *source, const char *name)
{
    *bytes = (ew_bytes){0};
    ew_dir_entry *file;
    EW_TRY(find_asset(&file, source, name));
    if (file) {
        ew_entry_report(file, source->listener);
        EW_TRY(ew_entry_read(bytes, source->scratch, file, source->error));
    }
    add_to_fingerprint(source, name,
                       file ? ew_digest_of(bytes->data, bytes->size) : (ew_digest){0});
    ew_builder *builder = source->builder;
    EW_APPEND(builder->assets, builder->arena, name, strlen(name));
    EW_PUSH(builder->assets, builder->arena, '\n');
    return EW_OK;
}

ew_status ew_source_digest_assets(const ew_source *source, const char *assets)
{
    for (const char *end; (end = strchr(assets, '\n')); assets = end + 1) {
        const char *name;
        EW_ALLOCATED(name, ew_arena_string(source->scratch, assets, (size_t)(end - assets)));
        ew_dir_entry *file;
        EW_TRY(find_asset(&file, source, name));
        ew_digest content = {0};
        if (file) {
            ew_entry_report(file, source->listener);
            EW_TRY(ew_entry_digest(&content, source->scratch, file, source->error));
        }
        add_to_fingerprint(source, name, content);
    }
    return EW_OK;
}

static ew_status read_by_path_or_name(ew_bytes *bytes, const ew_source *source, const char *name)
{
    EW_TRY(ew_source_read_asset(bytes, source, name));
    const char *last = ew_last_component(name);
    return bytes->data || last == name ? EW_OK : ew_source_read_asset(bytes, source, last);
}

ew_status ew_source_search_asset(ew_bytes *bytes, const ew_source *source, const char *name)
{
    EW_TRY(read_by_path_or_name(bytes, source, name));
    if (bytes->data || !strchr(name, '%'))
        return EW_OK;
    char *decoded;
    EW_NEW(decoded, source->scratch, strlen(name) + 1);
    decoded[ew_percent_decode(decoded, ew_token_of(name))] = '\0';
    return read_by_path_or_name(bytes, source, decoded);
}

ew_status ew_source_note_missing(const ew_source *source, const char *kind, const char *name)
{
    bool leads_out = *name == '/' || strstr(name, "../") || strstr(name, "..\\");
    return ew_builder_note(source->builder, EW_NOTE_MISSING, source->name, source->line, name,
                           "cannot find the %s %.256s%s", kind, name,
                           leads_out ? " where the model may look; see --asset-root" : "");
}

/* Exporters often repeat an image for each material that uses it. */
static ew_status intern_texture(ew_texture *texture, ew_builder *builder, ew_bytes file,
                                ew_error *error)
{
    ew_digest content = ew_digest_of(file.data, file.size);
    ew_texture *known = ew_map_get(&builder->textures, content);
    if (!known) {
        EW_TRY(ew_builder_texture(texture, builder, file, error));
        EW_NEW_COPY(known, builder->arena, texture, 1);
        EW_TRY(ew_map_set(&builder->textures, builder->arena, content, known));
    }
    *texture = *known;
    return EW_OK;
}

ew_status ew_source_texture(ew_texture *texture, const ew_source *source, const char *name,
                            ew_bytes file)
{
    *texture = (ew_texture){0};
    if (source->is_for_fingerprint)
        return EW_OK;
    if (!file.data)
        return ew_source_note_missing(source, "texture", name);
    ew_error fault;
    ew_status status = intern_texture(texture, source->builder, file, &fault);
    if (status == EW_OK || status == EW_NO_MEMORY)
        return status;
    return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out the texture %.256s: %s", name,
                          fault.text);
}

ew_status ew_source_finish_mesh(const ew_source *source)
{
    ew_builder *builder = source->builder;
    if (builder->has_stopped || builder->is_finished)
        return EW_OK;
    EW_TRY(ew_note_imprecise_meshes(builder));
    return ew_builder_finish(builder, source->error);
}
