/* Eight neighbouring rays go down the trees together, to the nearest boxes first.
 *
 * LDraw's solids are seldom watertight: a stud stands on an unbroken face. So within a solid only
 * the backs of faces count, and of several backs in a row only the last. */
#include "render/refract/cast.h"

/* As a share of world->touch: how far a ray goes before it can meet the body that it has left. */
#define CLEARANCE 0.02f

#define MOST_INNER_FACES 8

#define RAY_ROUNDING 1e-6f /* for each unit of its way */

/* Eight rays, and a thick one that holds them all. */
typedef struct {
    ew_vec3x8 origin, direction;
    ew_f32x4 start, inverse; /* of the first ray and its direction */
    ew_f32x4 width, spread;  /* how far the others' origins and directions are from its */
} probe;

/* The nearest hits so far. A spare lane has the distance -FLT_MAX. */
typedef struct {
    ew_f32x8 distance;
    ew_i32x8 target, body;
} finds;

/* How the faces of one shape count. An opaque face wins over glass that touches it. */
typedef struct {
    ew_f32x8 glass_from, opaque_from;
    float glass_handicap, opaque_handicap;
    uint32_t skipped_facet;
    bool backs_only;
} rules;

typedef struct {
    uint32_t branch;
    float distance;
} pending;

typedef struct {
    float from;           /* boxes that end before this distance are passed over */
    const ew_shape *obbs; /* the shape that is searched, if it has slanted boxes */
    size_t depth;
    pending stack[EW_BVH_MAX_DEPTH * EW_LANES];
} descent;

EW_SIMD_INLINE ew_f32x4 first_of(const ew_vec3x8 *points)
{
    return (ew_f32x4){points->x[0], points->y[0], points->z[0]};
}

EW_SIMD_INLINE ew_f32x4 scatter_of(const ew_vec3x8 *points)
{
    return (ew_f32x4){ew_largest(EW_F32X8_ABS(points->x - points->x[0])),
                      ew_largest(EW_F32X8_ABS(points->y - points->y[0])),
                      ew_largest(EW_F32X8_ABS(points->z - points->z[0]))};
}

EW_SIMD_INLINE probe probe_of(ew_vec3x8 origin, ew_vec3x8 direction)
{
    const ew_f32x4 least = {1e-20f, 1e-20f, 1e-20f, 1e-20f};
    ew_f32x4 along = first_of(&direction);
    return (probe){origin,
                   direction,
                   first_of(&origin),
                   1 / ew_f32x4_select(ew_f32x4_abs(along) < least, least, along),
                   scatter_of(&origin),
                   scatter_of(&direction)};
}

EW_SIMD_INLINE ew_f32x8 size_along(const ew_vec3x8 *axis, const ew_f32x8 vector[3])
{
    return EW_F32X8_ABS(axis->x * vector[0] + axis->y * vector[1] + axis->z * vector[2]);
}

/* The boxes that the thick ray does not pass beside before it has gone `reach`. */
EW_SIMD_INLINE unsigned slanted_on_ray(const ew_obb_node *node, const probe *rays,
                                       const ew_f32x8 *reach, float room)
{
    ew_f32x4 along = first_of(&rays->direction);
    const ew_f32x8 *length = node->halves[0];
    ew_vec3x8 across = {length[1] * along[2] - length[2] * along[1],
                        length[2] * along[0] - length[0] * along[2],
                        length[0] * along[1] - length[1] * along[0]};
    ew_f32x8 to_centre[3], thickness[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        to_centre[axis] = node->centre[axis] - rays->start[axis];
        thickness[axis] = rays->width[axis] + room + (rays->spread[axis] + RAY_ROUNDING) * *reach;
    }
    ew_f32x8 most = size_along(&across, node->halves[1]) + size_along(&across, node->halves[2]) +
                    EW_F32X8_ABS(across.x) * thickness[0] + EW_F32X8_ABS(across.y) * thickness[1] +
                    EW_F32X8_ABS(across.z) * thickness[2];
    return ~EW_F32X8_SIGNS(most - size_along(&across, to_centre));
}

