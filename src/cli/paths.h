/* What the paths on a command line stand for. */
#ifndef EW_CLI_PATHS_H
#define EW_CLI_PATHS_H

#include "base/file.h"

#include <string.h>

/* The length of a path without its extension. */
static inline size_t stem_length(const char *path)
{
    return strlen(path) - strlen(ew_extension(path));
}

/* False for NULL. */
static inline bool is_dash(const char *path)
{
    return path && !strcmp(path, "-");
}

/* A file's full path, through any links to its folder. It need not exist. The caller frees it. */
char *real_location(const char *path);

bool is_stdout(const char *path);

/* Whether it is standard output, a pipe or a device. */
bool is_stream(const char *path);

#endif
