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
    name_sample staying;
    digest_map settled; /* paths */
} clearing;

/* Removes a file that this run did not write, if it may and the file is ours, or else names it. */
static void settle(clearing *at, const char *path, bool may_remove, bool is_worth_naming)
{
    ew_digest key = ew_digest_string(path);
    if (map_get(&at->written->paths, key) || map_get(&at->settled, key) || access(path, F_OK) ||
        is_input(at->guard, path, at->result->parts[PART_SOURCES]))
        return;
    if (may_remove && state_vouches_for(at->state, path) && !unlink(path))
        return;
    if (is_worth_naming) {
        map_put(&at->settled, key, at);
        name_sample_add(&at->staying, path);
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

static int first_with_prefix(const listing *folder, const char *prefix, size_t length)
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

/* For the files that the state has lost, or never knew. Names that start with a number cannot be
 * told from those of other inputs without a look at them all, and are left to the state. */
static void name_unrecorded(clearing *at, const char *path_pattern)
{
    const char *pattern = ew_base_name(path_pattern);
    size_t plain = strcspn(pattern, (char[]){ANY_NUMBER, ANY_NUMBERED_NAME, '\0'});
    if (!name_precedes_numbers(at->guard->tasks->settings))
        return;
    const listing *files =
        list_folder(at->listings, must(ew_folder_of(&at->settled.arena, path_pattern)));
    for (int i = first_with_prefix(files, pattern, plain); i < files->count; i++) {
        const char *name = files->entries[i]->d_name;
        if (strncmp(name, pattern, plain) != 0)
            break;
        char *path = format_string("%.*s%s", (int)(pattern - path_pattern), path_pattern, name);
        if (matches(pattern, name))
            settle(at, path, false, true);
        free(path);
    }
}

/* Whatever its options were, a run whose picture this one has replaced made the same series. A
 * number alone proves nothing: it could be a size or a colour. */
static void clear_series(clearing *at, const char *pattern, const char *first_path)
{
    result earlier = {0};
    bool is_exact = !strchr(pattern, ANY_NUMBERED_NAME); /* a submodel's name could be anything */
    if (state_recall_writer(&earlier, at->state, first_path, at->task->key))
        FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS])
            if (matches(pattern, path))
                settle(at, path, at->may_remove && is_exact, true);
    result_free(&earlier);
    name_unrecorded(at, pattern);
}

static void name_those_that_stay(const clearing *at)
{
    char *text =
        format_string("left %zu numbered file%s that this run did not write: %s", at->staying.count,
                      at->staying.count == 1 ? "" : "s", at->staying.text.data);
    result_say(at->result, MARK_NOTICE, "", text);
    free(text);
}

void clear_stale_outputs(result *made, const written_files *written, guard *guard, state *state,
                         digest_map *listings)
{
    const task *task = &guard->tasks->items[made->task];
    result earlier = {0};
    bool is_known = state_recall(&earlier, state, task->key);
    clearing at = {made,
                   guard,
                   listings,
                   state,
                   task,
                   written,
                   .may_remove = made->outcome == OUTCOME_OK ||
                                 (is_known && earlier.outcome == OUTCOME_INCOMPLETE)};
    FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS])
        if (is_known)
            settle(&at, path, at.may_remove, false);
    result_free(&earlier);
    const char *first_path = written->first_paths.data;
    FOR_EACH_STRING (pattern, written->patterns) {
        clear_series(&at, pattern, first_path);
        first_path += strlen(first_path) + 1;
    }
    if (at.staying.count)
        name_those_that_stay(&at);
    free(at.staying.text.data);
    map_free(&at.settled);
}