/* Stacks the branches that the thick ray enters before the limit, the nearest on top. */
EW_SIMD_INLINE void open_node(descent *way, const ew_bvh_node *node, const probe *rays, float limit)
{
    ew_f32x8 to_centre[3], reach = ew_splat(rays->width[0] + rays->width[1] + rays->width[2]);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        to_centre[axis] = node->centre[axis] - rays->start[axis];
        reach += EW_F32X8_ABS(to_centre[axis]) + node->half[axis];
    }
    ew_f32x8 nearest = ew_splat(way->from), farthest = reach = ew_f32x8_min(reach, ew_splat(limit));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        ew_f32x8 middle = to_centre[axis] * rays->inverse[axis];
        ew_f32x8 half = node->half[axis] + rays->width[axis] + rays->spread[axis] * reach;
        half *= fabsf(rays->inverse[axis]);
        nearest = ew_f32x8_max(nearest, middle - half);
        farthest = ew_f32x8_min(farthest, middle + half);
    }
    size_t bottom = way->depth;
    unsigned lanes = EW_F32X8_SIGNS(nearest <= farthest);
    const ew_shape *shape = way->obbs;
    if (shape && lanes)
        lanes &= slanted_on_ray(&shape->obbs[node - shape->tree.nodes], rays, &reach, shape->room);
    while (lanes) {
        unsigned lane = ew_take_lane(&lanes);
        size_t place = way->depth++;
        for (; place > bottom && way->stack[place - 1].distance < nearest[lane]; place--)
            way->stack[place] = way->stack[place - 1];
        way->stack[place] = (pending){node->branches[lane], nearest[lane]};
    }
}

EW_SIMD_INLINE void start_descent(descent *way, const ew_bvh *tree, float from)
{
    way->from = from;
    way->obbs = NULL;
    way->stack[0] = (pending){0, -FLT_MAX};
    way->depth = tree->nodes != NULL;
}

EW_SIMD_INLINE bool next_leaf(ew_range *leaf, descent *way, const ew_bvh *tree, const probe *rays,
                              float limit)
{
    while (way->depth) {
        pending next = way->stack[--way->depth];
        if (next.distance > limit)
            continue;
        if (next.branch & EW_BVH_LEAF) {
            *leaf = ew_bvh_leaf_items(next.branch);
            return true;
        }
        open_node(way, &tree->nodes[next.branch], rays, limit);
    }
    return false;
}

EW_SIMD_INLINE ew_i32x8 choose_ints(ew_i32x8 mask, ew_i32x8 yes, ew_i32x8 no)
{
    return (mask & yes) | (~mask & no);
}

EW_SIMD_INLINE void try_target(finds *best, const ew_shape *shape, uint32_t index,
                               const probe *rays, const rules *by)
{
    const ew_target *target = &shape->targets[index];
    const ew_facet *facet = &shape->facets[target->facet];
    ew_vec3x8 from = {rays->origin.x - target->corner.x, rays->origin.y - target->corner.y,
                      rays->origin.z - target->corner.z};
    ew_f32x8 approach = ew_f32x8_dot(&rays->direction, target->normal);
    ew_f32x8 distance = -ew_f32x8_dot(&from, target->normal) / approach;
    ew_vec3x8 arrival = ew_stepped(&from, &rays->direction, distance);
    ew_f32x8 u = ew_f32x8_dot(&arrival, target->u), v = ew_f32x8_dot(&arrival, target->v);
    ew_i32x8 hit = (u >= -target->slack) & (v >= -target->slack) & (u + v <= 1 + target->slack);
    if (!EW_F32X8_SIGNS(hit) || target->facet == by->skipped_facet)
        return;
    hit &= distance > (facet->is_glass ? by->glass_from : by->opaque_from);
    if (by->backs_only && facet->is_glass && facet->is_wound)
        hit &= approach > 0;
    distance += facet->is_glass ? by->glass_handicap : by->opaque_handicap;
    hit &= distance < best->distance;
    best->distance = ew_choose(hit, distance, best->distance);
    best->target = choose_ints(hit, (int32_t)index | ((approach > 0) & EW_HIT_BACK), best->target);
}

