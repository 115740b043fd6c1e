/* All that beams can hit: an accelerator, and what refraction knows of each of its objects. An
 * LDraw part and its studs are one object, which is one solid if it is glass. */
#ifndef EW_RENDER_REFRACT_GLASS_SCENE_H
#define EW_RENDER_REFRACT_GLASS_SCENE_H

#include "render/raster_scene.h"
#include "render/refract/hull.h"

typedef struct {
    const ew_hull *hull;  /* NULL unless it is convex and nothing else comes near */
    size_t cluster_count; /* which is what drawing it costs */
    bool refracts, has_lines, has_opaque_faces, has_glass, has_textures;
} ew_glass_object;

/* A zeroed scene is empty. */
typedef struct {
    ew_accel accel;
    ew_glass_object *objects; /* for each of the accelerator's */
    size_t solid_count;       /* of objects that refract */
    bool disperses;
    float touch; /* faces that are nearer than this touch */
} ew_glass_scene;

/* Takes the renderer's selection. Free its accelerator before it is built again. */
ew_status ew_glass_scene_build(ew_glass_scene *scene, const ew_raster_scene *raster_scene,
                               const ew_optics *optics);

/* Of an object that a ray has come to. */
static inline ew_shape *ew_shape_of(const ew_glass_scene *scene, uint32_t object)
{
    return scene->accel.objects[object].geometry->user;
}

static inline const ew_instance *ew_instance_of(const ew_glass_scene *scene, uint32_t object,
                                                const ew_facet *facet)
{
    return &scene->accel.list
                ->items[scene->accel.objects[object].instances.first + facet->instance];
}

#endif
