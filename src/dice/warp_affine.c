/* The warps that keep straight lines straight. */
#include "dice/warp.h"

/* A matrix that flattens a cube to less than this share of its volume is singular. */
#define FLAT_VOLUME 1e-9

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
static const char *make(ew_warp *warp, ew_warped map, ew_double3 centre)
{
    map.position = d3_add(map.position, d3_sub(centre, d3_times(map.along, centre)));
    EW_SET_WARP(warp, affine, map, stretch_of(map.along));
    double box = d3_length(map.along[0]) * d3_length(map.along[1]) * d3_length(map.along[2]);
    return fabs(d3_determinant(map.along)) > FLAT_VOLUME * box ? NULL : "its matrix is singular";
}

const char *ew_make_move(ew_warp *warp, const ew_warp_spec *spec)
{
    return make(warp, EW_UNWARPED(spec->by), spec->centre);
}

const char *ew_make_scale(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 by = spec->by;
    return make(warp, (ew_warped){.along = {{.x = by.x}, {.y = by.y}, {.z = by.z}}}, spec->centre);
}

const char *ew_make_turn(ew_warp *warp, const ew_warp_spec *spec)
{
    double sine = sin(EW_RADIANS(spec->angle)), cosine = cos(EW_RADIANS(spec->angle));
    ew_warped map = {.along = D3_AXES};
    for (int i = 0; i < 3; i++)
        map.along[i] = d3_mix(map.along[i], cosine, d3_cross(spec->axis, map.along[i]), sine);
    d3_add_outer(map.along, d3_scale(spec->axis, 1 - cosine), spec->axis);
    return make(warp, map, spec->centre);
}

const char *ew_make_affine(ew_warp *warp, const ew_warp_spec *spec)
{
    const double *m = spec->matrix;
    ew_warped map = {.position = {m[3], m[7], m[11]}};
    for (int i = 0; i < 3; i++)
        map.along[i] = (ew_double3){m[i], m[4 + i], m[8 + i]};
    return make(warp, map, spec->centre);
}

ew_warp ew_affine_warp(const ew_affine *matrix)
{
    ew_warp_spec spec = {0};
    for (int i = 0; i < 12; i++)
        spec.matrix[i] = matrix->row[i / 4][i % 4];
    ew_warp warp = {.name = "placement"};
    ew_make_affine(&warp, &spec);
    return warp;
}
