#include "render/renderer.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
ew_status ew_refractor_new(ew_refractor **refractor, ew_renderer *renderer, const ew_optics *optics,
                           ew_error *error)
{
    *refractor = (ew_refractor *)renderer;
    return EW_OK;
}
void ew_refractor_free(ew_refractor *refractor)
{
}
ew_status ew_render_refracted(ew_image *image, ew_refraction_report *report,
                              ew_refractor *refractor, const ew_camera *camera,
                              const ew_selection *selection, const ew_render_style *style,
                              ew_error *error)
{
    *report = (ew_refraction_report){0};
    return ew_render_hooked(image, (ew_renderer *)refractor, camera, selection, style, NULL, error);
}
