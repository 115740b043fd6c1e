/* An LSD radix sort of 32-bit keys, and Morton (Z-order) codes. */
#ifndef EW_BASE_SORT_H
#define EW_BASE_SORT_H

#include "base/arena.h"

typedef struct {
    uint32_t key, value;
} ew_keyed;

/* A stable sort by key. `scratch` is rewound. */
ew_status ew_sort_keyed(ew_keyed *items, size_t count, ew_arena *scratch);

/* Quantises a number from 0 to 1 to ten bits, and spreads them to every third bit. */
static inline uint32_t ew_morton_axis(float fraction)
{
    uint32_t bits = fraction > 0 ? fraction < 1 ? (uint32_t)(fraction * 1024) : 1023 : 0;
    bits = (bits | bits << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
}

/* The 30-bit Morton code of a point in the unit cube. */
static inline uint32_t ew_morton(ew_vec3 point)
{
    return ew_morton_axis(point.x) << 2 | ew_morton_axis(point.y) << 1 | ew_morton_axis(point.z);
}

#endif
