/* Make rules that say what each output is made from. */
#ifndef EW_CLI_BATCH_DEPFILE_H
#define EW_CLI_BATCH_DEPFILE_H

#include "cli/batch/guard.h"

typedef struct {
    const settings *settings;
    output *rules;
    digest_map seen;
    buffer all_sources;
    buffer targets; /* of the rule that is being written */
    bool has_unwritable_name;
} depfile;

/* These do nothing without --depfile. */
ew_status depfile_start(depfile *file, const settings *settings, ew_error *error);
void depfile_add(depfile *file, const result *result);
/* After the last result: a rule for a file that is made from the sources of all. */
void depfile_add_summary(depfile *file, const char *path);
ew_status depfile_finish(depfile *file, guard *guard, ew_error *error);

#endif
