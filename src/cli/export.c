#include "cli/export.h"

#include "cli/settings.h"
#include "cli/submodels.h"
#include "cli/view_options.h"

#include <string.h>

static const char *color, *submodel;
static int step;
static bool no_lines;

static const option_group export_options = {
    "Content",
    (const option_spec[]){
        {"color", "COLOR", "code, name or #RRGGBB of a lone part", parse_string, &color},
        {"submodel", "NAME", "write this submodel alone", parse_string, &submodel},
        {"step", "N", "write the model as built by step N, from 1", parse_int, &step, 1, 1e9},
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
    return color ? choose_color(&selection->color, color, model, error) : EW_OK;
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
    FILE *stream;
    TRY(job_open_output(&stream, job, NULL, 0, error));
    ew_export_options options = {chosen_format(), no_lines,
                                 job_output_is_file(job) ? open_companion : NULL, job};
    return ew_export(stream, model, &selection, &options, error);
}

const command export_command = {
    .name = "export",
    .summary = "write models as GLB, OBJ, PLY or STL, or their lines as JSON",
    .examples = "edgewise export car.mpd -o car.glb\n"
                "edgewise export 3001 --color red -o brick.obj\n"
                "edgewise export ldraw/parts --format stl --out-dir stl\n"
                "edgewise export 3062b --format json -o - | jq '.pairs | length'\n",
    .groups = (const option_group *const[]){&export_options, NULL},
    .formats = EXPORT_FORMATS,
    .prepare = prepare,
    .run = export_model,
};
