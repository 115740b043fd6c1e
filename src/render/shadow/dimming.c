#include "render/shadow/dimming.h"

#include "render/shade/studio.h"
#include "render/shadow/flecks.h"
#include "scene/builder.h"
#include "scene/color.h"

/* Light that has bounced off the model: the share that reaches even the deepest corner, and how
 * much of a face's own colour its surroundings are taken to give back. */
#define LEAST_LIGHT 0.11f
#define BOUNCE 0.38f

/* As a photographer's exposure would, this keeps white plastic below the white of a page. A colour
 * loses that share of its light for each unit by which its dimmest channel is above the knee. */
#define WHITE_KNEE 0.3f
#define WHITE_DIMMING 0.17f

#define SHADOW_ON_GLASS 0.5f   /* much of its light is reflected, from elsewhere */
#define FADING_OF_SHADOWS 0.6f /* on the parts of earlier steps */

ew_lit_run ew_lit_run_of(const ew_visible_set *visible, uint32_t instance, uint32_t run,
                         float strength)
{
    const ew_instance *placed = &visible->raster_scene->list.items[instance];
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[placed->mesh];
    ew_surface surface = ew_surface_of(visible, instance, run);
    ew_lit_run made = {visible, placed, mesh,
                       ew_color_resolve(mesh->runs[run].material.color, placed->color),
                       .is_flat = surface.flags & EW_SURFACE_FLAT};
    if (!(surface.flags & EW_SURFACE_LIT))
        return made;
    float glow = surface.glow, fade = ew_fade_of(visible, placed);
    for (int c = 0; c < 3 && surface.pbr && !surface.textures.emission; c++)
        glow = ew_max(glow, ew_min(surface.pbr->emission[c], 1));
    made.shaded = strength * (1 - glow) * (1 - FADING_OF_SHADOWS * fade);
    if (made.color.face.a < 255)
        made.shaded *= SHADOW_ON_GLASS;
    made.flecks = ew_has_flecks(made.color) && !surface.textures.color ? 1 - fade : 0;
    return made;
}

ew_lit_triangle ew_lit_triangle_of(const ew_lit_run *run, uint32_t triangle)
{
    ew_lit_triangle made;
    const ew_affine *matrix = &run->instance->matrix;
    const uint32_t *vertex = run->mesh->triangles[triangle].vertex;
    const ew_vec3 *positions = run->mesh->positions;
    ew_vec3 normal = ew_cross(ew_unit(ew_sub(positions[vertex[1]], positions[vertex[0]])),
                              ew_sub(positions[vertex[2]], positions[vertex[0]]));
    made.normal = ew_unit(ew_transform_vector(matrix, normal));
    for (int k = 0; k < 3; k++) {
        made.corners[k] = ew_transform(matrix, positions[vertex[k]]);
        made.normals[k] =
            run->is_flat
                ? made.normal
                : ew_transform_vector(matrix, ew_normal_unpack(run->mesh->normals[vertex[k]]));
    }
    return made;
}

static ew_linear_rgba flecked(ew_linear_rgba color, const ew_lit_run *run, ew_vec3 position,
                              ew_vec3 normal, float light)
{
    const ew_camera *camera = &run->visible->viewport->camera;
    const ew_raster_scene *scene = run->visible->raster_scene;
    const ew_affine *matrix = &run->instance->matrix;
    float unit = scene->model->metres_per_unit, scale = unit > 0 ? unit / EW_METRES_PER_LDU : 1;
    float depth = camera->ortho ? 1 : fabsf(ew_transform(&camera->to_eye, position).z);
    ew_vec3 in_part = ew_transposed_times(matrix, ew_sub(position, ew_affine_column(matrix, 3)));
    ew_fleck_point point = {ew_scale(in_part, scale), scale * depth / camera->focal,
                            (uint32_t)(run->instance - scene->list.items), normal, light};
    return ew_add_flecks(color, run->color, &point, run->flecks);
}

ew_linear_rgba ew_dimmed(ew_linear_rgba color, const ew_lit_run *run, const ew_receiver *at,
                         const ew_exposure *exposure)
{
    ew_vec3 normal = ew_transform_vector(&run->visible->viewport->camera.to_eye, at->smooth);
    float light = ew_studio_irradiance(ew_vec3xn_splat(normal))[0];
    float key_share = ew_studio_key_irradiance(ew_vec3xn_splat(normal))[0] / light;
    if (run->flecks > 0)
        color = flecked(color, run, at->position, normal, light);
    ew_f32x4 shaded = {color.r, color.g, color.b};
    ew_f32x4 albedo = shaded / (color.a * light + FLT_MIN);
    albedo = ew_f32x4_select(albedo < 1, albedo, (ew_f32x4){1, 1, 1, 1});
    ew_f32x4 stopped =
        (1 - LEAST_LIGHT) * (1 - exposure->sky + (exposure->sky - exposure->key) * key_share);
    float paleness = ew_min(ew_min(color.r, color.g), color.b) / (color.a + FLT_MIN);
    shaded *= 1 - run->shaded * WHITE_DIMMING * ew_max(paleness - WHITE_KNEE, 0);
    /* What is stopped comes back in part, as a geometric series in the albedo. That keeps the
     * corners of a red model red, and those of a white one light. */
    shaded *= 1 - run->shaded * (1 - (1 - stopped) / (1 - BOUNCE * albedo * stopped));
    return (ew_linear_rgba){shaded[0], shaded[1], shaded[2], color.a};
}
