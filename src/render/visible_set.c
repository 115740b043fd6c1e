/* Projects the eight corners of each AABB as one vector, and radix-sorts what is in view. */
#include "render/visible_set.h"

#include "base/f32xn.h"
#include "base/sort.h"
#include "scene/color.h"
#include "scene/material.h"
#include "scene/visitor.h"

#include <assert.h>

/* Lines are thinned until they ink no more than this share of a surface. */
#define MOST_INK 0.15f
#define FAINTEST 0.2f /* samples */

#define FEWEST_FREEFORM_PAIRS 1000
#define PAIRS_PER_CREASE 20
#define FREEFORM_WIDENING 1.5f /* since only the outer half of an outline shows */

#define LAST_BIN 127
#define INSTANCES_PER_TASK 4096

/* Whether the view leaves an instance's glass to the transparent layers. */
static bool blends_glass(const ew_visible_set *visible, const ew_instance *instance)
{
    return visible->view.glass == EW_GLASS_BLENDED ||
           (visible->view.glass == EW_GLASS_SOLID_IF_NEW && !ew_is_new(visible, instance));
}

ew_run_rules ew_rules_of(const ew_visible_set *visible, const ew_instance *instance, uint32_t run,
                         bool is_cut_open)
{
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[instance->mesh];
    const ew_material *material = &mesh->runs[run].material;
    const ew_pbr *pbr = ew_run_pbr(mesh, &mesh->runs[run]);
    uint8_t alpha =
        (material->color.source == EW_COLOR_FIXED ? material->color : instance->color).face.a;
    bool is_glass = alpha < 255 || (pbr && pbr->alpha_mode == EW_ALPHA_BLEND);
    bool shows_through = is_glass || (pbr && pbr->alpha_mode == EW_ALPHA_MASK);
    bool is_masked = (visible->view.glass >= EW_GLASS_SOLID ? is_glass && alpha : shows_through) &&
                     !blends_glass(visible, instance);
    bool is_inexact =
        visible->style->shading == EW_SHADING_NONE && ew_is_sticker_rim(visible, instance, run);
    return (ew_run_rules){.has_faces = alpha || is_masked || (!pbr && material->texture != EW_NONE),
                          .is_transparent = shows_through && !is_masked,
                          .is_masked = is_masked,
                          .two_sided = material->flags & EW_TWO_SIDED ||
                                       visible->style->two_sided || is_masked ||
                                       (is_cut_open && !is_glass),
                          .has_lines = !visible->style->no_lines && !is_inexact &&
                                       (is_glass ? visible->view.glass != EW_GLASS_MASKED_NO_LINES
                                                 : !visible->view.rims_glass)};
}

uint32_t ew_class_of_rules(const ew_visible_set *visible, const ew_instance *instance,
                           bool is_cut_open)
{
    uint8_t alpha = instance->color.face.a;
    return (uint32_t)(blends_glass(visible, instance) << 3 | is_cut_open << 2 | (alpha == 0) << 1 |
                      (alpha < 255));
}

/* A view of only some instances is made within a tile, when all threads are busy. */
ew_status ew_visible_set_run(const ew_visible_set *visible, ew_stretch_task *task, void *context,
                             size_t count)
{
    return ew_run_stretches(task, context, count, INSTANCES_PER_TASK,
                            visible->view.only ? 1 : visible->raster_scene->threads);
}

float ew_fade_of(const ew_visible_set *visible, const ew_instance *instance)
{
    uint32_t step = visible->raster_scene->list.selection.step;
    return step != EW_NONE && !ew_is_new(visible, instance) ? visible->style->fade : 0;
}

ew_model_view ew_model_view_of(const ew_visible_set *visible, const ew_instance *instance)
{
    const float *plane = visible->view.clip_plane;
    ew_model_view model_view = {ew_affine_multiply(&visible->to_eye, &instance->matrix)};
    const float(*rows)[4] = instance->matrix.row;
    for (int c = 0; c < 4; c++)
        model_view.clip_plane[c] = plane[0] * rows[0][c] + plane[1] * rows[1][c] +
                                   plane[2] * rows[2][c] + (c == 3 ? plane[3] : 0);
    return model_view;
}

