/* Points eight at a time, and the operations on wide values that the renderer needs. */
#ifndef EW_RENDER_RASTER_LANES_H
#define EW_RENDER_RASTER_LANES_H

#include "base/f32x8.h"
#include "base/vec.h"

/* Wide values are passed only to functions that are inlined, so their calling convention is moot.
 */
#pragma GCC diagnostic ignored "-Wpsabi"

/* Asks for a function's loops to be vectorised even where their lengths are not known. */
#ifdef __clang__
#define EW_VECTORISED
#else
#define EW_VECTORISED __attribute__((optimize("O3")))
#endif

typedef struct {
    ew_f32x8 x, y, z;
} ew_vec3x8;

#define EW_TO_FLOATS(ints) __builtin_convertvector(ints, ew_f32x8)
#define EW_TO_INTS(...) __builtin_convertvector((__VA_ARGS__), ew_i32x8)

EW_SIMD_INLINE ew_f32x8 ew_splat(float value)
{
    return (ew_f32x8){value, value, value, value, value, value, value, value};
}

EW_SIMD_INLINE ew_f32x8 ew_choose(ew_i32x8 mask, ew_f32x8 yes, ew_f32x8 no)
{
    return EW_F32X8_SELECT(mask, yes, no);
}

/* C has no choice between vectors, but compilers make one instruction of such a loop. */
#define EW_LANEWISE(name, type, comparison)                                                        \
    EW_SIMD_INLINE type name(type a, type b)                                                       \
    {                                                                                              \
        type result;                                                                               \
        for (int lane = 0; lane < EW_LANES; lane++)                                                \
            result[lane] = a[lane] comparison b[lane] ? a[lane] : b[lane];                         \
        return result;                                                                             \
    }
EW_LANEWISE(ew_f32x8_min, ew_f32x8, <)
EW_LANEWISE(ew_f32x8_max, ew_f32x8, >)
EW_LANEWISE(ew_i32x8_min, ew_i32x8, <)
EW_LANEWISE(ew_i32x8_max, ew_i32x8, >)

/* The first lanes, or all, as a set. */
EW_SIMD_INLINE unsigned ew_first_lanes(size_t count)
{
    return count < EW_LANES ? (1u << count) - 1 : EW_ALL_LANES;
}

/* A wide value whose lane k is `of(k)`. Built in registers, unlike one that is set lane by lane. */
#define EW_EACH_LANE(of)                                                                           \
    {                                                                                              \
        of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)                                     \
    }

/* Not-a-number becomes `low`. */
EW_SIMD_INLINE ew_f32x8 ew_f32x8_clamp(ew_f32x8 a, float low, float high)
{
    return ew_f32x8_min(ew_f32x8_max(a, ew_splat(low)), ew_splat(high));
}

/* Whether the sign of any lane is set. */
EW_SIMD_INLINE bool ew_any(ew_i32x8 mask)
{
    return EW_F32X8_SIGNS(mask) != 0;
}

EW_SIMD_INLINE float ew_largest(ew_f32x8 a)
{
    a = ew_f32x8_max(a, EW_SHUFFLE(ew_i32x8, a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = ew_f32x8_max(a, EW_SHUFFLE(ew_i32x8, a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return ew_max(a[0], a[1]);
}

EW_SIMD_INLINE ew_f32x8 ew_f32x8_dot(const ew_vec3x8 *points, ew_vec3 v)
{
    return points->x * v.x + points->y * v.y + points->z * v.z;
}

EW_SIMD_INLINE ew_f32x8 ew_lanewise_dot(const ew_vec3x8 *a, const ew_vec3x8 *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* One row of an affine map. */
EW_SIMD_INLINE ew_f32x8 ew_f32x8_row(const ew_vec3x8 *points, const float row[4])
{
    return points->x * row[0] + points->y * row[1] + points->z * row[2] + row[3];
}

EW_SIMD_INLINE ew_vec3 ew_lane(const ew_vec3x8 *points, size_t lane)
{
    return (ew_vec3){points->x[lane], points->y[lane], points->z[lane]};
}

EW_SIMD_INLINE void ew_set_lane(ew_vec3x8 *points, size_t lane, ew_vec3 point)
{
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
}

#endif
