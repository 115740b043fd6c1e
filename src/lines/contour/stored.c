/* Answers queries from a cache's stored views where it can, and stores new ones. */
#include "lines/contour/stored.h"

#include "dice/sections.h"

#include <assert.h>

/* Sections of a model, besides EW_TAG_VIEWS. */
#define CHAINS_TAG "CHAN" /* ew_chain */
#define LINKS_TAG "LINK"  /* 32-bit primitive ids, with EW_BACKWARDS */

/* With no views asked for, a smaller mesh's tree is built at need in a few milliseconds. */
#define LEAST_FOR_STORED_TREE 65536

#define MAX_STORED_LINKS 500000000

typedef struct {
    ew_vec3 eye;
    uint32_t group, ortho, smooth;
    ew_range chains, links; /* the links of its chains count from links.first */
} stored_view;

_Static_assert(sizeof(stored_view) == EW_STORED_VIEW_SIZE && sizeof(ew_chain) == 16,
               "update man/edgewise-cache.5");

/* ---- Reading ---- */

size_t ew_stored_view_count(const ew_model *model)
{
    return EW_SECTION(model, EW_TAG_VIEWS, stored_view).count;
}

static const stored_view *stored_views(const ew_model *model)
{
    return EW_SECTION(model, EW_TAG_VIEWS, stored_view).items;
}

static ew_contour_query query_of(const stored_view *view)
{
    return (ew_contour_query){view->eye, view->group, view->ortho, view->smooth};
}

size_t ew_stored_view_find(const ew_model *model, const ew_contour_query *query)
{
    const stored_view *views = stored_views(model);
    for (size_t i = 0, count = ew_stored_view_count(model); i < count; i++) {
        ew_contour_query stored = query_of(&views[i]);
        if (ew_same_point(stored.eye, query->eye) && stored.group == query->group &&
            stored.ortho == query->ortho && stored.smooth == query->smooth)
            return i;
    }
    return SIZE_MAX;
}

static bool chains_are_valid(const ew_chains *chains, const ew_contour_finder *finder)
{
    size_t next_link = 0;
    for (size_t i = 0; i < chains->chains.count; i++) {
        const ew_chain *chain = &chains->chains.items[i];
        if (chain->instance >= finder->list.finished_count ||
            (i && chain->instance < chain[-1].instance) || chain->links.first != next_link ||
            !chain->links.count || chain->links.count > chains->links.count - next_link)
            return false;
        const ew_mesh *mesh = &finder->model->meshes[finder->list.items[chain->instance].mesh];
        for (uint32_t k = 0; k < chain->links.count; k++)
            if ((chains->links.items[next_link++] & ~EW_BACKWARDS) >=
                (uint64_t)mesh->pair_count + mesh->triangle_count)
                return false;
    }
    return true;
}

static bool range_fits(ew_range range, ew_section section)
{
    return (uint64_t)range.first + range.count <= section.count;
}

ew_status ew_stored_chains(ew_chains *chains, const ew_contour_finder *finder, size_t index,
                           ew_error *error)
{
    assert(finder->list.items && index < ew_stored_view_count(finder->model));
    const stored_view *view = &stored_views(finder->model)[index];
    ew_section all_chains = EW_SECTION(finder->model, CHAINS_TAG, ew_chain);
    ew_section all_links = EW_SECTION(finder->model, LINKS_TAG, uint32_t);
    *chains = (ew_chains){0};
    if (!view->chains.count)
        return EW_OK;
    if (view->links.count && range_fits(view->chains, all_chains) &&
        range_fits(view->links, all_links)) {
        *chains = (ew_chains){
            {(ew_chain *)all_chains.items + view->chains.first, view->chains.count},
            {(uint32_t *)all_links.items + view->links.first, view->links.count},
        };
        if (chains_are_valid(chains, finder))
            return EW_OK;
    }
    return EW_FAIL(error, EW_BAD_INPUT, "the cache has a damaged stored view");
}

ew_status ew_contours_stored(ew_contours *contours, ew_contour_query *query,
                             ew_contour_finder *finder, size_t index, ew_error *error)
{
    if (index >= ew_stored_view_count(finder->model))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the model has no such stored view");
    *query = query_of(&stored_views(finder->model)[index]);
    EW_TRY(ew_finder_begin(finder, query, error));
    ew_chains chains;
    EW_TRY(ew_stored_chains(&chains, finder, index, error));
    return ew_finder_trace(contours, finder, &chains, query);
}

