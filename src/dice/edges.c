/* Decides where edges are split, each from its own two ends alone.
 *
 * Let the defect of an edge be how far the warp's tangent at either end differs from the warped
 * chord. The cubic with those tangents, S-shaped or not, strays from the chord by at most a quarter
 * of the defect, and a triangle by a third of its sides' greatest. The warps' own queries say where
 * edges are short enough to be taken for cubics, and elsewhere they bound the defect outright. */
#include "dice/dicing.h"

/* Shares of the tolerance. What is left covers terms above the cubic, and rounding. */
#define DEFECT_LIMIT (3 * 0.88)
#define JUNCTION_LIMIT 0.06

/* A bulge that a triangle's sides do not show is at most third x length^3 / 31. Above this many
 * tolerances it could use up what is left. */
#define DOUBT_LIMIT 1.5

/* Rounding to floats moves a point by up to 1e-7 of its largest coordinate. */
#define FINEST_TOLERANCE 2e-6

/* Of an estimate that a mesh is taken to reach for certain. */
#define FORESEEN_SHARE 0.5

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
    double radius = EW_SPAN_REACH * d3_length(d3_sub(b, a));
    double size = INFINITY;
    for (size_t i = 0; i < options->camera_count; i++)
        size = d_min(size, pixel_size(&options->cameras[i], d3_mix(a, 0.5, b, 0.5), radius));
    return size;
}

ew_status ew_sample_between(ew_sample *sample, ew_dicing *dicing, const ew_sample *a,
                            const ew_sample *b, double share)
{
    sample->rest = d3_mix(a->rest, 1 - share, b->rest, share);
    sample->shares = NULL;
    uint32_t system_count = dicing->deformation.system_count;
    if (system_count)
        EW_NEW(sample->shares, &dicing->dicer->scratch, system_count);
    for (uint32_t k = 0; k < system_count; k++)
        sample->shares[k].weight = a->shares[k].weight * (1 - share) + b->shares[k].weight * share;
    return ew_deformation_apply(sample, &dicing->deformation, dicing->dicer->error);
}

/* Asks the warps about an edge. If they find it smooth, its pieces need not ask again. */
static bool may_hide_detail(const ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a,
                            const ew_sample *b, double tolerance)
{
    ew_edge_survey span = ew_deformation_survey(&dicing->deformation, a, b);
    if (!(span.coarseness <= 1))
        return !(span.defect <= DEFECT_LIMIT * tolerance);
    if (dicing->deformation.system_count > 1) {
        edge->flags |= EW_EDGE_DOUBTFUL;
        return false;
    }
    double length = d3_length(d3_sub(b->rest, a->rest));
    double bulge = span.defect * span.coarseness;
    edge->third = bulge > 0 ? (float)(bulge / (length * length * length)) : 0;
    edge->flags |= span.defect == 0 ? EW_EDGE_AFFINE : 0;
    return false;
}

static ew_status new_split(ew_split **split, ew_dicing *dicing, ew_diced_edge *edge)
{
    /* Each split gives at least one more triangle or line, and most give two. */
    if (edge->flags & EW_EDGE_SOURCE && 2 * ++dicing->live_splits > dicing->limit)
        EW_TRY(ew_dicer_check_limit(dicing->dicer, 2.0 * (double)dicing->live_splits));
    if (++dicing->edge_splits > MAX_EDGE_SPLITS)
        return EW_FAIL(dicing->dicer->error, EW_OVER_LIMIT,
                       "dicing needs more than the limit of %d pieces for one edge; raise the "
                       "tolerance",
                       MAX_EDGE_SPLITS);
    EW_NEW(*split, &dicing->dicer->scratch, 1);
    (*split)->site.vertex = EW_NONE;
    (*split)->site.face = 0;
    edge->split = *split;
    return EW_OK;
}

static ew_status halve(ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, int depth);

