/* Export: picks the writer, and the unit and up axis that are usual for its format. */
#include "write/export.h"

#include "mesh/adjacency.h"
#include "scene/camera.h"

ew_status ew_export_points(const ew_point_set **result, ew_exporter *exporter, uint32_t index,
                           ew_point_users users)
{
    const ew_mesh *mesh = &exporter->model->meshes[index];
    if (!exporter->point_sets)
        EW_NEW_ZEROED(exporter->point_sets, &exporter->arena, exporter->model->mesh_count);
    ew_point_set *set = &exporter->point_sets[index][users];
    *result = set;
    bool of_edges = users == EW_OF_EDGES;
    size_t count = of_edges ? 2 * (size_t)mesh->edge_count : 3 * (size_t)mesh->triangle_count;
    if (set->count || !count)
        return EW_OK;
    const uint32_t *vertices =
        of_edges ? (const uint32_t *)mesh->edges : (const uint32_t *)mesh->triangles;
    ew_mark mark = ew_arena_mark(&exporter->scratch);
    ew_weld weld;
    EW_TRY(ew_mesh_points(&weld, mesh, &exporter->scratch));
    uint32_t *numbers;
    EW_NEW(numbers, &exporter->scratch, weld.count);
    memset(numbers, 0xFF, weld.count * sizeof *numbers);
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

/* The short decimal that a float such as 0.0004f stands for. */
static double to_seven_digits(float value)
{
    double power = pow(10, FLT_DIG - floor(log10(value)));
    return rint(value * power) / power;
}

/* A GLB is rotated and scaled by its root node, whatever is known of the model. */
static void choose_coordinates(ew_exporter *exporter)
{
    static const struct {
        ew_up up;
        double units_per_metre;
    } conventions[] = {[EW_FORMAT_GLB] = {EW_UP_Y, 1},
                       [EW_FORMAT_OBJ] = {EW_UP_Y, 1},
                       [EW_FORMAT_PLY] = {EW_UP_Y, 1},
                       [EW_FORMAT_STL] = {EW_UP_Z, 1000}};
    const ew_model *model = exporter->model;
    ew_format format = exporter->options.format;
    bool is_glb = format == EW_FORMAT_GLB;
    bool may_change = format != EW_FORMAT_JSON && !exporter->options.keep_coordinates;
    bool scales = is_glb || (may_change && !(model->flags & EW_UNIT_ASSUMED));
    exporter->rotation = EW_IDENTITY;
    if (scales || (may_change && !(model->flags & EW_UP_ASSUMED))) {
        ew_affine from = ew_front_view(model->up), to = ew_front_view(conventions[format].up);
        to = ew_affine_inverse(&to);
        exporter->rotation =
            model->up == conventions[format].up ? EW_IDENTITY : ew_affine_multiply(&to, &from);
    }
    double scale =
        scales ? to_seven_digits(model->metres_per_unit) * conventions[format].units_per_metre : 1;
    ew_box bounds = model->groups[exporter->selection.group].bounds;
    ew_double3 origin = ew_model_group_origin(model, exporter->selection.group);
    exporter->coordinates =
        ew_coordinates_of(d3_transform_vector(&exporter->rotation, origin), scale,
                          ew_box_is_empty(bounds) ? 1 : ew_box_magnitude(bounds));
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
    EW_TRY(ew_check_group(exporter->model, exporter->selection.group, exporter->error));
    choose_coordinates(exporter);
    EW_TRY(ew_writer_start(&exporter->out, stream, &exporter->arena, exporter->error));
    EW_TRY(writers[exporter->options.format](exporter));
    return ew_writer_finish(&exporter->out);
}

ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error)
{
    EW_TRY(ew_check_reserved(&options->reserved, error));
    ew_exporter exporter = {model, *selection, *options, error};
    ew_status status = run(&exporter, stream);
    ew_arena_free(&exporter.arena);
    ew_arena_free(&exporter.scratch);
    return status;
}
