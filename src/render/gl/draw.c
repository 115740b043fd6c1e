/* Draws a layer by instanced calls. Between waves, the depth buffer is reduced to the farthest
 * depth of each block and read back, and instances that lie behind that are left out. That costs a
 * few small readbacks, where occlusion queries would cost a call for each instance. */
#include "render/gl/batch.h"
#include "render/gl/stencil_pairs.h"

typedef struct {
    ew_gl_device *device;
    const ew_gl *gl;
    const ew_gl_layer_job *job;
    const ew_visible_set *visible;
    ew_rect scissor;
    ew_error *error;
    ew_gl_batch batch;
} drawing;

static const ew_mesh *source_of(const drawing *at, const ew_gl_draw *draw)
{
    return &at->visible->raster_scene->model->meshes[draw->mesh];
}

/* ---- The view ---- */

static void set_viewport(const drawing *at)
{
    at->gl->Viewport(-EW_GL_MARGIN, -EW_GL_MARGIN, ew_rect_width(at->job->frame) + 2 * EW_GL_MARGIN,
                     ew_rect_height(at->job->frame) + 2 * EW_GL_MARGIN);
    at->gl->Scissor(at->scissor.left, at->scissor.top, ew_rect_width(at->scissor),
                    ew_rect_height(at->scissor));
}

/* OpenGL clips at the near plane only. The far one is a bound of the slice. */
static ew_status use_program(const drawing *at, ew_program_kind kind)
{
    const ew_gl_device *device = at->device;
    const ew_viewport *viewport = at->visible->viewport;
    const ew_camera *camera = &viewport->camera;
    ew_rect frame = at->job->frame;
    uint32_t slice = at->job->slice;
    EW_TRY(ew_gl_use(at->device, kind, at->error));
    ew_gl_set(device, "lens", 0.5f * (viewport->width - frame.left - frame.right),
              0.5f * (viewport->height - frame.top - frame.bottom), viewport->focal,
              !camera->ortho);
    ew_gl_set(device, "reach", 0.5f * ew_rect_width(frame) + EW_GL_MARGIN,
              0.5f * ew_rect_height(frame) + EW_GL_MARGIN, camera->near, camera->far);
    float range = camera->far - camera->near;
    if (camera->ortho)
        ew_gl_set(device, "z_map", viewport->gain, viewport->offset, 1 / range,
                  -1 - camera->near / range);
    else
        ew_gl_set(device, "z_map", viewport->offset, viewport->gain, 1, -2 * camera->near);
    ew_gl_set(
        device, "slice",
        ew_max(ew_reversed_z(viewport, camera->far), slice == EW_NONE ? 0 : viewport->seams[slice]),
        slice == EW_NONE ? 1 : viewport->seams[slice + 1], 0, 0);
    return EW_OK;
}

/* ---- Occlusion culling ---- */

/* Renews the farthest depths, if that pays for the draws from this one on. */
static ew_status prepare_culling(drawing *at, const ew_gl_draws *draws, size_t first)
{
    if (!ew_gl_culling_pays(&at->batch, draws, first))
        return EW_OK;
    const ew_gl *gl = at->gl;
    ew_rect from = at->scissor;
    ew_rect blocks = ew_rect_cells(ew_rect_relative(from, from), EW_FARTHEST_BLOCK);
    if (!at->batch.farthest)
        EW_NEW(at->batch.farthest, &at->device->scratch, ew_rect_area(blocks));
    EW_TRY(ew_gl_use(at->device, EW_PROGRAM_FARTHEST, at->error));
    ew_gl_set(at->device, "window", from.left, from.top, from.right - 1, from.bottom - 1);
    gl->BindFramebuffer(GL_FRAMEBUFFER, at->device->farthest_framebuffer);
    gl->Viewport(0, 0, blocks.right, blocks.bottom);
    gl->Scissor(0, 0, blocks.right, blocks.bottom);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
    ew_gl_read(gl, blocks, GL_RED_INTEGER, GL_UNSIGNED_INT, at->batch.farthest);
    gl->BindFramebuffer(GL_FRAMEBUFFER, at->device->framebuffer);
    set_viewport(at);
    return EW_OK;
}

