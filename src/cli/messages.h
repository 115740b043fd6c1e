/* All that goes to standard error, with users' text made safe for a terminal. */
#ifndef EW_CLI_MESSAGES_H
#define EW_CLI_MESSAGES_H

#include "base/status.h"

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_INCOMPLETE = 3
};

_Noreturn void die(int exit_status, const char *format, ...) EW_PRINTF(2);
#define usage_error(...) die(EXIT_USAGE, __VA_ARGS__)
#define fatal(...) die(EXIT_FAILED, __VA_ARGS__)

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Flushes standard output. False, with a message, if any of it was lost. */
bool finish_stdout(void);

/* Ends the program if an allocation failed. */
void *must(void *allocated) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) EW_PRINTF(1) __attribute__((returns_nonnull));

/* Writes text with its control characters and invalid UTF-8 escaped. */
void print_safely(FILE *stream, const char *text);

/* Writes "where: kind: text" as a line. */
void print_message(FILE *stream, const char *where, const char *kind, const char *text);

/* Names `where` if the error has no place of its own. */
void print_error(FILE *stream, const char *where, ew_status status, const ew_error *error);

#endif
