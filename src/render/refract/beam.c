/* Beam tracing (Heckbert and Hanrahan, 1984), with a beam held as its rays. It is divided among the
 * facets that its rays hit first, and at each it splits into a refracted and a reflected beam. */
#include "render/refract/tracer.h"

#include <assert.h>

/* A beam with fewer rays than this is not worth clipping. */
#define MIN_CLIPPED_RAYS 24

/* Past the budget, only one of the two beams at a facet can be bright enough. */
#define MIN_THROUGHPUT_PAST_BUDGET 0.5f

/* Rays whose origins have been moved to their hits on one facet. */
typedef struct {
    ew_rays rays;
    uint32_t object, facet;
    ew_plane plane;     /* facing them */
    ew_density density; /* beyond it, if it is glass that they are not in */
} facet_hit;

/* ---- Where light ends ---- */

/* Light that is not followed further most likely comes from somewhere in the environment. */
static void terminate(ew_tracer *tracer, const ew_rays *rays)
{
    ew_add_light(tracer, rays, tracer->mean_light);
}

/* What is seen straight through glass is the picture's background, so that a window stays clear. */
static void escape(ew_tracer *tracer, const ew_beam *beam, const ew_rays *rays)
{
    if (beam->was_reflected || (tracer->optics->environment && beam->depth)) {
        ew_add_environment(tracer, rays);
        return;
    }
    for (uint32_t r = 0; r < rays->count; r++) {
        ew_sample_sum *sum = &tracer->sums[ew_ray_sample(rays, r)];
        sum->backdrop = ew_add(sum->backdrop, ew_ray_vector(rays, EW_RAY_LIGHT, r));
    }
}

/* ---- At a facet ---- */

static ew_status trace_if_bright(ew_tracer *tracer, ew_beam *beam, float brightest)
{
    if (!beam->rays.count || !(brightest > 0))
        return EW_OK;
    if (brightest >= EW_MIN_THROUGHPUT * tracer->full_light) {
        if (tracer->beams_left > 0 || brightest > MIN_THROUGHPUT_PAST_BUDGET * tracer->full_light ||
            !beam->was_reflected)
            return ew_trace_beam(tracer, beam);
        ew_shape_of(tracer->scene, beam->start.object)->is_over_budget = true;
    }
    tracer->counts.culled++;
    terminate(tracer, &beam->rays);
    return EW_OK;
}

/* The beam that goes straight on through the facet. */
static ew_beam child_of(const ew_beam *beam, const facet_hit *at)
{
    ew_beam child = *beam;
    child.rays = at->rays;
    child.start = (ew_beam_start){beam->start.inside, at->object, at->facet};
    child.depth++;
    child.parent = beam;
    child.plane = ew_plane_flip(at->plane);
    child.ratio = 1;
    return child;
}

static void enter_solid(ew_beam *beam, const ew_tracer *tracer, const facet_hit *at)
{
    const ew_material *material =
        ew_shape_of(tracer->scene, at->object)->facets.items[at->facet].material;
    float ior = ew_ior_of(tracer->optics, material);
    beam->start.inside = at->object;
    beam->ior = ior + (ior - 1) * ew_dispersion_of(tracer->optics, material) * tracer->band.spread;
    beam->density = at->density;
}

static ew_status split_beam(ew_tracer *tracer, const ew_beam *beam, const facet_hit *at)
{
    ew_beam transmitted = child_of(beam, at), reflected = transmitted;
    reflected.plane = at->plane;
    reflected.ratio = 0;
    reflected.was_reflected = true;
    if (beam->start.inside == EW_NONE) {
        enter_solid(&transmitted, tracer, at);
        reflected.start.may_touch = true;
    } else {
        transmitted.start = (ew_beam_start){EW_NONE, at->object, at->facet, .may_touch = true};
        transmitted.ior = 1;
        transmitted.density = (ew_density){0};
    }
    transmitted.ratio = beam->ior / transmitted.ior;
    EW_TRY(ew_rays_new(&transmitted.rays, &tracer->arena, at->rays.count));
    float brightest[2];
    ew_refract(brightest, &transmitted.rays, &reflected.rays,
               &(ew_interface){at->plane.normal, transmitted.ratio, tracer->optics->no_fresnel});
    EW_TRY(trace_if_bright(tracer, &transmitted, brightest[0]));
    return trace_if_bright(tracer, &reflected, brightest[1]);
}

