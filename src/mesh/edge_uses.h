/* Groups the sides and lines that join the same two points. A counting sort by lower point, then
 * one pass for each point that chains its uses by far point: linear, even for a fan with a million
 * spokes. */
#ifndef EW_MESH_EDGE_USES_H
#define EW_MESH_EDGE_USES_H

#include "base/arena.h"

#include <string.h>

typedef struct {
    uint32_t far_point, user;
} ew_edge_use;

/* Counts the use if `uses` is NULL, else files it under its lower point. */
static inline void ew_file_use(uint32_t *cursors, ew_edge_use *uses, uint32_t a, uint32_t b,
                               uint32_t user)
{
    uint32_t position = cursors[a < b ? a : b]++;
    if (uses)
        uses[position] = (ew_edge_use){a < b ? b : a, user};
}

/* Calls ew_file_use for every use, in the same order each time. */
typedef void ew_use_filer(const void *context, uint32_t *cursors, ew_edge_use *uses);

/* Is given the uses of one edge as they were filed: from `first`, along `next`, to EW_NONE. */
typedef ew_status ew_edge_visitor(void *context, const ew_edge_use *uses, const uint32_t *next,
                                  uint32_t first);

static inline __attribute__((always_inline)) ew_status
ew_visit_edges(void *context, ew_use_filer *file_uses, ew_edge_visitor *visit, uint32_t point_count,
               size_t use_count, ew_arena *scratch)
{
    uint32_t *ends, *heads, *next;
    ew_edge_use *uses;
    EW_NEW_ZEROED(ends, scratch, point_count + 1);
    EW_NEW(heads, scratch, point_count);
    EW_NEW(next, scratch, use_count);
    EW_NEW(uses, scratch, use_count);
    memset(heads, 0xFF, point_count * sizeof *heads);
    file_uses(context, ends + 1, NULL);
    for (uint32_t p = 0; p < point_count; p++)
        ends[p + 1] += ends[p];
    file_uses(context, ends, uses);

    for (uint32_t p = 0, start = 0; p < point_count; start = ends[p++]) {
        const ew_edge_use *own = uses + start;
        uint32_t count = ends[p] - start;
        for (uint32_t i = count; i-- > 0;) {
            next[i] = heads[own[i].far_point];
            heads[own[i].far_point] = i;
        }
        for (uint32_t i = 0; i < count; i++)
            if (heads[own[i].far_point] == i) {
                heads[own[i].far_point] = EW_NONE;
                EW_TRY(visit(context, own, next, i));
            }
    }
    return EW_OK;
}

#endif
