/* Cuts a source triangle into triangles and quads until no side of any is split. A cut runs from
 * the middle of a side to the middle of another where it can, so that a face which bends one way
 * becomes a strip and not a grid. Each cut is a new edge, which lives only while the two patches
 * beside it are diced: the working set is one path down the recursion. */
#include "dice/dice_state.h"

#define MAX_FACE_DEPTH 300

/* Of the tolerance, at a triangle's centroid. Straight sides alone cannot reach this. */
#define BULGE_LIMIT 0.9

/* A sliver may stand up steeply within the tolerance, and would then show a silhouette that the
 * true surface lacks. Beyond 3 degrees, its pairs take the true tangent plane in place of its own.
 */
#define TILT_SQUARED_COSINE 0.9973f

/* A triangle or a convex quad. Side k runs from corner k to the next. */
typedef struct {
    ew_diced_point *corner[4];
    ew_diced_half_edge side[4];
} face_patch;

/* ---- Finished triangles, and a pair wherever a warp has bent two against each other ---- */

/* The plane that a triangle's pairs use for it. */
typedef struct {
    ew_vec3 normal; /* of unit length */
    float rounding;
} face_plane;

/* Records a triangle on one of its edges. The second to come adds the pair. */
static inline __attribute__((always_inline)) ew_status
link_face(ew_dice_state *state, ew_diced_edge *piece, ew_pair side, ew_vec3 start, face_plane own)
{
    uint32_t earlier = piece->face_count;
    piece->face_count = earlier + (earlier < 3);
    if (earlier < 2)
        piece->opposite[earlier] = side.a;
    if (earlier != 1 || piece->flags & (EW_EDGE_HAS_LINE | EW_EDGE_AFFINE))
        return EW_OK;
    side.b = piece->opposite[0];
    ew_vec3 other = ew_made_position(state, side.b);
    if (fabsf(ew_dot(ew_sub(other, start), own.normal)) <= own.rounding)
        return EW_OK;
    /* Faces that lie on each other have no silhouette between them. */
    if (piece->flags & EW_EDGE_OF_BASE &&
        ew_dot(ew_area_normal(start, ew_made_position(state, side.p1), other), own.normal) > 0)
        return EW_OK;
    EW_PUSH(state->face_pairs, state->output, side);
    return EW_OK;
}

static ew_status link_as_tangent_plane(ew_dice_state *state, const face_patch *triangle,
                                       face_plane tangent)
{
    for (int k = 0; k < 3; k++) {
        ew_pair side = {triangle->corner[k]->vertex, triangle->corner[(k + 1) % 3]->vertex};
        ew_vec3 start = ew_made_position(state, side.p0);
        ew_vec3 along = ew_sub(ew_made_position(state, side.p1), start);
        ew_vec3 inward = ew_cross(tangent.normal, along);
        EW_TRY(ew_add_control_vertex(&side.a, state, d3_of(ew_add(start, inward))));
        face_plane own = {d3_round(d3_unit(d3_of(ew_cross(along, inward)))), tangent.rounding};
        EW_TRY(link_face(state, triangle->side[k].edge, side, start, own));
    }
    return EW_OK;
}

