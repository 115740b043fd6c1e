#include "render/gl/pipeline.h"

#include <stdlib.h>
#include <string.h>

void ew_gl_pipeline_reset(const ew_gl_pipeline *pipeline)
{
    const ew_gl *gl = pipeline->gl;
    const float scale = 1.0f / EW_VIEWPORT_REACH, shift = -scale * EW_TILE_SIDE / 2;
    const int corner = EW_TILE_SIDE / 2 - EW_VIEWPORT_REACH;
    gl->BindFramebuffer(GL_FRAMEBUFFER, pipeline->target.framebuffer);
    gl->Viewport(corner, corner, 2 * EW_VIEWPORT_REACH, 2 * EW_VIEWPORT_REACH);
    gl->MatrixMode(GL_PROJECTION);
    gl->LoadMatrixf((float[]){scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, 2, 0, shift, shift, -1, 1});
    gl->MatrixMode(GL_MODELVIEW);
    gl->LoadIdentity();
    gl->UseProgram(0);
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_GEQUAL);
    gl->DepthMask(GL_TRUE);
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->StencilMask(0xFF);
    gl->ClearDepth(0);
    gl->ClearColor(0, 0, 0, 0);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    static const GLenum unused[] = {GL_BLEND, GL_STENCIL_TEST, GL_SCISSOR_TEST, GL_CULL_FACE,
                                    GL_DITHER};
    for (size_t i = 0; i < EW_COUNT(unused); i++)
        gl->Disable(unused[i]);
    gl->EnableClientState(GL_VERTEX_ARRAY);
    gl->EnableClientState(GL_COLOR_ARRAY);
}

/* A software driver compiles its code at the first triangle, which is better done now. */
static ew_status warm_up(ew_gl_pipeline *pipeline, ew_error *error)
{
    ew_screen_triangle triangle = {{{0, 0, 0.5f}, {2, 0, 0.5f}, {0, 2, 0.5f}}};
    ew_vertex_stream stream = {.triangles = {&triangle, 1}};
    ew_gl_pipeline_reset(pipeline);
    pipeline->gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    EW_TRY(ew_gl_draw_stream(pipeline, &stream, 0, (ew_depth_slice){.is_all = true}, false, error));
    pipeline->gl->Flush();
    return ew_gl_check(pipeline->gl, error);
}

ew_status ew_gl_pipeline_start(ew_gl_pipeline *pipeline, ew_backend backend, ew_error *error)
{
    EW_TRY(ew_gl_new(&pipeline->gl, backend, error));
    EW_TRY(ew_gl_target_new(&pipeline->target, pipeline->gl, EW_TILE_SIDE, error));
    return warm_up(pipeline, error);
}

void ew_gl_pipeline_free(ew_gl_pipeline *pipeline)
{
    ew_gl_free(pipeline->gl);
    free(pipeline->maps);
}

ew_status ew_gl_pipeline_set_scene(ew_gl_pipeline *pipeline, const ew_raster_scene *raster_scene)
{
    size_t kept = pipeline->map_count ? EW_FINISH_COUNT : 0;
    if (pipeline->map_count > kept)
        pipeline->gl->DeleteTextures((GLsizei)(pipeline->map_count - kept), pipeline->maps + kept);
    pipeline->map_count = kept;
    size_t count = EW_FINISH_COUNT + raster_scene->textures.count;
    GLuint *maps;
    EW_ALLOCATED(maps, realloc(pipeline->maps, count * sizeof *maps));
    memset(maps + kept, 0, (count - kept) * sizeof *maps);
    pipeline->maps = maps;
    pipeline->map_count = count;
    pipeline->raster_scene = raster_scene;
    return EW_OK;
}

