/* Links sharp edges into chains by good continuation, and keeps the stretch of each that stands out
 * most from the faces beside it: its maximum subarray (Kadane), by bend less roughness. */
#include "mesh/sharp_edges.h"

#define LEAST_STRAIGHTNESS 0.5f /* the cosine of the turn from one edge to the next */

/* An edge counts for its chain if it bends more than this many times as much as those beside it. */
#define CONTRAST 2.5f

/* The sum that a stretch needs: four square edges between planes, or more that are less clear. */
#define LEAST_EVIDENCE 4.0f

#define LONGEST_GAP 6 /* edges */

#define STEADY_BEND 0.01f /* half a degree */

/* Along a flute or a pleat the bend drifts, by less than this share from each edge to the next but
 * one, since they may zigzag. Noise does not keep that up for long. */
#define DRIFT_SHARE 0.15f
#define SHORTEST_DRIFT 12 /* edges */

static ew_vec3 leaving(const ew_sharp_edges *sharp, uint32_t end)
{
    const ew_vec3 *at = sharp->state->weld.positions;
    ew_vec3 along = ew_sub(at[ew_end_point(sharp, end ^ 1)], at[ew_end_point(sharp, end)]);
    return ew_scale(along, 1 / sharp->edges[end / 2].length);
}

/* Links the two ends at a point that best continue each other, and then the best of the rest. */
static void link_at(uint32_t *links, const ew_sharp_edges *sharp, uint32_t first_end)
{
    uint32_t ends[EW_MOST_ENDS_COMPARED], count = 0;
    ew_vec3 ways[EW_MOST_ENDS_COMPARED];
    for (uint32_t end = first_end; end != EW_NONE && count < EW_MOST_ENDS_COMPARED;
         end = ew_next_end(sharp, end)) {
        ways[count] = leaving(sharp, end);
        ends[count++] = end;
    }
    for (uint32_t left = count; left >= 2; left -= 2) {
        uint32_t best[2] = {0};
        float most = 0;
        for (uint32_t a = 0; a < count; a++)
            for (uint32_t b = 0; links[ends[a]] == EW_NONE && b < a; b++) {
                float straightness = -ew_dot(ways[a], ways[b]);
                float score =
                    straightness * sharp->edges[ends[a] / 2].bend * sharp->edges[ends[b] / 2].bend;
                if (links[ends[b]] == EW_NONE && straightness > LEAST_STRAIGHTNESS &&
                    score > most) {
                    most = score;
                    best[0] = ends[a];
                    best[1] = ends[b];
                }
            }
        if (!(most > 0))
            return;
        links[best[0]] = best[1];
        links[best[1]] = best[0];
        ew_sharp_edge *first = &sharp->edges[best[0] / 2], *second = &sharp->edges[best[1] / 2];
        if (fabsf(first->bend - second->bend) < STEADY_BEND)
            first->is_steady = second->is_steady = true;
    }
}

static float evidence_of(const ew_sharp_edge *edge)
{
    return edge->bend - CONTRAST * edge->roughness;
}

/* A loop that stands out as a whole is kept whole. */
static void judge_chain(ew_sharp_edges *sharp, const uint32_t *chain, uint32_t count, bool is_loop)
{
    ew_range best = {0};
    float most = 0, sum = 0, whole = 0;
    for (uint32_t i = 0, first = 0; i < count; i++) {
        if (sum <= 0) {
            first = i;
            sum = 0;
        }
        float evidence = evidence_of(&sharp->edges[chain[i]]);
        whole += evidence;
        sum += evidence;
        if (sum > most) {
            most = sum;
            best = (ew_range){first, i + 1 - first};
        }
    }
    if (whole >= LEAST_EVIDENCE && (is_loop || 4 * whole >= 3 * most))
        best = (ew_range){0, count};
    for (uint32_t i = 0; most >= LEAST_EVIDENCE && i < best.count; i++)
        sharp->edges[chain[best.first + i]].is_kept = true;
}

static void keep_drifts(ew_sharp_edge *edges, const uint32_t *chain, uint32_t count)
{
    for (uint32_t i = 2, first = 0, next = 0; i < count; i++) {
        float bend = edges[chain[i]].bend, earlier = edges[chain[i - 2]].bend;
        if (fabsf(bend - earlier) > DRIFT_SHARE * ew_min(bend, earlier))
            first = next = i - 1;
        while (i + 1 - first >= SHORTEST_DRIFT && next <= i)
            edges[chain[next++]].is_kept = true;
    }
}

ew_status ew_keep_chains(ew_sharp_edges *sharp)
{
    ew_arena *scratch = sharp->state->scratch;
    uint32_t *links, *chain;
    bool *is_seen;
    EW_NEW_NONE(links, scratch, 2 * (size_t)sharp->count);
    sharp->links = links;
    EW_NEW(chain, scratch, sharp->count);
    EW_NEW_ZEROED(is_seen, scratch, sharp->count);
    for (uint32_t end = 0; end < 2 * sharp->count; end++)
        if (sharp->first_end[ew_end_point(sharp, end)] == end)
            link_at(links, sharp, end);
    /* Open chains are walked from an end, and what is left is loops. */
    for (int is_loop = 0; is_loop < 2; is_loop++)
        for (uint32_t first = 0; first < 2 * sharp->count; first++) {
            if (is_seen[first / 2] || (!is_loop && links[first] != EW_NONE))
                continue;
            uint32_t count = 0;
            for (uint32_t end = first; end != EW_NONE && !is_seen[end / 2]; end = links[end ^ 1]) {
                is_seen[end / 2] = true;
                chain[count++] = end / 2;
            }
            judge_chain(sharp, chain, count, is_loop);
            keep_drifts(sharp->edges, chain, count);
        }
    return EW_OK;
}

static bool is_crease(const ew_sharp_edges *sharp, uint32_t end)
{
    return sharp->edges[end / 2].is_kept && sharp->edges[end / 2].bent->is_crease;
}

void ew_close_gaps(ew_sharp_edges *sharp)
{
    for (uint32_t first = 0; first < 2 * sharp->count; first++) {
        if (!is_crease(sharp, first))
            continue;
        uint32_t gap[LONGEST_GAP], count = 0, end = sharp->links[first];
        for (; end != EW_NONE && !is_crease(sharp, end) && count < LONGEST_GAP;
             end = sharp->links[end ^ 1])
            gap[count++] = end / 2;
        if (end == EW_NONE || !is_crease(sharp, end))
            continue;
        for (uint32_t i = 0; i < count; i++) {
            sharp->edges[gap[i]].is_kept = true;
            sharp->edges[gap[i]].bent->is_crease = true;
        }
    }
}
