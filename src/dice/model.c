/* Dices a whole model. Every placement of a mesh bends in its own way and so gets its own mesh, but
 * for those that the warps only move, which still share one. */
#include "dice/dicer.h"
#include "dice/warp.h"
#include "scene/builder.h"

#include <string.h>

#define USUAL_PIXELS 0.25
#define LATTICE_STEPS 6

typedef struct {
    ew_topology topology;       /* found at first use */
    const ew_texture *textures; /* the result's copies */
    uint32_t unwarped;          /* the result's copy of the mesh, plus 1 */
} mesh_notes;

typedef struct {
    const ew_model *source;
    const ew_dice_options *options;
    ew_dicer dicer;
    ew_arena scratch;
    ew_builder builder;
    ew_warp *warps; /* the placement at hand, and then the caller's */
    mesh_notes *meshes;
    uint64_t triangles_done; /* of the source */
    bool has_foreseen;
} warping;

static ew_status start(warping *work)
{
    const ew_dice_options *options = work->options;
    EW_NEW_ZEROED(work->meshes, &work->scratch, work->source->mesh_count);
    EW_NEW(work->warps, &work->scratch, options->warp_count + 1);
    for (size_t i = 0; i < options->warp_count; i++)
        work->warps[i + 1] = options->warps[i];
    return EW_OK;
}

static void release(warping *work)
{
    ew_dicer_release(&work->dicer);
    ew_arena_free(&work->scratch);
}

static ew_warp_chain chain_after(warping *work, const ew_affine *matrix)
{
    bool is_identity = true;
    for (int i = 0; i < 12; i++)
        is_identity &= matrix->row[i / 4][i % 4] == EW_IDENTITY.row[i / 4][i % 4];
    work->warps[0] = ew_affine_warp(matrix);
    return (ew_warp_chain){work->warps + is_identity, work->options->warp_count + !is_identity};
}

/* Whether the chain only turns, mirrors and moves a box, and if so how. */
static bool is_rigid_over(ew_affine *matrix, ew_warp_chain chain, ew_box box)
{
    ew_double3 centre = d3_of(ew_box_centre(box));
    ew_edge_survey span = {centre, ew_box_diagonal(box) / 2 / EW_SPAN_REACH};
    ew_chain_survey(&span, chain, false);
    ew_warped moved;
    if (span.defect != 0 || ew_chain_apply(&moved, chain, centre))
        return false;
    ew_double3 origin = d3_sub(moved.position, d3_times(moved.along, centre));
    for (int c = 0; c < 4; c++) {
        ew_vec3 column = d3_round(c < 3 ? moved.along[c] : origin);
        matrix->row[0][c] = column.x;
        matrix->row[1][c] = column.y;
        matrix->row[2][c] = column.z;
    }
    return ew_affine_is_rigid(matrix);
}

static ew_status copy_textures(const ew_texture **result, const ew_mesh *mesh, ew_arena *arena)
{
    ew_texture *textures;
    EW_NEW_COPY(textures, arena, mesh->textures, mesh->texture_count);
    for (uint32_t i = 0; i < mesh->texture_count; i++)
        EW_NEW_COPY(textures[i].bytes, arena, textures[i].bytes, textures[i].size);
    *result = textures;
    return EW_OK;
}

static ew_status add_diced_mesh(uint32_t *index, warping *work, uint32_t source,
                                ew_warp_chain chain)
{
    const ew_model *model = work->source;
    const ew_rest_link *rest = ew_mesh_rest_link(model, &model->meshes[source]);
    mesh_notes *notes = &work->meshes[source];
    if (!notes->topology.mesh)
        EW_TRY(ew_topology_find(&notes->topology, &model->meshes[rest ? rest->mesh : source], rest,
                                model->crease_degrees, &work->scratch, work->dicer.error));
    ew_mesh mesh;
    EW_TRY(ew_dice_mesh(&mesh, &work->dicer, &notes->topology, chain, work->builder.arena));
    if (mesh.textures && !notes->textures)
        EW_TRY(copy_textures(&notes->textures, &mesh, work->builder.arena));
    mesh.textures = notes->textures;
    return ew_builder_mesh(index, &work->builder, &mesh);
}

