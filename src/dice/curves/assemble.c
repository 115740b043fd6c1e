/* Makes a mesh of a tessellation, with the runs, materials and textures of the one that it came
 * from. Its area and volume stay those of that mesh. */
#include "dice/curves/tessellation.h"
#include "scene/builder.h"
#include "scene/material.h"

/* New vertices are drawn, so they go before those that only serve as control points. */
typedef struct {
    uint32_t drawn, own, added;
} vertex_order;

static uint32_t place_of(vertex_order order, uint32_t vertex)
{
    return vertex + (-(vertex >= order.drawn) & order.added) -
           (-(vertex >= order.own) & (order.added + order.own - order.drawn));
}

static ew_status copy_vertices(ew_mesh *mesh, const ew_shell *shell, vertex_order order,
                               ew_arena *arena)
{
    ew_vec3 *positions;
    uint32_t *normals;
    ew_uv *uvs = NULL;
    ew_rgba *colors = NULL;
    mesh->vertex_count = order.own + order.added;
    mesh->drawn_vertex_count = order.drawn + order.added;
    EW_NEW(positions, arena, (size_t)mesh->vertex_count + 1);
    EW_NEW(normals, arena, mesh->vertex_count);
    if (shell->mesh->uvs)
        EW_NEW(uvs, arena, mesh->vertex_count);
    if (ew_mesh_colors(shell->mesh))
        EW_NEW(colors, arena, mesh->vertex_count);
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const ew_shell_vertex *vertex = &shell->vertices.items[v];
        uint32_t place = place_of(order, v);
        positions[place] = ew_unpad3(vertex->position);
        normals[place] = ew_normal_pack(ew_unpad3(ew_unit3(vertex->normal)));
        if (uvs)
            uvs[place] = vertex->uv;
        if (colors)
            colors[place] = vertex->color;
        if (place < mesh->drawn_vertex_count)
            bounds = ew_box_add(bounds, ew_unpad3(vertex->position));
    }
    mesh->positions = positions;
    mesh->normals = normals;
    mesh->uvs = uvs;
    mesh->totals.bounds = bounds;
    return colors ? EW_PUT_SECTION(mesh, EW_TAG_COLORS, colors, mesh->vertex_count, arena) : EW_OK;
}

static ew_range *range_of(ew_run *runs, const ew_shell_line *line)
{
    ew_run *run = &runs[line->run];
    return line->kind == EW_SHELL_EDGE ? &run->edges : &run->creases;
}

/* Places a range after the others, and empties it to be filled. */
static void place_range(ew_range *range, uint32_t *total)
{
    *total += range->count;
    *range = (ew_range){*total - range->count, 0};
}

static void place_ranges(ew_mesh *mesh, ew_run *runs, const ew_mesh *source,
                         const ew_tessellation *made)
{
    for (uint32_t r = 0; r < mesh->run_count; r++)
        runs[r] = (ew_run){source->runs[r].material};
    for (size_t i = 0; i < made->triangles.count; i++)
        runs[made->triangles.items[i].run].triangles.count++;
    for (size_t i = 0; i < made->lines.count; i++)
        range_of(runs, &made->lines.items[i])->count++;
    for (size_t i = 0; i < made->pairs.count; i++)
        runs[made->pairs.items[i].run].pairs.count++;
    for (ew_run *run = runs; run < runs + mesh->run_count; run++) {
        place_range(&run->triangles, &mesh->triangle_count);
        place_range(&run->edges, &mesh->edge_count);
        place_range(&run->creases, &mesh->crease_count);
        place_range(&run->pairs, &mesh->pair_count);
    }
}

static ew_status copy_primitives(ew_mesh *mesh, ew_run *runs, const ew_tessellation *made,
                                 vertex_order order, ew_arena *arena)
{
    ew_triangle *triangles;
    ew_line *edges, *creases;
    ew_pair *pairs;
    EW_NEW(triangles, arena, mesh->triangle_count);
    EW_NEW(edges, arena, mesh->edge_count);
    EW_NEW(creases, arena, mesh->crease_count);
    EW_NEW(pairs, arena, mesh->pair_count);
    for (size_t i = 0; i < made->triangles.count; i++) {
        const uint32_t *v = made->triangles.items[i].vertex;
        ew_range *range = &runs[made->triangles.items[i].run].triangles;
        triangles[range->first + range->count++] =
            (ew_triangle){{place_of(order, v[0]), place_of(order, v[1]), place_of(order, v[2])}};
    }
    for (size_t i = 0; i < made->lines.count; i++) {
        const ew_shell_line *line = &made->lines.items[i];
        ew_range *range = range_of(runs, line);
        (line->kind == EW_SHELL_EDGE ? edges : creases)[range->first + range->count++] =
            (ew_line){{place_of(order, line->vertex[0]), place_of(order, line->vertex[1])}};
    }
    for (size_t i = 0; i < made->pairs.count; i++) {
        ew_pair pair = made->pairs.items[i].vertices;
        ew_range *range = &runs[made->pairs.items[i].run].pairs;
        pairs[range->first + range->count++] =
            (ew_pair){place_of(order, pair.p0), place_of(order, pair.p1), place_of(order, pair.a),
                      place_of(order, pair.b)};
    }
    mesh->triangles = triangles;
    mesh->edges = edges;
    mesh->creases = creases;
    mesh->pairs = pairs;
    return EW_OK;
}

ew_status ew_assemble_tessellation(ew_mesh *mesh, const ew_shell *shell,
                                   const ew_tessellation *made, ew_arena *arena)
{
    const ew_mesh *source = shell->mesh;
    ew_run *runs;
    EW_NEW(runs, arena, source->run_count);
    *mesh = (ew_mesh){.runs = runs,
                      .textures = source->textures,
                      .run_count = source->run_count,
                      .texture_count = source->texture_count,
                      .totals = source->totals};
    vertex_order order = {source->drawn_vertex_count, source->vertex_count,
                          (uint32_t)shell->vertices.count - source->vertex_count};
    EW_TRY(copy_vertices(mesh, shell, order, arena));
    place_ranges(mesh, runs, source, made);
    EW_TRY(copy_primitives(mesh, runs, made, order, arena));
    mesh->totals.triangles = mesh->triangle_count;
    mesh->totals.lines = mesh->edge_count;
    mesh->totals.pairs = mesh->pair_count;
    mesh->totals.creases = mesh->crease_count;
    const ew_pbr *pbr = ew_mesh_pbr(source);
    return pbr ? EW_PUT_SECTION(mesh, EW_TAG_PBR, pbr, mesh->run_count, arena) : EW_OK;
}
