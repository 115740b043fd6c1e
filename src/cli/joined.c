/* Such a file cannot be patched, so a run that finds an earlier one has two rounds. The first only
 * compares fingerprints. The second writes a new file, if anything changed, and copies into it the
 * models that did not. */
#include "cli/joined.h"

#include "cli/feedback.h"
#include "cli/guard.h"
#include "cli/kept_models.h"
#include "cli/output.h"
#include "cli/own_files.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    bool reusable;
    size_t index; /* in that file */
} finding;

static const job_plan *plan;
static ew_loader *earlier_loader; /* with none of the run's options */
static ew_inputs *earlier_file;   /* NULL unless it is a cache */
static model_keeper keeper;
static finding *findings; /* for each task; NULL where there is no earlier file */
static ew_digest earlier_digest;
static bool is_unchanged;
static output *file;
static result *added; /* without payloads, for the state */
static size_t added_count;

/* ---- The first round ---- */

/* Task 0 is to read the earlier file, so that this goes on beside the rest. */
static void survey(void *context, result *found)
{
    (void)context;
    if (!found->task) {
        found->unchanged = digest_file(&found->fingerprint, settings.output);
        return;
    }
    static result recalled;
    result_clear(&recalled, found->task - 1);
    found->unchanged = job_recall(plan, &recalled);
    if (found->unchanged)
        memcpy(&found->fingerprint, recalled.parts[PART_DIGESTS].data, sizeof(ew_digest));
}

static void survey_lost(void *context, result *found, const char *cause)
{
    (void)context, (void)found, (void)cause; /* the second round tries again, and tells */
}

static bool note_finding(void *context, const result *found)
{
    (void)context;
    if (found->task)
        findings[found->task - 1].reusable =
            found->unchanged && digest_equal(found->fingerprint, earlier_digest);
    else
        earlier_digest = found->fingerprint;
    return true;
}

static int compare_earlier_name(size_t index, const char *key)
{
    ew_input model = ew_inputs_get(earlier_file, index);
    char *name = full_name(&model);
    int order = strcmp(name, key);
    free(name);
    return order;
}

/* Both lists are in order of name. Returns how many models can be used again. */
static size_t match_models(void)
{
    size_t count = ew_inputs_count(earlier_file), at = 0, matched = 0;
    for (size_t i = 0; i < plan->tasks->count; i++) {
        int order = 1;
        while (at < count && (order = compare_earlier_name(at, plan->tasks->items[i].key)) < 0)
            at++;
        findings[i].index = at;
        findings[i].reusable &= !order;
        matched += findings[i].reusable;
    }
    return matched;
}

