/* Finds the pairs or the triangles of one mesh that turn away from an eye.
 *
 * Each item is a few planes: a pair has those of its two triangles, and a triangle the tangent
 * planes at its corners. It is found when the eye is not on the same side of them all. Items with
 * like planes are filed together under cones, most of which a view can rule out whole. */
#ifndef EW_LINES_CONTOUR_SEARCH_H
#define EW_LINES_CONTOUR_SEARCH_H

#include "base/arena.h"
#include "base/f32x8.h"
#include "base/vec.h"

/* A source is a pair's index or, counting on from the last pair, a triangle's. */
typedef EW_LIST(uint32_t) ew_sources;

/* Eight planes n . p = offset, with p measured from the mesh's centre in units of its radius. */
typedef struct {
    ew_f32x8 x, y, z, offset;
} ew_planes;

/* Eight cones. Each plane under one has its normal within `spread` of the axis, and its offset
 * within `reach`. */
typedef struct {
    ew_planes axes;
    ew_f32x8 spread, reach;
} ew_cones;

/* Every eight of `clustered` are a leaf, and have a cone in the tree's lowest level; each cone of a
 * higher level covers eight. The levels come lowest first. Seeds bend too much to be worth a cone,
 * and are tried in every view. */
typedef struct {
    const uint32_t *seeds, *clustered;
    const ew_cones *cones;
    size_t seed_count, clustered_count, cone_count;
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
    ew_cone_tree tree;    /* until it is grown, every item is a seed */
    ew_planes *leaves;    /* of the clustered, then of the seeds; each filled at first use */
    uint8_t *filled;
    uint32_t *chosen; /* the leaves that a view tries */
    ew_leaf_hits *hits;

    /* Groups of the lowest level that hold all there is to find while the eye is within `leeway`
     * of `anchor`: those round the loops of an earlier frame. */
    uint32_t *nearby;
    size_t nearby_count;
    ew_eye anchor, last_eye;
    float leeway;
} ew_search;

/* The sources, all pairs or all triangles, must outlive the search. */
ew_status ew_search_start(ew_search *search, const ew_mesh *mesh, const uint32_t *sources,
                          size_t count, ew_arena *arena);

/* Starts from a tree over the mesh's pairs, which may be damaged. */
ew_status ew_search_resume(ew_search *search, const ew_mesh *mesh, const ew_cone_tree *tree,
                           ew_arena *arena, ew_error *error);

/* Files the items of a search that has no tree yet. `scratch` is rewound. */
ew_status ew_search_grow_tree(ew_search *search, ew_arena *arena, ew_arena *scratch);

/* Adds what it finds to the list, in no set order. The eye is in the mesh's coordinates. */
ew_status ew_search_run(ew_sources *found, ew_arena *arena, ew_search *search, ew_eye eye);

/* The ends of a source's segment, which are the same bit for bit as those of its neighbours. False
 * when it has no length. */
bool ew_source_ends(ew_vec3 ends[2], const ew_mesh *mesh, uint32_t source, ew_eye eye);

/* The tree in a mesh's sections, not yet checked. False if it has none. */
bool ew_stored_tree(ew_cone_tree *tree, const ew_mesh *mesh);

/* Copies a tree into a mesh's sections. */
ew_status ew_cone_tree_store(ew_mesh *mesh, const ew_cone_tree *tree, ew_arena *arena);

/* ---- Shared with cone_tree.c ---- */

#define EW_MAX_CONE_LEVELS 12

typedef struct {
    ew_vec3 normal;
    float offset;
} ew_plane;

static inline size_t ew_groups_of(size_t count)
{
    return (count + EW_LANES - 1) / EW_LANES;
}

/* False for an item that can never be found, such as a pair with no area on one side. */
bool ew_item_planes(ew_plane planes[3], const ew_search *search, uint32_t source);

/* Sets where each level starts, and after them the number of groups in all. Returns the levels. */
int ew_cone_levels(size_t starts[EW_MAX_CONE_LEVELS + 1], size_t clustered_count);

ew_status ew_search_set_tree(ew_search *search, const ew_cone_tree *tree, ew_arena *arena);

#endif
