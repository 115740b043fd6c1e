/* Radix-sorts lines by mesh, and transparent faces by instance. Opaque faces are dealt into waves,
 * the best occluders first, and each wave is sorted by mesh. Neighbours that have the same key then
 * share their draws, so only the keys cost time for each instance. */
#include "render/gl/plan.h"

#define MOST_LINE_NUMBERS 0xFFFFFF /* a line's number shares its word with an opacity */

/* From the top, a key has a wave, a mesh, a class of rules and whether it is mirrored. */
#define WAVE_SHIFT 30
#define MESH_SHIFT (EW_CLASS_BITS + 1)
#define MIRRORED 1

#define COST_BITS 11 /* the exponent of a float, and three more */

typedef enum {
    OPAQUE_FACES,
    TRANSPARENT_FACES,
    LINES
} primitive_kind;

typedef struct {
    ew_gl_plan *plan;
    const ew_visible_set *visible;
    ew_arena *arena;
    ew_keyed *order;
    uint16_t *costs; /* for each in the first order: low if it covers much with few triangles */
    size_t count;
} planner;

static const ew_instance *instance_of(const ew_visible_set *visible, uint32_t item)
{
    return &visible->raster_scene->list.items[visible->items[item].instance];
}

static uint32_t mesh_number(uint32_t key)
{
    return (key & ((1u << WAVE_SHIFT) - 1)) >> MESH_SHIFT;
}

static const ew_mesh *mesh_of(const planner *at, uint32_t key)
{
    return &at->visible->raster_scene->model->meshes[mesh_number(key)];
}

/* ---- Keys ---- */

static ew_status key_some(void *context, size_t first, size_t end)
{
    const planner *at = context;
    bool is_view_mirrored = ew_determinant(&at->visible->to_eye) < 0;
    for (size_t i = first; i < end; i++) {
        const ew_screen_bounds *item = &at->visible->items[at->order[i].value];
        const ew_instance *instance = instance_of(at->visible, at->order[i].value);
        uint32_t key = instance->mesh << MESH_SHIFT |
                       ew_class_of_rules(at->visible, instance, item->is_cut_open) << 1 |
                       (is_view_mirrored != (ew_determinant(&instance->matrix) < 0));
        float cost = (float)mesh_of(at, key)->triangle_count / (float)ew_rect_area(item->rect);
        uint32_t bits;
        memcpy(&bits, &cost, sizeof bits);
        at->order[i].key = key;
        at->costs[i] = (uint16_t)(bits >> (31 - COST_BITS));
    }
    return EW_OK;
}

/* In the order of their costs, each wave has as many triangles as all before it. */
static void add_waves(const planner *at)
{
    uint64_t before[1 << COST_BITS] = {0}, total = 0;
    for (size_t i = 0; i < at->count; i++)
        before[at->costs[i]] += mesh_of(at, at->order[i].key)->triangle_count;
    for (size_t cost = 0; cost < EW_COUNT(before); cost++) {
        total += before[cost];
        before[cost] = total - before[cost];
    }
    for (size_t i = 0; i < at->count; i++) {
        uint64_t *so_far = &before[at->costs[i]];
        uint32_t wave = 0;
        for (int later = 1; later < EW_GL_WAVES; later++)
            wave += *so_far << later > total;
        *so_far += mesh_of(at, at->order[i].key)->triangle_count;
        at->order[i].key |= wave << WAVE_SHIFT;
    }
}

/* ---- Draws ---- */

static bool continues(const ew_gl_draw *last, const ew_gl_draw *draw)
{
    return last->mesh == draw->mesh && last->run == draw->run && last->wave == draw->wave &&
           last->two_sided == draw->two_sided && last->mirrored == draw->mirrored &&
           ew_gl_end_of(last) == draw->places.first;
}

