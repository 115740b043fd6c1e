/* Runs each instance's cone search, with the eye in its coordinates. Searches are made at first
 * use. */
#include "lines/contour/finder.h"

#include "lines/contour/feature_edges.h"
#include "scene/color.h"

#include <assert.h>
#include <stdlib.h>

const char *ew_path_kind_name(ew_path_kind kind)
{
    static const char *const names[] = {"edge", "crease", "boundary", "silhouette", "contour"};
    return kind < EW_COUNT(names) ? names[kind] : "";
}

ew_status ew_contour_finder_new(ew_contour_finder **finder, const ew_model *model)
{
    ew_arena arena = {0};
    ew_contour_finder *made = ew_arena_zeroed(&arena, 1, sizeof *made);
    void *searches = ew_arena_zeroed(&arena, model->mesh_count, sizeof *made->searches);
    if (!made || !searches) {
        ew_arena_free(&arena);
        return EW_NO_MEMORY;
    }
    *made = (ew_contour_finder){.model = model,
                                .arena = arena,
                                .searches = searches,
                                .list = {model, {.step = EW_NONE, .color = EW_INHERITED}}};
    *finder = made;
    return EW_OK;
}

void ew_contour_finder_free(ew_contour_finder *finder)
{
    if (!finder)
        return;
    free(finder->list.items);
    ew_arena_free(&finder->view);
    ew_arena_free(&finder->scratch);
    ew_arena_free(&finder->arena);
}

ew_contour_query ew_contour_query_of(const ew_camera *camera, uint32_t group, bool smooth)
{
    return (ew_contour_query){camera->ortho ? ew_scale(camera->direction, -1) : camera->eye, group,
                              camera->ortho, smooth};
}

ew_status ew_finder_begin(ew_contour_finder *finder, const ew_contour_query *query, ew_error *error)
{
    EW_TRY(ew_check_reserved(&query->reserved, error));
    ew_selection selection = finder->list.selection;
    selection.group = query->group;
    EW_TRY(ew_instance_list_select(&finder->list, &selection, error));
    float distance = ew_length(query->eye);
    if (!isfinite(distance) || (query->ortho && distance == 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the eye is not a finite point or a direction");
    ew_arena_reset(&finder->view);
    ew_arena_reset(&finder->scratch);
    return EW_OK;
}

static bool is_curved(const ew_mesh *mesh, uint32_t triangle)
{
    const uint32_t *vertex = mesh->triangles[triangle].vertex;
    const uint32_t *normals = mesh->normals;
    return normals[vertex[0]] != normals[vertex[1]] || normals[vertex[0]] != normals[vertex[2]];
}

static ew_status start_search(ew_cone_search *search, ew_contour_finder *finder,
                              const ew_mesh *mesh, ew_item_set set, ew_error *error)
{
    ew_cone_tree tree;
    if (set == EW_ALL_PAIRS && !finder->brute_force && ew_cone_tree_load(&tree, mesh))
        return ew_cone_tree_is_valid(&tree, mesh)
                   ? ew_cone_search_start(search, mesh, &tree, &finder->arena)
                   : EW_FAIL(error, EW_BAD_INPUT, "the cache has a damaged cone tree");
    uint32_t *ids;
    size_t count = 0;
    EW_NEW(ids, &finder->arena,
           set == EW_CURVED_TRIANGLES ? mesh->triangle_count : mesh->pair_count);
    if (set == EW_HARD_PAIRS) {
        EW_TRY(ew_find_hard_pairs(ids, &count, mesh, &finder->scratch));
    } else if (set == EW_ALL_PAIRS) {
        for (; count < mesh->pair_count; count++)
            ids[count] = (uint32_t)count;
    } else {
        for (uint32_t t = 0; t < mesh->triangle_count; t++)
            if (is_curved(mesh, t))
                ids[count++] = mesh->pair_count + t;
    }
    tree = (ew_cone_tree){ids, .unclustered_count = count};
    return ew_cone_search_start(search, mesh, &tree, &finder->arena);
}

ew_status ew_finder_search(ew_cone_search **search, ew_contour_finder *finder, uint32_t mesh,
                           ew_item_set set, bool wants_tree, ew_error *error)
{
    assert(mesh < finder->model->mesh_count && set < EW_ITEM_SETS);
    ew_lazy_cone_search *lazy = &finder->searches[mesh][set];
    *search = &lazy->search;
    if (!lazy->uses)
        EW_TRY(start_search(*search, finder, &finder->model->meshes[mesh], set, error));
    lazy->uses++;
    const ew_cone_tree *tree = &lazy->search.tree;
    if (wants_tree && !finder->brute_force && !tree->clustered &&
        tree->unclustered_count >= EW_LEAST_FOR_TREE)
        return ew_cone_search_build_tree(*search, &finder->arena, &finder->scratch);
    return EW_OK;
}

ew_eye ew_eye_in_instance(const ew_instance *instance, const ew_contour_query *query)
{
    ew_affine inverse = ew_affine_inverse(&instance->matrix);
    ew_vec3 from_origin =
        query->ortho ? query->eye : ew_sub(query->eye, ew_affine_column(&instance->matrix, 3));
    return (ew_eye){ew_transform_vector(&inverse, from_origin), !query->ortho};
}

ew_status ew_primitive_ids_sort(ew_primitive_ids *ids, size_t first, ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items = ids->items;
    uint32_t most = 0;
    for (size_t i = first; i < ids->count; i++)
        most = items[i] > most ? items[i] : most;
    size_t word_count = most / 64 + 1;
    uint64_t *words;
    EW_NEW_ZEROED(words, scratch, word_count);
    for (size_t i = first; i < ids->count; i++)
        words[items[i] / 64] |= (uint64_t)1 << items[i] % 64;
    /* Branch-free: most words are empty, unpredictably. */
    uint32_t *used;
    EW_NEW(used, scratch, ids->count - first + 1);
    size_t used_count = 0;
    for (uint32_t w = 0; w < word_count; w++) {
        used[used_count] = w;
        used_count += words[w] != 0;
    }
    for (size_t i = 0; i < used_count; first++) {
        uint64_t *word = &words[used[i]];
        items[first] = 64 * used[i] + (uint32_t)__builtin_ctzll(*word);
        *word &= *word - 1;
        i += !*word;
    }
    ids->count = first;
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

ew_status ew_finder_collect(ew_primitive_ids *found, ew_contour_finder *finder,
                            const ew_instance *instance, const ew_contour_query *query,
                            ew_error *error)
{
    ew_eye eye = ew_eye_in_instance(instance, query);
    size_t first = found->count;
    bool is_in_order = true;
    ew_item_set last = query->smooth ? EW_CURVED_TRIANGLES : EW_ALL_PAIRS;
    for (ew_item_set set = query->smooth ? EW_HARD_PAIRS : EW_ALL_PAIRS; set <= last; set++) {
        /* A tree costs a few scans, so a mesh that is seen just once goes without. */
        bool seen_before = finder->searches[instance->mesh][set].uses > 0;
        ew_cone_search *search;
        EW_TRY(ew_finder_search(&search, finder, instance->mesh, set, seen_before, error));
        EW_TRY(ew_cone_search_run(found, &finder->view, search, eye));
        is_in_order &= !search->tree.clustered;
    }
    return is_in_order ? EW_OK : ew_primitive_ids_sort(found, first, &finder->scratch);
}
