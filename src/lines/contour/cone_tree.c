/* Builds and stores normal cone trees. Items are sorted along a Hilbert curve in dual space, where
 * planes are points and an eye is a plane (Hertzmann and Zorin, 2000). */
#include "base/sort.h"
#include "cache/check.h"
#include "lines/contour/search.h"
#include "scene/builder.h"

#include <assert.h>

/* Sections of a mesh: the arrays of an ew_cone_tree. */
#define CONES_TAG "CONE"       /* eight floats each of x, y, z, offset, spread and offset_spread */
#define CLUSTERED_TAG "CORD"   /* 32-bit indices of pairs */
#define UNCLUSTERED_TAG "SEED" /* likewise */

_Static_assert(sizeof(ew_cone_x8) == 192, "update man/edgewise-cache.5");

/* Items are first classed by how far their own planes differ, so that the few that bend most do not
 * widen the cones of the rest. Those beyond the last limit, about 24 degrees, stay unclustered. */
static const float bend_limits[] = {0.03f, 0.12f, 0.42f};

/* A usual eye is four radii away, where an offset counts for a quarter as much as a normal. */
#define OFFSET_WEIGHT 0.25f

typedef struct {
    ew_scaled_plane axis;
    float spread, offset_spread;
} normal_cone;

/* The octahedral map of the normal in x and y, and the offset in z. */
static ew_vec3 dual_point(ew_scaled_plane plane)
{
    ew_vec3 n = plane.normal;
    n = ew_scale(n, 1 / (fabsf(n.x) + fabsf(n.y) + fabsf(n.z) + FLT_MIN));
    float u = n.z < 0 ? copysignf(1 - fabsf(n.y), n.x) : n.x;
    float v = n.z < 0 ? copysignf(1 - fabsf(n.x), n.y) : n.y;
    return (ew_vec3){0.5f + u / 2, 0.5f + v / 2, (1 + plane.offset) * OFFSET_WEIGHT / 2};
}

static unsigned rotate_bits(unsigned bits, unsigned turns)
{
    return (bits << turns | bits >> (3 - turns)) & 7;
}

/* From a Morton code to a place on a Hilbert curve, which makes no jumps, so that any eight items
 * in a row are alike. The octants are mirrored and turned from level to level (Hamilton, 2006). */
static uint32_t hilbert_index(uint32_t morton)
{
    static const uint8_t rank_of[] = {0, 1, 3, 2, 7, 6, 4, 5};
    static const uint8_t entry_of[] = {0, 0, 0, 3, 3, 6, 6, 5};
    static const uint8_t turn_of[] = {1, 2, 2, 0, 0, 2, 2, 1};
    uint32_t place = 0;
    unsigned entry = 0, turns = 0;
    for (int shift = 27; shift >= 0; shift -= 3) {
        unsigned rank = rank_of[rotate_bits((morton >> shift & 7) ^ entry, 3 - turns)];
        place = place << 3 | rank;
        entry ^= rotate_bits(entry_of[rank], turns);
        turns += turn_of[rank];
        turns -= turns >= 3 ? 3 : 0;
    }
    return place;
}

static uint32_t item_key(const ew_scaled_plane *planes, unsigned count)
{
    ew_scaled_plane sum = {0};
    float bend = 0;
    for (unsigned k = 0; k < count; k++) {
        sum.normal = ew_add(sum.normal, planes[k].normal);
        sum.offset += planes[k].offset / count;
        bend =
            ew_max(bend, ew_length(ew_sub(planes[k].normal, planes[k ? k - 1 : count - 1].normal)));
    }
    uint32_t class = 0;
    for (size_t i = 0; i < EW_COUNT(bend_limits); i++)
        class += bend > bend_limits[i];
    return class << 30 | hilbert_index(ew_morton(dual_point(sum)));
}

static normal_cone enclose(const normal_cone *cones, size_t count)
{
    ew_box normals = EW_EMPTY_BOX;
    float low = FLT_MAX, high = -FLT_MAX;
    for (size_t i = 0; i < count; i++) {
        ew_vec3 spread = {cones[i].spread, cones[i].spread, cones[i].spread};
        ew_vec3 normal = cones[i].axis.normal;
        normals = ew_box_join(normals, (ew_box){ew_sub(normal, spread), ew_add(normal, spread)});
        low = ew_min(low, cones[i].axis.offset - cones[i].offset_spread);
        high = ew_max(high, cones[i].axis.offset + cones[i].offset_spread);
    }
    normal_cone all = {{ew_box_centre(normals), (low + high) / 2}, 0, (high - low) / 2};
    for (size_t i = 0; i < count; i++)
        all.spread = ew_max(
            all.spread, cones[i].spread + ew_length(ew_sub(cones[i].axis.normal, all.axis.normal)));
    return all;
}

static size_t group_size(size_t total, size_t group)
{
    return total - EW_LANES * group < EW_LANES ? total - EW_LANES * group : EW_LANES;
}

static normal_cone leaf_cone(const ew_cone_search *search, const uint32_t *ids, size_t count)
{
    normal_cone thin[3 * EW_LANES];
    size_t thin_count = 0;
    for (size_t i = 0; i < count; i++) {
        ew_scaled_plane planes[3] = {0};
        ew_item_planes(planes, search, ids[i]);
        for (unsigned k = 0; k < search->plane_count; k++)
            thin[thin_count++] = (normal_cone){.axis = planes[k]};
    }
    return enclose(thin, thin_count);
}

