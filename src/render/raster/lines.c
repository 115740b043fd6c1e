/* Wide lines by their distance functions: each sample is measured along and across the line. They
 * are side-tested, projected and set up a vector at a time, and then scanned one by one. */
#include "render/raster/instance.h"

/* In samples, from the middle of the tile's first. */
typedef struct {
    ew_block_bounds blocks;
    ew_f32xn x, y, reversed_z; /* of the start */
    ew_f32xn along_x, along_y; /* the unit direction */
    ew_f32xn length, z_along;
    ew_f32xn half_width;
    ew_i32xn opacity;
} line_setup;

/* Returns those of the lanes that may cover a sample. `most` is the bias of the widest line in the
 * picture, not in the instance, so that the lines of parts that touch tie exactly. */
EW_SIMD_INLINE unsigned set_up(line_setup *out, const ew_raster_instance *at,
                               const ew_raster_vertices ends[2], ew_depth_bias most)
{
    const ew_raster_vertices *from = &ends[0], *to = &ends[1];
    ew_line_widths widths = at->visible->lines;
    ew_f32xn width =
        ew_f32xn_clamp(widths.ink / (0.5f * (from->w + to->w)), widths.thinnest, widths.widest);
    out->half_width = ew_f32xn_max(width, ew_f32xn_splat(1)) * 0.5f;
    out->opacity = EW_INTS(ew_f32xn_min(width, ew_f32xn_splat(1)) * 255 + 0.5f);
    ew_f32xn overhang = ew_f32xn_and((width >= 1) & (width <= EW_WIDEST_UNCAPPED),
                                     out->half_width * EW_LINE_OVERHANG);

    ew_f32xn across = EW_FLOATS(to->x - from->x) * (1.0f / EW_SUBSAMPLES);
    ew_f32xn down = EW_FLOATS(to->y - from->y) * (1.0f / EW_SUBSAMPLES);
    ew_f32xn span = ew_f32xn_sqrt(across * across + down * down);
    out->along_x = across / span;
    out->along_y = down / span;
    out->x = EW_FLOATS(from->x) * (1.0f / EW_SUBSAMPLES) - 0.5f - overhang * out->along_x;
    out->y = EW_FLOATS(from->y) * (1.0f / EW_SUBSAMPLES) - 0.5f - overhang * out->along_y;
    out->length = span + 2 * overhang;

    /* A bias is in proportion to the width, but for what clears rounding. */
    ew_depth_bias least = ew_viewport_depth_bias(at->projection.viewport, 0);
    ew_f32xn share = width / widths.widest, depths[2];
    ew_f32xn gain = least.gain + share * (most.gain - least.gain);
    ew_f32xn offset = least.offset + share * (most.offset - least.offset);
    for (int i = 0; i < 2; i++)
        depths[i] =
            ew_f32xn_min(ends[i].reversed_z * gain + offset, ew_f32xn_splat(EW_NEAREST_LINE));
    out->reversed_z = depths[0];
    out->z_along = (depths[1] - depths[0]) / out->length;

    ew_i32xn reach = EW_INTS((out->half_width * EW_LINE_REACH + EW_FEATHER) * EW_SUBSAMPLES);
    return ew_mask_lanes(span > 0) &
           ew_find_blocks(&out->blocks,
                          (ew_block_bounds){ew_i32xn_min(from->x, to->x) - reach,
                                            ew_i32xn_min(from->y, to->y) - reach,
                                            ew_i32xn_max(from->x, to->x) + reach,
                                            ew_i32xn_max(from->y, to->y) + reach},
                          at->buffer->job.window);
}

/* ---- Scanning ---- */

/* One line, copied out of the setup because a store to the buffer might alias that. */
typedef struct {
    ew_visibility_buffer *buffer;
    float x, y, reversed_z, along_x, along_y, length, z_along, too_near;
    float reach, core; /* how far it is drawn, and how far in its full opacity */
    int32_t feather;   /* the plane's value beyond the core */
    int32_t line;
} line_shape;

EW_SIMD_INLINE void find_edges(ew_half_plane edges[3], const void *shape)
{
    const line_shape *one = shape;
    float start = one->x * one->along_y - one->y * one->along_x;
    float reach = one->reach + EW_SNAPPING;
    edges[0] = (ew_half_plane){reach + start, -one->along_y, one->along_x};
    edges[1] = edges[2] = (ew_half_plane){reach - start, one->along_y, -one->along_x};
}

