#include "render/raster/clusters.h"

typedef struct {
    ew_clusters *clusters;
    const ew_mesh *mesh;
    ew_arena *arena;
} cutting;

static size_t block_count(size_t items)
{
    return (items + EW_LANES - 1) / EW_LANES;
}

static ew_status add_face_cluster(const cutting *cut, const ew_run *run, ew_range range)
{
    const ew_vec3 *at = cut->mesh->positions;
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t t = range.first; t < range.first + range.count; t++) {
        const uint32_t *vertex = cut->mesh->triangles[t].vertex;
        bounds = ew_box_join(bounds, ew_triangle_box(at[vertex[0]], at[vertex[1]], at[vertex[2]]));
    }
    EW_PUSH(cut->clusters->faces, cut->arena, (ew_face_cluster){bounds, &run->material, range});
    return EW_OK;
}

static void add_line(ew_line_cluster *cluster, ew_line_block *blocks, ew_vec3 from, ew_vec3 to)
{
    uint32_t i = cluster->line_count++;
    ew_set_lane(&blocks[i / EW_LANES].end[0], i % EW_LANES, from);
    ew_set_lane(&blocks[i / EW_LANES].end[1], i % EW_LANES, to);
    cluster->bounds = ew_box_add(ew_box_add(cluster->bounds, from), to);
}

static ew_status add_edge_cluster(const cutting *cut, const ew_run *run, const ew_line *lines,
                                  size_t count)
{
    ew_line_block *blocks;
    EW_NEW_ZEROED(blocks, cut->arena, block_count(count));
    ew_line_cluster cluster = {EW_EMPTY_BOX, &run->material, blocks,
                               .on_faces = run->triangles.count > 0};
    for (size_t i = 0; i < count; i++) {
        ew_vec3 from = cut->mesh->positions[lines[i].vertex[0]];
        ew_vec3 to = cut->mesh->positions[lines[i].vertex[1]];
        add_line(&cluster, blocks, from, to);
        cut->clusters->line_length += ew_length(ew_sub(to, from));
    }
    EW_PUSH(cut->clusters->lines, cut->arena, cluster);
    return EW_OK;
}

static ew_status add_pair_cluster(const cutting *cut, const ew_run *run, const ew_pair *pairs,
                                  size_t count)
{
    ew_line_block *blocks;
    ew_side_block *sides;
    EW_NEW_ZEROED(blocks, cut->arena, block_count(count));
    EW_NEW_ZEROED(sides, cut->arena, block_count(count));
    ew_line_cluster cluster = {EW_EMPTY_BOX, &run->material, blocks, sides,
                               .on_faces = run->triangles.count > 0};
    const ew_vec3 *at = cut->mesh->positions;
    for (const ew_pair *pair = pairs; pair < pairs + count; pair++) {
        ew_vec3 a = ew_unit(ew_area_normal(at[pair->p0], at[pair->p1], at[pair->a]));
        ew_vec3 b = ew_unit(ew_area_normal(at[pair->p0], at[pair->p1], at[pair->b]));
        if (ew_dot(a, a) == 0 || ew_dot(b, b) == 0)
            continue; /* a control point on the line is on neither side of it */
        ew_side_block *side = &sides[cluster.line_count / EW_LANES];
        ew_set_lane(&side->plane[0], cluster.line_count % EW_LANES, a);
        ew_set_lane(&side->plane[1], cluster.line_count % EW_LANES, b);
        add_line(&cluster, blocks, at[pair->p0], at[pair->p1]);
    }
    cut->clusters->bounds = ew_box_join(cut->clusters->bounds, cluster.bounds);
    if (cluster.line_count)
        EW_PUSH(cut->clusters->lines, cut->arena, cluster);
    return EW_OK;
}

static uint32_t share_from(ew_range range, uint32_t done)
{
    return range.count - done < EW_CLUSTER_SIZE ? range.count - done : EW_CLUSTER_SIZE;
}

static ew_status cut_run(const cutting *cut, const ew_run *run)
{
    const ew_mesh *mesh = cut->mesh;
    for (uint32_t i = 0; i < run->triangles.count; i += EW_CLUSTER_SIZE)
        EW_TRY(add_face_cluster(
            cut, run, (ew_range){run->triangles.first + i, share_from(run->triangles, i)}));
    for (uint32_t i = 0; i < run->edges.count; i += EW_CLUSTER_SIZE)
        EW_TRY(add_edge_cluster(cut, run, &mesh->edges[run->edges.first + i],
                                share_from(run->edges, i)));
    for (uint32_t i = 0; i < run->creases.count; i += EW_CLUSTER_SIZE)
        EW_TRY(add_edge_cluster(cut, run, &mesh->creases[run->creases.first + i],
                                share_from(run->creases, i)));
    for (uint32_t i = 0; i < run->pairs.count; i += EW_CLUSTER_SIZE)
        EW_TRY(add_pair_cluster(cut, run, &mesh->pairs[run->pairs.first + i],
                                share_from(run->pairs, i)));
    return EW_OK;
}

ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, ew_arena *arena)
{
    *clusters = (ew_clusters){.bounds = mesh->totals.bounds};
    for (uint32_t r = 0; r < mesh->run_count; r++)
        EW_TRY(cut_run(&(cutting){clusters, mesh, arena}, &mesh->runs[r]));
    return EW_OK;
}
