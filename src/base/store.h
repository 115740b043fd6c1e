/* Random access to the bytes of a cache or a zip, on disk or in memory. A file is read, never
 * mapped: another program may cut it short or write over it at any time. */
#ifndef EW_BASE_STORE_H
#define EW_BASE_STORE_H

#include "base/file.h"

#include <time.h>

/* Copies of a store share its descriptor. Any thread or forked process may read it. */
typedef struct {
    const char *path; /* outlives the store; in memory, it is only for messages */
    const char *data; /* NULL on disk */
    size_t size;
    int descriptor; /* -1 if the file is opened for each read */
    struct timespec modified;
} ew_store;

static inline ew_store ew_store_of(ew_bytes bytes, const char *path)
{
    return (ew_store){path, bytes.data ? bytes.data : "", bytes.size, -1};
}

ew_status ew_store_open(ew_store *store, const char *path, ew_error *error);

/* Closes the descriptor. The store can still be read, by its path. */
void ew_store_close(ew_store *store);

/* The range must lie within the store's size. */
ew_status ew_store_read(void *to, const ew_store *store, size_t offset, size_t size,
                        ew_error *error);

/* The same, into the arena, and with no copy from memory. */
ew_status ew_store_view(const void **bytes, ew_arena *arena, const ew_store *store, size_t offset,
                        size_t size, ew_error *error);

/* Returns the status, but replaces EW_BAD_INPUT with an error that says so if the file has changed
 * since it was opened. */
ew_status ew_store_explain(ew_status status, const ew_store *store, ew_error *error);

#endif
