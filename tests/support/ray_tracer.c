#include "tests/support/ray_tracer.h"

#include "base/double3.h"
#include "tests/support/support.h"

#define NEGLIGIBLE_LIGHT 1e-4

typedef struct {
    ew_double3 origin, direction;
    double ior, share;
    int bounces;
    bool is_inside, was_reflected;
} ray;

/* By Cramer's rule. The normal faces the ray. */
static bool find_hit(ew_double3 *point, ew_double3 *normal, const ew_mesh *solid, const ray *at)
{
    double nearest = INFINITY;
    for (uint32_t t = 0; t < solid->triangle_count; t++) {
        const uint32_t *vertex = solid->triangles[t].vertex;
        ew_double3 a = d3_of(solid->positions[vertex[0]]);
        ew_double3 ab = d3_sub(d3_of(solid->positions[vertex[1]]), a);
        ew_double3 ac = d3_sub(d3_of(solid->positions[vertex[2]]), a);
        ew_double3 across = d3_cross(ab, ac), from = d3_sub(at->origin, a);
        double volume = -d3_dot(at->direction, across), distance = d3_dot(from, across) / volume;
        if (!(distance > 1e-7 && distance < nearest))
            continue;
        ew_double3 twist = d3_cross(from, at->direction);
        double u = d3_dot(ac, twist) / volume, v = -d3_dot(ab, twist) / volume;
        if (u < -1e-9 || v < -1e-9 || u + v > 1 + 1e-9)
            continue;
        nearest = distance;
        *normal = d3_unit(d3_scale(across, volume));
    }
    *point = d3_step(at->origin, at->direction, nearest);
    return isfinite(nearest);
}

static double fresnel(double in, double out, double ratio)
{
    if (in < 1e-6)
        return pow((1 - ratio) / (1 + ratio), 2);
    return (pow(sin(in - out) / sin(in + out), 2) + pow(tan(in - out) / tan(in + out), 2)) / 2;
}

static ew_double3 trace(const traced_scene *scene, ray at)
{
    ew_double3 point, normal;
    if (at.share < NEGLIGIBLE_LIGHT)
        return (ew_double3){0};
    if (!find_hit(&point, &normal, scene->solid, &at)) {
        if (scene->has_black_backdrop && !at.was_reflected)
            return (ew_double3){0};
        ew_vec3 toward = ew_transform_vector(&scene->camera->to_eye, d3_round(at.direction));
        return d3_scale(d3_of(scene->sky(toward)), at.share);
    }
    if (at.bounces++ == scene->bounces)
        return d3_scale(d3_of(scene->leftover), at.share);

    ew_double3 along = d3_across(at.direction, normal);
    double in = asin(fmin(d3_length(along), 1)), ratio = at.is_inside ? at.ior : 1 / at.ior;
    ray reflected = at, refracted = at;
    reflected.origin = refracted.origin = point;
    reflected.direction = d3_step(along, normal, cos(in));
    reflected.was_reflected = true;
    if (ratio * sin(in) >= 1)
        return trace(scene, reflected);
    double out = asin(ratio * sin(in));
    refracted.direction = d3_mix(d3_unit(along), sin(out), normal, -cos(out));
    refracted.is_inside = !at.is_inside;
    reflected.share *= fresnel(in, out, ratio);
    refracted.share -= reflected.share;
    return d3_add(trace(scene, reflected), trace(scene, refracted));
}

static ray ray_through(const ew_camera *camera, double x, double y)
{
    ew_double3 aside = d3_mix(
        d3_of(ew_affine_row(&camera->to_eye, 0)), (x - camera->width / 2.0) / camera->focal,
        d3_of(ew_affine_row(&camera->to_eye, 1)), (camera->height / 2.0 - y) / camera->focal);
    ew_double3 eye = d3_of(camera->eye), ahead = d3_of(camera->direction);
    if (camera->ortho)
        return (ray){d3_step(d3_add(eye, aside), ahead, camera->near), ahead, .share = 1};
    return (ray){eye, d3_unit(d3_add(ahead, aside)), .share = 1};
}

bool trace_pixel(double color[3], const traced_scene *scene, uint32_t x, uint32_t y, int grid)
{
    bool has_hit = false;
    color[0] = color[1] = color[2] = 0;
    for (int row = 0; row < grid; row++)
        for (int column = 0; column < grid; column++) {
            ray first =
                ray_through(scene->camera, x + (column + 0.5) / grid, y + (row + 0.5) / grid);
            ew_double3 point, normal, light = {0};
            if (!find_hit(&point, &normal, scene->solid, &first))
                continue;
            has_hit = true;
            for (int c = 0; c < 3; c++) {
                if (first.ior != scene->ior[c]) {
                    first.ior = scene->ior[c];
                    light = trace(scene, first);
                }
                color[c] += fmin((double[]){light.x, light.y, light.z}[c], 1) / (grid * grid);
            }
        }
    for (int c = 0; c < 3; c++)
        color[c] = srgb_of(color[c]);
    return has_hit;
}
