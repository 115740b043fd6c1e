/* A hash map from digests to numbers or pointers. A zeroed map is empty. */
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

#endif
