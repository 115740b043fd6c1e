/* Smooths the meshes of a model, each once for each level of detail. Groups and placements stay as
 * they are, so parts keep their numbers. */
#include "base/parallel.h"
#include "dice/curves/levels.h"
#include "dice/curves/shell.h"
#include "dice/sections.h"
#include "scene/visitor.h"

#include <stdlib.h>

/* LDraw's coordinates have two or three decimals, and its matrices three or four. */
#define LDRAW_SLACK 0.03f
#define MOST_SLACK_PER_DIAGONAL 3e-3f /* of a primitive of size 1 */
#define SLACK_PER_DIAGONAL 1e-4f      /* of any other mesh */

#define MOST_BEND_SINE 0.74f   /* 47 degrees */
#define MOST_SAGITTA 0.1f      /* of a mesh's diagonal: an octagon's side has that */
#define PRINTED_SAGITTA 0.006f /* of its width */

/* A sticker must not fall short of what it is stuck to by its own thickness. */
#define STICKER_TOLERANCE 0.1f

/* Fewer triangles than this do not repay a thread. */
#define TRIANGLES_PER_THREAD 4096

typedef struct version {
    ew_curve_level level;
    ew_mesh mesh;
    bool is_curved; /* else the source's serves */
    struct version *next;
} version;

typedef struct {
    version *versions;
    const version *shown; /* in the latest model, or NULL for the source's */
    float sagitta;        /* an estimate of the greatest; negative until it is needed */
    bool may_bend;
} mesh_entry;

struct ew_smoother {
    const ew_model *source;
    ew_model *latest; /* NULL while that is the source */
    mesh_entry *entries;
    ew_homes homes;
    ew_curve_level *levels;
    uint32_t *missing; /* the meshes whose newest versions are yet to be made */
    ew_arena arena;
    ew_arena meshes[EW_MAX_THREADS], scratch[EW_MAX_THREADS];
};

/* How far the facets of a pair fall short of their circle, if the narrower is one of its chords. */
static float sagitta_at(const ew_mesh *mesh, ew_pair pair)
{
    const ew_vec3 *at = mesh->positions;
    ew_vec3 along = ew_sub(at[pair.p1], at[pair.p0]);
    ew_vec3 a = ew_cross(along, ew_sub(at[pair.a], at[pair.p0]));
    ew_vec3 b = ew_cross(along, ew_sub(at[pair.b], at[pair.p0]));
    ew_vec3 axis = ew_cross(a, b);
    float scale = ew_max(ew_dot(a, a), ew_dot(b, b)) * ew_dot(along, along);
    bool may_be_hinge = ew_dot(a, b) < 0 && ew_dot(axis, axis) < MOST_BEND_SINE * MOST_BEND_SINE *
                                                                     ew_dot(a, a) * ew_dot(b, b);
    return may_be_hinge && scale > 0 ? 1.02f / 8 * sqrtf(ew_dot(axis, axis) / scale) : 0;
}

/* The middle one of its three sizes. */
static float box_width(ew_box box)
{
    ew_vec3 size = ew_sub(box.max, box.min);
    return ew_max(ew_min(size.x, size.y), ew_min(ew_max(size.x, size.y), size.z));
}

/* A print has no pairs, and is taken to hold a 16-gon of some size. */
static float estimate_sagitta(const ew_mesh *mesh)
{
    uint32_t colors = 0;
    for (uint32_t r = 0; r < mesh->run_count; r++)
        colors += mesh->runs[r].triangles.count > 0;
    float most = colors > 1 ? PRINTED_SAGITTA * box_width(mesh->totals.bounds) : 0;
    for (uint32_t i = 0; i < mesh->pair_count; i++)
        most = ew_max(most, sagitta_at(mesh, mesh->pairs[i]));
    return most;
}

static float sagitta_of(ew_smoother *smoother, uint32_t mesh)
{
    mesh_entry *entry = &smoother->entries[mesh];
    if (entry->sagitta < 0)
        entry->sagitta = estimate_sagitta(&smoother->source->meshes[mesh]);
    return entry->sagitta;
}

