/* Fewer colours, with no change that shows. */
#ifndef EW_WRITE_QUANTIZE_H
#define EW_WRITE_QUANTIZE_H

#include "base/arena.h"

/* Changes the pixels so that they have at most 256 colours, or leaves them as they are if that
 * would show. On black and on white, no level moves by more than EW_QUANTIZE_MOST_ERROR, and clear
 * and opaque pixels stay so. The arena is for scratch. */
ew_status ew_quantize(bool *is_done, ew_image *image, ew_arena *arena);

#define EW_QUANTIZE_MOST_ERROR 12

#endif