/* The rectangle is empty when the box is out of view. */
EW_SIMD_KERNEL static ew_screen_bounds
screen_bounds_of(const ew_visible_set *visible, const ew_model_view *model_view, const ew_box *box)
{
    const ew_viewport *viewport = visible->viewport;
    ew_rect picture = {0, 0, viewport->width, viewport->height};
    ew_vec3x8 corners;
    ew_box_clip place = ew_project_box(&corners, viewport, model_view, box, picture);
    if (place == EW_BOX_OUTSIDE)
        return (ew_screen_bounds){0};
    if (place == EW_BOX_CROSSES_NEAR)
        return (ew_screen_bounds){picture, 1, visible->lines.widest};
    float nearest = ew_f32x8_reduce_max(corners.z);
    float q = viewport->camera.ortho ? 1 : (nearest - viewport->offset) / viewport->gain;
    float width = ew_min(ew_max(visible->lines.ink * q * 1.001f, visible->lines.thinnest),
                         visible->lines.widest);
    float reach = ew_line_reach(width);
    ew_depth_bias bias =
        ew_viewport_depth_bias(viewport, EW_CONDITIONAL_DEPTH_BIAS * width / 2 + EW_SNAPPING);
    return (ew_screen_bounds){
        {ew_clamp_to_grid(ew_f32x8_reduce_min(corners.x) - reach + 0.5f, viewport->width),
         ew_clamp_to_grid(ew_f32x8_reduce_min(corners.y) - reach + 0.5f, viewport->height),
         ew_clamp_to_grid(ew_f32x8_reduce_max(corners.x) + reach + 0.5f, viewport->width),
         ew_clamp_to_grid(ew_f32x8_reduce_max(corners.y) + reach + 0.5f, viewport->height)},
        bias.gain * nearest + bias.offset,
        width};
}

/* Bins are a power of two wide, so that tiles end where bins do. */
static ew_rect bins_of(const ew_viewport *viewport, ew_rect rect)
{
    int shift = 25 - __builtin_clz((uint32_t)(viewport->width | viewport->height | LAST_BIN));
    return (ew_rect){rect.left >> shift, rect.top >> shift, (rect.right - 1) >> shift,
                     (rect.bottom - 1) >> shift};
}

static uint32_t pack_bins(int32_t left, int32_t top, int32_t right, int32_t bottom)
{
    return (uint32_t)(left | top << 8 | (LAST_BIN - right) << 16 | (LAST_BIN - bottom) << 24);
}

