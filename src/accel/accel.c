/* Groups instances into objects, shares geometries among those, and builds the two levels. */
#include "accel/accel.h"

#include "base/map.h"

#include <assert.h>

void ew_accel_init(ew_accel *accel, const ew_instance_list *list, ew_accel_options options)
{
    *accel = (ew_accel){list, options};
}

void ew_accel_free(ew_accel *accel)
{
    for (size_t i = 0; i < accel->geometries.count; i++)
        ew_arena_free(&accel->geometries.items[i]->arena);
    accel->geometries.count = 0;
    ew_arena_free(&accel->selection_arena);
    ew_arena_free(&accel->arena);
    ew_arena_free(&accel->scratch);
}

/* ---- Objects ---- */

typedef struct {
    ew_accel *accel;
    ew_arena *scratch;
    ew_map placed; /* geometries and matrices, to find copies */
} selecting;

/* `source` is a mesh, or a group counted on from the meshes. */
static ew_status find_geometry(ew_geometry **found, ew_accel *accel, uint32_t source,
                               ew_color color, ew_geometry blank)
{
    const ew_accel_options *options = &accel->options;
    bool is_clear = color.face.a < 255 && (options->opaque_only || options->hook);
    ew_geometry **shared = &accel->shared[source][is_clear];
    if (!*shared) {
        blank.faces = ew_face_set_of(color, options->opaque_only);
        EW_RESERVE(accel->geometries, &accel->arena, 1);
        EW_NEW_COPY(*shared, &accel->arena, &blank, 1);
        accel->geometries.items[accel->geometries.count++] = *shared;
    }
    *found = *shared;
    return EW_OK;
}

/* By Gershgorin's theorem, which is exact for a rotation. */
static float stretch_of(const ew_affine *matrix)
{
    float most = 1;
    for (int r = 0; r < 3; r++) {
        ew_vec3 dots = ew_transform_vector(matrix, ew_affine_row(matrix, r));
        most = ew_max(most, fabsf(dots.x) + fabsf(dots.y) + fabsf(dots.z));
    }
    return sqrtf(most);
}

static ew_status add_object(selecting *work, ew_range instances, uint32_t source, uint32_t group,
                            ew_color color)
{
    ew_accel *accel = work->accel;
    const ew_instance *first = accel->list->items + instances.first;
    if (!instances.count || !ew_instance_shows(first, accel->list->selection.step))
        return EW_OK;
    ew_object *object = &accel->objects[accel->object_count];
    *object = (ew_object){first->matrix, .instances = instances, EW_EMPTY_BOX,
                          ew_affine_inverse(&first->matrix), stretch_of(&first->matrix)};
    for (const ew_instance *instance = first; instance < first + instances.count; instance++) {
        ew_box own = accel->list->model->meshes[instance->mesh].totals.bounds;
        object->bounds = ew_box_join(object->bounds, ew_box_transform(&instance->matrix, own));
        object->magnitude =
            ew_max(object->magnitude, (ew_box_is_empty(own) ? 0 : ew_box_magnitude(own)) +
                                          ew_length(ew_affine_column(&instance->matrix, 3)));
    }
    if (!ew_box_is_empty(object->bounds))
        object->bounds =
            ew_box_pad(object->bounds, accel->options.padding * ew_box_diagonal(object->bounds));
    else if (accel->options.joins_parts)
        return EW_OK;
    EW_TRY(find_geometry(
        &object->geometry, accel, source, color,
        (ew_geometry){.lock = PTHREAD_MUTEX_INITIALIZER, .mesh = first->mesh, group}));
    if (accel->options.skips_copies) {
        ew_digest key = ew_digest_chain((ew_digest){(uintptr_t)object->geometry}, &object->matrix,
                                        sizeof object->matrix);
        if (ew_map_find(&work->placed, key))
            return EW_OK;
        EW_TRY(ew_map_put(&work->placed, work->scratch, key, (ew_value){0}));
    }
    accel->object_count++;
    return EW_OK;
}

static ew_status add_mesh(void *context, const ew_visit *at)
{
    return add_object(context, (ew_range){at->index, 1}, at->instance.mesh, at->group,
                      at->instance.color);
}

static ew_status count_mesh(void *count, const ew_visit *at)
{
    (void)at;
    ++*(uint32_t *)count;
    return EW_OK;
}

