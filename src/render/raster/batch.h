/* Primitive assembly: the vertex indices of as many of a cluster's primitives as there are lanes.
 */
#ifndef EW_RENDER_RASTER_BATCH_H
#define EW_RENDER_RASTER_BATCH_H

#include "base/f32xn.h"
#include "render/raster/clusters.h"

/* The lanes beyond the cluster's end have valid indices, which mean nothing. */
typedef struct {
    uint32_t primitives[EW_WIDTH];
    uint32_t room[4 * EW_WIDTH];
    const uint32_t *indices; /* `step` for each lane */
    uint32_t step;
    unsigned lanes;
} ew_primitive_batch;

/* Takes those after the first `done`. */
EW_SIMD_INLINE void ew_load_batch(ew_primitive_batch *batch, ew_index_buffer all,
                                  const ew_cluster *cluster, uint32_t done)
{
    uint32_t first = cluster->first + done, count = cluster->count - done;
    batch->step = all.step;
    batch->lanes = ew_first_lanes(count);
    *(ew_u32xn *)batch->primitives = first + (ew_u32xn)EW_LANE_INDEX;
    batch->indices = all.indices + (size_t)first * all.step;
    if (!cluster->sorted && all.count - first >= EW_WIDTH)
        return;
    for (uint32_t lane = 0; lane < EW_WIDTH; lane++) {
        uint32_t i = done + (lane < count ? lane : 0);
        uint32_t primitive = cluster->sorted ? cluster->sorted[i] : cluster->first + i;
        const uint32_t *vertex = all.indices + (size_t)primitive * all.step;
        batch->primitives[lane] = primitive;
        /* Two pairs, which may overlap, make any step from 2 to 4. */
        uint32_t *copy = batch->room + (size_t)lane * all.step;
        memcpy(copy, vertex, 2 * sizeof *vertex);
        memcpy(copy + all.step - 2, vertex + all.step - 2, 2 * sizeof *vertex);
    }
    batch->indices = batch->room;
}

/* The positions of vertex k of each primitive. */
EW_SIMD_INLINE ew_vec3xn ew_batch_points(const ew_primitive_batch *batch, const ew_mesh *mesh,
                                         int k)
{
    return ew_vec3xn_gather(mesh->positions, batch->indices + k, batch->step);
}

#endif
