/* The two stages of making a WebP. They take options and sizes that have been checked. */
#ifndef EW_WRITE_WEBP_H
#define EW_WRITE_WEBP_H

#include "base/file.h"

#include <webp/encode.h>

typedef struct {
    ew_image image; /* a copy, changed as the options allow */
    bool is_quantized;
    WebPConfig config;
} ew_webp_source;

ew_status ew_webp_prepare(ew_webp_source *source, ew_arena *arena, const ew_image *image,
                          const ew_picture_options *options, ew_error *error);

/* A whole file, of that region. */
ew_status ew_webp_compress(ew_bytes *file, ew_arena *arena, const ew_webp_source *source,
                           ew_region region, ew_error *error);

#endif
