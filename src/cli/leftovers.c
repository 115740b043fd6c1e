#include "cli/leftovers.h"

#include "cli/guard.h"
#include "cli/names.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEAST_DIGITS 3
#define MOST_NAMED 10

typedef struct {
    struct dirent **entries; /* in strcmp order */
    int count;
} listing;

typedef struct {
    result *result;
    state *state;
    const task *task;
    const written_files *written;
    bool may_remove;
    buffer names; /* of those that stay */
    size_t stay_count;
} clearing;

static bool is_stale(const clearing *at, const char *path)
{
    return !map_get(&at->written->paths, digest_string(path)) && !access(path, F_OK) &&
           !is_input(path, at->result->parts[PART_SOURCES]);
}

static bool remove_if_ours(const clearing *at, const char *path)
{
    return at->may_remove && state_vouches_for(at->state, path, at->task->key) && !unlink(path);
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

/* Leftovers were there before the run, so each folder is listed once. */
static const listing *list_folder(const char *folder)
{
    static digest_map listings;
    listing *known = (listing *)map_get(&listings, digest_string(folder));
    if (!known) {
        known = must(calloc(1, sizeof *known));
        known->count = scandir(folder, &known->entries, NULL, compare_entries);
        map_put(&listings, digest_string(folder), known);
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

static void note_staying(clearing *at, const char *path)
{
    if (at->stay_count++ >= MOST_NAMED)
        return;
    if (at->names.size)
        buffer_add(&at->names, ", ", 2);
    buffer_add(&at->names, path, strlen(path));
}

/* A submodel's name could stand for anything, such as the step of a run with other options. */
static void clear_series(clearing *at, const char *path_pattern)
{
    char *folder = folder_of(path_pattern);
    const listing *files = list_folder(folder);
    free(folder);
    const char *pattern = base_name(path_pattern);
    size_t plain = strcspn(pattern, (char[]){ANY_NUMBER, ANY_NUMBERED_NAME, '\0'});
    bool is_exact = !strchr(pattern, ANY_NUMBERED_NAME);
    for (int i = first_with_prefix(files, pattern, plain); i < files->count; i++) {
        const char *name = files->entries[i]->d_name;
        if (strncmp(name, pattern, plain) != 0)
            break;
        if (!matches(pattern, name))
            continue;
        char *path = format_string("%.*s%s", (int)(pattern - path_pattern), path_pattern, name);
        if (is_stale(at, path) && !(is_exact && remove_if_ours(at, path)))
            note_staying(at, path);
        free(path);
    }
}

static void name_those_that_stay(clearing *at)
{
    buffer_add_string(&at->names, at->stay_count > MOST_NAMED ? ", ..." : "");
    char *text = format_string("left %zu numbered file%s that this run did not write: %s",
                               at->stay_count, at->stay_count == 1 ? "" : "s", at->names.data);
    result_say(at->result, MARK_NOTICE, "", text);
    free(text);
}

void clear_leftovers(result *made, state *state, const task *task, const written_files *written)
{
    result earlier = {0};
    bool is_known = state_recall(&earlier, state, task->key);
    clearing at = {made, state, task, written,
                   .may_remove = made->outcome == OUTCOME_OK ||
                                 (is_known && earlier.outcome == OUTCOME_INCOMPLETE)};
    FOR_EACH_STRING (path, earlier.parts[PART_OUTPUTS])
        if (is_known && is_stale(&at, path))
            remove_if_ours(&at, path);
    result_free(&earlier);
    FOR_EACH_STRING (pattern, written->patterns)
        clear_series(&at, pattern);
    if (at.stay_count)
        name_those_that_stay(&at);
    free(at.names.data);
}
