/* A parallel for loop: threads take task numbers from one atomic counter. */
#ifndef EW_BASE_PARALLEL_H
#define EW_BASE_PARALLEL_H

#include "base/status.h"

#define EW_MAX_THREADS 32

/* No two tasks run at once with the same `thread`, which is below EW_MAX_THREADS. */
typedef ew_status ew_task(void *context, size_t index, int thread);

/* Starts the tasks in order, on the calling thread and on as many more as can be had. After a
 * failure it starts no more. */
ew_status ew_run_tasks(ew_task *task, void *context, size_t count, int threads);

typedef ew_status ew_stretch_task(void *context, size_t first, size_t end);

/* The same for items that are each too little work: a task has a stretch of up to `length`. */
ew_status ew_run_stretches(ew_stretch_task *task, void *context, size_t count, size_t length,
                           int threads);

#endif
