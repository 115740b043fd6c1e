/* Links segments into polylines, once it is known which of their ends meet. */
#ifndef EW_LINES_CONTOUR_POLYLINE_H
#define EW_LINES_CONTOUR_POLYLINE_H

#include "edgewise.h"

/* Segment s has the ends 2s and 2s + 1. An end's partner is the end that it joins, or EW_NONE. */
#define EW_WALKED (EW_NONE - 1)

/* Lists the ends by which the segments of one polyline are entered, and marks them as walked.
 * Returns their number. `first` is an end with no partner or, for a loop, any. */
static inline size_t ew_walk_polyline(uint32_t *entries, uint32_t *partners, uint32_t first)
{
    size_t count = 0;
    for (uint32_t end = first; end != EW_NONE && partners[end] != EW_WALKED;) {
        entries[count++] = end;
        uint32_t next = partners[end ^ 1];
        partners[end] = partners[end ^ 1] = EW_WALKED;
        end = next;
    }
    return count;
}

/* Whether to start a polyline here. All ends are tried with `loops` false, then with it true. */
static inline bool ew_starts_polyline(const uint32_t *partners, uint32_t end, bool loops)
{
    return loops ? partners[end] != EW_WALKED : partners[end] == EW_NONE;
}

#endif
