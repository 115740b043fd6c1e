#include "render/shade/resolve.h"

#include "base/f32x8.h"

#include <assert.h>
#include <string.h>

#define EVEN_BYTES 0x00FF00FFu

/* Asks for a function's loops to be vectorised even where their lengths are not known. */
#ifdef __clang__
#define VECTORISED
#else
#define VECTORISED __attribute__((optimize("O3")))
#endif

void ew_fill_pixels(const ew_image *image, ew_rect rect, ew_rgba color)
{
    if (ew_rect_is_empty(rect))
        return;
    size_t width = (size_t)(rect.right - rect.left);
    ew_rgba *first = &image->pixels[(size_t)rect.top * image->width + (size_t)rect.left];
    for (size_t x = 0; x < width; x++)
        first[x] = color;
    for (int32_t y = 1; y < rect.bottom - rect.top; y++)
        memcpy(first + (size_t)y * image->width, first, width * sizeof *first);
}

/* Takes sums over `count` samples, two channels to a word, where some of the background shows. */
static ew_rgba over_background(uint32_t red_blue, uint32_t green_alpha, uint32_t count,
                               ew_rgba background)
{
    float covered = (float)(green_alpha >> 16);
    float behind = (255.0f * count - covered) * background.a / 255;
    float by_alpha = 255 / (covered + behind);
    float sums[] = {red_blue & 0xFFFF, green_alpha & 0xFFFF, red_blue >> 16};
    uint8_t channels[] = {background.r, background.g, background.b};
    for (int c = 0; c < 3; c++)
        channels[c] =
            (uint8_t)ew_min((sums[c] + behind * channels[c] / 255) * by_alpha + 0.5f, 255);
    return (ew_rgba){channels[0], channels[1], channels[2],
                     (uint8_t)((covered + behind) / count + 0.5f)};
}

/* The first loop has no branches, so that it is vectorised; the second mends the few pixels that
 * are neither empty nor opaque. */
EW_SIMD_INLINE void resolve_row(ew_rgba *restrict pixels, size_t width,
                                const uint32_t *restrict samples, size_t factor, ew_rgba background)
{
    uint32_t red_blue[EW_TILE_SIDE], green_alpha[EW_TILE_SIDE], words[EW_TILE_SIDE];
    uint32_t count = (uint32_t)(factor * factor), opaque = 255 * count, empty, partial = 0;
    memcpy(&empty, &background, sizeof empty);
    for (size_t x = 0; x < width; x++) {
        uint32_t even = 0, odd = 0;
        for (size_t down = 0; down < factor; down++)
            for (size_t across = 0; across < factor; across++) {
                uint32_t sample = samples[(down * width + x) * factor + across];
                even += sample & EVEN_BYTES;
                odd += sample >> 8 & EVEN_BYTES;
            }
        red_blue[x] = even;
        green_alpha[x] = odd;
        uint32_t mean = ((even & 0xFFFF) + count / 2) / count |
                        ((odd & 0xFFFF) + count / 2) / count << 8 |
                        ((even >> 16) + count / 2) / count << 16 | 0xFF000000u;
        words[x] = odd >> 16 ? mean : empty;
        partial |= (odd >> 16) - 1 < opaque - 1;
    }
    memcpy(pixels, words, width * sizeof *pixels);
    for (size_t x = 0; partial && x < width; x++)
        if ((green_alpha[x] >> 16) - 1 < opaque - 1)
            pixels[x] = over_background(red_blue[x], green_alpha[x], count, background);
}

EW_SIMD_KERNEL VECTORISED void ew_resolve(const ew_image *image, ew_rect rect,
                                          const uint32_t *samples, size_t factor,
                                          ew_rgba background)
{
    size_t width = (size_t)(rect.right - rect.left);
    assert(factor > 0 && factor * factor <= EW_MAX_SAMPLES && width * factor <= EW_TILE_SIDE);
    for (int32_t y = rect.top; y < rect.bottom; y++, samples += width * factor * factor) {
        ew_rgba *row = &image->pixels[(size_t)y * image->width + (size_t)rect.left];
        if (factor == 2) /* the usual case, compiled with its constant */
            resolve_row(row, width, samples, 2, background);
        else
            resolve_row(row, width, samples, factor, background);
    }
}
