/* Global deformations, such as the twist, bend and taper of Barr (1984), with their Jacobians.
 * Each is smooth over about a radian of its turning. */
#include "dice/warp.h"

#define PARALLEL_SINE 1e-6

/* The two coordinate axes that are least like a direction, in the order x, y, z, and made
 * orthogonal to it and to each other. For y they are x and z. */
static void other_axes(ew_double3 others[2], ew_double3 axis)
{
    static const ew_double3 axes[] = D3_AXES;
    double most = d3_largest(axis);
    int nearest = fabs(axis.x) == most ? 0 : fabs(axis.y) == most ? 1 : 2;
    others[0] = d3_unit(d3_across(axes[nearest == 0], axis));
    others[1] = d3_unit(d3_across(d3_across(axes[nearest == 2 ? 1 : 2], axis), others[0]));
}

/* Makes `toward` orthogonal to the axis. By default it is y, or x for an axis nearest to y. */
static const char *orthogonal_toward(ew_double3 *toward, const ew_warp_spec *spec)
{
    bool upright = fabs(spec->axis.y) == d3_largest(spec->axis);
    *toward = d3_square(spec->toward) > 0 ? spec->toward : (ew_double3){upright, !upright, 0};
    *toward = d3_across(*toward, spec->axis);
    if (d3_length(*toward) < PARALLEL_SINE)
        return "toward must not lie along the axis";
    *toward = d3_unit(*toward);
    return NULL;
}

/* ---- Twist ---- */

typedef struct {
    ew_double3 centre, axis;
    double rate; /* radians for each unit */
} twist;

static bool twist_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const twist *it = EW_SETTINGS(twist, warp);
    ew_double3 offset = d3_sub(point, it->centre);
    double angle = it->rate * d3_dot(offset, it->axis);
    double sine = sin(angle), cosine = cos(angle);
    ew_double3 out = d3_across(offset, it->axis);
    ew_double3 rotated = d3_mix(out, cosine, d3_cross(it->axis, out), sine);
    ew_double3 spin = d3_scale(it->axis, sine);
    *result = (ew_warped){
        d3_add(d3_sub(point, out), rotated),
        {{cosine, spin.z, -spin.y}, {-spin.z, cosine, spin.x}, {spin.y, -spin.x, cosine}}};
    d3_add_outer(result->along, d3_mix(it->axis, 1 - cosine, d3_cross(it->axis, rotated), it->rate),
                 it->axis);
    return true;
}

static ew_nonlinearity twist_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    const twist *it = EW_SETTINGS(twist, warp);
    double rate = fabs(it->rate);
    double shear = rate * (d3_length(d3_across(d3_sub(centre, it->centre), it->axis)) + radius);
    return (ew_nonlinearity){1 + shear, rate * (1 + shear), 1 / rate};
}

const char *ew_make_twist(ew_warp *warp, const ew_warp_spec *spec)
{
    EW_SET_WARP(warp, twist, spec->centre, spec->axis, EW_RADIANS(spec->rate));
    return NULL;
}

/* ---- Bend, of which a cylinder is one ---- */

typedef struct {
    ew_double3 centre, axis, toward;
    double rate; /* radians for each unit */
} bend;

static bool bend_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const bend *it = EW_SETTINGS(bend, warp);
    *result = EW_UNWARPED(point);
    if (it->rate == 0)
        return true;
    ew_double3 offset = d3_sub(point, it->centre);
    double arc = d3_dot(offset, it->axis), inward = d3_dot(offset, it->toward);
    /* By half angles, so that 1 - cosine keeps its digits in a gentle bend. */
    double half_sine = sin(it->rate * arc / 2), half_cosine = cos(it->rate * arc / 2);
    double sine = 2 * half_sine * half_cosine, versine = 2 * half_sine * half_sine;
    double squeeze = 1 - it->rate * inward;
    double radius = squeeze / it->rate;
    result->position =
        d3_add(point, d3_mix(it->axis, radius * sine - arc, it->toward, radius * versine));
    d3_add_outer(result->along,
                 d3_mix(it->axis, squeeze * (1 - versine) - 1, it->toward, squeeze * sine),
                 it->axis);
    d3_add_outer(result->along, d3_mix(it->axis, -sine, it->toward, -versine), it->toward);
    return squeeze > 0;
}

static ew_nonlinearity bend_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    const bend *it = EW_SETTINGS(bend, warp);
    double rate = fabs(it->rate);
    double squeeze =
        fabs(1 - it->rate * d3_dot(d3_sub(centre, it->centre), it->toward)) + rate * radius;
    return (ew_nonlinearity){d_max(1, squeeze), rate * (1 + squeeze), 1 / rate};
}

const char *ew_make_bend(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 toward;
    const char *fault = orthogonal_toward(&toward, spec);
    EW_SET_WARP(warp, bend, spec->centre, spec->axis, toward, EW_RADIANS(spec->rate));
    return fault;
}

