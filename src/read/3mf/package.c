/* Finds the parts of a package by name, and unpacks them within a limit. */
#include "read/3mf/package.h"

#include "base/parallel.h"
#include "base/text.h"

#include <stdlib.h>

/* Most models unpack to under 30 times their size, but many copies of a small mesh reach 150. */
#define FREE_MIB 4
#define MAX_RATIO 400

#define BLOCK_SIZE (1 << 20)

ew_status ew_package_open(ew_package *package, ew_source *source)
{
    *package = (ew_package){source, {.password = source->password}};
    package->allowance = ((uint64_t)FREE_MIB << 20) + MAX_RATIO * (uint64_t)source->bytes.size;
    if (!ew_zip_recognise(source->bytes))
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is not a 3MF file, since it is not a zip");
    return ew_dir_add_zip(&package->root, &package->dirs, ew_store_of(source->bytes, source->path),
                          source->error);
}

void ew_package_close(ew_package *package)
{
    ew_dir_index_free(&package->dirs);
}

static ew_status find_as_written(ew_dir_entry **part, ew_package *package, const ew_dir_entry *from,
                                 const char *name)
{
    *part = NULL;
    if (from && !strspn(name, EW_SLASHES))
        EW_TRY(ew_dir_find(part, from->parent, package->root, name, EW_ANY_CASE));
    if (!*part)
        EW_TRY(ew_dir_find(part, package->root, package->root, name, EW_ANY_CASE));
    if (*part && (*part)->is_folder)
        *part = NULL;
    return EW_OK;
}

static void escape(char *to, const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        to += snprintf(to, 4, *at > ' ' && *at < 127 ? "%c" : "%%%02X", *at);
}

/* OPC has escapes both in references and in the zip, but programs leave them out of either. */
ew_status ew_package_find(ew_dir_entry **part, ew_package *package, const ew_dir_entry *from,
                          const char *name)
{
    EW_TRY(find_as_written(part, package, from, name));
    if (*part)
        return EW_OK;
    char *other;
    EW_NEW(other, package->source->scratch, 3 * strlen(name) + 1);
    other[ew_percent_decode(other, ew_token_of(name))] = '\0';
    EW_TRY(find_as_written(part, package, from, other));
    escape(other, name);
    return *part ? EW_OK : find_as_written(part, package, from, other);
}

static ew_status admit(ew_package *package, const ew_dir_entry *part)
{
    uint64_t size = ew_zip_size(part->zip, part->zip_index);
    if (size > package->allowance)
        return EW_SOURCE_FAIL(package->source, EW_OVER_LIMIT,
                              "unpacks to over the limit of %d MiB plus %d times its size",
                              FREE_MIB, MAX_RATIO);
    package->allowance -= size;
    return EW_OK;
}

ew_status ew_package_read(ew_bytes *bytes, ew_arena *arena, ew_package *package,
                          const ew_dir_entry *part)
{
    EW_TRY(admit(package, part));
    return ew_entry_read(bytes, arena, part, package->source->error);
}

/* ---- Streams ---- */

typedef struct {
    ew_zip_stream stream;
    ew_block_reader *read;
    void *context;
    char *buffers[2];
    ew_bytes ready, next;
    bool is_last; /* the block that is ready */
    ew_status read_status, unpack_status;
    ew_error unpack_error;
} pipeline;

static ew_status unpack_next(pipeline *line, ew_error *error)
{
    char *to = line->buffers[line->ready.data == line->buffers[0]];
    uint32_t size = line->stream.left < BLOCK_SIZE ? (uint32_t)line->stream.left : BLOCK_SIZE;
    line->next = (ew_bytes){to, size};
    return ew_zip_stream_read(to, &line->stream, size, error);
}

/* Both stages always run, so that the outcome does not depend on the threads. */
static ew_status run_stage(void *context, size_t stage, int thread)
{
    (void)thread;
    pipeline *line = context;
    if (stage == 0)
        line->read_status = line->read(line->context, line->ready, line->is_last);
    else
        line->unpack_status = unpack_next(line, &line->unpack_error);
    return EW_OK;
}

static ew_status run_pipeline(pipeline *line, const ew_source *source)
{
    size_t size = line->stream.left < BLOCK_SIZE ? line->stream.left + 1 : BLOCK_SIZE;
    for (int i = 0; i < 2; i++)
        EW_ALLOCATED(line->buffers[i], malloc(size));
    EW_TRY(unpack_next(line, source->error));
    while (!line->is_last && line->read_status == EW_OK) {
        line->ready = line->next;
        line->is_last = !line->stream.left;
        EW_TRY(ew_run_tasks(run_stage, line, line->is_last ? 1 : 2, source->threads));
        if (line->unpack_status != EW_OK) {
            *source->error = line->unpack_error;
            return line->unpack_status;
        }
    }
    /* Bad content is more often a damaged zip, which only the part's end can tell. */
    while (line->read_status == EW_BAD_INPUT && line->stream.left)
        EW_TRY(unpack_next(line, source->error));
    return line->read_status;
}

ew_status ew_package_stream(ew_package *package, const ew_dir_entry *part, ew_block_reader *read,
                            void *context)
{
    EW_TRY(admit(package, part));
    pipeline line = {.read = read, .context = context};
    ew_status status = ew_zip_stream_open(&line.stream, part->zip, part->zip_index, part->path,
                                          package->source->error);
    if (status == EW_OK)
        status = run_pipeline(&line, package->source);
    free(line.buffers[0]);
    free(line.buffers[1]);
    ew_zip_stream_close(&line.stream);
    return status;
}
