/* Radix-sorts lines by mesh, and transparent faces by instance. Opaque faces are dealt into waves,
 * the best occluders first, and each wave is sorted by mesh. */
#include "render/gl/plan.h"

#include "base/sort.h"

#define MOST_LINE_DRAWS 0xFFFFFF /* a line's number shares its word with an opacity */
#define MESH_BITS 28

static const ew_instance *instance_of(const ew_visible_set *visible, uint32_t item)
{
    return &visible->raster_scene->list.items[visible->items[item].instance];
}

static const ew_mesh *mesh_of(const ew_visible_set *visible, uint32_t item)
{
    return &visible->raster_scene->model->meshes[instance_of(visible, item)->mesh];
}

static bool is_mirrored(const ew_visible_set *visible, uint32_t item)
{
    return (ew_determinant(&visible->to_eye) < 0) !=
           (ew_determinant(&instance_of(visible, item)->matrix) < 0);
}

/* Low for what covers much of the screen with few triangles. */
static uint32_t cost_of_cover(const ew_visible_set *visible, uint32_t item)
{
    float area = (float)ew_rect_area(visible->items[item].rect);
    float cost = (float)mesh_of(visible, item)->triangle_count / area;
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits >> 16;
}

/* Keys the items by wave, mesh and handedness. */
static ew_status key_by_wave(ew_keyed *order, size_t count, const ew_visible_set *visible,
                             ew_arena *arena)
{
    uint64_t total = 1, so_far = 0;
    for (ew_keyed *at = order; at < order + count; at++) {
        at->key = cost_of_cover(visible, at->value);
        total += mesh_of(visible, at->value)->triangle_count;
    }
    EW_TRY(ew_sort_keyed(order, count, arena));
    for (ew_keyed *at = order; at < order + count; at++) {
        /* Each wave has as many triangles as all before it. */
        uint32_t wave = 0;
        while (so_far << (EW_GL_WAVES - 1) >= total << wave)
            wave++;
        so_far += mesh_of(visible, at->value)->triangle_count;
        at->key = (wave << MESH_BITS | instance_of(visible, at->value)->mesh) << 1 |
                  is_mirrored(visible, at->value);
    }
    return EW_OK;
}

static ew_status add_run(ew_gl_plan *plan, ew_keyed sorted, uint32_t run, bool lines,
                         ew_arena *arena)
{
    const ew_screen_bounds *item = &plan->visible->items[sorted.value];
    const ew_instance *instance = instance_of(plan->visible, sorted.value);
    const ew_run *own = &mesh_of(plan->visible, sorted.value)->runs[run];
    ew_gl_draw draw = {item, instance->mesh, run, own->triangles};
    if (lines)
        draw.triangles = (ew_range){0, own->edges.count + own->creases.count + own->pairs.count};
    if (!draw.triangles.count)
        return EW_OK;
    ew_run_rules rules = ew_rules_of(plan->visible, instance, run, item->is_cut_open);
    if (lines && rules.has_lines) {
        draw.number = (uint32_t)plan->lines.count + 1;
        EW_PUSH(plan->lines, arena, draw);
    } else if (!lines && rules.has_faces) {
        ew_gl_draws *faces = rules.is_transparent ? &plan->transparent : &plan->faces;
        draw.wave = rules.is_transparent ? 0 : (uint8_t)(sorted.key >> (MESH_BITS + 1));
        draw.two_sided = rules.two_sided;
        draw.mirrored = sorted.key & 1;
        EW_PUSH(*faces, arena, draw);
    }
    return EW_OK;
}

/* Sorts the items, and adds the faces or the lines of those that share a key run by run. */
static ew_status add_items(ew_gl_plan *plan, ew_keyed *order, size_t count, bool lines,
                           ew_arena *arena)
{
    EW_TRY(ew_sort_keyed(order, count, arena));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        for (uint32_t run = 0; run < mesh_of(plan->visible, order[first].value)->run_count; run++)
            for (size_t i = first; i < end; i++)
                EW_TRY(add_run(plan, order[i], run, lines, arena));
    }
    return EW_OK;
}

