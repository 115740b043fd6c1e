/* The window-system bindings that can make a context without a display. */
#ifndef EW_RENDER_GL_DRIVER_H
#define EW_RENDER_GL_DRIVER_H

#include "render/gl/gl.h"

typedef void (*ew_gl_function)(void);

struct ew_gl_driver {
    const char *name;
    /* Opens a software rasteriser or else a GPU. Returns NULL if there is none here. */
    void *(*open)(bool software);
    void (*close)(void *context);
    bool (*set_current)(void *context, bool current); /* on this thread */
    ew_gl_function (*find)(void *context, const char *name);
};

extern const ew_gl_driver ew_osmesa_driver, ew_egl_driver;

/* Fills the member of a struct that is named like a function of a library. */
#define EW_FIND_SYMBOL(owner, library, name) (*(void **)&(owner)->name = dlsym(library, #name))

#endif
