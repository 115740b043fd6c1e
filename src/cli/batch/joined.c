/* A cache cannot be patched, so a run that finds an earlier one has two passes. The first only
 * compares fingerprints. The second writes a new file, if anything changed, and copies into it the
 * models that did not. Tasks and models are both sorted by name, so each pass is a merge join. */
#include "cli/batch/joined.h"
#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *path_of(const joined_cache *cache)
{
    return cache->plan->settings->output;
}

/* ---- The first pass ---- */

/* Task 0 digests the earlier file, in parallel with the rest. */
static void compare_fingerprint(void *context, result *found)
{
    const joined_cache *cache = context;
    if (!found->task) {
        found->unchanged = ew_digest_file(&found->fingerprint, path_of(cache));
        return;
    }
    result earlier = {.task = found->task - 1};
    found->unchanged = job_lookup(cache->plan, &earlier);
    if (found->unchanged)
        memcpy(&found->fingerprint, earlier.parts[PART_DIGESTS].data, sizeof(ew_digest));
    result_free(&earlier);
}

static bool note_comparison(void *context, const result *found)
{
    joined_cache *cache = context;
    if (found->task)
        cache->earlier[found->task - 1].reusable =
            found->unchanged && ew_digest_equal(found->fingerprint, cache->earlier_digest);
    else
        cache->earlier_digest = found->fingerprint;
    return true;
}

static int compare_name(ew_input model, const char *key)
{
    char *name = full_name(&model);
    int order = strcmp(name, key);
    free(name);
    return order;
}

/* Both lists are in order of name. Returns how many models can be used again. */
static size_t match_models(joined_cache *cache)
{
    const task_list *tasks = &cache->plan->tasks;
    size_t count = ew_inputs_count(cache->earlier_file), at = 0, matched = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        int order = 1;
        while (at < count && (order = compare_name(ew_inputs_get(cache->earlier_file, at),
                                                   tasks->items[i].key)) < 0)
            at++;
        cache->earlier[i].index = at;
        cache->earlier[i].reusable &= !order;
        matched += cache->earlier[i].reusable;
    }
    return matched;
}

