/* Breadth-first traversal of a normal cone tree, eight cones or planes at a time. */
#include "lines/contour/search.h"

#include "base/double3.h"

#include <assert.h>
#include <string.h>

/* A plane is edge-on within this of a scaled eye: some ten times the rounding of the test. */
#define EDGE_ON 2e-6f

/* An eye that moves less than this from frame to frame gets a list that serves for a few frames.
 * With longer steps, the list would cost more than the upper levels of the tree do. */
#define SHORT_STEP 0.02f
#define FRAMES_AHEAD 3

#define LOOK_AHEAD 12 /* entries of a list that are prefetched */
#define CACHE_LINE 64

static ew_scaled_plane plane_through(const ew_cone_search *search, ew_vec3 point, ew_vec3 normal)
{
    return (ew_scaled_plane){normal,
                             ew_dot(normal, ew_sub(point, search->centre)) / search->radius};
}

/* In double precision, so that a sliver gets the same plane from each of its sides. */
static bool face_plane(ew_scaled_plane *plane, const ew_cone_search *search, ew_vec3 a, ew_vec3 b,
                       ew_vec3 c)
{
    ew_double3 normal = d3_cross(d3_sub(d3_of(b), d3_of(a)), d3_sub(d3_of(c), d3_of(a)));
    if (!(d3_square(normal) > 0))
        return false;
    *plane = plane_through(search, a, d3_round(d3_unit(normal)));
    return true;
}

bool ew_item_planes(ew_scaled_plane planes[3], const ew_cone_search *search, uint32_t id)
{
    const ew_mesh *mesh = search->mesh;
    const ew_vec3 *at = mesh->positions;
    if (id < mesh->pair_count) {
        ew_pair pair = mesh->pairs[id];
        return face_plane(&planes[0], search, at[pair.p0], at[pair.p1], at[pair.a]) &&
               face_plane(&planes[1], search, at[pair.p1], at[pair.p0], at[pair.b]);
    }
    const uint32_t *vertex = mesh->triangles[id - mesh->pair_count].vertex;
    for (int k = 0; k < 3; k++)
        planes[k] =
            plane_through(search, at[vertex[k]], ew_normal_unpack(mesh->normals[vertex[k]]));
    return true;
}

int ew_cone_levels(size_t starts[EW_MAX_CONE_LEVELS + 1], size_t clustered_count)
{
    int levels = 0;
    starts[0] = 0;
    for (size_t below = ew_groups_of(clustered_count); below > 1 || (below && !levels); levels++) {
        below = ew_groups_of(below);
        starts[levels + 1] = starts[levels] + below;
    }
    return levels;
}

/* Items are numbered by leaf and lane. EW_NONE for a spare lane. */
static inline uint32_t id_of(const ew_cone_tree *tree, size_t item)
{
    size_t first_unclustered = EW_LANES * ew_groups_of(tree->clustered_count);
    if (item < first_unclustered)
        return item < tree->clustered_count ? tree->clustered[item] : EW_NONE;
    return item - first_unclustered < tree->unclustered_count
               ? tree->unclustered[item - first_unclustered]
               : EW_NONE;
}

ew_status ew_cone_search_start(ew_cone_search *search, const ew_mesh *mesh,
                               const ew_cone_tree *tree, ew_arena *arena)
{
    ew_box box = ew_box_is_empty(mesh->totals.bounds) ? (ew_box){0} : mesh->totals.bounds;
    float radius = ew_box_diagonal(box) / 2;
    ew_cone_search made = {mesh,
                           ew_box_centre(box),
                           radius > 0 ? radius : 1,
                           id_of(tree, 0) < mesh->pair_count ? 2 : 3,
                           *tree,
                           .margin = -1};
    size_t leaf_count = ew_groups_of(tree->clustered_count) + ew_groups_of(tree->unclustered_count);
    char *bytes;
    EW_NEW(bytes, arena, leaf_count * made.plane_count * sizeof *made.leaves + CACHE_LINE);
    made.leaves = ew_align_up(bytes, CACHE_LINE);
    EW_NEW_ZEROED(made.filled, arena, leaf_count);
    EW_NEW(made.chosen, arena, leaf_count + EW_LANES);
    EW_NEW(made.hits, arena, leaf_count);
    EW_NEW(made.nearby, arena, tree->cone_count);
    *search = made;
    return EW_OK;
}

/* ---- Views ---- */

/* Scales the eye so that no plane is further from it than 1. A move of the eye then changes its
 * distance from any plane by no more than eye_step. */
