/* What the stages of the CPU rasteriser share: the state of a fill, and projection. */
#ifndef EW_RENDER_RASTER_INSTANCE_H
#define EW_RENDER_RASTER_INSTANCE_H

#include "render/raster/batch.h"
#include "render/raster/scan.h"

/* The depth of a sample that is masked out: nothing is nearer. */
#define EW_MASKED_DEPTH 2.0f

/* One instance in one fill. */
typedef struct {
    ew_visibility_buffer *buffer;
    const ew_visible_set *visible;
    float too_near; /* the reversed Z at which the depth slice ends */
    ew_projection projection;
    const ew_screen_bounds *on_screen;
    const ew_mesh *mesh;
    bool is_mirrored; /* fronts run clockwise on the screen */
} ew_raster_instance;

ew_status EW_WIDE(ew_rasterise_faces)(const ew_raster_instance *at, const ew_cluster *cluster,
                                      bool two_sided);

ew_status EW_WIDE(ew_rasterise_lines)(const ew_raster_instance *at, const ew_cluster *cluster);

/* Of a line of that kind, and so many samples wide. */
static inline ew_depth_bias ew_line_bias(const ew_raster_instance *at, ew_cluster_kind kind,
                                         float width)
{
    float strength = kind == EW_CLUSTER_PAIRS ? at->visible->conditional_bias : EW_EDGE_DEPTH_BIAS;
    return ew_viewport_depth_bias(at->projection.viewport, strength * width / 2);
}

typedef struct {
    ew_i32xn x, y; /* as in ew_raster_vertex; 0 unless the outcode is */
    ew_f32xn reversed_z, w;
    ew_i32xn outside; /* the outcode: a bit for each plane that clips the point */
} ew_raster_vertices;

EW_SIMD_INLINE ew_raster_vertices ew_project(const ew_projection *at, ew_vec3xn points)
{
    const ew_viewport *viewport = at->viewport;
    ew_vec3xn seen = ew_vec3xn_transform(points, &at->model_view.to_eye);
    ew_f32xn depth = -seen.z, w = viewport->camera.ortho ? ew_f32xn_splat(1) : depth, q = 1 / w;
    ew_f32xn scale = q * (viewport->focal * EW_SUBSAMPLES);
    ew_i32xn x = at->middle_x + EW_INTS(ew_f32xn_clamp(seen.x * scale, -0x1p30f, 0x1p30f));
    ew_i32xn y = at->middle_y - EW_INTS(ew_f32xn_clamp(seen.y * scale, -0x1p30f, 0x1p30f));

    const int32_t low = (EW_TILE_SIDE / 2 - EW_GUARD_BAND) * EW_SUBSAMPLES;
    const int32_t high = (EW_TILE_SIDE / 2 + EW_GUARD_BAND) * EW_SUBSAMPLES;
    ew_i32xn aside = ((x < low) & 1) | ((x > high) & 2) | ((y < low) & 4) | ((y > high) & 8);
    ew_i32xn outside = ew_i32xn_select(depth < viewport->camera.near, ew_i32xn_splat(16), aside) |
                       ((depth > viewport->camera.far) & 32) |
                       ((ew_vec3xn_dot_row(points, at->model_view.clip_plane) < 0) & 64);
    return (ew_raster_vertices){
        x & (outside == 0), y & (outside == 0),
        (viewport->camera.ortho ? depth : q) * viewport->gain + viewport->offset, w, outside};
}

EW_SIMD_INLINE ew_clip_vertex ew_clip_vertex_of(ew_vec3 position, const ew_raster_vertices *all,
                                                size_t lane)
{
    return (ew_clip_vertex){position,
                            {all->x[lane], all->y[lane], all->reversed_z[lane], all->w[lane]},
                            !all->outside[lane]};
}

EW_SIMD_INLINE void ew_set_vertex(ew_raster_vertices *all, size_t lane, ew_raster_vertex vertex)
{
    all->x[lane] = vertex.x;
    all->y[lane] = vertex.y;
    all->reversed_z[lane] = vertex.reversed_z;
    all->w[lane] = vertex.w;
}

/* Writes a vector of a plane, but for the lanes that are negative in `fails`. */
EW_SIMD_INLINE void ew_write_samples(void *plane, size_t index, ew_i32xn fails, ew_i32xn values)
{
    ew_i32xn_store_unless((int32_t *)plane + index, fails, values);
}

#endif
