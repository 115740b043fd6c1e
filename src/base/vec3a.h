/* A 3D vector that is padded to one SIMD register, for geometry that cannot be done in batches. It
 * adds and scales with C's operators, and gives the same results as an ew_vec3. */
#ifndef EW_BASE_VEC3A_H
#define EW_BASE_VEC3A_H

#include "base/f32x4.h"

typedef ew_f32x4 ew_vec3a; /* the last lane means nothing */

#define EW_SWIZZLE(a, x, y, z)                                                                     \
    ((ew_f32x4)EW_SHUFFLE(ew_i32x4, (ew_i32x4)(a), (ew_i32x4)(a), x, y, z, 3))

static inline ew_vec3a ew_pad3(ew_vec3 a)
{
    return (ew_vec3a){a.x, a.y, a.z};
}

static inline ew_vec3 ew_unpad3(ew_vec3a a)
{
    return (ew_vec3){a[0], a[1], a[2]};
}

static inline float ew_dot3(ew_vec3a a, ew_vec3a b)
{
    ew_vec3a products = a * b;
    return (products + EW_SWIZZLE(products, 1, 2, 0) + EW_SWIZZLE(products, 2, 0, 1))[0];
}

/* With each of four. */
static inline ew_f32x4 ew_dot3x4(ew_vec3a a, ew_vec3x4 b)
{
    return b.x * a[0] + b.y * a[1] + b.z * a[2];
}

static inline ew_vec3a ew_cross3(ew_vec3a a, ew_vec3a b)
{
    ew_vec3a turned = a * EW_SWIZZLE(b, 1, 2, 0) - EW_SWIZZLE(a, 1, 2, 0) * b;
    return EW_SWIZZLE(turned, 1, 2, 0);
}

static inline ew_vec3a ew_lerp3(ew_vec3a a, ew_vec3a b, float t)
{
    return a + (b - a) * t;
}

static inline float ew_length3(ew_vec3a a)
{
    return sqrtf(ew_dot3(a, a));
}

/* The zero vector stays zero. */
static inline ew_vec3a ew_unit3(ew_vec3a a)
{
    float length = ew_length3(a);
    return length > 0 ? a * (1 / length) : a;
}

static inline ew_vec3a ew_area_normal3(ew_vec3a a, ew_vec3a b, ew_vec3a c)
{
    return ew_cross3(b - a, c - a);
}

/* Its negative if `side` has its sign bit set. It takes no branch. */
static inline ew_vec3a ew_flip3(ew_vec3a a, float side)
{
    return (ew_vec3a)((ew_i32x4)a ^ ((ew_i32x4)(side - (ew_f32x4){0}) & INT32_MIN));
}

static inline bool ew_equal3(ew_vec3a a, ew_vec3a b)
{
    return !(ew_i32x4_signs(a != b) & 7);
}

#endif
