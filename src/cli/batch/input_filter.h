/* Skips the outputs of earlier runs that lie in an input folder. */
#ifndef EW_CLI_BATCH_INPUT_FILTER_H
#define EW_CLI_BATCH_INPUT_FILTER_H

#include "cli/batch/output.h"
#include "cli/batch/state.h"
#include "cli/options/settings.h"

typedef struct {
    const settings *settings;
    const char *input; /* the folder that is being searched */

    /* These start zeroed. */
    char *outputs;                 /* the real path of the output folder */
    char *last_folder, *last_real; /* a folder's files come one after another */
    state *earlier;
    digest_map skipped; /* files that were skipped for their format alone */
} input_filter;

/* For ew_input_options, with an input_filter as its context. */
bool is_earlier_output(void *context, const char *path);

/* Fails if a closed output would change such a file, which may be the user's. */
ew_status check_skipped(const input_filter *filter, const output *file, state *state,
                        ew_error *error);

#endif