static ew_status sort_by_instance(ew_gl_draws *draws, ew_arena *arena)
{
    ew_keyed *order;
    ew_gl_draw *sorted;
    EW_NEW(order, arena, draws->count);
    EW_NEW(sorted, arena, draws->count);
    for (uint32_t i = 0; i < draws->count; i++)
        order[i] = (ew_keyed){draws->items[i].item->instance, i};
    EW_TRY(ew_sort_keyed(order, draws->count, arena));
    for (size_t i = 0; i < draws->count; i++)
        sorted[i] = draws->items[order[i].value];
    *draws = (ew_gl_draws){sorted, draws->count, draws->count};
    return EW_OK;
}

/* Returns whether there are enough numbers. */
static bool number_faces(ew_gl_draws *draws)
{
    uint64_t next = 1;
    for (size_t i = 0; i < draws->count; i++) {
        draws->items[i].number = (uint32_t)next;
        next += draws->items[i].triangles.count;
    }
    return next <= UINT32_MAX;
}

ew_status ew_gl_plan_view(ew_gl_plan *plan, const ew_visible_set *visible, ew_rect rect,
                          ew_arena *arena, ew_error *error)
{
    *plan = (ew_gl_plan){visible};
    ew_keyed *order;
    size_t count = 0;
    EW_NEW(order, arena, visible->count);
    for (uint32_t i = 0; i < visible->count; i++)
        if (!ew_rect_is_empty(ew_rect_intersect(visible->items[i].rect, rect)))
            order[count++] = (ew_keyed){instance_of(visible, i)->mesh, i};
    EW_TRY(add_items(plan, order, count, true, arena));
    EW_TRY(key_by_wave(order, count, visible, arena));
    EW_TRY(add_items(plan, order, count, false, arena));
    EW_TRY(sort_by_instance(&plan->transparent, arena));
    if (!number_faces(&plan->faces) || !number_faces(&plan->transparent) ||
        plan->lines.count > MOST_LINE_DRAWS ||
        visible->raster_scene->model->mesh_count >> MESH_BITS)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "there is too much in view for OpenGL to number; use the cpu back end");
    return EW_OK;
}

ew_status ew_gl_plan_job(ew_gl_plan *plan, const ew_fill_job *job, ew_arena *arena, ew_error *error)
{
    const ew_visible_set *visible = job->visible;
    if (job->kind == EW_LAYER_OPAQUE || job->kind == EW_LAYER_TRANSPARENT)
        return ew_gl_plan_view(plan, visible, job->tile, arena, error);
    *plan = (ew_gl_plan){visible};
    if (visible->count && job->triangles.count)
        EW_PUSH(plan->faces, arena,
                (ew_gl_draw){visible->items, instance_of(visible, 0)->mesh, job->run,
                             job->triangles, job->triangles.first + 1, .two_sided = true});
    return EW_OK;
}

ew_rect ew_gl_draws_bounds(const ew_gl_draws *draws, ew_rect rect)
{
    ew_rect bounds = {0};
    for (size_t i = 0; i < draws->count; i++)
        bounds = ew_rect_join(bounds, ew_rect_intersect(draws->items[i].item->rect, rect));
    return ew_rect_is_empty(bounds) ? (ew_rect){0} : bounds;
}

ew_rect ew_gl_layer_bounds(const ew_gl_plan *plan, ew_layer_kind kind, ew_rect rect)
{
    ew_rect faces = ew_gl_draws_bounds(ew_gl_faces_of(plan, kind), rect);
    if (kind != EW_LAYER_OPAQUE)
        return faces;
    return ew_rect_join(faces, ew_gl_draws_bounds(&plan->lines, rect));
}

const ew_gl_draw *ew_gl_draw_of(const ew_gl_draws *draws, uint32_t number)
{
    size_t low = 0;
    for (size_t high = draws->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (draws->items[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &draws->items[low - 1] : NULL;
}
