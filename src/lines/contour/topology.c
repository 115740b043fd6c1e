#include "lines/contour/topology.h"

#include "base/vec.h"
#include "mesh/edge_uses.h"
#include "mesh/weld.h"

#include <string.h>

#define FOLD_COSINE 0.99985f /* faces within a degree of lying on each other are one surface */
#define MAX_SIDES 8          /* more on one edge tell nothing new */
/* The sines of the bends that are slight: from more than rounding, to just over a flat edge's. */
#define LEAST_SLIGHT_SINE 2e-5f
#define MOST_SLIGHT_SINE 0.0019f
#define SAME_NORMAL_COSINE 0.9995f

typedef struct survey survey;

/* Is given the users of one edge, sides first. */
typedef ew_status edge_visitor(survey *state, const uint32_t *users, size_t count);

struct survey {
    edge_visitor *visit;
    const ew_mesh *mesh;
    const uint32_t *point_of; /* each vertex */
    uint32_t pair_count;      /* of those that take part */
    ew_arena *arena;
    ew_rims *rims;
    uint32_t *neighbours;
    bool *smooth; /* for each pair */
};

static uint32_t side_vertex(const ew_mesh *mesh, uint32_t side, uint32_t step)
{
    return mesh->triangles[side / 3].vertex[(side + step) % 3];
}

/* Side k of triangle t has the number 3t + k. Pairs are numbered after the sides. */
static inline __attribute__((always_inline)) void file_uses(const void *context, uint32_t *cursors,
                                                            ew_edge_use *uses)
{
    const survey *state = context;
    const ew_mesh *mesh = state->mesh;
    const uint32_t *point_of = state->point_of;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *vertex = mesh->triangles[t].vertex;
        uint32_t a = point_of[vertex[0]], b = point_of[vertex[1]], c = point_of[vertex[2]];
        ew_file_use(cursors, uses, a, b, 3 * t);
        ew_file_use(cursors, uses, b, c, 3 * t + 1);
        ew_file_use(cursors, uses, c, a, 3 * t + 2);
    }
    for (uint32_t p = 0; p < state->pair_count; p++)
        ew_file_use(cursors, uses, point_of[mesh->pairs[p].p0], point_of[mesh->pairs[p].p1],
                    3 * mesh->triangle_count + p);
}

static inline ew_status visit_users(void *context, const ew_edge_use *uses, const uint32_t *next,
                                    uint32_t first)
{
    survey *state = context;
    uint32_t users[MAX_SIDES];
    size_t count = 0;
    for (uint32_t use = first; use != EW_NONE && count < MAX_SIDES; use = next[use])
        users[count++] = uses[use].user;
    return state->visit(state, users, count);
}

static ew_status visit_edges(survey *state, edge_visitor *visit, ew_arena *scratch)
{
    const ew_mesh *mesh = state->mesh;
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, mesh->positions, mesh->vertex_count, 0, scratch));
    state->point_of = weld.welded;
    size_t use_count = 3 * (size_t)mesh->triangle_count + state->pair_count;
    state->visit = visit;
    return ew_visit_edges(state, file_uses, visit_users, weld.count, use_count, scratch);
}

/* ---- Rims ---- */

/* Counts the directions in which faces leave an edge. One with no area fills a T-junction, and so
 * counts as whatever lies beyond it. */
static size_t count_surfaces(const ew_mesh *mesh, const uint32_t *sides, size_t count)
{
    const ew_vec3 *at = mesh->positions;
    ew_vec3 start = at[side_vertex(mesh, sides[0], 0)];
    ew_vec3 end = at[side_vertex(mesh, sides[0], 1)];
    ew_vec3 wings[MAX_SIDES];
    size_t wing_count = 0;
    bool has_filler = false;
    for (size_t i = 0; i < count; i++) {
        ew_vec3 wing = ew_unit(ew_area_normal(start, end, at[side_vertex(mesh, sides[i], 2)]));
        size_t known = 0;
        while (known < wing_count && ew_dot(wings[known], wing) < FOLD_COSINE)
            known++;
        if (!(ew_dot(wing, wing) > 0))
            has_filler = true;
        else if (known == wing_count)
            wings[wing_count++] = wing;
    }
    return has_filler && wing_count < 2 ? 2 : wing_count;
}

static ew_status visit_joint(survey *state, ew_pair pair)
{
    const ew_vec3 *at = state->mesh->positions;
    ew_vec3 first = ew_area_normal(at[pair.p0], at[pair.p1], at[pair.a]);
    ew_vec3 second = ew_area_normal(at[pair.p0], at[pair.b], at[pair.p1]);
    float cosine = ew_dot(first, second);
    float sine = ew_length(ew_scale(ew_cross(first, second), 1 / cosine));
    if (cosine > 0 && sine > LEAST_SLIGHT_SINE && sine < MOST_SLIGHT_SINE)
        EW_PUSH(state->rims->slight_bends, state->arena, pair);
    return EW_OK;
}