GLuint ew_gl_pipeline_new_texture(const ew_gl *gl, GLint format, uint32_t width, uint32_t height,
                                  const void *pixels)
{
    GLuint texture;
    gl->GenTextures(1, &texture);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->TexImage2D(GL_TEXTURE_2D, 0, format, (GLsizei)width, (GLsizei)height, 0, GL_RGBA,
                   GL_UNSIGNED_BYTE, pixels);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

static GLuint new_map(const ew_gl *gl, const ew_decoded_texture *decoded, bool with_mipmaps)
{
    const ew_image *bitmap = &decoded->bitmap;
    GLuint texture =
        ew_gl_pipeline_new_texture(gl, GL_RGBA8, bitmap->width, bitmap->height, bitmap->pixels);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                      with_mipmaps ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S,
                      decoded->flags & EW_REPEAT_U ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T,
                      decoded->flags & EW_REPEAT_V ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    if (with_mipmaps)
        gl->GenerateMipmap(GL_TEXTURE_2D);
    return texture;
}

static GLuint new_reflection_map(const ew_gl *gl, ew_finish finish)
{
    ew_rgba pixels[EW_REFLECTION_SIDE * EW_REFLECTION_SIDE];
    ew_reflection_map(pixels, finish);
    return new_map(gl, &(ew_decoded_texture){{pixels, EW_REFLECTION_SIDE, EW_REFLECTION_SIDE}},
                   false);
}

const ew_decoded_texture *ew_gl_pipeline_bind_map(ew_gl_pipeline *pipeline, uint32_t map)
{
    const ew_gl *gl = pipeline->gl;
    const ew_decoded_texture *texture =
        map < EW_FINISH_COUNT ? NULL
                              : &pipeline->raster_scene->textures.items[map - EW_FINISH_COUNT];
    if (!pipeline->maps[map])
        pipeline->maps[map] = texture ? new_map(gl, texture, true) : new_reflection_map(gl, map);
    gl->BindTexture(GL_TEXTURE_2D, pipeline->maps[map]);
    return texture;
}

static void bind_map(ew_gl_pipeline *pipeline, const ew_program *program, uint32_t map)
{
    const ew_decoded_texture *texture = ew_gl_pipeline_bind_map(pipeline, map);
    uint32_t flags = texture ? texture->flags : 0;
    pipeline->gl->Uniform4f(program->map_kind, !!(flags & EW_REPEAT_U), !!(flags & EW_REPEAT_V),
                            !texture, EW_PALE / 255.0f);
}

static void point_at_mappings(const ew_gl *gl, const ew_texture_coords *first)
{
    for (int unit = 1; unit >= 0; unit--) {
        gl->ClientActiveTexture(GL_TEXTURE0 + unit);
        (first ? gl->EnableClientState : gl->DisableClientState)(GL_TEXTURE_COORD_ARRAY);
        if (first)
            gl->TexCoordPointer(unit ? 2 : 3, GL_FLOAT, sizeof *first,
                                unit ? &first->light : &first->u);
    }
}

static void draw_mapped(ew_gl_pipeline *pipeline, const ew_program *program,
                        const ew_vertex_stream *stream)
{
    const uint32_t *maps = stream->maps.items;
    point_at_mappings(pipeline->gl, stream->texture_coords.items->vertex);
    for (size_t first = 0, end = 0; first < stream->maps.count; first = end) {
        while (end < stream->maps.count && maps[end] == maps[first])
            end++;
        bind_map(pipeline, program, maps[first]);
        pipeline->gl->DrawArrays(GL_TRIANGLES, (GLint)(3 * first), (GLsizei)(3 * (end - first)));
    }
    point_at_mappings(pipeline->gl, NULL);
}

ew_status ew_gl_draw_stream(ew_gl_pipeline *pipeline, const ew_vertex_stream *stream, unsigned kind,
                            ew_depth_slice slice, bool last_peel, ew_error *error)
{
    const ew_gl *gl = pipeline->gl;
    if (!stream->triangles.count)
        return EW_OK;
    if (stream->triangles.count > INT32_MAX / 3)
        return EW_FAIL(error, EW_OVER_LIMIT, "too many triangles show in one tile of the picture");
    kind |= (stream->maps.count ? EW_PROGRAM_MAPPED : 0) | (slice.is_all ? 0 : EW_PROGRAM_SLICED);
    const ew_program *program;
    EW_TRY(ew_gl_pipeline_use(&program, pipeline, kind, error));
    if (kind) {
        gl->Uniform2f(program->slice, slice.low, slice.high);
        gl->Uniform1i(program->last_peel, last_peel);
    }
    const ew_screen_vertex *first = stream->triangles.items->vertex;
    gl->VertexPointer(3, GL_FLOAT, sizeof *first, &first->x);
    gl->ColorPointer(4, GL_UNSIGNED_BYTE, sizeof *first, &first->color);
    if (stream->maps.count)
        draw_mapped(pipeline, program, stream);
    else
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * stream->triangles.count));
    return EW_OK;
}

ew_status ew_gl_draw_opaque(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                            ew_depth_slice slice, ew_error *error)
{
    const ew_gl *gl = pipeline->gl;
    for (int kind = 0; kind < EW_STREAM_FAINT_LINES; kind++)
        EW_TRY(ew_gl_draw_stream(pipeline, &draw_list->streams[kind], 0, slice, false, error));
    if (!draw_list->streams[EW_STREAM_FAINT_LINES].triangles.count)
        return EW_OK;
    gl->Enable(GL_BLEND);
    ew_status status = ew_gl_draw_stream(pipeline, &draw_list->streams[EW_STREAM_FAINT_LINES], 0,
                                         slice, false, error);
    gl->Disable(GL_BLEND);
    return status;
}
