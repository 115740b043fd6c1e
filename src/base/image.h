/* Decoding PNG and JPEG files to 8-bit sRGB, through libpng and libjpeg. */
#ifndef EW_BASE_IMAGE_H
#define EW_BASE_IMAGE_H

#include "base/file.h"

#define EW_MAX_TEXTURE_SIDE 8192
#define EW_MAX_TEXTURE_PIXELS ((size_t)1 << 28) /* of all the textures of a model */

/* The text chunk that follows the header of an AOV's PNG, which tells it from a user's own. */
#define EW_PNG_SIGNATURE "Software\0Edgewise"
#define EW_PNG_SIGNATURE_OFFSET 41

/* Adds the image's pixels to `total`, and refuses to decode it if that passes the limit. The name
 * is for messages. */
ew_status ew_image_decode(ew_image *bitmap, size_t *total, ew_arena *arena, ew_bytes file,
                          const char *name, ew_error *error);

#endif
