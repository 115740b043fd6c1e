/* Between OpenGL's planes and visibility buffers. The numbers that a tile has are sorted, which
 * groups its primitives by draw, and each is then replaced by its rank. */
#include "base/sort.h"
#include "render/gl/layer.h"

/* What is copied: a rectangle from the tile's top left, and where that is in the planes. */
typedef struct {
    ew_visibility_buffer *buffer;
    const ew_gl_planes *planes;
    ew_rect rect;
    size_t first, stride;
} copying;

typedef EW_LIST(ew_keyed) sightings;

static size_t start_of_row(const copying *at, int32_t y)
{
    return at->first + (size_t)(y - at->rect.top) * at->stride;
}

/* A layer that was drawn for a whole region knows nothing of the job's mask and other buffers. */
static bool is_let_through(const ew_fill_job *job, size_t sample, float depth)
{
    return (!job->mask || job->mask[sample]) && (!job->front || job->front->faces[sample]) &&
           (job->kind != EW_LAYER_TRANSPARENT || job->opaque->is_empty ||
            depth >= job->opaque->face_depth[sample]);
}

/* Copies numbers to a plane of the buffer as places in a list, from 1. A number that the sample to
 * the left or above has too is not listed again. The low `shift` bits are kept as they are. */
static ew_status list_numbers(int32_t *plane, sightings *seen, const copying *at,
                              const uint32_t *numbers, int shift)
{
    int32_t places[EW_TILE_SIDE] = {0}; /* of the row above */
    for (int32_t y = at->rect.top; y < at->rect.bottom; y++) {
        size_t from = start_of_row(at, y);
        EW_RESERVE(*seen, &at->buffer->arena, EW_TILE_SIDE);
        int32_t place = 0;
        for (int32_t x = at->rect.left; x < at->rect.right; x++, from++) {
            uint32_t key = numbers[from] >> shift;
            size_t to = EW_SAMPLE_INDEX(x, y);
            if (!key || !is_let_through(&at->buffer->job, to, at->planes->depth[from]))
                continue;
            if (!place || seen->items[place - 1].key != key)
                place = places[x];
            if (!place || seen->items[place - 1].key != key) {
                place = (int32_t)seen->count + 1;
                seen->items[seen->count++] = (ew_keyed){key, (uint32_t)place};
            }
            places[x] = place;
            plane[to] = place << shift | (int32_t)(numbers[from] - (key << shift));
        }
    }
    return EW_OK;
}

/* The primitives of one run of one instance. */
typedef struct {
    uint32_t number;
    ew_range triangles;
} numbered_run;

/* Starts the buffer's record of the run that has a number, unless none has. */
static ew_status add_record(numbered_run *found, ew_visibility_buffer *buffer,
                            const ew_gl_plan *plan, const ew_gl_draws *draws, uint32_t number)
{
    const ew_gl_draw *draw = ew_gl_draw_of(draws, number);
    uint32_t index = draw ? (number - draw->number) / draw->triangles.count : 0;
    if (!draw || index >= draw->places.count)
        return EW_UNAVAILABLE;
    *found = (numbered_run){draw->number + index * draw->triangles.count, draw->triangles};
    ew_draw_record record = {ew_gl_item_at(plan, draws, draw->places.first + index)->instance,
                             draw->run};
    if (draws == &plan->lines)
        EW_PUSH(buffer->line_draws, &buffer->arena, record);
    else
        EW_PUSH(buffer->face_draws, &buffer->arena, record);
    return EW_OK;
}

static ew_status add_primitive(ew_visibility_buffer *buffer, const ew_gl_plan *plan,
                               const ew_gl_draws *draws, numbered_run *last, uint32_t number)
{
    if (number - last->number >= last->triangles.count)
        EW_TRY(add_record(last, buffer, plan, draws, number));
    if (draws == &plan->lines)
        return EW_OK;
    EW_PUSH(buffer->triangles, &buffer->arena, last->triangles.first + (number - last->number));
    buffer->face_draws.items[buffer->face_draws.count - 1].end = (uint32_t)buffer->triangles.count;
    return EW_OK;
}

