#include "cli/batch.h"

#include "cli/depfile.h"
#include "cli/feedback.h"
#include "cli/gallery.h"
#include "cli/guard.h"
#include "cli/joined.h"
#include "cli/names.h"
#include "cli/output.h"
#include "cli/own_files.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>

static void work(void *context, result *result)
{
    const job_plan *plan = context;
    if (plan->joins)
        joined_work(result);
    else
        job_run(plan, result);
}

static void lost(void *context, result *result, const char *cause)
{
    (void)context;
    result_say(result, MARK_ERROR, "", cause);
    result->outcome = OUTCOME_FAILED;
}

static void arrived(void *context, const result *result)
{
    const job_plan *plan = context;
    feedback_count_done();
    if (plan->state && !plan->joins && !result->unchanged && result->outcome != OUTCOME_FAILED)
        state_record(plan->state, plan->tasks->items[result->task].key, result);
}

static void tick(void *context)
{
    const job_plan *plan = context;
    if (plan->state)
        state_flush(plan->state);
    feedback_show_progress();
}

static bool succeeded(ew_status status, const ew_error *error)
{
    if (status != EW_OK)
        feedback_error(status, error);
    return status == EW_OK;
}

/* An input that fails keeps its earlier pictures, and their place on the page. */
static void add_to_gallery(const job_plan *plan, const result *latest)
{
    const task *task = &plan->tasks->items[latest->task];
    result earlier = {0};
    if (latest->outcome != OUTCOME_FAILED)
        gallery_add(task->key, latest);
    else if (settings.gallery && !task->refusal && state_recall(&earlier, plan->state, task->key))
        gallery_add(task->key, &earlier);
    result_free(&earlier);
}

static bool deliver(void *context, const result *delivered)
{
    const job_plan *plan = context;
    result result = *delivered;
    ew_error error;
    if (plan->joins && !succeeded(joined_add(&result, &error), &error))
        return false;
    feedback_add(&result);
    depfile_add(&result);
    add_to_gallery(plan, &result);
    return plan->joins || feedback_print(result.parts[PART_PAYLOAD]);
}

static ew_digest recipe(const job_plan *plan)
{
    ew_digest digest = digest_add_string(options_digest(), ew_version());
    digest = digest_add_string(digest, plan->command->name);
    digest = digest_add_string(digest, settings.format);
    return digest_add_string(digest, plan->joins ? base_name(settings.output) : "");
}

/* The state then proves which numbered files are ours to remove. */
static bool writes_series(const command *command)
{
    return command->name_fields && (option_was_given("steps") || option_was_given("submodels") ||
                                    option_was_given("turntable"));
}

static ew_status enter_output_folder(job_plan *plan, ew_error *error)
{
    char *prefix = output_prefix();
    ew_status status = settings.out_dir ? make_folders(settings.out_dir, error) : EW_OK;
    bool keeps_state = settings.out_dir || ((plan->joins || writes_series(plan->command)) &&
                                            !settings.output_is_stream);
    if (status == EW_OK && !settings.output_is_stream)
        output_use_folder(*prefix ? prefix : ".", keeps_state);
    if (status == EW_OK && keeps_state)
        plan->state = state_open(prefix, recipe(plan));
    free(prefix);
    return status;
}

/* Other formats may go through Assimp, which a damaged file can crash. */
static bool has_safe_reader(const ew_input *input)
{
    return input->is_baked ||
           find_choice("|.dat|.ldr|.mpd|.io|.obj|.ply|.stl|.json", extension_of(input->name)) >= 0;
}

/* With one input, a crash has nothing else to cost, and a fork would only take time. */
static size_t choose_worker_count(const task_list *tasks)
{
    if (tasks->count == 1 && !option_was_given("timeout"))
        return !has_safe_reader(&tasks->items->input);
    return tasks->count < (size_t)settings.jobs ? tasks->count : (size_t)settings.jobs;
}

static void run_joined(const job_plan *plan, work_order order)
{
    ew_error error;
    feedback_begin_join();
    bool going = succeeded(joined_start(plan, &order, &error), &error);
    if (joined_is_unchanged() && !settings.depfile)
        order.worker_count = 0;
    going = going && workers_run(&order);
    feedback_end_join(succeeded(joined_finish(going, &error), &error) && going);
}

static void run_tasks(job_plan *plan)
{
    size_t workers = choose_worker_count(plan->tasks);
    plan->threads = workers ? settings.jobs / (int)workers : settings.jobs;
    work_order order = {
        .task_count = plan->tasks->count,
        .worker_count = workers,
        .timeout_seconds =
            plan->tasks->count > 1 || option_was_given("timeout") ? settings.timeout_seconds : 0,
        .context = plan,
        .work = work,
        .lost = lost,
        .arrived = arrived,
        .deliver = deliver,
        .tick = tick,
    };
    if (plan->joins)
        run_joined(plan, order);
    else
        workers_run(&order);
}

int batch_run(const command *command, string_list operands)
{
    static task_list tasks; /* left for the end of the process to free, which is quicker */
    tasks_gather(&tasks, command, operands);
    guard_start(&tasks);
    bool is_alone = tasks.count == 1 && tasks.count_in_all_shards == 1;
    job_plan plan = {command, &tasks, .joins = settings.output && command->joiner && !is_alone};
    ew_error error;
    if (command->formats && !succeeded(enter_output_folder(&plan, &error), &error))
        return EXIT_FAILED;
    if (!succeeded(reserve_side_files(&error), &error)) {
        state_close(plan.state);
        return EXIT_FAILED;
    }
    feedback_start(&tasks);
    if (command->check_inputs)
        command->check_inputs(tasks.inputs);
    if (succeeded(depfile_start(&error), &error)) {
        run_tasks(&plan);
        succeeded(depfile_finish(&error), &error);
        succeeded(gallery_finish(&error), &error);
    }
    state_close(plan.state);
    return feedback_finish();
}
