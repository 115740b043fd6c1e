#include "cli/job.h"

#include "cli/guard.h"
#include "cli/leftovers.h"
#include "cli/names.h"
#include "cli/output.h"
#include "cli/own_files.h"
#include "cli/settings.h"
#include "cli/submodels.h"
#include "cli/warp_options.h"
#include "cli/workers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct job {
    const job_plan *plan;
    const task *task;
    result *result;
    FILE *payload;
    output **outputs;
    size_t output_count;
    size_t last_main_output; /* the last that is no companion */
    written_files written;
    digest_map warnings;
};

/* ---- What commands call ---- */

FILE *job_stdout(job *job)
{
    if (!job->payload)
        job->payload = buffer_stream(&job->result->parts[PART_PAYLOAD]);
    return job->payload;
}

static __attribute__((format(printf, 3, 0))) void say(job *job, char mark, const char *format,
                                                      va_list arguments)
{
    char text[sizeof(ew_error)];
    vsnprintf(text, sizeof text, format, arguments);
    if (mark == MARK_DETAIL || !map_put(&job->warnings, digest_string(text), job))
        result_say(job->result, mark, "", text);
}

void job_warn(job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(job, MARK_WARNING, format, arguments);
    va_end(arguments);
}

void job_tell(job *job, const char *format, ...)
{
    if (verbosity < VERBOSE)
        return;
    va_list arguments;
    va_start(arguments, format);
    say(job, MARK_DETAIL, format, arguments);
    va_end(arguments);
}

static ew_status close_outputs_from(job *job, size_t first, ew_error *error)
{
    for (size_t i = first; i < job->output_count; i++)
        TRY(output_close(job->outputs[i], error));
    return EW_OK;
}

static bool wrote_it_before(const job *job, const char *path)
{
    result earlier = {0};
    bool found = false;
    if (state_recall(&earlier, job->plan->state, job->task->key))
        FOR_EACH_STRING (output, earlier.parts[PART_OUTPUTS])
            found |= !strcmp(output, path);
    result_free(&earlier);
    return found;
}

static bool may_be_used_by_others(const job *job, const char *path)
{
    return job->plan->state && job->plan->tasks->count_in_all_shards > 1 && !access(path, F_OK) &&
           !wrote_it_before(job, path);
}

static ew_status open_path(FILE **stream, job *job, const char *path, ew_error *error)
{
    worker_heartbeat();
    if (map_put(&job->written.paths, digest_string(path), job))
        return fail(error, EW_BAD_ARGUMENT, "two of its outputs would get the name %s", path);
    if (may_be_used_by_others(job, path))
        guard_all_sources();
    TRY(guard_inputs(path, job->result->parts[PART_SOURCES], error));
    TRY(check_not_reserved(path, error));
    TRY(guard_claim(path, job->result->task, error));
    output *file;
    TRY(output_open(&file, path, settings.output ? NAMED_BY_USER : NAMED_BY_PROGRAM, error));
    job->outputs = must(realloc(job->outputs, (job->output_count + 1) * sizeof(output *)));
    job->outputs[job->output_count++] = file;
    *stream = file->stream;
    return EW_OK;
}

ew_status job_open_output(FILE **stream, job *job, const name_field *fields, size_t field_count,
                          ew_error *error)
{
    if (job->plan->joins) {
        *stream = job_stdout(job);
        return EW_OK;
    }
    TRY(close_outputs_from(job, job->last_main_output, error));
    char *path;
    TRY(output_path(&path, job->task, fields, field_count, error));
    char *pattern = output_pattern(job->task, fields, field_count);
    if (pattern && !map_put(&job->written.paths, digest_string(pattern), job)) {
        buffer_add_string(&job->written.patterns, pattern);
        buffer_add_string(&job->written.first_paths, path);
    }
    free(pattern);
    job->last_main_output = job->output_count;
    ew_status status = open_path(stream, job, path, error);
    free(path);
    return status;
}

const char *job_model_name(job *job, const ew_model *model)
{
    return job->plan->joins ? job->task->key : base_name(model->name);
}

bool job_output_is_file(const job *job)
{
    return job->last_main_output < job->output_count &&
           !job->outputs[job->last_main_output]->direct;
}

ew_status job_open_companion(FILE **stream, const char **name, job *job, const char *suffix,
                             ew_error *error)
{
    if (!job_output_is_file(job))
        return fail(error, EW_BAD_ARGUMENT,
                    "needs a %s file beside its output, so -o must name one", suffix);
    TRY(close_outputs_from(job, job->last_main_output + 1, error));
    const output *last = job->outputs[job->last_main_output];
    char *path =
        format_string("%.*s%s", (int)(extension_of(last->path) - last->path), last->path, suffix);
    ew_status status = open_path(stream, job, path, error);
    if (status == EW_OK && !(job->plan->state && state_vouches_for(job->plan->state, path)))
        status = check_companion(path, last->path, error);
    free(path);
    if (status == EW_OK)
        *name = base_name(job->outputs[job->output_count - 1]->path);
    return status;
}

