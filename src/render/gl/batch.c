/* Stream compaction on all threads: instances are occlusion-culled, a prefix sum gives a slot to
 * each that is left, and those get their matrices. The other threads would only be waiting for the
 * layer. */
#include "render/gl/batch.h"

/* Culling pays when more primitives are left than one for so many samples. */
#define SAMPLES_A_PRIMITIVE 16

bool ew_gl_may_show(const ew_gl_batch *batch, const ew_gl_draws *draws, size_t place)
{
    const ew_gl_plan *plan = batch->job->plan;
    const ew_screen_bounds *item = ew_gl_item_at(plan, draws, place);
    ew_rect window = batch->job->window, rect = ew_rect_intersect(item->rect, window);
    if (ew_rect_is_empty(rect) || !batch->farthest)
        return !ew_rect_is_empty(rect);
    /* OpenGL rounds otherwise than the bounds did. */
    float nearest = item->reversed_z + (1 + fabsf(plan->visible->viewport->offset)) * 0x1p-20f;
    size_t columns = (size_t)(ew_rect_width(window) + EW_FARTHEST_BLOCK - 1) / EW_FARTHEST_BLOCK;
    rect = ew_rect_cells(ew_rect_relative(rect, window), EW_FARTHEST_BLOCK);
    for (int32_t y = rect.top; y < rect.bottom; y++)
        for (int32_t x = rect.left; x < rect.right; x++)
            if (!(batch->farthest[y * columns + x] > nearest))
                return true;
    return false;
}

static size_t count_primitives(const ew_gl_plan *plan, const ew_gl_draws *draws,
                               const ew_gl_draw *draw)
{
    const ew_run *run = &plan->visible->raster_scene->model->meshes[draw->mesh].runs[draw->run];
    return draws == &plan->lines ? (size_t)run->edges.count + run->creases.count + run->pairs.count
                                 : draw->triangles.count;
}

bool ew_gl_culling_pays(const ew_gl_batch *batch, const ew_gl_draws *draws, size_t first)
{
    const ew_gl_plan *plan = batch->job->plan;
    size_t needed = ew_rect_area(batch->job->window) / SAMPLES_A_PRIMITIVE, left = 0;
    for (size_t i = first; i < draws->count && plan->visible->count > 1; i++) {
        const ew_gl_draw *draw = &draws->items[i];
        size_t each = count_primitives(plan, draws, draw);
        for (size_t place = draw->places.first; place < ew_gl_end_of(draw); place++)
            if (ew_gl_may_show(batch, draws, place) && (left += each) > needed)
                return true;
    }
    return false;
}

ew_gl_instance ew_gl_instance_at(const ew_gl_plan *plan, const ew_gl_draws *draws, size_t place)
{
    const ew_instance *all = plan->visible->raster_scene->list.items;
    return (ew_gl_instance){
        ew_model_view_of(plan->visible, &all[ew_gl_item_at(plan, draws, place)->instance]),
        (uint32_t)place};
}

static ew_status cull_some(void *context, size_t first, size_t end)
{
    const ew_gl_batch *batch = context;
    for (size_t i = first; i < end; i++)
        batch->slots[i + 1] = ew_gl_may_show(batch, batch->draws, batch->first + i);
    return EW_OK;
}

static ew_status place_some(void *context, size_t first, size_t end)
{
    const ew_gl_batch *batch = context;
    for (size_t i = first; i < end; i++)
        if (batch->slots[i + 1] > batch->slots[i])
            batch->instances[batch->slots[i]] =
                ew_gl_instance_at(batch->job->plan, batch->draws, batch->first + i);
    return EW_OK;
}

ew_status ew_gl_batch_start(ew_gl_batch *batch, const ew_gl_layer_job *job, ew_arena *arena)
{
    size_t count = job->plan->visible->count, most = count < EW_GL_BATCH ? count : EW_GL_BATCH;
    *batch = (ew_gl_batch){job};
    EW_NEW(batch->slots, arena, most + 1);
    EW_NEW(batch->instances, arena, most);
    return EW_OK;
}

ew_status ew_gl_batch_fill(ew_gl_batch *batch, const ew_gl_draws *draws, uint32_t first,
                           uint32_t end)
{
    const ew_visible_set *visible = batch->job->plan->visible;
    uint32_t count = end - first < EW_GL_BATCH ? end - first : EW_GL_BATCH;
    batch->draws = draws;
    batch->first = first;
    batch->end = first + count;
    EW_TRY(ew_visible_set_run(visible, cull_some, batch, count));
    batch->slots[0] = 0;
    for (size_t i = 0; i < count; i++)
        batch->slots[i + 1] += batch->slots[i];
    batch->count = batch->slots[count];
    return ew_visible_set_run(visible, place_some, batch, count);
}

ew_range ew_gl_batch_share(const ew_gl_batch *batch, const ew_gl_draw *draw)
{
    uint32_t first = draw->places.first > batch->first ? draw->places.first : batch->first;
    uint32_t end = ew_gl_end_of(draw) < batch->end ? ew_gl_end_of(draw) : batch->end;
    uint32_t slot = batch->slots[first - batch->first];
    return (ew_range){slot, batch->slots[end - batch->first] - slot};
}
