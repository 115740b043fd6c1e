/* A linear BVH. Items are sorted by a Morton code with bits for size mixed in, which keeps large
 * items from swelling the boxes of small ones (Vinkler, Bittner and Havran, 2017). A range of them
 * is split where its keys first differ. For rays, small ranges are split by the binned surface area
 * heuristic instead (SAH; Wald, 2007). */
#include "base/bvh.h"

#include "base/sort.h"

#include <assert.h>

/* Deeper than this, ranges are halved, which keeps any tree within EW_BVH_MAX_DEPTH. */
#define MAX_KEYED_DEPTH 24

/* More items than this with one key are sorted again, on a grid of their own. */
#define MAX_EQUAL_KEYS 64

#define MAX_SAH_ITEMS 4096
#define SAH_BINS 8

#define NO_BOX (-1e30f)

/* A box's least corner, and its greatest negated, so that one minimum joins two boxes. */
#define EMPTY_CORNERS ew_f32x8_splat(FLT_MAX)

typedef struct {
    const ew_bvh_input *input;
    ew_keyed *keyed;
    EW_LIST(ew_bvh_node) nodes;
    ew_arena *arena, *scratch;
    ew_f32x8 *corners; /* within a range that is split by area, its keys are indices in these */
    bool is_by_area;
} bvh_builder;

static ew_box bounds_of(const bvh_builder *build, ew_range range)
{
    ew_box all = EW_EMPTY_BOX;
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        all = ew_box_join(all, build->input->box_of(build->input->context, build->keyed[i].value));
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

/* The grid spans the items' centres, which may lie far closer together than the items are long. */
static ew_status sort_range(bvh_builder *build, ew_range range)
{
    ew_keyed *keyed = build->keyed + range.first;
    ew_box all = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < range.count; i++)
        all = ew_box_add(
            all, ew_box_centre(build->input->box_of(build->input->context, keyed[i].value)));
    float scale = 1 / ew_max(longest_side(all), FLT_MIN);
    for (uint32_t i = 0; i < range.count; i++) {
        ew_box box = build->input->box_of(build->input->context, keyed[i].value);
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
    if (!difference || depth > MAX_KEYED_DEPTH)
        return range.count / 2;
    uint32_t bit = 0x80000000u >> __builtin_clz(difference);
    uint32_t low = 0;
    for (uint32_t span = range.count; span > 1; span -= span / 2)
        low += keyed[range.first + low + span / 2].key & bit ? 0 : span / 2;
    return low + 1;
}

/* ---- By surface area ---- */

static void start_by_area(bvh_builder *build, ew_range range)
{
    for (uint32_t i = 0; i < range.count; i++) {
        ew_keyed *at = &build->keyed[range.first + i];
        ew_box box = build->input->box_of(build->input->context, at->value);
        build->corners[i] =
            (ew_f32x8){box.min.x, box.min.y, box.min.z, 0, -box.max.x, -box.max.y, -box.max.z};
        at->key = i;
    }
    build->is_by_area = true;
}

EW_SIMD_INLINE ew_f32x4 doubled_centre(ew_f32x8 corners)
{
    ew_f32x8_lanes box = {(ew_i32x8)corners};
    return box.halves[0] - box.halves[1];
}

EW_SIMD_INLINE float half_area_of(ew_f32x8 corners)
{
    ew_f32x8_lanes box = {(ew_i32x8)corners};
    ew_f32x4 size = box.halves[0] + box.halves[1];
    return ew_box_half_area((ew_vec3){size[0], size[1], size[2]});
}

typedef struct {
    ew_f32x4 low, scale;
} bin_grid;

EW_SIMD_INLINE bin_grid grid_over(const bvh_builder *build, ew_range range)
{
    ew_f32x8_lanes all = {(ew_i32x8)EMPTY_CORNERS};
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        ew_f32x8 own = build->corners[build->keyed[i].key];
        own -= EW_SHUFFLE(ew_i32x8, own, own, 4, 5, 6, 7, 0, 1, 2, 3);
        all.bits = (ew_i32x8)ew_f32x8_min((ew_f32x8)all.bits, own);
    }
    return (bin_grid){all.halves[0],
                      (SAH_BINS - 0.01f) / (1e-30f - (all.halves[0] + all.halves[1]))};
}

