/* Dices a whole model. Every instance of a mesh bends in its own way and so gets its own mesh, but
 * for those that the warps move rigidly, which still share one. Under a similarity, the whole
 * tree of groups stays shared. */
#include "dice/dicer.h"
#include "dice/warp.h"
#include "scene/builder.h"
#include "scene/origin.h"
#include "scene/visitor.h"

#include <string.h>

#define DEFAULT_PIXELS 0.25
#define LATTICE_STEPS 6

typedef struct {
    ew_base_mesh base;          /* found at first use */
    const ew_texture *textures; /* the result's copies */
    uint32_t shared;            /* the result's copy of the mesh, plus 1 */
} mesh_entry;

typedef struct {
    const ew_model *source;
    ew_dicer dicer;
    ew_builder builder;
    /* In order: the current placement, a shift by the source's origin, the caller's warps, a shift
     * back by the result's origin, and the lenses on the screen. */
    ew_warp *warps;
    size_t warp_count;
    ew_double3 origin;
    mesh_entry *meshes;
    uint64_t triangles_done; /* of the source */
    bool has_forecast;
} model_dicer;

/* Estimates a warped box's bounds from a lattice. False if the warps are singular all over it. */
static bool warped_bounds(ew_double3 *min, ew_double3 *max, ew_warp_chain chain, ew_box box)
{
    *min = (ew_double3){INFINITY, INFINITY, INFINITY};
    *max = d3_scale(*min, -1);
    ew_vec3 step = ew_scale(ew_sub(box.max, box.min), 1.0f / (LATTICE_STEPS - 1));
    for (int x = 0; x < LATTICE_STEPS && !ew_box_is_empty(box); x++)
        for (int y = 0; y < LATTICE_STEPS; y++)
            for (int z = 0; z < LATTICE_STEPS; z++) {
                ew_vec3 point = ew_add(box.min, (ew_vec3){x * step.x, y * step.y, z * step.z});
                ew_warped moved;
                if (ew_chain_apply(&moved, chain, d3_of(point)))
                    continue;
                ew_double3 at = moved.position;
                *min = (ew_double3){d_min(at.x, min->x), d_min(at.y, min->y), d_min(at.z, min->z)};
                *max = (ew_double3){d_max(at.x, max->x), d_max(at.y, max->y), d_max(at.z, max->z)};
            }
    return min->x <= max->x;
}

/* All but the placement. */
static ew_warp_chain model_chain(const model_dicer *work)
{
    return (ew_warp_chain){work->warps + 1, work->warp_count - 1};
}

static void add_shift(model_dicer *work, ew_double3 by)
{
    if (d3_largest(by) == 0)
        return;
    work->warps[work->warp_count] = (ew_warp){.name = "origin"};
    ew_make_move(&work->warps[work->warp_count++], &(ew_warp_spec){.by = by});
}

/* Warps work in the source's coordinates, and the result may need another origin. */
static ew_status start(model_dicer *work)
{
    const ew_dice_options *options = work->dicer.options;
    EW_NEW_ZEROED(work->meshes, &work->dicer.arena, work->source->mesh_count);
    EW_NEW(work->warps, &work->dicer.arena, options->warp_count + 3);
    size_t next = 0;
    work->warp_count = 1;
    work->origin = work->source->origin;
    if (options->warp_count && !options->warps->on_screen) {
        add_shift(work, work->origin);
        while (next < options->warp_count && !options->warps[next].on_screen)
            work->warps[work->warp_count++] = options->warps[next++];
        ew_double3 min, max;
        if (!warped_bounds(&min, &max, model_chain(work), work->source->totals.bounds) ||
            !ew_origin_for(&work->origin, min, max))
            work->origin = (ew_double3){0};
        add_shift(work, d3_scale(work->origin, -1));
    }
    while (next < options->warp_count)
        work->warps[work->warp_count++] = options->warps[next++];
    return EW_OK;
}

