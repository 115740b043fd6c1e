/* Fisheye lenses. An offset d from the centre becomes d / sqrt(q(u)), where u = |d|^2 / radius^2
 * and q(u) = 1 - power (1 - u)^3. That never folds, whatever the magnification, and meets the
 * space round it with two continuous derivatives. */
#include "dice/warp.h"

#define MAX_MAGNIFICATION 1000

typedef struct {
    double radius;
    double power; /* 1 - 1 / magnification^2 */
} lens_profile;

static double shrinkage(const lens_profile *lens, double u)
{
    return 1 - lens->power * (1 - u) * (1 - u) * (1 - u);
}

/* Gives the factor on an offset, less 1, and the gradient of that factor. False outside. */
static bool magnify(double *growth, ew_double3 *gradient, const lens_profile *lens,
                    ew_double3 offset)
{
    double per_area = 1 / (lens->radius * lens->radius);
    double u = d3_square(offset) * per_area;
    if (!(u < 1))
        return false;
    double factor = 1 / sqrt(shrinkage(lens, u));
    *growth = factor - 1;
    *gradient = d3_scale(offset, -3 * lens->power * (1 - u) * (1 - u) * factor * factor * factor *
                                     per_area);
    return true;
}

/* Bounds the derivatives of g = 1 / sqrt(q) over a ring. The second derivative of the lens is at
 * most (6 r |g'| + 4 r^3 |g''|) / radius, with r in radii. */
static ew_nonlinearity ring_nonlinearity(const lens_profile *lens, double distance, double reach)
{
    double inner = d_max(distance - reach, 0) / lens->radius;
    double outer = d_min((distance + reach) / lens->radius, 1);
    if (inner >= 1)
        return (ew_nonlinearity){.stretch = 1};
    double q = d_min(shrinkage(lens, inner * inner), shrinkage(lens, outer * outer));
    double depth = 1 - inner * inner, power = fabs(lens->power);
    double g = 1 / sqrt(q);
    double slope = 3 * power * depth * depth; /* of q */
    double first = slope / 2 * g / q;
    double second = (0.75 * slope * slope / q + 3 * power * depth) * g / q;
    /* The third derivative jumps at the rim. */
    bool inside = distance + reach < lens->radius;
    return (ew_nonlinearity){
        .stretch = lens->power > 0 ? g : 1 + 2 * outer * outer * first,
        .curvature = outer * (6 * first + 4 * outer * outer * second) / lens->radius,
        .smooth_length = inside ? lens->radius * d_min(0.25, sqrt(q / slope) / 3) : 0,
    };
}

static const char *make_profile(lens_profile *lens, const ew_warp_spec *spec)
{
    *lens = (lens_profile){spec->radius, 1 - 1 / (spec->magnification * spec->magnification)};
    if (!(spec->radius > 0))
        return "radius must be above 0";
    if (spec->magnification > MAX_MAGNIFICATION || spec->magnification * MAX_MAGNIFICATION < 1)
        return "a magnification outside 0.001 to 1000 is singular";
    return NULL;
}

/* ---- In the model: a ball, or with an axis an endless rod ---- */

typedef struct {
    lens_profile lens;
    ew_double3 centre, axis;
} fisheye;

static bool fisheye_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const fisheye *it = EW_SETTINGS(fisheye, warp);
    ew_double3 offset = d3_across(d3_sub(point, it->centre), it->axis);
    double growth;
    ew_double3 gradient;
    if (!magnify(&growth, &gradient, &it->lens, offset)) {
        *result = EW_UNWARPED(point);
        return true;
    }
    double scale = 1 + growth;
    *result =
        (ew_warped){d3_step(point, offset, growth), {{.x = scale}, {.y = scale}, {.z = scale}}};
    d3_add_outer(result->along, it->axis, d3_scale(it->axis, -growth));
    d3_add_outer(result->along, offset, gradient);
    return true;
}

static ew_nonlinearity fisheye_nonlinearity(const ew_warp *warp, ew_double3 centre, double radius)
{
    const fisheye *it = EW_SETTINGS(fisheye, warp);
    return ring_nonlinearity(&it->lens, d3_length(d3_across(d3_sub(centre, it->centre), it->axis)),
                             radius);
}

