/* Projects the eight corners of each AABB as one vector, and radix-sorts what is in view. */
#include "render/raster/visible_set.h"

#include "base/sort.h"
#include "scene/visitor.h"

#include <assert.h>

ew_model_view ew_model_view_of(const ew_visible_set *visible, const ew_instance *instance)
{
    const float *plane = visible->view.clip_plane;
    ew_model_view model_view = {ew_affine_multiply(&visible->to_eye, &instance->matrix)};
    for (int c = 0; c < 4; c++)
        model_view.clip_plane[c] =
            ew_dot((ew_vec3){plane[0], plane[1], plane[2]}, ew_affine_column(&instance->matrix, c));
    model_view.clip_plane[3] += plane[3];
    return model_view;
}

static int32_t to_sample(float position, int32_t side)
{
    return (int32_t)ew_min(ew_max(position, 0), (float)side);
}

EW_SIMD_INLINE ew_f32x8 by_bit(int bit, float set, float clear)
{
    return ew_f32x8_select((EW_LANE_NUMBERS & bit) != 0, ew_f32x8_splat(set),
                           ew_f32x8_splat(clear));
}

EW_SIMD_KERNEL ew_box_clip ew_project_box(ew_vec3x8 *out, const ew_viewport *viewport,
                                          const ew_model_view *model_view, const ew_box *box,
                                          ew_rect tile)
{
    const ew_camera *camera = &viewport->camera;
    ew_vec3x8 corners = {by_bit(1, box->max.x, box->min.x), by_bit(2, box->max.y, box->min.y),
                         by_bit(4, box->max.z, box->min.z)};
    ew_f32x8 depth = -ew_vec3x8_dot_row(&corners, model_view->to_eye.row[2]);
    if (!ew_i32x8_any(depth <= camera->far) || !ew_i32x8_any(depth >= camera->near) ||
        !ew_i32x8_any(ew_vec3x8_dot_row(&corners, model_view->clip_plane) >= 0))
        return EW_BOX_OUTSIDE;
    if (ew_i32x8_any(depth < camera->near))
        return EW_BOX_CROSSES_NEAR;
    ew_f32x8 q = 1 / (camera->ortho ? ew_f32x8_splat(1) : depth), scale = q * viewport->focal;
    out->x = 0.5f * viewport->width - tile.left +
             ew_vec3x8_dot_row(&corners, model_view->to_eye.row[0]) * scale;
    out->y = 0.5f * viewport->height - tile.top -
             ew_vec3x8_dot_row(&corners, model_view->to_eye.row[1]) * scale;
    out->z = (camera->ortho ? depth : q) * viewport->gain + viewport->offset;
    return EW_BOX_IN_FRONT;
}

/* The rectangle is empty when the box is out of view. */
EW_SIMD_KERNEL static ew_screen_bounds
screen_bounds_of(const ew_visible_set *visible, const ew_model_view *model_view, const ew_box *box)
{
    const ew_viewport *viewport = visible->viewport;
    ew_rect picture = {0, 0, viewport->width, viewport->height};
    ew_vec3x8 corners;
    ew_box_clip place = ew_project_box(&corners, viewport, model_view, box, picture);
    if (place != EW_BOX_IN_FRONT)
        return place == EW_BOX_OUTSIDE ? (ew_screen_bounds){0} : (ew_screen_bounds){picture, 1};
    float reach = EW_LINE_REACH * visible->half_line_width;
    return (ew_screen_bounds){
        {to_sample(ew_f32x8_reduce_min(corners.x) - reach, viewport->width),
         to_sample(ew_f32x8_reduce_min(corners.y) - reach, viewport->height),
         to_sample(ew_f32x8_reduce_max(corners.x) + reach + 1, viewport->width),
         to_sample(ew_f32x8_reduce_max(corners.y) + reach + 1, viewport->height)},
        visible->line_bias.gain * ew_f32x8_reduce_max(corners.z) + visible->line_bias.offset};
}

static uint32_t bins_between(int32_t first, int32_t end, int32_t side)
{
    float scale = 15.99f / side;
    return (2u << (int)((end - 1) * scale)) - (1u << (int)(first * scale));
}

