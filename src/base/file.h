/* Whole files in memory, and path helpers. */
#ifndef EW_BASE_FILE_H
#define EW_BASE_FILE_H

#include "base/arena.h"

/* The most that is read into memory from one file, zip entry or stream. */
#define EW_MAX_FILE_BYTES ((size_t)4 << 30)

/* Zero bytes after the end of what is read, so that a parser may look ahead without checks. */
#define EW_PADDING 64

typedef struct {
    const char *data;
    size_t size;
} ew_bytes;

/* Room for `size` bytes and the padding, which is cleared. */
char *ew_padded_alloc(ew_arena *arena, size_t size);

/* Reads a descriptor, which may be a pipe, to its end. The name is for messages. */
ew_status ew_read_all(ew_bytes *bytes, ew_arena *arena, int descriptor, const char *name,
                      ew_error *error);
ew_status ew_file_read(ew_bytes *bytes, ew_arena *arena, const char *path, ew_error *error);

bool ew_ends_in_zeros(ew_bytes bytes, size_t count);

const char *ew_base_name(const char *path);

/* From the last dot of the base name, or "". */
const char *ew_extension(const char *path);

/* The folder that holds a path, or NULL when memory runs out. */
char *ew_folder_of(ew_arena *arena, const char *path);

/* "folder/name", or the name alone if the folder is "" or ".". NULL when memory runs out. */
char *ew_path_join(ew_arena *arena, const char *folder, ew_bytes name);

/* What is left of a path under a folder's, without a leading slash; NULL if it is elsewhere. */
const char *ew_path_under(const char *path, const char *folder);

#endif
