/* PNG files that are signed, or in memory. ew_png_write is in edgewise.h. */
#ifndef EW_WRITE_PNG_H
#define EW_WRITE_PNG_H

#include "base/file.h"

/* As ew_png_write_parallel, with EW_PNG_SIGNATURE if asked. */
ew_status ew_png_write_signed(FILE *stream, const ew_image *image, bool is_signed, uint32_t threads,
                              ew_error *error);

ew_status ew_png_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_error *error);

#endif
