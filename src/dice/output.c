/* Runs the stages of dicing one mesh, and packs their lists into an ew_mesh. */
#include "dice/dicing.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>

/* From about this many triangles, copying them and faulting in their pages cost more than making
 * them. Room that is reserved and never touched costs nothing. */
#define LARGE_MESH 200000
#define HUGE_PAGE ((uintptr_t)2 << 20)

/* Generous, unless a face holds detail that its sides do not show. */
static size_t expected_triangles(const ew_dicing *dicing)
{
    double sum = 0;
    for (size_t t = 0; t < dicing->source->triangle_count; t++) {
        const uint32_t *sides = &dicing->topology->sides[3 * t];
        if (sides[0] == EW_NONE)
            continue;
        double a = dicing->edges[sides[0]].pieces, b = dicing->edges[sides[1]].pieces;
        double c = dicing->edges[sides[2]].pieces;
        sum += a * b + b * c + c * a - 1;
    }
    return (size_t)d_min(sum, (double)dicing->limit);
}

static void ask_for_huge_pages(void *items, size_t size)
{
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)items % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)items + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#else
    (void)items, (void)size;
#endif
}

#define RESERVE_LARGE(list, count)                                                                 \
    do {                                                                                           \
        EW_RESERVE(list, arena, count);                                                            \
        ask_for_huge_pages((list).items, (list).capacity * sizeof *(list).items);                  \
    } while (0)

/* Chooses the lists' arena, once the welded edges are diced. */
static ew_status start_output(ew_dicing *dicing, ew_arena *arena)
{
    size_t triangles = expected_triangles(dicing);
    dicing->output = triangles < LARGE_MESH ? &dicing->dicer->output : arena;
    if (dicing->output != arena)
        return EW_OK;
    size_t vertices = triangles + dicing->source->vertex_count;
    RESERVE_LARGE(dicing->triangles, triangles);
    RESERVE_LARGE(dicing->face_pairs, 3 * triangles / 2);
    RESERVE_LARGE(dicing->positions, vertices);
    RESERVE_LARGE(dicing->normals, vertices);
    RESERVE_LARGE(dicing->uvs, dicing->source->uvs ? vertices : 0);
    RESERVE_LARGE(dicing->values, dicing->attributes.stride * vertices);
    return EW_OK;
}

/* Lengthens a list with zeros, and gives its items a place in the arena. */
#define KEEP(result, list, length)                                                                 \
    do {                                                                                           \
        size_t missing = (length) - (list).count;                                                  \
        EW_RESERVE(list, dicing->output, missing);                                                 \
        memset((list).items + (list).count, 0, missing * sizeof *(list).items);                    \
        (result) = (list).items;                                                                   \
        if (dicing->output != arena)                                                               \
            EW_NEW_COPY(result, arena, (list).items, length);                                      \
    } while (0)

static uint32_t final_vertex(uint32_t vertex, uint32_t drawn_count)
{
    return vertex & EW_CONTROL_VERTEX ? vertex - EW_CONTROL_VERTEX + drawn_count : vertex;
}

/* Merges the two lists run by run, from the back, so that it can be done in place. */
static ew_status gather_pairs(ew_mesh *mesh, ew_dicing *dicing, ew_run *runs,
                              const ew_range *line_pairs, ew_arena *arena)
{
    ew_pair *pairs;
    KEEP(pairs, dicing->face_pairs, mesh->pair_count);
    uint32_t end = mesh->pair_count;
    for (uint32_t r = mesh->run_count; r-- > 0;) {
        ew_range of_faces = runs[r].pairs, of_lines = line_pairs[r];
        end -= of_faces.count + of_lines.count;
        runs[r].pairs = (ew_range){end, of_faces.count + of_lines.count};
        if (end != of_faces.first)
            memmove(pairs + end, pairs + of_faces.first, of_faces.count * sizeof *pairs);
        for (uint32_t i = 0; i < of_lines.count; i++)
            pairs[end + of_faces.count + i] = dicing->line_pairs.items[of_lines.first + i];
    }
    uint32_t drawn = mesh->drawn_vertex_count;
    for (ew_pair *p = pairs; dicing->controls.count && p < pairs + mesh->pair_count; p++)
        *p = (ew_pair){final_vertex(p->p0, drawn), final_vertex(p->p1, drawn),
                       final_vertex(p->a, drawn), final_vertex(p->b, drawn)};
    mesh->pairs = pairs;
    return EW_OK;
}

