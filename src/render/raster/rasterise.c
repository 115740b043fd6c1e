/* Faces are rasterised front to back, and then lines, each occluding what follows. A second pass
 * culls the triangles that the finished depth buffer hides. */
#include "render/raster/instance.h"

float ew_rasterise_fade(const ew_visible_set *visible, const ew_instance *instance)
{
    uint32_t step = visible->raster_scene->list.selection.step;
    return step != EW_NONE && (instance->step < step || instance->is_back) ? visible->style->fade
                                                                           : 0;
}

static bool may_show(const ew_raster_instance *at, const ew_screen_bounds *on_screen)
{
    ew_rect rect = ew_rect_move(on_screen->rect, -at->tile.left, -at->tile.top);
    ew_depth_buffer *depth_buffer = &at->rasteriser->depth_buffer;
    return at->culling ? ew_depth_buffer_test_rect(depth_buffer, rect, on_screen->reversed_z)
                       : !ew_rect_is_empty(ew_rect_intersect(rect, depth_buffer->window));
}

static const ew_clusters *enter_instance(ew_raster_instance *at, const ew_screen_bounds *on_screen)
{
    const ew_raster_scene *raster_scene = at->visible->raster_scene;
    at->instance = &raster_scene->list.items[on_screen->instance];
    at->model_view = ew_model_view_of(at->visible, at->instance);
    at->fade = ew_rasterise_fade(at->visible, at->instance);
    at->cut_open = on_screen->is_cut_open || raster_scene->is_open_shell;
    return &raster_scene->meshes[at->instance->mesh].clusters;
}

static ew_status rasterise_instance(ew_raster_instance *at, const ew_screen_bounds *on_screen)
{
    if (!may_show(at, on_screen))
        return EW_OK;
    EW_PUSH(at->rasteriser->seen, &at->rasteriser->arena, *on_screen);
    const ew_clusters *clusters = enter_instance(at, on_screen);
    for (size_t c = 0; c < clusters->faces.count; c++)
        if (ew_box_may_show(at, &clusters->faces.items[c].bounds, 0, (ew_depth_bias){1, 0}))
            EW_TRY(ew_rasterise_faces(at, &clusters->faces.items[c]));
    return EW_OK;
}

static ew_status rasterise_faces(ew_raster_instance *at, ew_rect window)
{
    const ew_visible_set *visible = at->visible;
    uint32_t wanted = ew_bin_mask(visible, window);
    for (size_t first = 0; first < visible->count; first += EW_LANES) {
        ew_i32x8 shared = *(const ew_i32x8 *)&visible->bin_masks[first] & (int32_t)wanted;
        ew_i32x8 meets = -(shared & 0xFFFF) & -(shared >> 16 & 0xFFFF);
        for (unsigned lanes = EW_F32X8_SIGNS(meets); lanes;)
            EW_TRY(rasterise_instance(at, &visible->items[first + ew_lanes_take(&lanes)]));
    }
    return EW_OK;
}

EW_SIMD_INLINE void load_corners(ew_raster_vertices corners[3], const ew_screen_triangle *triangles,
                                 size_t count)
{
    const ew_screen_vertex *of[EW_LANES];
    for (size_t lane = 0; lane < EW_LANES; lane++)
        of[lane] = triangles[lane < count ? lane : 0].vertex;
#define X(lane) of[lane][k].x
#define Y(lane) of[lane][k].y
#define Z(lane) of[lane][k].reversed_z
    for (int k = 0; k < 3; k++)
        corners[k] = (ew_raster_vertices){EW_TO_INTS((ew_f32x8)EW_EACH_LANE(X) * EW_SUBSAMPLES),
                                          EW_TO_INTS((ew_f32x8)EW_EACH_LANE(Y) * EW_SUBSAMPLES),
                                          EW_EACH_LANE(Z)};
}

EW_SIMD_KERNEL static void cull_stream(ew_vertex_stream *stream, ew_depth_buffer *depth_buffer)
{
    size_t kept = 0;
    for (size_t first = 0; first < stream->triangles.count; first += EW_LANES) {
        size_t rest = stream->triangles.count - first;
        ew_raster_vertices corners[3];
        load_corners(corners, &stream->triangles.items[first], rest);
        unsigned lanes = ew_lanes_first(rest);
        for (lanes = ew_depth_buffer_test_triangles(depth_buffer, corners, lanes, false); lanes;
             kept++) {
            size_t i = first + ew_lanes_take(&lanes);
            stream->triangles.items[kept] = stream->triangles.items[i];
            if (stream->maps.count) {
                stream->texture_coords.items[kept] = stream->texture_coords.items[i];
                stream->maps.items[kept] = stream->maps.items[i];
            }
        }
    }
    stream->triangles.count = kept;
    if (stream->maps.count)
        stream->texture_coords.count = stream->maps.count = kept;
}

