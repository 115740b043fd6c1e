/* From a point of a triangle to a receiver of light, and from its exposure to its final colour. */
#ifndef EW_RENDER_SHADOW_DIMMING_H
#define EW_RENDER_SHADOW_DIMMING_H

#include "render/shadow/exposure.h"

/* A run of an instance. */
typedef struct {
    const ew_visible_set *visible;
    const ew_instance *instance;
    const ew_mesh *mesh;
    ew_color color;
    float shaded; /* the share of its light that shadows can take: 0 if it shines by itself */
    float flecks; /* how strongly they show */
    bool is_flat;
} ew_lit_run;

ew_lit_run ew_lit_run_of(const ew_visible_set *visible, uint32_t instance, uint32_t run,
                         float strength);

/* A triangle of one, in the model's space. The normals are on its front. */
typedef struct {
    ew_vec3 corners[3], normals[3];
    ew_vec3 normal;
} ew_lit_triangle;

ew_lit_triangle ew_lit_triangle_of(const ew_lit_run *run, uint32_t triangle);

static inline ew_vec3 ew_blend_corners(const ew_vec3 values[3], ew_surface_hit hit)
{
    return ew_add(values[0], ew_add(ew_scale(ew_sub(values[1], values[0]), hit.u),
                                    ew_scale(ew_sub(values[2], values[0]), hit.v)));
}

static inline ew_receiver ew_receiver_on(const ew_lit_triangle *triangle, ew_surface_hit hit)
{
    float side = hit.is_back ? -1 : 1;
    return (ew_receiver){ew_blend_corners(triangle->corners, hit), ew_scale(triangle->normal, side),
                         ew_scale(ew_unit(ew_blend_corners(triangle->normals, hit)), side)};
}

/* Whether two points that lie close together may have one exposure. */
static inline bool ew_share_exposure(const ew_lights *lights, const ew_receiver *a,
                                     const ew_receiver *b)
{
    float rise = fabsf(ew_dot(ew_sub(a->position, b->position), a->smooth));
    return ew_dot(a->smooth, b->smooth) > 0.9f &&
           rise < 0.15f * lights->stage.tiers[lights->stage.tier_count - 1].texel;
}

/* Takes what the shader gave. */
ew_linear_rgba ew_dimmed(ew_linear_rgba color, const ew_lit_run *run, const ew_receiver *at,
                         const ew_exposure *exposure);

#endif
