/* The three projections of !TEXMAP. */
#include "base/vec.h"
#include "read/ldraw/plan.h"

/* A point this near the axis, beside its distance from the centre, has no angle of its own. */
#define ON_AXIS 1e-4f

static ew_uv project_flat(const ew_texmap *map, ew_vec3 point)
{
    ew_vec3 offset = ew_sub(point, map->point[0]);
    ew_vec3 right = ew_sub(map->point[1], map->point[0]);
    ew_vec3 down = ew_sub(map->point[2], map->point[0]);
    return (ew_uv){ew_dot(offset, right) / ew_dot(right, right),
                   ew_dot(offset, down) / ew_dot(down, down)};
}

/* Gives the angle about the axis as u, in radians, or NAN on the axis. */
static ew_uv project_round(const ew_texmap *map, ew_vec3 point)
{
    ew_vec3 offset = ew_sub(point, map->point[0]);
    ew_vec3 second = ew_sub(map->point[1], map->point[0]);
    ew_vec3 third = ew_sub(map->point[2], map->point[0]);
    bool is_sphere = map->method == EW_SPHERICAL;
    ew_vec3 axis = ew_unit(is_sphere ? ew_cross(second, third) : second);
    ew_vec3 across = ew_unit(ew_cross(axis, is_sphere ? second : third));
    float x = ew_dot(offset, ew_cross(across, axis));
    float y = ew_dot(offset, across);
    float height = ew_dot(offset, axis);
    float radius = hypotf(x, y);
    return (ew_uv){radius > ON_AXIS * ew_length(offset) ? atan2f(y, x) : NAN,
                   is_sphere ? 0.5f - atan2f(height, radius) / (float)EW_RADIANS(map->degrees[1])
                             : 1 - height / ew_length(second)};
}

/* Keeps a face's angles within half a turn of each other, and turns them into u. */
static void unwrap(ew_uv *uvs, int count, float degrees)
{
    float sum = 0;
    int known = 0;
    for (int k = 0; k < count; k++)
        if (!isnan(uvs[k].u)) {
            float mean = known ? sum / known : uvs[k].u;
            uvs[k].u = mean + remainderf(uvs[k].u - mean, 2 * (float)M_PI);
            sum += uvs[k].u;
            known++;
        }
    for (int k = 0; k < count; k++) {
        float angle = !isnan(uvs[k].u) ? uvs[k].u : known ? sum / known : 0;
        uvs[k].u = 0.5f + angle / (float)EW_RADIANS(degrees);
    }
}

void ew_project_face(ew_uv *uvs, const ew_paint *paint, const ew_vec3 *corners, int count)
{
    const ew_texmap *map = paint->map;
    for (int k = 0; k < count; k++) {
        ew_vec3 point = ew_transform(&paint->to_map, corners[k]);
        uvs[k] = map->method == EW_PLANAR ? project_flat(map, point) : project_round(map, point);
    }
    if (map->method != EW_PLANAR)
        unwrap(uvs, count, map->degrees[0]);
    for (int k = 0; k < count; k++)
        if (!(fabsf(uvs[k].u) + fabsf(uvs[k].v) <= EW_MAX_COORDINATE))
            uvs[k] = (ew_uv){-1, -1};
}

uint32_t ew_texmap_flags(const ew_texmap *map)
{
    return map->method != EW_PLANAR && fabsf(map->degrees[0]) >= 360 ? EW_REPEAT_U : 0;
}
