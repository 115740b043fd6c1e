/* edgewise dice. The batch has applied the warps by the time that a model comes here. */
#include "cli/commands.h"
#include "cli/export.h"
#include "cli/settings.h"
#include "cli/view_options.h"
#include "cli/warp_options.h"

#include <string.h>

static void prepare(const char *format)
{
    (void)format;
    if (!option_was_given("warp") && !option_was_given("tolerance"))
        usage_error("dice needs --warp, or --tolerance for a mesh that has its own warps");
    view_options_check();
    for (const option_spec *option = view_options.options; option->name; option++)
        if (option_was_given(option->name) && !warps_need_camera())
            usage_error("--%s has no effect without a tolerance in px or a lens on the screen",
                        option->name);
}

static ew_status write_diced(job *job, const ew_model *model, ew_error *error)
{
    return strcmp(settings.format, "ewc") ? export_model(job, model, error)
                                          : bake_command.run(job, model, error);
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
