/* Most files list their faces in a coherent order. In the others, each cluster would span the mesh
 * and every tile would project it all, so their primitives are sorted along a Morton curve. */
#include "render/raster/clusters.h"

#include "base/double3.h"
#include "base/parallel.h"
#include "base/sort.h"

#define CLUSTERS_PER_TASK 256
#define FEWEST_IN_BVH 512

/* An order is scattered if it has so many clusters, and on average they span this share of it. */
#define FEWEST_SORTED 256
#define SCATTERED_SHARE 0.125f

#define MOST_FOR_SHORT_KEYS 200000

typedef struct {
    const ew_mesh *mesh;
    bool may_sort;
    int threads;
    ew_arena *arena;
    ew_cluster *first, *next; /* of the range in hand, and after it */
    ew_box bounds;
    float line_length;
} cluster_builder;

static size_t count_clusters(ew_range range)
{
    return ((size_t)range.count + EW_CLUSTER_SIZE - 1) / EW_CLUSTER_SIZE;
}

static ew_status measure_some(void *context, size_t first, size_t end)
{
    const cluster_builder *builder = context;
    EW_DISPATCH(ew_measure_clusters)(builder->first + first, end - first, builder->mesh);
    return EW_OK;
}

static ew_box measure(cluster_builder *builder)
{
    ew_run_stretches(measure_some, builder, (size_t)(builder->next - builder->first),
                     CLUSTERS_PER_TASK, builder->threads);
    ew_box bounds = EW_EMPTY_BOX;
    for (const ew_cluster *cluster = builder->first; cluster < builder->next; cluster++)
        bounds = ew_box_join(bounds, cluster->bounds);
    return bounds;
}

static bool is_scattered(const ew_cluster *clusters, size_t count, ew_box bounds)
{
    float sum = 0;
    for (size_t i = 0; count >= FEWEST_SORTED && i < count; i++)
        sum += ew_box_diagonal(clusters[i].bounds);
    return sum > SCATTERED_SHARE * (float)count * ew_box_diagonal(bounds);
}

typedef struct {
    const ew_vec3 *positions;
    ew_index_buffer all;
    uint32_t first;
    ew_vec3 corner;
    float scale;
    int dropped_bits;
    ew_keyed *keyed;
} morton_order;

static ew_status find_keys(void *context, size_t first, size_t end)
{
    morton_order order = *(const morton_order *)context;
    for (size_t i = first; i < end; i++) {
        uint32_t primitive = order.first + (uint32_t)i;
        ew_vec3 at = order.positions[order.all.indices[(size_t)primitive * order.all.step]];
        uint32_t code = ew_morton(ew_scale(ew_sub(at, order.corner), order.scale));
        order.keyed[i] = (ew_keyed){code >> order.dropped_bits, primitive};
    }
    return EW_OK;
}

/* Each byte of a key costs a pass of the sort, and cells need be no smaller than clusters. */
static ew_status sort_primitives(cluster_builder *builder, ew_range range, ew_box bounds)
{
    uint32_t *sorted;
    EW_NEW(sorted, builder->arena, range.count);
    ew_mark mark = ew_arena_mark(builder->arena);
    ew_keyed *keyed;
    EW_NEW(keyed, builder->arena, range.count);
    morton_order order = {builder->mesh->positions,
                          ew_index_buffer_of(builder->mesh, builder->first->kind),
                          range.first,
                          bounds.min,
                          1 / (float)d3_largest(d3_of(ew_sub(bounds.max, bounds.min))),
                          range.count <= MOST_FOR_SHORT_KEYS ? 14 : 6,
                          keyed};
    EW_TRY(ew_run_stretches(find_keys, &order, range.count,
                            (size_t)CLUSTERS_PER_TASK * EW_CLUSTER_SIZE, builder->threads));
    EW_TRY(ew_sort_keyed(keyed, range.count, builder->arena));
    for (uint32_t i = 0; i < range.count; i++)
        sorted[i] = keyed[i].value;
    ew_arena_rewind(builder->arena, mark);
    for (ew_cluster *cluster = builder->first; cluster < builder->next; cluster++)
        cluster->sorted = sorted + (cluster->first - range.first);
    measure(builder);
    return EW_OK;
}