/* Each of its sides is a single piece. */
static ew_status add_triangle(ew_dice_state *state, const face_patch *triangle)
{
    ew_diced_point *const *corner = triangle->corner;
    uint32_t a = corner[0]->vertex, b = corner[1]->vertex, c = corner[2]->vertex;
    const ew_vec3 *positions = state->positions.items;
    ew_vec3 at_a = positions[a], at_b = positions[b], at_c = positions[c];
    ew_double3 normal = d3_of(ew_area_normal(at_a, at_b, at_c));
    double length = d3_length(normal);
    ew_totals_add_face(&state->totals, at_a, normal, length);
    face_plane own = {d3_round(d3_scale(normal, length > 0 ? 1 / length : 0)),
                      ew_max(ew_rounding_at(at_a), ew_rounding_at(at_b))};
    ew_vec3 face_normal =
        ew_add(ew_add(corner[0]->face_normal, corner[1]->face_normal), corner[2]->face_normal);
    float agreement = ew_dot(own.normal, face_normal);
    if (agreement == 0 &&
        (ew_same_point(at_a, at_b) || ew_same_point(at_b, at_c) || ew_same_point(at_c, at_a)))
        return EW_OK;
    EW_TRY(ew_count_primitive(state));
    EW_PUSH(state->triangles, state->output,
            (ew_triangle){{a, state->mirrors ? c : b, state->mirrors ? b : c}});

    if (agreement * fabsf(agreement) < TILT_SQUARED_COSINE * ew_dot(face_normal, face_normal))
        return link_as_tangent_plane(state, triangle,
                                     (face_plane){ew_unit(face_normal), own.rounding});
    EW_TRY(link_face(state, triangle->side[0].edge, (ew_pair){a, b, c}, at_a, own));
    EW_TRY(link_face(state, triangle->side[1].edge, (ew_pair){b, c, a}, at_b, own));
    return link_face(state, triangle->side[2].edge, (ew_pair){c, a, b}, at_c, own);
}

/* ---- Cuts ---- */

static ew_status dice_triangle(ew_dice_state *state, const face_patch *patch, int depth);
static ew_status dice_quad(ew_dice_state *state, const face_patch *patch, int depth);

/* The patch, starting from another of its corners. */
static inline face_patch rotated(const face_patch *patch, int size, int first)
{
    face_patch result;
    for (int k = 0, from = first; k < size; k++, from = from + 1 == size ? 0 : from + 1) {
        result.corner[k] = patch->corner[from];
        result.side[k] = patch->side[from];
    }
    return result;
}

static inline uint32_t pieces(const face_patch *patch, int side)
{
    return patch->side[side].edge->pieces;
}

static inline ew_status middle_of(ew_diced_point **middle, ew_dice_state *state,
                                  const face_patch *patch, int side, int next)
{
    return ew_split_point(middle, state, patch->side[side], patch->corner[side],
                          patch->corner[next]);
}

/* A cut across a patch lies where the sides do, so what is known of all of them holds for it. */
static inline ew_diced_edge new_cut(const face_patch *patch, int size)
{
    float least = 0, most = 0;
    uint8_t shared = EW_EDGE_AFFINE;
    for (int k = 0; k < size; k++) {
        least = ew_min(least, patch->side[k].edge->cubic_bound);
        most = ew_max(most, patch->side[k].edge->cubic_bound);
        shared &= patch->side[k].edge->flags;
    }
    return (ew_diced_edge){.cubic_bound = least < 0 ? least : most, .flags = shared};
}

static inline ew_status cut(ew_diced_edge *edge, ew_dice_state *state, const face_patch *patch,
                            int size, const ew_diced_point *from, const ew_diced_point *to)
{
    *edge = new_cut(patch, size);
    return ew_dice_edge(state, edge, &from->sample, &to->sample,
                        ew_squared_defect(&state->deformation, &from->sample, &to->sample));
}

#define FORWARD(edge) ((ew_diced_half_edge){&(edge), false})
#define BACKWARD(edge) ((ew_diced_half_edge){&(edge), true})

/* From the middle of side 0 to the far corner of a triangle, or to both far corners of a quad. */
static ew_status cut_to_corners(ew_dice_state *state, const face_patch *patch, int size, int depth)
{
    ew_diced_point *m;
    EW_TRY(middle_of(&m, state, patch, 0, 1));
    ew_diced_edge spokes[2];
    ew_diced_half_edge leaving = ew_split_half(patch->side[0], 1);
    for (int k = 1; k < size; k++) {
        int next = k + 1 == size ? 0 : k + 1;
        if (next)
            EW_TRY(cut(&spokes[k - 1], state, patch, size, m, patch->corner[next]));
        ew_diced_half_edge arriving =
            next ? BACKWARD(spokes[k - 1]) : ew_split_half(patch->side[0], 0);
        EW_TRY(dice_triangle(state,
                             &(face_patch){{m, patch->corner[k], patch->corner[next]},
                                           {leaving, patch->side[k], arriving}},
                             depth));
        leaving = (ew_diced_half_edge){arriving.edge, false};
    }
    return EW_OK;
}

