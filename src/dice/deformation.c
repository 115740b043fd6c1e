/* Linear blend skinning and chains of warps, with Jacobians by the chain rule. */
#include "dice/deformation.h"

#include "dice/warp.h"
#include "scene/builder.h"

const ew_warp *ew_chain_apply(ew_warped *result, ew_warp_chain chain, ew_double3 point)
{
    if (!chain.count)
        *result = EW_UNWARPED(point);
    else if (!chain.warps->apply(result, chain.warps, point))
        return chain.warps;
    for (size_t i = 1; i < chain.count; i++) {
        ew_warped next;
        if (!chain.warps[i].apply(&next, &chain.warps[i], result->position))
            return &chain.warps[i];
        result->position = next.position;
        for (int axis = 0; axis < 3; axis++)
            result->along[axis] = d3_times(next.along, result->along[axis]);
    }
    return NULL;
}

static ew_status singular(const char *what, ew_double3 at, ew_error *error)
{
    return EW_FAIL(error, EW_BAD_INPUT,
                   "the %s is singular: it crushes or folds the model at (%g, %g, %g)",
                   what ? what : "warp", at.x, at.y, at.z);
}

static ew_status apply_outer(ew_warped *result, ew_deformation *deformation, ew_double3 point,
                             ew_error *error)
{
    const ew_warp *failed = ew_chain_apply(result, deformation->outer, point);
    if (failed)
        return singular(failed->name, point, error);
    double volume = d3_determinant(result->along);
    if (!deformation->handedness)
        deformation->handedness = volume < 0 ? -1 : 1;
    if (!(volume * deformation->handedness > 0 && isfinite(volume)))
        return singular(NULL, point, error);
    ew_double3 at = result->position;
    if (!(d3_largest(at) <= EW_MAX_COORDINATE) || isnan(d3_square(at)))
        return EW_FAIL(error, EW_OVER_LIMIT, "warped coordinates pass the limit of %g",
                       EW_MAX_COORDINATE);
    return EW_OK;
}

ew_status ew_deformation_apply(ew_sample *sample, ew_deformation *deformation, ew_error *error)
{
    if (!deformation->system_count)
        return apply_outer(&sample->warped, deformation, sample->rest, error);

    ew_warped blend = {0};
    for (uint32_t k = 0; k < deformation->system_count; k++) {
        ew_skin_weight *influence = &sample->skin[k];
        ew_warped placed;
        const ew_warp *failed = ew_chain_apply(&placed, deformation->systems[k], sample->rest);
        if (failed && influence->weight != 0)
            return singular(failed->name, sample->rest, error);
        influence->derivative = placed.position;
        blend.position = d3_step(blend.position, placed.position, influence->weight);
        for (int axis = 0; axis < 3; axis++)
            blend.along[axis] = d3_step(blend.along[axis], placed.along[axis], influence->weight);
    }
    ew_warped outer;
    EW_TRY(apply_outer(&outer, deformation, blend.position, error));
    sample->warped.position = outer.position;
    for (int axis = 0; axis < 3; axis++)
        sample->warped.along[axis] = d3_times(outer.along, blend.along[axis]);
    for (uint32_t k = 0; k < deformation->system_count; k++)
        sample->skin[k].derivative = d3_times(outer.along, sample->skin[k].derivative);
    return EW_OK;
}

/* A blend has no single handedness, so that of its first system is taken. */
bool ew_deformation_mirrors(const ew_deformation *deformation, ew_double3 rest)
{
    ew_warped first = EW_UNWARPED(rest);
    if (deformation->system_count)
        ew_chain_apply(&first, deformation->systems[0], rest);
    return deformation->handedness * d3_determinant(first.along) < 0;
}

void ew_chain_bound_edge(ew_edge_bounds *bounds, ew_warp_chain chain, bool want_centre)
{
    for (size_t i = 0; i < chain.count && bounds->length > 0; i++) {
        const ew_warp *warp = &chain.warps[i];
        ew_nonlinearity near =
            warp->nonlinearity(warp, bounds->centre, EW_TRIANGLE_RADIUS * bounds->length);
        bounds->defect *= near.stretch;
        if (near.curvature != 0) {
            /* At a kink only the stretch bounds the error, but that too shrinks with the edge. */
            bounds->defect +=
                bounds->length * d_min(near.curvature * bounds->length / 2, 4 * near.stretch);
            bounds->coarseness += bounds->length / near.smooth_length;
        }
        bounds->length *= near.stretch;
        ew_warped moved;
        if ((want_centre || i + 1 < chain.count) && warp->apply(&moved, warp, bounds->centre))
            bounds->centre = moved.position;
    }
}

static ew_edge_bounds bound_blend(const ew_deformation *deformation, ew_edge_bounds rest,
                                  const ew_sample *a, const ew_sample *b)
{
    ew_edge_bounds blend = {0};
    ew_double3 drift = {0}; /* of the position, from the change of weights alone */
    for (uint32_t k = 0; k < deformation->system_count; k++) {
        double from = a->skin[k].weight, to = b->skin[k].weight;
        if (from == 0 && to == 0)
            continue;
        ew_edge_bounds own = rest;
        ew_chain_bound_edge(&own, deformation->systems[k], true);
        if (rest.length == 0) {
            ew_warped placed;
            ew_chain_apply(&placed, deformation->systems[k], rest.centre);
            own.centre = placed.position;
        }
        double most = d_max(from, to) + fabs(to - from);
        blend.centre = d3_step(blend.centre, own.centre, (from + to) / 2);
        blend.length += most * own.length;
        blend.defect += most * own.defect;
        blend.coarseness = d_max(blend.coarseness, own.coarseness);
        drift = d3_step(drift, own.centre, to - from);
    }
    blend.length += d3_length(drift);
    return blend;
}

ew_edge_bounds ew_deformation_bound_edge(const ew_deformation *deformation, const ew_sample *a,
                                         const ew_sample *b)
{
    ew_edge_bounds bounds = {d3_mix(a->rest, 0.5, b->rest, 0.5),
                             d3_length(d3_sub(b->rest, a->rest))};
    if (deformation->system_count)
        bounds = bound_blend(deformation, bounds, a, b);
    ew_chain_bound_edge(&bounds, deformation->outer, false);
    return bounds;
}

bool ew_chain_is_affine(ew_warped *map, ew_warp_chain chain, ew_box box)
{
    ew_double3 centre = d3_of(ew_box_centre(box));
    ew_edge_bounds bounds = {centre, ew_box_diagonal(box) / 2 / EW_TRIANGLE_RADIUS};
    ew_chain_bound_edge(&bounds, chain, false);
    if (bounds.defect != 0 || ew_chain_apply(map, chain, centre))
        return false;
    map->position = d3_sub(map->position, d3_times(map->along, centre));
    return true;
}
