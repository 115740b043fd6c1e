/* Triangles by edge functions (Pineda, 1988), in fixed point and with the top-left rule. They are
 * projected, culled and set up a vector at a time, and then scanned one by one. */
#include "render/raster/instance.h"

/* A sample of the tile is inside an edge where start + x * across + y * down is at least 0. */
typedef struct {
    ew_block_bounds blocks;
    ew_i32xn start[3], across[3], down[3];
    ew_f32xn x, y, reversed_z; /* of the first corner, from the middle of the first sample */
    ew_f32xn z_across, z_down, nearest;
} triangle_setup;

/* a * b + c * d, exactly, as 256 times the result and a remainder from 0 to 255. */
EW_SIMD_INLINE ew_i32xn exact_sum(ew_i32xn *rest, ew_i32xn a, ew_i32xn b, ew_i32xn c, ew_i32xn d)
{
    ew_i32xn low = a * (b & 255) + c * (d & 255);
    *rest = low & 255;
    return (ew_i32xn)((ew_u32xn)(a * (b >> 8)) + (ew_u32xn)(c * (d >> 8))) + (low >> 8);
}

/* Twice the area, which is positive when the corners run clockwise. Its sign is exact. */
EW_SIMD_INLINE ew_f32xn signed_area(const ew_raster_vertices c[3])
{
    ew_i32xn rest;
    ew_i32xn high =
        exact_sum(&rest, c[1].x - c[0].x, c[2].y - c[0].y, c[0].y - c[1].y, c[2].x - c[0].x);
    return EW_FLOATS(high) * 256 + EW_FLOATS(rest);
}

EW_SIMD_INLINE void set_up_depths(triangle_setup *out, const ew_raster_vertices c[3], ew_f32xn area)
{
    ew_f32xn x1 = EW_FLOATS(c[1].x - c[0].x), y1 = EW_FLOATS(c[1].y - c[0].y);
    ew_f32xn x2 = EW_FLOATS(c[2].x - c[0].x), y2 = EW_FLOATS(c[2].y - c[0].y);
    ew_f32xn z1 = c[1].reversed_z - c[0].reversed_z, z2 = c[2].reversed_z - c[0].reversed_z;
    ew_f32xn scale = EW_SUBSAMPLES / area;
    out->x = EW_FLOATS(c[0].x) * (1.0f / EW_SUBSAMPLES) - 0.5f;
    out->y = EW_FLOATS(c[0].y) * (1.0f / EW_SUBSAMPLES) - 0.5f;
    out->reversed_z = c[0].reversed_z;
    out->z_across = (z1 * y2 - z2 * y1) * scale;
    out->z_down = (z2 * x1 - z1 * x2) * scale;
    out->nearest = ew_f32xn_max(c[0].reversed_z, ew_f32xn_max(c[1].reversed_z, c[2].reversed_z));
}

/* Returns those of the lanes that are not culled, and may cover a sample. */
EW_SIMD_INLINE unsigned set_up(triangle_setup *out, const ew_raster_instance *at,
                               const ew_raster_vertices c[3], unsigned lanes, bool two_sided)
{
    ew_f32xn area = signed_area(c);
    lanes &= ew_mask_lanes(two_sided ? area != 0 : at->is_mirrored ? area > 0 : area < 0);
    lanes &= ew_find_blocks(&out->blocks,
                            (ew_block_bounds){ew_i32xn_min(c[0].x, ew_i32xn_min(c[1].x, c[2].x)),
                                              ew_i32xn_min(c[0].y, ew_i32xn_min(c[1].y, c[2].y)),
                                              ew_i32xn_max(c[0].x, ew_i32xn_max(c[1].x, c[2].x)),
                                              ew_i32xn_max(c[0].y, ew_i32xn_max(c[1].y, c[2].y))},
                            at->buffer->job.window);
    if (!lanes)
        return 0;
    ew_i32xn flip = (ew_i32xn)area >> 31;
    EW_UNROLLED
    for (int e = 0; e < 3; e++) {
        const ew_raster_vertices *from = &c[e], *to = &c[(e + 1) % 3];
        ew_i32xn across = ((from->y - to->y) ^ flip) - flip;
        ew_i32xn down = ((to->x - from->x) ^ flip) - flip, rest;
        ew_i32xn start = exact_sum(&rest, across, EW_SUBSAMPLES / 2 - from->x, down,
                                   EW_SUBSAMPLES / 2 - from->y);
        ew_i32xn is_top_or_left = (across > 0) | ((across == 0) & (down > 0));
        out->start[e] = start + ((rest == 0) & ~is_top_or_left);
        out->across[e] = across;
        out->down[e] = down;
    }
    set_up_depths(out, c, area);
    return lanes;
}

/* ---- Scanning ---- */

