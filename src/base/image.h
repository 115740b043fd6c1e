/* Decoding PNG, JPEG, WebP, TGA and BMP files to 8-bit sRGB. */
#ifndef EW_BASE_IMAGE_H
#define EW_BASE_IMAGE_H

#include "base/file.h"

#define EW_MAX_TEXTURE_SIDE 8192
#define EW_MAX_TEXTURE_PIXELS ((size_t)1 << 28) /* of all the textures of a model */

/* The text chunk that follows the header of an AOV's PNG, which tells it from a user's own. */
#define EW_PNG_SIGNATURE "Software\0Edgewise"
#define EW_PNG_SIGNATURE_OFFSET 41

/* Adds an image's pixels to `total`, and fails past the limits. The name is for messages. */
ew_status ew_image_count(size_t *total, uint32_t width, uint32_t height, const char *name,
                         ew_error *error);

/* Counts the image's pixels before it decodes them. */
ew_status ew_image_decode(ew_image *bitmap, size_t *total, ew_arena *arena, ew_bytes file,
                          const char *name, ew_error *error);

/* By its first bytes. A model holds only these, since every format that we write can. */
bool ew_is_png_or_jpeg(ew_bytes file);

#endif
