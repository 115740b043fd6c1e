/* edgewise export. */
#include "cli/commands/commands.h"
#include "cli/commands/curves.h"
#include "cli/commands/look.h"
#include "cli/commands/shown_model.h"
#include "cli/paths.h"

const option_group coordinate_options = {
    "Coordinates",
    (const option_spec[]){
        {"keep-coordinates", NULL,
         "leave the numbers of an STL, an OBJ or a PLY as the model has them (default: STL in mm "
         "and Z up, the others in metres and Y up, if the model has a unit)",
         parse_flag, SETTING(export.options.keep_coordinates)},
        {0},
    },
};

static const option_group export_options = {
    "Content",
    (const option_spec[]){
        {"color", "COLOR", "code, name or #RRGGBB of a lone part", parse_string,
         SETTING(export.color)},
        {"submodel", "NAME", "write this submodel alone", parse_string, SETTING(export.submodel)},
        {"step", "N", "write the model as built by step N, from 1", parse_int, SETTING(export.step),
         1, 1e9, .is_single = true},
        {"no-lines", NULL, "leave the lines out of a GLB or an OBJ", parse_flag,
         SETTING(export.options.no_lines)},
        {0},
    },
};

static void prepare(settings *settings)
{
    check_view_options(settings); /* the default view, for a tolerance in pixels */
    if (!strcmp(settings->format, "json"))
        REFUSE_ANY(settings, "would leave nothing in JSON, which holds lines only", "no-lines");
    if (!strcmp(settings->format, "stl"))
        REFUSE_ANY(settings, "has no effect on STL, which holds no colours", "color");
    if (!strcmp(settings->format, "obj") && is_dash(settings->output))
        REFUSE_ANY(settings, "needs an MTL file beside the OBJ, so -o must name a file", "color");
}

static ew_status open_companion(void *job, FILE **stream, const char **name, const char *suffix,
                                ew_error *error)
{
    return job_open_companion(stream, name, job, suffix, error);
}

static ew_status export_model(job *job, const ew_model *model, ew_error *error)
{
    EW_TRY(prepare_model(&model, job, error));
    if (wants_smooth_curves(job->settings, model) && !job->settings->warp.specs.count)
        EW_TRY(smooth_whole_model(&model, job, error));
    const export_settings *given = &job->settings->export;
    ew_selection selection;
    EW_TRY(ew_select(&selection, model, given->submodel, given->step ? given->step - 1 : EW_NONE,
                     ew_color_default(), error));
    if (given->color)
        EW_TRY(choose_color(&selection.color, given->color, model, error));
    ew_export_options options = given->options;
    options.format = (ew_format)find_choice(EXPORT_FORMATS, job->settings->format);
    bool holds_only_faces =
        options.no_lines || options.format == EW_FORMAT_STL || options.format == EW_FORMAT_PLY;
    if (holds_only_faces && !(model->totals.area > 0) && !(model->flags & EW_EMPTY_BY_DESIGN))
        return EW_FAIL(error, EW_BAD_INPUT, "has only lines, and this %s would hold only faces",
                       job->settings->format);
    FILE *stream;
    EW_TRY(job_open_output(&stream, job, NULL, 0, error));
    options.open_companion = job_output_is_file(job) ? open_companion : NULL;
    options.context = job;
    return ew_export(stream, model, &selection, &options, error);
}

const command export_command = {
    .name = "export",
    .summary = "write models as GLB, OBJ, PLY or STL, or their lines as JSON",
    .examples = "edgewise export car.mpd -o car.glb\n"
                "edgewise export 3001 --color red -o brick.obj\n"
                "edgewise export ldraw/parts --format stl --out-dir stl\n"
                "edgewise export 3062b --format json -o - | jq '.pairs | length'\n",
    .groups =
        (const option_group *const[]){&export_options, &curve_options, &coordinate_options, NULL},
    .formats = EXPORT_FORMATS,
    .prepare = prepare,
    .run = export_model,
};