/* One triangle, copied out of the setup because a store to the buffer might alias that. */
typedef struct {
    ew_visibility_buffer *buffer;
    int32_t start[3], across[3], down[3];
    float x, y, reversed_z, z_across, z_down, nearest;
    int32_t face;

    /* Of all but a plain opaque layer. */
    const ew_visibility_buffer *front;
    ew_layer_kind kind;
    float too_near;
    int32_t order; /* above 0; of faces that tie, the greatest comes first */
} triangle_shape;

EW_SIMD_INLINE void find_edges(ew_half_plane edges[3], const void *shape)
{
    const triangle_shape *one = shape;
    EW_UNROLLED
    for (int e = 0; e < 3; e++)
        edges[e] =
            (ew_half_plane){(float)one->start[e], (float)one->across[e], (float)one->down[e]};
}

/* Negative outside. */
EW_SIMD_INLINE ew_i32xn edge_signs(const triangle_shape *one, ew_i32xn x, ew_i32xn y)
{
    ew_i32xn signs = {0};
    EW_UNROLLED
    for (int e = 0; e < 3; e++)
        signs |= one->start[e] + x * one->across[e] + y * one->down[e];
    return signs;
}

/* Rounding might take a sliver's plane in front of its corners, and so out of its box. */
EW_SIMD_INLINE ew_f32xn depth_at(const triangle_shape *one, ew_i32xn x, ew_i32xn y)
{
    return ew_f32xn_min(one->reversed_z + ((EW_FLOATS(x) - one->x) * one->z_across +
                                           (EW_FLOATS(y) - one->y) * one->z_down),
                        ew_f32xn_splat(one->nearest));
}

EW_SIMD_INLINE ew_i32xn write_face(const triangle_shape *one, size_t index, ew_i32xn fails,
                                   ew_f32xn depth)
{
    ew_write_samples(one->buffer->depth, index, fails, (ew_i32xn)depth);
    ew_write_samples(one->buffer->faces, index, fails, ew_i32xn_splat(one->face));
    return fails;
}

EW_SIMD_INLINE ew_i32xn draw_opaque(const void *shape, size_t index, ew_i32xn x, ew_i32xn y)
{
    const triangle_shape *one = shape;
    ew_f32xn depth = depth_at(one, x, y), held = *(ew_f32xn *)&one->buffer->depth[index];
    return write_face(one, index, edge_signs(one, x, y) | (ew_i32xn)(depth - held), depth);
}

/* Whether one face comes before another in a layer of that kind. */
EW_SIMD_INLINE ew_i32xn precedes(ew_layer_kind kind, ew_f32xn depth, ew_i32xn order,
                                 ew_f32xn other_depth, ew_i32xn other_order)
{
    return kind == EW_LAYER_TRANSPARENT
               ? (depth > other_depth) | ((depth == other_depth) & (order > other_order))
               : order > other_order;
}

EW_SIMD_INLINE ew_i32xn draw_any(const void *shape, size_t index, ew_i32xn x, ew_i32xn y)
{
    const triangle_shape *one = shape;
    ew_f32xn depth = depth_at(one, x, y), held = *(ew_f32xn *)&one->buffer->depth[index];
    ew_i32xn fails = edge_signs(one, x, y) | (depth >= one->too_near);
    if (one->kind == EW_LAYER_OPAQUE || one->kind == EW_LAYER_NEAREST)
        return write_face(one, index, fails | (depth < held), depth);
    ew_i32xn order = ew_i32xn_splat(one->order);
    fails |= (held == EW_MASKED_DEPTH) |
             ~precedes(one->kind, depth, order, held, *(ew_i32xn *)&one->buffer->order[index]);
    if (one->front)
        fails |= ~precedes(one->kind, *(const ew_f32xn *)&one->front->depth[index],
                           *(const ew_i32xn *)&one->front->order[index], depth, order);
    ew_write_samples(one->buffer->order, index, fails, order);
    return write_face(one, index, fails, depth);
}

/* Transparent faces go by instance and then by triangle. Two that tie in depth and in the low bits
 * of their triangles, one pair in a great many, are blended once. */
static int32_t order_of(const ew_raster_instance *at, uint32_t triangle)
{
    const ew_fill_job *job = &at->buffer->job;
    int bits = __builtin_clz((uint32_t)at->visible->raster_scene->list.count) - 1;
    if (job->kind == EW_LAYER_TRANSPARENT)
        return (int32_t)(at->on_screen->instance << bits | triangle % (1u << bits)) + 1;
    return (int32_t)(job->kind == EW_LAYER_LAST ? triangle + 1 : INT32_MAX - triangle);
}

