/* The kernels behind digest.h. */
#ifndef EW_BASE_XXH3_H
#define EW_BASE_XXH3_H

#include "base/isa.h"
#include "edgewise.h"

EW_DECLARE_WIDE(ew_digest, ew_xxh3, const void *bytes, size_t size);

/* Of the next so many bytes of a descriptor. False if they cannot be read. */
EW_DECLARE_WIDE(bool, ew_xxh3_read, ew_digest *digest, int descriptor, size_t size);

#endif
