#include "render/visibility.h"

#include <assert.h>

ew_affine ew_tile_projection(const ew_fill_job *job, const ew_affine *to_eye)
{
    const ew_viewport *viewport = job->visible->viewport;
    float x = 0.5f * viewport->width - job->tile.left, y = 0.5f * viewport->height - job->tile.top;
    float focal = viewport->focal;
    ew_affine flat = {{{focal, 0, 0, x}, {0, -focal, 0, y}, {0, 0, 0, 1}}};
    ew_affine deep = {{{focal, 0, -x, 0}, {0, -focal, -y, 0}, {0, 0, -1, 0}}};
    return ew_affine_multiply(viewport->camera.ortho ? &flat : &deep, to_eye);
}

ew_status ew_visibility_buffer_new(ew_visibility_buffer **buffer, ew_arena *arena)
{
    char *bytes;
    EW_NEW(bytes, arena, sizeof **buffer + _Alignof(ew_visibility_buffer));
    *buffer = ew_align_up(bytes, _Alignof(ew_visibility_buffer));
    (*buffer)->arena = (ew_arena){0};
    return EW_OK;
}

void ew_visibility_buffer_start(ew_visibility_buffer *buffer, const ew_fill_job *job)
{
    assert(job->window.left >= 0 && job->window.right <= EW_TILE_SIDE);
    assert(job->window.top >= 0 && job->window.bottom <= EW_TILE_SIDE);
    buffer->job = *job;
    buffer->is_empty = true;
    buffer->transparent = (ew_rect){0};
    memset(&buffer->triangles, 0, sizeof buffer->triangles);
    memset(&buffer->face_draws, 0, sizeof buffer->face_draws);
    memset(&buffer->line_draws, 0, sizeof buffer->line_draws);
    ew_arena_reset(&buffer->arena);
}

void ew_visibility_buffer_clear(ew_visibility_buffer *buffer)
{
    int32_t factor = buffer->job.visible->viewport->factor, most = EW_TILE_SIDE / 4;
    ew_rect blocks = ew_rect_scale(ew_rect_cells(buffer->job.window, 4 * (uint32_t)factor), factor);
    blocks = ew_rect_intersect(blocks, (ew_rect){0, 0, most, most});
    size_t size = (size_t)(blocks.right - blocks.left) * EW_BLOCK * sizeof(float);
    for (int32_t row = blocks.top; row < blocks.bottom; row++) {
        size_t first = ew_block_index(blocks.left, row);
        memset(&buffer->depth[first], 0, size);
        memset(&buffer->faces[first], 0, size);
        memset(&buffer->lines[first], 0, size);
    }
    buffer->is_empty = false;
}

const ew_draw_record *ew_face_draw(const ew_visibility_buffer *buffer, int32_t face)
{
    assert(face > 0 && (size_t)face <= buffer->triangles.count);
    const ew_draw_record *draw = buffer->face_draws.items;
    for (size_t count = buffer->face_draws.count; count > 1; count -= count / 2)
        draw += draw[count / 2 - 1].end < (uint32_t)face ? count / 2 : 0;
    return draw;
}
