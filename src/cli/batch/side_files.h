/* The files that go beside the outputs, and whether what has their names may be replaced. */
#ifndef EW_CLI_BATCH_SIDE_FILES_H
#define EW_CLI_BATCH_SIDE_FILES_H

#include "cli/batch/guard.h"

/* Before anything is written. Fails if the report, the depfile or the gallery would replace a file
 * of another kind, or each other. */
ew_status reserve_side_files(guard *guard, ew_error *error);

/* Fails if a file that goes with an OBJ would replace one that came with no export. */
ew_status check_companion(const char *path, const char *obj_path, ew_error *error);

#endif
