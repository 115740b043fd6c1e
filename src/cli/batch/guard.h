/* Keeps outputs from overwriting inputs, each other, and the files that go beside them. */
#ifndef EW_CLI_BATCH_GUARD_H
#define EW_CLI_BATCH_GUARD_H

#include "cli/batch/tasks.h"

typedef struct {
    const task_list *tasks;
    struct claim_table *claims; /* shared by the workers; NULL where names cannot clash */
    size_t claim_capacity;
    digest_map input_files; /* by device and inode */
    bool has_inputs, has_sources;
    struct {
        char *location;
        const char *role;
    } reserved[5];
    size_t reserved_count;
} guard;

/* Before workers are forked. */
void guard_start(guard *guard, const task_list *tasks);

/* Whether the path is an input, a library, a list, or one of the sources: a list of strings. */
bool is_input(guard *guard, const char *path, buffer sources);

/* Fails if it is. */
ew_status guard_inputs(guard *guard, const char *path, buffer sources, ew_error *error);

/* Makes the files that any input uses count as inputs. It costs a pass over them all, so it is for
 * when a file of unknown origin is about to be replaced. */
void guard_all_sources(guard *guard);

/* Before anything is written. Fails if the report, the depfile, the gallery or the saved cameras
 * would replace a file of another kind, or each other. */
ew_status reserve_side_files(guard *guard, ew_error *error);

/* Fails if an OBJ's MTL or texture, or a picture's AOV, would replace a folder, or a file that
 * Edgewise did not write. */
ew_status check_companion(const char *path, const char *main_path, bool is_aov, ew_error *error);

/* Fails if the path is reserved, or if another task of this run has claimed it. */
ew_status guard_claim(guard *guard, const char *path, size_t task, ew_error *error);

#endif
