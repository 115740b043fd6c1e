/* Chains the segments of each instance into polylines, by matching their ends at shared points. */
#include "lines/contour/finder.h"
#include "lines/contour/polyline.h"
#include "mesh/weld.h"

typedef struct {
    uint32_t *ids;
    uint32_t *points; /* of their ends: a number that is the same where ends meet */
    uint32_t *partners;
    size_t count;
} segments;

/* Joins each end to an unmatched one at its point. `unmatched` starts and ends as all EW_NONE. */
static void join_ends(segments *found, uint32_t *unmatched)
{
    uint32_t *partners = found->partners;
    for (uint32_t end = 0; end < 2 * found->count; end++) {
        uint32_t other = unmatched[found->points[end]];
        /* A mask, as a branch would be unpredictable. */
        uint32_t is_first = -(uint32_t)(other == EW_NONE);
        unmatched[found->points[end]] = end | ~is_first;
        partners[(other & ~is_first) | (end & is_first)] = end;
        partners[end] = other;
    }
    for (uint32_t end = 0; end < 2 * found->count; end++)
        if (partners[end] == EW_NONE)
            unmatched[found->points[end]] = EW_NONE;
}

/* All pairs at a point use the same one of its vertices. */
static ew_status join_silhouettes(segments *found, ew_contour_finder *finder, const ew_mesh *mesh)
{
    if (!finder->unmatched_ends) {
        uint32_t most = 0;
        for (uint32_t m = 0; m < finder->model->mesh_count; m++)
            if (finder->model->meshes[m].vertex_count > most)
                most = finder->model->meshes[m].vertex_count;
        EW_NEW_NONE(finder->unmatched_ends, &finder->arena, most);
    }
    EW_NEW(found->points, &finder->scratch, 2 * found->count);
    for (size_t i = 0; i < found->count; i++) {
        found->points[2 * i] = mesh->pairs[found->ids[i]].p0;
        found->points[2 * i + 1] = mesh->pairs[found->ids[i]].p1;
    }
    join_ends(found, finder->unmatched_ends);
    return EW_OK;
}

static ew_status join_contours(segments *found, const ew_mesh *mesh, ew_eye eye, ew_arena *scratch)
{
    ew_vec3 *ends;
    EW_NEW(ends, scratch, 2 * found->count);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (ew_primitive_segment(&ends[2 * kept], mesh, found->ids[i], eye))
            found->ids[kept++] = found->ids[i];
    found->count = kept;
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, ends, 2 * kept, 0, scratch));
    found->points = weld.welded;
    uint32_t *unmatched;
    EW_NEW_NONE(unmatched, scratch, weld.count);
    join_ends(found, unmatched);
    return EW_OK;
}

static ew_status walk_chains(ew_chains *chains, segments *found, uint32_t instance, ew_arena *arena)
{
    EW_RESERVE(chains->links, arena, found->count);
    uint32_t *links = chains->links.items + chains->links.count, *last = links + found->count;
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t end = 0, ends = 2 * found->count; end < ends && links < last;
             end += 1 + loops) {
            if (!ew_starts_polyline(found->partners, end, loops))
                continue;
            size_t count = ew_walk_polyline(links, found->partners, end);
            for (size_t i = 0; i < count; i++)
                links[i] = found->ids[links[i] / 2] | (links[i] & 1 ? EW_BACKWARDS : 0);
            EW_PUSH(chains->chains, arena,
                    (ew_chain){instance, {chains->links.count, count}, loops});
            chains->links.count += count;
            links += count;
        }
    return EW_OK;
}

