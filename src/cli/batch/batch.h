/* The one way in which every command goes through its inputs. */
#ifndef EW_CLI_BATCH_BATCH_H
#define EW_CLI_BATCH_BATCH_H

#include "cli/batch/depfile.h"
#include "cli/batch/joined.h"

typedef struct {
    job_plan plan;
    feedback feedback;
    joined_cache joined;
    depfile depfile;
    json_t *gallery; /* NULL without --gallery */
} batch;

/* For a zeroed batch, after the options have been checked. Returns the exit status. */
int batch_run(batch *run, const command *command, const settings *settings);

#endif
