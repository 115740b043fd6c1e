/* edgewise dice: bake or export, of a warped model. */
#include "cli/batch/job.h"
#include "cli/commands/commands.h"

static void prepare(settings *settings)
{
    if (!was_given(settings, "warp") && !was_given(settings, "tolerance"))
        usage_error("dice needs --warp, or --tolerance for a mesh that has its own warps");
    check_view_options(settings);
    const char *option = first_given(settings, view_options.options);
    if (option && !settings->warp.has_lens && !settings->warp.in_pixels)
        usage_error("--%s has no effect without a tolerance in px or a lens on the screen", option);
}

static ew_status write_diced(job *job, const ew_model *model, ew_error *error)
{
    const command *writer = strcmp(job->settings->format, "ewc") ? &export_command : &bake_command;
    return writer->run(job, model, error);
}

const command dice_command = {
    .name = "dice",
    .summary = "warp models, split finely enough to keep a tolerance",
    .examples = "edgewise dice tower.ldr --warp twist:axis=y,rate=0.5 -o tower.ewc\n"
                "edgewise dice 3001 --warp bend:axis=x,rate=1 --tolerance 0.01 -o bent.stl\n"
                "edgewise dice map.obj --warp sphere:radius=100 --tolerance 0.5px -o globe.glb\n"
                "edgewise dice ribbon.mesh.json --tolerance 0.001 -o ribbon.obj\n",
    .groups =
        (const option_group *const[]){&warp_options, &view_options, &coordinate_options, NULL},
    .formats = "ewc|" EXPORT_FORMATS,
    .prepare = prepare,
    .run = write_diced,
};
