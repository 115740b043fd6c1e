/* Seams: a part is scaled about the middle of its body, along each axis on which it has a flat side
 * that a neighbour could lie against. */
#include "base/double3.h"
#include "scene/bricks/bricks.h"
#include "scene/visitor.h"

#include <fnmatch.h>

/* A plate is 8. */
#define THINNEST_SHRUNK 7.9f
#define TOLERANCE 0.02f

typedef struct {
    ew_box box;
    bool has_lines;
    bool has_flat_side[3];
} body;

static bool is_detail(void *context, const ew_visit *parent, const ew_placement *placement)
{
    (void)context;
    return placement->flags & EW_PLACES_GROUP &&
           parent->model->groups[placement->target].kind == EW_GROUP_DETAIL;
}

static ew_status enclose(void *context, const ew_visit *at)
{
    body *part = context;
    part->box = ew_box_join(part->box, ew_box_transform(&at->instance.matrix, at->mesh->totals.bounds));
    part->has_lines |= at->mesh->edge_count > 0;
    return EW_OK;
}

static float component(ew_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static bool lies_on_side(const ew_visit *at, const ew_triangle *triangle, int axis, ew_box box)
{
    ew_vec3 row = ew_affine_row(&at->instance.matrix, axis);
    int low = 0, high = 0;
    for (int k = 0; k < 3 && low + high == k; k++) {
        float place = ew_dot(row, at->mesh->positions[triangle->vertex[k]]) +
                      at->instance.matrix.row[axis][3];
        low += place < component(box.min, axis) + TOLERANCE;
        high += place > component(box.max, axis) - TOLERANCE;
    }
    return low == 3 || high == 3;
}

static ew_status find_flat_sides(void *context, const ew_visit *at)
{
    body *part = context;
    for (int axis = 0; axis < 3; axis++)
        for (uint32_t t = 0; t < at->mesh->triangle_count && !part->has_flat_side[axis]; t++)
            part->has_flat_side[axis] = lies_on_side(at, &at->mesh->triangles[t], axis, part->box);
    return EW_OK;
}

/* As the library and LSynth name them. They are laid end to end, and a seam would cut the hose. */
static bool is_flexible_section(const char *name)
{
    return !fnmatch("*[0-9a-z]k[0-9][0-9].dat", name, FNM_CASEFOLD) ||
           !fnmatch("ls[0-9]*.dat", name, FNM_CASEFOLD);
}

ew_affine ew_seam_map(const ew_model *model, uint32_t part, float width)
{
    ew_affine map = EW_IDENTITY;
    body found = {EW_EMPTY_BOX};
    ew_selection all = {part, EW_NONE};
    ew_visit_instances(model, &all, &map, &(ew_visitor){&found, enclose, .skips = is_detail});
    /* A sticker has no lines. One that is formed would sink into the part that it lies on. */
    if (!found.has_lines || is_flexible_section(model->text + model->groups[part].name))
        return map;
    ew_visit_instances(model, &all, &map, &(ew_visitor){&found, find_flat_sides, .skips = is_detail});
    for (int axis = 0; axis < 3; axis++) {
        float size = component(ew_sub(found.box.max, found.box.min), axis);
        if (size < THINNEST_SHRUNK || !found.has_flat_side[axis])
            continue;
        map.row[axis][axis] = 1 - width / size;
        map.row[axis][3] = width / size * component(ew_box_centre(found.box), axis);
    }
    return map;
}

void ew_measure_mesh(ew_mesh *mesh)
{
    ew_totals *totals = &mesh->totals;
    totals->bounds = EW_EMPTY_BOX;
    for (uint32_t v = 0; v < mesh->drawn_vertex_count; v++)
        totals->bounds = ew_box_add(totals->bounds, mesh->positions[v]);
    ew_double3 vector_area = {0};
    totals->area = totals->signed_volume = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *v = mesh->triangles[t].vertex;
        ew_vec3 corner = mesh->positions[v[0]];
        ew_vec3 normal = ew_area_normal(corner, mesh->positions[v[1]], mesh->positions[v[2]]);
        totals->area += ew_length(normal) / 2;
        totals->signed_volume += ew_dot(corner, normal) / 6;
        vector_area = d3_add(vector_area, d3_of(ew_scale(normal, 0.5f)));
    }
    memcpy(totals->vector_area, &vector_area, sizeof totals->vector_area);
}

ew_status ew_shrink_mesh(ew_mesh *mesh, const ew_affine *map, ew_arena *arena)
{
    ew_vec3 *positions;
    uint32_t *normals;
    EW_NEW(positions, arena, mesh->vertex_count);
    EW_NEW(normals, arena, mesh->vertex_count);
    ew_affine cofactors = ew_affine_cofactors(map);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        positions[v] = ew_transform_vector(map, mesh->positions[v]);
        normals[v] = ew_normal_pack(
            ew_unit(ew_transform_vector(&cofactors, ew_normal_unpack(mesh->normals[v]))));
    }
    mesh->positions = positions;
    mesh->normals = normals;
    ew_measure_mesh(mesh);
    return EW_OK;
}
