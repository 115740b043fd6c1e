/* Checks a model's conditional pairs in real OpenGL: the stencil method draws them in red and the
 * side test in green, in four views that share one tile, and the two channels must agree. */
#include "mesh/adjacency.h"
#include "render/gl/stencil_pairs.h"
#include "scene/camera.h"

#define VIEW_COUNT 4
#define VIEW_SIDE (EW_TILE_SIDE / 2)
#define PAIRS_A_LIST 4096

#define TOLERATED_PIXELS 4
#define TOLERATED_SHARE 0.01

/* A control point may be the far corner of a warped quad, so its plane can stray from that of the
 * triangle at the edge. Past 60 degrees it is not on that face at all. */
#define SAME_FACE_COSINE 0.5f

typedef struct {
    const ew_gl_pipeline *pipeline;
    const ew_mesh *mesh;
    ew_viewport viewports[VIEW_COUNT];
    ew_arena arena;
    ew_pair *expected; /* the mesh's pairs, as the side test takes them */
} pair_checker;

/* ---- The pairs that the faces imply ---- */

static ew_vec3 plane_through(const ew_mesh *mesh, ew_pair pair, uint32_t control)
{
    const ew_vec3 *at = mesh->positions;
    return ew_unit(ew_area_normal(at[pair.p0], at[pair.p1], at[control]));
}

static bool lies_on_face(const ew_mesh *mesh, ew_pair pair, uint32_t control, uint32_t far)
{
    ew_vec3 face = plane_through(mesh, pair, far);
    return ew_dot(face, face) == 0 ||
           ew_dot(plane_through(mesh, pair, control), face) >= SAME_FACE_COSINE;
}

/* Both methods would agree on a wrong control point, so where a derived pair contradicts the two
 * faces that it came from, the faces are believed. */
static ew_pair implied_pair(const ew_mesh *mesh, const ew_adjacency *adjacency, ew_pair pair)
{
    uint32_t index =
        ew_adjacency_find(adjacency, adjacency->point_of[pair.p0], adjacency->point_of[pair.p1]);
    if (index == EW_NONE || ew_adjacency_edge(adjacency, index).face_count != 2)
        return pair;
    const uint32_t *half_edges = ew_adjacency_edge(adjacency, index).half_edges;
    uint32_t far[2];
    for (int i = 0; i < 2; i++)
        far[i] = mesh->triangles[half_edges[i] / 3].vertex[(half_edges[i] + 2) % 3];
    for (int i = 0; i < 2; i++)
        if (lies_on_face(mesh, pair, pair.a, far[i]) && lies_on_face(mesh, pair, pair.b, far[!i]))
            return pair;
    return (ew_pair){pair.p0, pair.p1, far[0], far[1]};
}

/* Derived pairs are those of runs that have faces. */
static ew_status find_expected_pairs(pair_checker *at)
{
    const ew_mesh *mesh = at->mesh;
    ew_adjacency adjacency;
    EW_TRY(ew_mesh_adjacency(&adjacency, mesh, &at->arena));
    EW_NEW_COPY(at->expected, &at->arena, mesh->pairs, mesh->pair_count);
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
        for (uint32_t i = 0; run->triangles.count && i < run->pairs.count; i++)
            at->expected[run->pairs.first + i] =
                implied_pair(mesh, &adjacency, mesh->pairs[run->pairs.first + i]);
    return EW_OK;
}

/* ---- Drawing ---- */

static ew_status make_viewports(pair_checker *at, ew_error *error)
{
    /* Odd angles, at which no usual face is edge-on. */
    static const float angles[VIEW_COUNT][2] = {{31, 43}, {-38, 161}, {67, 254}, {-11, 307}};
    ew_placement placement = {EW_IDENTITY};
    ew_group group = {.placements = {0, 1}, .bounds = at->mesh->totals.bounds};
    ew_model alone = {
        .meshes = at->mesh, .groups = &group, .placements = &placement, .group_count = 1};
    for (int v = 0; v < VIEW_COUNT; v++) {
        ew_view view = ew_view_default();
        view.width = view.height = VIEW_SIDE;
        view.latitude = angles[v][0];
        view.longitude = angles[v][1];
        view.ortho = v % 2;
        ew_camera camera;
        EW_TRY(ew_camera_fit(&camera, &alone, 0, &view, error));
        /* The triangles of a pair reach beyond the mesh, and must not be clipped. */
        float reach = ew_box_diagonal(group.bounds);
        camera.near = view.ortho ? camera.near - reach : camera.near / 16;
        camera.far += reach;
        EW_TRY(ew_viewport_make(&at->viewports[v], &camera,
                                &(ew_render_style){.samples = 1, .depth_slices = 1}, error));
    }
    return EW_OK;
}

