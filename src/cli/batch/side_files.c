#include "cli/batch/side_files.h"

#include "cli/batch/gallery.h"
#include "cli/paths.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A depfile's first line lists all the frames of a series. */
#define START_BYTES ((size_t)16 << 20)

static bool has_content(const char *path)
{
    struct stat info;
    return !stat(path, &info) && S_ISREG(info.st_mode) && info.st_size;
}

/* Whether the first bytes of a file, up to that many, match a glob. */
static bool first_bytes_match(const char *path, size_t count, const char *glob)
{
    char *start = must(malloc(count + 1));
    FILE *file = has_content(path) ? fopen(path, "re") : NULL;
    start[file ? fread(start, 1, count, file) : 0] = '\0';
    if (file)
        fclose(file);
    bool is_like = !fnmatch(glob, start, 0);
    free(start);
    return is_like;
}

static bool starts_like(const char *path, const char *glob)
{
    return first_bytes_match(path, START_BYTES, glob);
}

static bool has_obj_signature(const char *path)
{
    return first_bytes_match(path, strlen(EW_OBJ_SIGNATURE), EW_OBJ_SIGNATURE);
}

static bool is_mesh_file(const char *path)
{
    return !fnmatch("*.mesh.json", path, FNM_CASEFOLD) ||
           starts_like(path, "*\"vertices\"*\"position\"*");
}

static bool is_report(const char *path)
{
    return starts_like(path, "{\"name\":*\"input\":*") ||
           (find_choice(".json|.jsonl|.ndjson|.log", ew_extension(path)) >= 0 &&
            !is_mesh_file(path));
}

static bool is_depfile(const char *path)
{
    return find_choice(".d|.dep|.deps", ew_extension(path)) >= 0 ||
           starts_like(path, "*: \\\\\n  *") || starts_like(path, "*:\n\n");
}

static bool is_gallery(const char *path)
{
    return starts_like(path, GALLERY_START);
}

/* A forgotten argument makes such an option swallow the name of a model. So a file is replaced only
 * if it looks fit for its role. */
static ew_status reserve_named(guard *guard, const char *path, const char *role,
                               bool (*is_fit)(const char *path), ew_error *error)
{
    if (!path || is_stream(path))
        return EW_OK;
    EW_TRY(guard_inputs(guard, path, (buffer){0}, error));
    if (has_content(path) && !is_fit(path))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "will not overwrite %s with %s: it is another kind of file", path, role);
    return guard_reserve(guard, path, role, error);
}

ew_status reserve_side_files(guard *guard, ew_error *error)
{
    const settings *settings = guard->tasks->settings;
    if (settings->prefix && !settings->output_is_stream) {
        char *state_path = format_string("%s" STATE_FILE_NAME, settings->prefix);
        char *page = format_string("%s" GALLERY_FILE_NAME, settings->prefix);
        ew_status status = guard_reserve(guard, state_path, "the state of the run", error);
        if (status == EW_OK && settings->gallery)
            status = reserve_named(guard, page, "a gallery", is_gallery, error);
        free(page);
        free(state_path);
        EW_TRY(status);
    }
    EW_TRY(reserve_named(guard, settings->report, "the report", is_report, error));
    return reserve_named(guard, settings->depfile, "the depfile", is_depfile, error);
}

ew_status check_companion(const char *path, const char *obj_path, ew_error *error)
{
    char *library = format_string("%.*s.mtl", (int)stem_length(obj_path), obj_path);
    bool is_ours = !has_content(path) || has_obj_signature(obj_path) || has_obj_signature(library);
    free(library);
    return is_ours ? EW_OK
                   : EW_FAIL(error, EW_BAD_ARGUMENT,
                             "will not overwrite %s, which Edgewise did not write", path);
}
