/* Makes the vertices of a baked mesh, one for each distinct point, normal, texture coordinate and
 * colour, and sorts its triangles and lines into runs. */
#include "mesh/bake_state.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/material.h"

/* A face keeps its own normal where the smooth one is more than 75 degrees from it. */
#define SMOOTH_NORMAL_COSINE 0.2588f

/* How many of a point's vertices are tried for a match. A miss costs only a repeated vertex. */
#define VERTEX_SEARCH_LIMIT 12

/* What a corner takes from the soup, besides a normal. */
typedef struct {
    ew_uv uv;
    ew_rgba color;
} corner_paint;

typedef struct {
    ew_bake_state *state;
    ew_vec3 *positions;
    uint32_t *normals;
    ew_uv *uvs;
    ew_rgba *colors;
    uint32_t count;
    uint32_t *latest;         /* for each welded point, its newest vertex */
    uint32_t *earlier;        /* for each vertex, the one before it at its point */
    bool groups_are_vertices; /* group i is vertex i; else corners bring attributes */

    ew_run *runs; /* two for each material: its faces, then its authored lines */
    ew_triangle *triangles;
    ew_line *edges, *creases;
    ew_pair *pairs;
    uint32_t *bend_places; /* of each among its run's creases or pairs */
} assembly;

static inline uint32_t add_vertex(assembly *out, uint32_t point, uint32_t normal,
                                  corner_paint paint)
{
    uint32_t vertex = out->count++;
    out->positions[vertex] = out->state->weld.positions[point];
    out->normals[vertex] = normal;
    if (out->uvs)
        out->uvs[vertex] = paint.uv;
    if (out->colors)
        out->colors[vertex] = paint.color;
    out->earlier[vertex] = out->latest[point];
    out->latest[point] = vertex;
    return vertex;
}

static inline uint32_t face_vertex(assembly *out, uint32_t point, ew_vec3 direction,
                                   corner_paint paint)
{
    uint32_t normal = ew_normal_pack(direction);
    uint32_t vertex = out->latest[point];
    for (int tries = 0; vertex != EW_NONE && tries < VERTEX_SEARCH_LIMIT; tries++) {
        if (out->normals[vertex] == normal &&
            (!out->uvs || (out->uvs[vertex].u == paint.uv.u && out->uvs[vertex].v == paint.uv.v)) &&
            (!out->colors || ew_rgba_equal(out->colors[vertex], paint.color)))
            return vertex;
        vertex = out->earlier[vertex];
    }
    return add_vertex(out, point, normal, paint);
}

static inline uint32_t line_vertex(assembly *out, uint32_t point)
{
    uint32_t vertex = out->latest[point];
    return vertex != EW_NONE ? vertex : add_vertex(out, point, 0, (corner_paint){0});
}

static inline ew_vec3 group_normal(const ew_bake_state *state, uint32_t group)
{
    ew_f32x4 normal = state->group_normals[group];
    return (ew_vec3){normal[0], normal[1], normal[2]};
}

static uint32_t unshared_vertex(assembly *out, uint32_t corner)
{
    ew_bake_state *state = out->state;
    const ew_soup *soup = state->soup;
    const ew_bake_face *face = &state->faces[corner / 4];
    uint32_t point = face->point[corner % 4];
    size_t given = ew_soup_corner(state, corner);
    corner_paint paint = {soup->uvs ? soup->uvs[given] : (ew_uv){0},
                          soup->colors ? soup->colors[given] : (ew_rgba){0}};
    ew_vec3 authored = state->given_normals ? state->given_normals[given] : (ew_vec3){0};
    float length = ew_length(authored);
    if (ew_is_usable_length(length))
        return face_vertex(out, point, ew_scale(authored, 1 / length), paint);
    uint32_t group = state->groups[corner];
    ew_vec3 normal = ew_scale(group_normal(state, group >> 1), group & 1 ? -1 : 1);
    bool is_smooth = ew_dot(normal, face->normal) >= SMOOTH_NORMAL_COSINE;
    return face_vertex(out, point, is_smooth ? normal : face->normal, paint);
}

