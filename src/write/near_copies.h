/* A quantised picture as literal pixels and copies of earlier ones, for WebP. */
#ifndef EW_WRITE_NEAR_COPIES_H
#define EW_WRITE_NEAR_COPIES_H

#include "write/quantize.h"

typedef struct {
    uint32_t length;
    uint32_t distance_code; /* as WebP has it; 0 for a literal, whose length is 1 */
} ew_pixel_token;

typedef EW_LIST(ew_pixel_token) ew_pixel_tokens;

/* A copy may bring any colour that a pixel accepts. The indices become those that the tokens give.
 * The effort is from 1 to EW_MAX_EFFORT. */
ew_status ew_find_near_copies(ew_pixel_tokens *tokens, ew_arena *arena, ew_indexed_image *image,
                              uint32_t effort);

#endif
