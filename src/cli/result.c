#include "cli/result.h"

#include "cli/messages.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

void result_clear(result *of, size_t task)
{
    result cleared = {.task = task};
    for (int i = 0; i < PART_COUNT; i++)
        cleared.parts[i] = (buffer){of->parts[i].data, 0, of->parts[i].capacity};
    *of = cleared;
}

void result_free(result *of)
{
    for (int i = 0; i < PART_COUNT; i++)
        free(of->parts[i].data);
    *of = (result){0};
}

static FILE *begin_message(result *to, char mark)
{
    buffer_add(&to->parts[PART_MESSAGES], &mark, 1);
    return buffer_stream(&to->parts[PART_MESSAGES]);
}

static void end_message(result *to, FILE *stream)
{
    fclose(stream);
    buffer *messages = &to->parts[PART_MESSAGES];
    messages->data[messages->size - 1] = '\0'; /* in place of the line's end */
}

void result_say(result *to, char mark, const char *where, const char *text)
{
    const char *kind = mark == MARK_ERROR ? "error" : mark == MARK_DETAIL ? "note" : "warning";
    FILE *stream = begin_message(to, mark);
    print_message(stream, where, kind, text);
    end_message(to, stream);
}

void result_fail(result *to, const char *input_path, ew_status status, const ew_error *error)
{
    FILE *stream = begin_message(to, MARK_ERROR);
    size_t length = strlen(input_path);
    bool is_elsewhere = status != EW_NO_MEMORY && *error->where &&
                        (strncmp(error->where, input_path, length) != 0 ||
                         (error->where[length] && error->where[length] != ':'));
    if (is_elsewhere) {
        char *text = format_string("%s (for %s)", error->text, input_path);
        print_message(stream, error->where, "error", text);
        free(text);
    } else {
        print_error(stream, input_path, status, error);
    }
    end_message(to, stream);
    to->outcome = OUTCOME_FAILED;
}

const char *result_title(const result *of)
{
    return of->parts[PART_LABELS].size ? of->parts[PART_LABELS].data : "";
}

const char *result_category(const result *of)
{
    const char *title = result_title(of);
    return of->parts[PART_LABELS].size ? title + strlen(title) + 1 : "";
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
