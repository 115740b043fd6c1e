/* An OpenGL 3.3 compatibility context with no display. Its library is loaded at first use. */
#ifndef EW_RENDER_GL_GL_H
#define EW_RENDER_GL_GL_H

#include "base/status.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

/* clang-format off */
#define EW_GL_FUNCTIONS(X)                                                                         \
    X(ActiveTexture) X(AttachShader) X(Begin) X(BindBuffer) X(BindFramebuffer) X(BindTexture)      \
    X(BufferData) X(BufferSubData) X(CallList) X(CheckFramebufferStatus) X(Clear)                  \
    X(ClearBufferuiv) X(ClearDepth) X(ColorMask) X(CompileShader) X(CreateProgram) X(CreateShader) \
    X(CullFace) X(DeleteBuffers) X(DeleteLists) X(DeleteShader) X(DeleteTextures) X(DepthFunc)     \
    X(DepthMask) X(Disable) X(DisableClientState) X(DisableVertexAttribArray) X(DrawArrays)        \
    X(DrawArraysInstanced) X(DrawElementsInstanced) X(EdgeFlag) X(EdgeFlagPointer) X(Enable)       \
    X(EnableClientState) X(EnableVertexAttribArray) X(End) X(EndList) X(FramebufferTexture2D)      \
    X(GenBuffers) X(GenFramebuffers) X(GenLists) X(GenTextures) X(GetError) X(GetFloatv)           \
    X(GetIntegerv) X(GetProgramInfoLog) X(GetProgramiv) X(GetShaderInfoLog) X(GetShaderiv)         \
    X(GetString) X(GetUniformLocation) X(LineWidth) X(LinkProgram) X(MapBuffer) X(NewList)         \
    X(PolygonMode) X(ReadPixels) X(Scissor) X(ShaderSource) X(StencilFunc) X(StencilMask)          \
    X(StencilOp) X(TexBuffer) X(TexImage2D) X(TexParameteri) X(TexSubImage2D) X(Uniform1i)         \
    X(Uniform4f) X(Uniform4fv) X(UseProgram) X(Vertex3f) X(VertexAttrib4fv) X(VertexAttribDivisor) \
    X(VertexAttribI2ui) X(VertexAttribIPointer) X(VertexAttribPointer) X(Viewport)
/* clang-format on */

typedef struct ew_gl_driver ew_gl_driver;

typedef struct {
    GLint side;        /* of a texture, a framebuffer and the viewport */
    GLint texels;      /* of a buffer texture */
    float widest_line; /* of OpenGL's own lines */
} ew_gl_limits;

/* glClear is gl->Clear, and so on. */
typedef struct {
#define EW_GL_POINTER(name) __typeof__(gl##name) *name;
    EW_GL_FUNCTIONS(EW_GL_POINTER)
#undef EW_GL_POINTER
    const ew_gl_driver *driver;
    void *context;
    char name[256]; /* of the driver, and then GL_RENDERER */
    bool is_software;
    ew_gl_limits limits;
} ew_gl;

/* The new context is current on this thread. It draws only into framebuffer objects. */
ew_status ew_gl_new(ew_gl **gl, ew_backend backend, ew_error *error);
void ew_gl_free(ew_gl *gl); /* with all that was made in it */

/* A context is released before another thread, or another context on this one, is used. */
ew_status ew_gl_bind(ew_gl *gl, ew_error *error);
void ew_gl_release(ew_gl *gl);

/* Fails if any call has failed since the last check. */
ew_status ew_gl_check(const ew_gl *gl, ew_error *error);

/* Each shader is the preamble followed by its own text. */
ew_status ew_gl_program(GLuint *program, const ew_gl *gl, const char *preamble, const char *vertex,
                        const char *fragment, ew_error *error);

/* OpenGL takes an offset in a bound buffer as a pointer. */
static inline void *ew_gl_offset(size_t bytes)
{
    return (void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
