/* The AABBs of clusters, a vector of primitives at a time. */
#include "render/raster/batch.h"

typedef struct {
    ew_vec3xn low, negated_high;
} lane_bounds;

/* The other lanes become NaN, which a minimum passes over. */
EW_SIMD_INLINE void lower(ew_vec3xn *least, ew_vec3xn points, ew_i32xn unused)
{
    least->x = ew_f32xn_min((ew_f32xn)((ew_i32xn)points.x | unused), least->x);
    least->y = ew_f32xn_min((ew_f32xn)((ew_i32xn)points.y | unused), least->y);
    least->z = ew_f32xn_min((ew_f32xn)((ew_i32xn)points.z | unused), least->z);
}

EW_SIMD_INLINE void add_points(lane_bounds *bounds, ew_vec3xn points, ew_i32xn unused)
{
    lower(&bounds->low, points, unused);
    lower(&bounds->negated_high, (ew_vec3xn){-points.x, -points.y, -points.z}, unused);
}

EW_SIMD_INLINE ew_vec3 least_of(ew_vec3xn points)
{
    return (ew_vec3){ew_f32xn_reduce_min(points.x), ew_f32xn_reduce_min(points.y),
                     ew_f32xn_reduce_min(points.z)};
}

static void measure(ew_cluster *cluster, const ew_mesh *mesh)
{
    ew_index_buffer all = ew_index_buffer_of(mesh, cluster->kind);
    bool always_shows = cluster->kind == EW_CLUSTER_EDGES || cluster->kind == EW_CLUSTER_CREASES;
    lane_bounds bounds = {ew_vec3xn_splat(EW_EMPTY_BOX.min), ew_vec3xn_splat(EW_EMPTY_BOX.min)};
    cluster->line_length = 0;
    for (uint32_t done = 0; done < cluster->count; done += EW_WIDTH) {
        ew_primitive_batch batch;
        ew_load_batch(&batch, all, cluster, done);
        ew_i32xn unused = EW_LANE_INDEX >= (int32_t)(cluster->count - done);
        ew_vec3xn from = ew_batch_points(&batch, mesh, 0), to = ew_batch_points(&batch, mesh, 1);
        add_points(&bounds, from, unused);
        add_points(&bounds, to, unused);
        if (cluster->kind == EW_CLUSTER_TRIANGLES)
            add_points(&bounds, ew_batch_points(&batch, mesh, 2), unused);
        if (!always_shows)
            continue;
        ew_vec3xn span = ew_vec3xn_sub(to, from);
        ew_f32xn lengths = ew_f32xn_and(~unused, ew_f32xn_sqrt(ew_vec3xn_dot(span, span)));
        for (int lane = 0; lane < EW_WIDTH; lane++) /* in order, for one sum at any width */
            cluster->line_length += lengths[lane];
    }
    cluster->bounds = (ew_box){least_of(bounds.low), ew_scale(least_of(bounds.negated_high), -1)};
}

void EW_WIDE(ew_measure_clusters)(ew_cluster *clusters, size_t count, const ew_mesh *mesh)
{
    for (size_t i = 0; i < count; i++)
        measure(&clusters[i], mesh);
}
