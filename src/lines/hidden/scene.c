#include "lines/hidden/scene.h"

#include "base/map.h"
#include "lines/contour/stored.h"
#include "scene/color.h"
#include "scene/placements.h"

/* In LDraw units. Parts are written with few decimals, and their lines miss their faces by this. */
#define LDRAW_LINE_DEPTH 0.02f

/* Dicing can sink a line into the face that it lies on, which is then seen at a slant. */
#define STRAYINGS_DEEP 4

/* The facts of a mesh, after its sets of faces. */
enum {
    RIMS = EW_FACE_SETS,
    NEIGHBOURS
};

static bool is_ldraw(const ew_model *model)
{
    return model->flags & EW_FROM_LDRAW;
}

/* LDraw's parts are loose patches, whose authors say with lines where they end. */
static bool draws_rims(const ew_model *model)
{
    return !is_ldraw(model) || !(model->totals.lines + model->totals.conditional_lines);
}

ew_status ew_scene_start(ew_scene *scene, const ew_model *model)
{
    *scene = (ew_scene){.model = model, .line_depth = is_ldraw(model) ? LDRAW_LINE_DEPTH : 0};
    scene->line_depth += STRAYINGS_DEEP * ew_model_straying(model);
    EW_NEW_ZEROED(scene->facts, scene->fact_arenas, model->mesh_count);
    return ew_contour_finder_new(&scene->finder, model);
}

void ew_scene_free(ew_scene *scene)
{
    ew_contour_finder_free(scene->finder);
    ew_arena_free(&scene->body_arena);
    for (int i = 0; i < EW_MAX_THREADS; i++)
        ew_arena_free(&scene->fact_arenas[i]);
}

/* ---- Bodies ---- */

static float farthest_coordinate(ew_box box)
{
    return ew_box_is_empty(box) ? 0 : ew_box_magnitude(box);
}

/* A mesh that is placed twice in one spot adds nothing, and is left out. */
static ew_status list_bodies(ew_scene *scene, ew_arena *arena)
{
    ew_map placed = {0};
    const ew_contour_finder *finder = scene->finder;
    ew_arena_reset(&scene->body_arena);
    EW_NEW(scene->bodies, &scene->body_arena, finder->count_with_transients);
    scene->body_count = 0;
    for (uint32_t i = 0; i < finder->count_with_transients; i++) {
        const ew_instance *instance = &finder->instances[i];
        if (!ew_instance_shows(instance, scene->selection.step))
            continue;
        bool is_clear = ew_color_resolve(instance->color, scene->selection.color).face.a < 255;
        ew_face_set set = scene->opaque ? EW_ALL_FACES
                          : is_clear    ? EW_OWN_OPAQUE_FACES
                                        : EW_OPAQUE_FACES;
        ew_digest key = ew_digest_chain((ew_digest){instance->mesh, set}, &instance->matrix,
                                        sizeof instance->matrix);
        if (ew_map_find(&placed, key))
            continue;
        EW_TRY(ew_map_put(&placed, arena, key, (ew_value){0}));
        const ew_mesh *mesh = &scene->model->meshes[instance->mesh];
        float magnitude = farthest_coordinate(mesh->totals.bounds) +
                          ew_length(ew_affine_column(&instance->matrix, 3));
        scene->bodies[scene->body_count++] = (ew_body){
            instance->matrix, mesh, &scene->facts[instance->mesh].faces[set], magnitude, i};
    }
    return EW_OK;
}

static ew_box body_box(const void *bodies, uint32_t index)
{
    const ew_body *body = (const ew_body *)bodies + index;
    return ew_box_transform(&body->matrix, body->faces->tree.bounds);
}

static ew_status build_body_tree(ew_scene *scene, const ew_hidden_line_context *shared)
{
    uint32_t *hiding;
    EW_NEW(hiding, shared->arenas, scene->body_count);
    ew_bvh_input boxes = {hiding, 0, body_box, scene->bodies, .leaf_size = 1};
    for (uint32_t i = 0; i < scene->body_count; i++)
        if (scene->bodies[i].faces->tree.nodes)
            hiding[boxes.count++] = i;
    return ew_bvh_build(&scene->body_tree, &boxes, &scene->body_arena, shared->scratches);
}

/* ---- What is found out about meshes ---- */

typedef struct {
    uint32_t mesh;
    uint32_t fact; /* an index in its `has` */
} mesh_task;

typedef struct {
    ew_scene *scene;
    const ew_hidden_line_context *shared;
    EW_LIST(mesh_task) tasks;
    ew_error *error;
} preparation;

