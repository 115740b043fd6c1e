/* Seams: a part is scaled about the middle of its body, along each axis on which it has a flat side
 * that a neighbour could lie against. */
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/visitor.h"

#include <fnmatch.h>

/* A plate is 8. */
#define THINNEST_SHRUNK 7.9f
#define THICKEST_STICKER 1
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
    part->box =
        ew_box_join(part->box, ew_box_transform(&at->instance.matrix, at->mesh->totals.bounds));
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
    /* A sticker must keep its size, or where it is formed it would sink into its part. */
    ew_vec3 sizes = ew_sub(found.box.max, found.box.min);
    if (!found.has_lines || ew_min(ew_min(sizes.x, sizes.y), sizes.z) < THICKEST_STICKER ||
        is_flexible_section(model->text + model->groups[part].name))
        return map;
    ew_visit_instances(model, &all, &map,
                       &(ew_visitor){&found, find_flat_sides, .skips = is_detail});
    for (int axis = 0; axis < 3; axis++) {
        float size = component(sizes, axis);
        if (size < THINNEST_SHRUNK || !found.has_flat_side[axis])
            continue;
        map.row[axis][axis] = 1 - width / size;
        map.row[axis][3] = width / size * component(ew_box_centre(found.box), axis);
    }
    return map;
}