static inline uint32_t corner_vertex(assembly *out, uint32_t corner, ew_f32x4 face_normal)
{
    if (!out->groups_are_vertices)
        return unshared_vertex(out, corner);
    uint32_t group = out->state->groups[corner];
    ew_f32x4 products = out->state->group_normals[group >> 1] * face_normal;
    if (!(group & 1) && products[0] + products[1] + products[2] >= SMOOTH_NORMAL_COSINE)
        return group >> 1;
    return unshared_vertex(out, corner);
}

static void add_group_vertices(assembly *out)
{
    const ew_bake_state *state = out->state;
    for (uint32_t group = 0; out->groups_are_vertices && group < state->group_count; group++)
        add_vertex(out, ew_corner_point(state, state->roots[group]),
                   ew_normal_pack(group_normal(state, group)), (corner_paint){0});
}

static inline ew_run *run_of_face(const assembly *out, uint32_t face)
{
    const ew_bake_state *state = out->state;
    if (state->soup->material_count == 1) /* spares a large scan two cache misses */
        return out->runs;
    return &out->runs[2 * (size_t)state->soup->faces[state->origins[face].face].material];
}

static ew_run *run_of_line(const assembly *out, const ew_soup_line *line)
{
    return &out->runs[2 * (size_t)line->material + 1];
}

static void add_triangles(assembly *out)
{
    ew_triangle *next = out->triangles;
    for (uint32_t f = 0; f < out->state->face_count; f++) {
        uint32_t size = out->state->faces[f].size;
        ew_f32x4 normal = ew_f32x4_load(&out->state->faces[f].normal);
        uint32_t a = corner_vertex(out, 4 * f, normal);
        uint32_t b = corner_vertex(out, 4 * f + 1, normal);
        uint32_t c = corner_vertex(out, 4 * f + 2, normal);
        uint32_t d = size == 3 && !out->groups_are_vertices
                         ? c
                         : corner_vertex(out, 4 * f + size - 1, normal);
        /* Branch-free: for a triangle, the second store overwrites the first. */
        next[size - 3] = (ew_triangle){{a, c, d}};
        next[0] = (ew_triangle){{a, b, c}};
        next += size - 2;
        run_of_face(out, f)->triangles.count += size - 2;
    }
}

/* The point of a half-edge's face that is furthest from it. */
static inline __attribute__((always_inline)) uint32_t opposite_point(const ew_bake_state *state,
                                                                     uint32_t half_edge)
{
    uint32_t end = ew_next_corner(state, half_edge);
    uint32_t far = ew_next_corner(state, end);
    if (state->faces[half_edge / 4].size == 4) {
        ew_vec3 a = ew_corner_position(state, half_edge);
        ew_vec3 b = ew_corner_position(state, end);
        uint32_t other = ew_next_corner(state, far);
        ew_vec3 first = ew_area_normal(a, b, ew_corner_position(state, far));
        ew_vec3 second = ew_area_normal(a, b, ew_corner_position(state, other));
        far = ew_dot(second, second) > ew_dot(first, first) ? other : far;
    }
    return ew_corner_point(state, far);
}

static uint32_t take_slot(ew_range *range)
{
    return range->first + range->count++;
}

static ew_status add_bends(void *context, size_t first, size_t end)
{
    const assembly *out = context;
    const ew_bake_state *state = out->state;
    for (size_t i = first; i < end; i++) {
        const uint32_t *ahead =
            state->bends[i + EW_LOOK_AHEAD < end ? i + EW_LOOK_AHEAD : i].half_edge;
        __builtin_prefetch(&state->faces[ahead[0] / 4]);
        __builtin_prefetch(&state->faces[ahead[1] / 4]);
        const uint32_t *half_edge = state->bends[i].half_edge;
        uint32_t p0 = out->latest[ew_corner_point(state, half_edge[0])];
        uint32_t p1 = out->latest[ew_corner_point(state, ew_next_corner(state, half_edge[0]))];
        const ew_run *run = run_of_face(out, half_edge[0] / 4);
        if (state->bends[i].is_crease)
            out->creases[run->creases.first + out->bend_places[i]] = (ew_line){{p0, p1}};
        else
            out->pairs[run->pairs.first + out->bend_places[i]] =
                (ew_pair){p0, p1, out->latest[opposite_point(state, half_edge[0])],
                          out->latest[opposite_point(state, half_edge[1])]};
    }
    return EW_OK;
}

