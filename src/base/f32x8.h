/* 256-bit SIMD: eight float lanes, in the compiler's vector extensions. That is one AVX2 register,
 * or two of SSE2 or NEON. A kernel is written once, and compiled for each instruction set. */
#ifndef EW_BASE_F32X8_H
#define EW_BASE_F32X8_H

#include "base/f32x4.h"

#define EW_LANES 8
#define EW_ALL_LANES ((1u << EW_LANES) - 1)

/* These need only a float's alignment, so they may lie in arenas and in caches. */
typedef float ew_f32x8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t ew_i32x8 __attribute__((vector_size(32), aligned(4), may_alias));

/* Function multiversioning, dispatched at load time. What a kernel calls must be EW_SIMD_INLINE. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__ && !defined __SANITIZE_THREAD__
#define EW_SIMD_KERNEL __attribute__((target_clones("avx2", "default")))
#else
#define EW_SIMD_KERNEL
#endif
#define EW_SIMD_INLINE static inline __attribute__((always_inline))

/* These are macros because the ABI for 256-bit arguments differs with and without AVX. Masks come
 * from sign bits, because GCC makes 256-bit comparisons scalar on a 128-bit target. */
#define EW_F32X8_ABS(value) ((ew_f32x8)((ew_i32x8)(value)&INT32_MAX))
#define EW_F32X8_NEGATIVE(value) ((ew_i32x8)(value) >> 31) /* all ones or all zeros */
#define EW_F32X8_SELECT(mask, yes, no)                                                             \
    ((ew_f32x8)(((mask) & (ew_i32x8)(yes)) | (~(mask) & (ew_i32x8)(no))))
#define EW_F32X8_SIGNS(value) ew_f32x8_signs(&(ew_f32x8_lanes){.bits = (ew_i32x8)(value)})

typedef union {
    ew_i32x8 bits;
    ew_f32x4 halves[2];
} ew_f32x8_lanes;

/* A movemask: bit k is the sign of lane k. */
EW_SIMD_INLINE unsigned ew_f32x8_signs(const ew_f32x8_lanes *lanes)
{
#ifdef __SSE__
    return (unsigned)(__builtin_ia32_movmskps(lanes->halves[0]) |
                      __builtin_ia32_movmskps(lanes->halves[1]) << 4);
#else
    unsigned signs = 0;
    for (int lane = 0; lane < EW_LANES; lane++)
        signs |= (unsigned)(lanes->bits[lane] < 0) << lane;
    return signs;
#endif
}

/* Stores a 3D vector in one lane of a structure of arrays. */
static inline void ew_set_axes(ew_f32x8 axes[3], int lane, ew_vec3 value)
{
    axes[0][lane] = value.x;
    axes[1][lane] = value.y;
    axes[2][lane] = value.z;
}

/* Removes the lowest lane from a bit mask that is not 0, and returns it. */
EW_SIMD_INLINE unsigned ew_take_lane(unsigned *lanes)
{
    unsigned lane = (unsigned)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

#endif
