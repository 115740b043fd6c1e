/* The way in. ew_render is ew_render_refracted with the default optics. That goes on to
 * passes/ if nothing refracts, and both have their tiles drawn by renderer.c. */
#include "render/renderer.h"

ew_status ew_render(ew_image *image, ew_renderer *renderer, const ew_camera *camera,
                    const ew_selection *selection, const ew_render_style *style, ew_error *error)
{
    ew_kept_refractor *kept = ew_renderer_refractor(renderer);
    if (!kept->refractor) {
        ew_optics optics = ew_optics_default();
        EW_TRY(ew_refractor_new(&kept->refractor, renderer, &optics, error));
        kept->free = ew_refractor_free;
    }
    ew_refraction_report report;
    return ew_render_refracted(image, &report, kept->refractor, camera, selection, style, error);
}