static ew_eye scale_eye(const ew_cone_search *search, ew_eye eye)
{
    ew_vec3 offset = ew_sub(eye.xyz, ew_scale(search->centre, eye.w));
    float w = eye.w * search->radius;
    float scale = 1 / (ew_length(offset) + w);
    return (ew_eye){ew_scale(offset, scale), w * scale};
}

static float eye_step(ew_eye from, ew_eye to)
{
    return ew_length(ew_sub(to.xyz, from.xyz)) + fabsf(to.w - from.w);
}

#define DISTANCES(planes, eye)                                                                     \
    (ew_vec3x8_dot_vec3(&(planes).normal, (eye).xyz) - (planes).offset * (eye).w)

/* The cones that may hold a plane within `margin` of the eye. */
EW_SIMD_INLINE unsigned test_cones(const ew_cone_x8 *cones, ew_eye eye, float margin)
{
    ew_f32x8 width =
        cones->spread * (1 - eye.w) + cones->offset_spread * eye.w + (margin + 4 * EDGE_ON);
    return EW_F32X8_SIGNS(EW_F32X8_ABS(DISTANCES(cones->axes, eye)) - width);
}

/* An item with one plane edge-on counts, so that a flat side seen edge-on leaves no gap. */
EW_SIMD_INLINE unsigned test_leaf(const ew_plane_x8 *planes, unsigned plane_count, ew_eye eye)
{
    ew_i32x8 all_front = ~(ew_i32x8){0};
    ew_i32x8 all_back = all_front;
    ew_i32x8 any_clear = {0};
#pragma GCC unroll 3
    for (unsigned k = 0; k < plane_count; k++) {
        ew_f32x8 distance = DISTANCES(planes[k], eye);
        ew_i32x8 front = (ew_i32x8)(EDGE_ON - distance);
        ew_i32x8 back = (ew_i32x8)(EDGE_ON + distance);
        all_front &= front;
        all_back &= back;
        any_clear |= front | back;
    }
    return EW_F32X8_SIGNS(any_clear & ~(all_front | all_back));
}

/* Spare lanes stay zero, which is edge-on from everywhere. */
static void fill_leaf(ew_cone_search *search, size_t index)
{
    ew_plane_x8 *leaf = &search->leaves[index * search->plane_count];
    memset(leaf, 0, search->plane_count * sizeof *leaf);
    for (size_t lane = 0; lane < EW_LANES; lane++) {
        ew_scaled_plane planes[3] = {0};
        uint32_t id = id_of(&search->tree, EW_LANES * index + lane);
        if (id == EW_NONE || !ew_item_planes(planes, search, id))
            continue;
        for (unsigned k = 0; k < search->plane_count; k++) {
            ew_vec3x8_set(&leaf[k].normal, lane, planes[k].normal);
            leaf[k].offset[lane] = planes[k].offset;
        }
    }
    search->filled[index] = true;
}

/* Lists `first` plus each lane of a set. It is branch-free, and so needs room for one more. */
EW_SIMD_INLINE uint32_t *list_lanes(uint32_t *next, unsigned lanes, uint32_t first)
{
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < EW_LANES; lane++) {
        *next = first + lane;
        next += lanes >> lane & 1;
    }
    return next;
}

EW_SIMD_INLINE void prefetch(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset);
}

/* Lists the children of those of the groups' cones that pass, and returns their number. The level's
 * cones stand for `below` groups or leaves. */
EW_SIMD_KERNEL static size_t descend(uint32_t *passed, const uint32_t *groups, size_t count,
                                     const ew_cone_x8 *level, size_t below, ew_eye eye,
                                     float margin)
{
    uint32_t *next = passed;
    for (size_t i = 0; i < count; i++) {
        prefetch(&level[groups[i + LOOK_AHEAD < count ? i + LOOK_AHEAD : i]], sizeof(ew_cone_x8));
        next = list_lanes(next, test_cones(&level[groups[i]], eye, margin), EW_LANES * groups[i]);
    }
    while (next > passed && next[-1] >= below) /* spare lanes of a damaged tree */
        next--;
    return (size_t)(next - passed);
}

static void update_nearby(ew_cone_search *search, ew_eye eye)
{
    float move = eye_step(search->last_eye, eye);
    search->last_eye = eye;
    if (eye_step(search->anchor, eye) <= search->margin)
        return;
    search->anchor = eye;
    search->margin = move < SHORT_STEP ? (FRAMES_AHEAD + 0.5f) * move : 0;
    size_t starts[EW_MAX_CONE_LEVELS + 1];
    search->nearby[0] = 0;
    search->nearby_count = 1;
    for (int level = ew_cone_levels(starts, search->tree.clustered_count) - 1; level > 0; level--) {
        search->nearby_count = descend(search->chosen, search->nearby, search->nearby_count,
                                       search->tree.cones + starts[level],
                                       starts[level] - starts[level - 1], eye, search->margin);
        memcpy(search->nearby, search->chosen, search->nearby_count * sizeof *search->nearby);
    }
}

