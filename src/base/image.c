/* Tells the format of an image by its magic number, since names often lie. */
#include "base/image_decoder.h"

typedef struct {
    const char *name;
    size_t offset;
    ew_bytes magic;
    ew_status (*decode)(ew_image_job *); /* or NULL, for a format that is only named */
} image_format;

#define MAGIC(text) .magic = {text, sizeof(text) - 1}

static const image_format formats[] = {
    {"PNG", MAGIC("\x89PNG"), ew_decode_png},
    {"JPEG", MAGIC("\xFF\xD8"), ew_decode_jpeg},
    {"WebP", 8, MAGIC("WEBP"), ew_decode_webp},
    {"BMP", MAGIC("BM"), ew_decode_bmp},
    {"AVIF", 4, MAGIC("ftypavi")},
    {"DDS", MAGIC("DDS ")},
    {"GIF", MAGIC("GIF8")},
    {"HEIF", 4, MAGIC("ftyphei")},
    {"JPEG 2000", 4, MAGIC("jP  ")},
    {"JPEG XL", 4, MAGIC("JXL ")},
    {"JPEG XL", MAGIC("\xFF\x0A")},
    {"KTX", MAGIC("\xABKTX 1")},
    {"KTX2", MAGIC("\xABKTX 2")},
    {"OpenEXR", MAGIC("v/1\x01")},
    {"Photoshop", MAGIC("8BPS")},
    {"Radiance HDR", MAGIC("#?R")},
    {"TIFF", MAGIC("II*\0")},
    {"TIFF", MAGIC("MM\0*")},
};

static const image_format *format_of(ew_bytes file)
{
    static const image_format tga = {"TGA", .decode = ew_decode_tga};
    for (const image_format *format = formats; format < formats + EW_COUNT(formats); format++)
        if (file.size >= format->offset + format->magic.size &&
            !memcmp(file.data + format->offset, format->magic.data, format->magic.size))
            return format;
    return ew_is_tga(file) ? &tga : NULL;
}

bool ew_is_png_or_jpeg(ew_bytes file)
{
    const image_format *format = format_of(file);
    return format && (format->decode == ew_decode_png || format->decode == ew_decode_jpeg);
}

ew_status ew_image_decode(ew_image *bitmap, size_t *total, ew_arena *arena, ew_bytes file,
                          const char *name, ew_error *error)
{
    const image_format *format = format_of(file);
    if (!format)
        return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0,
                          "the image is not a PNG, JPEG, WebP, TGA or BMP");
    if (!format->decode)
        return EW_FAIL_AT(error, EW_BAD_INPUT, name, 0,
                          "%s images are not read, only PNG, JPEG, WebP, TGA and BMP",
                          format->name);
    ew_image_job job = {.file = file, format->name, name, total, arena, error};
    EW_TRY(format->decode(&job));
    *bitmap = job.bitmap;
    return EW_OK;
}