static bool is_same_file(const struct stat *before)
{
    struct stat now;
    return !stat(settings.output, &now) && now.st_ino == before->st_ino &&
           now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

/* A file that cannot be used is just written again. */
static void open_earlier_file(struct stat *facts)
{
    ew_error ignored;
    if (settings.output_is_stream || stat(settings.output, facts) ||
        ew_loader_new(&earlier_loader, &(ew_load_options){0}, &ignored) != EW_OK ||
        ew_inputs_new(&earlier_file, earlier_loader, NULL) != EW_OK)
        return;
    if (ew_inputs_add(earlier_file, settings.output, &ignored) != EW_OK ||
        !ew_inputs_cache_count(earlier_file)) {
        ew_inputs_free(earlier_file);
        earlier_file = NULL;
    }
}

static void look_at_earlier_file(const work_order *order, const struct stat *before)
{
    size_t count = plan->tasks->count;
    findings = must(calloc(count + 1, sizeof *findings));
    workers_run(&(work_order){count + 1, order->worker_count, order->timeout_seconds,
                              .work = survey, .lost = survey_lost, .deliver = note_finding});
    if (!is_same_file(before)) { /* another run has replaced it meanwhile */
        memset(findings, 0, count * sizeof *findings);
        earlier_digest = (ew_digest){0};
    }
    is_unchanged = match_models() == count && count == ew_inputs_count(earlier_file);
}

ew_status joined_start(const job_plan *of_run, const work_order *order, ew_error *error)
{
    plan = of_run;
    struct stat before = {0};
    open_earlier_file(&before);
    keeper = (model_keeper){plan->tasks, plan->command->joiner, earlier_file};
    if (!plan->tasks->count_in_all_shards && before.st_size) {
        feedback_warn(settings.output, "is left as it was, since there are no inputs");
        is_unchanged = true;
    } else if (earlier_file && plan->state && state_knows_recipe(plan->state) && !settings.force) {
        look_at_earlier_file(order, &before);
    }
    if (is_unchanged)
        return EW_OK;
    TRY(guard_inputs(settings.output, (buffer){0}, error));
    TRY(check_not_reserved(settings.output, error));
    added = must(calloc(plan->tasks->count + 1, sizeof *added));
    TRY(output_open(&file, settings.output, NAMED_BY_USER, error));
    return plan->command->joiner->begin(file->stream);
}

bool joined_is_unchanged(void)
{
    return is_unchanged;
}

/* ---- The second round ---- */

/* Only --depfile needs the sources to be looked at again. */
static bool recall(result *result)
{
    if (settings.depfile)
        return job_recall(plan, result);
    result->unchanged = state_recall(result, plan->state, plan->tasks->items[result->task].key);
    return result->unchanged;
}

void joined_work(result *result)
{
    const finding *found = findings ? &findings[result->task] : NULL;
    if (!found || !found->reusable || !recall(result))
        job_run(plan, result);
    else if (!is_unchanged)
        job_copy(plan, result, earlier_file, found->index);
}

static void keep_for_state(const result *of)
{
    result *kept = &added[added_count++];
    *kept = (result){of->task, of->outcome, .fingerprint = of->fingerprint};
    buffer_add(&kept->parts[PART_LABELS], of->parts[PART_LABELS].data, of->parts[PART_LABELS].size);
    FOR_EACH_STRING (message, of->parts[PART_MESSAGES])
        if (*message == MARK_WARNING)
            buffer_add_string(&kept->parts[PART_MESSAGES], message);
}

static buffer own_name(void)
{
    return (buffer){(char *)settings.output, strlen(settings.output) + 1};
}

ew_status joined_add(result *result, ew_error *error)
{
    if (result->parts[PART_SOURCES].size)
        TRY(guard_inputs(settings.output, result->parts[PART_SOURCES], error));
    bool failed = result->outcome == OUTCOME_FAILED;
    if (!is_unchanged)
        TRY(keeper_pass(&keeper, &plan->tasks->items[result->task], failed, error));
    if (failed)
        return EW_OK;
    result->parts[PART_OUTPUTS] = own_name();
    if (is_unchanged)
        return EW_OK;
    keep_for_state(result);
    buffer payload = result->parts[PART_PAYLOAD];
    ew_status status = plan->command->joiner->add(payload.data, payload.size, error);
    return file->write_errno ? output_close(file, error) : status;
}

static ew_status commit(ew_error *error)
{
    ew_status status = keeper_finish(&keeper, error);
    if (status == EW_OK)
        status = plan->command->joiner->finish(error);
    TRY(output_close(file, error));
    TRY(status);
    if (!digest_equal(file->digest, earlier_digest)) /* equal if an input only failed again */
        TRY(output_commit(file, error));
    keeper_tell(&keeper);
    for (size_t i = 0; plan->state && i < added_count; i++) {
        result entry = added[i];
        entry.parts[PART_OUTPUTS] = own_name();
        entry.parts[PART_DIGESTS] = (buffer){(char *)&file->digest, sizeof file->digest};
        state_record(plan->state, plan->tasks->items[entry.task].key, &entry);
    }
    return EW_OK;
}

ew_status joined_finish(bool keep, ew_error *error)
{
    ew_status status = EW_OK;
    if (file && keep && (added_count || !plan->tasks->count))
        status = commit(error);
    else if (file && keep && earlier_file)
        feedback_warn(settings.output, "is kept as it was, since every input failed");
    output_free(file);
    for (size_t i = 0; i < added_count; i++)
        result_free(&added[i]);
    free(added);
    free(findings);
    keeper_free(&keeper);
    ew_inputs_free(earlier_file);
    ew_loader_free(earlier_loader);
    return status;
}
