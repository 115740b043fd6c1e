/* Checks a model's conditional pairs in real OpenGL, from four views. The stencil method and the
 * side test must agree on each stored pair, or the driver is at fault. They must also ink the same
 * pixels as the side test does with the pairs that the faces imply, or the file is. */
#include "base/double3.h"
#include "mesh/adjacency.h"
#include "render/gl/check.h"
#include "render/gl/stencil_pairs.h"
#include "scene/camera.h"

#define VIEW_SIDE 256

#define TOLERATED_PIXELS 4
#define TOLERATED_SHARE 0.01

/* A control point may be the far corner of a warped quad, so its plane can stray from that of the
 * triangle at the edge. Past 60 degrees it is not on that face at all. */
#define SAME_FACE_COSINE 0.5f

/* The volume that three unit vectors must span for its sign to be sure in floats. */
#define SURE_VOLUME 1e-5f

enum {
    INK_STORED = 1,
    INK_IMPLIED = 2
};

typedef struct {
    ew_gl_backend *backend;
    const ew_mesh *mesh;
    ew_arena arena;
    ew_pair *implied; /* NULL if the mesh has authored pairs only */

    /* Points and cameras are moved by this, so that a mesh far from its origin keeps precision. */
    ew_vec3 centre;
    ew_camera cameras[EW_PAIR_VIEWS];
    ew_pair_views views;

    uint8_t (*ink)[VIEW_SIDE][VIEW_SIDE]; /* for each view */
    ew_pair_check counts;
    uint64_t misdrawn;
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
static ew_status find_implied_pairs(pair_checker *at)
{
    const ew_mesh *mesh = at->mesh;
    ew_adjacency adjacency;
    at->implied = NULL;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!run->triangles.count || !run->pairs.count)
            continue;
        if (!at->implied) {
            EW_TRY(ew_mesh_adjacency(&adjacency, mesh, &at->arena));
            EW_NEW_COPY(at->implied, &at->arena, mesh->pairs, mesh->pair_count);
        }
        for (uint32_t i = run->pairs.first; i < run->pairs.first + run->pairs.count; i++)
            at->implied[i] = implied_pair(mesh, &adjacency, mesh->pairs[i]);
    }
    return EW_OK;
}

/* ---- The side test ---- */

static ew_status make_views(pair_checker *at, ew_error *error)
{
    /* Odd angles, at which no usual face is edge-on. */
    static const float angles[EW_PAIR_VIEWS][2] = {{31, 43}, {-38, 161}, {67, 254}, {-11, 307}};
    ew_box bounds = at->mesh->totals.bounds;
    at->centre = ew_box_centre(bounds);
    ew_placement placement = {ew_translation(ew_scale(at->centre, -1))};
    ew_group group = {.placements = {0, 1}, .bounds = ew_box_transform(&placement.matrix, bounds)};
    ew_model alone = {
        .meshes = at->mesh, .groups = &group, .placements = &placement, .group_count = 1};
    for (int v = 0; v < EW_PAIR_VIEWS; v++) {
        ew_view view = ew_view_default();
        view.width = view.height = VIEW_SIDE;
        view.latitude = angles[v][0];
        view.longitude = angles[v][1];
        view.ortho = v % 2;
        EW_TRY(ew_camera_fit(&at->cameras[v], &alone, 0, &view, error));
        at->views.to_clip[v] = at->cameras[v].to_eye;
        for (int c = 0; c < 4; c++)
            at->views.to_clip[v].row[2][c] = view.ortho ? c == 3 : -at->cameras[v].to_eye.row[2][c];
    }
    return EW_OK;
}

/* Square to the line, and in doubles, so that the plane of a sliver is as sure as any other. */
static ew_vec3 toward_control(ew_double3 from, ew_double3 along, ew_vec3 control)
{
    return d3_round(d3_unit(d3_cross(d3_cross(along, d3_sub(d3_of(control), from)), along)));
}

