/* Pictures with fewer colours, which look like the true ones. */
#ifndef EW_WRITE_QUANTIZE_H
#define EW_WRITE_QUANTIZE_H

#include "base/arena.h"
#include "base/pixels.h"

/* On black and on white, no level moves by more. Clear pixels stay clear, and opaque ones opaque.
 */
#define EW_MOST_TOLERANCE 16

/* How a colour looks, in fields of ten bits: its red, green and blue on black, and then on white.
 * The bits above say whether it is clear, opaque or neither. */
typedef uint64_t ew_appearance;

#define EW_IN_EACH_FIELD UINT64_C(0x0004010040100401)
#define EW_OPACITY_SHIFT 60

static inline uint64_t ew_levels_in_fields(ew_rgba color)
{
    return color.r | (uint64_t)color.g << 10 | (uint64_t)color.b << 20;
}

static inline ew_appearance ew_appearance_of(ew_rgba color)
{
    if (color.a == 255)
        return ew_levels_in_fields(color) * (1 + (1 << 30)) | UINT64_C(2) << EW_OPACITY_SHIFT;
    return ew_levels_in_fields(ew_pixel_over(color, 0)) |
           ew_levels_in_fields(ew_pixel_over(color, 255)) << 30 |
           (uint64_t)(color.a > 0) << EW_OPACITY_SHIFT;
}

/* Compares all fields at once: the top bit of each survives unless a difference is too great. */
static inline bool ew_look_alike(ew_appearance a, ew_appearance b, uint32_t tolerance)
{
    uint64_t tops = 512 * EW_IN_EACH_FIELD, room = tops + tolerance * EW_IN_EACH_FIELD;
    return ((room + a - b) & (room + b - a) & tops) == tops && !((a ^ b) >> EW_OPACITY_SHIFT);
}

typedef struct {
    ew_image truth;
    uint8_t *tolerances; /* for each pixel, in levels */
    uint16_t *indices;   /* for each pixel */
    ew_rgba *colors;
    ew_appearance *appearances; /* of the colours */
    uint32_t color_count;       /* 0 for a picture that has too many, as a photograph does */
} ew_indexed_image;

/* The result refers to the image's pixels. */
ew_status ew_quantize(ew_indexed_image *indexed, ew_arena *arena, const ew_image *image);

/* Whether that colour could stand for a pixel unseen. */
static inline bool ew_pixel_accepts(const ew_indexed_image *image, size_t pixel, uint16_t index)
{
    return image->indices[pixel] == index ||
           ew_look_alike(ew_appearance_of(image->truth.pixels[pixel]), image->appearances[index],
                         image->tolerances[pixel]);
}

#endif
