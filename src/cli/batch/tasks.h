/* The inputs of a run, in the order of their results. */
#ifndef EW_CLI_BATCH_TASKS_H
#define EW_CLI_BATCH_TASKS_H

#include "cli/batch/output.h"
#include "cli/batch/state.h"
#include "cli/command.h"

/* Skips the outputs of earlier runs that lie in an input folder. */
typedef struct {
    const settings *settings;
    const char *input; /* the folder that is being searched */

    /* These start zeroed. */
    char *outputs;                 /* the real path of the output folder */
    char *last_folder, *last_real; /* a folder's files come one after another */
    state *earlier;
    digest_map skipped; /* files that were skipped for their format alone */
} input_filter;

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

/* Fails if a closed output would change a file that the filter skipped, which may be the user's. */
ew_status check_skipped(const input_filter *filter, const output *file, state *state,
                        ew_error *error);

#endif