static bool has_any(const ew_run *run, ew_run_rules rules, primitive_kind kind)
{
    if (kind == LINES)
        return rules.has_lines && (run->edges.count || run->creases.count || run->pairs.count);
    return rules.has_faces && run->triangles.count &&
           rules.is_transparent == (kind == TRANSPARENT_FACES);
}

static ew_run_rules rules_of(const planner *at, ew_keyed keyed, uint32_t run)
{
    return ew_rules_of(at->visible, instance_of(at->visible, keyed.value), run,
                       at->visible->items[keyed.value].is_cut_open);
}

/* Adds each run of places that have one key. */
static ew_status add_runs(ew_gl_draws *draws, const planner *at, ew_range places,
                          primitive_kind kind)
{
    ew_keyed first = draws->order[places.first];
    const ew_mesh *mesh = mesh_of(at, first.key);
    for (uint32_t run = 0; run < mesh->run_count; run++) {
        ew_run_rules rules = rules_of(at, first, run);
        if (!has_any(&mesh->runs[run], rules, kind))
            continue;
        ew_gl_draw draw = {mesh_number(first.key),
                           run,
                           places,
                           kind == LINES ? (ew_range){0, 1} : mesh->runs[run].triangles,
                           .wave = kind == OPAQUE_FACES ? (uint8_t)(first.key >> WAVE_SHIFT) : 0,
                           rules.two_sided,
                           first.key & MIRRORED};
        if (kind == TRANSPARENT_FACES && draws->count &&
            continues(&draws->items[draws->count - 1], &draw))
            draws->items[draws->count - 1].places.count += places.count;
        else
            EW_PUSH(*draws, at->arena, draw);
    }
    return EW_OK;
}

static ew_range places_alike(const planner *at, const ew_keyed *order, uint32_t first)
{
    uint32_t end = first;
    while (end < at->count && order[end].key == order[first].key)
        end++;
    return (ew_range){first, end - first};
}

static ew_status sort_and_add(ew_gl_draws *draws, const planner *at, ew_keyed *order,
                              primitive_kind kind)
{
    EW_TRY(ew_sort_keyed(order, at->count, at->arena));
    draws->order = order;
    for (ew_range places = {0}; (places = places_alike(at, order, places.first)).count;
         places.first += places.count)
        EW_TRY(add_runs(draws, at, places, kind));
    return EW_OK;
}

/* Their class matters only where glass has no lines; elsewhere it would change how they tie. */
static ew_status plan_lines(const planner *at)
{
    uint32_t unused =
        at->visible->view.glass == EW_GLASS_MASKED_NO_LINES ? MIRRORED : (1u << MESH_SHIFT) - 1;
    ew_keyed *order;
    EW_NEW(order, at->arena, at->count);
    for (size_t i = 0; i < at->count; i++)
        order[i] = (ew_keyed){at->order[i].key & ~unused, at->order[i].value};
    return sort_and_add(&at->plan->lines, at, order, LINES);
}

static bool has_transparent_faces(const planner *at, ew_keyed keyed)
{
    const ew_mesh *mesh = mesh_of(at, keyed.key);
    for (uint32_t run = 0; run < mesh->run_count; run++)
        if (has_any(&mesh->runs[run], rules_of(at, keyed, run), TRANSPARENT_FACES))
            return true;
    return false;
}

/* It follows the opaque faces, which leave the order sorted. */
static ew_status plan_transparent_faces(const planner *at)
{
    EW_LIST(ew_keyed) found = {0}; /* instances, with their places among the opaque */
    for (ew_range places = {0}; (places = places_alike(at, at->order, places.first)).count;
         places.first += places.count) {
        uint32_t count = has_transparent_faces(at, at->order[places.first]) ? places.count : 0;
        for (uint32_t i = places.first; i < places.first + count; i++)
            EW_PUSH(found, at->arena,
                    (ew_keyed){at->visible->items[at->order[i].value].instance, i});
    }
    EW_TRY(ew_sort_keyed(found.items, found.count, at->arena));
    at->plan->transparent.order = found.items;
    for (uint32_t i = 0; i < found.count; i++) {
        found.items[i] = at->order[found.items[i].value];
        EW_TRY(add_runs(&at->plan->transparent, at, (ew_range){i, 1}, TRANSPARENT_FACES));
    }
    return EW_OK;
}

