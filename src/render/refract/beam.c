/* The recursion. A beam is parted among the facets that its rays meet first, so no other facet is
 * visited, and at each of those it forks into a refracted beam and a mirrored one. */
#include "render/refract/bundle.h"
#include "render/refract/environment.h"
#include "render/refract/tracer.h"
#include "scene/color.h"

/* A beam with fewer rays than this is not worth clipping. */
#define FEWEST_CLIPPED 24

/* Past the budget, only one of the two beams at a facet can be bright enough. */
#define DIMMEST_PAST_BUDGET 0.5f

/* Rays that stand on one facet. */
typedef struct {
    ew_rays rays;
    uint32_t body, facet;
    ew_plane plane; /* facing them */
} arrival;

/* ---- Where light ends ---- */

/* Light that is not followed further most likely comes from somewhere in the environment. */
static void settle(ew_tracer *tracer, const ew_rays *rays)
{
    ew_add_light(tracer, rays, tracer->mean_light);
}

/* What is seen straight through glass is the picture's background, so that a window stays clear. */
static void escape(ew_tracer *tracer, const ew_beam *beam, const ew_rays *rays)
{
    const ew_environment *environment = tracer->optics->environment;
    if (beam->was_mirrored || (environment && beam->level)) {
        ew_environment_shine(rays, environment, &tracer->visible->viewport->camera.to_eye);
        ew_add_light(tracer, rays, (ew_vec3){1, 1, 1});
        return;
    }
    for (uint32_t r = 0; r < rays->count; r++) {
        ew_sum *sum = &tracer->sums[ew_ray_sample(rays, r)];
        sum->backdrop = ew_add(sum->backdrop, ew_ray_vector(rays, EW_RAY_LIGHT, r));
    }
}

/* ---- At a facet ---- */

static ew_status follow_if_bright(ew_tracer *tracer, ew_beam *beam, float brightest)
{
    if (!beam->rays.count || !(brightest > 0))
        return EW_OK;
    if (brightest >= EW_DIMMEST * tracer->full_light) {
        if (tracer->beams_left > 0 || brightest > DIMMEST_PAST_BUDGET * tracer->full_light ||
            !beam->was_mirrored)
            return ew_follow(tracer, beam);
        tracer->world->bodies.items[beam->start.body].kind->is_over_budget = true;
    }
    tracer->counts.culled++;
    settle(tracer, &beam->rays);
    return EW_OK;
}

static ew_plane flipped(ew_plane plane)
{
    return (ew_plane){ew_scale(plane.normal, -1), -plane.offset};
}

/* The beam that goes straight on through the facet. */
static ew_beam child_of(const ew_beam *beam, const arrival *at)
{
    ew_beam child = *beam;
    child.rays = at->rays;
    child.start = (ew_start){beam->start.inside, at->body, at->facet};
    child.level++;
    child.parent = beam;
    child.plane = flipped(at->plane);
    child.ratio = 1;
    return child;
}

static ew_vec3 density_at(const ew_tracer *tracer, const arrival *at)
{
    const ew_body *body = &tracer->world->bodies.items[at->body];
    const ew_shape *shape = body->kind->shape;
    const ew_facet *facet = &shape->facets[at->facet];
    const ew_instance *piece = ew_body_piece(tracer->world, body, facet->piece);
    ew_color color = ew_color_resolve(facet->material->color, piece->color);
    return ew_scale(ew_density_of(tracer->optics, color.face, shape->mean_chord),
                    1 - ew_rasterise_fade(tracer->visible, piece));
}

static void enter_solid(ew_beam *beam, const ew_tracer *tracer, const arrival *at)
{
    const ew_shape *shape = tracer->world->bodies.items[at->body].kind->shape;
    const ew_material *material = shape->facets[at->facet].material;
    float ior = ew_index_of(tracer->optics, material);
    beam->start.inside = at->body;
    beam->ior = ior + (ior - 1) * ew_dispersion_of(tracer->optics, material) * tracer->band.spread;
    beam->density = density_at(tracer, at);
}