/* Whether the details in a group need bending, and so whatever of its mesh touches them. */
static bool has_rough_details(ew_smoother *smoother, uint32_t group, float tolerance)
{
    const ew_model *model = smoother->source;
    ew_placement_cursor cursor = ew_placements_in(model, group, EW_NONE);
    for (const ew_placement *at; (at = ew_next_placement(&cursor));) {
        if (!ew_places_detail(model, at))
            continue;
        ew_placement_cursor within = ew_placements_in(model, at->target, EW_NONE);
        const ew_placement *first = ew_next_placement(&within);
        if (first && !(first->flags & EW_PLACES_GROUP) &&
            sagitta_of(smoother, first->target) > tolerance)
            return true;
    }
    return false;
}

/* ---- Versions of meshes ---- */

/* Whether the middle of any edge does. */
static bool moves_further(const ew_shell *shell, float distance)
{
    for (const ew_shell_edge *edge = shell->edges.items;
         edge < shell->edges.items + shell->edges.count; edge++) {
        ew_vec3a move = edge->bulge + ew_lerp3(shell->shifts[edge->point[0]],
                                               shell->shifts[edge->point[1]], 0.5f);
        if (ew_dot3(move, move) > distance * distance)
            return true;
    }
    return false;
}

static ew_status smooth_mesh(const ew_smoother *smoother, uint32_t index, ew_shell *shell,
                             ew_arena *arena)
{
    version *made = smoother->entries[index].versions;
    bool is_sticker = ew_mesh_is_sticker(&smoother->homes, index);
    shell->tolerance = ew_min(made->level.tolerance, is_sticker ? STICKER_TOLERANCE : FLT_MAX);
    ew_neighbours neighbours;
    EW_TRY(ew_list_neighbours(&neighbours, &smoother->homes, index, shell->arena));
    EW_TRY(ew_shell_build(shell));
    EW_TRY(ew_find_facets(shell));
    EW_TRY(ew_find_arches(shell));
    EW_TRY(ew_find_carriers(shell, &neighbours, is_sticker));
    EW_TRY(ew_find_bulges(shell));
    EW_TRY(ew_round_printed_rings(shell));
    if (!shell->is_curved || !moves_further(shell, shell->tolerance))
        return EW_OK;
    EW_TRY(ew_prevent_folds(shell));
    EW_TRY(ew_tessellate(&made->mesh, shell, made->level.most_triangles, arena));
    made->is_curved = true;
    return EW_OK;
}

static float slack_of(const ew_model *model, const ew_mesh *mesh)
{
    float share = model->flags & EW_FROM_LDRAW ? MOST_SLACK_PER_DIAGONAL : SLACK_PER_DIAGONAL;
    float slack = share * ew_box_diagonal(mesh->totals.bounds);
    return model->flags & EW_FROM_LDRAW ? ew_min(slack, LDRAW_SLACK) : slack;
}

static ew_status make_version(void *context, size_t task, int thread)
{
    ew_smoother *smoother = context;
    const ew_model *model = smoother->source;
    uint32_t index = smoother->missing[task];
    const ew_mesh *mesh = &model->meshes[index];
    ew_shell shell = {model, mesh, &smoother->scratch[thread], slack_of(model, mesh),
                      .is_detail = ew_mesh_is_detail(&smoother->homes, index)};
    ew_status status = smooth_mesh(smoother, index, &shell, &smoother->meshes[thread]);
    ew_arena_reset(shell.arena);
    return status;
}

static bool may_bend_now(const ew_smoother *smoother, uint32_t index)
{
    float tolerance = smoother->levels[index].tolerance;
    return tolerance > 0 && smoother->entries[index].may_bend &&
           MOST_SAGITTA * ew_box_diagonal(smoother->source->meshes[index].totals.bounds) >=
               tolerance;
}

