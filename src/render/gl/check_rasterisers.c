/* Has both back ends fill a visibility buffer for one view, and compares them sample by sample. A
 * known scene comes first, so that a faulty driver is not taken for a faulty model. */
#include "render/gl/check.h"
#include "render/gl/stencil_pairs.h"
#include "render/raster/cpu.h"
#include "render/renderer.h"

#include <stdlib.h>

#define PICTURE_SIDE 64 /* pixels, of four samples each */
#define TOLERATED_SHARE 0.005
#define SAME_DEPTH 0.02f /* in reversed Z: about what a slope gains over two samples */

/* The known scene is two linked tori, of which one is mirrored. */
#define RINGS 12
#define SIDES 8
#define POINTS (RINGS * SIDES)

typedef struct {
    ew_visibility_buffer by_cpu, by_gl;
    ew_raster_scene scene;
    ew_arena arena;
} workspace;

/* ---- Samples ---- */

typedef struct {
    const ew_visibility_buffer *buffer;
    size_t index;
} sample;

typedef struct {
    bool (*match)(sample a, sample b);
    int32_t slack; /* how many samples away a match may lie */
} agreement;

static bool have_same_line(sample a, sample b)
{
    return !a.buffer->lines[a.index] == !b.buffer->lines[b.index];
}

/* Faces that lie in one plane may swap, so their numbers do not count. */
static bool have_same_surface(sample a, sample b)
{
    return have_same_line(a, b) && !a.buffer->faces[a.index] == !b.buffer->faces[b.index] &&
           fabsf(a.buffer->depth[a.index] - b.buffer->depth[b.index]) <= SAME_DEPTH;
}

static bool have_same_face(sample a, sample b)
{
    int32_t one = a.buffer->faces[a.index], other = b.buffer->faces[b.index];
    return have_same_surface(a, b) &&
           (!one ||
            (a.buffer->triangles.items[one - 1] == b.buffer->triangles.items[other - 1] &&
             ew_face_draw(a.buffer, one)->instance == ew_face_draw(b.buffer, other)->instance));
}

static bool is_matched(const ew_visibility_buffer *own, const ew_visibility_buffer *other,
                       int32_t x, int32_t y, agreement rule)
{
    ew_rect near = {x - rule.slack, y - rule.slack, x + rule.slack + 1, y + rule.slack + 1};
    near = ew_rect_intersect(near, other->job.window);
    for (int32_t row = near.top; row < near.bottom; row++)
        for (int32_t column = near.left; column < near.right; column++)
            if (rule.match((sample){own, EW_SAMPLE_INDEX(x, y)},
                           (sample){other, EW_SAMPLE_INDEX(column, row)}))
                return true;
    return false;
}

static bool agree_at(const workspace *own, int32_t x, int32_t y, agreement rule)
{
    size_t index = EW_SAMPLE_INDEX(x, y);
    return rule.match((sample){&own->by_cpu, index}, (sample){&own->by_gl, index}) ||
           (is_matched(&own->by_cpu, &own->by_gl, x, y, rule) &&
            is_matched(&own->by_gl, &own->by_cpu, x, y, rule));
}

/* ---- Views ---- */

static ew_status fill(ew_visibility_buffer *buffer, ew_rasteriser *rasteriser,
                      const ew_visible_set *visible, ew_error *error)
{
    ew_rect all = {0, 0, visible->viewport->width, visible->viewport->height};
    ew_visibility_buffer_start(buffer, &(ew_fill_job){visible, all, all, .slice = EW_NONE});
    EW_TRY(rasteriser->fill(buffer, rasteriser, error));
    if (buffer->is_empty)
        ew_visibility_buffer_clear(buffer);
    return EW_OK;
}

