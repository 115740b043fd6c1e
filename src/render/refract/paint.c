/* Shading at ray hits, by the one shader. */
#include "render/refract/tracer.h"

#define HITS_AT_ONCE 64

static ew_surface_hit hit_of(const ew_object *object, const ew_ray_bin *bin, uint32_t ray)
{
    const ew_ray_triangle *triangle =
        &object->geometry->rays.triangles[bin->triangles[ray] & EW_HIT_TRIANGLE];
    ew_vec3 along =
        ew_sub(ew_transform(&object->inverse, ew_ray_vector(&bin->rays, EW_RAY_ORIGIN, ray)),
               triangle->corner);
    return (ew_surface_hit){triangle->index, ew_dot(along, triangle->u), ew_dot(along, triangle->v),
                            (bin->triangles[ray] & EW_HIT_BACK) != 0};
}

void ew_paint_facet(ew_tracer *tracer, const ew_ray_bin *bin, bool texture_only)
{
    const ew_object *object = &tracer->scene->accel.objects[bin->object];
    const ew_facet *facet = &ew_shape_of(tracer->scene, bin->object)->facets.items[bin->facet];
    for (uint32_t first = 0; first < bin->rays.count; first += HITS_AT_ONCE) {
        uint32_t count = (uint32_t)ew_min_int((int32_t)(bin->rays.count - first), HITS_AT_ONCE);
        ew_surface_hit hits[HITS_AT_ONCE];
        for (uint32_t i = 0; i < count; i++)
            hits[i] = hit_of(object, bin, first + i);
        ew_linear_rgba colors[HITS_AT_ONCE];
        ew_shade_hits(colors, tracer->visible, object->instances.first + facet->instance,
                      facet->run, hits, count, texture_only);
        for (uint32_t i = 0; i < count; i++)
            ew_cover_ray(tracer, &bin->rays, first + i, colors[i]);
    }
    ew_rays_pad(&bin->rays);
}
