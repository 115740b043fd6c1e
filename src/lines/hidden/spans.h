/* Stretches of a segment, which runs from 0 to 1. */
#ifndef EW_LINES_HIDDEN_SPANS_H
#define EW_LINES_HIDDEN_SPANS_H

#include "base/arena.h"
#include "base/vec.h"

#include <string.h>

typedef struct {
    float from, to;
} ew_interval;

/* In order, and apart. */
typedef EW_LIST(ew_interval) ew_spans;

/* The index of the first span that reaches a place, or the count. */
static inline size_t ew_spans_find(const ew_spans *spans, float place)
{
    size_t first = 0;
    for (size_t last = spans->count; first < last;) {
        size_t middle = (first + last) / 2;
        if (spans->items[middle].to < place)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

/* Adds a span, closing what lies within `gap` of it: another span, or an end of the segment. */
static inline __attribute__((always_inline)) ew_status
ew_spans_add(ew_spans *spans, ew_arena *arena, ew_interval span, float gap)
{
    span = (ew_interval){span.from < gap ? 0 : span.from, span.to > 1 - gap ? 1 : span.to};
    EW_RESERVE(*spans, arena, 1);
    ew_interval *items = spans->items;
    size_t first = ew_spans_find(spans, span.from - gap);
    size_t after = first;
    for (; after < spans->count && items[after].from - gap <= span.to; after++)
        span =
            (ew_interval){ew_min(span.from, items[after].from), ew_max(span.to, items[after].to)};
    if (after != first + 1 && after < spans->count)
        memmove(items + first + 1, items + after, (spans->count - after) * sizeof *items);
    items[first] = span;
    spans->count += first + 1 - after;
    return EW_OK;
}

static inline bool ew_spans_cover_all(const ew_spans *spans)
{
    return spans->count && spans->items[0].from == 0 && spans->items[0].to == 1;
}

/* What lies between span `index` and the one before it; `index` may be the count. */
static inline ew_interval ew_span_before(const ew_spans *spans, size_t index)
{
    return (ew_interval){index ? spans->items[index - 1].to : 0,
                         index < spans->count ? spans->items[index].from : 1};
}

#endif