static inline __attribute__((always_inline)) void add_lines(assembly *out, bool conditional)
{
    const ew_bake_state *state = out->state;
    for (size_t i = 0; i < state->soup->line_count; i++) {
        const ew_soup_line *line = &state->lines[i];
        if (ew_is_conditional(line) != conditional || state->line_flags[i] == EW_LINE_DROPPED)
            continue;
        ew_run *run = run_of_line(out, line);
        uint32_t vertex[4] = {0};
        for (int k = 0; k < (conditional ? 4 : 2); k++)
            vertex[k] = line_vertex(out, line->point[k]);
        if (conditional)
            out->pairs[take_slot(&run->pairs)] =
                (ew_pair){vertex[0], vertex[1], vertex[2], vertex[3]};
        else
            out->edges[take_slot(&run->edges)] = (ew_line){{vertex[0], vertex[1]}};
    }
}

static void place_range(ew_range *range, uint32_t *total)
{
    range->first = *total;
    *total += range->count;
}

static void place_line_ranges(ew_mesh *mesh, assembly *out)
{
    const ew_bake_state *state = out->state;
    for (uint32_t i = 0; i < state->bend_count; i++) {
        ew_run *run = run_of_face(out, state->bends[i].half_edge[0] / 4);
        out->bend_places[i] = (state->bends[i].is_crease ? &run->creases : &run->pairs)->count++;
    }
    for (size_t i = 0; i < state->soup->line_count; i++) {
        ew_run *run = run_of_line(out, &state->lines[i]);
        (ew_is_conditional(&state->lines[i]) ? &run->pairs : &run->edges)->count +=
            state->line_flags[i] != EW_LINE_DROPPED;
    }
    for (size_t r = 0; r < 2 * state->soup->material_count; r++) {
        place_range(&out->runs[r].edges, &mesh->edge_count);
        place_range(&out->runs[r].creases, &mesh->crease_count);
        place_range(&out->runs[r].pairs, &mesh->pair_count);
        if (r % 2) /* authored lines are counted again by take_slot */
            out->runs[r].edges.count = out->runs[r].pairs.count = 0;
    }
}

static ew_status keep_used_runs(ew_mesh *mesh, assembly *out, ew_arena *arena)
{
    const ew_soup *soup = out->state->soup;
    ew_pbr *pbr = NULL;
    if (soup->pbr)
        EW_NEW(pbr, out->state->scratch, 2 * soup->material_count);
    for (size_t r = 0; r < 2 * soup->material_count; r++) {
        ew_run run = out->runs[r];
        if (!run.triangles.count && !run.edges.count && !run.pairs.count)
            continue;
        run.material = soup->materials[r / 2];
        if (!run.triangles.count || !soup->uvs)
            run.material.texture = EW_NONE;
        if (!run.triangles.count)
            run.material.flags &= ~(uint32_t)(EW_PBR | EW_VERTEX_COLORS);
        if (pbr)
            pbr[mesh->run_count] =
                run.material.flags & EW_PBR ? soup->pbr[r / 2] : ew_pbr_default();
        run.triangles.first = mesh->triangle_count;
        mesh->triangle_count += run.triangles.count;
        out->runs[mesh->run_count++] = run;
    }
    if (!pbr)
        return EW_OK;
    EW_NEW_COPY(pbr, arena, pbr, mesh->run_count);
    return EW_PUT_SECTION(mesh, EW_TAG_PBR, pbr, mesh->run_count, arena);
}

