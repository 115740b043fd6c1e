/* The built-in warps. A new one is a function that makes it, and a row in warp_spec.c. */
#ifndef EW_DICE_WARP_H
#define EW_DICE_WARP_H

#include "base/double3.h"

/* All that a spec can say. Directions are of unit length, or zero if they were not given. */
typedef struct {
    ew_double3 centre, axis, toward, by;
    double rate, angle, phase; /* in degrees, but for a taper's rate */
    double radius, magnification, amplitude, length;
    double matrix[12];
    const ew_camera *camera;
} ew_warp_spec;

/* Returns NULL, or what is wrong with the spec. */
typedef const char *ew_warp_maker(ew_warp *warp, const ew_warp_spec *spec);

ew_warp_maker ew_make_move, ew_make_scale, ew_make_turn, ew_make_affine;
ew_warp_maker ew_make_twist, ew_make_bend, ew_make_taper, ew_make_wave;
ew_warp_maker ew_make_cylinder, ew_make_sphere;
ew_warp_maker ew_make_fisheye, ew_make_screen_fisheye;

ew_warp ew_affine_warp(const ew_affine *matrix);

/* An affine map in double precision is an ew_warped: the image of 0, 0, 0, and the Jacobian. */
ew_affine ew_map_round(const ew_warped *map);

/* The factor of a map that turns, mirrors, moves and scales alike in all directions; else 0. */
double ew_uniform_scale(const ew_warped *map);

/* The placement that does, between spaces that have been mapped by `inner` and `outer`, what
 * `matrix` does between the spaces as they were. */
ew_affine ew_conjugate(const ew_warped *outer, const ew_affine *matrix, const ew_warped *inner);

/* A warp's settings, seen as a struct that holds only doubles. */
#define EW_SETTINGS(type, warp) ((const type *)(warp)->settings)
#define EW_SET_WARP(warp, kind, ...)                                                               \
    do {                                                                                           \
        _Static_assert(sizeof(kind) <= sizeof(warp)->settings, "too many settings");               \
        *(kind *)(warp)->settings = (kind){__VA_ARGS__};                                           \
        (warp)->apply = kind##_apply;                                                              \
        (warp)->nonlinearity = kind##_nonlinearity;                                                \
    } while (0)

#define EW_UNWARPED(point) ((ew_warped){point, D3_AXES})

#endif