uint32_t ew_bin_query(const ew_visible_set *visible, ew_rect rect)
{
    ew_rect bins = bins_of(visible->viewport, rect);
    return pack_bins(bins.right, bins.bottom, bins.left, bins.top) | EW_BINS_MEET;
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

/* The rectangle is empty unless it is in view. */
static ew_screen_bounds cull_instance(const ew_visible_set *visible, uint32_t index)
{
    const ew_raster_scene *raster_scene = visible->raster_scene;
    const ew_instance *instance = &raster_scene->list.items[index];
    const ew_box *bounds = &raster_scene->meshes[instance->mesh].clusters.bounds;
    if (!ew_instance_shows(instance, raster_scene->list.selection.step) ||
        ew_box_is_empty(*bounds) || (visible->view.left_out && visible->view.left_out[index]))
        return (ew_screen_bounds){0};
    ew_model_view model_view = ew_model_view_of(visible, instance);
    ew_screen_bounds on_screen = screen_bounds_of(visible, &model_view, bounds);
    on_screen.instance = index;
    on_screen.is_cut_open = raster_scene->is_open_shell ||
                            (on_screen.reversed_z == 1 &&
                             reaches_near_plane(&raster_scene->model->meshes[instance->mesh],
                                                &model_view, &visible->viewport->camera));
    return on_screen;
}

/* Both arrays have an entry for each candidate. */
typedef struct {
    ew_visible_set *visible;
    ew_screen_bounds *unsorted;
    ew_keyed *order; /* the value is EW_NONE for what is culled */
} instance_sort;

/* Front to back, roughly: depths are quantised to at most 16 bits, for two passes of the sort. */
static ew_status cull_some(void *context, size_t first, size_t end)
{
    const instance_sort *sort = context;
    const uint32_t *only = sort->visible->view.only;
    float last_key = ew_min(2 * count_candidates(sort->visible) + 255, UINT16_MAX);
    for (uint32_t k = (uint32_t)first; k < end; k++) {
        ew_screen_bounds found = sort->unsorted[k] =
            cull_instance(sort->visible, only ? only[k] : k);
        sort->order[k] = (ew_keyed){ew_min(ew_max(1 - found.reversed_z, 0), 1) * last_key,
                                    ew_rect_is_empty(found.rect) ? EW_NONE : k};
    }
    return EW_OK;
}

static ew_status list_some(void *context, size_t first, size_t end)
{
    const instance_sort *sort = context;
    ew_visible_set *visible = sort->visible;
    for (size_t i = first; i < end; i++) {
        visible->items[i] = sort->unsorted[sort->order[i].value];
        ew_rect bins = bins_of(visible->viewport, visible->items[i].rect);
        visible->bins[i] = pack_bins(bins.left, bins.top, bins.right, bins.bottom);
    }
    return EW_OK;
}

static ew_status cull_instances(ew_visible_set *visible, ew_arena *arena)
{
    size_t count = count_candidates(visible);
    instance_sort sort = {visible};
    EW_NEW(sort.unsorted, arena, count);
    EW_NEW(sort.order, arena, count);
    EW_TRY(ew_visible_set_run(visible, cull_some, &sort, count));
    for (size_t k = 0; k < count; k++)
        if (sort.order[k].value != EW_NONE)
            sort.order[visible->count++] = sort.order[k];
    EW_TRY(ew_sort_keyed(sort.order, visible->count, arena));
    return ew_visible_set_run(visible, list_some, &sort, visible->count);
}

/* A scan or a sculpt: many facets, and hardly a crease. */
static bool is_freeform(const ew_model *model)
{
    const ew_totals *totals = &model->totals;
    return (model->flags & (EW_DENOISED | EW_EXPORTED_LDRAW)) == EW_DENOISED && !totals->lines &&
           totals->pairs > FEWEST_FREEFORM_PAIRS + PAIRS_PER_CREASE * totals->creases;
}

static ew_line_widths line_widths(const ew_visible_set *visible)
{
    const ew_viewport *viewport = visible->viewport;
    float widest =
        ew_style_line_width(visible->style, viewport->camera.width, viewport->camera.height) *
        viewport->factor;
    float feather =
        viewport->factor > 1 && visible->style->shading != EW_SHADING_NONE ? EW_FEATHER : 0;
    if (visible->style->line_width || visible->style->no_lines)
        return (ew_line_widths){0, widest, widest, feather};
    if (is_freeform(visible->raster_scene->model))
        widest *= FREEFORM_WIDENING;
    /* With one sample a pixel, a line is there in its own colour or not at all. */
    return (ew_line_widths){
        ew_min(MOST_INK * visible->raster_scene->line_spacing * viewport->focal, FLT_MAX),
        viewport->factor > 1 ? FAINTEST : 1, widest, feather};
}

ew_status ew_visible_set_make(ew_visible_set *visible, const ew_raster_scene *raster_scene,
                              const ew_viewport *viewport, const ew_render_style *style,
                              const ew_raster_view *view, ew_arena *arena)
{
    assert(raster_scene->model && viewport->factor > 0);
    *visible = (ew_visible_set){raster_scene, viewport, style, *view,
                                ew_affine_multiply(&viewport->camera.to_eye, &view->transform)};
    visible->lines = line_widths(visible);
    visible->conditional_bias =
        is_freeform(raster_scene->model) ? EW_FREEFORM_DEPTH_BIAS : EW_CONDITIONAL_DEPTH_BIAS;
    EW_NEW(visible->items, arena, count_candidates(visible));
    EW_NEW_ZEROED(visible->bins, arena, count_candidates(visible) + EW_MAX_WIDTH);
    ew_mark mark = ew_arena_mark(arena);
    ew_status status = cull_instances(visible, arena);
    ew_arena_rewind(arena, mark);
    return status;
}
