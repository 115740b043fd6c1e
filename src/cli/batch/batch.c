/* Hands tasks to workers, and their results to the feedback, the state and the side files. */
#include "cli/batch/depfile.h"
#include "cli/batch/gallery.h"
#include "cli/batch/joined.h"
#include "cli/paths.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    job_plan plan;
    feedback feedback;
    joined_cache joined;
    depfile depfile;
    output *cameras; /* NULL without --save-camera */
    bool has_cameras;
    json_t *gallery; /* NULL without --gallery */
} batch;

static void work(void *context, result *result)
{
    batch *run = context;
    if (run->plan.joins)
        joined_work(&run->joined, result);
    else
        job_run(&run->plan, result);
}

static void arrived(void *context, const result *result)
{
    batch *run = context;
    const job_plan *plan = &run->plan;
    run->feedback.done++;
    if (plan->state && !plan->joins && !result->unchanged && result->outcome != OUTCOME_FAILED)
        state_record(plan->state, plan->tasks.items[result->task].key, result);
}

static void tick(void *context)
{
    batch *run = context;
    if (run->plan.state)
        state_flush(run->plan.state);
    feedback_show_progress(&run->feedback);
}

static bool succeeded(batch *run, ew_status status, const ew_error *error)
{
    if (status != EW_OK)
        feedback_error(&run->feedback, status, error);
    return status == EW_OK;
}

/* An input that fails keeps its earlier pictures, and their place on the page. */
static void add_to_gallery(batch *run, const result *latest)
{
    const job_plan *plan = &run->plan;
    const task *task = &plan->tasks.items[latest->task];
    result earlier = {0};
    if (latest->outcome != OUTCOME_FAILED)
        gallery_add(run->gallery, plan->settings->prefix, task->key, latest);
    else if (!task->failure && state_lookup(&earlier, plan->state, task->key))
        gallery_add(run->gallery, plan->settings->prefix, task->key, &earlier);
    result_free(&earlier);
}

static ew_status start_cameras(batch *run, ew_error *error)
{
    const char *path = run->plan.settings->view.saved_camera_file;
    return path ? output_open(&run->cameras, path, NAMED_BY_USER, error) : EW_OK;
}

static void add_cameras(batch *run, buffer lines)
{
    if (!lines.size)
        return;
    fwrite(lines.data, 1, lines.size, run->cameras->stream);
    run->has_cameras = true;
}

/* A run that made no picture leaves the file as it was. */
static ew_status finish_cameras(batch *run, ew_error *error)
{
    if (!run->has_cameras)
        return EW_OK;
    EW_TRY(output_commit(run->cameras, error));
    if (!run->cameras->direct)
        depfile_add_summary(&run->depfile, run->cameras->path);
    return EW_OK;
}

static bool deliver(void *context, const result *delivered)
{
    batch *run = context;
    result result = *delivered;
    ew_error error;
    if (run->plan.joins && !succeeded(run, joined_add(&run->joined, &result, &error), &error))
        return false;
    feedback_add(&run->feedback, &result);
    depfile_add(&run->depfile, &result);
    add_cameras(run, result.parts[PART_CAMERAS]);
    if (run->gallery)
        add_to_gallery(run, &result);
    return run->plan.joins || feedback_print(&run->feedback, result.parts[PART_PAYLOAD]);
}

static ew_digest recipe(const job_plan *plan)
{
    const settings *settings = plan->settings;
    ew_digest digest = settings->line.digest;
    for (size_t i = 0; i < settings->option_files.count; i++) {
        ew_digest content;
        bool readable = ew_digest_file(&content, settings->option_files.items[i]);
        if (!readable && getentropy(&content, sizeof content)) /* a pipe may hold anything */
            fatal("cannot read %s", settings->option_files.items[i]);
        digest = ew_digest_chain(digest, &content, sizeof content);
    }
    digest = digest_add_string(digest, ew_version());
    digest = digest_add_string(digest, plan->command->name);
    digest = digest_add_string(digest, settings->format);
    return digest_add_string(digest, plan->joins ? ew_base_name(settings->output) : "");
}

