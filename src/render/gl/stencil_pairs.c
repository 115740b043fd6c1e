/* Each triangle of a pair is drawn in outline with only its shared edge flagged, and inverts the
 * stencil unless it is culled. The stencil is then set just where one faces the eye and the other
 * does not, and a third outline draws the line there and clears it. */
#include "render/gl/stencil_pairs.h"

#include <assert.h>

#define CONTROL_DISTANCE 0.0625f /* in lengths of the line */

/* Moves a control point close to its line within their plane: a triangle that the frustum clips
 * gains edges, which OpenGL may draw. */
static ew_vec3 near_control(ew_vec3 from, ew_vec3 to, ew_vec3 control)
{
    ew_vec3 along = ew_sub(to, from);
    ew_vec3 away = ew_unit(ew_cross(ew_area_normal(from, to, control), along));
    return ew_add(ew_lerp(from, to, 0.5f), ew_scale(away, ew_length(along) * CONTROL_DISTANCE));
}

static void outline(const ew_gl *gl, ew_vec3 from, ew_vec3 to, ew_vec3 control)
{
    gl->Begin(GL_TRIANGLES);
    gl->EdgeFlag(GL_TRUE);
    gl->Vertex3f(from.x, from.y, from.z);
    gl->EdgeFlag(GL_FALSE);
    gl->Vertex3f(to.x, to.y, to.z);
    gl->Vertex3f(control.x, control.y, control.z);
    gl->End();
}

void ew_gl_begin_pairs(const ew_gl *gl)
{
    gl->Enable(GL_STENCIL_TEST);
    gl->StencilMask(EW_STENCIL_MARK);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_LINE);
}

/* The second triangle is turned over, and the culling with it, so that both edges are rasterised in
 * one direction and meet the same samples. */
static const GLenum culled_sides[2] = {GL_BACK, GL_FRONT};

static void start_marking(const ew_gl *gl)
{
    gl->ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    gl->DepthMask(GL_FALSE);
    gl->StencilFunc(GL_EQUAL, 0, EW_STENCIL_MASKED_OUT);
    gl->StencilOp(GL_KEEP, GL_INVERT, GL_INVERT);
    gl->Enable(GL_CULL_FACE);
}

/* ---- In place, from display lists ---- */

/* Lines that cross would cancel each other, so each is finished before the next is begun. */
static void draw_pair(const ew_gl *gl, ew_vec3 from, ew_vec3 to, const ew_vec3 controls[2])
{
    start_marking(gl);
    for (int i = 0; i < 2; i++) {
        gl->CullFace(culled_sides[i]);
        outline(gl, from, to, controls[i]);
    }
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl->DepthMask(GL_TRUE);
    gl->StencilFunc(GL_NOTEQUAL, 0, EW_STENCIL_MARK);
    gl->StencilOp(GL_KEEP, GL_ZERO, GL_ZERO);
    gl->Disable(GL_CULL_FACE);
    outline(gl, from, to, controls[0]);
}

ew_status ew_gl_compile_pairs(GLuint *first_list, const ew_gl *gl, const ew_mesh *mesh)
{
    const ew_vec3 *at = mesh->positions;
    EW_ALLOCATED(*first_list, gl->GenLists((GLsizei)mesh->run_count));
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        gl->NewList(*first_list + r, GL_COMPILE);
        for (uint32_t i = 0; i < mesh->runs[r].pairs.count; i++) {
            ew_pair pair = mesh->pairs[mesh->runs[r].pairs.first + i];
            ew_vec3 from = at[pair.p0], to = at[pair.p1];
            if (ew_length(ew_area_normal(from, to, at[pair.a])) > 0 &&
                ew_length(ew_area_normal(from, to, at[pair.b])) > 0)
                draw_pair(gl, from, to,
                          (ew_vec3[]){near_control(from, to, at[pair.a]),
                                      near_control(from, to, at[pair.b])});
        }
        gl->EndList();
    }
    return EW_OK;
}

/* ---- Moved apart ---- */

/* The vertex shader projects each triangle, and moves its line into a cell of the framebuffer, with
 * the winding that it had. No lines then cross, so one call draws the first triangles of all pairs,
 * and one the second. The stencil is read in place of the third outline. */
#define CELL_WIDTH 4 /* samples; a cell is one high */
#define CELL_COLUMNS 64
#define CELL_REACH                                                                                 \
    3 /* rows to a control point, so that a driver that ignores edge flags is found */

