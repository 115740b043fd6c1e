/* 256-bit SIMD: eight float lanes, in the compiler's vector extensions. That is one AVX2 register,
 * or two of SSE2 or NEON. A kernel is written once, and compiled for each instruction set.
 *
 * A function is named for the type that it works on. `lanes` is a mask with a bit for each lane. */
#ifndef EW_BASE_F32X8_H
#define EW_BASE_F32X8_H

#include "base/f32x4.h"

#define EW_LANES 8
#define EW_ALL_LANES ((1u << EW_LANES) - 1)
#define EW_LANE_NUMBERS ((ew_i32x8){0, 1, 2, 3, 4, 5, 6, 7})

/* These need only a float's alignment, so they may lie in arenas and in caches. */
typedef float ew_f32x8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t ew_i32x8 __attribute__((vector_size(32), aligned(4), may_alias));

/* Function multiversioning, dispatched at load time. What a kernel calls must be EW_SIMD_INLINE.
 * Only its definition is marked. AVX-512 gives these vectors twice the registers; GCC 11 cannot
 * dispatch on it. */
#if !defined __x86_64__ || !defined __GLIBC__ || defined __clang__ || defined __SANITIZE_THREAD__
#define EW_SIMD_KERNEL
#elif __GNUC__ >= 12
#define EW_SIMD_KERNEL __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define EW_SIMD_KERNEL __attribute__((target_clones("avx2", "default")))
#endif
#define EW_SIMD_INLINE static inline __attribute__((always_inline))

/* The ABI of 256-bit arguments depends on AVX, but only inlined functions get them. */
#pragma GCC diagnostic ignored "-Wpsabi"

/* ---- Masks ---- */

/* Masks come from sign bits, because GCC makes 256-bit comparisons scalar on a 128-bit target. */
#define EW_F32X8_NEGATIVE(value) ((ew_i32x8)(value) >> 31) /* all ones or all zeros */
#define EW_F32X8_SIGNS(value) ew_f32x8_signs(&(ew_f32x8_lanes){.bits = (ew_i32x8)(value)})

typedef union {
    ew_i32x8 bits;
    ew_f32x4 halves[2];
} ew_f32x8_lanes;

/* A movemask: bit k is the sign of lane k. */
EW_SIMD_INLINE unsigned ew_f32x8_signs(const ew_f32x8_lanes *lanes)
{
    return ew_i32x4_signs((ew_i32x4)lanes->halves[0]) | ew_i32x4_signs((ew_i32x4)lanes->halves[1])
                                                            << 4;
}

EW_SIMD_INLINE bool ew_i32x8_any(ew_i32x8 mask)
{
    return EW_F32X8_SIGNS(mask) != 0;
}

EW_SIMD_INLINE ew_i32x8 ew_i32x8_select(ew_i32x8 mask, ew_i32x8 yes, ew_i32x8 no)
{
    return (mask & yes) | (~mask & no);
}

EW_SIMD_INLINE ew_f32x8 ew_f32x8_select(ew_i32x8 mask, ew_f32x8 yes, ew_f32x8 no)
{
    return (ew_f32x8)ew_i32x8_select(mask, (ew_i32x8)yes, (ew_i32x8)no);
}

/* The bit mask of so many lanes, or of all. */
EW_SIMD_INLINE unsigned ew_lanes_first(size_t count)
{
    return count < EW_LANES ? (1u << count) - 1 : EW_ALL_LANES;
}

/* Removes the lowest lane from a bit mask that is not 0, and returns it. */
EW_SIMD_INLINE unsigned ew_lanes_take(unsigned *lanes)
{
    unsigned lane = (unsigned)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

/* For stream compaction: the members of each mask of lanes in order, four bits apiece. */
extern const uint32_t ew_lane_orders[1 << EW_LANES];

/* The order for ew_f32x8_permute that brings those lanes to the front. */
EW_SIMD_INLINE ew_i32x8 ew_lanes_order(unsigned lanes)
{
    return ((ew_i32x8){0} + (int32_t)ew_lane_orders[lanes]) >>
           (ew_i32x8){0, 4, 8, 12, 16, 20, 24, 28};
}

/* ---- Arithmetic ---- */

#define EW_F32X8_ABS(value) ((ew_f32x8)((ew_i32x8)(value)&INT32_MAX))
#define EW_TO_FLOATS(ints) __builtin_convertvector(ints, ew_f32x8)
#define EW_TO_INTS(...) __builtin_convertvector((__VA_ARGS__), ew_i32x8)

/* By way of an integer: of eight floats, GCC may make eight insertions and not one broadcast. */
EW_SIMD_INLINE ew_f32x8 ew_f32x8_splat(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (ew_f32x8)((ew_i32x8){0} + bits);
}

/* A gather: lane k is `of(k)`. Unlike a value that is set lane by lane, it stays in registers. */
#define EW_EACH_LANE(of)                                                                           \
    {                                                                                              \
        of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)                                     \
    }

/* C has no ?: for vectors, but compilers make one instruction of such a loop. At -O3, GCC would
 * unroll it first, and then may leave it scalar. */
#ifdef __clang__
#define EW_NOT_UNROLLED
#else
#define EW_NOT_UNROLLED _Pragma("GCC unroll 1")
#endif
#define EW_LANEWISE(name, type, comparison)                                                        \
    EW_SIMD_INLINE type name(type a, type b)                                                       \
    {                                                                                              \
        type result;                                                                               \
        EW_NOT_UNROLLED                                                                            \
        for (int lane = 0; lane < EW_LANES; lane++)                                                \
            result[lane] = a[lane] comparison b[lane] ? a[lane] : b[lane];                         \
        return result;                                                                             \
    }
