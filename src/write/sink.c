#include "write/sink.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#define BUFFER_BYTES ((size_t)128 << 10) /* stays in the CPU's second cache */

ew_status ew_sink_start(ew_sink *sink, FILE *stream, ew_arena *arena)
{
    char *buffer;
    EW_NEW(buffer, arena, BUFFER_BYTES + EW_SINK_ROOM);
    *sink = (ew_sink){stream, buffer, buffer, buffer + BUFFER_BYTES};
    return EW_OK;
}

static void write_through(ew_sink *sink, const void *bytes, size_t size)
{
    errno = 0;
    if (!sink->failure && fwrite(bytes, 1, size, sink->stream) != size)
        sink->failure = errno ? errno : EIO;
}

void ew_sink_flush(ew_sink *sink)
{
    write_through(sink, sink->start, (size_t)(sink->at - sink->start));
    sink->at = sink->start;
}

ew_status ew_sink_status(const ew_sink *sink, ew_error *error)
{
    if (!sink->failure)
        return EW_OK;
    errno = sink->failure;
    return EW_FAIL_ERRNO(error, NULL, "write the output");
}

ew_status ew_sink_finish(ew_sink *sink, ew_error *error)
{
    ew_sink_flush(sink);
    return ew_sink_status(sink, error);
}

void ew_sink_bytes(ew_sink *sink, const void *bytes, size_t size)
{
    if (size > EW_SINK_ROOM) {
        ew_sink_flush(sink);
        write_through(sink, bytes, size);
    } else if (size) {
        sink->at = ew_put_bytes(ew_sink_room(sink), bytes, size);
    }
}

void ew_sink_text(ew_sink *sink, const char *text)
{
    ew_sink_bytes(sink, text, strlen(text));
}

ew_status ew_sink_json_string(ew_sink *sink, const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    if (!quoted)
        return EW_NO_MEMORY;
    ew_sink_text(sink, quoted);
    free(quoted);
    return EW_OK;
}
