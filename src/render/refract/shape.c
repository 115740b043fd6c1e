#include "render/refract/shape.h"

#include "base/map.h"
#include "scene/color.h"

#include <string.h>

/* Planes are one facet if they round alike to this many steps; parting two costs only time. */
#define PLANE_STEPS 4096.0f

#define ROUNDING 2e-6f /* of a point, for each unit of the largest coordinate */
#define FLATNESS 2e-5f /* of a facet, likewise */
#define MOST_SLACK 0.02f
#define LEAF_TRIANGLES 4

/* Bounds on the mean chord as a share of the diagonal: an open surface has no true volume. */
#define SHORTEST_CHORD 0.02
#define LONGEST_CHORD 0.5

typedef struct {
    ew_shape *shape;
    ew_arena *arena, *scratch;
    EW_LIST(ew_facet) facets;
    ew_map facet_numbers;
    ew_target *targets;
    ew_vec3 (*corners)[3]; /* of each target */
    float extent;          /* the largest coordinate */
    uint64_t edge_parity;
    ew_box glass_bounds;
    ew_vec3 middle;
    double glass_area, glass_volume;
} builder;

ew_plane ew_plane_place(ew_plane plane, const ew_affine *matrix)
{
    ew_affine cofactors = ew_affine_cofactors(matrix);
    ew_vec3 normal = ew_unit(ew_scale(ew_transform_vector(&cofactors, plane.normal),
                                      ew_determinant(matrix) < 0 ? -1 : 1));
    return (ew_plane){normal,
                      ew_dot(normal, ew_transform(matrix, ew_scale(plane.normal, plane.offset)))};
}

static bool lies_in(const ew_facet *known, const ew_facet *facet, const ew_vec3 corners[3],
                    float flatness)
{
    bool is_in = known->material == facet->material && known->piece == facet->piece &&
                 ew_dot(known->plane.normal, facet->plane.normal) > 1 - 1e-6f;
    for (int k = 0; is_in && k < 3; k++)
        is_in = fabsf(ew_dot(known->plane.normal, corners[k]) - known->plane.offset) <= flatness;
    return is_in;
}

static ew_status find_facet(uint32_t *number, builder *build, ew_facet facet,
                            const ew_vec3 corners[3])
{
    /* A gem is not a hull if rounding parts one of its facets. */
    for (*number = 0;
         facet.is_glass && build->facets.count <= EW_HULL_FACETS && *number < build->facets.count;
         ++*number)
        if (lies_in(&build->facets.items[*number], &facet, corners, FLATNESS * build->extent))
            return EW_OK;
    ew_vec3 n = facet.plane.normal;
    float key[] = {n.x, n.y, n.z, facet.plane.offset / build->extent};
    for (size_t k = 0; k < EW_COUNT(key); k++)
        key[k] = rintf(key[k] * PLANE_STEPS * (k == 3 ? 16 : 1)) + 0.0f; /* which drops -0 */
    ew_digest digest =
        ew_digest_chain((ew_digest){(uintptr_t)facet.material, facet.piece}, key, sizeof key);
    const ew_value *known = ew_map_find(&build->facet_numbers, digest);
    *number = (uint32_t)(known ? known->number : build->facets.count);
    if (known)
        return EW_OK;
    EW_PUSH(build->facets, build->arena, facet);
    return ew_map_put(&build->facet_numbers, build->scratch, digest, (ew_value){*number});
}

/* The hashes of an edge that is met twice cancel. */
static void count_edges(builder *build, const ew_vec3 corners[3])
{
    uint64_t hashes[3];
    for (int k = 0; k < 3; k++)
        hashes[k] = ew_digest_of(&corners[k], sizeof corners[k]).low | 1;
    for (int k = 0; k < 3; k++)
        build->edge_parity ^= hashes[k] * hashes[(k + 1) % 3];
}

static void measure_glass(builder *build, const ew_target *target, ew_box box, float area)
{
    build->glass_bounds = ew_box_join(build->glass_bounds, box);
    build->glass_area += area;
    build->glass_volume += area * ew_dot(target->normal, ew_sub(target->corner, build->middle)) / 3;
}

static ew_status add_triangle(builder *build, ew_facet facet, const ew_vec3 corners[3],
                              uint32_t index, bool is_mirrored)
{
    count_edges(build, corners);
    ew_vec3 first = ew_sub(corners[1], corners[0]), second = ew_sub(corners[2], corners[0]);
    ew_vec3 across = ew_cross(first, second);
    float twice_area = ew_length(across);
    if (!(twice_area > 0) || !isfinite(twice_area))
        return EW_OK;
    ew_vec3 normal = ew_scale(across, 1 / twice_area);
    ew_target target = {corners[0], ew_scale(normal, is_mirrored ? -1 : 1),
                        ew_scale(ew_cross(second, normal), 1 / twice_area),
                        ew_scale(ew_cross(normal, first), 1 / twice_area), .index = index};
    float rounding = ROUNDING * build->extent;
    target.slack = ew_min(rounding * (ew_length(target.u) + ew_length(target.v)), MOST_SLACK);
    facet.plane = (ew_plane){target.normal, ew_dot(target.normal, target.corner)};
    EW_TRY(find_facet(&target.facet, build, facet, corners));

    if (facet.is_glass)
        measure_glass(build, &target, ew_triangle_box(corners[0], corners[1], corners[2]),
                      twice_area / 2);
    memcpy(build->corners[build->shape->target_count], corners, sizeof *build->corners);
    build->targets[build->shape->target_count++] = target;
    return EW_OK;
}