/* From the middle of side 0 to that of side 2, in a triangle or a quad. */
static ew_status cut_across(ew_dice_state *state, const face_patch *patch, int size, int depth)
{
    ew_diced_point *const *c = patch->corner;
    const ew_diced_half_edge *s = patch->side;
    ew_diced_point *m, *n;
    ew_diced_edge edge;
    EW_TRY(middle_of(&m, state, patch, 0, 1));
    EW_TRY(middle_of(&n, state, patch, 2, size == 3 ? 0 : 3));
    EW_TRY(cut(&edge, state, patch, size, m, n));
    EW_TRY(dice_quad(
        state,
        &(face_patch){{m, c[1], c[2], n},
                      {ew_split_half(s[0], 1), s[1], ew_split_half(s[2], 0), BACKWARD(edge)}},
        depth));
    face_patch rest = {{c[0], m, n},
                       {ew_split_half(s[0], 0), FORWARD(edge), ew_split_half(s[2], 1)}};
    if (size == 3)
        return dice_triangle(state, &rest, depth);
    rest.corner[3] = c[3];
    rest.side[3] = s[3];
    return dice_quad(state, &rest, depth);
}

static double squared_distance(const ew_diced_point *a, const ew_diced_point *b)
{
    return d3_square(d3_sub(a->sample.warped.position, b->sample.warped.position));
}

/* Along the straighter of a quad's diagonals, or the shorter if there is little between them. */
static ew_status cut_diagonal(ew_dice_state *state, const face_patch *patch, int depth)
{
    ew_diced_point *const *c = patch->corner;
    const ew_diced_half_edge *s = patch->side;
    const double defects[] = {ew_squared_defect(&state->deformation, &c[0]->sample, &c[2]->sample),
                              ew_squared_defect(&state->deformation, &c[1]->sample, &c[3]->sample)};
    bool differ = fabs(defects[0] - defects[1]) > 0.2 * (defects[0] + defects[1]) + 1e-20;
    int k = differ ? defects[1] < defects[0]
                   : squared_distance(c[1], c[3]) < squared_distance(c[0], c[2]);
    int last = (k + 3) % 4;
    ew_diced_edge edge = new_cut(patch, 4);
    EW_TRY(ew_dice_edge(state, &edge, &c[k]->sample, &c[k + 2]->sample, defects[k]));
    EW_TRY(dice_triangle(
        state, &(face_patch){{c[k], c[k + 1], c[k + 2]}, {s[k], s[k + 1], BACKWARD(edge)}}, depth));
    return dice_triangle(
        state, &(face_patch){{c[k], c[k + 2], c[last]}, {FORWARD(edge), s[k + 2], s[last]}}, depth);
}

/* Adds a triangle with straight sides, or splits it at its centroid if it bulges between them. */
static ew_status probe_centroid(ew_dice_state *state, const face_patch *patch, int depth)
{
    ew_diced_point *const *c = patch->corner;
    ew_sample base;
    ew_diced_point centre = {.vertex = EW_NONE};
    EW_TRY(ew_sample_between(&base, state, &c[0]->sample, &c[1]->sample, 0.5));
    EW_TRY(ew_sample_between(&centre.sample, state, &base, &c[2]->sample, 1.0 / 3));
    ew_double3 at = centre.sample.warped.position, error = at;
    for (int k = 0; k < 3; k++) {
        error = d3_step(error, c[k]->sample.warped.position, -1.0 / 3);
        centre.barycentric[k] =
            (c[0]->barycentric[k] + c[1]->barycentric[k] + c[2]->barycentric[k]) / 3;
    }
    if (d3_length(error) <= BULGE_LIMIT * ew_tolerance_near(state, at, at))
        return add_triangle(state, patch);

    EW_TRY(ew_emit_vertex(state, &centre));
    ew_diced_edge spokes[3];
    for (int k = 0; k < 3; k++)
        EW_TRY(cut(&spokes[k], state, patch, 3, &centre, c[k]));
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3;
        EW_TRY(dice_triangle(
            state,
            &(face_patch){{&centre, c[k], c[next]},
                          {FORWARD(spokes[k]), patch->side[k], BACKWARD(spokes[next])}},
            depth));
    }
    return EW_OK;
}

