/* Adds finished triangles, and a pair wherever a warp has bent two of them against each other. */
#include "dice/dicing.h"

/* A sliver may stand up steeply within the tolerance, and would then show a silhouette that the
 * true surface lacks. Beyond 6 degrees, its pairs take the true tangent plane in place of its own.
 */
#define TILT_SQUARED_COSINE 0.989f

/* Of a point's largest coordinate: heights below this may be rounding. */
#define ROUNDING 2e-7f

static bool stands_off(ew_vec3 point, ew_vec3 origin, ew_vec3 normal)
{
    double height = ew_dot(ew_sub(point, origin), normal);
    double noise = ROUNDING * d_max(d3_largest(d3_of(origin)), d3_largest(d3_of(point)));
    return height * height > noise * noise * d3_square(d3_of(normal));
}

bool ew_pair_bends(const ew_dicing *dicing, ew_pair pair)
{
    ew_vec3 start = ew_made_position(dicing, pair.p0);
    return stands_off(
        ew_made_position(dicing, pair.b), start,
        ew_area_normal(start, ew_made_position(dicing, pair.p1), ew_made_position(dicing, pair.a)));
}

/* Meets a piece from one of its triangles, which has the side from `start` and this normal. */
static inline ew_status meet(ew_dicing *dicing, ew_diced_edge *piece, ew_pair side, ew_vec3 start,
                             ew_vec3 end, ew_vec3 normal)
{
    if (piece->face_count < 2)
        piece->wing[piece->face_count] = side.a;
    piece->face_count += piece->face_count < 3;
    if (piece->face_count != 2 || piece->flags & (EW_EDGE_TAKEN | EW_EDGE_AFFINE))
        return EW_OK;
    side.b = piece->wing[0];
    ew_vec3 other = ew_made_position(dicing, side.b);
    if (!stands_off(other, start, normal))
        return EW_OK;
    /* Faces that lie on each other have no silhouette between them. */
    if (piece->flags & EW_EDGE_SOURCE && ew_dot(ew_area_normal(start, end, other), normal) > 0)
        return EW_OK;
    EW_PUSH(dicing->face_pairs, dicing->output, side);
    return EW_OK;
}

static void measure(ew_totals *totals, ew_double3 corner, ew_double3 normal)
{
    totals->area += d3_length(normal);
    totals->signed_volume += d3_dot(corner, normal);
    totals->vector_area[0] += normal.x;
    totals->vector_area[1] += normal.y;
    totals->vector_area[2] += normal.z;
}

ew_status ew_add_triangle(ew_dicing *dicing, const ew_patch *triangle)
{
    ew_site *const *c = triangle->corner;
    const uint32_t vertex[] = {c[0]->vertex, c[1]->vertex, c[2]->vertex, c[0]->vertex,
                               c[1]->vertex};
    const ew_vec3 *positions = dicing->positions.items;
    const ew_vec3 at[] = {positions[vertex[0]], positions[vertex[1]], positions[vertex[2]],
                          positions[vertex[0]]};
    if (ew_same_point(at[0], at[1]) || ew_same_point(at[1], at[2]) || ew_same_point(at[2], at[0]))
        return EW_OK;
    EW_TRY(ew_count_primitive(dicing));
    bool mirrors = dicing->mirrors;
    EW_PUSH(dicing->triangles, dicing->output,
            (ew_triangle){{vertex[0], vertex[1 + mirrors], vertex[2 - mirrors]}});
    ew_vec3 normal = ew_area_normal(at[0], at[1], at[2]);
    measure(&dicing->totals, d3_of(at[0]), d3_of(normal));

    ew_vec3 facing = ew_add(ew_add(c[0]->facing, c[1]->facing), c[2]->facing);
    double agreement = d3_dot(d3_of(normal), d3_of(facing));
    bool is_tilted = agreement * fabs(agreement) <
                     TILT_SQUARED_COSINE * d3_square(d3_of(normal)) * d3_square(d3_of(facing));
    if (is_tilted)
        normal = facing = d3_round(d3_unit(d3_of(facing)));
    for (int k = 0; k < 3; k++) {
        ew_pair side = {vertex[k], vertex[k + 1], vertex[k + 2]};
        if (is_tilted) {
            ew_vec3 inward = ew_cross(facing, ew_sub(at[k + 1], at[k]));
            EW_TRY(ew_add_control_vertex(&side.a, dicing, d3_of(ew_add(at[k], inward))));
            normal = ew_cross(ew_sub(at[k + 1], at[k]), inward);
        }
        EW_TRY(meet(dicing, triangle->side[k].edge, side, at[k], at[k + 1], normal));
    }
    return EW_OK;
}
