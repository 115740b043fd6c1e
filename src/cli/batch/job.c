#include "cli/batch/job.h"

#include "cli/batch/workers.h"
#include "cli/paths.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define CAPTION_SEPARATOR " \u00B7 "

/* ---- What commands call ---- */

const ew_model *job_own(job *job, ew_model *model)
{
    assert(job->model_count < MOST_JOB_MODELS);
    return job->models[job->model_count++] = model;
}

ew_renderer *job_renderer(job *job)
{
    job_plan *plan = job->plan;
    if (plan->renderer)
        return plan->renderer;
    /* Should OpenGL be used, Mesa would give every worker a thread for every CPU of the machine. */
    setenv("LP_NUM_THREADS", FORMAT_IN(&job->arena, "%d", job->threads > 1 ? job->threads : 0),
           false);
    ew_renderer_new(&plan->renderer, job->settings->backend, (uint32_t)job->threads);
    return must(plan->renderer);
}

ew_status job_name_renderer(job *job, ew_error *error)
{
    if (!job->settings->verbose)
        return EW_OK;
    const char *name;
    EW_TRY(ew_renderer_name(&name, job_renderer(job), &job->settings->style, error));
    result_add_message(job->result, MESSAGE_RUN, "edgewise",
                       FORMAT_IN(&job->arena, "the renderer is %s", name));
    return EW_OK;
}

FILE *job_stdout(job *job)
{
    if (!job->payload)
        job->payload = buffer_stream(&job->result->parts[PART_PAYLOAD]);
    return job->payload;
}

void job_message(job *job, char kind, const char *format, ...)
{
    if (kind == MESSAGE_DETAIL && !job->settings->verbose)
        return;
    char text[sizeof(ew_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (kind == MESSAGE_DETAIL || set_add(&job->warnings, text))
        result_add_message(job->result, kind, "", text);
}

static ew_status close_outputs_from(job *job, size_t first, ew_error *error)
{
    for (size_t i = first; i < job->output_count; i++)
        EW_TRY(output_close(job->outputs[i], error));
    return EW_OK;
}

static bool wrote_it_before(const job *job, const char *path)
{
    result earlier = {0};
    bool found = false;
    if (state_lookup(&earlier, job->plan->state, job->task->key))
        FOR_EACH_STRING (output, earlier.parts[PART_OUTPUTS])
            found |= !strcmp(output, path);
    result_free(&earlier);
    return found;
}

static bool may_be_used_by_others(const job *job, const char *path)
{
    return job->plan->state && job->plan->tasks.count_in_all_shards > 1 &&
           !wrote_it_before(job, path);
}

static void add_caption(buffer *captions, const name_field *fields, size_t field_count)
{
    size_t start = captions->size;
    for (size_t i = 0; i < field_count; i++)
        if (fields[i].caption) {
            if (captions->size > start)
                buffer_add(captions, CAPTION_SEPARATOR, strlen(CAPTION_SEPARATOR));
            buffer_add(captions, fields[i].caption, strlen(fields[i].caption));
        }
    buffer_add_string(captions, "");
}

static ew_status open_path(FILE **stream, job *job, const char *path, ew_error *error)
{
    worker_heartbeat();
    guard *guard = &job->plan->guard;
    if (!set_add(&job->written.paths, path))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "two of its outputs would get the name %s", path);
    if (!access(path, F_OK)) {
        if (may_be_used_by_others(job, path))
            guard_all_sources(guard);
        EW_TRY(guard_inputs(guard, path, job->result->parts[PART_SOURCES], error));
    }
    EW_TRY(guard_claim(guard, path, job->result->task, error));
    output *file;
    EW_TRY(
        output_open(&file, path, job->settings->output ? NAMED_BY_USER : NAMED_BY_PROGRAM, error));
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
    EW_TRY(close_outputs_from(job, job->last_main_output, error));
    output_name name = {job->settings, &job->task->input, job->task->is_qualified, fields,
                        field_count};
    EW_TRY(check_output_name(&name, error));
    char *path = output_path(&name), *pattern = output_pattern(&name);
    if (pattern && set_add(&job->written.paths, pattern)) {
        buffer_add_string(&job->written.patterns, pattern);
        buffer_add_string(&job->written.first_paths, path);
    }
    free(pattern);
    job->last_main_output = job->output_count;
    add_caption(&job->captions, fields, field_count);
    ew_status status = open_path(stream, job, path, error);
    free(path);
    return status;
}

ew_status job_write_cache(job *job, const ew_model *model, ew_error *error)
{
    FILE *stream;
    EW_TRY(job_open_output(&stream, job, NULL, 0, error));
    ew_cache_writer *writer;
    EW_TRY(ew_cache_writer_new(&writer, stream, job->settings->compress));
    ew_model named = *model;
    named.name = job->plan->joins ? job->task->key : ew_base_name(model->name);
    ew_status status = ew_cache_writer_add(writer, &named, error);
    if (status == EW_OK)
        status = ew_cache_writer_finish(writer, error);
    ew_cache_writer_free(writer);
    return status;
}

bool job_output_is_file(const job *job)
{
    return job->last_main_output < job->output_count &&
           !job->outputs[job->last_main_output]->direct;
}

/* An AOV that has been damaged is made again, as a picture is. An MTL may have been edited. */
static bool is_in_state(const job *job, const char *path)
{
    state *state = job->plan->state;
    return state && !is_folder(path) &&
           (job->settings->aovs ? state_lists(state, path) : state_is_unmodified(state, path));
}

ew_status job_open_companion(FILE **stream, const char **name, job *job, const char *suffix,
                             ew_error *error)
{
    if (!job_output_is_file(job))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "needs a %s file beside its output, so -o must name one", suffix);
    EW_TRY(close_outputs_from(job, job->last_main_output + 1, error));
    const output *last = job->outputs[job->last_main_output];
    char *path = companion_path(last->path, suffix);
    add_caption(&job->captions, NULL, 0);
    ew_status status = open_path(stream, job, path, error);
    if (status == EW_OK && !is_in_state(job, path))
        status = check_companion(path, last->path, job->settings->aovs, error);
    free(path);
    if (status == EW_OK)
        *name = ew_base_name(job->outputs[job->output_count - 1]->path);
    return status;
}

