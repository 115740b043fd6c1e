/* Runs the stages of dicing one mesh, and packs their lists into an ew_mesh. */
#include "base/token.h"
#include "dice/dice_state.h"
#include "scene/material.h"

#include <assert.h>

/* From about this many triangles, copying them and faulting in their pages cost more than making
 * them. Room that is reserved and never touched costs nothing. */
#define LARGE_MESH 200000

/* Generous, unless a face holds detail that its sides do not show. */
static size_t expected_triangles(const ew_dice_state *state)
{
    double sum = 0;
    for (size_t t = 0; t < state->source->triangle_count; t++) {
        const uint32_t *sides = &state->base->sides[3 * t];
        if (sides[0] == EW_NONE)
            continue;
        double a = state->edges[sides[0]].pieces, b = state->edges[sides[1]].pieces;
        double c = state->edges[sides[2]].pieces;
        sum += a * b + b * c + c * a - 1;
    }
    return (size_t)d_min(sum, (double)state->limit);
}

#define RESERVE_LARGE(list, count)                                                                 \
    do {                                                                                           \
        EW_RESERVE(list, arena, count);                                                            \
        ew_prefer_huge_pages((list).items, (list).capacity * sizeof *(list).items);                \
    } while (0)

/* Chooses the lists' arena, once the base edges are diced. */
static ew_status start_output(ew_dice_state *state, ew_arena *arena)
{
    size_t triangles = expected_triangles(state);
    state->output = triangles < LARGE_MESH ? &state->dicer->output : arena;
    if (state->output != arena)
        return EW_OK;
    size_t vertices = triangles + state->source->vertex_count;
    RESERVE_LARGE(state->triangles, triangles);
    RESERVE_LARGE(state->face_pairs, 3 * triangles / 2);
    RESERVE_LARGE(state->positions, vertices);
    RESERVE_LARGE(state->normals, vertices);
    RESERVE_LARGE(state->uvs, state->source->uvs ? vertices : 0);
    RESERVE_LARGE(state->colors, state->source_colors ? vertices : 0);
    RESERVE_LARGE(state->values, state->attributes.stride * vertices);
    return EW_OK;
}

/* Lengthens a list with zeros, and gives its items a place in the arena. */
#define KEEP(result, list, length)                                                                 \
    do {                                                                                           \
        size_t missing = (length) - (list).count;                                                  \
        EW_RESERVE(list, state->output, missing);                                                  \
        memset((list).items + (list).count, 0, missing * sizeof *(list).items);                    \
        (result) = (list).items;                                                                   \
        if (state->output != arena)                                                                \
            EW_NEW_COPY(result, arena, (list).items, length);                                      \
    } while (0)

static uint32_t final_vertex(uint32_t vertex, uint32_t drawn_count)
{
    return vertex & EW_CONTROL_VERTEX ? vertex - EW_CONTROL_VERTEX + drawn_count : vertex;
}

/* Merges the two lists run by run, from the back, so that it can be done in place. */
static ew_status pack_pairs(ew_mesh *mesh, ew_dice_state *state, ew_run *runs,
                            const ew_range *line_pairs, ew_arena *arena)
{
    ew_pair *pairs;
    KEEP(pairs, state->face_pairs, mesh->pair_count);
    uint32_t end = mesh->pair_count;
    for (uint32_t r = mesh->run_count; r-- > 0;) {
        ew_range of_faces = runs[r].pairs, of_lines = line_pairs[r];
        end -= of_faces.count + of_lines.count;
        runs[r].pairs = (ew_range){end, of_faces.count + of_lines.count};
        if (end != of_faces.first)
            memmove(pairs + end, pairs + of_faces.first, of_faces.count * sizeof *pairs);
        for (uint32_t i = 0; i < of_lines.count; i++)
            pairs[end + of_faces.count + i] = state->line_pairs.items[of_lines.first + i];
    }
    uint32_t drawn = mesh->drawn_vertex_count;
    for (ew_pair *p = pairs; state->controls.count && p < pairs + mesh->pair_count; p++)
        *p = (ew_pair){final_vertex(p->p0, drawn), final_vertex(p->p1, drawn),
                       final_vertex(p->a, drawn), final_vertex(p->b, drawn)};
    mesh->pairs = pairs;
    return EW_OK;
}

