/* What the decoders of the image formats share. */
#ifndef EW_BASE_IMAGE_DECODER_H
#define EW_BASE_IMAGE_DECODER_H

#include "base/image.h"

typedef struct {
    ew_image bitmap; /* the result */
    ew_bytes file;
    const char *format, *name;
    size_t *total;
    ew_arena *arena;
    ew_error *error;
} ew_image_job;

#define EW_UNSOUND(job, why)                                                                       \
    EW_FAIL_AT((job)->error, EW_BAD_INPUT, (job)->name, 0, "not a sound %s image (%s)",            \
               (job)->format, why)

/* Checks the limits, and makes room for the pixels. */
static inline ew_status ew_image_start(ew_image_job *job, uint32_t width, uint32_t height)
{
    if (!width || !height)
        return EW_UNSOUND(job, "it has no pixels");
    EW_TRY(ew_image_count(job->total, width, height, job->name, job->error));
    job->bitmap = (ew_image){.width = width, .height = height};
    EW_NEW(job->bitmap.pixels, job->arena, (size_t)width * height);
    return EW_OK;
}

/* A little-endian number of up to four bytes. */
static inline uint32_t ew_image_number(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

/* For formats whose writers leave an alpha of zero where they mean none. */
static inline void ew_image_settle_alpha(ew_image *bitmap, bool has_alpha)
{
    size_t count = (size_t)bitmap->width * bitmap->height;
    for (size_t i = 0; has_alpha && i < count; i++)
        if (bitmap->pixels[i].a)
            return;
    for (size_t i = 0; i < count; i++)
        bitmap->pixels[i].a = 255;
}

/* A TGA has no magic number, so every field of its header must make sense. */
bool ew_is_tga(ew_bytes file);

ew_status ew_decode_bmp(ew_image_job *job);
ew_status ew_decode_jpeg(ew_image_job *job);
ew_status ew_decode_png(ew_image_job *job);
ew_status ew_decode_tga(ew_image_job *job);
ew_status ew_decode_webp(ew_image_job *job);

#endif
