/* Builds the BVH of base/bvh.h over triangles, fits OBBs where its AABBs overlap too much, and
 * copies the triangles in leaf order. */
#include "accel/blas.h"

#include "scene/material.h"

#include <assert.h>

#define ROUNDING 2e-6f  /* of a point, for each unit of the largest coordinate */
#define MAX_SLACK 0.02f /* keeps a sliver from reaching far beyond its corners */

/* Past this many for a random ray, a BVH gets OBBs. */
#define MAX_LEAVES_ON_A_RAY 32

/* Covers the rounding of an OBB, as a share of its distance from the origin. */
#define OBB_MARGIN 1e-6f

typedef struct {
    const ew_vec3 *positions;
    const ew_triangle *triangles; /* NULL in a soup, where each has the next three positions */
    float margin;                 /* round the AABBs of a soup */
} triangle_source;

/* A blended face counts as transparent, and a masked one as opaque unless it is all holes. */
static uint32_t count_in_set(const ew_mesh *mesh, const ew_run *run, ew_face_set faces)
{
    const ew_pbr *pbr = faces == EW_ALL_FACES ? NULL : ew_run_pbr(mesh, run);
    if (pbr && (pbr->alpha_mode == EW_ALPHA_BLEND ||
                (pbr->alpha_mode == EW_ALPHA_MASK && pbr->alpha_cutoff > 1)))
        return 0;
    ew_color color = run->material.color;
    bool is_in = color.source == EW_COLOR_FIXED       ? color.face.a == 255
                 : color.source == EW_COLOR_INHERITED ? faces == EW_OPAQUE_FACES
                                                      : true;
    return is_in || faces == EW_ALL_FACES ? run->triangles.count : 0;
}

/* ---- OBBs ---- */

typedef struct {
    ew_obb_node *nodes;
    const ew_bvh *tree;
    const triangle_source *source;
} obb_fitter;

static void get_corners(ew_vec3 corners[3], const triangle_source *source, uint32_t item)
{
    for (uint32_t k = 0; k < 3; k++)
        corners[k] =
            source->positions[source->triangles ? source->triangles[item].vertex[k] : 3 * item + k];
}

/* By the surface area heuristic (SAH): a box's chance of being hit goes with its area. */
static bool aabbs_overlap_much(const ew_bvh *tree)
{
    double area = 0;
    for (const ew_bvh_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        for (int lane = 0; lane < EW_LANES; lane++)
            if (node->branches[lane] > EW_BVH_LEAF)
                area += 4 * ew_box_half_area((ew_vec3){node->half[0][lane], node->half[1][lane],
                                                       node->half[2][lane]});
    return area >
           MAX_LEAVES_ON_A_RAY * ew_box_half_area(ew_sub(tree->bounds.max, tree->bounds.min));
}

/* The rows are at right angles: along a triangle's longest side, out of its plane, and across. */
static ew_affine frame_of(const ew_vec3 corners[3])
{
    ew_vec3 along = {0}, other = {0};
    for (int k = 0; k < 3; k++) {
        ew_vec3 side = ew_sub(corners[(k + 1) % 3], corners[k]);
        if (ew_dot(side, side) > ew_dot(along, along)) {
            along = side;
            other = ew_sub(corners[(k + 2) % 3], corners[k]);
        }
    }
    along = ew_unit(along);
    ew_vec3 across = ew_unit(ew_cross(ew_unit(ew_cross(along, other)), along));
    ew_vec3 out = ew_unit(ew_cross(along, across));
    across = ew_cross(out, along);
    if (!(ew_dot(across, across) > 0.5f))
        return EW_IDENTITY;
    return (ew_affine){
        {{along.x, along.y, along.z}, {out.x, out.y, out.z}, {across.x, across.y, across.z}}};
}

static void fit_branch(ew_obb_node *node, int lane, const obb_fitter *work, ew_range range)
{
    const uint32_t *items = work->tree->items + range.first;
    ew_vec3 corners[3];
    get_corners(corners, work->source, items[range.count / 2]);
    ew_affine frame = frame_of(corners);
    ew_box box = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < range.count; i++) {
        get_corners(corners, work->source, items[i]);
        for (int k = 0; k < 3; k++)
            box = ew_box_add(box, ew_transform_vector(&frame, corners[k]));
    }
    float margin = OBB_MARGIN * ew_box_magnitude(box);
    ew_vec3 centre = {0};
    const float low[] = {box.min.x, box.min.y, box.min.z};
    const float high[] = {box.max.x, box.max.y, box.max.z};
    for (int k = 0; k < 3; k++) {
        ew_vec3 axis = ew_affine_row(&frame, k);
        centre = ew_add(centre, ew_scale(axis, (low[k] + high[k]) / 2));
        ew_axes_set(node->halves[k], lane, ew_scale(axis, (high[k] - low[k]) / 2 + margin));
    }
    ew_axes_set(node->centre, lane, centre);
}