static ew_status pack_vertices(ew_mesh *mesh, ew_dice_state *state, ew_arena *arena)
{
    for (size_t i = 0; i < state->controls.count; i++)
        EW_PUSH(state->positions, state->output, state->controls.items[i]);
    KEEP(mesh->positions, state->positions, mesh->vertex_count);
    KEEP(mesh->normals, state->normals, mesh->vertex_count);
    if (!state->source->uvs)
        return EW_OK;
    KEEP(mesh->uvs, state->uvs, mesh->vertex_count);
    mesh->textures = state->source->textures;
    mesh->texture_count = state->source->texture_count;
    return EW_OK;
}

/* Materials, passes and attributes carry over. Other extras describe the unwarped shape. */
static ew_status pack_extras(ew_mesh *mesh, ew_dice_state *state, ew_arena *arena)
{
    static const char kept[] = EW_TAG_PBR "|" EW_TAG_PASSES "|" EW_TAG_SETS "|" EW_TAG_NAMES;
    const ew_mesh *source = state->source;
    EW_LIST(ew_section) extras = {0};
    for (uint32_t i = 0; i < source->extra_count; i++) {
        ew_section section = source->extras[i];
        if (ew_token_index((ew_bytes){section.tag, sizeof section.tag}, kept, EW_EXACT_CASE) < 0)
            continue;
        EW_ALLOCATED(section.items,
                     ew_arena_copy(arena, section.items, section.count, section.item_size));
        EW_PUSH(extras, arena, section);
    }
    size_t value_count = (size_t)state->attributes.stride * mesh->vertex_count;
    if (state->attributes.stride) {
        const float *values;
        KEEP(values, state->values, value_count);
        EW_PUSH(extras, arena, ew_section_of(EW_TAG_VALUES, values, value_count, sizeof *values));
    }
    if (state->source_colors) {
        const ew_rgba *colors;
        KEEP(colors, state->colors, mesh->vertex_count);
        EW_PUSH(extras, arena,
                ew_section_of(EW_TAG_COLORS, colors, mesh->vertex_count, sizeof *colors));
    }
    mesh->extras = extras.items;
    mesh->extra_count = (uint32_t)extras.count;
    return EW_OK;
}

/* The sums so far are of unscaled cross products, wound as at rest. */
static ew_totals final_totals(const ew_mesh *mesh, const ew_dice_state *state)
{
    ew_totals totals = state->totals;
    double sign = state->mirrors ? -1 : 1;
    totals.triangles = mesh->triangle_count;
    totals.lines = mesh->edge_count;
    totals.pairs = mesh->pair_count;
    totals.creases = mesh->crease_count;
    totals.area /= 2;
    totals.signed_volume *= sign / 6;
    for (int axis = 0; axis < 3; axis++)
        totals.vector_area[axis] *= sign / 2;
    return totals;
}

static ew_status finish_output(ew_mesh *mesh, ew_dice_state *state, ew_run *runs,
                               const ew_range *line_pairs, ew_arena *arena)
{
    *mesh = (ew_mesh){
        .runs = runs,
        .run_count = state->source->run_count,
        .vertex_count = (uint32_t)(state->positions.count + state->controls.count),
        .drawn_vertex_count = (uint32_t)state->positions.count,
        .triangle_count = (uint32_t)state->triangles.count,
        .edge_count = (uint32_t)state->lines.count,
        .crease_count = (uint32_t)state->creases.count,
        .pair_count = (uint32_t)(state->face_pairs.count + state->line_pairs.count),
    };
    mesh->totals = final_totals(mesh, state);
    KEEP(mesh->triangles, state->triangles, mesh->triangle_count);
    KEEP(mesh->edges, state->lines, mesh->edge_count);
    KEEP(mesh->creases, state->creases, mesh->crease_count);
    EW_TRY(pack_pairs(mesh, state, runs, line_pairs, arena));
    EW_TRY(pack_vertices(mesh, state, arena));
    return pack_extras(mesh, state, arena);
}