static ew_status add_clusters(cluster_builder *builder, uint32_t run, ew_cluster_kind kind,
                              ew_range range)
{
    if (!range.count)
        return EW_OK;
    builder->first = builder->next;
    for (size_t done = 0; done < range.count; done += EW_CLUSTER_SIZE) {
        size_t count = range.count - done < EW_CLUSTER_SIZE ? range.count - done : EW_CLUSTER_SIZE;
        *builder->next++ = (ew_cluster){.run = run,
                                        .first = (uint32_t)(range.first + done),
                                        .count = (uint16_t)count,
                                        .kind = kind};
    }
    ew_box bounds = measure(builder);
    builder->bounds = ew_box_join(builder->bounds, bounds);
    for (const ew_cluster *cluster = builder->first; cluster < builder->next; cluster++)
        builder->line_length += cluster->line_length;
    return builder->may_sort && is_scattered(builder->first, count_clusters(range), bounds)
               ? sort_primitives(builder, range, bounds)
               : EW_OK;
}

/* The margin covers the rounding of a node's centre and extent. */
static ew_box padded_bounds(const void *clusters, uint32_t index)
{
    ew_box bounds = ((const ew_cluster *)clusters)[index].bounds;
    return ew_box_pad(bounds, 1e-6f * ew_box_magnitude(bounds));
}

static ew_status build_bvh(ew_cluster_list *list, ew_arena *arena)
{
    if (list->count < FEWEST_IN_BVH)
        return EW_OK;
    ew_arena scratch = {0};
    ew_bvh_input input = {NULL, list->count, padded_bounds, list->items, .leaf_size = 4};
    ew_status status = ew_bvh_build(&list->bvh, &input, arena, &scratch);
    ew_arena_free(&scratch);
    return status;
}

ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, bool may_sort, int threads,
                            ew_arena *arena)
{
    *clusters = (ew_clusters){0};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        clusters->faces.count += count_clusters(run->triangles);
        clusters->lines.count +=
            count_clusters(run->edges) + count_clusters(run->creases) + count_clusters(run->pairs);
    }
    cluster_builder builder = {mesh, may_sort, threads, arena, .bounds = mesh->totals.bounds};
    EW_NEW(builder.next, arena, clusters->faces.count + clusters->lines.count);
    clusters->faces.items = builder.next;
    for (uint32_t r = 0; r < mesh->run_count; r++)
        EW_TRY(add_clusters(&builder, r, EW_CLUSTER_TRIANGLES, mesh->runs[r].triangles));
    clusters->lines.items = builder.next;
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        EW_TRY(add_clusters(&builder, r, EW_CLUSTER_EDGES, mesh->runs[r].edges));
        EW_TRY(add_clusters(&builder, r, EW_CLUSTER_CREASES, mesh->runs[r].creases));
        EW_TRY(add_clusters(&builder, r, EW_CLUSTER_PAIRS, mesh->runs[r].pairs));
    }
    clusters->bounds = builder.bounds;
    clusters->line_length = builder.line_length;
    EW_TRY(build_bvh(&clusters->faces, arena));
    return build_bvh(&clusters->lines, arena);
}

const ew_cluster *ew_cluster_holding(const ew_clusters *clusters, uint32_t run, uint32_t triangle)
{
    const ew_cluster *found = clusters->faces.items;
    for (size_t count = clusters->faces.count; count > 1; count -= count / 2) {
        const ew_cluster *middle = found + count / 2;
        if (middle->run < run || (middle->run == run && middle->first <= triangle))
            found = middle;
    }
    return found;
}
