/* Classifies each edge by its dihedral angle and its lines: smooth, a crease or a pair. */
#include "mesh/adjacency.h"
#include "mesh/bake_state.h"

#define FLAT_DEGREES 0.1
#define MAX_FACES 6 /* faces on one edge beyond these are left unjoined */

/* The rounding of its corners can tilt a face lower than this many weld distances a long way. */
#define SLIVER_HEIGHT 6

/* In place of a point's first corner: an edge there is hard or open, or its faces are wound apart.
 */
#define IRREGULAR (EW_NONE - 1)

typedef struct {
    ew_bake_state *state;
    float flat_sine_squared, crease_cosine;
} classifier;

/* Gives two faces the same normals at both ends of their shared edge. */
static void smooth_across(ew_bake_state *state, uint32_t half_edge, uint32_t other, bool folded)
{
    bool same_start = ew_same_direction(state, half_edge, other);
    uint32_t other_end = ew_next_corner(state, other);
    ew_smoothing_join(state->groups, half_edge, same_start ? other : other_end,
                      same_start != folded);
    ew_smoothing_join(state->groups, ew_next_corner(state, half_edge),
                      same_start ? other_end : other, same_start != folded);
}

static bool is_sliver(const ew_bake_state *state, uint32_t half_edge)
{
    const ew_bake_face *face = &state->faces[half_edge / 4];
    ew_vec3 start = ew_corner_position(state, half_edge);
    uint32_t end = ew_next_corner(state, half_edge);
    ew_vec3 side = ew_sub(ew_corner_position(state, end), start);
    ew_vec3 area =
        ew_cross(side, ew_sub(ew_corner_position(state, ew_next_corner(state, end)), start));
    float plainly_high = 2 * SLIVER_HEIGHT * state->weld.distance; /* which needs no square root */
    if (ew_dot(area, area) > plainly_high * plainly_high * ew_dot(side, side))
        return false;
    ew_vec3 along = ew_unit(side);
    for (uint32_t k = 0; k < face->size; k++) {
        ew_vec3 corner = ew_sub(state->weld.positions[face->point[k]], start);
        if (ew_length(ew_cross(along, corner)) >= SLIVER_HEIGHT * state->weld.distance)
            return false;
    }
    return true;
}

static bool has_area(const ew_bake_state *state, uint32_t half_edge)
{
    ew_vec3 normal = state->faces[half_edge / 4].normal;
    return ew_dot(normal, normal) > 0;
}

static inline void mark_irregular(ew_bake_state *state, uint32_t half_edge)
{
    state->first_corners[ew_corner_point(state, half_edge)] = IRREGULAR;
    state->first_corners[ew_corner_point(state, ew_next_corner(state, half_edge))] = IRREGULAR;
}

static inline void make_twins(ew_bake_state *state, uint32_t half_edge, uint32_t other)
{
    state->twins[half_edge] = other;
    state->twins[other] = half_edge;
    if (ew_same_direction(state, half_edge, other))
        mark_irregular(state, half_edge);
}

/* Exactly two surfaces meet here, with no edge line between them. */
static inline __attribute__((always_inline)) void classify_manifold(const classifier *limits,
                                                                    uint32_t half_edge,
                                                                    uint32_t other,
                                                                    bool has_conditional)
{
    ew_bake_state *state = limits->state;
    float cosine = ew_bend_cosine_at(state, half_edge, other);
    if (cosine < (float)-EW_FOLD_COSINE ||
        (cosine == 0 && !(has_area(state, half_edge) && has_area(state, other))))
        return;
    if (has_conditional) {
        if (cosine > EW_SMOOTH_LIMIT_COSINE)
            smooth_across(state, half_edge, other, false);
        return;
    }
    if (state->twins)
        make_twins(state, half_edge, other);
    ew_vec3 axis = ew_cross(state->faces[half_edge / 4].normal, state->faces[other / 4].normal);
    if (cosine > 0 && ew_dot(axis, axis) < limits->flat_sine_squared) {
        if (state->flats)
            state->flats[state->flat_count++] = half_edge;
        else
            smooth_across(state, half_edge, other, false);
        return;
    }
    bool is_crease = cosine < limits->crease_cosine;
    if (is_crease && state->weld.distance > 0 &&
        (is_sliver(state, half_edge) || is_sliver(state, other)))
        is_crease = false;
    state->sharp_count += cosine < limits->crease_cosine;
    state->bends[state->bend_count++] =
        (ew_bent_edge){{half_edge, other}, is_crease, cosine >= limits->crease_cosine};
}