static ew_status ask_for(preparation *work, uint32_t mesh, uint32_t fact)
{
    bool *has = &work->scene->facts[mesh].has[fact];
    if (!*has)
        EW_PUSH(work->tasks, work->shared->arenas, (mesh_task){mesh, fact});
    *has = true;
    return EW_OK;
}

static ew_status list_mesh_tasks(preparation *work)
{
    const ew_scene *scene = work->scene;
    for (const ew_body *body = scene->bodies; body < scene->bodies + scene->body_count; body++) {
        uint32_t mesh = (uint32_t)(body->mesh - scene->model->meshes);
        EW_TRY(ask_for(work, mesh, (uint32_t)(body->faces - scene->facts[mesh].faces)));
        if (draws_rims(scene->model))
            EW_TRY(ask_for(work, mesh, RIMS));
        if (scene->query.smooth)
            EW_TRY(ask_for(work, mesh, NEIGHBOURS));
    }
    return EW_OK;
}

/* ---- Lines ---- */

/* Takes an instance's sources from the front of a stored view. */
static ew_status take_stored(ew_scene *scene, ew_chains *stored, uint32_t instance)
{
    size_t first = scene->sources.count;
    for (; stored->chains.count && stored->chains.items->instance <= instance;
         stored->chains.items++, stored->chains.count--) {
        const ew_chain *chain = stored->chains.items;
        for (uint32_t i = 0; chain->instance == instance && i < chain->links.count; i++)
            EW_PUSH(scene->sources, &scene->finder->view,
                    stored->links.items[chain->links.first + i] & ~EW_BACKWARDS);
    }
    return ew_sources_sort(&scene->sources, first, &scene->finder->scratch);
}

static ew_status find_sources(ew_scene *scene, ew_error *error)
{
    ew_contour_finder *finder = scene->finder;
    ew_chains stored = {0};
    size_t view = ew_stored_view_find(scene->model, &scene->query);
    scene->used_stored_view = view != SIZE_MAX;
    if (scene->used_stored_view)
        EW_TRY(ew_stored_chains(&stored, finder, view, error));
    scene->sources = (ew_sources){0};
    EW_RESERVE(scene->sources, &finder->view, 1);
    for (size_t i = 0; i < scene->body_count; i++) {
        uint32_t instance = scene->bodies[i].instance;
        size_t first = scene->sources.count;
        if (scene->used_stored_view && instance < finder->instance_count)
            EW_TRY(take_stored(scene, &stored, instance));
        else
            EW_TRY(ew_finder_collect(&scene->sources, finder, &finder->instances[instance],
                                     &scene->query, error));
        scene->lines[i].sources = (ew_range){first, scene->sources.count - first};
    }
    return EW_OK;
}

static void count_lines(ew_scene *scene)
{
    size_t total = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        const ew_mesh *mesh = scene->bodies[i].mesh;
        ew_body_lines *lines = &scene->lines[i];
        lines->first_line = total;
        lines->eye =
            ew_eye_within(&scene->finder->instances[scene->bodies[i].instance], &scene->query);
        lines->facts = &scene->facts[mesh - scene->model->meshes];
        const ew_rims *rims = &lines->facts->rims;
        total += (size_t)mesh->edge_count + mesh->crease_count + rims->junctions.count +
                 rims->boundaries.count + lines->sources.count +
                 (scene->query.smooth ? 0 : rims->slight_bends.count);
    }
    scene->lines[scene->body_count].first_line = total;
}

static bool slight_bend_shows(ew_vec3 ends[2], const ew_mesh *mesh, ew_pair pair, ew_eye eye)
{
    const ew_vec3 *at = mesh->positions;
    ends[0] = at[pair.p0];
    ends[1] = at[pair.p1];
    ew_vec3 across = ew_cross(ew_sub(ends[1], ends[0]), ew_sub(eye.xyz, ew_scale(ends[0], eye.w)));
    float first = ew_dot(across, ew_sub(at[pair.a], ends[0]));
    float second = ew_dot(across, ew_sub(at[pair.b], ends[0]));
    return ew_min(first, second) > 0 || ew_max(first, second) < 0;
}

