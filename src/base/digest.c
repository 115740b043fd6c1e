#include "base/digest.h"

#include <string.h>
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

ew_digest ew_digest_chain(ew_digest before, const void *bytes, size_t size)
{
    ew_digest both[2] = {before, ew_digest_of(bytes, size)};
    return ew_digest_of(both, sizeof both);
}
