/* What the renderer keeps of a model for any number of frames: clusters, mipmaps and the
 * selected instances. */
#ifndef EW_RENDER_RASTER_SCENE_H
#define EW_RENDER_RASTER_SCENE_H

#include "accel/instances.h"
#include "render/raster/clusters.h"
#include "render/shade/mipmap.h"

/* Each may be NULL. */
typedef struct {
    const ew_mipmap *color, *metal_roughness, *emission;
} ew_run_textures;

typedef struct {
    ew_clusters clusters;
    ew_run_textures *textures;       /* for each run; NULL if the mesh has none */
    const ew_mipmap **pass_textures; /* likewise for each pass; each may be NULL */
    const uint32_t *flat_marks;      /* from ew_find_curved_vertices; NULL but for bricks */
    float log_spacing;               /* the logarithm of its area for each unit of line length */
    bool is_sticker;
} ew_raster_mesh;

/* A zeroed scene is empty. */
typedef struct {
    const ew_model *model;
    ew_raster_mesh *meshes;

    ew_instance_list list;
    bool is_open_shell; /* a lone part whose inside can be seen, so no backs are culled */
    float line_spacing; /* how far apart lines lie on average */

    int threads; /* that may prepare it, and its views */
    ew_arena arena;
} ew_raster_scene;

static inline bool ew_has_bricks(const ew_raster_scene *raster_scene)
{
    return raster_scene->model->flags & (EW_FROM_LDRAW | EW_EXPORTED_LDRAW);
}

ew_status ew_raster_scene_set_model(ew_raster_scene *raster_scene, const ew_model *model,
                                    ew_error *error);
ew_status ew_raster_scene_select(ew_raster_scene *raster_scene, const ew_selection *selection,
                                 ew_error *error);
void ew_raster_scene_free(ew_raster_scene *raster_scene);

#endif
