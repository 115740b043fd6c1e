/* The renderer draws the picture with holes for its glass, and each of its threads has a tracer to
 * fill them. */
#include "render/refract/block.h"
#include "render/refract/environment.h"

#include <stdlib.h>

/* A solid counts as open if more than one in so many rays finds it so. */
#define RAYS_PER_LEAK 25

struct ew_refractor {
    ew_renderer *renderer;
    ew_optics optics;
    ew_world world;
    ew_selection selection;
    bool has_world;
    ew_vec3 mean_light;
    ew_tracer *tracers[EW_MAX_RENDER_THREADS];
    ew_arena arenas[EW_MAX_RENDER_THREADS]; /* which hold them */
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

static void drop_tracers(ew_refractor *refractor)
{
    for (int t = 0; t < EW_MAX_RENDER_THREADS; t++) {
        if (refractor->tracers[t]) {
            ew_arena_free(&refractor->tracers[t]->arena);
            ew_arena_free(&refractor->tracers[t]->redraw_arena);
        }
        ew_arena_free(&refractor->arenas[t]);
        refractor->tracers[t] = NULL;
    }
}

void ew_refractor_free(ew_refractor *refractor)
{
    if (!refractor)
        return;
    drop_tracers(refractor);
    ew_world_clear(&refractor->world);
    free(refractor);
}

static ew_status select_world(ew_refractor *refractor, const ew_selection *selection,
                              ew_error *error)
{
    const ew_stage *stage;
    EW_TRY(ew_renderer_stage(&stage, refractor->renderer, selection, error));
    if (refractor->has_world && !memcmp(selection, &refractor->selection, sizeof *selection))
        return EW_OK;
    refractor->has_world = false;
    drop_tracers(refractor);
    EW_TRY(ew_world_build(&refractor->world, stage, &refractor->optics, error));
    if (refractor->world.solid_count)
        refractor->mean_light = ew_environment_mean(refractor->optics.environment);
    refractor->selection = *selection;
    refractor->has_world = true;
    return EW_OK;
}

static ew_status make_tracer(ew_refractor *refractor, uint32_t thread)
{
    ew_tracer *made;
    EW_NEW_ZEROED(made, &refractor->arenas[thread], 1);
    made->world = &refractor->world;
    made->optics = &refractor->optics;
    made->srgb = ew_srgb_tables();
    made->mean_light = refractor->mean_light;
    EW_TRY(ew_caster_start(&made->caster, made->world, &refractor->arenas[thread]));
    refractor->tracers[thread] = made;
    return EW_OK;
}

static ew_status retouch(void *context, const ew_drawn_tile *tile, ew_error *error)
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
    ew_refraction_report report = {refractor->world.solid_count};
    for (int t = 0; t < EW_MAX_RENDER_THREADS; t++) {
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
    for (size_t k = 0; k < refractor->world.kinds.count; k++) {
        ew_kind *kind = refractor->world.kinds.items[k];
        if (atomic_exchange(&kind->leaked, 0) * RAYS_PER_LEAK > atomic_exchange(&kind->entered, 0))
            list_solid(&report.open, kind->name);
        if (atomic_exchange(&kind->is_over_budget, false))
            list_solid(&report.over_budget, kind->name);
    }
    return report;
}

ew_status ew_render_refracted(ew_image *image, ew_refraction_report *report,
                              ew_refractor *refractor, const ew_camera *camera,
                              const ew_selection *selection, const ew_render_style *style,
                              ew_error *error)
{
    EW_TRY(select_world(refractor, selection, error));
    if (refractor->world.solid_count && ew_model_widest_pass(refractor->world.stage->model) > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "a mesh that is drawn in passes cannot be refracted or seen through glass");
    ew_render_hook hook = {.context = refractor, .retouch = retouch};
    ew_status status =
        refractor->world.solid_count
            ? ew_render_hooked(image, refractor->renderer, camera, selection, style, &hook, error)
            : ew_render(image, refractor->renderer, camera, selection, style, error);
    if (status == EW_OK)
        *report = take_report(refractor);
    else
        refractor->has_world = false;
    return status;
}
