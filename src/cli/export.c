#include "cli/export.h"

#include "cli/settings.h"
#include "cli/submodels.h"
#include "cli/view_options.h"

#include <stdlib.h>
#include <string.h>

static const char *color, *submodel;
static int step;
static bool no_lines, keep_coordinates;

const option_group coordinate_options = {
    "Coordinates",
    (const option_spec[]){
        {"keep-coordinates", NULL,
         "leave the numbers of an STL, an OBJ or a PLY as the model has them (default: STL in mm "
         "and Z up, the others in metres and Y up, if the model has a unit)",
         parse_flag, &keep_coordinates},
        {0},
    },
};

static const option_group export_options = {
    "Content",
    (const option_spec[]){
        {"color", "COLOR", "code, name or #RRGGBB of a lone part", parse_string, &color},
        {"submodel", "NAME", "write this submodel alone", parse_string, &submodel},
        {"step", "N", "write the model as built by step N, from 1", parse_int_once, &step, 1, 1e9},
        {"no-lines", NULL, "leave the lines out of a GLB or an OBJ", parse_flag, &no_lines},
        {0},
    },
};

static ew_format chosen_format(void)
{
    return (ew_format)find_choice(EXPORT_FORMATS, settings.format);
}

static void prepare(const char *format)
{
    if (no_lines && !strcmp(format, "json"))
        usage_error("--no-lines would leave nothing in JSON, which holds lines only");
    if (color && !strcmp(format, "stl"))
        usage_error("--color has no effect on STL, which holds no colours");
    if (color && !strcmp(format, "obj") && writes_to_stdout())
        usage_error("--color needs an MTL file beside the OBJ, so -o must name a file");
}

static ew_status choose(ew_selection *selection, const ew_model *model, ew_error *error)
{
    *selection = ew_select_all(model);
    TRY(choose_submodel(&selection->group, model, submodel, step, error));
    selection->step = step ? (uint32_t)step - 1 : EW_NONE;
    if (color)
        TRY(choose_color(&selection->color, color, model, error));
    ew_color *colors = group_colors(model, selection->color);
    selection->color = colors[selection->group];
    free(colors);
    return EW_OK;
}

static ew_status open_companion(void *job, FILE **stream, const char **name, const char *suffix,
                                ew_error *error)
{
    return job_open_companion(stream, name, job, suffix, error);
}

ew_status export_model(job *job, const ew_model *model, ew_error *error)
{
    ew_selection selection;
    TRY(choose(&selection, model, error));
    ew_format format = chosen_format();
    bool holds_only_faces = no_lines || format == EW_FORMAT_STL || format == EW_FORMAT_PLY;
    if (holds_only_faces && !(model->totals.area > 0) && !(model->flags & EW_EMPTY_BY_DESIGN))
        return fail(error, EW_BAD_INPUT, "has only lines, and this %s would hold only faces",
                    settings.format);
    FILE *stream;
    TRY(job_open_output(&stream, job, NULL, 0, error));
    ew_export_options options = {format, no_lines, job_output_is_file(job) ? open_companion : NULL,
                                 job, keep_coordinates};
    return ew_export(stream, model, &selection, &options, error);
}

const command export_command = {
    .name = "export",
    .summary = "write models as GLB, OBJ, PLY or STL, or their lines as JSON",
    .examples = "edgewise export car.mpd -o car.glb\n"
                "edgewise export 3001 --color red -o brick.obj\n"
                "edgewise export ldraw/parts --format stl --out-dir stl\n"
                "edgewise export 3062b --format json -o - | jq '.pairs | length'\n",
    .groups = (const option_group *const[]){&export_options, &coordinate_options, NULL},
    .formats = EXPORT_FORMATS,
    .prepare = prepare,
    .run = export_model,
};
