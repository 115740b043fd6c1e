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

typedef struct {
    ew_stretch_task *task;
    void *context;
    size_t count, length;
} stretches;

static ew_status run_stretch(void *context, size_t index, int thread)
{
    (void)thread;
    const stretches *all = context;
    size_t first = index * all->length, end = first + all->length;
    return all->task(all->context, first, end < all->count ? end : all->count);
}

ew_status ew_run_stretches(ew_stretch_task *task, void *context, size_t count, size_t length,
                           int threads)
{
    return ew_run_tasks(run_stretch, &(stretches){task, context, count, length},
                        (count + length - 1) / length, threads);
}
