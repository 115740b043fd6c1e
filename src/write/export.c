/* Export: picks the writer, and the unit and up axis that are usual for its format. */
#include "write/exporter.h"

#include "scene/camera.h"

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

ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error)
{
    static ew_status (*const writers[])(ew_exporter *) = {
        [EW_FORMAT_GLB] = ew_write_glb,         [EW_FORMAT_OBJ] = ew_write_obj,
        [EW_FORMAT_PLY] = ew_write_ply,         [EW_FORMAT_STL] = ew_write_stl,
        [EW_FORMAT_JSON] = ew_write_lines_json,
    };
    EW_TRY(ew_check_reserved(&options->reserved, error));
    if ((unsigned)options->format >= EW_COUNT(writers))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such format");
    EW_TRY(ew_check_group(model, selection->group, error));
    ew_exporter exporter = {model, *selection, *options, error};
    choose_coordinates(&exporter);
    EW_TRY(ew_writer_start(&exporter.out, stream, error));
    ew_status status = ew_writer_finish(&exporter.out, writers[options->format](&exporter));
    ew_arena_free(&exporter.arena);
    ew_arena_free(&exporter.scratch);
    return status;
}