static ew_status gather_vertices(ew_mesh *mesh, ew_dicing *dicing, ew_arena *arena)
{
    for (size_t i = 0; i < dicing->controls.count; i++)
        EW_PUSH(dicing->positions, dicing->output, dicing->controls.items[i]);
    KEEP(mesh->positions, dicing->positions, mesh->vertex_count);
    KEEP(mesh->normals, dicing->normals, mesh->vertex_count);
    if (!dicing->source->uvs)
        return EW_OK;
    KEEP(mesh->uvs, dicing->uvs, mesh->vertex_count);
    mesh->textures = dicing->source->textures;
    mesh->texture_count = dicing->source->texture_count;
    return EW_OK;
}

/* Passes and attributes carry over. Other extras describe the shape that was. */
static ew_status gather_extras(ew_mesh *mesh, ew_dicing *dicing, ew_arena *arena)
{
    static const char *const kept[] = {EW_TAG_PASSES, EW_TAG_SETS, EW_TAG_NAMES};
    const ew_mesh *source = dicing->source;
    EW_LIST(ew_section) extras = {0};
    for (uint32_t i = 0; i < source->extra_count; i++)
        for (size_t k = 0; k < EW_COUNT(kept); k++) {
            ew_section section = source->extras[i];
            if (memcmp(section.tag, kept[k], sizeof section.tag) != 0)
                continue;
            EW_ALLOCATED(section.items,
                         ew_arena_copy(arena, section.items, section.count, section.item_size));
            EW_PUSH(extras, arena, section);
        }
    size_t value_count = (size_t)dicing->attributes.stride * mesh->vertex_count;
    if (dicing->attributes.stride) {
        const float *values;
        KEEP(values, dicing->values, value_count);
        EW_PUSH(extras, arena, ew_section_of(EW_TAG_VALUES, values, value_count, sizeof *values));
    }
    mesh->extras = extras.items;
    mesh->extra_count = (uint32_t)extras.count;
    return EW_OK;
}

