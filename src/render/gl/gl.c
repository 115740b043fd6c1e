/* Tries the drivers in turn for a context, and wraps the making of programs and framebuffers. */
#include "render/gl/driver.h"

#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* MiB of addresses: for Mesa and LLVM, and for the stacks of its threads. */
#define ROOM_TO_START 384
#define ROOM_FOR_A_CORE 16
#define MOST_MESA_CORES 32

/* Under `ulimit -v`, llvmpipe waits for ever on a thread that it could not start. */
static ew_status check_room(ew_error *error)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t mebibytes =
        ROOM_TO_START +
        ROOM_FOR_A_CORE * (size_t)(cores < MOST_MESA_CORES ? cores : MOST_MESA_CORES);
    void *room = mmap(NULL, mebibytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return EW_FAIL(error, EW_UNAVAILABLE,
                       "cannot start OpenGL: it needs %zu MiB of address space; see `ulimit -v`",
                       mebibytes);
    munmap(room, mebibytes << 20);
    return EW_OK;
}

static bool find_functions(ew_gl *gl)
{
    bool found = true;
#define FIND(name)                                                                                 \
    gl->name = (__typeof__(gl->name))gl->driver->find(gl->context, "gl" #name);                    \
    found &= gl->name != NULL;
    EW_GL_FUNCTIONS(FIND)
#undef FIND
    return found;
}

static bool is_recent_enough(const ew_gl *gl)
{
    GLint major = 0;
    gl->GetIntegerv(GL_MAJOR_VERSION, &major);
    return major >= 3;
}

static bool try_driver(ew_gl *gl, const ew_gl_driver *driver, bool software)
{
    gl->driver = driver;
    gl->context = driver->open ? driver->open(software) : NULL;
    if (!gl->context)
        return false;
    if (driver->set_current(gl->context, true) && find_functions(gl) && is_recent_enough(gl))
        return true;
    driver->set_current(gl->context, false);
    driver->close(gl->context);
    return false;
}

ew_status ew_gl_new(ew_gl **gl, ew_backend backend, ew_error *error)
{
    static const char *const advice[] = {
        [EW_BACKEND_AUTO] =
            "OpenGL: install libosmesa6, or libegl1, libegl-mesa0 and libgl1-mesa-dri",
        [EW_BACKEND_OSMESA] = "OSMesa: install libosmesa6",
        [EW_BACKEND_EGL] = "EGL: install libegl1, libegl-mesa0 and libgl1-mesa-dri",
    };
    if (backend >= EW_COUNT(advice))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such back end");
    EW_TRY(check_room(error));
    ew_gl *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    /* A GPU takes longer to start than most jobs take in software, so `auto` tries it last. */
    bool software_first = backend == EW_BACKEND_AUTO;
    if ((backend != EW_BACKEND_EGL && try_driver(made, &ew_osmesa_driver, true)) ||
        (backend != EW_BACKEND_OSMESA && (try_driver(made, &ew_egl_driver, software_first) ||
                                          try_driver(made, &ew_egl_driver, !software_first)))) {
        *gl = made;
        return EW_OK;
    }
    free(made);
    return EW_FAIL(error, EW_UNAVAILABLE, "cannot start %s", advice[backend]);
}

void ew_gl_free(ew_gl *gl)
{
    if (!gl)
        return;
    gl->driver->set_current(gl->context, false);
    gl->driver->close(gl->context);
    free(gl);
}

ew_status ew_gl_bind(ew_gl *gl, ew_error *error)
{
    return gl->driver->set_current(gl->context, true)
               ? EW_OK
               : EW_FAIL(error, EW_UNAVAILABLE, "cannot make the OpenGL context current");
}

void ew_gl_release(ew_gl *gl)
{
    gl->driver->set_current(gl->context, false);
}

ew_status ew_gl_check(const ew_gl *gl, ew_error *error)
{
    GLenum code = gl->GetError();
    if (code == GL_OUT_OF_MEMORY)
        return EW_NO_MEMORY;
    return code ? EW_FAIL(error, EW_UNAVAILABLE, "OpenGL failed with error 0x%04X", code) : EW_OK;
}

static ew_status attach_shader(const ew_gl *gl, GLuint program, GLenum kind, const char *preamble,
                               const char *text, ew_error *error)
{
    GLuint shader = gl->CreateShader(kind);
    gl->ShaderSource(shader, 2, (const char *[]){preamble, text}, NULL);
    gl->CompileShader(shader);
    GLint compiled = 0;
    char log[512] = "";
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl->GetShaderInfoLog(shader, sizeof log, NULL, log);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
    return compiled ? EW_OK : EW_FAIL(error, EW_UNAVAILABLE, "OpenGL refuses a shader: %s", log);
}

ew_status ew_gl_program(GLuint *program, const ew_gl *gl, const char *preamble, const char *vertex,
                        const char *fragment, ew_error *error)
{
    GLuint made = gl->CreateProgram();
    EW_TRY(attach_shader(gl, made, GL_VERTEX_SHADER, preamble, vertex, error));
    EW_TRY(attach_shader(gl, made, GL_FRAGMENT_SHADER, preamble, fragment, error));
    gl->LinkProgram(made);
    GLint linked = 0;
    gl->GetProgramiv(made, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[512] = "";
        gl->GetProgramInfoLog(made, sizeof log, NULL, log);
        return EW_FAIL(error, EW_UNAVAILABLE, "OpenGL refuses a program: %s", log);
    }
    *program = made;
    return EW_OK;
}

static GLuint attach_storage(const ew_gl *gl, GLenum attachment, GLenum format, GLsizei side)
{
    GLuint buffer;
    gl->GenRenderbuffers(1, &buffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, buffer);
    gl->RenderbufferStorage(GL_RENDERBUFFER, format, side, side);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
    return buffer;
}

ew_status ew_gl_target_new(ew_gl_target *target, const ew_gl *gl, GLsizei side, ew_error *error)
{
    gl->GenFramebuffers(1, &target->framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    target->color = attach_storage(gl, GL_COLOR_ATTACHMENT0, GL_RGBA8, side);
    target->depth_stencil =
        attach_storage(gl, GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, side);
    EW_TRY(ew_gl_check(gl, error));
    if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return EW_FAIL(error, EW_UNAVAILABLE, "OpenGL cannot draw into %d by %d pixels", side,
                       side);
    return EW_OK;
}