/* Lists the leaves to try, and returns how many there are. */
static size_t choose_leaves(ew_cone_search *search, ew_eye eye)
{
    const ew_cone_tree *tree = &search->tree;
    size_t count = 0;
    size_t clustered = ew_groups_of(tree->clustered_count);
    if (tree->cone_count) {
        update_nearby(search, eye);
        count = descend(search->chosen, search->nearby, search->nearby_count, tree->cones,
                        clustered, eye, 0);
    }
    for (size_t leaf = 0; leaf < ew_groups_of(tree->unclustered_count); leaf++)
        search->chosen[count++] = (uint32_t)(clustered + leaf);
    return count;
}

EW_SIMD_KERNEL static size_t try_leaves(uint32_t *found, ew_cone_search *search, size_t count,
                                        ew_eye eye)
{
    const uint32_t *chosen = search->chosen;
    unsigned plane_count = search->plane_count;
    for (size_t i = 0; i < count; i++)
        if (!search->filled[chosen[i]])
            fill_leaf(search, chosen[i]);
    /* First the lanes of each leaf that has any, so that the loads can overlap. */
    ew_leaf_hits *hits = search->hits;
    for (size_t i = 0; i < count; i++) {
        size_t ahead = chosen[i + LOOK_AHEAD < count ? i + LOOK_AHEAD : i];
        prefetch(&search->leaves[ahead * plane_count], 2 * sizeof(ew_plane_x8));
        const ew_plane_x8 *leaf = &search->leaves[(size_t)chosen[i] * plane_count];
        *hits = (ew_leaf_hits){chosen[i], plane_count == 2 ? test_leaf(leaf, 2, eye)
                                                           : test_leaf(leaf, 3, eye)};
        hits += hits->lanes != 0;
    }
    uint32_t *next = found;
    for (const ew_leaf_hits *hit = search->hits; hit < hits; hit++)
        next = list_lanes(next, hit->lanes, EW_LANES * hit->leaf);
    for (uint32_t *item = found; item < next; item++)
        *item = id_of(&search->tree, *item);
    return (size_t)(next - found);
}

ew_status ew_cone_search_run(ew_primitive_ids *found, ew_arena *arena, ew_cone_search *search,
                             ew_eye eye)
{
    assert(search->mesh);
    eye = scale_eye(search, eye);
    if (!isfinite(eye.xyz.x + eye.xyz.y + eye.xyz.z + eye.w))
        return EW_OK;
    size_t leaf_count = choose_leaves(search, eye);
    EW_RESERVE(*found, arena, EW_LANES * leaf_count + 1);
    found->count += try_leaves(found->items + found->count, search, leaf_count, eye);
    return EW_OK;
}

/* ---- Segments ---- */

/* Always interpolated in one direction, so that both triangles on an edge agree. */
static ew_vec3 zero_between(ew_vec3 front, float front_facing, ew_vec3 back, float back_facing)
{
    return ew_lerp(back, front, back_facing / (back_facing - front_facing));
}

static bool contour_ends(ew_vec3 ends[2], const ew_mesh *mesh, uint32_t triangle, ew_eye eye)
{
    ew_vec3 corners[3];
    float facing[3];
    for (int k = 0; k < 3; k++) {
        uint32_t vertex = mesh->triangles[triangle].vertex[k];
        corners[k] = mesh->positions[vertex];
        facing[k] = ew_dot(ew_normal_unpack(mesh->normals[vertex]),
                           ew_sub(eye.xyz, ew_scale(corners[k], eye.w)));
    }
    ends[0] = ends[1] = corners[0];
    for (int k = 0, before = 2; k < 3; before = k++) {
        if (facing[k] > 0 && !(facing[before] > 0))
            ends[0] = zero_between(corners[k], facing[k], corners[before], facing[before]);
        if (facing[before] > 0 && !(facing[k] > 0))
            ends[1] = zero_between(corners[before], facing[before], corners[k], facing[k]);
    }
    return !ew_same_point(ends[0], ends[1]);
}

bool ew_primitive_segment(ew_vec3 ends[2], const ew_mesh *mesh, uint32_t id, ew_eye eye)
{
    if (id >= mesh->pair_count)
        return contour_ends(ends, mesh, id - mesh->pair_count, eye);
    ends[0] = mesh->positions[mesh->pairs[id].p0];
    ends[1] = mesh->positions[mesh->pairs[id].p1];
    return true;
}
