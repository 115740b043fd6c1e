/* Groups coplanar triangles by hashing their quantised planes. */
#include "render/refract/shape.h"

#include "base/map.h"
#include "mesh/adjacency.h"
#include "scene/color.h"
#include "scene/material.h"

/* Planes are one facet if they round alike to this many steps; splitting one costs only time. */
#define PLANE_STEPS 4096.0f

#define FLATNESS 2e-5f /* of a facet, for each unit of the largest coordinate */

/* Bounds on the mean chord as a share of the diagonal: an open surface has no true volume. */
#define SHORTEST_CHORD 0.02
#define LONGEST_CHORD 0.5

typedef struct {
    ew_shape *shape;
    ew_arena *arena, *scratch;
    ew_map facet_numbers;
    float extent; /* the largest coordinate */
} facet_finder;

static bool lies_in(const ew_facet *known, const ew_facet *facet, const ew_vec3 corners[3],
                    float flatness)
{
    bool is_in = known->material == facet->material && known->instance == facet->instance &&
                 ew_dot(known->plane.normal, facet->plane.normal) > 1 - 1e-6f;
    for (int k = 0; is_in && k < 3; k++)
        is_in = fabsf(ew_dot(known->plane.normal, corners[k]) - known->plane.offset) <= flatness;
    return is_in;
}

static ew_status find_facet(uint32_t *number, facet_finder *build, ew_facet facet,
                            const ew_vec3 corners[3])
{
    /* While there are few facets, glass is tried against each: a gem is no hull if quantising
     * splits one. */
    for (*number = 0; facet.is_glass && build->shape->facets.count <= EW_HULL_FACETS &&
                      *number < build->shape->facets.count;
         ++*number)
        if (lies_in(&build->shape->facets.items[*number], &facet, corners,
                    FLATNESS * build->extent))
            return EW_OK;
    ew_vec3 n = facet.plane.normal;
    float key[] = {n.x, n.y, n.z, facet.plane.offset / build->extent};
    for (size_t k = 0; k < EW_COUNT(key); k++)
        key[k] = rintf(key[k] * PLANE_STEPS * (k == 3 ? 16 : 1)) + 0.0f; /* which drops -0 */
    ew_digest digest =
        ew_digest_chain((ew_digest){(uintptr_t)facet.material, facet.instance}, key, sizeof key);
    EW_TRY(ew_map_intern(number, &build->facet_numbers, build->scratch, digest,
                         build->shape->facets.count));
    if (*number == build->shape->facets.count)
        EW_PUSH(build->shape->facets, build->arena, facet);
    return EW_OK;
}

ew_status ew_shape_build(ew_geometry *geometry, ew_triangle_soup *soup, ew_arena *arena,
                         ew_arena *scratch)
{
    ew_shape *shape;
    EW_NEW_ZEROED(shape, arena, 1);
    facet_finder build = {shape, arena, scratch, .extent = ew_box_magnitude(soup->bounds)};
    ew_box glass_bounds = EW_EMPTY_BOX;
    double glass_area = 0, glass_volume = 0;
    const ew_vec3 *corners = soup->corners, middle = ew_box_centre(soup->bounds);
    for (ew_ray_triangle *at = soup->triangles; at < soup->triangles + soup->count;
         at++, corners += 3) {
        if (ew_same_point(at->normal, (ew_vec3){0}))
            continue;
        const ew_instance *instance = &soup->instances[at->instance];
        const ew_mesh *mesh = &soup->model->meshes[instance->mesh];
        const ew_material *material = &mesh->runs[at->tag].material;
        const ew_pbr *pbr = ew_run_pbr(mesh, &mesh->runs[at->tag]);
        ew_facet facet = {{at->normal, ew_dot(at->normal, at->corner)},
                          material,
                          at->instance,
                          at->tag,
                          .is_glass =
                              ew_color_resolve(material->color, instance->color).face.a < 255,
                          .has_gaps = pbr && pbr->alpha_mode != EW_ALPHA_OPAQUE,
                          .has_decal = !pbr && material->texture != EW_NONE,
                          .is_mottled = material->flags & EW_VERTEX_COLORS ||
                                        (pbr && material->texture != EW_NONE),
                          .is_wound = !(material->flags & EW_TWO_SIDED)};
        EW_TRY(find_facet(&at->tag, &build, facet, corners));
        if (!facet.is_glass)
            continue;
        float area = ew_length(ew_area_normal(corners[0], corners[1], corners[2])) / 2;
        glass_bounds =
            ew_box_join(glass_bounds, ew_triangle_box(corners[0], corners[1], corners[2]));
        glass_area += area;
        glass_volume += area * ew_dot(at->normal, ew_sub(at->corner, middle)) / 3;
    }
    geometry->user = shape;
    if (!(glass_area > 0))
        return EW_OK;
    shape->glass_size = ew_box_diagonal(glass_bounds);
    double chord = 4 * fabs(glass_volume) / glass_area; /* Cauchy's formula */
    shape->mean_chord = (float)fmin(fmax(chord, SHORTEST_CHORD * shape->glass_size),
                                    LONGEST_CHORD * shape->glass_size);
    ew_arena adjacency = {0}; /* `scratch` would hold on to it while the BVH is built */
    ew_status status = ew_instances_are_closed(&shape->is_closed, soup->model->meshes,
                                               soup->instances, soup->instance_count, &adjacency);
    ew_arena_free(&adjacency);
    return status;
}
