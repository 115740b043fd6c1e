#include "scene/support.h"

#include "base/vec3a.h"
#include "scene/visitor.h"

#define MIN_VERTICES_FOR_BVH 2048

ew_status ew_build_vertex_bvhs(const ew_bvh **result, const ew_model *model, ew_arena *arena,
                               ew_arena *scratch)
{
    ew_bvh *bvhs;
    EW_NEW_ZEROED(bvhs, arena, model->mesh_count);
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        const ew_mesh *mesh = &model->meshes[m];
        ew_bvh_input input = {NULL, mesh->drawn_vertex_count, ew_bvh_point_box, mesh->positions,
                              .leaf_size = 15};
        if (input.count >= MIN_VERTICES_FOR_BVH)
            EW_TRY(ew_bvh_build(&bvhs[m], &input, arena, scratch));
    }
    *result = bvhs;
    return EW_OK;
}

/* The query in the space of one mesh or group, where a point's height is point . direction +
 * offset. */
typedef struct {
    ew_support_query *query;
    ew_vec3 direction;
    float offset;
    float height;    /* of the best vertex so far, without the offset */
    uint32_t vertex; /* EW_NONE until one of this mesh's is the best */
} local_query;

static local_query localise(const local_query *outer, const ew_affine *matrix)
{
    ew_support_query *query = outer->query;
    float offset = ew_dot(ew_affine_column(matrix, 3), query->direction);
    return (local_query){query, ew_transposed_times(matrix, query->direction), offset,
                         query->height - offset, EW_NONE};
}

static inline unsigned higher_children(const ew_bvh_node *node, const void *context)
{
    const local_query *local = context;
    ew_vec3 along = local->direction;
    ew_f32x8 heights = node->centre[0] * along.x + node->centre[1] * along.y +
                       node->centre[2] * along.z + node->half[0] * fabsf(along.x) +
                       node->half[1] * fabsf(along.y) + node->half[2] * fabsf(along.z);
    return EW_F32X8_SIGNS(local->height - heights);
}

static inline void try_vertex(local_query *local, const ew_vec3 *positions, uint32_t vertex)
{
    float height = ew_dot(positions[vertex], local->direction);
    if (height > local->height) {
        local->height = height;
        local->vertex = vertex;
    }
}

/* Few are higher than all before them, so four at a time are passed over. */
static void scan_vertices(local_query *local, const ew_vec3 *positions, uint32_t count)
{
    ew_vec3a direction = ew_pad3(local->direction);
    uint32_t i = 0;
    for (; i + 4 < count; i += 4) {
        const ew_vec3 *at = positions + i;
        ew_vec3x4 points = ew_f32x4_transpose(ew_f32x4_load(at), ew_f32x4_load(at + 1),
                                              ew_f32x4_load(at + 2), ew_f32x4_load(at + 3));
        if (ew_i32x4_signs(ew_dot3x4(direction, points) > local->height))
            for (uint32_t k = 0; k < 4; k++)
                try_vertex(local, positions, i + k);
    }
    for (; i < count; i++)
        try_vertex(local, positions, i);
}

static ew_status search_mesh(void *context, const ew_visit *at)
{
    local_query local = localise(context, &at->instance.matrix);
    ew_support_query *query = local.query;
    const ew_vec3 *positions = at->mesh->positions;
    if (query->bvhs && query->bvhs[at->instance.mesh].nodes) {
        ew_bvh_walk walk;
        ew_bvh_walk_start(&walk, &query->bvhs[at->instance.mesh]);
        for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, higher_children, &local);)
            for (uint32_t i = 0; i < leaf.count; i++)
                try_vertex(&local, positions, walk.tree->items[leaf.first + i]);
    } else {
        scan_vertices(&local, positions, at->mesh->drawn_vertex_count);
    }
    if (local.vertex != EW_NONE) {
        query->height = local.height + local.offset;
        query->point = ew_transform(&at->instance.matrix, positions[local.vertex]);
    }
    return EW_OK;
}

static bool is_too_low(void *context, const ew_visit *parent, const ew_placement *placement)
{
    const local_query *local = context;
    ew_box box = placement->flags & EW_PLACES_GROUP
                     ? parent->model->groups[placement->target].bounds
                     : parent->model->meshes[placement->target].totals.bounds;
    ew_vec3 along = ew_transposed_times(&placement->matrix, local->direction);
    float height = ew_max(box.min.x * along.x, box.max.x * along.x) +
                   ew_max(box.min.y * along.y, box.max.y * along.y) +
                   ew_max(box.min.z * along.z, box.max.z * along.z) +
                   ew_dot(ew_affine_column(&placement->matrix, 3), local->direction) +
                   local->offset;
    return !(height > local->query->height) || ew_box_is_empty(box);
}

static ew_status search_group(void *context, const ew_visit *at)
{
    local_query local = localise(context, &at->instance.matrix);
    return ew_visit_children(at, &(ew_visitor){&local, search_mesh, search_group, is_too_low});
}

void ew_find_support(ew_support_query *query, const ew_model *model, uint32_t group, uint32_t step)
{
    ew_visit_instances(model, &(ew_selection){group, step}, &EW_IDENTITY,
                       &(ew_visitor){&(local_query){query}, .group = search_group});
}
