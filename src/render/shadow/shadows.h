/* The studio look. It takes the colours that the shader gives, adds flecks, and dims them by how
 * much of the sky and the key light reaches each point, and by how pale they are. */
#ifndef EW_RENDER_SHADOW_SHADOWS_H
#define EW_RENDER_SHADOW_SHADOWS_H

#include "render/shadow/ground.h"

/* Zeroed, it is empty. */
typedef struct {
    ew_lights lights;
    ew_ground ground;
    float strength; /* of the shadows on faces, up to 1 */
    ew_arena arena; /* for one picture */
} ew_shadows;

/* Seams and logos are finer than a pixel, and would shimmer with the usual samples. More of them
 * cost little beside the shadows. */
static inline ew_render_style ew_with_studio_samples(ew_render_style style, const ew_camera *camera)
{
    if (style.look == EW_LOOK_STUDIO && !style.samples)
        style.samples = (uint64_t)camera->width * camera->height <= 1 << 20 ? 16 : 9;
    return style;
}

/* For a picture of the scene's selection. `has_any` is false if nothing in it has a face. */
ew_status ew_shadows_cast(bool *has_any, ew_shadows *shadows, const ew_raster_scene *scene,
                          const ew_camera *camera);

/* Drops what it keeps of the model, but not its memory. */
static inline void ew_shadows_forget(ew_shadows *shadows)
{
    shadows->lights.has_sky = false;
}

void ew_shadows_free(ew_shadows *shadows);

/* Gives the samples of a layer that has just been filled faces of their final colours. */
ew_status ew_shadow_layer(const ew_shadows *shadows, ew_layer *layer);

/* Gives the samples that are empty in the last layer of a picture faces of the ground's shadow. */
ew_status ew_shadow_ground(const ew_shadows *shadows, ew_layer *layer);

/* The shares of the background's light that the ground's shadow leaves at a pixel. */
ew_vec3 ew_shadow_behind(const ew_shadows *shadows, int32_t x, int32_t y);

/* Does to the colours from ew_shade_hits what ew_shadow_layer does. */
void ew_shadow_hits(ew_linear_rgba *colors, const ew_shadows *shadows,
                    const ew_visible_set *visible, uint32_t instance, uint32_t run,
                    const ew_surface_hit *hits, size_t count);

#endif
