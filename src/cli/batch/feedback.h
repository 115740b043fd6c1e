/* What a run tells its user: messages, progress, the report and the summary. */
#ifndef EW_CLI_BATCH_FEEDBACK_H
#define EW_CLI_BATCH_FEEDBACK_H

#include "cli/batch/tasks.h"

#include <jansson.h>

struct feedback {
    const task_list *tasks;
    const settings *settings;
    size_t done, outcomes[OUTCOME_COUNT], unchanged;
    digest_map library_faults, shown_once; /* messages that are shown once */
    bool other_failure, on_terminal, bar_is_shown;
    double started, last_shown;
    output *report;
    json_t *held_lines; /* of the report, until it is known whether a joined file was written */
};

ew_status feedback_start(feedback *to, const task_list *tasks, ew_error *error);
void feedback_show_progress(feedback *to);

/* Prints a result's messages, and counts and reports it. */
void feedback_add(feedback *to, const result *result);

/* Where the results go into one file, they all count as failed unless it is written. */
void feedback_end_join(feedback *to, bool written);

/* Text for standard output. False once that cannot be written. */
bool feedback_print(feedback *to, buffer text);

/* A failure that belongs to no one input. */
void feedback_error(feedback *to, ew_status status, const ew_error *error);
void feedback_warn(feedback *to, const char *where, const char *format, ...) EW_PRINTF(3);

/* Returns the exit status. */
int feedback_finish(feedback *to);

/* A JSON string, in which bytes that are not UTF-8 are written as \xNN. */
json_t *json_text(const char *text);

#endif