static ew_status compare_in(ew_rasteriser_check *check, workspace *own, ew_gl_backend *backend,
                            const ew_model *model, ew_render_style style, agreement rule,
                            ew_error *error)
{
    ew_selection all = ew_select_all(model);
    ew_view view = ew_view_default();
    view.width = view.height = PICTURE_SIDE;
    /* Odd angles, at which no usual edge runs along a row of samples. */
    view.latitude = 31;
    view.longitude = 43;
    ew_raster_view seen = ew_raster_view_default();
    seen.glass = EW_GLASS_MASKED;

    ew_camera camera;
    ew_viewport viewport;
    ew_visible_set visible;
    ew_cpu_rasteriser cpu = ew_cpu_rasteriser_make();
    EW_TRY(ew_camera_fit(&camera, model, all.group, &view, error));
    EW_TRY(ew_viewport_make(&viewport, &camera, &style, error));
    EW_TRY(ew_raster_scene_set_model(&own->scene, model, error));
    EW_TRY(ew_raster_scene_select(&own->scene, &all, error));
    EW_TRY(ew_visible_set_make(&visible, &own->scene, &viewport, &style, &seen, &own->arena));
    EW_TRY(fill(&own->by_cpu, &cpu.base, &visible, error));
    EW_TRY(fill(&own->by_gl, &backend->rasteriser, &visible, error));
    *check = (ew_rasteriser_check){(uint64_t)viewport.width * (uint64_t)viewport.height};
    for (int32_t y = 0; y < viewport.height; y++)
        for (int32_t x = 0; x < viewport.width; x++)
            check->differing += !agree_at(own, x, y, rule);
    return EW_OK;
}

static ew_status compare(ew_rasteriser_check *check, ew_gl_backend *backend, const ew_model *model,
                         ew_render_style style, agreement rule, ew_error *error)
{
    /* Only the pages that are used need clearing, and calloc() leaves that to the system. */
    if (!backend->workspace)
        EW_ALLOCATED(backend->workspace, calloc(1, sizeof(workspace) + _Alignof(workspace)));
    workspace *own = ew_align_up(backend->workspace, _Alignof(workspace));
    ew_status status = compare_in(check, own, backend, model, style, rule, error);
    backend->rasteriser.forget(&backend->rasteriser, &own->scene);
    ew_raster_scene_free(&own->scene);
    own->scene = (ew_raster_scene){0};
    ew_arena_free(&own->arena);
    ew_arena_free(&own->by_cpu.arena);
    ew_arena_free(&own->by_gl.arena);
    return status;
}

static bool is_tolerated(ew_rasteriser_check check)
{
    return (double)check.differing <= TOLERATED_SHARE * (double)check.samples;
}

/* ---- The known scene ---- */

typedef struct {
    ew_vec3 positions[POINTS];
    ew_triangle triangles[2 * POINTS];
    ew_pair pairs[2 * POINTS];
    ew_line edges[SIDES];
} torus;

static uint32_t point_at(uint32_t ring, uint32_t side)
{
    return ring % RINGS * SIDES + side % SIDES;
}

static void make_torus(torus *made)
{
    for (uint32_t i = 0; i < POINTS; i++) {
        uint32_t ring = i / SIDES, side = i % SIDES;
        float round = (float)(2 * M_PI / RINGS) * ring, across = (float)(2 * M_PI / SIDES) * side;
        float radius = 2.5f + cosf(across);
        made->positions[i] = (ew_vec3){radius * cosf(round), radius * sinf(round), sinf(across)};
        uint32_t next = point_at(ring + 1, side), above = point_at(ring, side + 1);
        uint32_t opposite = point_at(ring + 1, side + 1);
        made->triangles[i] = (ew_triangle){{i, next, opposite}};
        made->triangles[POINTS + i] = (ew_triangle){{i, opposite, above}};
        made->pairs[i] = (ew_pair){i, next, above, point_at(ring, side + SIDES - 1)};
        made->pairs[POINTS + i] = (ew_pair){i, above, next, point_at(ring + RINGS - 1, side)};
        made->edges[side] = (ew_line){{i, above}};
    }
}

