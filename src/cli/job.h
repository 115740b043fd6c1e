/* One input from start to end, as a worker does it. */
#ifndef EW_CLI_JOB_H
#define EW_CLI_JOB_H

#include "cli/state.h"
#include "cli/tasks.h"

typedef struct {
    const command *command;
    const task_list *tasks;
    state *state; /* NULL where none is kept */
    int threads;  /* for each worker */
    bool joins;   /* outputs go to the parent as payloads */
} job_plan;

/* Loads the result's task and runs the command on it, unless its outputs are up to date. */
void job_run(const job_plan *plan, result *result);

/* Fills the result from the state, if that has the input as it is now. Outputs are not looked at.
 */
bool job_recall(const job_plan *plan, result *result);

/* Gives a recalled result its payload, from a model of the earlier output. */
void job_copy(const job_plan *plan, result *result, ew_inputs *earlier, size_t index);

#endif
