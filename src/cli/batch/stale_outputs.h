/* Removes stale outputs, such as the picture of a step beyond a model's last. */
#ifndef EW_CLI_BATCH_STALE_OUTPUTS_H
#define EW_CLI_BATCH_STALE_OUTPUTS_H

#include "cli/batch/guard.h"

/* What one input has just written. */
typedef struct {
    digest_map paths;   /* and patterns */
    buffer patterns;    /* strings, from output_pattern: one for each series */
    buffer first_paths; /* and the first file of each */
} written_files;

/* Removes the files that earlier runs wrote for the task and this one did not, unless they have
 * been edited, or the model has become incomplete. Warns of those of a series that stay.
 * `listings` starts zeroed, and remembers the folders that were read. */
void clear_stale_outputs(result *made, const written_files *written, guard *guard, state *state,
                         digest_map *listings);

#endif
