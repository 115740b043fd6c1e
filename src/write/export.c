#include "write/export.h"

#include "mesh/weld.h"

typedef struct {
    ew_exporter *exporter;
    ew_instance_visitor *visit;
    void *context;
    const char *object; /* that has begun, and has had no mesh yet */
} walker;

static ew_status walk(walker *at, const ew_selection *selection, const ew_affine *matrix,
                      bool is_in_part)
{
    const ew_model *model = at->exporter->model;
    const ew_group *group = &model->groups[selection->group];
    if (!is_in_part)
        at->object = model->text + group->name;
    for (uint32_t i = 0; i < group->placements.count; i++) {
        const ew_placement *placement = &model->placements[group->placements.first + i];
        if (placement->step > selection->step)
            break;
        ew_instance instance = {ew_affine_multiply(matrix, &placement->matrix),
                                ew_color_resolve(model->colors[placement->color], selection->color),
                                placement->target};
        if (!(placement->flags & EW_PLACES_GROUP)) {
            EW_TRY(at->visit(at->context, &instance, at->object));
            EW_TRY(ew_sink_status(&at->exporter->sink, at->exporter->error));
            at->object = NULL;
            continue;
        }
        bool joins = is_in_part || group->kind != EW_GROUP_MODEL ||
                     model->groups[placement->target].kind == EW_GROUP_DETAIL;
        EW_TRY(walk(at, &(ew_selection){placement->target, EW_NONE, instance.color},
                    &instance.matrix, joins));
        if (!joins)
            at->object = model->text + group->name;
    }
    return EW_OK;
}

ew_status ew_export_each_in(ew_exporter *exporter, const ew_selection *selection,
                            const ew_affine *matrix, ew_instance_visitor *visit, void *context)
{
    return walk(&(walker){exporter, visit, context}, selection, matrix, false);
}

ew_status ew_export_each(ew_exporter *exporter, ew_instance_visitor *visit, void *context)
{
    return ew_export_each_in(exporter, &exporter->selection, &EW_IDENTITY, visit, context);
}

static ew_status gather_points(ew_point_set *set, ew_exporter *exporter, const ew_mesh *mesh,
                               const uint32_t *vertices, size_t count)
{
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    ew_weld weld;
    EW_TRY(ew_weld_points(&weld, mesh->positions, count ? mesh->vertex_count : 0, 0,
                          &exporter->scratch));
    uint32_t *numbers;
    EW_NEW(numbers, &exporter->scratch, weld.count);
    memset(numbers, 0xFF, weld.count * sizeof *numbers);
    *set = (ew_point_set){0};
    EW_NEW(set->points, &exporter->arena, weld.count);
    EW_NEW(set->of_vertex, &exporter->arena, mesh->vertex_count);
    for (size_t i = 0; i < count; i++) {
        uint32_t point = weld.welded[vertices[i]];
        if (numbers[point] == EW_NONE) {
            numbers[point] = set->count;
            set->points[set->count++] = weld.positions[point];
        }
        set->of_vertex[vertices[i]] = numbers[point];
    }
    ew_arena_rewind(&exporter->scratch, mark);
    return EW_OK;
}

static ew_status find_points(const ew_point_set **set, ew_exporter *exporter, uint32_t index,
                             bool of_edges)
{
    uint32_t which[2] = {index, of_edges};
    ew_digest key = ew_digest_of(which, sizeof which);
    const ew_value *known = ew_map_find(&exporter->point_sets, key);
    if (known) {
        *set = known->pointer;
        return EW_OK;
    }
    const ew_mesh *mesh = &exporter->model->meshes[index];
    ew_point_set *made;
    EW_NEW(made, &exporter->arena, 1);
    if (of_edges)
        EW_TRY(gather_points(made, exporter, mesh, (const uint32_t *)mesh->edges,
                             2 * (size_t)mesh->edge_count));
    else
        EW_TRY(gather_points(made, exporter, mesh, (const uint32_t *)mesh->triangles,
                             3 * (size_t)mesh->triangle_count));
    *set = made;
    return ew_map_put(&exporter->point_sets, &exporter->arena, key, (ew_value){.pointer = made});
}

ew_status ew_face_points(const ew_point_set **set, ew_exporter *exporter, uint32_t mesh)
{
    return find_points(set, exporter, mesh, false);
}

ew_status ew_edge_points(const ew_point_set **set, ew_exporter *exporter, uint32_t mesh)
{
    return find_points(set, exporter, mesh, true);
}

char *ew_put_hex_color(char *to, ew_rgba color)
{
    const uint8_t channels[] = {color.r, color.g, color.b, color.a};
    for (int i = 0; i < (color.a == 255 ? 3 : 4); i++) {
        *to++ = "0123456789ABCDEF"[channels[i] >> 4];
        *to++ = "0123456789ABCDEF"[channels[i] & 15];
    }
    return to;
}

void ew_color_name(char name[EW_COLOR_NAME_SIZE], const ew_model *model, ew_color color)
{
    const ew_named_color *named = ew_palette_find(model->palette, color.code);
    if (named && !memcmp(&named->color.face, &color.face, sizeof color.face)) {
        size_t length = strspn(named->name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"
                                            "abcdefghijklmnopqrstuvwxyz0123456789");
        name = ew_put_bytes(name, named->name, length);
        *name++ = '_';
    }
    *ew_put_hex_color(name, color.face) = '\0';
}

static ew_status run(ew_exporter *exporter, FILE *stream)
{
    static ew_status (*const writers[])(ew_exporter *) = {
        [EW_FORMAT_GLB] = ew_write_glb,         [EW_FORMAT_OBJ] = ew_write_obj,
        [EW_FORMAT_PLY] = ew_write_ply,         [EW_FORMAT_STL] = ew_write_stl,
        [EW_FORMAT_JSON] = ew_write_lines_json,
    };
    if ((unsigned)exporter->options.format >= EW_COUNT(writers))
        return EW_FAIL(exporter->error, EW_BAD_ARGUMENT, "there is no such format");
    if (exporter->selection.group >= exporter->model->group_count)
        return EW_FAIL(exporter->error, EW_BAD_ARGUMENT, "the model has no such group");
    EW_TRY(ew_sink_start(&exporter->sink, stream, &exporter->arena));
    EW_TRY(writers[exporter->options.format](exporter));
    return ew_sink_finish(&exporter->sink, exporter->error);
}

ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error)
{
    ew_exporter exporter = {model, *selection, *options, error};
    ew_status status = run(&exporter, stream);
    ew_arena_free(&exporter.arena);
    ew_arena_free(&exporter.scratch);
    return status;
}