EW_SIMD_INLINE ew_i32x4 bins_of(ew_f32x8 corners, bin_grid grid)
{
    return __builtin_convertvector((doubled_centre(corners) - grid.low) * grid.scale, ew_i32x4) &
           (SAH_BINS - 1);
}

/* Reorders the range, and returns how many go to its first part. Gives the areas of both. */
EW_SIMD_KERNEL static uint32_t split_by_area(float areas[2], const bvh_builder *build,
                                             ew_range range)
{
    ew_keyed *keyed = build->keyed + range.first;
    bin_grid grid = grid_over(build, range);
    ew_f32x8 boxes[3][SAH_BINS];
    uint32_t counts[3][SAH_BINS] = {0};
    for (int i = 0; i < 3 * SAH_BINS; i++)
        boxes[i / SAH_BINS][i % SAH_BINS] = EMPTY_CORNERS;
    for (uint32_t i = 0; i < range.count; i++) {
        ew_f32x8 own = build->corners[keyed[i].key];
        ew_i32x4 bins = bins_of(own, grid);
        for (int axis = 0; axis < 3; axis++) {
            boxes[axis][bins[axis]] = ew_f32x8_min(boxes[axis][bins[axis]], own);
            counts[axis][bins[axis]]++;
        }
    }

    /* A leaf costs the same however full it is. */
    float least = FLT_MAX, spare = (build->input->leaf_size - 1) / 2.0f;
    int best_axis = -1, best_bin = 0;
    for (int axis = 0; axis < 3; axis++) {
        float above[SAH_BINS];
        ew_f32x8 box = EMPTY_CORNERS;
        for (int bin = SAH_BINS - 1; bin > 0; bin--)
            above[bin] = half_area_of(box = ew_f32x8_min(box, boxes[axis][bin]));
        box = EMPTY_CORNERS;
        uint32_t count = 0;
        for (int bin = 1; bin < SAH_BINS && (count += counts[axis][bin - 1]) < range.count; bin++) {
            float below = half_area_of(box = ew_f32x8_min(box, boxes[axis][bin - 1]));
            float cost = below * (count + spare) + above[bin] * (range.count - count + spare);
            if (count && cost < least) {
                least = cost;
                best_axis = axis;
                best_bin = bin;
                areas[0] = below;
                areas[1] = above[bin];
            }
        }
    }
    if (best_axis < 0)
        return range.count / 2;

    uint32_t count = 0;
    for (uint32_t i = 0; i < range.count; i++) {
        ew_keyed own = keyed[i];
        keyed[i] = keyed[count];
        keyed[count] = own;
        count += bins_of(build->corners[own.key], grid)[best_axis] < best_bin;
    }
    return count;
}

/* ---- Nodes ---- */

/* The part that is split next is the largest by area, or else by count. */
static int split_range(ew_range parts[EW_LANES], const bvh_builder *build, ew_range range,
                       int depth)
{
    float sizes[EW_LANES] = {0};
    parts[0] = range;
    int count = 1;
    for (; count < EW_LANES; count++) {
        int largest = -1;
        for (int i = 0; i < count; i++)
            if (parts[i].count > build->input->leaf_size &&
                (largest < 0 || (sizes[i] == sizes[largest] ? parts[i].count > parts[largest].count
                                                            : sizes[i] > sizes[largest])))
                largest = i;
        if (largest < 0)
            break;
        ew_range whole = parts[largest];
        float areas[2] = {0};
        parts[largest].count = build->is_by_area && depth <= MAX_KEYED_DEPTH
                                   ? split_by_area(areas, build, whole)
                                   : split_point(build->keyed, whole, depth);
        parts[count] =
            (ew_range){whole.first + parts[largest].count, whole.count - parts[largest].count};
        sizes[largest] = areas[0];
        sizes[count] = areas[1];
    }
    return count;
}

typedef struct {
    ew_box box;
    float leaf_area; /* of the largest leaf within */
    uint32_t code;
} branch;

static branch make_leaf(const bvh_builder *build, ew_range range)
{
    ew_box box = bounds_of(build, range);
    return (branch){box, ew_max(ew_box_half_area(ew_sub(box.max, box.min)), 0),
                    EW_BVH_LEAF | range.count << EW_BVH_LEAF_FIRST_BITS | range.first};
}

