#include "base/vec.h"

#include "base/f32x4.h"

#define RIGID_TOLERANCE 0.004f

ew_affine ew_affine_multiply(const ew_affine *outer, const ew_affine *inner)
{
    ew_affine product;
    ew_f32x4 rows[3];
    memcpy(rows, inner, sizeof rows);
#pragma GCC unroll 3
    for (int r = 0; r < 3; r++) {
        const float *row = outer->row[r];
        ew_f32x4 sum = row[0] * rows[0] + row[1] * rows[1] + row[2] * rows[2] +
                       (ew_f32x4){-0.0f, -0.0f, -0.0f, row[3]};
        memcpy(product.row[r], &sum, sizeof sum);
    }
    return product;
}

ew_affine ew_affine_cofactors(const ew_affine *m)
{
    ew_affine cofactors = {0};
    for (int r = 0; r < 3; r++) {
        ew_vec3 row = ew_cross(ew_affine_row(m, (r + 1) % 3), ew_affine_row(m, (r + 2) % 3));
        cofactors.row[r][0] = row.x;
        cofactors.row[r][1] = row.y;
        cofactors.row[r][2] = row.z;
    }
    return cofactors;
}

ew_affine ew_affine_inverse(const ew_affine *m)
{
    ew_affine cofactors = ew_affine_cofactors(m);
    float factor = 1 / ew_determinant(m);
    ew_affine inverse;
    for (int r = 0; r < 3; r++) {
        for (int c = 0; c < 3; c++)
            inverse.row[r][c] = cofactors.row[c][r] * factor;
        inverse.row[r][3] = -ew_dot(ew_affine_row(&inverse, r), ew_affine_column(m, 3));
    }
    return inverse;
}

bool ew_affine_is_rigid(const ew_affine *m)
{
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++) {
            float product = ew_dot(ew_affine_column(m, a), ew_affine_column(m, b));
            if (!(fabsf(product - (a == b ? 1.0f : 0.0f)) <= RIGID_TOLERANCE))
                return false;
        }
    return true;
}

ew_box ew_box_transform(const ew_affine *m, ew_box box)
{
    if (ew_box_is_empty(box))
        return box;
    const float low[3] = {box.min.x, box.min.y, box.min.z};
    const float high[3] = {box.max.x, box.max.y, box.max.z};
    ew_box moved = {0};
    for (int c = 0; c < 3; c++) {
        ew_vec3 axis = ew_affine_column(m, c);
        ew_vec3 from = ew_scale(axis, low[c]);
        ew_box reach = ew_box_add((ew_box){from, from}, ew_scale(axis, high[c]));
        moved = (ew_box){ew_add(moved.min, reach.min), ew_add(moved.max, reach.max)};
    }
    ew_vec3 shift = ew_affine_column(m, 3);
    return (ew_box){ew_add(moved.min, shift), ew_add(moved.max, shift)};
}
