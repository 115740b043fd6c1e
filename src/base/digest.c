#include "base/digest.h"

#include "base/xxh3.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* XXH3 uses vectors only for more bytes than this. */
#define MOST_SCALAR_BYTES 240

ew_digest ew_digest_of(const void *bytes, size_t size)
{
    return (size > MOST_SCALAR_BYTES ? EW_DISPATCH(ew_xxh3) : ew_xxh3_baseline)(bytes, size);
}

ew_digest ew_digest_string(const char *text)
{
    return ew_digest_of(text, strlen(text));
}

bool ew_digest_file(ew_digest *digest, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat info;
    bool is_read = !fstat(descriptor, &info) && S_ISREG(info.st_mode) &&
                   EW_DISPATCH(ew_xxh3_read)(digest, descriptor, (size_t)info.st_size);
    close(descriptor);
    return is_read;
}

ew_digest ew_digest_chain(ew_digest before, const void *bytes, size_t size)
{
    ew_digest both[2] = {before, ew_digest_of(bytes, size)};
    return ew_digest_of(both, sizeof both);
}