static bool is_same_file(const char *path, const struct stat *before)
{
    struct stat now;
    return !stat(path, &now) && now.st_ino == before->st_ino &&
           now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

/* A file that cannot be used is just written again. */
static void open_earlier_file(joined_cache *cache, struct stat *info)
{
    ew_load_options usual = ew_load_default();
    ew_error ignored;
    if (cache->plan->settings->output_is_stream || stat(path_of(cache), info) ||
        ew_loader_new(&cache->earlier_loader, &usual, &ignored) != EW_OK ||
        ew_inputs_new(&cache->earlier_file, cache->earlier_loader, NULL) != EW_OK)
        return;
    if (ew_inputs_add(cache->earlier_file, path_of(cache), &ignored) != EW_OK ||
        !ew_inputs_cache_count(cache->earlier_file)) {
        ew_inputs_free(cache->earlier_file);
        cache->earlier_file = NULL;
    }
}

static void find_reusable(joined_cache *cache, const work_order *order, const struct stat *before)
{
    size_t count = cache->plan->tasks.count;
    cache->earlier = must(calloc(count + 1, sizeof *cache->earlier));
    workers_run(&(work_order){count + 1, order->worker_count, order->timeout_seconds, cache,
                              compare_fingerprint, .deliver = note_comparison});
    if (!is_same_file(path_of(cache), before)) { /* another run has replaced it meanwhile */
        memset(cache->earlier, 0, count * sizeof *cache->earlier);
        cache->earlier_digest = (ew_digest){0};
    }
    cache->is_unchanged =
        match_models(cache) == count && count == ew_inputs_count(cache->earlier_file);
}

ew_status joined_start(joined_cache *cache, const work_order *order, ew_error *error)
{
    job_plan *plan = cache->plan;
    struct stat before = {0};
    open_earlier_file(cache, &before);
    if (!plan->tasks.count_in_all_shards && before.st_size) {
        feedback_warn(cache->feedback, path_of(cache),
                      "is left as it was, since there are no inputs");
        cache->is_unchanged = true;
    } else if (cache->earlier_file && plan->state && state_knows_recipe(plan->state) &&
               !plan->settings->force) {
        find_reusable(cache, order, &before);
    }
    if (cache->is_unchanged)
        return EW_OK;
    EW_TRY(guard_inputs(&plan->guard, path_of(cache), (buffer){0}, error));
    EW_TRY(guard_claim(&plan->guard, path_of(cache), 0, error));
    cache->added = must(calloc(plan->tasks.count + 1, sizeof *cache->added));
    EW_TRY(output_open(&cache->file, path_of(cache), NAMED_BY_USER, error));
    return ew_cache_writer_new(&cache->writer, cache->file->stream, plan->settings->compress);
}

/* ---- Keeping the earlier models of inputs that fail ---- */

static ew_status keep_or_drop(joined_cache *cache, const char *name, ew_error *error)
{
    const task_list *tasks = &cache->plan->tasks;
    bool has_task = set_has(&tasks->keys, name);
    /* An input that was not found could have been any model that no other input gives. */
    if (cache->is_replaced || !(cache->has_failed || (tasks->has_unfound && !has_task))) {
        if (!has_task)
            set_add(&cache->dropped, ew_base_name(name));
        return EW_OK;
    }
    ew_model *model;
    ew_status status = ew_inputs_load(&model, cache->earlier_file, cache->cursor, NULL, error);
    if (status == EW_BAD_INPUT) {
        feedback_warn(cache->feedback, error->where, "cannot keep its %s: %s", name, error->text);
        return EW_OK;
    }
    EW_TRY(status);
    status = ew_cache_writer_add(cache->writer, model, error);
    ew_model_free(model);
    name_sample_add(&cache->kept, name);
    return status;
}

/* Moves the cursor past the models before the key, or with NULL past all. Sets whether it stops at
 * that key. */
static ew_status advance_to(bool *is_found, joined_cache *cache, const char *key, ew_error *error)
{
    *is_found = false;
    for (; cache->earlier_file && cache->cursor < ew_inputs_count(cache->earlier_file);
         cache->cursor++) {
        ew_input model = ew_inputs_get(cache->earlier_file, cache->cursor);
        char *name = full_name(&model);
        int order = key ? strcmp(name, key) : -1;
        ew_status status = order < 0 ? keep_or_drop(cache, name, error) : EW_OK;
        free(name);
        *is_found = order == 0;
        if (order >= 0 || status != EW_OK)
            return status;
        cache->is_replaced = cache->has_failed = false;
    }
    return EW_OK;
}

static ew_status advance_to_task(joined_cache *cache, const char *key, bool failed, ew_error *error)
{
    bool is_found;
    EW_TRY(advance_to(&is_found, cache, key, error));
    cache->is_replaced |= is_found && !failed;
    cache->has_failed |= is_found && failed;
    if (failed && !is_found)
        buffer_add_string(&cache->unmatched, ew_base_name(key));
    return EW_OK;
}

/* Fails if the model of a failed input may have been dropped: a model's name gains or loses its
 * folder as name collisions come and go. */
static ew_status finish_cache(joined_cache *cache, ew_error *error)
{
    bool is_found;
    EW_TRY(advance_to(&is_found, cache, NULL, error));
    FOR_EACH_STRING (name, cache->unmatched)
        if (set_has(&cache->dropped, name))
            return EW_FAIL(error, EW_BAD_INPUT, "%s is kept as it was, or it would lose its %s",
                           path_of(cache), name);
    return ew_cache_writer_finish(cache->writer, error);
}

/* ---- The second pass ---- */

/* Only --depfile needs the sources to be looked at again. */
static bool look_up(const job_plan *plan, result *result)
{
    if (plan->settings->depfile)
        return job_lookup(plan, result);
    result->unchanged = state_lookup(result, plan->state, plan->tasks.items[result->task].key);
    return result->unchanged;
}

void joined_work(const joined_cache *cache, result *result)
{
    const earlier_model *found = cache->earlier ? &cache->earlier[result->task] : NULL;
    if (!found || !found->reusable || !look_up(cache->plan, result))
        job_run(cache->plan, result);
    else if (!cache->is_unchanged)
        job_copy(cache->plan, result, cache->earlier_file, found->index);
}

static void keep_for_state(result *kept, const result *of)
{
    *kept = (result){of->task, of->outcome, .fingerprint = of->fingerprint};
    buffer_add(&kept->parts[PART_LABELS], of->parts[PART_LABELS].data, of->parts[PART_LABELS].size);
    FOR_EACH_STRING (message, of->parts[PART_MESSAGES])
        if (*message == MESSAGE_WARNING)
            buffer_add_string(&kept->parts[PART_MESSAGES], message);
}

static buffer as_outputs(const joined_cache *cache)
{
    return (buffer){(char *)path_of(cache), strlen(path_of(cache)) + 1};
}

ew_status joined_add(joined_cache *cache, result *result, ew_error *error)
{
    job_plan *plan = cache->plan;
    if (result->parts[PART_SOURCES].size)
        EW_TRY(guard_inputs(&plan->guard, path_of(cache), result->parts[PART_SOURCES], error));
    bool failed = result->outcome == OUTCOME_FAILED;
    if (!cache->is_unchanged)
        EW_TRY(advance_to_task(cache, plan->tasks.items[result->task].key, failed, error));
    if (failed)
        return EW_OK;
    result->parts[PART_OUTPUTS] = as_outputs(cache);
    if (cache->is_unchanged)
        return EW_OK;
    keep_for_state(&cache->added[cache->added_count++], result);
    buffer payload = result->parts[PART_PAYLOAD];
    ew_status status = ew_cache_writer_merge(cache->writer, payload.data, payload.size, error);
    return cache->file->write_errno ? output_close(cache->file, error) : status;
}

static ew_status commit(joined_cache *cache, ew_error *error)
{
    const job_plan *plan = cache->plan;
    output *file = cache->file;
    ew_status status = finish_cache(cache, error);
    EW_TRY(output_close(file, error));
    EW_TRY(status);
    if (!ew_digest_equal(file->digest, cache->earlier_digest)) /* equal if an input failed again */
        EW_TRY(output_commit(file, error));
    const name_sample *kept = &cache->kept;
    if (kept->count)
        feedback_warn(cache->feedback, path_of(cache),
                      "kept %zu earlier model%s, since an input failed: %s", kept->count,
                      plural(kept->count), kept->text.data);
    for (size_t i = 0; plan->state && i < cache->added_count; i++) {
        result entry = cache->added[i];
        entry.parts[PART_OUTPUTS] = as_outputs(cache);
        entry.parts[PART_DIGESTS] = (buffer){(char *)&file->digest, sizeof file->digest};
        state_record(plan->state, plan->tasks.items[entry.task].key, &entry);
    }
    return EW_OK;
}

ew_status joined_finish(joined_cache *cache, bool keep, ew_error *error)
{
    ew_status status = EW_OK;
    if (cache->file && keep && (cache->added_count || !cache->plan->tasks.count))
        status = commit(cache, error);
    else if (cache->file && keep && cache->earlier_file)
        feedback_warn(cache->feedback, path_of(cache),
                      "is kept as it was, since every input failed");
    ew_cache_writer_free(cache->writer);
    output_free(cache->file);
    for (size_t i = 0; i < cache->added_count; i++)
        result_free(&cache->added[i]);
    free(cache->added);
    free(cache->earlier);
    free(cache->kept.text.data);
    free(cache->unmatched.data);
    map_free(&cache->dropped);
    ew_inputs_free(cache->earlier_file);
    ew_loader_free(cache->earlier_loader);
    return status;
}
