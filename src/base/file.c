#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_STREAM_BYTES ((size_t)64 << 10)

char *ew_padded_alloc(ew_arena *arena, size_t size)
{
    char *data = ew_arena_alloc(arena, size + EW_PADDING, 1);
    if (data)
        memset(data + size, 0, EW_PADDING);
    return data;
}

static ew_status too_large(const char *name, ew_error *error)
{
    return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0, "is over the limit of %zu GiB for one file",
                      EW_MAX_FILE_BYTES >> 30);
}

ew_status ew_read_all(ew_bytes *bytes, ew_arena *arena, int descriptor, const char *name,
                      ew_error *error)
{
    struct stat info;
    if (fstat(descriptor, &info))
        return EW_FAIL_ERRNO(error, name, "read");
    size_t known = S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    if (known > EW_MAX_FILE_BYTES)
        return too_large(name, error);

    EW_LIST(char) read_so_far = {0};
    do {
        EW_RESERVE(read_so_far, arena,
                   (known ? known - read_so_far.count : FIRST_STREAM_BYTES) + EW_PADDING);
        ssize_t count = read(descriptor, read_so_far.items + read_so_far.count,
                             read_so_far.capacity - read_so_far.count - EW_PADDING);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return EW_FAIL_ERRNO(error, name, "read");
        read_so_far.count += count > 0 ? (size_t)count : 0;
        if (read_so_far.count > EW_MAX_FILE_BYTES)
            return too_large(name, error);
    } while (!known || read_so_far.count < known);
    memset(read_so_far.items + read_so_far.count, 0, EW_PADDING);
    *bytes = (ew_bytes){read_so_far.items, read_so_far.count};
    return EW_OK;
}

ew_status ew_file_read(ew_bytes *bytes, ew_arena *arena, const char *path, ew_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return EW_FAIL_ERRNO(error, path, "open");
    ew_status status = ew_read_all(bytes, arena, descriptor, path, error);
    close(descriptor);
    return status;
}

bool ew_ends_in_zeros(ew_bytes bytes, size_t count)
{
    size_t zeros = 0;
    while (zeros < count && zeros < bytes.size && !bytes.data[bytes.size - 1 - zeros])
        zeros++;
    return zeros == count;
}

const char *ew_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *ew_extension(const char *path)
{
    const char *name = ew_base_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : "";
}

char *ew_folder_of(ew_arena *arena, const char *path)
{
    size_t length = (size_t)(ew_base_name(path) - path);
    return length ? ew_arena_string(arena, path, length > 1 ? length - 1 : 1)
                  : ew_arena_string(arena, ".", 1);
}

char *ew_path_join(ew_arena *arena, const char *folder, ew_bytes name)
{
    size_t start = strcmp(folder, ".") ? strlen(folder) : 0;
    char *path = ew_arena_alloc(arena, start + name.size + 2, 1);
    if (!path)
        return NULL;
    char *end = mempcpy(path, folder, start);
    if (start && end[-1] != '/')
        *end++ = '/';
    *(char *)mempcpy(end, name.data, name.size) = '\0';
    return path;
}

const char *ew_path_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (!length || strncmp(path, folder, length) != 0)
        return NULL;
    if (path[length] == '/')
        return path + length + 1;
    return !path[length] || folder[length - 1] == '/' ? path + length : NULL;
}
