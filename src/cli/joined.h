/* Runs whose outputs all go into the one file that -o names. */
#ifndef EW_CLI_JOINED_H
#define EW_CLI_JOINED_H

#include "cli/job.h"
#include "cli/workers.h"

/* Finds what the earlier file has that is still good, with as many workers as the order has, and
 * opens the new file if one is needed. */
ew_status joined_start(const job_plan *of_run, const work_order *order, ew_error *error);

/* True when the file stays as it is, and results only need to be recalled. */
bool joined_is_unchanged(void);

/* In a worker. */
void joined_work(result *result);

/* In order. Makes the file the result's output. */
ew_status joined_add(result *result, ew_error *error);

/* Without `keep`, with no inputs, or if every input failed, the earlier file stays. */
ew_status joined_finish(bool keep, ew_error *error);

#endif
