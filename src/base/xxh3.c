/* XXH3 from its header, compiled for each instruction set. The library's own dispatch leaves the
 * upper halves of the AVX registers dirty, which slows all the SSE code that follows. */
#include "base/xxh3.h"

#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

ew_digest EW_WIDE(ew_xxh3)(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (ew_digest){hash.low64, hash.high64};
}

bool EW_WIDE(ew_xxh3_read)(ew_digest *digest, int descriptor, size_t size)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    _Alignas(64) char block[64 << 10];
    for (ssize_t count; size; size -= (size_t)count) {
        count = read(descriptor, block, size < sizeof block ? size : sizeof block);
        if (count <= 0)
            return false;
        XXH3_128bits_update(&state, block, (size_t)count);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    *digest = (ew_digest){hash.low64, hash.high64};
    return true;
}