static ew_warp_chain chain_after(model_dicer *work, const ew_affine *matrix)
{
    bool is_identity = true;
    for (int i = 0; i < 12; i++)
        is_identity &= matrix->row[i / 4][i % 4] == EW_IDENTITY.row[i / 4][i % 4];
    work->warps[0] = ew_affine_warp(matrix);
    return (ew_warp_chain){work->warps + is_identity, work->warp_count - is_identity};
}

/* Whether the chain only turns, mirrors and moves a box, and if so how. */
static bool is_rigid_over(ew_affine *matrix, ew_warp_chain chain, ew_box box)
{
    ew_warped map;
    if (!ew_chain_is_affine(&map, chain, box))
        return false;
    *matrix = ew_map_round(&map);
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

static ew_status add_diced_mesh(uint32_t *index, model_dicer *work, uint32_t source,
                                ew_warp_chain chain)
{
    const ew_model *model = work->source;
    const ew_rest_link *rest = ew_mesh_rest_link(model, &model->meshes[source]);
    mesh_entry *entry = &work->meshes[source];
    if (!entry->base.mesh)
        EW_TRY(ew_base_mesh_build(&entry->base, &model->meshes[rest ? rest->mesh : source], rest,
                                  model->crease_degrees, &work->dicer.arena, work->dicer.error));
    ew_mesh mesh;
    EW_TRY(ew_dice_mesh(&mesh, &work->dicer, &entry->base, chain, work->builder.arena));
    if (mesh.textures && !entry->textures)
        EW_TRY(copy_textures(&entry->textures, &mesh, work->builder.arena));
    mesh.textures = entry->textures;
    return ew_builder_mesh(index, &work->builder, &mesh);
}

static ew_status dice_all(ew_dicer *dicer, void *context);

/* If the meshes so far suggest that all will pass the limit, dices just the edges of all to see. */
static ew_status look_ahead(model_dicer *work)
{
    ew_dicer *dicer = &work->dicer;
    double done = (double)work->triangles_done / (double)work->source->totals.triangles;
    if (work->has_forecast || !(done > 0) ||
        ew_dicer_check_limit(dicer, dicer->forecast / done) == EW_OK)
        return EW_OK;
    work->has_forecast = true;
    model_dicer trial = {
        work->source,
        {dicer->options, dicer->tolerance, dicer->crease_degrees, dicer->error, true}};
    ew_status status = start(&trial);
    if (status == EW_OK)
        status = dice_all(&trial.dicer, &trial);
    ew_model_free(trial.builder.model);
    ew_dicer_release(&trial.dicer);
    return status;
}

/* The chain is the same for every placement that shares the mesh. */
static ew_status share_mesh(ew_placement *placement, model_dicer *work, ew_warp_chain chain)
{
    mesh_entry *entry = &work->meshes[placement->target];
    if (!entry->shared) {
        EW_TRY(add_diced_mesh(&placement->target, work, placement->target, chain));
        entry->shared = placement->target + 1;
    }
    placement->target = entry->shared - 1;
    return EW_OK;
}

static ew_status place_mesh(ew_placement *placement, model_dicer *work, const ew_affine *matrix)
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

    placement->matrix = rigid;
    return share_mesh(placement, work, (ew_warp_chain){0});
}

/* The placements of one of the source's groups, while they are made over for the result. */
typedef struct {
    model_dicer *work;
    ew_placement *placements;
    uint32_t *end_steps;
    size_t count, visited;
} group_copy;

static ew_status start_group(group_copy *copy, model_dicer *work, uint32_t source)
{
    const ew_model *model = work->source;
    ew_range transients = ew_group_transients(model, source);
    *copy = (group_copy){work, .count = (size_t)model->groups[source].placements.count +
                                        transients.count};
    EW_NEW(copy->placements, &work->dicer.arena, copy->count);
    EW_NEW(copy->end_steps, &work->dicer.arena, copy->count);
    ew_placement_cursor cursor = ew_placements_in(model, source, EW_EVERY_STEP);
    for (size_t i = 0; i < copy->count; i++) {
        ew_placement *placement = &copy->placements[i];
        *placement = *ew_next_placement(&cursor);
        copy->end_steps[i] = cursor.end_step;
        EW_TRY(
            ew_builder_color(&placement->color, &work->builder, model->colors[placement->color]));
    }
    return EW_OK;
}

