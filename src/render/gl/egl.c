/* A surfaceless EGL context, on a GPU or in software. */
#include "render/gl/driver.h"

#ifdef HAVE_EGL_EGL_H

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 32

typedef struct {
    PFNEGLGETPROCADDRESSPROC eglGetProcAddress;
    PFNEGLGETPLATFORMDISPLAYPROC eglGetPlatformDisplay;
    PFNEGLINITIALIZEPROC eglInitialize;
    PFNEGLBINDAPIPROC eglBindAPI;
    PFNEGLCREATECONTEXTPROC eglCreateContext;
    PFNEGLDESTROYCONTEXTPROC eglDestroyContext;
    PFNEGLMAKECURRENTPROC eglMakeCurrent;
    EGLDisplay display; /* shared by all contexts of the process, so never terminated */
    EGLContext context;
} egl;

static bool load_library(egl *state)
{
    void *library = dlopen("libEGL.so.1", RTLD_LAZY);
    return library && EW_FIND_SYMBOL(state, library, eglGetProcAddress) &&
           EW_FIND_SYMBOL(state, library, eglGetPlatformDisplay) &&
           EW_FIND_SYMBOL(state, library, eglInitialize) &&
           EW_FIND_SYMBOL(state, library, eglBindAPI) &&
           EW_FIND_SYMBOL(state, library, eglCreateContext) &&
           EW_FIND_SYMBOL(state, library, eglDestroyContext) &&
           EW_FIND_SYMBOL(state, library, eglMakeCurrent);
}

static bool try_display(egl *state, EGLenum platform, void *native)
{
    state->display = state->eglGetPlatformDisplay(platform, native, NULL);
    if (state->display && state->eglInitialize(state->display, NULL, NULL) &&
        state->eglBindAPI(EGL_OPENGL_API))
        state->context =
            state->eglCreateContext(state->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    return state->context != EGL_NO_CONTEXT;
}

static bool try_devices(egl *state, bool software)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)state->eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)state->eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!list || !describe || !list(MAX_DEVICES, devices, &count))
        return false;
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = describe(devices[i], EGL_EXTENSIONS);
        bool is_software = extensions && strstr(extensions, "EGL_MESA_device_software");
        if (is_software == software && try_display(state, EGL_PLATFORM_DEVICE_EXT, devices[i]))
            return true;
    }
    return false;
}

static void *egl_open(bool software)
{
    egl *state = calloc(1, sizeof *state);
    if (state && load_library(state) &&
        (try_devices(state, software) ||
         (software && try_display(state, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY))))
        return state;
    free(state);
    return NULL;
}

static void egl_close(void *context)
{
    egl *state = context;
    state->eglDestroyContext(state->display, state->context);
    free(state);
}

static bool egl_set_current(void *context, bool current)
{
    const egl *state = context;
    return state->eglBindAPI(EGL_OPENGL_API) &&
           state->eglMakeCurrent(state->display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                                 current ? state->context : EGL_NO_CONTEXT);
}

static ew_gl_function egl_find(void *context, const char *name)
{
    return ((egl *)context)->eglGetProcAddress(name);
}

const ew_gl_driver ew_egl_driver = {"egl", egl_open, egl_close, egl_set_current, egl_find};

#else

const ew_gl_driver ew_egl_driver = {0};

#endif
