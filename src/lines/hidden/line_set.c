/* Numbers the lines of a view object by object: edges, creases, boundaries, then silhouettes. None
 * is stored; each is looked up by its number. */
#include "lines/hidden/line_set.h"

#include "lines/contour/stored.h"
#include "scene/builder.h"

/* In LDraw units. Parts are written with few decimals, and their lines miss their faces by this. */
#define LDRAW_LINE_DEPTH 0.02f

/* Dicing can sink a line into the face that it lies on, which is then seen at a slant. */
#define DICING_ERRORS_DEEP 4

/* LDraw's parts are loose patches, whose authors say with lines where they end. */
static bool draws_features(const ew_model *model)
{
    return !(model->flags & (EW_FROM_LDRAW | EW_EXPORTED_LDRAW)) ||
           !(model->totals.lines + model->totals.conditional_lines);
}

ew_status ew_line_set_init(ew_line_set *set, const ew_model *model)
{
    *set = (ew_line_set){model, .line_depth = model->flags & EW_FROM_LDRAW ? LDRAW_LINE_DEPTH : 0};
    if (model->flags & EW_EXPORTED_LDRAW)
        set->line_depth = LDRAW_LINE_DEPTH * EW_METRES_PER_LDU;
    set->line_depth += DICING_ERRORS_DEEP * ew_model_straying(model);
    return ew_contour_finder_new(&set->finder, model);
}

void ew_line_set_free(ew_line_set *set)
{
    ew_contour_finder_free(set->finder);
    ew_accel_free(&set->accel);
    for (int i = 0; i < EW_MAX_THREADS; i++)
        ew_arena_free(&set->arenas[i]);
}

/* ---- Lines ---- */

/* Takes an instance's silhouettes from the front of a stored view. */
static ew_status take_stored(ew_line_set *set, ew_chains *stored, uint32_t instance)
{
    size_t first = set->primitives.count;
    for (; stored->chains.count && stored->chains.items->instance <= instance;
         stored->chains.items++, stored->chains.count--) {
        const ew_chain *chain = stored->chains.items;
        for (uint32_t i = 0; chain->instance == instance && i < chain->links.count; i++)
            EW_PUSH(set->primitives, &set->finder->view,
                    stored->links.items[chain->links.first + i] & ~EW_BACKWARDS);
    }
    return ew_primitive_ids_sort(&set->primitives, first, &set->finder->scratch);
}

static ew_status find_silhouettes(ew_line_set *set, ew_error *error)
{
    ew_contour_finder *finder = set->finder;
    ew_chains stored = {0};
    size_t view = ew_stored_view_find(set->model, &set->query);
    set->used_stored_view = view != SIZE_MAX;
    if (set->used_stored_view)
        EW_TRY(ew_stored_chains(&stored, finder, view, error));
    set->primitives = (ew_primitive_ids){0};
    EW_RESERVE(set->primitives, &finder->view, 1);
    for (size_t i = 0; i < set->accel.object_count; i++) {
        uint32_t instance = set->accel.objects[i].instances.first;
        size_t first = set->primitives.count;
        if (set->used_stored_view && instance < finder->list.finished_count)
            EW_TRY(take_stored(set, &stored, instance));
        else
            EW_TRY(ew_finder_collect(&set->primitives, finder, &finder->list.items[instance],
                                     &set->query, error));
        set->lines[i].primitives = (ew_range){first, set->primitives.count - first};
    }
    return EW_OK;
}

