/* The framebuffer, which grows to fit, and the resident copies of meshes. */
#include "render/gl/device.h"

#include <stdlib.h>

struct ew_gl_scene {
    ew_gl_scene *next;
    const ew_raster_scene *key;
    ew_gl_mesh *meshes; /* zeroed until they are uploaded */
    uint32_t mesh_count;
    ew_arena arena;
};

/* ---- The framebuffer ---- */

typedef struct {
    GLint stored;
    GLenum format, type;
} texture_format;

static texture_format format_of(ew_texture_unit unit)
{
    if (unit == EW_TEXTURE_DEPTH)
        return (texture_format){GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL,
                                GL_FLOAT_32_UNSIGNED_INT_24_8_REV};
    if (unit == EW_TEXTURE_FRONT_DEPTH)
        return (texture_format){GL_R32F, GL_RED, GL_FLOAT};
    return (texture_format){GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT};
}

void ew_gl_reserve_texture(ew_gl_device *device, ew_texture_unit unit, GLsizei width,
                           GLsizei height)
{
    const ew_gl *gl = device->gl;
    __typeof__(&device->textures[0]) texture = &device->textures[unit];
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    if (!texture->name) {
        gl->GenTextures(1, &texture->name);
        gl->BindTexture(GL_TEXTURE_2D, texture->name);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    if (width <= texture->width && height <= texture->height)
        return;
    texture->width = ew_max_int(width, EW_TILE_SIDE);
    texture->height = ew_max_int(height, EW_TILE_SIDE);
    texture_format as = format_of(unit);
    gl->TexImage2D(GL_TEXTURE_2D, 0, as.stored, texture->width, texture->height, 0, as.format,
                   as.type, NULL);
}

void ew_gl_write_texture(ew_gl_device *device, ew_texture_unit unit, ew_rect rect,
                         const void *pixels)
{
    texture_format as = format_of(unit);
    ew_gl_reserve_texture(device, unit, rect.right, rect.bottom);
    device->gl->TexSubImage2D(GL_TEXTURE_2D, 0, rect.left, rect.top, ew_rect_width(rect),
                              ew_rect_height(rect), as.format, as.type, pixels);
}

static void attach(ew_gl_device *device, GLenum attachment, ew_texture_unit unit, GLsizei width,
                   GLsizei height)
{
    ew_gl_reserve_texture(device, unit, width, height);
    device->gl->FramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D,
                                     device->textures[unit].name, 0);
}

static ew_status resize(ew_gl_device *device, GLsizei width, GLsizei height, ew_error *error)
{
    const ew_gl *gl = device->gl;
    if (!device->framebuffer) {
        gl->GenFramebuffers(1, &device->framebuffer);
        gl->GenFramebuffers(1, &device->farthest_framebuffer);
        gl->GenBuffers(1, &device->instance_buffer);
    }
    gl->BindFramebuffer(GL_FRAMEBUFFER, device->farthest_framebuffer);
    attach(device, GL_COLOR_ATTACHMENT0, EW_TEXTURE_FARTHEST, width / EW_FARTHEST_BLOCK + 1,
           height / EW_FARTHEST_BLOCK + 1);
    gl->BindFramebuffer(GL_FRAMEBUFFER, device->framebuffer);
    attach(device, GL_COLOR_ATTACHMENT0, EW_TEXTURE_NUMBERS, width, height);
    attach(device, GL_DEPTH_STENCIL_ATTACHMENT, EW_TEXTURE_DEPTH, width, height);
    ew_status status = ew_gl_check(gl, error);
    if (status == EW_OK && gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        status = EW_FAIL(error, EW_UNAVAILABLE, "OpenGL cannot draw into %d by %d samples (%s)",
                         width, height, gl->name);
    for (int unit = 0; status != EW_OK && unit < EW_TEXTURE_COUNT; unit++)
        device->textures[unit].width = 0;
    return status;
}

ew_status ew_gl_begin(ew_gl_device *device, GLsizei width, GLsizei height, ew_rect scissor,
                      ew_error *error)
{
    static const GLenum switches[] = {GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE,
                                      GL_CLIP_DISTANCE0};
    const ew_gl *gl = device->gl;
    if (width > device->textures[EW_TEXTURE_DEPTH].width ||
        height > device->textures[EW_TEXTURE_DEPTH].height)
        EW_TRY(resize(device, width, height, error));
    gl->BindFramebuffer(GL_FRAMEBUFFER, device->framebuffer);
    for (size_t i = 0; i < EW_COUNT(switches); i++)
        gl->Disable(switches[i]);
    for (GLuint i = 0; i < EW_AT_COUNT; i++) {
        gl->DisableVertexAttribArray(i);
        gl->VertexAttribDivisor(i, 0);
    }
    gl->BindBuffer(GL_ARRAY_BUFFER, 0);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->EdgeFlag(GL_TRUE);
    gl->LineWidth(1);
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->DepthMask(GL_TRUE);
    gl->StencilMask(0xFF);
    gl->Enable(GL_SCISSOR_TEST);
    gl->Scissor(scissor.left, scissor.top, ew_rect_width(scissor), ew_rect_height(scissor));
    return EW_OK;
}

/* ---- Meshes ---- */

typedef union {
    float position[4];
    ew_line line;
    ew_pair pair;
} texel;

_Static_assert(sizeof(texel) == EW_GL_TEXEL, "a texel is GL_RGBA32UI");

static void pack_texels(texel *texels, uint32_t *first_lines, const ew_mesh *mesh)
{
    uint32_t count = 0;
    for (const ew_vec3 *at = mesh->positions; count < mesh->vertex_count; at++)
        texels[count++] = (texel){{at->x, at->y, at->z, 1}};
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        *first_lines++ = count;
        for (uint32_t i = 0; i < run->edges.count; i++)
            texels[count++].line = mesh->edges[run->edges.first + i];
        for (uint32_t i = 0; i < run->creases.count; i++)
            texels[count++].line = mesh->creases[run->creases.first + i];
        for (uint32_t i = 0; i < run->pairs.count; i++)
            texels[count++].pair = mesh->pairs[run->pairs.first + i];
    }
}

