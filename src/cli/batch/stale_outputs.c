/* Stale outputs are those that the state lists for a task, and that this run did not write. Files
 * that only match the pattern of a series are reported, never removed. */
#include "cli/batch/stale_outputs.h"

#include "cli/batch/names.h"
#include "cli/paths.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEAST_DIGITS 3

typedef struct {
    struct dirent **entries; /* in strcmp order */
    int count;
} listing;

typedef struct {
    result *result;
    guard *guard;
    digest_map *listings;
    state *state;
    const task *task;
    const written_files *written;
    bool may_remove;
    name_sample left;
    digest_map reported; /* paths */
} stale_search;

/* Removes a file that this run did not write, if allowed and unmodified; else may report it. */
static void remove_or_report(stale_search *at, const char *path, bool may_remove, bool may_report)
{
    ew_digest key = ew_digest_string(path);
    if (map_get(&at->written->paths, key) || map_get(&at->reported, key) || access(path, F_OK) ||
        is_input(at->guard, path, at->result->parts[PART_SOURCES]))
        return;
    if (may_remove && state_is_unmodified(at->state, path) && !unlink(path))
        return;
    if (may_report) {
        map_put(&at->reported, key, at);
        name_sample_add(&at->left, path);
    }
}

static bool matches(const char *pattern, const char *name)
{
    if (*pattern != ANY_NUMBER && *pattern != ANY_NUMBERED_NAME)
        return *pattern == *name && (!*name || matches(pattern + 1, name + 1));
    size_t digits = strspn(name, "0123456789");
    if (digits < LEAST_DIGITS)
        return false;
    if (*pattern == ANY_NUMBER)
        return matches(pattern + 1, name + digits);
    for (const char *rest = name + digits; name[digits] == '-' && *rest;)
        if (matches(pattern + 1, ++rest))
            return true;
    return false;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Stale outputs were there before the run, so each folder is listed once. */
static const listing *list_folder(digest_map *listings, const char *folder)
{
    listing *known = (listing *)map_get(listings, ew_digest_string(folder));
    if (!known) {
        known = must(calloc(1, sizeof *known));
        known->count = scandir(folder, &known->entries, NULL, compare_entries);
        map_put(listings, ew_digest_string(folder), known);
    }
    return known;
}

static int lower_bound(const listing *folder, const char *prefix, size_t length)
{
    int low = 0, high = folder->count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (strncmp(folder->entries[middle]->d_name, prefix, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Reports files of a series that the state lacks. Where names start with a number, finding those of
 * one input would take a pass over the whole folder, so that is skipped. */
static void report_unrecorded(stale_search *at, const char *path_pattern)
{
    const char *pattern = ew_base_name(path_pattern);
    size_t plain = strcspn(pattern, (char[]){ANY_NUMBER, ANY_NUMBERED_NAME, '\0'});
    if (!name_precedes_numbers(at->guard->tasks->settings))
        return;
    const listing *files =
        list_folder(at->listings, must(ew_folder_of(&at->reported.arena, path_pattern)));
    for (int i = lower_bound(files, pattern, plain); i < files->count; i++) {
        const char *name = files->entries[i]->d_name;
        if (strncmp(name, pattern, plain) != 0)
            break;
        char *path = format_string("%.*s%s", (int)(pattern - path_pattern), path_pattern, name);
        if (matches(pattern, name))
            remove_or_report(at, path, false, true);
        free(path);
    }
}

/* The run that last wrote this series' first file made the same series, whatever its options. A
 * matching name alone is not enough: its number could be a size or a colour. */
static void clear_series(stale_search *at, const char *pattern, const char *first_path)
{
    result earlier = {0};
    bool is_exact = !strchr(pattern, ANY_NUMBERED_NAME); /* a submodel's name could be anything */
    if (state_lookup_by_output(&earlier, at->state, first_path, at->task->key))
        FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS])
            if (matches(pattern, path))
                remove_or_report(at, path, at->may_remove && is_exact, true);
    result_free(&earlier);
    report_unrecorded(at, pattern);
}

/* AOVs are stale once their picture has changed or gone, or their key has been replaced. The last
 * run to write them is found by the key of this run's first picture. */
static void clear_aovs(stale_search *at, const char *first_path)
{
    result earlier = {0};
    char *first_key = companion_path(first_path, AOV_KEY_SUFFIX);
    if (state_lookup_by_output(&earlier, at->state, first_key, at->task->key)) {
        const ew_digest *digest = (const ew_digest *)earlier.parts[PART_DIGESTS].data;
        const char *picture = NULL;
        bool is_stale = false;
        FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS]) {
            if (!is_aov_of(picture, path)) {
                picture = path;
                char *key = companion_path(picture, AOV_KEY_SUFFIX);
                is_stale = set_has(&at->written->paths, key) || !file_has_digest(picture, *digest);
                free(key);
            } else if (is_stale) {
                remove_or_report(at, path, true, false);
            }
            digest++;
        }
    }
    free(first_key);
    result_free(&earlier);
}

void clear_stale_outputs(result *made, const written_files *written, guard *guard, state *state,
                         digest_map *listings)
{
    const task *task = &guard->tasks->items[made->task];
    result earlier = {0};
    bool is_known = state_lookup(&earlier, state, task->key);
    stale_search at = {made,
                       guard,
                       listings,
                       state,
                       task,
                       written,
                       .may_remove = made->outcome == OUTCOME_OK ||
                                     (is_known && earlier.outcome == OUTCOME_INCOMPLETE)};
    FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS])
        if (is_known)
            remove_or_report(&at, path, at.may_remove, false);
    result_free(&earlier);
    const char *first_path = written->first_paths.data;
    FOR_EACH_STRING (pattern, written->patterns) {
        clear_series(&at, pattern, first_path);
        first_path += strlen(first_path) + 1;
    }
    if (made->parts[PART_OUTPUTS].size)
        clear_aovs(&at, made->parts[PART_OUTPUTS].data);
    if (at.left.count)
        result_add_message(made, MESSAGE_NOTICE, "",
                           FORMAT_IN(&at.reported.arena,
                                     "left %zu numbered file%s that this run did not write: %s",
                                     at.left.count, plural(at.left.count), at.left.text.data));
    free(at.left.text.data);
    map_free(&at.reported);
}