static ew_status dice_all(ew_dicer *dicer, void *context);

/* If the meshes so far suggest that all will pass the limit, dices just the edges of all to see. */
static ew_status look_ahead(warping *work)
{
    ew_dicer *dicer = &work->dicer;
    double done = (double)work->triangles_done / (double)work->source->totals.triangles;
    if (work->has_foreseen || !(done > 0) ||
        ew_dicer_check_limit(dicer, dicer->foreseen / done) == EW_OK)
        return EW_OK;
    work->has_foreseen = true;
    warping trial = {work->source,
                     work->options,
                     {work->options, dicer->tolerance, dicer->crease_degrees, dicer->error, true}};
    ew_status status = start(&trial);
    if (status == EW_OK)
        status = dice_all(&trial.dicer, &trial);
    ew_model_free(trial.builder.model);
    release(&trial);
    return status;
}

static ew_status place_mesh(ew_placement *placement, warping *work, const ew_affine *matrix)
{
    uint32_t source = placement->target;
    const ew_mesh *mesh = &work->source->meshes[source];
    EW_TRY(look_ahead(work));
    work->triangles_done += mesh->totals.triangles;
    ew_warp_chain chain = chain_after(work, matrix);
    ew_affine rigid;
    if (ew_mesh_rest_link(work->source, mesh) || ew_box_is_empty(mesh->totals.bounds) ||
        !is_rigid_over(&rigid, chain, mesh->totals.bounds))
        return add_diced_mesh(&placement->target, work, source, chain);

    mesh_notes *notes = &work->meshes[source];
    if (!notes->unwarped) {
        EW_TRY(add_diced_mesh(&placement->target, work, source, (ew_warp_chain){0}));
        notes->unwarped = placement->target + 1;
    }
    placement->target = notes->unwarped - 1;
    placement->matrix = rigid;
    return EW_OK;
}

/* Each placement of a group becomes a group of its own, in the coordinates of the whole model. */
static ew_status add_group(uint32_t *index, warping *work, uint32_t source, const ew_affine *matrix)
{
    const ew_model *model = work->source;
    const ew_group *group = &model->groups[source];
    ew_placement *placements;
    EW_NEW(placements, &work->scratch, group->placements.count);
    for (uint32_t i = 0; i < group->placements.count; i++) {
        ew_placement *placement = &placements[i];
        *placement = model->placements[group->placements.first + i];
        ew_affine placed = ew_affine_multiply(matrix, &placement->matrix);
        placement->matrix = EW_IDENTITY;
        EW_TRY(
            ew_builder_color(&placement->color, &work->builder, model->colors[placement->color]));
        if (placement->flags & EW_PLACES_GROUP)
            EW_TRY(add_group(&placement->target, work, placement->target, &placed));
        else
            EW_TRY(place_mesh(placement, work, &placed));
    }
    return ew_builder_group(index, &work->builder, model->text + group->name, group->kind,
                            placements, group->placements.count, &model->steps[group->steps.first],
                            group->steps.count);
}

static ew_status copy_description(ew_builder *builder, const ew_model *source)
{
    ew_model *model = builder->model;
    EW_NEW_COPY(model->title, builder->arena, source->title, strlen(source->title) + 1);
    EW_NEW_COPY(model->category, builder->arena, source->category, strlen(source->category) + 1);
    EW_NEW_COPY(model->palette.colors, builder->arena, source->palette.colors,
                source->palette.count);
    model->palette.count = source->palette.count;
    model->up = source->up;
    model->metres_per_unit = source->metres_per_unit;
    model->crease_degrees = source->crease_degrees;
    for (const ew_note *note = source->notes; note < source->notes + source->note_count; note++)
        EW_TRY(ew_builder_note(builder, note->kind, source->text + note->file, note->line,
                               source->text + note->subject, "%s", source->text + note->text));
    return EW_OK;
}

