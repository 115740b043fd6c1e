#include "base/store.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ew_status ew_store_open(ew_store *store, const char *path, ew_error *error)
{
    *store = (ew_store){path, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat info;
    if (store->descriptor < 0 || fstat(store->descriptor, &info))
        return EW_FAIL_ERRNO(error, path, "open");
    store->size = (size_t)info.st_size;
    store->modified = info.st_mtim;
    return EW_OK;
}

void ew_store_close(ew_store *store)
{
    if (store->descriptor >= 0)
        close(store->descriptor);
    store->descriptor = -1;
}

static ew_status changed(const ew_store *store, ew_error *error)
{
    return EW_FAIL_AT(error, EW_IO_ERROR, store->path, 0,
                      "was changed while it was in use; replace it by renaming, as mv does");
}

static ew_status read_range(char *to, const ew_store *store, int descriptor, size_t offset,
                            size_t size, ew_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, to + done, size - done, (off_t)(offset + done));
        if (count == 0)
            return changed(store, error);
        if (count < 0 && errno != EINTR)
            return EW_FAIL_ERRNO(error, store->path, "read");
        done += count > 0 ? (size_t)count : 0;
    }
    return EW_OK;
}

ew_status ew_store_read(void *to, const ew_store *store, size_t offset, size_t size,
                        ew_error *error)
{
    assert(offset <= store->size && size <= store->size - offset);
    if (store->data) {
        memcpy(to, store->data + offset, size);
        return EW_OK;
    }
    if (store->descriptor >= 0)
        return read_range(to, store, store->descriptor, offset, size, error);
    int descriptor = open(store->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return EW_FAIL_ERRNO(error, store->path, "open");
    ew_status status = read_range(to, store, descriptor, offset, size, error);
    close(descriptor);
    return status;
}

ew_status ew_store_view(const void **bytes, ew_arena *arena, const ew_store *store, size_t offset,
                        size_t size, ew_error *error)
{
    assert(offset <= store->size && size <= store->size - offset);
    if (store->data) {
        *bytes = store->data + offset;
        return EW_OK;
    }
    char *copy;
    EW_NEW(copy, arena, size);
    *bytes = copy;
    return ew_store_read(copy, store, offset, size, error);
}

ew_status ew_store_explain(ew_status status, const ew_store *store, ew_error *error)
{
    struct stat now;
    if (status != EW_BAD_INPUT || store->data ||
        (store->descriptor >= 0 ? fstat(store->descriptor, &now) : stat(store->path, &now)))
        return status;
    bool is_same = (size_t)now.st_size == store->size &&
                   now.st_mtim.tv_sec == store->modified.tv_sec &&
                   now.st_mtim.tv_nsec == store->modified.tv_nsec;
    return is_same ? status : changed(store, error);
}
