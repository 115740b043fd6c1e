/* Affine warps, and the algebra of affine maps in double precision. */
#include "dice/warp.h"

/* A matrix that flattens a cube to less than this share of its volume is singular. */
#define FLAT_VOLUME 1e-9

/* This lets through a rotation that was typed with four decimals. */
#define UNIFORM_TOLERANCE 2e-4

typedef struct {
    ew_warped origin; /* where the origin goes, and the matrix */
    double stretch;
} affine;

static bool affine_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    *result = EW_SETTINGS(affine, warp)->origin;
    result->position = d3_add(result->position, d3_times(result->along, point));
    return true;
}

static ew_nonlinearity affine_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    (void)centre, (void)radius;
    return (ew_nonlinearity){.stretch = EW_SETTINGS(affine, warp)->stretch};
}

/* Gershgorin's bound on the largest singular value, which is exact for turning and scaling. */
static double stretch_of(const ew_double3 columns[3])
{
    double most = 0;
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int j = 0; j < 3; j++)
            sum += fabs(d3_dot(columns[i], columns[j]));
        most = d_max(most, sum);
    }
    return sqrt(most);
}

/* The matrix acts about the centre. */
static const char *make_warp(ew_warp *warp, ew_warped map, ew_double3 centre)
{
    map.position = d3_add(map.position, d3_sub(centre, d3_times(map.along, centre)));
    EW_SET_WARP(warp, affine, map, stretch_of(map.along));
    double box = d3_length(map.along[0]) * d3_length(map.along[1]) * d3_length(map.along[2]);
    return fabs(d3_determinant(map.along)) > FLAT_VOLUME * box ? NULL : "its matrix is singular";
}

const char *ew_make_move(ew_warp *warp, const ew_warp_spec *spec)
{
    return make_warp(warp, EW_UNWARPED(spec->by), spec->centre);
}

const char *ew_make_scale(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 by = spec->by;
    return make_warp(warp, (ew_warped){.along = {{.x = by.x}, {.y = by.y}, {.z = by.z}}},
                     spec->centre);
}

const char *ew_make_turn(ew_warp *warp, const ew_warp_spec *spec)
{
    double sine = sin(EW_RADIANS(spec->angle)), cosine = cos(EW_RADIANS(spec->angle));
    ew_warped map = {.along = D3_AXES};
    for (int i = 0; i < 3; i++)
        map.along[i] = d3_mix(map.along[i], cosine, d3_cross(spec->axis, map.along[i]), sine);
    d3_add_outer(map.along, d3_scale(spec->axis, 1 - cosine), spec->axis);
    return make_warp(warp, map, spec->centre);
}

const char *ew_make_affine(ew_warp *warp, const ew_warp_spec *spec)
{
    const double *m = spec->matrix;
    ew_warped map = {.position = {m[3], m[7], m[11]}};
    for (int i = 0; i < 3; i++)
        map.along[i] = (ew_double3){m[i], m[4 + i], m[8 + i]};
    return make_warp(warp, map, spec->centre);
}

static ew_warped map_of(const ew_affine *matrix)
{
    ew_warped map = {d3_of(ew_affine_column(matrix, 3))};
    for (int c = 0; c < 3; c++)
        map.along[c] = d3_of(ew_affine_column(matrix, c));
    return map;
}

ew_warp ew_affine_warp(const ew_affine *matrix)
{
    ew_warp warp = {.name = "placement"};
    make_warp(&warp, map_of(matrix), (ew_double3){0});
    return warp;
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

static ew_warped compose(const ew_warped *second, const ew_warped *first)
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
    ew_warped placed = map_of(matrix), back = inverse_of(inner);
    placed = compose(&placed, &back);
    placed = compose(outer, &placed);
    return ew_map_round(&placed);
}

ew_affine ew_map_round(const ew_warped *map)
{
    ew_vec3 x = d3_round(map->along[0]), y = d3_round(map->along[1]), z = d3_round(map->along[2]);
    ew_vec3 at = d3_round(map->position);
    return (ew_affine){{{x.x, y.x, z.x, at.x}, {x.y, y.y, z.y, at.y}, {x.z, y.z, z.z, at.z}}};
}
