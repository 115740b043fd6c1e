/* Bends the sides of irregular facets by the normals at their ends, as Phong tessellation does
 * (Boubekeur and Alexa, 2008), with a minmod limiter against overshoot. */
#include "dice/curves/shell.h"

/* The mean slope at the ends of a side counts up to this many times the lesser. */
#define SLOPE_LIMIT 1.5f

/* A side bulges by no more than this share of its triangles' height, or a sliver would stand up. */
#define MOST_TILT 0.2f

/* Of the areas of the triangles round a vertex, and of the squares of their sides there. */
#define EVEN_RATIO 3

/* Two means of the normals round a vertex. Max's (1999) is exact on a sphere. That by area follows
 * a wide face among narrow ones, which then hardly bulges. */
typedef struct {
    ew_vec3a by_max, by_area;
    float least_area, most_area, least_side, most_side;
} normal_sums;

static void add_corner(normal_sums *sums, const ew_shell *shell, uint32_t half_edge)
{
    const ew_shell_facet *facet = ew_shell_facet_at(shell, half_edge);
    const ew_shell_vertex *at = &shell->vertices.items[ew_shell_vertex_at(shell, half_edge, 0)];
    ew_vec3a normal = ew_flip3(facet->normal, ew_dot3(facet->normal, at->normal));
    ew_vec3a a = ew_shell_corner(shell, half_edge, 1) - at->position;
    ew_vec3a b = ew_shell_corner(shell, half_edge, 2) - at->position;
    float area = facet->area / (float)facet->triangles.count, aa = ew_dot3(a, a),
          bb = ew_dot3(b, b);
    bool is_first = !(sums->most_side > 0);
    *sums = (normal_sums){sums->by_max + normal * (area / (aa * bb)),
                          sums->by_area + normal * area,
                          ew_min(is_first ? FLT_MAX : sums->least_area, area),
                          ew_max(sums->most_area, area),
                          ew_min(is_first ? FLT_MAX : sums->least_side, ew_min(aa, bb)),
                          ew_max(sums->most_side, ew_max(aa, bb))};
}

ew_status ew_find_free_form_normals(ew_shell *shell)
{
    bool *is_needed = NULL;
    for (uint32_t t = 0; t < shell->triangles.count; t++) {
        if (ew_shell_facet_at(shell, 3 * t)->kind != EW_FACET_FREE)
            continue;
        if (!is_needed)
            EW_NEW_ZEROED(is_needed, shell->arena, shell->vertices.count);
        for (int k = 0; k < 3; k++)
            is_needed[shell->triangles.items[t].vertex[k]] = true;
    }
    if (!is_needed)
        return EW_OK;
    normal_sums *sums;
    EW_NEW_ZEROED(sums, shell->arena, shell->vertices.count);
    EW_NEW(shell->free_normals, shell->arena, shell->vertices.count);
    for (uint32_t t = 0; t < shell->triangles.count; t++)
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t v = shell->triangles.items[t].vertex[k];
            if (is_needed[v])
                add_corner(&sums[v], shell, 3 * t + k);
        }
    for (size_t v = 0; v < shell->vertices.count; v++) {
        bool is_even = sums[v].most_area <= EVEN_RATIO * sums[v].least_area &&
                       sums[v].most_side <= EVEN_RATIO * sums[v].least_side;
        if (is_needed[v])
            shell->free_normals[v] = ew_unit3(is_even ? sums[v].by_max : sums[v].by_area);
    }
    return EW_OK;
}

ew_vec3a ew_free_form_bulge(const ew_shell *shell, uint32_t half_edge)
{
    ew_vec3a a = shell->free_normals[ew_shell_vertex_at(shell, half_edge, 0)];
    ew_vec3a b = shell->free_normals[ew_shell_vertex_at(shell, half_edge, 1)];
    ew_vec3a along = ew_shell_corner(shell, half_edge, 1) - ew_shell_corner(shell, half_edge, 0);
    float start = -ew_dot3(a, along), end = ew_dot3(b, along);
    /* Where a surface ends, its normal is off by half a facet, so only the other end's counts. */
    bool starts_on_rim = shell->is_on_rim[ew_shell_point_at(shell, half_edge, 0)];
    if (starts_on_rim != shell->is_on_rim[ew_shell_point_at(shell, half_edge, 1)])
        start = end = starts_on_rim ? end : start;
    if (!(start * end > 0))
        return (ew_vec3a){0};
    float rise = ew_min(fabsf(start + end) / 2, SLOPE_LIMIT * ew_min(fabsf(start), fabsf(end)));
    float squared = ew_dot3(along, along);
    float sagitta = rise / (2 + 2 * sqrtf(ew_max(1 - rise * rise / squared, 0)));
    const uint32_t *sides = ew_shell_edge_at(shell, half_edge)->half_edge;
    ew_vec3a first = shell->area_normals[sides[0] / 3], second = shell->area_normals[sides[1] / 3];
    float height = sqrtf(ew_min(ew_dot3(first, first), ew_dot3(second, second)) / squared);
    return ew_unit3(a + b) * copysignf(ew_min(sagitta, MOST_TILT * height), start);
}
