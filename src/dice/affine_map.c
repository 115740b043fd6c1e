#include "dice/affine_map.h"

/* It lets through a rotation that was typed with four decimals. */
#define UNIFORM_TOLERANCE 2e-4

bool ew_chain_is_affine(ew_warped *map, ew_warp_chain chain, ew_box box)
{
    ew_double3 centre = d3_of(ew_box_centre(box));
    ew_edge_survey span = {centre, ew_box_diagonal(box) / 2 / EW_SPAN_REACH};
    ew_chain_survey(&span, chain, false);
    if (span.defect != 0 || ew_chain_apply(map, chain, centre))
        return false;
    map->position = d3_sub(map->position, d3_times(map->along, centre));
    return true;
}

double ew_uniform_scale(const ew_warped *map)
{
    double scale = cbrt(fabs(d3_determinant(map->along)));
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++)
            if (!(fabs(d3_dot(map->along[a], map->along[b]) / (scale * scale) - (a == b)) <=
                  UNIFORM_TOLERANCE))
                return 0;
    return fabs(scale - 1) <= UNIFORM_TOLERANCE ? 1 : scale;
}

static ew_warped after(const ew_warped *second, const ew_warped *first)
{
    ew_warped both = {d3_add(second->position, d3_times(second->along, first->position))};
    for (int c = 0; c < 3; c++)
        both.along[c] = d3_times(second->along, first->along[c]);
    return both;
}

static ew_warped inverse_of(const ew_warped *map)
{
    const ew_double3 *columns = map->along;
    ew_double3 rows[3];
    for (int r = 0; r < 3; r++)
        rows[r] = d3_scale(d3_cross(columns[(r + 1) % 3], columns[(r + 2) % 3]),
                           1 / d3_determinant(columns));
    ew_warped inverse = {.along = {{rows[0].x, rows[1].x, rows[2].x},
                                   {rows[0].y, rows[1].y, rows[2].y},
                                   {rows[0].z, rows[1].z, rows[2].z}}};
    inverse.position = d3_scale(d3_times(inverse.along, map->position), -1);
    return inverse;
}

ew_affine ew_conjugate(const ew_warped *outer, const ew_affine *matrix, const ew_warped *inner)
{
    ew_warped placed = {d3_of(ew_affine_column(matrix, 3))}, back = inverse_of(inner);
    for (int c = 0; c < 3; c++)
        placed.along[c] = d3_of(ew_affine_column(matrix, c));
    placed = after(&placed, &back);
    placed = after(outer, &placed);
    return ew_map_round(&placed);
}

ew_affine ew_map_round(const ew_warped *map)
{
    ew_affine matrix;
    for (int c = 0; c < 4; c++) {
        ew_vec3 column = d3_round(c < 3 ? map->along[c] : map->position);
        matrix.row[0][c] = column.x;
        matrix.row[1][c] = column.y;
        matrix.row[2][c] = column.z;
    }
    return matrix;
}
