#include "scene/extreme.h"

#include "scene/placements.h"

static float box_reach(ew_box box, ew_vec3 along)
{
    if (ew_box_is_empty(box))
        return -INFINITY;
    return ew_max(box.min.x * along.x, box.max.x * along.x) +
           ew_max(box.min.y * along.y, box.max.y * along.y) +
           ew_max(box.min.z * along.z, box.max.z * along.z);
}

typedef struct {
    ew_vec3 along;
    float reach;
    uint32_t vertex;
} mesh_search;

static inline unsigned boxes_reach_further(const ew_bvh_node *node, const void *query)
{
    const mesh_search *best = query;
    ew_vec3 along = best->along;
    ew_f32x8 most = node->centre[0] * along.x + node->centre[1] * along.y +
                    node->centre[2] * along.z + node->half[0] * fabsf(along.x) +
                    node->half[1] * fabsf(along.y) + node->half[2] * fabsf(along.z);
    return EW_F32X8_SIGNS(best->reach - most);
}

static inline void try_vertex(mesh_search *best, const ew_mesh *mesh, uint32_t vertex)
{
    float reach = ew_dot(mesh->positions[vertex], best->along);
    if (reach > best->reach)
        *best = (mesh_search){best->along, reach, vertex};
}

static void search_mesh(ew_extreme_search *search, uint32_t index, const ew_affine *matrix)
{
    const ew_mesh *mesh = &search->model->meshes[index];
    float offset = ew_dot(ew_affine_column(matrix, 3), search->direction);
    mesh_search best = {ew_transposed_times(matrix, search->direction), search->reach - offset,
                        EW_NONE};
    if (search->trees && search->trees[index].nodes) {
        ew_bvh_walk walk;
        ew_bvh_walk_start(&walk, &search->trees[index]);
        for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, boxes_reach_further, &best);)
            for (uint32_t i = 0; i < leaf.count; i++)
                try_vertex(&best, mesh, walk.tree->items[leaf.first + i]);
    } else {
        for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
            try_vertex(&best, mesh, i);
    }
    if (best.vertex != EW_NONE) {
        search->reach = best.reach + offset;
        search->point = ew_transform(matrix, mesh->positions[best.vertex]);
    }
}

static void search_group(ew_extreme_search *search, uint32_t group, uint32_t step,
                         const ew_affine *matrix)
{
    const ew_model *model = search->model;
    ew_vec3 along = ew_transposed_times(matrix, search->direction);
    float offset = ew_dot(ew_affine_column(matrix, 3), search->direction);
    ew_placement_cursor cursor = ew_placements_in(model, group, step);
    for (const ew_placement *placement; (placement = ew_next_placement(&cursor));) {
        bool is_group = placement->flags & EW_PLACES_GROUP;
        ew_box box = is_group ? model->groups[placement->target].bounds
                              : model->meshes[placement->target].totals.bounds;
        float most = box_reach(box, ew_transposed_times(&placement->matrix, along)) +
                     ew_dot(ew_affine_column(&placement->matrix, 3), along) + offset;
        if (!(most > search->reach))
            continue;
        ew_affine placed = ew_affine_multiply(matrix, &placement->matrix);
        if (is_group)
            search_group(search, placement->target, EW_NONE, &placed);
        else
            search_mesh(search, placement->target, &placed);
    }
}

void ew_search_extreme(ew_extreme_search *search, uint32_t group, uint32_t step)
{
    search_group(search, group, step, &EW_IDENTITY);
}

ew_vec3 ew_group_extreme(const ew_model *model, uint32_t group, uint32_t step, ew_vec3 direction)
{
    ew_extreme_search search = {model, direction, .reach = -INFINITY};
    ew_search_extreme(&search, group, step);
    return search.point;
}