static inline __attribute__((always_inline)) ew_status
dice_edge(ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a, const ew_sample *b,
          double squared_defect, int depth)
{
    edge->pieces = 1;
    double tolerance = ew_tolerance_near(dicing, a->warped.position, b->warped.position);
    if (edge->third < 0 && may_hide_detail(dicing, edge, a, b, tolerance))
        return halve(dicing, edge, a, b, depth);
    double limit = DEFECT_LIMIT * tolerance;
    if (!(squared_defect <= limit * limit || edge->flags & EW_EDGE_AFFINE))
        return halve(dicing, edge, a, b, depth);
    dicing->worst_defect = d_max(dicing->worst_defect, squared_defect);
    double squared = d3_square(d3_sub(b->rest, a->rest));
    double bulge = ew_max(edge->third, 0) * squared, doubt = DOUBT_LIMIT * tolerance;
    edge->flags |= bulge * bulge * squared > doubt * doubt ? EW_EDGE_DOUBTFUL : 0;
    return EW_OK;
}

static ew_status halve(ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, int depth)
{
    ew_split *split;
    EW_TRY(new_split(&split, dicing, edge));
    ew_sample *middle = &split->site.sample;
    EW_TRY(ew_sample_between(middle, dicing, a, b, 0.5));
    ew_double3 at = middle->warped.position;
    if (ew_tolerance_near(dicing, at, at) < FINEST_TOLERANCE * d3_largest(at))
        return EW_FAIL(dicing->dicer->error, EW_OVER_LIMIT,
                       "the tolerance is below the limit of %g times the coordinates, which "
                       "reach %g",
                       FINEST_TOLERANCE, d3_largest(at));
    if (depth == MAX_EDGE_DEPTH)
        return EW_FAIL(dicing->dicer->error, EW_BAD_INPUT,
                       "the warp is singular: it tears the model at (%g, %g, %g)", middle->rest.x,
                       middle->rest.y, middle->rest.z);
    split->share = 0.5f;
    for (int h = 0; h < 2; h++) {
        split->own[h] =
            (ew_diced_edge){.third = edge->third, .flags = edge->flags & ~EW_EDGE_DOUBTFUL};
        split->half[h] = (ew_side){&split->own[h], false};
        const ew_sample *from = h ? middle : a, *to = h ? b : middle;
        EW_TRY(dice_edge(dicing, &split->own[h], from, to,
                         ew_squared_defect(&dicing->deformation, from, to), depth + 1));
    }
    edge->pieces = split->own[0].pieces + split->own[1].pieces;
    return EW_OK;
}

ew_status ew_dice_edge(ew_dicing *dicing, ew_diced_edge *edge, const ew_sample *a,
                       const ew_sample *b, double squared_defect)
{
    dicing->edge_splits = 0;
    return dice_edge(dicing, edge, a, b, squared_defect, 0);
}

static void take(ew_diced_edge *edge)
{
    if (edge->flags & EW_EDGE_TAKEN)
        return;
    edge->flags |= EW_EDGE_TAKEN;
    for (int h = 0; edge->split && h < 2; h++)
        take(edge->split->half[h].edge);
}

/* Splits an edge at its junction, if a warp bends it and the junction is near enough to it. */
static ew_status split_at_junction(ew_dicing *dicing, ew_diced_edge *edge,
                                   const ew_welded_edge *welded)
{
    const ew_sample *a = &dicing->points[welded->point[0]].sample;
    const ew_sample *b = &dicing->points[welded->point[1]].sample;
    const ew_sample *junction = &dicing->points[welded->junction].sample;
    if (dicing->deformation.system_count < 2 &&
        ew_deformation_survey(&dicing->deformation, a, b).defect == 0)
        return EW_OK;
    ew_double3 along = d3_sub(b->rest, a->rest);
    double share = d3_dot(d3_sub(junction->rest, a->rest), along) / d3_square(along);
    ew_sample on_edge;
    EW_TRY(ew_sample_between(&on_edge, dicing, a, b, share));
    ew_double3 at = junction->warped.position;
    if (d3_length(d3_sub(on_edge.warped.position, at)) >
        JUNCTION_LIMIT * ew_tolerance_near(dicing, at, at))
        return EW_OK;
    /* With other weights it may come to the same place, but it leaves by another way. */
    for (uint32_t k = 0; k < dicing->deformation.system_count; k++)
        if (fabs(on_edge.shares[k].weight - junction->shares[k].weight) > 1e-4)
            return EW_OK;

    ew_split *split;
    EW_TRY(new_split(&split, dicing, edge));
    split->site.sample = *junction;
    split->share = (float)share;
    split->half[0] = ew_welded_side(dicing, welded->half[0], welded->point[0]);
    split->half[1] = ew_welded_side(dicing, welded->half[1], welded->junction);
    return EW_OK;
}

