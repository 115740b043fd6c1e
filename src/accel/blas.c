#include "accel/blas.h"

#define ROUNDING 2e-6f /* of a point, for each unit of the largest coordinate */
#define MAX_SLACK 0.02f
#define RAY_LEAF_SIZE 4

static uint32_t count_in_set(const ew_run *run, ew_face_set faces)
{
    ew_color color = run->material.color;
    bool is_in = color.source == EW_COLOR_FIXED       ? color.face.a == 255
                 : color.source == EW_COLOR_INHERITED ? faces == EW_OPAQUE_FACES
                                                      : true;
    return is_in || faces == EW_ALL_FACES ? run->triangles.count : 0;
}

/* ---- For rays ---- */

static void add_triangle(ew_triangle_soup *soup, ew_ray_triangle made, float facing, float rounding)
{
    const ew_vec3 *corners = soup->corners + 3 * (size_t)soup->count;
    ew_vec3 first = ew_sub(corners[1], corners[0]), second = ew_sub(corners[2], corners[0]);
    ew_vec3 across = ew_cross(first, second);
    float twice_area = ew_length(across);
    if (twice_area > 0 && isfinite(twice_area)) {
        ew_vec3 normal = ew_scale(across, 1 / twice_area);
        made.corner = corners[0];
        made.normal = ew_scale(normal, facing);
        made.u = ew_scale(ew_cross(second, normal), 1 / twice_area);
        made.v = ew_scale(ew_cross(normal, first), 1 / twice_area);
        made.slack = ew_min(rounding * (ew_length(made.u) + ew_length(made.v)), MAX_SLACK);
    }
    soup->triangles[soup->count++] = made;
}

static void add_instance(ew_triangle_soup *soup, uint32_t instance, ew_face_set faces)
{
    const ew_mesh *mesh = &soup->model->meshes[soup->instances[instance].mesh];
    const ew_affine *matrix = &soup->instances[instance].matrix;
    float facing = ew_determinant(matrix) < 0 ? -1 : 1;
    float rounding = ROUNDING * ew_box_magnitude(soup->bounds);
    for (uint32_t r = 0; r < mesh->run_count; r++)
        for (uint32_t i = 0, count = count_in_set(&mesh->runs[r], faces); i < count; i++) {
            uint32_t t = mesh->runs[r].triangles.first + i;
            for (int k = 0; k < 3; k++)
                soup->corners[3 * (size_t)soup->count + k] =
                    ew_transform(matrix, mesh->positions[mesh->triangles[t].vertex[k]]);
            add_triangle(soup, (ew_ray_triangle){.instance = instance, t, r}, facing, rounding);
        }
}

ew_status ew_triangle_soup_make(ew_triangle_soup *soup, const ew_model *model,
                                const ew_instance *instances, uint32_t count, ew_face_set faces,
                                ew_arena *arena)
{
    *soup = (ew_triangle_soup){model, .instance_count = count, .bounds = EW_EMPTY_BOX};
    ew_affine inverse = ew_affine_inverse(&instances->matrix);
    EW_NEW_COPY(soup->instances, arena, instances, count);
    size_t most = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ew_mesh *mesh = &model->meshes[instances[i].mesh];
        ew_affine *matrix = &soup->instances[i].matrix;
        *matrix = i ? ew_affine_multiply(&inverse, matrix) : EW_IDENTITY;
        most += mesh->triangle_count;
        if (mesh->triangle_count)
            soup->bounds = ew_box_join(soup->bounds, ew_box_transform(matrix, mesh->totals.bounds));
    }
    EW_NEW(soup->corners, arena, 3 * most);
    EW_NEW(soup->triangles, arena, most);
    for (uint32_t i = 0; i < count; i++)
        add_instance(soup, i, faces);
    return EW_OK;
}

typedef struct {
    const ew_vec3 *corners;
    float margin;
} padded_soup;

static void soup_corners(ew_vec3 corners[3], const void *context, uint32_t item)
{
    memcpy(corners, ((const padded_soup *)context)->corners + 3 * (size_t)item, sizeof(ew_vec3[3]));
}

