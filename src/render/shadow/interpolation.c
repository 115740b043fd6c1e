/* Adaptive sampling, in the order of the diamond-square algorithm. A texel spans several pixels, so
 * a point takes the mean of two opposite neighbours if they lie on its surface and about agree.
 * Only the rest are looked up in the maps. The first tier and the finer ones are sampled apart. */
#include "render/shadow/interpolation.h"

#define WIDEST_STEP 8 /* pixels */
#define QUEUE_SIZE EW_EXPOSURE_BATCH

#define LEAST_COSINE 0.85f /* between the normals of a point and its neighbour */
#define MOST_SLOPE 0.3f    /* of the way to it, from the point's plane */
#define LONGEST_SPAN 2.6f  /* texels between two neighbours */
#define MOST_CHANGE 0.08f  /* that span, times the difference between them */
#define CLOSE_BY 0.3f      /* texels within which one neighbour will do */

typedef struct {
    const ew_lights *lights;
    const ew_receiver_grid *grid;
    ew_exposure_query query;
    float texel;
    float roughness; /* how far from a point's plane a neighbour may be besides */
    ew_exposure *exposures;

    ew_receiver queued[QUEUE_SIZE];
    uint32_t places[QUEUE_SIZE];
    size_t queue_length;
} sampling;

static void flush(sampling *at)
{
    ew_exposure found[QUEUE_SIZE];
    EW_DISPATCH(ew_expose)(found, at->lights, at->queued, at->queue_length, at->query);
    for (size_t i = 0; i < at->queue_length; i++)
        at->exposures[at->places[i]] = found[i];
    at->queue_length = 0;
}

static inline const uint32_t *start_of(const ew_receiver_grid *grid, int32_t x, int32_t y)
{
    return &grid->starts[(y - grid->pixels.top) * ew_rect_width(grid->pixels) + x -
                         grid->pixels.left];
}

/* The receiver of a pixel that is on the same surface as a point, or EW_NONE. */
static inline uint32_t find_neighbour(const sampling *at, const ew_receiver *point, int32_t x,
                                      int32_t y)
{
    const ew_receiver_grid *grid = at->grid;
    ew_rect all = grid->pixels;
    if (x < all.left || y < all.top || x >= all.right || y >= all.bottom)
        return EW_NONE;
    const uint32_t *start = start_of(grid, x, y);
    for (uint32_t i = start[0]; i < start[1]; i++) {
        ew_vec3 way = ew_sub(grid->receivers[i].position, point->position);
        float rise = ew_max(fabsf(ew_dot(way, point->smooth)) - at->roughness, 0);
        if (ew_dot(grid->receivers[i].smooth, point->smooth) > LEAST_COSINE &&
            rise * rise <= MOST_SLOPE * MOST_SLOPE * ew_dot(way, way))
            return i;
    }
    return EW_NONE;
}

static float texels_between(const sampling *at, uint32_t a, uint32_t b)
{
    const ew_receiver *all = at->grid->receivers;
    return ew_length(ew_sub(all[a].position, all[b].position)) / at->texel;
}

static bool agree(const sampling *at, uint32_t a, uint32_t b)
{
    const ew_exposure *first = &at->exposures[a], *second = &at->exposures[b];
    ew_f32x4 change =
        ew_f32x4_abs(first->sky - second->sky) + ew_f32x4_abs(first->key - second->key) / 2;
    float span = texels_between(at, a, b);
    return span < LONGEST_SPAN &&
           span * ew_max(ew_max(change[0], change[1]), change[2]) < MOST_CHANGE;
}

/* Its neighbours are one step of x and y either way, and that step turned by a right angle. */
static bool interpolate(const sampling *at, uint32_t index, int32_t x, int32_t y, int32_t step_x,
                        int32_t step_y)
{
    const ew_receiver *point = &at->grid->receivers[index];
    const uint32_t near[] = {find_neighbour(at, point, x - step_x, y - step_y),
                             find_neighbour(at, point, x + step_x, y + step_y),
                             find_neighbour(at, point, x - step_y, y + step_x),
                             find_neighbour(at, point, x + step_y, y - step_x)};
    ew_exposure sum = {0};
    float count = 0;
    for (int k = 0; k < 4; k += 2) {
        if (near[k] == EW_NONE || near[k + 1] == EW_NONE)
            continue;
        if (!agree(at, near[k], near[k + 1]))
            return false;
        sum.sky += at->exposures[near[k]].sky + at->exposures[near[k + 1]].sky;
        sum.key += at->exposures[near[k]].key + at->exposures[near[k + 1]].key;
        count += 2;
    }
    bool has_pair = count > 0;
    for (int k = 0; k < 4 && !has_pair; k++)
        if (near[k] != EW_NONE && texels_between(at, index, near[k]) < CLOSE_BY) {
            sum.sky += at->exposures[near[k]].sky;
            sum.key += at->exposures[near[k]].key;
            count++;
        }
    if (count > 0)
        at->exposures[index] = (ew_exposure){sum.sky / count, sum.key / count};
    return count > 0;
}

/* The pitch is a power of two. With no step, nothing is interpolated. */
static void sample_lattice(sampling *at, int32_t left, int32_t top, int32_t pitch, int32_t step_x,
                           int32_t step_y)
{
    const ew_receiver_grid *grid = at->grid;
    ew_rect all = grid->pixels;
    for (int32_t y = all.top + ((top - all.top) & (pitch - 1)); y < all.bottom; y += pitch)
        for (int32_t x = all.left + ((left - all.left) & (pitch - 1)); x < all.right; x += pitch) {
            const uint32_t *start = start_of(grid, x, y);
            for (uint32_t i = start[0]; i < start[1]; i++) {
                if (step_x && interpolate(at, i, x, y, step_x, step_y))
                    continue;
                at->places[at->queue_length] = i;
                at->queued[at->queue_length++] = grid->receivers[i];
                if (at->queue_length == QUEUE_SIZE)
                    flush(at);
            }
        }
    flush(at);
}

static void sample_all(sampling *at, int32_t pitch)
{
    sample_lattice(at, 0, 0, pitch, 0, 0);
    for (int32_t step = pitch / 2; step; pitch = step, step /= 2) {
        sample_lattice(at, step, step, pitch, step, step);
        sample_lattice(at, step, 0, pitch, step, 0);
        sample_lattice(at, 0, step, pitch, step, 0);
    }
}

ew_status ew_expose_grid(ew_exposure **exposures, const ew_lights *lights,
                         const ew_receiver_grid *grid, ew_arena *arena)
{
    const ew_stage *stage = &lights->stage;
    size_t count = grid->starts[ew_rect_area(grid->pixels)];
    sampling at = {lights, grid, {0, 1}, stage->tiers[0].texel, 0.25f * stage->tiers[0].texel};
    EW_NEW(at.exposures, arena, count);
    sample_all(&at, WIDEST_STEP);
    *exposures = at.exposures;

    at.query = (ew_exposure_query){1, stage->tier_count};
    at.texel = stage->tiers[stage->tier_count - 1].texel;
    at.roughness = 0.1f * at.texel;
    EW_NEW(at.exposures, arena, count);
    sample_all(&at, WIDEST_STEP / 2);
    for (size_t i = 0; i < count; i++) {
        (*exposures)[i].sky *= at.exposures[i].sky;
        (*exposures)[i].key *= at.exposures[i].key;
    }
    return EW_OK;
}