/* Faces that lie on each other count as one surface. Where three surfaces or more meet, no line is
 * derived, but those that continue each other stay smooth. */
static void classify_non_manifold(const classifier *limits, const uint32_t *half_edges,
                                  uint32_t half_edge_count, unsigned cover)
{
    ew_bake_state *state = limits->state;
    uint32_t surfaces[MAX_FACES];
    uint32_t surface_count = 0;
    for (uint32_t i = 0; i < half_edge_count && i < MAX_FACES; i++) {
        uint32_t w = 0;
        while (w < surface_count &&
               ew_bend_cosine_at(state, surfaces[w], half_edges[i]) >= (float)-EW_FOLD_COSINE)
            w++;
        if (w < surface_count)
            smooth_across(state, surfaces[w], half_edges[i], true);
        else if (has_area(state, half_edges[i]))
            surfaces[surface_count++] = half_edges[i];
    }
    if (surface_count == 2) {
        classify_manifold(limits, surfaces[0], surfaces[1], cover & EW_COVER_CONDITIONAL);
        return;
    }
    for (uint32_t a = 0; a < surface_count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (ew_bend_cosine_at(state, surfaces[a], surfaces[b]) >
                ew_max(limits->crease_cosine, 0))
                smooth_across(state, surfaces[a], surfaces[b], false);
}

static bool lines_repeat(const ew_soup_line *a, const ew_soup_line *b)
{
    return a->material == b->material &&
           ((a->point[2] == b->point[2] && a->point[3] == b->point[3]) ||
            (a->point[2] == b->point[3] && a->point[3] == b->point[2]));
}

static inline void classify_edge(const classifier *limits, ew_edge edge, uint32_t first_line)
{
    ew_bake_state *state = limits->state;
    unsigned cover = 0;
    const ew_soup_line *last_line = NULL;
    for (uint32_t i = edge.face_count; i < edge.count; i++) {
        uint32_t index = edge.half_edges[i] - first_line;
        const ew_soup_line *line = &state->lines[index];
        cover |= ew_is_conditional(line) ? EW_COVER_CONDITIONAL : EW_COVER_EDGE;
        if (last_line && lines_repeat(last_line, line))
            state->line_flags[index] = EW_LINE_DROPPED;
        else if (edge.face_count >= 2)
            state->line_flags[index] = EW_LINE_ON_EDGE;
        last_line = line;
    }
    if (cover & EW_COVER_EDGE)
        return;
    if (edge.face_count == 2)
        classify_manifold(limits, edge.half_edges[0], edge.half_edges[1], cover);
    else if (edge.face_count == 1)
        state->boundary[state->boundary_count++] = edge.half_edges[0];
    else if (edge.face_count > 2)
        classify_non_manifold(limits, edge.half_edges, edge.face_count, cover);
}

static bool has_every_normal(const ew_bake_state *state)
{
    for (size_t f = 0; state->given_normals && f < state->soup->face_count; f++)
        for (size_t k = 0; k < 4 && state->soup->faces[f].point[k] != EW_NONE; k++)
            if (!ew_is_usable_length(ew_length(state->given_normals[4 * f + k])))
                return false;
    return state->given_normals;
}

static inline void prefetch_bend(const ew_bake_state *state, uint32_t index)
{
    for (int k = 0; k < 2; k++) {
        __builtin_prefetch(&state->groups[state->bends[index].half_edge[k]]);
        __builtin_prefetch(&state->faces[state->bends[index].half_edge[k] / 4]);
    }
}

/* Smooths across the bends that are soft, or else parts the twins of those that are not. Keeps
 * those that no authored line stands for. */
static void smooth_bends(ew_bake_state *state)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < state->bend_count; i++) {
        ew_bent_edge bend = state->bends[i];
        if (!state->twins)
            prefetch_bend(state, i + EW_LOOK_AHEAD < state->bend_count ? i + EW_LOOK_AHEAD : i);
        bool is_smooth = bend.is_soft && !bend.covered_by;
        if (bend.covered_by == EW_COVER_CONDITIONAL)
            is_smooth = ew_bend_cosine_at(state, bend.half_edge[0], bend.half_edge[1]) >=
                        EW_SMOOTH_LIMIT_COSINE;
        if (state->twins && !is_smooth)
            state->twins[bend.half_edge[0]] = state->twins[bend.half_edge[1]] = EW_NONE;
        else if (!state->twins && is_smooth && state->needs_groups)
            smooth_across(state, bend.half_edge[0], bend.half_edge[1], false);
        if (!bend.covered_by)
            state->bends[kept++] = bend;
    }
    state->bend_count = kept;
}

