/* A beam's virtual camera, by ray differentials (Igehy, 1999) taken as finite differences.
 * Its matrix is the product of a shear for each refraction and a mirror for each reflection. It is
 * found from three rays that are sent along the beam's path, which linearises it about its own. */
#include "render/refract/tracer.h"

#include "base/double3.h"

#define RAY_STEP 0.0625 /* samples between those rays */

typedef struct {
    ew_double3 origin, direction;
} ray;

/* In the eye's space. */
static ray camera_ray(const ew_viewport *viewport, double x, double y)
{
    double right = (x - 0.5 * viewport->width) / viewport->focal,
           up = (0.5 * viewport->height - y) / viewport->focal;
    if (viewport->camera.ortho)
        return (ray){{right, up, 0}, {0, 0, -1}};
    return (ray){{0, 0, 0}, d3_unit((ew_double3){right, up, -1})};
}

static ray into_model(ray own, const ew_affine *to_eye)
{
    ew_double3 axes[3];
    for (int r = 0; r < 3; r++)
        axes[r] = d3_of(ew_affine_row(to_eye, r));
    return (ray){d3_times(axes, d3_sub(own.origin, d3_of(ew_affine_column(to_eye, 3)))),
                 d3_unit(d3_times(axes, own.direction))};
}

static ray trace_path(const ew_beam *beam, ray from_eye)
{
    if (!beam->parent)
        return from_eye;
    ray at = trace_path(beam->parent, from_eye);
    ew_double3 normal = d3_of(beam->plane.normal);
    double cosine = d3_dot(at.direction, normal), ratio = beam->ratio;
    at.origin =
        d3_step(at.origin, at.direction, (beam->plane.offset - d3_dot(at.origin, normal)) / cosine);
    if (!ratio)
        return (ray){at.origin, d3_step(at.direction, normal, -2 * cosine)};
    double onward = sqrt(d_max(1 - ratio * ratio * (1 - cosine * cosine), 0));
    return (ray){at.origin, d3_mix(at.direction, ratio, normal, onward - ratio * cosine)};
}

/* The map that takes three vectors at one point to three at another. */
static ew_affine map_frames(const ew_double3 to[4], const ew_double3 from[4])
{
    double volume = d3_determinant(from);
    ew_double3 columns[3] = {0};
    for (int k = 0; k < 3; k++)
        d3_add_outer(columns, to[k],
                     d3_scale(d3_cross(from[(k + 1) % 3], from[(k + 2) % 3]), 1 / volume));
    ew_double3 shift = d3_sub(to[3], d3_times(columns, from[3]));
    return (ew_affine){{{columns[0].x, columns[1].x, columns[2].x, shift.x},
                        {columns[0].y, columns[1].y, columns[2].y, shift.y},
                        {columns[0].z, columns[1].z, columns[2].z, shift.z}}};
}

bool ew_beam_matrix(ew_affine *to_eye, const ew_beam *beam, const ew_viewport *viewport, double x,
                    double y, double distance)
{
    const ew_affine *view = &viewport->camera.to_eye;
    ray seen = camera_ray(viewport, x, y), middle = trace_path(beam, into_model(seen, view));

    /* A step of one sample across and of one down, a step along the ray, and the point itself. */
    ew_double3 from[4] = {[2] = middle.direction,
                          d3_step(middle.origin, middle.direction, distance)};
    double spread = 0, squares = 0;
    for (int k = 0; k < 2; k++) {
        ray beside = trace_path(
            beam, into_model(camera_ray(viewport, x + RAY_STEP * !k, y + RAY_STEP * k), view));
        double reach = d3_dot(d3_sub(from[3], beside.origin), middle.direction) /
                       d3_dot(beside.direction, middle.direction);
        from[k] = d3_scale(d3_sub(d3_step(beside.origin, beside.direction, reach), from[3]),
                           1 / RAY_STEP);
        spread += d3_dot(d3_sub(beside.direction, middle.direction), from[k]) / RAY_STEP;
        squares += d3_square(from[k]);
    }

    /* In perspective, the depth keeps sizes and the stretch makes the rays fan out as the beam's
     * do. */
    double depth = 0, width = 1 / viewport->focal, stretch = 1;
    if (!viewport->camera.ortho) {
        width = sqrt(squares / (1 + seen.direction.z * seen.direction.z));
        depth = width * viewport->focal / -seen.direction.z;
        stretch = depth * spread / squares;
    }
    /* Like the beam's, its steps are square to the ray. So with no bending it is the camera's. */
    ew_double3 to[4] = {
        d3_step((ew_double3){width, 0, 0}, seen.direction, -width * seen.direction.x),
        d3_step((ew_double3){0, -width, 0}, seen.direction, width * seen.direction.y),
        d3_scale(seen.direction, stretch), d3_step(seen.origin, seen.direction, depth)};
    *to_eye = map_frames(to, from);
    float determinant = fabsf(ew_determinant(to_eye));
    return stretch > 0 && determinant > 1e-3f && determinant < 1e3f;
}
