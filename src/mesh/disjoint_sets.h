/* Union-find with path halving. The root of a set is its lowest member. */
#ifndef EW_MESH_DISJOINT_SETS_H
#define EW_MESH_DISJOINT_SETS_H

#include "base/arena.h"

static inline ew_status ew_sets_new(uint32_t **parents, uint32_t count, ew_arena *arena)
{
    EW_NEW(*parents, arena, count);
    for (uint32_t i = 0; i < count; i++)
        (*parents)[i] = i;
    return EW_OK;
}

static inline uint32_t ew_sets_find(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void ew_sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = ew_sets_find(parents, a);
    b = ew_sets_find(parents, b);
    parents[a < b ? b : a] = a < b ? a : b;
}

#endif
