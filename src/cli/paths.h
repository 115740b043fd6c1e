/* What the paths on a command line stand for. */
#ifndef EW_CLI_PATHS_H
#define EW_CLI_PATHS_H

#include "base/file.h"
#include "cli/buffer.h"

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

static inline size_t count_dashes(string_list names)
{
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++)
        count += is_dash(names.items[i]);
    return count;
}

/* Whether a template of --name goes on with "{field}" here. */
static inline bool starts_with_field(const char *text, const char *field)
{
    size_t length = strlen(field);
    return *text == '{' && !strncmp(text + 1, field, length) && text[length + 1] == '}';
}

/* A file's full path, through any links to its folder. It need not exist. The caller frees it. */
char *real_location(const char *path);

bool is_folder(const char *path);
bool is_stdout(const char *path);

/* Whether it is standard output, a pipe or a device. */
bool is_stream(const char *path);

#endif
