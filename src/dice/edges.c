/* Adaptive subdivision of edges, each by a test of its own two ends alone.
 *
 * Let the defect of an edge be how far the warp's tangent at either end differs from the warped
 * chord. The Hermite cubic with those tangents, S-shaped or not, leaves the chord by at most a
 * quarter of the defect, and a triangle by a third of its sides' greatest. The warps' bounds say
 * where edges are short enough to be taken for cubics, and elsewhere bound the defect outright. */
#include "dice/dice_state.h"

/* Fractions of the tolerance. What is left covers terms above the cubic, and rounding. */
#define DEFECT_LIMIT (3 * 0.88)
#define JUNCTION_LIMIT 0.06

/* A bulge that a triangle's sides do not show is at most cubic_bound x length^3 / 31. Above this
 * many tolerances it could use up what is left. */
#define HIDDEN_BULGE_LIMIT 1.5

/* Rounding to floats moves a point by up to 1e-7 of its largest coordinate. */
#define FINEST_TOLERANCE 2e-6

/* A face is taken to make at least this much of its estimated triangles. */
#define FORECAST_FRACTION 0.5

#define MAX_EDGE_DEPTH 64
#define MAX_EDGE_SPLITS 250000

/* The least that a pixel covers at some distance from the eye, which is in a picture's corners. */
static double pixel_size(const ew_camera *camera, ew_double3 centre, double radius)
{
    double focal = camera->focal;
    if (camera->ortho)
        return 1 / focal;
    double distance = d_max(d3_length(d3_sub(centre, d3_of(camera->eye))) - radius, camera->near);
    double corner =
        ((double)camera->width * camera->width + (double)camera->height * camera->height) / 4;
    return distance * focal / (focal * focal + corner);
}

double ew_pixel_size_near(const ew_dice_options *options, ew_double3 a, ew_double3 b)
{
    double radius = EW_TRIANGLE_RADIUS * d3_length(d3_sub(b, a));
    double size = INFINITY;
    for (size_t i = 0; i < options->camera_count; i++)
        size = d_min(size, pixel_size(&options->cameras[i], d3_mix(a, 0.5, b, 0.5), radius));
    return size;
}

ew_status ew_sample_between(ew_sample *sample, ew_dice_state *state, const ew_sample *a,
                            const ew_sample *b, double t)
{
    sample->rest = d3_mix(a->rest, 1 - t, b->rest, t);
    sample->skin = NULL;
    uint32_t system_count = state->deformation.system_count;
    if (system_count)
        EW_NEW(sample->skin, &state->dicer->scratch, system_count);
    for (uint32_t k = 0; k < system_count; k++)
        sample->skin[k].weight = a->skin[k].weight * (1 - t) + b->skin[k].weight * t;
    return ew_deformation_apply(sample, &state->deformation, state->dicer->error);
}

/* Asks the warps about an edge. If they find it smooth, its pieces need not ask again. */
static bool may_hide_detail(const ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a,
                            const ew_sample *b, double tolerance)
{
    ew_edge_bounds bounds = ew_deformation_bound_edge(&state->deformation, a, b);
    if (!(bounds.coarseness <= 1))
        return !(bounds.defect <= DEFECT_LIMIT * tolerance);
    if (state->deformation.system_count > 1) {
        edge->flags |= EW_EDGE_MAY_BULGE;
        return false;
    }
    double length = d3_length(d3_sub(b->rest, a->rest));
    double bulge = bounds.defect * bounds.coarseness;
    edge->cubic_bound = bulge > 0 ? (float)(bulge / (length * length * length)) : 0;
    edge->flags |= bounds.defect == 0 ? EW_EDGE_AFFINE : 0;
    return false;
}

static ew_status new_split(ew_edge_split **split, ew_dice_state *state, ew_diced_edge *edge)
{
    /* Each split gives at least one more triangle or line, and most give two. */
    if (edge->flags & EW_EDGE_OF_BASE && 2 * ++state->live_splits > state->limit)
        EW_TRY(ew_dicer_check_limit(state->dicer, 2.0 * (double)state->live_splits));
    if (++state->edge_splits > MAX_EDGE_SPLITS)
        return EW_FAIL(state->dicer->error, EW_OVER_LIMIT,
                       "dicing needs more than the limit of %d pieces for one edge; raise the "
                       "tolerance",
                       MAX_EDGE_SPLITS);
    EW_NEW(*split, &state->dicer->scratch, 1);
    (*split)->point.vertex = EW_NONE;
    (*split)->point.face = 0;
    edge->split = *split;
    return EW_OK;
}

