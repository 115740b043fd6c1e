/* Runs numbered tasks in forked processes, so that a crash or a hang fails only its own task. */
#ifndef EW_CLI_BATCH_WORKERS_H
#define EW_CLI_BATCH_WORKERS_H

#include "cli/batch/result.h"

typedef struct {
    size_t task_count;
    size_t worker_count;    /* with 0, the tasks run in this process */
    double timeout_seconds; /* 0 for none */
    void *context;

    /* In a worker. The result comes cleared. */
    void (*work)(void *context, result *result);
    /* The rest are called in this process. This one as soon as a result is there; may be NULL. */
    void (*arrived)(void *context, const result *result);
    /* In order of task. False ends the run. */
    bool (*deliver)(void *context, const result *result);
    /* Several times a second. May be NULL. */
    void (*tick)(void *context);
} work_order;

/* False if deliver ended the run. */
bool workers_run(const work_order *order);

/* In a worker: the task is getting on, so its time starts again. */
void worker_heartbeat(void);

/* Zeroed memory that forked workers share with this process. Untouched pages cost nothing. */
void *shared_memory(size_t size);

#endif
