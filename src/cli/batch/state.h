/* The file that lets a run skip what is up to date. docs/batches.md gives its format.
 *
 * An entry states a fact that never becomes false: this recipe, on an input of this name and
 * fingerprint, gives files with these digests. The files themselves are checked before anything is
 * skipped, so an entry that is lost or out of date can cost time, but not leave a stale output. */
#ifndef EW_CLI_BATCH_STATE_H
#define EW_CLI_BATCH_STATE_H

#include "cli/batch/result.h"

#define STATE_FILE_NAME ".edgewise-state"

typedef struct state state;

/* `prefix` is the folder as the paths of outputs start: empty, or ended by a slash. The recipe is
 * a digest of all but the input that bears on an output. */
state *state_open(const char *prefix, ew_digest recipe);

bool state_knows_recipe(const state *state);

/* Fills in what an earlier run made of an input: all parts but its payload and sources. */
bool state_lookup(result *earlier, const state *state, const char *input_name);

/* The same for the run that last wrote a file, under any recipe, if it did so for that input.
 * Here and below, the path starts with the prefix. */
bool state_lookup_by_output(result *earlier, state *state, const char *path,
                            const char *input_name);

/* Whether some run recorded the file. */
bool state_lists(state *state, const char *path);

/* Whether the file still has the digest that some run recorded for it. */
bool state_is_unmodified(state *state, const char *path);

/* A result survives a kill once it is flushed. If that fails, it waits for the next flush. */
void state_record(state *state, const char *input_name, const result *result);
bool state_flush(state *state);

/* Sorts the file, and drops the entries of files that have been replaced or deleted. Accepts NULL.
 */
void state_close(state *state, bool is_quiet);

#endif