const char *ew_make_cylinder(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 others[2];
    other_axes(others, spec->axis);
    EW_SET_WARP(warp, bend, spec->centre, others[0], others[1], -1 / spec->radius);
    return spec->radius != 0 ? NULL : "a radius of 0 is singular";
}

/* ---- Sphere ---- */

typedef struct {
    ew_double3 centre, east, north, up;
    double radius;
} sphere;

static bool sphere_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const sphere *it = EW_SETTINGS(sphere, warp);
    ew_double3 offset = d3_sub(point, it->centre);
    double longitude = d3_dot(offset, it->east) / it->radius;
    double latitude = d3_dot(offset, it->north) / it->radius;
    double swell = 1 + d3_dot(offset, it->up) / it->radius;
    ew_double3 level = d3_mix(it->up, cos(longitude), it->east, sin(longitude));
    ew_double3 east = d3_mix(it->up, -sin(longitude), it->east, cos(longitude));
    ew_double3 up = d3_mix(level, cos(latitude), it->north, sin(latitude));
    ew_double3 north = d3_mix(level, -sin(latitude), it->north, cos(latitude));
    *result = (ew_warped){d3_step(it->centre, d3_mix(up, swell, it->up, -1), it->radius)};
    d3_add_outer(result->along, d3_scale(east, swell * cos(latitude)), it->east);
    d3_add_outer(result->along, d3_scale(north, swell), it->north);
    d3_add_outer(result->along, up, it->up);
    return swell > 0 && fabs(latitude) < M_PI / 2;
}

static ew_nonlinearity sphere_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    const sphere *it = EW_SETTINGS(sphere, warp);
    double size = fabs(it->radius);
    double swell = (fabs(it->radius + d3_dot(d3_sub(centre, it->centre), it->up)) + radius) / size;
    return (ew_nonlinearity){d_max(1, swell), (1 + 2 * swell) / size, size / 2};
}

const char *ew_make_sphere(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 others[2];
    other_axes(others, spec->axis);
    EW_SET_WARP(warp, sphere, spec->centre, others[0], spec->axis, others[1], spec->radius);
    return spec->radius != 0 ? NULL : "a radius of 0 is singular";
}

/* ---- Taper ---- */

typedef struct {
    ew_double3 centre, axis;
    double rate;
} taper;

static bool taper_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const taper *it = EW_SETTINGS(taper, warp);
    ew_double3 offset = d3_sub(point, it->centre);
    ew_double3 out = d3_across(offset, it->axis);
    double growth = it->rate * d3_dot(offset, it->axis);
    double scale = 1 + growth;
    *result = (ew_warped){d3_step(point, out, growth), {{.x = scale}, {.y = scale}, {.z = scale}}};
    d3_add_outer(result->along, d3_mix(out, it->rate, it->axis, -growth), it->axis);
    return scale > 0;
}

static ew_nonlinearity taper_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    const taper *it = EW_SETTINGS(taper, warp);
    ew_double3 offset = d3_sub(centre, it->centre);
    double rate = fabs(it->rate);
    double scale = fabs(1 + it->rate * d3_dot(offset, it->axis)) + rate * radius;
    double shear = rate * (d3_length(d3_across(offset, it->axis)) + radius);
    return (ew_nonlinearity){d_max(1, scale) + shear, rate, 1 / rate};
}

const char *ew_make_taper(ew_warp *warp, const ew_warp_spec *spec)
{
    EW_SET_WARP(warp, taper, spec->centre, spec->axis, spec->rate);
    return NULL;
}

/* ---- Wave ---- */

typedef struct {
    ew_double3 centre, axis, toward;
    double amplitude, rate, phase; /* the last two in radians */
} wave;

static bool wave_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const wave *it = EW_SETTINGS(wave, warp);
    double angle = it->rate * d3_dot(d3_sub(point, it->centre), it->axis) + it->phase;
    *result = EW_UNWARPED(d3_step(point, it->toward, it->amplitude * sin(angle)));
    d3_add_outer(result->along, d3_scale(it->toward, it->amplitude * it->rate * cos(angle)),
                 it->axis);
    return true;
}

static ew_nonlinearity wave_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    (void)centre, (void)radius;
    const wave *it = EW_SETTINGS(wave, warp);
    double slope = fabs(it->amplitude) * it->rate;
    return (ew_nonlinearity){1 + slope, slope * it->rate, 1 / it->rate};
}

const char *ew_make_wave(ew_warp *warp, const ew_warp_spec *spec)
{
    ew_double3 toward;
    const char *fault = orthogonal_toward(&toward, spec);
    EW_SET_WARP(warp, wave, spec->centre, spec->axis, toward, spec->amplitude,
                2 * M_PI / spec->length, EW_RADIANS(spec->phase));
    return spec->length > 0 ? fault : "length must be above 0";
}
