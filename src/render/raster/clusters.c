#include "render/raster/clusters.h"

typedef struct {
    ew_clusters *clusters;
    const ew_mesh *mesh;
    ew_arena *arena;
} cluster_builder;

static size_t block_count(size_t items)
{
    return (items + EW_LANES - 1) / EW_LANES;
}

static ew_status add_face_cluster(const cluster_builder *builder, const ew_run *run, ew_range range)
{
    const ew_vec3 *at = builder->mesh->positions;
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t t = range.first; t < range.first + range.count; t++) {
        const uint32_t *vertex = builder->mesh->triangles[t].vertex;
        bounds = ew_box_join(bounds, ew_triangle_box(at[vertex[0]], at[vertex[1]], at[vertex[2]]));
    }
    EW_PUSH(builder->clusters->faces, builder->arena,
            (ew_face_cluster){bounds, &run->material, range});
    return EW_OK;
}

static void add_line(ew_line_cluster *cluster, ew_line_block *blocks, ew_vec3 from, ew_vec3 to)
{
    uint32_t i = cluster->line_count++;
    ew_vec3x8_set(&blocks[i / EW_LANES].end[0], i % EW_LANES, from);
    ew_vec3x8_set(&blocks[i / EW_LANES].end[1], i % EW_LANES, to);
    cluster->bounds = ew_box_add(ew_box_add(cluster->bounds, from), to);
}

static ew_status add_edge_cluster(const cluster_builder *builder, const ew_run *run,
                                  const ew_line *lines, ew_range range)
{
    ew_line_block *blocks;
    EW_NEW_ZEROED(blocks, builder->arena, block_count(range.count));
    ew_line_cluster cluster = {EW_EMPTY_BOX, &run->material, blocks,
                               .on_faces = run->triangles.count > 0};
    for (size_t i = range.first; i < range.first + range.count; i++) {
        ew_vec3 from = builder->mesh->positions[lines[i].vertex[0]];
        ew_vec3 to = builder->mesh->positions[lines[i].vertex[1]];
        add_line(&cluster, blocks, from, to);
        builder->clusters->line_length += ew_length(ew_sub(to, from));
    }
    EW_PUSH(builder->clusters->lines, builder->arena, cluster);
    return EW_OK;
}

static ew_status add_pair_cluster(const cluster_builder *builder, const ew_run *run, ew_range range)
{
    ew_line_block *blocks;
    ew_side_block *sides;
    EW_NEW_ZEROED(blocks, builder->arena, block_count(range.count));
    EW_NEW_ZEROED(sides, builder->arena, block_count(range.count));
    ew_line_cluster cluster = {EW_EMPTY_BOX, &run->material, blocks, sides,
                               .on_faces = run->triangles.count > 0};
    const ew_vec3 *at = builder->mesh->positions;
    const ew_pair *pairs = builder->mesh->pairs + range.first;
    for (const ew_pair *pair = pairs; pair < pairs + range.count; pair++) {
        ew_vec3 a = ew_unit(ew_area_normal(at[pair->p0], at[pair->p1], at[pair->a]));
        ew_vec3 b = ew_unit(ew_area_normal(at[pair->p0], at[pair->p1], at[pair->b]));
        if (ew_dot(a, a) == 0 || ew_dot(b, b) == 0)
            continue; /* a control point on the line is on neither side of it */
        ew_side_block *side = &sides[cluster.line_count / EW_LANES];
        ew_vec3x8_set(&side->plane[0], cluster.line_count % EW_LANES, a);
        ew_vec3x8_set(&side->plane[1], cluster.line_count % EW_LANES, b);
        add_line(&cluster, blocks, at[pair->p0], at[pair->p1]);
    }
    builder->clusters->bounds = ew_box_join(builder->clusters->bounds, cluster.bounds);
    if (cluster.line_count)
        EW_PUSH(builder->clusters->lines, builder->arena, cluster);
    return EW_OK;
}

/* Takes the next cluster's primitives off the front of a range. */
static ew_range take_cluster(ew_range *rest)
{
    ew_range taken = {rest->first, rest->count < EW_CLUSTER_SIZE ? rest->count : EW_CLUSTER_SIZE};
    *rest = (ew_range){rest->first + taken.count, rest->count - taken.count};
    return taken;
}

static ew_status add_run(const cluster_builder *builder, const ew_run *run)
{
    for (ew_range rest = run->triangles; rest.count;)
        EW_TRY(add_face_cluster(builder, run, take_cluster(&rest)));
    for (ew_range rest = run->edges; rest.count;)
        EW_TRY(add_edge_cluster(builder, run, builder->mesh->edges, take_cluster(&rest)));
    for (ew_range rest = run->creases; rest.count;)
        EW_TRY(add_edge_cluster(builder, run, builder->mesh->creases, take_cluster(&rest)));
    for (ew_range rest = run->pairs; rest.count;)
        EW_TRY(add_pair_cluster(builder, run, take_cluster(&rest)));
    return EW_OK;
}

ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, ew_arena *arena)
{
    *clusters = (ew_clusters){.bounds = mesh->totals.bounds};
    for (uint32_t r = 0; r < mesh->run_count; r++)
        EW_TRY(add_run(&(cluster_builder){clusters, mesh, arena}, &mesh->runs[r]));
    return EW_OK;
}
