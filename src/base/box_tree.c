/* Items are sorted by a Morton code with bits for size mixed in, which keeps large items from
 * swelling the boxes of small ones (Vinkler, Bittner and Havran, 2017). A range of them is split
 * where its keys first differ. */
#include "base/box_tree.h"

#include "base/sort.h"

/* Deeper than this, ranges are halved, which keeps any tree within EW_MAX_TREE_DEPTH. */
#define DEEPEST_KEYED_SPLIT 24

/* So many items with one key get new keys, on their own scale. */
#define CROWD 64

#define NO_BOX (-1e30f)

typedef struct {
    const ew_boxes *boxes;
    ew_keyed *keyed;
    EW_LIST(ew_box_node) nodes;
    ew_arena *arena, *scratch;
} builder;

static ew_box bounds_of(const builder *build, ew_range range)
{
    ew_box all = EW_EMPTY_BOX;
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        all = ew_box_join(all, build->boxes->box_of(build->boxes->context, build->keyed[i].value));
    return all;
}

static float longest_side(ew_box box)
{
    ew_vec3 size = ew_sub(box.max, box.min);
    return ew_max(ew_max(size.x, size.y), size.z);
}

/* Before each two levels of the grid comes a bit that marks items too large for those cells. */
static uint32_t key_of(ew_vec3 centre, float size)
{
    uint32_t place = ew_morton(centre);
    uint32_t key = 0;
    float large = 0.25f;
    for (int shift = 24; shift > 0; shift -= 6) {
        key = key << 7 | (uint32_t)(size > large) << 6 | (place >> shift & 63);
        large /= 4;
    }
    return key << 4 | (uint32_t)(size > large) << 3 | (place >> 3 & 7);
}

static ew_status sort_range(builder *build, ew_range range)
{
    ew_box all = bounds_of(build, range);
    float scale = 1 / ew_max(longest_side(all), FLT_MIN);
    ew_keyed *keyed = build->keyed + range.first;
    for (uint32_t i = 0; i < range.count; i++) {
        ew_box box = build->boxes->box_of(build->boxes->context, keyed[i].value);
        keyed[i].key =
            key_of(ew_scale(ew_sub(ew_box_centre(box), all.min), scale), longest_side(box) * scale);
    }
    return ew_sort_keyed(keyed, range.count, build->scratch);
}

static uint32_t key_difference(const ew_keyed *keyed, ew_range range)
{
    return keyed[range.first].key ^ keyed[range.first + range.count - 1].key;
}

/* How many of a range's items go to its first part. */
static uint32_t split_point(const ew_keyed *keyed, ew_range range, int depth)
{
    uint32_t difference = key_difference(keyed, range);
    if (!difference || depth > DEEPEST_KEYED_SPLIT)
        return range.count / 2;
    uint32_t bit = 0x80000000u >> __builtin_clz(difference);
    uint32_t low = 0;
    for (uint32_t span = range.count; span > 1; span -= span / 2)
        low += keyed[range.first + low + span / 2].key & bit ? 0 : span / 2;
    return low + 1;
}

static int split_range(ew_range parts[EW_LANES], const builder *build, ew_range range, int depth)
{
    parts[0] = range;
    int count = 1;
    for (; count < EW_LANES; count++) {
        int largest = 0;
        for (int i = 1; i < count; i++)
            largest = parts[i].count > parts[largest].count ? i : largest;
        ew_range whole = parts[largest];
        if (whole.count <= build->boxes->leaf_size)
            break;
        parts[largest].count = split_point(build->keyed, whole, depth);
        parts[count] =
            (ew_range){whole.first + parts[largest].count, whole.count - parts[largest].count};
    }
    return count;
}

static void set_lane(ew_box_node *node, int lane, ew_vec3 centre, ew_vec3 half, uint32_t branch)
{
    node->centre[0][lane] = centre.x;
    node->centre[1][lane] = centre.y;
    node->centre[2][lane] = centre.z;
    node->half[0][lane] = half.x;
    node->half[1][lane] = half.y;
    node->half[2][lane] = half.z;
    node->branches[lane] = branch;
}

static ew_status build_node(ew_box *bounds, builder *build, ew_range range, int depth)
{
    if (range.count > CROWD && depth <= DEEPEST_KEYED_SPLIT && !key_difference(build->keyed, range))
        EW_TRY(sort_range(build, range));
    EW_RESERVE(build->nodes, build->arena, 1);
    size_t index = build->nodes.count++;
    ew_range parts[EW_LANES];
    int count = split_range(parts, build, range, depth);
    *bounds = EW_EMPTY_BOX;
    for (int lane = 0; lane < count; lane++) {
        ew_box box;
        uint32_t branch = (uint32_t)build->nodes.count;
        if (parts[lane].count > build->boxes->leaf_size) {
            EW_TRY(build_node(&box, build, parts[lane], depth + 1));
        } else {
            box = bounds_of(build, parts[lane]);
            branch = EW_LEAF | parts[lane].count << EW_LEAF_FIRST_BITS | parts[lane].first;
        }
        set_lane(&build->nodes.items[index], lane, ew_box_centre(box),
                 ew_scale(ew_sub(box.max, box.min), 0.5f), branch);
        *bounds = ew_box_join(*bounds, box);
    }
    for (int lane = count; lane < EW_LANES; lane++)
        set_lane(&build->nodes.items[index], lane, (ew_vec3){0}, (ew_vec3){NO_BOX, NO_BOX, NO_BOX},
                 EW_LEAF);
    return EW_OK;
}

ew_status ew_box_tree_build(ew_box_tree *tree, const ew_boxes *boxes, ew_arena *arena,
                            ew_arena *scratch)
{
    *tree = (ew_box_tree){.bounds = EW_EMPTY_BOX};
    if (!boxes->count)
        return EW_OK;
    if (boxes->count >> EW_LEAF_FIRST_BITS)
        return EW_NO_MEMORY;
    ew_range all = {0, (uint32_t)boxes->count};
    ew_mark mark = ew_arena_mark(scratch);
    builder build = {boxes, .arena = arena, .scratch = scratch};
    EW_NEW(build.keyed, scratch, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        build.keyed[i] = (ew_keyed){0, boxes->items ? boxes->items[i] : i};
    if (all.count <= CROWD)
        EW_TRY(sort_range(&build, all));
    EW_RESERVE(build.nodes, arena, all.count / (2 * boxes->leaf_size) + 1);
    EW_TRY(build_node(&tree->bounds, &build, all, 0));

    uint32_t *items;
    EW_NEW(items, arena, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        items[i] = build.keyed[i].value;
    tree->nodes = build.nodes.items;
    tree->items = items;
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
