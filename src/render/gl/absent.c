/* Stands in for this folder in a build with neither OSMesa nor EGL. */
#include "render/gl/backend.h"

static ew_status refuse(ew_error *error)
{
    return EW_FAIL(error, EW_UNAVAILABLE, "cannot start OpenGL: Edgewise was built without it");
}

ew_status ew_gl_rasteriser_new(ew_rasteriser **rasteriser, ew_backend backend, ew_error *error)
{
    (void)rasteriser, (void)backend;
    return refuse(error);
}

void ew_gl_rasteriser_free(ew_rasteriser *rasteriser)
{
    (void)rasteriser;
}

ew_status ew_gl_rasteriser_try(ew_rasteriser *rasteriser, ew_error *error)
{
    (void)rasteriser;
    return refuse(error);
}

ew_status ew_gl_rasteriser_name(const char **name, ew_rasteriser *rasteriser, ew_error *error)
{
    (void)name, (void)rasteriser;
    return refuse(error);
}

ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error)
{
    (void)check, (void)renderer, (void)model;
    return refuse(error);
}

ew_status ew_check_rasterisers(ew_rasteriser_check *check, ew_renderer *renderer,
                               const ew_model *model, ew_error *error)
{
    (void)check, (void)renderer, (void)model;
    return refuse(error);
}
