/* Points eight at a time, and the operations on wide values that the renderer needs. */
#ifndef EW_RENDER_LANES_H
#define EW_RENDER_LANES_H

#include "base/vec.h"
#include "base/wide.h"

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
    ew_wide x, y, z;
} ew_points;

#define EW_TO_FLOATS(ints) __builtin_convertvector(ints, ew_wide)
#define EW_TO_INTS(...) __builtin_convertvector((__VA_ARGS__), ew_wide_bits)

EW_WIDE_INLINE ew_wide ew_splat(float value)
{
    return (ew_wide){value, value, value, value, value, value, value, value};
}

EW_WIDE_INLINE ew_wide ew_choose(ew_wide_bits mask, ew_wide yes, ew_wide no)
{
    return EW_WIDE_SELECT(mask, yes, no);
}

/* C has no choice between vectors, but compilers make one instruction of such a loop. */
#define EW_LANEWISE(name, type, comparison)                                                        \
    EW_WIDE_INLINE type name(type a, type b)                                                       \
    {                                                                                              \
        type result;                                                                               \
        for (int lane = 0; lane < EW_LANES; lane++)                                                \
            result[lane] = a[lane] comparison b[lane] ? a[lane] : b[lane];                         \
        return result;                                                                             \
    }
EW_LANEWISE(ew_wide_min, ew_wide, <)
EW_LANEWISE(ew_wide_max, ew_wide, >)
EW_LANEWISE(ew_bits_min, ew_wide_bits, <)
EW_LANEWISE(ew_bits_max, ew_wide_bits, >)

/* The first lanes, or all, as a set. */
EW_WIDE_INLINE unsigned ew_first_lanes(size_t count)
{
    return count < EW_LANES ? (1u << count) - 1 : EW_ALL_LANES;
}

/* A wide value whose lane k is `of(k)`. Built in registers, unlike one that is set lane by lane. */
#define EW_EACH_LANE(of)                                                                           \
    {                                                                                              \
        of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)                                     \
    }

/* Not-a-number becomes `low`. */
EW_WIDE_INLINE ew_wide ew_wide_clamp(ew_wide a, float low, float high)
{
    return ew_wide_min(ew_wide_max(a, ew_splat(low)), ew_splat(high));
}

/* Whether the sign of any lane is set. */
EW_WIDE_INLINE bool ew_any(ew_wide_bits mask)
{
    return EW_WIDE_SIGNS(mask) != 0;
}

EW_WIDE_INLINE float ew_largest(ew_wide a)
{
    a = ew_wide_max(a, EW_SHUFFLE(ew_wide_bits, a, a, 4, 5, 6, 7, 0, 1, 2, 3));
    a = ew_wide_max(a, EW_SHUFFLE(ew_wide_bits, a, a, 2, 3, 0, 1, 6, 7, 4, 5));
    return ew_max(a[0], a[1]);
}

EW_WIDE_INLINE ew_wide ew_wide_dot(const ew_points *points, ew_vec3 v)
{
    return points->x * v.x + points->y * v.y + points->z * v.z;
}

EW_WIDE_INLINE ew_wide ew_lanewise_dot(const ew_points *a, const ew_points *b)
{
    return a->x * b->x + a->y * b->y + a->z * b->z;
}

/* One row of an affine map. */
EW_WIDE_INLINE ew_wide ew_wide_row(const ew_points *points, const float row[4])
{
    return points->x * row[0] + points->y * row[1] + points->z * row[2] + row[3];
}

EW_WIDE_INLINE ew_vec3 ew_lane(const ew_points *points, size_t lane)
{
    return (ew_vec3){points->x[lane], points->y[lane], points->z[lane]};
}

EW_WIDE_INLINE void ew_set_lane(ew_points *points, size_t lane, ew_vec3 point)
{
    points->x[lane] = point.x;
    points->y[lane] = point.y;
    points->z[lane] = point.z;
}

#endif
