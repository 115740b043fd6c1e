/* Draws the layers of mesh passes with fixed-function OpenGL, in each pass's own state. */
#include "render/gl/passes.h"

#include "render/gl/stencil_pairs.h"
#include "scene/visitor.h"

static void set_switch(const ew_gl *gl, GLenum which, bool on)
{
    (on ? gl->Enable : gl->Disable)(which);
}

static bool covers_wholly(const ew_pass *pass)
{
    return pass->blend == EW_BLEND_NONE ||
           (pass->blend == EW_BLEND_ALPHA && pass->color.a == 255 && pass->texture == EW_NONE &&
            !(pass->flags & EW_PASS_VERTEX_COLORS));
}

static void set_state(ew_gl_pipeline *pipeline, const ew_pass_layer *layer)
{
    static const GLenum factors[][2] = {
        [EW_BLEND_ALPHA] = {GL_ONE, GL_ONE_MINUS_SRC_ALPHA},
        [EW_BLEND_NONE] = {GL_ONE, GL_ZERO},
        [EW_BLEND_ADD] = {GL_ONE, GL_ONE},
        [EW_BLEND_MULTIPLY] = {GL_DST_COLOR, GL_ONE_MINUS_SRC_ALPHA},
    };
    const ew_gl *gl = pipeline->gl;
    const ew_pass *pass = layer->pass;
    gl->BlendFunc(factors[pass->blend][0], factors[pass->blend][1]);
    gl->DepthFunc(pass->flags & EW_PASS_DEPTH_TEST ? GL_GEQUAL : GL_ALWAYS);
    gl->DepthMask(pass->flags & EW_PASS_DEPTH_WRITE ? GL_TRUE : GL_FALSE);
    set_switch(gl, GL_TEXTURE_2D, layer->texture != EW_NONE);
    if (layer->texture != EW_NONE)
        ew_gl_pipeline_bind_map(pipeline, EW_FINISH_COUNT + layer->texture);
    /* Lines were clipped to the near and far planes before their depth bias. */
    set_switch(gl, GL_CLIP_PLANE0, !layer->is_lines);
    set_switch(gl, GL_CLIP_PLANE1, !layer->is_lines);
    /* A stroke overlaps itself at its joins, and must blend only once there. */
    bool once = layer->is_lines && !covers_wholly(pass);
    set_switch(gl, GL_STENCIL_TEST, once);
    if (once)
        gl->Clear(GL_STENCIL_BUFFER_BIT);
}

static void draw_layer(const ew_tile *tile, const ew_pass_layer *layer)
{
    const ew_gl *gl = tile->pipeline->gl;
    ew_rect rect = tile->rect;
    bool is_set = false;
    for (const ew_pass_batch *batch = layer->first; batch; batch = batch->next) {
        if (batch->bounds.max.x < rect.left || batch->bounds.min.x > rect.right ||
            batch->bounds.max.y < rect.top || batch->bounds.min.y > rect.bottom)
            continue;
        if (!is_set)
            set_state(tile->pipeline, layer);
        is_set = true;
        const ew_pass_vertex *first = batch->vertices;
        gl->VertexPointer(4, GL_FLOAT, sizeof *first, &first->x);
        gl->TexCoordPointer(2, GL_FLOAT, sizeof *first, &first->uv);
        gl->ColorPointer(4, GL_UNSIGNED_BYTE, sizeof *first, &first->color);
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)batch->count);
    }
}

static ew_status draw_tile(void *context, const ew_tile *tile, ew_error *error)
{
    (void)error;
    const ew_pass_layout *layout = context;
    const ew_viewport *viewport = &layout->viewport;
    const ew_gl *gl = tile->pipeline->gl;
    ew_gl_pipeline_reset(tile->pipeline);
    gl->ClipPlane(GL_CLIP_PLANE0,
                  (double[]){0, 0, -1, ew_reversed_z(viewport, viewport->camera.near)});
    gl->ClipPlane(GL_CLIP_PLANE1,
                  (double[]){0, 0, 1, -ew_reversed_z(viewport, viewport->camera.far)});
    ew_affine shift = EW_IDENTITY;
    shift.row[0][3] = (float)-tile->rect.left;
    shift.row[1][3] = (float)-tile->rect.top;
    ew_load_model_view(gl, &shift);
    gl->Enable(GL_BLEND);
    gl->EnableClientState(GL_TEXTURE_COORD_ARRAY);
    gl->StencilFunc(GL_NOTEQUAL, 1, 0xFF);
    gl->StencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);

    for (size_t i = 0; i < layout->layers.count; i++)
        draw_layer(tile, &layout->layers.items[i]);

    gl->DisableClientState(GL_TEXTURE_COORD_ARRAY);
    gl->Disable(GL_TEXTURE_2D);
    gl->Disable(GL_CLIP_PLANE0);
    gl->Disable(GL_CLIP_PLANE1);
    ew_gl_pipeline_reset(tile->pipeline);
    return EW_OK;
}

static ew_status lay_out(bool **left_out, ew_pass_layout *layout, const ew_camera *camera)
{
    const ew_raster_scene *raster_scene = layout->raster_scene;
    ew_render_style unsliced = *layout->style;
    unsliced.depth_slices = 1;
    EW_TRY(ew_viewport_make(&layout->viewport, camera, &unsliced, layout->error));
    EW_NEW(*left_out, &layout->arena, raster_scene->list.count);
    for (size_t i = 0; i < raster_scene->list.count; i++) {
        const ew_instance *instance = &raster_scene->list.items[i];
        (*left_out)[i] = ew_mesh_passes(&raster_scene->model->meshes[instance->mesh]).count;
        if ((*left_out)[i] && ew_instance_shows(instance, raster_scene->list.selection.step))
            EW_TRY(ew_lay_out_passes(layout, instance));
    }
    return EW_OK;
}

ew_status ew_render_with_passes(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                                const ew_selection *selection, const ew_render_style *style,
                                ew_error *error)
{
    ew_pass_layout layout = {.style = style, .error = error};
    EW_TRY(ew_renderer_select(&layout.raster_scene, renderer, selection, error));
    if (ew_model_widest_pass(layout.raster_scene->model) == 0)
        return ew_render_hooked(image, renderer, camera, selection, style, NULL, error);
    if (style->depth_slices > 1)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has passes, which allow one depth slice only");
    if (style->fade > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "has passes, which cannot be faded");
    bool *left_out;
    ew_status status = lay_out(&left_out, &layout, camera);
    if (status == EW_OK)
        status = ew_render_hooked(image, renderer, camera, selection, style,
                                  &(ew_render_hook){left_out, draw_tile, &layout}, error);
    ew_arena_free(&layout.arena);
    return status;
}
