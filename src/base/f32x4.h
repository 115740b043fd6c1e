/* 128-bit SIMD: four float lanes, in the compiler's vector extensions. SSE2 and NEON are in every
 * x86-64 and AArch64 CPU, so there is no run-time dispatch. */
#ifndef EW_BASE_F32X4_H
#define EW_BASE_F32X4_H

#include "base/vec.h"

#include <string.h>

typedef float ew_f32x4 __attribute__((vector_size(16)));
typedef int32_t ew_i32x4 __attribute__((vector_size(16)));

/* Picks lanes from two vectors; `ints` is the vector of integers of their size. Clang lacks GCC's
 * built-in, and GCC has Clang's only from version 12. */
#ifdef __clang__
#define EW_SHUFFLE(ints, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define EW_SHUFFLE(ints, a, b, ...) __builtin_shuffle(a, b, (ints){__VA_ARGS__})
#endif

/* An unaligned load of x, y, z and 0. It reads four bytes past the point, which must be there. */
static inline ew_f32x4 ew_f32x4_load(const ew_vec3 *point)
{
    ew_f32x4 lanes;
    memcpy(&lanes, point, sizeof lanes);
    return (ew_f32x4)((ew_i32x4)lanes & (ew_i32x4){-1, -1, -1, 0});
}

static inline ew_f32x4 ew_f32x4_abs(ew_f32x4 a)
{
    return (ew_f32x4)((ew_i32x4)a & INT32_MAX);
}

static inline ew_f32x4 ew_f32x4_select(ew_i32x4 mask, ew_f32x4 yes, ew_f32x4 no)
{
    return (ew_f32x4)((mask & (ew_i32x4)yes) | (~mask & (ew_i32x4)no));
}

/* A movemask: bit k is the sign of lane k. */
static inline unsigned ew_i32x4_signs(ew_i32x4 mask)
{
#ifdef __SSE__
    return (unsigned)__builtin_ia32_movmskps((ew_f32x4)mask);
#else
    ew_i32x4 bits = mask >> 31 & (ew_i32x4){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

static inline ew_f32x4 ew_f32x4_sqrt(ew_f32x4 a)
{
    return (ew_f32x4){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

/* Four 3D vectors as a structure of arrays (SoA). */
typedef struct {
    ew_f32x4 x, y, z;
} ew_vec3x4;

static inline ew_vec3x4 ew_f32x4_transpose(ew_f32x4 a, ew_f32x4 b, ew_f32x4 c, ew_f32x4 d)
{
    ew_f32x4 ab_low = EW_SHUFFLE(ew_i32x4, a, b, 0, 4, 1, 5);
    ew_f32x4 cd_low = EW_SHUFFLE(ew_i32x4, c, d, 0, 4, 1, 5);
    ew_f32x4 ab_high = EW_SHUFFLE(ew_i32x4, a, b, 2, 6, 3, 7);
    ew_f32x4 cd_high = EW_SHUFFLE(ew_i32x4, c, d, 2, 6, 3, 7);
    return (ew_vec3x4){EW_SHUFFLE(ew_i32x4, ab_low, cd_low, 0, 1, 4, 5),
                       EW_SHUFFLE(ew_i32x4, ab_low, cd_low, 2, 3, 6, 7),
                       EW_SHUFFLE(ew_i32x4, ab_high, cd_high, 0, 1, 4, 5)};
}

static inline ew_f32x4 ew_vec3x4_dot(ew_vec3x4 a, ew_vec3x4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ew_vec3x4 ew_vec3x4_cross(ew_vec3x4 a, ew_vec3x4 b)
{
    return (ew_vec3x4){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif
