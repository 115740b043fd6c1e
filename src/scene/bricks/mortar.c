/* Mortar keeps the background from showing through a seam. The sides of each part are cut into the
 * cells of the building grid, and those that are solid go into a spatial hash. Where a part meets a
 * cell of an earlier one, it gets a dark cross of fins that spans the gap. */
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/color.h"

#define TOLERANCE 0.02f
#define SET_BACK 3  /* widths of the seam */
#define RIM_INSET 1 /* how far within a cell's border a face is looked for */

/* Of a part's cells times its triangles. */
#define MOST_FACE_TESTS 2e6

static const ew_vec3 pitches[3] = {{20, 0, 0}, {0, 8, 0}, {0, 0, 20}};

/* An underside is hollow, and has a rim at most. */
static bool is_solid(const ew_mesh *body, ew_side_cell cell, bool is_underside)
{
    ew_vec3 axis = ew_unit(pitches[cell.axis]);
    for (int k = 0; k < 4; k++) {
        ew_vec3 pitch = pitches[(cell.axis + 1 + k / 2) % 3];
        ew_vec3 reach = ew_scale(ew_unit(pitch), ew_length(pitch) / 2 - RIM_INSET);
        bool has_face =
            ew_face_at(body, k % 2 ? ew_add(cell.centre, reach) : ew_sub(cell.centre, reach), axis);
        if (has_face == is_underside)
            return has_face;
    }
    return !is_underside;
}

static ew_status add_side(ew_side_cells *cells, const ew_mesh *body, const float counts[3],
                          uint32_t axis, bool is_far, ew_arena *arena)
{
    uint32_t u = (axis + 1) % 3, v = (axis + 2) % 3;
    ew_vec3 corner =
        ew_add(body->totals.bounds.min, ew_scale(pitches[axis], is_far * counts[axis]));
    for (int i = 0; i < (int)counts[u]; i++)
        for (int j = 0; j < (int)counts[v]; j++) {
            ew_vec3 offset = ew_add(ew_scale(pitches[u], i + 0.5f), ew_scale(pitches[v], j + 0.5f));
            ew_side_cell cell = {ew_add(corner, offset), axis};
            if (is_solid(body, cell, axis == 1 && is_far))
                EW_PUSH(*cells, arena, cell);
        }
    return EW_OK;
}

ew_status ew_find_side_cells(ew_side_cells *cells, const ew_mesh *body, ew_arena *arena)
{
    *cells = (ew_side_cells){0};
    ew_vec3 size = ew_sub(body->totals.bounds.max, body->totals.bounds.min);
    float counts[3];
    for (int axis = 0; axis < 3; axis++) {
        float exact = ew_dot(size, pitches[axis]) / ew_dot(pitches[axis], pitches[axis]);
        counts[axis] = roundf(exact);
        if (!(counts[axis] >= 1 && fabsf(exact - counts[axis]) < TOLERANCE))
            return EW_OK;
    }
    double all = 2 * (counts[0] * counts[1] + counts[1] * counts[2] + counts[2] * counts[0]);
    if (!body->triangle_count || all * body->triangle_count > MOST_FACE_TESTS)
        return EW_OK;
    for (uint32_t side = 0; side < 6; side++)
        EW_TRY(add_side(cells, body, counts, side / 2, side % 2, arena));
    return EW_OK;
}

ew_status ew_lay_part(ew_side_cells *touching, ew_map *laid, const ew_side_cells *cells,
                      const ew_affine *matrix, ew_arena *arena)
{
    touching->count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        ew_digest key = ew_grid_key(ew_transform(matrix, cells->items[i].centre));
        if (ew_map_find(laid, key))
            EW_PUSH(*touching, arena, cells->items[i]);
        else
            EW_TRY(ew_map_put(laid, arena, key, (ew_value){0}));
    }
    return EW_OK;
}

/* A fin that ends at the face of a wall is set back, so that it does not show. An upright one ends
 * with the shrunk part, and a level one runs on across the joint, which leaves no hole there. */
static void shape_fin(ew_vec3 corners[4], ew_side_cell cell, uint32_t along, ew_box body,
                      float width)
{
    ew_vec3 size = ew_sub(body.max, body.min), direction = ew_unit(pitches[along]);
    bool is_lengthwise = cell.axis == 1 && along == (size.z > size.x ? 2 : 0);
    float inset = is_lengthwise ? 0 : (along == 1 ? 0.5f : SET_BACK) * width;
    float half = ew_length(pitches[along]) / 2;
    float ends[] = {ew_max(-half, ew_dot(ew_sub(body.min, cell.centre), direction) + inset),
                    ew_min(half, ew_dot(ew_sub(body.max, cell.centre), direction) - inset)};
    ew_vec3 across = ew_scale(ew_unit(pitches[cell.axis]), width / 2);
    for (int k = 0; k < 4; k++) {
        ew_vec3 end = ew_add(cell.centre, ew_scale(direction, ends[k / 2]));
        corners[k] = k == 1 || k == 2 ? ew_add(end, across) : ew_sub(end, across);
    }
}

ew_status ew_make_mortar(ew_mesh *mesh, const ew_side_cells *cells, ew_box body, float width,
                         ew_arena *arena)
{
    uint32_t fins = 2 * (uint32_t)cells->count;
    ew_vec3 *positions;
    uint32_t *normals;
    ew_triangle *triangles;
    EW_NEW(positions, arena, 4 * (size_t)fins);
    EW_NEW(normals, arena, 4 * (size_t)fins);
    EW_NEW(triangles, arena, 2 * (size_t)fins);
    for (uint32_t fin = 0, v = 0, t = 0; fin < fins; fin++, v += 4) {
        ew_side_cell cell = cells->items[fin / 2];
        ew_vec3 *p = &positions[v];
        shape_fin(p, cell, (cell.axis + 1 + fin % 2) % 3, body, width);
        for (uint32_t k = 0; k < 4; k++)
            normals[v + k] = ew_normal_pack(ew_unit(ew_area_normal(p[0], p[1], p[2])));
        triangles[t++] = (ew_triangle){{v, v + 1, v + 2}};
        triangles[t++] = (ew_triangle){{v, v + 2, v + 3}};
    }
    *mesh = (ew_mesh){positions, normals, .triangles = triangles, .vertex_count = 4 * fins,
                      .triangle_count = 2 * fins};
    return ew_finish_mesh(
        mesh, (ew_material){ew_color_in_shade(EW_INHERITED), EW_NONE, EW_TWO_SIDED}, arena);
}
