#include "base/map.h"

static bool is_free(const ew_map_slot *slot)
{
    return !slot->key.low && !slot->key.high;
}

static ew_map_slot *slot_for(const ew_map *map, ew_digest key)
{
    for (size_t i = key.low;; i++) {
        ew_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (is_free(slot) || ew_digest_equal(slot->key, key))
            return slot;
    }
}

ew_value *ew_map_find(const ew_map *map, ew_digest key)
{
    if (!map->count)
        return NULL;
    ew_map_slot *slot = slot_for(map, key);
    return is_free(slot) ? NULL : &slot->value;
}

static ew_status grow(ew_map *map, ew_arena *arena)
{
    ew_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    EW_NEW_ZEROED(grown.slots, arena, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (!is_free(&map->slots[i]))
            *slot_for(&grown, map->slots[i].key) = map->slots[i];
    *map = grown;
    return EW_OK;
}

ew_status ew_map_put(ew_map *map, ew_arena *arena, ew_digest key, ew_value value)
{
    if (3 * map->count >= 2 * map->capacity)
        EW_TRY(grow(map, arena));
    ew_map_slot *slot = slot_for(map, key);
    map->count += is_free(slot);
    *slot = (ew_map_slot){key, value};
    return EW_OK;
}