/* ---- Instanced calls ---- */

static void set_instancing(const ew_gl *gl, bool on)
{
    for (GLuint i = EW_AT_MODEL_VIEW; i <= EW_AT_PLACE; i++) {
        (on ? gl->EnableVertexAttribArray : gl->DisableVertexAttribArray)(i);
        gl->VertexAttribDivisor(i, on);
    }
}

static void point_at_instances(const drawing *at, size_t first)
{
    const GLsizei stride = sizeof(ew_gl_instance);
    at->gl->BindBuffer(GL_ARRAY_BUFFER, at->device->instance_buffer);
    for (GLuint i = 0; i < 4; i++)
        at->gl->VertexAttribPointer(EW_AT_MODEL_VIEW + i, 4, GL_FLOAT, GL_FALSE, stride,
                                    ew_gl_offset(first * stride + i * sizeof(float[4])));
    at->gl->VertexAttribIPointer(EW_AT_PLACE, 1, GL_UNSIGNED_INT, stride,
                                 ew_gl_offset(first * stride + offsetof(ew_gl_instance, place)));
}

/* The arithmetic wraps round, here and in the shader. */
static void set_numbering(const ew_gl *gl, const ew_gl_draw *draw)
{
    gl->VertexAttribI2ui(EW_AT_NUMBERING, draw->number - draw->places.first * draw->triangles.count,
                         draw->triangles.count);
}

/* With rows from the top, a front runs clockwise. */
static void call_faces(const ew_gl *gl, const ew_gl_mesh *mesh, const ew_gl_draw *draw,
                       GLsizei count)
{
    (draw->two_sided ? gl->Disable : gl->Enable)(GL_CULL_FACE);
    gl->CullFace(draw->mirrored ? GL_BACK : GL_FRONT);
    gl->BindBuffer(GL_ARRAY_BUFFER, mesh->buffer);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffer);
    gl->VertexAttribPointer(EW_AT_POSITION, 3, GL_FLOAT, GL_FALSE, EW_GL_TEXEL, NULL);
    gl->DrawElementsInstanced(
        GL_TRIANGLES, (GLsizei)(3 * draw->triangles.count), GL_UNSIGNED_INT,
        ew_gl_offset(mesh->triangles + draw->triangles.first * sizeof(ew_triangle)), count);
}

/* In texels from the run's first line. */
static ew_range lines_of(const drawing *at, const ew_gl_draw *draw, ew_program_kind kind)
{
    const ew_run *run = &source_of(at, draw)->runs[draw->run];
    uint32_t edges = run->edges.count + run->creases.count;
    return kind == EW_PROGRAM_EDGES ? (ew_range){0, edges} : (ew_range){edges, run->pairs.count};
}

static void call_lines(const ew_gl *gl, const ew_gl_mesh *mesh, uint32_t run, ew_range lines,
                       GLsizei count)
{
    gl->ActiveTexture(GL_TEXTURE0 + EW_MESH_UNIT);
    gl->BindTexture(GL_TEXTURE_BUFFER, mesh->texture);
    gl->DrawArraysInstanced(GL_QUADS, (GLint)(4 * (mesh->first_lines[run] + lines.first)),
                            (GLsizei)(4 * lines.count), count);
}

static bool is_for_faces(ew_program_kind kind)
{
    return kind == EW_PROGRAM_FACES || kind == EW_PROGRAM_PEELED_FACES;
}

/* Draws what the batch has of those from `first` on. */
static ew_status call_all(const drawing *at, ew_program_kind kind, const ew_gl_draw *first)
{
    const ew_gl *gl = at->gl;
    const ew_gl_draw *end = at->batch.draws->items + at->batch.draws->count;
    for (const ew_gl_draw *draw = first; draw < end && draw->places.first < at->batch.end; draw++) {
        ew_range slots = ew_gl_batch_share(&at->batch, draw);
        if (!slots.count || (!is_for_faces(kind) && !lines_of(at, draw, kind).count))
            continue;
        ew_gl_mesh *mesh;
        EW_TRY(ew_gl_mesh_of(&mesh, at->device, at->visible->raster_scene, draw->mesh, at->error));
        point_at_instances(at, slots.first);
        set_numbering(gl, draw);
        if (is_for_faces(kind))
            call_faces(gl, mesh, draw, (GLsizei)slots.count);
        else
            call_lines(gl, mesh, draw->run, lines_of(at, draw, kind), (GLsizei)slots.count);
    }
    return EW_OK;
}

