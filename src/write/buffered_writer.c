#include "write/buffered_writer.h"

#include <assert.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

#define BUFFER_BYTES ((size_t)128 << 10) /* stays in the L2 cache */

ew_status ew_writer_start(ew_buffered_writer *out, FILE *stream, ew_error *error)
{
    *out = (ew_buffered_writer){stream, error};
    EW_NEW(out->start, &out->arena, BUFFER_BYTES + EW_WRITER_ROOM);
    out->at = out->start;
    out->full = out->start + BUFFER_BYTES;
    return EW_OK;
}

static void write_through(ew_buffered_writer *out, const void *bytes, size_t size)
{
    errno = 0;
    if (!out->failure && fwrite(bytes, 1, size, out->stream) != size)
        out->failure = errno ? errno : EIO;
}

void ew_writer_flush(ew_buffered_writer *out)
{
    assert(out->at <= out->full + EW_WRITER_ROOM);
    write_through(out, out->start, (size_t)(out->at - out->start));
    out->at = out->start;
}

ew_status ew_writer_status(const ew_buffered_writer *out)
{
    if (!out->failure)
        return EW_OK;
    errno = out->failure;
    return EW_FAIL_ERRNO(out->error, NULL, "write the output");
}

ew_status ew_writer_finish(ew_buffered_writer *out, ew_status status)
{
    if (status == EW_OK)
        ew_writer_flush(out);
    ew_arena_free(&out->arena);
    return status == EW_OK ? ew_writer_status(out) : status;
}

void ew_writer_bytes(ew_buffered_writer *out, const void *bytes, size_t size)
{
    if (size > EW_WRITER_ROOM) {
        ew_writer_flush(out);
        write_through(out, bytes, size);
    } else if (size) {
        out->at = ew_put_bytes(ew_writer_reserve(out), bytes, size);
    }
}

void ew_writer_text(ew_buffered_writer *out, const char *text)
{
    ew_writer_bytes(out, text, strlen(text));
}

ew_status ew_writer_json_string(ew_buffered_writer *out, const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    if (!quoted)
        return EW_NO_MEMORY;
    ew_writer_text(out, quoted);
    free(quoted);
    return EW_OK;
}
