#include "mesh/baking.h"

/* The diagonal of a flat quad is no edge. Where points are rounded, and so welded by distance, a
 * quad may warp by the 3 degrees that LDraw's rules allow; elsewhere by 0.1. */
#define ROUNDED_FLAT_COSINE 0.9986f
#define EXACT_FLAT_COSINE 0.9999985f

/* Twice the area normals of the triangles (0, 1, 2) and (0, 2, 3); the second is zero in a
 * triangle. */
typedef struct {
    ew_vec3 normal[2];
    float length[2];
} halves;

static inline halves halves_of(const ew_vec3 *at, const uint32_t *point)
{
    ew_vec3 first = ew_area_normal(at[point[0]], at[point[1]], at[point[2]]);
    ew_vec3 second = ew_area_normal(at[point[0]], at[point[2]], at[point[3]]);
    return (halves){{first, second}, {ew_length(first), ew_length(second)}};
}

static void add_half(ew_baking *baking, const uint32_t *point, uint32_t index, uint32_t second)
{
    uint32_t a = point[0];
    uint32_t b = point[second];
    uint32_t c = point[second + 1];
    if (a == b || b == c || c == a)
        return;
    const ew_vec3 *at = baking->weld.positions;
    baking->faces[baking->face_count] =
        (ew_face){{a, b, c, a}, ew_unit(ew_area_normal(at[a], at[b], at[c])), 3};
    baking->origins[baking->face_count++] =
        (ew_face_origin){index, second << 2 | (second + 1) << 4};
    baking->triangle_count++;
}

/* Triangles and flat quads go the same way, since no branch can guess which comes next. */
static void add_faces(ew_baking *baking, const uint32_t *order)
{
    const ew_soup *soup = baking->soup;
    const uint32_t *welded = baking->weld.welded;
    const ew_vec3 *at = baking->weld.positions;
    float flat_cosine = baking->weld.distance > 0 ? ROUNDED_FLAT_COSINE : EXACT_FLAT_COSINE;
    ew_totals totals = baking->totals;
    for (size_t i = 0; i < soup->face_count; i++) {
        const uint32_t *given = soup->faces[order[i]].point;
        uint32_t is_quad = given[3] != EW_NONE;
        uint32_t point[4] = {welded[given[0]], welded[given[1]], welded[given[2]],
                             welded[given[3 * is_quad]]};
        halves two = halves_of(at, point);
        ew_vec3 normal = ew_add(two.normal[0], two.normal[1]);
        ew_totals_add_face(&totals, at[point[0]], d3_of(normal), two.length[0] + two.length[1]);
        bool is_flat =
            ew_dot(two.normal[0], two.normal[1]) > flat_cosine * two.length[0] * two.length[1];
        if (is_flat | (!is_quad & (two.length[0] > 0))) {
            baking->faces[baking->face_count] =
                (ew_face){{point[0], point[1], point[2], point[3]}, ew_unit(normal), 3 + is_quad};
            baking->origins[baking->face_count++] =
                (ew_face_origin){order[i], 1 << 2 | 2 << 4 | 3 << 6};
            baking->triangle_count += 1 + is_quad;
        } else {
            add_half(baking, point, order[i], 1);
            add_half(baking, point, order[i], 2);
        }
    }
    baking->totals = totals;
}

/* A stable counting sort, so that faces of one material keep the order they were drawn in. */
static ew_status order_by_material(uint32_t **order, const ew_soup *soup, ew_arena *scratch)
{
    uint32_t *starts;
    EW_NEW_ZEROED(starts, scratch, soup->material_count + 1);
    EW_NEW(*order, scratch, soup->face_count);
    for (size_t i = 0; i < soup->face_count; i++)
        starts[soup->faces[i].material + 1]++;
    for (size_t m = 0; m < soup->material_count; m++)
        starts[m + 1] += starts[m];
    for (uint32_t i = 0; i < soup->face_count; i++)
        (*order)[starts[soup->faces[i].material]++] = i;
    return EW_OK;
}

static ew_status gather_faces(ew_baking *baking)
{
    const ew_soup *soup = baking->soup;
    ew_totals *totals = &baking->totals;
    for (size_t i = 0; i < soup->face_count; i++)
        totals->triangles += soup->faces[i].point[3] == EW_NONE ? 1 : 2;
    uint32_t *order;
    EW_TRY(order_by_material(&order, soup, baking->scratch));
    EW_NEW(baking->faces, baking->scratch, totals->triangles);
    EW_NEW(baking->origins, baking->scratch, totals->triangles);

    add_faces(baking, order);
    totals->area /= 2;
    totals->signed_volume /= 6;
    for (int axis = 0; axis < 3; axis++)
        totals->vector_area[axis] /= 2;
    return EW_OK;
}

static ew_status gather_lines(ew_baking *baking)
{
    const ew_soup *soup = baking->soup;
    EW_NEW(baking->lines, baking->scratch, soup->line_count);
    EW_NEW(baking->line_flags, baking->scratch, soup->line_count);
    for (size_t i = 0; i < soup->line_count; i++) {
        ew_soup_line line = soup->lines[i];
        bool is_conditional = ew_is_conditional(&line);
        for (int k = 0; k < (is_conditional ? 4 : 2); k++)
            line.point[k] = baking->weld.welded[line.point[k]];
        baking->lines[i] = line;
        baking->line_flags[i] = line.point[0] == line.point[1] ? EW_LINE_DROPPED : 0;
        baking->totals.conditional_lines += is_conditional;
    }
    baking->totals.lines = soup->line_count - baking->totals.conditional_lines;
    return EW_OK;
}

static ew_status run_stages(ew_mesh *mesh, ew_baking *baking, float weld_distance, ew_arena *arena)
{
    const ew_soup *soup = baking->soup;
    EW_TRY(ew_weld_points(&baking->weld, soup->points, soup->point_count, weld_distance,
                          baking->scratch));
    EW_TRY(gather_faces(baking));
    EW_TRY(gather_lines(baking));
    EW_TRY(ew_classify_edges(baking));
    EW_TRY(ew_smooth_normals(baking));
    return ew_assemble_mesh(mesh, baking, arena);
}

ew_status ew_mesh_bake(ew_mesh *mesh, const ew_soup *soup, ew_bake_options options, ew_arena *arena,
                       ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    ew_baking baking = {.soup = soup, .scratch = scratch, .crease_degrees = options.crease_degrees};
    ew_status status = run_stages(mesh, &baking, options.weld_distance, arena);
    ew_arena_rewind(scratch, mark);
    return status;
}