/* ---- Doing the work ---- */

static void note_source(void *sources, const char *path)
{
    buffer_add_string(sources, path);
}

/* Such a model is an error, in the words of its note, where something has to be written. */
static bool leaves_nothing_to_write(const job *job, const ew_model *model)
{
    return job->plan->command->formats && ew_model_is_empty(model) &&
           !(model->flags & EW_EMPTY_BY_DESIGN);
}

static bool says_nothing_to_draw(const char *text)
{
    return !strncmp(text, EW_NOTHING_TO_DRAW, strlen(EW_NOTHING_TO_DRAW));
}

static ew_status refuse_empty(const ew_model *model, ew_error *error)
{
    const char *last =
        model->note_count ? model->text + model->notes[model->note_count - 1].text : "";
    return fail(error, EW_BAD_INPUT, "%s", says_nothing_to_draw(last) ? last : EW_NOTHING_TO_DRAW);
}

static bool is_complete(const ew_model *model)
{
    bool shows_steps = option_was_given("step") || option_was_given("steps");
    return ew_model_is_complete(model) && !(shows_steps && model->flags & EW_STEPS_INCOMPLETE);
}

static void note_model(job *job, const ew_model *model)
{
    result *result = job->result;
    result->outcome = is_complete(model) ? OUTCOME_OK : OUTCOME_INCOMPLETE;
    buffer_add_string(&result->parts[PART_LABELS], model->title);
    buffer_add_string(&result->parts[PART_LABELS], model->category);
    for (uint32_t i = 0; i < model->note_count; i++) {
        const ew_note *note = &model->notes[i];
        const char *file = model->text + note->file;
        char *where = note->line ? format_string("%s:%u", file, note->line) : must(strdup(file));
        const char *text = model->text + note->text;
        if (note->kind == EW_NOTE_LIBRARY && *file) /* the same words for all who use the file */
            result_say(result, MARK_LIBRARY, where, text);
        else if (!says_nothing_to_draw(text) || !leaves_nothing_to_write(job, model))
            result_say(result, MARK_WARNING, without_own_name(where, &job->task->input), text);
        free(where);
    }
}

static void start_worker_once(const job_plan *plan)
{
    static bool started;
    if (!started && plan->command->start_worker)
        plan->command->start_worker(plan->threads);
    started = true;
}

static ew_status warp_and_run(job *job, const ew_model *model, ew_error *error)
{
    const ew_model *warped = model;
    if (job->plan->command->formats)
        TRY(apply_warps(&warped, job, model, error));
    ew_status status = job->plan->command->run(job, warped, error);
    if (warped != model)
        ew_model_free((ew_model *)warped);
    return status;
}

static ew_status run_command(job *job, const ew_model *model, ew_error *error)
{
    if (leaves_nothing_to_write(job, model))
        return refuse_empty(model, error);
    ew_model *unpainted;
    TRY(make_colorable(&unpainted, job, model, error));
    ew_status status = warp_and_run(job, unpainted ? unpainted : model, error);
    ew_model_free(unpainted);
    for (size_t i = 0; i < job->output_count; i++)
        if (job->outputs[i]->write_errno) /* the command cannot name the file */
            return output_close(job->outputs[i], error);
    return status;
}

/* An input's outputs get other names when another input comes to share its own. The lowest bit
 * tells a later run. */
static ew_digest with_naming(ew_digest fingerprint, const task *task)
{
    fingerprint.low = (fingerprint.low & ~(uint64_t)1) | task->is_qualified;
    return fingerprint;
}

/* An input that is picked out to be done again keeps the name that a namesake gave it. */
static void recall_naming(const job_plan *plan, task *task)
{
    result earlier = {0};
    if (task->is_picked && state_recall(&earlier, plan->state, task->key))
        task->is_qualified |= earlier.fingerprint.low & 1;
    result_free(&earlier);
}

