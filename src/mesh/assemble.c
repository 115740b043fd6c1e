/* Makes the vertices of a baked mesh, and files its triangles and lines in runs. */
#include "mesh/baking.h"

#include <string.h>

/* A face keeps its own normal where the smooth one is more than 75 degrees from it. */
#define SMOOTH_NORMAL_COSINE 0.2588f

/* How many of a point's vertices are tried for a match. A miss costs only a repeated vertex. */
#define VERTEX_SEARCH_LIMIT 12

typedef struct {
    ew_baking *baking;
    ew_vec3 *positions;
    uint32_t *normals;
    ew_uv *uvs;
    uint32_t count;
    uint32_t *latest;       /* for each welded point, its newest vertex */
    uint32_t *earlier;      /* for each vertex, the one before it at its point */
    bool fans_are_vertices; /* of the same numbers; else corners have their own traits */

    ew_run *runs; /* two for each material: its faces, then its authored lines */
    ew_triangle *triangles;
    ew_line *edges, *creases;
    ew_pair *pairs;
} assembly;

static inline uint32_t add_vertex(assembly *parts, uint32_t point, uint32_t normal, ew_uv uv)
{
    uint32_t vertex = parts->count++;
    parts->positions[vertex] = parts->baking->weld.positions[point];
    parts->normals[vertex] = normal;
    if (parts->uvs)
        parts->uvs[vertex] = uv;
    parts->earlier[vertex] = parts->latest[point];
    parts->latest[point] = vertex;
    return vertex;
}

static inline uint32_t face_vertex(assembly *parts, uint32_t point, ew_vec3 direction, ew_uv uv)
{
    uint32_t normal = ew_normal_pack(direction);
    uint32_t vertex = parts->latest[point];
    for (int tries = 0; vertex != EW_NONE && tries < VERTEX_SEARCH_LIMIT; tries++) {
        if (parts->normals[vertex] == normal &&
            (!parts->uvs || (parts->uvs[vertex].u == uv.u && parts->uvs[vertex].v == uv.v)))
            return vertex;
        vertex = parts->earlier[vertex];
    }
    return add_vertex(parts, point, normal, uv);
}

static inline uint32_t line_vertex(assembly *parts, uint32_t point)
{
    uint32_t vertex = parts->latest[point];
    return vertex != EW_NONE ? vertex : add_vertex(parts, point, 0, (ew_uv){0});
}

static inline ew_vec3 fan_normal(const ew_baking *baking, uint32_t fan)
{
    ew_f32x4 normal = baking->fan_normals[fan];
    return (ew_vec3){normal[0], normal[1], normal[2]};
}

static uint32_t own_vertex(assembly *parts, uint32_t corner)
{
    ew_baking *baking = parts->baking;
    const ew_soup *soup = baking->soup;
    const ew_face *face = &baking->faces[corner / 4];
    uint32_t point = face->point[corner % 4];
    ew_face_origin origin = baking->origins[corner / 4];
    size_t given = 4 * (size_t)origin.face + (origin.corners >> 2 * (corner % 4) & 3);
    ew_uv uv = soup->uvs ? soup->uvs[given] : (ew_uv){0};
    ew_vec3 authored = soup->normals ? soup->normals[given] : (ew_vec3){0};
    float length = ew_length(authored);
    if (length > FLT_MIN && length < FLT_MAX)
        return face_vertex(parts, point, ew_scale(authored, 1 / length), uv);
    uint32_t fan = baking->fans[corner];
    ew_vec3 normal = ew_scale(fan_normal(baking, fan >> 1), fan & 1 ? -1 : 1);
    bool is_smooth = ew_dot(normal, face->normal) >= SMOOTH_NORMAL_COSINE;
    return face_vertex(parts, point, is_smooth ? normal : face->normal, uv);
}

static inline uint32_t corner_vertex(assembly *parts, uint32_t corner, ew_f32x4 face_normal)
{
    uint32_t fan = parts->baking->fans[corner];
    ew_f32x4 products = parts->baking->fan_normals[fan >> 1] * face_normal;
    if (parts->fans_are_vertices && !(fan & 1) &&
        products[0] + products[1] + products[2] >= SMOOTH_NORMAL_COSINE)
        return fan >> 1;
    return own_vertex(parts, corner);
}

static void add_fan_vertices(assembly *parts)
{
    const ew_baking *baking = parts->baking;
    for (uint32_t fan = 0; parts->fans_are_vertices && fan < baking->root_count; fan++)
        add_vertex(parts, ew_corner_point(baking, baking->roots[fan]),
                   ew_normal_pack(fan_normal(baking, fan)), (ew_uv){0});
}

static ew_run *run_of_face(const assembly *parts, uint32_t face)
{
    const ew_baking *baking = parts->baking;
    return &parts->runs[2 * (size_t)baking->soup->faces[baking->origins[face].face].material];
}

