#include "render/raster/clusters.h"

#include "base/vec.h"

typedef struct {
    const ew_mesh *mesh;
    ew_cluster *next;
    float line_length;
} cluster_builder;

static size_t count_clusters(ew_range range)
{
    return ((size_t)range.count + EW_CLUSTER_SIZE - 1) / EW_CLUSTER_SIZE;
}

static void add_clusters(cluster_builder *builder, uint32_t run, ew_cluster_kind kind,
                         ew_range range)
{
    const ew_vec3 *at = builder->mesh->positions;
    ew_index_buffer all = ew_index_buffer_of(builder->mesh, kind);
    for (size_t done = 0; done < range.count; done += EW_CLUSTER_SIZE) {
        size_t count = range.count - done < EW_CLUSTER_SIZE ? range.count - done : EW_CLUSTER_SIZE;
        const uint32_t *vertex = all.indices + (range.first + done) * all.step;
        ew_box bounds = EW_EMPTY_BOX;
        for (size_t i = 0; i < count; i++, vertex += all.step) {
            ew_vec3 from = at[vertex[0]], to = at[vertex[1]];
            bounds = ew_box_join(
                bounds,
                ew_triangle_box(from, to, at[vertex[kind == EW_CLUSTER_TRIANGLES ? 2 : 1]]));
            if (kind == EW_CLUSTER_EDGES || kind == EW_CLUSTER_CREASES)
                builder->line_length += ew_length(ew_sub(to, from));
        }
        *builder->next++ =
            (ew_cluster){bounds, run, (uint32_t)(range.first + done), (uint16_t)count, kind};
    }
}

ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, ew_arena *arena)
{
    *clusters = (ew_clusters){.bounds = mesh->totals.bounds};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        clusters->faces.count += count_clusters(run->triangles);
        clusters->lines.count +=
            count_clusters(run->edges) + count_clusters(run->creases) + count_clusters(run->pairs);
    }
    cluster_builder builder = {mesh};
    EW_NEW(builder.next, arena, clusters->faces.count + clusters->lines.count);
    clusters->faces.items = builder.next;
    for (uint32_t r = 0; r < mesh->run_count; r++)
        add_clusters(&builder, r, EW_CLUSTER_TRIANGLES, mesh->runs[r].triangles);
    clusters->lines.items = builder.next;
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        add_clusters(&builder, r, EW_CLUSTER_EDGES, mesh->runs[r].edges);
        add_clusters(&builder, r, EW_CLUSTER_CREASES, mesh->runs[r].creases);
        add_clusters(&builder, r, EW_CLUSTER_PAIRS, mesh->runs[r].pairs);
    }
    for (const ew_cluster *lines = clusters->lines.items; lines < builder.next; lines++)
        clusters->bounds = ew_box_join(clusters->bounds, lines->bounds);
    clusters->line_length = builder.line_length;
    return EW_OK;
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
