/* Closest-hit packet tracing, with rules for glass.
 *
 * LDraw's solids are seldom watertight: a stud stands on an unbroken face. So within a solid only
 * the backs of faces count, and of several backs in a row only the last. */
#include "render/refract/cast.h"

/* As a share of scene->touch: how far a ray goes before it can hit the object that it has left. */
#define CLEARANCE 0.02f

#define MAX_INNER_FACES 8

/* How the faces of one object count. The biases are added to distances, so that an opaque face
 * wins over glass that touches it. */
typedef struct {
    const ew_facet *facets;
    ew_f32x8 glass_from, opaque_from;
    float glass_bias, opaque_bias;
    uint32_t skipped_facet;
    bool backs_only;
} hit_rules;

EW_SIMD_INLINE void apply_rules(ew_crossings *found, const void *context)
{
    const hit_rules *rules = context;
    const ew_facet *facet = &rules->facets[found->triangle->tag];
    if (found->triangle->tag == rules->skipped_facet)
        found->mask = (ew_i32x8){0};
    found->mask &= found->distance > (facet->is_glass ? rules->glass_from : rules->opaque_from);
    if (rules->backs_only && facet->is_glass && facet->is_wound)
        found->mask &= found->is_back;
    found->distance += facet->is_glass ? rules->glass_bias : rules->opaque_bias;
}

EW_SIMD_KERNEL static void trace_geometry(ew_packet_hits *best, const ew_f32x8 *limit,
                                          const ew_geometry *geometry, const ew_ray_packet *rays,
                                          const hit_rules *rules)
{
    *best = (ew_packet_hits){*limit, (ew_i32x8){0} - 1};
    ew_f32x8 from = ew_f32x8_select(*limit < -1e30f, -*limit,
                                    ew_f32x8_min(rules->glass_from, rules->opaque_from));
    ew_blas_trace(best, &geometry->rays, rays, ew_f32x8_reduce_min(from), -rules->opaque_bias,
                  apply_rules, rules);
}

/* Which lanes have hit glass, and which the back of glass whose winding is known. */
EW_SIMD_INLINE ew_i32x8 find_glass(ew_i32x8 *backs, const ew_geometry *geometry,
                                   const ew_packet_hits *found)
{
    const ew_shape *shape = geometry->user;
    ew_i32x8 glass = {0}, wound = {0};
    for (int lane = 0; lane < EW_LANES; lane++) {
        if (found->triangle[lane] < 0)
            continue;
        uint32_t facet = geometry->rays.triangles[found->triangle[lane] & EW_HIT_TRIANGLE].tag;
        glass[lane] = -shape->facets.items[facet].is_glass;
        wound[lane] = -shape->facets.items[facet].is_wound;
    }
    *backs = glass & wound & ((found->triangle & EW_HIT_BACK) != 0);
    return glass;
}

EW_SIMD_INLINE void trace_beyond(ew_packet_hits *next, const ew_packet_hits *found, ew_i32x8 lanes,
                                 const ew_geometry *geometry, const ew_ray_packet *rays,
                                 float clearance)
{
    /* The rays keep their origins, which lie closer together than their hits. */
    const ew_shape *shape = geometry->user;
    ew_f32x8 from = found->distance + clearance;
    hit_rules rules = {shape->facets.items, from, from, .skipped_facet = EW_NONE};
    ew_f32x8 limit = ew_f32x8_select(lanes, ew_f32x8_splat(FLT_MAX), ew_f32x8_splat(-FLT_MAX));
    trace_geometry(next, &limit, geometry, rays, &rules);
}

EW_SIMD_INLINE void skip_inner_faces(ew_packet_hits *found, const ew_geometry *geometry,
                                     const ew_ray_packet *rays, float clearance)
{
    ew_i32x8 backs;
    find_glass(&backs, geometry, found);
    for (int skipped = 0; skipped < MAX_INNER_FACES && ew_i32x8_any(backs); skipped++) {
        ew_packet_hits next;
        trace_beyond(&next, found, backs, geometry, rays, clearance);
        find_glass(&backs, geometry, &next);
        found->distance = ew_f32x8_select(backs, next.distance, found->distance);
        found->triangle = ew_i32x8_select(backs, next.triangle, found->triangle);
    }
}

