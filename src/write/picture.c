/* Pictures in any format: the checks, and the choice of an encoder. */
#include "write/picture.h"

#include "scene/camera.h"

ew_status ew_check_picture_options(const ew_picture_options *options, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if ((unsigned)options->format > EW_PICTURE_JPEG)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such format of picture");
    if (options->quality > EW_BEST_QUALITY || options->effort > EW_MAX_EFFORT)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the quality goes up to %d, and the effort to %d",
                       EW_BEST_QUALITY, EW_MAX_EFFORT);
    return EW_OK;
}

ew_status ew_check_picture_size(const ew_image *image, ew_picture_format format, ew_error *error)
{
    EW_TRY(ew_check_image_size(image->width, image->height, error));
    if (format == EW_PICTURE_WEBP &&
        (image->width > EW_MAX_WEBP_SIDE || image->height > EW_MAX_WEBP_SIDE))
        return EW_FAIL(error, EW_OVER_LIMIT, "a WebP has at most %d pixels a side, not %ux%u",
                       EW_MAX_WEBP_SIDE, image->width, image->height);
    return EW_OK;
}

ew_status ew_picture_write(FILE *stream, const ew_image *image, const ew_picture_options *options,
                           ew_error *error)
{
    EW_TRY(ew_check_picture_options(options, error));
    EW_TRY(ew_check_picture_size(image, options->format, error));
    if (options->format == EW_PICTURE_WEBP)
        return ew_webp_write(stream, image, options, error);
    if (options->format == EW_PICTURE_JPEG)
        return ew_jpeg_write(stream, image, options->quality, error);
    if (options->effort > 1)
        return ew_png_write_compact(stream, image, options->effort, error);
    return ew_png_write_parallel(stream, image, options->threads, error);
}
