/* Each triangle of a pair is drawn in outline with only its shared edge flagged, and inverts the
 * stencil unless it is culled. The stencil is then set just where one faces the eye and the other
 * does not, and a third outline draws the line there and clears it. */
#include "render/gl/stencil_pairs.h"

#include <assert.h>

#define CONTROL_DISTANCE 0.0625f /* in lengths of the line */

/* Moves a control point close to its line within their plane: a triangle that the frustum clips
 * gains edges, which OpenGL may draw. */
static ew_vec3 near_control(ew_vec3 from, ew_vec3 to, ew_vec3 control)
{
    ew_vec3 along = ew_sub(to, from);
    ew_vec3 away = ew_unit(ew_cross(ew_area_normal(from, to, control), along));
    return ew_add(ew_lerp(from, to, 0.5f), ew_scale(away, ew_length(along) * CONTROL_DISTANCE));
}

static void outline(const ew_gl *gl, ew_vec3 from, ew_vec3 to, ew_vec3 control)
{
    gl->Begin(GL_TRIANGLES);
    gl->EdgeFlag(GL_TRUE);
    gl->Vertex3f(from.x, from.y, from.z);
    gl->EdgeFlag(GL_FALSE);
    gl->Vertex3f(to.x, to.y, to.z);
    gl->Vertex3f(control.x, control.y, control.z);
    gl->End();
}

/* Lines that cross would cancel each other, so each is finished before the next is begun. */
static void draw_pair(const ew_gl *gl, ew_vec3 from, ew_vec3 to, ew_vec3 a, ew_vec3 b)
{
    gl->ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    gl->DepthMask(GL_FALSE);
    gl->StencilFunc(GL_ALWAYS, 0, 0xFF);
    gl->StencilOp(GL_KEEP, GL_INVERT, GL_INVERT);
    gl->Enable(GL_CULL_FACE);
    gl->CullFace(GL_BACK);
    outline(gl, from, to, a);
    /* The second triangle is turned over, and the culling with it, so that both edges are
     * rasterised in one direction and meet the same samples. */
    gl->CullFace(GL_FRONT);
    outline(gl, from, to, b);

    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->DepthMask(GL_TRUE);
    gl->StencilFunc(GL_NOTEQUAL, 0, 0xFF);
    gl->StencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    gl->Disable(GL_CULL_FACE);
    outline(gl, from, to, a);
}

void ew_compile_pairs(const ew_gl *gl, GLuint list, const ew_mesh *mesh, ew_range pairs)
{
    assert(pairs.first + pairs.count <= mesh->pair_count);
    const ew_vec3 *at = mesh->positions;
    gl->NewList(list, GL_COMPILE);
    gl->Enable(GL_STENCIL_TEST);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    for (uint32_t i = pairs.first; i < pairs.first + pairs.count; i++) {
        ew_pair pair = mesh->pairs[i];
        ew_vec3 from = at[pair.p0], to = at[pair.p1];
        if (ew_length(ew_area_normal(from, to, at[pair.a])) > 0 &&
            ew_length(ew_area_normal(from, to, at[pair.b])) > 0)
            draw_pair(gl, from, to, near_control(from, to, at[pair.a]),
                      near_control(from, to, at[pair.b]));
    }
    gl->EndList();
}

void ew_finish_pairs(const ew_gl *gl)
{
    gl->Disable(GL_STENCIL_TEST);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->EdgeFlag(GL_TRUE);
}

void ew_load_projection(const ew_gl *gl, const ew_viewport *viewport, ew_rect tile,
                        ew_depth_bias bias)
{
    float scale = viewport->focal / EW_VIEWPORT_REACH;
    float x = (0.5f * (viewport->width - EW_TILE_SIDE) - tile.left) / EW_VIEWPORT_REACH;
    float y = (0.5f * (viewport->height - EW_TILE_SIDE) - tile.top) / EW_VIEWPORT_REACH;
    float gain = 2 * bias.gain * viewport->gain;
    float offset = 2 * (bias.gain * viewport->offset + bias.offset) - 1;
    float flat[] = {scale, 0, 0, 0, 0, -scale, 0, 0, 0, 0, -gain, 0, x, y, offset, 1};
    float deep[] = {scale, 0, 0, 0, 0, -scale, 0, 0, -x, -y, -offset, -1, 0, 0, gain, 0};
    gl->MatrixMode(GL_PROJECTION);
    gl->LoadMatrixf(viewport->camera.ortho ? flat : deep);
    gl->MatrixMode(GL_MODELVIEW);
}

void ew_load_model_view(const ew_gl *gl, const ew_affine *to_eye)
{
    float columns[16] = {[15] = 1};
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            columns[4 * c + r] = to_eye->row[r][c];
    gl->LoadMatrixf(columns);
}

void ew_pair_lists_clear(ew_pair_lists *lists, const ew_gl *gl)
{
    for (uint32_t m = 0; m < lists->mesh_count; m++)
        if (lists->of_mesh[m].count)
            gl->DeleteLists(lists->of_mesh[m].first, (GLsizei)lists->of_mesh[m].count);
    ew_arena_free(&lists->arena);
    *lists = (ew_pair_lists){0};
}

static void draw_instance(ew_pair_lists *lists, const ew_tile *tile, const ew_instance *instance)
{
    const ew_gl *gl = tile->pipeline->gl;
    const ew_visible_set *visible = tile->visible;
    const ew_mesh *mesh = &visible->raster_scene->model->meshes[instance->mesh];
    ew_range *names = &lists->of_mesh[instance->mesh];
    if (!mesh->pair_count)
        return;
    if (!names->count) {
        *names = (ew_range){gl->GenLists((GLsizei)mesh->run_count), mesh->run_count};
        for (uint32_t r = 0; r < mesh->run_count; r++)
            ew_compile_pairs(gl, names->first + r, mesh, mesh->runs[r].pairs);
    }
    ew_model_view model_view = ew_model_view_of(visible, instance);
    ew_load_model_view(gl, &model_view.to_eye);
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        const ew_run *run = &mesh->runs[r];
        ew_rgba color =
            ew_rasterise_line_color(instance, &run->material, run->triangles.count > 0,
                                    visible->style, ew_rasterise_fade(visible, instance));
        gl->Color4ub(color.r, color.g, color.b, color.a);
        gl->CallList(names->first + r);
    }
}

ew_status ew_gl_draw_stencil_pairs(ew_pair_lists *lists, const ew_tile *tile)
{
    const ew_gl *gl = tile->pipeline->gl;
    const ew_visible_set *visible = tile->visible;
    if (!lists->of_mesh) {
        EW_NEW_ZEROED(lists->of_mesh, &lists->arena, visible->raster_scene->model->mesh_count);
        lists->mesh_count = visible->raster_scene->model->mesh_count;
    }
    gl->UseProgram(0);
    gl->LineWidth(2 * visible->half_line_width);
    ew_load_projection(gl, visible->viewport, tile->rect, visible->line_bias);
    for (size_t i = 0; i < tile->own->seen.count; i++)
        draw_instance(lists, tile,
                      &visible->raster_scene->list.items[tile->own->seen.items[i].instance]);
    ew_finish_pairs(gl);
    ew_gl_pipeline_reset(tile->pipeline);
    return EW_OK;
}
