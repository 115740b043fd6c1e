/* Mortar keeps the background from showing through a seam. Each part lists the short lines of the
 * building grid that lie on its faces, and these go into a spatial hash. Where a part has a line of
 * an earlier one, the two touch, and it gets a fin there that spans the gap. */
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/color.h"

#define TOLERANCE 0.02f
#define SET_BACK 3 /* widths of the seam */

/* From the middle of a stud's square to a line that lies on the wall of a brick, a tile or a log.
 */
#define WALL_OFFSET 7

/* Of a part's planes and cells times their triangles. */
#define MOST_FACE_TESTS 2e6

static const ew_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const float pitches[3] = {20, 8, 20};

typedef struct {
    ew_fins *fins;
    ew_arena *arena;
    ew_vec3 origin; /* of the grid */
    double tests;
    /* The triangles in one plane of the grid. */
    uint32_t axis;
    ew_mesh faces;
    ew_box box;
} fin_finder;

/* How far a fin reaches from its centre, back and forth. */
static void find_ends(float ends[2], const ew_fin *fin, float inset)
{
    ew_vec3 direction = axes[fin->along];
    float half = pitches[fin->along] / 2;
    ends[0] = ew_max(-half, ew_dot(ew_sub(fin->side.min, fin->centre), direction) + inset);
    ends[1] = ew_min(half, ew_dot(ew_sub(fin->side.max, fin->centre), direction) - inset);
}

static ew_status try_fin(fin_finder *find, ew_vec3 centre, uint32_t along)
{
    ew_fin fin = {centre, find->axis, along, find->box};
    float places[3] = {0};
    find_ends(places + 1, &fin, TOLERANCE);
    for (int k = 0; k < 3; k++)
        if (!ew_face_at(&find->faces, ew_add(centre, ew_scale(axes[along], places[k])),
                        axes[find->axis]))
            return EW_OK;
    EW_PUSH(*find->fins, find->arena, fin);
    return EW_OK;
}

/* Fins follow the walls of a cell, where a hollow underside or a thin panel still has a face. */
static ew_status try_cell(fin_finder *find, ew_vec3 centre, uint32_t along, uint32_t across)
{
    if (across == 1)
        return try_fin(find, centre, along);
    ew_vec3 offset = ew_scale(axes[across], WALL_OFFSET);
    EW_TRY(try_fin(find, ew_sub(centre, offset), along));
    return try_fin(find, ew_add(centre, offset), along);
}

/* In pitches from the origin. */
static float grid_place(const fin_finder *find, ew_vec3 point, uint32_t axis)
{
    return ew_dot(ew_sub(point, find->origin), axes[axis]) / pitches[axis];
}

static ew_vec3 step(ew_vec3 from, uint32_t axis, float cells)
{
    return ew_add(from, ew_scale(axes[axis], cells * pitches[axis]));
}

static ew_status search_plane(fin_finder *find, ew_vec3 point)
{
    uint32_t u = (find->axis + 1) % 3, v = (find->axis + 2) % 3;
    float first_u = roundf(grid_place(find, find->box.min, u) - 0.4f);
    float first_v = roundf(grid_place(find, find->box.min, v) - 0.4f);
    float count_u = roundf(grid_place(find, find->box.max, u) + 0.4f) - first_u;
    float count_v = roundf(grid_place(find, find->box.max, v) + 0.4f) - first_v;
    find->tests += (count_u + 1.0) * (count_v + 1.0) * find->faces.triangle_count;
    for (int i = 0; find->tests < MOST_FACE_TESTS && i < (int)count_u; i++)
        for (int j = 0; j < (int)count_v; j++) {
            ew_vec3 centre = step(step(point, u, first_u + i + 0.5f), v, first_v + j + 0.5f);
            EW_TRY(try_cell(find, centre, u, v));
            EW_TRY(try_cell(find, centre, v, u));
        }
    return EW_OK;
}

/* Puts the triangles that lie in the plane into `kept`, which is what the finder's faces have. */
static uint32_t gather_plane(ew_triangle *kept, fin_finder *find, const ew_mesh *body,
                             ew_vec3 point)
{
    uint32_t count = 0;
    find->box = EW_EMPTY_BOX;
    for (uint32_t t = 0; t < body->triangle_count; t++) {
        const uint32_t *v = body->triangles[t].vertex;
        int level = 0;
        while (level < 3 && fabsf(ew_dot(ew_sub(body->positions[v[level]], point),
                                         axes[find->axis])) < TOLERANCE)
            level++;
        if (level < 3)
            continue;
        kept[count++] = body->triangles[t];
        for (int k = 0; k < 3; k++)
            find->box = ew_box_add(find->box, body->positions[v[k]]);
    }
    return count;
}