static bool view_line(ew_scene_line *line, ew_surround *room, const ew_scene *scene, size_t index)
{
    const ew_body *body = &scene->bodies[line->body];
    const ew_body_lines *lines = &scene->lines[line->body];
    const ew_mesh *mesh = body->mesh;
    line->kind = EW_PATH_SILHOUETTE;
    if (index >= lines->sources.count)
        return slight_bend_shows(
            line->ends, mesh, lines->facts->rims.slight_bends.items[index - lines->sources.count],
            lines->eye);
    uint32_t source = scene->sources.items[lines->sources.first + index];
    if (source >= mesh->pair_count) {
        line->kind = EW_PATH_CONTOUR;
        line->surround = room;
        room->mesh = mesh;
        room->neighbours = lines->facts->neighbours;
        room->triangle = source - mesh->pair_count;
        room->eye = lines->eye;
        room->count = 0;
    }
    return ew_source_ends(line->ends, mesh, source, lines->eye);
}

static bool own_line(ew_scene_line *line, ew_surround *room, const ew_scene *scene, size_t index)
{
    const ew_mesh *mesh = scene->bodies[line->body].mesh;
    const ew_rims *rims = &scene->lines[line->body].facts->rims;
    const struct {
        const ew_line *lines;
        size_t count;
        ew_path_kind kind;
    } lists[] = {
        {mesh->edges, mesh->edge_count, EW_PATH_EDGE},
        {mesh->creases, mesh->crease_count, EW_PATH_CREASE},
        {rims->junctions.items, rims->junctions.count, EW_PATH_CREASE},
        {rims->boundaries.items, rims->boundaries.count, EW_PATH_BOUNDARY},
    };
#pragma GCC unroll 4
    for (size_t i = 0; i < EW_COUNT(lists); i++) {
        if (index < lists[i].count) {
            line->kind = lists[i].kind;
            line->ends[0] = mesh->positions[lists[i].lines[index].vertex[0]];
            line->ends[1] = mesh->positions[lists[i].lines[index].vertex[1]];
            return true;
        }
        index -= lists[i].count;
    }
    return view_line(line, room, scene, index);
}

bool ew_scene_line_at(ew_scene_line *line, ew_surround *room, const ew_scene *scene, uint32_t body,
                      size_t index)
{
    *line = (ew_scene_line){.body = body};
    if (!own_line(line, room, scene, index))
        return false;
    for (int end = 0; end < 2; end++)
        line->ends[end] = ew_transform(&scene->bodies[body].matrix, line->ends[end]);
    return true;
}

/* ---- A view ---- */

/* The contours are found while the meshes are looked into. */
static ew_status prepare_part(void *context, size_t index, int thread)
{
    preparation *work = context;
    ew_scene *scene = work->scene;
    if (index == work->tasks.count)
        return find_sources(scene, work->error);
    mesh_task task = work->tasks.items[index];
    const ew_mesh *mesh = &scene->model->meshes[task.mesh];
    ew_mesh_facts *facts = &scene->facts[task.mesh];
    ew_arena *arena = &scene->fact_arenas[thread];
    ew_arena *scratch = &work->shared->scratches[thread];
    if (task.fact == RIMS)
        return ew_find_rims(&facts->rims, mesh, arena, scratch);
    if (task.fact == NEIGHBOURS)
        return ew_find_neighbours(&facts->neighbours, mesh, arena, scratch);
    return ew_faces_build(&facts->faces[task.fact], mesh, task.fact, arena, scratch);
}

static ew_status prepare(preparation *work)
{
    ew_scene *scene = work->scene;
    const ew_hidden_line_context *shared = work->shared;
    if (!scene->has_bodies)
        EW_TRY(list_bodies(scene, shared->arenas));
    EW_TRY(list_mesh_tasks(work));
    EW_NEW(scene->lines, shared->arenas, scene->body_count + 1);
    EW_TRY(ew_run_tasks(prepare_part, work, work->tasks.count + 1, shared->options->threads));
    if (!scene->has_bodies)
        EW_TRY(build_body_tree(scene, shared));
    scene->has_bodies = true;
    count_lines(scene);
    return EW_OK;
}

ew_status ew_scene_look(ew_scene *scene, const ew_selection *selection,
                        const ew_hidden_line_context *shared, ew_error *error)
{
    scene->query = ew_contour_query_of(shared->camera, selection->group, shared->options->smooth);
    EW_TRY(ew_finder_begin(scene->finder, &scene->query, error));
    scene->has_bodies &= selection->group == scene->selection.group &&
                         selection->step == scene->selection.step &&
                         selection->color.face.a == scene->selection.color.face.a &&
                         shared->options->opaque == scene->opaque;
    scene->selection = *selection;
    scene->opaque = shared->options->opaque;
    preparation work = {scene, shared, .error = error};
    ew_status status = prepare(&work);
    for (size_t i = 0; status != EW_OK && i < work.tasks.count; i++)
        scene->facts[work.tasks.items[i].mesh].has[work.tasks.items[i].fact] = false;
    return status;
}