static ew_status fork_beam(ew_tracer *tracer, const ew_beam *beam, const arrival *at)
{
    ew_beam passed = child_of(beam, at), mirrored = passed;
    mirrored.plane = at->plane;
    mirrored.ratio = 0;
    mirrored.was_mirrored = true;
    if (beam->start.inside == EW_NONE) {
        enter_solid(&passed, tracer, at);
        mirrored.start.may_touch = true;
    } else {
        passed.start = (ew_start){EW_NONE, at->body, at->facet, .may_touch = true};
        passed.ior = 1;
        passed.density = (ew_vec3){0};
    }
    passed.ratio = beam->ior / passed.ior;
    EW_TRY(ew_rays_new(&passed.rays, &tracer->arena, at->rays.count));
    float brightest[2];
    ew_refract(brightest, &passed.rays, &mirrored.rays,
               &(ew_interface){at->plane.normal, passed.ratio, tracer->optics->no_fresnel});
    EW_TRY(follow_if_bright(tracer, &passed, brightest[0]));
    return follow_if_bright(tracer, &mirrored, brightest[1]);
}

static bool is_cut_short(ew_tracer *tracer, const ew_beam *beam, const ew_rays *rays)
{
    if (beam->level < tracer->optics->bounces)
        return false;
    tracer->counts.cut_short++;
    settle(tracer, rays);
    return true;
}

/* ---- Within a hull ---- */

static ew_status follow_in_hull(ew_tracer *tracer, ew_beam *beam, const ew_hull *hull)
{
    bool may_stray =
        beam->was_mirrored && tracer->world->bodies.count == 1 && !tracer->optics->show_bounces;
    ew_rays room;
    EW_TRY(ew_rays_new(&room, &tracer->arena, beam->rays.count));
    ew_mark mark = ew_arena_mark(&tracer->arena);
    while (beam->rays.count) {
        if (may_stray && beam->rays.count < FEWEST_CLIPPED) {
            ew_strays_add(tracer, beam);
            break;
        }
        arrival at = {room, beam->start.inside};
        at.facet = ew_hull_clip(&at.rays, &beam->rays, hull, beam->density);
        at.plane = flipped(hull->planes[at.facet]);
        if (!is_cut_short(tracer, beam, &at.rays))
            EW_TRY(fork_beam(tracer, beam, &at));
        ew_arena_rewind(&tracer->arena, mark);
    }
    return EW_OK;
}

/* ---- Anywhere else ---- */

EW_SIMD_KERNEL static void move_onto(const ew_rays *rays, ew_plane plane)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_packet packet = ew_load_packet(rays, i);
        ew_f32x8 distance = ew_f32x8_clamp(ew_distance_to(&packet, plane), -1e18f, 1e18f);
        ew_store_points(rays, EW_RAY_ORIGIN, i,
                        ew_stepped(&packet.origin, &packet.direction, distance));
    }
}

EW_SIMD_KERNEL static void absorb_on_the_way(const ew_rays *rays, const ew_hits *hits,
                                             ew_vec3 density)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_vec3x8 light = ew_load_points(rays, EW_RAY_LIGHT, i);
        ew_i32x8 has_hit = *(const ew_i32x8 *)&hits->body[i] >= 0;
        ew_absorb(&light, density,
                  ew_choose(has_hit, *(const ew_f32x8 *)&hits->distance[i], ew_splat(0)));
        ew_store_points(rays, EW_RAY_LIGHT, i, light);
    }
}

/* Glass that encloses nothing bends nothing, but keeps its colour. */
static void tint_by_sheet(const ew_rays *rays, ew_vec3 density, float thickness)
{
    for (uint32_t i = 0; i < rays->count; i += EW_LANES) {
        ew_vec3x8 light = ew_load_points(rays, EW_RAY_LIGHT, i);
        ew_absorb(&light, density, ew_splat(thickness));
        ew_store_points(rays, EW_RAY_LIGHT, i, light);
    }
}