/* The sums so far are of unscaled cross products, wound as at rest. */
static ew_totals final_totals(const ew_mesh *mesh, const ew_dicing *dicing)
{
    ew_totals totals = dicing->totals;
    double sign = dicing->mirrors ? -1 : 1;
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

static ew_status finish_output(ew_mesh *mesh, ew_dicing *dicing, ew_run *runs,
                               const ew_range *line_pairs, ew_arena *arena)
{
    *mesh = (ew_mesh){
        .runs = runs,
        .run_count = dicing->source->run_count,
        .vertex_count = (uint32_t)(dicing->positions.count + dicing->controls.count),
        .drawn_vertex_count = (uint32_t)dicing->positions.count,
        .triangle_count = (uint32_t)dicing->triangles.count,
        .edge_count = (uint32_t)dicing->lines.count,
        .crease_count = (uint32_t)dicing->creases.count,
        .pair_count = (uint32_t)(dicing->face_pairs.count + dicing->line_pairs.count),
    };
    mesh->totals = final_totals(mesh, dicing);
    KEEP(mesh->triangles, dicing->triangles, mesh->triangle_count);
    KEEP(mesh->edges, dicing->lines, mesh->edge_count);
    KEEP(mesh->creases, dicing->creases, mesh->crease_count);
    EW_TRY(gather_pairs(mesh, dicing, runs, line_pairs, arena));
    EW_TRY(gather_vertices(mesh, dicing, arena));
    return gather_extras(mesh, dicing, arena);
}

/* Only the ends of edges are warped: a control point may lie where a warp is singular. */
static ew_status warp_points(ew_dicing *dicing)
{
    const ew_topology *topology = dicing->topology;
    const ew_skin *skin = &topology->skin;
    ew_arena *scratch = &dicing->dicer->scratch;
    bool *is_end;
    ew_share *shares;
    EW_NEW_ZEROED(is_end, scratch, topology->point_count);
    EW_NEW(shares, scratch, (size_t)topology->point_count * skin->count);
    EW_NEW(dicing->points, scratch, topology->point_count);
    for (size_t i = 0; i < topology->edges.count; i++) {
        const uint32_t *point = topology->edges.items[i].point;
        is_end[point[0]] = is_end[point[1]] = true;
    }
    for (uint32_t p = 0; p < topology->point_count; p++, shares += skin->count) {
        ew_site *site = &dicing->points[p];
        *site = (ew_site){{d3_of(ew_point_position(topology, p)), shares}, .vertex = EW_NONE};
        for (uint32_t k = 0; k < skin->count; k++)
            shares[k].weight = skin->weights[(size_t)topology->vertex_of[p] * skin->count + k];
        if (is_end[p])
            EW_TRY(ew_deformation_apply(&site->sample, &dicing->deformation, dicing->dicer->error));
    }
    dicing->mirrors = topology->point_count &&
                      ew_deformation_mirrors(&dicing->deformation, dicing->points->sample.rest);
    return EW_OK;
}

static ew_range since(uint32_t first, size_t count)
{
    return (ew_range){first, (uint32_t)count - first};
}

/* Leaves in each run the pairs that were found on its faces, and in `line_pairs` its others. */
static ew_status dice_runs(ew_run *runs, ew_range *line_pairs, ew_dicing *dicing)
{
    uint32_t run_count = dicing->source->run_count;
    for (ew_run *run = runs; run < runs + run_count; run++) {
        uint32_t triangles = (uint32_t)dicing->triangles.count;
        uint32_t pairs = (uint32_t)dicing->face_pairs.count;
        for (uint32_t i = 0; i < run->triangles.count; i++)
            EW_TRY(ew_dice_face(dicing, run->triangles.first + i));
        run->triangles = since(triangles, dicing->triangles.count);
        run->pairs = since(pairs, dicing->face_pairs.count);
    }
    for (uint32_t r = 0; r < run_count; r++) {
        uint32_t lines = (uint32_t)dicing->lines.count, creases = (uint32_t)dicing->creases.count;
        uint32_t pairs = (uint32_t)dicing->line_pairs.count;
        EW_TRY(ew_dice_lines(dicing, r));
        runs[r].edges = since(lines, dicing->lines.count);
        runs[r].creases = since(creases, dicing->creases.count);
        line_pairs[r] = since(pairs, dicing->line_pairs.count);
    }
    return EW_OK;
}

ew_status ew_dice_mesh(ew_mesh *result, ew_dicer *dicer, const ew_topology *topology,
                       ew_warp_chain warps, ew_arena *arena)
{
    assert(dicer->tolerance > 0);
    const ew_mesh *source = topology->mesh;
    ew_dicing state = {
        .dicer = dicer,
        .topology = topology,
        .source = source,
        .attributes = ew_mesh_attributes(source),
        .deformation = {warps, topology->skin.systems, topology->skin.count},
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
    EW_NEW(state.made_vertex, &dicer->scratch, source->vertex_count);
    memset(state.made_vertex, 0xFF, source->vertex_count * sizeof *state.made_vertex);
    EW_TRY(warp_points(&state));
    EW_TRY(ew_dice_welded_edges(&state));
    if (dicer->edges_only) {
        *result = (ew_mesh){.totals.bounds = EW_EMPTY_BOX};
        return EW_OK;
    }
    EW_TRY(start_output(&state, arena));
    EW_TRY(dice_runs(runs, line_pairs, &state));
    dicer->strays = d_max(dicer->strays, sqrt(state.worst_defect) / 3);
    return finish_output(result, &state, runs, line_pairs, arena);
}