/* From outside, glass is thin if the ray hits its back, or finds nothing to leave by. */
EW_SIMD_INLINE void mark_thin_glass(ew_packet_hits *found, const ew_geometry *geometry,
                                    const ew_ray_packet *rays, float clearance)
{
    const ew_shape *shape = geometry->user;
    ew_i32x8 thin, glass = find_glass(&thin, geometry, found);
    if (!shape->is_closed && ew_i32x8_any(glass & ~thin)) {
        ew_packet_hits next;
        trace_beyond(&next, found, glass & ~thin, geometry, rays, clearance);
        thin |= glass & (next.triangle < 0);
    }
    found->triangle |= thin & EW_HIT_THIN;
}

EW_SIMD_INLINE hit_rules rules_for(const ew_shape *shape, uint32_t object, ew_beam_start start,
                                   float touch)
{
    bool is_own = object == start.object || object == start.inside;
    float glass_from = is_own ? CLEARANCE * touch : start.may_touch ? -touch : touch;
    return (hit_rules){shape->facets.items,
                       ew_f32x8_splat(start.object == EW_NONE ? 0 : glass_from),
                       ew_f32x8_splat(start.object == EW_NONE ? 0 : CLEARANCE * touch),
                       start.inside != EW_NONE && object != start.inside ? touch : 0,
                       -touch,
                       object == start.object ? start.facet : EW_NONE,
                       object == start.inside};
}

EW_SIMD_INLINE ew_status trace_object(ew_packet_hits *best, ew_i32x8 *objects, ew_caster *caster,
                                      uint32_t index, const ew_ray_packet *rays,
                                      ew_beam_start start)
{
    ew_glass_scene *scene = caster->scene;
    if (!caster->is_visited[index])
        caster->visited[caster->visited_count++] = index;
    caster->is_visited[index] = true;
    if (index == start.object && start.inside == EW_NONE && scene->objects[index].hull)
        return EW_OK; /* light never comes straight back to a convex solid */
    const ew_object *object = &scene->accel.objects[index];
    EW_TRY(ew_accel_ray_blas(&scene->accel, object->geometry));
    const ew_shape *shape = object->geometry->user;
    ew_ray_packet local = ew_ray_packet_within(rays, object);
    hit_rules rules = rules_for(shape, index, start, scene->touch);
    ew_packet_hits found;
    trace_geometry(&found, &best->distance, object->geometry, &local, &rules);
    if (!ew_i32x8_any(found.triangle >= 0))
        return EW_OK;
    if (scene->objects[index].refracts && start.inside == EW_NONE)
        mark_thin_glass(&found, object->geometry, &local, CLEARANCE * scene->touch);
    else if (start.inside == index && !shape->is_closed)
        skip_inner_faces(&found, object->geometry, &local, CLEARANCE * scene->touch);
    ew_i32x8 closer = (found.triangle >= 0) & (found.distance < best->distance);
    best->distance = ew_f32x8_select(closer, found.distance, best->distance);
    best->triangle = ew_i32x8_select(closer, found.triangle, best->triangle);
    *objects = ew_i32x8_select(closer, (ew_i32x8){0} + (int32_t)index, *objects);
    return EW_OK;
}

EW_SIMD_KERNEL static ew_status cast_packet(const ew_beam_hits *hits, ew_caster *caster,
                                            const ew_rays *all, uint32_t first, ew_beam_start start)
{
    const ew_bvh *tlas = &caster->scene->accel.tlas;
    ew_ray_packet rays = ew_ray_packet_of(ew_rays_load(all, EW_RAY_ORIGIN, first),
                                          ew_rays_load(all, EW_RAY_DIRECTION, first));
    ew_i32x8 live = EW_LANE_NUMBERS < (int32_t)ew_rays_lane_count(all, first);
    ew_packet_hits best = {
        ew_f32x8_select(live, ew_f32x8_splat(FLT_MAX), ew_f32x8_splat(-FLT_MAX))};
    ew_i32x8 objects = (ew_i32x8){0} - 1;
    float lead = 2 * caster->scene->touch;
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, tlas, 0);
    for (ew_range leaf; ew_ray_walk_next(&leaf, &walk, tlas, NULL, &rays,
                                         ew_f32x8_reduce_max(best.distance) + lead);)
        if (leaf.count)
            EW_TRY(trace_object(&best, &objects, caster, tlas->items[leaf.first], &rays, start));
    *(ew_f32x8 *)&hits->distance[first] = best.distance;
    *(ew_i32x8 *)&hits->object[first] = objects;
    *(ew_i32x8 *)&hits->triangle[first] = best.triangle;
    return EW_OK;
}

