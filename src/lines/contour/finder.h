/* The silhouettes and contours of whole models. The public functions are in edgewise.h. */
#ifndef EW_LINES_CONTOUR_FINDER_H
#define EW_LINES_CONTOUR_FINDER_H

#include "accel/instances.h"
#include "lines/contour/search.h"

/* Below this many items, a tree is no faster than trying them all. */
#define EW_LEAST_FOR_TREE 1024

typedef enum {
    EW_ALL_PAIRS,
    EW_HARD_PAIRS,
    EW_CURVED_TRIANGLES,
    EW_ITEM_SETS
} ew_item_set;

typedef struct {
    ew_cone_search search;
    unsigned uses; /* 0 until it is started */
} ew_lazy_cone_search;

/* A chain's links are primitive ids, each with this bit if it is walked from its second end. */
#define EW_BACKWARDS 0x80000000u

typedef struct {
    uint32_t instance; /* in the flattened group */
    ew_range links;
    uint32_t closed;
} ew_chain;

typedef struct {
    EW_LIST(ew_chain) chains;
    ew_primitive_ids links;
} ew_chains;

struct ew_contour_finder {
    const ew_model *model;
    ew_arena arena;
    ew_arena view; /* the results of the last query */
    ew_arena scratch;
    ew_lazy_cone_search (*searches)[EW_ITEM_SETS]; /* for each mesh */
    ew_instance_list list;                         /* of the last query's group */
    uint32_t *unmatched_ends; /* for each vertex of any mesh: EW_NONE, except while chaining */
    bool brute_force; /* for tests, which set it before the first query: use no tree or cache */
};

/* Starts a query: checks it, frees the last results and flattens its group. */
ew_status ew_finder_begin(ew_contour_finder *finder, const ew_contour_query *query,
                          ew_error *error);

/* A search that is ready to run, with a tree if it is large and `wants_tree`. */
ew_status ew_finder_search(ew_cone_search **search, ew_contour_finder *finder, uint32_t mesh,
                           ew_item_set set, bool wants_tree, ew_error *error);

/* The eye in an instance's own coordinates. */
ew_eye ew_eye_in_instance(const ew_instance *instance, const ew_contour_query *query);

/* Adds the ids of an instance's primitives to a list in the finder's view arena, in order. */
ew_status ew_finder_collect(ew_primitive_ids *found, ew_contour_finder *finder,
                            const ew_instance *instance, const ew_contour_query *query,
                            ew_error *error);

/* Sorts the ids from `first` on and drops repeats, so that results do not depend on how they were
 * found. `scratch` is rewound. */
ew_status ew_primitive_ids_sort(ew_primitive_ids *ids, size_t first, ew_arena *scratch);

/* Finds and chains the primitives of every instance, in the finder's view arena. */
ew_status ew_finder_chain(ew_chains *chains, ew_contour_finder *finder,
                          const ew_contour_query *query, ew_error *error);

/* Turns chains into points, in the finder's view arena. */
ew_status ew_finder_trace(ew_contours *contours, ew_contour_finder *finder, const ew_chains *chains,
                          const ew_contour_query *query);

#endif
