/* The limits on the sizes of textures. */
#include "base/image.h"

ew_status ew_image_count(size_t *total, uint32_t width, uint32_t height, const char *name,
                         ew_error *error)
{
    if (width > EW_MAX_TEXTURE_SIDE || height > EW_MAX_TEXTURE_SIDE)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                          "the image is over the limit of %d pixels a side", EW_MAX_TEXTURE_SIDE);
    *total += (size_t)width * height;
    if (*total > EW_MAX_TEXTURE_PIXELS)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, name, 0,
                          "the model's textures are over the limit of %zu pixels in all",
                          EW_MAX_TEXTURE_PIXELS);
    return EW_OK;
}
