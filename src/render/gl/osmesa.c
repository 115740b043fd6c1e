/* An OSMesa context, which is always in software. */
#include "render/gl/driver.h"

#ifdef HAVE_GL_OSMESA_H

#include <GL/osmesa.h>
#include <dlfcn.h>
#include <stdlib.h>

typedef struct {
    __typeof__(OSMesaCreateContextExt) *OSMesaCreateContextExt;
    __typeof__(OSMesaDestroyContext) *OSMesaDestroyContext;
    __typeof__(OSMesaMakeCurrent) *OSMesaMakeCurrent;
    __typeof__(OSMesaGetProcAddress) *OSMesaGetProcAddress;
    OSMesaContext context;
    uint32_t pixel; /* OSMesa insists on a buffer, though nothing is drawn into it */
} osmesa;

static void *osmesa_open(bool software)
{
    /* Never closed: LLVM does not survive being unloaded. */
    void *library = software ? dlopen("libOSMesa.so.8", RTLD_LAZY) : NULL;
    osmesa *mesa = library ? calloc(1, sizeof *mesa) : NULL;
    if (mesa && EW_FIND_SYMBOL(mesa, library, OSMesaCreateContextExt) &&
        EW_FIND_SYMBOL(mesa, library, OSMesaDestroyContext) &&
        EW_FIND_SYMBOL(mesa, library, OSMesaMakeCurrent) &&
        EW_FIND_SYMBOL(mesa, library, OSMesaGetProcAddress))
        mesa->context = mesa->OSMesaCreateContextExt(OSMESA_RGBA, 0, 0, 0, NULL);
    if (mesa && mesa->context)
        return mesa;
    free(mesa);
    return NULL;
}

static void osmesa_close(void *context)
{
    osmesa *mesa = context;
    mesa->OSMesaDestroyContext(mesa->context);
    free(mesa);
}

static bool osmesa_set_current(void *context, bool current)
{
    osmesa *mesa = context;
    return current ? mesa->OSMesaMakeCurrent(mesa->context, &mesa->pixel, GL_UNSIGNED_BYTE, 1, 1)
                   : mesa->OSMesaMakeCurrent(NULL, NULL, 0, 0, 0);
}

static ew_gl_function osmesa_find(void *context, const char *name)
{
    return ((osmesa *)context)->OSMesaGetProcAddress(name);
}

const ew_gl_driver ew_osmesa_driver = {"osmesa", osmesa_open, osmesa_close, osmesa_set_current,
                                       osmesa_find};

#else

const ew_gl_driver ew_osmesa_driver = {0};

#endif
