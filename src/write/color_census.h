/* The distinct colours of a picture, in a hash table with linear probing. */
#ifndef EW_WRITE_COLOR_CENSUS_H
#define EW_WRITE_COLOR_CENSUS_H

#include "base/arena.h"
#include "base/pixels.h"

typedef struct {
    ew_rgba *colors; /* in the order in which they were met */
    uint32_t count, most;
    uint32_t *slots; /* 1 + a place in `colors`, or 0 */
    int slot_bits;
} ew_color_census;

static inline ew_status ew_census_start(ew_color_census *census, ew_arena *arena, uint32_t most)
{
    *census = (ew_color_census){.most = most, .slot_bits = 33 - __builtin_clz(most)};
    EW_NEW(census->colors, arena, most);
    EW_NEW_ZEROED(census->slots, arena, (size_t)1 << census->slot_bits);
    return EW_OK;
}

/* The place of a colour, which is added if it is new; EW_NONE if there is no room for it. */
static inline uint32_t ew_census_place(ew_color_census *census, ew_rgba color)
{
    uint32_t bits = ew_pixel_bits(color), at = bits * 0x9E3779B1U >> (32 - census->slot_bits);
    for (; census->slots[at]; at = (at + 1) & ((1U << census->slot_bits) - 1))
        if (ew_pixel_bits(census->colors[census->slots[at] - 1]) == bits)
            return census->slots[at] - 1;
    if (census->count == census->most)
        return EW_NONE;
    census->colors[census->count++] = color;
    census->slots[at] = census->count;
    return census->count - 1;
}

/* How many pixels have the colour of the first, so that it need be looked up only once. */
static inline uint32_t ew_run_length(const ew_rgba *pixels, size_t most)
{
    uint32_t length = 1;
    while (length + 2 <= most && !memcmp(pixels + length - 1, pixels + length, 2 * sizeof *pixels))
        length += 2;
    return length + (length < most && ew_pixel_bits(pixels[length]) == ew_pixel_bits(*pixels));
}

#endif