static ew_status try_known_scene(ew_gl_backend *backend, ew_conditional method, ew_error *error)
{
    if (backend->draws_known_scene[method])
        return EW_OK;
    torus shape;
    make_torus(&shape);
    ew_color color = ew_color_default();
    ew_run run = {{color, EW_NONE}, {0, 2 * POINTS}, .creases = {0, SIDES}, {0, 2 * POINTS}};
    ew_mesh mesh = {shape.positions,
                    .triangles = shape.triangles,
                    .creases = shape.edges,
                    shape.pairs,
                    &run,
                    .vertex_count = POINTS,
                    2 * POINTS,
                    .crease_count = SIDES,
                    2 * POINTS,
                    1,
                    .drawn_vertex_count = POINTS,
                    .totals = {.bounds = {{-3.5f, -3.5f, -1}, {3.5f, 3.5f, 1}}}};
    ew_placement placements[] = {{EW_IDENTITY}, {{{{1, 0, 0, 2}, {0, 0, 1, 0}, {0, 1, 0, 0}}}}};
    ew_group group = {.placements = {0, 2},
                      .steps = {0, 1},
                      .bounds = {{-3.5f, -3.5f, -3.5f}, {5.5f, 3.5f, 3.5f}}};
    ew_step step = {.turn = EW_TURN_NONE};
    ew_model model = {.meshes = &mesh,
                      .groups = &group,
                      .placements = placements,
                      .steps = &step,
                      .colors = &color,
                      .mesh_count = 1,
                      .group_count = 1,
                      .placement_count = 2,
                      .step_count = 1,
                      .color_count = 1};
    bool by_stencil = method == EW_CONDITIONAL_STENCIL;
    ew_render_style style = {.shading = by_stencil ? EW_SHADING_NONE : EW_SHADING_SMOOTH,
                             .line_width = by_stencil ? 0.5f : 1,
                             .conditional = method};
    /* The stencil method draws OpenGL's own lines, which have another shape and no feather. */
    agreement rule = by_stencil ? (agreement){have_same_line, 1} : (agreement){have_same_face};
    ew_rasteriser_check check;
    EW_TRY(compare(&check, backend, &model, style, rule, error));
    if (!is_tolerated(check))
        return EW_FAIL(error, EW_UNAVAILABLE,
                       "the OpenGL driver is faulty: it gets %u of %u samples of a known scene "
                       "wrong%s (%s); try another back end",
                       (unsigned)check.differing, (unsigned)check.samples,
                       by_stencil ? " from display lists" : "", backend->device.gl->name);
    backend->draws_known_scene[method] = true;
    return EW_OK;
}

ew_status ew_gl_rasteriser_try(ew_rasteriser *rasteriser, ew_error *error)
{
    return try_known_scene(ew_gl_backend_of(rasteriser), EW_CONDITIONAL_TEST, error);
}

ew_status ew_gl_tried_backend(ew_gl_backend **backend, ew_renderer *renderer, ew_error *error)
{
    ew_rasteriser *rasteriser;
    EW_TRY(ew_renderer_opengl(&rasteriser, renderer, error));
    *backend = ew_gl_backend_of(rasteriser);
    if ((*backend)->draws_known_scene[EW_CONDITIONAL_STENCIL])
        return EW_OK;
    EW_TRY(ew_gl_enter(*backend, error));
    ew_status status = ew_gl_try_known_pairs(&(*backend)->device, error);
    ew_gl_leave(*backend);
    EW_TRY(status);
    EW_TRY(try_known_scene(*backend, EW_CONDITIONAL_TEST, error));
    return try_known_scene(*backend, EW_CONDITIONAL_STENCIL, error);
}

ew_status ew_check_rasterisers(ew_rasteriser_check *check, ew_renderer *renderer,
                               const ew_model *model, ew_error *error)
{
    ew_gl_backend *backend;
    ew_rasteriser_check found;
    EW_TRY(ew_gl_tried_backend(&backend, renderer, error));
    EW_TRY(compare(&found, backend, model, ew_style_default(), (agreement){have_same_surface, 1},
                   error));
    if (!is_tolerated(found))
        return EW_FAIL(error, EW_UNAVAILABLE,
                       "the CPU and OpenGL draw this model differently, in %u of %u samples: the "
                       "fault is the driver's or Edgewise's, not the file's (%s)",
                       (unsigned)found.differing, (unsigned)found.samples,
                       backend->device.gl->name);
    *check = found;
    return EW_OK;
}
