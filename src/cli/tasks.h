/* The inputs of a run, in the order of their results. */
#ifndef EW_CLI_TASKS_H
#define EW_CLI_TASKS_H

#include "cli/command.h"

typedef struct {
    ew_input input;
    size_t index;  /* in the list of inputs */
    char *refusal; /* why it cannot be done, or NULL */
} task;

typedef struct {
    ew_loader *loader;
    ew_inputs *inputs;
    task *items; /* of this shard */
    size_t count;
    size_t count_in_all_shards;
    string_list named; /* the operands, then what the lists hold */
} task_list;

/* Ends the program if inputs are named and hold no model. An empty list is no error. */
void tasks_gather(task_list *tasks, const command *command, string_list operands);

#endif