static ew_status load_and_run(job *job, ew_error *error)
{
    start_worker_once(job->plan);
    ew_file_listener listener = {note_source, &job->result->parts[PART_SOURCES]};
    ew_model *model;
    TRY(ew_inputs_load(&model, job->plan->tasks->inputs, job->task->index,
                       job->plan->command->formats ? &listener : NULL, error));
    job->result->fingerprint = model->fingerprint;
    note_model(job, model);
    ew_status status = EW_OK;
    /* A baked model's own fingerprint is its source's, whatever was done to it. */
    if (job->task->input.is_baked)
        status = ew_inputs_fingerprint(&job->result->fingerprint, job->plan->tasks->inputs,
                                       job->task->index, NULL, error);
    job->result->fingerprint = with_naming(job->result->fingerprint, job->task);
    if (status == EW_OK)
        status = run_command(job, model, error);
    ew_model_free(model);
    return status;
}

/* Every write is known to have succeeded before the first file gets its name. */
static ew_status commit_outputs(job *job, ew_error *error)
{
    TRY(close_outputs_from(job, job->last_main_output, error));
    for (size_t i = 0; i < job->output_count; i++)
        TRY(check_passed_over(job->outputs[i], job->plan->state, error));
    for (size_t i = 0; i < job->output_count; i++) {
        const output *file = job->outputs[i];
        TRY(output_commit(job->outputs[i], error));
        buffer_add_string(&job->result->parts[PART_OUTPUTS], file->path);
        buffer_add(&job->result->parts[PART_DIGESTS], &file->digest, sizeof file->digest);
    }
    return EW_OK;
}

static void end_job(job *job, ew_status status, const ew_error *error)
{
    if (job->payload)
        fclose(job->payload);
    for (size_t i = 0; i < job->output_count; i++)
        output_free(job->outputs[i]);
    free(job->outputs);
    map_free(&job->written.paths);
    map_free(&job->warnings);
    free(job->written.first_paths.data);
    free(job->written.patterns.data);
    buffer *sources = &job->result->parts[PART_SOURCES];
    if (!settings.depfile && !(job->plan->joins && is_input(settings.output, *sources)))
        sources->size = 0; /* the parent has no use for them */
    if (status != EW_OK) {
        job->result->parts[PART_PAYLOAD].size = 0;
        result_fail(job->result, &job->task->input, status, error);
    }
}

/* ---- Skipping it ---- */

bool job_recall(const job_plan *plan, result *result)
{
    const task *task = &plan->tasks->items[result->task];
    ew_file_listener listener = {note_source, &result->parts[PART_SOURCES]};
    ew_digest fingerprint;
    ew_error error;
    result->unchanged =
        plan->state && !settings.force && !task->refusal &&
        state_recall(result, plan->state, task->key) &&
        ew_inputs_fingerprint(&fingerprint, plan->tasks->inputs, task->index,
                              settings.depfile ? &listener : NULL, &error) == EW_OK &&
        digest_equal(with_naming(fingerprint, task), result->fingerprint);
    if (!result->unchanged)
        result_clear(result, result->task);
    return result->unchanged;
}

static bool outputs_are_intact(const result *earlier)
{
    const ew_digest *digest = (const ew_digest *)earlier->parts[PART_DIGESTS].data;
    ew_error error;
    FOR_EACH_STRING (path, earlier->parts[PART_OUTPUTS])
        if (!file_has_digest(path, *digest++) || check_not_reserved(path, &error) != EW_OK ||
            guard_claim(path, earlier->task, &error) != EW_OK)
            return false;
    return true;
}

static void apply_strictness(result *result)
{
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (settings.strict && (*message == MARK_WARNING || *message == MARK_LIBRARY))
            result->outcome = OUTCOME_INCOMPLETE;
}

void job_run(const job_plan *plan, result *result)
{
    if (settings.out_dir && plan->state)
        recall_naming(plan, &plan->tasks->items[result->task]);
    if (settings.out_dir && job_recall(plan, result) && outputs_are_intact(result))
        return;
    result_clear(result, result->task);
    job job = {plan, &plan->tasks->items[result->task], result};
    ew_error error;
    ew_status status = job.task->refusal ? fail(&error, EW_BAD_INPUT, "%s", job.task->refusal)
                                         : load_and_run(&job, &error);
    if (status == EW_OK)
        status = commit_outputs(&job, &error);
    if (status == EW_OK && plan->state && !plan->joins)
        clear_leftovers(result, plan->state, job.task, &job.written);
    apply_strictness(result);
    end_job(&job, status, &error);
}

void job_copy(const job_plan *plan, result *result, ew_inputs *earlier, size_t index)
{
    job job = {plan, &plan->tasks->items[result->task], result};
    ew_model *model = NULL;
    ew_error error;
    ew_status status = ew_inputs_load(&model, earlier, index, NULL, &error);
    if (status == EW_OK)
        status = plan->command->joiner->copy(&job, model, &error);
    ew_model_free(model);
    end_job(&job, status, &error);
}
