/* A model that has lost a step, say, must not leave that step's picture behind. */
#ifndef EW_CLI_LEFTOVERS_H
#define EW_CLI_LEFTOVERS_H

#include "cli/state.h"
#include "cli/tasks.h"

/* What one input has just written. */
typedef struct {
    digest_map paths;   /* and patterns */
    buffer patterns;    /* strings, from output_pattern: one for each series */
    buffer first_paths; /* and the first file of each */
} written_files;

/* Removes the files that earlier runs wrote for the task and this one did not, unless they have
 * been edited, or the model has become incomplete. Names those of a series that stay. */
void clear_leftovers(result *made, state *state, const task *task, const written_files *written);

#endif