/* The ids are in order, so the pairs come first. They do not chain with the triangles. */
static ew_status chain_instance(ew_chains *chains, ew_contour_finder *finder, uint32_t index,
                                const ew_primitive_ids *ids, const ew_contour_query *query)
{
    const ew_instance *instance = &finder->list.items[index];
    const ew_mesh *mesh = &finder->model->meshes[instance->mesh];
    segments pairs = {ids->items, .count = ids->count};
    while (pairs.count && pairs.ids[pairs.count - 1] >= mesh->pair_count)
        pairs.count--;
    ew_mark mark = ew_arena_mark(&finder->scratch);
    EW_NEW(pairs.partners, &finder->scratch, 2 * ids->count);
    EW_TRY(join_silhouettes(&pairs, finder, mesh));
    EW_TRY(walk_chains(chains, &pairs, index, &finder->view));
    if (pairs.count < ids->count) {
        segments triangles = {ids->items + pairs.count, NULL, pairs.partners,
                              ids->count - pairs.count};
        EW_TRY(
            join_contours(&triangles, mesh, ew_eye_in_instance(instance, query), &finder->scratch));
        EW_TRY(walk_chains(chains, &triangles, index, &finder->view));
    }
    ew_arena_rewind(&finder->scratch, mark);
    return EW_OK;
}

ew_status ew_finder_chain(ew_chains *chains, ew_contour_finder *finder,
                          const ew_contour_query *query, ew_error *error)
{
    *chains = (ew_chains){0};
    ew_primitive_ids ids = {0};
    for (uint32_t i = 0; i < finder->list.finished_count; i++) {
        ids.count = 0;
        EW_TRY(ew_finder_collect(&ids, finder, &finder->list.items[i], query, error));
        if (ids.count)
            EW_TRY(chain_instance(chains, finder, i, &ids, query));
    }
    return EW_OK;
}

/* Where a link ends or, with `at_start`, begins. */
static inline ew_vec3 end_of_link(uint32_t link, bool at_start, const ew_mesh *mesh, ew_eye eye)
{
    uint32_t id = link & ~EW_BACKWARDS;
    bool is_second = (link >= EW_BACKWARDS) == at_start;
    if (id < mesh->pair_count) {
        uint32_t p0 = mesh->pairs[id].p0, p1 = mesh->pairs[id].p1;
        return mesh->positions[p0 + is_second * (p1 - p0)];
    }
    ew_vec3 ends[2];
    ew_primitive_segment(ends, mesh, id, eye);
    return ends[is_second];
}

/* Fetching has a loop of its own, so that cache misses overlap. */
static void trace_chain(ew_vec3 *points, const uint32_t *links, size_t count, const ew_mesh *mesh,
                        ew_affine matrix, ew_eye eye)
{
    points[0] = end_of_link(links[0], true, mesh, eye);
    for (size_t i = 0; i < count; i++)
        points[i + 1] = end_of_link(links[i], false, mesh, eye);
    for (size_t i = 0; i <= count; i++)
        points[i] = ew_transform(&matrix, points[i]);
}

ew_status ew_finder_trace(ew_contours *contours, ew_contour_finder *finder, const ew_chains *chains,
                          const ew_contour_query *query)
{
    ew_path *paths;
    ew_vec3 *points;
    EW_NEW(paths, &finder->view, chains->chains.count);
    EW_NEW(points, &finder->view, chains->links.count + chains->chains.count);
    uint32_t point_count = 0;
    ew_eye eye = {0};
    for (size_t i = 0; i < chains->chains.count; i++) {
        const ew_chain *chain = &chains->chains.items[i];
        const ew_instance *instance = &finder->list.items[chain->instance];
        const ew_mesh *mesh = &finder->model->meshes[instance->mesh];
        const uint32_t *links = chains->links.items + chain->links.first;
        if (i == 0 || chain->instance != chain[-1].instance)
            eye = ew_eye_in_instance(instance, query);
        trace_chain(points + point_count, links, chain->links.count, mesh, instance->matrix, eye);
        bool is_contour = (links[0] & ~EW_BACKWARDS) >= mesh->pair_count;
        paths[i] = (ew_path){{point_count, chain->links.count + 1},
                             is_contour ? EW_PATH_CONTOUR : EW_PATH_SILHOUETTE,
                             .visible = true,
                             .closed = chain->closed};
        point_count += chain->links.count + 1;
    }
    *contours = (ew_contours){paths, points, chains->chains.count, point_count};
    return EW_OK;
}