static ew_run *run_of_line(const assembly *parts, const ew_soup_line *line)
{
    return &parts->runs[2 * (size_t)line->material + 1];
}

static void add_triangles(assembly *parts)
{
    ew_triangle *next = parts->triangles;
    for (uint32_t f = 0; f < parts->baking->face_count; f++) {
        uint32_t size = parts->baking->faces[f].size;
        ew_f32x4 normal = ew_f32x4_load(&parts->baking->faces[f].normal);
        uint32_t a = corner_vertex(parts, 4 * f, normal);
        uint32_t b = corner_vertex(parts, 4 * f + 1, normal);
        uint32_t c = corner_vertex(parts, 4 * f + 2, normal);
        uint32_t d = corner_vertex(parts, 4 * f + size - 1, normal);
        /* A triangle writes over what it has written as a quad: no branch can guess the size. */
        next[size - 3] = (ew_triangle){{a, c, d}};
        next[0] = (ew_triangle){{a, b, c}};
        next += size - 2;
        run_of_face(parts, f)->triangles.count += size - 2;
    }
}

/* The point of a side's face that is furthest from that side. */
static inline uint32_t far_point(const ew_baking *baking, uint32_t side)
{
    uint32_t end = ew_next_corner(baking, side);
    uint32_t far = ew_next_corner(baking, end);
    if (baking->faces[side / 4].size == 4) {
        ew_vec3 a = ew_corner_position(baking, side);
        ew_vec3 b = ew_corner_position(baking, end);
        uint32_t other = ew_next_corner(baking, far);
        ew_vec3 first = ew_area_normal(a, b, ew_corner_position(baking, far));
        ew_vec3 second = ew_area_normal(a, b, ew_corner_position(baking, other));
        far = ew_dot(second, second) > ew_dot(first, first) ? other : far;
    }
    return ew_corner_point(baking, far);
}

static uint32_t take_slot(ew_range *range)
{
    return range->first + range->count++;
}

static void add_bends(assembly *parts)
{
    const ew_baking *baking = parts->baking;
    for (uint32_t i = 0; i < baking->bend_count; i++) {
        const uint32_t *side = baking->bends[i].side;
        ew_run *run = run_of_face(parts, side[0] / 4);
        uint32_t p0 = parts->latest[ew_corner_point(baking, side[0])];
        uint32_t p1 = parts->latest[ew_corner_point(baking, ew_next_corner(baking, side[0]))];
        if (baking->bends[i].is_crease)
            parts->creases[take_slot(&run->creases)] = (ew_line){{p0, p1}};
        else
            parts->pairs[take_slot(&run->pairs)] =
                (ew_pair){p0, p1, parts->latest[far_point(baking, side[0])],
                          parts->latest[far_point(baking, side[1])]};
    }
}

static inline __attribute__((always_inline)) void add_lines(assembly *parts, bool conditional)
{
    const ew_baking *baking = parts->baking;
    for (size_t i = 0; i < baking->soup->line_count; i++) {
        const ew_soup_line *line = &baking->lines[i];
        if (ew_is_conditional(line) != conditional || baking->line_flags[i] == EW_LINE_DROPPED)
            continue;
        ew_run *run = run_of_line(parts, line);
        uint32_t vertex[4] = {0};
        for (int k = 0; k < (conditional ? 4 : 2); k++)
            vertex[k] = line_vertex(parts, line->point[k]);
        if (conditional)
            parts->pairs[take_slot(&run->pairs)] =
                (ew_pair){vertex[0], vertex[1], vertex[2], vertex[3]};
        else
            parts->edges[take_slot(&run->edges)] = (ew_line){{vertex[0], vertex[1]}};
    }
}

/* Gives a range its place, and empties it for take_slot. */
static void place_range(ew_range *range, uint32_t *total)
{
    range->first = *total;
    *total += range->count;
    range->count = 0;
}

static void place_line_ranges(ew_mesh *mesh, assembly *parts)
{
    const ew_baking *baking = parts->baking;
    for (uint32_t i = 0; i < baking->bend_count; i++) {
        ew_run *run = run_of_face(parts, baking->bends[i].side[0] / 4);
        (baking->bends[i].is_crease ? &run->creases : &run->pairs)->count++;
    }
    for (size_t i = 0; i < baking->soup->line_count; i++) {
        ew_run *run = run_of_line(parts, &baking->lines[i]);
        (ew_is_conditional(&baking->lines[i]) ? &run->pairs : &run->edges)->count +=
            baking->line_flags[i] != EW_LINE_DROPPED;
    }
    for (size_t r = 0; r < 2 * baking->soup->material_count; r++) {
        place_range(&parts->runs[r].edges, &mesh->edge_count);
        place_range(&parts->runs[r].creases, &mesh->crease_count);
        place_range(&parts->runs[r].pairs, &mesh->pair_count);
    }
}

