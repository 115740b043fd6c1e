/* Deals instances into waves, the best occluders first, and radix-sorts each wave by mesh. */
#include "render/gl/plan.h"

#include "base/sort.h"

#define MOST_LINE_DRAWS 0xFFFFFF /* a line's number shares its word with an opacity */
#define MESH_BITS 28

typedef struct {
    ew_gl_plan *plan;
    ew_arena *arena;
    uint64_t opaque_count, transparent_count; /* of triangles so far */
} planner;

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
    ew_rect rect = visible->items[item].rect;
    float area = (float)(rect.right - rect.left) * (float)(rect.bottom - rect.top);
    float cost = (float)mesh_of(visible, item)->triangle_count / area;
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits >> 16;
}

/* Gives the items of a rectangle, keyed by wave, mesh and handedness. */
static ew_status sort_items(ew_keyed *order, size_t *count, const ew_visible_set *visible,
                            ew_rect rect, ew_arena *arena)
{
    uint64_t total = 1, so_far = 0;
    *count = 0;
    for (uint32_t i = 0; i < visible->count; i++)
        if (!ew_rect_is_empty(ew_rect_intersect(visible->items[i].rect, rect))) {
            order[(*count)++] = (ew_keyed){cost_of_cover(visible, i), i};
            total += mesh_of(visible, i)->triangle_count;
        }
    EW_TRY(ew_sort_keyed(order, *count, arena));
    for (ew_keyed *at = order; at < order + *count; at++) {
        /* Each wave has as many triangles as all before it. */
        uint32_t wave = 0;
        while (so_far << (EW_GL_WAVES - 1) >= total << wave)
            wave++;
        so_far += mesh_of(visible, at->value)->triangle_count;
        at->key = (wave << MESH_BITS | instance_of(visible, at->value)->mesh) << 1 |
                  is_mirrored(visible, at->value);
    }
    return ew_sort_keyed(order, *count, arena);
}

static ew_status add_run(planner *at, ew_keyed sorted, uint32_t run)
{
    ew_gl_plan *plan = at->plan;
    const ew_screen_bounds *item = &plan->visible->items[sorted.value];
    const ew_instance *instance = instance_of(plan->visible, sorted.value);
    const ew_run *own = &mesh_of(plan->visible, sorted.value)->runs[run];
    ew_run_rules rules = ew_rules_of(plan->visible, instance, run, item->is_cut_open);
    ew_gl_draw draw = {item, instance->mesh, run, own->triangles,
                       .wave = (uint8_t)(sorted.key >> (MESH_BITS + 1))};
    if (rules.has_faces && own->triangles.count) {
        ew_gl_draws *list = rules.is_transparent ? &plan->transparent : &plan->faces;
        uint64_t *count = rules.is_transparent ? &at->transparent_count : &at->opaque_count;
        draw.number = (uint32_t)*count + 1;
        draw.two_sided = rules.two_sided;
        draw.mirrored = sorted.key & 1;
        *count += own->triangles.count;
        EW_PUSH(*list, at->arena, draw);
    }
    uint32_t line_count = own->edges.count + own->creases.count + own->pairs.count;
    if (rules.has_lines && line_count)
        EW_PUSH(
            plan->lines, at->arena,
            (ew_gl_draw){
                item, draw.mesh, run, {0, line_count}, (uint32_t)plan->lines.count + 1, draw.wave});
    return EW_OK;
}

ew_status ew_gl_plan_view(ew_gl_plan *plan, const ew_visible_set *visible, ew_rect rect,
                          ew_arena *arena, ew_error *error)
{
    *plan = (ew_gl_plan){visible};
    planner at = {plan, arena};
    ew_keyed *order;
    size_t count;
    EW_NEW(order, arena, visible->count);
    EW_TRY(sort_items(order, &count, visible, rect, arena));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].key == order[first].key)
            end++;
        for (uint32_t run = 0; run < mesh_of(visible, order[first].value)->run_count; run++)
            for (size_t i = first; i < end; i++)
                EW_TRY(add_run(&at, order[i], run));
    }
    if (at.opaque_count >= UINT32_MAX || at.transparent_count >= UINT32_MAX ||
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