/* Returns the last number. */
static uint64_t number_draws(ew_gl_draws *draws)
{
    uint64_t last = 0;
    for (size_t i = 0; i < draws->count && last < UINT32_MAX; i++) {
        draws->items[i].number = (uint32_t)last + 1;
        last += (uint64_t)draws->items[i].places.count * draws->items[i].triangles.count;
    }
    return last;
}

static ew_status refuse(ew_error *error)
{
    return EW_FAIL(error, EW_OVER_LIMIT,
                   "there is too much in view for OpenGL to number; use the cpu back end");
}

ew_status ew_gl_plan_view(ew_gl_plan *plan, const ew_visible_set *visible, ew_rect rect,
                          ew_arena *arena, ew_error *error)
{
    *plan = (ew_gl_plan){visible};
    if (visible->raster_scene->model->mesh_count >> (WAVE_SHIFT - MESH_SHIFT))
        return refuse(error);
    planner at = {plan, visible, arena};
    EW_NEW(at.order, arena, visible->count);
    for (uint32_t i = 0; i < visible->count; i++)
        if (!ew_rect_is_empty(ew_rect_intersect(visible->items[i].rect, rect)))
            at.order[at.count++].value = i;
    EW_NEW(at.costs, arena, at.count);
    EW_TRY(ew_visible_set_run(visible, key_some, &at, at.count));
    EW_TRY(plan_lines(&at));
    add_waves(&at);
    EW_TRY(sort_and_add(&plan->faces, &at, at.order, OPAQUE_FACES));
    EW_TRY(plan_transparent_faces(&at));
    bool has_numbers = number_draws(&plan->faces) < UINT32_MAX &&
                       number_draws(&plan->transparent) < UINT32_MAX &&
                       number_draws(&plan->lines) <= MOST_LINE_NUMBERS;
    return has_numbers ? EW_OK : refuse(error);
}

ew_status ew_gl_plan_job(ew_gl_plan *plan, const ew_fill_job *job, ew_arena *arena, ew_error *error)
{
    static const ew_keyed only_item = {0};
    const ew_visible_set *visible = job->visible;
    if (job->kind == EW_LAYER_OPAQUE || job->kind == EW_LAYER_TRANSPARENT)
        return ew_gl_plan_view(plan, visible, job->tile, arena, error);
    *plan = (ew_gl_plan){visible, .faces.order = &only_item};
    if (visible->count && job->triangles.count)
        EW_PUSH(plan->faces, arena,
                (ew_gl_draw){instance_of(visible, 0)->mesh,
                             job->run,
                             {0, 1},
                             job->triangles,
                             job->triangles.first + 1,
                             .two_sided = true});
    return EW_OK;
}

/* Nearly every instance has opaque faces or lines, and the visible set is quicker to go through. */
ew_rect ew_gl_layer_bounds(const ew_gl_plan *plan, ew_layer_kind kind, ew_rect rect)
{
    const ew_gl_draws *glass = &plan->transparent;
    ew_rect bounds = {0};
    if (kind != EW_LAYER_TRANSPARENT && (plan->faces.count || plan->lines.count))
        for (size_t i = 0; i < plan->visible->count; i++)
            bounds = ew_rect_join(bounds, ew_rect_intersect(plan->visible->items[i].rect, rect));
    if (kind == EW_LAYER_TRANSPARENT && glass->count)
        for (size_t i = 0; i < ew_gl_end_of(&glass->items[glass->count - 1]); i++)
            bounds =
                ew_rect_join(bounds, ew_rect_intersect(ew_gl_item_at(plan, glass, i)->rect, rect));
    return ew_rect_is_empty(bounds) ? (ew_rect){0} : bounds;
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
