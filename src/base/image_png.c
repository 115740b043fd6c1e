/* PNG images, through libpng. */
#include "base/image_decoder.h"

#include <png.h>
#include <stdlib.h>

static ew_status read_pixels(ew_image_job *job, png_image *image, ew_bytes png)
{
    if (png_image_begin_read_from_memory(image, png.data, png.size)) {
        EW_TRY(ew_image_start(job, image->width, image->height));
        image->format = PNG_FORMAT_RGBA;
        image->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        if (png_image_finish_read(image, NULL, job->bitmap.pixels, 0, NULL))
            return EW_OK;
    }
    return EW_UNSOUND(job, image->message);
}

/* Where the type of a PNG's gamma chunk lies, or 0. */
static size_t find_gamma(ew_bytes png)
{
    for (size_t at = 8; at + 8 <= png.size && memcmp(png.data + at + 4, "IDAT", 4) != 0;
         at += 12 + (size_t)png_get_uint_32((png_const_bytep)png.data + at))
        if (!memcmp(png.data + at + 4, "gAMA", 4))
            return at + 4;
    return 0;
}

/* A texture's levels are taken as they are, as glTF requires. libpng's simple interface always
 * applies a gamma chunk, so it gets a copy in which that has another name. */
ew_status ew_decode_png(ew_image_job *job)
{
    ew_bytes png = job->file;
    size_t gamma = find_gamma(png);
    char *copy = NULL;
    if (gamma) {
        EW_ALLOCATED(copy, malloc(png.size));
        png.data = memcpy(copy, png.data, png.size);
        copy[gamma] = 'x';
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    ew_status status = read_pixels(job, &image, png);
    png_image_free(&image);
    free(copy);
    return status;
}
