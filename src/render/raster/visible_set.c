#include "render/raster/visible_set.h"

#include "scene/placements.h"

#include <string.h>

#define SORTING_BUCKETS_EACH 2
#define MAX_SORTING_BUCKETS 65536

ew_placing ew_visible_set_place(const ew_visible_set *visible, const ew_instance *instance)
{
    const float *plane = visible->sight.clip_plane;
    ew_placing placing = {ew_affine_multiply(&visible->to_eye, &instance->matrix)};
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

EW_SIMD_INLINE ew_f32x8 by_bit(int bit, float set, float clear)
{
    return ew_choose(((ew_i32x8){0, 1, 2, 3, 4, 5, 6, 7} & bit) != 0, ew_splat(set),
                     ew_splat(clear));
}

EW_SIMD_KERNEL static ew_box_place project_box(ew_vec3x8 *out, const ew_viewport *viewport,
                                               const ew_placing *placing, const ew_box *box,
                                               ew_rect tile)
{
    const ew_camera *camera = &viewport->camera;
    ew_vec3x8 corners = {by_bit(1, box->max.x, box->min.x), by_bit(2, box->max.y, box->min.y),
                         by_bit(4, box->max.z, box->min.z)};
    ew_f32x8 depth = -ew_f32x8_row(&corners, placing->to_eye.row[2]);
    if (!ew_any(depth <= camera->far) || !ew_any(depth >= camera->near) ||
        !ew_any(ew_f32x8_row(&corners, placing->clip_plane) >= 0))
        return EW_BOX_OUT;
    if (ew_any(depth < camera->near))
        return EW_BOX_CUT_OPEN;
    ew_f32x8 q = 1 / (camera->ortho ? ew_splat(1) : depth), scale = q * viewport->focal;
    out->x =
        0.5f * viewport->width - tile.left + ew_f32x8_row(&corners, placing->to_eye.row[0]) * scale;
    out->y =
        0.5f * viewport->height - tile.top - ew_f32x8_row(&corners, placing->to_eye.row[1]) * scale;
    out->z = (camera->ortho ? depth : q) * viewport->gain + viewport->offset;
    return EW_BOX_AHEAD;
}

ew_box_place ew_visible_set_box(ew_vec3x8 *corners, const ew_visible_set *visible,
                                const ew_placing *placing, const ew_box *box, ew_rect tile)
{
    return project_box(corners, visible->viewport, placing, box, tile);
}

/* The rectangle is empty when the box is out of view. */
EW_SIMD_KERNEL static ew_footprint footprint_of(const ew_visible_set *visible,
                                                const ew_placing *placing, const ew_box *box)
{
    const ew_viewport *viewport = visible->viewport;
    ew_rect picture = {0, 0, viewport->width, viewport->height};
    ew_vec3x8 corners;
    ew_box_place place = project_box(&corners, viewport, placing, box, picture);
    if (place != EW_BOX_AHEAD)
        return place == EW_BOX_OUT ? (ew_footprint){0} : (ew_footprint){picture, 1};
    float reach = EW_LINE_REACH * visible->half_line;
    return (ew_footprint){{to_sample(-ew_largest(-corners.x) - reach, viewport->width),
                           to_sample(-ew_largest(-corners.y) - reach, viewport->height),
                           to_sample(ew_largest(corners.x) + reach + 1, viewport->width),
                           to_sample(ew_largest(corners.y) + reach + 1, viewport->height)},
                          visible->line_bias.gain * ew_largest(corners.z) +
                              visible->line_bias.offset};
}

static uint32_t bands_between(int32_t first, int32_t end, int32_t side)
{
    float scale = 15.99f / side;
    return (2u << (int)((end - 1) * scale)) - (1u << (int)(first * scale));
}

uint32_t ew_visible_set_bands(const ew_visible_set *visible, ew_rect rect)
{
    return bands_between(rect.left, rect.right, visible->viewport->width) |
           bands_between(rect.top, rect.bottom, visible->viewport->height) << 16;
}

static size_t bucket_of(const ew_footprint *footprint, size_t bucket_count)
{
    return (size_t)(ew_min(ew_max(1 - footprint->reversed_z, 0), 1) * (float)(bucket_count - 1));
}

/* Nearest first, roughly: the order matters to speed alone. */
static ew_status sort_footprints(ew_visible_set *visible, const ew_footprint *unsorted,
                                 ew_arena *arena)
{
    size_t bucket_count = SORTING_BUCKETS_EACH * visible->count + 256;
    bucket_count = bucket_count < MAX_SORTING_BUCKETS ? bucket_count : MAX_SORTING_BUCKETS;
    uint32_t *starts;
    EW_NEW_ZEROED(starts, arena, bucket_count + 1);
    for (size_t i = 0; i < visible->count; i++)
        starts[bucket_of(&unsorted[i], bucket_count) + 1]++;
    for (size_t b = 0; b < bucket_count; b++)
        starts[b + 1] += starts[b];
    for (size_t i = 0; i < visible->count; i++)
        visible->footprints[starts[bucket_of(&unsorted[i], bucket_count)]++] = unsorted[i];
    for (size_t i = 0; i < visible->count; i++)
        visible->bands[i] = ew_visible_set_bands(visible, visible->footprints[i].rect);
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

static size_t count_candidates(const ew_visible_set *visible)
{
    return visible->sight.only ? visible->sight.only_count : visible->stage->list.count;
}

static ew_status list_footprints(ew_visible_set *visible, ew_arena *arena)
{
    const ew_stage *stage = visible->stage;
    ew_footprint *found;
    EW_NEW(found, arena, count_candidates(visible));
    for (uint32_t k = 0; k < count_candidates(visible); k++) {
        uint32_t i = visible->sight.only ? visible->sight.only[k] : k;
        const ew_instance *instance = &stage->list.items[i];
        const ew_box *bounds = &stage->meshes[instance->mesh].clusters.bounds;
        if (!ew_instance_shows(instance, stage->list.selection.step) || ew_box_is_empty(*bounds) ||
            (visible->sight.left_out && visible->sight.left_out[i]))
            continue;
        ew_placing placing = ew_visible_set_place(visible, instance);
        ew_footprint footprint = footprint_of(visible, &placing, bounds);
        if (ew_rect_is_empty(footprint.rect))
            continue;
        footprint.instance = i;
        footprint.is_cut_open =
            footprint.reversed_z == 1 && reaches_near_plane(&stage->model->meshes[instance->mesh],
                                                            &placing, &visible->viewport->camera);
        found[visible->count++] = footprint;
    }
    return sort_footprints(visible, found, arena);
}

ew_status ew_visible_set_make(ew_visible_set *visible, const ew_stage *stage,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_sight *sight, ew_arena *arena)
{
    *visible = (ew_visible_set){stage, viewport, style, *sight,
                                ew_affine_multiply(&viewport->camera.to_eye, &sight->warp)};
    float width = ew_style_line_width(style, viewport->camera.width, viewport->camera.height);
    visible->half_line = style->no_lines ? 0 : ew_max(width * viewport->factor, 1) / 2;
    visible->line_bias =
        ew_viewport_depth_bias(viewport, EW_CONDITIONAL_DEPTH_BIAS * visible->half_line + 0.05f);
    EW_NEW(visible->footprints, arena, count_candidates(visible));
    EW_NEW_ZEROED(visible->bands, arena, count_candidates(visible) + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    ew_status status = list_footprints(visible, arena);
    ew_arena_rewind(arena, mark);
    return status;
}