/* Only the ends of edges are warped: a control point may lie where a warp is singular. */
static ew_status warp_points(ew_dice_state *state)
{
    const ew_base_mesh *base = state->base;
    const ew_skin *skin = &base->skin;
    ew_arena *scratch = &state->dicer->scratch;
    bool *is_end;
    ew_skin_weight *weights;
    EW_NEW_ZEROED(is_end, scratch, base->point_count);
    EW_NEW(weights, scratch, (size_t)base->point_count * skin->count);
    EW_NEW(state->points, scratch, base->point_count);
    for (size_t i = 0; i < base->edges.count; i++) {
        const uint32_t *point = base->edges.items[i].point;
        is_end[point[0]] = is_end[point[1]] = true;
    }
    for (uint32_t p = 0; p < base->point_count; p++, weights += skin->count) {
        ew_diced_point *point = &state->points[p];
        *point = (ew_diced_point){{d3_of(ew_point_position(base, p)), weights}, .vertex = EW_NONE};
        for (uint32_t k = 0; k < skin->count; k++)
            weights[k].weight = skin->weights[(size_t)base->vertex_of[p] * skin->count + k];
        if (is_end[p])
            EW_TRY(ew_deformation_apply(&point->sample, &state->deformation, state->dicer->error));
    }
    state->mirrors = base->point_count &&
                     ew_deformation_mirrors(&state->deformation, state->points->sample.rest);
    return EW_OK;
}

static ew_range since(uint32_t first, size_t count)
{
    return (ew_range){first, (uint32_t)count - first};
}

/* Leaves in each run the pairs that were found on its faces, and in `line_pairs` its others. */
static ew_status dice_runs(ew_run *runs, ew_range *line_pairs, ew_dice_state *state)
{
    uint32_t run_count = state->source->run_count;
    for (ew_run *run = runs; run < runs + run_count; run++) {
        uint32_t triangles = (uint32_t)state->triangles.count;
        uint32_t pairs = (uint32_t)state->face_pairs.count;
        for (uint32_t i = 0; i < run->triangles.count; i++)
            EW_TRY(ew_dice_face(state, run->triangles.first + i));
        run->triangles = since(triangles, state->triangles.count);
        run->pairs = since(pairs, state->face_pairs.count);
    }
    for (uint32_t r = 0; r < run_count; r++) {
        uint32_t lines = (uint32_t)state->lines.count, creases = (uint32_t)state->creases.count;
        uint32_t pairs = (uint32_t)state->line_pairs.count;
        EW_TRY(ew_dice_lines(state, r));
        runs[r].edges = since(lines, state->lines.count);
        runs[r].creases = since(creases, state->creases.count);
        line_pairs[r] = since(pairs, state->line_pairs.count);
    }
    return EW_OK;
}

ew_status ew_dice_mesh(ew_mesh *result, ew_dicer *dicer, const ew_base_mesh *base,
                       ew_warp_chain warps, ew_arena *arena)
{
    assert(dicer->tolerance > 0);
    const ew_mesh *source = base->mesh;
    ew_dice_state state = {
        .dicer = dicer,
        .base = base,
        .source = source,
        .source_colors = ew_mesh_colors(source),
        .attributes = ew_mesh_attributes(source),
        .deformation = {warps, base->skin.systems, base->skin.count},
        .limit = ew_dicer_limit(dicer),
        .totals.bounds = EW_EMPTY_BOX,
    };
    ew_arena_reset(&dicer->scratch);
    ew_arena_reset(&dicer->output);
    ew_run *runs;
    ew_range *line_pairs;
    EW_NEW_COPY(runs, arena, source->runs, source->run_count);
    EW_NEW(line_pairs, &dicer->scratch, source->run_count);
    EW_NEW(state.face.gradients, &dicer->scratch, state.deformation.system_count);
    EW_NEW_NONE(state.made_vertex, &dicer->scratch, source->vertex_count);
    EW_TRY(warp_points(&state));
    EW_TRY(ew_dice_base_edges(&state));
    if (dicer->edges_only) {
        *result = (ew_mesh){.totals.bounds = EW_EMPTY_BOX};
        return EW_OK;
    }
    EW_TRY(start_output(&state, arena));
    EW_TRY(dice_runs(runs, line_pairs, &state));
    dicer->max_error = d_max(dicer->max_error, sqrt(state.worst_defect) / 3);
    return finish_output(result, &state, runs, line_pairs, arena);
}
