/* A context, and all that the back end keeps in it. These functions need it to be current.
 *
 * Row 0 of the framebuffer is the top of the picture, and its depths are reversed Z. */
#ifndef EW_RENDER_GL_DEVICE_H
#define EW_RENDER_GL_DEVICE_H

#include "render/gl/gl.h"
#include "render/visibility.h"

typedef enum {
    EW_PROGRAM_FACES,
    EW_PROGRAM_PEELED_FACES,
    EW_PROGRAM_EDGES,
    EW_PROGRAM_PAIRS,
    EW_PROGRAM_OUTLINES, /* of the stencil method */
    EW_PROGRAM_PAIR_CELLS,
    EW_PROGRAM_FARTHEST, /* reduces the depth buffer for occlusion culling */
    EW_PROGRAM_COUNT
} ew_program_kind;

/* Each texture stays bound to the unit of its number. */
typedef enum {
    EW_TEXTURE_NUMBERS, /* the colour buffer: which primitive is at each sample */
    EW_TEXTURE_DEPTH,   /* with the stencil */
    EW_TEXTURE_FARTHEST,
    EW_TEXTURE_FRONT_NUMBERS, /* of the layer to peel off */
    EW_TEXTURE_FRONT_DEPTH,
    EW_TEXTURE_COUNT,
    EW_MESH_UNIT = EW_TEXTURE_COUNT
} ew_texture_unit;

/* The locations of vertex attributes. The first is a vertex's, the last a call's, and the rest an
 * instance's. */
enum {
    EW_AT_POSITION,
    EW_AT_MODEL_VIEW,                   /* three rows, and the clip plane */
    EW_AT_PLACE = EW_AT_MODEL_VIEW + 4, /* in its list of draws */
    EW_AT_NUMBERING,                    /* the number for place 0, and what each place adds */
    EW_AT_COUNT
};

/* Bits of the stencil. */
enum {
    EW_STENCIL_MARK = 1, /* of a pair that shows, or of a sample that has its first face */
    EW_STENCIL_MASKED_OUT = 2
};

/* Samples by which the viewport is wider than what is drawn, on each side: half the widest line,
 * since OpenGL clips one of its own lines by its centre. */
#define EW_GL_MARGIN 260

#define EW_FARTHEST_BLOCK 4 /* samples along a side of a texel of EW_TEXTURE_FARTHEST */
#define EW_GL_TEXEL 16      /* bytes */

/* A mesh's one buffer holds a texel for each vertex, then for each edge, crease and pair in the
 * order of their runs, and then its triangles. */
typedef struct {
    GLuint buffer, texture;
    const uint32_t *first_lines; /* for each run, a texel */
    size_t triangles;            /* an offset in bytes */
    GLuint first_list;           /* of the stencil method: 0, or a display list for each run */
    uint32_t run_count;
} ew_gl_mesh;

typedef struct ew_gl_scene ew_gl_scene;

/* Zeroed but for `gl`, it is ready for use. */
typedef struct {
    ew_gl *gl;
    GLuint programs[EW_PROGRAM_COUNT], program;
    GLuint framebuffer, farthest_framebuffer, instance_buffer;
    struct {
        GLuint name;
        GLsizei width, height;
    } textures[EW_TEXTURE_COUNT];
    ew_gl_scene *scenes;
    ew_arena scratch;
    bool draws_pairs; /* it has drawn the known ones rightly */
} ew_gl_device;

void ew_gl_device_free(ew_gl_device *device); /* needs no current context */

/* Binds a framebuffer of at least that size, and puts all state back to OpenGL's defaults, but for
 * the scissor rectangle. */
ew_status ew_gl_begin(ew_gl_device *device, GLsizei width, GLsizei height, ew_rect scissor,
                      ew_error *error);

/* Gives a texture at least that size, and makes its unit the active one. */
void ew_gl_reserve_texture(ew_gl_device *device, ew_texture_unit unit, GLsizei width,
                           GLsizei height);

/* The pixels lie row by row, in the texture's own format. */
void ew_gl_write_texture(ew_gl_device *device, ew_texture_unit unit, ew_rect rect,
                         const void *pixels);

/* Uploads a mesh at its first use. */
ew_status ew_gl_mesh_of(ew_gl_mesh **resident, ew_gl_device *device, const ew_raster_scene *scene,
                        uint32_t mesh, ew_error *error);
void ew_gl_forget_scene(ew_gl_device *device, const ew_raster_scene *scene);

/* Makes a program current, compiling it at its first use. */
ew_status ew_gl_use(ew_gl_device *device, ew_program_kind kind, ew_error *error);

/* Every uniform is a vec4 or an array of them. One that the current program lacks is ignored. */
static inline void ew_gl_set(const ew_gl_device *device, const char *name, float x, float y,
                             float z, float w)
{
    device->gl->Uniform4f(device->gl->GetUniformLocation(device->program, name), x, y, z, w);
}

static inline void ew_gl_read(const ew_gl *gl, ew_rect rect, GLenum format, GLenum type, void *to)
{
    gl->ReadPixels(rect.left, rect.top, ew_rect_width(rect), ew_rect_height(rect), format, type,
                   to);
}

#endif
