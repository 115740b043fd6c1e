/* The encoders behind ew_picture_write. They take options and sizes that have been checked. */
#ifndef EW_WRITE_PICTURE_H
#define EW_WRITE_PICTURE_H

#include "base/file.h"

ew_status ew_check_picture_options(const ew_picture_options *options, ew_error *error);
ew_status ew_check_picture_size(const ew_image *image, ew_picture_format format, ew_error *error);

/* For an effort of 2 or more. */
ew_status ew_png_write_compact(FILE *stream, const ew_image *image, uint32_t effort,
                               ew_error *error);

ew_status ew_jpeg_write(FILE *stream, const ew_image *image, uint32_t quality, ew_error *error);

ew_status ew_webp_write(FILE *stream, const ew_image *image, const ew_picture_options *options,
                        ew_error *error);

#endif