const char *ew_make_fisheye(ew_warp *warp, const ew_warp_spec *spec)
{
    lens_profile lens;
    const char *fault = make_profile(&lens, spec);
    EW_SET_WARP(warp, fisheye, lens, spec->centre, spec->axis);
    return fault;
}

/* ---- On the screen, in perspective: a cone from the eye, in which points keep their depth ---- */

typedef struct {
    lens_profile lens; /* at a depth of 1 */
    ew_double3 eye, forward;
    ew_double3 ray; /* to the lens's centre at a depth of 1 */
} screen_lens;

static bool screen_lens_apply(ew_warped *result, const ew_warp *warp, ew_double3 point)
{
    const screen_lens *it = EW_SETTINGS(screen_lens, warp);
    ew_double3 sight = d3_sub(point, it->eye);
    double depth = d3_dot(sight, it->forward);
    ew_double3 offset = d3_mix(sight, 1 / depth, it->ray, -1);
    double growth;
    ew_double3 gradient;
    if (!(depth > 0) || !magnify(&growth, &gradient, &it->lens, offset)) {
        *result = EW_UNWARPED(point);
        return true;
    }
    double scale = 1 + growth;
    *result = (ew_warped){d3_step(point, offset, growth * depth),
                          {{.x = scale}, {.y = scale}, {.z = scale}}};
    d3_add_outer(result->along, d3_scale(it->ray, -growth), it->forward);
    d3_add_outer(result->along, offset,
                 d3_step(gradient, it->forward, -d3_dot(gradient, sight) / depth));
    return true;
}

static ew_nonlinearity screen_lens_nonlinearity(const ew_warp *warp, ew_double3 centre,
                                                double radius)
{
    const screen_lens *it = EW_SETTINGS(screen_lens, warp);
    ew_double3 sight = d3_sub(centre, it->eye);
    double depth = d3_dot(sight, it->forward);
    double off_ray = d3_length(d3_step(sight, it->ray, -depth));
    /* No point within the cone is further from the eye than this for each unit of depth. */
    double slant = d3_length(it->ray) + it->lens.radius;
    if (depth + radius <= 0 || off_ray - it->lens.radius * depth > slant * radius)
        return (ew_nonlinearity){.stretch = 1};

    double nearest = depth - radius;
    ew_nonlinearity flat = nearest > 0
                               ? ring_nonlinearity(&it->lens, off_ray / depth,
                                                   d3_length(sight) / depth * radius / nearest)
                               : ring_nonlinearity(&it->lens, 0, it->lens.radius);
    double stretch = 1 + (flat.stretch + 1) * slant;
    if (nearest <= 0)
        return (ew_nonlinearity){stretch, INFINITY, 0};
    return (ew_nonlinearity){stretch, flat.curvature * slant * slant / nearest,
                             d_min(flat.smooth_length / slant, 0.5) * nearest};
}

const char *ew_make_screen_fisheye(ew_warp *warp, const ew_warp_spec *spec)
{
    lens_profile lens;
    const char *fault = make_profile(&lens, spec);
    const ew_camera *camera = spec->camera;
    warp->on_screen = true;
    if (!camera) {
        ew_make_move(warp, &(ew_warp_spec){0});
        return fault;
    }
    lens.radius /= camera->focal;
    ew_double3 aside = d3_mix(d3_of(ew_affine_row(&camera->to_eye, 0)),
                              (spec->centre.x - camera->width / 2.0) / camera->focal,
                              d3_of(ew_affine_row(&camera->to_eye, 1)),
                              (camera->height / 2.0 - spec->centre.y) / camera->focal);
    ew_double3 eye = d3_of(camera->eye), forward = d3_unit(d3_of(camera->direction));
    if (camera->ortho)
        EW_SET_WARP(warp, fisheye, lens, d3_add(eye, aside), forward);
    else
        EW_SET_WARP(warp, screen_lens, lens, eye, forward,
                    d3_add(forward, d3_across(aside, forward)));
    return fault;
}
