/* Faces come first, nearest first, and then lines, each hiding those that follow. Last, what the
 * finished depth buffer hides is struck off. */
#include "render/raster/instance.h"

#define SNAPPING 0.05f /* samples by which rounding may move a vertex out of its box */

float ew_rasterise_fade(const ew_visible_set *visible, const ew_instance *instance)
{
    uint32_t step = visible->stage->list.selection.step;
    return step != EW_NONE && (instance->step < step || instance->is_back) ? visible->style->fade
                                                                           : 0;
}

static bool may_show(const ew_raster_instance *at, const ew_footprint *footprint)
{
    ew_rect rect = ew_rect_move(footprint->rect, -at->tile.left, -at->tile.top);
    ew_depth_buffer *depth_buffer = &at->rasteriser->depth_buffer;
    return at->culling ? ew_depth_buffer_shows_rect(depth_buffer, rect, footprint->reversed_z)
                       : !ew_rect_is_empty(ew_rect_meet(rect, depth_buffer->window));
}

bool ew_box_may_show(const ew_raster_instance *at, const ew_box *box, float reach,
                     ew_depth_bias bias)
{
    if (!at->culling)
        return true;
    ew_vec3x8 corners;
    ew_box_place place = ew_visible_set_box(&corners, at->visible, &at->placing, box, at->tile);
    if (place != EW_BOX_AHEAD)
        return place == EW_BOX_CUT_OPEN;
    return ew_depth_buffer_shows_box(&at->rasteriser->depth_buffer, &corners, reach + SNAPPING,
                                     bias);
}

static const ew_clusters *enter_instance(ew_raster_instance *at, const ew_footprint *footprint)
{
    const ew_stage *stage = at->visible->stage;
    at->instance = &stage->list.items[footprint->instance];
    at->placing = ew_visible_set_place(at->visible, at->instance);
    at->fade = ew_rasterise_fade(at->visible, at->instance);
    at->cut_open = footprint->is_cut_open || stage->is_open_shell;
    return &stage->meshes[at->instance->mesh].clusters;
}

static ew_status gather_instance(ew_raster_instance *at, const ew_footprint *footprint)
{
    if (!may_show(at, footprint))
        return EW_OK;
    EW_PUSH(at->rasteriser->seen, &at->rasteriser->arena, *footprint);
    const ew_clusters *clusters = enter_instance(at, footprint);
    for (size_t c = 0; c < clusters->faces.count; c++)
        if (ew_box_may_show(at, &clusters->faces.items[c].bounds, 0, (ew_depth_bias){1, 0}))
            EW_TRY(ew_rasterise_faces(at, &clusters->faces.items[c]));
    return EW_OK;
}

static ew_status gather_faces(ew_raster_instance *at, ew_rect window)
{
    const ew_visible_set *visible = at->visible;
    uint32_t wanted = ew_visible_set_bands(visible, window);
    for (size_t first = 0; first < visible->count; first += EW_LANES) {
        ew_i32x8 shared = *(const ew_i32x8 *)&visible->bands[first] & (int32_t)wanted;
        ew_i32x8 meets = -(shared & 0xFFFF) & -(shared >> 16 & 0xFFFF);
        for (unsigned lanes = EW_F32X8_SIGNS(meets); lanes;)
            EW_TRY(gather_instance(at, &visible->footprints[first + ew_take_lane(&lanes)]));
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
#define NEARNESS(lane) of[lane][k].reversed_z
    for (int k = 0; k < 3; k++)
        corners[k] = (ew_raster_vertices){EW_TO_INTS((ew_f32x8)EW_EACH_LANE(X) * EW_SUBSAMPLES),
                                          EW_TO_INTS((ew_f32x8)EW_EACH_LANE(Y) * EW_SUBSAMPLES),
                                          EW_EACH_LANE(NEARNESS)};
}

EW_SIMD_KERNEL static void strike_hidden(ew_stream *stream, ew_depth_buffer *depth_buffer)
{
    size_t kept = 0;
    for (size_t first = 0; first < stream->triangles.count; first += EW_LANES) {
        size_t rest = stream->triangles.count - first;
        ew_raster_vertices corners[3];
        load_corners(corners, &stream->triangles.items[first], rest);
        for (unsigned lanes = ew_depth_buffer_shows(depth_buffer, corners, ew_first_lanes(rest));
             lanes; kept++) {
            size_t i = first + ew_take_lane(&lanes);
            stream->triangles.items[kept] = stream->triangles.items[i];
            if (stream->maps.count) {
                stream->mappings.items[kept] = stream->mappings.items[i];
                stream->maps.items[kept] = stream->maps.items[i];
            }
        }
    }
    stream->triangles.count = kept;
    if (stream->maps.count)
        stream->mappings.count = stream->maps.count = kept;
}

static bool is_on_bare_hole(const ew_raster_instance *at, const ew_line_cluster *cluster)
{
    const ew_color *own = &cluster->material->color;
    const ew_color *faces = own->source == EW_COLOR_FIXED ? own : &at->instance->color;
    return at->visible->sight.glass == EW_GLASS_BARE_HOLES && faces->face.a < 255;
}

static ew_status gather_lines(ew_raster_instance *at)
{
    bool with_pairs = at->visible->style->conditional == EW_CONDITIONAL_TEST;
    for (size_t i = 0; i < at->rasteriser->seen.count; i++) {
        const ew_clusters *clusters = enter_instance(at, &at->rasteriser->seen.items[i]);
        for (size_t c = 0; c < clusters->lines.count; c++) {
            const ew_line_cluster *cluster = &clusters->lines.items[c];
            if ((with_pairs || !cluster->sides) && !is_on_bare_hole(at, cluster))
                EW_TRY(ew_rasterise_lines(at, cluster));
        }
    }
    return EW_OK;
}

/* Keeps the least and the greatest of each value of a vertex, for two vertices at a time. */
EW_SIMD_KERNEL static void measure_sheet(ew_draw_list *draw_list, ew_rect window)
{
    ew_f32x8 low = ew_splat(FLT_MAX), high = -low;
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
        ew_rect_meet(window, (ew_rect){(int32_t)box.min.x, (int32_t)box.min.y,
                                       (int32_t)box.max.x + 1, (int32_t)box.max.y + 1});
    draw_list->farthest = box.min.z;
    draw_list->nearest = box.max.z;
}

static void empty_sheet(ew_rasteriser *rasteriser)
{
    ew_arena_reset(&rasteriser->arena);
    rasteriser->draw_list = (ew_draw_list){.least_glass_alpha = 255};
    rasteriser->seen.items = NULL;
    rasteriser->seen.count = rasteriser->seen.capacity = 0;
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
    empty_sheet(rasteriser);
    window = ew_rect_meet(window, tile);
    if (ew_rect_is_empty(window))
        return EW_OK;
    ew_rect own_window = ew_rect_move(window, -tile.left, -tile.top);
    ew_depth_buffer_clear(&rasteriser->depth_buffer, own_window, viewport);
    EW_TRY(gather_faces(&at, window));
    if (!visible->style->no_lines)
        EW_TRY(gather_lines(&at));
    for (int kind = 0; at.culling && kind < EW_STREAM_COUNT; kind++)
        if (kind != EW_STREAM_FAINT_LINES) /* where there are many, little is added after them */
            strike_hidden(&rasteriser->draw_list.streams[kind], &rasteriser->depth_buffer);
    measure_sheet(&rasteriser->draw_list, own_window);
    return EW_OK;
}