/* Returns the items under the node, which lie side by side. */
static ew_range fit_node(const obb_fitter *work, uint32_t index)
{
    ew_range all = {UINT32_MAX, 0};
    for (int lane = 0; lane < EW_LANES; lane++) {
        uint32_t branch = work->tree->nodes[index].branches[lane];
        ew_range range = branch & EW_BVH_LEAF ? ew_bvh_leaf_items(branch) : fit_node(work, branch);
        if (!range.count)
            continue;
        fit_branch(&work->nodes[index], lane, work, range);
        all =
            (ew_range){range.first < all.first ? range.first : all.first, all.count + range.count};
    }
    return all;
}

static ew_status fit_obbs(ew_blas *blas, const triangle_source *source, ew_arena *arena)
{
    if (!blas->bvh.nodes || !aabbs_overlap_much(&blas->bvh))
        return EW_OK;
    obb_fitter work = {NULL, &blas->bvh, source};
    EW_NEW_ZEROED(work.nodes, arena, blas->bvh.node_count);
    fit_node(&work, 0);
    blas->obbs = work.nodes;
    return EW_OK;
}

/* ---- Rows ---- */

/* Gives the value in each row of the item at that place among the BVH's. */
typedef void row_source(float *values, const ew_blas *blas, const ew_mesh *mesh, uint32_t place);

