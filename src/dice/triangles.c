/* Adds finished triangles, and a pair wherever a warp has bent two of them against each other. */
#include "dice/dicing.h"

/* A sliver may stand up steeply within the tolerance, and would then show a silhouette that the
 * true surface lacks. Beyond 3 degrees, its pairs take the true tangent plane in place of its own.
 */
#define TILT_SQUARED_COSINE 0.9973f

/* Of a point's largest coordinate: heights below this may be rounding. */
#define ROUNDING 2e-7f

static inline float rounding_at(ew_vec3 point)
{
    return ROUNDING * ew_max(ew_max(fabsf(point.x), fabsf(point.y)), fabsf(point.z));
}

bool ew_pair_bends(const ew_dicing *dicing, ew_pair pair)
{
    ew_vec3 start = ew_made_position(dicing, pair.p0), other = ew_made_position(dicing, pair.b);
    ew_double3 normal = d3_of(
        ew_area_normal(start, ew_made_position(dicing, pair.p1), ew_made_position(dicing, pair.a)));
    double height = d3_dot(d3_of(ew_sub(other, start)), normal);
    double rounding = ew_max(rounding_at(start), rounding_at(other));
    return height * height > rounding * rounding * d3_square(normal);
}

/* The plane that a triangle shows to its neighbours. */
typedef struct {
    ew_vec3 normal; /* of unit length */
    float rounding;
} plane;

/* Meets a piece from one of its triangles. The second of them adds the pair. */
static inline __attribute__((always_inline)) ew_status meet(ew_dicing *dicing, ew_diced_edge *piece,
                                                            ew_pair side, ew_vec3 start, plane own)
{
    uint32_t earlier = piece->face_count;
    piece->face_count = earlier + (earlier < 3);
    if (earlier < 2)
        piece->wing[earlier] = side.a;
    if (earlier != 1 || piece->flags & (EW_EDGE_TAKEN | EW_EDGE_AFFINE))
        return EW_OK;
    side.b = piece->wing[0];
    ew_vec3 other = ew_made_position(dicing, side.b);
    if (fabsf(ew_dot(ew_sub(other, start), own.normal)) <= own.rounding)
        return EW_OK;
    /* Faces that lie on each other have no silhouette between them. */
    if (piece->flags & EW_EDGE_SOURCE &&
        ew_dot(ew_area_normal(start, ew_made_position(dicing, side.p1), other), own.normal) > 0)
        return EW_OK;
    EW_PUSH(dicing->face_pairs, dicing->output, side);
    return EW_OK;
}

static ew_status meet_as_tangent(ew_dicing *dicing, const ew_patch *triangle, plane tangent)
{
    for (int k = 0; k < 3; k++) {
        ew_pair side = {triangle->corner[k]->vertex, triangle->corner[(k + 1) % 3]->vertex};
        ew_vec3 start = ew_made_position(dicing, side.p0);
        ew_vec3 along = ew_sub(ew_made_position(dicing, side.p1), start);
        ew_vec3 inward = ew_cross(tangent.normal, along);
        EW_TRY(ew_add_control_vertex(&side.a, dicing, d3_of(ew_add(start, inward))));
        plane own = {d3_round(d3_unit(d3_of(ew_cross(along, inward)))), tangent.rounding};
        EW_TRY(meet(dicing, triangle->side[k].edge, side, start, own));
    }
    return EW_OK;
}

/* Adds a triangle to the totals, and returns its unit normal. */
static inline ew_vec3 measure(ew_totals *totals, ew_vec3 a, ew_vec3 b, ew_vec3 c)
{
    ew_double3 normal = d3_of(ew_area_normal(a, b, c));
    double length = d3_length(normal);
    totals->area += length;
    totals->signed_volume += d3_dot(d3_of(a), normal);
    totals->vector_area[0] += normal.x;
    totals->vector_area[1] += normal.y;
    totals->vector_area[2] += normal.z;
    return d3_round(d3_scale(normal, length > 0 ? 1 / length : 0));
}

ew_status ew_add_triangle(ew_dicing *dicing, const ew_patch *triangle)
{
    ew_site *const *corner = triangle->corner;
    uint32_t a = corner[0]->vertex, b = corner[1]->vertex, c = corner[2]->vertex;
    const ew_vec3 *positions = dicing->positions.items;
    ew_vec3 at_a = positions[a], at_b = positions[b], at_c = positions[c];
    plane own = {measure(&dicing->totals, at_a, at_b, at_c),
                 ew_max(rounding_at(at_a), rounding_at(at_b))};
    ew_vec3 facing = ew_add(ew_add(corner[0]->facing, corner[1]->facing), corner[2]->facing);
    float agreement = ew_dot(own.normal, facing);
    if (agreement == 0 &&
        (ew_same_point(at_a, at_b) || ew_same_point(at_b, at_c) || ew_same_point(at_c, at_a)))
        return EW_OK;
    EW_TRY(ew_count_primitive(dicing));
    EW_PUSH(dicing->triangles, dicing->output,
            (ew_triangle){{a, dicing->mirrors ? c : b, dicing->mirrors ? b : c}});

    if (agreement * fabsf(agreement) < TILT_SQUARED_COSINE * ew_dot(facing, facing))
        return meet_as_tangent(dicing, triangle, (plane){ew_unit(facing), own.rounding});
    EW_TRY(meet(dicing, triangle->side[0].edge, (ew_pair){a, b, c}, at_a, own));
    EW_TRY(meet(dicing, triangle->side[1].edge, (ew_pair){b, c, a}, at_b, own));
    return meet(dicing, triangle->side[2].edge, (ew_pair){c, a, b}, at_c, own);
}