static ew_digest fingerprint(const warping *work)
{
    const ew_dice_options *options = work->options;
    ew_digest digest = ew_digest_chain(work->source->fingerprint, &work->dicer.tolerance,
                                       sizeof work->dicer.tolerance);
    for (const ew_warp *warp = options->warps; warp < options->warps + options->warp_count;
         warp++) {
        digest = ew_digest_chain(digest, warp->settings, sizeof warp->settings);
        if (warp->name)
            digest = ew_digest_chain(digest, warp->name, strlen(warp->name));
    }
    return digest;
}

/* Starts afresh, and leaves a model in the builder. */
static ew_status dice_all(ew_dicer *dicer, void *context)
{
    warping *work = context;
    ew_model_free(work->builder.model);
    for (uint32_t i = 0; i < work->source->mesh_count; i++)
        work->meshes[i] = (mesh_notes){work->meshes[i].topology};
    work->triangles_done = 0;
    work->has_foreseen = dicer->edges_only;
    uint32_t root;
    EW_TRY(ew_builder_start(&work->builder, work->source->name));
    EW_TRY(copy_description(&work->builder, work->source));
    EW_TRY(add_group(&root, work, work->source->group_count - 1, &EW_IDENTITY));
    work->builder.model->fingerprint = fingerprint(work);
    EW_TRY(ew_note_straying(
        &work->builder,
        dicer->strays + (ew_model_is_posed(work->source) ? 0 : ew_model_straying(work->source))));
    return ew_builder_finish(&work->builder, dicer->error);
}

/* About the box round a warped box. */
static ew_box warped_bounds(ew_warp_chain chain, ew_box box)
{
    ew_box bounds = EW_EMPTY_BOX;
    ew_vec3 step = ew_scale(ew_sub(box.max, box.min), 1.0f / (LATTICE_STEPS - 1));
    for (int x = 0; x < LATTICE_STEPS; x++)
        for (int y = 0; y < LATTICE_STEPS; y++)
            for (int z = 0; z < LATTICE_STEPS; z++) {
                ew_vec3 point = ew_add(box.min, (ew_vec3){x * step.x, y * step.y, z * step.z});
                ew_warped moved;
                if (!ew_chain_apply(&moved, chain, d3_of(point)))
                    bounds = ew_box_add(bounds, d3_round(moved.position));
            }
    return ew_box_is_empty(bounds) ? box : bounds;
}

/* A mesh file's own tolerance keeps its share of the size. */
static double usual_tolerance(const ew_model *model, const ew_dice_options *options)
{
    if (options->camera_count)
        return USUAL_PIXELS;
    ew_box rest = model->totals.bounds;
    double diagonal = d3_length(d3_sub(d3_of(rest.max), d3_of(rest.min)));
    if (ew_box_is_empty(rest) || diagonal == 0)
        return 1;
    double share = EW_TOLERANCE_PER_DIAGONAL;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const ew_rest_link *link = ew_mesh_rest_link(model, &model->meshes[i]);
        share = link ? link->tolerance / diagonal : share;
    }
    return ew_usual_tolerance(
        warped_bounds((ew_warp_chain){options->warps, options->warp_count}, rest), share);
}

static ew_status check_options(const ew_dice_options *options, ew_error *error)
{
    if (!(options->tolerance >= 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the tolerance cannot be negative");
    for (size_t i = 0; i < options->warp_count; i++)
        if (!options->warps[i].apply || !options->warps[i].nonlinearity)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "a warp needs both of its functions");
    return EW_OK;
}

static ew_status warp_model(warping *work)
{
    const ew_dice_options *options = work->options;
    EW_TRY(start(work));
    double usual = usual_tolerance(work->source, options);
    work->dicer.tolerance = options->tolerance > 0 ? options->tolerance : usual;
    EW_TRY(ew_dicer_foresee(&work->dicer, usual, dice_all, work));
    return dice_all(&work->dicer, work);
}

ew_status ew_model_dice(ew_model **result, const ew_model *model, const ew_dice_options *options,
                        ew_error *error)
{
    EW_TRY(check_options(options, error));
    warping work = {model,
                    options,
                    {.options = options, .crease_degrees = model->crease_degrees, .error = error}};
    ew_status status = warp_model(&work);
    release(&work);
    if (status == EW_OK)
        *result = work.builder.model;
    else
        ew_model_free(work.builder.model);
    return status;
}