static ew_status end_group(uint32_t *index, model_dicer *work, uint32_t source,
                           const group_copy *copy)
{
    const ew_model *model = work->source;
    const ew_group *group = &model->groups[source];
    EW_TRY(ew_builder_group(index, &work->builder, model->text + group->name, group->kind,
                            copy->placements, group->placements.count,
                            &model->steps[group->steps.first], group->steps.count));
    for (size_t i = group->placements.count; i < copy->count; i++)
        EW_TRY(ew_builder_transient(&work->builder, &copy->placements[i], copy->end_steps[i]));
    return EW_OK;
}

/* Each placement of a group becomes a group of its own, in the coordinates of the whole model. */
static ew_status add_instance(void *context, const ew_visit *at)
{
    group_copy *parent = context, copy;
    ew_placement *placement = &parent->placements[parent->visited++];
    placement->matrix = EW_IDENTITY;
    if (at->instance.mesh != EW_NONE)
        return place_mesh(placement, parent->work, &at->instance.matrix);
    EW_TRY(start_group(&copy, parent->work, at->group));
    ew_visit whole = *at;
    whole.step = EW_EVERY_STEP;
    EW_TRY(ew_visit_children(&whole, &(ew_visitor){&copy, add_instance, add_instance}));
    return end_group(&placement->target, parent->work, at->group, &copy);
}

/* A group that a user would name is mapped as a whole model is. LDraw's parts are only scaled. */
static bool takes_whole_map(const ew_model *model, uint32_t group)
{
    uint32_t kind = model->groups[group].kind;
    return group == model->group_count - 1 || kind == EW_GROUP_MODEL ||
           (kind == EW_GROUP_PART && !(model->flags & EW_FROM_LDRAW));
}

/* For a similarity: each group and each mesh stays shared. */
static ew_status add_shared_groups(model_dicer *work, const ew_warped *map, double scale)
{
    const ew_model *model = work->source;
    ew_warped scaling = {.along = {{.x = scale}, {.y = scale}, {.z = scale}}};
    ew_warp warp = {.name = "scale"};
    ew_make_scale(&warp, &(ew_warp_spec){.by = {scale, scale, scale}});
    for (uint32_t g = 0, index; g < model->group_count; g++) {
        group_copy copy;
        EW_TRY(start_group(&copy, work, g));
        for (ew_placement *at = copy.placements; at < copy.placements + copy.count; at++) {
            bool is_group = at->flags & EW_PLACES_GROUP;
            at->matrix =
                ew_conjugate(takes_whole_map(model, g) ? map : &scaling, &at->matrix,
                             is_group && takes_whole_map(model, at->target) ? map : &scaling);
            if (!is_group)
                EW_TRY(share_mesh(at, work, (ew_warp_chain){&warp, scale != 1}));
        }
        EW_TRY(end_group(&index, work, g, &copy));
    }
    return EW_OK;
}

static ew_status add_groups(model_dicer *work)
{
    const ew_model *model = work->source;
    ew_warped map;
    bool is_affine = !ew_model_is_posed(model) && !ew_box_is_empty(model->totals.bounds) &&
                     ew_chain_is_affine(&map, model_chain(work), model->totals.bounds);
    double scale = is_affine ? ew_uniform_scale(&map) : 0;
    if (scale)
        return add_shared_groups(work, &map, scale);
    group_copy above_root = {work, &(ew_placement){.target = EW_NONE}};
    return ew_visit_instances(model, &(ew_selection){model->group_count - 1}, &EW_IDENTITY,
                              &(ew_visitor){&above_root, .group = add_instance});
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
    model->flags = source->flags & ~(uint32_t)EW_LOCAL_GROUPS; /* warps place them all */
    model->metres_per_unit = source->metres_per_unit;
    model->crease_degrees = source->crease_degrees;
    for (uint32_t i = 0; i < source->note_count; i++) {
        const ew_note *note = &source->notes[i];
        EW_TRY(ew_builder_note(builder, note->kind, source->text + note->file, note->line,
                               source->text + note->subject, "%s", source->text + note->text));
    }
    return EW_OK;
}

