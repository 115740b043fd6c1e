/* Instances are rasterised front to back, so that each occludes what follows: first the faces of
 * all, and then the lines of those that were not culled. */
#include "base/sort.h"
#include "render/raster/cpu.h"
#include "render/raster/hi_z.h"
#include "render/raster/instance.h"

typedef struct {
    ew_raster_instance at;
    const ew_fill_job *job;
    const ew_instance *instance;
    ew_hi_z hi_z;
    bool culling;
    EW_LIST(ew_keyed) seen;      /* items of the visible set, with their meshes as keys */
    EW_LIST(uint64_t) in_window; /* a bit for each cluster of the list in hand, if it has a BVH */
} filling;

/* ---- The buffer ---- */

/* What a new face must be in front of. */
EW_SIMD_INLINE ew_f32xn first_depths(const ew_fill_job *job, size_t index, float farthest)
{
    ew_f32xn depth = ew_f32xn_splat(farthest);
    if (job->kind == EW_LAYER_TRANSPARENT && !job->opaque->is_empty)
        depth = ew_f32xn_max(*(const ew_f32xn *)&job->opaque->face_depth[index], depth);
    ew_i32xn is_masked = {0};
    if (job->front)
        is_masked = *(const ew_i32xn *)&job->front->faces[index] == 0;
    if (job->mask) {
        typedef uint8_t bytes __attribute__((vector_size(EW_WIDTH), aligned(1), may_alias));
        is_masked |= __builtin_convertvector(*(const bytes *)&job->mask[index], ew_i32xn) == 0;
    }
    return ew_f32xn_select(is_masked, ew_f32xn_splat(EW_MASKED_DEPTH), depth);
}

static void start_buffer(ew_visibility_buffer *buffer)
{
    const ew_fill_job *job = &buffer->job;
    ew_visibility_buffer_clear(buffer);
    float farthest = job->slice == EW_NONE ? 0 : job->visible->viewport->seams[job->slice];
    if (job->kind != EW_LAYER_TRANSPARENT && !job->mask && !job->front && !farthest)
        return;
    ew_rect blocks = ew_rect_cells(job->window, 4);
    for (int32_t row = blocks.top; row < blocks.bottom; row++)
        for (size_t i = ew_block_index(blocks.left, row); i < ew_block_index(blocks.right, row);
             i += EW_WIDTH)
            *(ew_f32xn *)&buffer->depth[i] = first_depths(job, i, farthest);
}

static void keep_face_depths(ew_visibility_buffer *buffer)
{
    ew_rect blocks = ew_rect_cells(buffer->transparent, 4);
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        size_t first = ew_block_index(blocks.left, row);
        memcpy(&buffer->face_depth[first], &buffer->depth[first],
               (ew_block_index(blocks.right, row) - first) * sizeof(float));
    }
}

/* ---- The clusters of a large mesh ---- */

/* The sides of the window's frustum, in the mesh's space. Inside, plane . (p, 1) >= 0. */
typedef struct {
    float planes[4][4];
} frustum;

static frustum frustum_of(const filling *fill)
{
    ew_affine to_tile = ew_tile_projection(fill->job, &fill->at.projection.model_view.to_eye);
    ew_rect window = fill->job->window;
    float margin = ew_line_reach(fill->at.on_screen->line_width) + 1;
    const float limits[] = {window.left - margin, window.top - margin, window.right + margin,
                            window.bottom + margin};
    frustum sides;
    for (int side = 0; side < 4; side++)
        for (int c = 0; c < 4; c++)
            sides.planes[side][c] =
                (to_tile.row[side % 2][c] - limits[side] * to_tile.row[2][c]) * (side < 2 ? 1 : -1);
    return sides;
}

EW_SIMD_INLINE unsigned meets_frustum(const ew_bvh_node *node, const void *query)
{
    const frustum *sides = query;
    ew_i32x8 outside = {0};
    for (int side = 0; side < 4; side++) {
        const float *plane = sides->planes[side];
        ew_f32x8 most = ew_f32x8_splat(plane[3]);
        for (int c = 0; c < 3; c++)
            most += node->centre[c] * plane[c] + node->half[c] * fabsf(plane[c]);
        outside |= (most < 0) | (node->half[0] < 0);
    }
    return EW_F32X8_SIGNS(~outside);
}

static ew_status find_clusters(filling *fill, const ew_cluster_list *list)
{
    if (!list->bvh.nodes || !fill->culling)
        return EW_OK;
    size_t words = list->count / 64 + 1;
    EW_RESERVE(fill->in_window, &fill->at.buffer->arena, words);
    uint64_t *bits = memset(fill->in_window.items, 0, words * sizeof *bits);
    bits[words - 1] = (uint64_t)1 << list->count % 64; /* ends the search for the next */
    frustum sides = frustum_of(fill);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &list->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, meets_frustum, &sides);)
        for (uint32_t i = leaf.first; i < leaf.first + leaf.count; i++)
            bits[list->bvh.items[i] / 64] |= (uint64_t)1 << list->bvh.items[i] % 64;
    return EW_OK;
}