ew_status ew_cast(ew_beam_hits *hits, ew_caster *caster, const ew_rays *rays, ew_beam_start start,
                  ew_arena *arena)
{
    while (caster->visited_count)
        caster->is_visited[caster->visited[--caster->visited_count]] = false;
    EW_NEW(hits->distance, arena, rays->count + EW_LANES);
    EW_NEW(hits->object, arena, rays->count + EW_LANES);
    EW_NEW(hits->triangle, arena, rays->count + EW_LANES);
    for (uint32_t first = 0; first < rays->count; first += EW_LANES)
        EW_TRY(cast_packet(hits, caster, rays, first, start));
    return EW_OK;
}

/* ---- Binning ---- */

typedef struct {
    uint64_t key; /* 0 in a free slot */
    uint32_t bin;
} slot;

/* Gives each ray the number of its bin and each bin its count, by a small open-addressed table. */
static ew_status number_rays(uint32_t *numbers, ew_ray_bins *bins, const ew_glass_scene *scene,
                             uint32_t count, const ew_beam_hits *hits, ew_arena *arena)
{
    uint32_t mask = UINT32_MAX >> __builtin_clz(2 * count);
    slot *slots;
    EW_NEW_ZEROED(slots, arena, mask + 1);
    uint32_t number = 0;
    for (uint32_t r = 0; r < count; r++) {
        if (!r || hits->triangle[r] != hits->triangle[r - 1] ||
            hits->object[r] != hits->object[r - 1]) {
            uint32_t object = (uint32_t)hits->object[r], hit = (uint32_t)hits->triangle[r],
                     facet = 0;
            uint64_t key = 1;
            if (object != EW_NONE) {
                facet = scene->accel.objects[object]
                            .geometry->rays.triangles[hit & EW_HIT_TRIANGLE]
                            .tag;
                key = (uint64_t)(object + 1) << 32 | (hit & ~EW_HIT_TRIANGLE) | facet;
            }
            uint32_t place = (uint32_t)(key * 0x9E3779B97F4A7C15u >> 48) & mask;
            while (slots[place].key && slots[place].key != key)
                place = (place + 1) & mask;
            if (!slots[place].key) {
                slots[place] = (slot){key, bins->count};
                bins->items[bins->count++] = (ew_ray_bin){.object = object, facet};
            }
            number = slots[place].bin;
        }
        numbers[r] = number;
        bins->items[number].rays.count++;
    }
    return EW_OK;
}

/* Neighbours mostly share a bin, so they are moved a packet at a time. */
EW_SIMD_KERNEL static void scatter_rays(const ew_ray_bins *bins, const ew_rays *rays,
                                        const uint32_t *numbers, const int32_t *triangles)
{
    for (uint32_t first = 0; first < rays->count; first += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(rays, first);
        for (unsigned left = ew_rays_live_lanes(rays, first); left;) {
            uint32_t number = numbers[first + (uint32_t)__builtin_ctz(left)];
            unsigned lanes =
                EW_F32X8_SIGNS(*(const ew_i32x8 *)&numbers[first] == (int32_t)number) & left;
            ew_ray_bin *bin = &bins->items[number];
            *(ew_f32x8 *)&bin->triangles[bin->rays.count] =
                ew_f32x8_permute(*(const ew_f32x8 *)&triangles[first], ew_lanes_order(lanes));
            ew_rays_append(&bin->rays, &packet, lanes);
            left &= ~lanes;
        }
    }
    for (uint32_t b = 0; b < bins->count; b++)
        ew_rays_pad(&bins->items[b].rays);
}

ew_status ew_bin_rays(ew_ray_bins *bins, const ew_glass_scene *scene, const ew_rays *rays,
                      const ew_beam_hits *hits, ew_arena *arena)
{
    *bins = (ew_ray_bins){0};
    uint32_t *numbers;
    EW_NEW(bins->items, arena, rays->count);
    EW_NEW_ZEROED(numbers, arena, rays->count + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    EW_TRY(number_rays(numbers, bins, scene, rays->count, hits, arena));
    ew_arena_rewind(arena, mark);
    if (bins->count == 1) {
        *bins->items = (ew_ray_bin){*rays, bins->items->object, bins->items->facet, hits->triangle};
        return EW_OK;
    }
    for (ew_ray_bin *bin = bins->items; bin < bins->items + bins->count; bin++) {
        EW_NEW(bin->triangles, arena, bin->rays.count + EW_LANES);
        EW_TRY(ew_rays_new(&bin->rays, arena, bin->rays.count));
    }
    scatter_rays(bins, rays, numbers, hits->triangle);
    return EW_OK;
}
