/* WebP's lossless format, for quantised pictures. */
#ifndef EW_WRITE_VP8L_H
#define EW_WRITE_VP8L_H

#include "base/file.h"
#include "write/near_copies.h"

/* A whole file, of the pixels that the tokens give. */
ew_status ew_vp8l_encode(ew_bytes *file, ew_arena *arena, const ew_indexed_image *image,
                         const ew_pixel_tokens *tokens);

#endif
