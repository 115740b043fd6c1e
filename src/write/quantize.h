/* Pictures with fewer colours, which look like the true ones. */
#ifndef EW_WRITE_QUANTIZE_H
#define EW_WRITE_QUANTIZE_H

#include "base/arena.h"

/* No level moves by more, on black or on white. An alpha of 0 or 255 is kept. */
#define EW_MOST_TOLERANCE 16

/* In place, with the arena for scratch. A picture with too many colours, as a photograph has, is
 * left as it is. */
ew_status ew_quantize(bool *is_quantized, ew_image *image, ew_arena *arena);

#endif