static ew_status dice_welded_edge(ew_dicing *dicing, uint32_t index)
{
    const ew_welded_edge *welded = &dicing->topology->edges.items[index];
    ew_diced_edge *edge = &dicing->edges[index];
    if (edge->pieces)
        return EW_OK;
    *edge = (ew_diced_edge){.pieces = 1, .third = -1, .flags = EW_EDGE_SOURCE};
    if (welded->junction != EW_NONE)
        EW_TRY(split_at_junction(dicing, edge, welded));
    const ew_sample *a = &dicing->points[welded->point[0]].sample;
    const ew_sample *b = &dicing->points[welded->point[1]].sample;
    if (!edge->split)
        return ew_dice_edge(dicing, edge, a, b, ew_squared_defect(&dicing->deformation, a, b));
    EW_TRY(dice_welded_edge(dicing, welded->half[0]));
    EW_TRY(dice_welded_edge(dicing, welded->half[1]));
    edge->pieces = dicing->edges[welded->half[0]].pieces + dicing->edges[welded->half[1]].pieces;
    return EW_OK;
}

/* Whether a joint is far from becoming a crease, so that it can be left to get its pairs as any
 * other edge does. That spares most edges of a smooth mesh a second visit. */
static bool is_gentle(const ew_dicing *dicing, const ew_welded_edge *welded,
                      const ew_diced_edge *edge, double least_cosine)
{
    if (welded->role != EW_ROLE_JOINT || welded->face_count != 2 || edge->third < 0 ||
        edge->flags & EW_EDGE_AFFINE)
        return false;
    const ew_deformation *map = &dicing->deformation;
    const ew_site *points = dicing->points;
    const ew_sample *start = &points[welded->point[0]].sample;
    for (int end = 0; end < 2; end++) {
        const ew_sample *at = &points[welded->point[end]].sample;
        if (ew_bend_cosine(ew_tangent(map, at, start, &points[welded->point[1]].sample),
                           ew_tangent(map, at, start, &points[welded->wing[0]].sample),
                           ew_tangent(map, at, start, &points[welded->wing[1]].sample)) <
            least_cosine)
            return false;
    }
    return true;
}

/* The product of a face's two lesser counts of pieces is about the triangles that it will make. */
static ew_status dice_sides(ew_dicing *dicing, const uint32_t sides[3])
{
    double product = 1, most = 1;
    for (int k = 0; k < 3; k++) {
        EW_TRY(dice_welded_edge(dicing, sides[k]));
        const ew_diced_edge *edge = &dicing->edges[sides[k]];
        bool is_joined = edge->split && edge->split->half[0].edge != edge->split->own;
        double pieces = is_joined ? 1 : edge->pieces;
        product *= pieces;
        most = d_max(most, pieces);
    }
    dicing->dicer->foreseen += d_max(FORESEEN_SHARE * product / most, 1);
    return ew_dicer_check_limit(dicing->dicer, dicing->dicer->foreseen);
}

ew_status ew_dice_welded_edges(ew_dicing *dicing)
{
    const ew_topology *topology = dicing->topology;
    const ew_welded_edge *all = topology->edges.items;
    double gentle_cosine = ew_crease_cosine(ew_min(dicing->dicer->crease_degrees, 90) * 2 / 3);
    EW_NEW_ZEROED(dicing->edges, &dicing->dicer->scratch, topology->edges.count);
    for (size_t t = 0; t < dicing->source->triangle_count; t++)
        if (topology->sides[3 * t] != EW_NONE)
            EW_TRY(dice_sides(dicing, &topology->sides[3 * t]));
    for (uint32_t i = 0; i < topology->edges.count; i++) {
        const ew_welded_edge *welded = &all[i];
        if (welded->role != EW_ROLE_PLAIN)
            EW_TRY(dice_welded_edge(dicing, i));
        if ((welded->role != EW_ROLE_PLAIN || welded->face_count > 2) &&
            !is_gentle(dicing, welded, &dicing->edges[i], gentle_cosine))
            take(&dicing->edges[i]);
    }
    return EW_OK;
}