static bool is_cut_short(ew_tracer *tracer, const ew_beam *beam, const ew_rays *rays)
{
    if (beam->depth < tracer->optics->bounces)
        return false;
    tracer->counts.cut_short++;
    terminate(tracer, rays);
    return true;
}

/* ---- Within a hull ---- */

static ew_status trace_in_hull(ew_tracer *tracer, ew_beam *beam, const ew_hull *hull)
{
    bool may_pool = beam->was_reflected && tracer->scene->accel.object_count == 1 &&
                    !tracer->optics->show_bounces;
    ew_rays room;
    EW_TRY(ew_rays_new(&room, &tracer->arena, beam->rays.count));
    ew_mark mark = ew_arena_mark(&tracer->arena);
    while (beam->rays.count) {
        if (may_pool && beam->rays.count < MIN_CLIPPED_RAYS) {
            ew_ray_pool_add(tracer, beam);
            break;
        }
        facet_hit at = {room, beam->start.inside};
        at.facet = ew_hull_clip(&at.rays, &beam->rays, hull, beam->density.even);
        at.plane = ew_plane_flip(hull->planes[at.facet]);
        if (!is_cut_short(tracer, beam, &at.rays))
            EW_TRY(split_beam(tracer, beam, &at));
        ew_arena_rewind(&tracer->arena, mark);
    }
    return EW_OK;
}

/* ---- Anywhere else ---- */

EW_SIMD_KERNEL static void move_onto(const ew_rays *rays, ew_plane plane)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(rays, i);
        ew_f32x8 distance = ew_f32x8_clamp(ew_distance_to(&packet, plane), -1e18f, 1e18f);
        ew_rays_store(rays, EW_RAY_ORIGIN, i,
                      ew_vec3x8_add_scaled(&packet.origin, &packet.direction, distance));
    }
}

/* Lanes after the last ray repeat it. */
EW_SIMD_INLINE void absorb_by_sample(ew_vec3x8 *light, const ew_rays *rays, uint32_t first,
                                     const ew_vec3 *densities, ew_f32x8 distance)
{
    ew_vec3x8 density;
    for (uint32_t lane = 0; lane < EW_LANES; lane++) {
        uint32_t ray = first + lane < rays->count ? first + lane : rays->count - 1;
        ew_vec3x8_set(&density, (int)lane, densities[ew_ray_sample(rays, ray)]);
    }
    light->x *= ew_transmittance(distance * density.x);
    light->y *= ew_transmittance(distance * density.y);
    light->z *= ew_transmittance(distance * density.z);
}

/* Over the distance to each ray's hit or, without `hits`, through a sheet of that thickness. */
EW_SIMD_KERNEL static void absorb(const ew_rays *rays, ew_density density, const ew_beam_hits *hits,
                                  float thickness)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_vec3x8 light = ew_rays_load(rays, EW_RAY_LIGHT, i);
        ew_f32x8 distance = ew_f32x8_splat(thickness);
        if (hits)
            distance = ew_f32x8_select(*(const ew_i32x8 *)&hits->object[i] >= 0,
                                       *(const ew_f32x8 *)&hits->distance[i], distance);
        if (density.by_sample)
            absorb_by_sample(&light, rays, i, density.by_sample, distance);
        else
            ew_absorb(&light, density.even, distance);
        ew_rays_store(rays, EW_RAY_LIGHT, i, light);
    }
}

