/* Meshes that are made or changed without baking, since they have no lines or keep their own. */
#include "base/double3.h"
#include "scene/bricks/bricks.h"

static void measure(ew_mesh *mesh)
{
    ew_totals *totals = &mesh->totals;
    totals->bounds = EW_EMPTY_BOX;
    for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++)
        totals->bounds = ew_box_add(totals->bounds, mesh->positions[v]);
    ew_double3 vector_area = {0};
    totals->area = totals->signed_volume = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *v = mesh->triangles[t].vertex;
        ew_vec3 corner = mesh->positions[v[0]];
        ew_vec3 normal = ew_area_normal(corner, mesh->positions[v[1]], mesh->positions[v[2]]);
        totals->area += ew_length(normal) / 2;
        totals->signed_volume += ew_dot(corner, normal) / 6;
        vector_area = d3_add(vector_area, d3_of(ew_scale(normal, 0.5f)));
    }
    memcpy(totals->vector_area, &vector_area, sizeof totals->vector_area);
}

ew_status ew_shrink_mesh(ew_mesh *mesh, const ew_affine *map, ew_arena *arena)
{
    ew_vec3 *positions;
    uint32_t *normals;
    EW_NEW(positions, arena, mesh->vertex_count);
    EW_NEW(normals, arena, mesh->vertex_count);
    ew_affine cofactors = ew_affine_cofactors(map);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        positions[v] = ew_transform_vector(map, mesh->positions[v]);
        normals[v] = ew_normal_pack(
            ew_unit(ew_transform_vector(&cofactors, ew_normal_unpack(mesh->normals[v]))));
    }
    mesh->positions = positions;
    mesh->normals = normals;
    measure(mesh);
    return EW_OK;
}

ew_status ew_finish_mesh(ew_mesh *mesh, ew_material material, ew_arena *arena)
{
    ew_run run = {material, {0, mesh->triangle_count}};
    EW_NEW_COPY(mesh->runs, arena, &run, 1);
    mesh->run_count = 1;
    mesh->drawn_vertex_count = mesh->vertex_count;
    mesh->totals.triangles = mesh->triangle_count;
    measure(mesh);
    return EW_OK;
}