static ew_pair_rays rays_of(const pair_checker *at, ew_pair pair)
{
    const ew_vec3 *positions = at->mesh->positions;
    ew_double3 from = d3_of(positions[pair.p0]), along = d3_sub(d3_of(positions[pair.p1]), from);
    return (ew_pair_rays){ew_sub(positions[pair.p0], at->centre),
                          d3_round(d3_unit(along)),
                          {toward_control(from, along, positions[pair.a]),
                           toward_control(from, along, positions[pair.b])}};
}

/* A bit for each view. A pair that is edge-on, or has no area, is unsure and does not show. */
typedef struct {
    unsigned shown, sure;
} verdicts;

static verdicts side_test(const pair_checker *at, const ew_pair_rays *pair)
{
    ew_vec3 planes[] = {ew_cross(pair->along, pair->aside[0]),
                        ew_cross(pair->along, pair->aside[1])};
    verdicts found = {0};
    for (int v = 0; v < EW_PAIR_VIEWS; v++) {
        ew_vec3 eye = ew_unit(ew_toward_eye(&at->cameras[v], pair->from));
        float a = ew_dot(planes[0], eye), b = ew_dot(planes[1], eye);
        found.sure |= (unsigned)(ew_min(fabsf(a), fabsf(b)) > SURE_VOLUME) << v;
        found.shown |= (unsigned)(a * b > 0) << v;
    }
    return (verdicts){found.shown & found.sure, found.sure};
}

/* ---- Counting pixels ---- */

static ew_vec3 pixel_of(const pair_checker *at, int view, uint32_t vertex)
{
    ew_vec3 place =
        ew_camera_project(&at->cameras[view], ew_sub(at->mesh->positions[vertex], at->centre));
    return (ew_vec3){ew_min(ew_max(place.x, 0), VIEW_SIDE - 1),
                     ew_min(ew_max(place.y, 0), VIEW_SIDE - 1)};
}

/* Inks a pixel for each pixel's centre that the line passes along its major axis. */
static void ink_line(pair_checker *at, int view, ew_pair pair, unsigned ink)
{
    ew_vec3 from = pixel_of(at, view, pair.p0), to = pixel_of(at, view, pair.p1);
    bool is_steep = fabsf(to.y - from.y) > fabsf(to.x - from.x);
    float start = is_steep ? from.y : from.x, end = is_steep ? to.y : to.x;
    for (int i = (int)(ew_min(start, end) + 0.5f); i < (int)(ew_max(start, end) + 0.5f); i++) {
        ew_vec3 place = ew_lerp(from, to, ((float)i + 0.5f - start) / (end - start));
        uint8_t *pixel = &at->ink[view][(uint8_t)place.y][(uint8_t)place.x];
        bool differed = *pixel == INK_STORED || *pixel == INK_IMPLIED;
        at->counts.inked += !*pixel;
        *pixel |= ink;
        at->counts.differing += *pixel != (INK_STORED | INK_IMPLIED);
        at->counts.differing -= differed;
    }
}

static void judge_pair(pair_checker *at, uint32_t index, const ew_pair_rays *rays, unsigned drawn)
{
    ew_pair pair = at->mesh->pairs[index];
    verdicts stored = side_test(at, rays), implied = stored;
    if (at->implied && memcmp(&at->implied[index], &pair, sizeof pair) != 0) {
        ew_pair_rays from_faces = rays_of(at, at->implied[index]);
        implied = side_test(at, &from_faces);
    }
    drawn &= stored.sure;
    at->misdrawn += drawn != stored.shown;
    for (int v = 0; v < EW_PAIR_VIEWS; v++)
        if ((drawn | implied.shown) >> v & 1)
            ink_line(at, v, pair,
                     (drawn >> v & 1) * INK_STORED | (implied.shown >> v & 1) * INK_IMPLIED);
}

/* ---- Meshes ---- */

