/* Percentage-closer filtering (Reeves and others, 1987) of every map, a lane for each point. A
 * texel blocks by how high it stands above the plane of the point's triangle. No plane stands above
 * itself, so there is no acne, and no bias that would part a shadow from its caster. */
#include "render/shadow/exposure.h"

#include "base/f32xn.h"

/* The heights, in a tier's texels, over which a blocker comes to count. */
typedef struct {
    float start, end;
} ramp;

static const ramp finest_ramp = {0.1f, 0.5f};

/* For a tier that has a finer one. It clears the error of surfels. */
static const ramp coarse_ramp = {1.2f, 2.2f};

/* Where a coarser tier leaves less of the light than this, a finer one has little to go by. */
#define LEAST_EVIDENCE 0.02f

#define LEAST_WEIGHT 1e-20f /* so that a light below the horizon counts as open */
#define BATCH (EW_EXPOSURE_BATCH / EW_WIDTH)

#define TIER_RIM 0.3f /* the share of its radius over which the tier of a close-up fades */

typedef struct {
    ew_vec3xn position, normal, smooth;
    bool favours_zenith;
} receivers;

EW_SIMD_INLINE uint32_t load_word(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The 32 bits at each of those multiples of `size` bytes. Gather instructions are slower. */
EW_SIMD_INLINE ew_u32xn gather(const void *base, const uint32_t indices[EW_WIDTH], size_t size)
{
#define WORD(lane) load_word((const char *)base + indices[lane] * size)
#define WORDS(q) WORD(q), WORD((q) + 1), WORD((q) + 2), WORD((q) + 3)
    return (ew_u32xn){EW_EACH_QUAD(WORDS)};
}

EW_SIMD_INLINE void store_indices(uint32_t (*indices)[EW_WIDTH], ew_i32xn values)
{
    *(ew_i32xn *)*indices = values;
    __asm__("" : "+m"(*indices)); /* or GCC extracts each lane from the register */
}

/* The four texels round a point. */
typedef struct {
    ew_f32xn weight;     /* of the map there */
    ew_f32xn x, y;       /* of the point, from the first */
    ew_f32xn heights[4]; /* above its plane, in texels */
    ew_i32xn first;
    ew_u32xn marks;      /* the bits of all their heights in the map, two by two */
    ew_f32xn rise, base; /* from a height in the map to one above the plane, at the point itself */
} footprint;

/* Returns false if the map is below the horizon of all. */
EW_SIMD_INLINE bool find_footprint(footprint *out, const ew_depth_map *map, const receivers *at)
{
    ew_f32xn cosine = ew_f32xn_max(ew_vec3xn_dot_vec3(at->smooth, map->direction), (ew_f32xn){0});
    if (!ew_mask_lanes(cosine > 0))
        return false;
    out->weight = map->weight * cosine;
    if (at->favours_zenith)
        out->weight *= cosine * cosine;
    ew_vec3xn place = ew_vec3xn_transform(at->position, &map->to_map);
    place.x = ew_f32xn_clamp(place.x, 0, map->columns - 1.01f);
    place.y = ew_f32xn_clamp(place.y, 0, map->rows - 1.01f);
    ew_i32xn column = EW_INTS(place.x), row = EW_INTS(place.y);
    out->x = place.x - EW_FLOATS(column);
    out->y = place.y - EW_FLOATS(row);
    out->first = row * map->columns + column;
    uint32_t indices[EW_WIDTH];
    store_indices(&indices, out->first);
    ew_u32xn upper = gather(map->heights, indices, 2);
    ew_u32xn lower = gather(map->heights + map->columns, indices, 2);
    out->marks = upper | lower;

    ew_vec3xn slope = ew_vec3xn_transform_vector(
        ew_vec3xn_scale(at->normal, ew_f32xn_splat(map->texel)), &map->to_map);
    /* A facet that is turned away, but is shaded as if it were not, is still in others' shadows. */
    slope.z = ew_f32xn_max(slope.z, 0.5f * cosine);
    out->rise = slope.z * map->height_step;
    out->base = -slope.z * ew_f32xn_max(place.z, ew_f32xn_splat(map->floor));
    ew_f32xn base = out->base - slope.x * out->x - slope.y * out->y;
    out->heights[0] = EW_FLOATS((ew_i32xn)(upper & 65535)) * out->rise + base;
    out->heights[1] = EW_FLOATS((ew_i32xn)(upper >> 16)) * out->rise + (base + slope.x);
    base += slope.y;
    out->heights[2] = EW_FLOATS((ew_i32xn)(lower & 65535)) * out->rise + base;
    out->heights[3] = EW_FLOATS((ew_i32xn)(lower >> 16)) * out->rise + (base + slope.x);
    return true;
}

/* A ramp for each lane. */
typedef struct {
    ew_f32xn start, length, steepness;
} ramps;

EW_SIMD_INLINE ramps ramps_between(ramp from, ramp to, ew_f32xn share)
{
    ew_f32xn start = from.start + (to.start - from.start) * share;
    ew_f32xn length = from.end + (to.end - from.end) * share - start;
    return (ramps){start, length, 1 / length};
}

EW_SIMD_INLINE ramps ramps_of(ramp all, float scale)
{
    return ramps_between((ramp){0}, all, ew_f32xn_splat(scale));
}

EW_SIMD_INLINE ew_f32xn climbed(ew_f32xn height, const ramps *by)
{
    return ew_f32xn_min(ew_f32xn_max(height - by->start, (ew_f32xn){0}), by->length);
}

EW_SIMD_INLINE ew_f32xn share_blocked(const footprint *at, const ramps *by)
{
    ew_f32xn upper = ew_f32xn_mix(climbed(at->heights[0], by), climbed(at->heights[1], by), at->x);
    ew_f32xn lower = ew_f32xn_mix(climbed(at->heights[2], by), climbed(at->heights[3], by), at->x);
    return ew_f32xn_mix(upper, lower, at->y) * by->steepness;
}

/* Adds what glass stops of the light that is left. Only the nearest texel counts. */
EW_SIMD_INLINE void add_filtered(ew_vec3xn *stopped, const ew_depth_map *map, const footprint *at,
                                 const ramps *by, ew_f32xn left)
{
    if (!ew_mask_lanes((at->marks & (EW_UNDER_GLASS << 16 | EW_UNDER_GLASS)) != 0))
        return;
    uint32_t nearest[EW_WIDTH];
    store_indices(&nearest, at->first - (at->x > 0.5f) + ((at->y > 0.5f) & map->columns));
    ew_u32xn word = gather(map->glass, nearest, 4);
    ew_f32xn share = climbed(EW_FLOATS((ew_i32xn)(word >> 16)) * at->rise + at->base, by) *
                     by->steepness * left * (1.0f / EW_FULL_FILTER);
    stopped->x += share * EW_FLOATS((ew_i32xn)word & EW_FULL_FILTER);
    stopped->y += share * EW_FLOATS((ew_i32xn)word >> 5 & EW_FULL_FILTER);
    stopped->z += share * EW_FLOATS((ew_i32xn)word >> 10 & EW_FULL_FILTER);
}

/* Each map is taken for all of these in turn, so that it is fetched into the cache only once. */
typedef struct {
    receivers points[BATCH];
    size_t count;
} batch;

/* Sums of weights. */
typedef struct {
    ew_f32xn all, blocked;
    ew_f32xn blocked_before; /* by what the tier before takes */
    ew_vec3xn filtered;
} tally;

static void pass_first_tier(ew_vec3xn *shares, const ew_tier *tier, const batch *at,
                            float ramp_scale)
{
    ramps by = ramps_of(coarse_ramp, ramp_scale);
    tally sums[BATCH];
    memset(sums, 0, at->count * sizeof *sums);
    for (const ew_depth_map *map = tier->maps; map < tier->maps + tier->count; map++)
        for (size_t i = 0; i < at->count; i++) {
            footprint found;
            if (!find_footprint(&found, map, &at->points[i]))
                continue;
            /* A surfel fills its whole texel. The square takes some of that girth off again. */
            ew_f32xn share = share_blocked(&found, &by), lost = found.weight * share * share;
            sums[i].all += found.weight;
            sums[i].blocked += lost;
            if (map->glass)
                add_filtered(&sums[i].filtered, map, &found, &by, found.weight - lost);
        }
    for (size_t i = 0; i < at->count; i++) {
        ew_f32xn all = sums[i].all + LEAST_WEIGHT, blocked = sums[i].blocked;
        ew_vec3xn filtered = sums[i].filtered;
        shares[i] = (ew_vec3xn){1 - (blocked + filtered.x) / all, 1 - (blocked + filtered.y) / all,
                                1 - (blocked + filtered.z) / all};
    }
}

/* How far a tier counts at each point. */
EW_SIMD_INLINE ew_f32xn presence_of(const ew_stage *stage, uint32_t level, ew_vec3xn position)
{
    if (level < EW_WHOLE_TIERS || level >= stage->tier_count)
        return ew_f32xn_splat(level < EW_WHOLE_TIERS);
    const ew_tier_plan *plan = &stage->tiers[level];
    ew_vec3xn away = ew_vec3xn_sub(position, ew_vec3xn_splat(plan->region.centre));
    ew_f32xn distance = ew_f32xn_sqrt(ew_vec3xn_dot(away, away)) / plan->region.radius;
    return plan->strength * ew_f32xn_clamp((1 - distance) / TIER_RIM, 0, 1);
}

/* Of the light that the tier before would let through, it finds the share that this one does. */
static void pass_finer_tier(ew_vec3xn *shares, const ew_tier *tier, const batch *at,
                            const ew_stage *stage, uint32_t level)
{
    ramps before = ramps_of(coarse_ramp, EW_TIER_RATIO), own[BATCH];
    ew_f32xn presences[BATCH];
    tally sums[BATCH];
    memset(sums, 0, at->count * sizeof *sums);
    for (size_t i = 0; i < at->count; i++) {
        ew_vec3xn position = at->points[i].position;
        presences[i] = presence_of(stage, level, position);
        own[i] = ramps_between(finest_ramp, coarse_ramp, presence_of(stage, level + 1, position));
    }
    for (const ew_depth_map *map = tier->maps; map < tier->maps + tier->count; map++)
        for (size_t i = 0; i < at->count; i++) {
            footprint found;
            if (!ew_mask_lanes(presences[i] > 0) || !find_footprint(&found, map, &at->points[i]))
                continue;
            sums[i].all += found.weight;
            sums[i].blocked += found.weight * share_blocked(&found, &own[i]);
            sums[i].blocked_before += found.weight * share_blocked(&found, &before);
        }
    for (size_t i = 0; i < at->count; i++) {
        ew_f32xn left = (1 + LEAST_EVIDENCE) * sums[i].all - sums[i].blocked_before + LEAST_WEIGHT;
        ew_f32xn lost = (sums[i].blocked - sums[i].blocked_before) / left;
        shares[i] = ew_vec3xn_scale(shares[i], 1 - presences[i] * lost);
    }
}

static void pass_tiers(ew_vec3xn *shares, const ew_light *light, const ew_stage *stage,
                       const batch *at, ew_exposure_query query)
{
    for (size_t i = 0; i < at->count; i++)
        shares[i] = ew_vec3xn_splat((ew_vec3){1, 1, 1});
    if (!query.first_tier)
        pass_first_tier(shares, light->tiers, at,
                        ew_max(query.least_height / (coarse_ramp.start * stage->tiers->texel), 1));
    for (uint32_t level = 1; level < query.end_tier; level++)
        pass_finer_tier(shares, &light->tiers[level], at, stage, level);
}

/* The lanes after the last point repeat it. */
static void load_batch(batch *made, const ew_receiver *points, size_t count, bool favours_zenith)
{
    for (made->count = 0; made->count * EW_WIDTH < count; made->count++) {
        uint32_t indices[EW_WIDTH];
        *(ew_i32xn *)indices = 3 * ew_i32xn_min((int32_t)made->count * EW_WIDTH + EW_LANE_INDEX,
                                                ew_i32xn_splat((int32_t)count - 1));
        made->points[made->count] =
            (receivers){ew_vec3xn_gather(&points->position, indices, 1),
                        ew_vec3xn_gather(&points->normal, indices, 1),
                        ew_vec3xn_gather(&points->smooth, indices, 1), favours_zenith};
    }
}

void EW_WIDE(ew_expose)(ew_exposure *exposures, const ew_lights *lights, const ew_receiver *points,
                        size_t count, ew_exposure_query query)
{
    for (size_t first = 0; first < count; first += EW_EXPOSURE_BATCH) {
        size_t taken = count - first < EW_EXPOSURE_BATCH ? count - first : EW_EXPOSURE_BATCH;
        batch at;
        load_batch(&at, points + first, taken, query.favours_zenith);
        ew_vec3xn sky[BATCH], key[BATCH];
        pass_tiers(sky, &lights->sky, &lights->stage, &at, query);
        pass_tiers(key, &lights->key, &lights->stage, &at, query);
        for (size_t i = 0; i < taken; i++) {
            ew_vec3 of_sky = ew_vec3xn_get(&sky[i / EW_WIDTH], i % EW_WIDTH);
            ew_vec3 of_key = ew_vec3xn_get(&key[i / EW_WIDTH], i % EW_WIDTH);
            exposures[first + i] =
                (ew_exposure){{of_sky.x, of_sky.y, of_sky.z}, {of_key.x, of_key.y, of_key.z}};
        }
    }
}