static void pack_cones(ew_cone_x8 *packed, const normal_cone *cones, size_t count)
{
    for (size_t lane = 0; lane < EW_LANES; lane++) {
        normal_cone one =
            lane < count ? cones[lane] : (normal_cone){.spread = -1, .offset_spread = -1};
        ew_vec3x8_set(&packed->axes.normal, lane, one.axis.normal);
        packed->axes.offset[lane] = one.axis.offset;
        packed->spread[lane] = one.spread;
        packed->offset_spread[lane] = one.offset_spread;
    }
}

static ew_status build_levels(ew_cone_tree *tree, const ew_cone_search *search, ew_arena *arena,
                              ew_arena *scratch)
{
    size_t starts[EW_MAX_CONE_LEVELS + 1];
    int levels = ew_cone_levels(starts, tree->clustered_count);
    size_t count = ew_groups_of(tree->clustered_count);
    ew_cone_x8 *packed;
    normal_cone *cones;
    EW_NEW(packed, arena, starts[levels]);
    EW_NEW(cones, scratch, count);
    for (size_t leaf = 0; leaf < count; leaf++)
        cones[leaf] = leaf_cone(search, tree->clustered + EW_LANES * leaf,
                                group_size(tree->clustered_count, leaf));
    for (int level = 0; level < levels; level++, count = ew_groups_of(count))
        for (size_t group = 0; group < ew_groups_of(count); group++) {
            const normal_cone *members = cones + EW_LANES * group;
            pack_cones(&packed[starts[level] + group], members, group_size(count, group));
            cones[group] = enclose(members, group_size(count, group));
        }
    tree->cones = packed;
    tree->cone_count = starts[levels];
    return EW_OK;
}

static ew_status order_items(ew_cone_tree *tree, const ew_cone_search *search, ew_arena *arena,
                             ew_arena *scratch)
{
    ew_keyed *keyed;
    EW_NEW(keyed, scratch, search->tree.unclustered_count);
    size_t count = 0;
    for (size_t i = 0; i < search->tree.unclustered_count; i++) {
        ew_scaled_plane planes[3] = {0};
        uint32_t id = search->tree.unclustered[i];
        if (ew_item_planes(planes, search, id))
            keyed[count++] = (ew_keyed){item_key(planes, search->plane_count), id};
    }
    EW_TRY(ew_sort_keyed(keyed, count, scratch));
    uint32_t *order;
    EW_NEW(order, arena, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = keyed[i].value;
        tree->unclustered_count += keyed[i].key >> 30 == EW_COUNT(bend_limits);
    }
    tree->clustered = order;
    tree->clustered_count = count - tree->unclustered_count;
    tree->unclustered = order + tree->clustered_count;
    return EW_OK;
}

ew_status ew_cone_search_build_tree(ew_cone_search *search, ew_arena *arena, ew_arena *scratch)
{
    assert(!search->tree.clustered && arena != scratch);
    ew_mark mark = ew_arena_mark(scratch);
    ew_cone_tree tree = {0};
    EW_TRY(order_items(&tree, search, arena, scratch));
    EW_TRY(build_levels(&tree, search, arena, scratch));
    ew_arena_rewind(scratch, mark);
    return ew_cone_search_start(search, search->mesh, &tree, arena);
}

bool ew_cone_tree_load(ew_cone_tree *tree, const ew_mesh *mesh)
{
    ew_section unclustered = EW_SECTION(mesh, UNCLUSTERED_TAG, uint32_t);
    ew_section clustered = EW_SECTION(mesh, CLUSTERED_TAG, uint32_t);
    ew_section cones = EW_SECTION(mesh, CONES_TAG, ew_cone_x8);
    *tree = (ew_cone_tree){unclustered.items, clustered.items, cones.items,
                           unclustered.count, clustered.count, cones.count};
    return cones.count > 0;
}

bool ew_cone_tree_is_valid(const ew_cone_tree *tree, const ew_mesh *mesh)
{
    size_t starts[EW_MAX_CONE_LEVELS + 1];
    return tree->unclustered_count + tree->clustered_count <= mesh->pair_count &&
           tree->cone_count == starts[ew_cone_levels(starts, tree->clustered_count)] &&
           ew_all_below(tree->unclustered, tree->unclustered_count, mesh->pair_count) &&
           ew_all_below(tree->clustered, tree->clustered_count, mesh->pair_count);
}

ew_status ew_cone_tree_store(ew_mesh *mesh, ew_cone_tree tree, ew_arena *arena)
{
    EW_NEW_COPY(tree.unclustered, arena, tree.unclustered, tree.unclustered_count);
    EW_NEW_COPY(tree.clustered, arena, tree.clustered, tree.clustered_count);
    EW_NEW_COPY(tree.cones, arena, tree.cones, tree.cone_count);
    EW_TRY(EW_PUT_SECTION(mesh, UNCLUSTERED_TAG, tree.unclustered, tree.unclustered_count, arena));
    EW_TRY(EW_PUT_SECTION(mesh, CLUSTERED_TAG, tree.clustered, tree.clustered_count, arena));
    return EW_PUT_SECTION(mesh, CONES_TAG, tree.cones, tree.cone_count, arena);
}