/* ---- Doing the work ---- */

static void note_source(void *sources, const char *path)
{
    buffer_add_string(sources, path);
}

/* An empty model is an error in a command that writes. Its note then becomes the message. */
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
    return EW_FAIL(error, EW_BAD_INPUT, "%s",
                   says_nothing_to_draw(last) ? last : EW_NOTHING_TO_DRAW);
}

static bool is_complete(const job *job, const ew_model *model)
{
    bool shows_steps = was_given(job->settings, "step") || was_given(job->settings, "steps");
    return ew_model_is_complete(model) && !(shows_steps && model->flags & EW_STEPS_INCOMPLETE);
}

static void note_model(job *job, const ew_model *model)
{
    result *result = job->result;
    result->outcome = is_complete(job, model) ? OUTCOME_OK : OUTCOME_INCOMPLETE;
    buffer_add_string(&result->parts[PART_LABELS], model->title);
    buffer_add_string(&result->parts[PART_LABELS], model->category);
    if (model->assets && *model->assets)
        buffer_add_string(&result->parts[PART_ASSETS], model->assets);
    for (uint32_t i = 0; i < model->note_count; i++) {
        const ew_note *note = &model->notes[i];
        const char *file = model->text + note->file;
        char *where = note->line ? format_string("%s:%u", file, note->line) : must(strdup(file));
        const char *text = model->text + note->text;
        if (note->kind == EW_NOTE_LIBRARY && *file) /* the same words for all who use the file */
            result_add_message(result, MESSAGE_LIBRARY, where, text);
        else if (!says_nothing_to_draw(text) || !leaves_nothing_to_write(job, model))
            result_add_message(result, MESSAGE_WARNING, without_own_name(where, &job->task->input),
                               text);
        free(where);
    }
}

