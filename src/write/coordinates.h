/* From a model's points to a file's: a scale, and then the origin, in double precision. */
#ifndef EW_WRITE_COORDINATES_H
#define EW_WRITE_COORDINATES_H

#include "base/double3.h"
#include "write/buffered_writer.h"

typedef struct {
    double scale;
    ew_double3 origin; /* as the file has it */
    bool has_origin;
    int decimals; /* as many as the model's floats hold */
} ew_coordinates;

/* `magnitude` bounds the model's own coordinates. */
static inline ew_coordinates ew_coordinates_of(ew_double3 origin, double scale, double magnitude)
{
    origin = d3_scale(origin, scale);
    double digits = d_min(FLT_DIG + 1 - ceil(log10(magnitude * scale)),
                          DBL_DIG + 1 - ceil(log10(d3_largest(origin))));
    return (ew_coordinates){scale, origin, d3_largest(origin) != 0,
                            (int)d_min(d_max(digits, 0), EW_MAX_DECIMALS)};
}

static inline ew_double3 ew_file_point(const ew_coordinates *coordinates, ew_vec3 point)
{
    return d3_step(coordinates->origin, d3_of(point), coordinates->scale);
}

static inline char *ew_put_coordinate(char *to, double value, int decimals)
{
    return decimals <= 8 && fabs(value) < 1e9 ? ew_put_fixed(to, value, decimals)
                                              : ew_put_double(to, value, decimals);
}

/* With no scale or origin, the text round-trips to the model's own floats. */
static inline char *ew_put_position(char *to, const ew_coordinates *coordinates, ew_vec3 point,
                                    char separator)
{
    if (!coordinates->has_origin && coordinates->scale == 1)
        return ew_put_point(to, point, separator);
    ew_double3 at = ew_file_point(coordinates, point);
    to = ew_put_coordinate(to, at.x, coordinates->decimals);
    *to++ = separator;
    to = ew_put_coordinate(to, at.y, coordinates->decimals);
    *to++ = separator;
    return ew_put_coordinate(to, at.z, coordinates->decimals);
}

#endif
