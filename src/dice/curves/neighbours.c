/* Walks the groups round a mesh's first placement, and culls by their boxes. */
#include "dice/curves/neighbours.h"

#include "base/bvh.h"
#include "scene/visitor.h"

/* Beside a mesh that has more, the rest are left out. */
#define MOST_OTHERS 64

/* Each sticker searches the model's placements for its part. Past so many tests, the rest do not.
 */
#define MOST_PLACEMENT_TESTS 50000000

ew_status ew_find_homes(ew_homes *homes, const ew_model *model, ew_arena *arena)
{
    homes->model = model;
    EW_NEW_ZEROED(homes->meshes, arena, model->mesh_count);
    EW_NEW_ZEROED(homes->groups, arena, model->group_count);
    for (uint32_t g = 0; g < model->group_count; g++) {
        ew_placement_cursor cursor = ew_placements_in(model, g, EW_EVERY_STEP);
        for (const ew_placement *at; (at = ew_next_placement(&cursor));) {
            ew_home *home =
                &(at->flags & EW_PLACES_GROUP ? homes->groups : homes->meshes)[at->target];
            if (!home->placement)
                *home = (ew_home){at, g};
        }
    }
    size_t room = MOST_PLACEMENT_TESTS / ((size_t)model->placement_count + 1);
    uint32_t end = 0;
    for (homes->sticker_end = model->mesh_count; end < model->mesh_count && room; end++)
        room -= ew_mesh_is_sticker(homes, end);
    homes->sticker_end = end;
    return EW_OK;
}

static bool lies_in(const ew_homes *homes, ew_home home, ew_group_kind kind)
{
    return home.placement && homes->model->groups[home.group].kind == kind;
}

bool ew_mesh_is_detail(const ew_homes *homes, uint32_t mesh)
{
    return lies_in(homes, homes->meshes[mesh], EW_GROUP_DETAIL);
}

/* A formed one is known by its volume, and a flat one by its box, however it is wound. */
bool ew_mesh_is_sticker(const ew_homes *homes, uint32_t mesh)
{
    const ew_totals *totals = &homes->model->meshes[mesh].totals;
    ew_home home = homes->meshes[mesh];
    ew_vec3 size = ew_sub(totals->bounds.max, totals->bounds.min);
    return mesh < homes->sticker_end && homes->model->flags & EW_FROM_LDRAW &&
           lies_in(homes, home, EW_GROUP_PART) && homes->groups[home.group].placement &&
           homes->model->groups[home.group].placements.count == 1 &&
           (2 * fabs(totals->signed_volume) < EW_STICKER_REACH * totals->area ||
            ew_min(ew_min(size.x, size.y), size.z) < EW_STICKER_REACH);
}

typedef struct {
    ew_neighbours *found;
    ew_arena *arena;
    const ew_placement *own; /* of the mesh's group */
    ew_box near;
} neighbour_search;

static ew_status add_detail(void *context, const ew_visit *at)
{
    const neighbour_search *search = context;
    EW_PUSH(search->found->details, search->arena, at->instance);
    return EW_OK;
}

static bool is_no_detail(void *context, const ew_visit *parent, const ew_placement *placement)
{
    (void)context;
    return parent->model->groups[parent->group].kind != EW_GROUP_DETAIL &&
           !ew_places_detail(parent->model, placement);
}

static ew_status add_other(void *context, const ew_visit *at)
{
    const neighbour_search *search = context;
    EW_PUSH(search->found->others, search->arena, at->instance);
    return EW_OK;
}

static bool is_no_other(void *context, const ew_visit *parent, const ew_placement *placement)
{
    const neighbour_search *search = context;
    const ew_model *model = parent->model;
    if (placement == search->own || ew_places_detail(model, placement) ||
        search->found->others.count == MOST_OTHERS)
        return true;
    ew_affine matrix = ew_affine_multiply(&parent->instance.matrix, &placement->matrix);
    ew_box box = ew_box_transform(&matrix, placement->flags & EW_PLACES_GROUP
                                               ? model->groups[placement->target].bounds
                                               : model->meshes[placement->target].totals.bounds);
    ew_box near = search->near;
    return box.min.x > near.max.x || box.min.y > near.max.y || box.min.z > near.max.z ||
           box.max.x < near.min.x || box.max.y < near.min.y || box.max.z < near.min.z;
}

/* Visits a group from the coordinates of something that it places by that matrix. */
static ew_status visit_from(const ew_model *model, uint32_t group, ew_affine matrix,
                            ew_visitor visitor)
{
    if (ew_determinant(&matrix) == 0)
        return EW_OK;
    matrix = ew_affine_inverse(&matrix);
    return ew_visit_instances(model, &(ew_selection){group, EW_NONE}, &matrix, &visitor);
}

ew_status ew_list_neighbours(ew_neighbours *neighbours, const ew_homes *homes, uint32_t mesh,
                             ew_arena *arena)
{
    const ew_model *model = homes->model;
    ew_home home = homes->meshes[mesh];
    *neighbours = (ew_neighbours){0};
    if (!home.placement)
        return EW_OK;
    ew_home above = homes->groups[home.group];
    neighbour_search search = {neighbours, arena, above.placement,
                               ew_box_pad(model->meshes[mesh].totals.bounds, EW_STICKER_REACH)};
    bool is_detail = ew_mesh_is_detail(homes, mesh);
    if (!is_detail)
        EW_TRY(visit_from(model, home.group, home.placement->matrix,
                          (ew_visitor){&search, add_detail, .skips = is_no_detail}));
    bool is_sticker = ew_mesh_is_sticker(homes, mesh);
    if (!above.placement || !(is_detail || is_sticker || lies_in(homes, above, EW_GROUP_PART)))
        return EW_OK;
    ew_affine matrix = ew_affine_multiply(&above.placement->matrix, &home.placement->matrix);
    /* A formed sticker may be made of others. */
    while (is_sticker && lies_in(homes, above, EW_GROUP_PART) &&
           homes->groups[above.group].placement) {
        above = homes->groups[above.group];
        matrix = ew_affine_multiply(&above.placement->matrix, &matrix);
    }
    return visit_from(model, above.group, matrix,
                      (ew_visitor){&search, add_other, .skips = is_no_other});
}
