/* Hybrid rendering: the picture is rasterised with holes for its glass, and each thread has a beam
 * tracer to fill them. */
#include "render/passes/passes.h"
#include "render/refract/tracer.h"

#include <stdlib.h>

/* A solid counts as open if more than one in so many rays finds it so. */
#define RAYS_PER_LEAK 25

struct ew_refractor {
    ew_renderer *renderer;
    ew_optics optics;
    ew_glass_scene scene;
    ew_selection selection;
    bool has_scene;
    ew_vec3 mean_light;
    ew_tracer *tracers[EW_MAX_THREADS];
    ew_arena arenas[EW_MAX_THREADS]; /* which hold them */
};

static ew_status check_optics(const ew_optics *optics, ew_error *error)
{
    EW_TRY(ew_check_reserved(&optics->reserved, error));
    if (!(optics->ior == 0 || (optics->ior >= 1 && optics->ior <= EW_MAX_IOR)))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "an index of refraction is from 1 to %d",
                       EW_MAX_IOR);
    if (!(optics->dispersion <= EW_MAX_DISPERSION && optics->absorption >= 0 &&
          optics->absorption <= EW_MAX_ABSORPTION) ||
        optics->bounces < 1 || optics->bounces > EW_MAX_BOUNCES || optics->bands < 3 ||
        optics->bands > EW_MAX_BANDS || optics->beam_budget < 1 ||
        optics->beam_budget > EW_MAX_BEAM_BUDGET)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a value of the optics is out of its range");
    return EW_OK;
}

ew_status ew_refractor_new(ew_refractor **refractor, ew_renderer *renderer, const ew_optics *optics,
                           ew_error *error)
{
    EW_TRY(check_optics(optics, error));
    ew_refractor *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->renderer = renderer;
    made->optics = *optics;
    *refractor = made;
    return EW_OK;
}

static void drop_scene(ew_refractor *refractor)
{
    for (int t = 0; t < EW_MAX_THREADS; t++) {
        if (refractor->tracers[t])
            ew_arena_free(&refractor->tracers[t]->arena);
        ew_arena_free(&refractor->arenas[t]);
        refractor->tracers[t] = NULL;
    }
    ew_accel_free(&refractor->scene.accel);
    refractor->has_scene = false;
}

void ew_refractor_free(ew_refractor *refractor)
{
    if (!refractor)
        return;
    drop_scene(refractor);
    free(refractor);
}

/* A part's BLAS has the rounding of its first placement, so none is kept for another selection: a
 * picture would depend on those before it. */
static ew_status select_scene(ew_refractor *refractor, const ew_selection *selection,
                              ew_error *error)
{
    const ew_raster_scene *raster_scene;
    EW_TRY(ew_renderer_select(&raster_scene, refractor->renderer, selection, error));
    if (refractor->has_scene && !memcmp(selection, &refractor->selection, sizeof *selection))
        return EW_OK;
    drop_scene(refractor);
    EW_TRY(ew_glass_scene_build(&refractor->scene, raster_scene, &refractor->optics));
    if (refractor->scene.solid_count)
        refractor->mean_light = ew_environment_mean(refractor->optics.environment);
    refractor->selection = *selection;
    refractor->has_scene = true;
    return EW_OK;
}

static ew_status make_tracer(ew_refractor *refractor, uint32_t thread)
{
    ew_tracer *made;
    ew_arena *arena = &refractor->arenas[thread];
    EW_NEW_ZEROED(made, arena, 1);
    made->scene = &refractor->scene;
    made->optics = &refractor->optics;
    made->mean_light = refractor->mean_light;
    made->caster.scene = made->scene;
    EW_NEW(made->caster.visited, arena, made->scene->accel.object_count);
    EW_NEW_ZEROED(made->caster.is_visited, arena, made->scene->accel.object_count);
    refractor->tracers[thread] = made;
    return EW_OK;
}

static ew_status paint_tile(void *context, const ew_tile *tile, ew_error *error)
{
    ew_refractor *refractor = context;
    if (!refractor->tracers[tile->thread])
        EW_TRY(make_tracer(refractor, tile->thread));
    return ew_fill_holes(refractor->tracers[tile->thread], tile, error);
}

static void list_solid(ew_solid_list *list, const char *name)
{
    for (uint32_t i = 0; i < list->count && i < EW_REPORTED_SOLIDS; i++)
        if (!strcmp(list->names[i], name))
            return;
    if (list->count < EW_REPORTED_SOLIDS)
        list->names[list->count] = name;
    list->count++;
}

/* Leaves all counts at zero for the next picture. */
static ew_refraction_report take_report(ew_refractor *refractor)
{
    ew_refraction_report report = {refractor->scene.solid_count};
    for (int t = 0; t < EW_MAX_THREADS; t++) {
        if (!refractor->tracers[t])
            continue;
        ew_refraction_report *counts = &refractor->tracers[t]->counts;
        report.visited += counts->visited;
        report.culled += counts->culled;
        report.cut_short += counts->cut_short;
        report.redrawn += counts->redrawn;
        report.deepest = counts->deepest > report.deepest ? counts->deepest : report.deepest;
        *counts = (ew_refraction_report){0};
    }
    const ew_accel *accel = &refractor->scene.accel;
    for (size_t g = 0; g < accel->geometries.count; g++) {
        ew_shape *shape = accel->geometries.items[g]->user;
        if (!shape)
            continue;
        const ew_model *model = accel->list->model;
        const char *name = model->text + model->groups[accel->geometries.items[g]->group].name;
        if (atomic_exchange(&shape->leaked, 0) * RAYS_PER_LEAK >
            atomic_exchange(&shape->entered, 0))
            list_solid(&report.open, *name ? name : model->name);
        if (atomic_exchange(&shape->is_over_budget, false))
            list_solid(&report.over_budget, *name ? name : model->name);
    }
    return report;
}

static ew_status render(ew_image *image, ew_refractor *refractor, const ew_camera *camera,
                        const ew_selection *selection, const ew_render_style *style,
                        ew_error *error)
{
    EW_TRY(select_scene(refractor, selection, error));
    if (!refractor->scene.solid_count) {
        ew_render_style finer = ew_with_studio_samples(*style, camera);
        return ew_render_with_passes(image, refractor->renderer, camera, selection, &finer, error);
    }
    if (ew_model_widest_pass(refractor->scene.accel.list->model) > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "a mesh that is drawn in passes cannot be refracted or seen through glass");
    ew_render_hook hook = {ew_raster_view_default(), paint_tile, refractor};
    hook.view.glass = EW_GLASS_MASKED;
    return ew_render_hooked(image, refractor->renderer, camera, selection, style, &hook, error);
}

ew_status ew_render_refracted(ew_image *image, ew_refraction_report *report,
                              ew_refractor *refractor, const ew_camera *camera,
                              const ew_selection *selection, const ew_render_style *style,
                              ew_error *error)
{
    ew_status status = render(image, refractor, camera, selection, style, error);
    if (status == EW_OK)
        *report = take_report(refractor);
    else
        refractor->has_scene = false;
    if (status == EW_OVER_LIMIT && refractor->scene.accel.ray_triangle_count > EW_MAX_RAY_TRIANGLES)
        return EW_FAIL(error, status,
                       "what shows through its glass is over the limit of %d distinct triangles",
                       EW_MAX_RAY_TRIANGLES);
    return status;
}
