#include "cli/batch.h"

#include "cli/depfile.h"
#include "cli/feedback.h"
#include "cli/gallery.h"
#include "cli/guard.h"
#include "cli/joined.h"
#include "cli/names.h"
#include "cli/output.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    const job_plan *plan = context;
    result_say(result, MARK_ERROR, plan->tasks->items[result->task].input.path, cause);
    result->outcome = OUTCOME_FAILED;
}

static void arrived(void *context, const result *result)
{
    const job_plan *plan = context;
    feedback_count_done();
    if (plan->state && !plan->joins && !result->unchanged && result->outcome != OUTCOME_FAILED)
        state_record(plan->state, plan->tasks->items[result->task].input.name, result);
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

static bool deliver(void *context, const result *delivered)
{
    const job_plan *plan = context;
    result result = *delivered;
    ew_error error;
    if (plan->joins && !succeeded(joined_add(&result, &error), &error))
        return false;
    feedback_add(&result);
    depfile_add(&result);
    gallery_add(plan->tasks->items[result.task].input.name, &result);
    return plan->joins || feedback_print(result.parts[PART_PAYLOAD]);
}

static ew_digest recipe(const job_plan *plan)
{
    ew_digest digest = digest_add_string(options_digest(), ew_version());
    digest = digest_add_string(digest, plan->command->name);
    digest = digest_add_string(digest, settings.format);
    return digest_add_string(digest, plan->joins ? base_name(settings.output) : "");
}

/* Not standard output, a device or a pipe, beside which a state would mean nothing. */
static bool is_plain_file(const char *path)
{
    struct stat facts;
    return !writes_to_stdout() && (lstat(path, &facts) || S_ISREG(facts.st_mode));
}

static ew_status enter_output_folder(job_plan *plan, ew_error *error)
{
    char *prefix = output_prefix();
    ew_status status = settings.out_dir ? make_folders(settings.out_dir, error) : EW_OK;
    bool keeps_state = settings.out_dir || (plan->joins && plan->tasks->count_in_all_shards > 1 &&
                                            is_plain_file(settings.output));
    if (status == EW_OK && !writes_to_stdout())
        output_use_folder(*prefix ? prefix : ".", keeps_state);
    if (status == EW_OK && keeps_state)
        plan->state = state_open(prefix, recipe(plan));
    free(prefix);
    return status;
}

/* With one input, a crash has nothing else to cost, and a fork would only take time. */
static size_t choose_worker_count(size_t task_count)
{
    if (task_count < 2)
        return option_was_given("timeout") && settings.timeout_seconds ? task_count : 0;
    return task_count < (size_t)settings.jobs ? task_count : (size_t)settings.jobs;
}

static void run_tasks(job_plan *plan)
{
    size_t workers = choose_worker_count(plan->tasks->count);
    plan->threads = workers ? settings.jobs / (int)workers : settings.jobs;
    work_order order = {plan->tasks->count,
                        workers,
                        settings.timeout_seconds,
                        plan,
                        work,
                        lost,
                        arrived,
                        deliver,
                        tick};
    ew_error error;
    bool going = !plan->joins || succeeded(joined_start(plan, &order, &error), &error);
    if (plan->joins && joined_is_unchanged() && !settings.depfile)
        order.worker_count = 0;
    going = going && workers_run(&order);
    if (plan->joins)
        succeeded(joined_finish(going, &error), &error);
}

int batch_run(const command *command, string_list operands)
{
    static task_list tasks; /* left for the end of the process to free, which is quicker */
    tasks_gather(&tasks, command, operands);
    guard_start(&tasks);
    job_plan plan = {command, &tasks, .joins = settings.output && command->joiner};
    ew_error error;
    if (command->formats && !succeeded(enter_output_folder(&plan, &error), &error))
        return EXIT_FAILED;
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
