/* The window-system bindings that can make a context without a display. */
#ifndef EW_RENDER_GL_DRIVER_H
#define EW_RENDER_GL_DRIVER_H

#include "render/gl/gl.h"

typedef void (*ew_gl_function)(void);

struct ew_gl_driver {
    /* Returns NULL if the driver does not work here. */
    void *(*open)(void);
    void (*close)(void *context);
    bool (*bind)(void *context);
    void (*release)(void *context);
    ew_gl_function (*find)(void *context, const char *name);
};

extern const ew_gl_driver ew_osmesa_driver, ew_egl_hardware_driver, ew_egl_software_driver;

/* Fills the member of a struct that is named like a function of a library. */
#define EW_FIND_SYMBOL(owner, library, name) (*(void **)&(owner)->name = dlsym(library, #name))

#endif
