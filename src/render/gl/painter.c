#include "render/gl/painter.h"

#include <stdlib.h>
#include <string.h>

void ew_painter_reset(const ew_painter *painter)
{
    const ew_gl *gl = painter->gl;
    const float scale = 1.0f / EW_VIEWPORT_REACH, shift = -scale * EW_TILE_SIDE / 2;
    const int corner = EW_TILE_SIDE / 2 - EW_VIEWPORT_REACH;
    gl->BindFramebuffer(GL_FRAMEBUFFER, painter->target.framebuffer);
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
static ew_status warm_up(ew_painter *painter, ew_error *error)
{
    ew_screen_triangle triangle = {{{0, 0, 0.5f}, {2, 0, 0.5f}, {0, 2, 0.5f}}};
    ew_stream stream = {.triangles = {&triangle, 1}};
    ew_painter_reset(painter);
    painter->gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    EW_TRY(ew_paint_stream(painter, &stream, 0, (ew_slice){.is_all = true}, false, error));
    painter->gl->Flush();
    return ew_gl_check(painter->gl, error);
}

ew_status ew_painter_start(ew_painter *painter, ew_backend backend, ew_error *error)
{
    EW_TRY(ew_gl_new(&painter->gl, backend, error));
    EW_TRY(ew_gl_target_new(&painter->target, painter->gl, EW_TILE_SIDE, error));
    return warm_up(painter, error);
}

void ew_painter_free(ew_painter *painter)
{
    ew_gl_free(painter->gl);
    free(painter->maps);
}

ew_status ew_painter_set_stage(ew_painter *painter, const ew_stage *stage)
{
    size_t kept = painter->map_count ? EW_FINISH_COUNT : 0;
    if (painter->map_count > kept)
        painter->gl->DeleteTextures((GLsizei)(painter->map_count - kept), painter->maps + kept);
    painter->map_count = kept;
    size_t count = EW_FINISH_COUNT + stage->textures.count;
    GLuint *maps;
    EW_ALLOCATED(maps, realloc(painter->maps, count * sizeof *maps));
    memset(maps + kept, 0, (count - kept) * sizeof *maps);
    painter->maps = maps;
    painter->map_count = count;
    painter->stage = stage;
    return EW_OK;
}

GLuint ew_painter_new_texture(const ew_gl *gl, GLint format, uint32_t width, uint32_t height,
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
    const ew_bitmap *bitmap = &decoded->bitmap;
    GLuint texture =
        ew_painter_new_texture(gl, GL_RGBA8, bitmap->width, bitmap->height, bitmap->pixels);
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

const ew_decoded_texture *ew_painter_bind_map(ew_painter *painter, uint32_t map)
{
    const ew_gl *gl = painter->gl;
    const ew_decoded_texture *texture =
        map < EW_FINISH_COUNT ? NULL : &painter->stage->textures.items[map - EW_FINISH_COUNT];
    if (!painter->maps[map])
        painter->maps[map] = texture ? new_map(gl, texture, true) : new_reflection_map(gl, map);
    gl->BindTexture(GL_TEXTURE_2D, painter->maps[map]);
    return texture;
}

static void bind_map(ew_painter *painter, const ew_program *program, uint32_t map)
{
    const ew_decoded_texture *texture = ew_painter_bind_map(painter, map);
    uint32_t flags = texture ? texture->flags : 0;
    painter->gl->Uniform4f(program->map_kind, !!(flags & EW_REPEAT_U), !!(flags & EW_REPEAT_V),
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

static void draw_mapped(ew_painter *painter, const ew_program *program, const ew_stream *stream)
{
    const uint32_t *maps = stream->maps.items;
    point_at_mappings(painter->gl, stream->texture_coords.items->vertex);
    for (size_t first = 0, end = 0; first < stream->maps.count; first = end) {
        while (end < stream->maps.count && maps[end] == maps[first])
            end++;
        bind_map(painter, program, maps[first]);
        painter->gl->DrawArrays(GL_TRIANGLES, (GLint)(3 * first), (GLsizei)(3 * (end - first)));
    }
    point_at_mappings(painter->gl, NULL);
}

ew_status ew_paint_stream(ew_painter *painter, const ew_stream *stream, unsigned kind,
                          ew_slice slice, bool last_peel, ew_error *error)
{
    const ew_gl *gl = painter->gl;
    if (!stream->triangles.count)
        return EW_OK;
    if (stream->triangles.count > INT32_MAX / 3)
        return EW_FAIL(error, EW_OVER_LIMIT, "too many triangles show in one tile of the picture");
    kind |= (stream->maps.count ? EW_PROGRAM_MAPPED : 0) | (slice.is_all ? 0 : EW_PROGRAM_SLICED);
    const ew_program *program;
    EW_TRY(ew_painter_use(&program, painter, kind, error));
    if (kind) {
        gl->Uniform2f(program->slice, slice.low, slice.high);
        gl->Uniform1i(program->last_peel, last_peel);
    }
    const ew_screen_vertex *first = stream->triangles.items->vertex;
    gl->VertexPointer(3, GL_FLOAT, sizeof *first, &first->x);
    gl->ColorPointer(4, GL_UNSIGNED_BYTE, sizeof *first, &first->color);
    if (stream->maps.count)
        draw_mapped(painter, program, stream);
    else
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * stream->triangles.count));
    return EW_OK;
}

ew_status ew_paint_opaque(ew_painter *painter, const ew_draw_list *draw_list, ew_slice slice,
                          ew_error *error)
{
    const ew_gl *gl = painter->gl;
    for (int kind = 0; kind < EW_STREAM_FAINT_LINES; kind++)
        EW_TRY(ew_paint_stream(painter, &draw_list->streams[kind], 0, slice, false, error));
    if (!draw_list->streams[EW_STREAM_FAINT_LINES].triangles.count)
        return EW_OK;
    gl->Enable(GL_BLEND);
    ew_status status = ew_paint_stream(painter, &draw_list->streams[EW_STREAM_FAINT_LINES], 0,
                                       slice, false, error);
    gl->Disable(GL_BLEND);
    return status;
}
