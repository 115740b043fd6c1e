/* A buffered writer, into whose buffer callers format in place. A failure to write is sticky, and
 * comes back from ew_writer_status and ew_writer_finish. */
#ifndef EW_WRITE_BUFFERED_WRITER_H
#define EW_WRITE_BUFFERED_WRITER_H

#include "base/arena.h"
#include "write/decimal.h"

#include <string.h>

/* The bytes that may be used after each ew_writer_reserve. */
#define EW_WRITER_ROOM 1024

typedef struct {
    FILE *stream;
    ew_error *error;
    char *start, *at, *full;
    int failure;    /* errno, or 0 */
    ew_arena arena; /* holds the buffer; the caller may use it too */
} ew_buffered_writer;

/* If this succeeds, ew_writer_finish must follow. */
ew_status ew_writer_start(ew_buffered_writer *out, FILE *stream, ew_error *error);
void ew_writer_flush(ew_buffered_writer *out);
ew_status ew_writer_status(const ew_buffered_writer *out);

/* Frees the arena. Passes on the status of the caller's work if that failed, and else flushes. */
ew_status ew_writer_finish(ew_buffered_writer *out, ew_status status);

/* Where to write next. The caller then moves out->at to the end of what it wrote. */
static inline char *ew_writer_reserve(ew_buffered_writer *out)
{
    if (out->at >= out->full)
        ew_writer_flush(out);
    return out->at;
}

/* These take any length. */
void ew_writer_bytes(ew_buffered_writer *out, const void *bytes, size_t size);
void ew_writer_text(ew_buffered_writer *out, const char *text);

/* The text is UTF-8, and gets its quotes and escapes. */
ew_status ew_writer_json_string(ew_buffered_writer *out, const char *text);

static inline char *ew_put_bytes(char *to, const void *bytes, size_t size)
{
    return (char *)memcpy(to, bytes, size) + size;
}

static inline char *ew_put_text(char *to, const char *text)
{
    return ew_put_bytes(to, text, strlen(text));
}

static inline char *ew_put_point(char *to, ew_vec3 point, char separator)
{
    to = ew_put_float(to, point.x);
    *to++ = separator;
    to = ew_put_float(to, point.y);
    *to++ = separator;
    return ew_put_float(to, point.z);
}

#endif
