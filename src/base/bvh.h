/* An 8-wide bounding volume hierarchy (BVH) of AABBs, built in Morton order or by surface area. */
#ifndef EW_BASE_BVH_H
#define EW_BASE_BVH_H

#include "base/arena.h"
#include "base/f32x8.h"
#include "base/vec.h"

#define EW_BVH_MAX_DEPTH 40

/* A branch is a node's index, or a leaf: this bit, a count in the next four, and a first item. */
#define EW_BVH_LEAF 0x80000000u
#define EW_BVH_LEAF_FIRST_BITS 27

typedef struct {
    ew_f32x8 centre[3], half[3]; /* a spare lane has a vast negative extent, and no items */
    uint32_t branches[EW_LANES];
} ew_bvh_node;

typedef struct {
    const ew_bvh_node *nodes; /* the root first; NULL without items */
    size_t node_count;
    const uint32_t *items;
    ew_box bounds;
} ew_bvh;

typedef struct {
    const uint32_t *items; /* NULL stands for 0 to count - 1 */
    size_t count;
    ew_box (*box_of)(const void *context, uint32_t item);
    const void *context;
    uint32_t leaf_size; /* 1 to 15 */
    bool is_for_rays;   /* then it is worth building more slowly, by surface area */
} ew_bvh_input;

/* The `box_of` for an array of points. */
static inline ew_box ew_bvh_point_box(const void *points, uint32_t index)
{
    ew_vec3 point = ((const ew_vec3 *)points)[index];
    return (ew_box){point, point};
}

/* The same input always gives the same tree. `scratch`, another arena, is rewound. */
ew_status ew_bvh_build(ew_bvh *tree, const ew_bvh_input *input, ew_arena *arena, ew_arena *scratch);

static inline ew_range ew_bvh_leaf_items(uint32_t branch)
{
    return (ew_range){branch & ((1u << EW_BVH_LEAF_FIRST_BITS) - 1),
                      (branch & ~EW_BVH_LEAF) >> EW_BVH_LEAF_FIRST_BITS};
}

/* Half the surface area of a box of that size. */
static inline float ew_box_half_area(ew_vec3 size)
{
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline ew_box ew_box_pad(ew_box box, float by)
{
    return (ew_box){ew_sub(box.min, (ew_vec3){by, by, by}), ew_add(box.max, (ew_vec3){by, by, by})};
}

/* A depth-first traversal of the leaves that pass a test. It tends to meet large ones first. */
typedef struct {
    const ew_bvh *tree;
    size_t depth;
    uint32_t stack[EW_BVH_MAX_DEPTH * EW_LANES];
} ew_bvh_walk;

/* Gives a bit for each branch that is worth a visit. */
typedef unsigned ew_bvh_node_test(const ew_bvh_node *node, const void *query);

EW_SIMD_INLINE void ew_bvh_walk_start(ew_bvh_walk *walk, const ew_bvh *tree)
{
    walk->tree = tree;
    walk->stack[0] = 0;
    walk->depth = tree->nodes != NULL;
}

/* Gives the next leaf, as a range of the tree's items. */
EW_SIMD_INLINE bool ew_bvh_walk_next(ew_range *leaf, ew_bvh_walk *walk, ew_bvh_node_test *test,
                                     const void *query)
{
    for (size_t depth = walk->depth; depth;) {
        uint32_t branch = walk->stack[--depth];
        if (branch & EW_BVH_LEAF) {
            *leaf = ew_bvh_leaf_items(branch);
            walk->depth = depth;
            return true;
        }
        const ew_bvh_node *node = &walk->tree->nodes[branch];
        for (unsigned lanes = test(node, query); lanes;)
            walk->stack[depth++] = node->branches[ew_lanes_take(&lanes)];
    }
    return false;
}

typedef struct {
    ew_vec3 centre, half;
} ew_aabb_query;

/* The test for boxes that overlap an ew_aabb_query. */
EW_SIMD_INLINE unsigned ew_bvh_overlaps_aabb(const ew_bvh_node *node, const void *query)
{
    const ew_aabb_query *box = query;
    ew_f32x8 x = node->half[0] + box->half.x - EW_F32X8_ABS(node->centre[0] - box->centre.x);
    ew_f32x8 y = node->half[1] + box->half.y - EW_F32X8_ABS(node->centre[1] - box->centre.y);
    ew_f32x8 z = node->half[2] + box->half.z - EW_F32X8_ABS(node->centre[2] - box->centre.z);
    return EW_F32X8_SIGNS(~((ew_i32x8)x | (ew_i32x8)y | (ew_i32x8)z));
}

#endif