static ew_status hit_facet(ew_tracer *tracer, const ew_beam *beam, const ew_ray_bin *bin)
{
    ew_shape *shape = ew_shape_of(tracer->scene, bin->object);
    int32_t hit = bin->triangles[0];
    facet_hit at = {bin->rays, bin->object, bin->facet};
    const ew_facet *facet = &shape->facets.items[at.facet];
    at.plane = ew_plane_place(hit & EW_HIT_BACK ? ew_plane_flip(facet->plane) : facet->plane,
                              &tracer->scene->accel.objects[at.object]);
    move_onto(&at.rays, at.plane);

    bool has_ior = facet->is_glass && ew_ior_of(tracer->optics, facet->material) > 1;
    bool is_outside = beam->start.inside == EW_NONE;
    if (has_ior && is_outside && !beam->was_reflected && !shape->is_closed) {
        shape->entered += at.rays.count;
        shape->leaked += hit & EW_HIT_THIN ? at.rays.count : 0;
    }
    if (!has_ior || facet->has_decal)
        ew_paint_facet(tracer, bin, has_ior ? EW_SHADE_DECAL : EW_SHADE_ALL);
    if (!(facet->is_glass || facet->has_gaps) || is_cut_short(tracer, beam, &at.rays))
        return EW_OK;
    bool is_leaving = facet->is_glass && beam->start.inside == at.object;
    if (has_ior && !is_leaving)
        EW_TRY(ew_density_at(&at.density, tracer, bin));
    if (is_outside ? has_ior && !(hit & EW_HIT_THIN) : is_leaving)
        return split_beam(tracer, beam, &at);
    if (has_ior) /* glass that encloses nothing bends nothing, but keeps its colour */
        absorb(&at.rays, at.density, NULL, shape->mean_chord);
    ew_beam onward = child_of(beam, &at);
    return trace_if_bright(tracer, &onward, ew_brightest_ray(&at.rays));
}

static ew_status trace_by_casting(ew_tracer *tracer, const ew_beam *beam)
{
    ew_beam_hits hits;
    EW_TRY(ew_cast(&hits, &tracer->caster, &beam->rays, beam->start, &tracer->arena));
    if (beam->start.inside != EW_NONE)
        absorb(&beam->rays, beam->density, &hits, 0);
    EW_TRY(ew_redraw(tracer, beam, &hits));
    ew_ray_bins bins;
    EW_TRY(ew_bin_rays(&bins, tracer->scene, &beam->rays, &hits, &tracer->arena));
    ew_mark mark = ew_arena_mark(&tracer->arena);
    for (const ew_ray_bin *bin = bins.items; bin < bins.items + bins.count; bin++) {
        if (bin->object == EW_NONE)
            escape(tracer, beam, &bin->rays);
        else
            EW_TRY(hit_facet(tracer, beam, bin));
        ew_arena_rewind(&tracer->arena, mark);
    }
    return EW_OK;
}

static void count_beam(ew_tracer *tracer, const ew_beam *beam)
{
    tracer->counts.visited++;
    tracer->beams_left--;
    if (beam->depth > tracer->counts.deepest)
        tracer->counts.deepest = beam->depth;
    for (uint32_t r = 0; tracer->optics->show_bounces && r < beam->rays.count; r++) {
        uint8_t *depth = &tracer->depths[ew_ray_sample(&beam->rays, r)];
        *depth = beam->depth > *depth ? (uint8_t)beam->depth : *depth;
    }
}

ew_status ew_trace_beam(ew_tracer *tracer, ew_beam *beam)
{
    assert(beam->rays.count > 0);
    count_beam(tracer, beam);
    const ew_glass_scene *scene = tracer->scene;
    ew_beam_start start = beam->start;
    const ew_hull *hull = start.object == EW_NONE ? NULL : scene->objects[start.object].hull;
    if (!hull || ew_shows_glass_lines(tracer, beam))
        return trace_by_casting(tracer, beam);
    if (start.inside == start.object)
        return trace_in_hull(tracer, beam, hull);
    if (start.inside == EW_NONE && scene->accel.object_count == 1) {
        escape(tracer, beam, &beam->rays);
        return EW_OK;
    }
    return trace_by_casting(tracer, beam);
}