static bool has_details(const ew_model *model, const ew_group *group)
{
    for (uint32_t i = 0; group->kind != EW_GROUP_MODEL && i < group->placements.count; i++) {
        const ew_placement *placement = &model->placements[group->placements.first + i];
        if (placement->flags & EW_PLACES_GROUP &&
            model->groups[placement->target].kind == EW_GROUP_DETAIL)
            return true;
    }
    return false;
}

/* A part that only assembles other parts is entered, so that each of those is an object. */
static ew_status add_group(void *context, const ew_visit *at)
{
    if (!has_details(at->model, &at->model->groups[at->group]))
        return ew_visit_children(at, &(ew_visitor){context, add_mesh, add_group});
    ew_range instances = {at->index, 0};
    EW_TRY(ew_visit_children(at, &(ew_visitor){&instances.count, count_mesh}));
    return add_object(context, instances, at->model->mesh_count + at->group, at->group,
                      at->instance.color);
}

ew_status ew_accel_select(ew_accel *accel, ew_arena *scratch)
{
    const ew_instance_list *list = accel->list;
    assert(list && list->items);
    if (!accel->shared)
        EW_NEW_ZEROED(accel->shared, &accel->arena,
                      (size_t)list->model->mesh_count + list->model->group_count);
    accel->object_count = 0;
    accel->tlas = (ew_bvh){0};
    ew_arena_reset(&accel->selection_arena);
    EW_NEW(accel->objects, &accel->selection_arena, list->count);
    ew_mark mark = ew_arena_mark(scratch);
    selecting work = {accel, scratch};
    ew_selection all_steps = {list->selection.group, EW_EVERY_STEP, list->selection.color};
    if (accel->options.joins_parts)
        EW_TRY(ew_visit_instances(list->model, &all_steps, &EW_IDENTITY,
                                  &(ew_visitor){&work, add_mesh, add_group}));
    else
        for (uint32_t i = 0; i < list->count; i++)
            EW_TRY(add_object(&work, (ew_range){i, 1}, list->items[i].mesh, EW_NONE,
                              list->items[i].color));
    ew_arena_rewind(scratch, mark);
    for (uint32_t i = accel->object_count; i--;)
        accel->objects[i].geometry->instances = accel->objects[i].instances;
    return EW_OK;
}

/* ---- The two levels ---- */

static ew_box object_box(const void *objects, uint32_t index)
{
    return ((const ew_object *)objects)[index].bounds;
}

ew_status ew_accel_build_tlas(ew_accel *accel, ew_arena *scratch)
{
    assert(accel->objects);
    ew_mark mark = ew_arena_mark(scratch);
    uint32_t *items;
    EW_NEW(items, scratch, accel->object_count);
    ew_bvh_input input = {items,          0,
                          object_box,     accel->objects,
                          .leaf_size = 1, .is_for_rays = accel->options.is_for_rays};
    for (uint32_t i = 0; i < accel->object_count; i++)
        if (!ew_box_is_empty(accel->objects[i].bounds))
            items[input.count++] = i;
    EW_TRY(ew_bvh_build(&accel->tlas, &input, &accel->selection_arena, scratch));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

static ew_status build_ray_blas(ew_accel *accel, ew_geometry *geometry, ew_arena *scratch)
{
    const ew_model *model = accel->list->model;
    const ew_instance *instances = accel->list->items + geometry->instances.first;
    for (uint32_t i = 0; i < geometry->instances.count; i++)
        accel->ray_triangle_count += model->meshes[instances[i].mesh].triangle_count;
    if (accel->ray_triangle_count > EW_MAX_RAY_TRIANGLES)
        return EW_OVER_LIMIT;
    ew_triangle_soup soup;
    EW_TRY(ew_triangle_soup_make(&soup, model, instances, geometry->instances.count,
                                 accel->options.opaque_only, scratch));
    if (accel->options.hook)
        EW_TRY(accel->options.hook(geometry, &soup, &geometry->arena, scratch));
    EW_TRY(ew_blas_build_for_rays(&geometry->rays, &soup, &geometry->arena, scratch));
    geometry->has_rays = true;
    return EW_OK;
}

ew_status ew_accel_build_ray_blas(ew_accel *accel, ew_geometry *geometry)
{
    ew_arena scratch = {0};
    pthread_mutex_lock(&geometry->lock);
    ew_status status = geometry->has_rays ? EW_OK : build_ray_blas(accel, geometry, &scratch);
    pthread_mutex_unlock(&geometry->lock);
    ew_arena_free(&scratch);
    return status;
}
