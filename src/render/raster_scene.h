/* What the rasteriser keeps of a model for any number of frames: clusters, decoded textures and the
 * selected instances. */
#ifndef EW_RENDER_RASTER_SCENE_H
#define EW_RENDER_RASTER_SCENE_H

#include "accel/instances.h"
#include "base/image.h"
#include "render/raster/clusters.h"

typedef struct {
    ew_image bitmap; /* with premultiplied alpha */
    uint32_t flags;  /* EW_REPEAT_U and EW_REPEAT_V */
} ew_decoded_texture;

typedef struct {
    ew_clusters clusters;
    const uint32_t *textures; /* for each texture of the mesh, its index in the scene's */
    float log_spacing;        /* the logarithm of its area for each unit of line length */
} ew_raster_mesh;

/* A zeroed scene is empty. */
typedef struct {
    const ew_model *model;
    ew_raster_mesh *meshes;
    EW_LIST(ew_decoded_texture) textures;

    ew_instance_list list;
    bool is_open_shell; /* a lone part whose inside can be seen, so no backs are culled */
    float line_spacing; /* how far apart lines lie on average */

    ew_arena arena;
} ew_raster_scene;

ew_status ew_raster_scene_set_model(ew_raster_scene *raster_scene, const ew_model *model,
                                    ew_error *error);
ew_status ew_raster_scene_select(ew_raster_scene *raster_scene, const ew_selection *selection,
                                 ew_error *error);
void ew_raster_scene_free(ew_raster_scene *raster_scene);

#endif