static double squared_length(const face_patch *patch, int side)
{
    return squared_distance(patch->corner[side], patch->corner[(side + 1) % 3]);
}

static ew_status cut_triangle(ew_dice_state *state, const face_patch *patch, int depth)
{
    int most = 0, least = 0, split_count = 0;
    for (int k = 0; k < 3; k++) {
        split_count += pieces(patch, k) > 1;
        most = pieces(patch, k) > pieces(patch, most) ? k : most;
        if (pieces(patch, k) < pieces(patch, least) ||
            (pieces(patch, k) == pieces(patch, least) &&
             squared_length(patch, k) < squared_length(patch, least)))
            least = k;
    }
    if (!split_count)
        return probe_centroid(state, patch, depth);
    face_patch placed = rotated(patch, 3, split_count == 1 ? most : (least + 2) % 3);
    return split_count == 1 ? cut_to_corners(state, &placed, 3, depth)
                            : cut_across(state, &placed, 3, depth);
}

static ew_status dice_triangle(ew_dice_state *state, const face_patch *patch, int depth)
{
    const ew_diced_half_edge *s = patch->side;
    if (pieces(patch, 0) + pieces(patch, 1) + pieces(patch, 2) == 3 &&
        !((s[0].edge->flags | s[1].edge->flags | s[2].edge->flags) & EW_EDGE_MAY_BULGE))
        return add_triangle(state, patch);
    if (depth > MAX_FACE_DEPTH) {
        ew_double3 at = patch->corner[0]->sample.rest;
        return EW_FAIL(state->dicer->error, EW_BAD_INPUT,
                       "the warp is singular: no dicing meets the tolerance at (%g, %g, %g)", at.x,
                       at.y, at.z);
    }
    ew_mark mark = ew_arena_mark(&state->dicer->scratch);
    EW_TRY(cut_triangle(state, patch, depth + 1));
    ew_arena_rewind(&state->dicer->scratch, mark);
    return EW_OK;
}

static ew_status cut_quad(ew_dice_state *state, const face_patch *patch, int depth)
{
    uint32_t across[2];
    int most = 0;
    for (int k = 0; k < 2; k++) {
        bool both = pieces(patch, k) > 1 && pieces(patch, k + 2) > 1;
        across[k] = both ? pieces(patch, k) + pieces(patch, k + 2) : 0;
    }
    if (across[0] || across[1]) {
        face_patch placed = rotated(patch, 4, across[1] > across[0]);
        return cut_across(state, &placed, 4, depth);
    }
    for (int k = 1; k < 4; k++)
        most = pieces(patch, k) > pieces(patch, most) ? k : most;
    if (pieces(patch, most) == 1)
        return cut_diagonal(state, patch, depth);
    face_patch placed = rotated(patch, 4, most);
    return cut_to_corners(state, &placed, 4, depth);
}

static ew_status dice_quad(ew_dice_state *state, const face_patch *patch, int depth)
{
    ew_mark mark = ew_arena_mark(&state->dicer->scratch);
    EW_TRY(cut_quad(state, patch, depth + 1));
    ew_arena_rewind(&state->dicer->scratch, mark);
    return EW_OK;
}

ew_status ew_dice_face(ew_dice_state *state, uint32_t triangle)
{
    const uint32_t *vertex = state->base->triangles[triangle].vertex;
    const uint32_t *edges = &state->base->sides[3 * (size_t)triangle];
    if (edges[0] == EW_NONE)
        return EW_OK;
    face_patch patch;
    EW_TRY(ew_enter_face(patch.corner, state, vertex));
    for (int k = 0; k < 3; k++)
        patch.side[k] = ew_base_half_edge(state, edges[k], state->base->point_of[vertex[k]]);
    return dice_triangle(state, &patch, 0);
}
