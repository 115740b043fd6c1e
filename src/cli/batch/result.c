#include "cli/batch/result.h"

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

const char *without_own_name(const char *where, const ew_input *input)
{
    for (const char *tail = input->path;; tail++) {
        size_t length = strlen(tail);
        if (!strncmp(where, tail, length) && (!where[length] || where[length] == ':'))
            return where + length;
        tail = strchr(tail, '/');
        if (!tail)
            return where;
    }
}

void result_add_message(result *to, char kind, const char *where, const char *text)
{
    const char *label = is_error(kind)                                  ? "error"
                        : kind == MESSAGE_DETAIL || kind == MESSAGE_RUN ? "note"
                                                                        : "warning";
    buffer *messages = &to->parts[PART_MESSAGES];
    FILE *stream = buffer_stream(messages);
    fputc(kind, stream);
    print_message(stream, where, label, text);
    fclose(stream);
    messages->data[messages->size - 1] = '\0'; /* in place of the line's end */
}

void result_fail(result *to, const ew_input *input, ew_status status, const ew_error *error)
{
    if (status == EW_NO_MEMORY)
        result_add_message(to, MESSAGE_ERROR, "", "out of memory");
    else
        result_add_message(to, status == EW_UNAVAILABLE ? MESSAGE_UNAVAILABLE : MESSAGE_ERROR,
                           without_own_name(error->where, input), error->text);
    to->outcome = OUTCOME_FAILED;
}

const char *result_next_caption(const result *of, size_t *offset)
{
    buffer captions = of->parts[PART_CAPTIONS];
    const char *caption = *offset < captions.size ? captions.data + *offset : "";
    *offset += strlen(caption) + 1;
    return caption;
}

const char *result_assets(const result *of)
{
    return of->parts[PART_ASSETS].size ? of->parts[PART_ASSETS].data : "";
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
