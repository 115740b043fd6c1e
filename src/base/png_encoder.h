/* Encoding PNG files. An image's sides must run from 1 to EW_MAX_IMAGE_SIDE. */
#ifndef EW_BASE_PNG_ENCODER_H
#define EW_BASE_PNG_ENCODER_H

#include "base/file.h"

typedef struct {
    uint32_t threads;
    bool is_signed;   /* with EW_PNG_SIGNATURE */
    bool is_filtered; /* which suits photographs, but not flat colours */
} ew_png_options;

ew_status ew_png_deflate(FILE *stream, const ew_image *image, ew_png_options options,
                         ew_error *error);
ew_status ew_png_encode_with(ew_bytes *file, ew_arena *arena, const ew_image *image,
                             ew_png_options options, ew_error *error);

#endif
