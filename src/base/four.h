/* Four floats at once. Every 64-bit CPU has such registers, so nothing is chosen at run time. */
#ifndef EW_BASE_FOUR_H
#define EW_BASE_FOUR_H

#include "base/vec.h"

#include <string.h>

typedef float ew_four __attribute__((vector_size(16)));
typedef int32_t ew_four_ints __attribute__((vector_size(16)));

/* Picks lanes from two vectors; `ints` is the vector of integers of their size. Clang lacks GCC's
 * built-in, and GCC has Clang's only from version 12. */
#ifdef __clang__
#define EW_SHUFFLE(ints, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define EW_SHUFFLE(ints, a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
#endif

/* Reads four bytes past the point, which must be there. The last lane means nothing. */
static inline ew_four ew_four_load(const ew_vec3 *point)
{
    ew_four lanes;
    memcpy(&lanes, point, sizeof lanes);
    return (ew_four)((ew_four_ints)lanes & (ew_four_ints){-1, -1, -1, 0});
}

static inline ew_four ew_four_abs(ew_four a)
{
    return (ew_four)((ew_four_ints)a & INT32_MAX);
}

static inline ew_four ew_four_select(ew_four_ints mask, ew_four yes, ew_four no)
{
    return (ew_four)((mask & (ew_four_ints)yes) | (~mask & (ew_four_ints)no));
}

static inline ew_four ew_four_sqrt(ew_four a)
{
    return (ew_four){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

/* Four vectors, with each axis in one register. */
typedef struct {
    ew_four x, y, z;
} ew_four_vec3;

static inline ew_four_vec3 ew_four_transpose(ew_four a, ew_four b, ew_four c, ew_four d)
{
    ew_four ab_low = EW_SHUFFLE(ew_four_ints, a, b, 0, 4, 1, 5);
    ew_four cd_low = EW_SHUFFLE(ew_four_ints, c, d, 0, 4, 1, 5);
    ew_four ab_high = EW_SHUFFLE(ew_four_ints, a, b, 2, 6, 3, 7);
    ew_four cd_high = EW_SHUFFLE(ew_four_ints, c, d, 2, 6, 3, 7);
    return (ew_four_vec3){EW_SHUFFLE(ew_four_ints, ab_low, cd_low, 0, 1, 4, 5),
                          EW_SHUFFLE(ew_four_ints, ab_low, cd_low, 2, 3, 6, 7),
                          EW_SHUFFLE(ew_four_ints, ab_high, cd_high, 0, 1, 4, 5)};
}

static inline ew_four ew_four_dot(ew_four_vec3 a, ew_four_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

#endif
