/* Sutherland-Hodgman clipping in homogeneous coordinates, against the near and far planes, the user
 * clip plane and the guard band. */
#include "render/raster/clip.h"

enum {
    PLANE_COUNT = 7
};

/* Every member varies linearly along an edge. Doubles let a face reach from just before the eye to
 * the horizon. */
enum {
    X, /* subsamples from the middle of the picture, times W */
    Y,
    W,
    DEPTH,
    WEIGHTS,
    INSIDE = WEIGHTS + 3, /* the distance from each plane */
    VALUE_COUNT = INSIDE + PLANE_COUNT
};

typedef struct {
    double value[VALUE_COUNT];
} clip_point;

static double apply_row(const float row[4], ew_vec3 p)
{
    return (double)row[0] * p.x + (double)row[1] * p.y + (double)row[2] * p.z + row[3];
}

static clip_point to_clip_space(const ew_projection *at, ew_vec3 position, int index)
{
    const ew_camera *camera = &at->viewport->camera;
    const ew_affine *to_eye = &at->model_view.to_eye;
    double scale = (double)at->viewport->focal * EW_SUBSAMPLES;
    double x = scale * apply_row(to_eye->row[0], position);
    double y = -scale * apply_row(to_eye->row[1], position);
    double depth = -apply_row(to_eye->row[2], position);
    double w = camera->ortho ? 1 : depth;
    double across = x + (at->middle_x - EW_TILE_SIDE / 2.0 * EW_SUBSAMPLES) * w;
    double down = y + (at->middle_y - EW_TILE_SIDE / 2.0 * EW_SUBSAMPLES) * w;
    double band = w * EW_GUARD_BAND * EW_SUBSAMPLES;
    clip_point point = {{x, y, w, depth, [INSIDE] = depth - camera->near, camera->far - depth,
                         apply_row(at->model_view.clip_plane, position), band + across,
                         band - across, band + down, band - down}};
    point.value[WEIGHTS + index] = 1;
    return point;
}

static bool is_inside(const clip_point *point, int plane)
{
    return point->value[INSIDE + plane] >= 0;
}

/* Always worked out from the inner end, so that two faces cut their shared edge alike. */
static clip_point crossing(const clip_point *a, const clip_point *b, int plane)
{
    const double *in = (is_inside(a, plane) ? a : b)->value;
    const double *out = (is_inside(a, plane) ? b : a)->value;
    double share = in[INSIDE + plane] / (in[INSIDE + plane] - out[INSIDE + plane]);
    clip_point point;
    for (int v = 0; v < VALUE_COUNT; v++)
        point.value[v] = in[v] + share * (out[v] - in[v]);
    return point;
}

static int32_t to_tile(double from_middle, int32_t middle)
{
    double low = (EW_TILE_SIDE / 2.0 - EW_GUARD_BAND) * EW_SUBSAMPLES;
    double high = (EW_TILE_SIDE / 2.0 + EW_GUARD_BAND) * EW_SUBSAMPLES;
    return (int32_t)fmin(fmax(trunc(from_middle) + middle, low), high);
}

static ew_raster_vertex project_clipped(const ew_projection *at, const clip_point *point,
                                        const ew_clip_vertex *given, int count)
{
    const double *value = point->value;
    for (int k = 0; k < count; k++)
        if (value[WEIGHTS + k] == 1 && given[k].is_inside)
            return given[k].projected;
    const ew_camera *camera = &at->viewport->camera;
    float depth = ew_min(ew_max((float)value[DEPTH], camera->near), camera->far);
    return (ew_raster_vertex){to_tile(value[X] / value[W], at->middle_x),
                              to_tile(value[Y] / value[W], at->middle_y),
                              ew_reversed_z(at->viewport, depth), camera->ortho ? 1 : depth};
}

size_t ew_clip_triangle(ew_raster_vertex out[EW_MAX_CLIPPED], const ew_projection *at,
                        const ew_clip_vertex given[3])
{
    clip_point polygons[2][2 * EW_MAX_CLIPPED], *from = polygons[0], *to = polygons[1];
    size_t count = 3;
    for (int k = 0; k < 3; k++)
        from[k] = to_clip_space(at, given[k].position, k);
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const clip_point *next = &from[i + 1 < count ? i + 1 : 0];
            if (is_inside(&from[i], plane))
                to[kept++] = from[i];
            if (is_inside(&from[i], plane) != is_inside(next, plane))
                to[kept++] = crossing(&from[i], next, plane);
        }
        count = kept < EW_MAX_CLIPPED ? kept : EW_MAX_CLIPPED;
        clip_point *spare = from;
        from = to;
        to = spare;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = project_clipped(at, &from[i], given, 3);
    return count;
}

size_t ew_clip_line(ew_raster_vertex out[2], const ew_projection *at, const ew_clip_vertex given[2])
{
    clip_point ends[] = {to_clip_space(at, given[0].position, 0),
                         to_clip_space(at, given[1].position, 1)};
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        bool first = is_inside(&ends[0], plane), second = is_inside(&ends[1], plane);
        if (!first && !second)
            return 0;
        if (first != second)
            ends[first] = crossing(&ends[0], &ends[1], plane);
    }
    for (int i = 0; i < 2; i++)
        out[i] = project_clipped(at, &ends[i], given, 2);
    return 2;
}
