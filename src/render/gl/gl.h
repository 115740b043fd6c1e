/* An OpenGL 3 compatibility context with no display. Its library is loaded at first use. */
#ifndef EW_RENDER_GL_GL_H
#define EW_RENDER_GL_GL_H

#include "base/status.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

/* clang-format off */
#define EW_GL_FUNCTIONS(X)                                                                         \
    X(ActiveTexture) X(AttachShader) X(Begin) X(BeginQuery) X(BindFramebuffer) X(BindRenderbuffer) \
    X(BindTexture) X(BlendEquationi) X(BlendFunc) X(CallList) X(CheckFramebufferStatus) X(Clear)   \
    X(ClearBufferfv) X(ClearColor) X(ClearDepth) X(ClientActiveTexture) X(ClipPlane) X(Color4ub)   \
    X(ColorMask) X(ColorPointer) X(CompileShader) X(CreateProgram) X(CreateShader) X(CullFace)     \
    X(DeleteLists) X(DeleteShader) X(DeleteTextures) X(DepthFunc) X(DepthMask) X(Disable)          \
    X(DisableClientState) X(DrawArrays) X(DrawBuffers) X(EdgeFlag) X(Enable) X(EnableClientState)  \
    X(End) X(EndList) X(EndQuery) X(Flush) X(FramebufferRenderbuffer) X(FramebufferTexture2D)      \
    X(GenerateMipmap) X(GenFramebuffers) X(GenLists) X(GenQueries) X(GenRenderbuffers)             \
    X(GenTextures) X(GetError) X(GetIntegerv) X(GetProgramInfoLog) X(GetProgramiv)                 \
    X(GetQueryObjectuiv) X(GetShaderInfoLog) X(GetShaderiv) X(GetUniformLocation) X(LineWidth)     \
    X(LinkProgram) X(LoadIdentity) X(LoadMatrixf) X(MatrixMode) X(NewList) X(PolygonMode)          \
    X(ReadPixels) X(RenderbufferStorage) X(Scissor) X(ShaderSource) X(StencilFunc) X(StencilMask)  \
    X(StencilOp) X(TexCoordPointer) X(TexImage2D) X(TexParameteri) X(Uniform1i) X(Uniform2f)       \
    X(Uniform4f) X(UseProgram) X(Vertex3f) X(VertexPointer) X(Viewport)
/* clang-format on */

typedef struct ew_gl_driver ew_gl_driver;

/* glClear is gl->Clear, and so on. */
typedef struct {
#define EW_GL_POINTER(name) __typeof__(gl##name) *name;
    EW_GL_FUNCTIONS(EW_GL_POINTER)
#undef EW_GL_POINTER
    const ew_gl_driver *driver;
    void *context;
} ew_gl;

/* The new context is current on this thread. It draws only into targets. */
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

/* A square framebuffer object: RGBA8 colour, 24 bits of depth and 8 of stencil. */
typedef struct {
    GLuint framebuffer, color, depth_stencil;
} ew_gl_target;

/* Leaves the new target bound. */
ew_status ew_gl_target_new(ew_gl_target *target, const ew_gl *gl, GLsizei side, ew_error *error);

#endif