static ew_status copy_numbers(const copying *at, const uint32_t *numbers, const ew_gl_plan *plan,
                              const ew_gl_draws *draws)
{
    bool are_lines = draws == &plan->lines;
    ew_visibility_buffer *buffer = at->buffer;
    int32_t *plane = are_lines ? buffer->lines : buffer->faces, *ranks, rank = 0;
    int shift = are_lines ? 8 : 0;
    sightings seen = {0};
    EW_TRY(list_numbers(plane, &seen, at, numbers, shift));
    EW_NEW_ZEROED(ranks, &buffer->arena, seen.count + 1);
    EW_TRY(ew_sort_keyed(seen.items, seen.count, &buffer->arena));
    numbered_run last = {0};
    for (size_t i = 0; i < seen.count; i++) {
        if (!i || seen.items[i].key != seen.items[i - 1].key) {
            EW_TRY(add_primitive(buffer, plan, draws, &last, seen.items[i].key));
            rank++;
        }
        ranks[seen.items[i].value] = rank;
    }
    for (int32_t y = at->rect.top; seen.count && y < at->rect.bottom; y++)
        for (int32_t x = at->rect.left; x < at->rect.right; x++) {
            int32_t *sample = &plane[EW_SAMPLE_INDEX(x, y)];
            *sample = ranks[*sample >> shift] << shift | (*sample & ((1 << shift) - 1));
        }
    return EW_OK;
}

static void copy_depths(const copying *at)
{
    ew_visibility_buffer *buffer = at->buffer;
    const ew_gl_planes *planes = at->planes;
    for (int32_t y = at->rect.top; y < at->rect.bottom; y++) {
        size_t from = start_of_row(at, y);
        for (int32_t x = at->rect.left; x < at->rect.right; x++, from++) {
            size_t to = EW_SAMPLE_INDEX(x, y);
            if (!buffer->faces[to] && !buffer->lines[to])
                continue;
            buffer->depth[to] = planes->depth[from];
            if (buffer->job.kind == EW_LAYER_OPAQUE)
                buffer->face_depth[to] = planes->face_depth[from];
            else
                buffer->order[to] = (int32_t)planes->faces[from];
        }
    }
}

static ew_status copy_planes(const copying *at, const ew_gl_plan *plan)
{
    ew_visibility_buffer *buffer = at->buffer;
    ew_visibility_buffer_clear(buffer);
    EW_TRY(copy_numbers(at, at->planes->faces, plan, ew_gl_faces_of(plan, buffer->job.kind)));
    if (at->planes->lines)
        EW_TRY(copy_numbers(at, at->planes->lines, plan, &plan->lines));
    buffer->is_empty = !buffer->triangles.count && !buffer->line_draws.count;
    if (!buffer->is_empty)
        copy_depths(at);
    return EW_OK;
}

ew_status ew_gl_planes_to_buffer(ew_visibility_buffer *buffer, const ew_gl_planes *planes,
                                 const ew_gl_plan *plan, ew_error *error)
{
    ew_rect from = ew_rect_relative(planes->rect, buffer->job.tile);
    copying at = {buffer, planes, ew_rect_intersect(from, buffer->job.window),
                  .stride = (size_t)ew_rect_width(from)};
    if (ew_rect_is_empty(at.rect))
        return EW_OK;
    at.first = (size_t)(at.rect.top - from.top) * at.stride + (size_t)(at.rect.left - from.left);
    ew_status status = copy_planes(&at, plan);
    if (status == EW_UNAVAILABLE)
        return EW_FAIL(error, status,
                       "the OpenGL driver is faulty: it draws primitives that it was not given");
    return status;
}

ew_status ew_gl_take_front_and_mask(ew_gl_layer_job *job, ew_visibility_buffer *buffer)
{
    const ew_fill_job *given = &buffer->job;
    size_t area = ew_rect_area(job->window), to = 0;
    ew_gl_planes *front = NULL;
    ew_gl_depth_stencil *mask = NULL;
    if (given->front) {
        EW_NEW_ZEROED(front, &buffer->arena, 1);
        EW_NEW(front->faces, &buffer->arena, area);
        EW_NEW(front->depth, &buffer->arena, area);
    }
    if (given->mask)
        EW_NEW_ZEROED(mask, &buffer->arena, area);
    ew_rect rect = ew_rect_relative(job->window, given->tile);
    for (int32_t y = rect.top; (front || mask) && y < rect.bottom; y++)
        for (int32_t x = rect.left; x < rect.right; x++, to++) {
            size_t from = EW_SAMPLE_INDEX(x, y);
            if (front) {
                front->faces[to] = given->front->faces[from] ? given->front->order[from] : 0;
                front->depth[to] = given->front->depth[from];
            }
            /* The depth lets occlusion culling drop what is wholly masked out. */
            if (mask && !given->mask[from])
                mask[to] = (ew_gl_depth_stencil){1, EW_STENCIL_MASKED_OUT};
        }
    job->front = front;
    job->mask = mask;
    return EW_OK;
}
