/* Eight lanes at a time. A kernel is written once, and compiled for each kind of CPU. */
#ifndef EW_RENDER_WIDE_H
#define EW_RENDER_WIDE_H

#include "base/vec.h"

/* Vectors are passed only to functions that are inlined, so their calling convention is moot. */
#pragma GCC diagnostic ignored "-Wpsabi"

#define EW_LANES 8
#define EW_INLINE static inline __attribute__((always_inline, unused))

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define EW_KERNEL __attribute__((target_clones("avx2", "default")))
#else
#define EW_KERNEL
#endif

/* Asks for a function's loops to be vectorised even where their lengths are not known. */
#ifdef __clang__
#define EW_VECTORISED
#else
#define EW_VECTORISED __attribute__((optimize("O3")))
#endif

typedef float ew_floats __attribute__((vector_size(32), aligned(16), may_alias));
typedef int32_t ew_ints __attribute__((vector_size(32), aligned(16), may_alias));

typedef struct {
    ew_floats x, y, z;
} ew_points;

#define EW_TO_INTS(floats) __builtin_convertvector(floats, ew_ints)

EW_INLINE ew_floats ew_splat(float value)
{
    return (ew_floats){value, value, value, value, value, value, value, value};
}

EW_INLINE ew_floats ew_choose(ew_ints mask, ew_floats yes, ew_floats no)
{
    return (ew_floats)((mask & (ew_ints)yes) | (~mask & (ew_ints)no));
}

EW_INLINE ew_floats ew_wide_min(ew_floats a, ew_floats b)
{
    return ew_choose(a < b, a, b);
}

EW_INLINE ew_floats ew_wide_max(ew_floats a, ew_floats b)
{
    return ew_choose(a > b, a, b);
}

/* Not-a-number becomes `low`. */
EW_INLINE ew_floats ew_wide_clamp(ew_floats a, float low, float high)
{
    return ew_wide_min(ew_wide_max(a, ew_splat(low)), ew_splat(high));
}

EW_INLINE bool ew_any(ew_ints mask)
{
    typedef uint64_t quarters __attribute__((vector_size(32)));
    quarters all = (quarters)mask;
    all |= __builtin_shufflevector(all, all, 2, 3, 0, 1);
    return (all[0] | all[1]) != 0;
}

EW_INLINE float ew_largest(ew_floats a)
{
    a = ew_wide_max(a, __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = ew_wide_max(a, __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return ew_max(a[0], a[1]);
}

EW_INLINE ew_floats ew_wide_dot(const ew_points *points, ew_vec3 v)
{
    return points->x * v.x + points->y * v.y + points->z * v.z;
}

EW_INLINE ew_floats ew_lanewise_dot(const ew_points *a, const ew_points *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* One row of an affine map. */
EW_INLINE ew_floats ew_wide_row(const ew_points *points, const float row[4])
{
    return points->x * row[0] + points->y * row[1] + points->z * row[2] + row[3];
}

EW_INLINE ew_vec3 ew_lane(const ew_points *points, size_t lane)
{
    return (ew_vec3){points->x[lane], points->y[lane], points->z[lane]};
}

EW_INLINE void ew_set_lane(ew_points *points, size_t lane, ew_vec3 point)
{
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
}

#endif
