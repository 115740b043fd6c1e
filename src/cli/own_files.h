/* Tells the files that Edgewise writes from the user's. */
#ifndef EW_CLI_OWN_FILES_H
#define EW_CLI_OWN_FILES_H

#include "cli/messages.h"
#include "cli/output.h"
#include "cli/state.h"

/* For ew_input_options: whether a file in an input folder is there as an output. `input` points
 * to the name of that folder. */
bool is_earlier_output(void *input, const char *path);

/* Fails if a closed output would change a file that was passed over so, and may be the user's. */
ew_status check_passed_over(const output *file, state *state, ew_error *error);

/* Before anything is written. Fails if the report, the depfile or the gallery would replace a file
 * of another kind, or each other. */
ew_status reserve_side_files(ew_error *error);

/* Fails if the path is one of those, or the state file. */
ew_status check_not_reserved(const char *path, ew_error *error);

/* Fails if a file that goes with an OBJ would replace one that came with no export. */
ew_status check_companion(const char *path, const char *obj_path, ew_error *error);

#endif
