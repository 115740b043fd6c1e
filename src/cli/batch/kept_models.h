/* The models of an earlier cache that stay in the new one, since their inputs failed. */
#ifndef EW_CLI_BATCH_KEPT_MODELS_H
#define EW_CLI_BATCH_KEPT_MODELS_H

#include "cli/batch/feedback.h"

/* It goes through the earlier cache in order of name, in step with the tasks. */
typedef struct {
    const task_list *tasks;
    feedback *feedback;
    ew_cache_writer *writer; /* of the new cache */
    ew_inputs *earlier;      /* NULL if there is none */
    size_t next;
    bool is_replaced, has_failed; /* the next model, by a task of its name */
    name_sample kept;
    digest_map dropped; /* the base names of models that no task stands for */
    buffer unmatched;   /* and of tasks that failed, with no model of their name */
} model_keeper;

/* Before the output of a task is joined, or in its place. */
ew_status keeper_pass(model_keeper *keeper, const task *task, bool failed, ew_error *error);

/* After the last task. Fails if the model of a failed input may have been left out. */
ew_status keeper_finish(model_keeper *keeper, ew_error *error);

/* Says what was kept, if anything was. */
void keeper_tell(const model_keeper *keeper);

void keeper_free(model_keeper *keeper);

#endif
