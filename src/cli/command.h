/* A command says what to do with one model; the batch does the rest. */
#ifndef EW_CLI_COMMAND_H
#define EW_CLI_COMMAND_H

#include "cli/messages.h"
#include "cli/options.h"

/* One input, as a worker handles it. */
typedef struct job job;

/* How the outputs of many inputs become the one file that -o names. */
typedef struct {
    ew_status (*begin)(FILE *stream);
    ew_status (*add)(const void *output, size_t size, ew_error *error); /* in order of name */
    ew_status (*keep)(const ew_model *model, ew_error *error);          /* in the same order */
    ew_status (*finish)(ew_error *error);
    /* In place of run, for a model that is unchanged in the file of the run before. */
    ew_status (*copy)(job *job, const ew_model *model, ew_error *error);
} output_joiner;

typedef struct {
    const char *name, *summary;
    const char *examples;              /* lines for --help */
    const option_group *const *groups; /* its own options, ended by NULL */
    const char *formats;               /* "png|svg", the default first; NULL if it only prints */
    const char *name_fields; /* "color|size": what --name may use besides INPUT_NAME_FIELDS */
    bool needs_format;       /* there is no default format */

    /* Each of these but run may be NULL. */

    /* Once, after parsing: refuses options that do not go together, by usage_error. */
    void (*prepare)(const char *format);
    /* Once in each worker before its first load, so that OpenGL can start meanwhile. Not called
     * where no input needs work. `threads` is this worker's share of the CPUs. */
    void (*start_worker)(int threads);
    ew_status (*run)(job *job, const ew_model *model, ew_error *error);
    /* Once, before any model is loaded. Tells of faults by feedback_error. */
    void (*check_inputs)(const ew_inputs *inputs);
    const output_joiner *joiner; /* without one, -o takes one input */
} command;

#define INPUT_NAME_FIELDS "name|dir|source|ext"

/* In the pattern of a series of outputs, these stand for a field's values. */
enum {
    ANY_NUMBER = 1,       /* three digits or more */
    ANY_NUMBERED_NAME = 2 /* those, a dash and a name */
};

/* What tells one output of an input from another, such as {"frame", "007", true}. */
typedef struct {
    const char *field;
    const char *value;
    bool varies;   /* without --name, each value that varies is added to the name after a dash */
    char wildcard; /* of a field that counts; else 0 */
} name_field;

/* Opens an output. It is closed and put in place when the job succeeds, and dropped otherwise.
 * The stream is valid until the next call of this function. */
ew_status job_open_output(FILE **stream, job *job, const name_field *fields, size_t field_count,
                          ew_error *error);

/* Opens a file that goes with the last output: its name without its extension, then the suffix.
 * `name` is what that output should call it, and lasts as long as the job. The stream is valid
 * until another is opened. Fails unless the output is a file. */
ew_status job_open_companion(FILE **stream, const char **name, job *job, const char *suffix,
                             ew_error *error);

/* What a cache calls the model: its name, or where others share that, its folder too. */
const char *job_model_name(job *job, const ew_model *model);

/* False if the last output is standard output, a pipe or a device. */
bool job_output_is_file(const job *job);

/* For commands that print: this goes to standard output, in the order of the inputs. */
FILE *job_stdout(job *job);

void job_warn(job *job, const char *format, ...) CLI_PRINTF(2);
void job_tell(job *job, const char *format, ...) CLI_PRINTF(2); /* shown under -v */

#endif