static ew_status visit_rim(survey *state, const uint32_t *sides, size_t count)
{
    const ew_mesh *mesh = state->mesh;
    ew_line line = {{side_vertex(mesh, sides[0], 0), side_vertex(mesh, sides[0], 1)}};
    if (count == 2)
        EW_TRY(visit_joint(state,
                           (ew_pair){line.vertex[0], line.vertex[1], side_vertex(mesh, sides[0], 2),
                                     side_vertex(mesh, sides[1], 2)}));
    /* Most edges are seen to be smooth by their two faces having the same vertices on them. */
    if (count == 2 && side_vertex(mesh, sides[1], 0) == line.vertex[1] &&
        side_vertex(mesh, sides[1], 1) == line.vertex[0])
        return EW_OK;
    size_t surfaces = count_surfaces(mesh, sides, count);
    if (surfaces == 1)
        EW_PUSH(state->rims->boundaries, state->arena, line);
    else if (surfaces > 2)
        EW_PUSH(state->rims->junctions, state->arena, line);
    return EW_OK;
}

ew_status ew_find_rims(ew_rims *rims, const ew_mesh *mesh, ew_arena *arena, ew_arena *scratch)
{
    *rims = (ew_rims){0};
    ew_mark mark = ew_arena_mark(scratch);
    EW_TRY(visit_edges(&(survey){.mesh = mesh, .arena = arena, .rims = rims}, visit_rim, scratch));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

/* ---- Smooth edges ---- */

/* Opposite normals count as the same, so that winding does not matter. */
static bool share_normals(const survey *state, uint32_t side, uint32_t other)
{
    const ew_mesh *mesh = state->mesh;
    bool same_way =
        state->point_of[side_vertex(mesh, side, 0)] == state->point_of[side_vertex(mesh, other, 0)];
    for (uint32_t end = 0; end < 2; end++) {
        ew_vec3 a = ew_normal_unpack(mesh->normals[side_vertex(mesh, side, end)]);
        ew_vec3 b =
            ew_normal_unpack(mesh->normals[side_vertex(mesh, other, same_way ? end : !end)]);
        if (!(fabsf(ew_dot(ew_unit(a), ew_unit(b))) > SAME_NORMAL_COSINE))
            return false;
    }
    return true;
}

static ew_status visit_pairs(survey *state, const uint32_t *users, size_t count)
{
    uint32_t first_pair = 3 * state->mesh->triangle_count;
    size_t sides = 0;
    while (sides < count && users[sides] < first_pair)
        sides++;
    bool smooth = sides >= 2 && sides < count;
    for (size_t i = 1; smooth && i < sides; i++)
        smooth = share_normals(state, users[0], users[i]);
    for (size_t i = sides; i < count; i++)
        state->smooth[users[i] - first_pair] = smooth;
    return EW_OK;
}

ew_status ew_find_rough_pairs(uint32_t **pairs, size_t *count, const ew_mesh *mesh, ew_arena *arena,
                              ew_arena *scratch)
{
    ew_mark mark = ew_arena_mark(scratch);
    survey state = {.mesh = mesh, .pair_count = mesh->pair_count};
    EW_NEW_ZEROED(state.smooth, scratch, mesh->pair_count);
    EW_TRY(visit_edges(&state, visit_pairs, scratch));
    EW_NEW(*pairs, arena, mesh->pair_count);
    *count = 0;
    for (uint32_t p = 0; p < mesh->pair_count; p++)
        if (!state.smooth[p])
            (*pairs)[(*count)++] = p;
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}

static ew_status visit_sides(survey *state, const uint32_t *sides, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t next = sides[(i + 1) % count];
        state->neighbours[sides[i]] =
            count > 1 && share_normals(state, sides[i], next) ? next / 3 : EW_NONE;
    }
    return EW_OK;
}

ew_status ew_find_neighbours(uint32_t **neighbours, const ew_mesh *mesh, ew_arena *arena,
                             ew_arena *scratch)
{
    size_t count = 3 * (size_t)mesh->triangle_count;
    EW_NEW(*neighbours, arena, count);
    memset(*neighbours, 0xFF, count * sizeof **neighbours);
    ew_mark mark = ew_arena_mark(scratch);
    EW_TRY(visit_edges(&(survey){.mesh = mesh, .neighbours = *neighbours}, visit_sides, scratch));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
