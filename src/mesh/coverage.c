/* An authored line often runs along several short edges, as on a patterned part. Those get no
 * line of their own. A BVH of the bends' midpoints finds them. */
#include "mesh/bake_state.h"
#include "mesh/point_bvh.h"

#include <string.h>

#define PARALLEL_SINE 0.05f

/* In weld distances: a pattern's points lie further from a line than corners do. */
#define SEARCH_RADIUS 3

/* Nodes visited for each line and bend: real parts take a few. Long lines that overlap by the
 * thousand would take quadratic time, and stopping early only leaves some lines doubled. */
#define VISITS_PER_ITEM 50

typedef struct {
    ew_segment_query segment;
    int64_t *visits;
} counted_query;

EW_SIMD_INLINE unsigned count_and_test(const ew_bvh_node *node, const void *context)
{
    const counted_query *query = context;
    ++*query->visits;
    return ew_bvh_overlaps_segment(node, &query->segment);
}

static bool is_within(ew_vec3 offset, ew_vec3 along, float distance_squared)
{
    ew_vec3 across = ew_cross(offset, along);
    return ew_dot(across, across) <= distance_squared * ew_dot(along, along);
}

/* Returns the number of nodes visited. */
EW_SIMD_KERNEL static int64_t cover_along(ew_bake_state *state, const ew_bvh *bvh,
                                          const ew_vec3 *midpoints, const ew_soup_line *line)
{
    ew_vec3 start = state->weld.positions[line->point[0]];
    ew_vec3 end = state->weld.positions[line->point[1]];
    ew_vec3 along = ew_sub(end, start);
    float radius = SEARCH_RADIUS * state->weld.distance;
    ew_box box = ew_box_pad(ew_box_add((ew_box){start, start}, end), radius);
    int64_t visits = 0;
    counted_query query = {ew_segment_query_of(bvh, start, end, radius), &visits};
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, bvh);

    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, count_and_test, &query);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++) {
            ew_vec3 middle = midpoints[bvh->items[i]];
            if (!ew_box_holds(box, (ew_box){middle, middle}) ||
                !is_within(ew_sub(middle, start), along, radius * radius))
                continue;
            ew_bent_edge *bend = &state->bends[bvh->items[i]];
            ew_vec3 half = ew_sub(ew_corner_position(state, bend->half_edge[0]), middle);
            if (is_within(half, along, PARALLEL_SINE * PARALLEL_SINE * ew_dot(half, half)))
                bend->covered_by |= ew_is_conditional(line) ? EW_COVER_CONDITIONAL : EW_COVER_EDGE;
        }
    return visits;
}

ew_status ew_find_covered_bends(ew_bake_state *state)
{
    size_t line_count = state->soup->line_count;
    if (!state->bend_count || !memchr(state->line_flags, 0, line_count))
        return EW_OK;
    ew_vec3 *midpoints;
    EW_NEW(midpoints, state->scratch, state->bend_count);
    for (uint32_t i = 0; i < state->bend_count; i++) {
        uint32_t half_edge = state->bends[i].half_edge[0];
        ew_vec3 end = ew_corner_position(state, ew_next_corner(state, half_edge));
        midpoints[i] = ew_lerp(ew_corner_position(state, half_edge), end, 0.5f);
    }
    ew_bvh bvh;
    EW_TRY(ew_point_bvh_build(&bvh, midpoints, NULL, state->bend_count, state->scratch));
    int64_t visits_left = VISITS_PER_ITEM * (int64_t)(line_count + state->bend_count);
    for (size_t i = 0; visits_left > 0 && i < line_count; i++)
        if (!state->line_flags[i])
            visits_left -= cover_along(state, &bvh, midpoints, &state->lines[i]);
    return EW_OK;
}