/* Negative unless 0 <= value < end. Half-open, so a line of a whole width covers as many samples.
 */
EW_SIMD_INLINE ew_i32xn outside(ew_f32xn value, float end)
{
    return (ew_i32xn)value | ~(ew_i32xn)(value - end);
}

EW_SIMD_INLINE ew_i32xn draw_line(const line_shape *one, size_t index, ew_i32xn x, ew_i32xn y,
                                  bool has_caps)
{
    ew_f32xn across = EW_FLOATS(x) - one->x, down = EW_FLOATS(y) - one->y;
    ew_f32xn along = across * one->along_x + down * one->along_y;
    ew_f32xn aside = down * one->along_x - across * one->along_y;
    ew_i32xn fails = outside(aside + one->reach, 2 * one->reach);
    ew_f32xn distance = ew_f32xn_abs(aside);
    if (has_caps) {
        ew_f32xn nearest = ew_f32xn_clamp(along, 0, one->length), beyond = along - nearest;
        distance = ew_f32xn_sqrt(aside * aside + beyond * beyond);
        fails |= distance > one->reach;
        along = nearest;
    } else {
        fails |= outside(along, one->length);
    }
    ew_f32xn depth = one->reversed_z + along * one->z_along;
    fails |= (ew_i32xn)(depth - *(ew_f32xn *)&one->buffer->depth[index]) |
             ~(ew_i32xn)(depth - one->too_near);
    ew_write_samples(one->buffer->depth, index, fails, (ew_i32xn)depth);
    ew_write_samples(one->buffer->lines, index, fails,
                     ew_i32xn_select(distance > one->core, ew_i32xn_splat(one->feather),
                                     ew_i32xn_splat(one->line)));
    return fails;
}

EW_SIMD_INLINE ew_i32xn draw_butted(const void *shape, size_t index, ew_i32xn x, ew_i32xn y)
{
    return draw_line(shape, index, x, y, false);
}

EW_SIMD_INLINE ew_i32xn draw_capped(const void *shape, size_t index, ew_i32xn x, ew_i32xn y)
{
    return draw_line(shape, index, x, y, true);
}

/* Returns whether any of them wrote a sample. */
static bool draw_batch(const ew_raster_instance *at, const ew_raster_vertices ends[2],
                       unsigned lanes, ew_depth_bias bias, int32_t draw)
{
    line_setup all;
    bool shows = false;
    float feather = at->visible->lines.feather;
    for (lanes &= set_up(&all, at, ends, bias); lanes;) {
        unsigned lane = ew_lanes_take(&lanes);
        line_shape one = {at->buffer,
                          all.x[lane],
                          all.y[lane],
                          all.reversed_z[lane],
                          all.along_x[lane],
                          all.along_y[lane],
                          all.length[lane],
                          all.z_along[lane],
                          at->too_near,
                          all.half_width[lane] + feather,
                          all.half_width[lane] - feather,
                          256 * draw + (all.opacity[lane] + 1) / 2,
                          256 * draw + all.opacity[lane]};
        shows |= all.half_width[lane] > EW_WIDEST_UNCAPPED / 2
                     ? ew_scan(&all.blocks, lane, draw_capped, find_edges, &one)
                     : ew_scan(&all.blocks, lane, draw_butted, find_edges, &one);
    }
    return shows;
}

/* ---- Conditional lines ---- */

/* The eye in the instance's space, in homogeneous coordinates: the weight is 0 in an orthographic
 * view. The side test needs neither its scale nor its sign. */
typedef struct {
    ew_vec3 point;
    float weight;
} homogeneous_eye;

static homogeneous_eye find_eye(const ew_projection *at)
{
    const ew_affine *to_eye = &at->model_view.to_eye;
    ew_affine cofactors = ew_affine_cofactors(to_eye);
    if (at->viewport->camera.ortho)
        return (homogeneous_eye){ew_affine_row(&cofactors, 2), 0};
    return (homogeneous_eye){ew_transposed_times(&cofactors, ew_affine_column(to_eye, 3)),
                             -ew_determinant(to_eye)};
}