typedef ew_status batch_function(const drawing *at, const ew_gl_draw *first);

/* Where a batch ends does not depend on what is culled, so nor does the order of drawing. */
static ew_status draw_in_batches(drawing *at, const ew_gl_draws *draws, size_t first, size_t end,
                                 batch_function *draw_batch)
{
    ew_gl_batch *batch = &at->batch;
    uint32_t end_place = ew_gl_end_of(&draws->items[end - 1]);
    set_instancing(at->gl, true);
    for (uint32_t place = draws->items[first].places.first; place < end_place; place = batch->end) {
        while (ew_gl_end_of(&draws->items[first]) <= place)
            first++;
        EW_TRY(ew_gl_batch_fill(batch, draws, place, end_place));
        at->gl->BindBuffer(GL_ARRAY_BUFFER, at->device->instance_buffer);
        at->gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(batch->count * sizeof *batch->instances),
                           batch->instances, GL_STREAM_DRAW);
        EW_TRY(draw_batch(at, &draws->items[first]));
    }
    set_instancing(at->gl, false);
    return EW_OK;
}

/* ---- Faces and lines ---- */

static void set_clipping(const drawing *at, bool on)
{
    const float *plane = at->visible->view.clip_plane;
    bool clips = on && (plane[0] || plane[1] || plane[2] || plane[3]);
    (clips ? at->gl->Enable : at->gl->Disable)(GL_CLIP_DISTANCE0);
}

static ew_status draw_batch_of_faces(const drawing *at, const ew_gl_draw *first)
{
    const ew_gl_layer_job *job = at->job;
    ew_program_kind kind = job->front ? EW_PROGRAM_PEELED_FACES : EW_PROGRAM_FACES;
    EW_TRY(use_program(at, kind));
    ew_gl_set(at->device, "order", job->kind == EW_LAYER_TRANSPARENT, job->kind == EW_LAYER_FIRST,
              0, 0);
    return call_all(at, kind, first);
}

static ew_status draw_faces(drawing *at)
{
    const ew_gl_layer_job *job = at->job;
    const ew_gl_draws *draws = ew_gl_faces_of(job->plan, job->kind);
    for (size_t first = 0, end = 0; first < draws->count; first = end) {
        while (end < draws->count && draws->items[end].wave == draws->items[first].wave)
            end++;
        if (first)
            EW_TRY(prepare_culling(at, draws, first));
        set_clipping(at, true);
        at->gl->EnableVertexAttribArray(EW_AT_POSITION);
        EW_TRY(draw_in_batches(at, draws, first, end, draw_batch_of_faces));
        at->gl->DisableVertexAttribArray(EW_AT_POSITION);
        at->gl->Disable(GL_CULL_FACE);
        set_clipping(at, false);
    }
    return EW_OK;
}

static ew_status draw_wide_lines(const drawing *at, ew_program_kind kind, float depth_bias,
                                 const ew_gl_draw *first)
{
    const ew_viewport *viewport = at->visible->viewport;
    ew_line_widths widths = at->visible->lines;
    ew_depth_bias least = ew_viewport_depth_bias(viewport, 0);
    ew_depth_bias most = ew_viewport_depth_bias(viewport, viewport->focal);
    EW_TRY(use_program(at, kind));
    ew_gl_set(at->device, "widths", widths.ink, widths.thinnest, widths.widest, depth_bias);
    ew_gl_set(at->device, "feather", widths.feather, 0, 0, 0);
    ew_gl_set(at->device, "least_bias", least.gain - 1,
              least.offset + (least.gain - 1) * viewport->offset, most.gain - least.gain, 0);
    return call_all(at, kind, first);
}

