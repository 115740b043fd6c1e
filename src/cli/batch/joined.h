/* Runs whose outputs all go into the one cache that -o names. */
#ifndef EW_CLI_BATCH_JOINED_H
#define EW_CLI_BATCH_JOINED_H

#include "cli/batch/feedback.h"
#include "cli/batch/job.h"
#include "cli/batch/workers.h"

typedef struct {
    bool reusable;
    size_t index; /* in the earlier cache */
} earlier_model;

typedef struct {
    job_plan *plan;
    feedback *feedback;

    /* The rest starts zeroed. */
    ew_loader *earlier_loader; /* with none of the run's options */
    ew_inputs *earlier_file;   /* NULL unless it is a cache */
    earlier_model *earlier;    /* for each task; NULL where nothing can be used again */
    ew_digest earlier_digest;
    bool is_unchanged; /* the file stays as it is, and results come from the state */

    output *file;
    ew_cache_writer *writer;
    result *added; /* without payloads, for the state */
    size_t added_count;

    /* For keeping the earlier models of inputs that fail. */
    size_t cursor;                /* in the earlier cache */
    bool is_replaced, has_failed; /* the model at the cursor, by a task of its name */
    name_sample kept;
    digest_map dropped; /* the base names of earlier models that no task has */
    buffer unmatched;   /* and of failed tasks that have no earlier model */
} joined_cache;

/* Finds what the earlier file has that is still good, with as many workers as the order has, and
 * opens the new file if one is needed. */
ew_status joined_start(joined_cache *cache, const work_order *order, ew_error *error);

/* In a worker. */
void joined_work(const joined_cache *cache, result *result);

/* In order. Makes the file the result's output. */
ew_status joined_add(joined_cache *cache, result *result, ew_error *error);

/* Without `keep`, with no inputs, or if every input failed, the earlier file stays. */
ew_status joined_finish(joined_cache *cache, bool keep, ew_error *error);

#endif