static bool is_rough(ew_smoother *smoother, uint32_t index)
{
    ew_home home = smoother->homes.meshes[index];
    float tolerance = smoother->levels[index].tolerance;
    return may_bend_now(smoother, index) &&
           (sagitta_of(smoother, index) > tolerance ||
            (home.placement && has_rough_details(smoother, home.group, tolerance)));
}

static bool has_rough_mesh(ew_smoother *smoother)
{
    for (uint32_t m = 0; m < smoother->source->mesh_count; m++)
        if (is_rough(smoother, m))
            return true;
    return false;
}

/* A sticker bends for the sake of the part under it. */
static bool is_worth_smoothing(ew_smoother *smoother, uint32_t index)
{
    return is_rough(smoother, index) ||
           (may_bend_now(smoother, index) && ew_mesh_is_sticker(&smoother->homes, index));
}

static version *find_version(const ew_smoother *smoother, uint32_t index)
{
    ew_curve_level level = smoother->levels[index];
    version *found = smoother->entries[index].versions;
    while (found && (found->level.tolerance != level.tolerance ||
                     found->level.most_triangles != level.most_triangles))
        found = found->next;
    return found;
}

static ew_status make_missing_versions(ew_smoother *smoother, uint32_t threads)
{
    size_t count = 0, triangles = 0;
    for (uint32_t m = 0; m < smoother->source->mesh_count; m++) {
        if (!is_worth_smoothing(smoother, m) || find_version(smoother, m))
            continue;
        version *added;
        EW_NEW(added, &smoother->arena, 1);
        *added = (version){smoother->levels[m], .next = smoother->entries[m].versions};
        smoother->entries[m].versions = added;
        smoother->missing[count++] = m;
        triangles += smoother->source->meshes[m].triangle_count;
    }
    size_t useful = 1 + triangles / TRIANGLES_PER_THREAD;
    return ew_run_tasks(make_version, smoother, count,
                        (int)(threads < useful ? threads + !threads : useful));
}

/* Contours that were stored for the facets do not suit the curves. */
static ew_status fill_model(ew_model *model, const ew_smoother *smoother, ew_error *error)
{
    ew_arena *arena = ew_model_arena(model);
    ew_mesh *meshes;
    ew_group *groups;
    *model = *smoother->source;
    EW_NEW_COPY(meshes, arena, model->meshes, model->mesh_count);
    EW_NEW_COPY(groups, arena, model->groups, model->group_count);
    for (uint32_t m = 0; m < model->mesh_count; m++)
        if (smoother->entries[m].shown)
            meshes[m] = smoother->entries[m].shown->mesh;
    model->meshes = meshes;
    model->groups = groups;
    ew_section views = EW_SECTION(model, EW_TAG_VIEWS, char[EW_STORED_VIEW_SIZE]);
    views.count = 0;
    if (views.item_size)
        EW_TRY(ew_section_put(&model->extras, &model->extra_count, views, arena));
    return ew_model_compute_totals(model, groups, arena, error);
}

static ew_status update(bool *has_changed, ew_smoother *smoother, const ew_smooth_options *options,
                        ew_error *error)
{
    EW_TRY(ew_choose_curve_levels(smoother->levels, smoother->source, options, &smoother->arena));
    bool is_needed = has_rough_mesh(smoother), is_curved = false;
    if (is_needed)
        EW_TRY(make_missing_versions(smoother, options->threads));
    for (uint32_t m = 0; m < smoother->source->mesh_count; m++) {
        const version *shown = is_needed ? find_version(smoother, m) : NULL;
        shown = shown && shown->is_curved ? shown : NULL;
        *has_changed |= shown != smoother->entries[m].shown;
        is_curved |= shown != NULL;
        smoother->entries[m].shown = shown;
    }
    if (!*has_changed)
        return EW_OK;
    ew_model_free(smoother->latest);
    smoother->latest = NULL;
    if (!is_curved)
        return EW_OK;
    EW_ALLOCATED(smoother->latest, ew_model_new());
    return fill_model(smoother->latest, smoother, error);
}

