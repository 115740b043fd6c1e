/* An authored line often runs along several short sides, as on a patterned part. Those get no
 * line of their own. A tree of the bends' midpoints finds them. */
#include "mesh/baking.h"

#define LEAF_SIZE 8
#define MAX_DEPTH 40
#define PARALLEL_SINE 0.05f

/* In weld distances: a pattern's points stray further from a line than corners do. */
#define REACH 3

/* Nodes visited for each line and bend: real parts take a few. Long lines that overlap by the
 * thousand would take quadratic time, and stopping early only leaves some lines doubled. */
#define VISITS_PER_ITEM 200

typedef struct {
    ew_vec3 at;
    uint32_t bend;
} midpoint;

typedef struct {
    ew_box box;
    ew_range midpoints; /* of a leaf; none in other nodes */
    uint32_t after;     /* the next node that is not below this one */
} tree_node;

typedef struct {
    ew_baking *baking;
    midpoint *midpoints;
    EW_LIST(tree_node) nodes;
    float reach;
    int64_t visits_left;
} bend_tree;

/* Puts first those on the low side of the middle of the box's longest axis. */
static uint32_t partition(midpoint *midpoints, uint32_t count, ew_box box)
{
    ew_vec3 size = ew_sub(box.max, box.min);
    ew_vec3 axis = size.x >= size.y && size.x >= size.z ? (ew_vec3){1, 0, 0}
                   : size.y >= size.z                   ? (ew_vec3){0, 1, 0}
                                                        : (ew_vec3){0, 0, 1};
    float middle = ew_dot(axis, ew_box_centre(box));
    uint32_t low = 0;
    for (uint32_t i = 0; i < count; i++) {
        midpoint moved = midpoints[i];
        midpoints[i] = midpoints[low];
        midpoints[low] = moved;
        low += ew_dot(axis, moved.at) < middle;
    }
    return low;
}

static ew_status add_node(bend_tree *tree, ew_range range, int depth)
{
    midpoint *midpoints = tree->midpoints + range.first;
    ew_box box = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < range.count; i++)
        box = ew_box_add(box, midpoints[i].at);
    uint32_t low =
        range.count > LEAF_SIZE && depth < MAX_DEPTH ? partition(midpoints, range.count, box) : 0;
    bool is_leaf = low == 0 || low == range.count;
    size_t index = tree->nodes.count;
    EW_PUSH(tree->nodes, tree->baking->scratch, (tree_node){box, is_leaf ? range : (ew_range){0}});
    if (!is_leaf) {
        EW_TRY(add_node(tree, (ew_range){range.first, low}, depth + 1));
        EW_TRY(add_node(tree, (ew_range){range.first + low, range.count - low}, depth + 1));
    }
    tree->nodes.items[index].after = (uint32_t)tree->nodes.count;
    return EW_OK;
}

static bool boxes_meet(const ew_box *a, const ew_box *b)
{
    return (a->min.x <= b->max.x) & (a->min.y <= b->max.y) & (a->min.z <= b->max.z) &
           (b->min.x <= a->max.x) & (b->min.y <= a->max.y) & (b->min.z <= a->max.z);
}

static bool is_within(ew_vec3 offset, ew_vec3 along, float distance_squared)
{
    ew_vec3 across = ew_cross(offset, along);
    return ew_dot(across, across) <= distance_squared * ew_dot(along, along);
}

static void cover_if_along(const bend_tree *tree, const midpoint *middle, ew_vec3 start,
                           ew_vec3 along, uint8_t cover)
{
    ew_vec3 offset = ew_sub(middle->at, start);
    if (!is_within(offset, along, tree->reach * tree->reach))
        return;
    ew_bend *bend = &tree->baking->bends[middle->bend];
    ew_vec3 half = ew_sub(ew_corner_position(tree->baking, bend->side[0]), middle->at);
    if (is_within(half, along, PARALLEL_SINE * PARALLEL_SINE * ew_dot(half, half)))
        bend->covered_by |= cover;
}

static void cover_along(bend_tree *tree, const ew_soup_line *line)
{
    ew_vec3 start = tree->baking->weld.positions[line->point[0]];
    ew_vec3 end = tree->baking->weld.positions[line->point[1]];
    ew_vec3 along = ew_sub(end, start);
    ew_vec3 reach = {tree->reach, tree->reach, tree->reach};
    ew_box box = ew_box_add((ew_box){start, start}, end);
    box = (ew_box){ew_sub(box.min, reach), ew_add(box.max, reach)};

    for (uint32_t n = 0; n < tree->nodes.count; tree->visits_left--) {
        const tree_node *node = &tree->nodes.items[n];
        ew_vec3 size = ew_add(ew_sub(node->box.max, node->box.min), ew_scale(reach, 2));
        if (!boxes_meet(&box, &node->box) ||
            !is_within(ew_sub(ew_box_centre(node->box), start), along, ew_dot(size, size) / 4)) {
            n = node->after;
            continue;
        }
        for (uint32_t i = 0; i < node->midpoints.count; i++) {
            const midpoint *middle = &tree->midpoints[node->midpoints.first + i];
            if (boxes_meet(&box, &(ew_box){middle->at, middle->at}))
                cover_if_along(tree, middle, start, along,
                               ew_is_conditional(line) ? EW_COVER_CONDITIONAL : EW_COVER_EDGE);
        }
        n++;
    }
}

static ew_status build_tree(bend_tree *tree)
{
    const ew_baking *baking = tree->baking;
    EW_NEW(tree->midpoints, baking->scratch, baking->bend_count);
    for (uint32_t i = 0; i < baking->bend_count; i++) {
        uint32_t side = baking->bends[i].side[0];
        ew_vec3 end = ew_corner_position(baking, ew_next_corner(baking, side));
        tree->midpoints[i] = (midpoint){ew_lerp(ew_corner_position(baking, side), end, 0.5f), i};
    }
    return add_node(tree, (ew_range){0, baking->bend_count}, 0);
}

ew_status ew_find_covered_bends(ew_baking *baking)
{
    bend_tree tree = {.baking = baking, .reach = REACH * baking->weld.distance};
    tree.visits_left = VISITS_PER_ITEM * (int64_t)(baking->soup->line_count + baking->bend_count);
    for (size_t i = 0; baking->bend_count && tree.visits_left > 0 && i < baking->soup->line_count;
         i++) {
        if (baking->line_flags[i])
            continue;
        if (!tree.midpoints)
            EW_TRY(build_tree(&tree));
        cover_along(&tree, &baking->lines[i]);
    }
    return EW_OK;
}