static ew_status start_assembly(assembly *out)
{
    const ew_bake_state *state = out->state;
    ew_arena *scratch = state->scratch;
    size_t corner_count = 4 * (size_t)state->face_count;
    size_t most_vertices = corner_count + state->group_count + state->weld.count;
    EW_NEW(out->positions, scratch, most_vertices);
    EW_NEW(out->normals, scratch, most_vertices);
    EW_NEW(out->earlier, scratch, most_vertices);
    if (state->soup->uvs)
        EW_NEW(out->uvs, scratch, most_vertices);
    if (state->soup->colors)
        EW_NEW(out->colors, scratch, most_vertices);
    EW_NEW(out->bend_places, scratch, state->bend_count);
    EW_NEW_NONE(out->latest, scratch, state->weld.count);
    out->groups_are_vertices = !state->soup->uvs && !state->given_normals && !state->soup->colors;
    EW_NEW_ZEROED(out->runs, scratch, 2 * state->soup->material_count);
    return EW_OK;
}

static ew_status copy_to_mesh(ew_mesh *mesh, const assembly *out, ew_arena *arena)
{
    const ew_soup *soup = out->state->soup;
    mesh->vertex_count = out->count;
    EW_NEW_COPY(mesh->positions, arena, out->positions, out->count);
    EW_NEW_COPY(mesh->normals, arena, out->normals, out->count);
    EW_NEW_COPY(mesh->runs, arena, out->runs, mesh->run_count);
    if (out->uvs) {
        mesh->texture_count = (uint32_t)soup->texture_count;
        EW_NEW_COPY(mesh->uvs, arena, out->uvs, out->count);
        EW_NEW_COPY(mesh->textures, arena, soup->textures, soup->texture_count);
    }
    if (out->colors) {
        const ew_rgba *colors;
        EW_NEW_COPY(colors, arena, out->colors, out->count);
        EW_TRY(EW_PUT_SECTION(mesh, EW_TAG_COLORS, colors, out->count, arena));
    }
    mesh->triangles = out->triangles;
    mesh->edges = out->edges;
    mesh->creases = out->creases;
    mesh->pairs = out->pairs;

    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
        bounds = ew_box_add(bounds, out->positions[i]);
    mesh->totals = out->state->totals;
    mesh->totals.bounds = bounds;
    mesh->totals.pairs = mesh->pair_count;
    mesh->totals.creases = mesh->crease_count;
    return EW_OK;
}

/* A face or an edge that was dropped for having no size still counts in the bounds. */
static void keep_dropped_points(assembly *out)
{
    const ew_bake_state *state = out->state;
    const ew_soup *soup = state->soup;
    if (state->triangle_count < state->totals.triangles)
        for (size_t i = 0; i < soup->face_count; i++)
            for (int k = 0; k < 4 && soup->faces[i].point[k] != EW_NONE; k++)
                line_vertex(out, state->weld.welded[soup->faces[i].point[k]]);
    for (size_t i = 0; i < soup->line_count; i++)
        if (state->line_flags[i] == EW_LINE_DROPPED && !ew_is_conditional(&state->lines[i]))
            line_vertex(out, state->lines[i].point[0]);
}

ew_status ew_assemble_mesh(ew_mesh *mesh, ew_bake_state *state, ew_arena *arena)
{
    *mesh = (ew_mesh){0};
    assembly out = {.state = state};
    EW_TRY(start_assembly(&out));
    place_line_ranges(mesh, &out);
    EW_NEW(out.triangles, arena, state->triangle_count);
    EW_NEW(out.edges, arena, mesh->edge_count);
    EW_NEW(out.creases, arena, mesh->crease_count);
    EW_NEW(out.pairs, arena, mesh->pair_count);

    add_group_vertices(&out);
    add_triangles(&out);
    EW_TRY(ew_run_stretches(add_bends, &out, state->bend_count, EW_BAKE_CHUNK, state->threads));
    add_lines(&out, false);
    keep_dropped_points(&out);
    mesh->drawn_vertex_count = out.count;
    add_lines(&out, true);
    EW_TRY(keep_used_runs(mesh, &out, arena));
    return copy_to_mesh(mesh, &out, arena);
}
