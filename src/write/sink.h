/* Output that is put together in place, in a large buffer. A failure to write is remembered, and
 * comes back from ew_sink_status and ew_sink_finish. */
#ifndef EW_WRITE_SINK_H
#define EW_WRITE_SINK_H

#include "base/arena.h"
#include "write/decimal.h"

#include <string.h>

/* What may be written, or scribbled on, after each ew_sink_room. */
#define EW_SINK_ROOM 1024

typedef struct {
    FILE *stream;
    char *start, *at, *full;
    int failure; /* errno, or 0 */
} ew_sink;

ew_status ew_sink_start(ew_sink *sink, FILE *stream, ew_arena *arena);
void ew_sink_flush(ew_sink *sink);
ew_status ew_sink_status(const ew_sink *sink, ew_error *error);
ew_status ew_sink_finish(ew_sink *sink, ew_error *error);

/* Where to write next. The writer then moves sink->at to the end of what it wrote. */
static inline char *ew_sink_room(ew_sink *sink)
{
    if (sink->at >= sink->full)
        ew_sink_flush(sink);
    return sink->at;
}

/* These take any length. */
void ew_sink_bytes(ew_sink *sink, const void *bytes, size_t size);
void ew_sink_text(ew_sink *sink, const char *text);

/* The text is UTF-8, and gets its quotes and escapes. */
ew_status ew_sink_json_string(ew_sink *sink, const char *text);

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