static ew_status run_command(job *job, const ew_model *model, ew_error *error)
{
    if (leaves_nothing_to_write(job, model))
        return refuse_empty(model, error);
    ew_status status = job->plan->command->run(job, model, error);
    for (size_t i = 0; i < job->output_count; i++)
        if (job->outputs[i]->write_errno) /* the command cannot name the file */
            return output_close(job->outputs[i], error);
    return status;
}

/* A name collision changes the names of an input's outputs, so the lowest bit of its fingerprint
 * records whether it had one. */
static ew_digest with_naming(ew_digest fingerprint, const task *task)
{
    fingerprint.low = (fingerprint.low & ~(uint64_t)1) | task->is_qualified;
    return fingerprint;
}

/* An input that is redone on its own keeps the names that an earlier collision gave it. */
static void restore_naming(const job_plan *plan, task *task)
{
    result earlier = {0};
    if (task->is_explicit && state_lookup(&earlier, plan->state, task->key))
        task->is_qualified |= earlier.fingerprint.low & 1;
    result_free(&earlier);
}

static ew_status load_and_run(job *job, ew_error *error)
{
    if (job->settings->uses_opengl && !job->is_up_to_date)
        job_renderer(job); /* OpenGL starts while the model loads */
    ew_inputs *inputs = job->plan->tasks.inputs;
    ew_digest *fingerprint = &job->result->fingerprint;
    ew_file_listener listener = {note_source, &job->result->parts[PART_SOURCES]};
    ew_model *model;
    EW_TRY(ew_inputs_load(&model, inputs, job->task->index,
                          job->plan->command->formats ? &listener : NULL, error));
    note_model(job, job_own(job, model));
    *fingerprint = model->fingerprint;
    /* A baked model keeps its source's fingerprint, so use the digest of its stored bytes. */
    if (job->task->input.is_baked)
        EW_TRY(ew_inputs_fingerprint(fingerprint, inputs, job->task->index, NULL, error));
    *fingerprint = with_naming(*fingerprint, job->task);
    if (job->plan->tasks.count == 1) /* its pages then serve the command, which saves faults */
        ew_loader_trim(job->plan->tasks.loader);
    return run_command(job, model, error);
}

/* Every write is known to have succeeded before the first file gets its name. */
static ew_status commit_outputs(job *job, ew_error *error)
{
    EW_TRY(close_outputs_from(job, job->last_main_output, error));
    for (size_t i = 0; i < job->output_count; i++)
        EW_TRY(check_skipped(&job->plan->tasks.filter, job->outputs[i], job->plan->state, error));
    const char *caption = job->captions.data;
    for (size_t i = 0; i < job->output_count; i++, caption += strlen(caption) + 1) {
        const output *file = job->outputs[i];
        EW_TRY(output_commit(job->outputs[i], error));
        buffer_add_string(&job->result->parts[PART_OUTPUTS], file->path);
        buffer_add_string(&job->result->parts[PART_CAPTIONS], caption);
        buffer_add(&job->result->parts[PART_DIGESTS], &file->digest, sizeof file->digest);
    }
    return EW_OK;
}

static job start_job(job_plan *plan, result *result)
{
    return (job){plan->settings, plan->threads, .plan = plan,
                 .task = &plan->tasks.items[result->task], .result = result};
}

