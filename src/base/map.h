/* A hash map from digests to numbers or pointers, by open addressing with linear probing. Keys are
 * taken to be equal when their digests are. A zeroed map is empty. */
#ifndef EW_BASE_MAP_H
#define EW_BASE_MAP_H

#include "base/arena.h"
#include "base/digest.h"

typedef union {
    uint64_t number;
    void *pointer;
} ew_value;

typedef struct {
    ew_digest key; /* all zero in a free slot */
    ew_value value;
} ew_map_slot;

typedef struct {
    ew_map_slot *slots;
    size_t count, capacity;
} ew_map;

/* NULL when the key is absent. The pointer holds until the next put. */
ew_value *ew_map_find(const ew_map *map, ew_digest key);

/* Adds the key or replaces its value. */
ew_status ew_map_put(ew_map *map, ew_arena *arena, ew_digest key, ew_value value);

/* For a map of pointers. NULL when the key is absent. */
static inline void *ew_map_get(const ew_map *map, ew_digest key)
{
    const ew_value *known = ew_map_find(map, key);
    return known ? known->pointer : NULL;
}

static inline ew_status ew_map_set(ew_map *map, ew_arena *arena, ew_digest key, const void *pointer)
{
    return ew_map_put(map, arena, key, (ew_value){.pointer = (void *)pointer});
}

/* For a map of indices into a list of `count` distinct items. A new key gets the index `count`,
 * and the caller then appends its item. */
static inline ew_status ew_map_intern(uint32_t *index, ew_map *map, ew_arena *arena, ew_digest key,
                                      size_t count)
{
    const ew_value *known = ew_map_find(map, key);
    *index = (uint32_t)(known ? known->number : count);
    return known ? EW_OK : ew_map_put(map, arena, key, (ew_value){count});
}

/* Sets `index` to the place in an EW_LIST of an item with the same bytes, appending it if it is
 * new. The item must have no padding. Returns EW_NO_MEMORY from the calling function. */
#define EW_INTERN(index, list, map, arena, item)                                                   \
    do {                                                                                           \
        EW_TRY(ew_map_intern(&(index), map, arena, ew_digest_of(&(item), sizeof(item)),            \
                             (list).count));                                                       \
        if ((index) == (list).count)                                                               \
            EW_PUSH(list, arena, item);                                                            \
    } while (0)

#endif
