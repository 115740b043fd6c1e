#include "render/survey.h"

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

EW_KERNEL static ew_footprint project_box(const ew_survey *survey, const ew_placing *placing,
                                          const ew_box *box)
{
    const ew_lens *lens = survey->lens;
    const ew_camera *camera = &lens->camera;
    ew_points corners = {
        ew_choose((ew_ints){0, -1, 0, -1, 0, -1, 0, -1}, ew_splat(box->max.x),
                  ew_splat(box->min.x)),
        ew_choose((ew_ints){0, 0, -1, -1, 0, 0, -1, -1}, ew_splat(box->max.y),
                  ew_splat(box->min.y)),
        ew_choose((ew_ints){0, 0, 0, 0, -1, -1, -1, -1}, ew_splat(box->max.z),
                  ew_splat(box->min.z)),
    };
    ew_floats z = ew_wide_row(&corners, placing->to_eye.row[2]);
    float least_depth = -ew_largest(z);
    if (least_depth > camera->far || !ew_any(-z >= camera->near) ||
        !ew_any(ew_wide_row(&corners, placing->clip_plane) >= 0))
        return (ew_footprint){0};
    if (least_depth < camera->near)
        return (ew_footprint){{0, 0, lens->width, lens->height}, 1};

    ew_floats scale = -lens->focal / (camera->ortho ? ew_splat(-1) : z);
    ew_floats x = 0.5f * lens->width + ew_wide_row(&corners, placing->to_eye.row[0]) * scale;
    ew_floats y = 0.5f * lens->height - ew_wide_row(&corners, placing->to_eye.row[1]) * scale;
    float room = 1.25f * survey->half_line;
    return (ew_footprint){{to_sample(-ew_largest(-x) - room, lens->width),
                           to_sample(-ew_largest(-y) - room, lens->height),
                           to_sample(ew_largest(x) + room + 1, lens->width),
                           to_sample(ew_largest(y) + room + 1, lens->height)},
                          survey->line_pull.gain * ew_nearness(lens, least_depth) +
                              survey->line_pull.offset};
}

ew_footprint ew_survey_box(const ew_survey *survey, const ew_placing *placing, const ew_box *box)
{
    return project_box(survey, placing, box);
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
    return EW_OK;
}

static ew_status list_footprints(ew_survey *survey, ew_arena *arena)
{
    const ew_stage *stage = survey->stage;
    ew_footprint *found;
    EW_NEW(found, arena, stage->instance_count);
    for (uint32_t i = 0; i < stage->instance_count; i++) {
        const ew_instance *instance = &stage->instances[i];
        const ew_box *bounds = &stage->model->meshes[instance->mesh].totals.bounds;
        if (instance->step > stage->selection.step || ew_box_is_empty(*bounds) ||
            (survey->sight.left_out && survey->sight.left_out[i]))
            continue;
        ew_placing placing = ew_survey_place(survey, instance);
        ew_footprint footprint = project_box(survey, &placing, bounds);
        footprint.instance = i;
        if (!ew_rect_is_empty(footprint.rect))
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
    EW_NEW(survey->footprints, arena, stage->instance_count);
    ew_mark mark = ew_arena_mark(arena);
    ew_status status = list_footprints(survey, arena);
    ew_arena_rewind(arena, mark);
    return status;
}