/* Lanes that find nothing nearer than their limit get the target -1. */
EW_SIMD_KERNEL static void search_shape(finds *best, const ew_f32x8 *limit, const ew_shape *shape,
                                        const probe *rays, const rules *by)
{
    best->distance = *limit;
    best->target = (ew_i32x8){0} - 1;
    descent way;
    ew_f32x8 from =
        ew_choose(*limit < -1e30f, -*limit, ew_f32x8_min(by->glass_from, by->opaque_from));
    start_descent(&way, &shape->tree, -ew_largest(-from));
    way.obbs = shape->obbs ? shape : NULL;
    for (ew_range leaf; next_leaf(&leaf, &way, &shape->tree, rays,
                                  ew_largest(best->distance) - by->opaque_handicap);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++)
            try_target(best, shape, i, rays, by);
}

/* Which lanes have hit glass, and which the back of glass whose winding is known. */
EW_SIMD_INLINE ew_i32x8 find_glass(ew_i32x8 *backs, const ew_shape *shape, const finds *found)
{
    ew_i32x8 glass = {0}, wound = {0};
    for (int lane = 0; lane < EW_LANES; lane++) {
        if (found->target[lane] < 0)
            continue;
        const ew_facet *facet =
            &shape->facets[shape->targets[found->target[lane] & EW_HIT_TARGET].facet];
        glass[lane] = -facet->is_glass;
        wound[lane] = -facet->is_wound;
    }
    *backs = glass & wound & ((found->target & EW_HIT_BACK) != 0);
    return glass;
}

EW_SIMD_INLINE void look_beyond(finds *next, const finds *found, ew_i32x8 lanes,
                                const ew_shape *shape, const probe *rays, float clearance)
{
    /* The rays keep their origins, which lie closer together than their ends. */
    ew_f32x8 from = found->distance + clearance;
    rules by = {from, from, .skipped_facet = EW_NONE};
    ew_f32x8 limit = ew_choose(lanes, ew_splat(FLT_MAX), ew_splat(-FLT_MAX));
    search_shape(next, &limit, shape, rays, &by);
}

EW_SIMD_INLINE void pass_inner_faces(finds *found, const ew_shape *shape, const probe *rays,
                                     float clearance)
{
    ew_i32x8 backs;
    find_glass(&backs, shape, found);
    for (int passed = 0; passed < MOST_INNER_FACES && ew_any(backs); passed++) {
        finds next;
        look_beyond(&next, found, backs, shape, rays, clearance);
        find_glass(&backs, shape, &next);
        found->distance = ew_choose(backs, next.distance, found->distance);
        found->target = choose_ints(backs, next.target, found->target);
    }
}

/* From outside, glass is thin if the ray meets its back, or finds nothing to leave by. */
EW_SIMD_INLINE void mark_thin_glass(finds *found, const ew_shape *shape, const probe *rays,
                                    float clearance)
{
    ew_i32x8 thin, glass = find_glass(&thin, shape, found);
    if (!shape->is_closed && ew_any(glass & ~thin)) {
        finds next;
        look_beyond(&next, found, glass & ~thin, shape, rays, clearance);
        thin |= glass & (next.target < 0);
    }
    found->target |= thin & EW_HIT_THIN;
}

EW_SIMD_INLINE rules rules_for(uint32_t body, ew_start start, float touch)
{
    bool is_own = body == start.body || body == start.inside;
    float glass_from = is_own ? CLEARANCE * touch : start.may_touch ? -touch : touch;
    return (rules){ew_splat(start.body == EW_NONE ? 0 : glass_from),
                   ew_splat(start.body == EW_NONE ? 0 : CLEARANCE * touch),
                   start.inside != EW_NONE && body != start.inside ? touch : 0,
                   -touch,
                   body == start.body ? start.facet : EW_NONE,
                   body == start.inside};
}