static void mark_cells(const ew_gl_device *device, const ew_pair_rays *corners,
                       const GLboolean *edge_flags, size_t count, const ew_pair_views *views,
                       int32_t rows)
{
    const ew_gl *gl = device->gl;
    const GLsizei stride = sizeof *corners;
    ew_gl_begin_pairs(gl);
    start_marking(gl);
    gl->EnableClientState(GL_EDGE_FLAG_ARRAY);
    gl->EdgeFlagPointer(0, edge_flags);
    for (GLuint i = 0; i < 3; i++)
        gl->EnableVertexAttribArray(i);
    gl->VertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, stride, &corners->from);
    gl->VertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, stride, &corners->along);
    for (int i = 0; i < 2; i++) {
        gl->CullFace(culled_sides[i]);
        gl->VertexAttribPointer(2, 3, GL_FLOAT, GL_FALSE, stride, &corners->aside[i]);
        for (int32_t v = 0; v < EW_PAIR_VIEWS; v++) {
            gl->Uniform4fv(gl->GetUniformLocation(device->program, "to_clip"), 3,
                           views->to_clip[v].row[0]);
            ew_gl_set(device, "cells", CELL_COLUMNS, EW_PAIR_VIEWS * rows + 2 * CELL_REACH,
                      v * rows + CELL_REACH, CELL_REACH);
            gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * count));
        }
    }
    gl->DisableClientState(GL_EDGE_FLAG_ARRAY);
}

ew_status ew_gl_test_pairs(uint8_t *shown, ew_gl_device *device, const ew_pair_rays *pairs,
                           size_t count, const ew_pair_views *views, ew_error *error)
{
    assert(count && count <= EW_PAIRS_AT_ONCE);
    const ew_gl *gl = device->gl;
    int32_t rows = (int32_t)(count - 1) / CELL_COLUMNS + 1;
    ew_rect all = {0, 0, CELL_COLUMNS * CELL_WIDTH, EW_PAIR_VIEWS * rows};
    ew_pair_rays *corners;
    GLboolean *edge_flags;
    uint32_t *cells; /* the stencil of each */
    _Static_assert(sizeof *cells == CELL_WIDTH, "a byte for each sample");
    ew_arena_reset(&device->scratch);
    EW_NEW(corners, &device->scratch, 3 * count);
    EW_NEW(edge_flags, &device->scratch, 3 * count);
    EW_NEW(cells, &device->scratch, ew_rect_area(all) / CELL_WIDTH);
    for (size_t i = 0; i < 3 * count; i++) {
        corners[i] = pairs[i / 3];
        edge_flags[i] = i % 3 == 0;
    }
    EW_TRY(ew_gl_begin(device, all.right, all.bottom, all, error));
    EW_TRY(ew_gl_use(device, EW_PROGRAM_PAIR_CELLS, error));
    gl->Viewport(0, -CELL_REACH, all.right, all.bottom + 2 * CELL_REACH);
    gl->Clear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    mark_cells(device, corners, edge_flags, count, views, rows);
    ew_gl_read(gl, all, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, cells);
    EW_TRY(ew_gl_check(gl, error));
    memset(shown, 0, count);
    for (size_t v = 0; v < EW_PAIR_VIEWS; v++)
        for (size_t i = 0; i < count; i++)
            shown[i] |= (cells[v * rows * CELL_COLUMNS + i] != 0) << v;
    return EW_OK;
}

ew_status ew_gl_try_known_pairs(ew_gl_device *device, ew_error *error)
{
    if (device->draws_pairs)
        return EW_OK;
    /* Lines along x that are seen along z, with each control point above or below. */
    ew_pair_rays pairs[4];
    ew_pair_views views;
    uint8_t shown[EW_COUNT(pairs)];
    for (size_t i = 0; i < EW_COUNT(pairs); i++)
        pairs[i] =
            (ew_pair_rays){{0}, {1, 0, 0}, {{0, i & 1 ? 1 : -1, 1}, {0, i & 2 ? 1 : -1, -1}}};
    for (int v = 0; v < EW_PAIR_VIEWS; v++)
        views.to_clip[v] = (ew_affine){{{v & 1 ? 1 : -1}, {0, v & 2 ? 1 : -1}, {0, 0, 0, 1}}};
    EW_TRY(ew_gl_test_pairs(shown, device, pairs, EW_COUNT(pairs), &views, error));
    for (size_t i = 0; i < EW_COUNT(pairs); i++) {
        bool is_on_one_side = pairs[i].aside[0].y == pairs[i].aside[1].y;
        if (shown[i] != (is_on_one_side ? (1 << EW_PAIR_VIEWS) - 1 : 0))
            return EW_FAIL(error, EW_UNAVAILABLE,
                           "the OpenGL driver is faulty: it gets known pairs wrong by the stencil "
                           "method (%s); try another back end",
                           device->gl->name);
    }
    device->draws_pairs = true;
    return EW_OK;
}