/* A clip or a hinge may stick out of the grid at one end. */
static float grid_end(float min, float max, float unit)
{
    return fabsf(remainderf(min, unit)) < TOLERANCE ? min : max;
}

ew_status ew_find_fins(ew_fins *fins, const ew_mesh *body, ew_arena *arena)
{
    *fins = (ew_fins){0};
    ew_box box = body->totals.bounds;
    ew_triangle *kept;
    EW_NEW(kept, arena, body->triangle_count);
    ew_run run = {0};
    fin_finder find = {fins, arena,
                       .origin = {grid_end(box.min.x, box.max.x, 10),
                                  grid_end(box.min.y, box.max.y, 8),
                                  grid_end(box.min.z, box.max.z, 10)},
                       .faces = {body->positions, .triangles = kept, .runs = &run, .run_count = 1}};
    for (; find.axis < 3 && body->triangle_count; find.axis++) {
        float first = roundf(grid_place(&find, box.min, find.axis));
        float count = roundf(grid_place(&find, box.max, find.axis)) - first + 1;
        find.tests += (double)count * body->triangle_count;
        for (int i = 0; find.tests < MOST_FACE_TESTS && i < (int)count; i++) {
            ew_vec3 point = step(find.origin, find.axis, first + i);
            run.triangles.count = gather_plane(kept, &find, body, point);
            find.faces.triangle_count = run.triangles.count;
            if (run.triangles.count)
                EW_TRY(search_plane(&find, point));
        }
    }
    return EW_OK;
}

ew_status ew_lay_part(ew_fins *touching, ew_map *laid, const ew_fins *fins, const ew_affine *matrix,
                      ew_arena *arena)
{
    touching->count = 0;
    for (size_t i = 0; i < fins->count; i++) {
        ew_digest key = ew_grid_key(ew_transform(matrix, fins->items[i].centre));
        if (ew_map_find(laid, key))
            EW_PUSH(*touching, arena, fins->items[i]);
        else
            EW_TRY(ew_map_put(laid, arena, key, (ew_value){0}));
    }
    return EW_OK;
}

/* A fin that ends at the face of a wall is set back, so that it does not show. An upright one ends
 * with the shrunk part, and a level one runs on across the joint, which leaves no hole there. */
static void shape_fin(ew_vec3 corners[4], const ew_fin *fin, float width)
{
    ew_vec3 size = ew_sub(fin->side.max, fin->side.min);
    bool is_lengthwise = fin->axis == 1 && fin->along == (size.z > size.x ? 2 : 0);
    float ends[2];
    find_ends(ends, fin, is_lengthwise ? 0 : (fin->along == 1 ? 0.5f : SET_BACK) * width);
    ew_vec3 across = ew_scale(axes[fin->axis], width / 2);
    for (int k = 0; k < 4; k++) {
        ew_vec3 end = ew_add(fin->centre, ew_scale(axes[fin->along], ends[k / 2]));
        corners[k] = k == 1 || k == 2 ? ew_add(end, across) : ew_sub(end, across);
    }
}

ew_status ew_make_mortar(ew_mesh *mesh, const ew_fins *fins, float width, ew_arena *arena)
{
    uint32_t count = (uint32_t)fins->count;
    ew_vec3 *positions;
    uint32_t *normals;
    ew_triangle *triangles;
    EW_NEW(positions, arena, 4 * (size_t)count);
    EW_NEW(normals, arena, 4 * (size_t)count);
    EW_NEW(triangles, arena, 2 * (size_t)count);
    for (uint32_t fin = 0, v = 0, t = 0; fin < count; fin++, v += 4) {
        ew_vec3 *p = &positions[v];
        shape_fin(p, &fins->items[fin], width);
        for (uint32_t k = 0; k < 4; k++)
            normals[v + k] = ew_normal_pack(ew_unit(ew_area_normal(p[0], p[1], p[2])));
        triangles[t++] = (ew_triangle){{v, v + 1, v + 2}};
        triangles[t++] = (ew_triangle){{v, v + 2, v + 3}};
    }
    *mesh = (ew_mesh){positions, normals, .triangles = triangles, .vertex_count = 4 * count,
                      .triangle_count = 2 * count};
    return ew_finish_mesh(mesh, (ew_material){EW_INHERITED, EW_NONE, EW_TWO_SIDED}, arena);
}