/* Passes and attributes would be lost, and the facets of dicing stand for nothing more. */
static bool may_bend(const ew_model *model, const ew_mesh *mesh)
{
    return !ew_box_is_empty(mesh->totals.bounds) && !ew_mesh_passes(mesh).count &&
           !ew_mesh_attributes(mesh).count && !ew_mesh_rest_link(model, mesh) &&
           !(ew_model_straying(model) > 0);
}

static void start_afresh(ew_smoother *smoother)
{
    const ew_model *model = smoother->source;
    for (uint32_t m = 0; m < model->mesh_count; m++)
        smoother->entries[m] =
            (mesh_entry){.sagitta = -1, .may_bend = may_bend(model, &model->meshes[m])};
    ew_model_free(smoother->latest);
    smoother->latest = NULL;
}

ew_smooth_options ew_smooth_default(void)
{
    return (ew_smooth_options){.group = EW_NONE};
}

ew_status ew_smoother_apply(const ew_model **result, bool *has_changed, ew_smoother *smoother,
                            const ew_smooth_options *options, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if (!(options->tolerance >= 0))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "the tolerance cannot be negative");
    if (options->group != EW_NONE)
        EW_TRY(ew_check_group(smoother->source, options->group, error));
    bool differs = false;
    ew_status status = update(&differs, smoother, options, error);
    if (status != EW_OK) {
        start_afresh(smoother);
        return status;
    }
    *result = smoother->latest ? smoother->latest : smoother->source;
    if (has_changed)
        *has_changed = differs;
    return EW_OK;
}

static ew_status start(ew_smoother *smoother)
{
    uint32_t count = smoother->source->mesh_count;
    EW_NEW(smoother->entries, &smoother->arena, count);
    EW_TRY(ew_find_homes(&smoother->homes, smoother->source, &smoother->arena));
    EW_NEW(smoother->levels, &smoother->arena, count);
    EW_NEW(smoother->missing, &smoother->arena, count);
    start_afresh(smoother);
    return EW_OK;
}

ew_status ew_smoother_new(ew_smoother **result, const ew_model *model)
{
    ew_smoother *smoother;
    EW_ALLOCATED(smoother, calloc(1, sizeof *smoother));
    smoother->source = model;
    ew_status status = start(smoother);
    if (status == EW_OK)
        *result = smoother;
    else
        ew_smoother_free(smoother);
    return status;
}

void ew_smoother_free(ew_smoother *smoother)
{
    if (!smoother)
        return;
    ew_model_free(smoother->latest);
    for (int i = 0; i < EW_MAX_THREADS; i++) {
        ew_arena_free(&smoother->meshes[i]);
        ew_arena_free(&smoother->scratch[i]);
    }
    ew_arena_free(&smoother->arena);
    free(smoother);
}

/* The result adopts an empty model for each arena of meshes, and so frees them with itself. */
static ew_status hand_over_meshes(ew_model *model, ew_smoother *smoother)
{
    for (int i = 0; i < EW_MAX_THREADS; i++) {
        if (!smoother->meshes[i].chunk)
            continue;
        ew_model *keeper;
        EW_ALLOCATED(keeper, ew_model_new());
        *ew_model_arena(keeper) = smoother->meshes[i];
        smoother->meshes[i] = (ew_arena){0};
        ew_model_adopt(model, keeper);
    }
    return EW_OK;
}

static ew_status smooth_once(ew_model **made, ew_smoother *smoother,
                             const ew_smooth_options *options, ew_error *error)
{
    const ew_model *shown;
    EW_TRY(ew_smoother_apply(&shown, NULL, smoother, options, error));
    *made = smoother->latest;
    smoother->latest = NULL;
    return *made ? hand_over_meshes(*made, smoother) : EW_OK;
}

ew_status ew_model_smooth(ew_model **result, const ew_model *model,
                          const ew_smooth_options *options, ew_error *error)
{
    ew_smoother *smoother;
    EW_TRY(ew_smoother_new(&smoother, model));
    ew_model *made = NULL;
    ew_status status = smooth_once(&made, smoother, options, error);
    ew_smoother_free(smoother);
    return ew_model_hand_over(result, made, status);
}
