/* What came of one input. A worker sends it to the parent. */
#ifndef EW_CLI_BATCH_RESULT_H
#define EW_CLI_BATCH_RESULT_H

#include "cli/buffer.h"

typedef enum {
    OUTCOME_OK,
    OUTCOME_INCOMPLETE,
    OUTCOME_FAILED,
    OUTCOME_COUNT
} outcome;

static inline const char *outcome_name(outcome of)
{
    return of == OUTCOME_OK ? "ok" : of == OUTCOME_INCOMPLETE ? "incomplete" : "failed";
}

/* A message is a string: one of these kinds, then a line that is safe for a terminal. A line that
 * starts with a colon is about the input itself, whose path is left out since it may change. */
enum {
    MESSAGE_ERROR = 'E',
    MESSAGE_UNAVAILABLE = 'U', /* an error that is shown once, however many inputs meet it */
    MESSAGE_WARNING = 'W',
    MESSAGE_NOTICE = 'N', /* a warning about this run, which a later one does not repeat */
    MESSAGE_LIBRARY = 'L',
    MESSAGE_DETAIL = 'D',
    MESSAGE_RUN = 'R' /* a detail of the whole run, which is shown once */
};

static inline bool is_error(char kind)
{
    return kind == MESSAGE_ERROR || kind == MESSAGE_UNAVAILABLE;
}

static inline bool is_warning(char kind)
{
    return kind == MESSAGE_WARNING || kind == MESSAGE_NOTICE;
}

enum {
    PART_PAYLOAD,  /* text for standard output, or an output that the parent joins to others */
    PART_DIGESTS,  /* an ew_digest for each output */
    PART_OUTPUTS,  /* strings: paths */
    PART_CAPTIONS, /* strings: what tells each output from the others. There may be fewer */
    PART_SOURCES,  /* strings: the paths of the files that were read, for --depfile */
    PART_ASSETS,   /* a string, as the model has it; or nothing */
    PART_MESSAGES, /* strings */
    PART_LABELS,   /* strings: the title, then the category */
    PART_CAMERAS,  /* lines for --save-camera */
    PART_COUNT
};

typedef struct {
    size_t task;
    outcome outcome;
    bool unchanged; /* since an earlier run, so the work was not done again */
    ew_digest fingerprint;
    double seconds;
    buffer parts[PART_COUNT];
} result;

void result_clear(result *of, size_t task);
void result_free(result *of);

/* `where` is "file" or "file:line", with no file for the input itself. */
void result_add_message(result *to, char kind, const char *where, const char *text);
void result_fail(result *to, const ew_input *input, ew_status status, const ew_error *error);

/* What is left of a place once the input's path, or the end of that path, is taken off. */
const char *without_own_name(const char *where, const ew_input *input);

/* The caption at an offset, which starts at 0 and is moved on. Past the last, they are empty. */
const char *result_next_caption(const result *of, size_t *offset);

const char *result_assets(const result *of);
const char *result_title(const result *of);
const char *result_category(const result *of);

/* From a steady clock. */
double seconds_now(void);

#endif