EW_LANEWISE(ew_f32x8_min, ew_f32x8, <)
EW_LANEWISE(ew_f32x8_max, ew_f32x8, >)
EW_LANEWISE(ew_i32x8_min, ew_i32x8, <)
EW_LANEWISE(ew_i32x8_max, ew_i32x8, >)

/* NaN becomes `low`. */
EW_SIMD_INLINE ew_f32x8 ew_f32x8_clamp(ew_f32x8 a, float low, float high)
{
    return ew_f32x8_min(ew_f32x8_max(a, ew_f32x8_splat(low)), ew_f32x8_splat(high));
}

EW_SIMD_INLINE ew_f32x8 ew_f32x8_sqrt(ew_f32x8 a)
{
#pragma GCC unroll 8 /* or Clang leaves it scalar */
    for (int lane = 0; lane < EW_LANES; lane++)
        a[lane] = sqrtf(a[lane]);
    return a;
}

/* The horizontal maximum. */
EW_SIMD_INLINE float ew_f32x8_reduce_max(ew_f32x8 a)
{
    a = ew_f32x8_max(a, EW_SHUFFLE(ew_i32x8, a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = ew_f32x8_max(a, EW_SHUFFLE(ew_i32x8, a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return ew_max(a[0], a[1]);
}

EW_SIMD_INLINE float ew_f32x8_reduce_min(ew_f32x8 a)
{
    return -ew_f32x8_reduce_max(-a);
}

/* Only the low three bits of each place count. */
EW_SIMD_INLINE ew_f32x8 ew_f32x8_permute(ew_f32x8 values, ew_i32x8 order)
{
#ifdef __clang__
    ew_f32x8 moved = values;
    for (int lane = 0; lane < EW_LANES; lane++)
        moved[lane] = values[order[lane] & (EW_LANES - 1)];
    return moved;
#else
    return __builtin_shuffle(values, order);
#endif
}

/* Writes those lanes one after another, and returns their number. It needs room for all eight. */
EW_SIMD_INLINE uint32_t ew_i32x8_compress(void *to, ew_i32x8 values, unsigned lanes)
{
    ew_f32x8 moved = ew_f32x8_permute((ew_f32x8)values, ew_lanes_order(lanes));
    memcpy(to, &moved, sizeof moved);
    return (uint32_t)__builtin_popcount(lanes);
}

/* ---- Eight 3D vectors, as a structure of arrays ---- */

typedef struct {
    ew_f32x8 x, y, z;
} ew_vec3x8;

EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_splat(ew_vec3 v)
{
    return (ew_vec3x8){ew_f32x8_splat(v.x), ew_f32x8_splat(v.y), ew_f32x8_splat(v.z)};
}

EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_scale(const ew_vec3x8 *a, ew_f32x8 factor)
{
    return (ew_vec3x8){a->x * factor, a->y * factor, a->z * factor};
}

EW_SIMD_INLINE ew_f32x8 ew_vec3x8_dot_vec3(const ew_vec3x8 *points, ew_vec3 v)
{
    return points->x * v.x + points->y * v.y + points->z * v.z;
}

EW_SIMD_INLINE ew_f32x8 ew_vec3x8_dot(const ew_vec3x8 *a, const ew_vec3x8 *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* One coordinate of the points under an affine map, given its row. */
EW_SIMD_INLINE ew_f32x8 ew_vec3x8_dot_row(const ew_vec3x8 *points, const float row[4])
{
    return points->x * row[0] + points->y * row[1] + points->z * row[2] + row[3];
}

/* a + factor b */
EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_add_scaled(const ew_vec3x8 *a, const ew_vec3x8 *b,
                                              ew_f32x8 factor)
{
    return (ew_vec3x8){a->x + b->x * factor, a->y + b->y * factor, a->z + b->z * factor};
}

EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_transform_vector(const ew_vec3x8 *a, const ew_affine *m)
{
    return (ew_vec3x8){ew_vec3x8_dot_vec3(a, ew_affine_row(m, 0)),
                       ew_vec3x8_dot_vec3(a, ew_affine_row(m, 1)),
                       ew_vec3x8_dot_vec3(a, ew_affine_row(m, 2))};
}

EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_transform(const ew_vec3x8 *a, const ew_affine *m)
{
    return (ew_vec3x8){ew_vec3x8_dot_row(a, m->row[0]), ew_vec3x8_dot_row(a, m->row[1]),
                       ew_vec3x8_dot_row(a, m->row[2])};
}

EW_SIMD_INLINE ew_vec3x8 ew_vec3x8_permute(const ew_vec3x8 *points, ew_i32x8 order)
{
    return (ew_vec3x8){ew_f32x8_permute(points->x, order), ew_f32x8_permute(points->y, order),
                       ew_f32x8_permute(points->z, order)};
}

EW_SIMD_INLINE ew_vec3 ew_vec3x8_get(const ew_vec3x8 *points, size_t lane)
{
    return (ew_vec3){points->x[lane], points->y[lane], points->z[lane]};
}

EW_SIMD_INLINE void ew_vec3x8_set(ew_vec3x8 *points, size_t lane, ew_vec3 point)
{
    /* As floats: GCC takes the setting of a vector's lane for a reading of the others. */
    ((float *)&points->x)[lane] = point.x;
    ((float *)&points->y)[lane] = point.y;
    ((float *)&points->z)[lane] = point.z;
}

/* The same, for code that loops over the axes. */
static inline void ew_axes_set(ew_f32x8 axes[3], int lane, ew_vec3 value)
{
    axes[0][lane] = value.x;
    axes[1][lane] = value.y;
    axes[2][lane] = value.z;
}

#endif
