/* A command says what to do with one model; the batch does the rest. */
#ifndef EW_CLI_COMMAND_H
#define EW_CLI_COMMAND_H

#include "cli/options/settings.h"

typedef struct job job;
typedef struct feedback feedback;

typedef struct {
    const char *name, *summary;
    const char *examples;              /* lines for --help */
    const option_group *const *groups; /* its own options, ended by NULL */
    const char *formats;               /* "png|svg", the default first; NULL if it only prints */
    const char *name_fields; /* "color|size": what --name may use besides INPUT_NAME_FIELDS */
    bool joins_caches;       /* -o takes many inputs, whose caches become one */

    /* Once, after parsing: refuses options that do not go together, by usage_error. May be NULL. */
    void (*prepare)(settings *settings);
    ew_status (*run)(job *job, const ew_model *model, ew_error *error);
    /* Once, before any model is loaded. May be NULL. */
    void (*check_inputs)(feedback *feedback, const ew_inputs *inputs);
} command;

#define INPUT_NAME_FIELDS "name|dir|source|ext"

/* Runs the command on each input, once the options have been checked. Returns the exit status. */
int batch_run(const command *command, const settings *settings);

#endif