uint32_t ew_bin_mask(const ew_visible_set *visible, ew_rect rect)
{
    return bins_between(rect.left, rect.right, visible->viewport->width) |
           bins_between(rect.top, rect.bottom, visible->viewport->height) << 16;
}

/* Front to back, roughly: depths are quantised to at most 16 bits, for two passes of the sort. */
static ew_status sort_by_depth(ew_visible_set *visible, const ew_screen_bounds *unsorted,
                               ew_arena *arena)
{
    float last_key = ew_min(2 * visible->count + 255, UINT16_MAX);
    ew_keyed *order;
    EW_NEW(order, arena, visible->count);
    for (uint32_t i = 0; i < visible->count; i++)
        order[i] = (ew_keyed){ew_min(ew_max(1 - unsorted[i].reversed_z, 0), 1) * last_key, i};
    EW_TRY(ew_sort_keyed(order, visible->count, arena));
    for (size_t i = 0; i < visible->count; i++) {
        visible->items[i] = unsorted[order[i].value];
        visible->bin_masks[i] = ew_bin_mask(visible, visible->items[i].rect);
    }
    return EW_OK;
}

/* A fitted near plane often cuts a corner off a mesh's box, and nothing off the mesh. */
static bool reaches_near_plane(const ew_mesh *mesh, const ew_model_view *model_view,
                               const ew_camera *camera)
{
    ew_vec3 to_eye = ew_affine_row(&model_view->to_eye, 2);
    float plane = -camera->near - model_view->to_eye.row[2][3];
    for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
        if (ew_dot(to_eye, mesh->positions[i]) > plane)
            return true;
    return false;
}

static size_t count_candidates(const ew_visible_set *visible)
{
    return visible->view.only ? visible->view.only_count : visible->raster_scene->list.count;
}

static ew_status cull_instances(ew_visible_set *visible, ew_arena *arena)
{
    const ew_raster_scene *raster_scene = visible->raster_scene;
    ew_screen_bounds *found;
    EW_NEW(found, arena, count_candidates(visible));
    for (uint32_t k = 0; k < count_candidates(visible); k++) {
        uint32_t i = visible->view.only ? visible->view.only[k] : k;
        const ew_instance *instance = &raster_scene->list.items[i];
        const ew_box *bounds = &raster_scene->meshes[instance->mesh].clusters.bounds;
        if (!ew_instance_shows(instance, raster_scene->list.selection.step) ||
            ew_box_is_empty(*bounds) || (visible->view.left_out && visible->view.left_out[i]))
            continue;
        ew_model_view model_view = ew_model_view_of(visible, instance);
        ew_screen_bounds on_screen = screen_bounds_of(visible, &model_view, bounds);
        if (ew_rect_is_empty(on_screen.rect))
            continue;
        on_screen.instance = i;
        on_screen.is_cut_open = on_screen.reversed_z == 1 &&
                                reaches_near_plane(&raster_scene->model->meshes[instance->mesh],
                                                   &model_view, &visible->viewport->camera);
        found[visible->count++] = on_screen;
    }
    return sort_by_depth(visible, found, arena);
}

ew_status ew_visible_set_make(ew_visible_set *visible, const ew_raster_scene *raster_scene,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_raster_view *view, ew_arena *arena)
{
    assert(raster_scene->model && viewport->factor > 0);
    *visible = (ew_visible_set){raster_scene, viewport, style, *view,
                                ew_affine_multiply(&viewport->camera.to_eye, &view->transform)};
    float width = ew_style_line_width(style, viewport->camera.width, viewport->camera.height);
    visible->half_line_width = style->no_lines ? 0 : ew_max(width * viewport->factor, 1) / 2;
    visible->line_bias = ew_viewport_depth_bias(
        viewport, EW_CONDITIONAL_DEPTH_BIAS * visible->half_line_width + 0.05f);
    EW_NEW(visible->items, arena, count_candidates(visible));
    EW_NEW_ZEROED(visible->bin_masks, arena, count_candidates(visible) + EW_LANES);
    ew_mark mark = ew_arena_mark(arena);
    ew_status status = cull_instances(visible, arena);
    ew_arena_rewind(arena, mark);
    return status;
}