static void keep_used_runs(ew_mesh *mesh, assembly *parts)
{
    const ew_soup *soup = parts->baking->soup;
    for (size_t r = 0; r < 2 * soup->material_count; r++) {
        ew_run run = parts->runs[r];
        if (!run.triangles.count && !run.edges.count && !run.pairs.count)
            continue;
        run.material = soup->materials[r / 2];
        if (!run.triangles.count || !soup->uvs)
            run.material.texture = EW_NONE;
        run.triangles.first = mesh->triangle_count;
        mesh->triangle_count += run.triangles.count;
        parts->runs[mesh->run_count++] = run;
    }
}

static ew_status start_assembly(assembly *parts)
{
    const ew_baking *baking = parts->baking;
    ew_arena *scratch = baking->scratch;
    size_t corner_count = 4 * (size_t)baking->face_count;
    size_t most_vertices = corner_count + baking->root_count + baking->weld.count;
    EW_NEW(parts->positions, scratch, most_vertices);
    EW_NEW(parts->normals, scratch, most_vertices);
    EW_NEW(parts->earlier, scratch, most_vertices);
    if (baking->soup->uvs)
        EW_NEW(parts->uvs, scratch, most_vertices);
    EW_NEW(parts->latest, scratch, baking->weld.count);
    parts->fans_are_vertices = !baking->soup->uvs && !baking->soup->normals;
    EW_NEW_ZEROED(parts->runs, scratch, 2 * baking->soup->material_count);
    memset(parts->latest, 0xFF, baking->weld.count * sizeof *parts->latest);
    return EW_OK;
}

static ew_status hand_over(ew_mesh *mesh, const assembly *parts, ew_arena *arena)
{
    const ew_soup *soup = parts->baking->soup;
    mesh->vertex_count = parts->count;
    EW_NEW_COPY(mesh->positions, arena, parts->positions, parts->count);
    EW_NEW_COPY(mesh->normals, arena, parts->normals, parts->count);
    EW_NEW_COPY(mesh->runs, arena, parts->runs, mesh->run_count);
    if (parts->uvs) {
        mesh->texture_count = (uint32_t)soup->texture_count;
        EW_NEW_COPY(mesh->uvs, arena, parts->uvs, parts->count);
        EW_NEW_COPY(mesh->textures, arena, soup->textures, soup->texture_count);
    }
    mesh->triangles = parts->triangles;
    mesh->edges = parts->edges;
    mesh->creases = parts->creases;
    mesh->pairs = parts->pairs;

    ew_box bounds = EW_EMPTY_BOX;
    for (uint32_t i = 0; i < mesh->drawn_vertex_count; i++)
        bounds = ew_box_add(bounds, parts->positions[i]);
    mesh->totals = parts->baking->totals;
    mesh->totals.bounds = bounds;
    mesh->totals.pairs = mesh->pair_count;
    mesh->totals.creases = mesh->crease_count;
    return EW_OK;
}

/* A face or an edge that was dropped for having no size still counts in the bounds. */
static void keep_dropped_points(assembly *parts)
{
    const ew_baking *baking = parts->baking;
    const ew_soup *soup = baking->soup;
    if (baking->triangle_count < baking->totals.triangles)
        for (size_t i = 0; i < soup->face_count; i++)
            for (int k = 0; k < 4 && soup->faces[i].point[k] != EW_NONE; k++)
                line_vertex(parts, baking->weld.welded[soup->faces[i].point[k]]);
    for (size_t i = 0; i < soup->line_count; i++)
        if (baking->line_flags[i] == EW_LINE_DROPPED && !ew_is_conditional(&baking->lines[i]))
            line_vertex(parts, baking->lines[i].point[0]);
}

ew_status ew_assemble_mesh(ew_mesh *mesh, ew_baking *baking, ew_arena *arena)
{
    *mesh = (ew_mesh){0};
    assembly parts = {.baking = baking};
    EW_TRY(start_assembly(&parts));
    place_line_ranges(mesh, &parts);
    EW_NEW(parts.triangles, arena, baking->triangle_count);
    EW_NEW(parts.edges, arena, mesh->edge_count);
    EW_NEW(parts.creases, arena, mesh->crease_count);
    EW_NEW(parts.pairs, arena, mesh->pair_count);

    add_fan_vertices(&parts);
    add_triangles(&parts);
    add_bends(&parts);
    add_lines(&parts, false);
    keep_dropped_points(&parts);
    mesh->drawn_vertex_count = parts.count;
    add_lines(&parts, true);
    keep_used_runs(mesh, &parts);
    return hand_over(mesh, &parts, arena);
}