static ew_status meet_facet(ew_tracer *tracer, const ew_beam *beam, const ew_bundle *bundle)
{
    const ew_body *body = &tracer->world->bodies.items[bundle->body];
    const ew_shape *shape = body->kind->shape;
    int32_t hit = bundle->targets[0];
    arrival at = {bundle->rays, bundle->body, shape->targets[hit & EW_HIT_TARGET].facet};
    const ew_facet *facet = &shape->facets[at.facet];
    at.plane = ew_plane_place(hit & EW_HIT_BACK ? flipped(facet->plane) : facet->plane,
                              &ew_body_piece(tracer->world, body, 0)->matrix);
    move_onto(&at.rays, at.plane);

    bool has_index = facet->is_glass && ew_index_of(tracer->optics, facet->material) > 1;
    bool is_outside = beam->start.inside == EW_NONE;
    if (has_index && is_outside && !beam->was_mirrored && !shape->is_closed) {
        body->kind->entered += at.rays.count;
        body->kind->leaked += hit & EW_HIT_THIN ? at.rays.count : 0;
    }
    if (!has_index || facet->material->texture != EW_NONE)
        ew_paint_facet(tracer, &at.rays, body, shape, bundle->targets, has_index);
    if (!facet->is_glass || is_cut_short(tracer, beam, &at.rays))
        return EW_OK;
    if (is_outside ? has_index && !(hit & EW_HIT_THIN) : beam->start.inside == at.body)
        return fork_beam(tracer, beam, &at);
    if (has_index)
        tint_by_sheet(&at.rays, density_at(tracer, &at), shape->mean_chord);
    ew_beam onward = child_of(beam, &at);
    return follow_if_bright(tracer, &onward, ew_brightest_ray(&at.rays));
}

static ew_status follow_by_casting(ew_tracer *tracer, const ew_beam *beam)
{
    ew_hits hits;
    EW_TRY(ew_cast(&hits, &tracer->caster, &beam->rays, beam->start, &tracer->arena));
    absorb_on_the_way(&beam->rays, &hits, beam->density);
    ew_redraw *redraw;
    EW_TRY(ew_redraw_plan(&redraw, tracer, beam, &hits));
    ew_bundles bundles;
    EW_TRY(ew_bundle_rays(&bundles, tracer->world, &beam->rays, &hits, &tracer->arena));
    ew_mark mark = ew_arena_mark(&tracer->arena);
    for (const ew_bundle *bundle = bundles.items; bundle < bundles.items + bundles.count;
         bundle++) {
        if (bundle->body == EW_NONE)
            escape(tracer, beam, &bundle->rays);
        else
            EW_TRY(meet_facet(tracer, beam, bundle));
        ew_arena_rewind(&tracer->arena, mark);
    }
    if (redraw) {
        EW_TRY(ew_strays_finish(tracer));
        ew_redraw_close(redraw, tracer);
    }
    return EW_OK;
}

static void count_beam(ew_tracer *tracer, const ew_beam *beam)
{
    tracer->counts.visited++;
    tracer->beams_left--;
    if (beam->level > tracer->counts.deepest)
        tracer->counts.deepest = beam->level;
    for (uint32_t r = 0; tracer->optics->show_bounces && r < beam->rays.count; r++) {
        uint8_t *level = &tracer->levels[ew_ray_sample(&beam->rays, r)];
        *level = beam->level > *level ? (uint8_t)beam->level : *level;
    }
}

ew_status ew_follow(ew_tracer *tracer, ew_beam *beam)
{
    count_beam(tracer, beam);
    const ew_world *world = tracer->world;
    ew_start start = beam->start;
    const ew_hull *hull = start.body == EW_NONE ? NULL : world->bodies.items[start.body].hull;
    if (!hull || ew_shows_glass_lines(tracer, beam))
        return follow_by_casting(tracer, beam);
    if (start.inside == start.body)
        return follow_in_hull(tracer, beam, hull);
    if (start.inside == EW_NONE && world->bodies.count == 1) {
        escape(tracer, beam, &beam->rays);
        return EW_OK;
    }
    return follow_by_casting(tracer, beam);
}