static void count_lines(ew_line_set *set)
{
    size_t total = 0;
    for (size_t i = 0; i < set->accel.object_count; i++) {
        const ew_object *object = &set->accel.objects[i];
        const ew_mesh *mesh = &set->model->meshes[object->geometry->mesh];
        ew_object_lines *lines = &set->lines[i];
        *lines = (ew_object_lines){
            total, mesh, &set->edges[object->geometry->mesh], lines->primitives,
            ew_eye_in_instance(&set->finder->list.items[object->instances.first], &set->query)};
        const ew_feature_edges *features = &lines->edges->features;
        total += (size_t)mesh->edge_count + mesh->crease_count + features->non_manifold.count +
                 features->boundaries.count + lines->primitives.count +
                 (set->query.smooth ? 0 : features->slight_bends.count);
    }
    set->lines[set->accel.object_count].first_line = total;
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

static bool view_line(ew_view_line *line, ew_contour_neighbourhood *neighbourhood,
                      const ew_line_set *set, size_t index)
{
    const ew_object_lines *lines = &set->lines[line->object];
    const ew_mesh *mesh = lines->mesh;
    line->kind = EW_PATH_SILHOUETTE;
    if (index >= lines->primitives.count)
        return slight_bend_shows(
            line->ends, mesh,
            lines->edges->features.slight_bends.items[index - lines->primitives.count], lines->eye);
    uint32_t primitive = set->primitives.items[lines->primitives.first + index];
    if (primitive >= mesh->pair_count) {
        line->kind = EW_PATH_CONTOUR;
        line->neighbourhood = neighbourhood;
        neighbourhood->mesh = mesh;
        neighbourhood->neighbours = lines->edges->neighbours;
        neighbourhood->triangle = primitive - mesh->pair_count;
        neighbourhood->eye = lines->eye;
        neighbourhood->count = 0;
    }
    return ew_primitive_segment(line->ends, mesh, primitive, lines->eye);
}

static bool own_line(ew_view_line *line, ew_contour_neighbourhood *neighbourhood,
                     const ew_line_set *set, size_t index)
{
    const ew_mesh *mesh = set->lines[line->object].mesh;
    const ew_feature_edges *features = &set->lines[line->object].edges->features;
    const struct {
        const ew_line *lines;
        size_t count;
        ew_path_kind kind;
    } lists[] = {
        {mesh->edges, mesh->edge_count, EW_PATH_EDGE},
        {mesh->creases, mesh->crease_count, EW_PATH_CREASE},
        {features->non_manifold.items, features->non_manifold.count, EW_PATH_CREASE},
        {features->boundaries.items, features->boundaries.count, EW_PATH_BOUNDARY},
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
    return view_line(line, neighbourhood, set, index);
}

bool ew_line_set_get(ew_view_line *line, ew_contour_neighbourhood *neighbourhood,
                     const ew_line_set *set, uint32_t object, size_t index)
{
    *line = (ew_view_line){.object = object};
    if (!own_line(line, neighbourhood, set, index))
        return false;
    for (int end = 0; end < 2; end++)
        line->ends[end] = ew_transform(&set->accel.objects[object].matrix, line->ends[end]);
    return true;
}

/* ---- A view ---- */

enum {
    BLAS_TASK,
    FEATURES_TASK,
    NEIGHBOURS_TASK,
    TASKS_FOR_A_GEOMETRY
};

typedef struct {
    ew_line_set *set;
    ew_arena *scratches;
    ew_error *error;
} preparation;

/* The last task finds the silhouettes, while those before it prepare the new geometries. */
static ew_status run_task(void *context, size_t index, int thread)
{
    const preparation *work = context;
    ew_line_set *set = work->set;
    size_t number = set->prepared + index / TASKS_FOR_A_GEOMETRY;
    size_t task = index % TASKS_FOR_A_GEOMETRY;
    if (number == set->accel.geometries.count)
        return find_silhouettes(set, work->error);
    ew_geometry *geometry = set->accel.geometries.items[number];
    const ew_mesh *mesh = &set->model->meshes[geometry->mesh];
    ew_mesh_edges *edges = &set->edges[geometry->mesh];
    ew_arena *arena = &set->arenas[thread], *scratch = &work->scratches[thread];
    if (task == BLAS_TASK && !geometry->soa.rows)
        return ew_blas_build_soa(&geometry->soa, mesh, geometry->faces, arena, scratch);
    if (task == FEATURES_TASK && draws_features(set->model) &&
        !atomic_exchange(&edges->has_features, true))
        return ew_find_feature_edges(&edges->features, mesh, arena, scratch);
    if (task == NEIGHBOURS_TASK && set->query.smooth &&
        !atomic_exchange(&edges->has_neighbours, true))
        return ew_find_smooth_neighbours(&edges->neighbours, mesh, arena, scratch);
    return EW_OK;
}

static ew_status start_afresh(ew_line_set *set, bool opaque_only)
{
    ew_accel_free(&set->accel);
    ew_accel_init(&set->accel, &set->finder->list,
                  (ew_accel_options){.opaque_only = opaque_only, .skips_copies = true});
    set->prepared = 0;
    for (int i = 0; i < EW_MAX_THREADS; i++)
        ew_arena_reset(&set->arenas[i]);
    EW_NEW_ZEROED(set->edges, set->arenas, set->model->mesh_count);
    return EW_OK;
}

static ew_status prepare(ew_line_set *set, const ew_selection *selection,
                         const ew_hidden_line_context *shared, ew_error *error)
{
    ew_accel *accel = &set->accel;
    ew_instance_list *list = &set->finder->list;
    bool is_stale = !set->edges || accel->options.opaque_only == shared->options->opaque;
    bool is_new = is_stale || !ew_instance_list_has(list, selection) ||
                  selection->step != list->selection.step;
    EW_TRY(ew_instance_list_select(list, selection, error));
    EW_TRY(ew_finder_begin(set->finder, &set->query, error));
    if (is_stale)
        EW_TRY(start_afresh(set, !shared->options->opaque));
    if (is_new)
        EW_TRY(ew_accel_select(accel, shared->scratches));
    EW_NEW(set->lines, shared->arenas, accel->object_count + 1);
    EW_TRY(ew_run_tasks(run_task, &(preparation){set, shared->scratches, error},
                        (accel->geometries.count - set->prepared) * TASKS_FOR_A_GEOMETRY + 1,
                        shared->options->threads));
    set->prepared = accel->geometries.count;
    count_lines(set);
    /* Only the faces that hide count, not the lines or the glass round them. */
    for (ew_object *at = accel->objects; is_new && at < accel->objects + accel->object_count; at++)
        at->bounds = ew_box_transform(&at->matrix, at->geometry->soa.bvh.bounds);
    return is_new ? ew_accel_build_tlas(accel, shared->scratches) : EW_OK;
}

ew_status ew_line_set_view(ew_line_set *set, const ew_selection *selection,
                           const ew_hidden_line_context *shared, ew_error *error)
{
    if (shared->options->smooth && !set->query.smooth)
        set->prepared = 0; /* for their neighbours */
    set->query = ew_contour_query_of(shared->camera, selection->group, shared->options->smooth);
    ew_status status = prepare(set, selection, shared, error);
    if (status != EW_OK)
        set->edges = NULL;
    return status;
}
