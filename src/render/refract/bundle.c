#include "render/refract/bundle.h"

typedef struct {
    uint64_t key; /* 0 in a free slot */
    uint32_t bundle;
} slot;

static uint64_t key_of(const ew_world *world, int32_t body, int32_t hit)
{
    if (body < 0)
        return 1;
    const ew_shape *shape = world->bodies.items[body].kind->shape;
    return (uint64_t)(body + 1) << 32 | (uint32_t)(hit & ~EW_HIT_TARGET) |
           shape->targets[hit & EW_HIT_TARGET].facet;
}

/* Gives each ray the number of its bundle, and each bundle its count. */
static ew_status number_rays(uint32_t *numbers, ew_bundles *bundles, const ew_world *world,
                             uint32_t count, const ew_hits *hits, ew_arena *arena)
{
    uint32_t mask = UINT32_MAX >> __builtin_clz(2 * count);
    slot *slots;
    EW_NEW_ZEROED(slots, arena, mask + 1);
    uint32_t number = 0;
    for (uint32_t r = 0; r < count; r++) {
        if (!r || hits->target[r] != hits->target[r - 1] || hits->body[r] != hits->body[r - 1]) {
            uint64_t key = key_of(world, hits->body[r], hits->target[r]);
            uint32_t place = (uint32_t)(key * 0x9E3779B97F4A7C15u >> 48) & mask;
            while (slots[place].key && slots[place].key != key)
                place = (place + 1) & mask;
            if (!slots[place].key) {
                slots[place] = (slot){key, bundles->count};
                bundles->items[bundles->count++] = (ew_bundle){.body = (uint32_t)hits->body[r]};
            }
            number = slots[place].bundle;
        }
        numbers[r] = number;
        bundles->items[number].rays.count++;
    }
    return EW_OK;
}

/* Neighbours mostly share a bundle, so they are moved a packet at a time. */
EW_SIMD_KERNEL static void deal_rays(const ew_bundles *bundles, const ew_rays *rays,
                                     const uint32_t *numbers, const int32_t *targets)
{
    for (uint32_t first = 0; first < rays->count; first += EW_LANES) {
        ew_packet packet = ew_load_packet(rays, first);
        for (unsigned left = ew_live_lanes(rays, first); left;) {
            uint32_t number = numbers[first + (uint32_t)__builtin_ctz(left)];
            unsigned lanes =
                EW_F32X8_SIGNS(*(const ew_i32x8 *)&numbers[first] == (int32_t)number) & left;
            ew_bundle *bundle = &bundles->items[number];
            *(ew_f32x8 *)&bundle->targets[bundle->rays.count] =
                ew_permute(*(const ew_f32x8 *)&targets[first], ew_order_of(lanes));
            ew_rays_append(&bundle->rays, &packet, lanes);
            left &= ~lanes;
        }
    }
    for (uint32_t b = 0; b < bundles->count; b++)
        ew_rays_seal(&bundles->items[b].rays);
}

ew_status ew_bundle_rays(ew_bundles *bundles, const ew_world *world, const ew_rays *rays,
                         const ew_hits *hits, ew_arena *arena)
{
    *bundles = (ew_bundles){0};
    uint32_t *numbers;
    EW_NEW(bundles->items, arena, rays->count);
    EW_NEW_ZEROED(numbers, arena, rays->count + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    EW_TRY(number_rays(numbers, bundles, world, rays->count, hits, arena));
    ew_arena_rewind(arena, mark);
    if (bundles->count == 1) {
        *bundles->items = (ew_bundle){*rays, bundles->items->body, hits->target};
        return EW_OK;
    }
    for (ew_bundle *bundle = bundles->items; bundle < bundles->items + bundles->count; bundle++) {
        EW_NEW(bundle->targets, arena, bundle->rays.count + EW_LANES);
        EW_TRY(ew_rays_new(&bundle->rays, arena, bundle->rays.count));
    }
    deal_rays(bundles, rays, numbers, hits->target);
    return EW_OK;
}
