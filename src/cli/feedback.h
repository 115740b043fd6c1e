/* What a run tells its user: messages, progress, the report and the summary. */
#ifndef EW_CLI_FEEDBACK_H
#define EW_CLI_FEEDBACK_H

#include "cli/result.h"
#include "cli/tasks.h"

#include <jansson.h>

void feedback_start(const task_list *of_run);
void feedback_count_done(void);
void feedback_show_progress(void);

/* Prints a result's messages, and counts and reports it. */
void feedback_add(const result *result);

/* Results between these two go into one file, and all count as failed unless it is written. */
void feedback_begin_join(void);
void feedback_end_join(bool written);

/* Text for standard output. False once that cannot be written. */
bool feedback_print(buffer text);

/* A failure that belongs to no one input. */
void feedback_error(ew_status status, const ew_error *error);
void feedback_warn(const char *where, const char *text);

/* Returns the exit status. */
int feedback_finish(void);

/* A JSON string, in which bytes that are not UTF-8 are written as \xNN. */
json_t *json_text(const char *text);

#endif
