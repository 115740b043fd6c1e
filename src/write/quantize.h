/* Pictures with fewer colours, which look like the true ones. */
#ifndef EW_WRITE_QUANTIZE_H
#define EW_WRITE_QUANTIZE_H

#include "base/arena.h"

/* On black and on white, no level moves by more. Clear pixels stay clear, and opaque ones opaque.
 */
#define EW_MOST_TOLERANCE 16

/* In place, with the arena for scratch. A picture with too many colours, as a photograph has, is
 * left as it is. */
ew_status ew_quantize(bool *is_quantized, ew_image *image, ew_arena *arena);

#endif