/* The buffer's list of triangles has room for them all. */
EW_SIMD_INLINE void scan_batch(const ew_raster_instance *at, const triangle_setup *all,
                               unsigned lanes, const uint32_t *numbers, ew_shape_draw *draw)
{
    ew_visibility_buffer *buffer = at->buffer;
    uint32_t *triangles = buffer->triangles.items;
    size_t count = buffer->triangles.count;
    while (lanes) {
        unsigned lane = ew_lanes_take(&lanes);
        triangle_shape one = {buffer,
                              {all->start[0][lane], all->start[1][lane], all->start[2][lane]},
                              {all->across[0][lane], all->across[1][lane], all->across[2][lane]},
                              {all->down[0][lane], all->down[1][lane], all->down[2][lane]},
                              all->x[lane],
                              all->y[lane],
                              all->reversed_z[lane],
                              all->z_across[lane],
                              all->z_down[lane],
                              all->nearest[lane],
                              (int32_t)count + 1,
                              buffer->job.front,
                              buffer->job.kind,
                              at->too_near,
                              order_of(at, numbers[lane])};
        triangles[count] = numbers[lane];
        count += ew_scan(&all->blocks, lane, draw, find_edges, &one);
    }
    buffer->triangles.count = count;
}

static void draw_batch(const ew_raster_instance *at, const ew_raster_vertices corners[3],
                       unsigned lanes, bool two_sided, const uint32_t *numbers)
{
    triangle_setup all;
    lanes = set_up(&all, at, corners, lanes, two_sided);
    if (at->buffer->job.kind == EW_LAYER_OPAQUE && at->buffer->job.slice == EW_NONE)
        scan_batch(at, &all, lanes, numbers, draw_opaque);
    else
        scan_batch(at, &all, lanes, numbers, draw_any);
}

/* What is left of a triangle is a fan, whose pieces count as faces of their own. */
static void draw_clipped(const ew_raster_instance *at, const ew_raster_vertices corners[3],
                         unsigned lane, bool two_sided, uint32_t triangle)
{
    ew_clip_vertex given[3];
    for (int k = 0; k < 3; k++)
        given[k] = ew_clip_vertex_of(at->mesh->positions[at->mesh->triangles[triangle].vertex[k]],
                                     &corners[k], lane);
    ew_raster_vertex polygon[EW_MAX_CLIPPED];
    size_t count = ew_clip_triangle(polygon, &at->projection, given);
    for (size_t i = 2; i < count; i++) {
        ew_raster_vertices piece[3] = {0};
        for (size_t k = 0; k < 3; k++)
            ew_set_vertex(&piece[k], 0, polygon[k ? i + k - 2 : 0]);
        draw_batch(at, piece, 1, two_sided, &triangle);
    }
}

static ew_status record_draw(const ew_raster_instance *at, uint32_t run)
{
    ew_visibility_buffer *buffer = at->buffer;
    ew_draw_record draw = {at->on_screen->instance, run, (uint32_t)buffer->triangles.count};
    size_t count = buffer->face_draws.count;
    ew_draw_record *last = count ? &buffer->face_draws.items[count - 1] : NULL;
    if (last && last->instance == draw.instance && last->run == run)
        *last = draw;
    else if (draw.end > (last ? last->end : 0))
        EW_PUSH(buffer->face_draws, &buffer->arena, draw);
    return EW_OK;
}

ew_status EW_WIDE(ew_rasterise_faces)(const ew_raster_instance *at, const ew_cluster *cluster,
                                      bool two_sided)
{
    EW_RESERVE(at->buffer->triangles, &at->buffer->arena, (size_t)EW_CLUSTER_SIZE * EW_MAX_CLIPPED);
    ew_index_buffer all = ew_index_buffer_of(at->mesh, EW_CLUSTER_TRIANGLES);
    for (uint32_t done = 0; done < cluster->count; done += EW_WIDTH) {
        ew_primitive_batch batch;
        ew_load_batch(&batch, all, cluster, done);
        ew_raster_vertices corners[3];
        EW_UNROLLED
        for (int k = 0; k < 3; k++)
            corners[k] = ew_project(&at->projection, ew_batch_points(&batch, at->mesh, k));
        ew_i32xn a = corners[0].outside, b = corners[1].outside, c = corners[2].outside;
        unsigned lanes = batch.lanes & ew_mask_lanes((a & b & c) == 0);
        /* Triangles keep their order, which decides ties in depth. */
        for (unsigned cut = lanes & ew_mask_lanes((a | b | c) != 0); cut;) {
            unsigned lane = ew_lanes_take(&cut);
            draw_batch(at, corners, lanes & ew_first_lanes(lane), two_sided, batch.primitives);
            draw_clipped(at, corners, lane, two_sided, batch.primitives[lane]);
            lanes &= ~ew_first_lanes(lane + 1);
        }
        draw_batch(at, corners, lanes, two_sided, batch.primitives);
    }
    return record_draw(at, cluster->run);
}