/* A control point that lies on its line is on neither side of it. */
EW_SIMD_INLINE unsigned side_test(const ew_mesh *mesh, const ew_primitive_batch *pairs,
                                  const ew_vec3xn ends[2], homogeneous_eye eye)
{
    ew_vec3xn view = ew_vec3xn_unit(ew_vec3xn_sub(
        ew_vec3xn_splat(eye.point), ew_vec3xn_scale(ends[0], ew_f32xn_splat(eye.weight))));
    ew_vec3xn along = ew_vec3xn_sub(ends[1], ends[0]);
    ew_i32xn is_sound = ew_i32xn_splat(-1), is_edge_on = {0}, signs = {0};
    EW_UNROLLED
    for (int i = 0; i < 2; i++) {
        ew_vec3xn normal =
            ew_vec3xn_cross(along, ew_vec3xn_sub(ew_batch_points(pairs, mesh, 2 + i), ends[0]));
        ew_f32xn side = ew_vec3xn_dot(normal, view), size = ew_vec3xn_dot(normal, normal);
        is_sound &= size > 0;
        is_edge_on |= side * side <= size * (EW_EDGE_ON * EW_EDGE_ON);
        signs ^= (ew_i32xn)side;
    }
    return ew_mask_lanes(is_sound & (is_edge_on | ~signs));
}

/* ---- Clusters ---- */

/* Returns whether anything of the line is left. */
static bool clip_lane(ew_raster_vertices ends[2], const ew_raster_instance *at,
                      const uint32_t *vertices, unsigned lane)
{
    ew_clip_vertex given[2];
    for (int i = 0; i < 2; i++)
        given[i] = ew_clip_vertex_of(at->mesh->positions[vertices[i]], &ends[i], lane);
    ew_raster_vertex clipped[2];
    size_t count = ew_clip_line(clipped, &at->projection, given);
    for (size_t i = 0; i < count; i++)
        ew_set_vertex(&ends[i], lane, clipped[i]);
    return count;
}

ew_status EW_WIDE(ew_rasterise_lines)(const ew_raster_instance *at, const ew_cluster *cluster)
{
    ew_visibility_buffer *buffer = at->buffer;
    size_t count = buffer->line_draws.count;
    ew_draw_record draw = {at->on_screen->instance, cluster->run};
    bool is_new = !count || memcmp(&buffer->line_draws.items[count - 1], &draw, sizeof draw) != 0;
    if (count + is_new > EW_MAX_LINE_DRAWS)
        return EW_OVER_LIMIT;
    bool is_conditional = cluster->kind == EW_CLUSTER_PAIRS, shows = false;
    homogeneous_eye eye = is_conditional ? find_eye(&at->projection) : (homogeneous_eye){0};
    ew_depth_bias bias = ew_line_bias(at, cluster->kind, at->visible->lines.widest);
    ew_index_buffer all = ew_index_buffer_of(at->mesh, cluster->kind);
    for (uint32_t done = 0; done < cluster->count; done += EW_WIDTH) {
        ew_primitive_batch batch;
        ew_load_batch(&batch, all, cluster, done);
        ew_vec3xn points[] = {ew_batch_points(&batch, at->mesh, 0),
                              ew_batch_points(&batch, at->mesh, 1)};
        unsigned lanes = batch.lanes;
        if (is_conditional)
            lanes &= side_test(at->mesh, &batch, points, eye);
        if (!lanes)
            continue;
        ew_raster_vertices ends[] = {ew_project(&at->projection, points[0]),
                                     ew_project(&at->projection, points[1])};
        lanes &= ew_mask_lanes((ends[0].outside & ends[1].outside) == 0);
        for (unsigned cut = lanes & ew_mask_lanes((ends[0].outside | ends[1].outside) != 0); cut;) {
            unsigned lane = ew_lanes_take(&cut);
            lanes ^= (unsigned)!clip_lane(ends, at, batch.indices + (size_t)lane * all.step, lane)
                     << lane;
        }
        shows |= draw_batch(at, ends, lanes, bias, (int32_t)(count + is_new));
    }
    if (shows && is_new)
        EW_PUSH(buffer->line_draws, &buffer->arena, draw);
    return EW_OK;
}
