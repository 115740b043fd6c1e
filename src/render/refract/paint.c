/* Shading at ray hits, by the one shader. */
#include "render/refract/tracer.h"
#include "scene/color.h"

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

static const ew_facet *facet_of(const ew_tracer *tracer, const ew_ray_bin *bin)
{
    return &ew_shape_of(tracer->scene, bin->object)->facets.items[bin->facet];
}

/* Shades the hits of some rays from `first` on, and returns how many. */
static uint32_t shade_some(ew_linear_rgba colors[HITS_AT_ONCE], const ew_tracer *tracer,
                           const ew_ray_bin *bin, uint32_t first, ew_shade_part part)
{
    const ew_object *object = &tracer->scene->accel.objects[bin->object];
    const ew_facet *facet = facet_of(tracer, bin);
    uint32_t count = (uint32_t)ew_min_int((int32_t)(bin->rays.count - first), HITS_AT_ONCE);
    uint32_t instance = object->instances.first + facet->instance;
    ew_surface_hit hits[HITS_AT_ONCE];
    for (uint32_t i = 0; i < count; i++)
        hits[i] = hit_of(object, bin, first + i);
    ew_shade_hits(colors, tracer->visible, instance, facet->run, hits, count, part);
    if (tracer->tile->shadows && part != EW_SHADE_TINT)
        ew_shadow_hits(colors, tracer->tile->shadows, tracer->visible, instance, facet->run, hits,
                       count);
    return count;
}

void ew_paint_facet(ew_tracer *tracer, const ew_ray_bin *bin, ew_shade_part part)
{
    for (uint32_t first = 0; first < bin->rays.count; first += HITS_AT_ONCE) {
        ew_linear_rgba colors[HITS_AT_ONCE];
        uint32_t count = shade_some(colors, tracer, bin, first, part);
        for (uint32_t i = 0; i < count; i++)
            ew_cover_ray(tracer, &bin->rays, first + i, colors[i]);
    }
    ew_rays_pad(&bin->rays);
}

static ew_linear_rgba straight(ew_linear_rgba color)
{
    float scale = 1 / ew_max(color.a, FLT_MIN);
    return (ew_linear_rgba){color.r * scale, color.g * scale, color.b * scale, color.a};
}

ew_status ew_density_at(ew_density *density, ew_tracer *tracer, const ew_ray_bin *bin)
{
    const ew_facet *facet = facet_of(tracer, bin);
    const ew_instance *instance = ew_instance_of(tracer->scene, bin->object, facet);
    float chord = ew_shape_of(tracer->scene, bin->object)->mean_chord;
    float share = 1 - ew_fade_of(tracer->visible, instance);
    if (!facet->is_mottled) {
        ew_rgba color = ew_color_resolve(facet->material->color, instance->color).face;
        ew_vec3 even = ew_density_of(tracer->optics, ew_srgb_decode(ew_srgb_table(), color), chord);
        *density = (ew_density){ew_scale(even, share)};
        return EW_OK;
    }
    ew_vec3 *by_sample;
    EW_NEW(by_sample, &tracer->arena, EW_BLOCK_SAMPLES);
    for (uint32_t first = 0; first < bin->rays.count; first += HITS_AT_ONCE) {
        ew_linear_rgba tints[HITS_AT_ONCE];
        uint32_t count = shade_some(tints, tracer, bin, first, EW_SHADE_TINT);
        for (uint32_t i = 0; i < count; i++)
            by_sample[ew_ray_sample(&bin->rays, first + i)] =
                ew_scale(ew_density_of(tracer->optics, straight(tints[i]), chord), share);
    }
    *density = (ew_density){.by_sample = by_sample};
    return EW_OK;
}