static ew_status upload(ew_gl_mesh *resident, const ew_gl *gl, const ew_mesh *mesh, ew_arena *arena,
                        ew_error *error)
{
    size_t count = mesh->vertex_count;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        count += (size_t)run->edges.count + run->creases.count + run->pairs.count;
    size_t most = (size_t)ew_min_int(gl->limits.texels, INT32_MAX / 4); /* four corners to a line */
    if (count > most)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "a mesh has %zu vertices and lines, and OpenGL takes at most %zu (%s)",
                       count, most, gl->name);
    uint32_t *first_lines;
    texel *texels;
    EW_NEW(first_lines, arena, mesh->run_count);
    EW_ALLOCATED(texels, calloc(count + 1, sizeof *texels));
    pack_texels(texels, first_lines, mesh);

    ew_gl_mesh made = {0, 0, first_lines, count * sizeof *texels, 0, mesh->run_count};
    size_t triangle_bytes = mesh->triangle_count * sizeof *mesh->triangles;
    gl->GenBuffers(1, &made.buffer);
    gl->BindBuffer(GL_TEXTURE_BUFFER, made.buffer);
    gl->BufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(made.triangles + triangle_bytes), NULL,
                   GL_STATIC_DRAW);
    gl->BufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)made.triangles, texels);
    gl->BufferSubData(GL_TEXTURE_BUFFER, (GLintptr)made.triangles, (GLsizeiptr)triangle_bytes,
                      mesh->triangles);
    free(texels);
    gl->GenTextures(1, &made.texture);
    gl->ActiveTexture(GL_TEXTURE0 + EW_MESH_UNIT);
    gl->BindTexture(GL_TEXTURE_BUFFER, made.texture);
    gl->TexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, made.buffer);
    ew_status status = ew_gl_check(gl, error);
    if (status == EW_OK) {
        *resident = made;
    } else {
        gl->DeleteTextures(1, &made.texture);
        gl->DeleteBuffers(1, &made.buffer);
    }
    return status;
}

static ew_gl_scene **link_to(ew_gl_device *device, const ew_raster_scene *scene)
{
    ew_gl_scene **link = &device->scenes;
    while (*link && (*link)->key != scene)
        link = &(*link)->next;
    return link;
}

ew_status ew_gl_mesh_of(ew_gl_mesh **resident, ew_gl_device *device, const ew_raster_scene *scene,
                        uint32_t mesh, ew_error *error)
{
    ew_gl_scene **link = link_to(device, scene);
    if (!*link)
        EW_ALLOCATED(*link, calloc(1, sizeof **link));
    ew_gl_scene *kept = *link;
    kept->key = scene;
    if (!kept->meshes) {
        EW_NEW_ZEROED(kept->meshes, &kept->arena, scene->model->mesh_count);
        kept->mesh_count = scene->model->mesh_count;
    }
    *resident = &kept->meshes[mesh];
    if ((*resident)->buffer)
        return EW_OK;
    return upload(*resident, device->gl, &scene->model->meshes[mesh], &kept->arena, error);
}

static void unlink_scene(ew_gl_scene **link)
{
    ew_gl_scene *kept = *link;
    *link = kept->next;
    ew_arena_free(&kept->arena);
    free(kept);
}

void ew_gl_forget_scene(ew_gl_device *device, const ew_raster_scene *scene)
{
    ew_gl_scene **link = link_to(device, scene);
    if (!*link)
        return;
    for (uint32_t m = 0; m < (*link)->mesh_count; m++) {
        const ew_gl_mesh *mesh = &(*link)->meshes[m];
        device->gl->DeleteTextures(1, &mesh->texture);
        device->gl->DeleteBuffers(1, &mesh->buffer);
        if (mesh->first_list)
            device->gl->DeleteLists(mesh->first_list, (GLsizei)mesh->run_count);
    }
    unlink_scene(link);
}

void ew_gl_device_free(ew_gl_device *device)
{
    while (device->scenes)
        unlink_scene(&device->scenes);
    ew_arena_free(&device->scratch);
    ew_gl_free(device->gl);
}
