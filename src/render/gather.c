/* Faces come first, nearest first, and then lines, each hiding those that follow. Last, what the
 * finished depth buffer hides is struck off. */
#include "render/gathering.h"

#define SNAPPING 0.05f /* samples by which rounding may move a vertex out of its box */

float ew_gather_fade(const ew_survey *survey, const ew_instance *instance)
{
    uint32_t step = survey->stage->selection.step;
    return step != EW_NONE && (instance->step < step || instance->is_back) ? survey->style->fade
                                                                           : 0;
}

static bool may_show(const ew_gathering *at, const ew_footprint *footprint)
{
    ew_rect rect = ew_rect_move(footprint->rect, -at->tile.left, -at->tile.top);
    ew_occlusion *occlusion = &at->gatherer->occlusion;
    return at->culling ? ew_occlusion_shows_rect(occlusion, rect, footprint->nearness)
                       : !ew_rect_is_empty(ew_rect_meet(rect, occlusion->window));
}

bool ew_box_may_show(const ew_gathering *at, const ew_box *box, float reach, ew_pull pull)
{
    if (!at->culling)
        return true;
    ew_points corners;
    ew_box_place place = ew_survey_box(&corners, at->survey, &at->placing, box, at->tile);
    if (place != EW_BOX_AHEAD)
        return place == EW_BOX_CUT_OPEN;
    return ew_occlusion_shows_box(&at->gatherer->occlusion, &corners, reach + SNAPPING, pull);
}

static const ew_clusters *enter_instance(ew_gathering *at, const ew_footprint *footprint)
{
    const ew_stage *stage = at->survey->stage;
    at->instance = &stage->instances[footprint->instance];
    at->placing = ew_survey_place(at->survey, at->instance);
    at->fade = ew_gather_fade(at->survey, at->instance);
    at->cut_open = footprint->is_cut_open || stage->is_open_shell;
    return &stage->meshes[at->instance->mesh].clusters;
}

static ew_status gather_instance(ew_gathering *at, const ew_footprint *footprint)
{
    if (!may_show(at, footprint))
        return EW_OK;
    EW_PUSH(at->gatherer->seen, &at->gatherer->arena, *footprint);
    const ew_clusters *clusters = enter_instance(at, footprint);
    for (size_t c = 0; c < clusters->faces.count; c++)
        if (ew_box_may_show(at, &clusters->faces.items[c].bounds, 0, (ew_pull){1, 0}))
            EW_TRY(ew_gather_faces(at, &clusters->faces.items[c]));
    return EW_OK;
}

static ew_status gather_faces(ew_gathering *at, ew_rect window)
{
    const ew_survey *survey = at->survey;
    uint32_t wanted = ew_survey_bands(survey, window);
    for (size_t first = 0; first < survey->count; first += EW_LANES) {
        ew_wide_bits shared = *(const ew_wide_bits *)&survey->bands[first] & (int32_t)wanted;
        ew_wide_bits meets = -(shared & 0xFFFF) & -(shared >> 16 & 0xFFFF);
        for (unsigned lanes = EW_WIDE_SIGNS(meets); lanes;)
            EW_TRY(gather_instance(at, &survey->footprints[first + ew_take_lane(&lanes)]));
    }
    return EW_OK;
}

EW_WIDE_INLINE void load_corners(ew_corners corners[3], const ew_sheet_triangle *triangles,
                                 size_t count)
{
    const ew_sheet_vertex *of[EW_LANES];
    for (size_t lane = 0; lane < EW_LANES; lane++)
        of[lane] = triangles[lane < count ? lane : 0].vertex;
#define X(lane) of[lane][k].x
#define Y(lane) of[lane][k].y
#define NEARNESS(lane) of[lane][k].nearness
    for (int k = 0; k < 3; k++)
        corners[k] = (ew_corners){EW_TO_INTS((ew_wide)EW_EACH_LANE(X) * EW_SUBSAMPLES),
                                  EW_TO_INTS((ew_wide)EW_EACH_LANE(Y) * EW_SUBSAMPLES),
                                  EW_EACH_LANE(NEARNESS)};
}

