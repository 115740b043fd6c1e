#include "cli/own_files.h"

#include "cli/gallery.h"
#include "cli/guard.h"
#include "cli/names.h"
#include "cli/settings.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_SIDE_FILES 4

/* A depfile's first line lists all the frames of a series. */
#define START_BYTES ((size_t)16 << 20)

static struct {
    char *place;
    const char *role;
} reserved[MOST_SIDE_FILES];
static size_t reserved_count;
static digest_map passed_over; /* files that were taken for outputs without proof */

/* A file's full path, through any links to its folder. It need not exist. The caller frees it. */
static char *place_of(const char *path)
{
    char *folder = folder_of(path), *real = realpath(folder, NULL);
    char *place = real ? format_string("%s/%s", strcmp(real, "/") ? real : "", base_name(path))
                       : must(strdup(path));
    free(real);
    free(folder);
    return place;
}

/* ---- Among the inputs ---- */

/* What is left of a file's path below the output folder, or NULL. The caller frees it. */
static char *path_below_outputs(const char *path, const char *prefix)
{
    static char *outputs, *last_folder, *last_place; /* a folder's files come one after another */
    if (!outputs)
        outputs = place_of(prefix);
    size_t length = (size_t)(base_name(path) - path);
    if (!last_folder || strlen(last_folder) != length || strncmp(last_folder, path, length) != 0) {
        free(last_folder);
        free(last_place);
        last_folder = must(strndup(path, length));
        last_place = place_of(last_folder);
    }
    if (strncmp(last_place, outputs, strlen(outputs)) != 0)
        return NULL;
    return format_string("%s%s", last_place + strlen(outputs), base_name(path));
}

/* For two folders that hold one file: whether the first lies inside the second. */
static bool is_deeper(const char *folder, const char *other)
{
    char *real = realpath(folder, NULL), *other_real = realpath(other, NULL);
    bool is_longer = real && other_real && strlen(real) > strlen(other_real);
    free(other_real);
    free(real);
    return is_longer;
}

/* In an output folder inside the input, all that has the run's format is passed over, since the
 * state may be lost, and so is all that the state knows. Where the input is the output folder
 * itself, the user may want its outputs, so only those of the run's format are. */
static bool is_ours(const char *as_output, const char *prefix, const char *input)
{
    static state *earlier;
    const char *extension = extension_of(as_output);
    bool has_format = *extension && !strcasecmp(extension + 1, settings.format);
    bool is_below_input = settings.out_dir && is_deeper(settings.out_dir, input);
    if (has_format && is_below_input) {
        map_put(&passed_over, digest_string(as_output), &passed_over);
        return true;
    }
    if (settings.out_dir ? !has_format && !is_below_input : strcmp(as_output, settings.output) != 0)
        return false;
    if (!earlier)
        earlier = state_open(prefix, (ew_digest){0});
    return state_vouches_for(earlier, as_output);
}

bool is_earlier_output(void *input, const char *path)
{
    static char *prefix;
    if (!settings.out_dir && (!settings.output || settings.output_is_stream))
        return false;
    if (!prefix)
        prefix = output_prefix();
    char *below = path_below_outputs(path, prefix);
    if (!below)
        return false;
    char *as_output = format_string("%s%s", prefix, below);
    bool is_output = is_ours(as_output, prefix, *(const char **)input);
    free(as_output);
    free(below);
    return is_output;
}

ew_status check_passed_over(const output *file, state *state, ew_error *error)
{
    ew_digest present;
    if (!passed_over.count || !map_get(&passed_over, digest_string(file->path)) ||
        !digest_file(&present, file->path) || digest_equal(present, file->digest) ||
        state_vouches_for(state, file->path))
        return EW_OK;
    return fail(
        error, EW_BAD_ARGUMENT,
        "will not overwrite %s, which lies among the inputs and is not as Edgewise wrote it",
        file->path);
}

/* ---- Beside the outputs ---- */

static bool has_content(const char *path)
{
    struct stat facts;
    return !stat(path, &facts) && S_ISREG(facts.st_mode) && facts.st_size;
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

ew_status check_not_reserved(const char *path, ew_error *error)
{
    const char *role = NULL;
    for (size_t i = 0; i < reserved_count; i++)
        if (!strcmp(base_name(path), base_name(reserved[i].place))) {
            char *place = place_of(path);
            role = strcmp(place, reserved[i].place) ? role : reserved[i].role;
            free(place);
        }
    return role ? fail(error, EW_BAD_ARGUMENT, "%s is wanted for %s too", path, role) : EW_OK;
}

static ew_status reserve(const char *path, const char *role, ew_error *error)
{
    char *real = realpath(path, NULL);
    reserved[reserved_count].place = real ? real : place_of(path);
    reserved[reserved_count].role = role;
    ew_status status = check_not_reserved(reserved[reserved_count].place, error);
    reserved_count++;
    return status;
}

static bool is_mesh_file(const char *path)
{
    return !fnmatch("*.mesh.json", path, FNM_CASEFOLD) ||
           starts_like(path, "*\"vertices\"*\"position\"*");
}

static bool is_report(const char *path)
{
    return starts_like(path, "{\"name\":*\"input\":*") ||
           (find_choice(".json|.jsonl|.ndjson|.log", extension_of(path)) >= 0 &&
            !is_mesh_file(path));
}

static bool is_depfile(const char *path)
{
    return find_choice(".d|.dep|.deps", extension_of(path)) >= 0 ||
           starts_like(path, "*: \\\\\n  *") || starts_like(path, "*:\n\n");
}

static bool is_gallery(const char *path)
{
    return starts_like(path, GALLERY_START);
}

/* A forgotten argument makes such an option swallow the name of a model. So a file is replaced only
 * if it looks fit for its role. */
static ew_status reserve_named(const char *path, const char *role, bool (*is_fit)(const char *path),
                               ew_error *error)
{
    if (!path || output_is_stream(path))
        return EW_OK;
    TRY(guard_inputs(path, (buffer){0}, error));
    if (has_content(path) && !is_fit(path))
        return fail(error, EW_BAD_ARGUMENT,
                    "will not overwrite %s with %s: it is another kind of file", path, role);
    return reserve(path, role, error);
}

static ew_status reserve_in_folder(const char *prefix, ew_error *error)
{
    char *state_path = format_string("%s" STATE_FILE_NAME, prefix);
    char *page = format_string("%s" GALLERY_FILE_NAME, prefix);
    ew_status status = reserve(state_path, "the state of the run", error);
    if (status == EW_OK && settings.gallery)
        status = reserve_named(page, "a gallery", is_gallery, error);
    free(page);
    free(state_path);
    return status;
}

ew_status reserve_side_files(ew_error *error)
{
    if (settings.out_dir || (settings.output && !settings.output_is_stream)) {
        char *prefix = output_prefix();
        ew_status status = reserve_in_folder(prefix, error);
        free(prefix);
        TRY(status);
    }
    TRY(reserve_named(settings.report, "the report", is_report, error));
    return reserve_named(settings.depfile, "the depfile", is_depfile, error);
}

ew_status check_companion(const char *path, const char *obj_path, ew_error *error)
{
    char *library = format_string("%.*s.mtl", (int)(extension_of(obj_path) - obj_path), obj_path);
    bool is_ours = !has_content(path) || has_obj_signature(obj_path) || has_obj_signature(library);
    free(library);
    return is_ours ? EW_OK
                   : fail(error, EW_BAD_ARGUMENT,
                          "will not overwrite %s, which Edgewise did not write", path);
}
