/* A bounded flood fill over smooth edges, along the line of sight from a contour. */
#include "lines/contour/neighbourhood.h"

#include <assert.h>

/* The line of sight from a contour runs no deeper under its own surface than this many sags. */
#define SAGS 3

/* A frame on the line of sight, which starts at the origin. */
typedef struct {
    ew_vec3 origin, to_eye, out, sideways;
    float half_width; /* of the contour */
    float sag;        /* of its triangle */
} sight_frame;

static ew_vec3 corner(const ew_mesh *mesh, uint32_t triangle, int k)
{
    return mesh->positions[mesh->triangles[triangle].vertex[k]];
}

static ew_vec3 flat_normal(const ew_mesh *mesh, uint32_t triangle)
{
    return ew_unit(ew_area_normal(corner(mesh, triangle, 0), corner(mesh, triangle, 1),
                                  corner(mesh, triangle, 2)));
}

/* How far a triangle's corners lie from each other's tangent planes: a measure of the gap between
 * it and the smooth surface that it stands for. */
static float sag_of(const ew_mesh *mesh, uint32_t triangle)
{
    float sag = 0;
    for (int k = 0; k < 3; k++) {
        ew_vec3 normal = ew_normal_unpack(mesh->normals[mesh->triangles[triangle].vertex[k]]);
        for (int step = 1; step < 3; step++) {
            ew_vec3 side =
                ew_sub(corner(mesh, triangle, (k + step) % 3), corner(mesh, triangle, k));
            sag = ew_max(sag, fabsf(ew_dot(normal, side)));
        }
    }
    return sag;
}

static sight_frame sight_frame_of(const ew_contour_neighbourhood *around)
{
    const ew_mesh *mesh = around->mesh;
    ew_vec3 ends[2];
    ew_primitive_segment(ends, mesh, mesh->pair_count + around->triangle, around->eye);
    sight_frame line = {.origin = ew_lerp(ends[0], ends[1], 0.5f),
                        .sag = sag_of(mesh, around->triangle)};
    line.to_eye = ew_unit(ew_sub(around->eye.xyz, ew_scale(line.origin, around->eye.w)));
    line.sideways = ew_unit(ew_cross(flat_normal(mesh, around->triangle), line.to_eye));
    line.out = ew_cross(line.to_eye, line.sideways);
    line.half_width = fabsf(ew_dot(ew_sub(ends[0], line.origin), line.sideways));
    return line;
}

static float slack(const sight_frame *line, const ew_mesh *mesh, uint32_t triangle)
{
    return SAGS * ew_max(line->sag, sag_of(mesh, triangle));
}

static bool is_in_sight(const sight_frame *line, const ew_mesh *mesh, uint32_t triangle)
{
    ew_box box = EW_EMPTY_BOX;
    for (int k = 0; k < 3; k++) {
        ew_vec3 point = ew_sub(corner(mesh, triangle, k), line->origin);
        box =
            ew_box_add(box, (ew_vec3){ew_dot(point, line->sideways), ew_dot(point, line->out), 0});
    }
    float room = slack(line, mesh, triangle);
    return ew_max(box.min.x, -box.max.x) <= line->half_width + room &&
           ew_max(box.min.y, -box.max.y) <= room;
}

static bool was_found(const ew_contour_neighbourhood *around, uint32_t triangle)
{
    bool found = false;
    for (uint32_t i = 0; i < around->count; i++)
        found |= around->found[i] == triangle;
    return found;
}

static void flood_fill(ew_contour_neighbourhood *around, const sight_frame *line)
{
    around->found[around->count++] = around->triangle;
    for (uint32_t i = 0; i < around->count; i++)
        for (int side = 0; side < 3 && around->count < EW_MAX_NEIGHBOURHOOD; side++) {
            uint32_t next = around->neighbours[3 * (size_t)around->found[i] + side];
            if (next != EW_NONE && !was_found(around, next) &&
                is_in_sight(line, around->mesh, next))
                around->found[around->count++] = next;
        }
}

bool ew_contour_neighbourhood_has(ew_contour_neighbourhood *around, uint32_t triangle, float depth)
{
    assert(around->neighbours && triangle < around->mesh->triangle_count);
    sight_frame line = sight_frame_of(around);
    float under = depth * fabsf(ew_dot(flat_normal(around->mesh, triangle), line.to_eye));
    if (!(under < slack(&line, around->mesh, triangle)))
        return false;
    if (!around->count)
        flood_fill(around, &line);
    return was_found(around, triangle);
}