EW_WIDE_KERNEL static void strike_hidden(ew_stream *stream, ew_occlusion *occlusion)
{
    size_t kept = 0;
    for (size_t first = 0; first < stream->triangles.count; first += EW_LANES) {
        size_t rest = stream->triangles.count - first;
        ew_corners corners[3];
        load_corners(corners, &stream->triangles.items[first], rest);
        for (unsigned lanes = ew_occlusion_shows(occlusion, corners, ew_first_lanes(rest)); lanes;
             kept++) {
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

static bool is_on_bare_hole(const ew_gathering *at, const ew_line_cluster *cluster)
{
    const ew_color *own = &cluster->material->color;
    const ew_color *faces = own->source == EW_COLOR_FIXED ? own : &at->instance->color;
    return at->survey->sight.glass == EW_GLASS_BARE_HOLES && faces->face.a < 255;
}

static ew_status gather_lines(ew_gathering *at)
{
    bool with_pairs = at->survey->style->conditional == EW_CONDITIONAL_TEST;
    for (size_t i = 0; i < at->gatherer->seen.count; i++) {
        const ew_clusters *clusters = enter_instance(at, &at->gatherer->seen.items[i]);
        for (size_t c = 0; c < clusters->lines.count; c++) {
            const ew_line_cluster *cluster = &clusters->lines.items[c];
            if ((with_pairs || !cluster->sides) && !is_on_bare_hole(at, cluster))
                EW_TRY(ew_gather_lines(at, cluster));
        }
    }
    return EW_OK;
}

/* Keeps the least and the greatest of each value of a vertex, for two vertices at a time. */
EW_WIDE_KERNEL static void measure_sheet(ew_sheet *sheet, ew_rect window)
{
    ew_wide low = ew_splat(FLT_MAX), high = -low;
    for (int kind = 0; kind < EW_STREAM_COUNT; kind++)
        for (size_t i = 0; i < sheet->streams[kind].triangles.count; i++) {
            const ew_sheet_vertex *vertex = sheet->streams[kind].triangles.items[i].vertex;
            ew_wide first = *(const ew_wide *)&vertex[0], last = *(const ew_wide *)&vertex[1];
            low = ew_wide_min(low, ew_wide_min(first, last));
            high = ew_wide_max(high, ew_wide_max(first, last));
        }
    ew_box box = ew_box_join((ew_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}},
                             (ew_box){{low[4], low[5], low[6]}, {high[4], high[5], high[6]}});
    if (ew_box_is_empty(box))
        return;
    sheet->drawn = ew_rect_meet(window, (ew_rect){(int32_t)box.min.x, (int32_t)box.min.y,
                                                  (int32_t)box.max.x + 1, (int32_t)box.max.y + 1});
    sheet->farthest = box.min.z;
    sheet->nearest = box.max.z;
}

static void empty_sheet(ew_gatherer *gatherer)
{
    ew_arena_reset(&gatherer->arena);
    gatherer->sheet = (ew_sheet){.least_glass_alpha = 255};
    gatherer->seen.items = NULL;
    gatherer->seen.count = gatherer->seen.capacity = 0;
}

ew_status ew_gather(ew_gatherer *gatherer, const ew_survey *survey, ew_rect tile, ew_rect window)
{
    const ew_lens *lens = survey->lens;
    ew_gathering at = {gatherer,
                       survey,
                       lens,
                       tile,
                       (lens->width - 2 * tile.left) * (EW_SUBSAMPLES / 2),
                       (lens->height - 2 * tile.top) * (EW_SUBSAMPLES / 2),
                       .culling = !survey->style->no_culling};
    empty_sheet(gatherer);
    window = ew_rect_meet(window, tile);
    if (ew_rect_is_empty(window))
        return EW_OK;
    ew_rect own_window = ew_rect_move(window, -tile.left, -tile.top);
    ew_occlusion_clear(&gatherer->occlusion, own_window, lens);
    EW_TRY(gather_faces(&at, window));
    if (!survey->style->no_lines)
        EW_TRY(gather_lines(&at));
    for (int kind = 0; at.culling && kind < EW_STREAM_COUNT; kind++)
        if (kind != EW_STREAM_FAINT_LINES) /* where there are many, little is added after them */
            strike_hidden(&gatherer->sheet.streams[kind], &gatherer->occlusion);
    measure_sheet(&gatherer->sheet, own_window);
    return EW_OK;
}
