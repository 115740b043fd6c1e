#include "cli/paths.h"

#include "cli/messages.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *real_location(const char *path)
{
    ew_arena scratch = {0};
    char *real = realpath(must(ew_folder_of(&scratch, path)), NULL);
    char *location = real
                         ? format_string("%s/%s", strcmp(real, "/") ? real : "", ew_base_name(path))
                         : must(strdup(path));
    free(real);
    ew_arena_free(&scratch);
    return location;
}

bool is_stdout(const char *path)
{
    struct stat named, out;
    return is_dash(path) || (!stat(path, &named) && !fstat(STDOUT_FILENO, &out) &&
                             named.st_dev == out.st_dev && named.st_ino == out.st_ino);
}

bool is_stream(const char *path)
{
    struct stat info;
    return is_stdout(path) || (!stat(path, &info) && !S_ISREG(info.st_mode));
}

bool is_folder(const char *path)
{
    struct stat info;
    return !stat(path, &info) && S_ISDIR(info.st_mode);
}
