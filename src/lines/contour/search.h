/* Finds the pairs or the triangles of one mesh on which an eye sees a silhouette or a contour.
 *
 * Each item is a few planes: a pair has those of its two triangles, and a triangle the tangent
 * planes at its corners. It is found when the eye is not on the same side of them all. Items with
 * like planes are clustered in an 8-wide tree of normal cones, most of which a view can cull. */
#ifndef EW_LINES_CONTOUR_SEARCH_H
#define EW_LINES_CONTOUR_SEARCH_H

#include "base/arena.h"
#include "base/f32x8.h"
#include "base/vec.h"

/* A primitive's id is a pair's index or, counting on from the last pair, a triangle's. */
typedef EW_LIST(uint32_t) ew_primitive_ids;

/* Eight planes n . p = offset, with p measured from the mesh's centre in units of its radius. */
typedef struct {
    ew_vec3x8 normal;
    ew_f32x8 offset;
} ew_plane_x8;

/* Eight normal cones. Each plane under one has its normal within `spread` of the axis, and its
 * offset within `offset_spread`. */
typedef struct {
    ew_plane_x8 axes;
    ew_f32x8 spread, offset_spread;
} ew_cone_x8;

/* Every eight of `clustered` are a leaf, and have a cone in the tree's lowest level; each cone of a
 * higher level covers eight. The levels come lowest first. The unclustered bend too much to be
 * worth a cone, and are tested in every view. */
typedef struct {
    const uint32_t *unclustered, *clustered;
    const ew_cone_x8 *cones;
    size_t unclustered_count, clustered_count, cone_count;
} ew_cone_tree;

/* A point (x, y, z) / w, which is infinitely far when w is 0. */
typedef struct {
    ew_vec3 xyz;
    float w;
} ew_eye;

typedef struct {
    uint32_t leaf, lanes;
} ew_leaf_hits;

typedef struct {
    const ew_mesh *mesh;
    ew_vec3 centre;
    float radius;
    unsigned plane_count; /* of an item: 2 for pairs and 3 for triangles */
    ew_cone_tree tree;    /* until it is built, every item is unclustered */
    ew_plane_x8 *leaves;  /* of the clustered, then the rest; each filled at first use */
    uint8_t *filled;
    uint32_t *chosen; /* the leaves that a view tries */
    ew_leaf_hits *hits;

    /* Temporal coherence: groups of the lowest level that hold all there is to find while the eye
     * is within `margin` of `anchor`. */
    uint32_t *nearby;
    size_t nearby_count;
    ew_eye anchor, last_eye;
    float margin;
} ew_cone_search;

/* The tree's arrays must outlive the search, and its ids are all of pairs or all of triangles. */
ew_status ew_cone_search_start(ew_cone_search *search, const ew_mesh *mesh,
                               const ew_cone_tree *tree, ew_arena *arena);

/* For a search that has no tree yet. `scratch` is rewound. */
ew_status ew_cone_search_build_tree(ew_cone_search *search, ew_arena *arena, ew_arena *scratch);

/* Adds what it finds to the list, in no set order. The eye is in the mesh's coordinates. */
ew_status ew_cone_search_run(ew_primitive_ids *found, ew_arena *arena, ew_cone_search *search,
                             ew_eye eye);

/* The ends of a primitive's segment, which are the same bit for bit as those of its neighbours.
 * False when it has no length. */
bool ew_primitive_segment(ew_vec3 ends[2], const ew_mesh *mesh, uint32_t id, ew_eye eye);

/* The tree in a mesh's sections, not yet checked. False if it has none. */
bool ew_cone_tree_load(ew_cone_tree *tree, const ew_mesh *mesh);
bool ew_cone_tree_is_valid(const ew_cone_tree *tree, const ew_mesh *mesh);

/* Copies a tree into a mesh's sections. */
ew_status ew_cone_tree_store(ew_mesh *mesh, ew_cone_tree tree, ew_arena *arena);

/* ---- Shared with cone_tree.c ---- */

#define EW_MAX_CONE_LEVELS 12

typedef struct {
    ew_vec3 normal;
    float offset;
} ew_scaled_plane;

static inline size_t ew_groups_of(size_t count)
{
    return (count + EW_LANES - 1) / EW_LANES;
}

/* False for an item that can never be found, such as a pair with no area on one side. */
bool ew_item_planes(ew_scaled_plane planes[3], const ew_cone_search *search, uint32_t id);

/* Sets where each level starts, and after them the number of groups in all. Returns the levels. */
int ew_cone_levels(size_t starts[EW_MAX_CONE_LEVELS + 1], size_t clustered_count);

#endif
