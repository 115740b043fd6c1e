#include "base/image.h"

#include <png.h>

static ew_status decode(ew_bitmap *bitmap, ew_arena *arena, png_image *image, ew_bytes png,
                        const char *name, ew_error *error)
{
    if (png_image_begin_read_from_memory(image, png.data, png.size)) {
        if (image->width > EW_MAX_TEXTURE_SIDE || image->height > EW_MAX_TEXTURE_SIDE)
            return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                              "the image is over the limit of %d pixels a side",
                              EW_MAX_TEXTURE_SIDE);
        *bitmap = (ew_bitmap){.width = image->width, .height = image->height};
        EW_NEW(bitmap->pixels, arena, (size_t)image->width * image->height);
        image->format = PNG_FORMAT_RGBA;
        image->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        if (png_image_finish_read(image, NULL, bitmap->pixels, 0, NULL))
            return EW_OK;
    }
    return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0, "not a sound PNG image (%s)", image->message);
}

ew_status ew_png_decode(ew_bitmap *bitmap, ew_arena *arena, ew_bytes png, const char *name,
                        ew_error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    ew_status status = decode(bitmap, arena, &image, png, name, error);
    png_image_free(&image);
    return status;
}
