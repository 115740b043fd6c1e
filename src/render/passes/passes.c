/* The passes of a picture are laid out once, as a scene of one mesh. The renderer leaves out the
 * meshes that have them, and each tile has that scene composited over its opaque layer. */
#include "render/passes/passes.h"

#include "render/passes/composite.h"
#include "scene/material.h"
#include "scene/visitor.h"

#include <stdlib.h>

/* Round the depths of strokes, which are from 0 to 1. */
#define STROKE_DEPTH_ROOM 0.0625f

typedef struct {
    ew_pass_layout layout;
    bool *left_out; /* for each instance of the picture */
    ew_section extras[2];
    ew_mesh mesh;
    ew_model model;
    ew_raster_mesh raster_mesh;
    ew_instance instance;
    ew_raster_scene scene;
    ew_viewport face_viewport, stroke_viewport;
    ew_compositor compositor;
} pass_scene;

static ew_status lay_out(pass_scene *made, const ew_camera *camera)
{
    ew_pass_layout *layout = &made->layout;
    const ew_instance_list *list = &layout->raster_scene->list;
    EW_TRY(ew_viewport_make(&layout->viewport, camera, layout->style, layout->error));
    EW_NEW(made->left_out, &layout->arena, list->count);
    for (size_t i = 0; i < list->count; i++) {
        made->left_out[i] = ew_mesh_passes(&list->model->meshes[list->items[i].mesh]).count;
        if (made->left_out[i] && ew_instance_shows(&list->items[i], list->selection.step))
            EW_TRY(ew_lay_out_passes(layout, &list->items[i]));
    }
    return EW_OK;
}

static ew_status make_mesh(pass_scene *made)
{
    ew_pass_layout *layout = &made->layout;
    uint32_t count = (uint32_t)layout->rects.count;
    ew_triangle *triangles;
    ew_rect *chunks;
    EW_NEW(triangles, &layout->arena, count);
    EW_NEW_ZEROED(chunks, &layout->arena, count / EW_PASS_CHUNK + 1);
    for (uint32_t t = 0; t < count; t++) {
        triangles[t] = (ew_triangle){{3 * t, 3 * t + 1, 3 * t + 2}};
        chunks[t / EW_PASS_CHUNK] = ew_rect_join(chunks[t / EW_PASS_CHUNK], layout->rects.items[t]);
    }
    made->compositor.chunks = chunks;
    made->extras[0] =
        (ew_section){EW_TAG_PBR, sizeof(ew_pbr), layout->runs.count, layout->materials.items};
    made->extras[1] =
        (ew_section){EW_TAG_COLORS, sizeof(ew_rgba), layout->colors.count, layout->colors.items};
    made->mesh = (ew_mesh){layout->positions.items,
                           layout->normals.items,
                           layout->uvs.items,
                           triangles,
                           .runs = layout->runs.items,
                           .extras = made->extras,
                           .vertex_count = 3 * count,
                           .triangle_count = count,
                           .run_count = (uint32_t)layout->runs.count,
                           .extra_count = EW_COUNT(made->extras),
                           .drawn_vertex_count = 3 * count,
                           .totals.bounds = EW_EMPTY_BOX};
    for (uint32_t v = 0; v < made->mesh.vertex_count; v++)
        made->mesh.totals.bounds = ew_box_add(made->mesh.totals.bounds, made->mesh.positions[v]);
    return EW_OK;
}

static ew_status make_scene(pass_scene *made)
{
    ew_pass_layout *layout = &made->layout;
    made->raster_mesh.textures = layout->textures.items;
    made->model = (ew_model){.meshes = &made->mesh, .mesh_count = 1};
    made->instance = (ew_instance){.matrix = EW_IDENTITY, .end_step = EW_NONE};
    made->scene = (ew_raster_scene){&made->model,
                                    &made->raster_mesh,

                                    {&made->model, .items = &made->instance, 1, 1}};
    return ew_clusters_build(&made->raster_mesh.clusters, &made->mesh, false, 1, &layout->arena);
}

static ew_status make_views(pass_scene *made)
{
    ew_pass_layout *layout = &made->layout;
    ew_camera camera = layout->viewport.camera;
    camera.to_eye = EW_IDENTITY;
    camera.eye = (ew_vec3){0};
    camera.direction = (ew_vec3){0, 0, -1};
    EW_TRY(ew_viewport_make(&made->face_viewport, &camera, layout->style, layout->error));
    camera.ortho = true;
    camera.focal = 1.0f / layout->viewport.factor;
    camera.near = -1 - STROKE_DEPTH_ROOM;
    camera.far = STROKE_DEPTH_ROOM;
    EW_TRY(ew_viewport_make(&made->stroke_viewport, &camera, layout->style, layout->error));
    ew_raster_view view = ew_raster_view_default();
    EW_TRY(ew_visible_set_make(&made->compositor.faces, &made->scene, &made->face_viewport,
                               layout->style, &view, &layout->arena));
    return ew_visible_set_make(&made->compositor.strokes, &made->scene, &made->stroke_viewport,
                               layout->style, &view, &layout->arena);
}

static ew_status render(ew_image *image, pass_scene *made, ew_renderer *renderer,
                        const ew_camera *camera, const ew_selection *selection, ew_error *error)
{
    EW_TRY(lay_out(made, camera));
    EW_TRY(make_mesh(made));
    EW_TRY(make_scene(made));
    EW_TRY(make_views(made));
    ew_rasteriser *rasteriser;
    EW_TRY(ew_renderer_rasteriser(&rasteriser, renderer, made->layout.style, error));
    ew_render_hook hook = {ew_raster_view_default(), ew_composite_passes, &made->compositor};
    hook.view.left_out = made->left_out;
    ew_status status =
        ew_render_hooked(image, renderer, camera, selection, made->layout.style, &hook, error);
    if (rasteriser->forget)
        rasteriser->forget(rasteriser, &made->scene);
    return status;
}

ew_status ew_render_with_passes(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                                const ew_selection *selection, const ew_render_style *style,
                                ew_error *error)
{
    const ew_raster_scene *picture;
    EW_TRY(ew_renderer_select(&picture, renderer, selection, error));
    if (ew_model_widest_pass(picture->model) == 0)
        return ew_render_hooked(image, renderer, camera, selection, style, NULL, error);
    if (style->depth_slices > 1)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has passes, which allow one depth slice only");
    if (style->fade > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has passes, which cannot be faded");
    pass_scene made = {{picture, style, .error = error}, .compositor = {&made.layout}};
    ew_status status = render(image, &made, renderer, camera, selection, error);
    for (int t = 0; t < EW_MAX_THREADS; t++)
        free(made.compositor.canvases[t]);
    ew_arena_free(&made.layout.arena);
    return status;
}
