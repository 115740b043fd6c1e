/* Closest-hit packet tracing, with rules for glass.
 *
 * LDraw's solids are seldom watertight: a stud stands on an unbroken face. So within a solid only
 * the backs of faces count, and of several backs in a row only the last. */
#include "render/refract/cast.h"

/* As a share of scene->touch: how far a ray goes before it can hit the object that it has left. */
#define CLEARANCE 0.02f

#define MAX_INNER_FACES 8

/* Marks on a hit. */
#define HIT_GLASS (1 << 28)
#define HIT_WOUND_GLASS (1 << 27)

/* How the faces of one object count. The biases are added to distances, so that an opaque face
 * wins over glass that touches it. */
typedef struct {
    const ew_facet *facets;
    ew_f32x8 from[2]; /* of opaque faces, and of glass */
    float bias[2];
    uint32_t skipped_facet;
    bool backs_only;
} hit_rules;

EW_SIMD_INLINE ew_i32x8 all_if(bool condition)
{
    return (ew_i32x8){0} - (int32_t)condition;
}

/* It has no branches, since which kind of face comes next cannot be predicted. */
EW_SIMD_INLINE void apply_rules(ew_i32x8 *hits, ew_crossings *found,
                                const ew_ray_triangle *triangle, const void *context)
{
    const hit_rules *rules = context;
    const ew_facet *facet = &rules->facets[triangle->tag];
    bool is_wound_glass = facet->is_glass & facet->is_wound;
    *hits = all_if(triangle->tag != rules->skipped_facet) &
            (found->distance > rules->from[facet->is_glass]) &
            (((found->hit & EW_HIT_BACK) != 0) | all_if(!(rules->backs_only & is_wound_glass)));
    found->distance += rules->bias[facet->is_glass];
    found->hit |= facet->is_glass * HIT_GLASS | is_wound_glass * HIT_WOUND_GLASS;
}

EW_SIMD_INLINE ew_packet_hits trace_geometry(ew_f32x8 limit, ew_blas_query *query,
                                             const hit_rules *rules)
{
    ew_packet_hits best = {limit, all_if(true)};
    ew_f32x8 from =
        ew_f32x8_select(limit < -1e30f, -limit, ew_f32x8_min(rules->from[0], rules->from[1]));
    ew_blas_trace(&best, query, ew_f32x8_reduce_min(from), -rules->bias[0], apply_rules, rules);
    return best;
}

/* The lanes that have hit the back of glass whose winding is known. */
EW_SIMD_INLINE ew_i32x8 wound_backs(const ew_packet_hits *found)
{
    return (found->triangle & (INT32_MIN | EW_HIT_BACK | HIT_WOUND_GLASS)) ==
           (EW_HIT_BACK | HIT_WOUND_GLASS);
}

EW_SIMD_INLINE ew_packet_hits trace_beyond(const ew_packet_hits *found, ew_i32x8 lanes,
                                           ew_blas_query *query, const ew_shape *shape,
                                           float clearance)
{
    /* The rays keep their origins, which lie closer together than their hits. */
    ew_f32x8 from = found->distance + clearance;
    hit_rules rules = {shape->facets.items, {from, from}, .skipped_facet = EW_NONE};
    return trace_geometry(ew_f32x8_select(lanes, ew_f32x8_splat(FLT_MAX), ew_f32x8_splat(-FLT_MAX)),
                          query, &rules);
}

EW_SIMD_INLINE void skip_inner_faces(ew_packet_hits *found, ew_blas_query *query,
                                     const ew_shape *shape, float clearance)
{
    ew_i32x8 backs = wound_backs(found);
    for (int skipped = 0; skipped < MAX_INNER_FACES && ew_i32x8_any(backs); skipped++) {
        ew_packet_hits next = trace_beyond(found, backs, query, shape, clearance);
        backs = wound_backs(&next);
        found->distance = ew_f32x8_select(backs, next.distance, found->distance);
        found->triangle = ew_i32x8_select(backs, next.triangle, found->triangle);
    }
}

/* From outside, glass is thin if the ray hits its back, or finds nothing to leave by. */
EW_SIMD_INLINE void mark_thin_glass(ew_packet_hits *found, ew_blas_query *query,
                                    const ew_shape *shape, float clearance)
{
    ew_i32x8 thin = wound_backs(found);
    ew_i32x8 fronts = ((found->triangle & (INT32_MIN | HIT_GLASS)) == HIT_GLASS) & ~thin;
    if (!shape->is_closed && ew_i32x8_any(fronts))
        thin |= fronts & (trace_beyond(found, fronts, query, shape, clearance).triangle < 0);
    found->triangle |= thin & EW_HIT_THIN;
}

