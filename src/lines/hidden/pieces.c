/* A parallel map whose results are joined in task order, so threads change no output. */
#include "lines/hidden/pieces.h"

#include <stdatomic.h>

typedef struct {
    const ew_hidden_line_context *shared;
    ew_piece_maker *make;
    void *context;
    ew_segments *results; /* of each task */
    ew_segments buffers[EW_MAX_THREADS];
    atomic_size_t total;
} piece_work;

static ew_status run_task(void *context, size_t index, int thread)
{
    piece_work *work = context;
    ew_segments made = work->buffers[thread];
    made.count = 0;
    EW_TRY(work->make(&made, work->context, index, thread));
    work->buffers[thread] = made;
    if (atomic_fetch_add(&work->total, made.count) + made.count > EW_MAX_PIECES)
        return EW_OVER_LIMIT;
    work->results[index].count = made.count;
    EW_NEW_COPY(work->results[index].items, &work->shared->arenas[thread], made.items, made.count);
    return EW_OK;
}

ew_status ew_make_pieces(ew_segments *pieces, const ew_hidden_line_context *shared,
                         ew_piece_maker *make, void *context, size_t count, ew_error *error)
{
    piece_work work = {shared, make, context};
    EW_NEW(work.results, shared->arenas, count);
    ew_status status = ew_run_tasks(run_task, &work, count, shared->options->threads);
    if (status == EW_OVER_LIMIT)
        return EW_FAIL(error, status, "the drawing has over %d pieces of line", EW_MAX_PIECES);
    EW_TRY(status);
    pieces->count = 0;
    EW_RESERVE(*pieces, shared->arenas, work.total);
    for (size_t i = 0; i < count; i++)
        EW_APPEND(*pieces, shared->arenas, work.results[i].items, work.results[i].count);
    return EW_OK;
}
