/* The inputs of a run, in the order of their results. */
#ifndef EW_CLI_BATCH_TASKS_H
#define EW_CLI_BATCH_TASKS_H

#include "cli/batch/input_filter.h"
#include "cli/command.h"

typedef struct {
    ew_input input;
    size_t index;  /* in the list of inputs */
    char *failure; /* why it cannot be done, or NULL */
    char *key;     /* its name in the state, and in a cache that joins the inputs */
    /* Its name collides with another's, so outputs keep its extension, and a cache its folder. */
    bool is_qualified;
    bool is_explicit; /* given by name or by --select, not just found in a folder */
} task;

typedef struct {
    const settings *settings;
    input_filter filter;
    ew_loader *loader;
    ew_inputs *inputs;
    task *items; /* of this shard */
    size_t count;
    size_t count_in_all_shards;
    string_list named; /* the operands, then what the lists hold */
    digest_map keys;   /* of all shards, where the inputs are joined */
    bool has_unfound;  /* in some shard, an input could not be found or opened */
} task_list;

/* The folder, if there is one, and the name. The caller frees it. */
char *full_name(const ew_input *input);

/* Ends the program if inputs are named and hold no model. An empty list or cache is no error. */
void tasks_find(task_list *tasks, const command *command, const settings *settings);

#endif
