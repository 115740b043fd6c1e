/* Finds the objects that refract, and which of those are lone convex solids. */
#include "render/refract/glass_scene.h"

#include "render/refract/optics.h"
#include "scene/color.h"

/* The first so many lone solids are tried as hulls. */
#define MAX_HULLS 256

#define TOUCH_SHARE 5e-4f    /* of the smallest solid */
#define TOUCH_ROUNDING 2e-6f /* of the largest coordinate */
#define LINE_ROOM 0.01f /* round an object for the width of its lines, as a share of its size */

static bool may_refract(const ew_model *model, const ew_optics *optics)
{
    for (const ew_mesh *mesh = model->meshes; mesh < model->meshes + model->mesh_count; mesh++)
        for (uint32_t r = 0; r < mesh->run_count; r++)
            if (ew_ior_of(optics, &mesh->runs[r].material) > 1)
                return true;
    return false;
}

static void examine_instance(ew_glass_scene *scene, ew_glass_object *object,
                             const ew_raster_scene *raster_scene, const ew_optics *optics,
                             const ew_instance *instance)
{
    const ew_mesh *mesh = &raster_scene->model->meshes[instance->mesh];
    const ew_clusters *clusters = &raster_scene->meshes[instance->mesh].clusters;
    object->cluster_count += clusters->faces.count + clusters->lines.count;
    object->has_lines |= mesh->edge_count || mesh->crease_count || mesh->pair_count;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count)
            continue;
        bool is_glass = ew_color_resolve(run->material.color, instance->color).face.a < 255;
        bool refracts = is_glass && ew_ior_of(optics, &run->material) > 1;
        object->has_opaque_faces |= !is_glass;
        object->has_textures |= !is_glass && run->material.texture != EW_NONE;
        object->has_glass |= is_glass;
        object->refracts |= refracts;
        scene->disperses |= refracts && ew_dispersion_of(optics, &run->material) > 0;
    }
}

static bool stands_alone(const ew_accel *accel, ew_box bounds)
{
    ew_aabb_query query = {ew_box_centre(bounds), ew_scale(ew_sub(bounds.max, bounds.min), 0.5f)};
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &accel->tlas);
    int count = 0;
    for (uint32_t other;
         count < 2 && ew_accel_next_object(&other, &walk, ew_bvh_overlaps_aabb, &query);)
        count++;
    return count < 2;
}

static ew_status prepare_solids(ew_glass_scene *scene)
{
    ew_accel *accel = &scene->accel;
    float smallest = FLT_MAX, extent = 0;
    size_t tried = 0;
    for (uint32_t i = 0; i < accel->object_count; i++) {
        const ew_object *object = &accel->objects[i];
        if (!scene->objects[i].refracts)
            continue;
        EW_TRY(ew_accel_ray_blas(accel, object->geometry));
        if (ew_shape_of(scene, i)->glass_size > 0)
            smallest = ew_min(smallest, ew_shape_of(scene, i)->glass_size);
        extent = ew_max(extent, ew_box_magnitude(object->bounds));
        if (tried < MAX_HULLS && stands_alone(accel, object->bounds) && ++tried)
            EW_TRY(
                ew_hull_build(&scene->objects[i].hull, object, accel->list->model, &accel->arena));
    }
    scene->touch = ew_max(TOUCH_SHARE * ew_min(smallest, 2 * extent), TOUCH_ROUNDING * extent);
    return EW_OK;
}

ew_status ew_glass_scene_build(ew_glass_scene *scene, const ew_raster_scene *raster_scene,
                               const ew_optics *optics)
{
    *scene = (ew_glass_scene){0};
    if (!may_refract(raster_scene->model, optics))
        return EW_OK;
    ew_accel *accel = &scene->accel;
    ew_accel_init(
        accel, &raster_scene->list,
        (ew_accel_options){
            .joins_parts = true, .padding = LINE_ROOM, ew_shape_build, .is_for_rays = true});
    EW_TRY(ew_accel_select(accel, &accel->scratch));
    EW_NEW_ZEROED(scene->objects, &accel->arena, accel->object_count);
    for (uint32_t i = 0; i < accel->object_count; i++) {
        ew_range range = accel->objects[i].instances;
        for (uint32_t k = range.first; k < range.first + range.count; k++)
            examine_instance(scene, &scene->objects[i], raster_scene, optics,
                             &raster_scene->list.items[k]);
        scene->solid_count += scene->objects[i].refracts;
    }
    if (!scene->solid_count)
        return EW_OK;
    EW_TRY(ew_accel_build_tlas(accel, &accel->scratch));
    return prepare_solids(scene);
}
