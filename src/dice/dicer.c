#include "dice/dicing.h"

#include <string.h>

/* Trials are made below this share of the usual tolerance, where they cost little beside the job.
 */
#define FORESEE_BELOW (1.0 / 64)
#define TRIAL_FACTOR 64 /* 4 to the power of 3 */
#define FEWEST_TO_TRUST 2000

/* The default tolerance of a model far from its origin, for each unit of that distance. */
#define ROUNDING_TOLERANCE 1e-5

double ew_usual_tolerance(ew_box bounds, double per_diagonal)
{
    ew_double3 low = d3_of(bounds.min), high = d3_of(bounds.max);
    double tolerance = d_max(per_diagonal * d3_length(d3_sub(high, low)),
                             ROUNDING_TOLERANCE * d_max(d3_largest(low), d3_largest(high)));
    return !ew_box_is_empty(bounds) && tolerance > 0 ? tolerance : 1;
}

static size_t limit_of(const ew_dicer *dicer)
{
    size_t limit = dicer->options->limit;
    return limit && limit < EW_DICE_LIMIT ? limit : EW_DICE_LIMIT;
}

ew_status ew_dicer_check_limit(const ew_dicer *dicer, double count)
{
    if (count <= (double)limit_of(dicer))
        return EW_OK;
    return EW_FAIL(dicer->error, EW_OVER_LIMIT,
                   "dicing needs more than the limit of %zu triangles and lines; raise the "
                   "tolerance",
                   limit_of(dicer));
}

ew_status ew_dicer_foresee(ew_dicer *dicer, double usual_tolerance, ew_trial *trial, void *context)
{
    double tolerance = dicer->tolerance;
    if (tolerance >= FORESEE_BELOW * usual_tolerance)
        return EW_OK;
    double counts[2];
    for (int i = 0; i < 2; i++) {
        dicer->tolerance = tolerance * TRIAL_FACTOR * (i ? 1 : 4);
        EW_TRY(trial(dicer, context));
        counts[i] = (double)dicer->made;
        dicer->made = 0;
        dicer->foreseen = dicer->strays = 0;
    }
    dicer->tolerance = tolerance;
    if (counts[0] < FEWEST_TO_TRUST)
        return EW_OK;
    /* Half of the forecast, so that nothing within the limit is refused. */
    return ew_dicer_check_limit(dicer, counts[1] * pow(d_min(counts[1] / counts[0], 4), 3) / 2);
}

void ew_dicer_release(ew_dicer *dicer)
{
    ew_arena_free(&dicer->scratch);
    ew_arena_free(&dicer->output);
}

/* Only the ends of edges are warped: a control point may lie where a warp is singular. */
static ew_status warp_points(ew_dicing *dicing)
{
    const ew_topology *topology = dicing->topology;
    const ew_skin *skin = &topology->skin;
    ew_arena *scratch = &dicing->dicer->scratch;
    bool *is_end;
    ew_share *shares;
    EW_NEW_ZEROED(is_end, scratch, topology->point_count);
    EW_NEW(shares, scratch, (size_t)topology->point_count * skin->count);
    EW_NEW(dicing->points, scratch, topology->point_count);
    for (size_t i = 0; i < topology->edges.count; i++) {
        const uint32_t *point = topology->edges.items[i].point;
        is_end[point[0]] = is_end[point[1]] = true;
    }
    for (uint32_t p = 0; p < topology->point_count; p++, shares += skin->count) {
        ew_site *site = &dicing->points[p];
        *site = (ew_site){{d3_of(ew_point_position(topology, p)), shares}, .vertex = EW_NONE};
        for (uint32_t k = 0; k < skin->count; k++)
            shares[k].weight = skin->weights[(size_t)topology->vertex_of[p] * skin->count + k];
        if (is_end[p])
            EW_TRY(ew_deformation_apply(&site->sample, &dicing->deformation, dicing->dicer->error));
    }
    dicing->mirrors = topology->point_count &&
                      ew_deformation_mirrors(&dicing->deformation, dicing->points->sample.rest);
    return EW_OK;
}

static ew_range since(uint32_t first, size_t count)
{
    return (ew_range){first, (uint32_t)count - first};
}

/* Leaves in each run the pairs that were found on its faces, and in `line_pairs` its others. */
static ew_status dice_runs(ew_run *runs, ew_range *line_pairs, ew_dicing *dicing)
{
    uint32_t run_count = dicing->source->run_count;
    for (ew_run *run = runs; run < runs + run_count; run++) {
        uint32_t triangles = (uint32_t)dicing->triangles.count;
        uint32_t pairs = (uint32_t)dicing->face_pairs.count;
        for (uint32_t i = 0; i < run->triangles.count; i++)
            EW_TRY(ew_dice_face(dicing, run->triangles.first + i));
        run->triangles = since(triangles, dicing->triangles.count);
        run->pairs = since(pairs, dicing->face_pairs.count);
    }
    for (uint32_t r = 0; r < run_count; r++) {
        uint32_t lines = (uint32_t)dicing->lines.count, creases = (uint32_t)dicing->creases.count;
        uint32_t pairs = (uint32_t)dicing->line_pairs.count;
        EW_TRY(ew_dice_lines(dicing, r));
        runs[r].edges = since(lines, dicing->lines.count);
        runs[r].creases = since(creases, dicing->creases.count);
        line_pairs[r] = since(pairs, dicing->line_pairs.count);
    }
    return EW_OK;
}

static ew_status dice(ew_mesh *mesh, ew_dicing *dicing, ew_arena *arena)
{
    const ew_mesh *source = dicing->source;
    ew_arena *scratch = &dicing->dicer->scratch;
    ew_run *runs;
    ew_range *line_pairs;
    EW_NEW_COPY(runs, arena, source->runs, source->run_count);
    EW_NEW(line_pairs, scratch, source->run_count);
    EW_NEW(dicing->face.gradients, scratch, dicing->deformation.system_count);
    EW_NEW(dicing->made_vertex, scratch, source->vertex_count);
    memset(dicing->made_vertex, 0xFF, source->vertex_count * sizeof *dicing->made_vertex);
    EW_TRY(warp_points(dicing));
    EW_TRY(ew_dice_welded_edges(dicing));
    if (dicing->dicer->edges_only) {
        *mesh = (ew_mesh){.totals.bounds = EW_EMPTY_BOX};
        return EW_OK;
    }
    EW_TRY(ew_start_output(dicing, arena));
    EW_TRY(dice_runs(runs, line_pairs, dicing));
    dicing->dicer->strays = d_max(dicing->dicer->strays, sqrt(dicing->worst_defect) / 3);
    return ew_finish_output(mesh, dicing, runs, line_pairs, arena);
}

ew_status ew_dice_mesh(ew_mesh *result, ew_dicer *dicer, const ew_topology *topology,
                       ew_warp_chain warps, ew_arena *arena)
{
    ew_dicing dicing = {
        .dicer = dicer,
        .topology = topology,
        .source = topology->mesh,
        .attributes = ew_mesh_attributes(topology->mesh),
        .deformation = {warps, topology->skin.systems, topology->skin.count},
        .limit = limit_of(dicer),
        .totals.bounds = EW_EMPTY_BOX,
    };
    ew_arena_reset(&dicer->scratch);
    ew_arena_reset(&dicer->output);
    return dice(result, &dicing, arena);
}
