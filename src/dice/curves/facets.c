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
static ew_status order_by_area(uint32_t **order, const ew_vec3 *normals, uint32_t count,
                               ew_arena *arena)
{
    uint8_t *classes;
    uint32_t starts[AREA_CLASSES + 1] = {0};
    EW_NEW(classes, arena, count);
    EW_NEW(*order, arena, count);
    for (uint32_t t = 0; t < count; t++) {
        float squared = ew_dot(normals[t], normals[t]);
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
    ew_vec3 origin; /* a corner of the seed */
    ew_vec3 normal, centroid;
    float weight;
} plane_sums;

static void add_to_plane(plane_sums *sums, const ew_shell *shell, uint32_t triangle, ew_vec3 normal)
{
    float weight = ew_length(normal);
    ew_vec3 corners = ew_scale(sums->origin, -3);
    for (uint32_t k = 0; k < 3; k++)
        corners = ew_add(corners, ew_shell_corner(shell, 3 * triangle, k));
    sums->normal = ew_dot(sums->normal, normal) < 0 ? ew_sub(sums->normal, normal)
                                                    : ew_add(sums->normal, normal);
    sums->centroid = ew_add(sums->centroid, ew_scale(corners, weight / 3));
    sums->weight += weight;
}

/* Whether the triangle of a half-edge lies in the plane, given that the half-edge does. */
static bool lies_in_plane(const ew_shell *shell, uint32_t half_edge, ew_vec3 area_normal,
                          ew_vec3 normal, ew_vec3 centroid)
{
    float distance = fabsf(ew_dot(ew_sub(ew_shell_corner(shell, half_edge, 2), centroid), normal));
    float twice_area = ew_length(area_normal);
    float height = twice_area / ew_length(ew_sub(ew_shell_corner(shell, half_edge, 1),
                                                 ew_shell_corner(shell, half_edge, 0)));
    uint32_t run = ew_shell_edge_at(shell, half_edge)->pair_run;
    bool is_lined = run != EW_NONE && !shell->mesh->runs[run].triangles.count;
    float least_cosine = is_lined ? LEAST_LINED_COSINE : LEAST_COSINE;
    return distance <= ew_max(shell->slack / 2, FLAT_SLOPE * height) &&
           (fabsf(ew_dot(area_normal, normal)) >= least_cosine * twice_area ||
            height < 2 * shell->slack);
}

static ew_shell_facet grow_facet(ew_shell *shell, uint32_t seed, uint32_t first,
                                 const ew_vec3 *normals)
{
    uint32_t index = (uint32_t)shell->facets.count, end = first, pair_run = EW_NONE;
    plane_sums sums = {ew_shell_corner(shell, 3 * seed, 0)};
    ew_vec3 normal = {0};
    shell->facet_of[seed] = index;
    shell->by_facet[end++] = seed;
    for (uint32_t i = first; i < end; i++) {
        uint32_t triangle = shell->by_facet[i];
        add_to_plane(&sums, shell, triangle, normals[triangle]);
        normal = ew_unit(sums.normal);
        ew_vec3 centroid = ew_add(sums.origin, ew_scale(sums.centroid, 1 / sums.weight));
        for (uint32_t h = 3 * triangle; h < 3 * triangle + 3; h++) {
            uint32_t twin = ew_shell_twin(shell, h);
            uint32_t run = ew_shell_edge_at(shell, h)->pair_run;
            pair_run = run != EW_NONE ? run : pair_run;
            if (twin == EW_NONE || shell->facet_of[twin / 3] != EW_NONE ||
                !lies_in_plane(shell, twin, normals[twin / 3], normal, centroid))
                continue;
            shell->facet_of[twin / 3] = index;
            shell->by_facet[end++] = twin / 3;
        }
    }
    return (ew_shell_facet){normal, sums.weight / 2, {first, end - first}, EW_FACET_FLAT, pair_run};
}

ew_status ew_find_facets(ew_shell *shell)
{
    uint32_t count = (uint32_t)shell->triangles.count, *order;
    ew_vec3 *normals;
    EW_NEW(normals, shell->arena, count);
    for (uint32_t t = 0; t < count; t++)
        normals[t] = ew_shell_area_normal(shell, t);
    EW_TRY(order_by_area(&order, normals, count, shell->arena));
    EW_NEW_NONE(shell->facet_of, shell->arena, count);
    EW_NEW(shell->by_facet, shell->arena, count);
    EW_RESERVE(shell->facets, shell->arena, count);
    for (uint32_t i = 0, taken = 0; i < count; i++) {
        if (shell->facet_of[order[i]] != EW_NONE)
            continue;
        ew_shell_facet facet = grow_facet(shell, order[i], taken, normals);
        ew_place_facet(&facet, shell);
        shell->facets.items[shell->facets.count++] = facet;
        taken += facet.triangles.count;
    }
    return EW_OK;
}
