/* What the stages of the rasteriser share: box culling, projection, clipping and output. */
#ifndef EW_RENDER_RASTER_INSTANCE_H
#define EW_RENDER_RASTER_INSTANCE_H

#include "render/raster/rasterise.h"

#include <string.h>

/* One instance in one tile. */
typedef struct {
    ew_rasteriser *rasteriser;
    const ew_visible_set *visible;
    const ew_viewport *viewport;
    ew_rect tile;
    int32_t middle_x, middle_y; /* of the picture, in subsamples from the tile's top left */
    bool culling;

    const ew_instance *instance;
    ew_model_view model_view;
    float fade;
    bool cut_open; /* by the near plane or by its author, so back faces are not culled */
} ew_raster_instance;

#define EW_SNAPPING 0.05f /* samples by which fixed point may move a vertex out of its box */

/* Occlusion culling of a box in the instance's space, as ew_depth_buffer_test_box does it. */
static inline bool ew_box_may_show(const ew_raster_instance *at, const ew_box *box, float reach,
                                   ew_depth_bias bias)
{
    if (!at->culling)
        return true;
    ew_vec3x8 corners;
    ew_box_clip place = ew_project_box(&corners, at->viewport, &at->model_view, box, at->tile);
    if (place != EW_BOX_IN_FRONT)
        return place == EW_BOX_CROSSES_NEAR;
    return ew_depth_buffer_test_box(&at->rasteriser->depth_buffer, &corners, reach + EW_SNAPPING,
                                    bias);
}

/* The lanes whose triangles survive occlusion culling. Opaque ones become occluders. */
static inline unsigned ew_cull_occluded(const ew_raster_instance *at,
                                        const ew_raster_vertices corners[3], unsigned lanes,
                                        bool is_opaque)
{
    ew_depth_buffer *buffer = &at->rasteriser->depth_buffer;
    return at->culling ? ew_depth_buffer_test_triangles(buffer, corners, lanes, is_opaque) : lanes;
}

ew_status ew_rasterise_faces(const ew_raster_instance *at, const ew_face_cluster *cluster);
ew_status ew_rasterise_lines(const ew_raster_instance *at, const ew_line_cluster *cluster);

/* ---- Projecting ---- */

typedef struct {
    ew_f32x8 q;       /* 1 / depth, or 1 in an orthographic view */
    ew_i32x8 outside; /* the outcode: a bit for each plane that clips the point */
} ew_projected;

/* Only a point whose outcode is 0 gets a valid position. */
EW_SIMD_INLINE void ew_project(ew_raster_vertices *out, ew_projected *more,
                               const ew_raster_instance *at, const ew_vec3x8 *points)
{
    const ew_viewport *viewport = at->viewport;
    const ew_affine *to_eye = &at->model_view.to_eye;
    ew_f32x8 depth = -ew_vec3x8_dot_row(points, to_eye->row[2]);
    ew_i32x8 too_near = depth < viewport->camera.near;
    more->q = 1 / (viewport->camera.ortho ? ew_f32x8_splat(1) : depth);
    out->reversed_z =
        (viewport->camera.ortho ? depth : more->q) * viewport->gain + viewport->offset;

    ew_f32x8 scale = more->q * (viewport->focal * EW_SUBSAMPLES);
    ew_f32x8 x = ew_vec3x8_dot_row(points, to_eye->row[0]) * scale;
    ew_f32x8 y = ew_vec3x8_dot_row(points, to_eye->row[1]) * scale;
    out->x = at->middle_x + EW_TO_INTS(ew_f32x8_clamp(x, -0x1p30f, 0x1p30f));
    out->y = at->middle_y - EW_TO_INTS(ew_f32x8_clamp(y, -0x1p30f, 0x1p30f));

    const int32_t low = (EW_TILE_SIDE / 2 - EW_GUARD_BAND) * EW_SUBSAMPLES;
    const int32_t high = (EW_TILE_SIDE / 2 + EW_GUARD_BAND) * EW_SUBSAMPLES;
    ew_i32x8 aside =
        ((out->x < low) & 1) | ((out->x > high) & 2) | ((out->y < low) & 4) | ((out->y > high) & 8);
    more->outside = (aside & ~too_near) | (too_near & 16) | ((depth > viewport->camera.far) & 32) |
                    ((ew_vec3x8_dot_row(points, at->model_view.clip_plane) < 0) & 64);
    out->x &= more->outside == 0; /* so that no arithmetic on it overflows */
    out->y &= more->outside == 0;
}

/* ---- Clipping, which is rare ---- */

#define EW_MAX_CLIPPED (EW_LANES + 2) /* a point more for each of seven planes */

typedef struct {
    ew_raster_vertex corner;
    float q;
    float weights[3]; /* barycentric, in the unclipped primitive */
} ew_clipped;

/* Each returns the number of points that are left of the instance's triangle or line. */
size_t ew_clip_triangle(ew_clipped out[EW_MAX_CLIPPED], const ew_raster_instance *at,
                        const ew_vec3 points[3]);
size_t ew_clip_line(ew_clipped out[2], const ew_raster_instance *at, const ew_vec3 points[2]);

EW_SIMD_INLINE void ew_set_corner(ew_raster_vertices *corners, size_t lane, ew_raster_vertex corner)
{
    corners->x[lane] = corner.x;
    corners->y[lane] = corner.y;
    corners->reversed_z[lane] = corner.reversed_z;
}

/* ---- Filling the draw list ---- */

EW_SIMD_INLINE ew_i32x8 ew_splat_color(ew_rgba color)
{
    int32_t word;
    memcpy(&word, &color, sizeof word);
    return (ew_i32x8){0} + word;
}

/* Adds the triangles of those lanes. Each colour is an ew_rgba. */
EW_SIMD_INLINE ew_status ew_vertex_stream_add(ew_vertex_stream *stream, ew_arena *arena,
                                              const ew_raster_vertices corners[3],
                                              const ew_i32x8 colors[3], unsigned lanes)
{
    EW_RESERVE(stream->triangles, arena, EW_LANES);
    ew_f32x8 x[3], y[3];
    for (int k = 0; k < 3; k++) {
        x[k] = EW_TO_FLOATS(corners[k].x) * (1.0f / EW_SUBSAMPLES);
        y[k] = EW_TO_FLOATS(corners[k].y) * (1.0f / EW_SUBSAMPLES);
    }
    while (lanes) {
        unsigned lane = ew_lanes_take(&lanes);
        ew_screen_vertex *vertex = stream->triangles.items[stream->triangles.count++].vertex;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            int32_t color = colors[k][lane];
            vertex[k] = (ew_screen_vertex){x[k][lane], y[k][lane], corners[k].reversed_z[lane]};
            memcpy(&vertex[k].color, &color, sizeof color);
        }
    }
    return EW_OK;
}

#endif