static void load_view(const pair_checker *at, int view)
{
    ew_rect quarter = {-VIEW_SIDE * (view % 2), -VIEW_SIDE * (view / 2)};
    ew_load_projection(at->pipeline->gl, &at->viewports[view], quarter, (ew_depth_bias){1, 0});
    ew_load_model_view(at->pipeline->gl, &at->viewports[view].camera.to_eye);
}

static void draw_by_stencil(const pair_checker *at)
{
    const ew_gl *gl = at->pipeline->gl;
    GLuint list = gl->GenLists(1);
    gl->Color4ub(255, 0, 0, 0);
    for (ew_range rest = {0, at->mesh->pair_count}; rest.count;) {
        uint32_t count = rest.count < PAIRS_A_LIST ? rest.count : PAIRS_A_LIST;
        ew_compile_pairs(gl, list, at->mesh, (ew_range){rest.first, count});
        for (int v = 0; v < VIEW_COUNT; v++) {
            load_view(at, v);
            gl->CallList(list);
        }
        rest = (ew_range){rest.first + count, rest.count - count};
    }
    gl->DeleteLists(list, 1);
    ew_finish_pairs(gl);
}

static void draw_by_side_test(const pair_checker *at, int view)
{
    const ew_gl *gl = at->pipeline->gl;
    const ew_mesh *mesh = at->mesh;
    load_view(at, view);
    gl->Color4ub(0, 255, 0, 0);
    gl->ColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    gl->Begin(GL_LINES);
    for (uint32_t i = 0; i < mesh->pair_count; i++) {
        ew_pair pair = at->expected[i];
        ew_vec3 from = mesh->positions[pair.p0], to = mesh->positions[pair.p1];
        ew_vec3 eye = ew_toward_eye(&at->viewports[view].camera, from);
        if ((double)ew_dot(plane_through(mesh, pair, pair.a), eye) *
                ew_dot(plane_through(mesh, pair, pair.b), eye) >
            0) {
            gl->Vertex3f(from.x, from.y, from.z);
            gl->Vertex3f(to.x, to.y, to.z);
        }
    }
    gl->End();
}

static ew_status check_mesh(ew_pair_check *check, pair_checker *at, ew_error *error)
{
    const ew_gl *gl = at->pipeline->gl;
    const size_t pixel_count = (size_t)EW_TILE_SIDE * EW_TILE_SIDE;
    ew_rgba *pixels;
    ew_arena_reset(&at->arena);
    EW_NEW(pixels, &at->arena, pixel_count);
    EW_TRY(find_expected_pairs(at));
    EW_TRY(make_viewports(at, error));
    ew_gl_pipeline_reset(at->pipeline);
    gl->Disable(GL_DEPTH_TEST);
    gl->LineWidth(1);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    draw_by_stencil(at);
    for (int v = 0; v < VIEW_COUNT; v++)
        draw_by_side_test(at, v);
    gl->ReadPixels(0, 0, EW_TILE_SIDE, EW_TILE_SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    uint32_t inked = 0, differing = 0;
    for (size_t i = 0; i < pixel_count; i++) {
        inked += (pixels[i].r | pixels[i].g) != 0;
        differing += pixels[i].r != pixels[i].g;
    }
    *check = (ew_pair_check){at->mesh->pair_count, inked, differing};
    return ew_gl_check(gl, error);
}

static ew_status check_meshes(ew_pair_check *total, pair_checker *at, const ew_model *model,
                              ew_error *error)
{
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        at->mesh = &model->meshes[m];
        if (!at->mesh->pair_count || ew_box_is_empty(at->mesh->totals.bounds))
            continue;
        ew_pair_check one;
        EW_TRY(check_mesh(&one, at, error));
        if (one.differing > TOLERATED_PIXELS && one.differing > TOLERATED_SHARE * one.inked)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the pairs of mesh %u are wrong: the stencil method and the side test "
                           "differ in %u of %u pixels",
                           m, (unsigned)one.differing, (unsigned)one.inked);
        *total = (ew_pair_check){total->pairs + one.pairs, total->inked + one.inked,
                                 total->differing + one.differing};
    }
    return EW_OK;
}

ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error)
{
    ew_gl_pipeline *pipeline;
    EW_TRY(ew_renderer_bind(&pipeline, renderer, error));
    pair_checker at = {pipeline};
    ew_pair_check total = {0};
    ew_status status = check_meshes(&total, &at, model, error);
    ew_gl_release(pipeline->gl);
    ew_arena_free(&at.arena);
    if (status == EW_OK)
        *check = total;
    return status;
}