static void end_job(job *job, ew_status status, const ew_error *error)
{
    ew_smoother_free(job->smoother);
    while (job->model_count)
        ew_model_free(job->models[--job->model_count]);
    ew_frames_free(&job->frames);
    ew_arena_free(&job->arena);
    if (job->payload)
        fclose(job->payload);
    for (size_t i = 0; i < job->output_count; i++)
        output_free(job->outputs[i]);
    free(job->outputs);
    free(job->captions.data);
    ew_animation_free(job->series.animation);
    map_free(&job->written.paths);
    map_free(&job->warnings);
    free(job->written.first_paths.data);
    free(job->written.patterns.data);
    buffer *sources = &job->result->parts[PART_SOURCES];
    if (!job->settings->depfile &&
        !(job->plan->joins && is_input(&job->plan->guard, job->settings->output, *sources)))
        sources->size = 0; /* the parent has no use for them */
    if (status != EW_OK) {
        job->result->parts[PART_PAYLOAD].size = job->result->parts[PART_CAMERAS].size = 0;
        result_fail(job->result, &job->task->input, status, error);
    }
}

/* ---- Skipping it ---- */

bool job_lookup(const job_plan *plan, result *result)
{
    const task *task = &plan->tasks.items[result->task];
    ew_file_listener listener = {note_source, &result->parts[PART_SOURCES]};
    ew_digest fingerprint;
    ew_error error;
    result->unchanged = plan->state && !plan->settings->force && !task->failure &&
                        state_lookup(result, plan->state, task->key) &&
                        ew_inputs_fingerprint_again(
                            &fingerprint, plan->tasks.inputs, task->index, result_assets(result),
                            plan->settings->depfile ? &listener : NULL, &error) == EW_OK &&
                        ew_digest_equal(with_naming(fingerprint, task), result->fingerprint);
    if (!result->unchanged)
        result_clear(result, result->task);
    return result->unchanged;
}

static bool outputs_are_intact(guard *guard, const result *earlier)
{
    const ew_digest *digest = (const ew_digest *)earlier->parts[PART_DIGESTS].data;
    ew_error error;
    FOR_EACH_STRING (path, earlier->parts[PART_OUTPUTS])
        if (!file_has_digest(path, *digest++) ||
            guard_claim(guard, path, earlier->task, &error) != EW_OK)
            return false;
    return true;
}

/* The state holds no cameras, so those of an unchanged input are fitted again. */
static bool add_cameras(job_plan *plan, result *unchanged)
{
    if (!plan->settings->view.saved_camera_file)
        return true;
    result trial = {unchanged->task};
    job job = start_job(plan, &trial);
    job.is_up_to_date = true;
    ew_error error;
    end_job(&job, load_and_run(&job, &error), &error);
    buffer lines = trial.parts[PART_CAMERAS];
    if (lines.size)
        buffer_add(&unchanged->parts[PART_CAMERAS], lines.data, lines.size);
    result_free(&trial);
    return lines.size;
}

void job_run(job_plan *plan, result *result)
{
    if (plan->settings->out_dir && plan->state)
        restore_naming(plan, &plan->tasks.items[result->task]);
    if (plan->settings->out_dir && job_lookup(plan, result) &&
        outputs_are_intact(&plan->guard, result) && add_cameras(plan, result))
        return;
    result_clear(result, result->task);
    job job = start_job(plan, result);
    ew_error error;
    ew_status status = job.task->failure ? EW_FAIL(&error, EW_BAD_INPUT, "%s", job.task->failure)
                                         : load_and_run(&job, &error);
    if (status == EW_OK)
        status = commit_outputs(&job, &error);
    if (status == EW_OK && plan->state && !plan->joins)
        clear_stale_outputs(result, &job.written, &plan->guard, plan->state, &plan->listings);
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (plan->settings->strict && (*message == MESSAGE_WARNING || *message == MESSAGE_LIBRARY))
            result->outcome = OUTCOME_INCOMPLETE;
    end_job(&job, status, &error);
}

void job_copy(job_plan *plan, result *result, ew_inputs *earlier, size_t index)
{
    job job = start_job(plan, result);
    ew_model *model;
    ew_error error;
    ew_status status = ew_inputs_load(&model, earlier, index, NULL, &error);
    if (status == EW_OK)
        status = job_write_cache(&job, job_own(&job, model), &error);
    end_job(&job, status, &error);
}