EW_SIMD_INLINE hit_rules rules_for(const ew_shape *shape, uint32_t object, ew_beam_start start,
                                   float touch)
{
    bool is_own = object == start.object || object == start.inside;
    float glass_from = is_own ? CLEARANCE * touch : start.may_touch ? -touch : touch;
    return (hit_rules){shape->facets.items,
                       {ew_f32x8_splat(start.object == EW_NONE ? 0 : CLEARANCE * touch),
                        ew_f32x8_splat(start.object == EW_NONE ? 0 : glass_from)},
                       {-touch, start.inside != EW_NONE && object != start.inside ? touch : 0},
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
    ew_blas_query *query = &caster->query;
    ew_blas_query_start(query, rays, object);
    hit_rules rules = rules_for(shape, index, start, scene->touch);
    ew_packet_hits found = trace_geometry(best->distance, query, &rules);
    if (!ew_i32x8_any(found.triangle >= 0))
        return EW_OK;
    if (scene->objects[index].refracts && start.inside == EW_NONE)
        mark_thin_glass(&found, query, shape, CLEARANCE * scene->touch);
    else if (start.inside == index && !shape->is_closed)
        skip_inner_faces(&found, query, shape, CLEARANCE * scene->touch);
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
    ew_ray_packet rays;
    ew_ray_packet_set(&rays, ew_rays_load(all, EW_RAY_ORIGIN, first),
                      ew_rays_load(all, EW_RAY_DIRECTION, first), all->count - first == 1);
    ew_i32x8 live = EW_LANE_NUMBERS < (int32_t)ew_rays_lane_count(all, first);
    ew_packet_hits best = {
        ew_f32x8_select(live, ew_f32x8_splat(FLT_MAX), ew_f32x8_splat(-FLT_MAX))};
    ew_i32x8 objects = (ew_i32x8){0} - 1;
    float lead = 2 * caster->scene->touch;
    ew_ray_walk walk;
    ew_ray_walk_start(&walk, tlas, 0);
    /* The object that the rays have just hit comes first, since it most likely ends them. */
    uint32_t object = start.object;
    for (bool is_first = object != EW_NONE;
         is_first || ew_ray_walk_next_object(&object, &walk, tlas, &rays,
                                             ew_f32x8_reduce_max(best.distance) + lead);
         is_first = false)
        if (is_first || object != start.object)
            EW_TRY(trace_object(&best, &objects, caster, object, &rays, start));
    *(ew_f32x8 *)&hits->distance[first] = best.distance;
    *(ew_i32x8 *)&hits->object[first] = objects;
    *(ew_i32x8 *)&hits->triangle[first] = best.triangle & ~(HIT_GLASS | HIT_WOUND_GLASS);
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

/* 0 for a miss. */
static uint32_t facet_hit_by(uint32_t ray, const ew_beam_hits *hits, const ew_glass_scene *scene)
{
    if (hits->object[ray] < 0)
        return 0;
    const ew_blas *blas = &scene->accel.objects[hits->object[ray]].geometry->rays;
    return blas->triangles[hits->triangle[ray] & EW_HIT_TRIANGLE].tag;
}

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
            uint32_t object = (uint32_t)hits->object[r], facet = facet_hit_by(r, hits, scene);
            uint64_t key = object == EW_NONE
                               ? 1
                               : (uint64_t)(object + 1) << 32 |
                                     ((uint32_t)hits->triangle[r] & ~EW_HIT_TRIANGLE) | facet;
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
            ew_i32x8_compress(&bin->triangles[bin->rays.count],
                              *(const ew_i32x8 *)&triangles[first], lanes);
            ew_rays_append(&bin->rays, &packet, lanes);
            left &= ~lanes;
        }
    }
    for (uint32_t b = 0; b < bins->count; b++)
        ew_rays_pad(&bins->items[b].rays);
}

static ew_status share_arrays(ew_ray_bins *bins, const ew_glass_scene *scene, const ew_rays *rays,
                              const ew_beam_hits *hits)
{
    *bins->items =
        (ew_ray_bin){*rays, (uint32_t)*hits->object, facet_hit_by(0, hits, scene), hits->triangle};
    bins->count = 1;
    return EW_OK;
}

ew_status ew_bin_rays(ew_ray_bins *bins, const ew_glass_scene *scene, const ew_rays *rays,
                      const ew_beam_hits *hits, ew_arena *arena)
{
    *bins = (ew_ray_bins){0};
    EW_NEW(bins->items, arena, rays->count);
    if (rays->count == 1)
        return share_arrays(bins, scene, rays, hits);
    uint32_t *numbers;
    EW_NEW_ZEROED(numbers, arena, rays->count + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    EW_TRY(number_rays(numbers, bins, scene, rays->count, hits, arena));
    ew_arena_rewind(arena, mark);
    if (bins->count == 1)
        return share_arrays(bins, scene, rays, hits);
    for (ew_ray_bin *bin = bins->items; bin < bins->items + bins->count; bin++) {
        EW_NEW(bin->triangles, arena, bin->rays.count + EW_LANES);
        EW_TRY(ew_rays_new(&bin->rays, arena, bin->rays.count));
    }
    scatter_rays(bins, rays, numbers, hits->triangle);
    return EW_OK;
}