/* The first cluster from that index on which may be in the window, or the list's count. */
static size_t next_cluster(const filling *fill, const ew_cluster_list *list, size_t index)
{
    if (!list->bvh.nodes || !fill->culling)
        return index;
    while (!(fill->in_window.items[index / 64] >> index % 64))
        index += 64 - index % 64;
    return index + (size_t)__builtin_ctzll(fill->in_window.items[index / 64] >> index % 64);
}

/* ---- Instances ---- */

static ew_rect rect_in_tile(const filling *fill, const ew_screen_bounds *on_screen)
{
    ew_rect rect = ew_rect_relative(on_screen->rect, fill->job->tile);
    return ew_rect_intersect(rect, fill->job->window);
}

static bool instance_may_show(filling *fill, const ew_screen_bounds *on_screen)
{
    ew_rect rect = rect_in_tile(fill, on_screen);
    if (!fill->culling || fill->at.buffer->is_empty)
        return !ew_rect_is_empty(rect);
    return EW_WIDE(ew_rect_may_show)(&fill->hi_z, rect, on_screen->reversed_z);
}

static bool box_may_show(filling *fill, const ew_box *box, float line_width, ew_depth_bias bias)
{
    if (!fill->culling)
        return true;
    const ew_projection *projection = &fill->at.projection;
    ew_vec3x8 corners;
    ew_box_clip place = ew_project_box(&corners, projection->viewport, &projection->model_view, box,
                                       fill->job->tile);
    if (place != EW_BOX_IN_FRONT)
        return place == EW_BOX_CROSSES_NEAR;
    return EW_WIDE(ew_box_may_show)(&fill->hi_z, &corners, ew_line_reach(line_width), bias);
}

static const ew_clusters *enter_instance(filling *fill, const ew_screen_bounds *on_screen)
{
    const ew_raster_scene *raster_scene = fill->at.visible->raster_scene;
    fill->instance = &raster_scene->list.items[on_screen->instance];
    fill->at.on_screen = on_screen;
    fill->at.mesh = &raster_scene->model->meshes[fill->instance->mesh];
    fill->at.projection.model_view = ew_model_view_of(fill->at.visible, fill->instance);
    fill->at.is_mirrored = ew_determinant(&fill->at.projection.model_view.to_eye) < 0;
    return &raster_scene->meshes[fill->instance->mesh].clusters;
}

static ew_status draw_faces(filling *fill, const ew_screen_bounds *on_screen)
{
    ew_visibility_buffer *buffer = fill->at.buffer;
    if (!instance_may_show(fill, on_screen))
        return EW_OK;
    if (buffer->is_empty)
        start_buffer(buffer);
    const ew_clusters *clusters = enter_instance(fill, on_screen);
    if (!box_may_show(fill, &clusters->bounds, on_screen->line_width,
                      ew_line_bias(&fill->at, EW_CLUSTER_PAIRS, on_screen->line_width)))
        return EW_OK;
    EW_PUSH(fill->seen, &buffer->arena,
            (ew_keyed){fill->instance->mesh, (uint32_t)(on_screen - fill->at.visible->items)});
    ew_run_rules rules = {0};
    const ew_cluster_list *list = &clusters->faces;
    EW_TRY(find_clusters(fill, list));
    for (size_t c = 0, run = SIZE_MAX; (c = next_cluster(fill, list, c)) < list->count; c++) {
        const ew_cluster *cluster = &list->items[c];
        if (cluster->run != run)
            rules =
                ew_rules_of(fill->at.visible, fill->instance, cluster->run, on_screen->is_cut_open);
        run = cluster->run;
        if (!rules.has_faces)
            continue;
        if (rules.is_transparent != (fill->job->kind == EW_LAYER_TRANSPARENT)) {
            if (rules.is_transparent)
                buffer->transparent =
                    ew_rect_join(buffer->transparent, rect_in_tile(fill, on_screen));
        } else if (box_may_show(fill, &cluster->bounds, 0, (ew_depth_bias){1, 0})) {
            EW_TRY(EW_WIDE(ew_rasterise_faces)(&fill->at, cluster, rules.two_sided));
        }
    }
    return EW_OK;
}

