/* Submits draw lists to OpenGL, into a target the size of a tile.
 *
 * Row 0 of the target is the top of the tile, and a vertex is (x, y, reversed Z) in samples. */
#ifndef EW_RENDER_GL_PIPELINE_H
#define EW_RENDER_GL_PIPELINE_H

#include "render/gl/gl.h"
#include "render/raster/draw_list.h"
#include "render/raster_scene.h"

/* The viewport reaches this far from the middle of the tile, so that OpenGL never has to clip. */
#define EW_VIEWPORT_REACH 2048

/* The ways in which a program differs from fixed-function OpenGL. */
enum {
    EW_PROGRAM_MAPPED = 1,
    EW_PROGRAM_SLICED = 2,
    EW_PROGRAM_PEELED = 4,
    EW_PROGRAM_LAYER = 8, /* alone: composites the peeled layers over the tile */
};

typedef struct {
    GLuint name;
    GLint slice, map_kind, last_peel; /* uniforms */
} ew_program;

typedef struct {
    GLuint framebuffer, glass, fronts[2], query;
} ew_depth_peeling;

typedef struct {
    ew_gl *gl;
    ew_gl_target target;
    ew_program programs[EW_PROGRAM_LAYER + 1];
    ew_depth_peeling peeling;
    const ew_raster_scene *raster_scene;
    GLuint *maps; /* textures, each made at its first use */
    size_t map_count;
} ew_gl_pipeline;

/* A depth slice holds reversed Z from `low` up to, but without, `high`. */
typedef struct {
    float low, high;
    bool is_all; /* there are no other slices */
} ew_depth_slice;

/* Fills a zeroed pipeline, and leaves its context current. */
ew_status ew_gl_pipeline_start(ew_gl_pipeline *pipeline, ew_backend backend, ew_error *error);
void ew_gl_pipeline_free(ew_gl_pipeline *pipeline);

/* Drops the textures of the last model. */
ew_status ew_gl_pipeline_set_scene(ew_gl_pipeline *pipeline, const ew_raster_scene *raster_scene);

/* Binds the target, and sets the viewport, the matrices and a depth test that keeps what is nearer
 * or as near, with blending, stencil and scissor off. */
void ew_gl_pipeline_reset(const ew_gl_pipeline *pipeline);

/* Opaque faces and lines, under whatever stencil and scissor are set. */
ew_status ew_gl_draw_opaque(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                            ew_depth_slice slice, ew_error *error);

/* Transparent faces, by depth peeling, over what is there. */
ew_status ew_gl_draw_transparent(ew_gl_pipeline *pipeline, const ew_draw_list *draw_list,
                                 ew_depth_slice slice, ew_error *error);

/* Makes a program current, compiling it at its first use. */
ew_status ew_gl_pipeline_use(const ew_program **program, ew_gl_pipeline *pipeline, unsigned kind,
                             ew_error *error);

/* Draws a stream with a program of that kind, mapped if the stream is. */
ew_status ew_gl_draw_stream(ew_gl_pipeline *pipeline, const ew_vertex_stream *stream, unsigned kind,
                            ew_depth_slice slice, bool last_peel, ew_error *error);

/* Binds a map, making it at its first use. Returns its texture, or NULL for a reflection map. */
const ew_decoded_texture *ew_gl_pipeline_bind_map(ew_gl_pipeline *pipeline, uint32_t map);

/* Makes a texture that is not filtered, and leaves it bound. */
GLuint ew_gl_pipeline_new_texture(const ew_gl *gl, GLint format, uint32_t width, uint32_t height,
                                  const void *pixels);

#endif