/* The branch with the largest leaf gets the highest lane, which a walk visits first. */
static void fill_node(ew_bvh_node *node, const branch *branches, int count)
{
    *node = (ew_bvh_node){0};
    for (int lane = count; lane < EW_LANES; lane++) {
        node->half[0][lane] = node->half[1][lane] = node->half[2][lane] = NO_BOX;
        node->branches[lane] = EW_BVH_LEAF;
    }
    for (int i = 0; i < count; i++) {
        int lane = 0;
        for (int other = 0; other < count; other++)
            lane += other < i ? branches[other].leaf_area <= branches[i].leaf_area
                              : branches[other].leaf_area < branches[i].leaf_area;
        ew_box box = branches[i].box;
        ew_axes_set(node->centre, lane, ew_box_centre(box));
        ew_axes_set(node->half, lane, ew_scale(ew_sub(box.max, box.min), 0.5f));
        node->branches[lane] = branches[i].code;
    }
}

/* Items that lie in one place are shuffled, so that a search for any one that passes some test of
 * its own is not slowed by the order in which they came. */
static void shuffle(ew_keyed *keyed, uint32_t count)
{
    uint64_t random = count;
    for (uint32_t i = count; i > 1; i--) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        ew_keyed *other = &keyed[(random >> 32) * i >> 32];
        ew_keyed last = keyed[i - 1];
        keyed[i - 1] = *other;
        *other = last;
    }
}

static ew_status build_node(branch *made, bvh_builder *build, ew_range range, int depth)
{
    bool was_by_area = build->is_by_area;
    if (build->corners && !was_by_area && range.count <= MAX_SAH_ITEMS)
        start_by_area(build, range);
    if (!build->is_by_area && range.count > MAX_EQUAL_KEYS && depth <= MAX_KEYED_DEPTH &&
        !key_difference(build->keyed, range)) {
        if (depth > 0)
            shuffle(build->keyed + range.first, range.count);
        EW_TRY(sort_range(build, range));
    }
    EW_RESERVE(build->nodes, build->arena, 1);
    *made = (branch){EW_EMPTY_BOX, 0, (uint32_t)build->nodes.count++};
    ew_range parts[EW_LANES];
    branch branches[EW_LANES];
    int count = split_range(parts, build, range, depth);
    for (int i = 0; i < count; i++) {
        if (parts[i].count > build->input->leaf_size)
            EW_TRY(build_node(&branches[i], build, parts[i], depth + 1));
        else
            branches[i] = make_leaf(build, parts[i]);
        made->box = ew_box_join(made->box, branches[i].box);
        made->leaf_area = ew_max(made->leaf_area, branches[i].leaf_area);
    }
    fill_node(&build->nodes.items[made->code], branches, count);
    build->is_by_area = was_by_area;
    return EW_OK;
}

ew_status ew_bvh_build(ew_bvh *tree, const ew_bvh_input *input, ew_arena *arena, ew_arena *scratch)
{
    assert(input->leaf_size >= 1 && input->leaf_size <= 15 && arena != scratch);
    *tree = (ew_bvh){.bounds = EW_EMPTY_BOX};
    if (!input->count)
        return EW_OK;
    if (input->count >> EW_BVH_LEAF_FIRST_BITS)
        return EW_NO_MEMORY;
    ew_range all = {0, (uint32_t)input->count};
    ew_mark mark = ew_arena_mark(scratch);
    bvh_builder build = {input, .arena = arena, .scratch = scratch};
    EW_NEW(build.keyed, scratch, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        build.keyed[i] = (ew_keyed){0, input->items ? input->items[i] : i};
    if (input->is_for_rays)
        EW_NEW(build.corners, scratch, all.count < MAX_SAH_ITEMS ? all.count : MAX_SAH_ITEMS);
    else if (all.count <= MAX_EQUAL_KEYS)
        EW_TRY(sort_range(&build, all));
    EW_RESERVE(build.nodes, arena, all.count / (2 * input->leaf_size) + 1);
    branch root;
    EW_TRY(build_node(&root, &build, all, 0));
    tree->bounds = root.box;

    uint32_t *items;
    EW_NEW(items, arena, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        items[i] = build.keyed[i].value;
    tree->nodes = build.nodes.items;
    tree->node_count = build.nodes.count;
    tree->items = items;
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
