#include "render/survey.h"

#include "scene/placements.h"

#include <string.h>

#define SORTING_BUCKETS_EACH 2
#define MAX_SORTING_BUCKETS 65536

ew_placing ew_survey_place(const ew_survey *survey, const ew_instance *instance)
{
    const float *plane = survey->sight.clip_plane;
    ew_placing placing = {ew_affine_multiply(&survey->to_eye, &instance->matrix)};
    for (int c = 0; c < 4; c++)
        placing.clip_plane[c] =
            ew_dot((ew_vec3){plane[0], plane[1], plane[2]}, ew_affine_column(&instance->matrix, c));
    placing.clip_plane[3] += plane[3];
    return placing;
}

static int32_t to_sample(float position, int32_t side)
{
    return (int32_t)ew_min(ew_max(position, 0), (float)side);
}

EW_WIDE_INLINE ew_wide by_bit(int bit, float set, float clear)
{
    return ew_choose(((ew_wide_bits){0, 1, 2, 3, 4, 5, 6, 7} & bit) != 0, ew_splat(set),
                     ew_splat(clear));
}

EW_WIDE_KERNEL static ew_box_place project_box(ew_points *out, const ew_lens *lens,
                                               const ew_placing *placing, const ew_box *box,
                                               ew_rect tile)
{
    const ew_camera *camera = &lens->camera;
    ew_points corners = {by_bit(1, box->max.x, box->min.x), by_bit(2, box->max.y, box->min.y),
                         by_bit(4, box->max.z, box->min.z)};
    ew_wide depth = -ew_wide_row(&corners, placing->to_eye.row[2]);
    if (!ew_any(depth <= camera->far) || !ew_any(depth >= camera->near) ||
        !ew_any(ew_wide_row(&corners, placing->clip_plane) >= 0))
        return EW_BOX_OUT;
    if (ew_any(depth < camera->near))
        return EW_BOX_CUT_OPEN;
    ew_wide q = 1 / (camera->ortho ? ew_splat(1) : depth), scale = q * lens->focal;
    out->x = 0.5f * lens->width - tile.left + ew_wide_row(&corners, placing->to_eye.row[0]) * scale;
    out->y = 0.5f * lens->height - tile.top - ew_wide_row(&corners, placing->to_eye.row[1]) * scale;
    out->z = (camera->ortho ? depth : q) * lens->gain + lens->offset;
    return EW_BOX_AHEAD;
}

ew_box_place ew_survey_box(ew_points *corners, const ew_survey *survey, const ew_placing *placing,
                           const ew_box *box, ew_rect tile)
{
    return project_box(corners, survey->lens, placing, box, tile);
}

/* The rectangle is empty when the box is out of view. */
EW_WIDE_KERNEL static ew_footprint footprint_of(const ew_survey *survey, const ew_placing *placing,
                                                const ew_box *box)
{
    const ew_lens *lens = survey->lens;
    ew_rect picture = {0, 0, lens->width, lens->height};
    ew_points corners;
    ew_box_place place = project_box(&corners, lens, placing, box, picture);
    if (place != EW_BOX_AHEAD)
        return place == EW_BOX_OUT ? (ew_footprint){0} : (ew_footprint){picture, 1};
    float reach = EW_LINE_REACH * survey->half_line;
    return (ew_footprint){{to_sample(-ew_largest(-corners.x) - reach, lens->width),
                           to_sample(-ew_largest(-corners.y) - reach, lens->height),
                           to_sample(ew_largest(corners.x) + reach + 1, lens->width),
                           to_sample(ew_largest(corners.y) + reach + 1, lens->height)},
                          survey->line_pull.gain * ew_largest(corners.z) +
                              survey->line_pull.offset};
}

static uint32_t bands_between(int32_t first, int32_t end, int32_t side)
{
    float scale = 15.99f / side;
    return (2u << (int)((end - 1) * scale)) - (1u << (int)(first * scale));
}

uint32_t ew_survey_bands(const ew_survey *survey, ew_rect rect)
{
    return bands_between(rect.left, rect.right, survey->lens->width) |
           bands_between(rect.top, rect.bottom, survey->lens->height) << 16;
}

