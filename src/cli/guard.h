/* Keeps outputs from overwriting inputs, and each other. */
#ifndef EW_CLI_GUARD_H
#define EW_CLI_GUARD_H

#include "cli/bytes.h"
#include "cli/tasks.h"

/* Before workers are forked. */
void guard_start(const task_list *of_run);

/* Whether the path is an input, a library, a list, or one of the sources: a list of strings. */
bool is_input(const char *path, buffer sources);

/* Fails if it is. */
ew_status guard_inputs(const char *path, buffer sources, ew_error *error);

/* Makes the files that any input uses count as inputs. It costs a pass over them all, so it is for
 * when a file of unknown origin is about to be replaced. */
void guard_all_sources(void);

/* Fails if another task of this run has claimed the path. */
ew_status guard_claim(const char *path, size_t task, ew_error *error);

#endif
