/* Tries the drivers in turn for a context, queries its limits, and compiles programs. */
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

static GLint integer(const ew_gl *gl, GLenum name)
{
    GLint values[2] = {0};
    gl->GetIntegerv(name, values);
    return values[0];
}

static void find_limits(ew_gl *gl)
{
    GLint sides[4] = {integer(gl, GL_MAX_TEXTURE_SIZE), integer(gl, GL_MAX_RENDERBUFFER_SIZE)};
    GLfloat widths[2] = {0};
    gl->GetIntegerv(GL_MAX_VIEWPORT_DIMS, sides + 2);
    gl->GetFloatv(GL_ALIASED_LINE_WIDTH_RANGE, widths);
    gl->limits = (ew_gl_limits){sides[0], integer(gl, GL_MAX_TEXTURE_BUFFER_SIZE), widths[1]};
    for (size_t i = 1; i < EW_COUNT(sides); i++)
        gl->limits.side = sides[i] < gl->limits.side ? sides[i] : gl->limits.side;
}

/* A context that is too old leaves its name behind. */
static bool try_driver(ew_gl *gl, const ew_gl_driver *driver, bool software)
{
    gl->driver = driver;
    gl->is_software = software;
    gl->context = driver->open ? driver->open(software) : NULL;
    if (!gl->context)
        return false;
    if (driver->set_current(gl->context, true) && find_functions(gl)) {
        const GLubyte *renderer = gl->GetString(GL_RENDERER);
        snprintf(gl->name, sizeof gl->name, "%s: %s", driver->name,
                 renderer ? (const char *)renderer : "unknown");
        if (10 * integer(gl, GL_MAJOR_VERSION) + integer(gl, GL_MINOR_VERSION) >= 33) {
            find_limits(gl);
            return true;
        }
    }
    driver->set_current(gl->context, false);
    driver->close(gl->context);
    return false;
}

static ew_status explain_failure(const ew_gl *gl, ew_backend backend, ew_error *error)
{
    bool osmesa = backend != EW_BACKEND_EGL && ew_osmesa_driver.open;
    bool egl = backend != EW_BACKEND_OSMESA && ew_egl_driver.open;
    const char *wanted = backend == EW_BACKEND_OSMESA ? "OSMesa"
                         : backend == EW_BACKEND_EGL  ? "EGL"
                                                      : "OpenGL";
    if (*gl->name)
        return EW_FAIL(error, EW_UNAVAILABLE,
                       "cannot start %s: it must be version 3.3 or later (%s)", wanted, gl->name);
    if (!osmesa && !egl)
        return EW_FAIL(error, EW_UNAVAILABLE, "cannot start %s: Edgewise was built without it",
                       wanted);
    return EW_FAIL(error, EW_UNAVAILABLE, "cannot start %s: install %s%s%s", wanted,
                   osmesa ? "libosmesa6" : "", osmesa && egl ? ", or " : "",
                   egl ? "libegl1, libegl-mesa0 and libgl1-mesa-dri" : "");
}

ew_status ew_gl_new(ew_gl **gl, ew_backend backend, ew_error *error)
{
    EW_TRY(check_room(error));
    ew_gl *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    /* A GPU takes longer to start than most jobs take in software, so only `egl` tries it first. */
    bool software_first = backend != EW_BACKEND_EGL;
    if ((backend != EW_BACKEND_EGL && try_driver(made, &ew_osmesa_driver, true)) ||
        (backend != EW_BACKEND_OSMESA && (try_driver(made, &ew_egl_driver, software_first) ||
                                          try_driver(made, &ew_egl_driver, !software_first)))) {
        *gl = made;
        return EW_OK;
    }
    ew_status status = explain_failure(made, backend, error);
    free(made);
    return status;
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
