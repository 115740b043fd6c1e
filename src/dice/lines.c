/* Dices lines along the pieces of base edges, so that they break at the very points that faces do.
 */
#include "dice/dice_state.h"

#define FLAT_COSINE 0.99999848 /* 0.1 degrees */

typedef struct {
    ew_dice_state *state;
    ew_edge_role role;
    const ew_sample *start, *end, *opposite[2]; /* of the whole line */
    double crease_cosine;
    bool is_authored_edge; /* then only `state` is needed */
} line_walk;

/* A vertex at a point. One is made if no face has been there. */
static ew_status any_vertex(uint32_t *vertex, ew_dice_state *state, ew_diced_point *point,
                            bool is_drawn)
{
    ew_double3 at = point->sample.warped.position;
    if (point->vertex == EW_NONE && !is_drawn)
        return ew_add_control_vertex(vertex, state, at);
    if (point->vertex == EW_NONE)
        EW_TRY(ew_add_bare_vertex(&point->vertex, state, d3_round(at)));
    *vertex = point->vertex;
    return EW_OK;
}

/* Adds a piece of an authored edge, or else of a crease. */
static ew_status add_line(ew_dice_state *state, ew_diced_point *a, ew_diced_point *b,
                          bool is_authored)
{
    ew_line line;
    EW_TRY(any_vertex(&line.vertex[0], state, a, true));
    EW_TRY(any_vertex(&line.vertex[1], state, b, true));
    if (is_authored)
        EW_PUSH(state->lines, state->output, line);
    else
        EW_PUSH(state->creases, state->output, line);
    return is_authored ? ew_count_primitive(state) : EW_OK;
}

/* Whether the faces on a pair's line are further from one plane than rounding explains. */
static bool pair_bends(const ew_dice_state *state, ew_pair pair)
{
    ew_vec3 start = ew_made_position(state, pair.p0), other = ew_made_position(state, pair.b);
    ew_double3 normal = d3_of(
        ew_area_normal(start, ew_made_position(state, pair.p1), ew_made_position(state, pair.a)));
    double height = d3_dot(d3_of(ew_sub(other, start)), normal);
    double rounding = ew_max(ew_rounding_at(start), ew_rounding_at(other));
    return height * height > rounding * rounding * d3_square(normal);
}

/* The derivative towards a point of the rest shape, halfway along a piece. */
static ew_double3 midway_tangent(const line_walk *line, const ew_diced_point *a,
                                 const ew_diced_point *b, const ew_sample *to)
{
    const ew_deformation *deformation = &line->state->deformation;
    return d3_mix(ew_tangent(deformation, &a->sample, line->start, to), 0.5,
                  ew_tangent(deformation, &b->sample, line->start, to), 0.5);
}

/* The faces on a piece give its control points, so that its silhouettes join theirs. Failing that,
 * the planes of the line's own control points are carried through the Jacobian. */
static ew_status add_pair(const line_walk *line, const ew_diced_edge *piece, ew_diced_point *a,
                          ew_diced_point *b)
{
    ew_dice_state *state = line->state;
    ew_pair pair = {.a = piece->opposite[0], .b = piece->opposite[1]};
    EW_TRY(any_vertex(&pair.p0, state, a, false));
    EW_TRY(any_vertex(&pair.p1, state, b, false));
    bool is_authored = line->role == EW_DRAWS_AUTHORED;
    if (piece->face_count != 2 || (is_authored && piece->flags & EW_EDGE_AFFINE)) {
        ew_double3 along = midway_tangent(line, a, b, line->end);
        ew_double3 chord = d3_sub(b->sample.warped.position, a->sample.warped.position);
        double whole = d3_square(along);
        for (int w = 0; w < 2; w++) {
            /* What lies along the tangent goes along the chord, or it would tilt the plane. */
            ew_double3 out = midway_tangent(line, a, b, line->opposite[w]);
            double t = whole > 0 ? d3_dot(out, along) / whole : 0;
            out = d3_step(d3_step(out, along, -t), chord, t);
            EW_TRY(ew_add_control_vertex(w ? &pair.b : &pair.a, state,
                                         d3_add(a->sample.warped.position, out)));
        }
    }
    if (is_authored) {
        EW_TRY(ew_count_primitive(state));
        state->totals.conditional_lines++;
    } else if (!pair_bends(state, pair)) {
        return EW_OK;
    }
    EW_PUSH(state->line_pairs, state->output, pair);
    return EW_OK;
}