static ew_status draw_all_faces(filling *fill)
{
    const ew_visible_set *visible = fill->at.visible;
    ew_rect window = ew_rect_move(fill->job->window, fill->job->tile.left, fill->job->tile.top);
    window = ew_rect_intersect(
        window, (ew_rect){0, 0, visible->viewport->width, visible->viewport->height});
    if (ew_rect_is_empty(window))
        return EW_OK;
    uint32_t query = ew_bin_query(visible, window);
    for (size_t first = 0; first < visible->count; first += EW_WIDTH) {
        ew_u32xn gaps = query - *(const ew_u32xn *)&visible->bins[first];
        unsigned lanes = ew_mask_lanes((gaps & EW_BINS_MEET) == EW_BINS_MEET);
        for (lanes &= ew_first_lanes(visible->count - first); lanes;)
            EW_TRY(draw_faces(fill, &visible->items[first + ew_lanes_take(&lanes)]));
    }
    return EW_OK;
}

static ew_status draw_lines(filling *fill, const ew_screen_bounds *on_screen)
{
    const ew_cluster_list *list = &enter_instance(fill, on_screen)->lines;
    EW_TRY(find_clusters(fill, list));
    float width = on_screen->line_width;
    bool has_lines = false;
    for (size_t c = 0, run = SIZE_MAX; (c = next_cluster(fill, list, c)) < list->count; c++) {
        const ew_cluster *cluster = &list->items[c];
        if (cluster->run != run)
            has_lines =
                ew_rules_of(fill->at.visible, fill->instance, cluster->run, false).has_lines;
        run = cluster->run;
        /* Of lines that are moved away from the eye, the thinnest is the nearest. */
        bool recedes = cluster->kind == EW_CLUSTER_PAIRS && fill->at.visible->conditional_bias < 0;
        ew_depth_bias bias = ew_line_bias(&fill->at, cluster->kind, recedes ? 0 : width);
        if (has_lines && box_may_show(fill, &cluster->bounds, width, bias))
            EW_TRY(EW_WIDE(ew_rasterise_lines)(&fill->at, cluster));
    }
    return EW_OK;
}

static ew_status draw_all_lines(filling *fill)
{
    EW_TRY(ew_sort_keyed(fill->seen.items, fill->seen.count, &fill->at.buffer->arena));
    for (size_t i = 0; i < fill->seen.count; i++)
        EW_TRY(draw_lines(fill, &fill->at.visible->items[fill->seen.items[i].value]));
    return EW_OK;
}

static ew_status draw_range(filling *fill)
{
    if (!fill->at.visible->count)
        return EW_OK;
    start_buffer(fill->at.buffer);
    const ew_clusters *clusters = enter_instance(fill, fill->at.visible->items);
    const ew_cluster *cluster =
        ew_cluster_holding(clusters, fill->job->run, fill->job->triangles.first);
    uint32_t first = fill->job->triangles.first, end = first + fill->job->triangles.count;
    for (; first < end; cluster++) {
        ew_cluster part = *cluster;
        part.first = first;
        first = cluster->first + cluster->count < end ? cluster->first + cluster->count : end;
        part.count = (uint16_t)(first - part.first);
        /* The bias puts it in front of everything, so that only the window culls it. */
        if (box_may_show(fill, &cluster->bounds, 0, (ew_depth_bias){0, 1}))
            EW_TRY(EW_WIDE(ew_rasterise_faces)(&fill->at, &part, true));
    }
    return EW_OK;
}

ew_status EW_WIDE(ew_rasterise)(ew_visibility_buffer *buffer, ew_rasteriser *self, ew_error *error)
{
    const ew_fill_job *job = &buffer->job;
    const ew_viewport *viewport = job->visible->viewport;
    filling fill = {{buffer,
                     job->visible,
                     job->slice == EW_NONE ? EW_MASKED_DEPTH : viewport->seams[job->slice + 1],
                     {viewport, (viewport->width - 2 * job->tile.left) * (EW_SUBSAMPLES / 2),
                      (viewport->height - 2 * job->tile.top) * (EW_SUBSAMPLES / 2)}},
                    job,
                    .hi_z = {.depth = buffer->depth,
                             .window = job->window,
                             .absolute_error = viewport->absolute_error,
                             .relative_error = viewport->relative_error + 0x1p-20f},
                    .culling = !((const ew_cpu_rasteriser *)self)->no_culling};
    if (job->kind >= EW_LAYER_NEAREST)
        return draw_range(&fill);
    EW_TRY(draw_all_faces(&fill));
    keep_face_depths(buffer);
    ew_status status = EW_OK;
    if (job->kind == EW_LAYER_OPAQUE && !job->visible->style->no_lines)
        status = draw_all_lines(&fill);
    return status == EW_OVER_LIMIT
               ? EW_FAIL(error, status, "too many parts show in one tile of the picture")
               : status;
}
