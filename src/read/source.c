#include "read/source.h"

#include "scene/texture.h"

#include <string.h>

/* The full path that a name leads to from a folder's real path, with no ".." left in it. */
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

static ew_status find_beside(ew_entry **file, const ew_source *source, const char *name)
{
    EW_TRY(ew_folder_find_within(file, source->folder, source->top, name));
    if (*file || !source->asset_root)
        return EW_OK;
    const char *folder, *path;
    EW_ALLOCATED(folder, ew_entry_real_path(source->folder));
    EW_ALLOCATED(path, resolve(source->scratch, folder, name));
    return *folder ? ew_folder_find_within(file, source->asset_root, source->asset_root, path)
                   : EW_OK;
}

ew_status ew_source_read_beside(ew_bytes *bytes, ew_builder *builder, const ew_source *source,
                                const char *name, ew_error *error)
{
    *bytes = (ew_bytes){0};
    ew_entry *file;
    EW_TRY(find_beside(&file, source, name));
    if (file) {
        ew_entry_report(file, source->listener);
        EW_TRY(ew_entry_read(bytes, source->scratch, file, error));
    }
    ew_digest content = file ? ew_digest_of(bytes->data, bytes->size) : (ew_digest){0};
    builder->model->fingerprint =
        ew_digest_chain(builder->model->fingerprint, &content, sizeof content);
    return EW_OK;
}

ew_status ew_source_note_missing(ew_builder *builder, const ew_source *source, size_t line,
                                 const char *kind, const char *name)
{
    bool leads_out = *name == '/' || strstr(name, "../") || strstr(name, "..\\");
    return ew_builder_note(builder, EW_NOTE_MISSING, source->name, line, name,
                           "cannot find the %s %.256s%s", kind, name,
                           leads_out ? " where the model may look; see --asset-root" : "");
}

ew_status ew_source_texture(ew_texture *texture, ew_builder *builder, const ew_source *source,
                            size_t line, const char *name, ew_bytes file)
{
    *texture = (ew_texture){0};
    if (source->is_for_fingerprint)
        return EW_OK;
    if (!file.data)
        return ew_source_note_missing(builder, source, line, "texture", name);
    ew_error fault;
    ew_status status = ew_builder_texture(texture, builder, file, &fault);
    if (status == EW_OK || status == EW_NO_MEMORY)
        return status;
    return ew_builder_note(builder, EW_NOTE_INCOMPLETE, source->name, line, NULL,
                           "left out the texture %.256s: %s", name, fault.text);
}