ew_status ew_contours_find(ew_contours *contours, ew_contour_finder *finder,
                           const ew_contour_query *query, ew_error *error)
{
    EW_TRY(ew_finder_begin(finder, query, error));
    ew_chains chains;
    size_t index = ew_stored_view_find(finder->model, query);
    if (index != SIZE_MAX && !finder->brute_force)
        EW_TRY(ew_stored_chains(&chains, finder, index, error));
    else
        EW_TRY(ew_finder_chain(&chains, finder, query, error));
    return ew_finder_trace(contours, finder, &chains, query);
}

/* ---- Storing ---- */

static bool needs_tree(const ew_mesh *mesh, size_t view_count)
{
    ew_cone_tree stored;
    return mesh->pair_count >= (view_count ? EW_LEAST_FOR_TREE : LEAST_FOR_STORED_TREE) &&
           !ew_cone_tree_load(&stored, mesh);
}

static ew_status store_trees(ew_model *model, ew_contour_finder *finder, size_t view_count,
                             ew_error *error)
{
    ew_arena *arena = ew_model_arena(model);
    ew_mesh *meshes;
    EW_NEW_COPY(meshes, arena, model->meshes, model->mesh_count);
    model->meshes = meshes;
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        if (!needs_tree(&meshes[m], view_count))
            continue;
        ew_cone_search *search;
        EW_TRY(ew_finder_search(&search, finder, m, EW_ALL_PAIRS, true, error));
        EW_TRY(ew_cone_tree_store(&meshes[m], search->tree, arena));
    }
    return EW_OK;
}

static ew_status keep_view(stored_view *view, ew_chains *all, const ew_chains *found,
                           ew_arena *arena)
{
    view->chains = (ew_range){all->chains.count, found->chains.count};
    view->links = (ew_range){all->links.count, found->links.count};
    EW_RESERVE(all->chains, arena, found->chains.count);
    EW_RESERVE(all->links, arena, found->links.count);
    for (size_t i = 0; i < found->chains.count; i++)
        all->chains.items[all->chains.count++] = found->chains.items[i];
    for (size_t i = 0; i < found->links.count; i++)
        all->links.items[all->links.count++] = found->links.items[i];
    return EW_OK;
}

static ew_status store_views(ew_model *model, ew_contour_finder *finder,
                             const ew_contour_query *queries, size_t count, ew_error *error)
{
    ew_arena *arena = ew_model_arena(model);
    stored_view *views;
    EW_NEW(views, arena, count);
    ew_chains all = {0};
    for (size_t i = 0; i < count; i++) {
        const ew_contour_query *query = &queries[i];
        ew_chains found;
        EW_TRY(ew_finder_begin(finder, query, error));
        EW_TRY(ew_finder_chain(&found, finder, query, error));
        if (all.links.count + found.links.count > MAX_STORED_LINKS)
            return EW_FAIL(error, EW_OVER_LIMIT, "the views have over %d contour segments in all",
                           MAX_STORED_LINKS);
        if (i == 0 && found.links.count * count < MAX_STORED_LINKS)
            EW_RESERVE(all.links, arena, 2 * found.links.count * count); /* saves moving them */
        views[i] = (stored_view){query->eye, query->group, query->ortho, query->smooth};
        EW_TRY(keep_view(&views[i], &all, &found, arena));
    }
    EW_TRY(EW_PUT_SECTION(model, EW_TAG_VIEWS, views, count, arena));
    EW_TRY(EW_PUT_SECTION(model, CHAINS_TAG, all.chains.items, all.chains.count, arena));
    return EW_PUT_SECTION(model, LINKS_TAG, all.links.items, all.links.count, arena);
}

ew_status ew_model_store_contours(ew_model **result, const ew_model *model,
                                  const ew_contour_query *views, size_t view_count, ew_error *error)
{
    bool has_work = view_count > 0;
    for (uint32_t m = 0; m < model->mesh_count; m++)
        has_work |= needs_tree(&model->meshes[m], view_count);
    *result = NULL;
    if (!has_work)
        return EW_OK;

    ew_model *copy;
    EW_ALLOCATED(copy, ew_model_new());
    *copy = *model;
    ew_contour_finder *finder = NULL;
    ew_status status = ew_contour_finder_new(&finder, model);
    if (status == EW_OK)
        status = store_trees(copy, finder, view_count, error);
    if (status == EW_OK && view_count)
        status = store_views(copy, finder, views, view_count, error);
    ew_contour_finder_free(finder);
    return ew_model_hand_over(result, copy, status);
}