static bool is_masked_out(const ew_raster_instance *at, const ew_line_cluster *cluster)
{
    const ew_color *own = &cluster->material->color;
    const ew_color *faces = own->source == EW_COLOR_FIXED ? own : &at->instance->color;
    return at->visible->view.glass == EW_GLASS_MASKED_NO_LINES && faces->face.a < 255;
}

static ew_status rasterise_lines(ew_raster_instance *at)
{
    bool with_pairs = at->visible->style->conditional == EW_CONDITIONAL_TEST;
    for (size_t i = 0; i < at->rasteriser->seen.count; i++) {
        const ew_clusters *clusters = enter_instance(at, &at->rasteriser->seen.items[i]);
        for (size_t c = 0; c < clusters->lines.count; c++) {
            const ew_line_cluster *cluster = &clusters->lines.items[c];
            if ((with_pairs || !cluster->sides) && !is_masked_out(at, cluster))
                EW_TRY(ew_rasterise_lines(at, cluster));
        }
    }
    return EW_OK;
}

/* The AABB of all vertices, two at a time. */
EW_SIMD_KERNEL static void bound_draw_list(ew_draw_list *draw_list, ew_rect window)
{
    ew_f32x8 low = ew_f32x8_splat(FLT_MAX), high = -low;
    for (int kind = 0; kind < EW_STREAM_COUNT; kind++)
        for (size_t i = 0; i < draw_list->streams[kind].triangles.count; i++) {
            const ew_screen_vertex *vertex = draw_list->streams[kind].triangles.items[i].vertex;
            ew_f32x8 first = *(const ew_f32x8 *)&vertex[0], last = *(const ew_f32x8 *)&vertex[1];
            low = ew_f32x8_min(low, ew_f32x8_min(first, last));
            high = ew_f32x8_max(high, ew_f32x8_max(first, last));
        }
    ew_box box = ew_box_join((ew_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}},
                             (ew_box){{low[4], low[5], low[6]}, {high[4], high[5], high[6]}});
    if (ew_box_is_empty(box))
        return;
    draw_list->drawn =
        ew_rect_intersect(window, (ew_rect){(int32_t)box.min.x, (int32_t)box.min.y,
                                            (int32_t)box.max.x + 1, (int32_t)box.max.y + 1});
    draw_list->farthest = box.min.z;
    draw_list->nearest = box.max.z;
}

ew_status ew_rasterise(ew_rasteriser *rasteriser, const ew_visible_set *visible, ew_rect tile,
                       ew_rect window)
{
    const ew_viewport *viewport = visible->viewport;
    ew_raster_instance at = {rasteriser,
                             visible,
                             viewport,
                             tile,
                             (viewport->width - 2 * tile.left) * (EW_SUBSAMPLES / 2),
                             (viewport->height - 2 * tile.top) * (EW_SUBSAMPLES / 2),
                             .culling = !rasteriser->no_culling};
    ew_arena_reset(&rasteriser->arena);
    rasteriser->draw_list = (ew_draw_list){.least_alpha = 255};
    memset(&rasteriser->seen, 0, sizeof rasteriser->seen);
    window = ew_rect_intersect(window, tile);
    if (ew_rect_is_empty(window))
        return EW_OK;
    ew_rect own_window = ew_rect_move(window, -tile.left, -tile.top);
    ew_depth_buffer_clear(&rasteriser->depth_buffer, own_window, viewport);
    EW_TRY(rasterise_faces(&at, window));
    if (!visible->style->no_lines)
        EW_TRY(rasterise_lines(&at));
    for (int kind = 0; at.culling && kind < EW_STREAM_COUNT; kind++)
        if (kind != EW_STREAM_FAINT_LINES) /* where there are many, little is added after them */
            cull_stream(&rasteriser->draw_list.streams[kind], &rasteriser->depth_buffer);
    bound_draw_list(&rasteriser->draw_list, own_window);
    return EW_OK;
}
