#include "accel/obb.h"

#define MOST_LEAVES_ON_A_RAY 32

/* Covers the rounding of a slanted box, as a share of its distance from the origin. */
#define SLANT_MARGIN 1e-6f

typedef struct {
    ew_obb_node *nodes;
    const ew_bvh *tree;
    ew_corners_of *corners_of;
    const void *context;
} slanting;

/* A random ray through a box meets another within it as often as their areas say. */
static bool boxes_pile_up(const ew_bvh *tree)
{
    double area = 0;
    for (const ew_bvh_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        for (int lane = 0; lane < EW_LANES; lane++)
            if (node->branches[lane] > EW_BVH_LEAF)
                area += 4 * ew_box_half_area((ew_vec3){node->half[0][lane], node->half[1][lane],
                                                       node->half[2][lane]});
    return area >
           MOST_LEAVES_ON_A_RAY * ew_box_half_area(ew_sub(tree->bounds.max, tree->bounds.min));
}

/* The rows are at right angles: along a triangle's longest side, out of its plane, and across. */
static ew_affine frame_of(const ew_vec3 corners[3])
{
    ew_vec3 along = {0}, other = {0};
    for (int k = 0; k < 3; k++) {
        ew_vec3 side = ew_sub(corners[(k + 1) % 3], corners[k]);
        if (ew_dot(side, side) > ew_dot(along, along)) {
            along = side;
            other = ew_sub(corners[(k + 2) % 3], corners[k]);
        }
    }
    along = ew_unit(along);
    ew_vec3 across = ew_unit(ew_cross(ew_unit(ew_cross(along, other)), along));
    ew_vec3 out = ew_unit(ew_cross(along, across));
    across = ew_cross(out, along);
    if (!(ew_dot(across, across) > 0.5f))
        return EW_IDENTITY;
    return (ew_affine){
        {{along.x, along.y, along.z}, {out.x, out.y, out.z}, {across.x, across.y, across.z}}};
}

static void slant_branch(ew_obb_node *node, int lane, const slanting *work, ew_range range)
{
    const uint32_t *items = work->tree->items + range.first;
    ew_vec3 corners[3];
    work->corners_of(corners, work->context, items[range.count / 2]);
    ew_affine frame = frame_of(corners);
    ew_box box = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < range.count; i++) {
        work->corners_of(corners, work->context, items[i]);
        for (int k = 0; k < 3; k++)
            box = ew_box_add(box, ew_transform_vector(&frame, corners[k]));
    }
    float margin = SLANT_MARGIN * ew_box_magnitude(box);
    ew_vec3 centre = {0};
    const float low[] = {box.min.x, box.min.y, box.min.z};
    const float high[] = {box.max.x, box.max.y, box.max.z};
    for (int k = 0; k < 3; k++) {
        ew_vec3 axis = ew_affine_row(&frame, k);
        centre = ew_add(centre, ew_scale(axis, (low[k] + high[k]) / 2));
        ew_set_axes(node->halves[k], lane, ew_scale(axis, (high[k] - low[k]) / 2 + margin));
    }
    ew_set_axes(node->centre, lane, centre);
}

/* Returns the items under the node, which lie side by side. */
static ew_range slant_node(const slanting *work, uint32_t index)
{
    ew_range all = {UINT32_MAX, 0};
    for (int lane = 0; lane < EW_LANES; lane++) {
        uint32_t branch = work->tree->nodes[index].branches[lane];
        ew_range range =
            branch & EW_BVH_LEAF ? ew_bvh_leaf_items(branch) : slant_node(work, branch);
        if (!range.count)
            continue;
        slant_branch(&work->nodes[index], lane, work, range);
        all =
            (ew_range){range.first < all.first ? range.first : all.first, all.count + range.count};
    }
    return all;
}

ew_status ew_obb_fit(const ew_obb_node **obbs, const ew_bvh *tree, ew_corners_of *corners_of,
                     const void *context, ew_arena *arena)
{
    *obbs = NULL;
    if (!tree->nodes || !boxes_pile_up(tree))
        return EW_OK;
    slanting work = {NULL, tree, corners_of, context};
    EW_NEW_ZEROED(work.nodes, arena, tree->node_count);
    slant_node(&work, 0);
    *obbs = work.nodes;
    return EW_OK;
}
