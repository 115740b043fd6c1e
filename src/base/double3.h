/* 3D vectors in double precision, for small differences between large numbers. */
#ifndef EW_BASE_DOUBLE3_H
#define EW_BASE_DOUBLE3_H

#include "base/vec.h"

/* clang-format off */
#define D3_AXES {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} /* initialises an identity matrix */
/* clang-format on */

static inline double d_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double d_max(double a, double b)
{
    return a > b ? a : b;
}

static inline ew_double3 d3_of(ew_vec3 a)
{
    return (ew_double3){a.x, a.y, a.z};
}

static inline ew_vec3 d3_round(ew_double3 a)
{
    return (ew_vec3){(float)a.x, (float)a.y, (float)a.z};
}

static inline ew_double3 d3_add(ew_double3 a, ew_double3 b)
{
    return (ew_double3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ew_double3 d3_sub(ew_double3 a, ew_double3 b)
{
    return (ew_double3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ew_double3 d3_scale(ew_double3 a, double factor)
{
    return (ew_double3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
static inline ew_double3 d3_step(ew_double3 a, ew_double3 b, double factor)
{
    return d3_add(a, d3_scale(b, factor));
}

static inline ew_double3 d3_mix(ew_double3 a, double of_a, ew_double3 b, double of_b)
{
    return d3_add(d3_scale(a, of_a), d3_scale(b, of_b));
}

static inline double d3_dot(ew_double3 a, ew_double3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ew_double3 d3_cross(ew_double3 a, ew_double3 b)
{
    return (ew_double3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double d3_square(ew_double3 a)
{
    return d3_dot(a, a);
}

static inline double d3_length(ew_double3 a)
{
    return sqrt(d3_square(a));
}

/* The maximum norm. */
static inline double d3_largest(ew_double3 a)
{
    return d_max(d_max(fabs(a.x), fabs(a.y)), fabs(a.z));
}

/* The zero vector stays zero. */
static inline ew_double3 d3_unit(ew_double3 a)
{
    double length = d3_length(a);
    return length > 0 ? d3_scale(a, 1 / length) : a;
}

/* The vector rejection: its part at right angles to a unit axis, or all of it for a zero axis. */
static inline ew_double3 d3_across(ew_double3 a, ew_double3 axis)
{
    return d3_step(a, axis, -d3_dot(a, axis));
}

/* A matrix, given by its columns, times a vector. */
static inline ew_double3 d3_times(const ew_double3 columns[3], ew_double3 a)
{
    return d3_step(d3_mix(columns[0], a.x, columns[1], a.y), columns[2], a.z);
}

static inline ew_double3 d3_transform_vector(const ew_affine *m, ew_double3 a)
{
    return (ew_double3){d3_dot(d3_of(ew_affine_row(m, 0)), a),
                        d3_dot(d3_of(ew_affine_row(m, 1)), a),
                        d3_dot(d3_of(ew_affine_row(m, 2)), a)};
}

static inline double d3_determinant(const ew_double3 columns[3])
{
    return d3_dot(columns[0], d3_cross(columns[1], columns[2]));
}

/* Adds the outer product of `motion` and `gradient` to a matrix, such as a Jacobian. */
static inline void d3_add_outer(ew_double3 columns[3], ew_double3 motion, ew_double3 gradient)
{
    columns[0] = d3_step(columns[0], motion, gradient.x);
    columns[1] = d3_step(columns[1], motion, gradient.y);
    columns[2] = d3_step(columns[2], motion, gradient.z);
}

typedef struct {
    ew_double3 min, max;
} ew_double_box;

#define EW_EMPTY_DOUBLE_BOX                                                                        \
    ((ew_double_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* Grows a box to hold another that has been moved. */
static inline void ew_double_box_add(ew_double_box *box, ew_box added, ew_double3 shift)
{
    ew_double3 min = d3_add(d3_of(added.min), shift), max = d3_add(d3_of(added.max), shift);
    box->min =
        (ew_double3){d_min(box->min.x, min.x), d_min(box->min.y, min.y), d_min(box->min.z, min.z)};
    box->max =
        (ew_double3){d_max(box->max.x, max.x), d_max(box->max.y, max.y), d_max(box->max.z, max.z)};
}

#endif