/* A series keeps a state even under -o, to know which stale numbered files it may remove. */
static bool writes_series(const job_plan *plan)
{
    const view_settings *view = &plan->settings->view;
    bool numbers_frames = !plan->settings->picture.frames_per_second &&
                          (view->all_steps || view->base.turntable || view->camera_count > 1);
    return plan->command->name_fields && (numbers_frames || view->frames.all_submodels);
}

static ew_status enter_output_folder(job_plan *plan, ew_error *error)
{
    const settings *settings = plan->settings;
    if (!settings->prefix || settings->output_is_stream)
        return EW_OK;
    if (settings->out_dir)
        EW_TRY(make_folders(settings->out_dir, error));
    bool keeps_state = settings->out_dir || plan->joins || writes_series(plan);
    output_use_folder(*settings->prefix ? settings->prefix : ".", keeps_state);
    if (keeps_state)
        plan->state = state_open(settings->prefix, recipe(plan));
    return EW_OK;
}

static void run_joined(batch *run, work_order order)
{
    joined_cache *cache = &run->joined;
    *cache = (joined_cache){&run->plan, &run->feedback};
    ew_error error;
    run->feedback.held_lines = must(json_array());
    bool going = succeeded(run, joined_start(cache, &order, &error), &error);
    if (cache->is_unchanged && !run->plan.settings->depfile)
        order.worker_count = 0;
    going = going && workers_run(&order);
    feedback_end_join(&run->feedback,
                      succeeded(run, joined_finish(cache, going, &error), &error) && going);
}

static void run_tasks(batch *run)
{
    job_plan *plan = &run->plan;
    const settings *settings = plan->settings;
    size_t count = plan->tasks.count, jobs = (size_t)settings->jobs;
    work_order order = {
        count, count < jobs ? count : jobs, settings->timeout_seconds, run, work, arrived, deliver,
        tick};
    /* With one input, there are no others to protect from a crash, and a fork only takes time. */
    if (count == 1 && !was_given(settings, "timeout")) {
        order.worker_count = 0;
        order.timeout_seconds = 0;
    }
    plan->threads = (int)(order.worker_count ? jobs / order.worker_count : jobs);
    ew_loader_set_threads(plan->tasks.loader, (uint32_t)plan->threads);
    if (plan->joins)
        run_joined(run, order);
    else
        workers_run(&order);
}

static ew_status start(batch *run, ew_error *error)
{
    job_plan *plan = &run->plan;
    task_list *tasks = &plan->tasks;
    tasks_find(tasks, plan->command, plan->settings);
    guard_start(&plan->guard, tasks);
    bool is_alone = tasks->count == 1 && tasks->count_in_all_shards == 1;
    plan->joins = plan->settings->output && plan->command->joins_caches && !is_alone;
    run->gallery = plan->settings->gallery ? must(json_array()) : NULL;
    EW_TRY(enter_output_folder(plan, error));
    EW_TRY(reserve_side_files(&plan->guard, error));
    EW_TRY(start_cameras(run, error));
    return feedback_start(&run->feedback, tasks, error);
}

int batch_run(const command *command, const settings *settings)
{
    static batch only; /* what it holds is left for the exit to free, which is quicker */
    batch *run = &only;
    job_plan *plan = &run->plan;
    *plan = (job_plan){command, settings};
    ew_error error;
    if (!succeeded(run, start(run, &error), &error)) {
        output_free(run->cameras);
        return EXIT_FAILED;
    }
    if (command->check_inputs)
        command->check_inputs(&run->feedback, plan->tasks.inputs);
    if (succeeded(run, depfile_start(&run->depfile, settings, &error), &error)) {
        run_tasks(run);
        succeeded(run, finish_cameras(run, &error), &error);
        succeeded(run, depfile_finish(&run->depfile, &plan->guard, &error), &error);
        if (run->gallery)
            succeeded(run, gallery_write(run->gallery, settings->prefix, &error), &error);
    }
    output_free(run->cameras);
    state_close(plan->state, settings->quiet);
    int status = feedback_finish(&run->feedback);
    ew_renderer_free(plan->renderer); /* OpenGL must not be unloaded while it is still starting */
    return status;
}
