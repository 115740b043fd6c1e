/* Trimming pictures. The search for bounds reads only the pixels outside them. */
#include "base/pixels.h"

/* Pixels that are compared at once, with no branch. */
#define STRETCH 16

typedef struct {
    uint32_t value, mask;
} blank_pixel;

static bool are_blank(const ew_rgba *pixels, int count, blank_pixel blank)
{
    uint32_t differences = 0;
    for (int i = 0; i < count; i++)
        differences |= ew_pixel_bits(pixels[i]) ^ blank.value;
    return !(differences & blank.mask);
}

/* The first pixel before `end` that is not blank, or `end`. */
static uint32_t skip_right(const ew_rgba *row, uint32_t end, blank_pixel blank)
{
    uint32_t x = 0;
    while (x + STRETCH <= end && are_blank(row + x, STRETCH, blank))
        x += STRETCH;
    while (x < end && are_blank(row + x, 1, blank))
        x++;
    return x;
}

/* Where the blank end of a row starts, or `start` if that is further right. */
static uint32_t skip_left(const ew_rgba *row, uint32_t start, uint32_t width, blank_pixel blank)
{
    uint32_t x = width;
    while (x >= start + STRETCH && are_blank(row + x - STRETCH, STRETCH, blank))
        x -= STRETCH;
    while (x > start && are_blank(row + x - 1, 1, blank))
        x--;
    return x;
}

ew_region ew_image_bounds(const ew_image *image, ew_rgba background)
{
    blank_pixel blank = {ew_pixel_bits(background),
                         background.a ? UINT32_MAX : ew_pixel_bits((ew_rgba){.a = 255})};
    uint32_t width = image->width, top = 0, bottom = image->height, left = width, right = 0;
    while (top < bottom && skip_right(ew_image_row(image, top), width, blank) == width)
        top++;
    if (top == bottom)
        return (ew_region){0};
    while (skip_right(ew_image_row(image, bottom - 1), width, blank) == width)
        bottom--;
    for (uint32_t y = top; y < bottom; y++) {
        left = skip_right(ew_image_row(image, y), left, blank);
        right = skip_left(ew_image_row(image, y), right, width, blank);
    }
    return (ew_region){left, top, right - left, bottom - top};
}

ew_status ew_image_crop(ew_image *image, ew_region region, ew_error *error)
{
    if (!region.width || !region.height || (uint64_t)region.x + region.width > image->width ||
        (uint64_t)region.y + region.height > image->height)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the region to keep is not within the picture");
    for (uint32_t y = 0; y < region.height; y++)
        memmove(image->pixels + (size_t)y * region.width,
                ew_image_row(image, region.y + y) + region.x, region.width * sizeof(ew_rgba));
    image->width = region.width;
    image->height = region.height;
    return EW_OK;
}
