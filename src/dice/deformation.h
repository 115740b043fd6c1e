/* Where a point of a mesh goes: through a blend of coordinate systems, if the mesh is skinned, and
 * then through a chain of warps. */
#ifndef EW_DICE_DEFORMATION_H
#define EW_DICE_DEFORMATION_H

#include "base/double3.h"
#include "base/status.h"

typedef struct {
    const ew_warp *warps;
    size_t count;
} ew_warp_chain;

typedef struct {
    ew_warp_chain outer;
    const ew_warp_chain *systems;
    uint32_t system_count; /* 0 without skinning */
    double handedness;     /* of the outer chain: 1, -1 if it mirrors, or 0 before its first use */
} ew_deformation;

typedef struct {
    double weight;
    ew_double3 derivative; /* of the warped position, by the weight */
} ew_skin_weight;

typedef struct {
    ew_double3 rest;
    ew_skin_weight *skin; /* one for each system */
    ew_warped warped;
} ew_sample;

/* Returns NULL, or the warp that failed. The result is filled either way. */
const ew_warp *ew_chain_apply(ew_warped *result, ew_warp_chain chain, ew_double3 point);

/* Fills a sample from its rest position and weights. Fails where the deformation is singular. */
ew_status ew_deformation_apply(ew_sample *sample, ew_deformation *deformation, ew_error *error);

/* Whether triangles have to be wound the other way. Valid once the deformation has been applied. */
bool ew_deformation_mirrors(const ew_deformation *deformation, ew_double3 rest);

/* The derivative at a sample, along the step from one rest position and its weights to another. */
static inline ew_double3 ew_tangent(const ew_deformation *deformation, const ew_sample *at,
                                    const ew_sample *from, const ew_sample *to)
{
    ew_double3 tangent = d3_times(at->warped.along, d3_sub(to->rest, from->rest));
    for (uint32_t k = 0; k < deformation->system_count; k++)
        tangent =
            d3_step(tangent, at->skin[k].derivative, to->skin[k].weight - from->skin[k].weight);
    return tangent;
}

/* What the warps' ew_nonlinearity bounds say of an edge, and of any triangle whose longest side it
 * is. For the defect, see edges.c. */
typedef struct {
    ew_double3 centre;
    double length;     /* bounds the warped length */
    double defect;     /* bounds how far a tangent differs from the chord; 0 where all is affine */
    double coarseness; /* the length over the smooth length */
} ew_edge_bounds;

/* Such a triangle lies within this many lengths of the edge's middle: just over sqrt(3) / 2. */
#define EW_TRIANGLE_RADIUS 0.8661

/* The centre is moved through the last warp only if it is wanted. */
void ew_chain_bound_edge(ew_edge_bounds *bounds, ew_warp_chain chain, bool want_centre);
ew_edge_bounds ew_deformation_bound_edge(const ew_deformation *deformation, const ew_sample *a,
                                         const ew_sample *b);

/* False unless the chain is affine all over the box. */
bool ew_chain_is_affine(ew_warped *map, ew_warp_chain chain, ew_box box);

#endif