static ew_status add_piece(builder *build, const ew_mesh *mesh, const ew_affine *matrix,
                           ew_color color, uint32_t piece)
{
    bool is_mirrored = ew_determinant(matrix) < 0;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        ew_facet facet = {.material = &run->material,
                          .piece = piece,
                          .is_glass = ew_color_resolve(run->material.color, color).face.a < 255,
                          .is_wound = !(run->material.flags & EW_TWO_SIDED)};
        for (uint32_t i = 0; i < run->triangles.count; i++) {
            uint32_t t = run->triangles.first + i;
            ew_vec3 corners[3];
            for (int k = 0; k < 3; k++)
                corners[k] = ew_transform(matrix, mesh->positions[mesh->triangles[t].vertex[k]]);
            EW_TRY(add_triangle(build, facet, corners, t, is_mirrored));
        }
    }
    return EW_OK;
}

static ew_affine piece_matrix(const ew_instance *pieces, uint32_t piece)
{
    ew_affine inverse = ew_affine_inverse(&pieces->matrix);
    return piece ? ew_affine_multiply(&inverse, &pieces[piece].matrix) : EW_IDENTITY;
}

static ew_status add_pieces(builder *build, const ew_model *model, const ew_instance *pieces,
                            uint32_t piece_count)
{
    size_t most = 0;
    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t p = 0; p < piece_count; p++) {
        const ew_mesh *mesh = &model->meshes[pieces[p].mesh];
        ew_affine matrix = piece_matrix(pieces, p);
        most += mesh->triangle_count;
        if (mesh->triangle_count)
            bounds = ew_box_join(bounds, ew_box_transform(&matrix, mesh->totals.bounds));
    }
    build->middle = ew_box_centre(bounds);
    build->extent = ew_box_magnitude(bounds);
    build->shape->room = 4 * ROUNDING * build->extent;
    EW_NEW(build->targets, build->scratch, most);
    EW_NEW(build->corners, build->scratch, most);
    for (uint32_t p = 0; p < piece_count; p++) {
        ew_affine matrix = piece_matrix(pieces, p);
        EW_TRY(add_piece(build, &model->meshes[pieces[p].mesh], &matrix, pieces[p].color, p));
    }
    return EW_OK;
}

static ew_box box_of_target(const void *context, uint32_t item)
{
    const builder *build = context;
    const ew_vec3 *corners = build->corners[item];
    ew_box box = ew_triangle_box(corners[0], corners[1], corners[2]);
    ew_vec3 room = {build->shape->room, build->shape->room, build->shape->room};
    return (ew_box){ew_sub(box.min, room), ew_add(box.max, room)};
}

static void corners_of_target(ew_vec3 corners[3], const void *context, uint32_t item)
{
    const builder *build = context;
    memcpy(corners, build->corners[item], sizeof *build->corners);
}

static ew_status plant_tree(builder *build)
{
    ew_shape *shape = build->shape;
    ew_bvh_input boxes = {NULL, shape->target_count, box_of_target, build, LEAF_TRIANGLES};
    EW_TRY(ew_bvh_build(&shape->tree, &boxes, build->arena, build->scratch));
    EW_TRY(ew_obb_fit(&shape->obbs, &shape->tree, corners_of_target, build, build->arena));
    ew_target *ordered;
    EW_NEW(ordered, build->arena, shape->target_count);
    for (uint32_t i = 0; i < shape->target_count; i++)
        ordered[i] = build->targets[shape->tree.items[i]];
    shape->targets = ordered;
    return EW_OK;
}

ew_status ew_shape_build(ew_shape *shape, const ew_model *model, const ew_instance *pieces,
                         uint32_t piece_count, ew_arena *arena, ew_arena *scratch)
{
    *shape = (ew_shape){0};
    ew_mark mark = ew_arena_mark(scratch);
    builder build = {shape, arena, scratch, .glass_bounds = EW_EMPTY_BOX};
    EW_TRY(add_pieces(&build, model, pieces, piece_count));
    EW_TRY(plant_tree(&build));
    shape->facets = build.facets.items;
    shape->facet_count = (uint32_t)build.facets.count;
    shape->is_closed = !build.edge_parity;
    if (build.glass_area > 0) {
        shape->glass_size = ew_box_diagonal(build.glass_bounds);
        double chord = 4 * fabs(build.glass_volume) / build.glass_area; /* Cauchy's formula */
        shape->mean_chord = (float)fmin(fmax(chord, SHORTEST_CHORD * shape->glass_size),
                                        LONGEST_CHORD * shape->glass_size);
    }
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
