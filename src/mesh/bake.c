/* The first stages of a bake: welds the points, orders faces by material, and splits warped quads.
 */
#include "mesh/bake_state.h"

#include <assert.h>

/* The diagonal of a flat quad is no edge. Where points are rounded, and so welded by distance, a
 * quad may warp by the 3 degrees that LDraw's rules allow; elsewhere by 0.1. */
#define ROUNDED_FLAT_COSINE 0.9986f
#define EXACT_FLAT_COSINE 0.9999985f

/* Twice the area normals of the triangles (0, 1, 2) and (0, 2, 3); the second is zero in a
 * triangle. */
typedef struct {
    ew_vec3 normal[2];
    float length[2];
} quad_normals;

static inline quad_normals quad_normals_of(const ew_vec3 *at, const uint32_t *point)
{
    ew_vec3 first = ew_area_normal(at[point[0]], at[point[1]], at[point[2]]);
    ew_vec3 second = ew_area_normal(at[point[0]], at[point[2]], at[point[3]]);
    return (quad_normals){{first, second}, {ew_length(first), ew_length(second)}};
}

/* What comes of a chunk of the soup's faces. It has room for one face for each triangle. */
typedef struct {
    ew_bake_face *faces;
    ew_face_origin *origins;
    uint32_t face_count, triangle_count;
    ew_totals totals;
} face_chunk;

typedef struct {
    const ew_bake_state *state;
    const uint32_t *order;
    face_chunk *chunks;
} face_work;

static inline void add_half(face_chunk *out, const ew_vec3 *at, const uint32_t *point,
                            uint32_t index, uint32_t second)
{
    uint32_t a = point[0];
    uint32_t b = point[second];
    uint32_t c = point[second + 1];
    if (a == b || b == c || c == a)
        return;
    out->faces[out->face_count] =
        (ew_bake_face){{a, b, c, a}, ew_unit(ew_area_normal(at[a], at[b], at[c])), 3};
    out->origins[out->face_count++] = (ew_face_origin){index, second << 2 | (second + 1) << 4};
    out->triangle_count++;
}

/* Triangles and flat quads share one path, since a branch between them is unpredictable. */
static ew_status add_faces(void *context, size_t first, size_t end)
{
    const face_work *work = context;
    const ew_soup *soup = work->state->soup;
    const ew_weld *weld = &work->state->weld;
    const uint32_t *welded = weld->welded, *order = work->order;
    const ew_vec3 *at = weld->positions;
    float flat_cosine = weld->distance > 0 ? ROUNDED_FLAT_COSINE : EXACT_FLAT_COSINE;
    face_chunk *chunk = &work->chunks[first / EW_BAKE_CHUNK], out = *chunk;
    for (size_t i = first; i < end; i++) {
        const uint32_t *given = soup->faces[order[i]].point;
        uint32_t is_quad = given[3] != EW_NONE;
        uint32_t point[4] = {welded[given[0]], welded[given[1]], welded[given[2]],
                             welded[given[3 * is_quad]]};
        quad_normals two = quad_normals_of(at, point);
        ew_vec3 normal = ew_add(two.normal[0], two.normal[1]);
        ew_totals_add_face(&out.totals, at[point[0]], d3_of(normal), two.length[0] + two.length[1]);
        bool is_flat =
            ew_dot(two.normal[0], two.normal[1]) > flat_cosine * two.length[0] * two.length[1];
        if (is_flat | (!is_quad & (two.length[0] > 0))) {
            out.faces[out.face_count] = (ew_bake_face){
                {point[0], point[1], point[2], point[3]}, ew_unit(normal), 3 + is_quad};
            out.origins[out.face_count++] = (ew_face_origin){order[i], 1 << 2 | 2 << 4 | 3 << 6};
            out.triangle_count += 1 + is_quad;
        } else {
            add_half(&out, at, point, order[i], 1);
            add_half(&out, at, point, order[i], 2);
        }
    }
    *chunk = out;
    return EW_OK;
}

static void join_chunk(ew_bake_state *state, const face_chunk *chunk)
{
    if (chunk->faces != state->faces + state->face_count) {
        memmove(state->faces + state->face_count, chunk->faces,
                chunk->face_count * sizeof *chunk->faces);
        memmove(state->origins + state->face_count, chunk->origins,
                chunk->face_count * sizeof *chunk->origins);
    }
    state->face_count += chunk->face_count;
    state->triangle_count += chunk->triangle_count;
    state->totals.area += chunk->totals.area / 2;
    state->totals.signed_volume += chunk->totals.signed_volume / 6;
    for (int axis = 0; axis < 3; axis++)
        state->totals.vector_area[axis] += chunk->totals.vector_area[axis] / 2;
}