static size_t bucket_of(const ew_footprint *footprint, size_t bucket_count)
{
    return (size_t)(ew_min(ew_max(1 - footprint->nearness, 0), 1) * (float)(bucket_count - 1));
}

/* Nearest first, roughly: the order matters to speed alone. */
static ew_status sort_footprints(ew_survey *survey, const ew_footprint *unsorted, ew_arena *arena)
{
    size_t bucket_count = SORTING_BUCKETS_EACH * survey->count + 256;
    bucket_count = bucket_count < MAX_SORTING_BUCKETS ? bucket_count : MAX_SORTING_BUCKETS;
    uint32_t *starts;
    EW_NEW_ZEROED(starts, arena, bucket_count + 1);
    for (size_t i = 0; i < survey->count; i++)
        starts[bucket_of(&unsorted[i], bucket_count) + 1]++;
    for (size_t b = 0; b < bucket_count; b++)
        starts[b + 1] += starts[b];
    for (size_t i = 0; i < survey->count; i++)
        survey->footprints[starts[bucket_of(&unsorted[i], bucket_count)]++] = unsorted[i];
    for (size_t i = 0; i < survey->count; i++)
        survey->bands[i] = ew_survey_bands(survey, survey->footprints[i].rect);
    return EW_OK;
}

/* A fitted near plane often cuts a corner off a mesh's box, and nothing off the mesh. */
static bool reaches_near_plane(const ew_mesh *mesh, const ew_placing *placing,
                               const ew_camera *camera)
{
    ew_vec3 to_eye = ew_affine_row(&placing->to_eye, 2);
    float plane = -camera->near - placing->to_eye.row[2][3];
    for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
        if (ew_dot(to_eye, mesh->positions[i]) > plane)
            return true;
    return false;
}

static size_t count_candidates(const ew_survey *survey)
{
    return survey->sight.only ? survey->sight.only_count : survey->stage->instance_count;
}

static ew_status list_footprints(ew_survey *survey, ew_arena *arena)
{
    const ew_stage *stage = survey->stage;
    ew_footprint *found;
    EW_NEW(found, arena, count_candidates(survey));
    for (uint32_t k = 0; k < count_candidates(survey); k++) {
        uint32_t i = survey->sight.only ? survey->sight.only[k] : k;
        const ew_instance *instance = &stage->instances[i];
        const ew_box *bounds = &stage->meshes[instance->mesh].clusters.bounds;
        if (!ew_instance_shows(instance, stage->selection.step) || ew_box_is_empty(*bounds) ||
            (survey->sight.left_out && survey->sight.left_out[i]))
            continue;
        ew_placing placing = ew_survey_place(survey, instance);
        ew_footprint footprint = footprint_of(survey, &placing, bounds);
        if (ew_rect_is_empty(footprint.rect))
            continue;
        footprint.instance = i;
        footprint.is_cut_open =
            footprint.nearness == 1 && reaches_near_plane(&stage->model->meshes[instance->mesh],
                                                          &placing, &survey->lens->camera);
        found[survey->count++] = footprint;
    }
    return sort_footprints(survey, found, arena);
}

ew_status ew_survey_make(ew_survey *survey, const ew_stage *stage, const ew_lens *lens,
                         const ew_render_style *style, const ew_sight *sight, ew_arena *arena)
{
    *survey = (ew_survey){stage, lens, style, *sight,
                          ew_affine_multiply(&lens->camera.to_eye, &sight->warp)};
    float width = ew_style_line_width(style, lens->camera.width, lens->camera.height);
    survey->half_line = style->no_lines ? 0 : ew_max(width * lens->factor, 1) / 2;
    survey->line_pull = ew_lens_pull(lens, EW_CONDITIONAL_PULL * survey->half_line + 0.05f);
    EW_NEW(survey->footprints, arena, count_candidates(survey));
    EW_NEW_ZEROED(survey->bands, arena, count_candidates(survey) + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    ew_status status = list_footprints(survey, arena);
    ew_arena_rewind(arena, mark);
    return status;
}
