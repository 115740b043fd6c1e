/* 3D vectors, axis-aligned bounding boxes (AABBs) and 3x4 affine matrices. */
#ifndef EW_BASE_VEC_H
#define EW_BASE_VEC_H

#include "edgewise.h"

#include <float.h>
#include <math.h>

#define EW_RADIANS(degrees) ((degrees) * (M_PI / 180))
#define EW_IDENTITY ((ew_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define EW_EMPTY_BOX ((ew_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}})

/* Unlike fminf and fmaxf, these compile to one instruction. */
static inline float ew_min(float a, float b)
{
    return a < b ? a : b;
}

static inline float ew_max(float a, float b)
{
    return a > b ? a : b;
}

static inline ew_vec3 ew_add(ew_vec3 a, ew_vec3 b)
{
    return (ew_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ew_vec3 ew_sub(ew_vec3 a, ew_vec3 b)
{
    return (ew_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ew_vec3 ew_scale(ew_vec3 a, float factor)
{
    return (ew_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline ew_vec3 ew_lerp(ew_vec3 a, ew_vec3 b, float t)
{
    return ew_add(a, ew_scale(ew_sub(b, a), t));
}

static inline float ew_dot(ew_vec3 a, ew_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ew_vec3 ew_cross(ew_vec3 a, ew_vec3 b)
{
    return (ew_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float ew_length(ew_vec3 a)
{
    return sqrtf(ew_dot(a, a));
}

/* The zero vector stays zero. */
static inline ew_vec3 ew_unit(ew_vec3 a)
{
    float length = ew_length(a);
    return length > 0 ? ew_scale(a, 1 / length) : a;
}

/* Twice the triangle's area in length, on the side from which it runs anticlockwise. */
static inline ew_vec3 ew_area_normal(ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    return ew_cross(ew_sub(b, a), ew_sub(c, a));
}

static inline bool ew_same_point(ew_vec3 a, ew_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool ew_box_is_empty(ew_box box)
{
    return box.min.x > box.max.x;
}

static inline ew_box ew_box_join(ew_box a, ew_box b)
{
    return (ew_box){{ew_min(a.min.x, b.min.x), ew_min(a.min.y, b.min.y), ew_min(a.min.z, b.min.z)},
                    {ew_max(a.max.x, b.max.x), ew_max(a.max.y, b.max.y), ew_max(a.max.z, b.max.z)}};
}

static inline ew_box ew_box_add(ew_box box, ew_vec3 point)
{
    return ew_box_join(box, (ew_box){point, point});
}

static inline ew_vec3 ew_box_centre(ew_box box)
{
    return ew_scale(ew_add(box.min, box.max), 0.5f);
}

static inline ew_box ew_triangle_box(ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    return ew_box_add(ew_box_add((ew_box){a, a}, b), c);
}

static inline float ew_box_diagonal(ew_box box)
{
    return ew_length(ew_sub(box.max, box.min));
}

/* The magnitude of the box's coordinates, which sets their rounding error. */
static inline float ew_box_magnitude(ew_box box)
{
    return ew_max(ew_length(box.min), ew_length(box.max));
}

static inline bool ew_box_holds(ew_box outer, ew_box inner)
{
    ew_box both = ew_box_join(outer, inner);
    return ew_same_point(both.min, outer.min) && ew_same_point(both.max, outer.max);
}

static inline ew_vec3 ew_affine_row(const ew_affine *m, int row)
{
    return (ew_vec3){m->row[row][0], m->row[row][1], m->row[row][2]};
}

static inline ew_vec3 ew_affine_column(const ew_affine *m, int column)
{
    return (ew_vec3){m->row[0][column], m->row[1][column], m->row[2][column]};
}

static inline ew_vec3 ew_transform_vector(const ew_affine *m, ew_vec3 v)
{
    return (ew_vec3){ew_dot(ew_affine_row(m, 0), v), ew_dot(ew_affine_row(m, 1), v),
                     ew_dot(ew_affine_row(m, 2), v)};
}

static inline ew_vec3 ew_transposed_times(const ew_affine *m, ew_vec3 v)
{
    return (ew_vec3){ew_dot(ew_affine_column(m, 0), v), ew_dot(ew_affine_column(m, 1), v),
                     ew_dot(ew_affine_column(m, 2), v)};
}

static inline ew_vec3 ew_transform(const ew_affine *m, ew_vec3 point)
{
    return ew_add(ew_transform_vector(m, point), ew_affine_column(m, 3));
}

static inline float ew_determinant(const ew_affine *m)
{
    return ew_dot(ew_affine_row(m, 0), ew_cross(ew_affine_row(m, 1), ew_affine_row(m, 2)));
}

static inline ew_affine ew_translation(ew_vec3 by)
{
    return (ew_affine){{{1, 0, 0, by.x}, {0, 1, 0, by.y}, {0, 0, 1, by.z}}};
}

/* The map that applies inner first. */
ew_affine ew_affine_multiply(const ew_affine *outer, const ew_affine *inner);

/* Transforms area normals: the inverse transpose times the determinant, without translation. */
ew_affine ew_affine_cofactors(const ew_affine *m);

/* The determinant must not be 0. */
ew_affine ew_affine_inverse(const ew_affine *m);

/* Whether it keeps lengths and angles, but for the rounding of a matrix written to 3 decimals. */
bool ew_affine_is_rigid(const ew_affine *m);

/* The AABB of a transformed AABB, by Arvo's method (Graphics Gems, 1990). */
ew_box ew_box_transform(const ew_affine *m, ew_box box);

/* A unit vector as three signed 10-bit fields, x lowest. */
static inline uint32_t ew_normal_pack(ew_vec3 n)
{
    /* Adding 1024.5 rounds by truncation, and leaves the low ten bits in two's complement. */
    return ((uint32_t)(n.x * 511 + 1024.5f) & 1023) |
           ((uint32_t)(n.y * 511 + 1024.5f) & 1023) << 10 |
           ((uint32_t)(n.z * 511 + 1024.5f) & 1023) << 20;
}

static inline ew_vec3 ew_normal_unpack(uint32_t packed)
{
    return ew_scale((ew_vec3){(float)((int32_t)(packed << 22) >> 22),
                              (float)((int32_t)(packed << 12) >> 22),
                              (float)((int32_t)(packed << 2) >> 22)},
                    1.0f / 511);
}

#endif
