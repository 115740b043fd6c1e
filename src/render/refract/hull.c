/* A convex polyhedron as an intersection of half-spaces, and beams clipped against its facets. */
#include "render/refract/hull.h"

#include <assert.h>

#define MAX_TRIANGLES 1024

/* Shares of the solid's size: how far a corner may be off a plane, and a ray off a facet. */
#define FLATNESS 1e-4f
#define ROUNDING 1e-6f

typedef struct {
    const ew_shape *shape;
    const ew_blas *blas;
    const ew_mesh *mesh;
    ew_plane planes[EW_HULL_FACETS];
    bool touches[EW_HULL_FACETS][EW_HULL_FACETS];
} hull_builder;

static bool may_be_hull(const ew_shape *shape, const ew_blas *blas)
{
    const ew_facet *facets = shape->facets.items;
    if (!shape->is_closed || shape->facets.count < 4 || shape->facets.count > EW_HULL_FACETS ||
        blas->triangle_count > MAX_TRIANGLES)
        return false;
    for (const ew_facet *facet = facets; facet < facets + shape->facets.count; facet++)
        if (!facet->is_glass || facet->instance || facet->material != facets->material ||
            facet->has_decal || facet->is_mottled)
            return false;
    return true;
}

/* Turns a facet's plane outwards and notes which facets have a side in it. False if the solid lies
 * on both its sides. */
static bool examine_facet(hull_builder *found, uint32_t facet)
{
    const ew_shape *shape = found->shape;
    ew_plane plane = shape->facets.items[facet].plane;
    float flatness = FLATNESS * shape->glass_size;
    bool above = false, below = false;
    for (uint32_t t = 0; t < found->blas->triangle_count; t++) {
        const ew_ray_triangle *at = &found->blas->triangles[t];
        int within = 0;
        for (int k = 0; k < 3; k++) {
            ew_vec3 corner = found->mesh->positions[found->mesh->triangles[at->index].vertex[k]];
            float height = ew_dot(plane.normal, corner) - plane.offset;
            above |= height > flatness;
            below |= height < -flatness;
            within += fabsf(height) <= flatness;
        }
        found->touches[at->tag][facet] |= within >= 2 && at->tag != facet;
    }
    found->planes[facet] = above ? ew_plane_flip(plane) : plane;
    return above != below;
}

/* Two facets in one plane would not bound each other. */
static bool has_split_facet(const hull_builder *found, uint32_t count)
{
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (ew_dot(found->planes[a].normal, found->planes[b].normal) > 1 - 1e-6f)
                return true;
    return false;
}

static ew_status list_borders(ew_hull *hull, const hull_builder *found, ew_arena *arena)
{
    EW_LIST(ew_plane) borders = {0};
    uint32_t *first;
    EW_NEW(first, arena, hull->count + 1);
    for (uint32_t f = 0; f < hull->count; f++) {
        first[f] = (uint32_t)borders.count;
        for (uint32_t other = 0; other < hull->count; other++) {
            ew_plane border = hull->planes[other];
            border.offset += ROUNDING * found->shape->glass_size;
            if (found->touches[f][other])
                EW_PUSH(borders, arena, border);
        }
    }
    first[hull->count] = (uint32_t)borders.count;
    hull->borders = borders.items;
    hull->first_border = first;
    return EW_OK;
}

ew_status ew_hull_build(const ew_hull **hull, const ew_object *object, const ew_model *model,
                        ew_arena *arena)
{
    const ew_geometry *geometry = object->geometry;
    assert(geometry->has_rays);
    const ew_shape *shape = geometry->user;
    *hull = NULL;
    if (!may_be_hull(shape, &geometry->rays))
        return EW_OK;
    hull_builder found = {shape, &geometry->rays, &model->meshes[geometry->mesh]};
    uint32_t count = (uint32_t)shape->facets.count;
    for (uint32_t f = 0; f < count; f++)
        if (!examine_facet(&found, f))
            return EW_OK;

    if (has_split_facet(&found, count))
        return EW_OK;

    ew_hull *made;
    ew_plane *planes;
    ew_plane_block *blocks;
    EW_NEW(made, arena, 1);
    EW_NEW(planes, arena, count);
    EW_NEW_ZEROED(blocks, arena, (count + EW_LANES - 1) / EW_LANES);
    for (uint32_t f = 0; f < count; f++) {
        planes[f] = ew_plane_place(found.planes[f], object);
        ew_vec3x8_set(&blocks[f / EW_LANES].normal, f % EW_LANES, planes[f].normal);
        blocks[f / EW_LANES].offset[f % EW_LANES] = planes[f].offset;
    }
    *made = (ew_hull){planes, blocks, .count = count};
    *hull = made;
    return list_borders(made, &found, arena);
}

EW_SIMD_INLINE uint32_t find_exit(const ew_hull *hull, ew_vec3 origin, ew_vec3 direction)
{
    ew_f32x8 nearest = ew_f32x8_splat(FLT_MAX), numbers = {0, 1, 2, 3, 4, 5, 6, 7}, facets = {0};
    for (uint32_t b = 0; b * EW_LANES < hull->count; b++, numbers += EW_LANES) {
        const ew_plane_block *block = &hull->blocks[b];
        ew_f32x8 approach = ew_vec3x8_dot_vec3(&block->normal, direction);
        ew_f32x8 distance = (block->offset - ew_vec3x8_dot_vec3(&block->normal, origin)) / approach;
        ew_i32x8 is_nearer = (approach > 0) & (distance < nearest);
        nearest = ew_f32x8_select(is_nearer, distance, nearest);
        facets = ew_f32x8_select(is_nearer, numbers, facets);
    }
    unsigned lanes = EW_F32X8_SIGNS(nearest == ew_f32x8_reduce_min(nearest));
    return (uint32_t)facets[ew_lanes_take(&lanes)];
}

EW_SIMD_KERNEL uint32_t ew_hull_clip(ew_rays *seen, ew_rays *rest, const ew_hull *hull,
                                     ew_vec3 density)
{
    ew_rays all = *rest, taken = *seen, left = {all.values, all.stride};
    uint32_t facet = find_exit(hull, ew_ray_vector(&all, EW_RAY_ORIGIN, 0),
                               ew_ray_vector(&all, EW_RAY_DIRECTION, 0));
    ew_plane plane = hull->planes[facet];
    const ew_plane *first = hull->borders + hull->first_border[facet];
    const ew_plane *end = hull->borders + hull->first_border[facet + 1];
    for (uint32_t i = 0; i < all.count; i += EW_LANES) {
        ew_light_packet packet = ew_rays_packet(&all, i);
        ew_f32x8 distance = ew_distance_to(&packet, plane);
        ew_vec3x8 point = ew_vec3x8_add_scaled(&packet.origin, &packet.direction, distance);
        ew_i32x8 outside = ew_vec3x8_dot_vec3(&packet.direction, plane.normal) <= 0;
        for (const ew_plane *border = first; border < end; border++)
            outside |= (ew_i32x8)(border->offset - ew_vec3x8_dot_vec3(&point, border->normal));
        unsigned live = ew_rays_live_lanes(&all, i);
        unsigned hits = (~EW_F32X8_SIGNS(outside) | (i == 0)) & live;
        ew_rays_append(&left, &packet, live & ~hits);
        if (!hits)
            continue;
        packet.origin = point;
        ew_absorb(&packet.light, density, distance);
        ew_rays_append(&taken, &packet, hits);
    }
    ew_rays_pad(&taken);
    ew_rays_pad(&left);
    *seen = taken;
    *rest = left;
    return facet;
}
