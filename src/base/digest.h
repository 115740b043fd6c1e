/* 128-bit XXH3: checksums, fingerprints and the keys of maps. */
#ifndef EW_BASE_DIGEST_H
#define EW_BASE_DIGEST_H

#include "edgewise.h"

ew_digest ew_digest_of(const void *bytes, size_t size);
ew_digest ew_digest_string(const char *text);

/* The same as that of its bytes, with no need to hold them. False, perhaps with errno, unless it is
 * a regular file that can be read. */
bool ew_digest_file(ew_digest *digest, const char *path);

/* The digest of one digest followed by some bytes. */
ew_digest ew_digest_chain(ew_digest before, const void *bytes, size_t size);

static inline bool ew_digest_equal(ew_digest a, ew_digest b)
{
    return a.low == b.low && a.high == b.high;
}

/* A multiplicative hash for small tables of points or grid cells. Use its high bits. */
static inline uint64_t ew_hash3(uint64_t x, uint64_t y, uint64_t z)
{
    return x * 0x9E3779B97F4A7C15u + y * 0xC2B2AE3D27D4EB4Fu + z * 0x165667B19E3779F9u;
}

#endif