static inline ew_status fill_rows(ew_blas *blas, size_t count, size_t row_count, row_source *source,
                                  const ew_mesh *mesh, ew_arena *arena)
{
    float *rows; /* a whole vector can be loaded from the last one */
    EW_NEW(rows, arena, row_count * count + EW_LANES);
    memset(rows + row_count * count, 0, EW_LANES * sizeof *rows);
    for (size_t node = 0; node < blas->bvh.node_count; node++)
        for (int lane = 0; lane < EW_LANES; lane++) {
            uint32_t branch = blas->bvh.nodes[node].branches[lane];
            ew_range leaf = ew_bvh_leaf_items(branch);
            for (uint32_t i = 0; branch & EW_BVH_LEAF && i < leaf.count; i++) {
                float values[EW_RAY_ROWS];
                source(values, blas, mesh, leaf.first + i);
                for (size_t row = 0; row < row_count; row++)
                    rows[row_count * leaf.first + row * leaf.count + i] = values[row];
            }
        }
    blas->rows = rows;
    return EW_OK;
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

static void add_instance(ew_triangle_soup *soup, uint32_t instance, bool opaque_only)
{
    ew_face_set faces = ew_face_set_of(soup->instances[instance].color, opaque_only);
    const ew_mesh *mesh = &soup->model->meshes[soup->instances[instance].mesh];
    const ew_affine *matrix = &soup->instances[instance].matrix;
    float facing = ew_determinant(matrix) < 0 ? -1 : 1;
    float rounding = ROUNDING * ew_box_magnitude(soup->bounds);
    for (uint32_t r = 0; r < mesh->run_count; r++)
        for (uint32_t i = 0, count = count_in_set(mesh, &mesh->runs[r], faces); i < count; i++) {
            uint32_t t = mesh->runs[r].triangles.first + i;
            for (int k = 0; k < 3; k++)
                soup->corners[3 * (size_t)soup->count + k] =
                    ew_transform(matrix, mesh->positions[mesh->triangles[t].vertex[k]]);
            add_triangle(soup, (ew_ray_triangle){.instance = instance, t, r}, facing, rounding);
        }
}

ew_status ew_triangle_soup_make(ew_triangle_soup *soup, const ew_model *model,
                                const ew_instance *instances, uint32_t count, bool opaque_only,
                                ew_arena *arena)
{
    assert(count > 0);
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
        add_instance(soup, i, opaque_only);
    return EW_OK;
}

static ew_box soup_box(const void *context, uint32_t item)
{
    const triangle_source *soup = context;
    const ew_vec3 *corners = soup->positions + 3 * (size_t)item;
    return ew_box_pad(ew_triangle_box(corners[0], corners[1], corners[2]), soup->margin);
}

static void plane_rows(float *values, const ew_blas *blas, const ew_mesh *mesh, uint32_t place)
{
    (void)mesh;
    const ew_ray_triangle *at = &blas->triangles[place];
    const ew_vec3 vectors[] = {at->corner, at->normal, at->u, at->v};
    memcpy(values, vectors, sizeof vectors);
    values[EW_RAY_ROWS - 1] = at->slack;
}

/* Returns the number of triangles under the node. */
static uint32_t mark_treelets(bool *is_treelet, const ew_bvh *tree, uint32_t index)
{
    uint32_t count = 0;
    for (int lane = 0; lane < EW_LANES; lane++) {
        uint32_t branch = tree->nodes[index].branches[lane];
        count += branch & EW_BVH_LEAF ? ew_bvh_leaf_items(branch).count
                                      : mark_treelets(is_treelet, tree, branch);
    }
    is_treelet[index] = count <= EW_TREELET_SIZE;
    return count;
}

ew_status ew_blas_build_for_rays(ew_blas *blas, const ew_triangle_soup *soup, ew_arena *arena,
                                 ew_arena *scratch)
{
    triangle_source source = {soup->corners, NULL, 4 * ROUNDING * ew_box_magnitude(soup->bounds)};
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items;
    EW_NEW(items, scratch, soup->count);
    ew_bvh_input input = {items, 0, soup_box, &source, EW_LANES, .is_for_rays = true};
    for (uint32_t i = 0; i < soup->count; i++)
        if (!ew_same_point(soup->triangles[i].normal, (ew_vec3){0}))
            items[input.count++] = i;
    ew_ray_triangle *triangles;
    EW_NEW(triangles, arena, input.count);
    *blas = (ew_blas){.triangles = triangles, (uint32_t)input.count, source.margin};
    EW_TRY(ew_bvh_build(&blas->bvh, &input, arena, scratch));
    ew_arena_rewind(scratch, mark);
    for (size_t i = 0; i < input.count; i++)
        triangles[i] = soup->triangles[blas->bvh.items[i]];
    bool *is_treelet;
    EW_NEW(is_treelet, arena, blas->bvh.node_count);
    if (blas->bvh.nodes)
        mark_treelets(is_treelet, &blas->bvh, 0);
    blas->is_treelet = is_treelet;
    EW_TRY(fill_rows(blas, input.count, EW_RAY_ROWS, plane_rows, NULL, arena));
    return fit_obbs(blas, &source, arena);
}

/* ---- For tests of eight triangles by their corners ---- */

static ew_box mesh_box(const void *context, uint32_t triangle)
{
    const ew_mesh *mesh = context;
    const uint32_t *vertex = mesh->triangles[triangle].vertex;
    const ew_vec3 *at = mesh->positions;
    return ew_triangle_box(at[vertex[0]], at[vertex[1]], at[vertex[2]]);
}

static void corner_rows(float *values, const ew_blas *blas, const ew_mesh *mesh, uint32_t place)
{
    const uint32_t *vertex = mesh->triangles[blas->bvh.items[place]].vertex;
    for (size_t k = 0; k < 3; k++)
        memcpy(values + 3 * k, &mesh->positions[vertex[k]], sizeof(ew_vec3));
}

ew_status ew_blas_build_soa(ew_blas *blas, const ew_mesh *mesh, ew_face_set faces, ew_arena *arena,
                            ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items;
    EW_NEW(items, scratch, mesh->triangle_count);
    ew_bvh_input input = {items, 0, mesh_box, mesh, EW_LANES};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0, count = count_in_set(mesh, run, faces); i < count; i++)
            items[input.count++] = run->triangles.first + i;
    *blas = (ew_blas){0};
    EW_TRY(ew_bvh_build(&blas->bvh, &input, arena, scratch));
    ew_arena_rewind(scratch, mark);
    EW_TRY(fill_rows(blas, input.count, 9, corner_rows, mesh, arena));
    return fit_obbs(blas, &(triangle_source){mesh->positions, mesh->triangles}, arena);
}