/* The angle is that of the truly warped faces, so the facets of dicing make no creases. */
static ew_status add_piece(const line_walk *line, const ew_diced_edge *piece, ew_diced_point *a,
                           ew_diced_point *b)
{
    bool is_crease = line->role == EW_DRAWS_CREASE;
    if (line->role == EW_DRAWS_BY_ANGLE) {
        double cosine = ew_bend_cosine(midway_tangent(line, a, b, line->end),
                                       midway_tangent(line, a, b, line->opposite[0]),
                                       midway_tangent(line, a, b, line->opposite[1]));
        if (cosine < -EW_FOLD_COSINE || (cosine > FLAT_COSINE && piece->flags & EW_EDGE_AFFINE))
            return EW_OK;
        is_crease = cosine < line->crease_cosine;
    }
    return is_crease ? add_line(line->state, a, b, false) : add_pair(line, piece, a, b);
}

static ew_status walk_pieces(const line_walk *line, ew_diced_half_edge side, ew_diced_point *a,
                             ew_diced_point *b)
{
    if (!side.edge->split)
        return line->is_authored_edge ? add_line(line->state, a, b, true)
                                      : add_piece(line, side.edge, a, b);
    ew_diced_point *middle = &side.edge->split->point;
    /* An edge needs vertices of its own only for the sake of its attributes. */
    if (line->is_authored_edge && line->state->attributes.stride)
        EW_TRY(ew_split_point(&middle, line->state, side, a, b));
    EW_TRY(walk_pieces(line, ew_split_half(side, 0), a, middle));
    return walk_pieces(line, ew_split_half(side, 1), middle, b);
}

static ew_status dice_pair_or_crease(line_walk *line, uint32_t edge, const uint32_t opposite[2])
{
    ew_dice_state *state = line->state;
    const uint32_t *point = state->base->edges.items[edge].point;
    ew_diced_point *a = &state->points[point[0]], *b = &state->points[point[1]];
    line->start = &a->sample;
    line->end = &b->sample;
    for (int w = 0; w < 2; w++)
        line->opposite[w] = &state->points[opposite[w]].sample;
    return walk_pieces(line, ew_base_half_edge(state, edge, point[0]), a, b);
}

static ew_status dice_authored_edge(ew_dice_state *state, uint32_t index)
{
    const ew_base_mesh *base = state->base;
    const uint32_t *vertex = state->source->edges[index].vertex;
    uint32_t start = base->point_of[vertex[0]];
    if (base->lines[index] == EW_NONE)
        return EW_OK;
    ew_diced_point *ends[3] = {&state->points[start], &state->points[base->point_of[vertex[1]]]};
    if (state->attributes.stride)
        EW_TRY(ew_enter_face(ends, state, (uint32_t[]){vertex[0], vertex[1], vertex[1]}));
    return walk_pieces(&(line_walk){state, .is_authored_edge = true},
                       ew_base_half_edge(state, base->lines[index], start), ends[0], ends[1]);
}

ew_status ew_dice_lines(ew_dice_state *state, uint32_t run)
{
    const ew_base_mesh *base = state->base;
    const ew_run *source = &state->source->runs[run];
    for (uint32_t i = 0; i < source->edges.count; i++)
        EW_TRY(dice_authored_edge(state, source->edges.first + i));

    line_walk line = {state, EW_DRAWS_AUTHORED,
                      .crease_cosine = ew_crease_cosine(state->dicer->crease_degrees)};
    uint32_t authored_count = source->triangles.count ? 0 : source->pairs.count;
    for (uint32_t i = source->pairs.first; i < source->pairs.first + authored_count; i++) {
        const ew_pair *pair = &state->source->pairs[i];
        const uint32_t opposite[] = {base->point_of[pair->a], base->point_of[pair->b]};
        if (base->pairs[i] != EW_NONE)
            EW_TRY(dice_pair_or_crease(&line, base->pairs[i], opposite));
    }
    for (uint32_t i = run ? base->derived_ends[run - 1] : 0; i < base->derived_ends[run]; i++) {
        uint32_t index = base->derived.items[i];
        if (!(state->edges[index].flags & EW_EDGE_HAS_LINE))
            continue;
        line.role = base->edges.items[index].role;
        EW_TRY(dice_pair_or_crease(&line, index, base->edges.items[index].opposite));
    }
    return EW_OK;
}