static ew_status draw_pairs(pair_checker *at, ew_error *error)
{
    const ew_mesh *mesh = at->mesh;
    ew_pair_rays *rays;
    uint8_t drawn[EW_PAIRS_AT_ONCE];
    ew_arena_reset(&at->arena);
    EW_NEW(rays, &at->arena, EW_PAIRS_AT_ONCE);
    EW_NEW_ZEROED(at->ink, &at->arena, EW_PAIR_VIEWS);
    EW_TRY(find_implied_pairs(at));
    EW_TRY(make_views(at, error));
    at->counts = (ew_pair_check){mesh->pair_count};
    for (uint32_t first = 0, count; first < mesh->pair_count; first += count) {
        uint32_t rest = mesh->pair_count - first;
        count = rest < EW_PAIRS_AT_ONCE ? rest : EW_PAIRS_AT_ONCE;
        for (uint32_t i = 0; i < count; i++)
            rays[i] = rays_of(at, mesh->pairs[first + i]);
        EW_TRY(ew_gl_test_pairs(drawn, &at->backend->device, rays, count, &at->views, error));
        for (uint32_t i = 0; i < count; i++)
            judge_pair(at, first + i, &rays[i], drawn[i]);
    }
    return EW_OK;
}

static ew_digest digest_of(const ew_mesh *mesh)
{
    ew_digest digest = ew_digest_of(mesh->positions, mesh->vertex_count * sizeof(ew_vec3));
    digest = ew_digest_chain(digest, mesh->triangles, mesh->triangle_count * sizeof(ew_triangle));
    digest = ew_digest_chain(digest, mesh->pairs, mesh->pair_count * sizeof(ew_pair));
    return ew_digest_chain(digest, mesh->runs, mesh->run_count * sizeof(ew_run));
}

/* Leaves the mesh's counts in the checker. */
static ew_status check_mesh(pair_checker *at, uint32_t index, ew_error *error)
{
    ew_gl_backend *backend = at->backend;
    ew_digest digest = digest_of(at->mesh);
    ew_pair_check *known = ew_map_get(&backend->checked_meshes, digest), *counts = &at->counts;
    if (known) {
        *counts = *known;
        return EW_OK;
    }
    EW_TRY(draw_pairs(at, error));
    if (at->misdrawn)
        return EW_FAIL(error, EW_UNAVAILABLE,
                       "the OpenGL driver is faulty: by the stencil method it gets %llu of the %u "
                       "pairs of mesh %u wrong (%s); try another back end",
                       (unsigned long long)at->misdrawn, at->mesh->pair_count, index,
                       backend->device.gl->name);
    if (counts->differing > TOLERATED_PIXELS && counts->differing > TOLERATED_SHARE * counts->inked)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the pairs of mesh %u are wrong: what they draw and what its faces imply "
                       "differ in %u of %u pixels",
                       index, (unsigned)counts->differing, (unsigned)counts->inked);
    EW_NEW_COPY(known, &backend->arena, counts, 1);
    return ew_map_set(&backend->checked_meshes, &backend->arena, digest, known);
}

static ew_status check_meshes(ew_pair_check *total, pair_checker *at, const ew_model *model,
                              ew_error *error)
{
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        at->mesh = &model->meshes[m];
        if (!at->mesh->pair_count || ew_box_is_empty(at->mesh->totals.bounds))
            continue;
        EW_TRY(check_mesh(at, m, error));
        total->pairs += at->counts.pairs;
        total->inked += at->counts.inked;
        total->differing += at->counts.differing;
    }
    return EW_OK;
}

ew_status ew_check_pairs(ew_pair_check *check, ew_renderer *renderer, const ew_model *model,
                         ew_error *error)
{
    pair_checker at = {0};
    EW_TRY(ew_gl_tried_backend(&at.backend, renderer, error));
    EW_TRY(ew_gl_enter(at.backend, error));
    ew_pair_check total = {0};
    ew_status status = check_meshes(&total, &at, model, error);
    ew_gl_leave(at.backend);
    ew_arena_free(&at.arena);
    if (status == EW_OK)
        *check = total;
    return status;
}