/* Smooths across all twins. At most points every edge is smooth, and the corners there are put in
 * one group with no search. */
static void smooth_twins(ew_bake_state *state)
{
    for (uint32_t f = 0; f < state->face_count; f++)
        for (uint32_t h = 4 * f; h < 4 * f + state->faces[f].size; h++)
            if (state->twins[h] == EW_NONE)
                mark_irregular(state, h);
    for (uint32_t f = 0; f < state->face_count; f++)
        for (uint32_t h = 4 * f; h < 4 * f + state->faces[f].size; h++) {
            uint32_t *first = &state->first_corners[ew_corner_point(state, h)];
            uint32_t twin = state->twins[h];
            if (*first != IRREGULAR) {
                *first = h < *first ? h : *first;
                state->groups[h] = 2 * *first;
            } else if (twin != EW_NONE && ew_same_direction(state, h, twin)) {
                smooth_across(state, h, twin, false);
            } else if (twin != EW_NONE) { /* which joins the other end in its turn */
                ew_smoothing_join(state->groups, h, ew_next_corner(state, twin), false);
            }
        }
}

ew_status ew_classify_edges(ew_bake_state *state)
{
    size_t half_edge_count = 2 * (size_t)state->face_count + state->triangle_count;
    EW_NEW(state->bends, state->scratch, half_edge_count / 2);
    EW_NEW(state->boundary, state->scratch, half_edge_count);
    EW_NEW(state->groups, state->scratch, 4 * (size_t)state->face_count);
    for (uint32_t corner = 0; corner < 4 * state->face_count; corner++)
        state->groups[corner] = 2 * corner;
    if (state->denoises) {
        EW_NEW_NONE(state->twins, state->scratch, 4 * (size_t)state->face_count);
        EW_NEW_NONE(state->first_corners, state->scratch, state->weld.count);
        EW_NEW(state->flats, state->scratch, half_edge_count / 2);
    }

    classifier limits = {
        .state = state,
        .flat_sine_squared = (float)pow(sin(EW_RADIANS(FLAT_DEGREES)), 2),
        .crease_cosine = (float)cos(EW_RADIANS(state->crease_degrees + EW_CREASE_MARGIN_DEGREES)),
    };
    ew_mark mark = ew_arena_mark(state->scratch);
    ew_primitives lists[] = {EW_PRIMITIVES(state->faces, state->face_count, 4),
                             EW_PRIMITIVES(state->lines, state->soup->line_count, 2)};
    ew_adjacency adjacency;
    EW_TRY(ew_adjacency_build(&adjacency, lists, 2, NULL, state->weld.count, state->scratch));
    for (uint32_t e = 0; e < adjacency.edge_count; e++)
        classify_edge(&limits, ew_adjacency_edge(&adjacency, e), adjacency.first_line);
    ew_arena_rewind(state->scratch, mark);
    EW_TRY(ew_find_covered_bends(state));
    ew_arena_rewind(state->scratch, mark);
    if (state->denoises && state->sharp_count)
        EW_TRY(ew_filter_creases(state));
    ew_arena_rewind(state->scratch, mark);
    state->needs_groups = !has_every_normal(state);
    smooth_bends(state);
    if (state->twins && state->needs_groups)
        smooth_twins(state);
    return EW_OK;
}
