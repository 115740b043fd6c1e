/* PNG files in memory. ew_png_write is in edgewise.h. */
#ifndef EW_WRITE_PNG_H
#define EW_WRITE_PNG_H

#include "base/file.h"

ew_status ew_png_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_error *error);

#endif