static ew_digest fingerprint(const model_dicer *work)
{
    const ew_dice_options *options = work->dicer.options;
    ew_digest digest = ew_digest_chain(work->source->fingerprint, &work->dicer.tolerance,
                                       sizeof work->dicer.tolerance);
    for (size_t i = 0; i < options->warp_count; i++) {
        const ew_warp *warp = &options->warps[i];
        digest = ew_digest_chain(digest, warp->settings, sizeof warp->settings);
        if (warp->name)
            digest = ew_digest_chain(digest, warp->name, strlen(warp->name));
    }
    return digest;
}

/* Starts afresh, and leaves a model in the builder. */
static ew_status dice_all(ew_dicer *dicer, void *context)
{
    model_dicer *work = context;
    ew_model_free(work->builder.model);
    for (uint32_t i = 0; i < work->source->mesh_count; i++)
        work->meshes[i] = (mesh_entry){work->meshes[i].base};
    work->triangles_done = 0;
    work->has_forecast = dicer->edges_only;
    EW_TRY(ew_builder_start(&work->builder, work->source->name));
    EW_TRY(copy_description(&work->builder, work->source));
    EW_TRY(add_groups(work));
    work->builder.model->origin = work->origin;
    work->builder.model->fingerprint = fingerprint(work);
    EW_TRY(ew_store_max_error(&work->builder,
                              dicer->max_error + (ew_model_is_posed(work->source)
                                                      ? 0
                                                      : ew_model_straying(work->source))));
    return ew_builder_finish(&work->builder, dicer->error);
}

/* A mesh file's own tolerance keeps its ratio to the diagonal. */
static double default_tolerance(const model_dicer *work)
{
    const ew_model *model = work->source;
    if (work->dicer.options->camera_count)
        return DEFAULT_PIXELS;
    ew_box rest = model->totals.bounds;
    double diagonal = d3_length(d3_sub(d3_of(rest.max), d3_of(rest.min)));
    if (ew_box_is_empty(rest) || diagonal == 0)
        return 1;
    double fraction = EW_TOLERANCE_PER_DIAGONAL;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const ew_rest_link *link = ew_mesh_rest_link(model, &model->meshes[i]);
        fraction = link ? link->tolerance / diagonal : fraction;
    }
    ew_double3 min, max;
    bool is_known = warped_bounds(&min, &max, model_chain(work), rest);
    return ew_default_tolerance(is_known ? (ew_box){d3_round(min), d3_round(max)} : rest, fraction);
}

static ew_status check_options(const ew_dice_options *options, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if (!(options->tolerance >= 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the tolerance cannot be negative");
    for (size_t i = 0; i < options->warp_count; i++)
        if (!options->warps[i].apply || !options->warps[i].nonlinearity)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "a warp needs both of its functions");
    return EW_OK;
}

static ew_status warp_model(model_dicer *work)
{
    EW_TRY(start(work));
    double usual = default_tolerance(work);
    work->dicer.tolerance = work->dicer.tolerance > 0 ? work->dicer.tolerance : usual;
    EW_TRY(ew_dicer_forecast(&work->dicer, usual, dice_all, work));
    return dice_all(&work->dicer, work);
}

ew_status ew_model_dice(ew_model **result, const ew_model *model, const ew_dice_options *options,
                        ew_error *error)
{
    EW_TRY(check_options(options, error));
    model_dicer work = {model, {options, options->tolerance, model->crease_degrees, error}};
    ew_status status = warp_model(&work);
    ew_dicer_release(&work.dicer);
    return ew_model_hand_over(result, work.builder.model, status);
}
