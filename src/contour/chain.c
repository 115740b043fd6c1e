/* Chains the segments of each mesh into loops and strokes. */
#include "contour/finder.h"
#include "contour/walk.h"

#include <string.h>

typedef struct {
    uint32_t *sources;
    ew_vec3 *ends;
    uint32_t *partners;
    size_t count;
} segments;

static uint32_t hash_point(ew_vec3 point)
{
    uint32_t bits[3];
    point = ew_add(point, (ew_vec3){0}); /* makes -0 into 0 */
    memcpy(bits, &point, sizeof bits);
    uint64_t mixed = ((uint64_t)bits[0] << 32 | bits[1]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)((mixed ^ mixed >> 29 ^ bits[2]) * 0xD6E8FEB86659FD93u >> 32);
}

/* Joins each end to the last loose one at its point. */
static ew_status join_ends(segments *found, ew_arena *scratch)
{
    size_t size = 8;
    while (size < 4 * found->count)
        size *= 2;
    uint32_t *latest;
    EW_NEW(latest, scratch, size);
    memset(latest, 0xFF, size * sizeof *latest);
    for (uint32_t end = 0; end < 2 * found->count; end++) {
        size_t slot = hash_point(found->ends[end]) & (size - 1);
        while (latest[slot] != EW_NONE &&
               !ew_same_point(found->ends[latest[slot]], found->ends[end]))
            slot = (slot + 1) & (size - 1);
        uint32_t other = latest[slot];
        latest[slot] = end;
        found->partners[end] = EW_NONE;
        if (other != EW_NONE && found->partners[other] == EW_NONE) {
            found->partners[end] = other;
            found->partners[other] = end;
        }
    }
    return EW_OK;
}

static ew_status walk_chains(ew_chains *chains, segments *found, uint32_t instance, ew_arena *arena)
{
    EW_RESERVE(chains->links, arena, found->count);
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t end = 0; end < 2 * found->count; end++) {
            if (!ew_starts_string(found->partners, end, loops))
                continue;
            uint32_t *links = chains->links.items + chains->links.count;
            size_t count = ew_walk_string(links, found->partners, end);
            for (size_t i = 0; i < count; i++)
                links[i] = found->sources[links[i] / 2] | (links[i] & 1 ? EW_BACKWARDS : 0);
            EW_PUSH(chains->chains, arena,
                    (ew_chain){instance, {chains->links.count, count}, loops});
            chains->links.count += count;
        }
    return EW_OK;
}

/* Silhouettes and contours do not chain with each other, so this takes one kind at a time. */
static ew_status chain_kind(ew_chains *chains, ew_contour_finder *finder, uint32_t instance,
                            const ew_sources *sources, ew_eye eye, bool contours)
{
    const ew_mesh *mesh = &finder->model->meshes[finder->instances[instance].mesh];
    ew_mark mark = ew_arena_mark(&finder->scratch);
    segments found = {0};
    EW_NEW(found.sources, &finder->scratch, sources->count);
    EW_NEW(found.ends, &finder->scratch, 2 * sources->count);
    EW_NEW(found.partners, &finder->scratch, 2 * sources->count);
    for (size_t i = 0; i < sources->count; i++) {
        uint32_t source = sources->items[i];
        if ((source >= mesh->pair_count) == contours &&
            ew_source_ends(&found.ends[2 * found.count], mesh, source, eye))
            found.sources[found.count++] = source;
    }
    EW_TRY(join_ends(&found, &finder->scratch));
    EW_TRY(walk_chains(chains, &found, instance, &finder->view));
    ew_arena_rewind(&finder->scratch, mark);
    return EW_OK;
}

ew_status ew_finder_chain(ew_chains *chains, ew_contour_finder *finder,
                          const ew_contour_query *query, ew_error *error)
{
    *chains = (ew_chains){0};
    ew_sources sources = {0};
    for (uint32_t i = 0; i < finder->instance_count; i++) {
        sources.count = 0;
        EW_TRY(ew_finder_collect(&sources, finder, &finder->instances[i], query, error));
        EW_TRY(ew_sources_sort(sources.items, sources.count, &finder->scratch));
        ew_eye eye = ew_eye_within(&finder->instances[i], query);
        for (int contours = 0; sources.count && contours <= query->smooth; contours++)
            EW_TRY(chain_kind(chains, finder, i, &sources, eye, contours));
    }
    return EW_OK;
}

static void trace_chain(ew_vec3 *points, const uint32_t *links, size_t count, const ew_mesh *mesh,
                        const ew_affine *matrix, ew_eye eye)
{
    for (size_t i = 0; i < count; i++) {
        ew_vec3 ends[2];
        ew_source_ends(ends, mesh, links[i] & ~EW_BACKWARDS, eye);
        bool backwards = links[i] & EW_BACKWARDS;
        if (i == 0)
            points[0] = ew_transform(matrix, ends[backwards]);
        points[i + 1] = ew_transform(matrix, ends[!backwards]);
    }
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
        const ew_instance *instance = &finder->instances[chain->instance];
        const ew_mesh *mesh = &finder->model->meshes[instance->mesh];
        const uint32_t *links = chains->links.items + chain->links.first;
        if (i == 0 || chain->instance != chain[-1].instance)
            eye = ew_eye_within(instance, query);
        trace_chain(points + point_count, links, chain->links.count, mesh, &instance->matrix, eye);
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