EW_SIMD_INLINE ew_status try_body(finds *best, ew_caster *caster, uint32_t index, const probe *rays,
                                  ew_start start)
{
    ew_world *world = caster->world;
    const ew_body *body = &world->bodies.items[index];
    if (!caster->is_neared[index])
        caster->neared[caster->neared_count++] = index;
    caster->is_neared[index] = true;
    if (body->hull && index == start.body && start.inside == EW_NONE)
        return EW_OK; /* light never comes straight back to a convex solid */
    const ew_shape *shape;
    EW_TRY(ew_world_shape(&shape, world, body, caster->error));
    probe own = probe_of(ew_placed(&rays->origin, &body->to_shape),
                         ew_turned(&rays->direction, &body->to_shape));
    rules by = rules_for(index, start, world->touch);
    finds found;
    search_shape(&found, &best->distance, shape, &own, &by);
    if (!ew_any(found.target >= 0))
        return EW_OK;
    if (body->refracts && start.inside == EW_NONE)
        mark_thin_glass(&found, shape, &own, CLEARANCE * world->touch);
    else if (start.inside == index && !shape->is_closed)
        pass_inner_faces(&found, shape, &own, CLEARANCE * world->touch);
    ew_i32x8 nearer = (found.target >= 0) & (found.distance < best->distance);
    best->distance = ew_choose(nearer, found.distance, best->distance);
    best->target = choose_ints(nearer, found.target, best->target);
    best->body = choose_ints(nearer, (ew_i32x8){0} + (int32_t)index, best->body);
    return EW_OK;
}

EW_SIMD_KERNEL static ew_status cast_packet(const ew_hits *hits, ew_caster *caster,
                                            const ew_rays *all, uint32_t first, ew_start start)
{
    const ew_world *world = caster->world;
    probe rays = probe_of(ew_load_points(all, EW_RAY_ORIGIN, first),
                          ew_load_points(all, EW_RAY_DIRECTION, first));
    ew_i32x8 live = (ew_i32x8){0, 1, 2, 3, 4, 5, 6, 7} < (int32_t)ew_lane_count(all, first);
    finds best = {ew_choose(live, ew_splat(FLT_MAX), ew_splat(-FLT_MAX)), {0}, (ew_i32x8){0} - 1};
    descent way;
    start_descent(&way, &world->tree, 0);
    for (ew_range leaf;
         next_leaf(&leaf, &way, &world->tree, &rays, ew_largest(best.distance) + 2 * world->touch);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++)
            EW_TRY(try_body(&best, caster, world->tree.items[i], &rays, start));
    *(ew_f32x8 *)&hits->distance[first] = best.distance;
    *(ew_i32x8 *)&hits->body[first] = best.body;
    *(ew_i32x8 *)&hits->target[first] = best.target;
    return EW_OK;
}

ew_status ew_cast(ew_hits *hits, ew_caster *caster, const ew_rays *rays, ew_start start,
                  ew_arena *arena)
{
    while (caster->neared_count)
        caster->is_neared[caster->neared[--caster->neared_count]] = false;
    EW_NEW(hits->distance, arena, rays->count + EW_LANES);
    EW_NEW(hits->body, arena, rays->count + EW_LANES);
    EW_NEW(hits->target, arena, rays->count + EW_LANES);
    for (uint32_t first = 0; first < rays->count; first += EW_LANES)
        EW_TRY(cast_packet(hits, caster, rays, first, start));
    return EW_OK;
}

ew_status ew_caster_start(ew_caster *caster, ew_world *world, ew_arena *arena)
{
    *caster = (ew_caster){world};
    EW_NEW(caster->neared, arena, world->bodies.count);
    EW_NEW_ZEROED(caster->is_neared, arena, world->bodies.count);
    return EW_OK;
}
