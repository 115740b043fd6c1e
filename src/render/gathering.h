/* What the steps of gathering share. */
#ifndef EW_RENDER_GATHERING_H
#define EW_RENDER_GATHERING_H

#include "render/gather.h"

#include <string.h>

/* One instance in one tile. */
typedef struct {
    ew_gatherer *gatherer;
    const ew_survey *survey;
    const ew_lens *lens;
    ew_rect tile;
    int32_t middle_x, middle_y; /* of the picture, in subsamples from the tile's top left */
    bool culling;

    const ew_instance *instance;
    ew_placing placing;
    float fade;
    bool cut_open; /* by the near plane or by its author, which lays its backs bare */
} ew_gathering;

/* For a box in the instance's space; the rest is as for ew_occlusion_shows_box. */
bool ew_box_may_show(const ew_gathering *at, const ew_box *box, float reach, ew_pull pull);

ew_status ew_gather_faces(const ew_gathering *at, const ew_face_cluster *cluster);
ew_status ew_gather_lines(const ew_gathering *at, const ew_line_cluster *cluster);

/* ---- Projecting ---- */

typedef struct {
    ew_wide q;            /* 1 / depth, or 1 in an orthographic view */
    ew_wide_bits outside; /* a bit for each plane that cuts the point off; then the rest is void */
} ew_projected;

EW_WIDE_INLINE void ew_project(ew_corners *out, ew_projected *more, const ew_gathering *at,
                               const ew_points *points)
{
    const ew_lens *lens = at->lens;
    const ew_affine *to_eye = &at->placing.to_eye;
    ew_wide depth = -ew_wide_row(points, to_eye->row[2]);
    ew_wide_bits too_near = depth < lens->camera.near;
    more->q = 1 / (lens->camera.ortho ? ew_splat(1) : depth);
    out->nearness = (lens->camera.ortho ? depth : more->q) * lens->gain + lens->offset;

    ew_wide scale = more->q * (lens->focal * EW_SUBSAMPLES);
    ew_wide x = ew_wide_row(points, to_eye->row[0]) * scale;
    ew_wide y = ew_wide_row(points, to_eye->row[1]) * scale;
    out->x = at->middle_x + EW_TO_INTS(ew_wide_clamp(x, -0x1p30f, 0x1p30f));
    out->y = at->middle_y - EW_TO_INTS(ew_wide_clamp(y, -0x1p30f, 0x1p30f));

    const int32_t low = (EW_TILE_SIDE / 2 - EW_GUARD_BAND) * EW_SUBSAMPLES;
    const int32_t high = (EW_TILE_SIDE / 2 + EW_GUARD_BAND) * EW_SUBSAMPLES;
    ew_wide_bits aside =
        ((out->x < low) & 1) | ((out->x > high) & 2) | ((out->y < low) & 4) | ((out->y > high) & 8);
    more->outside = (aside & ~too_near) | (too_near & 16) | ((depth > lens->camera.far) & 32) |
                    ((ew_wide_row(points, at->placing.clip_plane) < 0) & 64);
    out->x &= more->outside == 0; /* so that no arithmetic on it overflows */
    out->y &= more->outside == 0;
}

/* ---- Clipping, which is rare ---- */

#define EW_MAX_CLIPPED (EW_LANES + 2) /* a point more for each of seven planes */

typedef struct {
    ew_corner corner;
    float q;
    float weights[3]; /* of the points that were given */
} ew_clipped;

/* Each returns the number of points that are left of the instance's triangle or line. */
size_t ew_clip_triangle(ew_clipped out[EW_MAX_CLIPPED], const ew_gathering *at,
                        const ew_vec3 points[3]);
size_t ew_clip_line(ew_clipped out[2], const ew_gathering *at, const ew_vec3 points[2]);

EW_WIDE_INLINE void ew_set_corner(ew_corners *corners, size_t lane, ew_corner corner)
{
    corners->x[lane] = corner.x;
    corners->y[lane] = corner.y;
    corners->nearness[lane] = corner.nearness;
}

/* ---- Filling the sheet ---- */

/* Adds the triangles of those lanes. Each colour is an ew_rgba. */
EW_WIDE_INLINE ew_status ew_stream_add(ew_stream *stream, ew_arena *arena,
                                       const ew_corners corners[3], const ew_wide_bits colors[3],
                                       unsigned lanes)
{
    EW_RESERVE(stream->triangles, arena, EW_LANES);
    ew_wide x[3], y[3];
    for (int k = 0; k < 3; k++) {
        x[k] = EW_TO_FLOATS(corners[k].x) * (1.0f / EW_SUBSAMPLES);
        y[k] = EW_TO_FLOATS(corners[k].y) * (1.0f / EW_SUBSAMPLES);
    }
    while (lanes) {
        unsigned lane = ew_take_lane(&lanes);
        ew_sheet_vertex *vertex = stream->triangles.items[stream->triangles.count++].vertex;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            int32_t color = colors[k][lane];
            vertex[k] = (ew_sheet_vertex){x[k][lane], y[k][lane], corners[k].nearness[lane]};
            memcpy(&vertex[k].color, &color, sizeof color);
        }
    }
    return EW_OK;
}

#endif