static ew_status draw_batch_of_lines(const drawing *at, const ew_gl_draw *first)
{
    EW_TRY(draw_wide_lines(at, EW_PROGRAM_EDGES, EW_EDGE_DEPTH_BIAS, first));
    return at->visible->style->conditional == EW_CONDITIONAL_STENCIL
               ? EW_OK
               : draw_wide_lines(at, EW_PROGRAM_PAIRS, at->visible->conditional_bias, first);
}

static ew_status call_list(const drawing *at, const ew_gl_draw *draw, uint32_t place)
{
    const ew_gl *gl = at->gl;
    const ew_gl_plan *plan = at->job->plan;
    if (!lines_of(at, draw, EW_PROGRAM_PAIRS).count ||
        !ew_gl_may_show(&at->batch, &plan->lines, place))
        return EW_OK;
    ew_gl_mesh *mesh;
    EW_TRY(ew_gl_mesh_of(&mesh, at->device, at->visible->raster_scene, draw->mesh, at->error));
    if (!mesh->first_list)
        EW_TRY(ew_gl_compile_pairs(&mesh->first_list, gl, source_of(at, draw)));
    ew_model_view own = ew_gl_instance_at(plan, &plan->lines, place).model_view;
    for (GLuint row = 0; row < 3; row++)
        gl->VertexAttrib4fv(EW_AT_MODEL_VIEW + row, own.to_eye.row[row]);
    gl->VertexAttrib4fv(EW_AT_MODEL_VIEW + 3, own.clip_plane);
    gl->VertexAttribI2ui(EW_AT_PLACE, place, 0);
    set_numbering(gl, draw);
    gl->CallList(mesh->first_list + draw->run);
    return EW_OK;
}

static ew_status draw_stencil_pairs(drawing *at)
{
    const ew_gl *gl = at->gl;
    const ew_gl_draws *draws = &at->job->plan->lines;
    float width = ew_max(at->visible->lines.widest, 1);
    if (width > gl->limits.widest_line)
        return EW_FAIL(
            at->error, EW_OVER_LIMIT,
            "the stencil method needs lines of %g samples, and OpenGL draws at most %g (%s)", width,
            gl->limits.widest_line, gl->name);
    ew_depth_bias bias =
        ew_viewport_depth_bias(at->visible->viewport, at->visible->conditional_bias * width / 2);
    EW_TRY(use_program(at, EW_PROGRAM_OUTLINES));
    ew_gl_set(at->device, "bias", bias.gain, bias.offset, 0, 0);
    gl->LineWidth(width);
    set_clipping(at, true);
    ew_gl_begin_pairs(gl);
    for (const ew_gl_draw *draw = draws->items; draw < draws->items + draws->count; draw++)
        for (uint32_t place = draw->places.first; place < ew_gl_end_of(draw); place++)
            EW_TRY(call_list(at, draw, place));
    return EW_OK;
}

static ew_status draw_lines(drawing *at)
{
    const ew_gl_draws *draws = &at->job->plan->lines;
    EW_TRY(prepare_culling(at, draws, 0));
    EW_TRY(draw_in_batches(at, draws, 0, draws->count, draw_batch_of_lines));
    return at->visible->style->conditional == EW_CONDITIONAL_STENCIL ? draw_stencil_pairs(at)
                                                                     : EW_OK;
}

/* ---- Layers ---- */

/* The planes in their order in memory. A layer has so many of the first. */
enum {
    DEPTH,
    FACES,
    LINES,
    FACE_DEPTH
};

static size_t count_planes(const ew_gl_layer_job *job)
{
    if (job->kind != EW_LAYER_OPAQUE || !job->plan->lines.count)
        return FACES + 1;
    return job->plan->transparent.count ? FACE_DEPTH + 1 : LINES + 1;
}

size_t ew_gl_planes_size(const ew_gl_layer_job *job)
{
    return count_planes(job) * ew_rect_area(job->window) * sizeof(float);
}