static ew_status halve(ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, int depth);

static inline __attribute__((always_inline)) ew_status
dice_edge(ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a, const ew_sample *b,
          double squared_defect, int depth)
{
    edge->pieces = 1;
    double tolerance = ew_tolerance_near(state, a->warped.position, b->warped.position);
    if (edge->cubic_bound < 0 && may_hide_detail(state, edge, a, b, tolerance))
        return halve(state, edge, a, b, depth);
    double limit = DEFECT_LIMIT * tolerance;
    if (!(squared_defect <= limit * limit || edge->flags & EW_EDGE_AFFINE))
        return halve(state, edge, a, b, depth);
    state->worst_defect = d_max(state->worst_defect, squared_defect);
    double squared = d3_square(d3_sub(b->rest, a->rest));
    double bulge = ew_max(edge->cubic_bound, 0) * squared, allowed = HIDDEN_BULGE_LIMIT * tolerance;
    edge->flags |= bulge * bulge * squared > allowed * allowed ? EW_EDGE_MAY_BULGE : 0;
    return EW_OK;
}

static ew_status halve(ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, int depth)
{
    ew_edge_split *split;
    EW_TRY(new_split(&split, state, edge));
    ew_sample *middle = &split->point.sample;
    EW_TRY(ew_sample_between(middle, state, a, b, 0.5));
    ew_double3 at = middle->warped.position;
    if (ew_tolerance_near(state, at, at) < FINEST_TOLERANCE * d3_largest(at))
        return EW_FAIL(state->dicer->error, EW_OVER_LIMIT,
                       "the tolerance is below the limit of %g times the coordinates, which "
                       "reach %g",
                       FINEST_TOLERANCE, d3_largest(at));
    if (depth == MAX_EDGE_DEPTH)
        return EW_FAIL(state->dicer->error, EW_BAD_INPUT,
                       "the warp is singular: it tears the model at (%g, %g, %g)", middle->rest.x,
                       middle->rest.y, middle->rest.z);
    split->t = 0.5f;
    for (int h = 0; h < 2; h++) {
        split->own[h] = (ew_diced_edge){.cubic_bound = edge->cubic_bound,
                                        .flags = edge->flags & ~EW_EDGE_MAY_BULGE};
        split->half[h] = (ew_diced_half_edge){&split->own[h], false};
        const ew_sample *from = h ? middle : a, *to = h ? b : middle;
        EW_TRY(dice_edge(state, &split->own[h], from, to,
                         ew_squared_defect(&state->deformation, from, to), depth + 1));
    }
    edge->pieces = split->own[0].pieces + split->own[1].pieces;
    return EW_OK;
}

ew_status ew_dice_edge(ew_dice_state *state, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, double squared_defect)
{
    state->edge_splits = 0;
    return dice_edge(state, edge, a, b, squared_defect, 0);
}

static void mark_as_line(ew_diced_edge *edge)
{
    if (edge->flags & EW_EDGE_HAS_LINE)
        return;
    edge->flags |= EW_EDGE_HAS_LINE;
    for (int h = 0; edge->split && h < 2; h++)
        mark_as_line(edge->split->half[h].edge);
}

/* Splits an edge at its junction, if a warp bends it and the junction is near enough to it. */
static ew_status split_at_junction(ew_dice_state *state, ew_diced_edge *edge,
                                   const ew_base_edge *base_edge)
{
    const ew_sample *a = &state->points[base_edge->point[0]].sample;
    const ew_sample *b = &state->points[base_edge->point[1]].sample;
    const ew_sample *junction = &state->points[base_edge->junction].sample;
    if (state->deformation.system_count < 2 &&
        ew_deformation_bound_edge(&state->deformation, a, b).defect == 0)
        return EW_OK;
    ew_double3 along = d3_sub(b->rest, a->rest);
    double t = d3_dot(d3_sub(junction->rest, a->rest), along) / d3_square(along);
    ew_sample on_edge;
    EW_TRY(ew_sample_between(&on_edge, state, a, b, t));
    ew_double3 at = junction->warped.position;
    if (d3_length(d3_sub(on_edge.warped.position, at)) >
        JUNCTION_LIMIT * ew_tolerance_near(state, at, at))
        return EW_OK;
    /* With other weights it may have the same position, but other tangents. */
    for (uint32_t k = 0; k < state->deformation.system_count; k++)
        if (fabs(on_edge.skin[k].weight - junction->skin[k].weight) > 1e-4)
            return EW_OK;

    ew_edge_split *split;
    EW_TRY(new_split(&split, state, edge));
    split->point.sample = *junction;
    split->t = (float)t;
    split->half[0] = ew_base_half_edge(state, base_edge->half[0], base_edge->point[0]);
    split->half[1] = ew_base_half_edge(state, base_edge->half[1], base_edge->junction);
    return EW_OK;
}

