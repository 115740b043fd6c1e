/* Bakes a plan's meshes on many threads, ahead of the pass that builds the model in order. Each
 * thread has a builder of its own. A mesh that fails or makes a note there is left to that pass, so
 * the model is the same for any number of threads. */
#include "read/ldraw/plan.h"

/* Fewer faces and lines are baked in about the time that it takes to start threads. */
#define LEAST_PRIMITIVES 4000

typedef struct {
    ew_builder builder;
    ew_arena scratch;
} baker;

typedef struct {
    const ew_plan *plan;
    EW_LIST(ew_planned_placement *) meshes;
    baker bakers[EW_MAX_THREADS];
} bakery;

static ew_status bake_one(void *context, size_t index, int thread)
{
    bakery *work = context;
    baker *own = &work->bakers[thread];
    if (!own->builder.model)
        EW_TRY(ew_builder_start(&own->builder, ""));
    ew_error ignored;
    ew_source source = *work->plan->source;
    source.error = &ignored;
    ew_plan plan = {&source, work->plan->from, &own->builder,
                    .baking = thread ? &own->scratch : work->plan->baking};
    size_t notes = own->builder.notes.count;
    ew_mesh *mesh;
    EW_NEW(mesh, own->builder.arena, 1);
    EW_TRY(ew_bake_slices(mesh, &plan, work->meshes.items[index]->slices));
    if (own->builder.notes.count == notes)
        work->meshes.items[index]->baked = mesh;
    return EW_OK;
}

ew_status ew_bake_in_parallel(const ew_plan *plan)
{
    int threads = plan->from->parsed_files->threads;
    if (threads < 2 || plan->primitives < LEAST_PRIMITIVES)
        return EW_OK;
    bakery *work;
    EW_NEW_ZEROED(work, plan->scratch, 1);
    work->plan = plan;
    for (size_t v = 0; v < plan->variants.count; v++) {
        const ew_variant *variant = plan->variants.items[v];
        for (size_t i = 0; i < variant->placements.count; i++)
            if (variant->placements.items[i].slices)
                EW_PUSH(work->meshes, plan->scratch, &variant->placements.items[i]);
    }
    (void)ew_run_tasks(bake_one, work, work->meshes.count, threads);
    for (baker *each = work->bakers; each < work->bakers + EW_MAX_THREADS; each++) {
        ew_arena_free(&each->scratch);
        if (each->builder.model)
            ew_model_adopt(plan->builder->model, each->builder.model);
    }
    return EW_OK;
}
