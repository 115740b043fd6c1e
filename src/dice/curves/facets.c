/* Finds flat facets by region growing. The largest triangles are the seeds, since rounding tilts
 * them least, and the small ones of a print join by their distance from the plane. */
#include "dice/curves/shell.h"

/* A far corner may also leave the plane by this share of its distance from the shared edge. */
#define FLAT_SLOPE 0.004f

/* However near the plane it lies, a triangle that is no sliver tilts by less than about 14 degrees.
 */
#define LEAST_COSINE 0.97f
#define LEAST_LINED_COSINE 0.9997f /* or by 1.4 across a conditional line that the author drew */

#define AREA_CLASSES 256

/* A counting sort by the exponent of the area, largest first. */
static ew_status order_by_area(uint32_t **order, const ew_vec3a *normals, uint32_t count,
                               ew_arena *arena)
{
    uint8_t *classes;
    uint32_t starts[AREA_CLASSES + 1] = {0};
    EW_NEW(classes, arena, count);
    EW_NEW(*order, arena, count);
    for (uint32_t t = 0; t < count; t++) {
        float squared = ew_dot3(normals[t], normals[t]);
        uint32_t bits;
        memcpy(&bits, &squared, sizeof bits);
        classes[t] = (uint8_t) ~(bits >> 23);
        starts[classes[t] + 1]++;
    }
    for (int c = 0; c < AREA_CLASSES; c++)
        starts[c + 1] += starts[c];
    for (uint32_t t = 0; t < count; t++)
        (*order)[starts[classes[t]]++] = t;
    return EW_OK;
}

/* Sums over a growing facet, each weighted by twice the area. */
typedef struct {
    ew_vec3a origin; /* a corner of the seed */
    ew_vec3a normal, corners;
    float weight;
} plane_sums;

static void add_to_plane(plane_sums *sums, const ew_shell *shell, uint32_t triangle)
{
    ew_vec3a normal = shell->area_normals[triangle];
    ew_corners corners = ew_shell_corners(shell, triangle);
    float weight = ew_length3(normal);
    sums->normal += ew_flip3(normal, ew_dot3(sums->normal, normal));
    sums->corners += (corners.at[0] - 3 * sums->origin + corners.at[1] + corners.at[2]) * weight;
    sums->weight += weight;
}

/* Whether the triangle of a half-edge lies in the plane, given that the half-edge does. The tests
 * are on squares, and the plane's normal has any length. */
static bool lies_in_plane(const ew_shell *shell, const ew_shell_edge *edge, uint32_t half_edge,
                          const plane_sums *plane)
{
    ew_vec3a normal = shell->area_normals[half_edge / 3];
    ew_vec3a centroid = plane->origin + plane->corners * (1 / (3 * plane->weight));
    ew_vec3a base = shell->points[edge->point[1]] - shell->points[edge->point[0]];
    float scale = 1 / ew_dot3(plane->normal, plane->normal), slack = shell->slack * shell->slack;
    float distance = ew_dot3(ew_shell_corner(shell, half_edge, 2) - centroid, plane->normal);
    float area = ew_dot3(normal, normal), height = area / ew_dot3(base, base);
    if (!(distance * (distance * scale) <= ew_max(slack / 4, FLAT_SLOPE * FLAT_SLOPE * height)))
        return false;
    bool is_lined = edge->pair_run != EW_NONE && !shell->mesh->runs[edge->pair_run].triangles.count;
    float least = is_lined ? LEAST_LINED_COSINE : LEAST_COSINE,
          along = ew_dot3(normal, plane->normal);
    return along * (along * scale) >= least * least * area || height < 4 * slack;
}

static void set_facet(const ew_shell *shell, uint32_t triangle, uint32_t facet)
{
    ew_shell_half_edge *sides = &shell->half_edges.items[3 * (size_t)triangle];
    sides[0].facet = sides[1].facet = sides[2].facet = facet;
}

static void grow_facet(ew_shell_facet *facet, const ew_shell *shell, uint32_t seed, uint32_t first)
{
    uint32_t index = (uint32_t)shell->facets.count, end = first, pair_run = EW_NONE;
    uint32_t *by_facet = shell->by_facet;
    plane_sums sums = {ew_shell_corner(shell, 3 * seed, 0)};
    set_facet(shell, seed, index);
    by_facet[end++] = seed;
    for (uint32_t i = first; i < end; i++) {
        uint32_t triangle = by_facet[i];
        add_to_plane(&sums, shell, triangle);
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            const ew_shell_edge *edge = ew_shell_edge_at(shell, 3 * triangle + k);
            uint32_t twin = edge->half_edge[0] ^ edge->half_edge[1] ^ (3 * triangle + k);
            pair_run = edge->pair_run != EW_NONE ? edge->pair_run : pair_run;
            if (edge->face_count != 2 || ew_shell_facet_of(shell, twin) != EW_NONE ||
                !lies_in_plane(shell, edge, twin, &sums))
                continue;
            set_facet(shell, twin / 3, index);
            by_facet[end++] = twin / 3;
        }
    }
    *facet = (ew_shell_facet){
        .area = sums.weight / 2, .triangles = {first, end - first}, .pair_run = pair_run};
    facet->normal = ew_unit3(sums.normal);
    ew_place_facet(facet, shell);
}

ew_status ew_find_facets(ew_shell *shell)
{
    uint32_t count = (uint32_t)shell->triangles.count, *order;
    EW_NEW(shell->area_normals, shell->arena, count);
    for (uint32_t t = 0; t < count; t++) {
        ew_corners corners = ew_shell_corners(shell, t);
        shell->area_normals[t] = ew_area_normal3(corners.at[0], corners.at[1], corners.at[2]);
    }
    EW_TRY(order_by_area(&order, shell->area_normals, count, shell->arena));
    EW_NEW(shell->by_facet, shell->arena, count);
    EW_RESERVE(shell->facets, shell->arena, count);
    for (uint32_t i = 0, taken = 0; i < count; i++) {
        if (ew_shell_facet_of(shell, 3 * order[i]) != EW_NONE)
            continue;
        ew_shell_facet *facet = &shell->facets.items[shell->facets.count];
        grow_facet(facet, shell, order[i], taken);
        taken += facet->triangles.count;
        shell->facets.count++;
    }
    return EW_OK;
}