static void *plane_at(const ew_gl_layer_job *job, void *memory, size_t plane)
{
    size_t offset = plane * ew_rect_area(job->window) * sizeof(float);
    return memory ? (char *)memory + offset : ew_gl_offset(offset);
}

ew_gl_planes ew_gl_planes_at(const ew_gl_layer_job *job, void *memory)
{
    size_t count = count_planes(job);
    return (ew_gl_planes){job->window, plane_at(job, memory, DEPTH), plane_at(job, memory, FACES),
                          count > LINES ? plane_at(job, memory, LINES) : NULL,
                          plane_at(job, memory, count > FACE_DEPTH ? FACE_DEPTH : DEPTH)};
}

static void read_plane(const drawing *at, void *memory, GLuint pixel_buffer, size_t plane)
{
    bool is_depth = plane == DEPTH || plane == FACE_DEPTH;
    if (plane >= count_planes(at->job))
        return;
    at->gl->BindBuffer(GL_PIXEL_PACK_BUFFER, pixel_buffer);
    ew_gl_read(at->gl, at->scissor, is_depth ? GL_DEPTH_COMPONENT : GL_RED_INTEGER,
               is_depth ? GL_FLOAT : GL_UNSIGNED_INT, plane_at(at->job, memory, plane));
    at->gl->BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

static void clear_numbers(const ew_gl *gl)
{
    gl->ClearBufferuiv(GL_COLOR, 0, (GLuint[4]){0});
}

static void start_layer(const drawing *at)
{
    const ew_gl *gl = at->gl;
    const ew_gl_layer_job *job = at->job;
    set_viewport(at);
    clear_numbers(gl);
    gl->ClearDepth(0);
    if (job->mask)
        ew_gl_write_texture(at->device, EW_TEXTURE_DEPTH, at->scissor, job->mask);
    else
        gl->Clear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    if (job->front) {
        ew_gl_write_texture(at->device, EW_TEXTURE_FRONT_NUMBERS, at->scissor, job->front->faces);
        ew_gl_write_texture(at->device, EW_TEXTURE_FRONT_DEPTH, at->scissor, job->front->depth);
    }
    bool keeps_first = job->kind == EW_LAYER_FIRST;
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(keeps_first || job->kind == EW_LAYER_LAST ? GL_ALWAYS : GL_GEQUAL);
    if (job->mask || keeps_first)
        gl->Enable(GL_STENCIL_TEST);
    gl->StencilMask(EW_STENCIL_MARK);
    gl->StencilFunc(GL_EQUAL, 0, EW_STENCIL_MARK | EW_STENCIL_MASKED_OUT);
    gl->StencilOp(GL_KEEP, GL_KEEP, keeps_first ? GL_INVERT : GL_KEEP);
}

ew_status ew_gl_draw_layer(void *memory, GLuint pixel_buffer, ew_gl_device *device,
                           const ew_gl_layer_job *job, ew_error *error)
{
    drawing at = {
        device, device->gl, job, job->plan->visible, ew_rect_relative(job->window, job->frame),
        error};
    bool has_lines = count_planes(job) > LINES;
    if (has_lines && at.visible->style->conditional == EW_CONDITIONAL_STENCIL)
        EW_TRY(ew_gl_try_known_pairs(device, error));
    ew_arena_reset(&device->scratch);
    EW_TRY(ew_gl_batch_start(&at.batch, job, &device->scratch));
    EW_TRY(ew_gl_begin(device, ew_rect_width(job->frame), ew_rect_height(job->frame), at.scissor,
                       error));
    start_layer(&at);
    EW_TRY(draw_faces(&at));
    read_plane(&at, memory, pixel_buffer, FACES);
    if (has_lines) {
        read_plane(&at, memory, pixel_buffer, FACE_DEPTH);
        clear_numbers(at.gl);
        EW_TRY(draw_lines(&at));
        read_plane(&at, memory, pixel_buffer, LINES);
    }
    read_plane(&at, memory, pixel_buffer, DEPTH);
    return ew_gl_check(at.gl, error);
}
