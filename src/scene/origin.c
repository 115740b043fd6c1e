#include "scene/origin.h"

#include "scene/builder.h"

/* Within so many of its own diagonals, a model loses five of a float's 24 bits at most. */
#define FARTHEST_DIAGONALS 32

static double gap_from_zero(double min, double max)
{
    return d_max(d_max(min, -max), 0);
}

/* A negative power of ten is not exact, so that is divided by. */
static double round_to_power(double value, double exponent)
{
    double power = pow(10, fabs(exponent));
    return (exponent < 0 ? rint(value * power) / power : rint(value / power) * power) + 0.0;
}

bool ew_origin_for(ew_double3 *origin, ew_double3 min, ew_double3 max)
{
    double size = d3_length(d3_sub(max, min));
    double distance = d3_length((ew_double3){
        gap_from_zero(min.x, max.x), gap_from_zero(min.y, max.y), gap_from_zero(min.z, max.z)});
    if (min.x > max.x || !(distance > FARTHEST_DIAGONALS * size) || !(distance <= EW_MAX_ORIGIN))
        return false;
    /* A box of floats may have lost its size to rounding. */
    double exponent = ceil(log10(d_max(size, distance * FLT_EPSILON)));
    ew_double3 centre = d3_mix(min, 0.5, max, 0.5);
    *origin = (ew_double3){round_to_power(centre.x, exponent), round_to_power(centre.y, exponent),
                           round_to_power(centre.z, exponent)};
    return true;
}
