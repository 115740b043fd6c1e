/* Marks the half-edges on which a mesh's pairs and creases lie, for glTF's edge visibility. */
#include "mesh/adjacency.h"
#include "write/glb.h"

typedef struct {
    uint32_t side; /* the mark for the next half-edge on this edge */
    uint32_t run;  /* of the first half-edge, for a crease */
} edge_state;

/* A silhouette is given once. A hard side is given again only within one primitive. */
static inline uint32_t take_side(edge_state *edge, uint32_t run)
{
    uint32_t side = edge->side;
    if (side == GLB_SIDE_HARD_AGAIN)
        return edge->run == run ? side : GLB_SIDE_HIDDEN;
    edge->side = side == GLB_SIDE_HARD ? GLB_SIDE_HARD_AGAIN : GLB_SIDE_HIDDEN;
    edge->run = run;
    return side;
}

static ew_status mark_sides(uint32_t *sides, const ew_mesh *mesh, ew_arena *scratch)
{
    ew_weld points;
    EW_TRY(ew_mesh_points(&points, mesh, scratch));
    ew_primitives lists[] = {EW_PRIMITIVES(mesh->creases, mesh->crease_count, 2),
                             EW_PRIMITIVES(mesh->pairs, mesh->pair_count, 2)};
    ew_adjacency lines;
    EW_TRY(ew_adjacency_build(&lines, lists, 2, points.welded, points.count, scratch));
    edge_state *edges;
    EW_NEW(edges, scratch, lines.edge_count);
    for (uint32_t e = 0; e < lines.edge_count; e++) {
        uint32_t line = ew_adjacency_edge(&lines, e).half_edges[0];
        edges[e].side = line < mesh->crease_count
                            ? GLB_SIDE_HARD
                            : (line - mesh->crease_count) << 2 | GLB_SIDE_SILHOUETTE;
    }
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        ew_range range = mesh->runs[r].triangles;
        for (size_t t = range.first; t < range.first + range.count; t++)
            for (int k = 0; k < 3; k++) {
                const uint32_t *vertex = mesh->triangles[t].vertex;
                uint32_t e = ew_adjacency_find_vertices(&lines, vertex[k], vertex[(k + 1) % 3]);
                sides[3 * t + k] = e == EW_NONE ? GLB_SIDE_HIDDEN : take_side(&edges[e], r);
            }
    }
    return EW_OK;
}

ew_status ew_glb_sides(const uint32_t **sides, glb_writer *writer, uint32_t mesh)
{
    ew_exporter *exporter = writer->exporter;
    const ew_mesh *given = &exporter->model->meshes[mesh];
    ew_digest key = ew_digest_of(&mesh, sizeof mesh);
    *sides = ew_map_get(&writer->sides, key);
    if (*sides || (!given->pair_count && !given->crease_count))
        return EW_OK;
    uint32_t *made;
    EW_NEW(made, &exporter->arena, 3 * (size_t)given->triangle_count);
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    EW_TRY(mark_sides(made, given, &exporter->scratch));
    ew_arena_rewind(&exporter->scratch, mark);
    *sides = made;
    return ew_map_set(&writer->sides, &exporter->arena, key, made);
}
