/* Pictures as PNG files. */
#include "write/png.h"

#include "base/png_encoder.h"
#include "scene/camera.h"

ew_status ew_png_write_signed(FILE *stream, const ew_image *image, bool is_signed, uint32_t threads,
                              ew_error *error)
{
    EW_TRY(ew_check_image_size(image->width, image->height, error));
    return ew_png_deflate(stream, image, (ew_png_options){threads, .is_signed = is_signed}, error);
}

ew_status ew_png_write_parallel(FILE *stream, const ew_image *image, uint32_t threads,
                                ew_error *error)
{
    return ew_png_write_signed(stream, image, false, threads, error);
}

ew_status ew_png_write(FILE *stream, const ew_image *image, ew_error *error)
{
    return ew_png_write_parallel(stream, image, 1, error);
}

ew_status ew_png_encode(ew_bytes *file, ew_arena *arena, const ew_image *image, ew_error *error)
{
    EW_TRY(ew_check_image_size(image->width, image->height, error));
    return ew_png_encode_with(file, arena, image, (ew_png_options){.threads = 1}, error);
}
