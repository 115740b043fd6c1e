#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    ew_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_int threads, status;
} task_queue;

static void *take_tasks(void *shared)
{
    task_queue *queue = shared;
    int thread = queue->threads++;
    for (size_t index; queue->status == EW_OK && (index = queue->next++) < queue->count;) {
        ew_status status = queue->task(queue->context, index, thread);
        if (status != EW_OK)
            queue->status = status;
    }
    return NULL;
}

ew_status ew_run_tasks(ew_task *task, void *context, size_t count, int threads)
{
    task_queue queue = {.task = task, .context = context, .count = count};
    pthread_t others[EW_MAX_THREADS - 1];
    int started = 0;
    while (started + 1 < threads && started + 1 < EW_MAX_THREADS && (size_t)started + 1 < count &&
           !pthread_create(&others[started], NULL, take_tasks, &queue))
        started++;
    take_tasks(&queue);
    while (started)
        pthread_join(others[--started], NULL);
    return (ew_status)queue.status;
}
