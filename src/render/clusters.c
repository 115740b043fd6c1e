#include "render/clusters.h"

#include <string.h>

typedef struct {
    ew_clusters *clusters;
    const ew_mesh *mesh;
    ew_arena *arena;
    uint8_t *slots; /* for each vertex of the mesh, 1 + its place in the open cluster, or 0 */
} cutting;

static size_t block_count(size_t items)
{
    return (items + EW_LANES - 1) / EW_LANES;
}

static ew_status copy_vertices(ew_face_cluster *cluster, const cutting *cut,
                               const uint32_t *members)
{
    const ew_mesh *mesh = cut->mesh;
    ew_vertex_block *blocks;
    ew_uv *uvs = NULL;
    EW_NEW_ZEROED(blocks, cut->arena, block_count(cluster->vertex_count));
    if (cluster->material->texture != EW_NONE && mesh->uvs)
        EW_NEW(uvs, cut->arena, cluster->vertex_count);
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < cluster->vertex_count; i++) {
        uint32_t vertex = members[i];
        ew_vertex_block *block = &blocks[i / EW_LANES];
        ew_set_lane(&block->position, i % EW_LANES, mesh->positions[vertex]);
        ew_set_lane(&block->normal, i % EW_LANES, ew_normal_unpack(mesh->normals[vertex]));
        bounds = ew_box_add(bounds, mesh->positions[vertex]);
        if (uvs)
            uvs[i] = mesh->uvs[vertex];
        cut->slots[vertex] = 0;
    }
    cluster->bounds = bounds;
    cluster->vertices = blocks;
    cluster->uvs = uvs;
    return EW_OK;
}

/* Takes as many triangles off the front of the range as fit. */
static ew_status add_face_cluster(const cutting *cut, const ew_run *run, ew_range *rest)
{
    ew_face_cluster cluster = {.material = &run->material};
    uint32_t members[EW_CLUSTER_VERTICES];
    uint8_t triangles[EW_CLUSTER_TRIANGLES][3];
    for (; rest->count && cluster.triangle_count < EW_CLUSTER_TRIANGLES &&
           cluster.vertex_count + 3 <= EW_CLUSTER_VERTICES;
         rest->first++, rest->count--, cluster.triangle_count++)
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = cut->mesh->triangles[rest->first].vertex[k];
            if (!cut->slots[vertex]) {
                members[cluster.vertex_count++] = vertex;
                cut->slots[vertex] = (uint8_t)cluster.vertex_count;
            }
            triangles[cluster.triangle_count][k] = cut->slots[vertex] - 1;
        }
    EW_TRY(copy_vertices(&cluster, cut, members));
    EW_NEW_COPY(cluster.triangles, cut->arena, triangles, cluster.triangle_count);
    EW_PUSH(cut->clusters->faces, cut->arena, cluster);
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
    return range.count - done < EW_CLUSTER_LINES ? range.count - done : EW_CLUSTER_LINES;
}

static ew_status cut_run(const cutting *cut, const ew_run *run)
{
    const ew_mesh *mesh = cut->mesh;
    for (ew_range rest = run->triangles; rest.count;)
        EW_TRY(add_face_cluster(cut, run, &rest));
    for (uint32_t i = 0; i < run->edges.count; i += EW_CLUSTER_LINES)
        EW_TRY(add_edge_cluster(cut, run, &mesh->edges[run->edges.first + i],
                                share_from(run->edges, i)));
    for (uint32_t i = 0; i < run->creases.count; i += EW_CLUSTER_LINES)
        EW_TRY(add_edge_cluster(cut, run, &mesh->creases[run->creases.first + i],
                                share_from(run->creases, i)));
    for (uint32_t i = 0; i < run->pairs.count; i += EW_CLUSTER_LINES)
        EW_TRY(add_pair_cluster(cut, run, &mesh->pairs[run->pairs.first + i],
                                share_from(run->pairs, i)));
    return EW_OK;
}

ew_status ew_clusters_build(ew_clusters *clusters, const ew_mesh *mesh, ew_arena *arena,
                            ew_arena *scratch)
{
    *clusters = (ew_clusters){.bounds = mesh->totals.bounds};
    ew_mark mark = ew_arena_mark(scratch);
    cutting cut = {clusters, mesh, arena};
    EW_NEW_ZEROED(cut.slots, scratch, mesh->vertex_count);
    for (uint32_t r = 0; r < mesh->run_count; r++)
        EW_TRY(cut_run(&cut, &mesh->runs[r]));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
