#include "render/shade/curved_vertices.h"

#include "mesh/disjoint_sets.h"

ew_status ew_find_curved_vertices(const uint32_t **marks, const ew_mesh *mesh, ew_arena *arena)
{
    /* Vertex v is member v + 1. Member 0 stands for all that is curved, and so is a root. */
    uint32_t *parents;
    EW_TRY(ew_sets_new(&parents, mesh->drawn_vertex_count + 1, arena));
    const uint32_t *normals = mesh->normals;
    const ew_triangle *end = mesh->triangles + mesh->triangle_count;
    for (const ew_triangle *at = mesh->triangles; at < end; at++) {
        uint32_t a = at->vertex[0], b = at->vertex[1], c = at->vertex[2];
        bool is_flat = normals[a] == normals[b] && normals[a] == normals[c];
        a = ew_sets_find(parents, a + 1);
        b = ew_sets_find(parents, b + 1);
        c = ew_sets_find(parents, c + 1);
        uint32_t least = a < b ? a : b;
        parents[a] = parents[b] = parents[c] = !is_flat ? 0 : c < least ? c : least;
    }
    for (uint32_t i = 1; i <= mesh->drawn_vertex_count; i++)
        parents[i] = parents[parents[i]];
    *marks = parents + 1;
    return EW_OK;
}
