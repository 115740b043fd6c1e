/* The polar decomposition, by Higham's scaled Newton iteration. */
#include "mesh/polar.h"

#define MAX_STEPS 32
#define CONVERGED 1e-9 /* the sum of the squares of a step; the next would be lost in rounding */
#define NOISE 1e-6     /* the rounding in a product of a few float matrices */

/* Averages the matrix with its inverse transpose, both scaled to a determinant of 1. Returns the
 * sum of the squares of the changes, or NaN for a singular matrix. */
static double newton_step(double m[3][3])
{
    double cofactors[3][3];
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            cofactors[r][c] = m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
                              m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
    double determinant =
        m[0][0] * cofactors[0][0] + m[0][1] * cofactors[0][1] + m[0][2] * cofactors[0][2];
    if (determinant == 0)
        return NAN;
    double size = cbrt(fabs(determinant));
    double change = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) {
            double next = (m[r][c] / size + cofactors[r][c] * size / determinant) / 2;
            change += (next - m[r][c]) * (next - m[r][c]);
            m[r][c] = next;
        }
    return change;
}

void ew_polar_decompose(ew_affine *rigid, ew_affine *stretch, const ew_affine *map)
{
    double rotation[3][3];
    for (int i = 0; i < 9; i++)
        rotation[i / 3][i % 3] = map->row[i / 3][i % 3];
    double change = 1;
    for (int step = 0; step < MAX_STEPS && change > CONVERGED; step++)
        change = newton_step(rotation);
    for (int i = 0; !(change <= CONVERGED) && i < 9; i++)
        rotation[i / 3][i % 3] = i / 3 == i % 3;

    *rigid = *map;
    *stretch = EW_IDENTITY;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++) {
            rigid->row[r][c] = (float)rotation[r][c];
            double entry = rotation[0][r] * map->row[0][c] + rotation[1][r] * map->row[1][c] +
                           rotation[2][r] * map->row[2][c];
            if (fabs(entry - (r == c)) > NOISE * ew_length(ew_affine_column(map, c)))
                stretch->row[r][c] = (float)entry;
        }
}
