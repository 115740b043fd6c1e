#include "lines/hidden/faces.h"

static bool run_hides(const ew_run *run, ew_face_set set)
{
    ew_color color = run->material.color;
    if (set == EW_ALL_FACES || color.source == EW_COLOR_INHERITED_EDGE)
        return true;
    return color.source == EW_COLOR_INHERITED ? set == EW_OPAQUE_FACES : color.face.a == 255;
}

static ew_box triangle_box(const void *context, uint32_t triangle)
{
    const ew_mesh *mesh = context;
    const uint32_t *vertex = mesh->triangles[triangle].vertex;
    const ew_vec3 *at = mesh->positions;
    return ew_triangle_box(at[vertex[0]], at[vertex[1]], at[vertex[2]]);
}

static inline unsigned every_branch(const ew_bvh_node *node, const void *query)
{
    (void)node, (void)query;
    return EW_ALL_LANES;
}

static ew_status lay_out_corners(ew_faces *faces, const ew_mesh *mesh, size_t count,
                                 ew_arena *arena)
{
    float *corners;
    EW_NEW(corners, arena, 9 * count + EW_LANES);
    memset(corners + 9 * count, 0, EW_LANES * sizeof *corners);
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &faces->tree);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, every_branch, NULL);)
        for (uint32_t i = 0; i < leaf.count; i++) {
            const uint32_t *vertex = mesh->triangles[faces->tree.items[leaf.first + i]].vertex;
            float *row = corners + 9 * (size_t)leaf.first + i;
            for (int k = 0; k < 3; k++, row += 3 * leaf.count) {
                row[0] = mesh->positions[vertex[k]].x;
                row[leaf.count] = mesh->positions[vertex[k]].y;
                row[2 * leaf.count] = mesh->positions[vertex[k]].z;
            }
        }
    faces->corners = corners;
    return EW_OK;
}

static void triangle_corners(ew_vec3 corners[3], const void *context, uint32_t triangle)
{
    const ew_mesh *mesh = context;
    for (int k = 0; k < 3; k++)
        corners[k] = mesh->positions[mesh->triangles[triangle].vertex[k]];
}

ew_status ew_faces_build(ew_faces *faces, const ew_mesh *mesh, ew_face_set set, ew_arena *arena,
                         ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *hiding;
    EW_NEW(hiding, scratch, mesh->triangle_count);
    ew_bvh_input boxes = {hiding, 0, triangle_box, mesh, EW_LANES};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0, count = run_hides(run, set) ? run->triangles.count : 0; i < count; i++)
            hiding[boxes.count++] = run->triangles.first + i;
    EW_TRY(ew_bvh_build(&faces->tree, &boxes, arena, scratch));
    ew_arena_rewind(scratch, mark);
    EW_TRY(lay_out_corners(faces, mesh, boxes.count, arena));
    return ew_obb_fit(&faces->obbs, &faces->tree, triangle_corners, mesh, arena);
}
