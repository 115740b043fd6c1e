#include "base/digest.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
/* Not xxh_x86dispatch.h: it leaves the upper halves of the AVX registers dirty, which slows all the
 * SSE code that follows. */
#include <xxhash.h>

ew_digest ew_digest_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (ew_digest){hash.low64, hash.high64};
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
    XXH3_state_t *state = XXH3_createState();
    bool is_ready = XXH3_128bits_reset(state) == XXH_OK && !fstat(descriptor, &info);
    off_t left = is_ready && S_ISREG(info.st_mode) ? info.st_size : -1;
    char block[64 << 10];
    for (ssize_t count; left > 0 && (count = read(descriptor, block, sizeof block)) > 0;
         left -= count)
        XXH3_128bits_update(state, block, (size_t)count);
    if (!left) {
        XXH128_hash_t hash = XXH3_128bits_digest(state);
        *digest = (ew_digest){hash.low64, hash.high64};
    }
    XXH3_freeState(state);
    close(descriptor);
    return !left;
}

ew_digest ew_digest_chain(ew_digest before, const void *bytes, size_t size)
{
    ew_digest both[2] = {before, ew_digest_of(bytes, size)};
    return ew_digest_of(both, sizeof both);
}