/* A stable counting sort, so that faces of one material keep the order they were drawn in. */
static ew_status order_by_material(uint32_t **order, const ew_soup *soup, ew_arena *scratch)
{
    uint32_t *starts;
    EW_NEW_ZEROED(starts, scratch, soup->material_count + 1);
    EW_NEW(*order, scratch, soup->face_count);
    if (soup->material_count == 1) { /* counting would wait on one counter */
        for (uint32_t i = 0; i < soup->face_count; i++)
            (*order)[i] = i;
        return EW_OK;
    }
    for (size_t i = 0; i < soup->face_count; i++)
        starts[soup->faces[i].material + 1]++;
    for (size_t m = 0; m < soup->material_count; m++)
        starts[m + 1] += starts[m];
    for (uint32_t i = 0; i < soup->face_count; i++)
        (*order)[starts[soup->faces[i].material]++] = i;
    return EW_OK;
}

static ew_status weld_faces(ew_bake_state *state)
{
    const ew_soup *soup = state->soup;
    uint32_t *order, *firsts;
    EW_TRY(order_by_material(&order, soup, state->scratch));
    size_t count = (soup->face_count + EW_BAKE_CHUNK - 1) / EW_BAKE_CHUNK;
    EW_NEW(firsts, state->scratch, count);
    uint32_t triangles = 0;
    for (size_t c = 0, i = 0; c < count; c++) {
        firsts[c] = triangles;
        for (; i < (c + 1) * EW_BAKE_CHUNK && i < soup->face_count; i++)
            triangles += soup->faces[order[i]].point[3] == EW_NONE ? 1 : 2;
    }
    state->totals.triangles = triangles;
    EW_NEW(state->faces, state->scratch, triangles);
    EW_NEW(state->origins, state->scratch, triangles);
    face_work work = {state, order};
    EW_NEW(work.chunks, state->scratch, count);
    for (size_t c = 0; c < count; c++)
        work.chunks[c] = (face_chunk){state->faces + firsts[c], state->origins + firsts[c]};
    EW_TRY(ew_run_stretches(add_faces, &work, soup->face_count, EW_BAKE_CHUNK, state->threads));
    for (size_t c = 0; c < count; c++)
        join_chunk(state, &work.chunks[c]);
    return EW_OK;
}

static ew_status weld_lines(ew_bake_state *state)
{
    const ew_soup *soup = state->soup;
    EW_NEW(state->lines, state->scratch, soup->line_count);
    EW_NEW(state->line_flags, state->scratch, soup->line_count);
    for (size_t i = 0; i < soup->line_count; i++) {
        ew_soup_line line = soup->lines[i];
        bool is_conditional = ew_is_conditional(&line);
        for (int k = 0; k < (is_conditional ? 4 : 2); k++)
            line.point[k] = state->weld.welded[line.point[k]];
        state->lines[i] = line;
        state->line_flags[i] = line.point[0] == line.point[1] ? EW_LINE_DROPPED : 0;
        state->totals.conditional_lines += is_conditional;
    }
    state->totals.lines = soup->line_count - state->totals.conditional_lines;
    return EW_OK;
}

ew_status ew_mesh_bake(ew_mesh *mesh, const ew_soup *soup, ew_bake_options options, ew_arena *arena,
                       ew_arena *scratch)
{
    assert(arena != scratch);
    ew_mark mark = ew_arena_mark(scratch);
    ew_bake_state state = {
        soup, scratch, options.crease_degrees, options.threads, options.denoises, soup->normals};
    EW_TRY(ew_weld_points(&state.weld, soup->points, soup->point_count, options.weld_distance,
                          scratch));
    EW_TRY(weld_faces(&state));
    EW_TRY(weld_lines(&state));
    EW_TRY(ew_classify_edges(&state));
    if (state.needs_groups)
        EW_TRY(ew_smooth_normals(&state));
    EW_TRY(ew_assemble_mesh(mesh, &state, arena));
    ew_arena_rewind(scratch, mark);
    return EW_OK;
}
