#include "draw/faces.h"

/* Long slivers, as in a fan or a pipe at a slant, fill little of their upright boxes. */
#define MOST_LEAVES_ON_A_RAY 32

/* Covers the rounding of a slanted box, as a share of its distance from the origin. */
#define SLANT_MARGIN 1e-6f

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
    ew_box box = {mesh->positions[vertex[0]], mesh->positions[vertex[0]]};
    return ew_box_add(ew_box_add(box, mesh->positions[vertex[1]]), mesh->positions[vertex[2]]);
}

static inline unsigned every_branch(const ew_box_node *node, const void *query)
{
    (void)node, (void)query;
    return (1u << EW_LANES) - 1;
}

static ew_status lay_out_corners(ew_faces *faces, const ew_mesh *mesh, size_t count,
                                 ew_arena *arena)
{
    float *corners;
    EW_NEW(corners, arena, 9 * count + EW_LANES);
    memset(corners + 9 * count, 0, EW_LANES * sizeof *corners);
    ew_tree_walk walk;
    ew_walk_start(&walk, &faces->tree);
    for (ew_range leaf; ew_walk_next(&leaf, &walk, every_branch, NULL);)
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

/* ---- Slanted boxes ---- */

/* A random ray through a box meets another within it as often as their areas say. */
static bool boxes_pile_up(const ew_box_tree *tree)
{
    double area = 0;
    for (const ew_box_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        for (int lane = 0; lane < EW_LANES; lane++)
            if (node->branches[lane] > EW_LEAF)
                area += 4 * ew_box_bulk((ew_vec3){node->half[0][lane], node->half[1][lane],
                                                  node->half[2][lane]});
    return area > MOST_LEAVES_ON_A_RAY * ew_box_bulk(ew_sub(tree->bounds.max, tree->bounds.min));
}

/* The rows are at right angles: along a triangle's longest side, out of its plane, and across. */
static ew_affine frame_of(const ew_mesh *mesh, uint32_t triangle)
{
    const uint32_t *vertex = mesh->triangles[triangle].vertex;
    ew_vec3 along = {0}, other = {0};
    for (int k = 0; k < 3; k++) {
        ew_vec3 side = ew_sub(mesh->positions[vertex[(k + 1) % 3]], mesh->positions[vertex[k]]);
        if (ew_dot(side, side) > ew_dot(along, along)) {
            along = side;
            other = ew_sub(mesh->positions[vertex[(k + 2) % 3]], mesh->positions[vertex[k]]);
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

static void set_lane(ew_wide to[3], int lane, ew_vec3 value)
{
    to[0][lane] = value.x;
    to[1][lane] = value.y;
    to[2][lane] = value.z;
}

static void slant_branch(ew_slanted_node *node, int lane, const ew_mesh *mesh,
                         const uint32_t *triangles, uint32_t count)
{
    ew_affine frame = frame_of(mesh, triangles[count / 2]);
    ew_box box = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            ew_vec3 corner = mesh->positions[mesh->triangles[triangles[i]].vertex[k]];
            box = ew_box_add(box, ew_transform_vector(&frame, corner));
        }
    float margin = SLANT_MARGIN * ew_max(ew_length(box.min), ew_length(box.max));
    ew_vec3 centre = {0};
    const float low[] = {box.min.x, box.min.y, box.min.z};
    const float high[] = {box.max.x, box.max.y, box.max.z};
    for (int k = 0; k < 3; k++) {
        ew_vec3 axis = ew_affine_row(&frame, k);
        centre = ew_add(centre, ew_scale(axis, (low[k] + high[k]) / 2));
        set_lane(node->halves[k], lane, ew_scale(axis, (high[k] - low[k]) / 2 + margin));
    }
    set_lane(node->centre, lane, centre);
}

/* Returns the items under the node, which lie side by side. */
static ew_range slant_node(ew_slanted_node *slanted, const ew_box_tree *tree, const ew_mesh *mesh,
                           uint32_t index)
{
    ew_range all = {UINT32_MAX, 0};
    for (int lane = 0; lane < EW_LANES; lane++) {
        uint32_t branch = tree->nodes[index].branches[lane];
        ew_range range =
            branch & EW_LEAF ? ew_leaf_items(branch) : slant_node(slanted, tree, mesh, branch);
        if (!range.count)
            continue;
        slant_branch(&slanted[index], lane, mesh, tree->items + range.first, range.count);
        all =
            (ew_range){range.first < all.first ? range.first : all.first, all.count + range.count};
    }
    return all;
}

static ew_status slant_tree(ew_faces *faces, const ew_mesh *mesh, ew_arena *arena)
{
    ew_slanted_node *slanted;
    EW_NEW_ZEROED(slanted, arena, faces->tree.node_count);
    slant_node(slanted, &faces->tree, mesh, 0);
    faces->slanted = slanted;
    return EW_OK;
}

ew_status ew_faces_build(ew_faces *faces, const ew_mesh *mesh, ew_face_set set, ew_arena *arena,
                         ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *hiding;
    EW_NEW(hiding, scratch, mesh->triangle_count);
    ew_boxes boxes = {hiding, 0, triangle_box, mesh, EW_LANES};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0, count = run_hides(run, set) ? run->triangles.count : 0; i < count; i++)
            hiding[boxes.count++] = run->triangles.first + i;
    EW_TRY(ew_box_tree_build(&faces->tree, &boxes, arena, scratch));
    ew_arena_rewind(scratch, mark);
    EW_TRY(lay_out_corners(faces, mesh, boxes.count, arena));
    return boxes.count && boxes_pile_up(&faces->tree) ? slant_tree(faces, mesh, arena) : EW_OK;
}