static ew_status dice_base_edge(ew_dice_state *state, uint32_t index)
{
    const ew_base_edge *base_edge = &state->base->edges.items[index];
    ew_diced_edge *edge = &state->edges[index];
    if (edge->pieces)
        return EW_OK;
    *edge = (ew_diced_edge){.pieces = 1, .cubic_bound = -1, .flags = EW_EDGE_OF_BASE};
    if (base_edge->junction != EW_NONE)
        EW_TRY(split_at_junction(state, edge, base_edge));
    const ew_sample *a = &state->points[base_edge->point[0]].sample;
    const ew_sample *b = &state->points[base_edge->point[1]].sample;
    if (!edge->split)
        return ew_dice_edge(state, edge, a, b, ew_squared_defect(&state->deformation, a, b));
    EW_TRY(dice_base_edge(state, base_edge->half[0]));
    EW_TRY(dice_base_edge(state, base_edge->half[1]));
    edge->pieces =
        state->edges[base_edge->half[0]].pieces + state->edges[base_edge->half[1]].pieces;
    return EW_OK;
}

/* Whether an edge that draws by angle is far from becoming a crease, so that faces.c can give it
 * its pairs. That spares most edges of a smooth mesh a second visit. */
static bool is_gentle(const ew_dice_state *state, const ew_base_edge *base_edge,
                      const ew_diced_edge *edge, double least_cosine)
{
    if (base_edge->role != EW_DRAWS_BY_ANGLE || base_edge->face_count != 2 ||
        edge->cubic_bound < 0 || edge->flags & EW_EDGE_AFFINE)
        return false;
    const ew_deformation *map = &state->deformation;
    const ew_diced_point *points = state->points;
    const ew_sample *start = &points[base_edge->point[0]].sample;
    for (int end = 0; end < 2; end++) {
        const ew_sample *at = &points[base_edge->point[end]].sample;
        if (ew_bend_cosine(ew_tangent(map, at, start, &points[base_edge->point[1]].sample),
                           ew_tangent(map, at, start, &points[base_edge->opposite[0]].sample),
                           ew_tangent(map, at, start, &points[base_edge->opposite[1]].sample)) <
            least_cosine)
            return false;
    }
    return true;
}

/* The product of a face's two lesser counts of pieces is about the triangles that it will make. */
static ew_status dice_sides(ew_dice_state *state, const uint32_t sides[3])
{
    double product = 1, most = 1;
    for (int k = 0; k < 3; k++) {
        EW_TRY(dice_base_edge(state, sides[k]));
        const ew_diced_edge *edge = &state->edges[sides[k]];
        bool is_joined = edge->split && edge->split->half[0].edge != edge->split->own;
        double pieces = is_joined ? 1 : edge->pieces;
        product *= pieces;
        most = d_max(most, pieces);
    }
    state->dicer->forecast += d_max(FORECAST_FRACTION * product / most, 1);
    return ew_dicer_check_limit(state->dicer, state->dicer->forecast);
}

ew_status ew_dice_base_edges(ew_dice_state *state)
{
    const ew_base_mesh *base = state->base;
    const ew_base_edge *all = base->edges.items;
    double gentle_cosine = ew_crease_cosine(ew_min(state->dicer->crease_degrees, 90) * 2 / 3);
    EW_NEW_ZEROED(state->edges, &state->dicer->scratch, base->edges.count);
    for (size_t t = 0; t < state->source->triangle_count; t++)
        if (base->sides[3 * t] != EW_NONE)
            EW_TRY(dice_sides(state, &base->sides[3 * t]));
    for (uint32_t i = 0; i < base->edges.count; i++) {
        const ew_base_edge *base_edge = &all[i];
        if (base_edge->role != EW_DRAWS_NOTHING)
            EW_TRY(dice_base_edge(state, i));
        if ((base_edge->role != EW_DRAWS_NOTHING || base_edge->face_count > 2) &&
            !is_gentle(state, base_edge, &state->edges[i], gentle_cosine))
            mark_as_line(&state->edges[i]);
    }
    return EW_OK;
}