static ew_box soup_box(const void *context, uint32_t item)
{
    const padded_soup *soup = context;
    const ew_vec3 *corners = soup->corners + 3 * (size_t)item;
    return ew_box_pad(ew_triangle_box(corners[0], corners[1], corners[2]), soup->margin);
}

ew_status ew_blas_build_for_rays(ew_blas *blas, const ew_triangle_soup *soup, ew_arena *arena,
                                 ew_arena *scratch)
{
    float margin = 4 * ROUNDING * ew_box_magnitude(soup->bounds);
    padded_soup padded = {soup->corners, margin};
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items;
    EW_NEW(items, scratch, soup->count);
    ew_bvh_input input = {items, 0, soup_box, &padded, RAY_LEAF_SIZE};
    for (uint32_t i = 0; i < soup->count; i++)
        if (!ew_same_point(soup->triangles[i].normal, (ew_vec3){0}))
            items[input.count++] = i;
    ew_ray_triangle *triangles;
    EW_NEW(triangles, arena, input.count);
    *blas = (ew_blas){.triangles = triangles, (uint32_t)input.count, margin};
    EW_TRY(ew_bvh_build(&blas->bvh, &input, arena, scratch));
    ew_arena_rewind(scratch, mark);
    for (size_t i = 0; i < input.count; i++)
        triangles[i] = soup->triangles[blas->bvh.items[i]];
    return ew_obb_fit(&blas->obbs, &blas->bvh, soup_corners, &padded, arena);
}

/* ---- As a structure of arrays ---- */

static inline void mesh_corners(ew_vec3 corners[3], const void *context, uint32_t triangle)
{
    const ew_mesh *mesh = context;
    for (int k = 0; k < 3; k++)
        corners[k] = mesh->positions[mesh->triangles[triangle].vertex[k]];
}

static ew_box mesh_box(const void *context, uint32_t triangle)
{
    const ew_mesh *mesh = context;
    const uint32_t *vertex = mesh->triangles[triangle].vertex;
    const ew_vec3 *at = mesh->positions;
    return ew_triangle_box(at[vertex[0]], at[vertex[1]], at[vertex[2]]);
}

static void fill_leaf(float *rows, const ew_bvh *bvh, const ew_mesh *mesh, ew_range leaf)
{
    for (uint32_t i = 0; i < leaf.count; i++) {
        const uint32_t *vertex = mesh->triangles[bvh->items[leaf.first + i]].vertex;
        float *row = rows + 9 * (size_t)leaf.first + i;
        for (int k = 0; k < 3; k++, row += 3 * leaf.count) {
            row[0] = mesh->positions[vertex[k]].x;
            row[leaf.count] = mesh->positions[vertex[k]].y;
            row[2 * leaf.count] = mesh->positions[vertex[k]].z;
        }
    }
}

ew_status ew_blas_build_soa(ew_blas *blas, const ew_mesh *mesh, ew_face_set faces, ew_arena *arena,
                            ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items;
    EW_NEW(items, scratch, mesh->triangle_count);
    ew_bvh_input input = {items, 0, mesh_box, mesh, EW_LANES};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0, count = count_in_set(run, faces); i < count; i++)
            items[input.count++] = run->triangles.first + i;
    EW_TRY(ew_bvh_build(&blas->bvh, &input, arena, scratch));
    ew_arena_rewind(scratch, mark);

    float *rows; /* a whole vector can be loaded from the last one */
    EW_NEW(rows, arena, 9 * input.count + EW_LANES);
    memset(rows + 9 * input.count, 0, EW_LANES * sizeof *rows);
    for (size_t node = 0; node < blas->bvh.node_count; node++)
        for (int lane = 0; lane < EW_LANES; lane++) {
            uint32_t branch = blas->bvh.nodes[node].branches[lane];
            if (branch & EW_BVH_LEAF)
                fill_leaf(rows, &blas->bvh, mesh, ew_bvh_leaf_items(branch));
        }
    blas->rows = rows;
    return ew_obb_fit(&blas->obbs, &blas->bvh, mesh_corners, mesh, arena);
}
