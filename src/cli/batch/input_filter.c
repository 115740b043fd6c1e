#include "cli/batch/input_filter.h"

#include "cli/paths.h"

#include <stdlib.h>

/* What is left of a file's path below the output folder, or NULL. The caller frees it. */
static char *path_below_outputs(input_filter *filter, const char *path)
{
    if (!filter->outputs)
        filter->outputs = real_location(filter->settings->prefix);
    size_t length = (size_t)(ew_base_name(path) - path);
    if (!filter->last_folder || strlen(filter->last_folder) != length ||
        strncmp(filter->last_folder, path, length) != 0) {
        free(filter->last_folder);
        free(filter->last_real);
        filter->last_folder = must(strndup(path, length));
        filter->last_real = real_location(filter->last_folder);
    }
    if (strncmp(filter->last_real, filter->outputs, strlen(filter->outputs)) != 0)
        return NULL;
    return format_string("%s%s", filter->last_real + strlen(filter->outputs), ew_base_name(path));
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

/* In an output folder inside the input folder, a file is skipped if it has the run's format (the
 * state may be lost) or if the state lists it. Where both folders are one, the user may want
 * earlier outputs as inputs, so a file is skipped only if both hold. */
static bool is_own_output(input_filter *filter, const char *as_output)
{
    const settings *settings = filter->settings;
    const char *extension = ew_extension(as_output);
    bool has_format = *extension && !strcasecmp(extension + 1, settings->format);
    bool is_below_input = settings->out_dir && is_deeper(settings->out_dir, filter->input);
    if (has_format && is_below_input) {
        set_add(&filter->skipped, as_output);
        return true;
    }
    if (settings->out_dir ? !has_format && !is_below_input
                          : strcmp(as_output, settings->output) != 0)
        return false;
    if (!filter->earlier)
        filter->earlier = state_open(settings->prefix, (ew_digest){0});
    return state_is_unmodified(filter->earlier, as_output);
}

bool is_earlier_output(void *context, const char *path)
{
    input_filter *filter = context;
    const settings *settings = filter->settings;
    if (!settings->out_dir && (!settings->output || settings->output_is_stream))
        return false;
    char *below = path_below_outputs(filter, path);
    if (!below)
        return false;
    char *as_output = format_string("%s%s", settings->prefix, below);
    bool is_output = is_own_output(filter, as_output);
    free(as_output);
    free(below);
    return is_output;
}

ew_status check_skipped(const input_filter *filter, const output *file, state *state,
                        ew_error *error)
{
    ew_digest present;
    if (!set_has(&filter->skipped, file->path) || !digest_file(&present, file->path) ||
        ew_digest_equal(present, file->digest) || state_is_unmodified(state, file->path))
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_ARGUMENT,
        "will not overwrite %s, which lies among the inputs and is not as Edgewise wrote it",
        file->path);
}
